//! Scene keys and the report.

use landslip_scene::AnyScene;
use serde_json::{Value, json};

use crate::{Folder, SLAB, falling_slab, in_3d, pixel, png};

fn report(scene: &str) -> Value {
    Folder::with_scene(scene).json("run scene.toml")
}

fn hash(scene: impl AsRef<[u8]>) -> Value {
    Folder::with_scene(scene).json("run scene.toml")["hash"].clone()
}

#[test]
fn a_run_reports_islands_impacts_and_the_ledger() {
    for (scene, depth) in [(falling_slab(), 1), (in_3d(&falling_slab()), 4)] {
        let report = report(&scene);
        assert_eq!(report["islands"], json!([{ "tick": 10, "cells": 200 * depth }]));
        assert_eq!([&report["impacts"][0]["tick"], &report["quiet_since"], &report["ticks"]], [39, 40, 100]);
        assert!((report["impacts"][0]["speed"].as_f64().unwrap() - 200.0).abs() < 1e-6);
        let line = |start: u64, removed: u64| {
            let [start, removed] = [start * depth, removed * depth];
            json!({ "start": start, "added": 0, "removed": removed, "terrain": start - removed, "debris": 0, "particles": 0 })
        };
        assert_eq!(report["materials"], json!({ "stone": line(100, 100), "wood": line(200, 0) }));
        assert!(["mean", "p99", "max"].iter().all(|key| report["tick_ms"][key].is_f64()));
    }
}

#[test]
fn ticks_cut_a_run_short_and_threads_change_nothing() {
    let folder = Folder::with_scene(falling_slab());
    let early = folder.json("run scene.toml --ticks 10");
    assert_eq!((&early["islands"], &early["quiet_since"]), (&json!([]), &json!(0)));
    let falling = folder.json("run scene.toml --ticks 20");
    assert_eq!((&falling["materials"]["wood"]["debris"], &falling["quiet_since"]), (&json!(200), &Value::Null));
    assert_eq!(folder.json("run scene.toml --ticks 20 --threads 3")["hash"], falling["hash"]);
    assert!(folder.run("run scene.toml").contains("quiet since tick 40"));
}

#[test]
fn each_debris_and_support_key_has_its_effect() {
    let with = |keys: &str| report(&(falling_slab() + keys));
    let in_mode = |mode: &str| report(&format!("{SLAB}[debris]\nmode = '{mode}'"));
    let count = |keys: &str, list: &str| with(keys)[list].as_array().unwrap().len();
    assert_eq!(in_mode("vanish")["materials"]["wood"]["removed"], 200);
    assert_eq!(in_mode("off")["islands"], json!([]));
    assert_eq!(with("gravity = 100")["impacts"][0]["tick"], 69);
    assert_eq!(with("terminal_speed = 60")["impacts"][0]["speed"].as_f64().unwrap().round(), 60.0);
    assert_eq!(count("[support]\nanchors = [{ min = [10, 50], max = [11, 51] }]", "islands"), 0);
    assert_eq!(count("[support]\nfloor = false", "islands"), 0);
    assert_eq!(count("[support]\nfloor = false\nfloating = 'fall'", "islands"), 1);
    assert_eq!(count("[material.wood]\nanchor = true", "islands"), 0);
    assert_eq!(count("[material.stone]\ndestructible = false", "islands"), 0);
    assert_eq!(count("[material.wood]\nfracture = { shards = 5 }", "impacts"), 5);
    assert!(count("[material.wood]\nfracture = { chunks = 4 }", "impacts") > 8);
    assert_eq!(count("max_pieces = 0", "impacts"), 0);

    let gone =
        |keys: &str| with(&format!("{keys}\n[material.wood]\nrubble = 'none'"))["materials"]["wood"]["removed"] == 200;
    assert!(gone("landing = 'shatter'") && gone("landing = 'auto'"));
    assert!(!gone("landing = 'settle'") && !gone("landing = 'auto'\nshatter_speed = 201"));
    assert_eq!(
        report(&falling_slab().replace("[terrain]", "[terrain]\nopen = ['bottom']"))["materials"]["wood"]["removed"],
        200
    );
}

