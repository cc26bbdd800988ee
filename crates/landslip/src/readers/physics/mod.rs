//! Colliders for the ground and for pieces, and the blows and the buoyancy of a game's bodies, for any physics engine.
//!
//! A game that uses `landslip-rapier` or `bevy_landslip` needs only [`PhysicsSettings`], [`Layers`] and [`Touched`]. The
//! rest is for writing such an adapter, which starts at [`PhysicsLink`].

mod bearing;
mod bodies;
mod contour;
mod faces;
mod kinematic;
mod knocks;
mod lifting;
mod orders;
mod parts;
mod rectangles;
mod settings;
mod shapes;
mod shell;
mod tiles;

use rustc_hash::FxHashSet;

pub use crate::simulation::buoyancy::{Floater, Upthrust};
pub use crate::simulation::piece::BodyState;
pub use orders::{
    BodyBox, BodyContact, BodyKey, BodyPart, ColliderId, GroundCollider, GroundShape, Mover, PhysicsOrder, Touched,
};
pub use settings::{Layers, PhysicsSettings, Surface};

use crate::base::error::Result;
use crate::base::limits;
use crate::base::math;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Bounds, Frame, Probe, Region, sides};
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::simulation::buoyancy::EngineStep;
use crate::terrain::Terrain;

/// A body needs ground this many cells around it, whatever its speed.
const SLACK: f64 = 2.0;
/// A body may bounce any way, so it needs ground all around for as far as it goes, up to this many cells.
const FURTHEST_BOUNCE: f64 = 16.0;
/// The most cells that a buried body is moved.
const FURTHEST_LIFT: i32 = 256;

/// Keeps a physics engine in step with one terrain. `landslip-rapier` and `bevy_landslip` are built on it.
///
/// Before each step of the engine, an adapter says where the bodies are, and carries out the orders
/// that it gets back. The link stays right if the terrain is replaced by another.
///
/// ```
/// # use landslip::prelude::*;
/// use landslip::physics::{Mover, PhysicsLink, PhysicsOrder};
///
/// # let mut terrain = Terrain2::bounded([256, 64])?;
/// terrain.deposit(Shape::cuboid([0, 0], [256, 10]), MaterialId::STONE)?;
/// let barrel = Mover::new(1, landslip::Bounds { min: [100.0, 10.0], max: [104.0, 14.0] }, [0.0, -9.0]);
/// let orders = PhysicsLink::default().update(&mut terrain, [], [barrel])?;
/// assert!(orders.iter().any(|order| matches!(order, PhysicsOrder::AddGround(..))));
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PhysicsLink<const N: usize> {
    /// The link's settings, which may be changed between updates.
    pub settings: PhysicsSettings,
    ground: tiles::GroundTiles<N>,
    bodies: bodies::Bodies<N>,
    kinematic: kinematic::KinematicPieces<N>,
    knocks: knocks::Knocks<N>,
    lifting: lifting::Lifting<N>,
    waiting: FxHashSet<BodyKey>,
}

