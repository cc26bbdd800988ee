//! The command line.

mod convert;
mod dimension;
mod inspect;
mod map_file;
mod overwrite;
mod print;
mod run;
mod save;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    /// Describe a map or a .slip world, and list a map's commonest colors
    Inspect(inspect::InspectOptions),
    /// Write a map or a world in another format, as --save would
    Convert(convert::ConvertOptions),
    /// Run a .toml scene, go on with a .slip world, play a replay, or shell a map with a default barrage
    Run(run::RunOptions),
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let result = match Arguments::parse().action {
        None => run::demos(),
        Some(Action::Inspect(options)) => options.run(),
        Some(Action::Convert(options)) => options.run(),
        Some(Action::Run(options)) => options.run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