#[test]
fn fills_build_the_start_and_events_happen_in_order() {
    let report = report(
        r##"
        fill = [
          { material = "bedrock", shape = "box", min = [0, 0], max = [100, 50] },
          { material = "air", shape = "box", min = [0, 1], max = [100, 49] },
          { material = "ore", shape = "ball", center = [50.5, 25.5], radius = 16 },
        ]
        event = [
          { tick = 2, do = "carve", shape = "polygon", points = [[0, 1], [10, 1], [10, 3], [0, 3]] },
          { tick = 1, do = "deposit", material = "dirt", shape = "box", min = [0, 0], max = [20, 3] },
          { tick = 2.0, do = "deposit", material = "wood", only = ["air"], shape = "capsule", from = [0, 1.5], to = [24, 1.5], radius = 0 },
          { tick = 3, do = "explode", center = [50, 25], radius = 20, power = 69 },
          { tick = 600, do = "carve", shape = "ball", center = [0, 0], radius = 500 },
        ]
        terrain = { size = [100, 50] }
        material.ore = { color = "#fc0", hardness = 70 }
        "##,
    );
    let figures =
        |name: &str| ["start", "added", "removed"].map(|key| report["materials"][name][key].as_u64().unwrap());
    assert_eq!(["bedrock", "ore", "dirt", "wood"].map(figures), [[200, 0, 0], [797, 0, 0], [0, 40, 20], [0, 14, 0]]);
}

#[test]
fn files_are_found_beside_the_scene_and_keep_their_colors() {
    let folder = Folder::new();
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    folder.write("level/art/Map.PNG", png([3, 2], &[[0; 4], [0; 4], [0; 4], red, blue, red]));
    folder.write("level/mask.png", png([2, 1], &[[9, 9, 9, 255], [0; 4]]));
    let scene = r##"
        terrain = { file = 'art\Map.PNG', material = "dirt", colors = { "#0000ff" = "wood" } }
        fill = [{ material = "stone", shape = "mask", file = "mask.png", at = [0, 1], flip = "x" }]
    "##;
    folder.write("level/scene.TOML", scene);
    let report = folder.json("run level/scene.TOML --save OUT.PNG");
    assert_eq!(["dirt", "wood", "stone"].map(|name| report["materials"][name]["start"].as_u64().unwrap()), [2, 1, 1]);
    let saved = folder.image("OUT.PNG");
    assert_eq!([pixel(&saved, 0, 0), pixel(&saved, 1, 0), pixel(&saved, 1, 1)], [[0; 4], [9, 9, 9, 255], blue]);
}

#[test]
fn polygons_and_masks_are_extruded_in_3d() {
    let start = |keys: &str| {
        let folder = Folder::with_scene(format!("terrain.size = [8, 9, 10]\n[[fill]]\nmaterial = 'stone'\n{keys}"));
        folder.write("mask.png", png([2, 1], &[[255; 4]; 2]));
        folder.json("run scene.toml")["materials"]["stone"]["start"].as_u64().unwrap()
    };
    let (square, mask) = (
        "shape = 'polygon'\npoints = [[0, 0], [2, 0], [2, 2], [0, 2]]",
        "shape = 'mask'\nfile = 'mask.png'\nat = [7, 0, 0]",
    );
    assert_eq!(["", "axis = 'y'", "span = [1, 4]"].map(|keys| start(&format!("{square}\n{keys}"))), [40, 36, 12]);
    assert_eq!(["", "depth = 3", "angle = 90"].map(|keys| start(&format!("{mask}\n{keys}"))), [10, 3, 20]);
}

#[test]
fn a_scene_reads_the_same_however_it_was_saved() {
    let scene = format!("# Café\n{SLAB}");
    let windows = scene.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = scene.chars().map(|letter| letter as u8).collect();
    for saved in [format!("\u{feff}{windows}").into_bytes(), scene.replace('\n', "\r").into_bytes(), utf16, latin] {
        assert_eq!(hash(saved), hash(&scene));
    }
    assert_ne!(hash(format!("seed = 2\n{scene}")), hash(&scene));
}

