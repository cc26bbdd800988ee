//! No command destroys what it reads.

use crate::{Folder, SLAB};

const SCENE: &str = r#"
ticks = 1
terrain = { file = "map.png", mask = "mask.png", edits = "edits.txt" }
material.stone.texture = "texture.png"
event = [{ tick = 0, do = "carve", shape = "mask", file = "sub/hole.png", at = [0, 0] }]
"#;

#[test]
fn an_output_that_is_an_input_is_refused_by_any_path() {
    let folder = Folder::with_scene(SLAB);
    folder.run("run scene.toml --ticks 0 --save map.png --record a.replay");
    folder.run("run scene.toml --ticks 0 --save a.slip");
    folder.run("convert a.slip a.slip");
    for name in ["mask.png", "texture.png", "sub/hole.png"] {
        folder.write(name, folder.read("map.png"));
    }
    folder.write("edits.txt", "1,1,s");
    folder.write("all.toml", SCENE);
    folder.write("on.toml", "terrain.file = 'a.slip'");
    std::fs::hard_link(folder.path("map.png"), folder.path("hard.png")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("map.png", folder.path("soft.png")).unwrap();

    let names = ["map.png", "mask.png", "texture.png", "sub/hole.png", "edits.txt", "all.toml", "a.slip", "a.slip.bak"];
    let before = names.map(|name| folder.read(name));
    for line in [
        "run map.png --picture map.png",
        "run map.png --save sub/../map.png",
        "run map.png --picture hard.png",
        #[cfg(unix)]
        "run soft.png --record map.png",
        "run map.png --mask mask.png --picture mask.png",
        "convert map.png ./map.png",
        "convert a.slip a.slip --region 0,0,8,8",
        "run a.slip.bak --save a.slip",
        "run a.slip --save a.slip --region 0,0,8,8",
        "run on.toml --save a.slip --region 0,0,8,8",
        "run a.slip --record a.slip",
        "run a.replay --record a.replay",
        "run all.toml --record all.toml",
        "run all.toml --save map.png",
        "run all.toml --save edits.txt",
        "run all.toml --picture mask.png",
        "run all.toml --picture texture.png",
        "run all.toml --picture sub/hole.png",
    ] {
        folder.assert_fails(line, 1, "would destroy the input");
    }
    folder.assert_fails("run all.toml --save b.png --picture ./b.png", 1, "two outputs");
    assert!(names.map(|name| folder.read(name)) == before && !folder.path("b.png").exists());

    folder.run("run on.toml --ticks 7 --save a.slip");
    assert_eq!(["a.slip", "a.slip.bak"].map(|name| folder.json(&format!("inspect {name}"))["tick"].take()), [7, 0]);
}

#[test]
fn a_world_that_does_not_open_comes_back_from_its_backup() {
    let folder = Folder::with_scene(SLAB);
    let hash = folder.json("run scene.toml --ticks 5 --save a.slip")["hash"].take();
    folder.run("run scene.toml --ticks 9 --save a.slip");
    folder.write("a.slip", &folder.read("a.slip")[..5000]);
    folder.assert_fails("run a.slip", 1, "there is a backup: a.slip.bak");
    folder.write("a.slip", folder.read("a.slip.bak"));
    assert_eq!(["a.slip", "a.slip.bak"].map(|name| folder.json(&format!("inspect {name}"))["hash"] == hash), [true; 2]);
}
