//! Infinite worlds and world files.

use std::process::{Command, Stdio};

use crate::{Folder, SLAB, in_3d};

const ISLANDS: &str = "seed = 1\ngrowth = 50\n[terrain]\ngenerator = 'islands'\n";

fn event(tick: u64, action: &str, center: &str, radius: u32) -> String {
    let contents = if action == "deposit" { "material = 'water'\nshape = 'ball'\n" } else { "" };
    format!("[[event]]\ntick = {tick}\ndo = '{action}'\n{contents}center = [{center}]\nradius = {radius}\n")
}

#[test]
fn resuming_gives_the_hash_of_going_on() {
    let busy = |z: &str| {
        let events =
            [(0, "view", "0, 0", 40), (2, "deposit", "0, 30", 6), (8, "explode", "9, 9", 7), (14, "view", "50, 0", 40)];
        String::from_iter(
            events.map(|(tick, action, center, radius)| event(tick, action, &format!("{center}{z}"), radius)),
        )
    };
    for scene in [
        SLAB.into(),
        in_3d(SLAB),
        format!("{ISLANDS}{}", busy("")),
        format!("{ISLANDS}dimensions = 3\n{}", busy(", 0")),
    ] {
        let folder = Folder::with_scene(scene);
        let straight = folder.json("run scene.toml --ticks 60");
        let first = folder.json("run scene.toml --ticks 15 --save a.slip --save-every 4");
        let inspected = folder.json("inspect a.slip");
        assert!(inspected["tick"] == 15 && inspected["hash"] == first["hash"] && first["quiet_since"].is_null());

        folder.write("on.toml", "ticks = 45\nterrain.file = 'a.slip'\n[material.stone]");
        assert_eq!(folder.json("run on.toml")["hash"], straight["hash"]);
        folder.run("run a.slip --ticks 45 --save a.slip");
        assert_eq!(folder.json("inspect a.slip")["hash"], straight["hash"]);
    }
}

#[test]
fn the_bytes_of_a_terrain_go_on_as_a_world_file_does() {
    fn bytes_of<const N: usize>(folder: &Folder) -> Vec<u8> {
        landslip_io::load_world::<N>(folder.path("a.slip"), &Default::default()).unwrap().terrain.to_bytes()
    }
    for (scene, bytes_of) in [(SLAB.into(), bytes_of::<2> as fn(&Folder) -> _), (in_3d(SLAB), bytes_of::<3>)] {
        let folder = Folder::with_scene(scene);
        folder.run("run scene.toml --ticks 15 --save a.slip");
        folder.write("a.landslip", bytes_of(&folder));
        assert_eq!(folder.json("run a.landslip --ticks 45")["hash"], folder.json("run scene.toml --ticks 60")["hash"]);
    }
}

#[test]
fn a_region_is_saved_whether_or_not_it_is_loaded() {
    // A picture has the dust too, which flies only where it is loaded.
    let crater = event(1, "explode", "-5000000, -60", 9) + "dust = 0\n";
    let folder = Folder::with_scene(format!("{ISLANDS}{crater}"));
    folder.write("near.toml", format!("{ISLANDS}{}{crater}", event(0, "view", "-5000000, -60", 90)));
    let region = "--region -5000020,-80,-4999980,-40";
    folder.run(&format!("run near.toml --ticks 1 --save before.txt {region}"));
    folder.run(&format!("run near.toml --ticks 2 --save near.txt {region}"));
    assert!(folder.json("run scene.toml --ticks 2 --save a.slip").get("materials").is_none());
    folder.run(&format!("convert a.slip far.txt {region}"));
    assert!(folder.read("far.txt") == folder.read("near.txt") && folder.read("far.txt") != folder.read("before.txt"));
    folder.assert_fails("run scene.toml --save a.png --save-every 5", 1, "what --save-every writes is a .slip");
}

#[test]
fn a_picture_follows_the_viewer_anywhere() {
    for (dimensions, z) in [(2, ""), (3, ", 0")] {
        let sine = format!("[terrain]\ngenerator = 'islands'\nrelief = 'sine'\ndimensions = {dimensions}\n");
        let folder = Folder::with_scene(sine + &event(1, "view", &format!("900000000, 16{z}"), 40));
        folder.run("run scene.toml --ticks 20 --picture a.png");
        let image = folder.image("a.png");
        let green =
            image.rgba.as_chunks::<4>().0.iter().filter(|[red, green, blue, _]| *green / 3 * 2 > *red.max(blue));
        assert!(green.count() > 500);
    }
}

