//! `landslip inspect`.

use landslip::{Grid, Materials, Terrain};

use super::{MapFile, print};
use crate::error::Result;
use crate::map::Map;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    map: MapFile,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        match self.map.read()? {
            (Map::Flat(grid), materials) => self.describe(&grid, materials),
            (Map::Deep(grid), materials) => self.describe(&grid, materials),
        }
    }

    fn describe<const N: usize>(&self, grid: &Grid<N>, materials: Materials) -> Result<()> {
        let terrain = Terrain::from_grid(grid, materials)?;
        let (size, survey) = (grid.region().size(), terrain.survey());
        let (solid, components, floating) = (survey.solid_cells, survey.pieces, survey.floating_cells);
        if self.json {
            return print(
                serde_json::json!({ "size": &size[..], "solid": solid, "components": components, "floating": floating }),
            );
        }
        let size = size.map(|side| side.to_string()).join("x");
        print(format!("size       {size}\nsolid      {solid}\ncomponents {components}\nfloating   {floating}"))?;
        for (id, cells) in grid.tally().iter() {
            print(format!("material   {}: {cells}", terrain.materials().get(id)?.name))?;
        }
        Ok(())
    }
}
