//! The work on one chunk, for any thread.

use std::sync::Arc;

use crate::data::grid::{Chunk, ChunkPos};
use crate::data::material::{MaterialFilter, Materials};
use crate::operations::mesh::{Border, Mesher, Meshing, Neighborhood, PackedMesh, Pockets, Subject};
use crate::operations::paint::Painter;
use crate::simulation::stream::Unloaded;

/// The outermost cells on each side of a chunk.
pub(super) type Borders = Arc<[Border; 6]>;

/// A bit for each of a chunk's two layers.
pub(super) const SOLIDS: u8 = 1;
pub(super) const FLOWING: u8 = 2;
pub(super) const BOTH: u8 = SOLIDS | FLOWING;

/// One chunk's work for a [`ViewMesher`](super::ViewMesher). It shares the cells as they were, so the terrain may go on.
/// [Run](Self::run) it on any thread, and give it to [`finish`](super::ViewMesher::finish).
#[must_use = "its chunk is not drawn until it is finished"]
pub struct MeshJob {
    pub(super) chunk: ChunkPos<3>,
    /// Jobs are numbered as they are made.
    pub(super) number: u64,
    pub(super) recipe: Arc<Recipe>,
    pub(super) work: Work,
}

/// What all the jobs of a view have in common.
pub(super) struct Recipe {
    pub materials: Arc<Materials>,
    pub seed: u64,
    pub meshing: Meshing,
}

pub(super) enum Work {
    Survey(Unloaded<3>),
    Surveyed(Survey),
    Mesh(Box<Order>),
    /// The layers that are replaced, and their meshes.
    Meshed(u8, [PackedMesh; 2]),
}

/// What has been found out about a chunk that is not loaded.
pub(super) struct Survey {
    pub cells: Chunk<3>,
    pub pockets: Pockets,
    pub borders: Borders,
}

pub(super) struct Order {
    /// In the order of a [`Neighborhood`].
    pub around: [Option<Chunk<3>>; 27],
    /// Where the chunk's own cells come from, if they are not at hand.
    pub source: Option<Unloaded<3>>,
    /// Those of the neighbor on each side.
    pub borders: [Option<Borders>; 6],
    pub level: u8,
    /// Whether solids and what flows are meshed apart. If not, all is in the first layer.
    pub is_layered: bool,
    pub layers: u8,
    pub meshes: [PackedMesh; 2],
}

impl Recipe {
    pub fn mesher(&self) -> Mesher<'_> {
        Mesher { painter: Painter { materials: &self.materials, seed: self.seed }, meshing: self.meshing }
    }

    pub fn layer_filters(&self) -> [MaterialFilter; 2] {
        let all = self.meshing.materials;
        [all.solids_among(&self.materials), all.without_solids(&self.materials)]
    }
}

impl MeshJob {
    /// Does the work, unless it has been done.
    pub fn run(&mut self) {
        let (mesher, materials) = (self.recipe.mesher(), &self.recipe.materials);
        match &mut self.work {
            Work::Survey(source) => {
                let cells = source.cells(materials);
                let (pockets, borders) = (mesher.pockets(Some(&cells)), super::borders_of(mesher, Some(&cells)));
                self.work = Work::Surveyed(Survey { cells, pockets, borders });
            }
            Work::Mesh(order) => {
                if let Some(source) = &order.source {
                    order.around[Neighborhood::MIDDLE] = Some(source.cells(materials));
                }
                let subject = Subject {
                    position: self.chunk,
                    around: Neighborhood(order.around.each_ref().map(Option::as_ref)),
                    borders: std::array::from_fn(|side| order.borders[side].as_ref().map(|it| &it[side ^ 1])),
                    level: order.level,
                };
                let mut meshes = std::mem::take(&mut order.meshes);
                let filters = if order.is_layered {
                    self.recipe.layer_filters()
                } else {
                    [mesher.meshing.materials, MaterialFilter::NONE]
                };
                for layer in (0..2).filter(|layer| order.layers >> layer & 1 == 1) {
                    let meshing = Meshing { materials: filters[layer], ..mesher.meshing };
                    Mesher { meshing, ..mesher }.pack(&subject, &mut meshes[layer]);
                }
                self.work = Work::Meshed(order.layers, meshes);
            }
            Work::Surveyed(_) | Work::Meshed(..) => {}
        }
    }
}

impl std::fmt::Debug for MeshJob {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("MeshJob").field("chunk", &self.chunk).finish_non_exhaustive()
    }
}
