//! The sandbox as a program. Those that open a window are ignored unless asked for: `.ci/full bevy` runs them.

use std::path::Path;
use std::process::{Command, Output, Stdio};

use bevy_landslip::landslip_io::{RgbaImage, load_world};

fn sandbox(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_landslip-sandbox"));
    command.current_dir(folder).args(arguments.split(' ')).stderr(Stdio::piped());
    command
}

fn complaint(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

fn xdotool(arguments: &str) {
    let mut command = Command::new("timeout");
    assert!(command.args(["120", "xdotool"]).args(arguments.split(' ')).status().unwrap().success(), "{arguments}");
}

#[test]
fn a_mistake_is_reported_before_a_window_opens() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bad.toml"), "[terrain]\nsise = [8, 8]").unwrap();
    let map = RgbaImage { size: [1, 1], rgba: vec![0; 4] };
    std::fs::write(folder.path().join("map.png"), map.to_png().unwrap()).unwrap();
    for (arguments, cause) in [
        ("map.png --ticks 1 --screenshot ./map.png", "would destroy this input"),
        ("missing.png", "missing.png"),
        ("bad.toml", "bad.toml:2"),
        ("--ticks 1 --screenshot out.jpg", "a screenshot is a .png"),
        ("--ticks 1 --screenshot nowhere/out.png", "no such folder"),
    ] {
        let output = sandbox(folder.path(), arguments).output().unwrap();
        assert!(output.status.code() == Some(1) && complaint(&output).contains(cause), "{}", complaint(&output));
    }
}

#[test]
#[ignore = "it needs a display and xdotool"]
fn survival_is_played_with_real_input_saved_and_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let saved = || load_world::<2>(folder.path().join("landslip-survival.slip"), &Default::default()).unwrap();
    let game = sandbox(folder.path(), "--mode survival --ticks 900 --screenshot played.png").spawn().unwrap();
    // Held for the whole run, so that it does not matter how fast the frames are: run right, and dig ahead.
    xdotool(
        "search --sync --onlyvisible --name ^Landslip$ windowfocus --sync mousemove --window %1 700 400 sleep 2 keydown d mousedown 1",
    );
    let output = game.wait_with_output().unwrap();
    xdotool("keyup d mouseup 1");
    assert!(output.status.success(), "{}", complaint(&output));

    let (world, progress) = (saved(), serde_json::from_slice::<serde_json::Value>(&saved().game_data).unwrap());
    let carried: u64 =
        ["dirt", "plank", "stone", "sand"].iter().filter_map(|name| progress["bag"][name].as_u64()).sum();
    assert!(
        world.terrain.tick_count() == 900 && progress["position"][0].as_f64() > Some(3.0) && carried > 0,
        "{progress}"
    );
    let picture = RgbaImage::from_png(&std::fs::read(folder.path().join("played.png")).unwrap()).unwrap();
    let earthy = picture.rgba.as_chunks().0.iter().filter(|[red, green, blue, _]| red > green && green > blue).count();
    assert!(picture.size == [1280, 720] && earthy > 20_000, "{earthy} pixels look like earth");

    assert!(sandbox(folder.path(), "--mode survival --ticks 60").status().unwrap().success());
    let resumed = serde_json::from_slice::<serde_json::Value>(&saved().game_data).unwrap();
    let moved = resumed["position"][0].as_f64().unwrap() - progress["position"][0].as_f64().unwrap();
    assert!(saved().terrain.tick_count() == 960 && resumed["bag"] == progress["bag"] && moved.abs() < 1.0, "{resumed}");
}
