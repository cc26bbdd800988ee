//! `[[walker]]`.

use landslip::Terrain;
use landslip_scene::{AnyScene, Scene};
use serde_json::json;

use crate::{Folder, in_3d};

const STEPS: &str = r#"
ticks = 120
[terrain]
size = [200, 60]
[[fill]]
material = "stone"
shape = "box"
min = [40, 0]
max = [200, 3]
[[fill]]
material = "stone"
shape = "box"
min = [80, 0]
max = [200, 7]
[[walker]]
position = [10, 9]
size = [6, 14]
velocity = [40, 0]
step_height = 3
"#;

#[test]
fn a_walker_steps_up_stops_at_a_wall_is_drawn_and_is_saved() {
    let steps_3d = in_3d(STEPS).replace("[10, 9]", "[10, 9, 2]").replace("[40, 0]", "[40, 0, 0]");
    for (scene, end) in [(STEPS.into(), json!([77.0, 3.0])), (steps_3d, json!([77.0, 3.0, 2.0]))] {
        let folder = Folder::with_scene(scene);
        let report = folder.json("run scene.toml --picture a.png");
        assert_eq!(report["walkers"], json!([{ "position": end, "grounded": true, "buried": false }]));
        assert_eq!(report["quiet_since"], 101);
        let image = folder.image("a.png");
        assert!(image.rgba.as_chunks::<4>().0.iter().filter(|[red, green, ..]| red / 3 > *green).count() > 200);

        let straight = folder.json("run scene.toml --ticks 60");
        folder.run("run scene.toml --ticks 5 --save a.slip");
        assert_eq!(folder.json("run a.slip --ticks 55")["walkers"], straight["walkers"]);
    }
}

#[test]
fn saved_walkers_that_cannot_be_read_are_an_error() {
    let folder = Folder::with_scene("[terrain]\nfile = 'a.slip'");
    let mut terrain = Terrain::<2>::bounded([8, 8]).unwrap();
    let game_data = b"landslip walkers 1\n[[{}, {}]]";
    landslip_io::save_world(folder.path("a.slip"), &terrain, game_data).unwrap();
    let recorder = landslip_net::Recorder::new(&mut terrain, 1).with_game_data(game_data);
    folder.write("a.replay", recorder.finish(&mut terrain));

    for (file, at_fault) in [("a.slip", "a.slip"), ("scene.toml", "a.slip"), ("a.replay", "a.replay")] {
        folder.assert_fails(&format!("run {file}"), 1, &format!("{at_fault}: its saved walkers cannot be read"));
    }
}

#[test]
fn a_walker_and_gravity_follow_the_preset_unless_a_key_overrides_it() {
    fn figures<const N: usize>(scene: &Scene<N>) -> [f64; 3] {
        let (terrain, walker) = (scene.terrain.settings(), &scene.walkers[0].character.settings);
        assert_eq!((walker.gravity, walker.terminal_speed), (terrain.gravity, terrain.terminal_speed));
        [terrain.gravity, terrain.terminal_speed, walker.size[1]]
    }
    let read = |top: &str, terrain: &str, position: &str| {
        let text = format!("{top}\nterrain = {{ {terrain} }}\nwalker = [{{ position = {position} }}]");
        match AnyScene::parse(&text, "scene.toml".as_ref()).unwrap() {
            AnyScene::Flat(scene) => figures(&scene),
            AnyScene::Deep(scene) => figures(&scene),
        }
    };
    assert_eq!(read("", "size = [64, 64]", "[9, 9]"), [400.0, 900.0, 14.0]);
    assert_eq!(read("", "size = [64, 64, 64]", "[9, 9, 9]"), [98.1, 550.0, 18.0]);
    assert_eq!(read("", "generator = 'islands'", "[9, 99]"), [26.0, 55.0, 1.8]);
    assert_eq!(read("preset = 'pixels'", "size = [64, 64, 64]", "[9, 9, 9]"), [400.0, 900.0, 14.0]);
    assert_eq!(read("debris.gravity = 5\npreset = 'blocks'", "size = [64, 64]", "[9, 9]"), [5.0, 55.0, 1.8]);

    let folder = Folder::with_scene("preset = 'voxel'\nterrain.size = [8, 8]");
    folder.assert_fails("run scene.toml", 1, "did you mean `voxels`?");
}