#[test]
fn a_run_that_is_killed_leaves_its_last_whole_save() {
    let rain = String::from_iter((0..300).map(|tick| event(3 * tick, "deposit", &format!("{}, 40", tick % 50 * 9), 5)));
    let folder = Folder::with_scene(format!("{ISLANDS}{rain}"));
    for wait in [0, 7, 31, 90] {
        let name = format!("{wait}.slip");
        let mut command = Command::new(env!("CARGO_BIN_EXE_landslip"));
        command.args(["run", "scene.toml", "--ticks", "10000000", "--save-every", "3", "--save", &name]);
        let mut child = command.current_dir(folder.path("")).stdout(Stdio::null()).spawn().unwrap();
        while !folder.path(&name).exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_millis(wait));
        let refusals = [format!("inspect {name}"), format!("run scene.toml --ticks 1 --save {name}")];
        let refusals = refusals
            .iter()
            .filter(|_| wait == 90)
            .map(|line| folder.output(line.split(' ')).stderr)
            .collect::<Vec<_>>();
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(refusals.iter().all(|it| String::from_utf8_lossy(it).contains("another program has it open")));

        let saved = folder.json(&format!("inspect {name}"));
        assert!(saved["tick"].as_u64().unwrap().is_multiple_of(3));
        assert_eq!(saved["hash"], folder.json(&format!("run scene.toml --ticks {}", saved["tick"]))["hash"]);
    }
}

/// A limit on the size of files stands in for a disk that is full.
#[cfg(unix)]
#[test]
fn a_save_that_does_not_fit_leaves_the_one_before() {
    let folder = Folder::with_scene(SLAB);
    folder.run("run scene.toml --ticks 5 --save a.slip");
    let before = folder.read("a.slip");
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" run a.slip --save a.slip --save-every 9";
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_landslip")])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).starts_with("error: a.slip: "));
    assert!(folder.read("a.slip") == before && folder.path("").read_dir().unwrap().count() == 2);
}

#[test]
fn trees_grow_in_the_demos_that_fly() {
    let flights = landslip_cli::DEMOS.iter().filter(|demo| demo.text.contains("generator"));
    let grown = flights.map(|demo| {
        let folder = Folder::with_scene(demo.text);
        let report = folder.json("run scene.toml --ticks 120");
        report["islands"] == serde_json::json!([]) && report["quiet_since"] != 0
    });
    assert_eq!(Vec::from_iter(grown), [true; 2]);
}

#[test]
fn a_scene_changes_only_the_anchors_that_it_gives_and_can_add_a_margin() {
    let folder = Folder::with_scene(
        "terrain.size = [9, 9]\nsupport = { floor = false, anchors = [{ min = [1, 1], max = [2, 2] }] }",
    );
    folder.run("run scene.toml --ticks 0 --save a.slip");
    folder.write("scene.toml", "terrain = { file = 'a.slip', margin = 3 }\nsupport.floating = 'fall'");
    folder.run("run scene.toml --ticks 0 --save b.slip");
    let [a, b] = ["a.slip", "b.slip"]
        .map(|name| landslip_io::load_world::<2>(folder.path(name), &Default::default()).unwrap().terrain);
    assert!(a.anchors() == b.anchors() && !b.anchors().floor && b.anchors().regions.len() == 1);
    assert_eq!(b.region(), landslip::Region::new([-3, 0], [12, 12]));
}

#[test]
fn a_scenes_tolerance_takes_in_a_blended_color() {
    let folder = Folder::with_scene("[terrain]\nfile = 'map.png'\ncolors = { '#0000ff' = 'water' }\ntolerance = 20");
    folder.write("map.png", crate::png([2, 1], &[[10, 10, 240, 255], [10, 10, 200, 255]]));
    folder.run("run scene.toml --ticks 0 --save map.txt");
    assert_eq!(folder.read("map.txt"), b"t\ns\n");
}
