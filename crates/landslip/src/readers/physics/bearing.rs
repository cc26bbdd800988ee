//! The ground that colliders are built from: the terrain without the grains that could not bear a body.

use rustc_hash::FxHashMap;

use crate::base::threads;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Bits, Bookmark, Chunk, ChunkPos, Grid, Layout, Raster, Region, difference};
use crate::data::material::{MaterialFilter, Phase};
use crate::terrain::Terrain;

/// A column of this many grains bears, whatever is under it.
const DEEP: i32 = 12;
/// Fewer words than this are read sooner than another thread wakes.
const LEAST_SHARED_WORDS: usize = 2048;

/// A copy of the chunks that bodies are near. A stream of sand changes nothing in it, and so no collider.
#[derive(Clone, Debug)]
pub(super) struct FirmGround<const N: usize> {
    pub grid: Grid<N>,
    copies: FxHashMap<ChunkPos<N>, Copied>,
    bookmark: Bookmark,
}

#[derive(Clone, Copy, Debug, Default)]
struct Copied {
    is_current: bool,
    wanted_at: u64,
}

impl<const N: usize> Default for FirmGround<N> {
    fn default() -> Self {
        Self { grid: Grid::empty(Region::ALL), copies: FxHashMap::default(), bookmark: Bookmark::default() }
    }
}

impl<const N: usize> FirmGround<N> {
    /// Brings the chunks in some regions up to date, and returns the cells of `materials` that changed.
    pub fn update(
        &mut self,
        terrain: &Terrain<N>,
        materials: &MaterialFilter,
        wanted: impl Iterator<Item = Region<N>>,
        now: u64,
    ) -> Vec<(ChunkPos<N>, Bits)> {
        let (grid, mut due) = (terrain.grid(), Vec::new());
        for chunk in grid.suspects(&mut self.bookmark, || self.copies.keys().copied().collect()) {
            // The grains of the chunk above may have lost what they lay on.
            for near in [chunk, chunk.step(Y, 1)] {
                self.copies.entry(near).and_modify(|copy| copy.is_current = false);
            }
            if grid.chunk(chunk).is_none() && self.copies.contains_key(&chunk) {
                due.push(chunk);
            }
        }
        for (chunk, _) in wanted.flat_map(|region| grid.chunks_in(&region)) {
            let copy = self.copies.entry(chunk).or_default();
            if !std::mem::replace(copy, Copied { is_current: true, wanted_at: now }).is_current {
                due.push(chunk);
            }
        }

        let shared = due.len() * Layout::<N>::WORDS > LEAST_SHARED_WORDS && threads::are_several();
        let copied = threads::map(shared, due.into_iter(), |position| {
            let mut firm =
                grid.chunk(position).map(|chunk| chunk.bare(terrain.materials().forms().fixtures)).unwrap_or_default();
            let loose = loose_grains(terrain, position, &position.region());
            firm.clear(loose.band());
            let changed = difference(self.grid.chunk(position).unwrap_or(&Chunk::default()), &firm, materials);
            (position, firm, changed, loose.band().is_empty())
        });
        let changes = copied.into_iter().filter_map(|(position, firm, changed, is_at_rest)| {
            self.grid.change(position, |chunk| *chunk = firm);
            // A grain can come to bear without moving.
            self.copies.entry(position).and_modify(|copy| copy.is_current = is_at_rest);
            (!changed.band().is_empty()).then_some((position, changed))
        });
        changes.collect()
    }

    pub fn forget_unwanted_since(&mut self, update: u64) {
        for (chunk, _) in self.copies.extract_if(|_, copy| copy.wanted_at < update) {
            self.grid.remove_chunk(chunk);
        }
    }
}

/// Whether a region has [loose grains](loose_grains) of some materials.
pub(super) fn has_loose_grains<const N: usize>(
    terrain: &Terrain<N>,
    region: &Region<N>,
    materials: &MaterialFilter,
) -> bool {
    terrain.grid().chunks_in(region).into_iter().any(|(position, chunk)| {
        let loose = loose_grains(terrain, position, region);
        !chunk.select(loose.band(), |phase, byte| materials.admits(phase, byte)).band().is_empty()
    })
}

/// The grains in a chunk's part of a region that fall, float or ride on a piece that is awake. As colliders they would stop a body in the air,
/// or pin the piece that carries them.
fn loose_grains<const N: usize>(terrain: &Terrain<N>, position: ChunkPos<N>, region: &Region<N>) -> Bits {
    let (grid, state, mut found) = (terrain.grid(), terrain.state(), Bits::default());
    let Some(grains) = grid.chunk(position).and_then(|chunk| chunk.plane(Phase::Powder)) else { return found };
    let mut deeper = grains.band().bounds().shifted(position.origin()).intersection(region);
    if deeper.is_empty() {
        return found;
    }
    let lowest = deeper.min[Y];
    deeper.min[Y] -= DEEP;
    let [mut powder, mut falling, mut open] = [(); 3].map(|()| Raster::new(deeper));
    open.add_box(&deeper.intersection(&state.flight().room));
    let mut solid = open.blank();
    for (position, chunk) in grid.chunks_in(&deeper) {
        solid.add(position, chunk.solid());
        if let Some(plane) = chunk.plane(Phase::Powder) {
            powder.add(position, plane.band());
            falling.add(position, state.momentum.falling_cells(position).band());
        }
    }
    let mut loose = falling.and(&powder);
    for grain in open.without(&solid).without(&powder).stepped(Y, 1).and(&powder).without(&loose).cells() {
        let under = grain - IVector::UP;
        if grid.has_loaded_cell(under) && state.debris.sleepers.at(under).is_none() {
            loose.set(grain, true);
        }
    }
    for _ in 1..if loose.is_empty() { 0 } else { DEEP } {
        loose = loose.stepped(Y, 1).and(&powder).or(&loose);
    }
    for (first, bits) in loose.rows().filter(|(first, _)| first[Y] >= lowest) {
        let index = Layout::index(first);
        found.add_word(index / 64, bits << (index % 64));
    }
    found
}
