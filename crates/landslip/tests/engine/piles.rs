//! Piles that are large enough for their still parts to doze. Dozing must not show.

use landslip::prelude::*;
use landslip::save::Opener;

use crate::yard::*;

in_both_dimensions!(
    a_wall_falls_at_once_when_its_lowest_row_or_its_ground_goes,
    a_ball_goes_through_a_wall_that_has_stood_as_through_a_new_one,
    a_deep_stack_that_lands_is_not_squashed,
    a_pile_that_dozes_goes_on_the_same_from_a_save,
);

const GROUND: i32 = 30;

/// Eight rows of loose bricks in bond, lowest first, which never sleep.
fn wall<const N: usize>() -> (Terrain<N>, Vec<Vec<DebrisId>>) {
    let mut terrain = unbreakable_ground::<N>([400, 120], |_| GROUND.into());
    terrain.configure(|settings| settings.rest_time = 1000.0).unwrap();
    let mut brick = |left: i32, bottom: i32| {
        prop(&mut terrain, block([left, bottom], [left + 10, bottom + 6], 8), MaterialId::WOOD)
    };
    let row =
        |row: i32| Vec::from_iter((0..8).map(|number| brick(100 + 10 * number + 3 * (row % 2), GROUND + 6 * row)));
    let rows = Vec::from_iter((0..8).map(row));
    (terrain, rows)
}

fn a_wall_falls_at_once_when_its_lowest_row_or_its_ground_goes<const N: usize>() {
    for (is_ground_cut, wait) in [(false, 35), (false, 44), (true, 35), (true, 44)] {
        let (mut terrain, rows) = wall::<N>();
        run(&mut terrain, wait);
        let (top, gravity) = (rows[7][4], terrain.settings().gravity);
        let height = center(&terrain, top)[1];
        if is_ground_cut {
            terrain.carve(block([80, 5], [210, GROUND], DEPTH)).unwrap();
        } else {
            for &brick in &rows[0] {
                terrain.remove_debris(brick).unwrap();
            }
        }
        run(&mut terrain, 9);
        let (fall, free_fall) = (height - center(&terrain, top)[1], 0.5 * gravity * (9.0 / 60.0_f64).powi(2));
        assert!(fall > 0.7 * free_fall, "it fell {fall} of {free_fall}, with a cut {is_ground_cut} at {wait}");
    }
}

fn a_ball_goes_through_a_wall_that_has_stood_as_through_a_new_one<const N: usize>() {
    let speed_left = |wait: u32| {
        let (mut terrain, _) = wall::<N>();
        run(&mut terrain, wait);
        let shape = Shape::ball(point::<N>(91, GROUND + 36), 7);
        let ball = terrain.spawn_prop(shape, MaterialId::STEEL, vector::<N>(180, 0)).unwrap()[0];
        run(&mut terrain, 5);
        piece(&terrain, ball).velocity()[0]
    };
    let (in_new, in_old) = (speed_left(0), speed_left(40));
    assert!((30.0..170.0).contains(&in_new), "{in_new}");
    assert!((in_old / in_new - 1.0).abs() < 0.15, "{in_old} against {in_new}");
}

fn a_deep_stack_that_lands_is_not_squashed<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([60, 500], |_| 4.0);
    let slab = |number: i32| block([10, 8 + 6 * number], [50, 12 + 6 * number], 40);
    let slabs = Vec::from_iter((0..70).map(|number| prop(&mut terrain, slab(number), MaterialId::STONE)));
    run_until_quiet(&mut terrain, 600);
    let height = center(&terrain, slabs[69])[1] + 2.0 - 4.0;
    // The pieces of a pile overlap by a fifth of a cell on purpose, and a hard landing may leave as much again.
    assert!((0.9..1.001).contains(&(height / 280.0)), "it is {height} high");
}

fn a_pile_that_dozes_goes_on_the_same_from_a_save<const N: usize>() {
    let (mut terrain, _) = wall::<N>();
    terrain.spawn_prop(Shape::ball(point::<N>(110, GROUND + 54), 4), MaterialId::WOOD, vector::<N>(25, 0)).unwrap();
    for _ in 0..6 {
        run(&mut terrain, 7);
        let mut opened: Terrain<N> = Opener::new().open(&terrain.to_bytes()).unwrap().terrain;
        run(&mut terrain, 10);
        run(&mut opened, 10);
        assert_eq!(opened.state_hash(), terrain.state_hash());
    }
}
