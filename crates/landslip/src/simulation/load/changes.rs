//! Which changes call for a structure to be judged again.

use super::{Site, Watch};
use crate::base::vector::{X, Y};
use crate::data::grid::{Band, Bits, Bookmark, Chunk, ChunkPos, Layout, difference, kernels};
use crate::data::material::{MaterialFilter, Phase};
use crate::operations::edit::Store;
use crate::operations::statics::{FrozenChunk, Ground, Press, Setting, block};

/// Weight that comes or goes matters once it is a cell for this many of a block's solid ones.
const SOLIDS_PER_CHANGE: u16 = 8;

/// What matters of the difference between a chunk and how it was last seen.
struct Change {
    blocks: u64,
    /// The layers in which solid cells were taken away, if that is all that has happened.
    only_dug: Option<std::ops::Range<usize>>,
}

impl<const N: usize> Watch<N> {
    /// Brings `seen` up to date with the solid cells, and in a tick of weighing with all of them.
    pub(super) fn notice_cells(&mut self, is_weighing: bool, site: Site<N>) {
        let mut bookmark = if is_weighing { self.all_checked } else { self.solids_checked };
        let suspects = self.suspects(&mut bookmark, site);
        self.solids_checked = bookmark;
        if is_weighing {
            self.all_checked = bookmark;
        }
        let changes: Vec<_> =
            suspects.into_iter().filter_map(|it| Some((it, self.change(it, is_weighing, site)?))).collect();
        for &(chunk, _) in &changes {
            self.seen.set(chunk, Some(FrozenChunk::of(site.store, chunk)));
        }
        let mut ground = Ground::new(&self.seen, &self.start, &self.setting);
        let mut is_harmless = |chunk: ChunkPos<N>, change: &Change| {
            change.only_dug.clone().is_some_and(|layers| {
                ground.encloses(kernels::ones(change.blocks).map(|number| block::block_at(chunk, number)))
                    && !has_long_ceiling(chunk, layers, site.store, &self.setting)
            })
        };
        let due: Vec<_> = changes.into_iter().filter(|(chunk, change)| !is_harmless(*chunk, change)).collect();
        for (chunk, change) in due {
            self.mark(chunk, change.blocks, site.tick);
        }
    }

    pub(super) fn has_unseen_cells(&self, site: Site<N>) -> bool {
        let mut bookmark = self.all_checked;
        self.suspects(&mut bookmark, site).into_iter().any(|chunk| self.change(chunk, true, site).is_some())
    }

    fn suspects(&self, bookmark: &mut Bookmark, site: Site<N>) -> Vec<ChunkPos<N>> {
        let mut suspects = site.store.grid.suspects(bookmark, || self.seen.positions().collect());
        // Whether a crumb overhangs depends on the chunk below too. A terrain that has just been opened looks at every chunk.
        let has_crumbs = |&chunk: &ChunkPos<N>| !self.seen.solid(chunk).is_same(site.store.bearing(chunk));
        let above: Vec<_> = suspects.iter().map(|chunk| chunk.step(Y, 1)).filter(has_crumbs).collect();
        if !above.is_empty() {
            suspects.extend(above);
            suspects.sort_unstable();
            suspects.dedup();
        }
        suspects.retain(|&chunk| site.store.grid.is_loaded(chunk));
        suspects
    }

    fn change(&self, position: ChunkPos<N>, is_weighing: bool, site: Site<N>) -> Option<Change> {
        let (grid, air) = (&site.store.grid, Chunk::default());
        let (old, new) = (self.seen.cells(position).unwrap_or(&air), grid.chunk(position).unwrap_or(&air));
        let has_same_solids = old.solid().is_same(site.store.bearing(position));
        if has_same_solids && !is_weighing {
            return None;
        }
        let new = &new.bare(site.store.materials.forms().fixtures);
        let changed = difference(old, new, &MaterialFilter::ALL);
        if changed.band().is_empty() {
            return None;
        }
        let counts = block::count_by_block::<N>(changed.band());
        let blocks = blocks_with(&counts);

        let mut removed = Bits::default();
        removed.set_intersection(changed.band(), old.solid());
        removed.subtract(new.solid());
        if !removed.band().is_empty() {
            let words = removed.band().trimmed().range();
            let layers = words.start / Layout::<N>::LAYER_WORDS..words.end.div_ceil(Layout::<N>::LAYER_WORDS);
            return Some(Change {
                blocks,
                only_dug: (removed.band().count() == changed.band().count()).then_some(layers),
            });
        }
        // A new cell that does not lie on another has to be held up. One that does is only weight.
        let below = site.store.bearing(position.step(Y, -1));
        let overhangs = !has_same_solids
            && changed
                .band()
                .nonzero()
                .any(|(at, word)| word & !old.solid().word(at) & ceiling::<N>(new.solid(), below, at) != 0);
        let is_heavy = |number: usize| {
            let solids = block::Block::read(new.solid(), block::block_at(position, number)).count();
            u32::from(SOLIDS_PER_CHANGE * counts[number]) >= solids
        };
        (overhangs || kernels::ones(blocks).any(is_heavy)).then_some(Change { blocks, only_dug: None })
    }

