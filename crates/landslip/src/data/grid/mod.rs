//! Cells, kept in chunks of bit rows.

mod accessor;
mod bits;
mod bulk;
mod cell;
mod cell_set;
mod channel;
mod chunk;
mod chunk_set;
mod compare;
mod components;
mod contents;
mod cuts;
mod digest;
mod frame;
mod imprint;
mod journal;
pub(crate) mod kernels;
mod labels;
mod layout;
mod loading;
mod mirror;
mod plane;
mod probe;
mod raster;
mod record;
mod region;
mod runs;
mod space;
mod values;
mod view;
mod visited;
mod window;

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use accessor::Accessor;
pub(crate) use bits::{Band, Bits};
pub use cell::Cell;
pub(crate) use cell::{NO_COLOR, Packed, damage_of, object_of, pack_color, pack_marks};
pub(crate) use cell_set::CellSet;
pub(crate) use channel::{Channel, ChannelSources, Channels, DenseChannels};
pub(crate) use chunk::Chunk;
pub(crate) use chunk_set::ChunkSet;
pub(crate) use compare::difference;
pub(crate) use components::{Components, Labelled};
pub(crate) use contents::{Contents, GameData};
pub(crate) use cuts::{Cut, Cuts};
pub(crate) use frame::Frame;
pub(crate) use journal::Bookmark;
use journal::Journal;
pub(crate) use labels::label;
pub use layout::ChunkPos;
pub(crate) use layout::{Layout, beside, lowest_first, sides, sorted_keys};
pub(crate) use mirror::Mirror;
pub(crate) use plane::{Plane, Share};
pub(crate) use probe::Probe;
pub(crate) use raster::{Raster, Spread};
pub use region::Region;
pub use space::Bounds;
pub(crate) use space::Space;
pub(crate) use values::{Source, Values};
pub(crate) use view::View;
pub(crate) use visited::Visited;
pub(crate) use window::Window;

use crate::base::error::{self, Result};
use crate::base::shared::Shared;
use crate::base::vector::{IVector, Vector};
use crate::data::material::{Phase, Tally};

/// A box of cells: a map read from a file, a stamp, a piece of debris, or a terrain's own cells.
///
/// Air costs no memory. A clone shares its cells with the original until one of them changes.
///
/// ```
/// # use landslip::prelude::*;
/// let mut barrel = Grid2::from_fn(Region::of_size([6, 8]), |_| MaterialId::WOOD)?;
/// barrel.set([2, 7], Cell::colored(MaterialId::STONE, [200, 30, 30]))?;
/// assert_eq!((barrel.tally().count(MaterialId::WOOD), barrel.get([9, 9])), (47, Cell::AIR));
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone)]
pub struct Grid<const N: usize> {
    region: Region<N>,
    /// No chunk here is empty. Nothing that the engine computes depends on the map's order.
    chunks: FxHashMap<ChunkPos<N>, Chunk<N>>,
    /// Holds every chunk that has ever had cells, so that a query can skip the sky.
    reach: Region<N>,
    journal: Journal<N>,
    /// `None` unless it is the grid of an infinite terrain.
    loaded: Option<Shared<FxHashSet<ChunkPos<N>>>>,
    imprint: imprint::Imprint<N>,
    digests: digest::Digests<N>,
}

/// A grid of pixels.
pub type Grid2 = Grid<2>;
/// A grid of voxels.
pub type Grid3 = Grid<3>;

/// A grid knows no materials, so it files the cells that it is given under this phase. They are
/// sorted into their real phases as they enter a terrain.
const UNSORTED: Phase = Phase::Solid;

impl<const N: usize> Grid<N> {
    /// A grid of air. It fails if the region is inside out, or past the [valid cells](crate::limits::COORDINATE).
    pub fn new(region: Region<N>) -> Result<Self> {
        region.validate()?;
        Ok(Self::empty(region))
    }

    /// The box that the grid covers.
    #[inline]
    pub fn region(&self) -> Region<N> {
        self.region
    }

