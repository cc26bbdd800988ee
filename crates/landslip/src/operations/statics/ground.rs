//! Finds the ground: what is so thick, all the way to an anchor, that it is taken to hold anything.
//!
//! A core is a tile with nearly all of the tiles around it firm, so it lies in a mass about 48 cells thick. The ground is
//! the cores that are joined to an anchor by other cores, the full tiles that cover those, and any [`Land`].

use rustc_hash::FxHashMap;

use super::frozen::Frozen;
use super::land::Land;
use super::tiles::{self, Tiles};
use super::{Setting, mass};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{ChunkPos, Layout, Region, sides};

/// A mass with more cores than this is too large to be weighed, and counts as ground.
const MOST_CORES: usize = 2048;
/// The work of looking at the tiles around one, and at a chunk's cells.
const TILE_WORK: usize = 12;
const CHUNK_WORK: usize = 2;

#[derive(Clone, Copy, Default)]
struct Known {
    tiles: Tiles,
    anchored: u16,
}

pub(crate) struct Ground<'a, const N: usize> {
    cells: &'a Frozen<N>,
    start: &'a Frozen<N>,
    setting: &'a Setting<N>,
    chunks: FxHashMap<ChunkPos<N>, Known>,
    /// Whether each tile that has been looked at is a core of the ground.
    cores: FxHashMap<IVector<N>, bool>,
    last_core: Option<IVector<N>>,
    land: Option<Land<'a, N>>,
    /// The work done since this was last taken.
    pub work: usize,
}

impl<'a, const N: usize> Ground<'a, N> {
    pub fn new(cells: &'a Frozen<N>, start: &'a Frozen<N>, setting: &'a Setting<N>) -> Self {
        let land = Land::new(cells, start, setting);
        Self {
            cells,
            start,
            setting,
            chunks: FxHashMap::default(),
            cores: FxHashMap::default(),
            last_core: None,
            land,
            work: 0,
        }
    }

    pub fn has_block(&mut self, block: IVector<N>) -> bool {
        self.has_tile(tile_of(block)) || self.land.as_mut().is_some_and(|land| land.has_block(block, &mut self.work))
    }

    fn has_tile(&mut self, tile: IVector<N>) -> bool {
        let (chunk, bit) = tiles::place_of(tile);
        let Tiles { firm, full, .. } = self.known(chunk).tiles;
        if firm & bit == 0 {
            return false;
        }
        // The root of a thick beam may fill a tile, but not a row of them.
        self.is_held_core(tile)
            || full & bit != 0
                && sides::<N>().any(|(axis, way)| {
                    let mut along =
                        sides::<N>().filter(|side| side.0 != axis).map(|(axis, way)| tile + Vector::along(axis, way));
                    along.all(|next| self.is_full(next)) && self.is_held_core(tile + Vector::along(axis, way))
                })
    }

    fn is_full(&mut self, tile: IVector<N>) -> bool {
        let (chunk, bit) = tiles::place_of(tile);
        self.work += TILE_WORK;
        self.known(chunk).tiles.full & bit != 0
    }

    /// Whether some blocks are deep in the ground, or at a face of it that nothing is attached to.
    pub fn encloses(&mut self, blocks: impl Iterator<Item = IVector<N>>) -> bool {
        let tiles = blocks.fold(Region::EMPTY, |all, block| all.union(&Region::of_cell(tile_of(block))));
        let beside = sides::<N>().map(|(axis, way)| tiles.beside(axis, way, 1));
        std::iter::once(tiles).chain(beside).flat_map(|tiles| tiles.iter()).all(|tile| {
            let (chunk, bit) = tiles::place_of(tile);
            self.known(chunk).tiles.filled & bit == 0 || self.surrounds(tile)
        })
    }

