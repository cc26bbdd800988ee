//! A material's repeating picture.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Rgb;
use crate::base::error::{self, Result};
use crate::base::vector::{IVector, X, Y};

/// A picture that repeats over the terrain at one pixel per cell, from cell zero. In 3D it runs
/// along `x + z`, so that every upright wall shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texture {
    size: [i32; 2],
    pixels: Arc<[Rgb]>,
}

impl Texture {
    /// Takes `width * height` pixels, top row first.
    pub fn new(size: [i32; 2], pixels: impl Into<Arc<[Rgb]>>) -> Result<Self> {
        let texture = Self { size, pixels: pixels.into() };
        texture.validate()?;
        Ok(texture)
    }

    pub(super) fn validate(&self) -> Result<()> {
        let [width, height] = self.size;
        error::positive("a texture's width", width.into())?;
        error::positive("a texture's height", height.into())?;
        error::exact_length("a texture", self.pixels.len(), width as u64 * height as u64)
    }

    #[inline]
    pub(crate) fn at<const N: usize>(&self, cell: IVector<N>) -> Rgb {
        let [width, height] = self.size;
        let across = if N == 2 { cell[X] } else { cell[X].wrapping_add(cell[N - 1]) };
        let row = height - 1 - cell[Y].rem_euclid(height);
        self.pixels[row as usize * width as usize + across.rem_euclid(width) as usize]
    }
}
