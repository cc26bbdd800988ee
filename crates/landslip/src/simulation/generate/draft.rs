//! A chunk while it is being generated.

use super::{Generator, Site};
use crate::base::error::{self, Error};
use crate::base::limits;
use crate::base::vector::{Vector, X};
use crate::data::grid::{Cell, Chunk, Contents, DenseChannels, GameData, Grid, Layout, Packed, Region};
use crate::data::material::ByteSet;

/// The chunk that a [`Generator`] fills in. Cells have the terrain's coordinates, and cells outside the chunk are
/// left out. So a structure that crosses a border is drawn whole into each of its chunks.
///
/// A wrong material or too much data is left out, and [reported](crate::TerrainEvent::BadChunk).
#[derive(Debug)]
pub struct Draft<const N: usize> {
    cells: Region<N>,
    known: ByteSet,
    /// Empty until a cell is written.
    bytes: Vec<u8>,
    channels: DenseChannels,
    data: Option<GameData>,
    mistake: Option<Error>,
}

impl<const N: usize> Draft<N> {
    /// Runs a generator, and returns the chunk with the first mistake in it.
    pub(crate) fn make(generator: &dyn Generator<N>, site: &Site<N>) -> (Contents<N>, Option<Error>) {
        let known = site.materials.by_byte().map(|(byte, _)| byte).collect();
        let channels = DenseChannels::new(Layout::<N>::CELLS);
        let mut draft = Self { cells: site.region(), known, bytes: Vec::new(), channels, data: None, mistake: None };
        generator.generate(site, &mut draft);
        let cells = Chunk::from_dense(&draft.bytes, &draft.channels, site.materials);
        (Contents { cells, data: draft.data }, draft.mistake)
    }

    /// What has been put in a cell. Outside the chunk that is air.
    pub fn get(&self, cell: [i32; N]) -> Cell {
        let index = if self.cells.contains(cell) { Layout::index(Vector(cell)) } else { usize::MAX };
        let byte = self.bytes.get(index).copied().unwrap_or(0);
        if byte == 0 { Cell::AIR } else { Packed { byte, channels: self.channels.get(index) }.unpack() }
    }

    /// Replaces one cell.
    #[inline]
    pub fn set(&mut self, cell: [i32; N], contents: impl Into<Cell>) {
        if self.cells.contains(cell) {
            self.write(Layout::index(Vector(cell)), 1, contents.into());
        }
    }

    /// Replaces the cells of a region.
    pub fn fill(&mut self, region: Region<N>, contents: impl Into<Cell>) {
        let region = region.intersection(&self.cells);
        let contents = contents.into();
        for first in region.rows() {
            self.write(Layout::index(first), region.size()[X] as usize, contents);
        }
    }

    /// Copies in the cells of a grid that are not air, with its cell zero at `at`.
    pub fn stamp(&mut self, grid: &Grid<N>, at: [i32; N]) {
        let at = Vector(at);
        let wanted = self.cells.shifted(at.map(i32::saturating_neg));
        grid.each_cell(&wanted, |cell, contents| self.set((cell + at).into(), contents.unpack()));
    }

    /// Gives the chunk [bytes of the game's own](crate::Terrain::chunk_data).
    pub fn set_data(&mut self, bytes: &[u8]) {
        match error::at_most("bytes of a chunk's data", bytes.len() as u64, limits::CHUNK_DATA) {
            Ok(()) => self.data = GameData::of(bytes),
            Err(mistake) => {
                self.mistake.get_or_insert(mistake);
            }
        }
    }

    /// The material byte of every cell, by its index.
    pub(super) fn bytes(&mut self) -> &mut [u8] {
        self.bytes.resize(Layout::<N>::CELLS, 0);
        &mut self.bytes
    }

    #[inline]
    fn write(&mut self, first: usize, count: usize, contents: Cell) {
        let Some(Packed { byte, channels }) = contents.pack().ok().filter(|cell| self.known.contains(cell.byte)) else {
            self.mistake.get_or_insert(Error::UnknownMaterial(contents.material));
            return;
        };
        self.bytes()[first..][..count].fill(byte);
        self.channels.fill(first..first + count, channels);
    }
}
