//! The slope of a surface, with the steps of its cells smoothed away.

use crate::base::math;
use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::{Grid, Region};
use crate::data::material::MaterialFilter;

/// The greatest radius that a normal is smoothed over, in cells.
pub(crate) const MAX_NORMAL_RADIUS: f64 = 64.0;
/// With a smaller radius, a point on a surface could have no cell within reach.
const MIN_NORMAL_RADIUS: f64 = 2.0;

/// The direction in which the blurred terrain thins out fastest.
#[inline(never)]
pub(crate) fn smoothed_normal<const N: usize>(
    grid: &Grid<N>,
    point: Vector<N>,
    radius: f64,
    filter: &MaterialFilter,
) -> Option<Vector<N>> {
    let radius = radius.max(MIN_NORMAL_RADIUS);
    let region = Region::of_cell(point.floor()).grown(math::ceil(radius));
    // The weight falls smoothly to zero, so that the normal does not jump as cells come into reach.
    let pull = |cell: IVector<N>| {
        let away = point - cell.center();
        let weight = (1.0 - away.length_squared() / (radius * radius)).max(0.0);
        (weight > 0.0).then(|| away * (weight * weight))
    };
    let mut sum = Vector::ZERO;
    let mut found = 0;
    grid.each_run(&region, filter, |first, length| {
        for pull in (0..length).filter_map(|x| pull(first + Vector::along(X, x))) {
            sum += pull;
            found += 1;
        }
    });
    let sees_air = region.iter().filter_map(pull).nth(found).is_some();
    if sees_air && sum.length() > 1e-6 { sum.normalized() } else { None }
}
