//! PNG files as pixels.

use std::io::Cursor;

use landslip::draw::Picture;
use png::{BitDepth, ColorType, DecodingError, OutputInfo, Transformations};

use crate::error::{self, Error, Result};
use crate::limits;

/// The pixels of a PNG, for a [mask](landslip::Stamp::from_alpha), a texture or a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RgbaImage {
    /// The width and the height.
    pub size: [i32; 2],
    /// Four bytes a pixel, top row first.
    pub rgba: Vec<u8>,
}

impl From<Picture> for RgbaImage {
    fn from(picture: Picture) -> Self {
        Self { size: picture.region.size(), rgba: picture.rgba }
    }
}

impl RgbaImage {
    /// Reads a PNG of any color type and depth. A transparent color (tRNS) is honored.
    pub fn from_png(bytes: &[u8]) -> Result<Self> {
        let (info, mut rgba) = decode(bytes, Transformations::ALPHA | Transformations::STRIP_16)?;
        if info.color_type == ColorType::GrayscaleAlpha {
            rgba = rgba.as_chunks().0.iter().flat_map(|&[gray, alpha]| [gray, gray, gray, alpha]).collect();
        }
        Ok(Self { size: [info.width as i32, info.height as i32], rgba })
    }

    /// Writes a PNG.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size.map(|side| side.max(0) as u32);
        check_size(width, height)?;
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(ColorType::Rgba);
        encoder.set_depth(BitDepth::Eight);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(&self.rgba)?;
            writer.finish()
        });
        written.map_err(std::io::Error::other)?;
        Ok(bytes)
    }
}

pub(crate) fn check_size(width: u32, height: u32) -> Result<()> {
    if width == 0 || height == 0 {
        return Err(Error::Empty("the image has no pixels".into()));
    }
    error::at_most("pixels along one side", width.max(height).into(), limits::IMAGE_SIDE)?;
    error::at_most("pixels", u64::from(width) * u64::from(height), limits::IMAGE_PIXELS)
}

/// The width and the height, from the header alone.
pub(crate) fn size_of(bytes: &[u8]) -> Result<[u32; 2]> {
    crate::sniff::expect_format(bytes, b"\x89PNG\r\n\x1a\n", "a PNG image")?;
    let (width, height) = png::Decoder::new(Cursor::new(bytes)).read_header_info().map_err(damaged)?.size();
    check_size(width, height).map(|()| [width, height])
}

/// The first frame, with palettes and small depths expanded to bytes.
pub(crate) fn decode(bytes: &[u8], transformations: Transformations) -> Result<(OutputInfo, Vec<u8>)> {
    size_of(bytes)?;
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(transformations | Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let info = reader.next_frame(&mut pixels).map_err(damaged)?;
    reader.finish().map_err(damaged)?;
    pixels.truncate(info.buffer_size());
    Ok((info, pixels))
}

fn damaged(error: DecodingError) -> Error {
    match error {
        // The bytes are in memory, so the only way for a read to fail is to run out.
        DecodingError::IoError(_) => crate::sniff::cut_short(),
        other => Error::Damaged(other.to_string()),
    }
}
