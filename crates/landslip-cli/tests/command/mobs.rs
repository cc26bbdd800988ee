//! `[[mob]]`.

use serde_json::json;

use crate::Folder;

/// A wall that is too high to jump, with a ladder on each side.
const WALL: &str = r##"
ticks = 900
terrain.size = [320, 160]
material.vine = { color = "#308030", form = "ladder" }
fill = [
  { material = "stone", shape = "box", min = [0, 0], max = [320, 64] },
  { material = "dirt", shape = "box", min = [150, 64], max = [170, 124] },
  { material = "ladder", shape = "box", min = [146, 64], max = [150, 124] },
  { material = "vine", shape = "box", min = [170, 64], max = [174, 124] },
]
[[mob]]
position = [10, 64]
chase = [300, 64]
"##;

#[test]
fn a_mob_climbs_a_wall_to_its_target_and_goes_on_from_a_save() {
    let folder = Folder::with_scene(WALL);
    let report = folder.json("run scene.toml");
    assert_eq!(report["mobs"][0]["position"][0].as_f64().map(f64::round), Some(300.0));
    assert_eq!((&report["mobs"][0]["position"][1], &report["walkers"]), (&json!(64.0), &json!([])));

    let straight = folder.json("run scene.toml --ticks 330");
    assert!(straight["mobs"][0]["position"][1].as_f64() > Some(80.0), "{straight}");
    folder.run("run scene.toml --ticks 250 --save a.slip");
    assert_eq!(folder.json("run a.slip --ticks 80")["mobs"], straight["mobs"]);
}

#[test]
fn each_key_of_a_mob_has_its_effect() {
    let bare = WALL.replace("\"ladder\", shape", "\"air\", shape");
    let keys = [
        ("", false),
        ("flies = true", true),
        ("dig_power = 10", true),
        ("dig_power = 10\nspeed = 5", false),
        ("jump_height = 61", true),
    ];
    for (keys, arrives) in keys {
        let report = Folder::with_scene(format!("{bare}{keys}")).json("run scene.toml");
        assert_eq!(report["mobs"][0]["position"][0].as_f64() > Some(295.0), arrives, "{keys}");
    }
    let fled = Folder::with_scene(WALL.replace("chase", "flee")).json("run scene.toml");
    assert!(fled["mobs"][0]["position"][0].as_f64().unwrap() < 6.0, "{}", fled["mobs"]);
    Folder::with_scene(format!("{WALL}flee = [0, 0]")).assert_fails("run scene.toml", 1, "not both");
    Folder::with_scene(format!("{WALL}velocity = [9, 0]")).assert_fails("run scene.toml", 1, "velocity");
}
