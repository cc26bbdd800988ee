//! The world file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use landslip::Edit;
use landslip::prelude::*;
use landslip::save::Opener;
use landslip_io::{SavedWorld, WorldFile, decode_world, load_world, save_world, world_info};
use redb::{ReadableTable, TableDefinition};

pub fn new_path() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.slip");
    (folder, path)
}

pub fn load<const N: usize>(path: &Path) -> Result<SavedWorld<N>, String> {
    load_world(path, &Opener::new()).map_err(|error| error.to_string())
}

/// A world with something in every part of a save.
pub fn busy<const N: usize>() -> Terrain<N> {
    let at = |x: i32, y: i32| -> [i32; N] { std::array::from_fn(|axis| [x, y, 0][axis]) };
    let mut terrain = Terrain::infinite(Archipelago::V1, 1).unwrap();
    let steel = terrain.define_material(MaterialDef::new("steel", [120, 130, 145])).unwrap();
    terrain.set_viewer(ViewerId(7), at(0, 10), 8).unwrap();
    terrain.load_in_view();
    terrain.deposit(Shape::ball(at(0, 26), 2), Cell::colored(steel, [200, 30, 30])).unwrap();
    terrain.loosen(Shape::ball(at(0, 26), 2)).unwrap();
    terrain.deposit(Shape::ball(at(9, 24), 2), MaterialId::WATER).unwrap();
    terrain.explode(Explosion::new(at(-9, 8), 3)).unwrap();
    terrain.carve(Shape::ball(at(9000, -60), 3)).unwrap();
    terrain.set_chunk_data(landslip::ChunkPos([0; N]), "a chest").unwrap();
    terrain.tick();
    terrain.explode(Explosion::new(at(20, 0), 2)).unwrap();
    terrain.queue_edit(1, Edit::Fill(Shape::ball(at(0, 500), 1), steel.into())).unwrap();
    terrain
}

#[test]
fn a_game_saves_as_it_plays_and_goes_on_later() {
    let ((_folder, path), mut terrain) = (new_path(), busy::<2>());
    let mut file = WorldFile::create(&path).unwrap();
    for round in 0..3 {
        for tick in 0..20 {
            terrain.carve(Shape::ball([300 * tick, -30 * round], 4)).unwrap();
            terrain.tick();
            file.save(&terrain, [tick as u8]).unwrap();
        }
        file.wait().unwrap();
        assert!(!file.is_saving() && load::<2>(&path).unwrap_err().ends_with("another program has it open"));
        assert!(save_world(&path, &terrain, &[]).is_err() && WorldFile::<2>::open(&path, &Opener::new()).is_err());
        drop(file);
        let world;
        (file, world) = WorldFile::open(&path, &Opener::new()).unwrap();
        assert_eq!((world.terrain.state_hash(), world.game_data), (terrain.state_hash(), vec![19]));
    }
    file.close().unwrap();
    let unsaved = WorldFile::<2>::create(&path).unwrap();
    assert!(save_world(&path, &terrain, &[]).is_err() && load::<2>(&path).unwrap_err().ends_with("has it open"));
    drop(unsaved);
    assert!(world_info(&path).unwrap().ticks == 61 && load::<3>(&path).unwrap_err().ends_with("the save is 2D"));
}

#[test]
fn damage_anywhere_is_named_or_harmless() {
    let ((_folder, path), terrain) = (new_path(), busy::<2>());
    save_world(&path, &terrain, b"the game's").unwrap();
    let (bytes, mut named) = (std::fs::read(&path).unwrap(), BTreeSet::new());
    for at in (0..bytes.len()).filter(|&at| bytes[at] != 0).step_by(41) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        std::fs::write(&path, &damaged).unwrap();
        match load::<2>(&path) {
            Ok(world) if world.damaged.is_empty() => {
                assert_eq!(
                    (world.terrain.state_hash(), &world.game_data[..]),
                    (terrain.state_hash(), &b"the game's"[..])
                );
            }
            Ok(world) => named.extend((world.damaged.len() == 1).then(|| world.damaged[0])),
            Err(error) => assert!(error.contains("world.slip: "), "{error}"),
        }
        assert!(std::fs::read(&path).unwrap() == damaged, "reading changed the file");
        if let Ok((mut file, world)) = WorldFile::<2>::open(&path, &Opener::new()) {
            file.save(&world.terrain, []).and_then(|()| file.close()).unwrap();
            // A far chunk is not read until it is needed, and its damage is not forgotten meanwhile.
            let again = load::<2>(&path).unwrap();
            assert!(again.damaged.iter().all(|chunk| world.terrain.copy_cells(chunk.region()).is_err()));
            assert_eq!(again.terrain.state_hash() == world.terrain.state_hash(), again.damaged.is_empty());
        }
    }
    assert!(named.len() >= 4, "{named:?}");
    for length in [0, 3, 100, bytes.len() / 2] {
        std::fs::write(&path, &bytes[..length]).unwrap();
        assert!(load::<2>(&path).is_err());
    }
}

