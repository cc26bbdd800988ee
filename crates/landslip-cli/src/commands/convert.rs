//! `landslip convert`.

use std::path::PathBuf;

use landslip::{Terrain2, Terrain3};

use super::MapFile;
use super::dimension::Dimension;
use crate::error::{Error, Result};
use crate::map::{Map, extension};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    map: MapFile,
    /// What to write: a .png for a 2D map, a .vox for a 3D one
    output: PathBuf,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        match self.map.read()? {
            (Map::Flat(_), _) if extension(&self.output) == "vox" => Err(Error::in_file(
                &self.output,
                "a .vox is 3D, but the map is 2D; for a heightmap, give --heightmap HEIGHT",
            )),
            (Map::Flat(grid), materials) => Terrain2::save(&self.output, &grid, &materials),
            (Map::Deep(grid), materials) => Terrain3::save(&self.output, &grid, &materials),
        }
    }
}
