//! The faults that terrain has in physics engines. They ask nothing of an engine but a `Stage`, so the
//! Bevy plugin's tests hold Avian to them too.

use std::array::from_fn;

use fastrand::Rng;
use landslip::prelude::*;
use landslip_testing::seeds;

use super::N;
use super::stage::Stage;

const ROUGH: [f32; 2] = [0.6, 0.0];

/// A point of a side view. 3D puts it at `z`.
pub fn at<T: Copy>(x: T, y: T, z: T) -> [T; N] {
    from_fn(|axis| [x, y, z][axis])
}

/// Stone up to 20, with rigid debris.
pub fn plain(width: i32) -> Terrain<N> {
    let mut terrain = Terrain::bounded(at(width, 128, 64)).unwrap().with_preset(Preset::Pixels).unwrap();
    terrain.fill(Shape::cuboid([0; N], at(width, 20, 64)), MaterialId::STONE).unwrap();
    terrain.configure(|settings| settings.motion = Motion::Rigid).unwrap();
    terrain
}

#[test]
fn a_sliding_box_keeps_its_speed_over_twenty_seams() {
    let length = 21 * landslip::ChunkPos::<N>::EDGE;
    // In 3D, the first runs along a seam too.
    for (is_ball, radius, z, speed) in [(false, 3.0, 32.0, 60.0), (false, 0.8, 20.3, 200.0), (true, 2.0, 32.0, 120.0)] {
        let mut stage = Stage::new(plain(length + 40));
        let body = stage.add(is_ball, radius, at(10.0, 20.0 + f64::from(radius), z), [0.0; 2]);
        stage.run(20);
        stage.throw(body, at(speed, 0.0, 0.0));
        while stage.position(body)[0] < f64::from(length) {
            stage.run(1);
            let (position, velocity) = (stage.position(body), stage.velocity(body));
            assert!((velocity[0] / speed - 1.0).abs() < 0.01, "{velocity:?} at {position:?}");
            assert!((position[1] - 20.0 - f64::from(radius)).abs() < 0.1, "a hop at {position:?}");
        }
    }
}

#[test]
fn a_sleeping_body_falls_into_a_new_hole() {
    let mut stage = Stage::new(plain(128));
    let body = stage.add(false, 2.0, at(64.0, 23.0, 32.0), ROUGH);
    stage.run(150);
    assert!(stage.sleeps(body));
    stage.terrain().carve(Shape::cuboid(at(58, 10, 26), at(70, 20, 38))).unwrap();
    stage.run(90);
    assert!((stage.position(body)[1] - 12.0).abs() < 0.1, "{:?}", stage.position(body));
}

#[test]
fn a_resting_body_stays_still_while_its_ground_is_rebuilt() {
    let mut stage = Stage::new(plain(128));
    let body = stage.add(false, 2.0, at(35.0, 22.0, 40.0), ROUGH);
    stage.run(150);
    let rest = stage.position(body);
    for tick in 0..200 {
        let notch = Shape::cuboid(at(42, 19 - tick % 3, 38), at(43 + tick % 5, 20, 42));
        stage.terrain().fill(notch, [MaterialId::AIR, MaterialId::STONE][tick as usize % 2]).unwrap();
        let before = stage.position(body);
        stage.run(1);
        let position = stage.position(body);
        let is_within = |limit: f64, of: [f64; N]| (0..N).all(|axis| (position[axis] - of[axis]).abs() < limit);
        assert!(is_within(0.01, before) && is_within(0.1, rest), "tick {tick}: {position:?}, from {rest:?}");
    }
    // Nor is it kept awake by an edit that leaves its ground as it is.
    for tick in 0..150 {
        stage.terrain().recolor(Shape::ball(rest, 6), [tick, 0, 0]).unwrap();
        stage.run(1);
    }
    assert!(stage.sleeps(body));
}

#[test]
fn a_body_waits_for_ground_that_is_not_loaded() {
    let mut seen = Terrain::<N>::infinite(Archipelago::default(), 3).unwrap();
    // The place is under the sea, where a body as dense as water would hover.
    seen.change_material(MaterialId::WATER, |water| water.density = 0.1).unwrap();
    let mut stage = Stage::new(seen.clone());
    seen.load_cells(Region::new(at(500, -64, 0), at(501, 256, 1))).unwrap();
    let ground = seen.surface_below(at(500.5, 250.0, 0.5), MaterialFilter::SOLID).unwrap().unwrap().point[1];
    let start = at(500.5, ground + 9.0, 0.5);
    let body = stage.add(false, 2.0, start, ROUGH);
    let is_in_place = |stage: &Stage| (0..N).all(|axis| (stage.position(body)[axis] - start[axis]).abs() < 1e-3);
    stage.run(60);
    assert!(is_in_place(&stage));

    stage.terrain().configure(|settings| settings.loads_per_tick = 1).unwrap();
    stage.terrain().set_viewer(ViewerId(0), start, 40).unwrap();
    stage.run(240);
    let rest = stage.position(body);
    assert!(!is_in_place(&stage) && rest[1] > ground - 6.0, "{rest:?} over {ground}");

    stage.terrain().remove_viewer(ViewerId(0));
    stage.run(120);
    assert!(stage.terrain().loaded_chunks().is_empty() && (stage.position(body)[1] - rest[1]).abs() < 0.5);
}

