//! What displacement leaves out: liquid that stands on one side of a piece only, and liquid that is shut in under it.

use super::Waters;
use crate::base::vector::{IVector, Vector, Y, horizontal_axes};
use crate::data::grid::{Grid, Layout};
use crate::simulation::filling::{Filling, Fillings};
use crate::simulation::piece::Feeler;

/// Liquid that stands no more than this many cells higher on one side is taken for a wave.
const HIGHEST_WAVE: f64 = 3.0;

/// The sideways forces on a piece that holds liquid back, each as a mass and with the point where it acts.
///
/// Pressure from all sides would cancel out. So the thrust is the pressure that is lacking where the piece is dry.
pub(super) fn each_thrust<const N: usize>(
    grid: &Grid<N>,
    waters: &Waters<N>,
    feelers: impl Iterator<Item = Feeler<N>> + Clone,
    mut visit: impl FnMut(Vector<N>, Vector<N>),
) {
    let Some(liquid) = waters.levels.last() else { return };
    for axis in horizontal_axes::<N>() {
        let [low, high] = waters.sides[axis];
        let (toward, head, tail) = if low > high { (1, low, high) } else { (-1, high, low) };
        if head <= tail + HIGHEST_WAVE {
            continue;
        }
        let (mut cells, way) = (Fillings::of(grid), IVector::along(axis, toward));
        let is_in_lee = |it: &Feeler<N>| it.face[axis] * f64::from(toward) > 0.0 && (tail..head).contains(&it.point[Y]);
        for Feeler { point, face } in feelers.clone().filter(is_in_lee) {
            // The first piece of a dam passes the thrust on to the others.
            let mut beyond = (0..Layout::<N>::EDGE - 3).map(|far| cells.at(point.floor() + way * far));
            if beyond.find(|&it| it != Filling::Piece) == Some(Filling::Air) {
                visit(Vector::along(axis, face[axis] * (head - point[Y]) * liquid.density.min(1e9)), point);
            }
        }
    }
}

/// Whether most of a piece's underside has liquid against it.
pub(super) fn lies_on_liquid<const N: usize>(grid: &Grid<N>, feelers: impl Iterator<Item = Feeler<N>>) -> bool {
    let mut cells = Fillings::of(grid);
    let vote = |Feeler { point, face }: Feeler<N>| match cells.at(point.floor()) {
        Filling::Liquid(_) => -face[Y],
        Filling::Piece => 0.0,
        Filling::Air | Filling::Powder(_) | Filling::Wall => face[Y],
    };
    feelers.filter(|it| it.face[Y] < 0.0).map(vote).sum::<f64>() > 0.0
}
