//! Memory under a long barrage, and on a long journey. This is a program of its own, so that it alone uses the heap.

use std::alloc::System;
use std::array::from_fn;

use fastrand::Rng;
use landslip::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The fewest bytes held in each thousand ticks of building towers and shelling them. A leak raises that,
/// while the most depends on how many pieces are in the air.
fn barrage<const N: usize>(size: [i32; N], motion: Motion) -> Result<Vec<usize>, landslip::Error> {
    let mut terrain = Terrain::bounded(size)?;
    if motion == Motion::Fall {
        terrain.change_material(MaterialId::STONE, |stone| stone.fracture = Fracture::Chunks(5))?;
        terrain.set_preset(Preset::Pixels)?;
        terrain.configure(|settings| (settings.motion, settings.landing) = (motion, Landing::Auto))?;
    }
    let (mut rng, mut cursors, mut lows) =
        (Rng::with_seed(1), (terrain.watch(), terrain.watch_debris()), vec![usize::MAX; 16]);
    let mut impacts = 0;
    for tick in 0..16_000 {
        if tick % 20 == 0 {
            let foot: [i32; N] = from_fn(|axis| if axis == 1 { 0 } else { rng.i32(0..size[axis]) });
            let top: [i32; N] = from_fn(|axis| if axis == 1 { size[1] } else { foot[axis] });
            terrain.deposit(Shape::capsule(foot, top, 4), MaterialId::STONE)?;
            terrain.explode(Explosion::new(foot, 12))?;
        }
        terrain.carve(Shape::ball(size.map(|side| rng.i32(0..side)), 9))?;
        terrain.tick();
        drop((cursors.0.changes(&terrain), cursors.1.changes(&terrain)));
        impacts += terrain.events().iter().filter(|event| matches!(event, TerrainEvent::Impact(_))).count();
        lows[tick / 1000] = lows[tick / 1000].min(held());
    }
    assert!(impacts > 2000, "{impacts}");
    // Until then, buffers are still reaching the size of the busiest tick.
    Ok(lows.split_off(6))
}

/// The bytes held after each thousand chunks that a viewer has loaded on its way.
fn travel<const N: usize>() -> Result<Vec<usize>, landslip::Error> {
    let mut terrain = Terrain::<N>::infinite(Archipelago::V1, 1)?;
    let (mut redraws, mut loaded, mut peaks) = (terrain.redraw_queue(), 0, vec![0; 11]);
    while loaded < 10_000 {
        let center: [f64; N] = from_fn(|axis| if axis == 0 { 12.0 * terrain.tick_count() as f64 } else { 0.0 });
        terrain.set_viewer(ViewerId(0), center, if N == 2 { 300 } else { 40 })?;
        terrain.tick();
        drop(redraws.draw(&terrain, center, 8, drop));
        loaded += terrain.events().iter().filter(|event| matches!(event, TerrainEvent::ChunkLoaded { .. })).count();
        peaks[loaded / 1000] = peaks[loaded / 1000].max(held());
    }
    Ok(peaks)
}

fn held() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

fn sampling_allocates_nothing() -> Result<(), landslip::Error> {
    let mut terrain = Terrain3::infinite(Archipelago::V1, 1)?;
    terrain.load_cells(Region::new([0, -99, 0], [64, 99, 64]))?;
    let road = landslip::ground::Ribbon::road(MaterialId::WOOD, 30.0, [([0, 30, 9], 0.0), ([64, 40, 50], 0.3)])?;
    let field = landslip::ground::Heightfield::lattice(MaterialId::DIRT, 0.0, 64.0, [2, 2], [1.0, 2.0, 3.0, 4.0])?;
    let (world, before) = ((terrain, road, field), HEAP.stats().allocations);
    for column in (0..64).map(|step| Column::from((step, step))) {
        assert!(world.sample(column, Some(-50.0)).and(world.sample_band(column, 0.0..99.0)).is_some());
    }
    assert_eq!(HEAP.stats().allocations, before);
    Ok(())
}

/// One test, because two would run at once and share the heap.
#[test]
fn sampling_10_000_ticks_of_barrage_and_10_000_chunks_of_travel_do_not_grow_the_heap() {
    // With no workers, nothing else allocates meanwhile.
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    alone.install(sampling_allocates_nothing).unwrap();
    let barrages =
        [barrage([256, 128], Motion::Fall), barrage([64; 3], Motion::Fall), barrage([256, 128], Motion::Tumble)];
    for bytes in barrages.into_iter().chain([travel::<2>(), travel::<3>()]).map(Result::unwrap) {
        let (early, late) = (bytes[..3].iter().max().unwrap(), bytes[7..].iter().max().unwrap());
        assert!(*late < early + early / 4, "{bytes:?}");
    }
}