    /// Has the blocks of a chunk judged that are not as they started.
    pub(super) fn mark_all_that_differ(&mut self, chunk: ChunkPos<N>, tick: u64) {
        if self.seen.differs_at(&self.start, chunk) {
            let air = Chunk::default();
            let [old, new] = [&self.start, &self.seen].map(|cells| cells.cells(chunk).unwrap_or(&air));
            let changed = difference(old, new, &MaterialFilter::ALL);
            self.mark(chunk, blocks_with(&block::count_by_block::<N>(changed.band())), tick);
        }
    }

    /// Has the blocks judged whose presses are not what they were.
    pub(super) fn mark_presses(&mut self, before: &[Press<N>], tick: u64) {
        let after = self.seen.presses.clone();
        for (own, other) in [(before, &after[..]), (&after[..], before)] {
            let by_block = own.chunk_by(|a, b| a.block() == b.block());
            let changed = by_block.filter(|own| *own != Press::on(other, own[0].block()));
            self.mark_blocks(changed.map(|own| own[0].block()), tick);
        }
    }
}

fn blocks_with(counts: &[u16; 64]) -> u64 {
    counts.iter().enumerate().fold(0, |all, (number, &count)| all | u64::from(count > 0) << number)
}

/// The solid cells of a word that have none under them.
#[inline]
fn ceiling<const N: usize>(solid: Band, chunk_below: Band, word: usize) -> u64 {
    let under = match word.checked_sub(Layout::<N>::LAYER_WORDS) {
        Some(under) => solid.word(under),
        None => chunk_below.word(word + Layout::<N>::WORDS - Layout::<N>::LAYER_WORDS),
    };
    solid.word(word) & !under
}

/// Whether what was dug from some layers of a chunk has left a flat ceiling that is longer than a ledge of one cell can be.
fn has_long_ceiling<const N: usize>(
    position: ChunkPos<N>,
    dug: std::ops::Range<usize>,
    store: &Store<N>,
    setting: &Setting<N>,
) -> bool {
    let edge = Layout::<N>::EDGE as usize;
    let solid_in = |up| store.bearing(position.step(Y, up));
    let [below, own, above] = [-1, 0, 1].map(solid_in);
    let longest = store.grid.chunk(position).map_or(1, |chunk| longest_ledge(chunk, setting));
    (dug.start + 1..=dug.end).any(|layer| {
        let (solid, below) = if layer == edge { (above, own) } else { (own, below) };
        let first = layer % edge * Layout::<N>::LAYER_WORDS;
        let mut rows = [0; 32];
        for word in 0..Layout::<N>::LAYER_WORDS {
            let cells = ceiling::<N>(solid, below, first + word);
            (rows[2 * word], rows[2 * word + 1]) = (cells & Layout::<N>::ROW, cells.unbounded_shr(edge as u32));
        }
        let is_long_along = |axis: usize| {
            let (mut runs, mut length) = (rows, 1);
            while length <= longest && runs != [0; 32] {
                let step = length.min(longest + 1 - length);
                let shifted =
                    |row: usize| if axis == X { runs[row] >> step } else { runs.get(row + step).copied().unwrap_or(0) };
                runs = std::array::from_fn(|row| runs[row] & shifted(row));
                length += step;
            }
            runs != [0; 32]
        };
        is_long_along(X) || is_long_along(2)
    })
}

/// How far a ledge of one cell of the chunk's weakest solid is safe to reach.
fn longest_ledge<const N: usize>(chunk: &Chunk<N>, setting: &Setting<N>) -> usize {
    let Some(plane) = chunk.plane(Phase::Solid) else { return 1 };
    let is_there = |&byte: &u8| plane.select(plane.band(), |other| other == byte, &mut Bits::default()) > 0;
    let weakest = plane.materials().iter().filter(is_there).map(|byte| setting.strength(byte).tension);
    ((weakest.fold(f64::INFINITY, f64::min) / 3.0).sqrt() as usize).clamp(1, Layout::<N>::EDGE as usize / 2)
}