#[test]
fn a_scene_has_its_own_liquids_and_reactions() {
    let scene = r#"
        fill = [
          { material = "stone", shape = "box", min = [0, 0], max = [20, 5] },
          { material = "acid", shape = "box", min = [0, 20], max = [20, 22] },
        ]
        terrain.size = [20, 40]
        material.acid = { viscosity = 2, phase = "liquid", decay = "none" }
        material.slag = { hardening = { into = "dirt", seconds = 0.1 }, phase = "powder" }
        reaction = [{ between = ["stone", "acid"], into = ["air", "slag"], chance = 0.5 }]
    "#;
    let eaten = report(scene);
    assert!(
        eaten["materials"]["dirt"]["terrain"].as_u64() >= Some(20) && eaten["quiet_since"].as_u64() > Some(15),
        "{eaten}"
    );
    assert_eq!(eaten["materials"]["stone"]["removed"], eaten["materials"]["dirt"]["added"]);
    assert_eq!(report(&format!("flow = false\n{scene}"))["quiet_since"], 0);
}

#[test]
fn every_scene_of_flow_moves_and_comes_to_rest() {
    for name in ["hourglass", "dam", "dam-3d", "tank", "waterfall", "burning-house"] {
        let text = std::fs::read(format!("{}/scenes/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let quiet_since = &Folder::with_scene(text).json("run scene.toml --ticks 6000")["quiet_since"];
        assert!(quiet_since.as_u64() > Some(100), "{name}: {quiet_since}");
    }
}

#[test]
fn the_burning_bridge_drifts_down_the_river_and_does_not_keep_it_awake() {
    let demo = landslip_cli::DEMOS.iter().find(|demo| demo.name == "bridge-2d").unwrap();
    let report = Folder::with_scene(demo.text).json("run scene.toml");
    let hull = report["pieces"].as_array().unwrap().iter().max_by_key(|piece| piece["cells"].as_u64()).unwrap();
    let [x, y] = [0, 1].map(|axis| hull["center"][axis].as_f64().unwrap());
    assert!(x > 300.0 && y > 50.0 && hull["cells"].as_u64() > Some(200), "{hull}");

    // The lake takes minutes to drain over the weir, with or without a bridge.
    let no_bridge: Vec<_> = demo.text.lines().filter(|line| !line.contains("wood")).collect();
    let [with, without] = [demo.text, &no_bridge.join("\n")].map(|text| {
        let report = Folder::with_scene(text).json("run scene.toml --ticks 12000");
        report["quiet_since"].as_f64().expect("it comes to rest")
    });
    assert!(with < 1.25 * without, "{with} and {without}");
}

#[test]
fn every_other_bounded_demo_brings_something_down_and_comes_to_rest() {
    for demo in landslip_cli::DEMOS.iter().filter(|demo| !demo.text.contains("generator") && demo.name != "bridge-2d") {
        let report = report(demo.text);
        let fallen: u64 =
            report["islands"].as_array().unwrap().iter().map(|island| island["cells"].as_u64().unwrap()).sum();
        assert!(fallen > 5000 && report["quiet_since"].is_u64(), "{}: {fallen}, {}", demo.name, report["quiet_since"]);
    }
}

#[test]
fn a_table_of_brick_is_the_scenes_own_unless_it_says_standard() {
    let parse = |table: &str| AnyScene::parse(&format!("terrain.size = [8, 8]\n{table}"), "scene.toml".as_ref());
    let brick = |table: &str| {
        let AnyScene::Flat(scene) = parse(table).unwrap() else { unreachable!() };
        let id = scene.terrain.materials().id("brick").unwrap();
        let brick = scene.terrain.materials().get(id).unwrap();
        (id.to_bits(), [brick.density, brick.strength.tension, brick.strength.compression])
    };
    assert_eq!(brick(""), (17, [1.9, 500.0, 12e3]));
    assert_eq!(brick("material.brick.noise = 0.1"), (256, [1.0, 1200.0, 20e3]));
    assert_eq!(brick("material.brick.strength = { tension = 5, compression = 6 }"), (256, [1.0, 5.0, 6.0]));
    assert_eq!(brick("material.brick = { standard = true, strength.tension = 5 }"), (17, [1.9, 5.0, 12e3]));
    for (table, cause) in [
        ("material.brik.standard = true", "the nearest is `brick`"),
        ("material.stone.standard = false", "`stone` is always the standard material"),
        ("material.stone.strength.tension = 0", "tension"),
        ("material.stone.strength.tensile = 9", "did you mean `tension`?"),
    ] {
        let error = parse(table).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
