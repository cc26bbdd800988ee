//! What a box does at the edges of cells: it glances off the jogs of a slanted wall, and slips into narrow gaps.

use super::body::KinematicBody;
use super::glancing::Glancing;
use crate::base::math;
use crate::base::vector::{Vector, horizontal_axes};
use crate::data::grid::Bounds;
use crate::readers::ground::GroundSurface;

/// How many cells of the tread beyond a jog are looked at, to tell the wall's slant.
const LONGEST_TREAD: f64 = 16.0;
/// One tread tells a slant only roughly, so a box that is within a few degrees of head on stops.
const LEAST_HEADWAY: f64 = 0.15;

/// A step in a wall that a box can get past.
struct Jog {
    /// The axis to move aside along.
    side: usize,
    /// The distance to move aside by, with its sign.
    shift: f64,
    /// The distance ahead that each unit of `shift` costs, so that the box is as fast as along a smooth wall.
    cost: f64,
}

impl<const N: usize, S: GroundSurface<N> + ?Sized> KinematicBody<'_, N, S> {
    /// Moves along an axis by calls of `advance`, which says whether the box went all the way, and gets past the jogs
    /// that stop the box. Says whether it can go on.
    #[inline]
    pub fn glide(
        &mut self,
        axis: usize,
        distance: f64,
        glancing: &mut Glancing<N>,
        mut advance: impl FnMut(&mut Self, f64) -> bool,
    ) -> bool {
        let way = distance.signum();
        let mut left = distance.abs();
        while left > 0.0 {
            let from = self.position[axis];
            if advance(self, way * left) {
                break;
            }
            left -= (self.position[axis] - from).abs();
            let Some(Jog { side, shift, cost }) = self.find_jog(axis, way, glancing.push) else { return false };
            // Undoing its last move toward the wall costs the box nothing, or a slow glance would never end.
            let refund = ((glancing.start[side] - self.position[side]) * shift.signum()).max(0.0);
            // The box's own motion to that side counts toward the allowance.
            let own_share = glancing.push.normalized().map_or(0.0, |push| (push[side] * shift.signum()).max(0.0));
            let allowance = glancing.allowance * (1.0 - own_share);
            let affordable = if cost > 0.0 { allowance.min(left / cost) } else { allowance };
            let length = shift.abs().min(refund + affordable.max(0.0));
            self.position[side] += length.copysign(shift);
            glancing.aside[side] += length.copysign(shift);
            if length < shift.abs() {
                break;
            }
            let paid = (length - refund).max(0.0);
            glancing.allowance -= paid;
            left -= paid * cost + self.hair();
        }
        true
    }

    /// The least horizontal move that gets the box past the cells that it is up against, if they are only a jog.
    #[cold]
    fn find_jog(&mut self, axis: usize, way: f64, push: Vector<N>) -> Option<Jog> {
        let bounds = self.bounds();
        let hair = self.hair();
        let wall = self.terrains.iter_mut().position(|cells| cells.sweep(&bounds, axis, way * hair) == Some(0.0))?;
        let sides = horizontal_axes::<N>().filter(|&side| side != axis).flat_map(|side| [(side, 1), (side, -1)]);
        let jogs = sides.filter_map(|(side, side_way)| {
            let reach = self.deepest_jog(side);
            let cell = self.terrains[wall].terrain.cell_size();
            let against = -f64::from(side_way) * push[side] / (push[axis] * way).max(hair);
            // Where the box is driven into an opening, these cells are the opening's jamb and no wall to slide along.
            let behind = if against > 0.0 { self.sweep(side, -f64::from(side_way) * reach)?.abs() } else { 0.0 };
            let room = (reach - behind).min(self.clearance(&bounds, side, f64::from(side_way) * reach) + hair);
            let shifts = self.terrains[wall].alignments(&bounds, side, side_way);
            let (shift, tread) = shifts.take_while(|shift| shift.abs() <= room).find_map(|shift| {
                let tread = self.clearance(&bounds.moved(side, shift), axis, way * LONGEST_TREAD * cell);
                (tread > hair).then_some((shift, tread))
            })?;
            let depth = f64::from(math::ceil((behind + shift.abs()) / cell - 1e-3).max(1)) * cell;
            let headway = tread - against * depth;
            (headway > LEAST_HEADWAY * tread).then(|| Jog {
                side,
                shift,
                cost: ((depth + against * tread) / headway).max(0.0),
            })
        });
        jogs.min_by(|a, b| a.shift.abs().total_cmp(&b.shift.abs()))
    }

    /// Goes back to a gap that the box has passed in a move of `moved` along `axis`, and says whether there was one. A
    /// gap is a place where the box can go `depth` along `across`, which it cannot at the end of the move.
    #[inline]
    pub fn return_to_gap(&mut self, axis: usize, moved: f64, across: usize, depth: f64) -> bool {
        let bounds = self.bounds();
        let behind = moved.abs() - self.hair();
        for number in 0..self.terrains.len() {
            let places = self.terrains[number].alignments(&bounds, axis, if moved > 0.0 { -1 } else { 1 });
            for back in places.take_while(|back| back.abs() < behind) {
                let there = bounds.moved(axis, back);
                if self.sweep_box(&there, across, depth).is_none()
                    && self.sweep(across, depth).is_some()
                    && self.is_clear(&there)
                {
                    self.position[axis] += back;
                    return true;
                }
            }
        }
        false
    }

    /// Like [`Self::return_to_gap`], for a passage in a wall that has stopped a move of `pressed` along `across`. If
    /// there is a passage, the box makes that move into it.
    pub fn enter_passage(&mut self, axis: usize, moved: f64, across: usize, pressed: f64) -> bool {
        // Anything shallower is a dent in the wall, which the box would glance out of again.
        let depth = self.deepest_jog(across) + self.hair();
        let is_found = self.return_to_gap(axis, moved, across, depth.copysign(pressed));
        if is_found {
            self.shift(across, pressed.clamp(-depth, depth));
        }
        is_found
    }

    /// The deepest step in a wall that counts as a jog: half the box's width, or one cell if the box is that wide.
    fn deepest_jog(&self, side: usize) -> f64 {
        let width = self.settings.size[side];
        let cells = self.terrains.iter().map(|cells| cells.terrain.cell_size()).filter(|&cell| cell <= width);
        cells.fold(width / 2.0, f64::max) + self.hair()
    }

    /// How far a box can go along an axis, up to the length of `distance`.
    fn clearance(&mut self, bounds: &Bounds<N>, axis: usize, distance: f64) -> f64 {
        self.sweep_box(bounds, axis, distance).unwrap_or(distance).abs()
    }
}
