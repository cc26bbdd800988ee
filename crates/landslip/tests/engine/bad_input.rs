//! Bad input names its cause and changes nothing.

use landslip::prelude::*;
use landslip::{Error, Grid, Rubble, Texture, Tint};

use crate::scenes::*;

in_both_dimensions!(each_bad_call_names_its_cause_and_changes_nothing, extreme_but_valid_numbers_run);

fn each_bad_call_names_its_cause_and_changes_nothing<const N: usize>() {
    let mut terrain = Terrain::<N>::bounded([1 << 20; N]).unwrap();
    terrain.deposit(Shape::cuboid([0; N], [8; N]), STONE).unwrap();
    let piece = throw(&mut terrain, [20, 20, 22, 22], [0.0; 2]);
    let before = (terrain.state_hash(), terrain.ledger());
    let (nan, solid, unknown) = (f64::NAN, MaterialFilter::SOLID, MaterialId::from_bits(300));
    let ball = || Shape::ball([4; N], 2);
    let dot = |material| Stamp::new(Grid::from_fn(Region::of_size([1; N]), |_| material).unwrap());
    let material = |change: fn(&mut MaterialDef)| {
        let mut material = MaterialDef::new("odd", [0; 3]);
        change(&mut material);
        material
    };
    let mut dusty = Explosion::new([4; N], 2);
    dusty.dust = 1.5;
    let errors: Vec<(Option<Error>, &str)> = vec![
        (terrain.carve(Shape::ball([nan; N], 1)).err(), "a ball's center is NaN"),
        (terrain.carve(Shape::ball([0; N], -1)).err(), "a ball's radius is -1.0"),
        (terrain.carve(Shape::ball([0; N], f64::INFINITY)).err(), "a ball's radius is inf"),
        (terrain.carve(Shape::ball([3e9; N], 1)).err(), "is 3000000000.0, but must be finite and within 2^30"),
        (terrain.carve(Shape::cuboid([4; N], [2; N])).err(), "a box's max is 2.0"),
        (terrain.carve(Shape::capsule([0; N], [nan; N], 1)).err(), "a capsule's end is NaN"),
        (terrain.carve(Shape::stamp(dot(STONE), [nan; N])).err(), "a stamp's position is NaN"),
        (terrain.carve(Brush::new(ball()).with_power(nan)).err(), "power is NaN"),
        (terrain.deposit(Shape::ball([0; N], 1e6), STONE).err(), "is over the limit of 262144"),
        (terrain.deposit(ball(), unknown).err(), "no material has the id 300"),
        (terrain.fill(ball(), MaterialId::from_bits(40)).err(), "no material has the id 40"),
        (terrain.stamp(Shape::stamp(dot(unknown), [0; N])).err(), "no material has the id 300"),
        (terrain.stamp(ball()).err(), "its shape is not one"),
        (terrain.recolor(ball(), Tint::Stamp).err(), "its shape is not one"),
        (terrain.set_cell([0; N], unknown).err(), "no material has the id 300"),
        (terrain.set_cell([i32::MAX; N], STONE).err(), "is 2147483647.0"),
        (terrain.explode(Explosion::new([4; N], nan)).err(), "an explosion's radius is NaN"),
        (terrain.explode(Explosion::new([4; N], 9000)).err(), "cells within an explosion's reach"),
        (terrain.explode(dusty).err(), "an explosion's dust is 1.5"),
        (terrain.spawn_debris(Shape::stamp(dot(STONE), [30; N]), [nan; N]).err(), "a velocity is NaN"),
        (terrain.spawn_debris(Shape::stamp(dot(unknown), [30; N]), [0; N]).err(), "no material has the id 300"),
        (terrain.push_debris(piece, [f64::INFINITY; N]).err(), "a velocity is inf"),
        (terrain.remove_debris(DebrisId::from_bits(7)).err(), "piece 7 of debris is gone"),
        (terrain.advance(-1).err(), "the time to advance by is -1.0"),
        (terrain.configure(|settings| settings.gravity = -1.0).err(), "gravity is -1.0"),
        (terrain.configure(|settings| settings.tick_length = 0.0).err(), "tick_length is 0.0"),
        (terrain.set_anchors(Anchors::NONE.with_region(Region::new([1; N], [0; N]))).err(), "a region's max is 0.0"),
        (terrain.define_material(material(|it| it.density = 0.0)).err(), "density is 0.0"),
        (terrain.define_material(material(|it| it.name = "air".into())).err(), "`air` cannot be changed"),
        (terrain.define_material(material(|it| it.fracture = Fracture::Chunks(0))).err(), "the edge of chunks is 0"),
        (
            terrain.define_material(material(|it| it.rubble = Rubble::Other(MaterialId::from_bits(99)))).err(),
            "the id 99",
        ),
        (terrain.define_material(material(|it| it.viscosity = -1.0)).err(), "viscosity is -1.0"),
        (terrain.define_reaction(Reaction::new([STONE; 2], [STONE; 2], 2.0)).err(), "chance is 2.0"),
        (terrain.define_reaction(Reaction::new([STONE; 2], [unknown; 2], 1.0)).err(), "the id 300"),
        (terrain.submerged_share(Shape::ball([0; N], 1e6)).err(), "is over the limit"),
        (terrain.material_at([nan; N]).err(), "the point is NaN"),
        (terrain.cast_ray([0; N], [0; N], 1, solid).err(), "the length of a ray's direction is 0.0"),
        (terrain.cast_ray([0; N], [1; N], nan, solid).err(), "max_distance is NaN"),
        (terrain.sweep_cuboid([0; N], [-1; N], [1; N], solid).err(), "a box's size is -1.0"),
        (terrain.sweep_ball([0; N], 1, [nan; N], solid).err(), "a sweep's motion is NaN"),
        (terrain.normal_at([0; N], 65, solid).err(), "at most 64 cells"),
        (terrain.grid().read(terrain.region()).err(), "cells in one call"),
        (Terrain::<N>::bounded([0; N]).err(), "a terrain's size is 0.0"),
        (Terrain::<N>::bounded([i32::MAX; N]).err(), "within 2^30"),
        (terrain.clone().with_cell_size(0).err(), "the cell size is 0.0"),
        (Grid::from_cells(Region::of_size([1; N]), &[STONE; 2]).err(), "has 2 values, but its size calls for 1"),
        (Stamp::from_alpha([1; N], &[0; 3]).err(), "has 3 values, but its size calls for 4"),
        (Texture::new([0, 0], []).err(), "a texture's width is 0.0"),
        (Terrain2::bounded([4, 4]).unwrap().carve(Shape::polygon([[0, 0], [1, 1]])).err(), "corners is 2.0"),
    ];
    for (error, cause) in errors {
        let message = error.map(|error| error.to_string()).unwrap_or_default();
        assert!(message.contains(cause), "expected `{cause}`, got `{message}`");
    }
    assert_eq!((terrain.state_hash(), terrain.ledger()), before);
}

