//! Changed chunks that wait in the world file.

use landslip::ChunkPos;
use landslip::prelude::*;
use landslip::save::Opener;
use landslip_io::{WorldFile, save_world};
use redb::TableDefinition;

use crate::worlds::{load, new_path};

const FAR: [i32; 2] = [9000, -60];

fn marked(material: MaterialId) -> Terrain2 {
    let mut terrain = Terrain2::infinite(Archipelago::V1, 1).unwrap();
    terrain.set_cell(FAR, material).unwrap();
    terrain
}

fn mark_of(terrain: &Terrain2) -> MaterialId {
    terrain.copy_cells(Region::of_cell(FAR)).unwrap().get(FAR).material
}

#[test]
fn a_snapshot_keeps_a_far_chunk_that_later_saves_replace_and_outlives_the_file() {
    let ((folder, path), mut terrain) = (new_path(), marked(MaterialId::WOOD));
    let mut file = WorldFile::create(&path).unwrap();
    let mut snapshots = Vec::new();
    for material in [MaterialId::WOOD, MaterialId::BRICK, MaterialId::GLASS, MaterialId::BRICK] {
        terrain.set_cell(FAR, material).unwrap();
        snapshots.push((terrain.snapshot(), material));
        file.save(&terrain, []).and_then(|()| file.wait()).unwrap();
    }
    let copy = folder.path().join("copy.slip");
    save_world(&copy, &terrain, &[]).unwrap();
    assert_eq!(mark_of(&load(&copy).unwrap().terrain), MaterialId::BRICK);
    for (snapshot, material) in snapshots.iter().chain(&snapshots[..1]) {
        terrain.restore(snapshot);
        assert_eq!(mark_of(&terrain), *material);
        file.save(&terrain, []).and_then(|()| file.wait()).unwrap();
    }
    file.close().unwrap();
    assert_eq!(load::<2>(&path).unwrap().terrain.state_hash(), terrain.state_hash());
    std::fs::remove_file(&path).unwrap();
    for (snapshot, material) in &snapshots {
        terrain.restore(snapshot);
        assert_eq!(mark_of(&terrain), *material);
    }
}

#[test]
fn a_far_chunk_is_read_from_a_file_whose_writer_was_killed() {
    let ((folder, path), terrain) = (new_path(), marked(MaterialId::WOOD));
    let mut file = WorldFile::create(&path).unwrap();
    file.save(&terrain, []).and_then(|()| file.wait()).unwrap();
    // The file as it is while it is open.
    let left = folder.path().join("left.slip");
    std::fs::copy(&path, &left).unwrap();

    let (mut file, world) = WorldFile::<2>::open(&left, &Opener::new()).unwrap();
    assert_eq!(mark_of(&world.terrain), MaterialId::WOOD);
    file.save(&world.terrain, []).and_then(|()| file.wait()).unwrap();
    assert_eq!(mark_of(&world.terrain), MaterialId::WOOD);
    drop((world, file));
    assert_eq!(load::<2>(&left).unwrap().terrain.state_hash(), terrain.state_hash());
}

#[test]
fn a_far_chunk_that_is_damaged_is_reported_when_it_is_needed() {
    let (_folder, path) = new_path();
    save_world(&path, &marked(MaterialId::WOOD), &[]).unwrap();
    let database = redb::Database::open(&path).unwrap();
    let transaction = database.begin_write().unwrap();
    transaction.open_table(TableDefinition::<&[u8], &[u8]>::new("chunks")).unwrap().retain(|_, _| false).unwrap();
    transaction.commit().unwrap();
    drop(database);
    assert_eq!(load::<2>(&path).unwrap().damaged, [ChunkPos::of_cell(FAR)]);

    let (_file, mut world) = WorldFile::<2>::open(&path, &Opener::new()).unwrap();
    assert_eq!(world.damaged, []);
    world.terrain.set_viewer(ViewerId(0), FAR, 10).unwrap();
    world.terrain.tick();
    let told = world.terrain.events().iter().filter_map(|event| match event {
        TerrainEvent::BadChunk { error, .. } => Some(error.to_string()),
        _ => None,
    });
    assert_eq!(Vec::from_iter(told), ["the chunk [140, -1] is damaged in the save"]);
}
