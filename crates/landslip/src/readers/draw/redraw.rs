//! Drawing what changed, a few chunks a frame.

use rustc_hash::FxHashMap;

use crate::base::threads;
use crate::base::vector::Vector;
use crate::data::grid::ChunkPos;
use crate::data::material::MaterialFilter;
use crate::operations::mesh::Meshing;
use crate::operations::paint::Picture;
use crate::readers::changes::ChangeCursor;
use crate::terrain::Terrain;

/// One renderer's list of the chunks that it has to draw again, each once however often it changed.
///
/// Chunks that were [hurried](Self::hurry) come first, then those that changed, then those that have
/// only loaded, so an edit never waits behind loading. Within each kind the nearest comes first. A
/// quarter of each budget goes to those that have waited longest, so none waits for ever.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([512, 256])?;
/// let mut redraws = terrain.redraw_queue();
/// terrain.deposit(Shape::cuboid([0, 0], [512, 64]), MaterialId::STONE)?;
///
/// let drawn = redraws.paint(&terrain, [500, 0], 3);
/// assert_eq!((drawn[0].chunk.0, redraws.len()), ([7, 0], 5));
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RedrawQueue<const N: usize> {
    cursor: ChangeCursor<N>,
    /// Each chunk's urgency, and the number of the call that first found it.
    waiting: FxHashMap<ChunkPos<N>, (Urgency, u64)>,
    calls: u64,
    /// The terrain's tick count at the last call.
    read_at: u64,
    last_drawn: Vec<ChunkPos<N>>,
    with_neighbors: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Hurried,
    Changed,
    Loaded,
}

/// A chunk that a [`RedrawQueue`] has had drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Redraw<const N: usize, T> {
    /// The chunk.
    pub chunk: ChunkPos<N>,
    /// What was drawn, or `None` if the chunk is all air or not loaded, and its picture can go.
    pub drawn: Option<T>,
}

impl<const N: usize> Terrain<N> {
    /// A queue that has drawn nothing.
    pub fn redraw_queue(&self) -> RedrawQueue<N> {
        RedrawQueue::default()
    }
}

impl Terrain<3> {
    /// A queue that has drawn nothing, and takes every chunk whose [mesh](Self::mesh) a change may have outdated.
    pub fn mesh_queue(&self, meshing: Meshing) -> RedrawQueue<3> {
        self.redraw_queue().with_neighbors().only(meshing.materials.with_every_solid())
    }
}

impl<const N: usize> RedrawQueue<N> {
    /// A queue that also takes the [neighbors that a change touches](crate::Change::affected_chunks),
    /// as meshes and outlines need.
    #[must_use]
    pub fn with_neighbors(self) -> Self {
        Self { with_neighbors: true, ..self }
    }

    /// A queue that takes only changes to the cells of some materials, for one layer of several. Sand and water change
    /// in every tick, and a layer of [solids](MaterialFilter::SOLID) need not be drawn again for them. A mesh
    /// depends on more materials than it shows, so take its queue from [`Terrain::mesh_queue`].
    #[must_use]
    pub fn only(self, materials: MaterialFilter) -> Self {
        Self { cursor: self.cursor.only(materials), ..self }
    }

    /// Puts a chunk first, whether or not it changed.
    pub fn hurry(&mut self, chunk: ChunkPos<N>) {
        self.add(chunk, Urgency::Hurried);
    }

    /// How many chunks were left waiting by the last call.
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Whether the last call left none waiting.
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Calls `draw` for up to `budget` chunks, on all threads. `focus` is the point of the world that
    /// nearness is measured from. Chunks with nothing left to draw come first, and are outside the budget.
    #[must_use = "the chunks have left the queue"]
    pub fn draw<T: Send, U: Into<f64>>(
        &mut self,
        terrain: &Terrain<N>,
        focus: impl Into<[U; N]>,
        budget: usize,
        draw: impl Fn(ChunkPos<N>) -> T + Sync + Send,
    ) -> Vec<Redraw<N, T>> {
        self.read(terrain);
        let empty = self.waiting.extract_if(|&chunk, _| terrain.grid().chunk(chunk).is_none());
        let mut redraws: Vec<_> = empty.map(|(chunk, _)| Redraw { chunk, drawn: None }).collect();
        redraws.sort_unstable_by_key(|redraw| redraw.chunk);

        let chunks = self.take(terrain, Vector::of(focus), budget);
        let shared = chunks.len() > 1 && threads::are_several();
        redraws.extend(threads::map(shared, chunks.into_iter(), |chunk| Redraw { chunk, drawn: Some(draw(chunk)) }));
        redraws
    }

    fn read(&mut self, terrain: &Terrain<N>) {
        for change in self.cursor.changes(terrain) {
            let urgency =
                if self.has_only_streamed(terrain, change.chunk) { Urgency::Loaded } else { Urgency::Changed };
            self.add(change.chunk, urgency);
            if self.with_neighbors {
                for near in change.affected_chunks().filter(|&near| terrain.grid().chunk(near).is_some()) {
                    self.add(near, urgency);
                }
            }
        }
        self.calls += 1;
        self.read_at = terrain.tick_count();
    }

    /// Whether a chunk has only loaded or unloaded since the last call, and has not been edited too.
    fn has_only_streamed(&self, terrain: &Terrain<N>, chunk: ChunkPos<N>) -> bool {
        let state = terrain.state();
        let Some(residents) = state.extent.residents() else { return false };
        residents.loaded.get(&chunk).is_none_or(|resident| {
            resident.loaded_at >= self.read_at && resident.generated.is_same_as(&state.store.contents(chunk))
        })
    }

    fn add(&mut self, chunk: ChunkPos<N>, urgency: Urgency) {
        let known = self.waiting.entry(chunk).or_insert((urgency, self.calls));
        known.0 = known.0.min(urgency);
    }

    fn take(&mut self, terrain: &Terrain<N>, focus: Vector<N>, budget: usize) -> Vec<ChunkPos<N>> {
        let ranked = self.waiting.iter().map(|(&chunk, &(urgency, since))| {
            let away = Vector(terrain.cells_to_world(chunk.region()).center()) - focus;
            (urgency, away.length_squared().to_bits(), chunk, since)
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        // A budget under four reserves no place for the chunks that have waited longest. They get its last place whenever
        // the chunk that is due it was drawn in the call before.
        let is_greedy =
            ranked.get(budget.wrapping_sub(1)).is_some_and(|(.., chunk, _)| self.last_drawn.contains(chunk));
        let first = (budget - (budget / 4).max(is_greedy.into())).min(ranked.len());
        ranked[first..].sort_by_key(|&(.., since)| since);
        self.last_drawn = ranked.iter().take(budget).map(|&(.., chunk, _)| chunk).collect();
        for chunk in &self.last_drawn {
            self.waiting.remove(chunk);
        }
        self.last_drawn.clone()
    }
}

impl RedrawQueue<2> {
    /// [Draws](Self::draw) chunks with [`Terrain::paint`].
    #[must_use = "the chunks have left the queue"]
    pub fn paint<U: Into<f64>>(
        &mut self,
        terrain: &Terrain<2>,
        focus: impl Into<[U; 2]>,
        budget: usize,
    ) -> Vec<Redraw<2, Picture>> {
        self.draw(terrain, focus, budget, |chunk| terrain.paint(chunk))
    }
}
