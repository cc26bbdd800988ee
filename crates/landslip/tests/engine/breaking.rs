//! What blows break, with the default settings.

use landslip::prelude::*;
use landslip::{Strength, Struck};

use crate::yard::*;

in_both_dimensions!(
    a_soft_landing_breaks_nothing,
    a_tree_that_is_cut_through_falls_over_and_stays_whole,
    a_thin_cut_fells_a_pole_or_a_sleeping_one_but_not_a_squat_block,
    a_chimney_breaks_into_a_few_long_parts,
    a_beam_that_catches_a_ledge_by_its_tip_ends_on_the_ground,
    a_block_that_lands_flat_breaks_at_both_ends,
    a_heavy_ball_goes_through_a_wall_slower_and_leaves_a_hole,
    glass_goes_before_wood_and_wood_before_steel,
    a_greater_blow_makes_a_greater_crater_whatever_the_gravity,
    a_hammer_chips_out_a_few_cells_where_a_broad_blow_leaves_no_dent,
    a_blow_breaks_and_pushes_a_sleeping_piece,
    a_collapse_does_not_grind_all_to_dust,
    crumbs_fly_as_dust,
    a_wrong_blow_or_path_changes_nothing,
);

fn stone_yard<const N: usize>(size: [i32; 2]) -> Terrain<N> {
    let mut terrain = yard(size);
    terrain.fill(block([0, 0], [size[0], 6], DEPTH), MaterialId::STONE).unwrap();
    terrain
}

fn blows<const N: usize>(events: &[TerrainEvent<N>]) -> impl Iterator<Item = &Struck<N>> {
    events.iter().filter_map(|event| if let TerrainEvent::Struck(struck) = event { Some(struck) } else { None })
}

fn broken<const N: usize>(events: &[TerrainEvent<N>]) -> u64 {
    blows(events).map(|struck| struck.broken.total()).sum()
}

/// The speed of a fall from some height.
fn speed_from<const N: usize>(terrain: &Terrain<N>, height: f64) -> f64 {
    (2.0 * terrain.settings().gravity * height).sqrt()
}

fn a_soft_landing_breaks_nothing<const N: usize>() {
    for (material, drop) in [
        (MaterialId::STONE, 8),
        (MaterialId::BRICK, 4),
        (MaterialId::GLASS, 1),
        (MaterialId::WOOD, 20),
        (MaterialId::STEEL, 3),
    ] {
        for size in [[6, 6], [16, 16], [50, 5]] {
            let mut terrain = stone_yard::<N>([100, 80]);
            let id = prop(&mut terrain, block([20, 6 + drop], [20 + size[0], 6 + drop + size[1]], size[1]), material);
            let (cells, ground) = (piece(&terrain, id).grid().clone(), terrain.grid().clone());
            run_until_quiet(&mut terrain, 300);
            assert!(*piece(&terrain, id).grid() == cells && *terrain.grid() == ground, "{material:?} of {size:?}");
        }
    }
}

fn a_tree_that_is_cut_through_falls_over_and_stays_whole<const N: usize>() {
    let cuts = [block([90, 12], [110, 13], 20), block([90, 12], [110, 18], 20), Shape::ball(point::<N>(100, 16), 5)];
    for (seed, cut) in (0..6).zip(cuts.into_iter().cycle()) {
        let mut terrain = stone_yard::<N>([200, 100]);
        terrain.add_margin(60).unwrap();
        terrain.fill(Shape::cuboid([-60; N], with_z::<N, _>([260, 6], 108)), MaterialId::STONE).unwrap();
        terrain.configure(|settings| settings.seed = seed).unwrap();
        terrain.fill(Shape::ball(point::<N>(100, 66), 12), MaterialId::LEAVES).unwrap();
        terrain.fill(block([97, 6], [103, 66], 6), MaterialId::WOOD).unwrap();
        terrain.carve(cut).unwrap();
        terrain.tick();
        let wood = terrain.ledger().balance(MaterialId::WOOD).debris;
        run_until_quiet(&mut terrain, 900);
        let tree = terrain.all_debris().max_by_key(|piece| piece.tally().total()).unwrap();
        assert_eq!(tree.tally().count(MaterialId::WOOD), wood, "seed {seed}");
        assert!(tree.pose().position[1] < 20.0, "seed {seed} stands at {:?}", tree.pose());
    }
}

