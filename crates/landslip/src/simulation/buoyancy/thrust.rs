//! The push of liquid that stands on one side of a piece only.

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
pub(super) fn each<const N: usize>(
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
            let mut beyond = (0..Layout::<N>::EDGE - 3).map(|far| point.floor() + way * far);
            let past = beyond.find(|&cell| cells.at(cell) != Filling::Piece);
            if past.is_some_and(|cell| is_open_air(&mut cells, cell)) {
                visit(Vector::along(axis, face[axis] * (head - point[Y]) * liquid.density.min(1e9)), point);
            }
        }
    }
}

/// Whether a cell is air, and not just a gap in a crowd that floats.
fn is_open_air<const N: usize>(cells: &mut Fillings<N>, cell: IVector<N>) -> bool {
    let mut under = (0..Layout::<N>::EDGE - 3).map(|down| cells.at(cell - IVector::vertical(down)));
    under.next() == Some(Filling::Air)
        && (under.find(|&it| it != Filling::Air) != Some(Filling::Piece)
            || !matches!(under.find(|&it| it != Filling::Air && it != Filling::Piece), Some(Filling::Liquid(_))))
}
