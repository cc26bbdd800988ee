//! Ground from a closure.

use super::{Column, GroundHit, GroundSurface, from_its_floors};
use crate::data::material::MaterialId;

/// The slope is taken between points this far to either side, in world units.
const NEARBY: f64 = 1.0 / 1024.0;

/// Ground whose height a closure gives. Where that is `None`, or not finite, there is a hole.
///
/// ```
/// # use landslip::prelude::*;
/// let ramp = landslip::ground::HeightFunction::<2, _>::new(MaterialId::DIRT, |column| Some(column.x / 2.0));
/// assert_eq!(ramp.sample(8.0.into(), None).unwrap().height, 4.0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct HeightFunction<const N: usize, F> {
    material: MaterialId,
    height: F,
}

impl<const N: usize, F: Fn(Column) -> Option<f64>> HeightFunction<N, F> {
    /// Ground of one material. The closure is also called close by, for the normal.
    pub const fn new(material: MaterialId, height: F) -> Self {
        Self { material, height }
    }

    fn floors(&self, Column { x, z }: Column) -> Option<GroundHit<N>> {
        let z = if N == 2 { 0.0 } else { z };
        let at = |x: f64, z: f64| (self.height)(Column { x, z }).filter(|height| height.is_finite());
        let height = at(x, z)?;
        if x.is_nan() || z.is_nan() {
            return None;
        }
        let slope = |dx: f64, dz: f64| {
            let sides =
                [1.0, -1.0].map(|way| at(x + way * dx, z + way * dz).map(|other| way * (other - height) / NEARBY));
            // The gentler side counts, so that the brink of a step is level.
            sides.into_iter().flatten().min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
        };
        let rises = [slope(NEARBY, 0.0), if N == 2 { 0.0 } else { slope(0.0, NEARBY) }];
        Some(GroundHit::sloping(height, rises, self.material))
    }
}

impl<const N: usize, F: Fn(Column) -> Option<f64>> GroundSurface<N> for HeightFunction<N, F> {
    from_its_floors!();
}