    /// What a cell holds. Outside the grid's region that is air.
    #[inline]
    pub fn get(&self, cell: impl Into<[i32; N]>) -> Cell {
        self.packed(Vector(cell.into())).unpack()
    }

    /// Replaces one cell, which must be inside the grid's region.
    pub fn set(&mut self, cell: impl Into<[i32; N]>, contents: impl Into<Cell>) -> Result<()> {
        let cell = Vector(cell.into());
        let contents = contents.into().pack()?;
        for axis in 0..N {
            let inside = (self.region.min[axis]..self.region.max[axis]).contains(&cell[axis]);
            error::require(inside, "a cell's coordinate", cell[axis], "inside the grid")?;
        }
        self.put(cell, UNSORTED, contents);
        Ok(())
    }

    /// Every cell that is not air, with its contents, a chunk at a time.
    pub fn iter(&self) -> impl Iterator<Item = ([i32; N], Cell)> {
        self.iter_packed().map(|(cell, contents)| (cell.0, contents.unpack()))
    }

    /// The chunks that hold anything but air, in order.
    pub fn filled_chunks(&self) -> Vec<ChunkPos<N>> {
        sorted_keys(&self.chunks)
    }

    /// The number of cells that are not air.
    pub fn cell_count(&self) -> u64 {
        self.chunks.values().map(|chunk| u64::from(chunk.count())).sum()
    }

