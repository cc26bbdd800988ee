//! What Rapier has of tumbling pieces.

use landslip::{MaterialId, Motion, Pose, Shape};

use super::N;
use super::adapter::rapier::prelude::Vector;
use super::pitfalls::{at, plain};
use super::stage::Stage;

fn stage() -> Stage {
    let mut terrain = plain(256);
    terrain.configure(|settings| (settings.motion, settings.gravity) = (Motion::Tumble, 100.0)).unwrap();
    Stage::new(terrain)
}

#[test]
fn only_a_piece_near_a_body_has_a_collider_and_a_contact_names_it() {
    let mut stage = stage();
    let [near, _] = [50, 200].map(|x| {
        stage.terrain.spawn_prop(Shape::cuboid(at(x, 20, 20), at(x + 30, 32, 44)), MaterialId::WOOD, [0; N]).unwrap()[0]
    });
    let body = stage.add(true, 2.0, at(65.0, 34.5, 32.0), [0.8, 0.5]);
    stage.run(60);
    let shown: Vec<_> = stage.world.bodies.iter().filter_map(|(handle, _)| stage.physics.debris(handle)).collect();
    assert!(shown == [near] && stage.events.is_empty() && stage.physics.body(near).is_none());

    let mut pairs = stage.world.narrow_phase.contact_pairs_with(stage.world.bodies[body].colliders()[0]);
    let touched = pairs.find_map(|pair| stage.physics.contact(&stage.terrain, &stage.world.colliders, pair)).unwrap();
    assert_eq!((touched.debris, touched.material, touched.cell[1]), (Some(near), MaterialId::WOOD, 31));
    drop(pairs);

    stage.physics.clear(&mut stage.world);
    assert_eq!((stage.world.bodies.len(), stage.world.colliders.len()), (1, 1));
}

#[test]
fn a_piece_that_is_put_elsewhere_flings_nothing() {
    let mut stage = stage();
    let shape = Shape::cuboid(at(50, 20, 20), at(110, 24, 44));
    let plank = stage.terrain.spawn_prop(shape, MaterialId::WOOD, [0; N]).unwrap()[0];
    let body = stage.add(false, 2.0, at(85.0, 26.0, 32.0), [0.8, 0.0]);
    stage.run(40);
    stage.terrain.set_debris_pose(plank, Pose::at(at(95, 22, 32))).unwrap();
    stage.run(30);
    assert!((stage.position(body)[0] - 85.0).abs() < 0.1 && stage.position(body)[1] > 25.5);
}

#[test]
fn a_body_that_is_driven_from_a_standstill_pushes_a_crate_along() {
    let mut stage = stage();
    let shape = Shape::cuboid(at(68, 20, 28), at(80, 28, 36));
    let cargo = stage.terrain.spawn_prop(shape, MaterialId::WOOD, [0; N]).unwrap()[0];
    let dozer = stage.add(false, 8.0, at(60.0, 28.0, 32.0), [0.0, 0.0]);
    stage.run(60);
    let force = Vector::X * stage.world.bodies[dozer].mass() * 40.0;
    stage.world.bodies[dozer].add_force(force, true);
    stage.run(120);
    let (x, pushed) = (stage.position(dozer)[0], stage.terrain.debris(cargo).unwrap().bounds().min[0]);
    assert!(x > 80.0 && pushed > x + 6.0, "{x} {pushed}");
}

#[test]
fn a_link_can_be_told_not_to_strike() {
    let blows = |strikes| {
        let mut stage = stage();
        stage.physics.settings_mut().strikes = strikes;
        stage.terrain.keep_log(true);
        stage.add(true, 3.0, at(60.0, 60.0, 32.0), [0.8, 0.0]);
        stage.run(200);
        stage.terrain.take_log().len()
    };
    assert_eq!([blows(true), blows(false)], [1, 0]);
}
