//! World files: the records in their tables, and the pages of the database.

use std::path::Path;

use fastrand::Rng;
use landslip::Terrain;
use landslip::save::{Opener, SaveCursor};
use landslip_io::{WorldFile, decode_world, load_world, save_world, world_info};
use redb::{Database, TableDefinition};

use crate::case::{Case, Dice, log};
use crate::mutate;
use crate::mutate::tree::sealed;
use crate::{check, make};

const PAGE: usize = 4096;

pub fn run<const N: usize>(case: &mut Case) {
    let (rng, folder, opener) = (&mut case.rng, tempfile::tempdir().unwrap(), Opener::<N>::new());
    let (path, terrain) = (folder.path().join("world.slip"), make::terrain::<N>(rng));
    save_world(&path, &terrain, b"game").unwrap();
    if rng.bool() {
        damage_records(rng, &path, &terrain)
    } else {
        damage_pages(rng, &path)
    }

    _ = (world_info(&path), decode_world(&std::fs::read(&path).unwrap(), &opener));
    let whole = load_world(&path, &opener);
    let Some((mut file, mut world)) = case.count(WorldFile::open(&path, &opener)) else { return };
    let Ok(whole) = whole else { panic!("it opens, but does not load: {whole:?}") };
    check::usable(&mut case.rng, whole.terrain);
    // This reads the far chunks that are damaged, and puts others in their place.
    for chunk in whole.damaged {
        _ = world.terrain.load_cells(chunk.region());
    }
    world.terrain.tick();
    // A forged record that is unread has the digest that the head gives it.
    let expected = opener.open(&world.terrain.to_bytes()).unwrap();
    file.save(&world.terrain, world.game_data).and_then(|()| file.close()).unwrap();
    let again = load_world(&path, &opener).unwrap();
    assert_eq!((again.terrain.state_hash(), again.damaged), (expected.terrain.state_hash(), Vec::new()));
}

fn damage_records<const N: usize>(rng: &mut Rng, path: &Path, terrain: &Terrain<N>) {
    let saved = SaveCursor::default().changes(terrain);
    let (table, key, record) = match rng.choice(&saved.written).filter(|_| rng.bool()) {
        Some((chunk, record)) => {
            let key = chunk.0.iter().rev().flat_map(|part| part.to_be_bytes()).collect();
            ("chunks", key, sealed::chunk(rng, record, [&sealed::key(chunk.0)[..]; 2]))
        }
        None => ("world", rng.pick(&[b"head", b"head", b"game"]).to_vec(), sealed::head(rng, &saved.head)),
    };
    let database = Database::open(path).unwrap();
    let transaction = database.begin_write().unwrap();
    transaction.open_table(TableDefinition::<&[u8], &[u8]>::new(table)).unwrap().insert(&key[..], &record[..]).unwrap();
    transaction.commit().unwrap();
}

fn damage_pages(rng: &mut Rng, path: &Path) {
    let mut file = std::fs::read(path).unwrap();
    let used = Vec::from_iter((0..file.len() / PAGE).filter(|page| file[page * PAGE] != 0));
    // The header of the file, or of a page, says where all else is.
    let start = rng.pick(&used) * PAGE + rng.pick(&[0, 0, 16, 64, 192]);
    log(format!("the bytes from {start}"));
    let mut part = file[start..start + 64].to_vec();
    mutate::bytes(rng, &mut part);
    part.resize(64, 0);
    file[start..start + 64].copy_from_slice(&part);
    if rng.one_in(16) {
        file.truncate(rng.usize(..file.len()));
    }
    std::fs::write(path, file).unwrap();
}