    /// The number of cells of each material.
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for chunk in self.chunks.values() {
            chunk.tally_all(&mut tally);
        }
        tally
    }

    /// The tight box around the cells that are not air. It is empty if there are none.
    pub fn filled_region(&self) -> Region<N> {
        let planes = self.chunks.iter().flat_map(|(at, chunk)| chunk.planes().iter().map(move |plane| (at, plane)));
        planes.fold(Region::EMPTY, |all, (at, plane)| all.union(&plane.band().bounds().shifted(at.origin())))
    }

    pub(crate) fn empty(region: Region<N>) -> Self {
        Self {
            region,
            chunks: FxHashMap::default(),
            reach: Region::EMPTY,
            journal: Journal::default(),
            loaded: None,
            imprint: None,
            digests: Default::default(),
        }
    }

    /// A grid of air for a bounded terrain, which has to have cells.
    pub(crate) fn for_terrain(region: Region<N>) -> Result<Self> {
        for axis in 0..N {
            error::positive("a terrain's size", f64::from(region.max[axis]) - f64::from(region.min[axis]))?;
        }
        Self::new(region)
    }

    /// Replaces the grid's region by one that encloses it.
    pub(crate) fn widen_to(&mut self, region: Region<N>) -> Result<()> {
        region.validate()?;
        self.region = region;
        Ok(())
    }

    /// Widens the grid's region to have a cell.
    pub(crate) fn extend_to(&mut self, cell: IVector<N>) {
        self.region = self.region.union(&Region::of_cell(cell));
    }

    /// A box that holds every cell that is not air.
    #[inline]
    pub(crate) fn reach(&self) -> Region<N> {
        self.reach.intersection(&self.region)
    }

    /// The chunks with cells, in an order that nothing may depend on.
    pub(crate) fn unordered_chunks(&self) -> impl ExactSizeIterator<Item = ChunkPos<N>> {
        self.chunks.keys().copied()
    }

    pub(crate) fn journal(&self) -> &Journal<N> {
        &self.journal
    }

    /// At least the chunks that may have changed since a bookmark, which is moved to the end. If the
    /// journal cannot tell, these are the chunks with cells and the chunks that the reader `holds`.
    pub(crate) fn suspects(
        &self,
        bookmark: &mut Bookmark,
        holds: impl FnOnce() -> Vec<ChunkPos<N>>,
    ) -> Vec<ChunkPos<N>> {
        let touched = self.journal.since(std::mem::replace(bookmark, self.journal.bookmark()));
        let mut suspects =
            touched.map_or_else(|| holds().into_iter().chain(self.unordered_chunks()).collect(), <[_]>::to_vec);
        suspects.sort_unstable();
        suspects.dedup();
        suspects
    }

    /// Where the next entry of the journal will be. The next touch makes an entry, even of the chunk touched last.
    pub(crate) fn seal_journal(&mut self) -> u64 {
        self.journal.seal()
    }

    pub(crate) fn hold_journal(&mut self) -> u64 {
        self.journal.hold()
    }

    #[inline]
    pub(crate) fn chunk(&self, position: ChunkPos<N>) -> Option<&Chunk<N>> {
        self.chunks.get(&position)
    }

    /// A chunk's planes. A chunk of air has none.
    #[inline]
    pub(crate) fn planes(&self, position: ChunkPos<N>) -> &[Plane<N>] {
        self.chunk(position).map_or(&[], Chunk::planes)
    }

    #[inline]
    pub(crate) fn packed(&self, cell: IVector<N>) -> Packed {
        self.chunk(ChunkPos::of_cell(cell)).map_or(Packed::default(), |chunk| chunk.get(Layout::index(cell)))
    }

    pub(crate) fn iter_packed(&self) -> impl Iterator<Item = (IVector<N>, Packed)> {
        self.chunks_in(&self.reach).into_iter().flat_map(|(position, chunk)| {
            let indices = chunk.planes().iter().flat_map(|plane| plane.band().indices());
            indices.map(move |index| (position.cell(index), chunk.get(index)))
        })
    }

    /// The phase of a cell, or `None` for air.
    #[inline]
    pub(crate) fn phase_at(&self, cell: IVector<N>) -> Option<Phase> {
        let planes = self.chunk(ChunkPos::of_cell(cell))?.planes();
        planes.iter().find(|plane| plane.band().contains(Layout::index(cell))).map(|plane| plane.phase)
    }

    /// The chunks with cells that `region` reaches into, in order.
    pub(crate) fn chunks_in(&self, region: &Region<N>) -> Vec<(ChunkPos<N>, &Chunk<N>)> {
        let spanned = region.intersection(&self.reach).in_chunks();
        if spanned.cell_count() <= 2 * self.chunks.len() as u64 {
            return spanned.cells().map(ChunkPos).filter_map(|at| Some((at, self.chunk(at)?))).collect();
        }
        let all = self.chunks.iter().map(|(&at, chunk)| (at, chunk));
        let mut found: Vec<_> = all.filter(|(at, _)| spanned.contains(at.0)).collect();
        found.sort_unstable_by_key(|&(at, _)| at);
        found
    }

    /// Changes a chunk, if it has cells.
    #[inline]
    pub(crate) fn change_filled(&mut self, position: ChunkPos<N>, change: impl FnOnce(&mut Chunk<N>)) {
        let chunks = self.chunks.len();
        let Some(chunk) = self.chunks.get_mut(&position) else { return };
        self.journal.record(position, chunks);
        change(chunk);
        if chunk.is_empty() {
            self.chunks.remove(&position);
        }
    }

    /// Changes a chunk, which may be all air.
    #[inline]
    pub(crate) fn change<R>(&mut self, position: ChunkPos<N>, change: impl FnOnce(&mut Chunk<N>) -> R) -> R {
        self.journal.record(position, self.chunks.len());
        let mut entry = match self.chunks.entry(position) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(entry) => {
                self.reach = self.reach.union(&position.region());
                entry.insert_entry(Chunk::default())
            }
        };
        let result = change(entry.get_mut());
        if entry.get().is_empty() {
            entry.remove();
        }
        result
    }

    /// Replaces one cell.
    pub(crate) fn put(&mut self, cell: IVector<N>, phase: Phase, contents: Packed) {
        self.change(ChunkPos::of_cell(cell), |chunk| chunk.put(Layout::index(cell), phase, contents));
    }
}

impl<const N: usize> std::fmt::Debug for Grid<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Grid").field("region", &self.region).field("cells", &self.cell_count()).finish()
    }
}

impl<const N: usize> PartialEq for Grid<N> {
    /// Grids are equal when their regions and all their cells are.
    fn eq(&self, other: &Self) -> bool {
        self.region == other.region
            && self.cell_count() == other.cell_count()
            && self.iter().all(|(cell, contents)| other.get(cell) == contents)
    }
}
