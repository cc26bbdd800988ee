//! Keeps the tiles, and what their samples do to light, in step with the terrain's cells.

use std::collections::BTreeMap;

use super::lamps::Lamps;
use super::optics::{Medium, brighter};
use super::samples::RUN;
use super::tile::Tile;
use super::{Field, Work};
use crate::base::vector::{Vector, X, Y};
use crate::data::grid::{Band, Bits, Bookmark, Chunk, ChunkPos, Grid, Layout, difference, kernels};
use crate::data::material::{ByteSet, MaterialFilter};
use crate::simulation::debris::Lying;
use crate::terrain::Terrain;

/// The most cells along a side of a sample.
const LARGEST_SAMPLE: usize = 4;

impl<const N: usize> Field<N> {
    pub(super) fn follow_cells(&mut self, terrain: &Terrain<N>, lamps: &mut Lamps<N>, work: &mut Work<N>) {
        let restyled = self.optics.update(&terrain.state().store.materials, self.falloff);
        if restyled != ByteSet::EMPTY {
            self.bookmark = Bookmark::default();
        }
        let mut suspects =
            BTreeMap::from_iter(self.suspects(terrain).into_iter().map(|chunk| (chunk, Bits::default())));
        for cell in lamps.take_changed_cells() {
            suspects.entry(ChunkPos::of_cell(cell)).or_default().add_cell(Layout::index(Vector(cell)));
        }

        for (chunk, mut stale) in suspects {
            let old = self.tiles.remove(&chunk);
            if !(self.region.meets(&chunk.region()) && terrain.grid().is_loaded(chunk)) {
                work.removed.extend(old.map(|_| chunk));
                continue;
            }
            let cells = with_sleepers(terrain, chunk);
            let is_new = old.is_none();
            let mut tile = old.unwrap_or_else(|| self.new_tile(chunk, &cells));
            if is_new {
                work.added.push(chunk);
                for (cell, _) in lamps.in_chunk(chunk) {
                    stale.add_cell(Layout::index(Vector(cell)));
                }
            }
            stale.add(difference(&tile.cells, &cells, &MaterialFilter::ALL).band());
            if restyled != ByteSet::EMPTY {
                stale.add(cells.select(Band::full::<N>(), |_, byte| restyled.contains(byte)).band());
            }
            tile.cells = cells;
            if !stale.is_empty() {
                self.measure((chunk, &mut tile), stale.band(), lamps, work);
            }
            self.tiles.insert(chunk, tile);
        }
    }

    /// At least the chunks that have come, gone or changed, or in which a sleeping piece has.
    fn suspects(&mut self, terrain: &Terrain<N>) -> Vec<ChunkPos<N>> {
        let (grid, sleepers) = (terrain.grid(), &terrain.state().debris.sleepers);
        let all = || match grid.is_infinite() {
            true => self.tiles.keys().copied().collect(),
            false => self.region.chunks().collect(),
        };
        let mut suspects = grid.suspects(&mut self.bookmark, all);
        // The journal does not tell of a chunk of air that a rollback has loaded or unloaded.
        if let Some(loaded) = grid.loaded_set().filter(|loaded| !self.loaded.is_of(loaded)) {
            self.loaded = loaded.version();
            suspects.extend(loaded.iter().filter(|chunk| !self.tiles.contains_key(chunk)));
            suspects.extend(self.tiles.keys().filter(|chunk| !loaded.contains(chunk)));
        }
        for id in self.sleepers.changed(sleepers) {
            let (old, new) = (self.lying.remove(&id), sleepers.entry(id).map(|sleeper| sleeper.region));
            self.lying.extend(new.map(|region| (id, region)));
            suspects.extend(old.iter().chain(&new).flat_map(|region| region.intersection(&self.region).chunks()));
        }
        suspects
    }

    /// A tile that is right for these cells if they are all alike to light, and else for air.
    fn new_tile(&self, chunk: ChunkPos<N>, cells: &Chunk<N>) -> Tile<N> {
        let mut tile = Tile::of(Chunk::default(), Medium::default());
        if !self.region.encloses(&chunk.region()) {
            let runs = self.lattice.runs();
            for index in (0..runs * RUN).filter(|&index| !self.region.meets(&self.lattice.cells(chunk, index))) {
                tile.set_medium(index, Medium::OUTSIDE, runs);
            }
        } else if cells.count() as usize == Layout::<N>::CELLS {
            let mut media = cells.materials().iter().map(|byte| self.optics.of(byte));
            if let Some(first) = media.next().filter(|&first| media.all(|other| other == first)) {
                tile = Tile::of(cells.clone(), first);
            }
        }
        tile
    }

