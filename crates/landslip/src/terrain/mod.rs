//! The facade: owns the state, checks what comes in, and runs the tick.

mod cells;
mod chunk_data;
mod command;
mod cursor;
mod debris;
mod debris_cursor;
mod dust;
mod edits;
mod event;
mod explosion;
mod flow;
mod follower;
mod geometry;
mod growth;
mod hash;
mod islands;
mod landing;
mod ledger;
mod pieces;
mod queries;
mod queue;
mod redraw;
mod rigid;
mod rigid_landing;
mod save;
mod setup;
mod snapshot;
mod streaming;
mod tick;

use std::sync::Arc;

pub use command::{Command, Logged, Outcome};
pub use cursor::{Change, ChangeCursor};
pub use debris_cursor::{DebrisChange, DebrisCursor};
pub use event::{Impact, Island, TerrainEvent};
pub use explosion::Explosion;
pub use follower::Correction;
pub use ledger::{Balance, Ledger};
pub use pieces::{DebrisPiece, Particle};
pub use queries::{Hit, Scope};
pub use queue::{Edit, EditId};
pub use redraw::{Redraw, RedrawQueue};
pub use save::{OpenError, Opened, Opener, SaveChanges, SaveCursor, SaveInfo};
pub use snapshot::{History, Snapshot};

use crate::base::error::{self, Result};
use crate::base::random::Random;
use crate::base::vector::Vector;
use crate::data::grid::{Grid, Mirror, Region, Space};
use crate::data::material::{Materials, Tally};
use crate::data::settings::Settings;
use crate::operations::edit::Store;
use crate::operations::paint::Painter;
use crate::operations::support::{Anchors, Edge, Structure};
use crate::simulation::debris::Debris;
use crate::simulation::dust::Dust;
use crate::simulation::flight::Flight;
use crate::simulation::flow::Flow;
use crate::simulation::stream::{Stream, Viewers};

/// A destructible world of cells, with the debris and dust that have come off it.
///
/// Edits apply at once. What they cut loose comes off in the next [`tick`](Self::tick). A clone
/// shares its cells with the original until one of them changes, and goes on exactly as it would.
/// `N` is 2 or 3, and any other does not compile.
///
/// | to | call |
/// |---|---|
/// | make one | [`bounded`](Self::bounded), [`from_grid`](Self::from_grid), [`infinite`](Self::infinite) |
/// | set it up | [`configure`](Self::configure), [`define_material`](Self::define_material), [`set_anchors`](Self::set_anchors), [`set_placement`](Self::set_placement), [`mark_start`](Self::mark_start) |
/// | edit | [`carve`](Self::carve), [`deposit`](Self::deposit), [`explode`](Self::explode), [`stamp`](Self::stamp), [`write_cells`](Self::write_cells), [`loosen`](Self::loosen) |
/// | run it | [`tick`](Self::tick) or [`advance`](Self::advance), then [`events`](Self::events) |
/// | ask | [`cell`](Self::cell), [`cast_ray`](Self::cast_ray), [`sweep_cuboid`](Self::sweep_cuboid), [`overlaps`](Self::overlaps), [`tally`](Self::tally), [`ledger`](Self::ledger) |
/// | draw | [`redraw_queue`](Self::redraw_queue), [`paint`](Terrain::paint), [`mesh`](Terrain::mesh), [`watch_debris`](Self::watch_debris), [`particles`](Self::particles) |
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
/// assert_eq!(terrain.grid().filled_region().max[1], 30);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone)]
pub struct Terrain<const N: usize> {
    store: Store<N>,
    space: Space<N>,
    settings: Settings,
    anchors: Anchors<N>,
    edge: Edge<N>,
    /// `None` if it is bounded.
    stream: Option<Stream<N>>,
    viewers: Viewers<N>,
    queue: queue::Queue<N>,
    growth: Arc<growth::Rules<N>>,
    has_grown: bool,
    flow: Flow<N>,
    debris: Debris<N>,
    dust: Dust<N>,
    /// The explosions since the last tick, which have yet to push what they cut loose.
    blasts: Vec<explosion::Blast<N>>,
    ticks: u64,
    /// The cells that the ledger started from.
    start: Tally,
    events: Vec<TerrainEvent<N>>,
    /// Events since the last tick ended. The next one makes them readable.
    coming_events: Vec<TerrainEvent<N>>,
    clock: tick::Clock,
    /// The chunks as they were at the last snapshot or restore.
    mirror: Mirror<N>,
    log: Option<Vec<(u64, Logged<N>)>>,
}

/// A terrain of pixels or blocks, seen from the side.
pub type Terrain2 = Terrain<2>;
/// A terrain of voxels.
pub type Terrain3 = Terrain<3>;

/// Keeps the random numbers of one purpose apart from those of another.
#[derive(Clone, Copy)]
enum Purpose {
    Fracture,
    Spin,
    Shatter,
    Explosion,
    Rolling,
    Growth,
}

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
        let region = grid.region();
        for axis in 0..N {
            error::positive("a terrain's size", f64::from(region.max[axis]) - f64::from(region.min[axis]))?;
        }
        region.validate()?;
        let start = grid.validate(&materials)?;
        Ok(Self { start, ..Self::new(grid.sorted(&materials), materials) })
    }

    fn new(grid: Grid<N>, materials: Materials) -> Self {
        Self {
            flow: Flow::new(&materials, &Settings::default()),
            store: Store::new(grid, Arc::new(materials)),
            space: Space { origin: Vector::ZERO, cell_size: 1.0 },
            settings: Settings::default(),
            anchors: Anchors::default(),
            edge: Edge::default(),
            stream: None,
            viewers: Viewers::default(),
            queue: queue::Queue::default(),
            growth: growth::Rules::new(Default::default()),
            has_grown: false,
            debris: Debris::default(),
            dust: Dust::default(),
            blasts: Vec::new(),
            ticks: 0,
            start: Tally::default(),
            events: Vec::new(),
            coming_events: Vec::new(),
            clock: tick::Clock::default(),
            mirror: Mirror::default(),
            log: None,
        }
    }

    /// The terrain with the corner of cell zero at this point of the world.
    pub fn with_origin<T: Into<f64>>(mut self, origin: impl Into<[T; N]>) -> Result<Self> {
        self.set_placement(origin, self.space.cell_size).map(|()| self)
    }

    /// The terrain with cells of this size in world units. The lengths and speeds in its
    /// [`Settings`] are scaled with it, so that it behaves as it did. To keep the terrain if this fails, use
    /// [`set_placement`](Self::set_placement).
    pub fn with_cell_size(mut self, cell_size: impl Into<f64>) -> Result<Self> {
        self.set_placement(self.space.origin, cell_size).map(|()| self)
    }

    pub(crate) fn space(&self) -> &Space<N> {
        &self.space
    }

    fn structure(&self) -> Structure<'_, N> {
        Structure { grid: &self.store.grid, materials: &self.store.materials, anchors: &self.anchors }
    }

    fn flight(&self) -> Flight<N> {
        Flight::new(&self.settings, &self.space, self.region())
    }

    fn painter(&self) -> Painter<'_> {
        Painter { materials: &self.store.materials, seed: self.settings.seed }
    }

    fn random(&self, purpose: Purpose) -> Random {
        Random::new(self.settings.seed).with(purpose as u64).with(self.ticks)
    }
}

impl<const N: usize> std::fmt::Debug for Terrain<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Terrain");
        fields.field("grid", self.grid()).field("ticks", &self.ticks).field("debris", &self.debris.pieces.len());
        fields.finish_non_exhaustive()
    }
}
