//! How far light goes.

use crate::base::error::{self, Result};
use crate::data::settings::Settings;

/// How far light goes, in cells. What is `None` suits the terrain, which is taken to be of blocks if it has no
/// [smooth steps](crate::Settings::smooth_steps).
///
/// | | pixels | 2D blocks | voxels | 3D blocks |
/// |---|---|---|---|---|
/// | `reach` | 128 | 18 | 32 | 16 |
/// | `depth` | 48 | 7 | 0 | 0 |
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LightSettings {
    /// How far the brightest light spreads through air, from 1 to 255, or from 4 to 1,020 for pixels. Relighting costs
    /// the more, the further it goes.
    pub reach: Option<f64>,
    /// How far it would go into opaque cells if air took none of it, in the same range or less. At 0 they stop it.
    pub depth: Option<f64>,
}

/// The settings as they apply to one terrain.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Falloff {
    /// A sample is two to this power cells a side.
    pub shift: u32,
    /// What light loses from each sample to the next, out of 255.
    pub air: u8,
    /// What an opaque sample takes besides.
    pub opaque: u8,
}

impl LightSettings {
    pub(super) fn falloff<const N: usize>(&self, terrain: &Settings) -> Result<Falloff> {
        let (shift, reach, depth) = match (N, terrain.smooth_steps) {
            (2, true) => (2, 128.0, 48.0),
            (2, false) => (0, 18.0, 7.0),
            (_, true) => (0, 32.0, 0.0),
            (_, false) => (0, 16.0, 0.0),
        };
        let (reach, depth) = (self.reach.unwrap_or(reach), self.depth.unwrap_or(depth));
        let sample = f64::from(1 << shift);
        let furthest = 255.0 * sample;
        let [reaches, depths] =
            if shift == 0 { ["from 1 to 255", "from 0 to 255"] } else { ["from 4 to 1020", "from 0 to 1020"] };
        error::require((sample..=furthest).contains(&reach), "the reach of light", reach, reaches)?;
        error::require((0.0..=furthest).contains(&depth), "the depth of light", depth, depths)?;
        let loss = |cells: f64| (furthest / cells.max(sample) + 0.5) as u8;
        Ok(Falloff { shift, air: loss(reach), opaque: loss(depth) })
    }
}
