//! Moves a box or a ball until it touches a cell, testing a run of cells at a time.

use super::Touch;
use super::contact::{Approach, Swept, TimeOfImpact};
use crate::base::math;
use crate::base::vector::{Vector, X};
use crate::data::grid::{Grid, Region};
use crate::data::material::MaterialFilter;

/// The way is searched in stretches of at least this many cells, nearest first.
const STRETCH: f64 = 16.0;

#[inline(never)]
pub(crate) fn sweep<const N: usize>(
    grid: &Grid<N>,
    body: Swept<N>,
    center: Vector<N>,
    motion: Vector<N>,
    filter: &MaterialFilter,
) -> Option<Touch<N>> {
    let direction = motion.normalized().unwrap_or(Vector::ZERO);
    let length = motion.length();
    let at = |distance: f64| center + direction * distance;
    let half_size = body.half_size();
    let cells_between = |from: f64, to: f64| {
        let (from, to) = (at(from), at(to));
        let min = Vector::from_fn(|axis| math::floor(from[axis].min(to[axis]) - half_size[axis] - 0.01));
        Region::new(min, Vector::from_fn(|axis| math::ceil(from[axis].max(to[axis]) + half_size[axis] + 0.01)))
    };

    let shortest = half_size.into_iter().fold(STRETCH, f64::max);
    let mut from = 0.0;
    let mut stretch = shortest;
    let mut first: Option<(TimeOfImpact<N>, Region<N>)> = None;
    loop {
        let to = length.min(from + stretch);
        let region = cells_between(from, to);
        let open = grid.chunks_in(&region).is_empty() && !grid.meets_unloaded(&region, filter);
        if !open && stretch > shortest {
            stretch /= 2.0;
            continue;
        }
        grid.each_run(&region, filter, |cell, cells| {
            let mut run = Region::of_cell(cell);
            run.max[X] = cell[X] + cells;
            let [min, max] = [run.min, run.max].map(|corner| Vector(corner).as_f64() - center);
            if let Some(impact) = body.time_of_impact(&Approach { direction, min, max })
                && impact.pierces_at <= length
                && first.is_none_or(|(first, _)| impact.pierces_at < first.pierces_at)
            {
                first = Some((impact, run));
            }
        });
        if to == length || first.is_some_and(|(first, _)| first.pierces_at <= to) {
            break;
        }
        from = to;
        // Longer and longer stretches cross the sky in a few steps.
        if open {
            stretch *= 2.0;
        }
    }

    let (TimeOfImpact { distance, normal, .. }, run) = first?;
    let stopped = at(distance);
    let point: Vector<N> = Vector::from_fn(|axis| stopped[axis].clamp(run.min[axis].into(), run.max[axis].into()));
    let cell = Vector::from_fn(|axis| math::floor(point[axis]).min(run.max[axis] - 1));
    Some(Touch { cell, point, normal, material: grid.get(cell).material, distance })
}
