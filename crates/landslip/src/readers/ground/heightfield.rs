//! Ground from a lattice of heights.

use super::{Column, GroundHit, GroundSurface, from_its_floors};
use crate::base::error::{self, Result};
use crate::data::material::MaterialId;

/// Ground that is straight between evenly spaced heights, and bilinear in 3D. It ends at the outermost ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Heightfield<const N: usize> {
    first: Column,
    spacing: f64,
    /// The number of heights along x and along z.
    size: [usize; 2],
    heights: Vec<f64>,
    material: MaterialId,
}

impl Heightfield<2> {
    /// Ground through two or more heights, from `first_x` on.
    pub fn line(material: MaterialId, first_x: f64, spacing: f64, heights: impl Into<Vec<f64>>) -> Result<Self> {
        let heights = heights.into();
        Self { first: first_x.into(), spacing, size: [heights.len(), 1], heights, material }.validated()
    }
}

impl Heightfield<3> {
    /// Ground through `size` heights along x and z, two or more each way, from `first` on. x runs fastest.
    pub fn lattice(
        material: MaterialId,
        first: impl Into<Column>,
        spacing: f64,
        size: [usize; 2],
        heights: impl Into<Vec<f64>>,
    ) -> Result<Self> {
        Self { first: first.into(), spacing, size, heights: heights.into(), material }.validated()
    }
}

impl<const N: usize> Heightfield<N> {
    fn validated(self) -> Result<Self> {
        error::positive("a heightfield's spacing", self.spacing)?;
        for &count in &self.size[..N - 1] {
            error::require(count >= 2, "the number of heights along a side", count as f64, "two or more")?;
        }
        error::exact_length(
            "a heightfield",
            self.heights.len(),
            (self.size[0] as u64).saturating_mul(self.size[1] as u64),
        )?;
        error::finite("a heightfield's corner", self.first.x)?;
        error::finite("a heightfield's corner", self.first.z)?;
        for &height in &self.heights {
            error::finite("a height", height)?;
        }
        Ok(self)
    }

    fn floors(&self, column: Column) -> Option<GroundHit<N>> {
        let split = |distance: f64, count: usize| {
            let steps = distance / self.spacing;
            if !(0.0..=(count - 1) as f64).contains(&steps) {
                return None;
            }
            let whole = (steps as usize).min(count - 2);
            Some((whole, steps - whole as f64))
        };
        let (x, along_x) = split(column.x - self.first.x, self.size[0])?;
        let (z, along_z) = if N == 2 { (0, 0.0) } else { split(column.z - self.first.z, self.size[1])? };
        let blend = |from: f64, to: f64, share: f64| from * (1.0 - share) + to * share;
        let [(near, near_rise), (far, far_rise)] = [z, z + N - 2].map(|z| {
            let pair = &self.heights[z * self.size[0] + x..];
            (blend(pair[0], pair[1], along_x), pair[1] - pair[0])
        });
        let rises = [blend(near_rise, far_rise, along_z), far - near];
        Some(GroundHit::sloping(blend(near, far, along_z), rises.map(|rise| rise / self.spacing), self.material))
    }
}

impl<const N: usize> GroundSurface<N> for Heightfield<N> {
    from_its_floors!();
}
