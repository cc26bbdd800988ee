//! Maps with no alpha, and tables of colors.

use serde_json::json;

use crate::{Folder, SLAB, in_3d, png};

/// Three pixels of magenta over one of blue and two of brown.
fn folder() -> Folder {
    let ([sky, water, ground], folder) = ([[255, 0, 255, 255], [0, 0, 255, 255], [120, 80, 40, 255]], Folder::new());
    folder.write("map.png", png([3, 2], &[sky, sky, sky, water, ground, ground]));
    folder.write("mask.png", png([3, 2], &[[0, 0, 0, 255], [255; 4], [0, 0, 0, 255], [255; 4], [255; 4], [255; 4]]));
    image::open(folder.path("map.png")).unwrap().save(folder.path("map.TGA")).unwrap();
    folder
}

fn stone_in(folder: &Folder, line: &str) -> serde_json::Value {
    folder.json(&format!("{line} --ticks 0"))["materials"]["stone"]["start"].take()
}

#[test]
fn a_flat_background_is_refused_until_it_is_named_but_is_inspected() {
    let folder = folder();
    folder.write("scene.toml", "terrain.file = 'map.png'");
    for line in ["run map.png", "convert map.TGA a.slip", "run scene.toml"] {
        folder.assert_fails(
            line,
            1,
            "add --background \"#ff00ff\" to the command, background = \"#ff00ff\" to the scene",
        );
    }
    let counts =
        [("#ff00ff", 3), ("#785028", 2), ("#0000ff", 1)].map(|(it, count)| json!({ "color": it, "count": count }));
    let inspected = folder.json("inspect map.png");
    assert!(inspected["solid"] == 6 && inspected["colors"] == json!(counts));
    assert!(folder.run("inspect map.TGA").contains("color      #785028: 2\n"));

    for (key, value, cells) in [("background", "#ff00ff", 3), ("background", "none", 6), ("mask", "mask.png", 4)] {
        folder.write("scene.toml", format!("terrain = {{ file = 'map.TGA', {key} = '{value}' }}"));
        folder.run(&format!("convert map.png a.slip --{key} {value}"));
        for line in ["run scene.toml", "run a.slip", &format!("run map.png --{key} {value}")] {
            assert_eq!(stone_in(&folder, line), cells, "{line}");
        }
        assert_eq!(folder.json(&format!("inspect map.png --{key} {value}"))["solid"], cells);
    }
    assert_eq!(stone_in(&folder, "run map.png --background #f0e --tolerance 17"), 3);
    folder.assert_fails("run map.png --background #f0e", 1, "no pixel has the background's color, #ff00ee");
    folder.assert_fails("run map.png --background pink", 2, "it must be a color such as");
    folder.assert_fails("run scene.toml --background none", 1, "are for an image");
    folder.assert_fails("inspect map.png --heightmap 9 --mask mask.png", 2, "cannot be used with");
}

#[test]
fn an_entry_that_matches_nothing_is_named_with_its_line() {
    let folder = folder();
    let scene = "[terrain]\nfile = 'map.png'\nbackground = '#f0f'\ncolors = { '#0000fe' = 'water' }\n";
    folder.write("scene.toml", scene);
    let cause = "scene.toml:4: nothing in map.png has the color #0000fe; the commonest are #ff00ff, #785028, #0000ff";
    folder.assert_fails("run scene.toml", 1, cause);
    folder.write("scene.toml", format!("{scene}tolerance = 1"));
    assert_eq!(stone_in(&folder, "run scene.toml"), 2);

    folder.write("scene.toml", scene.replace("#0000fe", "#FF00FF"));
    folder.assert_fails("run scene.toml", 1, "scene.toml:4: #ff00ff is the background");

    folder.write("scene.toml", in_3d(SLAB));
    folder.run("run scene.toml --ticks 0 --save a.vox");
    assert_eq!(folder.json("inspect a.vox")["colors"][1], json!({ "color": "#808080", "count": 400, "index": 2 }));
    folder.write("scene.toml", "terrain = { file = 'a.vox', palette = { 1 = 'dirt', 3 = 'wood' } }");
    folder.assert_fails("run scene.toml", 1, "has the palette index 3; the commonest are 1 (#96683a), 2 (#808080)");
}

#[test]
fn another_encoding_is_harmless_in_a_comment_and_named_in_a_name() {
    assert_eq!(stone_in(&Folder::with_scene([b"# Ch\xe2teau", SLAB.as_bytes()].concat()), "run scene.toml"), 100);
    for line in [&b"material.'\xe9tain'.hardness = 1"[..], b"terrain.edits = '\xe9.txt'"] {
        let folder = Folder::with_scene([b"terrain.size = [9, 9]\n", line].concat());
        folder.assert_fails("run scene.toml", 1, "scene.toml:2: a letter cannot be decoded");
    }
}
