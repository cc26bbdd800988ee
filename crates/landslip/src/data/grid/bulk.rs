//! Reading, writing and copying many cells at once.

use super::{
    Band, Bits, Cell, CellSet, Chunk, ChunkPos, DenseChannels, Grid, Layout, Packed, Region, UNSORTED, kernels,
};
use crate::base::error::{self, Result};
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::material::{MaterialId, Materials, Renumbering, Tally};

impl<const N: usize> Grid<N> {
    /// A grid whose cells come from a closure, which is called once for each, a chunk at a time.
    pub fn from_fn<C: Into<Cell>>(region: Region<N>, mut contents: impl FnMut([i32; N]) -> C) -> Result<Self> {
        region.validate_bulk()?;
        let mut grid = Self::empty(region);
        for position in region.chunks() {
            let part = region.intersection(&position.region());
            let chunk = Chunk::from_fn(&part, |cell| contents(cell.0).into())?;
            grid.set_chunk(position, chunk);
        }
        Ok(grid)
    }

    /// A grid whose cells come from a slice, in the order of [`Region::cells`].
    pub fn from_cells<C: Into<Cell> + Copy>(region: Region<N>, cells: &[C]) -> Result<Self> {
        region.validate()?;
        error::exact_length("the slice of cells", cells.len(), region.cell_count())?;
        Self::from_fn(region, |cell| cells[region.cell_number(Vector(cell))])
    }

    /// A grid in which each column is filled from the bottom up to a height. `height` is given the
    /// column's bottom cell, and returns its number of cells. The cost follows the surface alone.
    pub fn from_heights(
        region: Region<N>,
        contents: impl Into<Cell>,
        mut height: impl FnMut([i32; N]) -> i32,
    ) -> Result<Self> {
        let mut grid = Self::new(region)?;
        let contents = contents.into().pack()?;
        region.validate_edit()?;
        let mut floor = region;
        floor.max[Y] = floor.max[Y].min(floor.min[Y] + i32::from(contents.byte != 0));
        let mut mask = Bits::default();
        for mut position in floor.chunks() {
            let columns = floor.intersection(&position.region());
            let top_of = |cell: IVector<N>| cell[Y].saturating_add(height(cell.0).max(0)).min(region.max[Y]);
            let tops: Vec<i32> = columns.iter().map(top_of).collect();
            let (lowest, highest) =
                tops.iter().fold((i32::MAX, i32::MIN), |(low, high), &top| (low.min(top), high.max(top)));
            while position.origin()[Y] < highest {
                let mut under_all = region;
                under_all.max[Y] = lowest;
                mask.set_box(&position.clip(&under_all));
                for (mut cell, &top) in columns.iter().zip(&tops) {
                    for y in lowest.max(position.origin()[Y])..top.min(position.region().max[Y]) {
                        cell[Y] = y;
                        mask.add_cell(Layout::index(cell));
                    }
                }
                grid.change(position, |chunk| {
                    chunk.insert(mask.band(), UNSORTED, contents.byte, contents.channels.sources())
                });
                position = position.step(Y, 1);
            }
        }
        Ok(grid)
    }

    /// The cells of a region, in the order of [`Region::cells`]. Cells outside the grid are air.
    pub fn read(&self, region: Region<N>) -> Result<Vec<Cell>> {
        region.validate_bulk()?;
        let mut cells = vec![Cell::AIR; region.cell_count() as usize];
        self.each_cell(&region, |cell, contents| cells[region.cell_number(cell)] = contents.unpack());
        Ok(cells)
    }

    /// A grid of the cells in a region, at the same coordinates. It shares memory with this one.
    pub fn copy(&self, region: Region<N>) -> Result<Self> {
        region.validate()?;
        Ok(self.part_in(&self.boxed(&region), region))
    }

    /// Moves the cells in a region to a grid of their own.
    pub(crate) fn take(&mut self, region: &Region<N>) -> Self {
        let cells = self.boxed(region);
        let taken = self.part_in(&cells, self.region);
        self.clear(&cells);
        taken
    }

    /// The cells of a region, in the chunks that are not all air.
    fn boxed(&self, region: &Region<N>) -> CellSet<N> {
        let parts = self.chunks_in(region).into_iter().map(|(position, _)| {
            let mut mask = Bits::default();
            mask.set_box(&position.clip(region));
            (position, mask)
        });
        CellSet { parts: parts.collect() }
    }

    /// Calls `visit` with each cell in `region` that is not air.
    #[inline]
    pub(crate) fn each_cell(&self, region: &Region<N>, mut visit: impl FnMut(IVector<N>, Packed)) {
        for (position, chunk) in self.chunks_in(region) {
            let local = position.clip(region);
            let clip = kernels::span(local.min[X], local.max[X]);
            for plane in chunk.planes() {
                for mut cell in local.rows() {
                    let row = Layout::row(cell);
                    for x in kernels::ones(plane.band().row::<N>(row) & clip) {
                        cell[X] = x as i32;
                        let index = row << Layout::<N>::SHIFT | x;
                        let contents = Packed { byte: plane.bytes.get(index), channels: chunk.channels().get(index) };
                        visit(position.origin() + cell, contents);
                    }
                }
            }
        }
    }

