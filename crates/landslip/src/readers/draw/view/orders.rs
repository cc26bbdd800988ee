//! Which chunks need a job, and what goes into each.

use std::sync::{Arc, LazyLock};

use super::changes::origin_of;
use super::eyes::EDGE;
use super::job::{BOTH, Borders, FLOWING, MeshJob, Order, Recipe, Work};
use super::node::Node;
use super::{ViewMesher, borders_of};
use crate::data::grid::{Chunk, ChunkPos, sides};
use crate::data::material::Phase;
use crate::operations::mesh::{Border, Neighborhood};
use crate::terrain::Terrain;

/// Surveys run this many cells ahead of meshes, so that a chunk's neighbors are known when it is meshed.
const SURVEYS_AHEAD: f64 = 2.5 * EDGE;

/// What a chunk needs, the most urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Removal,
    /// Its mesh shows cells that have changed.
    Correction(u8),
    /// It has no mesh, or one of another level.
    Mesh(u8),
    Survey,
}

impl ViewMesher {
    /// Up to `budget` jobs for loaded chunks: first those that have changed, then the others, and of each the nearest. A quarter
    /// of the budget goes to those that have waited longest. Jobs that only take a mesh away are outside the budget.
    #[must_use = "their chunks are not drawn until they are finished"]
    #[inline(never)]
    pub fn loaded_jobs(&mut self, terrain: &Terrain<3>, budget: usize) -> Vec<MeshJob> {
        let mut due = self.needs(terrain, true);
        due.sort_by_key(|&(need, range, chunk)| {
            (need != Need::Removal, matches!(need, Need::Mesh(_)), range.to_bits(), chunk)
        });
        let free = due.partition_point(|&(need, ..)| need == Need::Removal);
        self.rounds += 1;
        let since = |chunk| self.waiting_since.get(&chunk).copied().unwrap_or(self.rounds);
        // A budget under four gives them its last place in every fourth round.
        let reserved = (budget / 4).max(usize::from(self.rounds.is_multiple_of(4))).min(budget);
        let first = free.saturating_add(budget - reserved).min(due.len());
        due[first..].sort_by_key(|&(.., chunk)| since(chunk));
        let passed_over = due.split_off(free.saturating_add(budget).min(due.len()));
        self.waiting_since = passed_over.into_iter().map(|(.., chunk)| (chunk, since(chunk))).collect();
        self.jobs(terrain, due)
    }

    /// Up to `budget` jobs for chunks that are not loaded, the nearest first. They generate their chunks, so they are slower,
    /// and no frame needs to wait for them.
    #[must_use = "their chunks are not drawn until they are finished"]
    #[inline(never)]
    pub fn far_jobs(&mut self, terrain: &Terrain<3>, budget: usize) -> Vec<MeshJob> {
        let mut due = self.needs(terrain, false);
        due.retain(|&(need, _, chunk)| {
            matches!(need, Need::Removal | Need::Survey) || !self.waits_for_a_neighbor(chunk)
        });
        due.sort_unstable_by_key(|&(need, range, chunk)| {
            let behind = if need == Need::Survey { 0.0 } else { SURVEYS_AHEAD };
            (need != Need::Removal, (range + behind).to_bits(), chunk)
        });
        due.truncate(due.partition_point(|&(need, ..)| need == Need::Removal).saturating_add(budget));
        self.jobs(terrain, due)
    }

    /// The needs of the suspects that are loaded, or of the others, each with its range. Those with none are cleared.
    fn needs(&mut self, terrain: &Terrain<3>, are_loaded: bool) -> Vec<(Need, f64, ChunkPos<3>)> {
        let (mut suspects, mut due) = (std::mem::take(&mut self.suspects), Vec::new());
        suspects.retain(|&chunk| {
            if terrain.grid().is_loaded(chunk) != are_loaded {
                return true;
            }
            let need = self.need(terrain, chunk);
            due.extend(need.map(|need| (need, self.outlook.range(chunk), chunk)));
            need.is_some()
        });
        suspects.extend(self.suspects.drain());
        self.suspects = suspects;
        due
    }

    fn need(&mut self, terrain: &Terrain<3>, chunk: ChunkPos<3>) -> Option<Need> {
        let (outlook, node) = (&self.outlook, self.nodes.get_mut(&chunk)?);
        let has_cells =
            if node.is_loaded() { terrain.grid().chunk(chunk).is_some() } else { outlook.has_in_distance(chunk) };
        if !has_cells {
            if node.level.is_some() && node.is_drawn() {
                return Some(Need::Removal);
            }
            (node.level, node.cells) = (None, None);
            if !node.is_drawn() {
                self.forget(terrain, chunk);
            }
            return None;
        }
        // A far mesh that is out of sight stays as it is, until it comes into sight again.
        let is_never_culled =
            node.is_loaded() && (!self.settings.culling || node.is_drawn() || outlook.is_past_a_horizon(chunk));
        if !is_never_culled && !self.sight.reaches(chunk) {
            node.cells = None;
            return None;
        }
        if !node.is_loaded() && node.pockets.is_none() {
            return node.survey.is_none().then_some(Need::Survey);
        }
        let level = outlook.level(chunk, node.level, self.settings.detail);
        if node.is_sky && !node.is_drawn() {
            (node.level, node.outdated, node.cells) = (Some(level), 0, None);
        }
        if node.level == Some(level) {
            (node.outdated != 0).then_some(Need::Correction(level))
        } else {
            Some(Need::Mesh(level))
        }
    }

