//! The facade: owns the state, checks what comes in, and runs the tick.

mod cells;
mod command;
mod debris;
mod edits;
mod flow;
mod islands;
mod load;
mod marks;
mod queries;
mod replica;
mod setup;
mod snapshot;
mod streaming;
mod tick;

use std::sync::Arc;

pub use command::{Command, Outcome};
pub use replica::{Corrector, Logged};
pub use snapshot::Snapshot;

use crate::base::error::Result;
use crate::base::pool::Pool;
use crate::data::grid::{Chunk, ChunkPos, Grid, Mirror, Region, Space};
use crate::data::material::Materials;
use crate::data::preset::Preset;
use crate::operations::edit::Store;
use crate::operations::ledger::Ledger;
use crate::simulation::debris::Context;
use crate::simulation::event::Events;
use crate::simulation::state::State;
use crate::simulation::stream::Extent;

/// A destructible world of cells, with the debris and dust that have come off it.
///
/// Edits apply at once. What they cut loose comes off in the next [`tick`](Self::tick). A clone
/// shares its cells with the original until one of them changes, and goes on exactly as it would.
/// `N` is 2 or 3, and any other does not compile.
///
/// | to | call |
/// |---|---|
/// | make one | [`bounded`](Self::bounded), [`from_grid`](Self::from_grid), [`infinite`](Self::infinite) |
/// | set it up | [`set_preset`](Self::set_preset), [`configure`](Self::configure), [`define_material`](Self::define_material), [`set_anchors`](Self::set_anchors), [`set_placement`](Self::set_placement), [`mark_start`](Self::mark_start) |
/// | edit | [`carve`](Self::carve), [`deposit`](Self::deposit), [`explode`](Self::explode), [`stamp`](Self::stamp), [`write_cells`](Self::write_cells), [`loosen`](Self::loosen) |
/// | mark cells | [`dig`](Self::dig), [`heal`](Self::heal), [`set_tag`](Self::set_tag), [`mark_object`](Self::mark_object) |
/// | run it | [`tick`](Self::tick) or [`advance`](Self::advance), then [`events`](Self::events) |
/// | ask | [`cell`](Self::cell), [`cast_ray`](Self::cast_ray), [`sweep_cuboid`](Self::sweep_cuboid), [`overlaps`](Self::overlaps), [`tally`](Self::tally), [`ledger`](Self::ledger) |
/// | draw | [`redraw_queue`](Self::redraw_queue), [`paint`](Terrain::paint), [`mesh`](Terrain::mesh), [`watch_debris`](Self::watch_debris), [`particles`](Self::particles) |
/// | weigh | [`Settings::load`](crate::Settings::load), [`set_weight`](Self::set_weight), [`stress_at`](Self::stress_at), [`stress_map`](Self::stress_map) |
/// | stream | [`set_viewer`](Self::set_viewer), [`load_in_view`](Self::load_in_view), [`is_loaded`](Self::is_loaded) |
/// | keep it | [`to_bytes`](Self::to_bytes), [`snapshot`](Self::snapshot), [`state_hash`](Self::state_hash) |
///
/// ```
/// # use landslip::prelude::*;
/// let mut terrain = Terrain3::bounded([32, 64, 32])?;
/// terrain.deposit(Shape::cuboid([8, 0, 8], [12, 40, 12]), MaterialId::WOOD)?;
/// terrain.carve(Shape::cuboid([0, 10, 0], [32, 20, 32]))?;
/// while !terrain.is_quiet() {
///     terrain.tick();
/// }
/// // The top has fallen on the stump, and sleeps there.
/// assert_eq!(terrain.material_at([9, 15, 9])?, MaterialId::WOOD);
/// assert_eq!(terrain.material_at([9, 35, 9])?, MaterialId::AIR);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone)]
pub struct Terrain<const N: usize> {
    state: State<N>,
    // Nothing below affects the future.
    events: Events<N>,
    has_grown: bool,
    clock: tick::Clock,
    /// The chunks as they were at the last snapshot or restore.
    mirror: Mirror<N>,
    log: Option<Vec<(u64, Logged<N>)>>,
    /// The pathfinders that mobs share. A mob is plain data, and cannot keep one.
    spare_readers: Pool,
}

