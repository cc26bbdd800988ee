//! Sliding, drifting and rising, as swaps within pairs of neighbors.
//!
//! The even pairs along an axis go, and then the odd ones, in an order drawn for each layer. So no
//! cell is in two pairs at once, no amount ever changes, and neither direction comes first.

use super::Step;
use super::dice::Roll;
use super::tiles::{Kind, Tile, Tiles};
use super::words::{self, Words, ahead, band, behind, far_face};
use crate::base::threads;
use crate::base::vector::{X, Y};
use crate::data::grid::Layout;
use crate::data::material::Phase;

/// One round of pairs.
#[derive(Clone, Copy)]
struct Pass {
    number: usize,
    axis: usize,
    /// Whether it takes the pairs of each layer that the dice did not put first.
    second: bool,
}

pub(super) fn run<const N: usize, const W: usize>(tiles: &mut Tiles<N, W>, step: &Step<N>) {
    let sideways = step.dice.axes::<N>().iter().flat_map(|&axis| [(axis, false), (axis, true)]);
    let has_gas = tiles.kinds[1..].iter().any(|kind| kind.phase == Phase::Gas);
    let upward = has_gas.then_some((Y, step.dice.step % 2 == 1));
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
    let searched = pairs.iter_mut().enumerate().filter(|(number, _)| busy[*number]);
    threads::for_each(step.shared, searched, |(number, pairs)| find_pairs(all, number, kinds, pass, step, pairs));
    let swapped = all.iter_mut().zip(&**pairs).enumerate().filter(|(number, _)| busy[*number]);
    let crossings =
        threads::map(step.shared, swapped, |(number, (tile, pairs))| (number, swap_within(tile, pairs, pass.axis)));
    let across = Layout::<N>::stride(pass.axis) * (Layout::<N>::EDGE as usize - 1);
    for (number, indices) in crossings {
        if let Some(Ok([tile, next])) = all[number].ahead[pass.axis].map(|next| all.get_disjoint_mut([number, next])) {
            for index in indices {
                tile.swap_across(index, next, index - across);
            }
        }
    }
}

/// Finds the cells of a tile that change places with the next along the axis, and the cells that could.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn find_pairs<const N: usize, const W: usize>(
    all: &[Tile<N, W>],
    number: usize,
    kinds: &[Kind],
    pass: Pass,
    step: &Step<N>,
    out: &mut [Words<W>; 2],
) {
    let [swaps, could] = out;
    let axis = pass.axis;
    let position = all[number].position;
    let ends = [End::new(all, Some(number)), End::new(all, all[number].ahead[axis])];
    swaps.fill(0);
    could.fill(0);
    let mut search = PairSearch { movers: [[0; W]; 2], open: [[0; W]; 2], next: [[0; W]; 2] };
    // A liquid takes the place of a lighter powder, but a powder does not. So powders have a round of their own.
    for powders_move in [false, true] {
        let is_in_round = |phase| (phase == Phase::Powder) == powders_move;
        let Some(heaviest) = (1..kinds.len()).rfind(|&kind| is_in_round(kinds[kind].phase)) else { continue };
        let mut lighter = [const { Lighter { cells: [0; W], under: [0; _] } }; 2];
        for (kind, &Kind { phase, spreads, .. }) in kinds[..=heaviest].iter().enumerate() {
            let may_move = kind > 0 && is_in_round(phase) && (axis != Y || phase == Phase::Gas);
            if may_move && search.find_movers(&ends, kind) {
                search.find_open(&ends, kinds, kind, axis, &lighter);
                let pairs = search.pair_up::<N>(axis);
                words::add(could, |at| pairs[at]);
                if phase == Phase::Gas && axis != Y {
                    let coins = step.dice.coins(Roll::Drifting(pass.number), position);
                    words::add(swaps, |at| if pairs[at] == 0 { 0 } else { pairs[at] & coins.drifting::<N>(at) });
                } else if spreads {
                    words::add(swaps, |at| pairs[at]);
                }
            }
            let gives_way = !(powders_move && phase == Phase::Powder);
            if axis != Y && kind < heaviest && gives_way {
                for end in 0..2 {
                    ends[end].add_to_lighter(kind, &mut lighter[end]);
                }
            }
        }
    }
    keep_pairs_in_turn::<N, W>(swaps, pass, position.0[Y], step);
}

