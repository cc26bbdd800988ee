//! The engine's solver, against mechanics.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Path, Pose};

use crate::yard::*;

in_both_dimensions!(
    a_piece_falls_as_gravity_says,
    a_box_slides_or_holds_on_a_slope_by_its_friction,
    a_ball_rolls_down_a_slope_of_ten_degrees,
    a_box_skids_as_far_as_its_friction_lets_it,
    a_collision_keeps_momentum,
    a_ball_bounces_by_its_restitution,
    energy_never_rises,
    nothing_passes_through_a_thin_shelf,
    a_stack_of_ten_boxes_stands,
    a_house_rests_on_pebbles_without_jitter,
    a_beam_tips_off_a_ledge_unless_its_middle_is_over_it,
    a_push_off_the_center_turns_a_piece,
    gravity_far_past_the_terminal_speed_presses_nothing_into_the_ground,
    a_lift_carries_what_lies_on_it_up_and_down,
    a_door_swings_on_its_hinge_and_pushes_a_crate,
);

fn set_friction<const N: usize>(terrain: &mut Terrain<N>, friction: f64) {
    terrain.change_material(MaterialId::STONE, |stone| stone.friction = friction).unwrap();
}

fn a_piece_falls_as_gravity_says<const N: usize>() {
    let mut terrain = yard::<N>([200, 400]);
    let id = terrain.spawn_prop(block([10, 380], [20, 390], 10), MaterialId::WOOD, vector::<N>(30, 0)).unwrap()[0];
    run(&mut terrain, 60);
    let gravity = terrain.settings().gravity;
    assert!((piece(&terrain, id).velocity()[1] + gravity).abs() < 1e-9);
    assert!((center(&terrain, id)[0] - 45.0).abs() < 1e-9);
    let fallen = 385.0 - center(&terrain, id)[1];
    assert!((fallen / (gravity / 2.0) - 1.0).abs() < 0.005, "{fallen}");
}

/// A slope that falls to the right, and passes through (60, 130).
fn slope<const N: usize>(degrees: f64) -> Terrain<N> {
    unbreakable_ground([260, 200], |x| 130.0 - (x - 60.0) * degrees.to_radians().tan())
}

/// The ticks and the seconds in which something falls 100 cells.
fn a_while<const N: usize>(terrain: &Terrain<N>) -> (u32, f64) {
    let ticks = ((200.0 / terrain.settings().gravity).sqrt() * 60.0) as u32;
    (ticks, f64::from(ticks) / 60.0)
}

fn a_box_slides_or_holds_on_a_slope_by_its_friction<const N: usize>() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..16 {
        let angle = (8.0 + 30.0 * rng.f64()).to_radians();
        for share in [0.5, 1.4] {
            let mut terrain = slope::<N>(angle.to_degrees());
            set_friction(&mut terrain, share * angle.tan());
            let id = prop(&mut terrain, block([0, 0], [rng.i32(20..30), 8], 12), MaterialId::STONE);
            let start = point::<N>(60.0 + 4.1 * angle.sin(), 130.0 + 4.1 * angle.cos());
            terrain.set_debris_pose(id, Pose::at(start).with_angle(-angle)).unwrap();
            let (ticks, seconds) = a_while(&terrain);
            run(&mut terrain, ticks);
            let slid = (center(&terrain, id)[0] - start[0]) / angle.cos();
            let expected = terrain.settings().gravity * angle.sin() * (1.0 - share).max(0.0) * seconds * seconds / 2.0;
            assert!((slid - expected).abs() < 0.5 + 0.25 * expected, "{slid} for {expected} at {}", angle.to_degrees());
        }
    }
}

fn a_ball_rolls_down_a_slope_of_ten_degrees<const N: usize>() {
    let mut rng = Rng::with_seed(2);
    for radius in (4..=16).flat_map(|radius| [f64::from(radius); 2]) {
        let mut terrain = slope::<N>(10.0);
        let x = 40.0 + f64::from(rng.i32(0..20));
        let start = point::<N>(x, (130.5 - (x - 60.0) * 10f64.to_radians().tan() + radius).ceil());
        let id = prop(&mut terrain, Shape::ball(start, radius), MaterialId::STONE);
        let (ticks, seconds) = a_while(&terrain);
        run(&mut terrain, 3 * ticks);
        let ball = piece(&terrain, id);
        let inertia = if N == 2 { 0.5 } else { 0.4 };
        let ideal =
            terrain.settings().gravity * 10f64.to_radians().sin() / (1.0 + inertia) * (3.0 * seconds).powi(2) / 2.0;
        let rolled = ball.pose().position[0] - x;
        assert!((0.25 * ideal..ideal).contains(&rolled), "a radius of {radius} rolled {rolled} of {ideal}");
        let slip = ball.velocity()[0] / (-ball.spin()[2] * radius);
        assert!((0.75..1.25).contains(&slip), "a radius of {radius} slips by {slip}");
    }
}

