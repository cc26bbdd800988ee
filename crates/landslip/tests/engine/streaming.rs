//! Chunks that come and go.

use std::collections::BTreeSet;

use fastrand::Rng;
use landslip::generate::{Draft, Generator, Site};
use landslip::prelude::*;
use landslip::{ChunkPos, Error};
use landslip_testing::seeds;

use crate::scenes::*;
use crate::worlds::*;

in_both_dimensions!(
    viewers_load_the_nearest_first_and_leave_nothing_behind,
    carve_then_load_equals_load_then_carve,
    a_query_tells_what_is_not_loaded_from_air,
    a_chunk_keeps_the_bytes_of_the_generator_and_the_game,
    a_scene_is_the_same_far_from_the_origin,
    wrong_viewers_and_vast_edits_are_refused,
    threads_change_nothing,
);

fn viewers_load_the_nearest_first_and_leave_nothing_behind<const N: usize>() {
    let (mut terrain, radius) = (Terrain::<N>::infinite(Boxes(vec![], 1), 0).unwrap(), 3 * edge::<N>());
    let centers = [[5; N], [-9000; N]];
    (0..2).for_each(|id| terrain.set_viewer(ViewerId(id), centers[id as usize], radius).unwrap());
    let distance = |chunk: ChunkPos<N>| {
        let gap = |center: [i32; N], axis: usize| {
            center[axis] - center[axis].clamp(chunk.region().min[axis], chunk.region().max[axis])
        };
        centers
            .map(|center| (0..N).map(|axis| f64::from(gap(center, axis)).powi(2)).sum::<f64>().sqrt())
            .into_iter()
            .fold(1e9, f64::min)
    };
    let loaded = |events: &[TerrainEvent<N>]| -> Vec<_> {
        events
            .iter()
            .filter_map(|it| if let TerrainEvent::ChunkLoaded { chunk, .. } = it { Some(*chunk) } else { None })
            .collect()
    };
    let generated =
        |events: &[_]| events.iter().filter(|it| matches!(it, TerrainEvent::<N>::ChunkGenerated { .. })).count();

    let mut events = run(&mut terrain, 1);
    assert_eq!(loaded(&events).len(), 8);
    events.extend(run(&mut terrain, 200));
    let (order, slack) = (loaded(&events), f64::from(edge::<N>()) / 2.0);
    assert!(order.windows(2).all(|pair| distance(pair[0]) < distance(pair[1]) + slack));
    assert_eq!((generated(&events), terrain.loaded_chunks().len()), (order.len(), order.len()));
    for chunk in centers.into_iter().flat_map(|center| Region::of_cell(center).grown(2 * radius).chunks()) {
        let beyond = distance(chunk) - f64::from(radius);
        assert!(if terrain.is_loaded(chunk.region()) { beyond < slack } else { beyond > 0.0 }, "{chunk:?}");
    }

    (0..2).for_each(|id| terrain.remove_viewer(ViewerId(id)));
    let unloaded = run(&mut terrain, 200).into_iter().map(|event| match event {
        TerrainEvent::ChunkUnloaded { chunk, .. } => chunk,
        other => panic!("{other:?}"),
    });
    assert_eq!(BTreeSet::from_iter(unloaded), BTreeSet::from_iter(order));
    terrain.set_viewer(EYE, centers[0], radius).unwrap();
    let again = run(&mut terrain, 5);
    assert_eq!((loaded(&again).len(), generated(&again)), (40, 0));
}

fn carve_then_load_equals_load_then_carve<const N: usize>() {
    let area = Region::of_size([0; N]).grown(edge::<N>());
    for (seed, momentum) in seeds(6).flat_map(|seed| [(seed, true), (seed, false)]) {
        let mut rng = Rng::with_seed(seed);
        let mut worlds = [islands_at(seed, [0; N], 2 * edge::<N>()), islands_at(seed, [9000; N], 0)];
        for terrain in &mut worlds {
            terrain.configure(|settings| settings.momentum = momentum).unwrap();
        }
        for _ in 0..12 {
            let (shape, contents) = (random_solid(&mut rng, area, 9).shape(), random_cell(&mut rng));
            let (center, kind) = (random_point(&mut rng, area), rng.u8(..4));
            let [near, far] = worlds.each_mut().map(|terrain| match kind {
                0 => terrain.deposit(shape.clone(), contents).unwrap(),
                1 => terrain.recolor(shape.clone(), RED).unwrap(),
                // With momentum, the dust of the world that is loaded would land as its chunks unload.
                2 if !momentum => terrain.explode(Explosion::new(center, 5)).unwrap(),
                _ => terrain.carve(shape.clone()).unwrap(),
            });
            assert_eq!(near, far);
        }
        let expected = worlds[0].copy_cells(area).unwrap();
        assert_eq!(worlds[1].copy_cells(area).unwrap(), expected);
        for terrain in &mut worlds {
            look_from(terrain, [-9000; N], 0);
            assert!(!terrain.is_loaded(Region::of_cell([0; N])));
            look_from(terrain, [0; N], 2 * edge::<N>());
            assert_eq!(terrain.grid().copy(area).unwrap(), expected);
            // The sea may take minutes to fill a cave that has been opened.
            (0..600).for_each(|_| terrain.tick());
            assert!(terrain.ledger().is_balanced());
        }
        assert_eq!(worlds[0].copy_cells(area).unwrap(), worlds[1].copy_cells(area).unwrap(), "seed {seed}");
    }
}

