//! PNG maps and heightmaps.

use landslip::prelude::*;
use landslip_io::{Heightmap, MaterialTable, RgbaImage, decode_pixels, decode_png, encode_png};
use png::{BitDepth, ColorType};

use crate::assert_fails;

const STONE: MaterialId = MaterialId::STONE;

fn png([width, height]: [u32; 2], color: ColorType, depth: BitDepth, data: &[u8], transparent: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(vec![10, 20, 30, 40, 50, 60]);
    }
    if !transparent.is_empty() {
        encoder.set_trns(transparent.to_vec());
    }
    let mut writer = encoder.write_header().unwrap();
    // With no data this leaves a file that only claims its size.
    writer.write_image_data(data).or_else(|_| writer.write_chunk(png::chunk::IDAT, &[])).unwrap();
    drop(writer);
    bytes
}

fn cells(bytes: &[u8], table: &MaterialTable) -> Vec<Cell> {
    let grid = decode_png(bytes, table).unwrap();
    grid.read(grid.region()).unwrap()
}

#[test]
fn every_color_type_reads_bottom_row_first_with_its_transparency() {
    use {BitDepth::*, ColorType::*};
    let cases: [(_, _, &[u8], &[u8], _); 5] = [
        (Rgba, Eight, &[9, 9, 9, 127, 1, 2, 3, 128], &[], [1, 2, 3]),
        (Rgb, Eight, &[9, 9, 9, 1, 2, 3], &[0, 9, 0, 9, 0, 9], [1, 2, 3]),
        (GrayscaleAlpha, Sixteen, &[9, 9, 127, 255, 7, 7, 128, 0], &[], [7; 3]),
        (Grayscale, One, &[0, 128], &[0, 0], [255; 3]),
        (Indexed, Eight, &[0, 1], &[0], [40, 50, 60]),
    ];
    for (color, depth, data, transparent, bottom) in cases {
        let file = png([1, 2], color, depth, data, transparent);
        assert_eq!(cells(&file, &MaterialTable::default()), [Cell::colored(STONE, bottom), Cell::AIR], "{color:?}");
    }
}

#[test]
fn a_table_maps_colors_to_materials() {
    let file = png([3, 1], ColorType::Rgb, BitDepth::Eight, &[1, 1, 1, 2, 2, 2, 3, 3, 3], &[]);
    let table =
        MaterialTable::new(MaterialId::DIRT).with_color([2; 3], MaterialId::WATER).with_color([3; 3], MaterialId::AIR);
    let kept = [Cell::colored(MaterialId::DIRT, [1; 3]), Cell::colored(MaterialId::WATER, [2; 3]), Cell::AIR];
    assert_eq!(cells(&file, &table), kept);
    assert_eq!(cells(&file, &table.with_map_colors(false)), kept.map(|cell| Cell::from(cell.material)));
}

#[test]
fn a_saved_map_is_opaque_in_own_or_flat_colors() {
    let row = [Cell::colored(MaterialId::WATER, [0; 3]), STONE.into(), Cell::AIR, MaterialId::SMOKE.into()];
    let grid = Grid2::from_cells(Region::new([-1, -1], [1, 1]), &row).unwrap();
    let image = RgbaImage::from_png(&encode_png(&grid, &Default::default()).unwrap()).unwrap();
    assert_eq!(image.rgba, [[0; 4], [72, 72, 76, 255], [0, 0, 0, 255], [128, 128, 128, 255]].as_flattened());
}

#[test]
fn heightmaps_of_both_depths_become_columns() {
    let eight = png([2, 2], ColorType::Grayscale, BitDepth::Eight, &[0, 255, 51, 102], &[]);
    let sixteen = png([2, 2], ColorType::Grayscale, BitDepth::Sixteen, &[0, 0, 255, 255, 51, 51, 102, 102], &[]);
    let colored =
        png([2, 2], ColorType::Rgb, BitDepth::Eight, [[0; 3], [255; 3], [51; 3], [102; 3]].as_flattened(), &[]);
    for file in [eight, sixteen, colored] {
        let grid = Heightmap::from_png(&file).unwrap().to_grid(101, STONE).unwrap();
        let column = |x, z| grid.copy(Region::new([x, 0, z], [x + 1, 101, z + 1])).unwrap().filled_region().max[1];
        assert_eq!(
            ([column(0, 0), column(1, 0), column(0, 1), column(1, 1)], grid.cell_count()),
            ([1, 101, 21, 41], 164)
        );
    }
    let fine = png([1, 1], ColorType::Grayscale, BitDepth::Sixteen, &[1, 2], &[]);
    assert_eq!(Heightmap::from_png(&fine).unwrap().samples(), [258]);
}

#[test]
fn a_bad_image_says_what_is_wrong() {
    let read = |bytes: &[u8]| decode_png(bytes, &MaterialTable::default());
    let good = png([8, 8], ColorType::Grayscale, BitDepth::Eight, &[7; 64], &[]);
    assert_fails(read(&[]), "the file is empty");
    assert_fails(read(b"II*\0 and so on"), "it is an image in the TIFF format");
    assert_fails(
        read(b"Some text that is as long as a TGA's header"),
        "this is not a PNG, BMP, GIF, TGA, JPEG or WebP",
    );
    // Its last 12 bytes say only that it ends.
    (8..good.len() - 12).for_each(|length| assert_fails(read(&good[..length]), "cut short"));
    let mut flipped = good.clone();
    flipped[good.len() - 20] ^= 1;
    assert_fails(read(&flipped), "the file is damaged");
    let claiming = |size| png(size, ColorType::Rgba, BitDepth::Sixteen, &[], &[]);
    assert_fails(read(&claiming([60_000, 60_000])), "too large: 3600000000 pixels");
    assert_fails(read(&claiming([2_000_000_000, 1])), "pixels along one side");
    assert_fails(landslip_io::decode_heightmap(&claiming([16_384, 8192]), 512, STONE), "at this height");
    assert_fails(read(&claiming([16_384, 8192])), "the file is damaged");
}

#[test]
fn blended_pixels_go_to_the_nearest_color_within_the_tolerance() {
    let [water, dirt] = [MaterialId::WATER, MaterialId::DIRT];
    let map = png([4, 1], ColorType::Rgb, BitDepth::Eight, &[0, 0, 250, 30, 20, 200, 90, 60, 70, 250, 250, 0], &[]);
    let table = MaterialTable::default().with_color([0, 0, 250], water).with_color([120, 80, 20], dirt);
    for (tolerance, expected) in
        [(0, [water, STONE, STONE, STONE]), (50, [water, water, dirt, STONE]), (255, [water, water, dirt, dirt])]
    {
        let found = cells(&map, &table.clone().with_tolerance(tolerance));
        assert!(found.iter().map(|cell| cell.material).eq(expected), "{tolerance}: {found:?}");
    }
}

#[test]
fn pixels_give_the_map_that_their_file_would() {
    let (mut image, table) =
        (RgbaImage { size: [2, 1], rgba: vec![0, 0, 0, 0, 9, 8, 7, 255] }, MaterialTable::default());
    assert_eq!(decode_pixels(&image, &table).unwrap(), decode_png(&image.to_png().unwrap(), &table).unwrap());
    image.size = [2, 2];
    assert_fails(decode_pixels(&image, &table), "16 bytes, but there are 8");
}