fn a_thin_cut_fells_a_pole_or_a_sleeping_one_but_not_a_squat_block<const N: usize>() {
    for (width, is_prop, falls) in [(8, false, true), (8, true, true), (34, false, false), (34, true, false)] {
        let mut terrain = stone_yard::<N>([300, 140]);
        let shape = block([140, 6], [140 + width, 126], 44);
        if is_prop {
            prop(&mut terrain, shape, MaterialId::WOOD);
        } else {
            terrain.fill(shape, MaterialId::WOOD).unwrap();
        }
        run_until_quiet(&mut terrain, 100);
        terrain.carve(block([130, 16], [190, 17], DEPTH)).unwrap();
        run_until_quiet(&mut terrain, 900);
        let top = terrain.all_debris().map(|piece| piece.bounds().max[1]).fold(0.0, f64::max);
        assert_eq!(top < 60.0, falls, "one {width} wide reaches {top}, as a prop {is_prop}");
    }
}

fn a_chimney_breaks_into_a_few_long_parts<const N: usize>() {
    for height in [100, 130] {
        let mut terrain = stone_yard::<N>([220, 150]);
        let id = prop(&mut terrain, block([20, 6], [30, 6 + height], 10), MaterialId::STONE);
        let cells = piece(&terrain, id).tally().total();
        terrain.set_debris_velocity(id, vector::<N>(0.4 * f64::from(height / 2), 2), [0.0, 0.0, -0.4]).unwrap();
        run_until_quiet(&mut terrain, 1200);
        let sizes = terrain.all_debris().map(|piece| piece.tally().total());
        let long: Vec<_> = sizes.filter(|&size| size > cells / 10).collect();
        assert!((2..=5).contains(&long.len()), "{long:?} of {cells}");
        assert!((cells / 2..cells * 99 / 100).contains(&long.iter().sum()), "{long:?} of {cells}");
    }
}

fn a_beam_that_catches_a_ledge_by_its_tip_ends_on_the_ground<const N: usize>() {
    for (seed, height) in (0..6).zip([70, 90, 106].into_iter().cycle()) {
        let mut terrain = stone_yard::<N>([260, 140]);
        terrain.configure(|settings| settings.seed = seed).unwrap();
        terrain.fill(block([20, 6], [40, 56], DEPTH), MaterialId::STONE).unwrap();
        terrain.fill(block([39, height], [225, height + 10], 4), MaterialId::WOOD).unwrap();
        terrain.extract_unanchored();
        run_until_quiet(&mut terrain, 900);
        let beam = terrain.all_debris().max_by_key(|piece| piece.tally().total()).unwrap();
        assert!(beam.bounds().max[1] < 20.0, "seed {seed} leans at {:?}", beam.bounds());
    }
}

fn a_block_that_lands_flat_breaks_at_both_ends<const N: usize>() {
    let mut terrain = yard::<N>([140, 140]);
    terrain.fill(block([0, 0], [140, 2], DEPTH), MaterialId::STONE).unwrap();
    let id = prop(&mut terrain, block([35, 32], [105, 102], 40), MaterialId::STONE);
    let (cells, paving) = (piece(&terrain, id).tally().total(), terrain.grid().clone());
    run_until_quiet(&mut terrain, 1200);
    let rest = terrain.all_debris().max_by_key(|piece| piece.tally().total()).unwrap();
    assert!((cells * 3 / 4..cells * 99 / 100).contains(&rest.tally().total()), "{:?} of {cells}", rest.tally());
    for (x, z) in [(35, 4), (104, 4), (35, 43), (104, 43)] {
        assert!(rest.grid().get(with_z::<N, _>([x, 32], z)).is_air(), "the corner at {x}, {z} is whole");
    }
    // The floor holds the paving, which is only dented.
    let lost = paving.iter().filter(|&(cell, _)| terrain.cell(cell).is_air()).count() as u64;
    assert!(lost < paving.cell_count() / 10, "{lost}");
}

/// Throws a ball of steel as fast as a fall from `height` at a wall that is held at both ends. Returns the terrain as
/// the ball would be well past, with the ball's share of its speed and the events.
fn bowl<const N: usize>(wall: MaterialId, height: f64, breaking: bool) -> (Terrain<N>, f64, Vec<TerrainEvent<N>>) {
    let mut terrain = stone_yard::<N>([240, 140]);
    terrain.configure(|settings| settings.breaking = breaking).unwrap();
    terrain.fill(block([60, 6], [64, 136], DEPTH), wall).unwrap();
    terrain.fill(block([56, 136], [68, 140], DEPTH), MaterialId::BEDROCK).unwrap();
    let speed = speed_from(&terrain, height);
    let id =
        terrain.spawn_prop(Shape::ball(point::<N>(50, 100), 8), MaterialId::STEEL, vector::<N>(speed, 0)).unwrap()[0];
    let mut events = Vec::new();
    for _ in 0..((40.0 / speed * 60.0) as u32).min(30) {
        terrain.tick();
        events.extend_from_slice(terrain.events());
    }
    let share = piece(&terrain, id).velocity()[0] / speed;
    (terrain, share, events)
}

