//! Tumbling in scenes: its keys, `[[prop]]`, and the report's `pieces`.

use landslip::prelude::*;
use landslip_scene::AnyScene;
use serde_json::json;

use crate::{Folder, SLAB, in_3d};

const CRATE: &str = r#"
[terrain]
size = [200, 60]
[[prop]]
material = "wood"
shape = "box"
min = [10, 4]
max = [20, 14]
"#;

#[test]
fn pieces_tumble_rest_and_break_unless_a_key_says_otherwise() {
    let read = |keys: &str| {
        let text = format!("preset = 'blocks'\nterrain.size = [8, 8]\n[debris]\n{keys}");
        let AnyScene::Flat(scene) = AnyScene::parse(&text, "scene.toml".as_ref()).unwrap() else { unreachable!() };
        let settings = scene.terrain.settings();
        (settings.motion, settings.landing, settings.breaking, settings.smooth_steps)
    };
    assert_eq!(read(""), (Motion::Tumble, Landing::Rest, true, false));
    assert_eq!(read("mode = 'rigid'\nlanding = 'rest'\nbreaking = true"), read(""));
    let others = "mode = 'fall'\nlanding = 'settle'\nbreaking = false\nsmooth_steps = true";
    assert_eq!(read(others), (Motion::Fall, Landing::Settle, false, true));
}

#[test]
fn a_prop_is_a_piece_from_the_start() {
    for (scene, cells, center) in
        [(CRATE.into(), 100, json!([15.0, 9.0])), (in_3d(CRATE), 400, json!([15.0, 9.0, 2.0]))]
    {
        let report = Folder::with_scene(scene).json("run scene.toml --ticks 0");
        assert_eq!(report["pieces"], json!([{ "cells": cells, "center": center, "asleep": false }]));
        assert_eq!(["start", "debris", "added"].map(|key| &report["materials"]["wood"][key]), [cells, cells, 0]);
    }
}

#[test]
fn a_wrong_prop_is_an_error() {
    for (scene, cause) in [
        (CRATE.replace("wood", "water"), "not solid"),
        (CRATE.replace("[10, 4]", "[10, 94]").replace("[20, 14]", "[20, 99]"), "covers no cell"),
        (format!("{CRATE}velocity = [1, 2, 3]"), "`velocity` must be a list of 2 numbers"),
        (format!("{CRATE}velocty = [1, 2]"), "did you mean `velocity`?"),
    ] {
        Folder::with_scene(scene).assert_fails("run scene.toml", 1, cause);
    }
}

#[test]
fn a_thrown_prop_slides_and_sleeps_and_the_scene_is_then_quiet() {
    for scene in [format!("{CRATE}velocity = [40, 0]"), in_3d(CRATE) + "velocity = [40, 0, 0]"] {
        let report = Folder::with_scene(scene).json("run scene.toml");
        let piece = &report["pieces"][0];
        let [x, y] = [0, 1].map(|axis| piece["center"][axis].as_f64().unwrap());
        assert!(piece["asleep"] == true && x > 20.0 && (y - 5.0).abs() < 0.5, "{piece}");
        assert!(report["quiet_since"].as_u64().is_some_and(|tick| (10..300).contains(&tick)), "{report}");
    }
}

#[test]
fn a_saved_worlds_rigid_pieces_go_on_by_tumbling() {
    fn check<const N: usize>(mut terrain: Terrain<N>) {
        terrain.configure(|settings| settings.motion = Motion::Rigid).unwrap();
        let [min, max] = [[0, 0, 0], [64, 50, 4]].map(|corner| std::array::from_fn::<_, N, _>(|axis| corner[axis]));
        terrain.carve(Shape::cuboid(min, max)).unwrap();
        terrain.tick();
        assert!(terrain.all_debris().len() == 1 && terrain.all_debris().all(|piece| piece.body().is_some()));

        let folder = Folder::new();
        landslip_io::save_world(folder.path("rigid.slip"), &terrain, b"").unwrap();
        let report = folder.json("run rigid.slip --record run.replay");
        let piece = &report["pieces"][0];
        assert!(piece["asleep"] == true && piece["center"][1].as_f64() < Some(4.0), "{report}");
        assert_eq!(folder.json("run run.replay")["hash"], report["hash"]);
    }
    for scene in [SLAB.into(), in_3d(SLAB)] {
        match AnyScene::parse(&scene, "scene.toml".as_ref()).unwrap() {
            AnyScene::Flat(scene) => check(scene.terrain),
            AnyScene::Deep(scene) => check(scene.terrain),
        }
    }
}

#[test]
fn a_barrel_that_an_event_has_loosened_falls_with_its_oil() {
    let scene = "terrain.size = [64, 64]
        fill = [
          { material = 'wood', shape = 'box', min = [20, 10], max = [40, 30] },
          { material = 'oil', shape = 'box', min = [23, 13], max = [37, 27] },
        ]
        event = [{ tick = 0, do = 'loosen', shape = 'box', min = [0, 0], max = [64, 64] }]";
    let report = Folder::with_scene(scene).json("run scene.toml");
    assert_eq!((&report["pieces"][0]["cells"], &report["materials"]["oil"]["terrain"]), (&204.into(), &196.into()));
    assert!(report["pieces"][0]["center"][1].as_f64() < Some(11.0));
}
