//! Support, flow and debris where the loaded area ends.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::save::Opener;
use landslip::{Floating, Motion};
use landslip_testing::{seeds, share_of};

use crate::scenes::*;
use crate::worlds::*;

in_both_dimensions!(
    a_bridge_stands_on_a_pillar_that_is_not_loaded,
    a_beam_is_judged_again_when_its_far_end_loads,
    what_is_built_in_a_hole_later_is_no_part_of_the_cut,
    the_larger_half_of_a_floating_island_stays,
    the_order_of_loading_does_not_decide_what_falls,
    sand_and_water_wait_at_the_edge_and_go_on,
    debris_and_dust_wait_at_the_edge_and_go_on,
    dust_that_a_viewer_leaves_behind_lands_before_its_chunk_unloads,
);

const BEDROCK: MaterialId = MaterialId::BEDROCK;

fn fallen<const N: usize>(terrain: &mut Terrain<N>) -> Vec<u64> {
    islands(&run(terrain, 2)).iter().map(|island| island.cell_count() / depth::<N>()).collect()
}

fn a_bridge_stands_on_a_pillar_that_is_not_loaded<const N: usize>() {
    let boxes =
        [([0, 0, 400, 2], BEDROCK), ([4, 2, 8, 20], STONE), ([390, 2, 394, 20], STONE), ([4, 20, 394, 24], STONE)];
    let mut terrain = Terrain::<N>::infinite(Boxes(boxes.into(), 1), 0).unwrap();
    look_from(&mut terrain, at(200, 20, 10), 210);
    look_from(&mut terrain, at(390, 20, 10), 60);
    assert!(!terrain.is_loaded(cells([4, 2, 8, 20])));

    terrain.carve(shape([390, 2, 394, 20])).unwrap();
    terrain.carve(shape([380, 20, 381, 24])).unwrap();
    assert_eq!((fallen(&mut terrain), terrain.find_unanchored().len()), (vec![13 * 4], 0));
    look_from(&mut terrain, at(200, 20, 10), 210);
    assert!(fallen(&mut terrain).is_empty());
}

fn a_beam_is_judged_again_when_its_far_end_loads<const N: usize>() {
    let mut terrain = still_world::<N>(&[([2, 9, 4, 12], BEDROCK), ([4, 10, 300, 11], STONE)]);
    terrain.load_cells(cells([0, 0, 20, 20])).unwrap();
    terrain.carve(shape([9, 10, 10, 11])).unwrap();
    for x in (20..256).step_by(20) {
        terrain.load_cells(cells([x, 0, x + 1, 20])).unwrap();
        assert!(fallen(&mut terrain).is_empty());
        assert!(terrain.is_quiet());
        terrain = Opener::new()
            .with_generator(Boxes(vec![([2, 9, 4, 12], BEDROCK), ([4, 10, 300, 11], STONE)], 1))
            .open(&terrain.to_bytes())
            .unwrap()
            .terrain;
    }
    terrain.load_cells(cells([256, 0, 320, 20])).unwrap();
    assert_eq!(fallen(&mut terrain), [290]);
}

fn what_is_built_in_a_hole_later_is_no_part_of_the_cut<const N: usize>() {
    for loaded in [[0, 0, 1, 1], [900, 0, 901, 1]] {
        let mut terrain = still_world::<N>(&[([0, 1, 99, 2], BEDROCK), ([0, 2, 99, 9], STONE), ([3, 9, 6, 30], STONE)]);
        terrain.load_cells(cells(loaded)).unwrap();
        terrain.carve(shape([1, 5, 99, 20])).unwrap();
        let mut fell = fallen(&mut terrain);
        terrain.deposit(shape([10, 12, 20, 14]), MaterialId::WOOD).unwrap();
        terrain.load_cells(cells([-1, 0, 130, 31])).unwrap();
        fell.extend(fallen(&mut terrain));
        assert_eq!(fell, [3 * 10]);
    }
}

fn the_larger_half_of_a_floating_island_stays<const N: usize>() {
    let mut terrain = still_world::<N>(&[([-100, 10, 200, 12], STONE)]);
    terrain.load_cells(cells([0, 0, 20, 20])).unwrap();
    terrain.carve(shape([9, 10, 10, 12])).unwrap();
    assert!(fallen(&mut terrain).is_empty());
    terrain.load_cells(cells([-130, 0, 230, 20])).unwrap();
    assert_eq!(fallen(&mut terrain), [2 * 109]);
}

