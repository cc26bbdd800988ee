//! Grains that start to fall while they are wedged against grains at rest are held back. So sand runs through a hole at a
//! steady rate, and the column above the hole does not drop out as a plug.
//!
//! A row of slow grains is wedged if it has a grain at rest at one end, and another or a solid at the other end.

use super::legend::AIR;
use super::pace::Pace;
use super::tiles::Tiles;
use super::words::{self, Words, far_face};
use crate::base::vector::{X, horizontal_axes};
use crate::data::grid::Layout;
use crate::simulation::momentum::Momentum;

/// A word of a tile: the tile's number, and the word's.
type Place = (usize, usize);

/// Notes which tiles have grains at rest, and leaves in the first plane of each tile's pairs the grains that are held back.
pub(super) fn find_braked<const N: usize, const W: usize>(tiles: &mut Tiles<N, W>, momentum: &Momentum<N>, pace: Pace) {
    let Tiles { legend, all, pairs } = tiles;
    if legend.powder.is_none() {
        return;
    }
    for (tile, [_, resting]) in all.iter_mut().zip(&mut **pairs).filter(|(tile, _)| tile.has_movers) {
        *resting = *tile.plane(legend.powder);
        for fallers in momentum.fallers(tile.position) {
            resting[usize::from(fallers.word)] &= !fallers.cells;
        }
        tile.has_resting_grains = words::any::<W>(|at| resting[at]);
    }
    if all.iter().any(|tile| tile.has_resting_grains) {
        let mut rows = Rows::of(tiles, momentum, pace);
        for axis in horizontal_axes::<N>() {
            rows.wedge(tiles, axis);
        }
    }
}

/// The slow grains, in rows along one axis at a time.
struct Rows<const W: usize> {
    /// In the order of the tiles and their words, in which a row goes forward.
    slow: Vec<(Place, u64)>,
    /// For each tile that has slow grains, the number of its planes in `reached`.
    planes: Vec<Option<usize>>,
    /// The grains whose row starts at something firm, and those whose row starts at a grain.
    reached: Vec<[Words<W>; 2]>,
}

impl<const W: usize> Rows<W> {
    fn of<const N: usize>(tiles: &Tiles<N, W>, momentum: &Momentum<N>, pace: Pace) -> Self {
        let (mut slow, mut planes, mut count) = (Vec::new(), Vec::new(), 0);
        for (number, tile) in tiles.all.iter().enumerate() {
            let (powder, known) = (tile.plane(tiles.legend.powder), slow.len());
            for fallers in momentum.fallers(tile.position).iter().filter(|it| pace.is_slow(it)) {
                let place = (number, usize::from(fallers.word));
                let cells = fallers.cells & powder[place.1];
                match slow.last_mut() {
                    Some((last, others)) if *last == place => *others |= cells,
                    _ => slow.extend((cells != 0).then_some((place, cells))),
                }
            }
            planes.push((slow.len() > known).then_some(count));
            count += usize::from(slow.len() > known);
        }
        Self { slow, planes, reached: vec![[[0; W]; 2]; count] }
    }

    /// Goes forward along the rows to find what each starts at, and then back from the ends of those that are wedged.
    fn wedge<const N: usize>(&mut self, Tiles { legend, all, pairs }: &mut Tiles<N, W>, axis: usize) {
        let Self { slow, planes, reached } = self;
        let mut behind = vec![None; all.len()];
        for (number, next) in all.iter().enumerate().filter_map(|(number, tile)| Some((number, tile.ahead[axis]?))) {
            behind[next] = Some(number);
        }
        // The cells that are firm, and those of them that are grains. Where there is no tile there is a wall.
        let ends = |place: Option<Place>| {
            let Some((number, at)) = place else { return [u64::MAX, 0] };
            let tile = &all[number];
            let resting = if tile.has_resting_grains { pairs[number][1][at] } else { 0 };
            let fluids = [legend.powder, legend.liquid, legend.gas].map(|plane| tile.plane(plane)[at]);
            [!(tile.planes[AIR][at] | fluids[0] | fluids[1] | fluids[2]) | resting, resting]
        };
        let known = |reached: &[[Words<W>; 2]], place: Option<Place>, plane: usize| {
            place.and_then(|(number, at)| Some(reached[planes[number]?][plane][at])).unwrap_or(0)
        };
        let (forward, back) = (Along::<N> { axis, toward: 1 }, Along::<N> { axis, toward: -1 });
        for &((number, at), cells) in &*slow {
            let before = back.next_word((number, at), behind[number]);
            let (own, others) = (ends(Some((number, at))), ends(before));
            let rows =
                [0, 1].map(|it| forward.fill(forward.shift(own[it], others[it] | known(reached, before, it)), cells));
            if let Some(planes) = planes[number] {
                [reached[planes][0][at], reached[planes][1][at]] = rows;
            }
        }
        for &((number, at), cells) in slow.iter().rev() {
            let Some(own_planes) = planes[number] else { continue };
            let [from_firm, from_grain] = [0, 1].map(|it| reached[own_planes][it][at]);
            if from_firm != 0 {
                let after = forward.next_word((number, at), all[number].ahead[axis]);
                let (own, others) = (ends(Some((number, at))), ends(after));
                // The first plane of the words that have been passed holds what is wedged.
                let last = (from_firm & back.shift(own[1], others[1] | known(reached, after, 0)))
                    | (from_grain & back.shift(own[0], others[0]));
                reached[own_planes][0][at] = back.fill(last, cells);
            }
        }
        for &((number, at), _) in &*slow {
            let wedged = known(reached, Some((number, at)), 0);
            if wedged != 0 {
                if !std::mem::replace(&mut all[number].has_braked_grains, true) {
                    pairs[number][0] = [0; W];
                }
                pairs[number][0][at] |= wedged;
            }
        }
    }
}

/// One way along a horizontal axis.
#[derive(Clone, Copy)]
struct Along<const N: usize> {
    axis: usize,
    toward: i32,
}

impl<const N: usize> Along<N> {
    /// The word in which a row goes on. `beyond` is the next tile.
    #[inline(always)]
    fn next_word(self, (number, at): Place, beyond: Option<usize>) -> Option<Place> {
        let layer = Layout::<N>::LAYER_WORDS;
        if self.axis == X {
            return Some((beyond?, at));
        }
        let along = (at % layer).wrapping_add_signed(self.toward as isize);
        Some((if along < layer { number } else { beyond? }, at - at % layer + along % layer))
    }

    /// Moves the cells of a word on by one. `before` is the word that its rows come from.
    #[inline(always)]
    fn shift(self, own: u64, before: u64) -> u64 {
        let (face, last) = (far_face::<N>(X, 0), Layout::<N>::EDGE - 1);
        match (self.axis, self.toward > 0) {
            (X, true) => (own & !face) << 1 | (before & face) >> last,
            (X, false) => (own >> 1 & !face) | (before << last & face),
            (_, true) => own << 32 | before >> 32,
            (_, false) => own >> 32 | before << 32,
        }
    }

    /// The `cells` of a word that follow any of `starts` in an unbroken row, with those.
    #[inline(always)]
    fn fill(self, starts: u64, cells: u64) -> u64 {
        let (mut all, mut front) = (0, starts & cells);
        while front != 0 {
            all |= front;
            front = self.shift(front, 0) & cells;
        }
        all
    }
}
