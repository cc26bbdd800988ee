//! Damage, tags and objects.

use std::collections::BTreeMap;

use landslip::prelude::*;
use landslip::save::Opener;
use landslip::{Grid, Side};
use landslip_testing::{seeds, share_of};

use crate::yard::*;

in_both_dimensions!(
    blows_add_up_against_hardness_and_heal,
    a_piece_at_rest_is_dug_as_the_terrain_is,
    marks_are_saved_copied_and_seen_by_cursors,
    every_tag_is_somewhere_or_has_come_back_once,
    a_chest_that_falls_keeps_its_tag,
    an_object_comes_off_whole_and_its_twin_stays,
    an_object_outlasts_what_breaks_all_around_it,
);

const STONE: MaterialId = MaterialId::STONE;
const WOOD: MaterialId = MaterialId::WOOD;

fn cell<const N: usize>(x: i32, y: i32) -> [i32; N] {
    with_z([x, y], DEPTH / 2 - 1)
}

fn ground<const N: usize>() -> Terrain<N> {
    let mut terrain = yard([96, 128]);
    terrain.deposit(across([0, 0], [96, 10]), STONE).unwrap();
    terrain
}

fn blows_add_up_against_hardness_and_heal<const N: usize>() {
    let mut terrain = ground::<N>();
    terrain.deposit(block([10, 9], [12, 10], 2), MaterialId::DIRT).unwrap();
    terrain.deposit(block([14, 9], [16, 10], 2), MaterialId::BEDROCK).unwrap();
    let (before, pick) = (terrain.grid().clone(), block::<N>([10, 9], [16, 10], 2));
    let each = 2 * (N as u64 - 1);
    for blow in 1..=26 {
        let removed = terrain.dig(pick.clone(), 2).unwrap().removed;
        let expected = [(MaterialId::DIRT, 5), (STONE, 25), (MaterialId::BEDROCK, 0)];
        assert!(expected.iter().all(|&(id, last)| removed.count(id) == each * u64::from(blow == last)), "{blow}");
    }
    assert!(terrain.ledger().is_balanced() && terrain.cell(cell::<N>(14, 9)).damage == 0);

    terrain.write_cells(before.clone()).unwrap();
    terrain.dig(Brush::new(pick.clone()).with_power(20), 7.5).unwrap();
    assert_eq!([10, 12].map(|x| terrain.cell(cell::<N>(x, 9)).damage), [49_152, 0]);
    terrain.heal(across([0, 0], [96, 128]), 0.5).unwrap();
    assert_eq!(terrain.cell(cell::<N>(10, 9)).damage, 16_384);
    terrain.heal(across([0, 0], [96, 128]), 0.5).unwrap();
    terrain.dig(pick.clone(), 0).unwrap();
    assert!(terrain.dig(pick.clone(), f64::NAN).is_err() && terrain.heal(pick, 2).is_err());
    assert_eq!(*terrain.grid(), before);
}

fn a_piece_at_rest_is_dug_as_the_terrain_is<const N: usize>() {
    let mut terrain = ground::<N>();
    let id = prop(&mut terrain, block([20, 10], [30, 20], 10), WOOD);
    run_until_quiet(&mut terrain, 200);
    let pick = block::<N>([24, 19], [26, 20], 2);
    assert!(terrain.dig(pick.clone(), 15).unwrap().removed.is_empty() && piece(&terrain, id).is_asleep());
    assert_eq!(terrain.dig(pick, 15).unwrap().removed.count(WOOD), 2 * (N as u64 - 1));
}

