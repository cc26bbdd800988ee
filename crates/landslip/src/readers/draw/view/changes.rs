//! What a look finds to have changed: cells, what is loaded, and where the eyes are.

use super::eyes::Outlook;
use super::job::{BOTH, FLOWING};
use super::node::{Node, Origin};
use super::{ViewMesher, borders_of};
use crate::base::vector::Vector;
use crate::data::grid::{Bookmark, ChunkPos};
use crate::data::material::{ByteSet, MaterialFilter};
use crate::operations::mesh::OPEN_AIR;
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
        let has_lost_track = self.read_origins(terrain);
        self.read_cells(terrain);
        if has_lost_track || outlook != self.outlook {
            self.outlook = outlook;
            self.sight.restart(&self.outlook);
            // The flood comes to all the others that matter.
            let is_suspect = |chunk, node: &Node| node.is_loaded() || !self.outlook.has_in_distance(chunk);
            self.suspects
                .extend(self.nodes.iter().filter(|(chunk, node)| is_suspect(**chunk, node)).map(|(chunk, _)| chunk));
        }

        let Self { outlook, nodes, suspects, settings, jobs_made, .. } = self;
        let mesher = terrain.mesher(self.meshing);
        self.sight.spread(outlook, |chunk| {
            let cells = terrain.grid().chunk(chunk);
            if cells.is_none() && (terrain.grid().is_loaded(chunk) || !outlook.has_in_distance(chunk)) {
                return Some(OPEN_AIR.clone());
            }
            let node = nodes.entry(chunk).or_insert_with(|| Node::new(origin_of(terrain, chunk), *jobs_made));
            if cells.is_some() && settings.culling {
                node.pockets.get_or_insert_with(|| mesher.pockets(cells));
            }
            let level = outlook.level(chunk, node.level, settings.detail);
            if node.outdated != 0 || (!node.is_loaded() && node.pockets.is_none()) || node.level != Some(level) {
                suspects.insert(chunk);
            }
            if settings.culling { node.pockets.clone() } else { Some(OPEN_AIR.clone()) }
        });
    }

    /// Finds the chunks whose cells come from somewhere else than they did, and says whether it may have missed some air.
    fn read_origins(&mut self, terrain: &Terrain<3>) -> bool {
        let (watch, state) = (&mut self.watch, terrain.state());
        let is_restyled = watch.style.update(&state.store.materials, terrain.settings().seed) != ByteSet::EMPTY;
        let world = terrain.generator().zip(terrain.world_seed());
        let is_other_world = watch.world.as_ref().map(|(id, seed)| (id, *seed)) != world;
        if is_other_world {
            watch.world = world.map(|(id, seed)| (id.clone(), seed));
        }
        let mut has_lost_track = false;
        let mut suspects = terrain.grid().suspects(&mut watch.loading, || {
            has_lost_track = true;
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
        has_lost_track
    }

    /// Outdates the meshes that changes to loaded cells affect.
    fn read_cells(&mut self, terrain: &Terrain<3>) {
        let mesher = terrain.mesher(self.meshing);
        let is_wall = |cell: [i32; 3]| mesher.stops_the_view(terrain.grid().packed(Vector(cell)).byte);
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
                } else if layers == BOTH && (node.pockets.is_none() || !change.cells().all(is_wall)) {
                    // Dust keeps landing all over, and old pockets that are too large hide nothing.
                    node.pockets = None;
                    self.sight.resume_at(change.chunk);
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
