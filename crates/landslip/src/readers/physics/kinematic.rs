//! Shows the tumbling pieces that are near a body of the physics engine to it, as kinematic colliders.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::parts::{self, Makeup};
use super::{BodyState, PhysicsOrder, PhysicsSettings};
use crate::base::limits;
use crate::base::rotation::Rotation;
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Region};
use crate::data::id::DebrisId;
use crate::simulation::piece::{Piece, PieceCells, Pose};
use crate::terrain::Terrain;

/// A piece keeps its colliders until it is this many cells out of reach, so that they do not come and go.
const LINGER: i32 = 8;
/// A piece has been put somewhere else if it has gone this many cells further than its speed explains.
const LEAP: f64 = 2.0;

/// A body that has just broken something.
pub(super) struct Crash<const N: usize> {
    pub reach: Region<N>,
    pub mass: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct KinematicPieces<const N: usize> {
    shown: BTreeMap<DebrisId, Shown<N>>,
    /// The terrain's count of ticks at the last update.
    tick: u64,
}

/// What the physics engine has of a piece.
#[derive(Clone, Debug)]
struct Shown<const N: usize> {
    cells: Arc<PieceCells<N>>,
    makeup: Makeup,
    /// Of its center, with no velocity.
    state: BodyState<N>,
    region: Region<N>,
    /// In cells a tick.
    speed: f64,
    /// Whether its last order set it moving.
    is_moving: bool,
}

impl<const N: usize> KinematicPieces<N> {
    /// Adds the orders that give colliders to the pieces within some reaches. Returns the regions in which colliders
    /// have come, gone or moved.
    pub fn update(
        &mut self,
        terrain: &Terrain<N>,
        settings: &PhysicsSettings,
        reaches: &[Region<N>],
        crashes: &[Crash<N>],
        orders: &mut Vec<PhysicsOrder<N>>,
    ) -> Vec<Region<N>> {
        let ticks = terrain.tick_count().abs_diff(std::mem::replace(&mut self.tick, terrain.tick_count()));
        let mut wanted = self.wanted(terrain, settings, reaches);
        // A fragment starts against the body that made it, or inside it. As a collider it would wedge the body in its
        // own hole, or throw it back.
        wanted.retain(|id, piece| self.shown.contains_key(id) || !crashes.iter().any(|it| it.has_made(piece, terrain)));
        let mut changed = Vec::new();
        for (id, gone) in self.shown.extract_if(.., |id, _| !wanted.contains_key(id)) {
            orders.push(PhysicsOrder::RemoveKinematic(id));
            changed.push(gone.region);
        }
        for (id, piece) in wanted {
            let mut new = Shown::of(piece, terrain, settings);
            match self.shown.get(&id) {
                Some(old) if old.is_like(&new) && old.could_reach(&new, ticks, terrain.cell_size()) => {
                    new.is_moving = old.state != new.state;
                    if new.is_moving || old.is_moving {
                        orders.push(PhysicsOrder::MoveKinematic { debris: id, from: old.state, to: new.state });
                    }
                    if new.is_moving {
                        changed.push(old.region.union(&new.region));
                    }
                }
                old => {
                    if let Some(old) = old {
                        orders.push(PhysicsOrder::RemoveKinematic(id));
                        changed.push(old.region);
                    }
                    let parts = parts::of(&new.cells, new.cells.center, &new.makeup, terrain.cell_size());
                    orders.push(PhysicsOrder::AddKinematic { debris: id, state: new.state, parts });
                    changed.push(new.region);
                }
            }
            self.shown.insert(id, new);
        }
        changed
    }

    /// Where the physics engine has a piece's grid, in the terrain's. That may be a tick behind the piece.
    pub fn frame(&self, id: DebrisId, terrain: &Terrain<N>) -> Option<Frame<N>> {
        let Shown { cells, state, .. } = self.shown.get(&id)?;
        let position = terrain.space().point("a piece's position", Vector(state.position)).ok()?;
        Some(Frame::turned(cells.center, position, Rotation::from_array(state.rotation)))
    }

    fn wanted<'a>(
        &self,
        terrain: &'a Terrain<N>,
        settings: &PhysicsSettings,
        reaches: &[Region<N>],
    ) -> BTreeMap<DebrisId, &'a Piece<N>> {
        let mut wanted = BTreeMap::new();
        if reaches.is_empty() {
            return wanted;
        }
        let debris = &terrain.state().debris;
        let margin = |piece: &Piece<N>| if self.shown.contains_key(&piece.id) { LINGER } else { 0 };
        for reach in reaches {
            let near = debris.sleepers.around(&reach.grown(LINGER));
            let near = near.filter(|sleeper| sleeper.region.grown(margin(&sleeper.piece)).meets(reach));
            wanted.extend(near.map(|sleeper| (sleeper.piece.id, &sleeper.piece)));
        }

        let ticks_ahead = settings.horizon / terrain.settings().tick_length;
        let all = reaches.iter().fold(Region::EMPTY, |all, reach| all.union(reach));
        for piece in debris.pieces.iter().filter(|piece| piece.movement.as_tumbling().is_some()) {
            let way = piece.movement.velocity() * ticks_ahead;
            let way = way.map(|part| part.clamp(-limits::CELLS_PER_TICK, limits::CELLS_PER_TICK)).floor();
            let here = piece.region().grown(margin(piece));
            let swept = here.union(&here.shifted(way));
            if swept.meets(&all) && reaches.iter().any(|reach| reach.meets(&swept)) {
                wanted.insert(piece.id, piece);
            }
        }
        wanted.retain(|_, piece| !piece.is_flotsam());
        wanted
    }
}

impl<const N: usize> Crash<N> {
    /// Whether a piece is taken for one of its fragments.
    fn has_made(&self, piece: &Piece<N>, terrain: &Terrain<N>) -> bool {
        !(piece.movement.has_slept() || piece.movement.is_kept())
            && piece.region().meets(&self.reach.grown(LINGER))
            && piece.mass(terrain.materials(), terrain.space()) < self.mass
    }
}

impl<const N: usize> Shown<N> {
    fn of(piece: &Piece<N>, terrain: &Terrain<N>, settings: &PhysicsSettings) -> Self {
        // The pose that is drawn moves evenly, even if the engine's steps are not the terrain's ticks.
        let pose = Pose::of(piece, terrain.progress(), terrain.space());
        Self {
            cells: piece.cells.clone(),
            makeup: Makeup::of(&piece.cells, terrain.materials(), settings),
            state: BodyState { rotation: pose.quaternion(), ..BodyState::at(pose.position) },
            region: piece.region(),
            speed: piece.movement.velocity().length().max(piece.movement.moved().length()),
            is_moving: false,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.cells, &other.cells) && self.makeup == other.makeup
    }

    /// A collider that was moved to where a piece has been put would fling whatever it touched on its way.
    fn could_reach(&self, next: &Self, ticks: u64, cell_size: f64) -> bool {
        let cells = Vector(self.state.position).distance(Vector(next.state.position)) / cell_size;
        cells <= self.speed.max(next.speed) * (ticks as f64 + 1.0) + LEAP
    }
}
