//! What a look finds to have changed: cells, what is loaded, and where the eyes are.

use super::eyes::Outlook;
use super::job::{BOTH, FLOWING};
use super::node::{Node, Origin};
use super::{ViewMesher, borders_of};
use crate::data::grid::{Bookmark, ChunkPos};
use crate::data::material::{ByteSet, MaterialFilter};
use crate::operations::mesh::ALL_OPEN;
use crate::operations::paint::Style;
use crate::readers::changes::ChangeCursor;
use crate::simulation::generate::GeneratorId;
use crate::simulation::stream::ShelfVersion;
use crate::terrain::Terrain;

pub(super) struct Watch {
    solids: ChangeCursor<3>,
    flowing: ChangeCursor<3>,
    loading: Bookmark,
    style: Style,
    world: Option<(GeneratorId, u64)>,
    shelf: Option<ShelfVersion<3>>,
}

impl Default for Watch {
    fn default() -> Self {
        let [solids, flowing] =
            [MaterialFilter::SOLID, MaterialFilter::FLOWING].map(|it| ChangeCursor::default().only(it));
        Self { solids, flowing, loading: Bookmark::default(), style: Style::default(), world: None, shelf: None }
    }
}

pub(super) fn origin_of(terrain: &Terrain<3>, chunk: ChunkPos<3>) -> Origin {
    if terrain.grid().is_loaded(chunk) {
        Origin::Loaded
    } else {
        Origin::Unloaded(terrain.state().extent.shelved_digest(chunk))
    }
}

impl ViewMesher {
    #[inline(never)]
    pub(super) fn look_with(&mut self, terrain: &Terrain<3>, outlook: Outlook) {
        let has_other_ways = self.read_origins(terrain) | self.read_cells(terrain);
        if has_other_ways || outlook != self.outlook {
            let has_moved = outlook != self.outlook;
            self.outlook = outlook;
            self.sight.restart(&self.outlook);
            if has_moved {
                self.suspects.extend(self.nodes.keys());
            }
        }
        self.has_news = false;

        let Self { outlook, nodes, suspects, settings, jobs_made, .. } = self;
        let mesher = terrain.mesher(self.meshing);
        // With nothing to cull and nothing to find, there is no need to follow lines of sight.
        if !settings.culling && outlook.distance == 0 {
            return;
        }
        self.sight.spread(outlook, outlook.horizon() / 4.0, |chunk| {
            let cells = terrain.grid().chunk(chunk);
            if cells.is_none() && (terrain.grid().is_loaded(chunk) || !outlook.has_in_distance(chunk)) {
                return Some(ALL_OPEN);
            }
            let node = nodes.entry(chunk).or_insert_with(|| Node::new(origin_of(terrain, chunk), *jobs_made));
            if let Some(cells) = cells {
                node.openings.get_or_insert_with(|| mesher.openings(cells));
            }
            if node.outdated != 0
                || node.openings.is_none()
                || node.level != Some(outlook.level(chunk, node.level, settings.detail))
            {
                suspects.insert(chunk);
            }
            node.openings.map(|openings| if settings.culling { openings } else { ALL_OPEN })
        });
    }

    /// Finds the chunks whose cells come from somewhere else than they did, and says whether the flood has to start again.
    fn read_origins(&mut self, terrain: &Terrain<3>) -> bool {
        let (watch, state) = (&mut self.watch, terrain.state());
        let is_restyled = watch.style.update(&state.store.materials, terrain.settings().seed) != ByteSet::EMPTY;
        let world = terrain.generator().zip(terrain.world_seed());
        let is_other_world = watch.world.as_ref().map(|(id, seed)| (id, *seed)) != world;
        if is_other_world {
            watch.world = world.map(|(id, seed)| (id.clone(), seed));
        }
        let mut has_other_ways = false;
        let mut suspects = terrain.grid().suspects(&mut watch.loading, || {
            has_other_ways = true;
            self.nodes.keys().copied().collect()
        });
        if state.extent.has_shelf_changed(&mut watch.shelf) || is_restyled || is_other_world {
            suspects.extend(self.nodes.iter().filter(|(_, node)| !node.is_loaded()).map(|(&chunk, _)| chunk));
        }
        for chunk in suspects {
            let origin = origin_of(terrain, chunk);
            let Some(node) = self.nodes.get_mut(&chunk) else {
                // Air that has been unloaded needs a survey.
                if origin != Origin::Loaded {
                    self.sight.resume_at(chunk);
                }
                continue;
            };
            if origin != node.origin || (!node.is_loaded() && (is_restyled || is_other_world)) {
                node.renew(origin);
                self.suspects.insert(chunk);
                self.sight.resume_at(chunk);
                self.refresh_borders(terrain, chunk, true);
            }
        }
        has_other_ways
    }

    /// Outdates the meshes that changes to loaded cells affect, and says whether the flood has to start again.
    fn read_cells(&mut self, terrain: &Terrain<3>) -> bool {
        let (grid, mesher) = (terrain.grid(), terrain.mesher(self.meshing));
        let mut has_other_ways = false;
        for (layers, changes) in
            [(BOTH, self.watch.solids.changes(terrain)), (FLOWING, self.watch.flowing.changes(terrain))]
        {
            for change in changes {
                let node = self
                    .nodes
                    .entry(change.chunk)
                    .or_insert_with(|| Node::new(origin_of(terrain, change.chunk), self.jobs_made));
                if !node.is_loaded() {
                    self.suspects.insert(change.chunk);
                } else if layers == BOTH {
                    let old = node.openings.take();
                    // Air that was open to the flood and has gained cells can only have closed, so the flood holds.
                    node.openings = old.map(|_| grid.chunk(change.chunk).map_or(ALL_OPEN, |it| mesher.openings(it)));
                    has_other_ways |= node.openings != old;
                }
                self.refresh_borders(terrain, change.chunk, false);
                for near in change.affected_chunks() {
                    let reads_it = |node: &&mut Node| near == change.chunk || node.level == Some(0);
                    if let Some(node) = self.nodes.get_mut(&near).filter(|node| node.is_loaded()).filter(reads_it) {
                        node.outdated |= layers;
                        self.suspects.insert(near);
                    }
                }
            }
        }
        has_other_ways
    }

    /// Reads a loaded chunk's borders again, if any neighbor has gone by them.
    fn refresh_borders(&mut self, terrain: &Terrain<3>, chunk: ChunkPos<3>, was_unloaded: bool) {
        if self.nodes.get(&chunk).is_some_and(|node| node.is_loaded() && node.borders.is_some()) {
            self.set_borders(
                chunk,
                borders_of(terrain.mesher(self.meshing), terrain.grid().chunk(chunk)),
                was_unloaded,
            );
        }
    }
}
