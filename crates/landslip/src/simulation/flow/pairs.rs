//! Sliding, drifting and rising, as swaps within pairs of neighbors.
//!
//! The even pairs along an axis go, and then the odd ones, in an order drawn for each layer. So no
//! cell is in two pairs at once, no amount ever changes, and neither direction comes first.

use super::Step;
use super::dice::Purpose;
use super::tiles::{Kind, Tile, Tiles};
use super::words::{self, Words, ahead, band, behind, far_face};
use crate::base::threads;
use crate::base::vector::Y;
use crate::data::grid::Layout;
use crate::data::material::Phase;

/// One round of pairs.
#[derive(Clone, Copy)]
struct Pass {
    number: usize,
    axis: usize,
    second: bool,
}

pub(super) fn run<const N: usize, const W: usize>(tiles: &mut Tiles<N, W>, step: &Step<N>) {
    let sideways = step.dice.axes::<N>().iter().flat_map(|&axis| [(axis, false), (axis, true)]);
    let has_gas = tiles.kinds[1..].iter().any(|kind| kind.phase == Phase::Gas);
    let upward = has_gas.then_some((1, step.dice.step % 2 == 1));
    for (number, (axis, second)) in sideways.chain(upward).enumerate() {
        swap_pairs(tiles, Pass { number, axis, second }, step);
    }
}

fn swap_pairs<const N: usize, const W: usize>(tiles: &mut Tiles<N, W>, pass: Pass, step: &Step<N>) {
    let Tiles { kinds, all, pairs } = tiles;
    let busy: Vec<bool> = all
        .iter()
        .map(|tile| tile.has_movers || tile.ahead[pass.axis].is_some_and(|next| all[next].has_movers))
        .collect();
    let wanted = pairs.iter_mut().enumerate().filter(|(number, _)| busy[*number]);
    threads::for_each(step.shared, wanted, |(number, pairs)| find_pairs(all, number, kinds, pass, step, pairs));
    let wanted = all.iter_mut().zip(&**pairs).enumerate().filter(|(number, _)| busy[*number]);
    let crossings =
        threads::map(step.shared, wanted, |(number, (tile, pairs))| (number, swap_within(tile, pairs, pass.axis)));
    let across = Layout::<N>::stride(pass.axis) * (Layout::<N>::EDGE as usize - 1);
    for (number, indices) in crossings {
        if let Some(Ok([tile, next])) = all[number].ahead[pass.axis].map(|next| all.get_disjoint_mut([number, next])) {
            indices.into_iter().for_each(|index| tile.swap_across(index, next, index - across));
        }
    }
}

/// The tile at one end of the pairs, and the one under it. One that is missing is closed and empty.
struct End<'t, 'a, const N: usize, const W: usize>([Option<&'t Tile<'a, N, W>>; 2]);

/// The cells of a tile that are lighter than the material in hand, and those of the layer under it.
struct Lighter<const W: usize> {
    cells: Words<W>,
    under: [u64; Layout::<3>::LAYER_WORDS],
}

impl<const N: usize, const W: usize> End<'_, '_, N, W> {
    const LAYER: usize = Layout::<N>::LAYER_WORDS;

    #[inline(always)]
    fn plane(&self, kind: usize) -> &Words<W> {
        self.0[0].map_or(&[0; W], |tile| &tile.planes[kind])
    }

    #[inline(always)]
    fn moved(&self, tile: usize) -> &Words<W> {
        self.0[tile].map_or(&[0; W], |tile| tile.moved)
    }

    /// Sets `out` to the cells of a kind that have not moved yet, and says whether there are any.
    #[inline(always)]
    fn movers(&self, kind: usize, out: &mut Words<W>) -> bool {
        let (plane, moved) = (self.plane(kind), self.moved(0));
        words::set(out, |at| plane[at] & !moved[at]);
        words::any::<W>(|at| out[at])
    }

    #[inline(always)]
    fn add(&self, kind: usize, lighter: &mut Lighter<W>) {
        let plane = self.plane(kind);
        words::add(&mut lighter.cells, |at| plane[at]);
        if let Some(under) = self.0[1] {
            (0..Self::LAYER).for_each(|at| lighter.under[at] |= under.planes[kind][W - Self::LAYER + at]);
        }
    }

    /// A powder or a liquid slides into a lighter cell that has another below it, or one on the move.
    #[inline(always)]
    fn ledges(&self, lighter: &Lighter<W>, out: &mut Words<W>) {
        let (moved, moved_under, Lighter { cells, under }) = (self.moved(0), self.moved(1), lighter);
        (0..Self::LAYER).for_each(|at| out[at] = cells[at] & (under[at] | moved_under[W - Self::LAYER + at]));
        (Self::LAYER..W).for_each(|at| out[at] = cells[at] & (cells[at - Self::LAYER] | moved[at - Self::LAYER]));
    }