fn a_query_tells_what_is_not_loaded_from_air<const N: usize>() {
    let mut terrain = still_world::<N>(&[([0, 0, 900, 4], STONE)]);
    terrain.load_cells(cells([0, 0, 1, 1])).unwrap();
    let (inside, outside) = (at::<N, _>(5, 9, 9), at::<N, _>(500, 9, 9));
    assert_eq!([inside, outside].map(|cell| terrain.loaded_cell(cell)), [Some(Cell::AIR), None]);
    assert!(matches!(terrain.material_at(outside), Err(Error::NotLoaded { .. })));

    let (right, scope) = (at::<N, _>(1, 0, 0), MaterialFilter::SOLID.and_unloaded());
    assert_eq!(terrain.cast_ray(inside, right, f64::INFINITY, MaterialFilter::SOLID), Ok(None));
    let hit = terrain.cast_ray(inside, right, f64::INFINITY, scope).unwrap().unwrap();
    assert_eq!((hit.loaded, hit.distance), (false, f64::from(edge::<N>() - 5)));
    let hit = terrain.sweep_cuboid(inside, [2; N], at::<N, _>(1e6, 0.0, 0.0), scope).unwrap().unwrap();
    assert_eq!((hit.loaded, hit.distance), (false, f64::from(edge::<N>() - 6)));
    assert!(terrain.surface_below(inside, scope).unwrap().unwrap().loaded);
    assert_eq!([inside, outside].map(|center| terrain.overlaps(Shape::ball(center, 2), scope)), [Ok(false), Ok(true)]);
}

struct Chests;

impl<const N: usize> Generator<N> for Chests {
    fn name(&self) -> &str {
        "chests"
    }

    fn version(&self) -> u32 {
        1
    }

    fn generate(&self, site: &Site<N>, draft: &mut Draft<N>) {
        draft.set_data(&site.random(0, site.chunk().0).to_le_bytes());
        draft.stamp(&landslip::Grid::from_fn(Region::of_size([2; N]), |_| Cell::colored(STONE, RED)).unwrap(), [-1; N]);
        draft.set([70; N], MaterialId::from_bits(300));
    }
}

fn a_chunk_keeps_the_bytes_of_the_generator_and_the_game<const N: usize>() {
    let mut terrain = Terrain::<N>::infinite(Chests, 4).unwrap();
    let [emptied, filled, far, untouched] = [[0; N], [-1; N], [500; N], at(-1, 0, 0)].map(ChunkPos);
    look_from(&mut terrain, [0; N], 5);
    let chest = terrain.chunk_data(untouched).unwrap().to_vec();
    assert!(chest.len() == 8 && chest != terrain.chunk_data(emptied).unwrap());
    assert_eq!((terrain.grid().cell_count(), terrain.cell([-1; N]).color), (1 << N, Some(RED)));
    for (chunk, bytes) in [(emptied, ""), (filled, "gold"), (far, "map")] {
        terrain.set_chunk_data(chunk, bytes).unwrap();
    }
    assert_eq!(terrain.chunk_data(far).unwrap(), b"map");
    terrain.set_chunk_data(far, "torn").unwrap();
    assert_eq!(terrain.chunk_data(far).unwrap(), b"torn");
    terrain.set_chunk_data(far, "map").unwrap();
    assert!(matches!(terrain.replica().chunk_data(far), Err(Error::NotLoaded { .. })));
    assert!(terrain.chunk_data(ChunkPos([i32::MAX; N])).is_err());

    look_from(&mut terrain, far.region().min, 0);
    let mut terrain = landslip::save::Opener::new().with_generator(Chests).open(&terrain.to_bytes()).unwrap().terrain;
    assert_eq!(terrain.chunk_data(far).unwrap(), b"map");
    for is_loaded in [false, true] {
        assert_eq!(terrain.is_loaded(filled.region()), is_loaded);
        let found = [emptied, filled, untouched].map(|chunk| terrain.chunk_data(chunk).unwrap());
        assert_eq!(found, [&b""[..], b"gold", &chest]);
        look_from(&mut terrain, [0; N], 5);
    }

    terrain.load_cells(Region::of_cell([70; N])).unwrap();
    let is_bad = |event: &_| matches!(event, TerrainEvent::BadChunk { error: Error::UnknownMaterial(_), .. });
    assert_eq!(run(&mut terrain, 1).iter().filter(|event| is_bad(event)).count(), 1);
}