#[test]
fn a_buried_body_comes_up() {
    let mut stage = Stage::new(plain(128));
    let body = stage.add(true, 2.0, at(64.0, 22.0, 32.0), ROUGH);
    stage.run(30);
    stage.terrain().deposit(Shape::cuboid(at(40, 20, 8), at(90, 29, 56)), MaterialId::DIRT).unwrap();
    stage.run(90);
    assert!((stage.position(body)[1] - 31.0).abs() < 0.1, "{:?}", stage.position(body));
}

#[test]
fn a_tower_topples_and_lies_where_it_fell() {
    let mut terrain = plain(160);
    terrain.fill(Shape::cuboid(at(40, 20, 28), at(48, 90, 36)), MaterialId::WOOD).unwrap();
    terrain.carve(Shape::cuboid(at(42, 20, 0), at(48, 26, 64))).unwrap();
    terrain.carve(Shape::cuboid(at(40, 25, 0), at(48, 26, 64))).unwrap();
    let cells = terrain.grid().cell_count();
    let mut stage = Stage::new(terrain);
    for _ in 0..600 {
        stage.run(1);
        assert!(stage.terrain().ledger().is_balanced());
    }
    let terrain = stage.terrain();
    assert!(terrain.all_debris().len() == 0 && terrain.find_unanchored().is_empty());
    let wood = terrain.grid().filled_region().max[1];
    assert!(wood < 36 && terrain.grid().cell_count() == cells, "it stands up to {wood}");
    assert_eq!(terrain.cell(at(90, 24, 32)).material, MaterialId::WOOD);
}

/// Drops a hundred balls and boxes on a terrain and shells it, on each of several seeds.
fn shell_a_hundred_bodies(mut terrain: Terrain<N>, radius: f32) {
    terrain.configure(|settings| (settings.motion, settings.landing) = (Motion::Rigid, Landing::Auto)).unwrap();
    for seed in seeds(if N == 2 { 20 } else { 8 }) {
        shell_once(terrain.clone(), radius, seed);
    }
}

/// No body may leave the terrain or stay in the rock, and every body has to come to rest.
fn shell_once(terrain: Terrain<N>, radius: f32, seed: u64) {
    let size = terrain.region().size().map(f64::from);
    let mut rng = Rng::with_seed(seed);
    let reach = f64::from(radius);
    let mut stage = Stage::new(terrain);
    let bodies = Vec::from_iter((0..100).map(|number| {
        let mut center = size.map(|side| 2.0 * reach + (side - 4.0 * reach) * rng.f64());
        center[1] = size[1] + reach * f64::from(2 + number / 4);
        stage.add(number % 2 == 0, radius * (0.6 + 0.4 * rng.f32()), center, [0.6, 0.3])
    }));
    let mut buried = [0; 100];
    let mut late_positions = Vec::new();
    for frame in 0..4000 {
        if frame == 3400 {
            late_positions = bodies.iter().map(|&body| stage.position(body)).collect();
        }
        if (200..600).contains(&frame) && frame % 10 == 0 {
            let mut target = stage.position(bodies[rng.usize(..100)]);
            target[1] -= 3.0 * reach * rng.f64();
            stage.terrain().explode(Explosion::new(target, 4.0 * reach)).unwrap();
        }
        stage.run(1);
        for (&body, buried) in bodies.iter().zip(&mut buried) {
            let center = stage.position(body);
            let is_inside = (0..N).all(|axis| center[axis] > 0.0 && (axis == 1 || center[axis] < size[axis]));
            assert!(is_inside, "seed {seed}, frame {frame}: a body has left the terrain at {center:?}");
            let around = Region::of_cell(stage.terrain().world_to_cell(center).unwrap()).grown(1);
            // Rubble may land on a body, but the body is lifted out at once.
            *buried = if around.cells().any(|cell| stage.terrain().cell(cell).is_air()) { 0 } else { *buried + 1 };
            assert!(*buried < 3, "seed {seed}, frame {frame}: a body is in the rock at {center:?}");
        }
        if frame > 600 && stage.terrain().is_quiet() && bodies.iter().all(|&body| stage.sleeps(body)) {
            break;
        }
    }
    let terrain = stage.terrain();
    assert!(terrain.is_quiet(), "seed {seed}: {terrain:?}");
    assert!(terrain.ledger().is_balanced() && terrain.ledger().removed.total() > 0, "seed {seed}");

    // On most seeds every body sleeps. On a few, the solver keeps bodies that are wedged against each other trembling,
    // and their whole pile stays awake with them. Such a pile goes nowhere, and no body may stay awake by itself.
    let awake = Vec::from_iter((0..100).filter(|&number| !stage.sleeps(bodies[number])));
    assert!(awake.len() <= 25, "seed {seed}: {} bodies are awake", awake.len());
    let touching = 2.0 * reach * (N as f64).sqrt();
    for &number in &awake {
        let center = stage.position(bodies[number]);
        let crept = distance(center, late_positions[number]);
        assert!(crept < reach / 4.0, "seed {seed}: the body at {center:?} has moved by {crept} in the last 600 frames");
        let is_neighbor =
            |&other: &usize| other != number && distance(center, stage.position(bodies[other])) < touching;
        assert!(awake.iter().any(is_neighbor), "seed {seed}: the body at {center:?} is awake by itself");
    }
}

