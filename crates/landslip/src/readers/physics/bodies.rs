//! Keeps a body for each rigid piece.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::parts::{self, Makeup};
use super::{PhysicsOrder, PhysicsSettings};
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::id::DebrisId;
use crate::simulation::piece::{BodyState, PieceCells};
use crate::terrain::Terrain;

#[derive(Clone, Debug, Default)]
pub(super) struct Bodies<const N: usize>(BTreeMap<DebrisId, TrackedBody<N>>);

/// What the physics engine has of a piece.
#[derive(Clone, Debug)]
struct TrackedBody<const N: usize> {
    cells: Arc<PieceCells<N>>,
    origin: Vector<N>,
    makeup: Makeup,
    state: BodyState<N>,
    /// The body's velocity an update earlier. An engine may take two steps to stop a body.
    earlier: Vector<N>,
    /// The impulse that the body's contacts gave it in the step before, over its mass.
    impulse: f64,
    /// Whether the terrain has changed the piece's velocity.
    is_pushed: bool,
}

impl<const N: usize> Bodies<N> {
    /// Tells the terrain where the bodies are. What the terrain has added to their velocities meanwhile is kept.
    pub fn report(
        &mut self,
        terrain: &mut Terrain<N>,
        bodies: impl IntoIterator<Item = (DebrisId, BodyState<N>)>,
    ) -> Result<()> {
        let mut states = Vec::new();
        for (id, mut state) in bodies {
            let Some(tracked) = self.0.get_mut(&id) else { continue };
            let Some(own) = terrain.debris(id).and_then(|piece| piece.body()) else { continue };
            // The terrain's pose counts if the terrain has moved the piece itself, or the engine has lost the body.
            if (own.position, own.rotation) != (tracked.state.position, tracked.state.rotation) {
                continue;
            }
            if state.in_cells(terrain.space(), &terrain.state().flight()).is_err() {
                tracked.is_pushed = true;
                continue;
            }
            let velocity = Vector(state.velocity);
            let last_velocity = Vector(tracked.state.velocity);
            let change = velocity.distance(last_velocity).max(velocity.distance(tracked.earlier));
            // Engines sum impulses over their substeps in different ways, so an impulse only caps the change.
            let cap = 4.0 * (state.knock + tracked.impulse);
            let push = Vector(own.velocity) - last_velocity;
            tracked.impulse = state.knock;
            tracked.earlier = last_velocity + push;
            tracked.is_pushed = push != Vector::ZERO;
            state.velocity = (velocity + push).into();
            state.knock = change.min(cap);
            states.push((id, state));
        }
        if !states.is_empty() {
            terrain.move_bodies(states.iter().copied())?;
        }
        for (id, _) in states {
            if let Some((tracked, state)) = self.0.get_mut(&id).zip(terrain.debris(id).and_then(|piece| piece.body())) {
                tracked.state = state;
            }
        }
        Ok(())
    }

    /// Adds the orders that make the engine's bodies match the terrain's pieces.
    pub fn follow(&mut self, terrain: &Terrain<N>, settings: &PhysicsSettings, orders: &mut Vec<PhysicsOrder<N>>) {
        let gone = self.0.extract_if(.., |&id, _| terrain.debris(id).is_none_or(|piece| piece.body().is_none()));
        orders.extend(gone.map(|(id, _)| PhysicsOrder::RemoveBody(id)));
        for piece in terrain.awake_debris() {
            let Some((state, rigid)) = piece.body().zip(piece.piece.movement.as_rigid()) else { continue };
            let (id, cells, origin) = (piece.id(), piece.piece.cells.clone(), rigid.origin);
            let mut new = TrackedBody {
                cells,
                origin,
                makeup: Makeup::of(&piece.piece.cells, terrain.materials(), settings),
                state,
                earlier: Vector(state.velocity),
                impulse: 0.0,
                is_pushed: false,
            };
            let parts = || parts::of(&new.cells, origin, &new.makeup, terrain.cell_size());
            match self.0.get(&id) {
                None => orders.push(PhysicsOrder::AddBody { debris: id, state, parts: parts() }),
                Some(old) => {
                    if !Arc::ptr_eq(&old.cells, &new.cells) || (old.origin, &old.makeup) != (origin, &new.makeup) {
                        orders.push(PhysicsOrder::Reshape { debris: id, parts: parts() });
                    }
                    if old.is_pushed || old.state != state {
                        orders.push(PhysicsOrder::SetBody { debris: id, state });
                    }
                    if old.state == state {
                        new.earlier = old.earlier;
                    }
                    new.impulse = old.impulse;
                }
            }
            self.0.insert(id, new);
        }
    }
}