impl<const N: usize> PhysicsLink<N> {
    /// A link that has given no orders.
    pub fn new(settings: PhysicsSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Tells the next [update](Self::update) of a contact of the mover with this number. An adapter that reports none has
    /// bodies that break nothing and push no piece. A contact with no impulse, or a number that is not finite, is ignored.
    pub fn report_contact(&mut self, mover: u64, contact: BodyContact<N>) {
        self.knocks.report(mover, contact);
    }

    /// Tells the next [update](Self::update) how many seconds the engine's next step lasts, and its downward gravity.
    /// An adapter that does not has bodies that do not float. So has one whose gravity is not downward.
    pub fn report_step(&mut self, seconds: f64, gravity: f64) {
        let is_usable = [seconds, gravity].iter().all(|number| (f64::MIN_POSITIVE..=1e9).contains(number));
        self.lifting.step = (is_usable && self.settings.buoyancy).then_some(EngineStep { seconds, gravity });
    }

    /// Moves the terrain's rigid pieces to where their bodies are, strikes and pushes what the movers have run into,
    /// and says what has to change in the engine.
    ///
    /// `pieces` has each piece's body that is awake. Its `knock` is the impulse of all its contacts in the last
    /// step, over its mass, which tells a collision from a push by the game. `movers` has every other
    /// body that is not fixed, even those that sleep or were told to wait. The update fails if a setting is wrong.
    pub fn update(
        &mut self,
        terrain: &mut Terrain<N>,
        pieces: impl IntoIterator<Item = (DebrisId, BodyState<N>)>,
        movers: impl IntoIterator<Item = Mover<N>>,
    ) -> Result<Vec<PhysicsOrder<N>>> {
        self.settings.validate()?;
        let awake = &mut self.lifting.awake;
        self.bodies.report(terrain, pieces.into_iter().inspect(|&(id, _)| _ = awake.insert(id)))?;
        Ok(self.orders(terrain, movers.into_iter().collect()))
    }

    #[inline(never)]
    pub(crate) fn orders(&mut self, terrain: &mut Terrain<N>, mut movers: Vec<Mover<N>>) -> Vec<PhysicsOrder<N>> {
        let mut orders = Vec::new();
        // What a blow knocks out has no collider in the step that follows.
        self.knocks.settle(terrain, &self.settings, &mut movers, &mut orders);
        let terrain = &*terrain;
        self.bodies.follow(terrain, &self.settings, &mut orders);
        self.lifting.lift(terrain, &movers, &mut orders);

        let pieces = terrain.awake_debris().filter(|view| view.body().is_some());
        let pieces = pieces.map(|view| {
            let core = view.piece.movement.frame().outer(view.piece.cells.central_cell().center());
            Mover {
                key: BodyKey::Debris(view.id()),
                core: Some(terrain.space().world(core).into()),
                layers: self.settings.debris_layers,
                ..Mover::new(0, view.bounds(), view.velocity())
            }
        });
        let (mut needs, mut crashes) = (Vec::new(), Vec::new());
        let mut waiting = FxHashSet::default();
        for mover in pieces.chain(movers) {
            let Some(mut cells) = cells_under(terrain, &mover.bounds) else { continue };
            if let Some(lift) = self.way_out(terrain, &mover, &cells) {
                let by = lift.as_f64() * terrain.cell_size();
                orders.push(PhysicsOrder::Lift { body: mover.key, by: by.into() });
                cells = cells.shifted(lift);
            }
            let reach = self.reach(terrain, &cells, Vector(mover.velocity));
            if mover.is_dynamic && !terrain.is_loaded(reach) {
                waiting.insert(mover.key);
            }
            match (self.waiting.contains(&mover.key), waiting.contains(&mover.key)) {
                (false, true) => orders.push(PhysicsOrder::Wait(mover.key)),
                (true, false) => orders.push(PhysicsOrder::Resume(mover.key)),
                _ => {}
            }
            if self.knocks.is_crashing(mover.key, terrain) {
                crashes.push(kinematic::Crash { reach, mass: mover.mass });
            }
            needs.push((mover.key, cells, reach));
        }
        self.waiting = waiting;

        let reaches: Vec<_> = needs.iter().map(|&(.., reach)| reach).collect();
        let mut changed = self.ground.update(terrain, &self.settings, reaches.iter().copied(), &mut orders);
        changed.extend(self.kinematic.update(terrain, &self.settings, &reaches, &crashes, &mut orders));
        for (key, cells, _) in needs {
            if changed.iter().any(|tile| tile.meets(&cells.grown(2))) {
                orders.push(PhysicsOrder::Wake(key));
            }
        }
        orders
    }

    /// The cell that a contact is on: of a piece, or else of the terrain. A wall has no cells.
    pub fn touched<T: Into<f64>>(
        &self,
        terrain: &Terrain<N>,
        debris: Option<DebrisId>,
        point: impl Into<[T; N]>,
    ) -> Option<Touched<N>> {
        let (grid, frame, filter) = match debris {
            Some(id) => {
                let view = terrain.debris(id)?;
                let frame = self.kinematic.frame(id, terrain).unwrap_or_else(|| view.piece.movement.frame());
                (view.grid(), frame, MaterialFilter::SOLID)
            }
            None => (terrain.grid(), Frame::IDENTITY, self.settings.ground_materials(terrain.materials())),
        };
        let point = frame.inner(terrain.space().point("a contact", Vector::of(point)).ok()?);
        let distance = |cell: &IVector<N>| cell.center().distance(point);
        let mut probe = Probe::new(grid, &filter);
        let near = Region::of_cell(point.floor()).grown(2).iter().filter(|&cell| probe.has(cell));
        let cell = near.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(Touched { cell: cell.into(), material: grid.get(cell).material, debris })
    }

    /// Every collider of the ground that has been ordered and not removed, in no order.
    pub fn ground(&self) -> impl Iterator<Item = (ColliderId, &GroundCollider<N>)> {
        self.ground.colliders()
    }

    /// The cells that a body can get to before the next update.
    fn reach(&self, terrain: &Terrain<N>, cells: &Region<N>, velocity: Vector<N>) -> Region<N> {
        let way = velocity * self.settings.horizon / terrain.cell_size();
        let way = way
            .map(|part| if part.is_nan() { 0.0 } else { part.clamp(-limits::CELLS_PER_TICK, limits::CELLS_PER_TICK) });
        let around = cells.grown(math::ceil(SLACK + way.length().min(FURTHEST_BOUNCE)));
        around.union(&cells.shifted(way.floor()).grown(math::ceil(SLACK))).intersection(&Region::ALL)
    }

    /// The shortest move along an axis that frees a buried body. Upward is preferred.
    fn way_out(&self, terrain: &Terrain<N>, mover: &Mover<N>, cells: &Region<N>) -> Option<IVector<N>> {
        if !self.settings.lift_buried || !mover.is_dynamic {
            return None;
        }
        let around = Region::of_cell(terrain.world_to_cell(mover.core?).ok()?).grown(1);
        // Most bodies are in air, and leaving here spares building a filter for them.
        terrain.grid().phase_at(Vector(around.min))?;
        let met =
            self.settings.ground(terrain.materials()).filter(|(_, surface)| surface.layers.collide_with(mover.layers));
        let met = MaterialFilter::only(met.map(|(id, _)| id));
        let mut ground = Probe::new(terrain.grid(), &met);
        if !around.iter().all(|cell| ground.has(cell)) || bearing::has_loose_grains(terrain, &around, &met) {
            return None;
        }
        let aside = |by: i32| sides::<N>().map(move |(axis, step)| Vector::along(axis, step * by / 2));
        let mut moves = (1..=FURTHEST_LIFT).flat_map(|by| [Vector::vertical(by)].into_iter().chain(aside(by)));
        let mut room = terrain.region();
        room.max[Y] = i32::MAX;
        moves.find(|&by| room.encloses(&cells.shifted(by)) && !ground.has_any(&cells.shifted(by)))
    }
}

/// The cells that a box is in, or `None` if it is not at valid cells.
fn cells_under<const N: usize>(terrain: &Terrain<N>, bounds: &Bounds<N>) -> Option<Region<N>> {
    let corner = |point| terrain.space().point("a body's box", Vector(point)).ok();
    Some(Region::around([corner(bounds.min)?, corner(bounds.max)?]))
}
