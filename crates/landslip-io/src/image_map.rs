//! Images as maps: a pixel for each cell.

use std::cmp::Reverse;

use landslip::{Cell, Grid2, MaterialId, Materials, Region, Rgb};

use crate::colors;
use crate::error::{Error, Result};
use crate::image::{RgbaImage, check_size, is_lossy, is_opaque};
use crate::swatch::hex_color;
use crate::table::{Background, MaterialTable, are_within};

/// How far lossy compression takes a channel of a flat color. A channel strays further only within a few pixels of an
/// edge.
const LOSSY_NOISE: u8 = 12;
const RINGING_PIXELS: i32 = 2;

/// Reads a PNG, BMP, GIF, TGA, JPEG or WebP as a map, whose bottom left pixel is `[0, 0]`. The table's
/// [background](Background) says which pixels are air.
pub fn decode_png(bytes: &[u8], table: &MaterialTable) -> Result<Grid2> {
    map_of(&RgbaImage::from_png(bytes)?, table, is_lossy(bytes))
}

/// Like [`decode_png`], for pixels that have been decoded already, or were drawn. It fails if they do not fill their size.
pub fn decode_pixels(image: &RgbaImage, table: &MaterialTable) -> Result<Grid2> {
    let [width, height] = image.size.map(|side| side.max(0) as u32);
    check_size(width, height)?;
    let (wanted, found) = (4 * u64::from(width) * u64::from(height), image.rgba.len());
    if wanted != found as u64 {
        return Err(Error::Mismatch(format!("{width}x{height} pixels have {wanted} bytes, but there are {found}")));
    }
    map_of(image, table, false)
}

fn map_of(image: &RgbaImage, table: &MaterialTable, is_lossy: bool) -> Result<Grid2> {
    let is_all_solid = table.background == Background::None;
    let grid = cells(image, table, is_lossy, |pixel| is_all_solid || is_opaque(&image.pixels()[pixel]))?;
    if is_all_solid || grid.cell_count() < grid.region().cell_count() {
        return Ok(grid);
    }
    match (table.background, top_color(image, if is_lossy { LOSSY_NOISE } else { 0 })) {
        (Background::Color(given), top) => {
            let hint = top.map(|color| format!("; its top edge is mostly {}", hex_color(color))).unwrap_or_default();
            Err(Error::Mismatch(format!("no pixel has the background's color, {}{hint}", hex_color(given))))
        }
        (_, Some(color)) if table.named(color, None).is_none() => Err(Error::FlatBackground { color }),
        _ => Ok(grid),
    }
}

/// Like [`decode_png`], with a second image of the same size that says which pixels are cells: by its alpha, or if it
/// has no transparent pixel, light on dark.
pub fn decode_with_mask(bytes: &[u8], mask: &RgbaImage, table: &MaterialTable) -> Result<Grid2> {
    let image = RgbaImage::from_png(bytes)?;
    let marks = mask.pixels();
    if mask.size != image.size || mask.rgba.len() != image.rgba.len() {
        let [own, masks] = [image.size, mask.size].map(|[width, height]| format!("{width}x{height}"));
        return Err(Error::Mismatch(format!("the map is {own} pixels, but its mask is {masks}")));
    }
    let is_cell = if marks.iter().all(is_opaque) { is_light } else { is_opaque };
    if !marks.iter().any(is_cell) {
        return Err(Error::Mismatch("the mask marks no cell: it is all dark, or all transparent".into()));
    }
    cells(&image, table, is_lossy(bytes), |pixel| is_cell(&marks[pixel]))
}

/// `is_cell` is given the number of a pixel.
fn cells(image: &RgbaImage, table: &MaterialTable, is_lossy: bool, is_cell: impl Fn(usize) -> bool) -> Result<Grid2> {
    let table = match table.background {
        Background::Color(color) => &table.clone().with_color(color, MaterialId::AIR),
        _ => table,
    };
    let [width, height] = image.size;
    let region = Region::of_size(image.size);
    let number = |[x, y]: [i32; 2]| ((height - 1 - y) * width + x) as usize;
    let color_at = |cell| {
        let [color @ .., _] = image.pixels()[number(cell)];
        color
    };
    let material_at =
        |cell, tolerance| table.named(color_at(cell), None).unwrap_or_else(|| table.nearest(color_at(cell), tolerance));
    // Without this test of the pixels around, a gray cloud on a white sky would be taken for the ringing of a JPEG.
    let is_doubtful = |cell, material| {
        let is_sure = |cell| material_at(cell, LOSSY_NOISE) == material;
        let mut around = Region::of_cell(cell).grown(RINGING_PIXELS).intersection(&region).cells();
        is_lossy && table.has_default_tolerance() && !is_sure(cell) && !around.any(is_sure)
    };
    Ok(Grid2::from_fn(region, |cell| {
        if !is_cell(number(cell)) {
            Cell::AIR
        } else if is_opaque(&image.pixels()[number(cell)]) {
            let material = material_at(cell, table.tolerance(is_lossy));
            let is_fallback = material == table.fallback || is_doubtful(cell, material);
            table.cell(if is_fallback { table.fallback } else { material }, color_at(cell))
        } else {
            // A transparent pixel's color is whatever the editor left there.
            table.fallback.into()
        }
    })?)
}

/// By Rec. 601's luma.
fn is_light(&[red, green, blue, _]: &[u8; 4]) -> bool {
    299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) >= 128_000
}

/// The color that over half of the top row has, if there is one.
fn top_color(image: &RgbaImage, tolerance: u8) -> Option<Rgb> {
    let swatches = colors::count(&image.pixels()[..image.size[0] as usize]);
    let commonest = swatches.iter().min_by_key(|swatch| (Reverse(swatch.count), swatch.color))?.color;
    let alike = swatches.iter().filter(|swatch| are_within(swatch.color, commonest, tolerance));
    (2 * alike.map(|swatch| swatch.count).sum::<u64>() > image.size[0] as u64).then_some(commonest)
}

/// Writes a grid's region as a PNG map. Air is transparent. Any other cell is opaque, in its own
/// color or else its material's flat one.
pub fn encode_png(grid: &Grid2, materials: &Materials) -> Result<Vec<u8>> {
    let region = grid.region();
    let size = grid.region().size();
    check_size(size[0] as u32, size[1] as u32)?;
    let mut pixels = vec![[0; 4]; region.cell_count() as usize];
    for ([x, y], cell) in grid.iter() {
        let [red, green, blue] = cell.color.unwrap_or(materials.get(cell.material)?.color);
        pixels[((region.max[1] - 1 - y) * size[0] + (x - region.min[0])) as usize] = [red, green, blue, 255];
    }
    RgbaImage { size, rgba: pixels.into_flattened() }.to_png()
}