    /// Whether a core of the ground is at a tile or next to it.
    fn surrounds(&mut self, tile: IVector<N>) -> bool {
        let around = Region::of_cell(tile).grown(1);
        if self.last_core.is_some_and(|core| around.contains(core)) {
            return true;
        }
        self.work += TILE_WORK * 3usize.pow(N as u32);
        let known = around.iter().find(|core| self.cores.get(core) == Some(&true));
        let core = known.or_else(|| std::iter::once(tile).chain(around.iter()).find(|&core| self.is_held_core(core)));
        self.last_core = core.or(self.last_core);
        core.is_some()
    }

    fn is_held_core(&mut self, tile: IVector<N>) -> bool {
        let mut cores = std::mem::take(&mut self.cores);
        let is_held = mass::is_held(tile, MOST_CORES, &mut cores, |tile| self.as_core(tile));
        self.cores = cores;
        is_held
    }

    /// If a tile is a core, whether an anchor is in the tiles around it.
    fn as_core(&mut self, tile: IVector<N>) -> Option<bool> {
        let most_missing = if N == 2 { 0 } else { 4 };
        if (tile[Y] << tiles::SHIFT) < self.setting.region.min[Y] {
            return None;
        }
        let (mut missing, mut is_anchored, mut last) = (0, false, None);
        for next in Region::of_cell(tile).grown(1).iter() {
            self.work += TILE_WORK;
            let (chunk, bit) = tiles::place_of(next);
            let known = last.filter(|&(at, _)| at == chunk).map_or_else(|| self.known(chunk), |(_, known)| known);
            last = Some((chunk, known));
            is_anchored |= known.anchored & known.tiles.firm & bit != 0;
            missing += usize::from(known.tiles.firm & bit == 0);
            if missing > most_missing {
                return None;
            }
        }
        self.is_founded(tile).then_some(is_anchored)
    }

    /// Whether a tile was there at the start, or is heaped straight on what was. A new overhang has to bear its weight.
    fn is_founded(&mut self, mut tile: IVector<N>) -> bool {
        loop {
            self.work += TILE_WORK;
            let (chunk, bit) = tiles::place_of(tile);
            let middle = tile * tiles::EDGE as i32 + IVector::splat(tiles::EDGE as i32 / 2);
            let Known { tiles, anchored } = self.known(chunk);
            if tiles.firm & bit == 0 {
                return false;
            }
            if anchored & bit != 0
                || middle[Y] < self.setting.region.min[Y]
                || self.start.solid(chunk).contains(Layout::index(middle))
            {
                return true;
            }
            tile -= IVector::UP;
        }
    }

    #[inline]
    fn known(&mut self, position: ChunkPos<N>) -> Known {
        if let Some(&known) = self.chunks.get(&position) {
            return known;
        }
        let known = self.look_at(position);
        self.chunks.insert(position, known);
        known
    }

    fn look_at(&mut self, position: ChunkPos<N>) -> Known {
        let Setting { anchors, region, .. } = self.setting;
        let mut known = Known::default();
        if let Some(chunk) = self.cells.get(position) {
            self.work += CHUNK_WORK * Layout::<N>::WORDS;
            known.tiles = chunk.tiles();
            let cells = self.setting.anchored_cells(position, &chunk.cells);
            for (word, bits) in cells.band().nonzero() {
                let lanes = (0..64).step_by(tiles::EDGE).filter(|lane| bits >> lane & 0xffff != 0);
                let tile = |lane| position.cell(64 * word + lane).map(|part| part >> tiles::SHIFT);
                known.anchored |= lanes.fold(0, |all, lane| all | tiles::place_of(tile(lane)).1);
            }
        } else if !self.cells.is_loaded(position) {
            known = Known { tiles: Tiles { filled: 0, firm: u16::MAX, full: u16::MAX }, anchored: u16::MAX };
        }
        // The floor is as good as a great depth of ground.
        if anchors.floor && position.origin()[Y] < region.min[Y] {
            known.tiles.firm |= Tiles::below(position, region.min[Y]);
        }
        known
    }
}

#[inline]
fn tile_of<const N: usize>(block: IVector<N>) -> IVector<N> {
    block.map(|part| part >> (tiles::SHIFT - super::block::SHIFT))
}
