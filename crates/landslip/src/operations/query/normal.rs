//! The slope of a surface, with the steps of its cells smoothed away.

use crate::base::math;
use crate::data::grid::{Grid, Region};
use crate::data::material::MaterialFilter;

/// In cells.
pub(crate) const MAX_NORMAL_RADIUS: f64 = 64.0;
/// Any less, and a point on a surface could have no cell within reach.
const MIN_NORMAL_RADIUS: f64 = 2.0;

/// The direction in which the blurred terrain thins out fastest.
#[inline(never)]
pub(crate) fn smoothed_normal<const N: usize>(
    grid: &Grid<N>,
    point: [f64; N],
    radius: f64,
    filter: &MaterialFilter,
) -> Option<[f64; N]> {
    let radius = radius.max(MIN_NORMAL_RADIUS);
    let region = Region::of_cell(point.map(math::floor)).grown(math::ceil(radius));
    // The weight falls smoothly to zero, so that the normal does not jump as cells come into reach.
    let pull = |cell: [i32; N]| {
        let away = math::sub(point, math::center_of(cell));
        let weight = (1.0 - math::dot(away, away) / (radius * radius)).max(0.0);
        (weight > 0.0).then(|| math::scale(away, weight * weight))
    };
    let (mut sum, mut found) = ([0.0; N], 0);
    grid.each_run(&region, filter, |first, length| {
        for pull in (0..length).filter_map(|x| pull(math::add(first, math::along(0, x)))) {
            sum = math::add(sum, pull);
            found += 1;
        }
    });
    let sees_air = region.cells().filter_map(pull).nth(found).is_some();
    math::normalize(sum).filter(|_| sees_air && math::length(sum) > 1e-6)
}
