//! Has liquids lift the bodies of the physics engine, and wakes those that sleep when the lift changes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BodyKey, Floater, Mover, PhysicsOrder, Upthrust};
use crate::base::vector::{Vector, Y};
use crate::data::id::DebrisId;
use crate::simulation::buoyancy::{EngineStep, Swimmer};
use crate::terrain::Terrain;

/// A body wakes when the force on it has changed by this share of its weight.
const LEAST_CHANGE: f64 = 0.05;

#[derive(Clone, Debug, Default)]
pub(super) struct Lifting<const N: usize> {
    /// The next step, if the adapter has told of it.
    pub step: Option<EngineStep>,
    /// The pieces whose bodies are awake.
    pub awake: FxHashSet<DebrisId>,
    /// The lift and the pull of the current that each body in a liquid had when it was last awake.
    loads: FxHashMap<BodyKey, Vector<N>>,
}

impl<const N: usize> Lifting<N> {
    pub fn lift(&mut self, terrain: &Terrain<N>, movers: &[Mover<N>], orders: &mut Vec<PhysicsOrder<N>>) {
        let (earlier, awake) = (std::mem::take(&mut self.loads), std::mem::take(&mut self.awake));
        let Some(step) = self.step.take() else { return };
        let mut order = |body, thrust: Option<Upthrust<N>>, [weight, lift]: [f64; 2], is_awake: bool| {
            // The upward drag is left out, as a body that is put to sleep may have had some speed.
            let load = thrust.map_or(Vector::ZERO, |it| Vector(it.force).with(Y, lift));
            let before = earlier.get(&body).copied();
            if !is_awake && load.distance(before.unwrap_or(Vector::ZERO)) <= LEAST_CHANGE * weight {
                self.loads.extend(before.map(|before| (body, before)));
                return;
            }
            orders.extend((!is_awake).then_some(PhysicsOrder::Wake(body)));
            if let Some(Upthrust { force, torque, .. }) = thrust {
                orders.push(PhysicsOrder::Push { body, force, torque });
                self.loads.insert(body, load);
            }
        };
        let (state, space) = (terrain.state(), terrain.space());
        for piece in state.debris.pieces.iter().filter(|piece| piece.movement.as_rigid().is_some()) {
            let buoyancy = state.debris.buoyancy_of(piece, &state.gauge()).filter(|it| !it.is_nothing());
            let (body, is_awake) = (BodyKey::Debris(piece.id), awake.contains(&piece.id));
            if buoyancy.is_some() || earlier.contains_key(&body) {
                let mut swimmer = Swimmer::of(piece, piece.cells.mass(terrain.materials()));
                if !is_awake {
                    (swimmer.velocity, swimmer.angular_velocity) = (Vector::ZERO, Vector::ZERO);
                }
                let thrust = buoyancy.map(|it| it.upthrust(&swimmer, step, space, terrain.settings().tick_length));
                let masses = [swimmer.mass.mass, buoyancy.map_or(0.0, |it| it.lift())];
                order(body, thrust, masses.map(|mass| mass * space.cell_measure() * step.gravity), is_awake);
            }
        }
        for mover in movers.iter().filter(|mover| mover.is_dynamic) {
            let Some(floater) = mover.floater else { continue };
            let (floater, gravity) =
                (Floater { velocity: mover.velocity, ..floater }, step.gravity * mover.gravity_scale);
            // A body that is refused is one that the engine has lost, or that does not fall.
            let thrust = terrain.buoyancy(&floater, gravity, step.seconds).ok().flatten();
            let masses = [floater.mass, thrust.map_or(0.0, |it| it.displaced)];
            order(mover.key, thrust, masses.map(|mass| mass * gravity.abs()), !mover.is_asleep);
        }
    }
}