/// Keeps the even or the odd pairs of each layer, whichever go in this pass.
#[inline(always)]
fn keep_pairs_in_turn<const N: usize, const W: usize>(swaps: &mut Words<W>, pass: Pass, chunk_y: i32, step: &Step<N>) {
    const EVEN_BITS: u64 = u64::MAX / 3;
    // A vertical pair starts at every cell of every other layer, so there the layers take turns at all and at nothing.
    let (even_cells, odd_first) = match pass.axis {
        X => (EVEN_BITS, step.dice.odd_first(pass.axis, chunk_y)),
        Y => (0, EVEN_BITS),
        _ => (u64::MAX >> 32, step.dice.odd_first(pass.axis, chunk_y)),
    };
    for (layer, words) in swaps.chunks_exact_mut(Layout::<N>::LAYER_WORDS).enumerate() {
        let takes_odd = (odd_first >> layer & 1) ^ u64::from(pass.second);
        let in_turn = even_cells ^ takes_odd.wrapping_neg();
        for word in words {
            *word &= in_turn;
        }
    }
}

/// The planes from which the pairs of one kind are found. They are cleared once, and then serve every kind.
struct PairSearch<const W: usize> {
    /// For each end, the cells of the kind that have not moved yet.
    movers: [Words<W>; 2],
    /// For each end, the cells that the kind can move into.
    open: [Words<W>; 2],
    /// For each cell of the first end, whether the next along the axis is open, and whether it is a mover.
    next: [Words<W>; 2],
}

impl<const W: usize> PairSearch<W> {
    /// Says whether either end has a mover.
    #[inline(always)]
    fn find_movers<const N: usize>(&mut self, ends: &[End<N, W>; 2], kind: usize) -> bool {
        ends[0].movers(kind, &mut self.movers[0]) | ends[1].movers(kind, &mut self.movers[1])
    }

    #[inline(always)]
    fn find_open<const N: usize>(
        &mut self,
        ends: &[End<N, W>; 2],
        kinds: &[Kind],
        kind: usize,
        axis: usize,
        lighter: &[Lighter<W>; 2],
    ) {
        for end in 0..2 {
            if kinds[kind].phase == Phase::Gas {
                ends[end].open_to_gas(kinds, kind, axis, &mut self.open[end]);
            } else {
                ends[end].ledges(&lighter[end], &mut self.open[end]);
            }
        }
    }

    /// The first cell of each pair of a mover and an open cell. No gas moves backward along y, which is down.
    #[inline(always)]
    fn pair_up<const N: usize>(&mut self, axis: usize) -> &Words<W> {
        let Self { movers: [movers, movers_beyond], open: [open, open_beyond], next: [next_open, next_moves] } = self;
        ahead::<N, W>(next_open, open, open_beyond, axis);
        ahead::<N, W>(next_moves, movers, movers_beyond, axis);
        let backward = if axis == Y { 0 } else { u64::MAX };
        // This plane has been read, so it can hold the answer.
        let pairs = open_beyond;
        words::set(pairs, |at| (movers[at] & next_open[at]) | (open[at] & next_moves[at] & backward));
        pairs
    }
}

/// The tile at one end of the pairs, and the tile under it. A missing tile is closed and empty.
struct End<'t, 'a, const N: usize, const W: usize> {
    tile: Option<&'t Tile<'a, N, W>>,
    under: Option<&'t Tile<'a, N, W>>,
}

/// The cells that are lighter than the kind in hand, in a tile and in the layer under it.
struct Lighter<const W: usize> {
    cells: Words<W>,
    under: [u64; Layout::<3>::LAYER_WORDS],
}

impl<'t, 'a, const N: usize, const W: usize> End<'t, 'a, N, W> {
    const LAYER: usize = Layout::<N>::LAYER_WORDS;

