//! `--record`, and playing what it writes.

use crate::{Folder, SLAB, in_3d};

#[test]
fn a_replay_needs_no_other_file_and_ends_as_the_run_did() {
    let falling = format!("{SLAB}\n[debris]\nmode = 'fall'");
    let travel = "[terrain]\ngenerator = 'islands'\n[[walker]]\nposition = [0, 60]\nsize = [2, 4]\nvelocity = [9, 0]\n\
                  [[event]]\ntick = 5\ndo = 'view'\ncenter = [900, 0]\nradius = 90\nglide = 60";
    for scene in [SLAB, &in_3d(SLAB), &falling, &in_3d(&falling), travel] {
        let folder = Folder::with_scene(scene);
        let mut recorded = folder.json("run scene.toml --ticks 150 --record run.replay");
        std::fs::remove_file(folder.path("scene.toml")).unwrap();
        let played = folder.json("run run.replay --record again");
        for key in ["ticks", "hash", "materials", "islands", "impacts", "pieces", "walkers"] {
            assert_eq!(recorded[key].take(), played[key], "{key}");
        }
        assert!(
            folder.read("again") == folder.read("run.replay") && folder.json("run again --ticks 20")["ticks"] == 20
        );
        folder.assert_fails("run again --ticks 151", 1, "ends after 150 ticks");
    }
}

#[test]
fn a_replay_that_is_damaged_or_differs_says_where() {
    let folder = Folder::with_scene(SLAB);
    folder.assert_fails("run scene.toml --record nowhere/run", 1, "nowhere");
    folder.run("run scene.toml --record run");
    folder.write("cut", &folder.read("run")[..200]);
    folder.assert_fails("run cut", 1, "cut: the replay is damaged or cut short");

    let bytes = with_a_lost_edit();
    folder.write("odd", &bytes);
    folder.assert_fails("run odd", 1, "differs at tick 2: the first chunk that differs is [2, 0]");

    folder.write("old", as_of_release("0.0.9", &bytes));
    let report = folder.json("run old");
    assert!(report["ticks"] == 5 && report["differs_from"] == 2);
    assert!(
        folder.run("run old").contains("simulates differently from tick 2: the first chunk that differs is [2, 0]")
    );
}

/// A replay of five ticks that lacks an edit before the second.
fn with_a_lost_edit() -> Vec<u8> {
    let mut terrain = landslip::Terrain2::bounded([200, 64]).unwrap();
    let mut recorder = landslip_net::Recorder::new(&mut terrain, 1);
    for tick in 0..5 {
        if tick == 1 {
            terrain.set_cell([130, 0], landslip::MaterialId::STONE).unwrap();
            terrain.take_log();
        }
        terrain.tick();
        recorder.after_tick(&mut terrain);
    }
    recorder.finish(&mut terrain)
}

/// This follows `docs/replays.md`. The version has to be as long as this release's.
fn as_of_release(version: &str, replay: &[u8]) -> Vec<u8> {
    let mut body = lz4_flex::decompress_size_prepended(&replay[20..]).unwrap();
    let at = body.windows(version.len()).position(|bytes| bytes == landslip::VERSION.as_bytes()).unwrap();
    body[at..][..version.len()].copy_from_slice(version.as_bytes());
    let packed = lz4_flex::compress_prepend_size(&body);
    [&replay[..12], &xxhash_rust::xxh3::xxh3_64(&packed).to_le_bytes(), &packed].concat()
}
