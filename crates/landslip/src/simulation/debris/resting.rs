//! Where a piece that has met the ground stands on it, and whether it stays there.

use super::landing::Touchdown;
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y, horizontal_axes};
use crate::data::grid::{Grid, kernels};
use crate::data::material::MaterialFilter;
use crate::simulation::flight::Flight;
use crate::simulation::piece::{Falling, PieceCells};

/// A fragment that is jammed among others lands after this many ticks on the ground.
pub(super) const SLIDING_TICKS: u16 = 240;
/// The steepest slope of a heap of fragments, as a rise for each cell sideways.
const REPOSE: f64 = 0.6;
/// The furthest that a fragment looks for a way down, in cells.
const FURTHEST_SLIDE: i32 = 24;
/// The share of its fall that a fragment keeps each time that it glances off the ground.
const GLANCE: f64 = 0.7;

pub(super) struct Surroundings<'a, const N: usize> {
    pub grid: &'a Grid<N>,
    pub blockers: &'a MaterialFilter,
    pub flight: &'a Flight<N>,
}

/// What a piece does on meeting the ground.
pub(super) enum Arrival<const N: usize> {
    Lands(Touchdown<N>),
    /// It goes on with this velocity.
    Slides(Vector<N>),
}

impl<const N: usize> Surroundings<'_, N> {
    /// Gives a piece the knock of meeting the ground, and says what it does then. It is `None` if no blocker is under it.
    pub fn come_down(&self, cells: &PieceCells<N>, motion: &mut Falling<N>, on_floor: bool) -> Option<Arrival<N>> {
        let point = self.footing(cells, motion, on_floor)?;
        let speed = motion.velocity.length();
        motion.hardest_knock = motion.hardest_knock.max(speed);
        if motion.slides > 0
            && speed < self.flight.shatter_speed
            && let Some(velocity) = self.slide(cells, motion)
        {
            motion.slides -= 1;
            return Some(Arrival::Slides(velocity));
        }
        Some(Arrival::Lands(Touchdown { point, velocity: motion.velocity, speed: motion.hardest_knock }))
    }

    /// Of the points where a piece rests on solid cells or the floor, the nearest to its center.
    fn footing(&self, cells: &PieceCells<N>, motion: &Falling<N>, on_floor: bool) -> Option<Vector<N>> {
        let center = cells.center + motion.offset();
        let mut nearest: Option<(f64, Vector<N>)> = None;
        let mut consider = |first: IVector<N>, row: u64, offset: IVector<N>| {
            for run in kernels::runs(row) {
                let mut place = (first + offset).center();
                place[X] = center[X].clamp(place[X] + run.start as f64, place[X] + (run.end - 1) as f64);
                place[Y] -= 0.5;
                let distance = place.distance(center);
                if nearest.is_none_or(|(least, _)| distance < least) {
                    nearest = Some((distance, place));
                }
            }
        };
        let footprint = &cells.footprint;
        if on_floor {
            footprint.each_lowest(|first, row| consider(first, row, motion.at));
        }
        footprint.find_overlap(motion.at - IVector::UP, self.grid, self.blockers, |first, row| {
            consider(first, row, IVector::UP);
            false
        });
        nearest.map(|(_, place)| place)
    }

    /// The velocity with which a piece slides toward the nearest steep drop, if there is one.
    ///
    /// Pieces do not really turn, so without this each fragment would stick to the first corner
    /// that it touched, and a tower would come down as a tower.
    fn slide(&self, cells: &PieceCells<N>, motion: &Falling<N>) -> Option<Vector<N>> {
        let ways = horizontal_axes::<N>().flat_map(|axis| [(axis, -1), (axis, 1)]);
        let drops = ways
            .filter_map(|(axis, direction)| Some((self.way_down(cells, motion, axis, direction)?, axis, direction)));
        // Between drops that are equally near, a piece takes the one that it is already moving toward.
        let heading = |axis: usize, direction: i32| motion.velocity[axis] * f64::from(direction);
        let (_, axis, direction) =
            drops.min_by(|a, b| a.0.cmp(&b.0).then(heading(b.1, b.2).total_cmp(&heading(a.1, a.2))))?;
        // The piece goes as fast as if it had toppled from its own height.
        let speed = (self.flight.gravity * f64::from(cells.grid.region().size()[Y])).sqrt();
        Some(Vector::along(axis, speed * f64::from(direction)).with(Y, motion.velocity[Y] * GLANCE))
    }

    /// How many cells a piece has to go one way to get to a steep drop.
    fn way_down(&self, cells: &PieceCells<N>, motion: &Falling<N>, axis: usize, direction: i32) -> Option<i32> {
        let fits = |aside: i32, down: i32| {
            let step = Vector::along(axis, aside * direction) - Vector::vertical(down);
            self.flight.room.encloses(&cells.grid.region().shifted(motion.at).shifted(step))
                && !cells.footprint.meets_grid(motion.at + step, self.grid, self.blockers)
        };
        let mut clear = (1..=cells.grid.region().size()[axis].min(FURTHEST_SLIDE)).take_while(|&aside| fits(aside, 0));
        clear.find(|&aside| (1..=math::ceil(REPOSE * f64::from(aside))).all(|down| fits(aside, down)))
    }
}
