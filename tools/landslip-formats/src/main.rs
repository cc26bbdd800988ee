//! Writes a set of worlds, state bytes and replays that use every part of this release's formats.
//!
//! `stored` has a set for each format, and the tests open them all. Beside each file is a listing of what the terrain held
//! when it was saved. A stored file is never written again: a new format gets a new folder, and a field that is added to a
//! format gets new files in its folder.
//!
//! The `walkers` of a set are written by the command instead, from the scenes beside them:
//! `landslip run walkers-2d.toml --save walkers-2d.slip --record walkers-2d.replay`.
//!
//! The `quiet` saves of format 1 were written by release 0.1.0. They are at rest in ways that a later rule might upset:
//! a long thin cantilever, a block on one cell, a floating island, wood under water and oil, a heap of sand, and a beam
//! that has landed by its tip. They have their own glass, with the letter `e`, and their own brick.

mod edits;
mod game;
mod listing;
mod replays;
#[cfg(test)]
mod tests;
mod worlds;

use std::path::Path;

use landslip::{Region, Shape, Terrain};
use landslip_io::WorldFile;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// It is no valid text, since a game's bytes need not be.
const GAME_DATA: &[u8] = b"a game's own\0\xff";

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).ok_or("give the folder to make")?;
    write_set(folder.as_ref())
}

fn write_set(folder: &Path) -> Result<()> {
    std::fs::create_dir(folder).map_err(|cause| format!("cannot make {}: {cause}", folder.display()))?;
    write_dimension(folder, &edits::shapes_of_2d()?)?;
    write_dimension(folder, &edits::shapes_of_3d()?)
}

fn write_dimension<const N: usize>(folder: &Path, own_shapes: &[Shape<N>]) -> Result<()> {
    let path = |name: &str| folder.join(format!("{name}-{N}d"));
    let edits = edits::of_every_kind(own_shapes)?;

    let bounded = worlds::bounded(&edits)?;
    write_world(&path("bounded"), &bounded, bounded.region())?;
    write_world(&path("frontier"), &worlds::frontier::<N>()?, worlds::frontier_area())?;
    write_world(&path("follower"), &worlds::follower::<N>()?, worlds::frontier_area())?;
    write_world(&path("stirring"), &worlds::stirring::<N>()?, bounded.region())?;
    write_world(&path("tumbling"), &worlds::tumbling::<N>()?, worlds::tumbling_area())?;
    write_world(&path("rushing"), &worlds::rushing::<N>()?, worlds::rushing_area())?;
    write_world(&path("wading"), &worlds::wading::<N>()?, worlds::rushing_area())?;
    write_world(&path("straining"), &worlds::straining::<N>()?, worlds::straining_area())?;
    write_unclosed_world::<N>(&path("islands"))?;
    write_world(&path("roaming"), &worlds::islands::<N>()?[1], worlds::islands_area())?;
    write_world(&path("shelving"), &worlds::tumbling::<N>()?, worlds::tumbling_area())?;
    write_world(&path("marked"), &worlds::marked::<N>()?, worlds::yard::<N>()?.region())?;

    write_replay(&path("commands"), replays::of_every_command(&edits)?)?;
    write_replay(&path("steering"), replays::of_steering::<N>()?)?;
    write_replay(&path("showing"), replays::of_showing::<N>()?)?;
    write_replay(&path("weighing"), replays::of_weighing::<N>()?)?;
    write_replay(&path("marking"), replays::of_marking::<N>()?)?;
    write_replay(&path("streaming"), replays::of_streaming::<N>()?)?;
    write_replay(&path("corrections"), replays::of_corrections::<N>()?)?;
    write_replay(&path("catching-up"), replays::of_catching_up(&edits)?)?;
    write_replay(&path("restores"), replays::of_restores::<N>()?)?;
    write_replay(&path("game"), game::replay::<N>()?)
}

fn write_world<const N: usize>(path: &Path, terrain: &Terrain<N>, area: Region<N>) -> Result<()> {
    landslip_io::save_world(path.with_extension("slip"), terrain, GAME_DATA)?;
    write_state(path, terrain, area)
}

/// The file is as a game leaves it that saves twice and then crashes.
fn write_unclosed_world<const N: usize>(path: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let open_path = scratch.path().join("open.slip");
    let mut file = WorldFile::create(&open_path)?;
    let [earlier, latest] = worlds::islands::<N>()?;
    file.save(&earlier, "earlier")?;
    file.wait()?;
    file.save(&latest, GAME_DATA)?;
    file.wait()?;
    std::fs::copy(&open_path, path.with_extension("slip"))?;
    write_state(path, &latest, worlds::islands_area())
}

fn write_state<const N: usize>(path: &Path, terrain: &Terrain<N>, area: Region<N>) -> Result<()> {
    std::fs::write(path.with_extension("state"), terrain.to_bytes())?;
    write_listing(path, &json!({ "area": area, "game_data": GAME_DATA, "terrain": listing::of(terrain, area)? }))
}

fn write_replay(path: &Path, (bytes, listing): (Vec<u8>, Value)) -> Result<()> {
    std::fs::write(path.with_extension("replay"), bytes)?;
    write_listing(path, &listing)
}

fn write_listing(path: &Path, listing: &Value) -> Result<()> {
    Ok(std::fs::write(path.with_extension("json"), format!("{listing}\n"))?)
}

/// A point of either dimension. 2D has no `z`.
fn at<const N: usize, T: Copy>(x: T, y: T, z: T) -> [T; N] {
    std::array::from_fn(|axis| [x, y, z][axis])
}
