//! The Rapier world that moves a scene's rigid debris.

use std::any::Any;

use landslip_rapier::{dim2, dim3};
use landslip_scene::{PhysicsStep, Scene};

/// Rapier's tolerances suit bodies of about a metre, which is taken to be this many cells.
const CELLS_A_METRE: f32 = 10.0;

type Step<const N: usize> = Box<PhysicsStep<'static, N>>;

macro_rules! world {
    ($dimension:ident, $axes:literal, $terrain:expr) => {{
        let mut world = $dimension::rapier::pipeline::PhysicsWorld::new();
        let settings = $terrain.settings();
        let parameters = &mut world.integration_parameters;
        parameters.length_unit = CELLS_A_METRE * $terrain.cell_size() as f32;
        parameters.normalized_max_linear_velocity = settings.terminal_speed as f32 / parameters.length_unit;
        parameters.dt = settings.tick_length as f32;
        world.gravity.y = -settings.gravity as f32;
        let mut physics = $dimension::TerrainPhysics::default();
        physics.settings_mut().materials = settings.debris_blockers;
        let step: Step<$axes> = Box::new(move |terrain| {
            physics.sync(terrain, &mut world)?;
            world.step();
            Ok(())
        });
        Box::new(step)
    }};
}

/// The step that the command gives to [`Scene::run_with`]. It does nothing for a scene that needs no physics.
///
/// ```
/// # use landslip_cli::{AnyScene, rapier_for};
/// let text = "ticks = 5\n[terrain]\nsize = [64, 64]\n[debris]\nmode = 'rigid'";
/// let AnyScene::Flat(mut scene) = AnyScene::parse(text, "rigid.toml".as_ref())? else { unreachable!() };
/// let report = scene.run_with(&mut rapier_for(&scene), &mut |_, _| Ok(()))?;
/// assert_eq!(report.ticks, 5);
/// # Ok::<(), landslip_cli::Error>(())
/// ```
pub fn rapier_for<const N: usize>(scene: &Scene<N>) -> Box<PhysicsStep<'static, N>> {
    if !scene.needs_physics() {
        return Box::new(|_| Ok(()));
    }
    let step: Box<dyn Any> = if N == 2 { world!(dim2, 2, scene.terrain) } else { world!(dim3, 3, scene.terrain) };
    *step.downcast().expect("a terrain is 2D or 3D")
}
