//! Placing, ticking, viewers, messages and debris.

use bevy::prelude::*;
use bevy_landslip::TickedByGame;
use bevy_landslip::prelude::*;

use crate::app::*;

#[test]
fn a_transform_places_a_terrain_and_its_calls_are_in_the_world() {
    let mut app = app(|_| {});
    let parent = app.world_mut().spawn(Transform::from_xyz(100.0, 0.0, 0.0).with_scale(Vec3::splat(2.0))).id();
    let entity = app.world_mut().spawn((floor(), Transform::from_xyz(5.0, -10.0, 3.0), ChildOf(parent))).id();
    let ground =
        |app: &mut App, x: f32| terrain(app, entity).surface_below(vec2(x, 200.0), MaterialFilter::SOLID).unwrap();
    assert_eq!(
        ground(&mut app, 111.0).map(|hit| (hit.cell, hit.point.to_vector())),
        Some(([0, 19], vec2(111.0, 20.0)))
    );

    transform(&mut app, parent).translation.x = 300.0;
    app.update();
    assert!(ground(&mut app, 111.0).is_none() && ground(&mut app, 311.0).is_some());
}

#[test]
fn a_terrain_keeps_its_own_cell_size_and_is_not_scaled_twice() {
    let mut app = app(|_| {});
    let own = Terrain3::bounded([8; 3]).unwrap().with_cell_size(0.1).unwrap();
    let first = app.world_mut().spawn((Landslip3::from(own), Transform::from_xyz(1.0, 2.0, 3.0))).id();
    app.update();
    let (saved, placed) = (terrain::<3>(&mut app, first).clone(), *transform(&mut app, first));
    assert_eq!((saved.cell_size(), saved.origin(), placed.scale), (0.1, [1.0, 2.0, 3.0], Vec3::splat(0.1)));
    app.world_mut().entity_mut(first).insert(Landslip3::from(saved.clone().with_cell_size(0.25).unwrap()));
    assert_eq!(*transform(&mut app, first), placed.with_scale(Vec3::splat(0.25)));
    for place in [placed, Transform::IDENTITY] {
        let again = app.world_mut().spawn((Landslip3::from(saved.clone()), place)).id();
        assert_eq!(
            (terrain::<3>(&mut app, again).state_hash(), *transform(&mut app, again)),
            (saved.state_hash(), placed)
        );
    }
}

#[test]
fn a_rotation_or_an_uneven_scale_is_one_clear_error_until_it_is_mended() {
    let rotated = Transform::from_rotation(Quat::from_rotation_z(0.3));
    for (wrong, message) in [(rotated, "cannot be rotated"), (Transform::from_scale(vec3(1.0, 2.0, 1.0)), "[1, 2, 1]")]
    {
        let mut app = app(|_| {});
        let entity = app.world_mut().spawn((floor(), wrong)).id();
        run(&mut app, 10);
        assert!(matches!(&app.world().resource::<Failures>().0[..], [only] if only.contains(message)));
        assert_eq!(terrain::<2>(&mut app, entity).tick_count(), 0);
        *transform(&mut app, entity) = Transform::IDENTITY;
        run(&mut app, 10);
        assert!(terrain::<2>(&mut app, entity).tick_count() > 7);
    }
}

#[test]
fn a_terrain_keeps_its_tick_length_at_any_fixed_rate() {
    for (fixed, frames) in [(64.0, 60.0), (20.0, 144.0), (240.0, 30.0)] {
        let mut app = app(|app| _ = app.insert_resource(Time::<Fixed>::from_hz(fixed)));
        set_frame_rate(&mut app, frames);
        let [usual, slow, manual] = [(); 3].map(|()| app.world_mut().spawn(floor()).id());
        terrain::<2>(&mut app, slow).configure(|settings| settings.tick_length = 0.1).unwrap();
        app.world_mut().entity_mut(manual).insert(TickedByGame);
        run(&mut app, 10 * frames as u32);
        let ticks = [usual, slow, manual].map(|entity| terrain::<2>(&mut app, entity).tick_count());
        assert!(matches!(ticks, [597..=600, 99..=100, 0]), "{ticks:?}");
    }
}

#[test]
fn debris_is_an_entity_that_falls_smoothly_and_each_event_is_one_message() {
    #[derive(Resource, Default)]
    struct Heard(Vec<TerrainMessage2>);
    let listen = |mut messages: MessageReader<TerrainMessage2>, mut heard: ResMut<Heard>| {
        heard.0.extend(messages.read().cloned())
    };
    let mut app = app(|app| _ = app.init_resource::<Heard>().add_systems(Update, listen));
    set_frame_rate(&mut app, 144.0);
    let [entity, other] = [(); 2].map(|()| app.world_mut().spawn(floor()).id());
    // A piece meets only its own terrain.
    terrain(&mut app, other).deposit(Shape::cuboid([0, 20], [128, 80]), MaterialId::DIRT).unwrap();
    let falling = terrain(&mut app, entity);
    falling.configure(|settings| (settings.gravity, settings.terminal_speed) = (1e5, 72.0)).unwrap();
    falling.deposit(Shape::cuboid([10, 100], [14, 104]), MaterialId::WOOD).unwrap();
    falling.extract_unanchored();
    run(&mut app, 12);
    let [piece] = all::<Debris>(&mut app)[..] else { panic!() };
    for _ in 0..100 {
        let before = transform(&mut app, piece).translation.y;
        app.update();
        assert!((before - transform(&mut app, piece).translation.y - 0.5).abs() < 0.01);
    }
    // It is rubble, which rejoins the terrain after its rest time.
    run(&mut app, 240);
    assert!(
        all::<Debris>(&mut app).is_empty() && terrain(&mut app, entity).cell([11, 21]).material == MaterialId::WOOD
    );
    let heard: Vec<_> = app.world().resource::<Heard>().0.iter().map(|it| (it.terrain == entity, &it.event)).collect();
    use TerrainEvent::{Detached, Impact, Rejoined};
    assert!(matches!(heard[..], [(true, Detached(_)), (true, Impact(_)), (true, Rejoined { .. })]), "{heard:?}");
}

#[test]
fn a_world_loads_around_each_viewer_for_as_long_as_it_is_one() {
    let mut app = app(|_| {});
    let world = app.world_mut().spawn(Landslip2::infinite(Archipelago::default(), 1).unwrap()).id();
    let [near, _] =
        [0.0, 5000.0].map(|x| app.world_mut().spawn((TerrainViewer::new(90.0), Transform::from_xyz(x, 0.0, 0.0))).id());
    let loaded = |app: &mut App| [0, 2500, 5000].map(|x| terrain(app, world).loaded_cell([x, 0]).is_some());
    run(&mut app, 20);
    assert_eq!(loaded(&mut app), [true, false, true]);
    app.world_mut().despawn(near);
    app.world_mut().spawn(TerrainViewer::new(-1.0));
    run(&mut app, 20);
    assert_eq!(loaded(&mut app), [false, false, true]);
    assert!(matches!(&app.world().resource::<Failures>().0[..], [only] if only.contains("radius is -1")));
}
