//! How loose pieces break.

use fastrand::Rng;
use landslip::prelude::*;
use landslip_testing::seeds;

use crate::plain::{Cells, Plain, components, distance, dot, minus};
use crate::scenes::*;

in_both_dimensions!(
    every_fragment_is_one_component_where_its_cells_were,
    a_piece_splits_by_material_only_if_one_has_a_pattern,
    a_pattern_breaks_only_its_own_material,
    chunks_are_about_their_edge,
    chunks_grow_to_fit_the_cap_on_pieces,
    there_are_as_many_shards_as_asked_for,
    only_fracture_pushes_fragments_apart,
    a_broken_tower_comes_down_as_a_heap,
);

fn every_fragment_is_one_component_where_its_cells_were<const N: usize>() {
    for seed in seeds(30) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = jumble::<N>(&mut rng);
        let edge = if seed == 0 { 1 } else { rng.u32(2..20) };
        change_material(&mut terrain, STONE, |stone| stone.fracture = Fracture::Chunks(edge));
        change_material(&mut terrain, MaterialId::CRYSTAL, |it| it.fracture = Fracture::Shards(rng.u32(1..30)));
        terrain.configure(|settings| settings.max_pieces = u32::MAX).unwrap();
        let (plain, patterned) = (Plain::of(&terrain), [STONE, MaterialId::CRYSTAL]);
        for island in terrain.extract_unanchored_by(&Anchors::NONE).unwrap() {
            let (mut covered, mut whole_pieces) = (Vec::new(), 0);
            for piece in island.debris.iter().map(|&id| terrain.debris(id).unwrap()) {
                assert!(piece.grid().iter().all(|(cell, contents)| plain.get(cell) == contents));
                assert_eq!(components(piece.grid().iter().map(|(cell, _)| cell)).len(), 1, "{seed}");
                assert_eq!(piece.bounds(), terrain.cells_to_world(piece.grid().filled_region()));
                let is_whole = piece.tally().iter().all(|(id, _)| !patterned.contains(&id));
                assert!(is_whole || piece.tally().iter().count() == 1, "{seed}");
                whole_pieces += usize::from(is_whole);
                covered.extend(piece.grid().iter().map(|(cell, _)| cell));
            }
            let whole_cells = island.cells().filter(|&cell| !patterned.contains(&plain.get(cell).material));
            assert_eq!(whole_pieces, components(whole_cells).len(), "{seed}");
            covered.sort();
            assert!(covered == Vec::from_iter(island.cells().collect::<Cells<N>>()), "{seed}");
        }
    }
}

fn cube<const N: usize>(edge: i32, pattern: Fracture) -> Terrain<N> {
    let mut terrain = Terrain::bounded([edge + 40; N]).unwrap();
    terrain.deposit(Shape::cuboid([20; N], [20 + edge; N]), STONE).unwrap();
    change_material(&mut terrain, STONE, |stone| stone.fracture = pattern);
    terrain
}

fn sizes<const N: usize>(mut terrain: Terrain<N>) -> Vec<u64> {
    terrain.extract_unanchored();
    let mut sizes: Vec<_> = terrain.all_debris().map(|piece| piece.tally().total()).collect();
    sizes.sort();
    sizes
}

fn a_piece_splits_by_material_only_if_one_has_a_pattern<const N: usize>() {
    let mut terrain = built::<N>(100, 50, &[[10, 20, 90, 22]]);
    terrain.deposit(block([30, 20], [40, 22]), MaterialId::WOOD).unwrap();
    change_material(&mut terrain, MaterialId::DIRT, |dirt| dirt.fracture = Fracture::Chunks(2));
    assert_eq!(sizes(terrain.clone()), [160 * depth::<N>()]);
    change_material(&mut terrain, MaterialId::WOOD, |wood| wood.fracture = Fracture::Shards(1));
    assert_eq!(sizes(terrain), [20, 40, 100].map(|cells| cells * depth::<N>()));
}