    pub(crate) fn set_chunk(&mut self, position: ChunkPos<N>, chunk: Chunk<N>) {
        if !chunk.is_empty() || self.chunk(position).is_some() {
            self.change(position, |old| *old = chunk);
        }
    }

    /// A grid of only these cells, at the same coordinates, in a tight region.
    pub(crate) fn part(&self, cells: &CellSet<N>) -> Self {
        self.part_in(cells, cells.bounds())
    }

    fn part_in(&self, cells: &CellSet<N>, region: Region<N>) -> Self {
        let mut part = Self::empty(region);
        for (position, mask) in cells.bands() {
            if let Some(chunk) = self.chunk(position) {
                part.set_chunk(position, chunk.part(mask));
            }
        }
        part
    }

    pub(crate) fn clear(&mut self, cells: &CellSet<N>) {
        for (position, mask) in cells.bands() {
            self.change(position, |chunk| chunk.clear(mask));
        }
    }

    /// The cells moved by `offset`, less the cells that land outside `clip`.
    pub(crate) fn moved(&self, offset: IVector<N>, clip: &Region<N>) -> Self {
        let mut moved = Self::empty(self.region.shifted(offset).intersection(clip));
        let wanted = moved.region.shifted(offset.map(i32::saturating_neg));
        for (position, chunk) in self.chunks_in(&wanted) {
            let filled = chunk.filled().band().bounds().shifted(position.origin());
            let landed = filled.intersection(&wanted).shifted(offset);
            for target in landed.chunks() {
                let part = landed.intersection(&target.region());
                moved.change(target, |into| into.copy_moved(chunk, &part, offset));
            }
        }
        moved
    }

    /// Counts the cells, and fails if any has a material that is not in `materials`.
    pub(crate) fn validate(&self, materials: &Materials) -> Result<Tally> {
        let tally = self.tally();
        for (id, _) in tally.iter() {
            materials.get(id)?;
        }
        Ok(tally)
    }

    /// The same cells, with the ids that their materials have in another registry.
    pub(crate) fn renumbered(&self, ids: &Renumbering) -> Self {
        let mut renumbered = Self::empty(self.region);
        for (position, chunk) in self.chunks_in(&self.reach) {
            for (old, cells) in chunk.by_material(Band::full::<N>()) {
                if let Some(byte @ 1..) = ids.of(MaterialId::from_byte(old)).byte() {
                    renumbered
                        .change(position, |new| new.insert(cells.band(), UNSORTED, byte, chunk.channels().sources(0)));
                }
            }
        }
        renumbered
    }

    /// The same cells, each filed under the phase of its material.
    pub(crate) fn sorted(&self, materials: &Materials) -> Self {
        let mut sorted = Self::empty(self.region);
        for (position, chunk) in self.chunks_in(&self.reach) {
            let mut chunk = chunk.clone();
            chunk.forget_fixtures();
            let strays = chunk.select(Band::full::<N>(), |phase, byte| materials.of(byte).phase != phase);
            let channels = chunk.channels().clone();
            for (byte, cells) in chunk.by_material(strays.band()) {
                chunk.clear(cells.band());
                chunk.insert(cells.band(), materials.of(byte).phase, byte, channels.sources(0));
            }
            sorted.set_chunk(position, chunk);
        }
        sorted
    }
}

impl<const N: usize> Chunk<N> {
    /// A chunk with cells in `part`, which lies within it.
    pub(crate) fn from_fn(part: &Region<N>, mut contents: impl FnMut(IVector<N>) -> Cell) -> Result<Self> {
        let mut chunk = Self::default();
        let mut channels = DenseChannels::new(64);
        for mut cell in part.rows() {
            let mut bytes = [0; 64];
            let index = Layout::index(cell);
            for (bit, x) in (index % 64..).zip(part.min[X]..part.max[X]) {
                cell[X] = x;
                let packed = contents(cell).pack()?;
                bytes[bit] = packed.byte;
                channels.fill(bit..bit + 1, packed.channels);
            }
            let at = index / 64;
            let mut rest = !kernels::matching(&bytes, 0);
            while rest != 0 {
                let byte = bytes[rest.trailing_zeros() as usize];
                let bits = kernels::matching(&bytes, byte);
                chunk.insert(Band::of_word(at, &bits), UNSORTED, byte, channels.sources(-64 * at as isize));
                rest &= !bits;
            }
        }
        Ok(chunk)
    }

    /// Fills `part`, which is air, with the cells that `offset` brings there from `source`.
    fn copy_moved(&mut self, source: &Self, part: &Region<N>, offset: IVector<N>) {
        let width = kernels::span(0, part.size()[X]);
        for cell in part.rows() {
            let (from, to) = (Layout::index(cell - offset), Layout::index(cell));
            let channels = source.channels().sources(from as isize - to as isize);
            for plane in source.planes() {
                let cells = plane.band().word(from / 64) & width << (from % 64);
                for (byte, bits) in plane.by_material(from / 64, cells) {
                    let bits = bits >> (from % 64) << (to % 64);
                    self.insert(Band::of_word(to / 64, &bits), plane.phase, byte, channels);
                }
            }
        }
    }
}
