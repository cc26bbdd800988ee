//! Image files as pixels.

use std::io::Cursor;

use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader};
use landslip::draw::Picture;

use crate::error::{self, Error, Result};
use crate::{limits, sniff};

/// The extensions of the image formats that are read, in lower case. A file's format is told by its bytes.
pub const IMAGE_EXTENSIONS: &[&str] = &["png", "bmp", "gif", "tga", "jpg", "jpeg", "webp"];
const EXPECTED: &str = "a PNG, BMP, GIF, TGA, JPEG or WebP image";

/// The pixels of an image, for a [mask](landslip::Stamp::from_alpha), a texture or a picture.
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
    /// Reads a PNG, or a BMP, GIF, TGA, JPEG or WebP. A transparent color is honored. An
    /// animation is its first frame.
    pub fn from_png(bytes: &[u8]) -> Result<Self> {
        let mut image = decode(bytes)?.into_rgba8();
        if declares_no_alpha(bytes) && image.pixels().all(|pixel| pixel[3] == 0) {
            for pixel in image.pixels_mut() {
                pixel[3] = 255;
            }
        }
        Ok(Self { size: [image.width() as i32, image.height() as i32], rgba: image.into_raw() })
    }

    /// Writes a PNG.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size.map(|side| side.max(0) as u32);
        check_size(width, height)?;
        if self.rgba.len() as u64 != 4 * u64::from(width) * u64::from(height) {
            let cause = format!("{} bytes are not {width} by {height} pixels", self.rgba.len());
            return Err(std::io::Error::other(cause).into());
        }
        let mut bytes = Vec::new();
        let encoder =
            PngEncoder::new_with_quality(&mut bytes, image::codecs::png::CompressionType::Default, <_>::default());
        encoder
            .write_image(&self.rgba, width, height, image::ExtendedColorType::Rgba8)
            .map_err(std::io::Error::other)?;
        Ok(bytes)
    }

    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.rgba.as_chunks().0
    }
}

/// Whether a pixel is opaque enough to be a cell.
pub(crate) fn is_opaque([.., alpha]: &[u8; 4]) -> bool {
    *alpha >= 128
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
    Ok(open(bytes)?.dimensions().into())
}

/// The first frame, the way up that a viewer shows it.
pub(crate) fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let mut decoder = open(bytes)?;
    if image::guess_format(bytes).ok() == Some(ImageFormat::Jpeg) && !has_end_of_jpeg(bytes) {
        return Err(sniff::cut_short());
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Whether the file is a TGA whose fourth byte, if it has one, may be mere padding. The decoder takes that for alpha.
fn declares_no_alpha(bytes: &[u8]) -> bool {
    const DESCRIPTOR: usize = 17;
    image::guess_format(bytes).is_err() && bytes.get(DESCRIPTOR).is_some_and(|descriptor| descriptor & 0xf == 0)
}

/// The decoder fills in what a JPEG lacks with gray, and says nothing.
fn has_end_of_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    // The segments before the scan are passed over, as a thumbnail in a segment has an end of its own.
    let mut rest = &bytes[2..];
    while let &[0xff, marker, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

/// Whether the file's compression has changed its colors.
pub(crate) fn is_lossy(bytes: &[u8]) -> bool {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => true,
        Ok(ImageFormat::WebP) => image_webp::WebPDecoder::new(Cursor::new(bytes)).is_ok_and(|mut it| it.is_lossy()),
        _ => false,
    }
}

fn open(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let format = image::guess_format(bytes).ok();
    // A TGA has no signature.
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format.unwrap_or(ImageFormat::Tga));
    let mut room = image::Limits::default();
    room.max_alloc = Some(8 * limits::IMAGE_PIXELS);
    reader.limits(room);
    let decoder = reader.into_decoder().map_err(|error| match format {
        Some(format) if format.reading_enabled() => unreadable(error),
        _ => sniff::other_format(bytes, EXPECTED),
    })?;
    let (width, height) = decoder.dimensions();
    check_size(width, height).map(|()| decoder)
}

fn unreadable(error: ImageError) -> Error {
    match error {
        // The bytes are in memory, so the only way for a read to fail is to run out.
        ImageError::IoError(_) => sniff::cut_short(),
        ImageError::Limits(_) => Error::Unsupported("too large: it has too many pixels along one side".into()),
        ImageError::Unsupported(_) => Error::Unsupported(error.to_string()),
        other => Error::Damaged(other.to_string()),
    }
}