/// A terrain of pixels or blocks, seen from the side.
pub type Terrain2 = Terrain<2>;
/// A terrain of voxels.
pub type Terrain3 = Terrain<3>;

impl<const N: usize> Terrain<N> {
    /// A terrain of air, from cell zero up to `size`, with the standard materials. It fails unless each side is above zero
    /// and within the [valid cells](crate::limits::COORDINATE).
    pub fn bounded(size: impl Into<[i32; N]>) -> Result<Self> {
        Self::from_grid(&Grid::empty(Region::of_size(size)), Materials::default())
    }

    /// A terrain that starts as a copy of a grid, and is bounded by its region. Parts of it that
    /// float stay where they are. It fails if the region is empty, or a cell's material is unknown.
    #[inline(never)]
    pub fn from_grid(grid: &Grid<N>, materials: Materials) -> Result<Self> {
        Grid::for_terrain(grid.region())?;
        grid.validate(&materials)?;
        let store = Store::new(grid.sorted(&materials), Arc::new(materials));
        Ok(Self::with_state(State::new(store, Extent::Bounded)))
    }

    pub(crate) fn with_state(state: State<N>) -> Self {
        let clock = tick::Clock::default();
        Self {
            state,
            events: Events::default(),
            has_grown: false,
            clock,
            mirror: Mirror::default(),
            log: None,
            spare_readers: Pool::default(),
        }
    }

    /// The terrain with the corner of cell zero at this point of the world.
    pub fn with_origin<T: Into<f64>>(mut self, origin: impl Into<[T; N]>) -> Result<Self> {
        self.set_placement(origin, self.cell_size())?;
        Ok(self)
    }

    /// The terrain with cells of this size in world units. The lengths and speeds in its
    /// [`Settings`](crate::Settings) are scaled with it, so that it behaves as it did. To keep the terrain if this fails, use
    /// [`set_placement`](Self::set_placement).
    pub fn with_cell_size(mut self, cell_size: impl Into<f64>) -> Result<Self> {
        self.set_placement(self.origin(), cell_size)?;
        Ok(self)
    }

    /// The terrain with the gravity and speeds of a preset, as [`set_preset`](Self::set_preset) gives them.
    pub fn with_preset(mut self, preset: Preset) -> Result<Self> {
        self.set_preset(preset)?;
        Ok(self)
    }

    /// Counts every cell in the world. It costs a pass over the chunks of mixed materials.
    pub fn ledger(&self) -> Ledger {
        self.state.ledger()
    }

    /// For the readers of a terrain. Only a command or a tick changes it.
    #[inline]
    pub(crate) fn state(&self) -> &State<N> {
        &self.state
    }

    pub(crate) fn spare_readers(&self) -> &Pool {
        &self.spare_readers
    }

    /// A terrain with the same rules and no cells, for a reader to [copy chunks](Self::copy_chunk) into. It cannot be ticked.
    pub(crate) fn without_contents(&self, is_infinite: bool) -> Self {
        let grid = if is_infinite { Grid::infinite() } else { Grid::empty(self.region()) };
        let mut state = State::new(Store::new(grid, self.state.store.materials.clone()), Extent::Bounded);
        state.setup = self.state.setup.clone();
        Self::with_state(state)
    }

    /// `None` is for a chunk that is not loaded.
    pub(crate) fn copy_chunk(&mut self, position: ChunkPos<N>, chunk: Option<Chunk<N>>) {
        let grid = &mut self.state.store.grid;
        grid.mark_loaded(position, chunk.is_some());
        grid.set_chunk(position, chunk.unwrap_or_default());
    }

    #[inline]
    pub(crate) fn space(&self) -> &Space<N> {
        &self.state.setup.space
    }

    fn debris_context(&mut self) -> Context<'_, N> {
        self.state.debris_context(&mut self.events).0
    }
}

impl<const N: usize> std::fmt::Debug for Terrain<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Terrain");
        fields
            .field("grid", self.grid())
            .field("ticks", &self.state.ticks)
            .field("debris", &self.state.debris.pieces.len());
        fields.finish_non_exhaustive()
    }
}
