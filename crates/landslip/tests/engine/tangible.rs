//! Pieces are thrown through sand, water and fire, and what has to hold on every tick is checked.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::save::Opener;
use landslip_testing::seeds;

use crate::floating::{held, in_piece, vessel};
use crate::yard::*;

in_both_dimensions!(
    pieces_are_thrown_through_sand_water_and_fire,
    sleeping_equals_always_awake_among_pieces,
    nothing_is_lost_in_a_full_sealed_tank,
);

/// A marker that is found nowhere but in the sealed piece, and that reacts with nothing.
const MARKED: &str = "marked";

struct Storm<const N: usize> {
    terrain: Terrain<N>,
    /// A sealed piece, what it holds, and how many cells of that.
    flask: (DebrisId, MaterialId, usize),
}

fn storm<const N: usize>(seed: u64) -> Storm<N> {
    let mut rng = Rng::with_seed(seed);
    let mut terrain = unbreakable_ground::<N>([130, 120], |x| 3.0 + (x - 40.0).max(0.0) * 0.1);
    terrain.configure(|settings| settings.seed = seed).unwrap();
    let air = |shape| Brush::new(shape).air_only();
    terrain.deposit(air(across([rng.i32(70..100), 0], [130, rng.i32(15..35)])), MaterialId::SAND).unwrap();
    terrain.deposit(air(across([0, 0], [rng.i32(50..130), rng.i32(10..30)])), MaterialId::WATER).unwrap();

    let mut marked = MaterialDef::new(MARKED, [255, 0, 255]);
    marked.phase = [Phase::Liquid, Phase::Liquid, Phase::Powder, Phase::Gas][rng.usize(..4)];
    marked.density = if marked.phase == Phase::Gas { 0.001 } else { 0.9 };
    let (marked, wall, corner) = (terrain.define_material(marked).unwrap(), rng.i32(1..4), [rng.i32(5..100), 90]);
    let far = corner.map(|part| part + rng.i32(10..20));
    let flask = vessel(&mut terrain, [corner, far], wall, true, [MaterialId::GLASS, marked]);
    let emptied = Brush::new(across([0, rng.i32(94..115)], [130, 120])).only(MaterialFilter::only([marked]));
    terrain.carve(emptied).unwrap();

    let mut pieces = vec![flask];
    for left in (4..120).step_by(22) {
        let material = [MaterialId::WOOD, MaterialId::STONE, MaterialId::ICE, MaterialId::LEAVES][rng.usize(..4)];
        let (min, size) = ([left, rng.i32(40..70)], [rng.i32(2..18), rng.i32(2..12)]);
        let shape = match rng.u8(..3) {
            0 => Shape::ball(point::<N>(min[0] + 6, min[1]), 2 + size[1] / 2),
            _ => block(min, [min[0] + size[0], min[1] + size[1]], 2 * rng.i32(1..6)),
        };
        pieces.push(prop(&mut terrain, shape, material));
    }
    for id in pieces {
        let velocity = [(); N].map(|()| rng.i32(-90..90));
        terrain.set_debris_velocity(id, velocity, [(); 3].map(|()| rng.i32(-4..5))).unwrap();
    }
    terrain.deposit(air(block([rng.i32(0..90), 36], [120, 40], 10)), MaterialId::FIRE).unwrap();
    terrain.mark_start();
    Storm { flask: (flask, marked, held(&terrain, flask, marked)), terrain }
}

#[track_caller]
fn assert_nothing_flows_in_a_piece<const N: usize>(terrain: &Terrain<N>, seed: u64) {
    for piece in terrain.all_debris() {
        let bounds = piece.bounds();
        let near = Region::new(bounds.min.map(|it| it.floor() as i32), bounds.max.map(|it| it.ceil() as i32));
        for (cell, contents) in terrain.grid().copy(near).unwrap().iter() {
            let flows = terrain.materials().get(contents.material).unwrap().phase != Phase::Solid;
            // A center that is on a face may be taken for either side of it.
            let is_inside =
                |nudge| !piece.grid().get(in_piece(&piece, terrain.cell_center(cell).map(|it| it + nudge))).is_air();
            assert!(!(flows && is_inside(1e-7) && is_inside(-1e-7)), "seed {seed}, {terrain:?}: {cell:?} in {piece:?}");
        }
    }
}

fn pieces_are_thrown_through_sand_water_and_fire<const N: usize>() {
    for seed in seeds([40, 15][N - 2]) {
        let Storm { mut terrain, flask: (flask, marked, count) } = storm::<N>(seed);
        // A gas that never fades never rests either.
        let is_gas = terrain.materials().get(marked).unwrap().phase == Phase::Gas;
        while !(terrain.is_quiet() || (is_gas && terrain.tick_count() == 600)) {
            terrain.tick();
            let tick = terrain.tick_count();
            assert!(tick < 9000, "seed {seed} is still moving: {terrain:?} {:?}", terrain.awake_regions().first());
            assert!(terrain.ledger().is_balanced(), "seed {seed}, tick {tick}");
            assert!(
                !terrain.events().iter().any(|it| matches!(it, TerrainEvent::Crushed { .. })),
                "seed {seed}, tick {tick}"
            );
            assert_nothing_flows_in_a_piece(&terrain, seed);
            assert_eq!(held(&terrain, flask, marked), count, "seed {seed}, tick {tick}");
            assert_eq!(held(&terrain, flask, MaterialId::WATER), 0, "seed {seed}, tick {tick}");
        }
    }
}

/// A copy that has been loaded has none of the caches that say where to look.
fn sleeping_equals_always_awake_among_pieces<const N: usize>() {
    for seed in seeds([15, 5][N - 2]) {
        let mut sleeper = storm::<N>(seed).terrain;
        let mut awake = sleeper.clone();
        for tick in 0..900 {
            for terrain in [&mut sleeper, &mut awake] {
                if tick == 600 {
                    terrain.carve(Brush::new(across([0, 0], [130, 9])).only(MaterialFilter::FLOWING)).unwrap();
                }
                terrain.tick();
            }
            assert_eq!(sleeper.state_hash(), awake.state_hash(), "seed {seed}, tick {tick}");
            if tick % 7 == 0 {
                awake = Opener::<N>::new().open(&sleeper.to_bytes()).unwrap().terrain;
                assert_eq!(sleeper.is_quiet(), awake.is_quiet(), "seed {seed}, tick {tick}");
            }
            awake.change_material(MaterialId::STONE, |_| {}).unwrap();
        }
    }
}

fn nothing_is_lost_in_a_full_sealed_tank<const N: usize>() {
    for material in [MaterialId::STONE, MaterialId::WOOD] {
        let mut terrain = unbreakable_ground::<N>([80, 90], |_| 70.0);
        terrain.fill(across([5, 5], [75, 65]), MaterialId::WATER).unwrap();
        terrain.fill(block([30, 30], [50, 37], 8), material).unwrap();
        let id = terrain.loosen(block([30, 30], [50, 37], 8)).unwrap()[0].debris[0];
        terrain.mark_start();
        terrain.set_debris_velocity(id, [0; N], [1, 2, 3]).unwrap();
        run_until_quiet(&mut terrain, 3000);
        let height = center(&terrain, id)[1];
        assert!(if material == MaterialId::WOOD { height > 58.0 } else { height < 12.0 }, "{height}");
        assert!(
            terrain.ledger().removed.is_empty()
                && terrain.tally(across([0, 65], [80, 90])).unwrap().count(MaterialId::WATER) == 0
        );
    }
}
