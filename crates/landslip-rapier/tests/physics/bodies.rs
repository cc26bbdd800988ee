//! Debris, materials and settings in Rapier.

use landslip::Grid;
use landslip::physics::Layers;
use landslip::prelude::*;

use super::N;
use super::adapter::BodyEvent;
use super::adapter::rapier::prelude::{Group, InteractionGroups, RigidBodyBuilder, RigidBodyHandle, RopeJointBuilder};
use super::pitfalls::{at, plain};
use super::stage::{Stage, vector};

fn block(size: [i32; N], corner: [i32; N]) -> Shape<N> {
    let contents = |cell: [i32; N]| if cell[0] < size[0] / 2 { MaterialId::STONE } else { MaterialId::WOOD };
    Shape::stamp(Stamp::new(Grid::from_fn(Region::of_size(size), contents).unwrap()), corner)
}

fn paved(change: impl FnOnce(&mut MaterialDef)) -> (Stage, MaterialId) {
    let (mut terrain, mut paving) = (plain(400), MaterialDef::new("paving", [9; 3]));
    change(&mut paving);
    let paving = terrain.define_material(paving).unwrap();
    terrain.fill(Shape::cuboid(at(0, 10, 0), at(190, 20, 64)), paving).unwrap();
    (Stage::new(terrain), paving)
}

#[test]
fn one_event_announces_each_body_and_its_mass_is_that_of_its_cells() {
    let mut stage = Stage::new(plain(128));
    let id = stage.terrain.spawn_debris(block(at(10, 4, 4), at(30, 40, 30)), [0; N]).unwrap()[0];
    stage.run(1);
    let body = stage.physics.body(id).unwrap();
    assert!(
        matches!(stage.events[..], [BodyEvent::Added { debris, body: added, .. }] if (debris, added) == (id, body))
    );
    assert_eq!(stage.physics.debris(body), Some(id));
    let (real, mass) = (&stage.world.bodies[body], stage.terrain.debris(id).unwrap().mass());
    assert!((f64::from(real.mass()) / mass - 1.0).abs() < 1e-5 && real.center_of_mass().x < 34.0);
    stage.run(200);
    assert!(
        matches!(stage.events[1..], [BodyEvent::Removed { debris, body: gone, .. }] if (debris, gone) == (id, body))
    );
    assert_eq!((stage.world.bodies.len(), stage.terrain.cell(at(31, 21, 31)).material), (0, MaterialId::STONE));
}

#[test]
fn a_body_is_pushed_carved_and_split_as_it_falls() {
    let mut stage = Stage::new(plain(128));
    let id = stage.terrain.spawn_debris(block(at(20, 4, 4), at(30, 110, 30)), [0; N]).unwrap()[0];
    stage.run(10);
    let body = stage.physics.body(id).unwrap();
    let (mass, falling) = (stage.world.bodies[body].mass(), stage.velocity(body)[1]);
    stage.terrain.carve(Shape::cuboid(at(30, 60, 0), at(32, 128, 64))).unwrap();
    stage.terrain.push_debris(id, at(6, 0, 0)).unwrap();
    stage.run(1);
    let velocity = stage.velocity(body);
    assert!((velocity[0] - 6.0).abs() < 1e-3 && (velocity[1] - falling + 100.0 / 60.0).abs() < 1e-3, "{velocity:?}");
    assert!(stage.world.bodies[body].mass() < 0.9 * mass && (stage.position(body)[0] - 40.1).abs() < 1e-3);

    stage.terrain.carve(Shape::cuboid(at(40, 60, 0), at(42, 128, 64))).unwrap();
    stage.run(1);
    assert!(matches!(stage.events[1..], [BodyEvent::Removed { .. }, BodyEvent::Added { .. }, BodyEvent::Added { .. }]));
    assert!(stage.world.bodies.iter().all(|(_, part)| (part.linvel().x - 6.0).abs() < 1e-3 && part.linvel().y < -15.0));
}

#[test]
fn a_long_fall_shatters_and_a_short_one_does_not() {
    for (height, shatters) in [(24, false), (120, true)] {
        let mut stage = Stage::new(plain(128));
        stage.terrain.configure(|it| (it.landing, it.shatter_speed) = (Landing::Auto, 100.0)).unwrap();
        stage.terrain.spawn_debris(block([6; N], at(30, height, 30)), [0; N]).unwrap();
        let impact = (0..300).find_map(|_| {
            stage.run(1);
            stage
                .terrain
                .events()
                .iter()
                .find_map(|it| if let TerrainEvent::Impact(it) = it { Some(it.clone()) } else { None })
        });
        let (impact, expected) = (impact.unwrap(), (200.0 * f64::from(height - 20)).sqrt());
        assert!(impact.shattered == shatters && (impact.speed / expected - 1.0).abs() < 0.15, "{impact:?}");
    }
}