fn distance(from: [f64; N], to: [f64; N]) -> f64 {
    (0..N).map(|axis| (to[axis] - from[axis]).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn a_hundred_bodies_on_hills_stay_on_top_and_come_to_rest() {
    let mut terrain = Terrain::bounded(if N == 2 { at(600, 100, 0) } else { at(80, 30, 80) })
        .unwrap()
        .with_preset(Preset::Pixels)
        .unwrap();
    let height = |cell: [i32; N]| {
        18 + (5.0 * (f64::from(cell[0]) / 9.0).sin() + 4.0 * (f64::from(cell[N - 1]) / 13.0).cos()) as i32
    };
    terrain.write_cells(landslip::Grid::from_heights(terrain.region(), MaterialId::DIRT, height).unwrap()).unwrap();
    shell_a_hundred_bodies(terrain, 2.0);
}

#[test]
fn a_hundred_bodies_on_a_real_map_stay_on_top_and_come_to_rest() {
    let Some(corpus) = std::env::var_os("LANDSLIP_CORPUS").map(std::path::PathBuf::from) else {
        return eprintln!("skipped: LANDSLIP_CORPUS is not set");
    };
    let terrain: Box<dyn std::any::Any> = match N {
        2 => Box::new(landslip_io::load_png(corpus.join("maps/hw_Castle.png")).unwrap()),
        _ => Box::new(landslip_io::load_vox(corpus.join("vox/mmmm_scene_church1.vox")).unwrap()),
    };
    shell_a_hundred_bodies(*terrain.downcast().unwrap(), if N == 2 { 8.0 } else { 2.0 });
}

fn slab(size: [i32; N], corner: [i32; N]) -> Shape<N> {
    Shape::stamp(Stamp::new(landslip::Grid::from_fn(Region::of_size(size), |_| MaterialId::WOOD).unwrap()), corner)
}

#[test]
fn a_heap_lands_with_every_cell() {
    for seed in seeds(if N == 2 { 30 } else { 10 }) {
        let (mut stage, mut rng) = (Stage::new(plain(64)), Rng::with_seed(seed));
        let stone = stage.terrain().grid().cell_count();
        let mut wood = 0;
        for layer in 0..12 {
            let size = at(rng.i32(2..24), rng.i32(1..8), rng.i32(2..12));
            wood += Region::of_size(size).cell_count();
            stage
                .terrain()
                .spawn_debris(slab(size, at(rng.i32(5..35), 24 + 8 * layer, rng.i32(20..30))), at(rng.i8(-9..9), 0, 0))
                .unwrap();
        }
        assert_eq!(stage.terrain().ledger().debris.total(), wood, "seed {seed}");
        for _ in 0..2400 {
            stage.run(1);
            if stage.terrain().all_debris().len() == 0 {
                break;
            }
        }
        let terrain = stage.terrain();
        assert_eq!(terrain.all_debris().len(), 0, "seed {seed}: pieces have not landed");
        let tally = terrain.grid().tally();
        assert_eq!((tally.count(MaterialId::WOOD), tally.total()), (wood, stone + wood), "seed {seed}");
        assert!(terrain.ledger().is_balanced() && terrain.ledger().removed.is_empty(), "seed {seed}");
        assert!(terrain.is_quiet() && terrain.find_unanchored().is_empty(), "seed {seed}");
    }
}

#[test]
fn cargo_stays_on_its_cart_and_a_cart_that_is_built_over_comes_up() {
    let mut terrain = plain(128);
    terrain.fill(Shape::cuboid(at(46, 20, 0), at(50, 60, 64)), MaterialId::STONE).unwrap();
    let cart = terrain.spawn_persistent(slab(at(16, 2, 16), at(30, 20, 24))).unwrap()[0];
    let cargo = terrain.spawn_debris(slab([6; N], at(40, 22, 29)), [0; N]).unwrap()[0];
    let mut stage = Stage::new(terrain);
    stage.run(200);
    assert!(stage.terrain().remove_debris(cargo).is_ok());
    stage.terrain().deposit(Shape::cuboid(at(0, 20, 0), at(46, 28, 64)), MaterialId::DIRT).unwrap();
    stage.run(100);
    assert!((stage.terrain().debris(cart).unwrap().bounds().min[1] - 28.0).abs() < 0.6);
}
