//! Where a tumbling piece touches the terrain or another piece.

use serde::{Deserialize, Serialize};

use super::transform::{Transform, is_within_reach};
use crate::base::math;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::Frame;
use crate::data::id::DebrisId;
use crate::operations::skin::FEATURE_RADIUS;

/// The most points in a manifold.
pub(crate) const MOST_POINTS: usize = 24;

/// The few points that stand for all of a piece's contact with one other thing. They are kept from tick to tick, to
/// warm-start the solver, and are not looked for again while the two hardly move against each other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifold<const N: usize> {
    /// `None` for the terrain and its walls.
    pub other: Option<DebrisId>,
    /// Where the smaller of the two was in the larger's grid when the points were found.
    pub found_at: Transform<N>,
    /// A hash of the cells that they were found from.
    pub found_from: u64,
    /// How far apart the two were then at least, or zero if that is not known.
    pub clearance: f64,
    pub points: Vec<ContactPoint<N>>,
    /// The moment against rolling that it gave the piece in the last substep. Only those in a pile give any.
    pub rolling_impulse: Vector<3>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ContactPoint<const N: usize> {
    /// A point of each, in its own grid, that is a feature's radius under its surface. A corner rolls about that.
    pub in_piece: Vector<N>,
    pub in_other: Vector<N>,
    /// The unit vector out of the other, in the other's grid.
    pub normal: Vector<N>,
    /// The terrain's cell that is touched. A wall or a piece has none.
    pub ground: Option<IVector<N>>,
    pub friction: f64,
    pub restitution: f64,
    /// What the point gave the piece in the last substep.
    pub normal_impulse: f64,
    pub friction_impulse: Vector<N>,
}

impl<const N: usize> ContactPoint<N> {
    /// The point of each surface, and the normal, in the terrain's cell space.
    #[inline(always)]
    pub fn placed(&self, piece: &Frame<N>, other: &Frame<N>) -> ([Vector<N>; 2], Vector<N>) {
        let normal = other.outer_vector(self.normal);
        let rim = normal * FEATURE_RADIUS;
        ([piece.outer(self.in_piece) - rim, other.outer(self.in_other) + rim], normal)
    }

    /// How far apart the two surfaces are.
    #[inline]
    pub fn gap(&self, piece: &Frame<N>, other: &Frame<N>) -> f64 {
        let ([on_piece, on_other], normal) = self.placed(piece, other);
        normal.dot(on_piece - on_other)
    }
}

impl<const N: usize> Manifold<N> {
    /// Whether a manifold that was read is one that a piece could have had.
    pub(super) fn is_possible(&self) -> bool {
        self.points.len() <= MOST_POINTS
            && (0.0..=1e100).contains(&self.clearance)
            && math::are_moderate(&self.rolling_impulse[..])
            && self.found_at.rotation.is_normalized()
            && self.points.iter().all(|point| {
                is_within_reach(point.in_piece)
                    && is_within_reach(point.in_other)
                    && (point.normal.length() - 1.0).abs() < 1e-3
                    && point.ground.is_none_or(|cell| is_within_reach(cell.as_f64()))
                    && (0.0..=1e6).contains(&point.friction)
                    && (0.0..=1.0).contains(&point.restitution)
                    && (0.0..=1e100).contains(&point.normal_impulse)
                    && point.friction_impulse.iter().all(|part| part.abs() <= 1e100)
            })
    }
}
