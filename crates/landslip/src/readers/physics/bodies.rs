//! Keeps a body for each rigid piece.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{BodyBox, BodyPart, PhysicsOrder, PhysicsSettings, Surface};
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::grid::Window;
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::readers::pieces::DebrisPiece;
use crate::simulation::piece::{BodyState, PieceCells};
use crate::terrain::Terrain;

#[derive(Clone, Debug, Default)]
pub(super) struct Bodies<const N: usize>(BTreeMap<DebrisId, Known<N>>);

/// What the physics engine has of a piece.
#[derive(Clone, Debug)]
struct Known<const N: usize> {
    cells: Arc<PieceCells<N>>,
    origin: Vector<N>,
    /// The density and the surface of each of its materials.
    stuff: Vec<(f64, Surface)>,
    state: BodyState<N>,
    /// Its velocity an update earlier. An engine may take two steps to stop a body.
    earlier: Vector<N>,
    /// What its contacts gave it in the step before, over its mass.
    impulse: f64,
    /// Whether the terrain has changed its velocity.
    is_pushed: bool,
}

impl<const N: usize> Bodies<N> {
    /// Tells the terrain where the bodies are. What it has added to their velocities meanwhile is kept.
    pub fn report(
        &mut self,
        terrain: &mut Terrain<N>,
        bodies: impl IntoIterator<Item = (DebrisId, BodyState<N>)>,
    ) -> Result<()> {
        let states = bodies.into_iter().filter_map(|(id, mut state)| {
            let (known, own) = (self.0.get_mut(&id)?, terrain.debris(id)?.body()?);
            // The terrain's word counts if it has moved the piece itself, or the engine has lost it.
            if (own.position, own.rotation) != (known.state.position, known.state.rotation) {
                return None;
            }
            if state.in_cells(terrain.space(), &terrain.state().flight()).is_err() {
                known.is_pushed = true;
                return None;
            }
            let change = |from| (Vector(state.velocity) - from).length();
            // Engines sum impulses over their substeps in different ways, so they only vouch for the change.
            let vouched = 4.0 * (state.knock + std::mem::replace(&mut known.impulse, state.knock));
            let knock = change(Vector(known.state.velocity)).max(change(known.earlier)).min(vouched);
            let push = Vector(own.velocity) - Vector(known.state.velocity);
            known.earlier = Vector(known.state.velocity) + push;
            known.is_pushed = push != Vector::ZERO;
            state.velocity = (Vector(state.velocity) + push).0;
            state.knock = knock;
            Some((id, state))
        });
        let states: Vec<_> = states.collect();
        if !states.is_empty() {
            terrain.move_bodies(states.iter().copied())?;
        }
        for (id, _) in states {
            if let Some((known, state)) = self.0.get_mut(&id).zip(terrain.debris(id).and_then(|piece| piece.body())) {
                known.state = state;
            }
        }
        Ok(())
    }

    /// Orders what makes the engine's bodies like the terrain's pieces.
    pub fn follow(&mut self, terrain: &Terrain<N>, settings: &PhysicsSettings, orders: &mut Vec<PhysicsOrder<N>>) {
        let gone = self
            .0
            .extract_if(.., |&id, _| terrain.debris(id).is_none_or(|piece| piece.piece.movement.as_rigid().is_none()));
        orders.extend(gone.map(|(id, _)| PhysicsOrder::RemoveBody(id)));
        for piece in terrain.all_debris() {
            let Some((state, rigid)) = piece.body().zip(piece.piece.movement.as_rigid()) else { continue };
            let materials = piece.tally().iter().filter_map(|(id, _)| Some((id, terrain.materials().get(id).ok()?)));
            let stuff = materials
                .map(|(id, it)| (it.density.clamp(1e-6, 1e9), settings.surface(id, it, settings.debris_layers)));
            let (id, cells, origin) = (piece.id(), piece.piece.cells.clone(), rigid.origin);
            let mut new = Known {
                cells,
                origin,
                stuff: stuff.collect(),
                state,
                earlier: Vector(state.velocity),
                impulse: 0.0,
                is_pushed: false,
            };
            match self.0.get(&id) {
                None => orders.push(PhysicsOrder::AddBody {
                    debris: id,
                    state,
                    parts: new.parts(&piece, terrain.cell_size()),
                }),
                Some(old) => {
                    if !Arc::ptr_eq(&old.cells, &new.cells) || (old.origin, &old.stuff) != (origin, &new.stuff) {
                        orders
                            .push(PhysicsOrder::Reshape { debris: id, parts: new.parts(&piece, terrain.cell_size()) });
                    }
                    orders.extend(
                        (old.is_pushed || old.state != state).then_some(PhysicsOrder::SetBody { debris: id, state }),
                    );
                    (new.earlier, new.impulse) =
                        (if old.state == state { old.earlier } else { Vector(state.velocity) }, old.impulse);
                }
            }
            self.0.insert(id, new);
        }
    }
}

impl<const N: usize> Known<N> {
    fn parts(&self, piece: &DebrisPiece<N>, cell_size: f64) -> Vec<BodyPart<N>> {
        let parts = piece.tally().iter().zip(&self.stuff).map(|((material, _), &(density, surface))| {
            let filter = MaterialFilter::only([material]);
            let windows = self.cells.footprint.regions().map(|region| Window::of(piece.grid(), region, &filter));
            let boxes = windows.flat_map(Window::into_boxes).map(|cells| {
                let size = cells.size().map(f64::from);
                let center = Vector(cells.min).as_f64() - self.origin + Vector(size) * 0.5;
                let [center, size] = [center, Vector(size)].map(|vector| vector.map(|part| (part * cell_size) as f32));
                BodyBox { center: center.0, size: size.0 }
            });
            BodyPart { boxes: boxes.collect(), density, surface }
        });
        parts.collect()
    }
}
