//! The Rapier world that moves a scene's rigid debris.

use std::any::Any;

use landslip::{Motion, Terrain};
use landslip_rapier::{dim2, dim3};

use crate::error::Result;

/// Rapier's tolerances suit bodies of about a metre, which is taken to be this many cells.
const CELLS_A_METRE: f32 = 10.0;

/// Runs after each tick.
pub(crate) type Step<const N: usize> = Box<dyn FnMut(&mut Terrain<N>) -> Result<()>>;

macro_rules! world {
    ($dimension:ident, $axes:literal, $terrain:expr) => {{
        let (mut world, settings) = ($dimension::rapier::pipeline::PhysicsWorld::new(), $terrain.settings());
        let parameters = &mut world.integration_parameters;
        parameters.length_unit = CELLS_A_METRE * $terrain.cell_size() as f32;
        parameters.normalized_max_linear_velocity = settings.terminal_speed as f32 / parameters.length_unit;
        (parameters.dt, world.gravity.y) = (settings.tick_length as f32, -settings.gravity as f32);
        let mut physics = $dimension::TerrainPhysics::default();
        physics.settings_mut().materials = settings.debris_blockers;
        let step: Step<$axes> = Box::new(move |terrain| Ok(physics.sync(terrain, &mut world).map(|_| world.step())?));
        Box::new(step)
    }};
}

/// `None` if the terrain needs no physics engine.
pub(crate) fn step_for<const N: usize>(terrain: &Terrain<N>) -> Option<Step<N>> {
    if terrain.settings().motion != Motion::Rigid && terrain.all_debris().all(|piece| piece.body().is_none()) {
        return None;
    }
    let step: Box<dyn Any> = if N == 2 { world!(dim2, 2, terrain) } else { world!(dim3, 3, terrain) };
    step.downcast().ok().map(|step| *step)
}
