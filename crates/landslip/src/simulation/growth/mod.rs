//! Grass and trees. Give a terrain its rules with [`set_growth`](crate::Terrain::set_growth).
//!
//! Each chunk has a turn every few ticks, in which some of its cells are drawn by lot.

mod plants;
mod restore;
mod rules;
mod tree;
mod turf;

pub(crate) use rules::check_scale;
pub use rules::{Growth, Plant, Sprouting, Turf};
pub(crate) use tree::Tree;

use crate::base::random::Random;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Band, Cell, ChunkPos, Layout, kernels};
use crate::data::material::{MaterialFilter, MaterialId, Phase};
use crate::operations::edit::Store;

const TICKS_BETWEEN_TURNS: u64 = 16;

/// One tick of growth.
pub(crate) struct GrowthStep<'a, const N: usize> {
    pub store: &'a mut Store<N>,
    pub rules: &'a Growth<N>,
    pub tick: u64,
    pub tick_length: f64,
    pub random: Random,
    pub changed: bool,
}

impl<const N: usize> GrowthStep<'_, N> {
    /// Runs the tick, and says whether any cell changed. `loaded_at` gives the tick at which a chunk was loaded.
    pub fn run(mut self, loaded_at: impl Fn(ChunkPos<N>) -> u64) -> bool {
        let rules = self.rules;
        if rules.turfs.is_empty() && rules.plants.is_empty() {
            return false;
        }
        let has_turn = |chunk: &ChunkPos<N>| {
            let place = chunk.0.iter().fold(0, |sum: u64, &part| sum.wrapping_mul(5).wrapping_add(part as u64));
            place.wrapping_add(self.tick).is_multiple_of(TICKS_BETWEEN_TURNS)
                && self.tick.saturating_sub(loaded_at(*chunk)) as f64 * self.tick_length * rules.speed >= rules.delay
        };
        let mut chunks: Vec<_> = self.store.grid.unordered_chunks().filter(has_turn).collect();
        chunks.sort_unstable();

        let random = self.random;
        for chunk in chunks {
            let lot = |kind: u64, number: usize| random.with(kind).with(number as u64).at(chunk.0);
            for (number, turf) in rules.turfs.iter().enumerate() {
                for cell in self.draw(chunk, turf.material, turf.seconds, lot(0, number)) {
                    self.tend(turf, cell, lot(1, number).at(cell));
                }
            }
            for (number, plant) in rules.plants.iter().enumerate() {
                for root in self.draw(chunk, plant.seed, plant.seconds, lot(2, number)) {
                    self.grow(plant, root);
                }
                let Some(sprouting) = &plant.sprouting else { continue };
                for soil in self.draw(chunk, sprouting.soil, sprouting.seconds, lot(3, number)) {
                    self.sprout(plant, sprouting, soil);
                }
            }
        }
        self.changed
    }

    /// The cells of a material whose time has come. The gaps between them are drawn by lot, rather than each cell.
    fn draw(&self, position: ChunkPos<N>, material: MaterialId, seconds: f64, mut lot: Random) -> Vec<IVector<N>> {
        let found = self.store.grid.chunk(position).zip(material.byte()).filter(|(chunk, byte)| chunk.may_have(*byte));
        let Some((chunk, wanted)) = found else { return Vec::new() };
        let rate = TICKS_BETWEEN_TURNS as f64 * self.tick_length * self.rules.speed / seconds;
        let mut gap = || (-libm::log((1.0 - lot.signed()) / 2.0) / rate).min(1e9) as usize;

        let mut words = vec![0; Layout::<N>::WORDS];
        for plane in chunk.planes() {
            plane.add_material(wanted, &mut words);
        }
        let mut drawn = Vec::new();
        let mut ahead = gap();
        for (at, word) in (Band { first: 0, words: &words }).nonzero() {
            while ahead < 64
                && let Some(bit) = kernels::ones(word).nth(ahead)
            {
                drawn.push(position.cell(at * 64 + bit));
                ahead += 1 + gap();
            }
            ahead -= word.count_ones() as usize;
        }
        drawn
    }

    fn material(&self, cell: IVector<N>) -> MaterialId {
        MaterialId::from_byte(self.store.grid.packed(cell).byte)
    }

    /// Whether something can grow into a cell.
    fn is_free(&self, cell: IVector<N>) -> bool {
        matches!(self.store.grid.phase_at(cell), None | Some(Phase::Gas)) && self.store.grid.is_open(cell)
    }

    /// Whether all that is loaded above a cell lets the light through.
    fn is_lit(&self, cell: IVector<N>, see_through: &MaterialFilter) -> bool {
        let grid = &self.store.grid;
        let layer = Layout::<N>::stride(Y);
        let mut position = ChunkPos::of_cell(cell);
        let mut first = Layout::index(cell) + layer;
        while grid.is_loaded(position) && position.origin()[Y] < grid.reach().max[Y] {
            for plane in grid.planes(position) {
                let mut above =
                    (first..Layout::<N>::CELLS).step_by(layer).filter(|&index| plane.band().contains(index));
                if above.any(|index| !see_through.admits(plane.phase, plane.bytes.get(index))) {
                    return false;
                }
            }
            position = position.step(Y, 1);
            first %= layer;
        }
        true
    }

    fn put(&mut self, cell: IVector<N>, contents: impl Into<Cell>) {
        let (old, new) = (self.store.grid.packed(cell), contents.into().pack().unwrap_or_default());
        if old.byte != new.byte && self.store.materials.of(old.byte).destructible {
            self.store.convert(cell, new);
            self.changed = true;
        }
    }
}
