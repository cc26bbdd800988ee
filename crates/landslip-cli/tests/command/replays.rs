//! `--record`, and playing what it writes.

use crate::{Folder, SLAB, deep};

#[test]
fn a_replay_needs_no_other_file_and_ends_as_the_run_did() {
    let rigid = format!("{SLAB}\n[debris]\nmode = 'rigid'");
    let travel = "[terrain]\ngenerator = 'islands'\n[[walker]]\nposition = [0, 60]\nsize = [2, 4]\nvelocity = [9, 0]\n\
                  [[event]]\ntick = 5\ndo = 'view'\ncenter = [900, 0]\nradius = 90\nglide = 60";
    for scene in [SLAB, &deep(SLAB), &rigid, &deep(&rigid), travel] {
        let folder = Folder::with_scene(scene);
        let mut recorded = folder.json("run scene.toml --ticks 150 --record run.replay");
        std::fs::remove_file(folder.path("scene.toml")).unwrap();
        let played = folder.json("run run.replay --record again");
        for key in ["ticks", "hash", "materials", "islands", "impacts", "walkers"] {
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

    // A restore is no command, so the recording lacks it.
    let mut terrain = landslip::Terrain2::bounded([200, 64]).unwrap();
    let (mut recorder, empty) = (landslip_net::Recorder::new(&mut terrain, 1), terrain.snapshot());
    terrain.set_cell([130, 5], landslip::MaterialId::STONE).unwrap();
    terrain.restore(&empty);
    terrain.tick();
    recorder.after_tick(&mut terrain);
    folder.write("odd", recorder.finish(&mut terrain));
    folder.assert_fails("run odd", 1, "differs at tick 1: the first chunk that differs is [2, 0]");
}
