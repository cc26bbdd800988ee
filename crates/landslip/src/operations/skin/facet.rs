//! The faces of cells, with steps of one cell smoothed into slopes.
//!
//! A tread is a row of level faces. Where it ends in a step of one cell, the surface passes through the middle of that
//! step's riser, as in morphological antialiasing. So a staircase is a slope and a disc is round, while a box keeps
//! its flat sides and its corners. Two grids that fit exactly have the same surface between them.

use super::patch::{LONGEST_TREAD, Patch, SIGHT};
use crate::base::math;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{kernels, sides};

/// A step tilts its tread for at most this many cells.
const LONGEST_RAMP: i32 = LONGEST_TREAD / 2;
/// A tread of up to this many cells is too short to end in a square corner.
const SHORT_TREAD: i32 = 3;
/// A point that is more cells than this from any way out is buried.
const DEEPEST: i32 = 3;

/// The plane of the surface near a point.
#[derive(Clone, Copy)]
pub(crate) struct Facet<const N: usize> {
    /// The unit vector out of the surface.
    pub normal: Vector<N>,
    /// How far the point is outside it.
    pub distance: f64,
    /// The cell whose face it is.
    pub cell: IVector<N>,
}

/// What a tread ends in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    StepUp,
    StepDown,
    Wall,
    Cliff,
    Far,
}

impl End {
    /// How far the surface is above the tread at this end.
    fn height(self) -> f64 {
        match self {
            Self::StepUp => 0.5,
            Self::StepDown => -0.5,
            _ => 0.0,
        }
    }
}

/// The surface over a tread, along one axis.
#[derive(Default)]
struct Profile {
    height: f64,
    slope: f64,
    /// How much the height counts against that along the other axis. It is zero for a crest or a trough, whose height
    /// is only measured from its own middle.
    weight: f64,
}

impl<const N: usize> Patch<N> {
    /// See [`Feeler::facets`](super::Feeler::facets).
    #[inline(always)]
    pub(super) fn facets(
        &self,
        point: Vector<N>,
        highest: f64,
        is_smooth: bool,
        suits: impl Fn(Vector<N>) -> bool,
        mut visit: impl FnMut(Facet<N>),
    ) -> bool {
        let cell = point.floor();
        let index = self.index(cell);
        if self.has(index) {
            return self.way_out(cell, point, is_smooth, suits).map(visit).is_some();
        }
        let in_cell = point - cell.center();
        let is_beyond_near = |side: usize| {
            let way = f64::from(2 * (side % 2) as i32 - 1);
            in_cell[side / 2] * way + f64::from(SIGHT) - 0.5 < highest
        };
        // A bit for each side that has a cell next to the point's, and for each that has one near enough beyond that.
        let (mut next, mut beyond) = (0, 0);
        for side in 0..2 * N {
            let down = self.strides[side / 2] * (1 - 2 * (side % 2) as isize);
            next |= u64::from(self.has(index + down)) << side;
            beyond |= u64::from(self.has(index + SIGHT as isize * down) & is_beyond_near(side)) << side;
        }
        for side in kernels::ones(next | beyond) {
            let (axis, way, depth) = (side / 2, 2 * (side % 2) as i32 - 1, SIGHT - (next >> side & 1) as i32);
            if let Some(facet) = self.facet(cell - Vector::along(axis, way * depth), (axis, way), point, is_smooth)
                && suits(facet.normal)
            {
                visit(facet);
            }
        }
        true
    }

    #[cold]
    fn way_out(
        &self,
        cell: IVector<N>,
        point: Vector<N>,
        is_smooth: bool,
        suits: impl Fn(Vector<N>) -> bool,
    ) -> Option<Facet<N>> {
        let ways = sides::<N>().filter_map(|(axis, way)| {
            let at = |steps: i32| cell + Vector::along(axis, way * steps);
            let steps = (0..DEEPEST).find(|&steps| !self.has(self.index(at(steps + 1))))?;
            self.facet(at(steps), (axis, way), point, is_smooth)
        });
        ways.filter(|facet| suits(facet.normal)).max_by(|a, b| math::order(a.distance, b.distance))
    }