fn a_heavy_ball_goes_through_a_wall_slower_and_leaves_a_hole<const N: usize>() {
    let (terrain, share, events) = bowl::<N>(MaterialId::STONE, 120.0, true);
    assert!((0.3..0.95).contains(&share), "{share}");
    let first = blows(&events).next().unwrap();
    assert_eq!(first.materials, [MaterialId::STEEL, MaterialId::STONE]);
    assert!(
        (first.point[0] - 60.0).abs() < 1.0 && first.direction[0] > 0.9 && first.broken.count(MaterialId::STEEL) == 0
    );
    let is_open =
        |y: f64| terrain.cast_ray(point::<N>(50, y), vector::<N>(1, 0), 16, MaterialFilter::SOLID).unwrap().is_none();
    assert!(is_open(94.0) && is_open(104.0) && !is_open(70.0) && !is_open(130.0));
    assert!(terrain.all_debris().len() > 2 && terrain.particles().len() > 10);
    assert!(terrain.ledger().is_balanced() && terrain.ledger().balance(MaterialId::STONE).removed == 0);

    let (_, share, events) = bowl::<N>(MaterialId::STONE, 120.0, false);
    assert!(share < 0.01 && broken(&events) == 0 && blows(&events).count() > 0);
}

fn glass_goes_before_wood_and_wood_before_steel<const N: usize>() {
    let heights = [3.0, 10.0, 30.0, 100.0, 300.0, 900.0];
    let least =
        |wall| heights.iter().position(|&height| bowl::<N>(wall, height, true).1 > 0.3).unwrap_or(heights.len());
    let [glass, brick, wood, steel] =
        [MaterialId::GLASS, MaterialId::BRICK, MaterialId::WOOD, MaterialId::STEEL].map(least);
    assert!(glass <= brick && brick < wood && wood < steel, "{:?}", [glass, brick, wood, steel]);
}

fn a_greater_blow_makes_a_greater_crater_whatever_the_gravity<const N: usize>() {
    let crater = |height: f64, gravity: f64, compression: f64, cell_size: f64| {
        let mut terrain = yard::<N>([60, 60]);
        terrain.fill(block([0, 0], [60, 40], DEPTH), MaterialId::STONE).unwrap();
        terrain.configure(|settings| settings.gravity = gravity).unwrap();
        terrain.change_material(MaterialId::STONE, |it| it.strength = Strength { compression, ..it.strength }).unwrap();
        terrain = terrain.with_cell_size(cell_size).unwrap();
        let (speed, mass) = (speed_from(&terrain, height * cell_size), 3000.0 * cell_size.powi(N as i32));
        let blow = Blow::new(point::<N>(30, 40).map(|part| part * cell_size), vector::<N>(0, -speed), mass);
        let struck = terrain.strike(blow).unwrap().unwrap();
        assert!((struck.energy / (0.5 * mass * speed * speed) - 1.0).abs() < 1e-9 && struck.speed_kept == 0.0);
        assert_eq!(terrain.particles().len() as u64, struck.broken.total());
        struck.broken.total()
    };
    let usual = crater(100.0, 100.0, 20_000.0, 1.0);
    assert!(usual > 20);
    assert_eq!([crater(100.0, 900.0, 20_000.0, 1.0), crater(100.0, 100.0, 20_000.0, 0.125)], [usual; 2]);
    for twice in [crater(200.0, 100.0, 20_000.0, 1.0), crater(100.0, 100.0, 10_000.0, 1.0)] {
        assert!(twice.abs_diff(2 * usual) <= 3, "{twice} against {usual}");
    }
}

fn a_hammer_chips_out_a_few_cells_where_a_broad_blow_leaves_no_dent<const N: usize>() {
    let chipped = |radius: f64| {
        let mut terrain = yard::<N>([60, 60]);
        terrain.fill(block([0, 0], [60, 40], DEPTH), MaterialId::STONE).unwrap();
        let blow = Blow::new(point::<N>(30, 40), vector::<N>(0, -speed_from(&terrain, 100.0)), 170).with_radius(radius);
        terrain.strike(blow).unwrap().unwrap().broken.total()
    };
    assert_eq!([chipped(1.0), chipped(2.5)], [2, 0]);
}

