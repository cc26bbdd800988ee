//! `landslip convert`.

use std::path::PathBuf;

use landslip::Terrain;
use landslip_scene::map::{AnyMap, Map, extension};
use landslip_scene::{Error, Result};

use super::dimension::Dimension;
use super::map_file::MapFile;
use super::overwrite::Files;
use super::save::{Corners, Output, corners};

#[derive(clap::Args)]
pub(super) struct ConvertOptions {
    #[command(flatten)]
    map: MapFile,
    /// What to write: a .slip, a .png or .txt for a 2D map, or a .vox or .glb for a 3D one
    output: PathBuf,
    /// Write only these cells; half-open, may be negative; six numbers in 3D
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = corners)]
    region: Option<Corners>,
}

impl ConvertOptions {
    pub fn run(&self) -> Result<()> {
        match self.map.read()? {
            AnyMap::Dim2(_) if matches!(&*extension(&self.output), "vox" | "glb") => Err(Error::in_file(
                &self.output,
                format!(
                    "a .{} is 3D, but the map is 2D; for a heightmap, give --heightmap HEIGHT",
                    extension(&self.output)
                ),
            )),
            AnyMap::Dim2(map) => self.write(map),
            AnyMap::Dim3(map) => self.write(map),
        }
    }

    fn write<const N: usize>(&self, map: Map<N>) -> Result<()>
    where
        Terrain<N>: Dimension<N>,
    {
        let save = Some(self.output.as_path());
        let is_saved_whole = self.region.is_none();
        Files { inputs: &map.files, world: map.world_file(), save, is_saved_whole, others: Vec::new() }.check()?;
        Output::new(&self.output, self.region.as_ref(), &map.terrain)?
            .finish(&map.terrain, &map.game_data.unwrap_or_default())
    }
}
