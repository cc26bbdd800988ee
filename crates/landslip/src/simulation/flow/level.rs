//! Running and pressure: a body of liquid moves its highest cells to the lowest places in reach.
//!
//! Every such move is downward, so a body always comes to rest, and is then level to one cell.

use super::Step;
use super::dice::Roll;
use crate::base::math;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Region, lowest_first};
use crate::data::material::Phase;
use crate::operations::edit::Store;
use crate::operations::ledger::Removal;

/// How many cells a liquid runs along the ground in one step.
pub(super) const RUN: i32 = 6;

/// The signs by which [`first`] orders cells, by height and by distance.
const LOWEST_AND_NEAREST: [i64; 2] = [1, 1];

/// Which of the top cells go first.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Nearest = 1,
    /// So that a thin sheet drains whole.
    Furthest = -1,
}

/// A cell of liquid, and where it goes.
pub(super) type Transfer<const N: usize> = (IVector<N>, IVector<N>);

/// The places that a liquid can run to from a cell at its edge: through more of itself, along the
/// ground and down its steps, and over a brink. A drop right beside the cell is left to sliding.
#[inline]
pub(super) fn run_out<const N: usize>(
    mut cell: IVector<N>,
    way: IVector<N>,
    terrain: &Region<N>,
    is_open: impl Fn(IVector<N>) -> bool,
    is_same: impl Fn(IVector<N>) -> bool,
    mut place: impl FnMut(IVector<N>),
) {
    let mut on_ground = false;
    for _ in 0..RUN {
        if !terrain.contains(cell) {
            return;
        }
        cell += way;
        let below = cell - IVector::UP;
        if !is_open(cell) {
            if !on_ground && is_same(cell) {
                continue;
            }
            return;
        }
        if is_open(below) {
            let is_brink = is_open(below - IVector::UP);
            if is_brink {
                if on_ground {
                    place(below);
                }
                return;
            }
            cell = below;
        }
        place(cell);
        on_ground = true;
    }
}

/// Pairs a body's top cells with lower places. Each top has to be above some place, and each place below
/// some top.
///
/// Half of the top cells go in a step. The nearest places are filled first.
pub(super) fn plan<const N: usize>(
    tops: impl Iterator<Item = IVector<N>> + Clone,
    places: impl Iterator<Item = IVector<N>>,
    source: Source,
    step: &Step<N>,
) -> Vec<Transfer<N>> {
    let (count, middle) = count_and_middle(tops.clone());
    let to = first(places, count.div_ceil(2), middle, LOWEST_AND_NEAREST, step);
    let (count, middle) = count_and_middle(to.iter().copied());
    let from = first(tops, count, middle, [-1, source as i64], step);
    from.into_iter().zip(to).take_while(|(from, to)| from[Y] > to[Y]).collect()
}

fn count_and_middle<const N: usize>(cells: impl Iterator<Item = IVector<N>>) -> (usize, Vector<N>) {
    let add = |(count, sum): (usize, [i64; N]), cell: IVector<N>| {
        (count + 1, math::each(|axis| sum[axis] + i64::from(cell[axis])))
    };
    let (count, sum) = cells.fold((0, [0; N]), add);
    (count, Vector::from_fn(|axis| sum[axis] as f64 / count as f64))
}

/// The first `count` distinct cells by height and then by distance from `middle`, each times its
/// sign. Ties go by chance, so that neither side is favored.
///
/// A splash in a lake wants a few cells of a whole surface, so most are dropped at a glance.
fn first<const N: usize>(
    cells: impl Iterator<Item = IVector<N>>,
    count: usize,
    middle: Vector<N>,
    signs: [i64; 2],
    step: &Step<N>,
) -> Vec<IVector<N>> {
    let random = step.dice.stream(Roll::Levelling);
    let keep_best = |best: &mut Vec<_>| {
        best.sort_unstable();
        best.dedup();
        best.truncate(count);
    };
    let mut best = Vec::new();
    let mut worst = (i64::MAX, i64::MAX);
    // The cells come from a `flat_map`, which `for_each` drives faster than `for` does.
    cells.for_each(|cell| {
        let gap = (cell.as_f64() - middle).horizontal();
        let rank = (signs[0] * i64::from(cell[Y]), signs[1] * gap.length_squared().to_bits() as i64);
        if rank <= worst {
            best.push((rank, random.at(cell).next(), cell));
            if best.len() > 2 * count + 32 {
                keep_best(&mut best);
                if best.len() == count
                    && let Some(&(rank, ..)) = best.last()
                {
                    worst = rank;
                }
            }
        }
    });
    keep_best(&mut best);
    best.into_iter().map(|(.., cell)| cell).collect()
}

/// Makes the transfers of every body, each unless an earlier transfer has taken its cells. What goes
/// past an open side is removed.
pub(super) fn carry_out<const N: usize>(
    store: &mut Store<N>,
    mut transfers: Vec<(Transfer<N>, u8)>,
    step: &Step<N>,
    mut changed: impl FnMut(IVector<N>),
) {
    transfers.sort_unstable_by_key(|((from, _), _)| lowest_first(*from));
    for ((from, to), liquid) in transfers {
        let (moving, displaced) = (store.grid.packed(from), store.grid.packed(to));
        if moving.byte != liquid || !step.rules.gives_way(displaced.byte, liquid) {
            continue;
        }
        for (cell, contents) in [(to, moving), (from, displaced)] {
            if let Some(side) = step.flight.side_passed(&Region::of_cell(cell)) {
                store.accounts.remove_cell(Removal::left(side), cell, moving);
            } else {
                store.grid.put(cell, step.rules.phase(contents.byte).unwrap_or(Phase::Gas), contents);
                changed(cell);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::grid::Space;
    use crate::data::material::Materials;
    use crate::data::settings::Settings;
    use crate::simulation::flight::Flight;
    use crate::simulation::flow::dice::Dice;
    use crate::simulation::flow::rules::Rules;

    /// The first `count` of `cells`, when each comes so often that [`first`] prunes its list before the next. The
    /// twin's scenes seldom get there.
    fn first_of_repeated(cells: &[[i32; 2]], count: usize) -> Vec<[i32; 2]> {
        let settings = Settings::default();
        let rules = Rules::new(&Materials::default(), &settings);
        let flight = Flight::new(&settings, &Space::CELLS, Region::of_size([8, 8]));
        let step = Step::new(&rules, Dice::new(0, 0), &flight, None);
        let repeated = cells.iter().flat_map(|&cell| [Vector(cell); 100]);
        first(repeated, count, Vector::ZERO, LOWEST_AND_NEAREST, &step).into_iter().map(Into::into).collect()
    }

    #[test]
    fn repeated_cells_crowd_out_no_others() {
        assert_eq!(first_of_repeated(&[[0, 0], [0, 1], [0, 2], [0, 3]], 3), [[0, 0], [0, 1], [0, 2]]);
    }

    #[test]
    fn a_tie_goes_the_same_way_whichever_cell_comes_first() {
        assert_eq!(first_of_repeated(&[[-1, 0], [1, 0]], 1), first_of_repeated(&[[1, 0], [-1, 0]], 1));
    }
}