#[test]
fn a_persistent_piece_hangs_from_its_joint_however_it_is_cut() {
    let mut stage = Stage::new(plain(128));
    let id = stage.terrain.spawn_persistent(block(at(20, 4, 4), at(30, 60, 30))).unwrap()[0];
    stage.run(1);
    let hook = stage.world.insert_body(RigidBodyBuilder::fixed().translation(vector(at(40.0, 70.0, 32.0))));
    let door = stage.physics.body(id).unwrap();
    stage.world.insert_impulse_joint(hook, door, RopeJointBuilder::new(10.0));
    stage.terrain.carve(Shape::cuboid(at(45, 50, 0), at(46, 70, 64))).unwrap();
    stage.run(400);
    assert!(stage.physics.body(id) == Some(door) && stage.terrain.all_debris().len() == 1);
    assert!((59.0..63.0).contains(&stage.position(door)[1]), "{:?}", stage.position(door));

    stage.world.remove_body(door);
    stage.run(1);
    assert!(stage.terrain.debris(id).is_none() && stage.terrain.ledger().is_balanced());
}

#[test]
fn friction_and_bounce_come_from_materials() {
    let (mut stage, _) = paved(|ice| ice.friction = 0.0);
    let [on_ice, on_stone] = [20.0, 220.0].map(|x| stage.add(false, 2.0, at(x, 22.0, 32.0), [0.1, 0.0]));
    [on_ice, on_stone].into_iter().for_each(|body| stage.throw(body, at(40.0, 0.0, 0.0)));
    stage.run(60);
    // Rapier takes the mean of two frictions.
    assert!((stage.velocity(on_ice)[0] - 35.0).abs() < 1.0 && (stage.velocity(on_stone)[0] - 5.0).abs() < 1.0);

    let (mut stage, _) = paved(|rubber| rubber.restitution = 1.0);
    let [on_rubber, on_stone] = [20.0, 220.0].map(|x| stage.add(true, 2.0, at(x, 72.0, 30.0), [0.5, 0.0]));
    stage.run(90);
    assert!(stage.position(on_rubber)[1] > 30.0 && stage.position(on_stone)[1] < 22.1);
}

#[test]
fn layers_let_a_body_through_one_material_and_contacts_name_the_cell() {
    let (mut stage, paving) = paved(|_| {});
    stage.physics.settings_mut().material_layers.push((paving, Layers { member_of: 2, meets: u32::MAX }));
    let [plain, ghost] = [20.5, 60.5].map(|x| stage.add(true, 2.0, at(x, 24.0, 30.5), [0.5, 0.0]));
    let collider = |stage: &Stage, body: RigidBodyHandle| stage.world.bodies[body].colliders()[0];
    let ghostly = collider(&stage, ghost);
    stage.world.colliders[ghostly].set_collision_groups(InteractionGroups::all().with_filter(Group::GROUP_1));
    stage.run(90);
    for (body, cell, material) in [(plain, at(20, 19, 30), paving), (ghost, at(60, 9, 30), MaterialId::STONE)] {
        let mut pairs = stage.world.narrow_phase.contact_pairs_with(collider(&stage, body));
        let touched =
            pairs.find_map(|pair| stage.physics.contact(&stage.terrain, &stage.world.colliders, pair)).unwrap();
        assert_eq!((touched.cell, touched.material, touched.debris), (cell, material, None));
    }
}

#[test]
fn clearing_leaves_the_world_as_the_game_made_it() {
    let mut stage = Stage::new(plain(128));
    stage.add(true, 2.0, at(20.0, 24.0, 30.0), [0.5, 0.0]);
    stage.terrain.spawn_debris(block([6; N], at(30, 60, 30)), [0; N]).unwrap();
    stage.run(5);
    assert!(stage.physics.ground().len() > 3);
    stage.physics.clear(&mut stage.world);
    assert_eq!((stage.world.bodies.len(), stage.world.colliders.len()), (1, 1));
}

#[test]
fn a_tower_that_is_slow_to_start_falling_does_not_land_upright() {
    let mut terrain = plain(160);
    terrain.set_cell(at(43, 20, 30), MaterialId::STONE).unwrap();
    terrain.spawn_debris(block(at(4, 100, 1), at(40, 21, 30)), [0; N]).unwrap();
    let mut stage = Stage::new(terrain);
    stage.world = Default::default();
    stage.run(300);
    assert!(stage.terrain.grid().filled_region().max[1] == 21 && stage.terrain.all_debris().len() == 1);
}

#[test]
fn a_throw_by_the_game_is_no_knock() {
    let mut stage = Stage::new(plain(400));
    stage.terrain.configure(|settings| settings.landing = Landing::Auto).unwrap();
    let id = stage.terrain.spawn_debris(block([6; N], at(30, 20, 30)), [0; N]).unwrap()[0];
    stage.run(9);
    stage.throw(stage.physics.body(id).unwrap(), at(170.0, 0.0, 0.0));
    stage.run(9);
    assert!(stage.terrain.debris(id).is_some());
}