fn extreme_but_valid_numbers_run<const N: usize>() {
    for extreme in [f64::MAX, f64::MIN_POSITIVE] {
        let mut terrain = built::<N>(64, 64, &[[0, 0, 64, 8], [30, 8, 34, 50]]);
        terrain
            .configure(|it| (it.gravity, it.terminal_speed, it.fracture_speed) = (extreme, extreme, extreme))
            .unwrap();
        change_material(&mut terrain, STONE, |stone| (stone.fracture, stone.density) = (Fracture::Chunks(5), extreme));
        let mut blast = Explosion::new(at::<N, _>(32, 20, 2), 6);
        blast.speed = extreme;
        terrain.explode(blast).unwrap();
        throw(&mut terrain, [5, 40, 9, 44], [extreme, -extreme]);
        assert_eq!(terrain.advance(f64::MAX), Ok(8));
        assert!(terrain.ledger().is_balanced());
        assert!(terrain.all_debris().all(|piece| piece.pose().position.iter().all(|part| part.is_finite())));
        assert!(terrain.particles().all(|particle| particle.position.iter().all(|part| part.is_finite())));
    }
}

#[test]
fn a_negative_zero_is_zero() {
    let hashes = [0.0, -0.0].map(|radius| {
        let mut terrain = crate::scenes::stage::<2>(64, 64);
        crate::scenes::throw(&mut terrain, [9, 40, 12, 43], [0.0; 2]);
        terrain.explode(Explosion::new([30.5, 41.5], radius)).unwrap();
        terrain.tick();
        terrain.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}
