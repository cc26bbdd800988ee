//! Keeps the terrain's skin up to date where bodies are.

use rustc_hash::FxHashMap;

use super::{Body, World};
use crate::base::threads;
use crate::data::grid::{Bookmark, Chunk, ChunkPos, Layout, Region, difference};
use crate::data::material::MaterialFilter;
use crate::operations::skin::{Skin, Surface};

/// It starts afresh once it holds this many times the chunks that it held after its first tick, and a few more.
const MOST_GROWTH: usize = 4;
/// Fewer words than this are compared sooner than another thread wakes.
const LEAST_SHARED_WORDS: usize = 8192;

/// A cache. A clone is empty.
#[derive(Clone, Default)]
pub(crate) struct GroundSkin<const N: usize> {
    pub(super) walls: LayerSkin<N>,
    /// That of all blockers, for the bodies that powder bears.
    pub(super) blockers: LayerSkin<N>,
}

impl<const N: usize> GroundSkin<N> {
    pub(super) fn prepare<'b>(&mut self, world: &World<N>, bodies: impl Iterator<Item = &'b Body<N>> + Clone) {
        self.walls.prepare(world, world.walls, bodies.clone().map(|body| body.reach));
        let mut in_powder = bodies.filter(|body| body.meets_powder).map(|body| body.reach).peekable();
        if in_powder.peek().is_some() {
            self.blockers.prepare(world, world.blockers, in_powder);
        }
    }
}

/// The skin of the cells that one filter admits.
pub(super) struct LayerSkin<const N: usize> {
    skin: Skin<N>,
    /// The chunks that the skin is of, as they were.
    chunks: FxHashMap<ChunkPos<N>, Chunk<N>>,
    most_chunks: Option<usize>,
    bookmark: Bookmark,
    /// The terrain's region and the filter that it is for.
    rules: Option<(Region<N>, MaterialFilter)>,
}

impl<const N: usize> Default for LayerSkin<N> {
    fn default() -> Self {
        Self {
            skin: Skin::default(),
            chunks: FxHashMap::default(),
            most_chunks: None,
            bookmark: Bookmark::default(),
            rules: None,
        }
    }
}

impl<const N: usize> Clone for LayerSkin<N> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<const N: usize> LayerSkin<N> {
    /// Makes the skin right within some regions.
    fn prepare(&mut self, world: &World<N>, filter: &MaterialFilter, regions: impl Iterator<Item = Region<N>>) {
        let rules = Some((world.grid.region(), *filter));
        if self.rules != rules || self.most_chunks.is_some_and(|most| self.chunks.len() > most) {
            *self = Self { rules, bookmark: world.grid.journal().bookmark(), ..Self::default() };
        }
        let current = |chunk| world.grid.chunk(chunk).cloned().unwrap_or_default();
        let suspects = world.grid.suspects(&mut self.bookmark, || self.chunks.keys().copied().collect());
        let replaced = |chunk| Some((chunk, std::mem::replace(self.chunks.get_mut(&chunk)?, current(chunk))));
        let replaced: Vec<_> = suspects.into_iter().filter_map(replaced).collect();
        let shared = replaced.len() * Layout::<N>::WORDS > LEAST_SHARED_WORDS && threads::are_several();
        let changes = threads::map(shared, replaced.into_iter(), |(chunk, old)| {
            let changed = difference(&old, &self.chunks[&chunk], filter);
            (!changed.is_empty()).then(|| changed.band().bounds().shifted(chunk.origin()))
        });
        for changed in changes.into_iter().flatten() {
            self.skin.outdate(&changed);
        }
        for region in regions {
            self.skin.cover(&within(world, &region), |cells| {
                for chunk in cells.chunks() {
                    self.chunks.entry(chunk).or_insert_with(|| current(chunk));
                }
            });
        }
        self.most_chunks.get_or_insert(MOST_GROWTH * self.chunks.len() + 1024);
    }

    /// The terrain's surface in one of the regions that the skin has been prepared for.
    pub(super) fn surface<'a>(
        &'a self,
        world: &World<'a, N>,
        filter: &'a MaterialFilter,
        region: &Region<N>,
    ) -> Surface<'a, N> {
        let World { grid, is_smooth, .. } = *world;
        Surface { grid, skin: &self.skin, filter, within: within(world, region), is_smooth }
    }
}

fn within<const N: usize>(world: &World<N>, region: &Region<N>) -> Region<N> {
    region.intersection(&Surface::around(&world.grid.region()))
}
