//! A store that far chunks are released to, and that may fail.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use landslip::prelude::*;
use landslip::save::{ChunkStore, Opener, SaveCursor};
use landslip::{ChunkPos, Error};
use landslip_testing::seeds;

use crate::scenes::*;

in_both_dimensions!(
    a_terrain_with_its_far_chunks_in_a_store_has_the_future_of_one_that_keeps_them,
    a_chunk_that_cannot_be_read_is_reported_and_stays_as_it_was,
    a_save_waits_until_what_a_snapshot_needs_can_be_read_back,
);

#[derive(Default)]
struct Disk<const N: usize> {
    records: Mutex<BTreeMap<ChunkPos<N>, Vec<u8>>>,
    is_failing: AtomicBool,
    reads: AtomicUsize,
}

impl<const N: usize> ChunkStore<N> for Disk<N> {
    fn read(&self, chunk: ChunkPos<N>) -> Result<Option<Vec<u8>>, String> {
        self.reads.fetch_add(1, Relaxed);
        if self.is_failing.load(Relaxed) {
            Err("no disk".into())
        } else {
            Ok(self.records.lock().unwrap().get(&chunk).cloned())
        }
    }
}

/// Saves and releases, and returns the head.
fn save<const N: usize>(disk: &Arc<Disk<N>>, cursor: &mut SaveCursor<N>, terrain: &Terrain<N>) -> Vec<u8> {
    let changes = cursor.changes(terrain);
    let mut records = disk.records.lock().unwrap();
    records.retain(|chunk, _| !changes.erased.contains(chunk));
    records.extend(changes.written);
    cursor.release(&(disk.clone() as _));
    changes.head
}

fn a_terrain_with_its_far_chunks_in_a_store_has_the_future_of_one_that_keeps_them<const N: usize>() {
    for seed in seeds(10) {
        let (mut rng, disk, mut cursor) = (Rng::with_seed(seed), Arc::new(Disk::<N>::default()), SaveCursor::default());
        let mut both = [(); 2].map(|()| Terrain::<N>::infinite(Archipelago::V1, seed).unwrap());
        let mut snapshots = Vec::new();
        for _ in 0..80 {
            let place = at::<N, _>(200 * rng.i32(0..6) + rng.i32(0..9), -50, 9);
            match rng.u8(..9) {
                0..3 => both.iter_mut().for_each(|it| drop(it.carve(Shape::ball(place, 2)).unwrap())),
                3 => both.iter_mut().for_each(|it| it.set_viewer(ViewerId(0), place, 4).unwrap()),
                4 => snapshots.push(both.each_mut().map(Terrain::snapshot)),
                5 => both
                    .iter_mut()
                    .zip(rng.choice(&snapshots).into_iter().flatten())
                    .for_each(|(it, old)| it.restore(old)),
                6 => {
                    let head = save(&disk, &mut cursor, &both[0]);
                    cursor.recall().unwrap();
                    let opened = Opener::new().open_store(&head, &(disk.clone() as _)).unwrap();
                    (both[0], cursor) = (opened.terrain, opened.cursor);
                }
                _ => drop(save(&disk, &mut cursor, &both[0])),
            }
            both.iter_mut().for_each(Terrain::tick);
            let [stored, kept] =
                both.each_ref().map(|it| (it.state_hash(), it.copy_cells(Region::of_cell(place).grown(9))));
            assert!(stored == kept && kept.1.is_ok(), "seed {seed}");
        }
        assert!(both[0].to_bytes() == both[1].to_bytes() && disk.reads.load(Relaxed) > 0);
    }
}

fn a_chunk_that_cannot_be_read_is_reported_and_stays_as_it_was<const N: usize>() {
    let (disk, mut cursor, cell) = (Arc::new(Disk::<N>::default()), SaveCursor::default(), at::<N, _>(5000, -50, 9));
    let mut terrain = Terrain::<N>::infinite(Archipelago::V1, 1).unwrap();
    terrain.set_cell(cell, MaterialId::WOOD).unwrap();
    let head = save(&disk, &mut cursor, &terrain);
    disk.is_failing.store(true, Relaxed);
    let mut terrain = Opener::new().open_store(&head, &(disk.clone() as _)).unwrap().terrain;
    assert_eq!(disk.reads.load(Relaxed), 0);

    let (hash, chunk) = (terrain.state_hash(), ChunkPos::of_cell(cell));
    let is_unreadable = |error: &Error| error.to_string().ends_with("cannot be read from the save: no disk");
    assert!(is_unreadable(&terrain.carve(Shape::ball(cell, 40)).unwrap_err()));
    assert!(is_unreadable(&terrain.copy_cells(chunk.region()).unwrap_err()));
    assert!(is_unreadable(&terrain.chunk_data(chunk).unwrap_err()));
    assert!(is_unreadable(&terrain.load_cells(chunk.region().grown(1)).unwrap_err()));
    assert!(is_unreadable(&terrain.try_to_bytes().unwrap_err()));
    assert_eq!(terrain.state_hash(), hash);

    terrain.set_viewer(ViewerId(0), cell, 4).unwrap();
    let mut reports = 0;
    for _ in 0..100 {
        terrain.tick();
        reports += terrain
            .events()
            .iter()
            .filter(|it| matches!(it, TerrainEvent::BadChunk { error, .. } if is_unreadable(error)))
            .count();
    }
    assert_eq!((reports, terrain.loaded_cell(cell)), (2, None));
    disk.is_failing.store(false, Relaxed);
    (0..60).for_each(|_| terrain.tick());
    assert_eq!(terrain.loaded_cell(cell), Some(MaterialId::WOOD.into()));
}

fn a_save_waits_until_what_a_snapshot_needs_can_be_read_back<const N: usize>() {
    let (disk, mut cursor, cell) = (Arc::new(Disk::<N>::default()), SaveCursor::default(), at::<N, _>(5000, -50, 9));
    let mut terrain = Terrain::<N>::infinite(Archipelago::V1, 1).unwrap();
    terrain.set_cell(cell, MaterialId::WOOD).unwrap();
    save(&disk, &mut cursor, &terrain);
    let snapshot = terrain.snapshot();
    terrain.set_cell(cell, MaterialId::BRICK).unwrap();

    disk.is_failing.store(true, Relaxed);
    assert!(cursor.changes(&terrain).failure.is_some());
    disk.is_failing.store(false, Relaxed);
    save(&disk, &mut cursor, &terrain);
    let material = |terrain: &Terrain<N>| terrain.copy_cells(Region::of_cell(cell)).unwrap().get(cell).material;
    assert_eq!(material(&terrain), MaterialId::BRICK);
    terrain.restore(&snapshot);
    assert_eq!(material(&terrain), MaterialId::WOOD);
}