fn marks_are_saved_copied_and_seen_by_cursors<const N: usize>() {
    let mut terrain = ground::<N>();
    let (mut cursor, spot) = (terrain.watch(), block::<N>([10, 8], [12, 10], 2));
    let edits: [&dyn Fn(&mut Terrain<N>); 3] = [
        &|terrain| terrain.set_tag(spot.clone(), u32::MAX).unwrap(),
        &|terrain| terrain.mark_object(spot.clone()).unwrap(),
        &|terrain| drop(terrain.dig(spot.clone(), 5).unwrap()),
    ];
    for edit in edits {
        let (_, hash) = (cursor.changes(&terrain), terrain.state_hash());
        edit(&mut terrain);
        assert!(terrain.state_hash() != hash && cursor.changes(&terrain).len() == 1);
    }
    let marked = terrain.cell(cell::<N>(10, 9));
    assert!(marked.tag == u32::MAX && marked.damage == 6554 && marked.object != 0);

    let copy = terrain.copy_cells(Region::of_cell(cell::<N>(10, 9))).unwrap();
    let sent: Grid<N> = serde_json::from_str(&serde_json::to_string(&copy).unwrap()).unwrap();
    terrain.paste_cells(&sent, cell::<N>(70, 10)).unwrap();
    let opened = Opener::<N>::new().open(&terrain.to_bytes()).unwrap().terrain;
    assert_eq!([opened.cell(cell::<N>(10, 9)), opened.cell(cell::<N>(70, 10))], [marked; 2]);
}

fn tags_present<const N: usize>(terrain: &Terrain<N>) -> Vec<u32> {
    let pieces = terrain.all_debris().flat_map(|piece| piece.grid().iter().collect::<Vec<_>>());
    let cells = terrain.grid().iter().chain(pieces).map(|(_, contents)| contents);
    cells.chain(terrain.particles().map(|it| it.contents)).map(|it| it.tag).filter(|&tag| tag != 0).collect()
}

/// Each cell that is put in has a tag of its own, and all that can befall a cell does.
fn every_tag_is_somewhere_or_has_come_back_once<const N: usize>() {
    use MaterialId as M;
    let materials = [STONE, WOOD, M::LEAVES, M::GRASS, M::SAND, M::WATER, M::WATER, M::LAVA, M::FIRE, M::LADDER];
    let mut all_returned = 0;
    for seed in seeds(40) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut terrain = Terrain::<N>::bounded(with_z::<N, _>([48, 48], 6)).unwrap();
        let configure = |settings: &mut landslip::Settings| {
            settings.motion = [Motion::Tumble, Motion::Fall, Motion::Tumble, Motion::Vanish][seed as usize % 4];
            settings.landing = [Landing::Rest, Landing::Auto, Landing::Settle][seed as usize % 3];
            (settings.momentum, settings.tangible) = (rng.u8(..4) > 0, rng.u8(..4) > 0);
            (settings.open_sides, settings.sea_level) = (vec![Side::Left], rng.bool().then_some(4.0));
        };
        terrain.configure(configure).unwrap();
        let (mut count, mut returned) = (0, Vec::new());
        for round in 0..60 {
            let corner = with_z::<N, _>([rng.i32(0..40), rng.i32(0..40)], 0);
            let region = Region::new(corner, corner.map(|part| part + rng.i32(2..7)));
            let (shape, material) = (Shape::cuboid(region.min, region.max), materials[rng.usize(..materials.len())]);
            let mut numbered = |_| {
                count += 1;
                Cell::tagged(material, count)
            };
            match rng.u8(..10) {
                0..4 => drop(terrain.write_cells(Grid::from_fn(region, &mut numbered).unwrap()).unwrap()),
                4 => {
                    let stamp = Shape::stamp(Stamp::new(Grid::from_fn(region, &mut numbered).unwrap()), corner);
                    terrain.spawn_debris(stamp, vector::<N>(-60, 0)).unwrap();
                }
                5 => drop(terrain.explode(Explosion::new(corner, 6)).unwrap()),
                6 => drop(terrain.dig(shape, 20).unwrap()),
                7 => drop(terrain.deposit(shape, material).unwrap()),
                8 => terrain.mark_object(shape).unwrap(),
                _ => drop(terrain.extract_unanchored()),
            }
            for _ in 0..6 {
                terrain.tick();
                for event in terrain.events() {
                    if let TerrainEvent::TagRemoved { contents, .. } = event {
                        returned.push(contents.tag);
                    }
                }
            }
            let mut times: BTreeMap<_, _> = (1..=count).map(|tag| (tag, 0)).collect();
            for tag in tags_present(&terrain).iter().chain(&returned) {
                *times.get_mut(tag).unwrap() += 1;
            }
            times.retain(|_, times| *times != 1);
            assert!(times.is_empty(), "seed {seed}, round {round}: {times:?}");
        }
        all_returned += returned.len();
    }
    assert!(all_returned > share_of(2000), "{all_returned}");
}

