//! Starts something tall falling over when its foot is cut through.
//!
//! A real trunk turns on its last fibers as they tear. A cut of cells lets go all at once, and would drop the trunk
//! squarely onto its stump, to stand there.

use super::Context;
use crate::base::rotation;
use crate::base::vector::{Vector, X, Y, horizontal_axes};
use crate::data::grid::{Grid, Probe, Region};
use crate::data::id::DebrisId;
use crate::simulation::piece::{Piece, PieceCells};
use crate::simulation::setup::Purpose;

/// A piece is tall if its center of mass is this many times higher over its foot than it is from the foot's edge.
const TALL: f64 = 3.0;
/// Unless it is this slender, that center may rise only by as much as the cut is wide. A squat block must not rear up.
const SLENDER: f64 = 6.0;
/// It gets this many times the energy that just takes it over that edge.
const MARGIN: f64 = 2.0;
/// A piece stands upright if its own up has at least this much of the world's.
const UPRIGHT: f64 = 0.99;
/// What gives way has turned through this many radians by the time that it has torn free.
const SWING: f64 = 0.03;
/// It leans if its center of mass is further than this from over its hinge, in cells.
const LEAST_LEAN: f64 = 0.25;

impl<const N: usize> Context<'_, N> {
    /// For a piece that has just come off the terrain, or off a `stump` in the same grid as its own.
    pub(super) fn topple_if_upright(&mut self, id: DebrisId, stump: Option<&Grid<N>>) {
        self.topple(id, stump, None);
    }

    /// For a piece that has just come off the terrain by giving way at a hinge. It starts to turn about that.
    pub(super) fn swing_about(&mut self, id: DebrisId, hinge: Vector<N>) {
        let Some(piece) = self.debris.find(id).map(|index| &mut self.debris.pieces[index]) else { return };
        if piece.movement.as_tumbling().is_none() {
            return;
        }
        let mass = piece.cells.mass(&self.store.materials);
        let arm = mass.center - hinge;
        let torque = rotation::moment(arm, Vector::vertical(-self.flight.gravity));
        let Some(turn) = torque.normalized() else { return };
        let inertia = turn.dot(mass.inertia * turn) / mass.mass + arm.length_squared();
        let rate = (2.0 * SWING * torque.length() / inertia)
            .sqrt()
            .min(self.setup.settings.max_spin * self.flight.tick_length);
        let tumbling = piece.make_tumbling();
        tumbling.move_origin(mass.center);
        tumbling.angular_velocity = turn * rate;
        tumbling.velocity = rotation::tangential_velocity(turn * rate, arm);
        if arm.horizontal().length() > LEAST_LEAN {
            self.topple(id, None, Some(arm.horizontal()));
        }
    }

    fn topple(&mut self, id: DebrisId, stump: Option<&Grid<N>>, lean: Option<Vector<N>>) {
        let Some(index) = self.debris.find(id) else { return };
        let Piece { cells, movement, .. } = &self.debris.pieces[index];
        let frame = movement.frame();
        if movement.as_tumbling().is_none() || movement.is_driven() || frame.outer_vector(Vector::UP)[Y] < UPRIGHT {
            return;
        }
        let (foot, mass) = (foot_of(cells), cells.mass(&self.store.materials));
        let height = mass.center[Y] - f64::from(foot.min[Y]);

        // It goes the way that it leans, or else over the nearest edge, and chance decides between those that are about as near.
        let mut random = self.random(Purpose::Toppling).at(foot.min);
        let edges = horizontal_axes::<N>().flat_map(|axis| {
            [
                (axis, -1.0, mass.center[axis] - f64::from(foot.min[axis])),
                (axis, 1.0, f64::from(foot.max[axis]) - mass.center[axis]),
            ]
        });
        let mut rank = |(axis, way, inset): (usize, f64, f64)| {
            lean.map_or(inset + 0.1 * random.signed(), |lean| -way * lean[axis])
        };
        let nearest = edges.map(|edge| (rank(edge), edge)).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, (axis, way, inset))) = nearest else { return };
        let narrowest = horizontal_axes::<N>().map(|axis| foot.size()[axis]).fold(i32::MAX, i32::min);
        if inset <= 0.0 || height < TALL * inset || height < f64::from(narrowest) {
            return;
        }
        let Some(gap) = self.gap_under(&foot, height as i32, stump) else { return };
        let rise = (height * height + inset * inset).sqrt() - height;
        if rise > f64::from(gap) && height < SLENDER * inset {
            return;
        }

        let gravity = self.flight.gravity;
        let turn = rotation::moment(Vector::<N>::UP, Vector::along(axis, way));
        let inertia = turn.dot(mass.inertia * turn) / mass.mass + height * height + inset * inset;
        // Landing on the edge turns it back, by the moment of its fall.
        let rate = (2.0 * MARGIN * gravity * rise / inertia).sqrt()
            + (2.0 * gravity * f64::from(gap - 1)).sqrt() * inset / inertia;
        let rate = rate.min(self.setup.settings.max_spin * self.flight.tick_length);
        let spin = rotation::moment(Vector::<N>::UP, frame.outer_vector(Vector::along(axis, way))) * rate;
        let tumbling = self.debris.pieces[index].make_tumbling();
        tumbling.move_origin(mass.center);
        tumbling.angular_velocity = spin;
        tumbling.velocity = rotation::tangential_velocity(spin, Vector::vertical(height));
    }

    /// How many cells down a foot would be in the stump or the ground, if that is no more than `most`.
    fn gap_under(&self, foot: &Region<N>, most: i32, stump: Option<&Grid<N>>) -> Option<i32> {
        let mut ground = Probe::new(stump.unwrap_or(&self.store.grid), &self.blockers);
        let floor = if stump.is_some() { i32::MIN } else { self.flight.room.min[Y] };
        (1..=most).find(|&cells| foot.min[Y] - cells < floor || ground.has_any(&foot.shifted(Vector::vertical(-cells))))
    }
}

/// The box around a piece's lowest layer.
fn foot_of<const N: usize>(cells: &PieceCells<N>) -> Region<N> {
    let mut foot = Region::EMPTY;
    cells.footprint.each_lowest(|first, row| {
        if row != 0 {
            for x in [row.trailing_zeros(), row.ilog2()] {
                foot = foot.union(&Region::of_cell(first + Vector::along(X, x as i32)));
            }
        }
    });
    foot
}
