//! One move of a piece, and where that takes a point which is in its way.

use crate::base::vector::{IVector, Vector};
use crate::base::{limits, math};
use crate::data::grid::{CellSet, Frame, Probe};
use crate::data::material::MaterialFilter;
use crate::simulation::piece::{Piece, Transform};

/// A wall that goes no further than this passes over no cell's center.
const LONGEST_STEP: f64 = 0.95;
/// A point is followed toward a piece in steps this long.
const FINE_STEP: f64 = 0.25;
/// A piece that goes further than this in one move has been put somewhere else, and has passed nothing on the way.
const LONGEST_MOVE: f64 = 2.0 * limits::TUMBLING_CELLS_PER_TICK;

pub(crate) struct Stroke<'a, const N: usize> {
    /// As it is at the end.
    pub piece: &'a Piece<N>,
    from: Option<Frame<N>>,
    pub to: Frame<N>,
    /// Its imprint at the start, if it has moved.
    pub first_imprint: Option<&'a CellSet<N>>,
    /// The terrain's cells that it has filled at any moment.
    pub cells: CellSet<N>,
}

impl<'a, const N: usize> Stroke<'a, N> {
    /// That of a piece which is where it is, with this imprint.
    pub fn standing(piece: &'a Piece<N>, imprint: &CellSet<N>) -> Self {
        Self { piece, from: None, first_imprint: None, to: piece.movement.filled_frame(), cells: imprint.clone() }
    }

    /// That of a piece whose center has come from `start`. `imprints` are those at the start and at the end. The cells
    /// between the two matter only where something `flows`.
    pub fn moving(piece: &'a Piece<N>, start: Transform<N>, imprints: [&'a CellSet<N>; 2], flows: bool) -> Self {
        let mut stroke = Self::standing(piece, imprints[1]);
        let end = piece.filled_transform();
        let distance = start.distance(&end, piece.cells.radius_about(piece.cells.center));
        if distance > LONGEST_MOVE {
            return stroke;
        }
        let frame_at = |at: Transform<N>| Frame::turned(piece.cells.center, at.position, at.rotation);
        (stroke.from, stroke.first_imprint) = (Some(frame_at(start)), Some(imprints[0]));
        stroke.cells.unite(imprints[0]);
        let steps = if flows { math::ceil(distance / LONGEST_STEP) } else { 1 };
        for step in 1..steps {
            let between =
                piece.cells.footprint.imprint(&frame_at(start.lerp(&end, f64::from(step) / f64::from(steps))));
            stroke.cells.unite(&between);
        }
        stroke
    }

    pub fn has_moved(&self) -> bool {
        self.from.is_some()
    }

    /// Where the piece has pushed a point: up against its face. It is `None` if the piece has not met the point, or
    /// had it inside from the start.
    pub fn pushed(&self, point: Vector<N>) -> Option<Vector<N>> {
        let clear = self.stop_between(self.from?.inner(point), self.to.inner(point))?;
        clear.map(|point| self.to.outer(point))
    }

    /// Where a point is that has gone along with the piece.
    pub fn carried(&self, point: Vector<N>) -> Vector<N> {
        self.from.map_or(point, |from| self.to.outer(from.inner(point)))
    }

    /// Whether the piece has no wall between a point before its move and another after it.
    pub fn keeps_its_side(&self, before: Vector<N>, after: Vector<N>) -> bool {
        self.stop_between(self.from.unwrap_or(self.to).inner(before), self.to.inner(after)).is_none()
    }

    /// `None` if there is no cell of the piece between two points of its grid, or else the last point before that.
    fn stop_between(&self, start: Vector<N>, end: Vector<N>) -> Option<Option<Vector<N>>> {
        let grid = &self.piece.cells.grid;
        let mut solid = Probe::new(grid, &MaterialFilter::SOLID);
        let mut is_solid = |cell| grid.region().contains(cell) && solid.has(cell);
        let steps = math::ceil(start.distance(end) / FINE_STEP).max(1);
        let at = |step: i32| start.lerp(end, f64::from(step) / f64::from(steps));
        let first_solid = (0..steps + 1).position(|step| is_solid(at(step).floor()))? as i32;
        Some((first_solid > 0).then(|| at(first_solid - 1)))
    }

    /// By how many cells the piece's imprint has moved as a whole.
    pub fn step(&self) -> IVector<N> {
        let middle = self.piece.cells.center.floor();
        self.from.map_or(IVector::ZERO, |from| self.to.outer_cell(middle) - from.outer_cell(middle))
    }
}
