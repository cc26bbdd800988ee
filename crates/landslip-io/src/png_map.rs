//! PNG maps: a pixel for each cell.

use landslip::{Cell, Grid2, Materials, Region};

use crate::error::Result;
use crate::image::{RgbaImage, check_size};
use crate::table::MaterialTable;

/// Reads a PNG map. A pixel whose alpha is 128 or more is a cell, and the bottom left one is `[0, 0]`.
pub fn decode_png(bytes: &[u8], table: &MaterialTable) -> Result<Grid2> {
    let RgbaImage { size: [width, height], rgba } = RgbaImage::from_png(bytes)?;
    let pixels = rgba.as_chunks::<4>().0;
    Ok(Grid2::from_fn(Region::of_size([width, height]), |[x, y]| {
        let [color @ .., alpha] = pixels[((height - 1 - y) * width + x) as usize];
        if alpha < 128 {
            Cell::AIR
        } else {
            table.cell(table.named(color, None).unwrap_or_else(|| table.nearest(color)), color)
        }
    })?)
}

/// Writes a grid's region as a PNG map. Air is transparent. Any other cell is opaque, in its own
/// color or else its material's flat one.
pub fn encode_png(grid: &Grid2, materials: &Materials) -> Result<Vec<u8>> {
    let (region, size) = (grid.region(), grid.region().size());
    check_size(size[0] as u32, size[1] as u32)?;
    let mut pixels = vec![[0; 4]; region.cell_count() as usize];
    for ([x, y], cell) in grid.iter() {
        let [red, green, blue] = cell.color.unwrap_or(materials.get(cell.material)?.color);
        pixels[((region.max[1] - 1 - y) * size[0] + (x - region.min[0])) as usize] = [red, green, blue, 255];
    }
    RgbaImage { size, rgba: pixels.into_flattened() }.to_png()
}