    /// Drops a chunk that shows nothing, unless its neighbors may go by its borders.
    fn forget(&mut self, terrain: &Terrain<3>, chunk: ChunkPos<3>) {
        let node = &self.nodes[&chunk];
        let is_at_the_rim =
            self.outlook.distance > 0 && self.outlook.range(chunk) < f64::from(self.outlook.distance) + 2.0 * EDGE;
        if node.borders.is_some() {
            if node.is_loaded() || is_at_the_rim {
                return;
            }
            self.set_borders(chunk, borders_of(terrain.mesher(self.meshing), None), true);
        }
        self.nodes.remove(&chunk);
    }

    fn waits_for_a_neighbor(&self, chunk: ChunkPos<3>) -> bool {
        sides::<3>().map(|(axis, step)| chunk.step(axis, step)).any(|next| {
            let is_unknown = self.nodes.get(&next).is_some_and(|node| !node.is_loaded() && node.pockets.is_none());
            is_unknown && self.outlook.has_in_distance(next) && self.sight.reaches(next)
        })
    }

    fn jobs(&mut self, terrain: &Terrain<3>, due: Vec<(Need, f64, ChunkPos<3>)>) -> Vec<MeshJob> {
        let recipe = self.recipe(terrain);
        let jobs: Vec<_> =
            due.into_iter().filter_map(|(need, _, chunk)| self.job(terrain, &recipe, need, chunk)).collect();
        self.jobs_out += jobs.len();
        jobs
    }

    fn job(&mut self, terrain: &Terrain<3>, recipe: &Arc<Recipe>, need: Need, chunk: ChunkPos<3>) -> Option<MeshJob> {
        self.suspects.remove(&chunk);
        self.jobs_made += 1;
        let (number, node) = (self.jobs_made, self.nodes.get_mut(&chunk)?);
        let work = match need {
            Need::Survey => {
                node.survey = Some(number);
                Work::Survey(terrain.state().extent.unloaded(chunk)?)
            }
            Need::Removal => {
                (node.level, node.awaited, node.ordered) = (None, BOTH, number);
                Work::Meshed(BOTH, Default::default())
            }
            Need::Correction(level) | Need::Mesh(level) => Work::Mesh(self.order(terrain, chunk, level, number)?),
        };
        Some(MeshJob { chunk, number, recipe: recipe.clone(), work })
    }

    /// `None` if no layer that is outdated has anything to show, or had.
    fn order(&mut self, terrain: &Terrain<3>, chunk: ChunkPos<3>, level: u8, number: u64) -> Option<Box<Order>> {
        let (grid, node) = (terrain.grid(), self.nodes.get_mut(&chunk)?);
        let is_layered = node.is_loaded() && level == 0;
        let outdated = std::mem::take(&mut node.outdated);
        let mut layers = if node.level.replace(level) == Some(level) && is_layered { outdated } else { BOTH };
        let flows = grid.planes(chunk).iter().any(|plane| plane.phase != Phase::Solid);
        if !flows && (node.shown | node.awaited) & FLOWING == 0 {
            layers &= !FLOWING;
        }
        if layers == 0 {
            return None;
        }
        // An earlier job may be finished later than this one, and is then passed over.
        layers |= node.awaited;
        (node.awaited, node.ordered) = (layers, number);

        let mut around: [Option<Chunk<3>>; 27] = Default::default();
        if is_layered {
            around = Neighborhood::of(grid, chunk).0.map(Option::<&Chunk<3>>::cloned);
        } else {
            around[Neighborhood::MIDDLE] = node.cells.take().or_else(|| grid.chunk(chunk).cloned());
        }
        let source = if around[Neighborhood::MIDDLE].is_none() { terrain.state().extent.unloaded(chunk) } else { None };
        let borders = std::array::from_fn(|side| {
            let next = chunk.step(side / 2, [-1, 1][side % 2]);
            (!is_layered || !grid.is_loaded(next)).then(|| self.borders(terrain, next))
        });
        let meshes = self.spares.pop().unwrap_or_default();
        Some(Box::new(Order { around, source, borders, level, is_layered, layers, meshes }))
    }

    /// What a neighbor's mesh takes a chunk's borders to be. The chunk keeps them, to tell when that is outdated.
    fn borders(&mut self, terrain: &Terrain<3>, chunk: ChunkPos<3>) -> Borders {
        static CLOSED: LazyLock<Borders> = LazyLock::new(|| Arc::new([Border::CLOSED; 6]));
        let node = self.nodes.entry(chunk).or_insert_with(|| Node::new(origin_of(terrain, chunk), self.jobs_made));
        // A face is seen from the chunk that it looks into, so none is needed toward one that no survey has got to.
        let is_unknown = !node.is_loaded() && self.outlook.has_in_distance(chunk);
        let read = || borders_of(terrain.mesher(self.meshing), terrain.grid().chunk(chunk));
        node.borders.get_or_insert_with(|| if is_unknown { CLOSED.clone() } else { read() }).clone()
    }
}
