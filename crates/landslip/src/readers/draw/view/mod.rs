//! All the meshes that some cameras need, near and far.

mod changes;
mod eyes;
mod job;
mod node;
mod orders;
mod settings;
mod sight;

use std::sync::{Arc, LazyLock};

use eyes::Outlook;
pub use job::MeshJob;
use job::{BOTH, Borders, Recipe, Survey, Work};
use node::Node;
use rustc_hash::{FxHashMap, FxHashSet};
pub use settings::ViewSettings;
use sight::Sight;

use crate::base::error::Result;
use crate::base::threads;
use crate::base::vector::Vector;
use crate::data::grid::{Chunk, ChunkPos};
use crate::operations::mesh::{Border, Mesher, Meshing, PackedMesh};
use crate::terrain::Terrain;

/// The most meshes whose buffers are kept for later jobs.
const SPARE_MESHES: usize = 256;

/// Keeps a renderer supplied with the [packed meshes](PackedMesh) of a 3D terrain: coarser with distance, beyond what is
/// loaded, and without the caves that no camera can see into. One mesh always takes the place of one, and any two levels
/// meet with no crack.
///
/// ```
/// # use landslip::prelude::*;
/// use landslip::draw::{Meshing, ViewMesher, ViewSettings};
///
/// let mut terrain = Terrain3::infinite(Archipelago::V1, 1)?;
/// let mut view = ViewMesher::new(Meshing::default());
/// view.configure(ViewSettings::to_distance(40))?;
/// let mut meshes = std::collections::HashMap::new();
/// loop {
///     view.draw(&terrain, [[0, 30, 0]], 64, |remesh| {
///         meshes.insert((remesh.chunk, remesh.layer), remesh.mesh.clone());
///     })?;
///     if view.is_idle() {
///         break;
///     }
/// }
/// assert!(meshes.len() > 20 && terrain.loaded_chunks().is_empty());
/// # Ok::<(), landslip::Error>(())
/// ```
pub struct ViewMesher {
    meshing: Meshing,
    settings: ViewSettings,
    watch: changes::Watch,
    outlook: Outlook,
    sight: Sight,
    nodes: FxHashMap<ChunkPos<3>, Node>,
    /// The chunks that may need a job.
    suspects: FxHashSet<ChunkPos<3>>,
    jobs_made: u64,
    jobs_out: usize,
    /// How many calls have made jobs for loaded chunks.
    rounds: u64,
    /// The round in which each loaded chunk that has been passed over began to wait.
    waiting_since: FxHashMap<ChunkPos<3>, u64>,
    spares: Vec<[PackedMesh; 2]>,
}

/// A mesh that takes the place of the last one of its chunk and layer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Remesh<'a> {
    /// The chunk. The quads' cells count from its first.
    pub chunk: ChunkPos<3>,
    /// 0 or 1. Near the eye, what flows is in layer 1, so that the ground under it is not meshed again in every tick.
    pub layer: usize,
    /// The quads. If it is empty, the last mesh only goes.
    pub mesh: &'a PackedMesh,
}

impl ViewMesher {
    /// A view that has drawn nothing, with the default settings.
    pub fn new(meshing: Meshing) -> Self {
        Self {
            meshing,
            settings: ViewSettings::default(),
            watch: changes::Watch::default(),
            outlook: Outlook::default(),
            sight: Sight::default(),
            nodes: FxHashMap::default(),
            suspects: FxHashSet::default(),
            jobs_made: 0,
            jobs_out: 0,
            rounds: 0,
            waiting_since: FxHashMap::default(),
            spares: Vec::new(),
        }
    }

    /// Takes other settings, unless they are past their limits. Each mesh stays until the one that replaces it is ready.
    pub fn configure(&mut self, settings: ViewSettings) -> Result<()> {
        settings.validate()?;
        if std::mem::replace(&mut self.settings, settings) != settings {
            self.outlook = Outlook::default();
        }
        Ok(())
    }

    /// [Looks](Self::look), runs up to `budget` jobs for loaded chunks and as many for others on all threads, and calls
    /// `show` with each new mesh.
    pub fn draw<T: Into<f64>>(
        &mut self,
        terrain: &Terrain<3>,
        eyes: impl IntoIterator<Item = impl Into<[T; 3]>>,
        budget: usize,
        show: impl FnMut(Remesh),
    ) -> Result<()> {
        self.look(terrain, eyes)?;
        let mut jobs = self.loaded_jobs(terrain, budget);
        jobs.append(&mut self.far_jobs(terrain, budget));
        run_all(&mut jobs);
        self.finish(jobs, show);
        Ok(())
    }