fn a_chest_that_falls_keeps_its_tag<const N: usize>() {
    let mut terrain = ground::<N>().with_preset(Preset::Blocks).unwrap();
    terrain.deposit(block([20, 10], [21, 16], 2), STONE).unwrap();
    terrain.set_cell(cell::<N>(20, 16), Cell::tagged(WOOD, 7)).unwrap();
    terrain.carve(across([20, 10], [21, 16])).unwrap();
    run_until_quiet(&mut terrain, 300);
    assert_eq!(terrain.cell(cell::<N>(20, 10)), Cell::tagged(WOOD, 7));

    terrain.explode(Explosion::new(cell::<N>(20, 10), 3)).unwrap();
    terrain.tick();
    let is_chest = |event: &&TerrainEvent<N>| matches!(event, TerrainEvent::TagRemoved { cell: at, contents, .. } if *at == cell(20, 10) && contents.tag == 7);
    assert_eq!(terrain.events().iter().filter(is_chest).count(), 1);
}

fn an_object_comes_off_whole_and_its_twin_stays<const N: usize>() {
    let edits: [fn(&mut Terrain<N>, Shape<N>); 5] = [
        |terrain, shape| drop(terrain.carve(shape).unwrap()),
        |terrain, shape| drop(terrain.dig(shape, 25).unwrap()),
        |terrain, shape| drop(terrain.deposit(shape, STONE).unwrap()),
        |terrain, shape| drop(terrain.loosen(shape).unwrap()),
        |terrain, _| drop(terrain.explode(Explosion::new(point::<N>(61, 15), 2)).unwrap()),
    ];
    for edit in edits {
        let mut terrain = ground::<N>();
        for x in [62, 66] {
            terrain.deposit(block([x, 10], [x + 4, 20], 2), WOOD).unwrap();
            terrain.mark_object(block([x, 10], [x + 4, 20], 2)).unwrap();
        }
        edit(&mut terrain, block([62, 15], [63, 16], 2));
        let left = terrain.grid().iter().filter(|(_, contents)| contents.material == WOOD);
        assert!(left.map(|(cell, _)| cell[0] >= 66).eq(vec![true; 40 * (N - 1)]));
        assert!(terrain.ledger().is_balanced() && terrain.particles().all(|it| it.contents.material != WOOD));
    }
}

fn an_object_outlasts_what_breaks_all_around_it<const N: usize>() {
    let glass = MaterialId::GLASS;
    for (fracture, landing) in
        [(Fracture::Chunks(3), Landing::Rest), (Fracture::Whole, Landing::Rest), (Fracture::Whole, Landing::Shatter)]
    {
        let mut terrain = ground::<N>();
        terrain.change_material(glass, |it| it.fracture = fracture).unwrap();
        terrain.configure(|settings| settings.landing = landing).unwrap();
        let door = block::<N>([40, 100], [46, 112], 4);
        terrain.deposit(block([34, 100], [52, 118], 4), glass).unwrap();
        terrain.set_tag(door.clone(), 1).unwrap();
        terrain.mark_object(door).unwrap();
        let (cells, all) = (tags_present(&terrain).len(), terrain.grid().tally().count(glass));
        terrain.extract_unanchored();
        run_until_quiet(&mut terrain, 1500);

        let grids = terrain.all_debris().map(|piece| piece.grid().clone()).chain([terrain.grid().clone()]);
        let counts: Vec<_> =
            grids.map(|grid| (grid.iter().filter(|(_, it)| it.tag == 1).count(), grid.tally())).collect();
        assert!(
            counts.iter().any(|(tagged, tally)| *tagged == cells && tally.count(glass) < all),
            "{landing:?} {counts:?}"
        );
    }
}