fn a_scene_is_the_same_far_from_the_origin<const N: usize>() {
    let [here, east, west] = [0, 5_000_000, -5_000_000].map(|far| {
        let moved = |[x0, y0, x1, y1]: [i32; 4]| [x0 + far, y0 + far, x1 + far, y1 + far];
        let boxes = [([-40, -9, 40, 0], MaterialId::BEDROCK), ([-2, 0, 2, 40], STONE), ([-20, 40, 20, 44], STONE)];
        let mut terrain = still_world::<N>(&boxes.map(|(corners, material)| (moved(corners), material)));
        // What tumbles is rounded by where it is, so only what keeps to the grid can be the same to the bit.
        terrain.configure(|settings| settings.motion = Motion::Fall).unwrap();
        let area = cells::<N>(moved([-50, -20, 50, 60]));
        terrain.load_cells(area).unwrap();
        terrain.carve(Shape::ball(at::<N, _>(far, far + 20, 10).map(|part| f64::from(part) + 0.3), 11.7)).unwrap();
        let events = settle(&mut terrain);
        let landed = Vec::from_iter(impacts(&events).iter().map(|it| (it.cell_count(), it.speed)));
        let hit = terrain.cast_ray(at::<N, _>(far - 30, far + 50, 10), at::<N, _>(1, -2, 0), 99, MaterialFilter::SOLID);
        (
            terrain.grid().read(area).unwrap(),
            landed,
            terrain.tick_count(),
            (hit.unwrap().unwrap().distance * 1e6).round(),
        )
    });
    assert_eq!(here.1.len(), 1);
    assert!(here == east && here == west);
}

fn wrong_viewers_and_vast_edits_are_refused<const N: usize>() {
    let mut terrain = islands_at(0, [0; N], 0);
    let (before, side) = (terrain.state_hash(), if N == 2 { 10_000 } else { 1000 });
    let refusals = [
        terrain.set_viewer(EYE, [f64::NAN; N], 1),
        terrain.set_viewer(EYE, [0; N], -1),
        terrain.set_viewer(EYE, [0; N], 1 << 30),
        terrain.load_cells(terrain.region()),
        terrain.carve(Shape::cuboid([0; N], [side; N])).map(drop),
        terrain.copy_cells(terrain.region()).map(drop),
        terrain.set_chunk_data(ChunkPos([i32::MAX; N]), [1]),
        terrain.set_chunk_data(ChunkPos([0; N]), vec![0; 2 << 20]),
    ];
    assert!(refusals.iter().all(Result::is_err) && terrain.state_hash() == before, "{refusals:?}");

    for corner in [terrain.region().min, terrain.region().max]
        .into_iter()
        .flat_map(|corner| [corner, at(corner[0], 0, corner[0])])
    {
        look_from(&mut terrain, corner, 40);
        terrain.explode(Explosion::new(corner, 8)).unwrap();
        settle(&mut terrain);
    }
}

fn threads_change_nothing<const N: usize>() {
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut terrain = Terrain::<N>::infinite(Archipelago::V1, 5).unwrap();
            let hashes = (0..40).map(|tick| {
                terrain.set_viewer(EYE, at::<N, _>(9 * tick, 0, 0), 60).unwrap();
                terrain.explode(Explosion::new(at::<N, _>(9 * tick + 30, 5, 0), 4)).unwrap();
                terrain.tick();
                terrain.state_hash()
            });
            hashes.collect::<Vec<_>>()
        })
    });
    assert_eq!(one, three);
}

#[test]
fn a_question_about_too_much_that_is_not_loaded_is_refused() {
    let deep = Terrain3::infinite(Archipelago::V1, 1).unwrap();
    let asked = deep.overlaps(Shape::ball([0; 3], 1e6), MaterialFilter::SOLID.and_unloaded());
    assert!(asked.unwrap_err().to_string().contains("chunks in one call"));
    let mut flat = Terrain2::infinite(Archipelago::V1, 1).unwrap();
    assert!(flat.copy_cells(Region::of_size([16384; 2])).unwrap_err().to_string().contains("not loaded in one call"));
    assert!(flat.add_margin(1).unwrap_err().to_string().contains("infinite world"));
}

#[test]
fn a_picture_is_the_same_whether_or_not_its_cells_are_loaded() {
    let (mut terrain, region) = (islands_at::<2>(3, [0, 0], 20), Region::new([-200, -70], [300, 40]));
    terrain.explode(Explosion::new([250, -30], 12)).unwrap();
    let before = [terrain.paint_cells(region), terrain.paint_only(region, MaterialFilter::SOLID)].map(Result::unwrap);
    assert!(!terrain.is_loaded(region));
    terrain.load_cells(region).unwrap();
    let after = [terrain.paint_cells(region), terrain.paint_only(region, MaterialFilter::SOLID)].map(Result::unwrap);
    assert!(before.map(|it| it.rgba) == after.map(|it| it.rgba));
}
