//! Characters and mobs.

use bevy::prelude::*;
use bevy_landslip::prelude::*;

use crate::app::*;

#[test]
fn a_walker_waits_for_a_terrain_walks_past_a_backdrop_and_goes_where_it_is_put() {
    let mut app = app(|_| {});
    let mut walker = Walker2::new(CharacterSettings::platformer()).unwrap();
    walker.intent = Intent::walk([60, 0]);
    let walker = app.world_mut().spawn((walker, Transform::from_xyz(10.0, 50.0, 4.0))).id();
    run(&mut app, 30);
    assert_eq!(transform(&mut app, walker).translation, vec3(10.0, 50.0, 4.0));

    let [_, walls] = [(); 2].map(|()| app.world_mut().spawn(floor()).id());
    terrain(&mut app, walls).deposit(Shape::cuboid([0, 0], [128, 128]), MaterialId::DIRT).unwrap();
    app.world_mut().entity_mut(walls).insert(Backdrop);
    run(&mut app, 60);
    for _ in 0..30 {
        let before = transform(&mut app, walker).translation;
        app.update();
        assert!(transform(&mut app, walker).translation.abs_diff_eq(vec3(before.x + 1.0, 27.0, 4.0), 0.01));
    }
    // Some frames have no fixed step.
    set_frame_rate(&mut app, 1000.0);
    transform(&mut app, walker).translation = vec3(20.0, 90.0, 5.0);
    run(&mut app, 40);
    assert!(transform(&mut app, walker).translation.abs_diff_eq(vec3(21.0, 90.0, 5.0), 1.5));
}

#[test]
fn a_roamer_digs_its_way_to_what_it_chases() {
    let mut app = app(|_| {});
    let ground = app.world_mut().spawn(floor()).id();
    terrain(&mut app, ground).deposit(Shape::cuboid([50, 20], [56, 128]), MaterialId::DIRT).unwrap();
    terrain::<2>(&mut app, ground).configure(|settings| settings.detach = false).unwrap();
    let mut roamer = Roamer2::new(CharacterSettings::platformer(), 1).unwrap();
    (roamer.behavior, roamer.mob.settings.dig_power) = (Behavior::Chase([110.0, 20.0]), Some(20.0));
    let roamer = app.world_mut().spawn((roamer, Transform::from_xyz(10.0, 30.0, 0.0))).id();
    run(&mut app, 600);
    assert!(transform(&mut app, roamer).translation.x > 100.0);
}

#[test]
fn a_walker_that_is_replaced_or_removed_stays_where_it_is() {
    let (mut app, mut walker) = (app(|_| {}), Walker2::new(CharacterSettings::platformer()).unwrap());
    app.world_mut().spawn(floor());
    walker.intent = Intent::walk([60, 0]);
    let entity = app.world_mut().spawn((walker.clone(), Transform::from_xyz(50.0, 27.0, 0.0))).id();
    run(&mut app, 10);
    app.world_mut().entity_mut(entity).insert(walker);
    run(&mut app, 10);
    app.world_mut().entity_mut(entity).remove::<Walker2>();
    let left_at = transform(&mut app, entity).translation;
    run(&mut app, 3);
    assert!(left_at.x > 55.0 && transform(&mut app, entity).translation == left_at);
}

#[test]
fn a_walker_pushes_a_light_piece_along() {
    let (mut app, mut walker) = (app(|_| {}), Walker2::new(CharacterSettings::platformer()).unwrap());
    let ground = app.world_mut().spawn(floor()).id();
    let chest = Shape::cuboid([40, 20], [48, 28]);
    let chest = terrain::<2>(&mut app, ground).spawn_prop(chest, MaterialId::WOOD, [0, 0]).unwrap()[0];
    walker.intent = Intent::walk([30, 0]);
    app.world_mut().spawn((walker, Transform::from_xyz(20.0, 27.0, 0.0)));
    run(&mut app, 150);
    assert!(terrain::<2>(&mut app, ground).debris(chest).unwrap().bounds().min[0] > 55.0);
}
