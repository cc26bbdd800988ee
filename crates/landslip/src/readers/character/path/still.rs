//! The terrain as a pathfinder last saw it: with its sleeping pieces laid on its cells, and nothing that moves. A jump is
//! rehearsed on this, so its outcome follows from the cells alone.

use rustc_hash::FxHashMap;

use crate::data::grid::{Bookmark, Chunk, ChunkPos, Layout, Packed, Region, difference};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, MaterialId, Phase};
use crate::operations::query;
use crate::simulation::debris::SleeperWatch;
use crate::terrain::Terrain;

pub(super) struct Still<const N: usize> {
    pub terrain: Terrain<N>,
    /// The materials whose changes matter.
    watched: MaterialFilter,
    bookmark: Bookmark,
    sleepers: SleeperWatch<N>,
    laid: FxHashMap<DebrisId, Region<N>>,
}

impl<const N: usize> Still<N> {
    pub fn of(terrain: &Terrain<N>, watched: MaterialFilter) -> Self {
        let (bookmark, sleepers, laid) = Default::default();
        Self { terrain: terrain.without_contents(terrain.grid().is_infinite()), watched, bookmark, sleepers, laid }
    }

    /// Whether a terrain has the same materials, walls and place in the world, so that only its cells may differ.
    pub fn has_rules_of(&self, other: &Terrain<N>) -> bool {
        let own = &self.terrain;
        let materials = [own, other].map(|terrain| &terrain.state().store.materials);
        (std::sync::Arc::ptr_eq(materials[0], materials[1]) || materials[0] == materials[1])
            && (own.space(), own.region(), own.settings()) == (other.space(), other.region(), other.settings())
    }

    /// Catches up, and returns boxes around the cells that have changed, loaded or unloaded.
    pub fn update(&mut self, terrain: &Terrain<N>) -> Vec<Region<N>> {
        let (grid, own) = (terrain.grid(), self.terrain.grid());
        let known = || own.unordered_chunks().chain(own.loaded_chunks()).chain(grid.loaded_chunks()).collect();
        let mut suspects = grid.suspects(&mut self.bookmark, known);
        let sleepers = &terrain.state().debris.sleepers;
        for id in self.sleepers.changed(sleepers) {
            let old = match sleepers.entry(id) {
                Some(sleeper) => self.laid.insert(id, sleeper.region),
                None => self.laid.remove(&id),
            };
            suspects.extend(old.iter().chain(self.laid.get(&id)).flat_map(Region::chunks));
        }
        suspects.sort_unstable();
        suspects.dedup();

        let (mut changes, air) = (Vec::new(), Chunk::default());
        for position in suspects {
            let (is_loaded, own) = (grid.is_loaded(position), self.terrain.grid());
            let new = if is_loaded { with_sleepers(terrain, position) } else { Chunk::default() };
            let changed = if is_loaded == own.is_loaded(position) {
                difference(own.chunk(position).unwrap_or(&air), &new, &self.watched).band().bounds()
            } else {
                Layout::LOCAL
            };
            changes.extend((!changed.is_empty()).then(|| changed.shifted(position.origin())));
            self.terrain.copy_chunk(position, is_loaded.then_some(new));
        }
        changes
    }
}

/// A chunk with the cells that sleeping pieces cover, as far as those bear a character.
fn with_sleepers<const N: usize>(terrain: &Terrain<N>, position: ChunkPos<N>) -> Chunk<N> {
    let mut chunk = terrain.grid().chunk(position).cloned().unwrap_or_default();
    let (forms, region) = (terrain.materials().forms(), position.region().intersection(&terrain.region()));
    let solids = MaterialFilter::SOLID.without_any(forms.fixtures);
    for sleeper in terrain.state().debris.sleepers.in_chunk(position).iter().filter(|it| !it.piece.is_flotsam()) {
        let cells = &sleeper.piece.cells.grid;
        query::each_covered(cells, &sleeper.frame, &region, &solids, |cell, home| {
            // A platform that has fallen is a wall.
            let own = Some(cells.packed(home).byte).filter(|&byte| !forms.platforms.contains(byte));
            let byte = own.or(MaterialId::WOOD.byte()).unwrap_or_default();
            chunk.put(Layout::index(cell), Phase::Solid, Packed::plain(byte));
        });
    }
    chunk
}