fn a_blow_breaks_and_pushes_a_sleeping_piece<const N: usize>() {
    let mut terrain = stone_yard::<N>([120, 60]);
    let id = prop(&mut terrain, block([40, 6], [70, 36], 30), MaterialId::BRICK);
    run_until_quiet(&mut terrain, 100);
    let mass = piece(&terrain, id).mass();
    assert_eq!(terrain.strike(Blow::new(point::<N>(20, 21), vector::<N>(50, 0), 1)).unwrap(), None);

    let tap = terrain.strike(Blow::new(point::<N>(40, 21), vector::<N>(4, 0), mass)).unwrap().unwrap();
    assert!(tap.broken.is_empty() && tap.target == Some(id) && tap.materials == [MaterialId::AIR, MaterialId::BRICK]);
    assert!((piece(&terrain, id).velocity()[0] - 2.0).abs() < 0.01);
    let speed = speed_from(&terrain, 2000.0);
    let shot = terrain.strike(Blow::new(point::<N>(40, 21), vector::<N>(speed, 0), 20)).unwrap().unwrap();
    assert!(shot.broken.total() > 20 && piece(&terrain, id).mass() < mass);
    run_until_quiet(&mut terrain, 900);
}

fn a_collapse_does_not_grind_all_to_dust<const N: usize>() {
    let mut terrain = stone_yard::<N>([160, 200]);
    for number in 0..24 {
        let corner = [50 + number % 3 * 17 + number / 3 % 2 * 6, 50 + number / 3 * 15];
        prop(&mut terrain, block(corner, [corner[0] + 16, corner[1] + 14], 14), MaterialId::STONE);
    }
    let cells = terrain.ledger().balance(MaterialId::STONE).debris;
    let events = run_until_quiet(&mut terrain, 1800);
    let left = terrain.ledger().balance(MaterialId::STONE).debris;
    assert!(
        broken(&events) > cells / 100 && left > cells * 2 / 3,
        "{} broke, and {left} of {cells} are left",
        broken(&events)
    );
}

fn crumbs_fly_as_dust<const N: usize>() {
    for (side, is_crumb) in [(1, true), (2, false)] {
        let mut terrain = stone_yard::<N>([40, 40]);
        terrain.fill(block([20, 6], [20 + side, 20 + side], side), MaterialId::WOOD).unwrap();
        terrain.carve(block([0, 6], [40, 20], DEPTH)).unwrap();
        terrain.tick();
        assert_eq!(
            (terrain.particles().len(), terrain.all_debris().len()),
            (usize::from(is_crumb), usize::from(!is_crumb))
        );
    }
}

fn a_wrong_blow_or_path_changes_nothing<const N: usize>() {
    use landslip::{Path, Pose};

    let mut terrain = stone_yard::<N>([60, 60]);
    let id = prop(&mut terrain, block([20, 6], [30, 16], 10), MaterialId::WOOD);
    run_until_quiet(&mut terrain, 100);
    let (hash, at, nan) = (terrain.state_hash(), point::<N>(20, 10), [f64::NAN; N]);
    let errors = [
        (terrain.strike(Blow::new(at, nan, 1)).map(drop), "velocity"),
        (terrain.strike(Blow::new(at, at, 0)).map(drop), "mass"),
        (terrain.strike(Blow::new(at, at, 1).with_radius(-1)).map(drop), "radius"),
        (terrain.push_debris_at(id, at, nan), "impulse"),
        (terrain.set_debris_velocity(id, at, [f64::INFINITY; 3]), "spin"),
        (terrain.set_debris_pose(id, Pose::at(nan)), "position"),
        (terrain.set_debris_pose(id, Pose::at(at).with_axis([0, 0, 0])), "axis"),
        (terrain.drive_debris(id, Path::new().move_by(at, 0)), "seconds"),
        (terrain.drive_debris(id, Path::new().turn_about(nan, [0, 0, 1], 1, 1)), "hinge"),
        (terrain.spawn_prop(Shape::ball(at, 3), MaterialId::WATER, at).map(drop), "not solid"),
    ];
    for (outcome, cause) in errors {
        assert!(outcome.unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert_eq!(terrain.state_hash(), hash);
}