    /// Works out again the samples that hold some cells.
    fn measure(&self, (chunk, tile): (ChunkPos<N>, &mut Tile<N>), stale: Band, lamps: &Lamps<N>, work: &mut Work<N>) {
        let (lattice, size) = (self.lattice, self.lattice.size());
        let inside = lamps.in_chunk(chunk).filter(|&(cell, _)| self.region.contains(cell));
        let mut lamps = Vec::from_iter(inside.map(|(cell, color)| (lattice.index(Vector(cell)), color)));
        lamps.sort_unstable();
        let is_enclosed = self.region.encloses(&chunk.region());
        let (dirty, mut columns) = (work.dirty.entry(chunk).or_default(), 0);

        // A strip is a word of cells, or as many words as a sample is high.
        for strip in stale.range().start / size..stale.range().end.div_ceil(size) {
            let words = strip * size..(strip + 1) * size;
            let mut left = words.clone().fold(0, |all, word| all | stale.word(word));
            if left == 0 {
                continue;
            }
            let mut bytes = [[0; 64]; LARGEST_SAMPLE];
            for (row, word) in bytes.iter_mut().zip(words) {
                read_word(&tile.cells, word, row);
            }
            while left != 0 {
                let along = left.trailing_zeros() as usize >> lattice.shift;
                left &= !(kernels::low_bits(size as u32) << (along * size));
                let index = strip * (64 >> lattice.shift) + along;
                let mut medium = if size == 1 && is_enclosed {
                    self.optics.of(bytes[0][along])
                } else {
                    self.medium(chunk, index, &bytes, along * size)
                };
                let own = lamps[lamps.partition_point(|lamp| lamp.0 < index)..].iter();
                medium.glow = own.take_while(|lamp| lamp.0 == index).fold(medium.glow, |all, it| brighter(all, it.1));
                let (spreads, shades) = tile.set_medium(index, medium, lattice.runs());
                if spreads {
                    dirty.insert(index / RUN);
                }
                if shades {
                    columns |= 1 << (index / RUN % lattice.layer_runs());
                }
            }
        }
        if columns != 0 {
            *work.columns.entry(chunk).or_default() |= columns;
        }
    }

    /// The medium of those cells of a sample that are in the terrain. Its bytes start at `first` in each row.
    fn medium(&self, chunk: ChunkPos<N>, index: usize, bytes: &[[u8; 64]], first: usize) -> Medium {
        let whole = self.lattice.cells(chunk, index);
        let part = whole.intersection(&self.region);
        if part.is_empty() {
            return Medium::OUTSIDE;
        }
        let span =
            |axis: usize| (part.min[axis] - whole.min[axis]) as usize..(part.max[axis] - whole.min[axis]) as usize;
        self.optics.mean(span(X).map(|x| bytes[span(Y)].iter().map(move |row| row[first + x])))
    }
}

/// A chunk's cells, with those of the pieces that sleep in it.
fn with_sleepers<const N: usize>(terrain: &Terrain<N>, chunk: ChunkPos<N>) -> Chunk<N> {
    let own = terrain.grid().chunk(chunk).cloned().unwrap_or_default();
    let region = chunk.region().intersection(&terrain.region());
    let sleepers = terrain.state().debris.sleepers.near(&region);
    if sleepers.is_empty() {
        return own;
    }
    let mut grid = Grid::empty(region);
    grid.set_chunk(chunk, own);
    for sleeper in sleepers {
        Lying::from(sleeper).lay_on(&mut grid, &region);
    }
    grid.remove_chunk(chunk)
}

/// Writes the material byte of each cell of a word that is not air.
fn read_word<const N: usize>(cells: &Chunk<N>, word: usize, bytes: &mut [u8; 64]) {
    for plane in cells.planes() {
        for (byte, bits) in plane.by_material(word, plane.band().word(word)) {
            for run in kernels::runs(bits) {
                bytes[run].fill(byte);
            }
        }
    }
}
