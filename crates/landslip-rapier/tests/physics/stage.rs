//! A terrain in a Rapier world, run as a game would. A cell is one unit, and about a tenth of a metre.

use landslip::Terrain;

use super::N;
use super::adapter::rapier::prelude::*;
use super::adapter::{BodyEvent, TerrainPhysics};

pub struct Stage {
    pub terrain: Terrain<N>,
    pub world: PhysicsWorld,
    pub physics: TerrainPhysics,
    pub events: Vec<BodyEvent>,
}

pub fn vector(wide: [f64; N]) -> Vector {
    wide.map(|part| part as f32).into()
}

impl Stage {
    pub fn new(terrain: Terrain<N>) -> Self {
        let mut world = PhysicsWorld::new();
        (world.gravity, world.integration_parameters.length_unit) = (Vector::Y * -100.0, 10.0);
        Self { terrain, world, physics: TerrainPhysics::default(), events: Vec::new() }
    }

    pub fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.terrain.tick();
            self.events.extend(self.physics.sync(&mut self.terrain, &mut self.world).unwrap());
            self.world.step();
        }
    }

    pub fn terrain(&mut self) -> &mut Terrain<N> {
        &mut self.terrain
    }

    /// A ball, or a cube, that loses `damping` of its speed in a second. With no friction, nothing has any.
    pub fn add(
        &mut self,
        is_ball: bool,
        radius: f32,
        center: [f64; N],
        [friction, damping]: [f32; 2],
    ) -> RigidBodyHandle {
        let shape =
            if is_ball { SharedShape::ball(radius) } else { SharedShape::new(Cuboid::new(Vector::splat(radius))) };
        let rule = if friction == 0.0 { CoefficientCombineRule::Min } else { CoefficientCombineRule::Average };
        let body = RigidBodyBuilder::dynamic()
            .translation(vector(center))
            .angular_damping(4.0 * damping)
            .linear_damping(damping);
        self.world.insert(body, ColliderBuilder::new(shape).friction(friction).friction_combine_rule(rule)).0
    }

    pub fn throw(&mut self, body: RigidBodyHandle, velocity: [f64; N]) {
        self.world.bodies[body].set_linvel(vector(velocity), true);
    }

    pub fn position(&self, body: RigidBodyHandle) -> [f64; N] {
        self.world.bodies[body].translation().to_array().map(f64::from)
    }

    pub fn velocity(&self, body: RigidBodyHandle) -> [f64; N] {
        self.world.bodies[body].linvel().to_array().map(f64::from)
    }

    pub fn sleeps(&self, body: RigidBodyHandle) -> bool {
        self.world.bodies[body].is_sleeping()
    }
}
