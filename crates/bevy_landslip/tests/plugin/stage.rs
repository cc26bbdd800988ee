//! A terrain in Avian, for the tests that Rapier is held to as well.

use bevy::prelude::*;
use bevy_landslip::Landslip;
use landslip::Terrain;

use super::N;
use super::avian::math::Vector;
use super::avian::parry::shape::{Cuboid, SharedShape};
use super::avian::prelude::*;

pub struct Stage {
    pub app: App,
    pub entity: Entity,
}

pub fn vector(wide: [f64; N]) -> Vector {
    wide.map(|part| part as f32).into()
}

impl Stage {
    pub fn new(terrain: Terrain<N>) -> Self {
        let mut app = crate::app::app(|app| {
            app.add_plugins(PhysicsPlugins::default().with_length_unit(10.0))
                .insert_resource(Gravity(Vector::Y * -100.0));
        });
        Self { entity: app.world_mut().spawn(Landslip(terrain)).id(), app }
    }

    pub fn run(&mut self, frames: u32) {
        crate::app::run(&mut self.app, frames);
    }

    pub fn terrain(&mut self) -> &mut Terrain<N> {
        crate::app::terrain(&mut self.app, self.entity)
    }

    pub fn add(&mut self, is_ball: bool, radius: f32, center: [f64; N], [friction, damping]: [f32; 2]) -> Entity {
        let cube = Cuboid::new([radius; N].into());
        let collider = Collider::from(if is_ball { SharedShape::ball(radius) } else { SharedShape::new(cube) });
        let rule = if friction == 0.0 { CoefficientCombine::Min } else { CoefficientCombine::Average };
        let losses =
            (Friction::new(friction).with_combine_rule(rule), LinearDamping(damping), AngularDamping(4.0 * damping));
        self.app.world_mut().spawn((RigidBody::Dynamic, collider, Position(vector(center)), losses)).id()
    }

    pub fn throw(&mut self, body: Entity, velocity: [f64; N]) {
        self.app.world_mut().entity_mut(body).insert(LinearVelocity(vector(velocity)));
    }

    pub fn position(&self, body: Entity) -> [f64; N] {
        self.app.world().get::<Position>(body).unwrap().to_array().map(f64::from)
    }

    pub fn velocity(&self, body: Entity) -> [f64; N] {
        self.app.world().get::<LinearVelocity>(body).unwrap().to_array().map(f64::from)
    }

    pub fn sleeps(&self, body: Entity) -> bool {
        self.app.world().get::<Sleeping>(body).is_some()
    }
}
