//! Light and lamps, with nothing drawn.

use bevy::prelude::*;
use bevy_landslip::prelude::*;

use crate::app::*;

fn light(app: &App, terrain: Entity) -> &TerrainLight2 {
    app.world().get(terrain).unwrap()
}

#[test]
fn a_lamp_shines_from_its_entity_until_that_is_gone() {
    let mut app = app(|_| {});
    let land = app.world_mut().spawn((floor(), Lighting::at_hour(0.0), Transform::from_scale(Vec3::splat(2.0)))).id();
    let carrier = app.world_mut().spawn(Transform::from_xyz(20.0, 0.0, 0.0)).id();
    app.world_mut().spawn((Lamp::new(Srgba::RED), Transform::from_xyz(0.0, 100.0, 0.0), ChildOf(carrier)));
    app.update();
    assert_eq!(light(&app, land).at([10, 50]).color, [255, 0, 0]);

    transform(&mut app, carrier).translation.x = 200.0;
    app.update();
    assert!(light(&app, land).at([100, 50]).color[0] == 255 && light(&app, land).at([10, 50]).color[0] < 100);

    app.world_mut().despawn(carrier);
    app.update();
    assert_eq!(light(&app, land).at([100, 50]).color, [0; 3]);
    app.world_mut().entity_mut(land).remove::<Lighting>();
    app.update();
    assert_eq!(all::<TerrainLight2>(&mut app), []);
}

#[test]
fn the_hour_relights_nothing_and_a_bad_one_is_reported() {
    let mut app = app(|_| {});
    let land = app.world_mut().spawn((floor(), Lighting::default())).id();
    let mut brightness_at = |hour| {
        app.world_mut().get_mut::<Lighting>(land).unwrap().hour = hour;
        app.update();
        (light(&app, land).color_at([60, 60]).luminance(), light(&app, land).changed_chunks().len())
    };
    let [noon, night, bad] = [12.0, 0.0, f32::NAN].map(&mut brightness_at);
    assert!(noon.0 > 0.99 && night.0 < 0.1 && (noon.1, night.1) == (4, 0) && bad == night);
    assert!(matches!(&app.world().resource::<Failures>().0[..], [only] if only.contains("hour")));
}