    #[inline(always)]
    fn new(all: &'t [Tile<'a, N, W>], number: Option<usize>) -> Self {
        let tile = number.map(|number| &all[number]);
        Self { tile, under: tile.and_then(|tile| tile.below).map(|below| &all[below]) }
    }

    #[inline(always)]
    fn plane(&self, kind: usize) -> &Words<W> {
        self.tile.map_or(&[0; W], |tile| &tile.planes[kind])
    }

    #[inline(always)]
    fn moved_in(tile: Option<&'t Tile<'a, N, W>>) -> &'t Words<W> {
        tile.map_or(&[0; W], |tile| tile.moved)
    }

    /// Sets `out` to the cells of a kind that have not moved yet, and says whether there are any.
    #[inline(always)]
    fn movers(&self, kind: usize, out: &mut Words<W>) -> bool {
        let plane = self.plane(kind);
        let moved = Self::moved_in(self.tile);
        words::set(out, |at| plane[at] & !moved[at]);
        words::any::<W>(|at| out[at])
    }

    #[inline(always)]
    fn add_to_lighter(&self, kind: usize, lighter: &mut Lighter<W>) {
        let plane = self.plane(kind);
        words::add(&mut lighter.cells, |at| plane[at]);
        if let Some(under) = self.under {
            for at in 0..Self::LAYER {
                lighter.under[at] |= under.planes[kind][W - Self::LAYER + at];
            }
        }
    }

    /// A powder or a liquid slides into a lighter cell, if the cell below that is lighter too or has just moved.
    #[inline(always)]
    fn ledges(&self, Lighter { cells, under }: &Lighter<W>, out: &mut Words<W>) {
        let (moved, moved_under) = (Self::moved_in(self.tile), Self::moved_in(self.under));
        for at in 0..Self::LAYER {
            out[at] = cells[at] & (under[at] | moved_under[W - Self::LAYER + at]);
        }
        for at in Self::LAYER..W {
            out[at] = cells[at] & (cells[at - Self::LAYER] | moved[at - Self::LAYER]);
        }
    }

    /// A gas drifts into air, and rises through air and heavier gases.
    #[inline(always)]
    fn open_to_gas(&self, kinds: &[Kind], kind: usize, axis: usize, out: &mut Words<W>) {
        *out = *self.plane(0);
        if axis == Y {
            for heavier in (kind + 1..kinds.len()).take_while(|&other| kinds[other].phase == Phase::Gas) {
                let plane = self.plane(heavier);
                words::add(out, |at| plane[at]);
            }
        }
    }
}

/// Swaps the pairs that are within a tile, and returns the cells whose partners are in the next tile.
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
    let [mut firsts, mut scratch, mut shifted] = [[0; W]; 3];
    words::set(&mut firsts, |at| swaps[at] & !far_face::<N>(axis, at));
    for plane in &mut *tile.planes {
        swap_bits::<N, W>(plane, &firsts, axis, [&mut scratch, &mut shifted]);
    }
    let seconds = &mut shifted;
    behind::<N, W>(seconds, &firsts, &[0; W], axis);
    words::add(tile.moved, |at| firsts[at] | seconds[at]);
    tile.channels.swap(band(&firsts), Layout::<N>::stride(axis));
    tile.changed = true;

    let crossing = &mut scratch;
    words::set(crossing, |at| swaps[at] & !firsts[at]);
    band(crossing).trimmed().indices().collect()
}

/// Swaps the bit of each of `firsts` with the next along the axis, by flipping both where they differ. The last two
/// planes are room to work in.
#[inline(always)]
fn swap_bits<const N: usize, const W: usize>(
    plane: &mut Words<W>,
    firsts: &Words<W>,
    axis: usize,
    [differ, shifted]: [&mut Words<W>; 2],
) {
    ahead::<N, W>(shifted, plane, &[0; W], axis);
    words::set(differ, |at| (plane[at] ^ shifted[at]) & firsts[at]);
    behind::<N, W>(shifted, differ, &[0; W], axis);
    for at in 0..W {
        plane[at] ^= differ[at] | shifted[at];
    }
}
