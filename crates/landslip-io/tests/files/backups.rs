//! What is kept of a world file that is changed, and what is cleared away.

use std::path::Path;

use landslip::prelude::*;
use landslip::save::Opener;
use landslip_io::{WorldFile, backup_path, load_world, save_world, write_whole};

use crate::assert_fails;
use crate::worlds::{busy, load, new_path};

fn data(path: impl AsRef<Path>) -> String {
    String::from_utf8(load::<2>(path.as_ref()).unwrap().game_data).unwrap()
}

fn names(folder: &tempfile::TempDir) -> Vec<String> {
    let mut names =
        Vec::from_iter(folder.path().read_dir().unwrap().map(|it| it.unwrap().file_name().display().to_string()));
    names.sort();
    names
}

#[test]
fn a_world_that_is_opened_or_replaced_becomes_the_backup() {
    let ((folder, path), terrain) = (new_path(), busy::<2>());
    save_world(&path, &terrain, b"first").unwrap();
    assert_eq!(names(&folder), ["world.slip"]);

    let mut file = WorldFile::create(&path).unwrap();
    for text in ["second", "third"] {
        file.save(&terrain, text).and_then(|()| file.wait()).unwrap();
    }
    file.close().unwrap();
    assert_eq!([data(&path), data(backup_path(&path))], ["third", "first"]);

    // Neither reading, nor a new file that is never saved, costs the backup.
    WorldFile::<2>::create(&path).unwrap().close().unwrap();
    assert_eq!([data(&path), data(backup_path(&path))], ["third", "first"]);

    let before = std::fs::read(&path).unwrap();
    let (mut file, _) = WorldFile::<2>::open(&path, &Opener::new()).unwrap();
    file.save(&terrain, "fourth").and_then(|()| file.close()).unwrap();
    assert!(data(&path) == "fourth" && std::fs::read(backup_path(&path)).unwrap() == before);
    assert_eq!(names(&folder), ["world.slip", "world.slip.bak"]);
}

#[test]
fn a_world_whose_writer_was_killed_is_sound() {
    let ((folder, path), terrain) = (new_path(), busy::<2>());
    let mut file = WorldFile::create(folder.path().join("open.slip")).unwrap();
    file.save(&terrain, "killed").and_then(|()| file.wait()).unwrap();
    // Windows lets nobody read the file while it is open.
    if std::fs::copy(folder.path().join("open.slip"), &path).is_ok() {
        save_world(&path, &terrain, b"new").unwrap();
        assert_eq!(data(backup_path(&path)), "killed");
    }
}

#[test]
fn no_flipped_byte_costs_the_backup_and_a_file_that_does_not_open_names_it() {
    let ((folder, path), terrain) = (new_path(), busy::<2>());
    for _ in 0..2 {
        save_world(&path, &terrain, b"sound").unwrap();
    }
    let (bytes, mut refused) = (std::fs::read(&path).unwrap(), 0);
    let in_header = (0..320).step_by(32);
    for at in in_header.chain((0..bytes.len()).filter(|&at| bytes[at] != 0).step_by(211)) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        std::fs::write(&path, &damaged).unwrap();
        match WorldFile::<2>::open(&path, &Opener::new()) {
            Ok((file, _)) => file.close().unwrap(),
            Err(error) => {
                assert!(
                    error.to_string().ends_with("world.slip.bak") && error.to_string().contains("cannot be opened")
                );
                // A game might start afresh.
                save_world(&path, &Terrain2::bounded([9, 9]).unwrap(), b"").unwrap();
                assert!(std::fs::read(folder.path().join("world.slip.bad")).unwrap() == damaged);
                refused += 1;
            }
        }
        let backup = load::<2>(&backup_path(&path)).unwrap();
        assert!(backup.damaged.is_empty() && backup.terrain.state_hash() == terrain.state_hash(), "byte {at}");
    }
    assert!(refused >= 3, "{refused}");
}

#[test]
fn another_format_of_redb_is_not_damage() {
    let (_folder, path) = new_path();
    save_world(&path, &busy::<2>(), b"").unwrap();
    for format in [2, 4] {
        let mut bytes = std::fs::read(&path).unwrap();
        (bytes[64], bytes[192]) = (format, format);
        std::fs::write(&path, &bytes).unwrap();
        let from_bytes = landslip_io::decode_world::<2>(&bytes, &Opener::new()).unwrap_err().to_string();
        for message in [load::<2>(&path).unwrap_err(), from_bytes] {
            assert!(message.contains(&format!("redb's format {format}")) && !message.contains("damaged"), "{message}");
        }
    }
}

/// Windows fails a read of what another has locked, so no byte may be read before the lock is had.
#[test]
fn the_lock_is_asked_for_before_any_byte_is_read() {
    let (_folder, path) = new_path();
    std::fs::write(&path, "not a world").unwrap();
    let _holder = WorldFile::<2>::create(&path).unwrap();
    assert_fails(load_world::<2>(&path, &Opener::new()), "the file is in use");
    assert_fails(landslip_io::world_info(&path), "the file is in use");
    assert_fails(WorldFile::<2>::open(&path, &Opener::new()), "the file is in use");
}

#[test]
fn drafts_that_nobody_is_writing_are_cleared_away() {
    let (folder, path) = new_path();
    save_world(&path, &busy::<2>(), b"").unwrap();
    let leave = |name: &str| std::fs::write(folder.path().join(name), "redb").unwrap();
    [".landslip-draft-killed", ".landslip-draft-living", ".landslipconfig"].into_iter().for_each(leave);
    let _writer = WorldFile::<2>::create(folder.path().join(".landslip-draft-living")).unwrap();

    WorldFile::<2>::open(&path, &Opener::new()).unwrap().0.close().unwrap();
    assert_eq!(names(&folder), [".landslip-draft-living", ".landslipconfig", "world.slip", "world.slip.bak"]);
    leave(".landslip-draft-killed");
    write_whole(folder.path().join("world.slip.bak"), b"").unwrap();
    assert_eq!(names(&folder).len(), 4);
}

#[test]
fn the_backup_from_before_damage_outlasts_later_sessions() {
    let ((folder, path), terrain) = (new_path(), busy::<2>());
    for _ in 0..2 {
        save_world(&path, &terrain, b"sound").unwrap();
    }
    std::fs::write(&path, "redb and no more").unwrap();
    for _ in 0..3 {
        save_world(&path, &terrain, b"later").unwrap();
    }
    assert_eq!([data(backup_path(&path)), data(folder.path().join("world.slip.bad.bak"))], ["later", "sound"]);
}
