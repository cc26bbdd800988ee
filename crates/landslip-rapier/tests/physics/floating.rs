//! Bodies in water and on sand. Avian is held to these tests too.

use landslip::{Brush, DebrisId, MaterialFilter, MaterialId, Shape, Terrain};

use super::N;
use super::pitfalls::{at, plain};
use super::stage::Stage;

const ROUGH: [f32; 2] = [0.8, 0.0];

/// Something that flows, from 20 up to 50. A body of the stage has a density of 1.
fn basin(material: MaterialId, density: f64) -> Terrain<N> {
    let mut terrain = plain(96);
    terrain.configure(|settings| settings.gravity = 100.0).unwrap();
    terrain.change_material(material, |it| it.density = density).unwrap();
    terrain.fill(layer(20, 50), material).unwrap();
    terrain
}

fn layer(bottom: i32, top: i32) -> Shape<N> {
    Shape::cuboid(at(0, bottom, 0), at(96, top, 64))
}

fn plank(stage: &mut Stage, bottom: i32) -> DebrisId {
    stage.terrain().fill(Shape::cuboid(at(30, bottom, 22), at(66, bottom + 6, 42)), MaterialId::WOOD).unwrap();
    let wood = Brush::new(layer(bottom, bottom + 6)).only(MaterialFilter::only([MaterialId::WOOD]));
    stage.terrain().loosen(wood).unwrap()[0].debris[0]
}

fn height(stage: &mut Stage, id: DebrisId) -> f64 {
    stage.terrain().debris(id).expect("it is still a body").pose().position[1]
}

#[track_caller]
fn run_until_quiet(stage: &mut Stage) {
    stage.run(10);
    let is_quiet = (0..240).any(|_| {
        stage.run(10);
        stage.terrain().is_quiet()
    });
    assert!(is_quiet && stage.terrain().ledger().is_balanced());
}

#[test]
fn a_body_floats_by_its_density_sleeps_and_follows_the_level() {
    for (is_ball, density, over) in [(true, 2.0, 0.0), (false, 8.0, 3.0), (true, 200.0, 3.8)] {
        let mut stage = Stage::new(basin(MaterialId::WATER, density));
        let body = stage.add(is_ball, 4.0, at(48.0, 30.0, 32.0), ROUGH);
        for level in [50.0, 40.0] {
            stage.run(900);
            let above = stage.position(body)[1] - level;
            assert!((above - over).abs() < 0.5 && stage.sleeps(body), "{density}: {above}");
            stage.terrain().carve(layer(40, 50)).unwrap();
        }
    }
}

#[test]
fn a_dense_body_sinks_more_slowly_than_it_fell() {
    let mut stage = Stage::new(basin(MaterialId::WATER, 0.5));
    let body = stage.add(true, 3.0, at(48.0, 100.0, 32.0), ROUGH);
    let mut speeds = [0.0; 2];
    while stage.position(body)[1] > 25.0 {
        speeds[usize::from(stage.position(body)[1] < 54.0)] = -stage.velocity(body)[1];
        stage.run(1);
    }
    assert!(speeds[0] > 90.0 && speeds[1] < 35.0, "{speeds:?}");
}

#[test]
fn a_rigid_plank_floats_and_comes_to_rest() {
    let mut stage = Stage::new(basin(MaterialId::WATER, 1.0));
    let id = plank(&mut stage, 60);
    run_until_quiet(&mut stage);
    let level = 50.0 + stage.terrain().debris(id).unwrap().mass() / if N == 2 { 96.0 } else { 96.0 * 64.0 };
    let under = level - height(&mut stage, id) + 3.0;
    assert!((under - 4.2).abs() < 1.0, "{under}");
}

#[test]
fn a_body_and_a_rigid_plank_rest_on_sand() {
    let mut stage = Stage::new(basin(MaterialId::SAND, 1.6));
    let (body, id) = (stage.add(false, 3.0, at(12.0, 60.0, 32.0), ROUGH), plank(&mut stage, 54));
    run_until_quiet(&mut stage);
    stage.run(200);
    assert!((stage.position(body)[1] - 53.0).abs() < 0.3 && stage.sleeps(body), "{:?}", stage.position(body));
    assert!((height(&mut stage, id) - 53.0).abs() < 1.0);
}

#[test]
fn a_body_falls_through_falling_sand_and_sand_does_not_pin_a_raft() {
    let mut stage = Stage::new(basin(MaterialId::WATER, 1.0));
    stage.terrain().fill(Shape::cuboid(at(4, 100, 24), at(20, 104, 40)), MaterialId::SAND).unwrap();
    stage.run(2);
    let body = stage.add(true, 2.0, at(12.0, 110.0, 32.0), ROUGH);
    stage.throw(body, at(0.0, -100.0, 0.0));
    stage.run(15);
    assert!(stage.position(body)[1] < 85.0, "{:?}", stage.position(body));

    let id = plank(&mut stage, 50);
    stage.terrain().fill(Shape::cuboid(at(42, 56, 28), at(54, 57, 36)), MaterialId::SAND).unwrap();
    stage.run(300);
    stage
        .terrain()
        .deposit(Brush::new(Shape::cuboid(at(76, 51, 0), at(96, 90, 64))).air_only(), MaterialId::WATER)
        .unwrap();
    stage.run(900);
    assert!(height(&mut stage, id) > 55.0, "{}", height(&mut stage, id));
}