fn a_box_skids_as_far_as_its_friction_lets_it<const N: usize>() {
    for friction in [0.2, 0.5, 0.9] {
        let mut terrain = unbreakable_ground::<N>([300, 40], |_| 4.0);
        set_friction(&mut terrain, friction);
        let speed = (2.0 * friction * terrain.settings().gravity * 100.0).sqrt();
        let id = terrain.spawn_prop(block([10, 4], [30, 10], 12), MaterialId::STONE, vector::<N>(speed, 0)).unwrap()[0];
        run_until_quiet(&mut terrain, 400);
        let skid = center(&terrain, id)[0] - 20.0;
        assert!((skid - 100.0).abs() < 3.0, "{skid} with a friction of {friction}");
    }
}

/// A capsule, a box or a ball.
fn lump<const N: usize>(terrain: &mut Terrain<N>, at: [f64; N], rng: &mut Rng) -> DebrisId {
    let ends = [-1.0, 1.0].map(|way| at.map(|part| part + way * 3.0 * rng.f64()));
    let shape = match rng.u8(..3) {
        0 => Shape::capsule(ends[0], ends[1], 2.0 + 2.0 * rng.f64()),
        1 => Shape::cuboid(ends[0].map(|part| part - 2.0), ends[1].map(|part| part + 2.0)),
        _ => Shape::ball(at, 3.0 + 3.0 * rng.f64()),
    };
    prop(terrain, shape, [MaterialId::STONE, MaterialId::WOOD][rng.usize(..2)])
}

fn a_collision_keeps_momentum<const N: usize>() {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = unbreakable_ground::<N>([400, 400], |_| 0.0);
        terrain.add_margin(200).unwrap();
        terrain.configure(|settings| settings.gravity = 0.0).unwrap();
        let ids = [180.0, 220.0].map(|x| lump(&mut terrain, point(x, 200.0 + 2.0 * rng.f64()), &mut rng));
        terrain.push_debris(ids[0], vector::<N>(100.0 + 200.0 * rng.f64(), 0)).unwrap();
        let momentum = |terrain: &Terrain<N>, axis: usize| {
            terrain.all_debris().map(|it| it.mass() * it.velocity()[axis]).sum::<f64>()
        };
        let before: [f64; N] = std::array::from_fn(|axis| momentum(&terrain, axis));
        run(&mut terrain, 30);
        assert!(piece(&terrain, ids[1]).velocity()[0] > 1.0, "seed {seed} missed");
        for axis in 0..N {
            assert!((momentum(&terrain, axis) - before[axis]).abs() < 1e-3 * before[0], "seed {seed}");
        }
    }
}

fn a_ball_bounces_by_its_restitution<const N: usize>() {
    for restitution in [0.0, 0.5, 0.8] {
        let mut terrain = unbreakable_ground::<N>([60, 140], |_| 4.0);
        terrain.change_material(MaterialId::WOOD, |wood| wood.restitution = restitution).unwrap();
        let id = prop(&mut terrain, Shape::ball(point::<N>(30, 110), 6), MaterialId::WOOD);
        let (ticks, _) = a_while(&terrain);
        run(&mut terrain, ticks + 2);
        let heights = (0..ticks).map(|_| {
            terrain.tick();
            center(&terrain, id)[1] - 10.0
        });
        let highest = heights.fold(0.0, f64::max);
        assert!((highest - 100.0 * restitution * restitution).abs() < 4.0, "{highest} at {restitution}");
    }
}

