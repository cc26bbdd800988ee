//! The command line.

mod convert;
mod dimension;
mod inspect;
mod run;
mod save;

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use landslip::{MaterialId, Materials};
use landslip_io::MaterialTable;
use landslip_scene::map::{self, AnyMap};
use landslip_scene::{Error, Result};

/// Destructible terrain: run scenes, and inspect and convert maps.
///
/// With no command, it plays the 2D and 3D demos and writes their GIFs to the current folder.
#[derive(Parser)]
#[command(name = "landslip", version)]
struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Describe a .png, .vox or .txt map, or a .slip world
    Inspect(inspect::Options),
    /// Write a map or a world in another format, as --save would
    Convert(convert::Options),
    /// Run a .toml scene, go on with a .slip world, play a replay, or shell a map with a default barrage
    Run(run::Options),
}

/// A map named on the command line.
#[derive(clap::Args)]
struct MapFile {
    /// The map: a .png, .vox, .txt or .slip
    file: PathBuf,
    /// Read the .png as a heightmap, in which white is this many cells high
    #[arg(long, value_name = "HEIGHT", value_parser = clap::value_parser!(i32).range(1..))]
    heightmap: Option<i32>,
}

impl MapFile {
    fn read(&self) -> Result<AnyMap> {
        match self.heightmap {
            Some(_) if map::extension(&self.file) != "png" => {
                Err(map::wrong_extension(&self.file, "a heightmap", "a .png"))
            }
            Some(height) => AnyMap::read_heightmap(&self.file, height, MaterialId::STONE, Materials::default()),
            None => AnyMap::read(&self.file, &MaterialTable::default(), Materials::default()),
        }
    }
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let result = match Arguments::parse().action {
        None => run::demos(),
        Some(Action::Inspect(options)) => options.run(),
        Some(Action::Convert(options)) => options.run(),
        Some(Action::Run(options)) => options.run(),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Like `println!`, but a reader that has gone, as `head` does, is no failure.
fn print(text: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::new(format!("cannot print: {error}"))),
        _ => Ok(()),
    }
}
