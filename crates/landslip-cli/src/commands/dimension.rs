//! Saving and drawing, in either dimension.

use std::path::Path;

use landslip::{Grid, Grid2, Grid3, Materials, Region, Terrain};
use landslip_io::limits::{IMAGE_PIXELS, IMAGE_SIDE};
use landslip_io::{encode_png, encode_vox, write_whole};

use crate::error::{Error, Result};
use crate::map::{extension, wrong_extension};
use crate::picture::{Camera, ModelView, SideView};
use crate::scene::Scene;

type Encoded = std::result::Result<Vec<u8>, landslip_io::Error>;

/// What differs between saving and drawing a terrain of two dimensions and one of three.
pub(super) trait Dimension<const N: usize> {
    const EXTENSION: &str;

    fn encode(grid: &Grid<N>, materials: &Materials) -> Encoded;

    fn camera(scene: &Scene<N>, longest_side: usize) -> Box<dyn Camera<N>>;

    /// Fails for what cannot be saved whatever its cells are.
    fn check_save(path: &Path, region: Region<N>) -> Result<()> {
        if extension(path) != Self::EXTENSION {
            return Err(wrong_extension(path, &format!("a saved {N}D terrain"), &format!("a .{}", Self::EXTENSION)));
        }
        let size = region.size();
        if N == 2 && (region.cell_count() > IMAGE_PIXELS || size.iter().any(|&side| side as u64 > IMAGE_SIDE)) {
            let limit = format!("the limit is {IMAGE_PIXELS} pixels, and {IMAGE_SIDE} along a side");
            return Err(Error::in_file(
                path,
                format!("too large: {size:?} pixels; {limit}. Save a part with --region"),
            ));
        }
        Ok(())
    }

    fn save(path: &Path, grid: &Grid<N>, materials: &Materials) -> Result<()> {
        Self::check_save(path, grid.region())?;
        let bytes = Self::encode(grid, materials).map_err(|cause| Error::in_file(path, cause))?;
        Ok(write_whole(path, &bytes)?)
    }
}

impl Dimension<2> for Terrain<2> {
    const EXTENSION: &str = "png";

    fn encode(grid: &Grid2, materials: &Materials) -> Encoded {
        encode_png(grid, materials)
    }

    fn camera(scene: &Scene<2>, longest_side: usize) -> Box<dyn Camera<2>> {
        Box::new(SideView::new(&scene.terrain, longest_side))
    }
}

impl Dimension<3> for Terrain<3> {
    const EXTENSION: &str = "vox";

    fn encode(grid: &Grid3, materials: &Materials) -> Encoded {
        let encoded = encode_vox(grid, materials)?;
        if !encoded.exact_colors {
            eprintln!("note: a .vox has 255 colors, so the rarer ones were brought to the nearest of those");
        }
        Ok(encoded.bytes)
    }

    fn camera(scene: &Scene<3>, longest_side: usize) -> Box<dyn Camera<3>> {
        Box::new(ModelView::new(scene, longest_side))
    }
}
