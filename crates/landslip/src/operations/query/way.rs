//! Where a cast goes, for finding what it may meet.

use crate::base::vector::Vector;
use crate::data::grid::Region;

/// The straight way of a box, or of a point, in cell space.
#[derive(Clone, Copy)]
pub(crate) struct Way<const N: usize> {
    pub start: Vector<N>,
    /// A unit vector, or zero.
    pub direction: Vector<N>,
    /// It may be infinite.
    pub length: f64,
    pub half_size: Vector<N>,
}

impl<const N: usize> Way<N> {
    /// The distances between which the box is within a cell of a region, if it ever is.
    pub fn through(&self, region: &Region<N>) -> Option<[f64; 2]> {
        let (mut from, mut to) = (0.0_f64, self.length);
        for axis in 0..N {
            let margin = self.half_size[axis] + 1.0;
            let low = f64::from(region.min[axis]) - margin - self.start[axis];
            let high = f64::from(region.max[axis]) + margin - self.start[axis];
            if self.direction[axis] != 0.0 {
                let (first, second) = (low / self.direction[axis], high / self.direction[axis]);
                (from, to) = (from.max(first.min(second)), to.min(first.max(second)));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (from <= to && to.is_finite() && !region.is_empty()).then_some([from, to])
    }

    /// The cells that the box is in or beside between two distances.
    pub fn cells_between(&self, from: f64, to: f64) -> Region<N> {
        let [from, to] = [from, to].map(|distance| self.start + self.direction * distance);
        let min = Vector::from_fn(|axis| from[axis].min(to[axis])) - self.half_size;
        let max = Vector::from_fn(|axis| from[axis].max(to[axis])) + self.half_size;
        Region::around([min, max]).grown(1)
    }
}
