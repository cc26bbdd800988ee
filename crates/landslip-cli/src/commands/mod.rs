//! The command line.

mod convert;
mod dimension;
mod inspect;
mod run;

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use landslip::{MaterialId, Materials};
use landslip_io::MaterialTable;

use crate::error::{Error, Result};
use crate::map::{self, Map};

/// Destructible terrain: run scenes, and inspect and convert maps.
///
/// With no command, it plays a 2D and a 3D demo and writes their GIFs to the current folder.
#[derive(Parser)]
#[command(name = "landslip", version)]
struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Describe a .png or .vox map
    Inspect(inspect::Options),
    /// Write a map again as --save would, or turn a heightmap into a .vox
    Convert(convert::Options),
    /// Run a .toml scene, or shell a .png or .vox map with a default barrage
    Run(run::Options),
}

/// A map named on the command line.
#[derive(clap::Args)]
struct MapFile {
    /// The map: a .png or a .vox
    file: PathBuf,
    /// Read the .png as a heightmap, in which white is this many cells high
    #[arg(long, value_name = "HEIGHT", value_parser = clap::value_parser!(i32).range(1..))]
    heightmap: Option<i32>,
}

impl MapFile {
    fn read(&self) -> Result<(Map, Materials)> {
        let mut materials = Materials::default();
        let map = match self.heightmap {
            Some(_) if map::extension(&self.file) != "png" => {
                Err(map::wrong_extension(&self.file, "a heightmap", "a .png"))
            }
            Some(height) => Map::read_heightmap(&self.file, height, MaterialId::STONE),
            None => Map::read(&self.file, &MaterialTable::default(), &mut materials),
        };
        Ok((map?, materials))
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