fn a_pattern_breaks_only_its_own_material<const N: usize>() {
    let mut house = built::<N>(100, 90, &[[20, 20, 80, 24]]);
    for (min, max, material) in [
        ([20, 24], [80, 70], MaterialId::BRICK),
        ([16, 70], [64, 74], MaterialId::WOOD),
        ([64, 70], [84, 74], MaterialId::STEEL),
        ([30, 40], [40, 50], MaterialId::GLASS),
        ([60, 40], [70, 50], MaterialId::GLASS),
    ] {
        house.deposit(block(min, max), material).unwrap();
    }
    change_material(&mut house, MaterialId::GLASS, |glass| glass.fracture = Fracture::Shards(4));
    let (cells, sizes) = (house.grid().cell_count(), sizes(house));
    assert_eq!((sizes.len(), sizes[8]), (9, cells - 200 * depth::<N>()));
}

fn chunks_are_about_their_edge<const N: usize>() {
    for edge in [3u64, 6, 10] {
        let sizes = sizes(cube::<N>(40, Fracture::Chunks(edge as u32)));
        let (ideal, median) = (edge.pow(N as u32), sizes[sizes.len() / 2]);
        assert!(
            (ideal / 2..=ideal * 3 / 2).contains(&median) && sizes[sizes.len() - 1] < 3 * ideal,
            "{edge}: {sizes:?}"
        );
    }
}

fn chunks_grow_to_fit_the_cap_on_pieces<const N: usize>() {
    let mut terrain = cube::<N>(60, Fracture::Chunks(1));
    terrain.configure(|settings| settings.max_pieces = 200).unwrap();
    let sizes = sizes(terrain);
    assert!(sizes.len() > 100 && sizes.iter().sum::<u64>() > 60u64.pow(N as u32) * 9 / 10, "{sizes:?}");
}

fn there_are_as_many_shards_as_asked_for<const N: usize>() {
    for count in [1, 2, 5, 40, 256] {
        let mut hollow = cube::<N>(30, Fracture::Shards(count));
        hollow.carve(Shape::ball([35; N], 12)).unwrap();
        assert_eq!(sizes(hollow).len(), count as usize);
    }
    assert_eq!(sizes(cube::<N>(2, Fracture::Shards(100))), vec![1; 1 << N]);
}

fn only_fracture_pushes_fragments_apart<const N: usize>() {
    let mut whole = cube::<N>(20, Fracture::Whole);
    whole.extract_unanchored();
    assert_eq!(whole.all_debris().next().unwrap().velocity(), [0.0; N]);

    let mut broken = cube::<N>(20, Fracture::Chunks(5));
    broken.configure(|settings| settings.fracture_speed = 33.0).unwrap();
    let mut reseeded = broken.clone();
    broken.extract_unanchored();
    for piece in broken.all_debris() {
        let outward = minus(piece.pose().position, [30.0; N]);
        assert!(distance(piece.velocity(), outward.map(|part| 33.0 * part / dot(outward, outward).sqrt())) < 1e-9);
    }
    reseeded.configure(|settings| settings.seed = 1).unwrap();
    assert_ne!(sizes(reseeded), sizes(broken));
}

fn a_broken_tower_comes_down_as_a_heap<const N: usize>() {
    let mut terrain = falling(built::<N>(300, 200, &[[140, 0, 156, 160]]));
    change_material(&mut terrain, STONE, |stone| stone.fracture = Fracture::Chunks(5));
    terrain.carve(block([0, 10], [300, 20])).unwrap();
    settle(&mut terrain);
    let [width, height, ..] = terrain.grid().filled_region().size()[..] else { unreachable!() };
    assert!(height < 90 && width > 60, "{width} by {height}");
    assert_eq!(terrain.grid().cell_count(), 16 * 150 * depth::<N>());
}