fn energy_never_rises<const N: usize>() {
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = unbreakable_ground::<N>([90, 240], |x| 14.0 + 6.0 * (x / 7.0).sin() + (x - 45.0).abs() / 2.0);
        for number in 0..30 {
            let id = lump(&mut terrain, point(25 + number % 3 * 20, 60 + number / 3 * 17), &mut rng);
            let spin = [0; 3].map(|_| 8.0 * rng.f64() - 4.0);
            terrain.set_debris_velocity(id, [0; N].map(|_| 60.0 * rng.f64() - 30.0), spin).unwrap();
        }
        // A contact is a stiff spring, so a pile may spring back by a little of what it has sunk.
        let weight = terrain.settings().gravity * terrain.all_debris().map(|piece| piece.mass()).sum::<f64>();
        let mut least = energy(&terrain);
        for tick in 0.. {
            terrain.tick();
            let energy = energy(&terrain);
            assert!(
                energy < least + 0.05 * weight,
                "seed {seed} rose by {} cells at {tick}",
                (energy - least) / weight
            );
            least = least.min(energy);
            assert!(tick < 1200, "seed {seed} does not sleep");
            if terrain.is_quiet() {
                break;
            }
        }
    }
}

fn nothing_passes_through_a_thin_shelf<const N: usize>() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = unbreakable_ground::<N>([120, 200], |_| 0.0);
        terrain.configure(|settings| settings.terminal_speed = 5000.0).unwrap();
        terrain.fill(block([0, 50], [120, 51], DEPTH), MaterialId::STONE).unwrap();
        let size = [[1, 1, 1], [2, 3, 2], [40, 1, 1], [1, 30, 9], [12, 12, 12]][seed as usize % 5];
        let id = prop(&mut terrain, block([40, 120], [40 + size[0], 120 + size[1]], size[2]), MaterialId::STONE);
        let velocity = vector::<N>(400.0 * rng.f64() - 200.0, -4000.0 * rng.f64().powi(2));
        terrain.set_debris_velocity(id, velocity, [0; 3].map(|_| 60.0 * rng.f64() - 30.0)).unwrap();
        run_until_quiet(&mut terrain, 1500);
        let lowest = cell_centers(&piece(&terrain, id)).iter().fold(f64::MAX, |least, at| least.min(at.y));
        assert!((51.2..60.0).contains(&lowest), "seed {seed} ends at {lowest}");
        assert_eq!(piece(&terrain, id).grid().cell_count(), size[..N].iter().product::<i32>() as u64, "seed {seed}");
    }
}

fn a_stack_of_ten_boxes_stands<const N: usize>() {
    for (side, gap, stagger) in [(10, 0, 0), (10, 1, 1), (4, 0, 0), (20, 2, 2)] {
        let mut terrain = unbreakable_ground::<N>([80, 240], |_| 4.0);
        let corner = |level: i32| [30 + level % 2 * stagger, 4 + level * (side + gap)];
        let shapes = (0..10).map(|level| block(corner(level), corner(level).map(|part| part + side), side));
        let ids: Vec<_> = shapes.map(|shape| prop(&mut terrain, shape, MaterialId::STONE)).collect();
        run_until_quiet(&mut terrain, 240);
        for (level, id) in (0..).zip(ids) {
            let (at, half) = (center(&terrain, id), f64::from(side) / 2.0);
            assert!((at[0] - f64::from(corner(level)[0]) - half).abs() < 0.5, "{at:?} of side {side}");
            assert!((at[1] - f64::from(4 + level * side) - half).abs() < 0.6, "{at:?} of side {side}");
        }
    }
}

fn a_house_rests_on_pebbles_without_jitter<const N: usize>() {
    for drop in [0, 3, 30] {
        let mut terrain = unbreakable_ground::<N>([160, 160], |_| 4.0);
        let corners = [(40, 8), (110, 8), (40, 36), (110, 36)].into_iter().take(2 * (N - 1));
        let shapes = corners.map(|(x, z)| Shape::cuboid(with_z::<N, _>([x, 4], z), with_z::<N, _>([x + 4, 8], z + 4)));
        let pebbles: Vec<_> = shapes.map(|shape| prop(&mut terrain, shape, MaterialId::WOOD)).collect();
        let house = prop(&mut terrain, block([30, 8 + drop], [124, 60 + drop], 40), MaterialId::STONE);
        assert!(piece(&terrain, house).mass() > 1000.0 * piece(&terrain, pebbles[0]).mass());
        run_until_quiet(&mut terrain, 150);
        assert!((center(&terrain, house)[1] - 34.0).abs() < 0.4, "{:?} after {drop}", center(&terrain, house));
        assert!(pebbles.iter().all(|&pebble| (center(&terrain, pebble)[1] - 6.0).abs() < 0.3));
    }
}

