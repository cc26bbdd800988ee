//! The `landslip` command, run as a user runs it.

mod backgrounds;
mod corpus;
mod load;
mod maps;
mod mistakes;
mod mobs;
mod overwriting;
mod pictures;
mod pieces;
mod replays;
mod scenes;
mod text;
mod walkers;
mod worlds;

use std::path::PathBuf;
use std::process::{Command, Output};

use landslip_io::RgbaImage;
use serde_json::Value;

/// A slab of 200 cells on a post that is cut at tick 10.
const SLAB: &str = r#"
ticks = 100
[terrain]
size = [64, 96]
[[fill]]
material = "stone"
shape = "box"
min = [30, 0]
max = [32, 50]
[[fill]]
material = "wood"
shape = "box"
min = [10, 50]
max = [50, 55]
[[event]]
tick = 10
do = "carve"
shape = "box"
min = [0, 0]
max = [64, 50]
"#;

/// The slab as it falls square to the grid, at the gravity of pixels. More keys of `[debris]` may follow it.
fn falling_slab() -> String {
    format!("preset = 'pixels'\n{SLAB}[debris]\nmode = 'fall'\n")
}

/// A scene in 3D, four cells deep.
fn in_3d(scene: &str) -> String {
    let lines = scene.lines().map(|line| match line.split_once(" = [") {
        Some(("min", _)) => line.replace(']', ", 0]"),
        Some(("max" | "size", _)) => line.replace(']', ", 4]"),
        _ => line.into(),
    });
    lines.collect::<Vec<_>>().join("\n") + "\n"
}

/// An empty folder to run in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with_scene(text: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write("scene.toml", text);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn image(&self, name: &str) -> RgbaImage {
        RgbaImage::from_png(&self.read(name)).unwrap()
    }

    fn output<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Output {
        Command::new(env!("CARGO_BIN_EXE_landslip")).args(arguments).current_dir(self.0.path()).output().unwrap()
    }

    /// What a command that succeeds in silence prints.
    #[track_caller]
    fn run(&self, line: &str) -> String {
        let output = self.output(line.split(' '));
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// What `inspect` says of a map's cells, without its colors.
    #[track_caller]
    fn survey(&self, name: &str) -> Value {
        let mut facts = self.json(&format!("inspect {name}"));
        facts.as_object_mut().unwrap().remove("colors");
        facts
    }

    #[track_caller]
    fn assert_fails(&self, line: &str, status: i32, cause: &str) {
        let output = self.output(line.split(' '));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(cause), "expected `{cause}`, got `{message}`");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{message}");
    }
}

fn pixel(image: &RgbaImage, x: i32, y: i32) -> [u8; 4] {
    image.rgba.as_chunks().0[(y * image.size[0] + x) as usize]
}

fn png(size: [i32; 2], pixels: &[[u8; 4]]) -> Vec<u8> {
    RgbaImage { size, rgba: pixels.concat() }.to_png().unwrap()
}