    /// Reads what has changed, and finds what can be seen from some points of the world. Call it before asking for jobs,
    /// with no change to the terrain in between. With no eye, all that is loaded is drawn in full detail.
    pub fn look<T: Into<f64>>(
        &mut self,
        terrain: &Terrain<3>,
        eyes: impl IntoIterator<Item = impl Into<[T; 3]>>,
    ) -> Result<()> {
        let outlook = Outlook::new(terrain, eyes.into_iter().map(Vector::of), &self.settings)?;
        self.look_with(terrain, outlook);
        Ok(())
    }

    /// Takes in jobs, runs any that have not been run, and calls `show` with each new mesh. Show the meshes of one call of
    /// [`loaded_jobs`](Self::loaded_jobs) in one frame, as a crater may reach into several chunks.
    pub fn finish(&mut self, jobs: impl IntoIterator<Item = MeshJob>, mut show: impl FnMut(Remesh)) {
        for mut job in jobs {
            job.run();
            self.jobs_out = self.jobs_out.saturating_sub(1);
            match job.work {
                Work::Surveyed(survey) => self.take_survey(job.chunk, job.number, survey),
                Work::Meshed(layers, meshes) => self.take_meshes(job.chunk, job.number, layers, meshes, &mut show),
                Work::Survey(_) | Work::Mesh(_) => {}
            }
        }
    }

    /// Whether all that the last look found has been drawn.
    pub fn is_idle(&self) -> bool {
        self.suspects.is_empty() && self.jobs_out == 0 && self.sight.is_done()
    }

    fn take_survey(&mut self, chunk: ChunkPos<3>, number: u64, Survey { cells, pockets, borders }: Survey) {
        let Some(node) = self.nodes.get_mut(&chunk).filter(|node| node.survey == Some(number)) else { return };
        node.is_sky = cells.is_empty();
        (node.survey, node.pockets, node.cells) = (None, Some(pockets), Some(cells));
        self.set_borders(chunk, borders, true);
        self.sight.resume_at(chunk);
        self.suspects.insert(chunk);
    }

    fn take_meshes(
        &mut self,
        chunk: ChunkPos<3>,
        number: u64,
        layers: u8,
        meshes: [PackedMesh; 2],
        show: &mut impl FnMut(Remesh),
    ) {
        if let Some(node) = self.nodes.get_mut(&chunk).filter(|node| node.finished < number) {
            node.finished = number;
            if number == node.ordered {
                node.awaited = 0;
                // With its meshes gone, it can be forgotten.
                self.suspects.extend(node.level.is_none().then_some(chunk));
            }
            for (layer, mesh) in meshes.iter().enumerate().filter(|(layer, _)| layers >> layer & 1 == 1) {
                if !mesh.is_empty() || node.shown >> layer & 1 == 1 {
                    show(Remesh { chunk, layer, mesh });
                }
                node.shown = node.shown & !(1 << layer) | u8::from(!mesh.is_empty()) << layer;
            }
        }
        if self.spares.len() < SPARE_MESHES {
            self.spares.push(meshes);
        }
    }

    /// Notes a chunk's borders, and outdates each neighbor whose mesh went by a side that differs. Unless it `was_unloaded`,
    /// the neighbors that are loaded and in full detail have read its cells instead.
    fn set_borders(&mut self, chunk: ChunkPos<3>, new: Borders, was_unloaded: bool) {
        let Some(node) = self.nodes.get_mut(&chunk) else { return };
        let old = node.borders.replace(new.clone());
        for (side, (axis, step)) in crate::data::grid::sides::<3>().enumerate() {
            let next = chunk.step(axis, step);
            let Some(neighbor) = self.nodes.get_mut(&next).filter(|node| node.level.is_some()) else { continue };
            let reads_cells = !was_unloaded && neighbor.is_loaded() && neighbor.level == Some(0);
            if !reads_cells && old.as_ref().is_none_or(|old| old[side] != new[side]) {
                neighbor.outdated = BOTH;
                self.suspects.insert(next);
            }
        }
    }

    fn recipe(&self, terrain: &Terrain<3>) -> Arc<Recipe> {
        let materials = terrain.state().store.materials.clone();
        Arc::new(Recipe { materials, seed: terrain.settings().seed, meshing: self.meshing })
    }
}

/// Most chunks of a view are sky, and those share their borders.
fn borders_of(mesher: Mesher, chunk: Option<&Chunk<3>>) -> Borders {
    static OPEN: LazyLock<Borders> = LazyLock::new(|| Arc::new([Border::default(); 6]));
    chunk.filter(|chunk| !chunk.is_empty()).map_or_else(|| OPEN.clone(), |chunk| Arc::new(mesher.borders(chunk)))
}

#[inline(never)]
fn run_all(jobs: &mut [MeshJob]) {
    threads::for_each(jobs.len() > 1 && threads::are_several(), jobs.iter_mut(), MeshJob::run);
}

impl std::fmt::Debug for ViewMesher {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("ViewMesher");
        fields.field("meshing", &self.meshing).field("settings", &self.settings).finish_non_exhaustive()
    }
}
