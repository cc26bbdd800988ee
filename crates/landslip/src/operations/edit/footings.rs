//! Tells support of the powder that has run out from under solid cells.

use super::Store;
use crate::base::vector::Y;
use crate::data::grid::{Band, CellSet, Chunk, ChunkPos, Grid, Plane};
use crate::data::material::Phase;

/// Grains that have a solid cell on them, as they were before something moved powder.
#[derive(Default)]
pub(crate) struct Footings<const N: usize>(CellSet<N>);

impl<const N: usize> Footings<N> {
    #[inline]
    pub fn among(grid: &Grid<N>, chunks: impl Iterator<Item = ChunkPos<N>>) -> Self {
        let mut footings = CellSet::default();
        for position in chunks {
            let Some(chunk) = grid.chunk(position) else { continue };
            if let Some(powder) = chunk.plane(Phase::Powder) {
                let above = grid.chunk(position.step(Y, 1)).map_or(Band::default(), Chunk::solid);
                if !(chunk.solid().words.is_empty() && above.words.is_empty()) {
                    footings.add_any(position, powder.band().under::<N>(chunk.solid(), above));
                }
            }
        }
        Self(footings)
    }

    /// Notes those that are gone.
    #[inline]
    pub fn note_lost(self, store: &mut Store<N>) {
        for (position, mut lost) in self.0.parts {
            let powder = store.grid.chunk(position).and_then(|chunk| chunk.plane(Phase::Powder));
            lost.subtract(powder.map_or(Band::default(), Plane::band));
            if let Some(cuts) = store.cuts.as_mut().filter(|_| !lost.is_empty()) {
                cuts.entry(position).or_default().footings.add(lost.band());
            }
        }
    }
}