#[test]
fn an_index_that_points_past_the_end_loses_only_the_chunks_behind_it() {
    const PAGE: usize = 4096;
    const BRANCH: u8 = 2;
    let ((_folder, path), mut terrain) = (new_path(), Terrain2::infinite(Archipelago::V1, 1).unwrap());
    let holes = Vec::from_iter((0..300).map(|step| [9000 + 128 * step, -60]));
    for &hole in &holes {
        terrain.set_cell(hole, MaterialId::GLASS).unwrap();
    }
    save_world(&path, &terrain, b"the game's").unwrap();
    let (bytes, mut lost) = (std::fs::read(&path).unwrap(), Vec::new());
    // A branch of redb's has 8 bytes of header, a checksum of 16 for each child, and then their page numbers.
    let children = |page: usize| usize::from(u16::from_le_bytes([bytes[page + 2], bytes[page + 3]])) + 1;
    let branches = (0..bytes.len()).step_by(PAGE).filter(|&page| bytes[page] == BRANCH);
    // The chunks' table is wider than those that redb keeps for itself.
    let root = branches.max_by_key(|&page| children(page)).unwrap();
    for child in 0..children(root) {
        let mut damaged = bytes.clone();
        damaged[root + 8 + 16 * children(root) + 8 * child + 1] = 0x7f;
        std::fs::write(&path, &damaged).unwrap();
        let world = load::<2>(&path).unwrap();
        assert_eq!(world.game_data, b"the game's");
        assert_eq!(decode_world::<2>(&damaged, &Opener::new()).unwrap().damaged, world.damaged);
        lost.extend(world.damaged);
    }
    // Each chunk is behind one pointer, so it was lost just once.
    lost.sort_by_key(|chunk| chunk.0);
    assert_eq!(lost, Vec::from_iter(holes.into_iter().map(landslip::ChunkPos::of_cell)));
}

/// This follows `docs/world-file.md` alone.
#[test]
fn a_newer_format_is_refused() {
    let (_folder, path) = new_path();
    save_world(&path, &busy::<2>(), &[]).unwrap();
    let database = redb::Database::open(&path).unwrap();
    let transaction = database.begin_write().unwrap();
    for name in ["world", "spare"] {
        let mut table = transaction.open_table(TableDefinition::<&[u8], &[u8]>::new(name)).unwrap();
        let mut head =
            lz4_flex::decompress_size_prepended(&table.get(&b"head"[..]).unwrap().unwrap().value()[8..]).unwrap();
        assert_eq!(std::mem::replace(&mut head[0], 99), 2);
        let packed = lz4_flex::compress_prepend_size(&head);
        let checksum = xxhash_rust::xxh3::xxh3_64_with_seed(&packed, xxhash_rust::xxh3::xxh3_64(b"head"));
        table.insert(&b"head"[..], &[&checksum.to_le_bytes(), &packed[..]].concat()[..]).unwrap();
    }
    transaction.commit().unwrap();
    drop(database);
    assert!(load::<2>(&path).unwrap_err().contains("from a newer version of Landslip: its format is 99"));
}

/// These files are never written again. Every release has to open them.
#[test]
fn files_of_format_1_open_whole() {
    fn check<const N: usize>() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/files/format-1-{N}d.slip"));
        let (world, expected) = (load::<N>(&path).unwrap(), busy::<N>());
        let (mut terrain, steel) = (world.terrain, expected.materials().id("steel").unwrap());
        let at = |x: i32, y: i32| -> [i32; N] { std::array::from_fn(|axis| [x, y, 0][axis]) };
        assert!(world.damaged.is_empty() && world.game_data == b"the game's");
        assert_eq!(
            (terrain.tick_count(), terrain.queued_edit_count(), terrain.viewers().next().unwrap().0),
            (1, 1, ViewerId(7))
        );
        assert_eq!(terrain.chunk_data(landslip::ChunkPos([0; N])).unwrap(), b"a chest");
        let far = Region::of_cell(at(9000, -60)).grown(9);
        assert_eq!(terrain.copy_cells(far), expected.copy_cells(far));
        let ledger = terrain.ledger();
        assert!(ledger.is_balanced() && !ledger.particles.is_empty() && ledger.terrain.count(MaterialId::WATER) > 0);
        assert_eq!(terrain.all_debris().next().unwrap().grid().get(at(0, 26)), Cell::colored(steel, [200, 30, 30]));
        (0..200).for_each(|_| terrain.tick());
        assert_eq!(terrain.copy_cells(Region::of_cell(at(0, 500))).unwrap().tally().count(steel), 1);
    }
    check::<2>();
    check::<3>();
}