fn a_beam_tips_off_a_ledge_unless_its_middle_is_over_it<const N: usize>() {
    for (overlap, stays) in [(1, false), (20, false), (38, false), (43, true)] {
        let mut terrain = unbreakable_ground::<N>([240, 140], |x| if x < 60.0 { 100.0 } else { 4.0 });
        let id = prop(&mut terrain, block([60 - overlap, 102], [140 - overlap, 108], 6), MaterialId::WOOD);
        run_until_quiet(&mut terrain, 900);
        assert_eq!(center(&terrain, id)[1] > 60.0, stays, "{overlap}");
    }
}

fn gravity_far_past_the_terminal_speed_presses_nothing_into_the_ground<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([60, 60], |_| 20.0);
    terrain.configure(|settings| (settings.gravity, settings.terminal_speed) = (1e6, 72.0)).unwrap();
    let id = prop(&mut terrain, block([20, 40], [26, 46], 6), MaterialId::WOOD);
    run_until_quiet(&mut terrain, 300);
    assert!((center(&terrain, id)[1] - 23.0).abs() < 0.2, "{:?}", center(&terrain, id));
}

fn a_push_off_the_center_turns_a_piece<const N: usize>() {
    let mut terrain = yard::<N>([200, 200]).with_cell_size(0.5).unwrap();
    let id = prop(
        &mut terrain,
        Shape::cuboid(with_z::<N, _>([40, 50], 10), with_z::<N, _>([60, 52], 12)),
        MaterialId::STONE,
    );
    let mass = piece(&terrain, id).mass();
    terrain.push_debris_at(id, with_z::<N, _>([58, 51], 11), vector::<N>(0, 3.0 * mass)).unwrap();
    let bar = piece(&terrain, id);
    assert!((bar.velocity()[1] - 3.0).abs() < 1e-9);
    assert!((bar.spin()[2] - 3.0 * 8.0 / ((400.0 + 4.0) / 12.0)).abs() < 1e-9, "{:?}", bar.spin());
}

fn a_lift_carries_what_lies_on_it_up_and_down<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([120, 120], |_| 4.0);
    let lift = prop(&mut terrain, block([10, 4], [50, 6], 30), MaterialId::WOOD);
    let cargo = prop(&mut terrain, block([25, 6], [35, 16], 10), MaterialId::STONE);
    terrain.drive_debris(lift, Path::new()).unwrap();
    run_until_quiet(&mut terrain, 100);
    let path = Path::new().move_by(vector::<N>(0, 60), 3).wait(2).move_by(vector::<N>(30, -20), 3);
    terrain.drive_debris(lift, path).unwrap();
    run(&mut terrain, 299);
    assert!(piece(&terrain, cargo).is_asleep() && (center(&terrain, cargo)[1] - 71.0).abs() < 0.2);
    run_until_quiet(&mut terrain, 300);
    assert_eq!(center(&terrain, lift)[..2], [60.0, 45.0]);
    let at = center(&terrain, cargo);
    assert!((at[0] - 60.0).abs() < 2.0 && (at[1] - 51.0).abs() < 0.2, "{at:?}");
    terrain.release_debris(lift).unwrap();
    run_until_quiet(&mut terrain, 300);
    assert!((center(&terrain, cargo)[1] - 11.0).abs() < 0.3);
}

fn a_door_swings_on_its_hinge_and_pushes_a_crate<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([160, 80], |_| 4.0);
    let door = prop(&mut terrain, block([40, 5], [42, 45], 30), MaterialId::WOOD);
    let cargo = prop(&mut terrain, block([44, 4], [54, 14], 10), MaterialId::STONE);
    let swing = Path::new().turn_about(point::<N>(41, 45), [0, 0, 1], std::f64::consts::FRAC_PI_2, 2);
    terrain.drive_debris(door, swing).unwrap();
    run_until_quiet(&mut terrain, 400);
    let at = center(&terrain, door);
    assert!((at[0] - 61.0).abs() < 1e-9 && (at[1] - 45.0).abs() < 1e-9, "{at:?}");
    assert!(center(&terrain, cargo)[0] > 64.0);
}
