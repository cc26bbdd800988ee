//! Ray casts, which step over chunks and then over rows.
//!
//! A ray visits cells in the order in which it crosses the planes between them. Where it crosses
//! two at once it takes them one by one, lowest axis first, so it never slips between cells that
//! meet at a corner. Each time is worked out from the origin, never summed, so skipping a chunk or
//! a row gives what stepping through its cells would.

use super::Touch;
use crate::base::math;
use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::{ChunkPos, Grid, Layout, Region, View, kernels};
use crate::data::material::{MaterialFilter, MaterialId};

/// The moment at which a ray crosses a plane that `axis` is normal to.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Crossing {
    time: f64,
    axis: usize,
}

impl Crossing {
    /// Before every real crossing, none of which is at time zero.
    const START: Self = Self { time: 0.0, axis: 0 };

    #[inline]
    fn earlier(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}

struct Ray<const N: usize> {
    origin: Vector<N>,
    direction: Vector<N>,
    inverse: Vector<N>,
    step: IVector<N>,
    /// The cell that the ray starts in. From a face, that is the cell that it heads into.
    start: IVector<N>,
}

/// The first admitted cell that a ray meets. `direction` is a unit vector.
#[inline]
pub(crate) fn cast_ray<const N: usize>(
    grid: &Grid<N>,
    origin: Vector<N>,
    direction: Vector<N>,
    max_distance: f64,
    filter: &MaterialFilter,
) -> Option<Touch<N>> {
    let ray = Ray::new(origin, direction);
    let searched = if filter.unloaded && grid.is_infinite() { grid.region() } else { grid.reach() };
    let (mut entry, leave) = ray.through(&searched)?;
    let end = leave.earlier(Crossing { time: max_distance, axis: N });
    let mut position = ChunkPos::of_cell(ray.cell_after(entry));
    while entry < end {
        let exit = ray.leaves(&position.region());
        if let Some(view) = grid.view(position, filter)
            && let Some((cell, crossing)) = ray.search(&view, position, entry, exit)
        {
            let material = MaterialId::from_byte(grid.packed(cell).byte);
            return (crossing < end).then(|| ray.hit(cell, crossing, material));
        }
        position = position.step(exit.axis, ray.step[exit.axis]);
        entry = exit;
    }
    None
}

impl<const N: usize> Ray<N> {
    #[inline]
    fn new(origin: Vector<N>, direction: Vector<N>) -> Self {
        let step = direction.map(|part| i32::from(part > 1e-30) - i32::from(part < -1e-30));
        let start = |axis: usize| if step[axis] < 0 { math::ceil(origin[axis]) - 1 } else { math::floor(origin[axis]) };
        Self { origin, direction, inverse: direction.map(|part| 1.0 / part), step, start: Vector::from_fn(start) }
    }

    /// When the ray leaves the cells from `min` up to `max` along one axis.
    #[inline]
    fn leaves_along(&self, axis: usize, min: i32, max: i32) -> Crossing {
        let plane = f64::from(if self.step[axis] > 0 { max } else { min });
        let time = if self.step[axis] == 0 { f64::INFINITY } else { (plane - self.origin[axis]) * self.inverse[axis] };
        Crossing { time, axis }
    }

    #[inline]
    fn leaves_cell(&self, axis: usize, cell: i32) -> Crossing {
        self.leaves_along(axis, cell, cell + 1)
    }

    #[inline]
    fn leaves(&self, region: &Region<N>) -> Crossing {
        let along = |axis| self.leaves_along(axis, region.min[axis], region.max[axis]);
        (1..N).map(along).fold(along(X), Crossing::earlier)
    }

    /// When the ray enters a region and when it leaves, or `None` if it misses.
    #[inline]
    fn through(&self, region: &Region<N>) -> Option<(Crossing, Crossing)> {
        let mut entry = Crossing::START;
        for axis in 0..N {
            if !(region.min[axis]..region.max[axis]).contains(&self.start[axis]) {
                let crossing = self.leaves_along(axis, region.max[axis], region.min[axis]);
                entry = if crossing > entry { crossing } else { entry };
            }
        }
        let leave = self.leaves(region);
        (entry < leave && !region.is_empty()).then_some((entry, leave))
    }

    /// The ray's cell along one axis, once it has made `crossing` and all before it.
    #[inline(always)]
    fn coordinate_after(&self, axis: usize, crossing: Crossing) -> i32 {
        let place = self.origin[axis] + self.direction[axis] * crossing.time;
        let cell = math::floor(place);
        // Only near a plane can rounding, or the order of a tie, matter.
        if (place - f64::from(cell) - 0.5).abs() < 0.499 { cell } else { self.settle_tie(axis, crossing, cell) }
    }

    fn settle_tie(&self, axis: usize, crossing: Crossing, mut cell: i32) -> i32 {
        let step = self.step[axis];
        if step == 0 {
            return self.start[axis];
        }
        while self.leaves_cell(axis, cell) <= crossing {
            cell += step;
        }
        while self.leaves_cell(axis, cell - step) > crossing {
            cell -= step;
        }
        cell
    }

    #[inline]
    fn cell_after(&self, crossing: Crossing) -> IVector<N> {
        Vector::from_fn(|axis| self.coordinate_after(axis, crossing))
    }

    /// The first admitted cell in a chunk, and the crossing into it.
    #[inline]
    fn search(
        &self,
        view: &View<N>,
        position: ChunkPos<N>,
        mut entry: Crossing,
        exit: Crossing,
    ) -> Option<(IVector<N>, Crossing)> {
        let left = position.origin()[X];
        let mut cell = self.cell_after(entry);
        loop {
            let row_end = (1..N).map(|axis| self.leaves_cell(axis, cell[axis])).fold(exit, Crossing::earlier);
            let row = view.row(Layout::row(cell));
            if row != 0 {
                let (first, last) = (self.coordinate_after(X, entry) - left, self.coordinate_after(X, row_end) - left);
                let met = row & kernels::span(first.min(last), first.max(last) + 1);
                if met != 0 {
                    let x = if self.step[X] < 0 { met.ilog2() } else { met.trailing_zeros() } as i32;
                    cell[X] = left + x;
                    return Some((cell, if x == first { entry } else { self.leaves_cell(X, cell[X] - self.step[X]) }));
                }
            }
            if row_end == exit {
                return None;
            }
            cell[row_end.axis] += self.step[row_end.axis];
            entry = row_end;
        }
    }

    #[inline]
    fn hit(&self, cell: IVector<N>, crossing: Crossing, material: MaterialId) -> Touch<N> {
        let face = |axis: usize| f64::from(cell[axis] + i32::from(self.step[axis] < 0));
        let entered_by = if crossing == Crossing::START {
            (0..N).find(|&axis| self.step[axis] != 0 && self.origin[axis] == face(axis))
        } else {
            Some(crossing.axis)
        };
        let mut point = self.origin + self.direction * crossing.time;
        let mut normal = Vector::ZERO;
        if let Some(axis) = entered_by {
            point[axis] = face(axis);
            normal[axis] = f64::from(-self.step[axis]);
        }
        Touch { cell, point, normal, material, distance: crossing.time }
    }
}
