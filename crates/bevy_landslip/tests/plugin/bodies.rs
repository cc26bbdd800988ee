//! Debris in Avian.

use bevy::prelude::*;
use bevy_landslip::prelude::*;
use bevy_landslip::{DebrisBody, Landslip, TerrainColliders};

use super::N;
use super::avian::prelude::{Collider, ComputedMass, ContactGraph, DistanceJoint, Position, RigidBody};
use super::pitfalls::{at, plain};
use super::stage::{Stage, vector};
use crate::app::all;

fn beam() -> Shape<N> {
    let cells = landslip::Grid::from_fn(Region::of_size(at(20, 4, 4)), |_| MaterialId::WOOD).unwrap();
    Shape::stamp(Stamp::new(cells), at(30, 100, 30))
}

#[test]
fn a_body_has_the_mass_of_its_cells_and_is_pushed_carved_and_split() {
    let mut stage = Stage::new(plain(128));
    let id = stage.terrain().spawn_debris(beam(), [0; N]).unwrap()[0];
    stage.run(5);
    stage.terrain().carve(Shape::cuboid(at(30, 60, 0), at(32, 128, 64))).unwrap();
    stage.terrain().push_debris(id, at(6, 0, 0)).unwrap();
    stage.run(2);
    let [body] = all::<DebrisBody>(&mut stage.app)[..] else { panic!() };
    let mass = f64::from(stage.app.world().get::<ComputedMass>(body).unwrap().value());
    assert!(
        (mass / stage.terrain().debris(id).unwrap().mass() - 1.0).abs() < 1e-4
            && (stage.velocity(body)[0] - 6.0).abs() < 1e-3
    );

    stage.terrain().carve(Shape::cuboid(at(40, 60, 0), at(42, 128, 64))).unwrap();
    stage.run(2);
    let parts = all::<DebrisBody>(&mut stage.app);
    assert!(parts.len() == 2 && parts.iter().all(|&part| (stage.velocity(part)[0] - 6.0).abs() < 1e-3));
    stage.app.world_mut().despawn(parts[0]);
    stage.run(2);
    assert!(stage.terrain().all_debris().len() == 1 && stage.terrain().ledger().is_balanced());
    stage.app.world_mut().despawn(stage.entity);
    stage.run(2);
    assert_eq!(all::<Collider>(&mut stage.app), []);
}

#[test]
fn debris_rests_on_another_terrain_and_a_contact_names_its_cell() {
    let mut stage = Stage::new(plain(128));
    let mut shelf = plain(128);
    shelf.deposit(Shape::cuboid(at(0, 20, 0), at(128, 50, 64)), MaterialId::DIRT).unwrap();
    stage.app.world_mut().spawn((Landslip(shelf.clone()), Transform::from_xyz(0.0, 20.0, 0.0), Backdrop));
    let shelf = stage.app.world_mut().spawn(Landslip(shelf)).id();
    stage.terrain().spawn_persistent(beam()).unwrap();
    stage.run(200);
    let [body] = all::<DebrisBody>(&mut stage.app)[..] else { panic!() };
    assert!((stage.position(body)[1] - 52.0).abs() < 0.1, "{:?}", stage.position(body));

    let world = stage.app.world();
    let (terrain, colliders) =
        (world.get::<Landslip<N>>(shelf).unwrap(), world.get::<TerrainColliders<N>>(shelf).unwrap());
    let pair = world.resource::<ContactGraph>().iter_sleeping_touching().next().unwrap();
    let point = pair.find_deepest_contact().unwrap().point;
    let touched =
        [pair.collider1, pair.collider2].into_iter().find_map(|it| colliders.touched(terrain, it, point)).unwrap();
    assert_eq!((touched.material, touched.cell[1]), (MaterialId::DIRT, 49));
}

#[test]
fn a_persistent_piece_hangs_from_a_joint_and_no_collider_outlasts_its_settings() {
    let mut stage = Stage::new(plain(128));
    stage.terrain().spawn_persistent(beam()).unwrap();
    stage.run(2);
    let [body] = all::<DebrisBody>(&mut stage.app)[..] else { panic!() };
    let hook = stage.app.world_mut().spawn((RigidBody::Static, Position(vector(at(40.0, 110.0, 32.0))))).id();
    stage.app.world_mut().spawn(DistanceJoint::new(hook, body).with_limits(0.0, 20.0));
    stage.run(120);
    assert!(stage.position(body)[1] > 89.0, "{:?}", stage.position(body));

    let colliders = all::<Collider>(&mut stage.app).len();
    stage.app.world_mut().entity_mut(stage.entity).insert(TerrainColliders::<N>::default());
    stage.run(3);
    assert_eq!(all::<Collider>(&mut stage.app).len(), colliders);
    stage.app.world_mut().entity_mut(stage.entity).insert(Backdrop);
    stage.run(3);
    assert_eq!(all::<Collider>(&mut stage.app), []);
}
