//! Images of other formats than PNG, and which of their pixels are air.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use landslip::prelude::*;
use landslip_io::{Background, MapColors, MaterialTable, RgbaImage, decode_png, decode_with_mask};

use crate::assert_fails;

const MAGENTA: [u8; 3] = [255, 0, 255];
const BROWN: [u8; 3] = [120, 80, 40];
const LOSSLESS: [ImageFormat; 5] =
    [ImageFormat::Png, ImageFormat::Bmp, ImageFormat::Gif, ImageFormat::Tga, ImageFormat::WebP];

/// 100 by 60 pixels, with the top row first.
fn is_hill(x: u32, y: u32) -> bool {
    y > 15 + x.abs_diff(40) / 2
}

fn hill(format: ImageFormat, [ground, sky]: [[u8; 3]; 2]) -> Vec<u8> {
    let image = RgbImage::from_fn(100, 60, |x, y| Rgb(if is_hill(x, y) { ground } else { sky }));
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(image).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The cells that are air and should not be, or the other way round.
fn wrong_cells(grid: &Grid2) -> Vec<[i32; 2]> {
    grid.region().cells().filter(|&[x, y]| grid.get([x, y]).is_air() == is_hill(x as u32, 59 - y as u32)).collect()
}

fn on(background: Background) -> MaterialTable {
    MaterialTable::default().with_background(background)
}

#[test]
fn every_format_is_refused_on_a_flat_color_and_read_once_that_is_named() {
    for format in LOSSLESS {
        let file = hill(format, [BROWN, MAGENTA]);
        assert_fails(decode_png(&file, &MaterialTable::default()), "mostly #ff00ff. If that color is the background");
        assert_fails(decode_png(&file, &on(Background::Color([0; 3]))), "no pixel has the background's color, #000000");
        assert_eq!(decode_png(&file, &on(Background::None)).unwrap().cell_count(), 6000);
        for table in [on(Background::Color(MAGENTA)), MaterialTable::default().with_color(MAGENTA, MaterialId::AIR)] {
            let grid = decode_png(&file, &table).unwrap();
            assert_eq!((wrong_cells(&grid), grid.get([0, 0]).color), (vec![], Some(BROWN)), "{format:?}");
        }
        let flooded = decode_png(&file, &MaterialTable::default().with_color(MAGENTA, MaterialId::WATER)).unwrap();
        let commonest = MapColors::of_image(&file).unwrap().swatches()[0];
        assert_eq!((commonest.color, commonest.count), (BROWN, flooded.tally().count(MaterialId::STONE)));
    }
}

#[test]
fn a_jpegs_background_leaves_no_specks_in_the_sky() {
    for sky in [MAGENTA, [255; 3], [0; 3], [135, 206, 235]] {
        let file = hill(ImageFormat::Jpeg, [BROWN, sky]);
        assert_fails(decode_png(&file, &MaterialTable::default()), "its top edge is mostly");
        let grid = decode_png(&file, &on(Background::Color(sky))).unwrap();
        let is_at_the_edge = |&[x, y]: &[i32; 2]| is_hill(x as u32, 62 - y as u32);
        assert!(wrong_cells(&grid).iter().all(is_at_the_edge) && wrong_cells(&grid).len() < 150, "{sky:?}");
        assert_eq!(Terrain2::from_grid(&grid, Default::default()).unwrap().survey().floating_cells, 0, "{sky:?}");
    }
}

#[test]
fn an_image_that_is_cut_short_is_never_read_in_part() {
    for format in LOSSLESS.into_iter().chain([ImageFormat::Jpeg]) {
        let (file, table) = (hill(format, [BROWN, MAGENTA]), on(Background::None));
        let whole = decode_png(&file, &table).unwrap();
        for length in (1..file.len()).step_by(file.len() / 60) {
            assert!(decode_png(&file[..length], &table).ok().is_none_or(|it| it == whole), "{format:?} at {length}");
        }
    }
}

#[test]
fn a_mask_goes_by_its_alpha_or_else_light_on_dark() {
    let map = hill(ImageFormat::Png, [BROWN, BROWN]);
    let light = RgbaImage::from_png(&hill(ImageFormat::Bmp, [[200; 3], [0, 0, 255]])).unwrap();
    // Its cells are the dark ones.
    let rgba =
        light.rgba.as_chunks::<4>().0.iter().flat_map(|it| if it[0] > 0 { [0, 0, 0, 255] } else { [255, 255, 255, 0] });
    for mask in [RgbaImage { size: light.size, rgba: rgba.collect() }, light] {
        let grid = decode_with_mask(&map, &mask, &MaterialTable::default()).unwrap();
        assert_eq!((wrong_cells(&grid), grid.get([0, 0]).color), (vec![], Some(BROWN)));
    }
    let dark = RgbaImage::from_png(&map).unwrap();
    assert_fails(decode_with_mask(&map, &dark, &MaterialTable::default()), "the mask marks no cell");
    let small = RgbaImage { size: [1, 1], rgba: vec![255; 4] };
    assert_fails(decode_with_mask(&map, &small, &MaterialTable::default()), "100x60 pixels, but its mask is 1x1");
}

#[test]
fn an_image_with_some_air_or_a_varied_top_needs_no_background() {
    let png = |pixels: [[u8; 4]; 3]| RgbaImage { size: [3, 1], rgba: pixels.concat() }.to_png().unwrap();
    let count = |pixels, table| decode_png(&png(pixels), &table).unwrap().cell_count();
    assert_eq!(count([[255; 4], [255; 4], [0; 4]], MaterialTable::default()), 2);
    assert_eq!(count([[255; 4], [255; 4], [0; 4]], on(Background::None)), 3);
    assert_eq!(count([[255; 4], [200; 4], [150; 4]], MaterialTable::default()), 3);
}

#[test]
fn a_jpeg_keeps_a_paint_that_is_near_its_background() {
    let grid = decode_png(&hill(ImageFormat::Jpeg, [[217; 3], [255; 3]]), &on(Background::Color([255; 3]))).unwrap();
    let is_near_the_sky = |&[x, y]: &[i32; 2]| !is_hill(x as u32, (55 - y) as u32);
    assert!(wrong_cells(&grid).iter().all(is_near_the_sky) && wrong_cells(&grid).len() < 300);
}

#[test]
fn a_tgas_fourth_byte_is_no_alpha_if_it_says_so() {
    let tga = |alpha_bits| [&[0, 0, 2][..], &[0; 9], &[1, 0, 1, 0, 32, alpha_bits], &[3, 2, 1, 0]].concat();
    assert_eq!([0, 8].map(|bits| RgbaImage::from_png(&tga(bits)).unwrap().rgba), [[1, 2, 3, 255], [1, 2, 3, 0]]);
}
