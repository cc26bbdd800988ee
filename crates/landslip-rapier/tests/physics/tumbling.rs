//! A game's own bodies among tumbling pieces, and against walls that break. Avian is held to these tests too.

use landslip::{DebrisId, MaterialDef, MaterialId, Motion, Path, Shape, Strength, Terrain};

use super::N;
use super::pitfalls::{at, plain};
use super::stage::Stage;

const SMOOTH: [f32; 2] = [0.0, 0.0];
const ROUGH: [f32; 2] = [0.8, 0.0];

/// A floor up to 20, with the gravity of the stage.
fn yard() -> Terrain<N> {
    let mut terrain = plain(256);
    terrain.configure(|settings| (settings.motion, settings.gravity) = (Motion::Tumble, 100.0)).unwrap();
    terrain
}

fn prop(terrain: &mut Terrain<N>, min: [i32; N], max: [i32; N], material: MaterialId) -> DebrisId {
    terrain.spawn_prop(Shape::cuboid(min, max), material, [0; N]).unwrap()[0]
}

/// A yard with a wall of plaster from 100 to 103.
fn walled() -> (Terrain<N>, MaterialId) {
    let mut terrain = yard();
    let mut plaster = MaterialDef::new("plaster", [230; 3]);
    (plaster.density, plaster.strength) = (0.5, Strength { tension: 60.0, compression: 400.0 });
    let plaster = terrain.define_material(plaster).unwrap();
    terrain.fill(Shape::cuboid(at(100, 20, 0), at(103, 70, 64)), plaster).unwrap();
    (terrain, plaster)
}

#[test]
fn a_body_lies_on_a_sleeping_piece_and_falls_when_that_goes() {
    let mut stage = Stage::new(yard());
    let block = prop(stage.terrain(), at(50, 20, 20), at(80, 32, 44), MaterialId::WOOD);
    let body = stage.add(false, 2.0, at(65.0, 36.0, 32.0), ROUGH);
    stage.run(240);
    assert!(stage.sleeps(body) && (stage.position(body)[1] - 34.0).abs() < 0.3, "{:?}", stage.position(body));
    assert!(stage.terrain().is_quiet());

    stage.terrain().remove_debris(block).unwrap();
    stage.run(90);
    assert!((stage.position(body)[1] - 22.0).abs() < 0.3, "{:?}", stage.position(body));
}

#[test]
fn a_body_rides_a_lift() {
    let mut stage = Stage::new(yard());
    let lift = prop(stage.terrain(), at(50, 20, 20), at(80, 24, 44), MaterialId::WOOD);
    let body = stage.add(false, 2.0, at(65.0, 26.0, 32.0), ROUGH);
    stage.run(200);
    assert!(stage.sleeps(body));

    stage.terrain().drive_debris(lift, Path::new().move_by(at(40, 30, 0), 4.0)).unwrap();
    stage.run(330);
    let [x, y] = [0, 1].map(|axis| stage.position(body)[axis]);
    assert!((x - 105.0).abs() < 1.5 && (y - 56.0).abs() < 0.3, "{x} {y}");
}

#[test]
fn a_car_pushes_a_light_crate_away_and_is_stopped_by_a_heavy_block() {
    for (is_light, side, material) in [(true, 6, MaterialId::WOOD), (false, 40, MaterialId::STONE)] {
        let mut stage = Stage::new(yard());
        stage.terrain().configure(|settings| settings.breaking = false).unwrap();
        let piece =
            prop(stage.terrain(), at(100, 20, 32 - side / 2), at(100 + side, 20 + side, 32 + side / 2), material);
        let car = stage.add(false, 8.0, at(60.0, 28.0, 32.0), SMOOTH);
        stage.run(60);
        stage.throw(car, at(60.0, 0.0, 0.0));
        stage.run(75);
        let (x, speed) = (stage.position(car)[0], stage.velocity(car)[0]);
        let pushed = stage.terrain().debris(piece).unwrap().bounds().min[0] - 100.0;
        if is_light {
            assert!(x > 115.0 && (40.0..58.0).contains(&speed) && pushed > x - 94.0, "{x} {speed} {pushed}");
        } else {
            assert!(x < 94.0 && speed < 5.0 && pushed < 2.0, "{x} {speed} {pushed}");
        }
    }
}

#[test]
fn a_crate_against_a_wall_stops_a_car_and_both_come_to_rest() {
    let (mut terrain, _) = walled();
    terrain.configure(|settings| settings.breaking = false).unwrap();
    prop(&mut terrain, at(90, 20, 26), at(100, 32, 38), MaterialId::WOOD);
    let mut stage = Stage::new(terrain);
    let car = stage.add(false, 6.0, at(70.0, 26.0, 32.0), [0.0, 0.3]);
    stage.throw(car, at(40.0, 0.0, 0.0));
    stage.run(400);
    assert!(stage.position(car)[0] < 84.5 && stage.terrain().is_quiet(), "{:?}", stage.position(car));
}

#[test]
fn a_car_goes_through_a_wall_slower_if_breaking_is_on() {
    for breaking in [true, false] {
        let (mut terrain, plaster) = walled();
        terrain.configure(|settings| settings.breaking = breaking).unwrap();
        let whole = terrain.ledger().terrain.count(plaster);
        let mut stage = Stage::new(terrain);
        let car = stage.add(false, 8.0, at(60.0, 28.0, 32.0), SMOOTH);
        stage.run(10);
        stage.throw(car, at(150.0, 0.0, 0.0));
        stage.run(45);
        let (x, speed, ledger) = (stage.position(car)[0], stage.velocity(car)[0], stage.terrain().ledger());
        if breaking {
            assert!(x > 120.0 && (40.0..145.0).contains(&speed), "{x} {speed}");
            assert!(ledger.is_balanced() && !stage.terrain().overlaps(hole(), only(plaster)).unwrap());
        } else {
            assert!(x < 93.0 && ledger.terrain.count(plaster) == whole, "{x}");
        }
    }
}

/// The middle of where a car has gone through the wall.
fn hole() -> Shape<N> {
    Shape::cuboid(at(100, 27, 30), at(103, 30, 34))
}

fn only(material: MaterialId) -> landslip::MaterialFilter {
    landslip::MaterialFilter::only([material])
}

#[test]
fn a_body_that_lands_softly_breaks_nothing() {
    let mut stage = Stage::new(yard());
    let before = stage.terrain().grid().clone();
    let body = stage.add(false, 6.0, at(60.0, 32.0, 32.0), ROUGH);
    stage.run(240);
    assert!(stage.sleeps(body) && *stage.terrain().grid() == before && stage.terrain().is_quiet());
}