    /// The facet of an open face of a cell, for a point that is over or under it. A riser has none, as the ramps beside
    /// it pass through it.
    pub(super) fn facet(
        &self,
        cell: IVector<N>,
        (axis, way): (usize, i32),
        point: Vector<N>,
        is_smooth: bool,
    ) -> Option<Facet<N>> {
        let local = point - cell.center();
        let mut normal = Vector::along(axis, f64::from(way));
        let above_face = local[axis] * f64::from(way) - 0.5;
        if !is_smooth {
            return Some(Facet { normal, distance: above_face, cell });
        }
        let (index, up) = (self.index(cell), self.strides[axis] * way as isize);
        let (mut crests, mut ramps, mut weights) = (0.0, 0.0, 0.0);
        for across in (1..N).map(|turn| (axis + turn) % N) {
            let along = self.strides[across];
            let ends = [self.tread_end(index, up, -along), self.tread_end(index, up, along)];
            let Profile { height, slope, weight } = profile(ends, local[across])?;
            normal[across] = -slope;
            crests += if weight == 0.0 { height } else { 0.0 };
            ramps += height * weight;
            weights += weight;
        }
        let height = if weights > 0.0 { ramps / weights } else { crests.clamp(-0.5, 0.5) };
        let scale = 1.0 / normal.length();
        Some(Facet { normal: normal * scale, distance: (above_face - height) * scale, cell })
    }

    /// How the tread of the cell at `index` ends in the direction of `along`, and after how many more cells.
    #[inline]
    pub(super) fn tread_end(&self, mut index: isize, up: isize, along: isize) -> (End, i32) {
        for cells in 0..LONGEST_TREAD {
            index += along;
            if self.has(index + up) {
                return (if self.has(index + 2 * up) { End::Wall } else { End::StepUp }, cells);
            }
            if !self.has(index) {
                return (if self.has(index - up) { End::StepDown } else { End::Cliff }, cells);
            }
        }
        (End::Far, LONGEST_TREAD)
    }
}

/// The profile at `offset` from the center of a cell whose tread has these ends, or `None` for a riser.
#[inline(always)]
fn profile([(mut back, behind), (mut front, ahead)]: [(End, i32); 2], offset: f64) -> Option<Profile> {
    let length = behind + 1 + ahead;
    match (back, front) {
        (End::Wall, End::Cliff) | (End::Cliff, End::Wall) if length == 1 => return None,
        // A short tread that goes on the way that its one step does is part of a slope, or of something round.
        _ if length > SHORT_TREAD => {}
        (End::Wall, End::StepDown) | (End::StepUp, End::Cliff) => (back, front) = (End::StepUp, End::StepDown),
        (End::StepDown, End::Wall) | (End::Cliff, End::StepUp) => (back, front) = (End::StepDown, End::StepUp),
        _ => {}
    }
    let mut profile = Profile::default();
    if back.height() == 0.0 && front.height() == 0.0 {
        return Some(profile);
    }
    // Between two steps the same way, the surface is a parabola that touches the middle of the tread.
    let is_curved = back == front && length <= LONGEST_TREAD;
    let ramp = if is_curved { (f64::from(length) / 2.0).max(1.0) } else { f64::from(length.min(LONGEST_RAMP)) };
    let per_cell = 1.0 / ramp;
    for (end, distance, way) in [(back, f64::from(behind) + offset, -1.0), (front, f64::from(ahead) - offset, 1.0)] {
        let share = 1.0 - (distance + 0.5) * per_cell;
        if share > 0.0 && end.height() != 0.0 {
            let (height, slope) = if is_curved { (share * share, 2.0 * share) } else { (share, 1.0) };
            profile.height += end.height() * height;
            profile.slope += end.height() * slope * per_cell * way;
            profile.weight = if is_curved { 0.0 } else { per_cell };
        }
    }
    Some(profile)
}