/// Random beams on bedrock are cut, anywhere, and then loaded a chunk at a time in any order.
fn the_order_of_loading_does_not_decide_what_falls<const N: usize>() {
    let (side, mut falls) = (3 * edge::<N>(), 0);
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let mut random_box = |thickness: i32| {
            // Many end on a border, where the faults are.
            let [x, y] = [(); 2]
                .map(|()| if rng.bool() { rng.i32(1..3) * edge::<N>() - rng.i32(0..3) } else { rng.i32(1..side) });
            let [long, thick] = [rng.i32(1..side), rng.i32(1..=thickness)];
            if rng.bool() { [x - long, y, x + 2, y + thick] } else { [x, y - long, x + thick, y + 2] }
        };
        let mut boxes = Vec::from_iter((0..14).map(|_| (random_box(3), STONE)));
        let cuts = Vec::from_iter((0..3).map(|_| random_box(2)));
        boxes.push(([-side, 0, 2 * side, 1], BEDROCK));
        let area = cells::<N>([-side - 1, -side - 1, 2 * side + 1, 2 * side]);
        let mut order = Vec::from_iter(area.chunks());
        rng.shuffle(&mut order);

        let [whole, bit_by_bit] = [order.len(), rng.usize(..order.len())].map(|loaded| {
            let mut terrain = still_world::<N>(&boxes);
            terrain.configure(|it| (it.motion, it.floating) = (Motion::Vanish, Floating::Fall)).unwrap();
            order[..loaded].iter().for_each(|chunk| terrain.load_cells(chunk.region()).unwrap());
            cuts.iter().for_each(|&cut| drop(terrain.carve(shape(cut)).unwrap()));
            falls += fallen(&mut terrain).len();
            for chunk in &order[loaded..] {
                terrain.load_cells(chunk.region()).unwrap();
                terrain.tick();
            }
            terrain.grid().copy(area).unwrap()
        });
        assert_eq!(whole, bit_by_bit, "seed {seed}");
    }
    assert!(falls > share_of(100), "{falls}");
}

fn sand_and_water_wait_at_the_edge_and_go_on<const N: usize>() {
    for material in [MaterialId::SAND, MaterialId::WATER] {
        let mut terrain = still_world::<N>(&[]);
        terrain
            .fill(Shape::cuboid(at::<N, _>(0, -edge::<N>(), 0), at(edge::<N>(), -20, 32)), MaterialId::BEDROCK)
            .unwrap();
        terrain.load_cells(cells([0, 0, 1, 1])).unwrap();
        let poured = terrain.deposit(shape([0, 2, 20, 30]), material).unwrap().added.total();
        let lowest =
            |terrain: &Terrain<N>| terrain.grid().iter().filter(|it| it.1.material == material).map(|it| it.0[1]).min();
        // It falls onto a ledge, spills over its side, and falls on.
        for next in [[0, -1, 1, 0], [-1, -1, 0, 0], [-1, -100, 0, -1]] {
            settle(&mut terrain);
            let before = lowest(&terrain);
            assert_eq!(terrain.ledger().balance(material).present(), poured);
            terrain.load_cells(cells(next)).unwrap();
            settle(&mut terrain);
            let has_flown = terrain.particles().any(|it| Some(it.position[1] as i32) < before);
            assert!(lowest(&terrain) < before || has_flown, "{material:?} at {next:?}");
        }
    }
}

fn debris_and_dust_wait_at_the_edge_and_go_on<const N: usize>() {
    let mut terrain = falling(still_world::<N>(&[([-50, -21, 50, -20], BEDROCK)]));
    terrain.load_cells(cells([0, 0, 1, 1])).unwrap();
    for (x, y, material) in [(4, 20, STONE), (12, 20, MaterialId::SAND), (-9, 9, STONE), (-20, 9, MaterialId::SAND)] {
        let stamp = Stamp::new(landslip::Grid::from_fn(Region::of_size([2; N]), |_| material).unwrap());
        terrain.spawn_debris(Shape::stamp(stamp, at::<N, _>(x, y, 9)), [0; N]).unwrap();
    }
    assert!(impacts(&settle(&mut terrain)).is_empty());
    assert_eq!(Vec::from_iter(terrain.all_debris().map(|piece| piece.bounds().min[1])), [0.0, 9.0]);
    assert_eq!((terrain.particles().len(), terrain.grid().cell_count()), (2 << N, 0));

    terrain.load_cells(cells([-30, -30, 30, 30])).unwrap();
    let events = settle(&mut terrain);
    assert_eq!(Vec::from_iter(impacts(&events).iter().map(|it| it.bounds.min[1])), [-20.0; 2]);
    assert!(terrain.tally_cells(cells([-30, -20, 30, -17])).unwrap().count(MaterialId::SAND) > 1 << N);
}

fn dust_that_a_viewer_leaves_behind_lands_before_its_chunk_unloads<const N: usize>() {
    let mut terrain = Terrain::<N>::infinite(Boxes(Vec::new(), 1), 0).unwrap();
    look_from(&mut terrain, at(0, 10, 10), 100);
    terrain.fill(Shape::cuboid(at::<N, _>(-80, -20, -80), at(80, -10, 80)), BEDROCK).unwrap();
    terrain.fill(Shape::cuboid(at::<N, _>(-80, -10, -80), at(80, 4, 80)), STONE).unwrap();
    let count = |terrain: &Terrain<N>| terrain.copy_cells(Region::of_cell([0; N]).grown(90)).unwrap().cell_count();
    terrain.explode(Explosion::new(at::<N, _>(0, 3, 8), 6)).unwrap();
    run(&mut terrain, 3);
    let (flying, standing) = (terrain.particles().len() as u64, count(&terrain));
    assert!(flying > 5);

    look_from(&mut terrain, at(5000, 10, 10), 100);
    assert_eq!((terrain.particles().len(), count(&terrain)), (0, standing + flying));
    assert!(terrain.ledger().is_balanced());
    let sky = Region::new(at(-90, 12, -90), [90; N]);
    assert_eq!(terrain.copy_cells(sky).unwrap().cell_count(), 0);
}