    /// A gas drifts into air, and rises through air and heavier gases.
    #[inline(always)]
    fn open_to_gas(&self, kinds: &[Kind], kind: usize, axis: usize, out: &mut Words<W>) {
        *out = *self.plane(0);
        for heavier in (kind + 1..kinds.len()).take_while(|&other| axis == Y && kinds[other].phase == Phase::Gas) {
            let plane = self.plane(heavier);
            words::add(out, |at| plane[at]);
        }
    }
}

/// Finds the cells of a tile that change places with the next along the axis, and those that could.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn find_pairs<const N: usize, const W: usize>(
    all: &[Tile<N, W>],
    number: usize,
    kinds: &[Kind],
    pass: Pass,
    step: &Step<N>,
    out: &mut [Words<W>; 2],
) {
    let end = |tile: Option<usize>| End([tile, tile.and_then(|it| all[it].below)].map(|it| Some(&all[it?])));
    let (axis, position, [swaps, could]) = (pass.axis, all[number].position, out);
    let ends = [end(Some(number)), end(all[number].ahead[axis])];
    swaps.fill(0);
    could.fill(0);
    let [mut movers, mut open, mut next] = [[[0; W]; 2]; 3];
    // A liquid takes the place of a lighter powder, but a powder does not. So each has its own sum.
    for phases in [[Phase::Gas, Phase::Liquid], [Phase::Powder; 2]] {
        let Some(last) = (1..kinds.len()).rfind(|&kind| phases.contains(&kinds[kind].phase)) else { continue };
        let mut lighter = [const { Lighter { cells: [0; W], under: [0; _] } }; 2];
        for (kind, &Kind { phase, spreads, .. }) in kinds[..=last].iter().enumerate() {
            let may_move = kind > 0 && phases.contains(&phase) && (axis != Y || phase == Phase::Gas);
            if may_move && ends[0].movers(kind, &mut movers[0]) | ends[1].movers(kind, &mut movers[1]) {
                for end in 0..2 {
                    match phase {
                        Phase::Gas => ends[end].open_to_gas(kinds, kind, axis, &mut open[end]),
                        _ => ends[end].ledges(&lighter[end], &mut open[end]),
                    }
                }
                let ([open_next, movers_next], backward) = (&mut next, if axis == Y { 0 } else { u64::MAX });
                ahead::<N, W>(open_next, &open[0], &open[1], axis);
                ahead::<N, W>(movers_next, &movers[0], &movers[1], axis);
                let [here, pairs] = &mut open;
                words::set(pairs, |at| movers[0][at] & open_next[at] | here[at] & movers_next[at] & backward);
                words::add(could, |at| pairs[at]);
                if phase == Phase::Gas && axis != Y {
                    let coins = step.dice.coins(Purpose::Drifting(pass.number), position);
                    words::add(swaps, |at| if pairs[at] == 0 { 0 } else { pairs[at] & coins.drifting::<N>(at) });
                } else if spreads {
                    words::add(swaps, |at| pairs[at]);
                }
            }
            if axis != Y && kind < last && (phase, phases[0]) != (Phase::Powder, Phase::Powder) {
                (0..2).for_each(|end| ends[end].add(kind, &mut lighter[end]));
            }
        }
    }
    let odd_layers = if axis == Y { u64::MAX / 3 } else { step.dice.odd_first(axis, position.0[Y]) };
    let even = [u64::MAX / 3, 0, u64::MAX >> 32][axis];
    for (layer, words) in swaps.chunks_exact_mut(Layout::<N>::LAYER_WORDS).enumerate() {
        let in_turn = even ^ 0u64.wrapping_sub(odd_layers >> layer & 1 ^ u64::from(pass.second));
        words.iter_mut().for_each(|word| *word &= in_turn);
    }
}

/// Swaps the pairs that are within a tile, and returns the cells whose partners are in the next.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn swap_within<const N: usize, const W: usize>(
    tile: &mut Tile<N, W>,
    pairs: &[Words<W>; 2],
    axis: usize,
) -> Vec<usize> {
    let [swaps, could] = pairs;
    words::add(tile.restless, |at| could[at]);
    if !words::any::<W>(|at| swaps[at]) {
        return Vec::new();
    }
    let [mut inner, mut differ, mut shifted] = [[0; W]; 3];
    words::set(&mut inner, |at| swaps[at] & !far_face::<N>(axis, at));
    for plane in &mut *tile.planes {
        ahead::<N, W>(&mut shifted, plane, &[0; W], axis);
        words::set(&mut differ, |at| (plane[at] ^ shifted[at]) & inner[at]);
        behind::<N, W>(&mut shifted, &differ, &[0; W], axis);
        (0..W).for_each(|at| plane[at] ^= differ[at] | shifted[at]);
    }
    behind::<N, W>(&mut shifted, &inner, &[0; W], axis);
    words::add(tile.moved, |at| inner[at] | shifted[at]);
    tile.channels.swap(band(&inner), Layout::<N>::stride(axis));
    tile.changed = true;
    words::set(&mut differ, |at| swaps[at] ^ inner[at]);
    band(&differ).trimmed().indices().collect()
}
