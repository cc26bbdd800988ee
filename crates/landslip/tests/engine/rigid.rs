//! Rigid pieces, moved here by commands alone.

use std::collections::BTreeMap;

use fastrand::Rng;
use landslip::physics::BodyState;
use landslip::prelude::*;
use landslip::save::Opener;
use landslip::{Command, Grid, Side};
use landslip_testing::{seeds, share_of};

use crate::plain::distance;
use crate::scenes::*;
use crate::state::{lively, random_command};

in_both_dimensions!(
    a_piece_lands_at_any_angle_with_its_own_cells_joined_and_held,
    a_quarter_turn_lands_exactly,
    a_piece_lands_only_when_it_is_still_and_on_the_ground,
    a_hard_knock_shatters,
    a_turned_piece_is_carved_and_found_where_it_is,
    the_parts_of_a_spinning_piece_go_on_as_they_did,
    a_persistent_piece_outlasts_everything,
    a_piece_that_is_built_over_or_leaves_is_counted,
    a_bad_state_is_refused_and_changes_nothing,
    saves_and_stored_commands_hold_bodies,
);

fn rigid<const N: usize>() -> Terrain<N> {
    let mut terrain = falling(Terrain::bounded([64; N]).unwrap());
    terrain.configure(|settings| (settings.motion, settings.rest_time) = (Motion::Rigid, 0.04)).unwrap();
    terrain.fill(Shape::cuboid([0; N], at(64, 4, 64)), MaterialId::BEDROCK).unwrap();
    terrain
}

/// Each cell has a color of its own, which says where it was.
fn spawn<const N: usize>(terrain: &mut Terrain<N>, size: [i32; N], has: impl Fn([i32; N]) -> bool) -> DebrisId {
    let contents = |cell: [i32; N]| match has(cell) {
        true => {
            Cell::colored([STONE, MaterialId::WOOD][cell[0] as usize % 2], [0, 1, N - 1].map(|axis| cell[axis] as u8))
        }
        false => Cell::AIR,
    };
    let stamp = Stamp::new(Grid::from_fn(Region::of_size(size), contents).unwrap());
    terrain.spawn_debris(Shape::stamp(stamp, [20; N]), [0; N]).unwrap()[0]
}

fn turn<const N: usize>(state: &BodyState<N>, arm: [f64; N]) -> [f64; N] {
    let turned =
        glam::DQuat::from_array(state.rotation) * glam::dvec3(arm[0], arm[1], arm.get(2).copied().unwrap_or(0.0));
    std::array::from_fn(|axis| turned[axis])
}

/// Where the center of each of a piece's cells is, by its color.
fn places<const N: usize>(terrain: &Terrain<N>, id: DebrisId) -> BTreeMap<[u8; 3], [f64; N]> {
    let piece = terrain.debris(id).unwrap();
    let (pose, pivot, mut state) = (piece.pose(), piece.pivot_in_cells(), BodyState::at([0; N]));
    state.rotation = pose.quaternion();
    let placed = piece.grid().iter().map(|(cell, contents)| {
        let arm = turn(&state, std::array::from_fn(|axis| f64::from(cell[axis]) + 0.5 - pivot[axis]));
        (contents.color.unwrap(), std::array::from_fn(|axis| pose.position[axis] + arm[axis]))
    });
    placed.collect()
}

fn grounded<const N: usize>(position: [f64; N]) -> BodyState<N> {
    let mut state = BodyState::at(position);
    state.is_grounded = true;
    state
}

fn random_state<const N: usize>(rng: &mut Rng, position: [f64; N]) -> BodyState<N> {
    let mut state = grounded(position).with_angle(rng.f64() * 6.3);
    if N == 3 {
        state.rotation = glam::DQuat::from_array([(); 4].map(|()| rng.f64() - 0.5)).normalize().to_array();
    }
    state
}

/// Puts a piece down with its lowest cell on the floor.
fn put_down<const N: usize>(terrain: &mut Terrain<N>, id: DebrisId, mut state: BodyState<N>) {
    terrain.move_bodies([(id, state)]).unwrap();
    state.position[1] += 4.6 - places(terrain, id).values().map(|place| place[1]).fold(f64::MAX, f64::min);
    terrain.move_bodies([(id, state)]).unwrap();
}

fn a_piece_lands_at_any_angle_with_its_own_cells_joined_and_held<const N: usize>() {
    let mut rng = Rng::with_seed(1);
    let (mut strays, mut total) = (0, 0);
    for degrees in 0..360 {
        let mut terrain = rigid::<N>();
        let id = match degrees % 4 {
            0 => spawn(&mut terrain, at(20, 9, 5), |_| true),
            1 => spawn(&mut terrain, at(18, 18, 3), |cell| cell[0] < 3 || cell[1] < 3),
            2 => spawn(&mut terrain, at(22, 1, 1), |_| true),
            _ => spawn(&mut terrain, at(1 + degrees % 3, 1, 1), |_| true),
        };
        let position = [(); N].map(|()| 30.0 + rng.f64());
        let flat = grounded(position).with_angle(f64::from(degrees).to_radians());
        put_down(&mut terrain, id, if N == 2 { flat } else { random_state(&mut rng, position) });
        let (before, materials) = (places(&terrain, id), terrain.debris(id).unwrap().tally().clone());

        let events = settle(&mut terrain);
        assert!(matches!(&impacts(&events)[..], [impact] if impact.tally == materials && !impact.shattered));
        assert!(terrain.ledger().removed.is_empty() && terrain.find_unanchored().is_empty(), "{degrees}°");
        let after = terrain.grid().iter().filter_map(|(cell, it)| Some((it.color?, terrain.cell_center(cell))));
        let after: BTreeMap<_, _> = after.collect();
        assert!(after.keys().eq(before.keys()), "{degrees}°");
        if degrees % 4 < 2 {
            strays += after.iter().filter(|(color, place)| distance(**place, before[*color]) > 3.0).count();
            total += after.len();
        }
    }
    assert!(strays * 20 < total, "{strays} of {total} cells lie far from where they were");
}

fn a_quarter_turn_lands_exactly<const N: usize>() {
    let mut terrain = rigid::<N>();
    let id = spawn(&mut terrain, at(4, 30, 2), |_| true);
    terrain.move_bodies([(id, grounded(at(32.02, 5.97, 9.0)).with_angle(1.5713))]).unwrap();
    let before = places(&terrain, id);
    settle(&mut terrain);
    for (color, place) in before {
        assert_eq!(terrain.cell(terrain.world_to_cell(place).unwrap()).color, Some(color));
    }
}

fn a_piece_lands_only_when_it_is_still_and_on_the_ground<const N: usize>() {
    let mut terrain = rigid::<N>();
    terrain.configure(|settings| settings.rest_time = 0.5).unwrap();
    let [aloft, sliding] = [(); 2].map(|()| spawn(&mut terrain, [4; N], |_| true));
    for tick in 0..100 {
        terrain.move_bodies([(sliding, grounded(at(10.0 + f64::from(tick) / 20.0, 6.0, 9.0)))]).unwrap();
        terrain.tick();
        assert!(terrain.all_debris().len() == 2 && !terrain.is_quiet());
    }
    let ticks = (1..).find(|_| {
        terrain.tick();
        terrain.debris(sliding).is_none()
    });
    assert!(matches!(ticks, Some(25..=30)) && terrain.debris(aloft).is_some() && terrain.is_quiet(), "{ticks:?}");
}

fn a_hard_knock_shatters<const N: usize>() {
    for (landing, knock, shatters) in [
        (Landing::Auto, 149.0, false),
        (Landing::Auto, 151.0, true),
        (Landing::Settle, 999.0, false),
        (Landing::Shatter, 9.0, false),
    ] {
        let mut terrain = rigid::<N>();
        terrain.configure(|settings| settings.landing = landing).unwrap();
        let id = spawn(&mut terrain, [5; N], |_| true);
        let mut state = BodyState::at([30; N]).with_angle(0.7);
        state.knock = knock;
        terrain.move_bodies([(id, state)]).unwrap();
        terrain.tick();
        assert_eq!(terrain.particles().len(), if shatters { 5usize.pow(N as u32) } else { 0 });
        assert!(terrain.particles().all(|particle| distance(particle.position, [30.0; N]) < 6.0));
        assert!(terrain.ledger().is_balanced() && terrain.debris(id).is_none() == shatters);
    }
}

fn a_turned_piece_is_carved_and_found_where_it_is<const N: usize>() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let mut terrain = rigid::<N>();
        let id = spawn(&mut terrain, at(20, 8, 5), |_| true);
        terrain.move_bodies([(id, random_state(&mut rng, [33.3; N]))]).unwrap();
        let before = places(&terrain, id);
        let (bounds, scope) =
            (terrain.debris(id).unwrap().bounds(), MaterialFilter::NONE.with(STONE).with(MaterialId::WOOD));
        assert!(before.values().all(|it| (0..N).all(|axis| (bounds.min[axis]..bounds.max[axis]).contains(&it[axis]))));

        let (from, way) = (at(33.3, 60.0, 33.3), at(0.0, -40.0, 0.0));
        let ray = terrain.cast_ray(from, way, 99, scope.and_debris()).unwrap().unwrap();
        let color = terrain.debris(id).unwrap().grid().get(ray.cell).color.unwrap();
        assert!(
            distance(ray.point, before[&color]) < 0.87 && ray.normal[1] > 0.0 && (ray.point[0] - 33.3).abs() < 1e-9
        );
        let ball = terrain.sweep_ball(from, 2, way, scope.and_debris()).unwrap().unwrap();
        assert!((distance(ball.point, at(33.3, 60.0 - ball.distance, 33.3)) - 2.0).abs() < 1e-6);

        let solid = random_solid(&mut rng, Region::new([28; N], [38; N]), 5);
        let is_under = |place: [f64; N]| solid.holds(place);
        assert_eq!(
            terrain.overlaps(solid.shape(), scope.and_debris()).unwrap(),
            before.values().any(|&it| is_under(it))
        );
        terrain.carve(solid.shape()).unwrap();
        let after: BTreeMap<_, _> = terrain.all_debris().flat_map(|piece| places(&terrain, piece.id())).collect();
        assert!(after.keys().eq(before.iter().filter(|(_, place)| !is_under(**place)).map(|(color, _)| color)));
        assert!(
            after.iter().all(|(color, place)| distance(*place, before[color]) < 1e-9) && terrain.ledger().is_balanced()
        );
    }
}

fn the_parts_of_a_spinning_piece_go_on_as_they_did<const N: usize>() {
    let mut terrain = rigid::<N>();
    let id = spawn(&mut terrain, at(22, 2, 2), |_| true);
    let mut state = BodyState::at([30; N]).with_angle(std::f64::consts::FRAC_PI_2);
    (state.spin[2], state.velocity[1]) = (2.0, 5.0);
    terrain.move_bodies([(id, state)]).unwrap();
    terrain.carve(Shape::cuboid(at(0, 29, 0), at(64, 31, 64))).unwrap();
    let parts: Vec<_> = terrain.all_debris().map(|piece| piece.body().unwrap()).collect();
    for (part, side) in parts.iter().zip([-1.0, 1.0]) {
        assert!(distance(part.position, at(30.0, 30.0 + 6.0 * side, 30.0)) < 1e-9);
        assert!(distance(part.velocity, at(-12.0 * side, 5.0, 0.0)) < 1e-9 && (part.spin[2] - 2.0).abs() < 1e-9);
    }
    assert_eq!(parts.len(), 2);
}

fn a_persistent_piece_outlasts_everything<const N: usize>() {
    let mut terrain = rigid::<N>();
    change_material(&mut terrain, STONE, |stone| stone.fracture = Fracture::Chunks(2));
    terrain.configure(|it| (it.motion, it.landing, it.max_pieces) = (Motion::Fall, Landing::Shatter, 1)).unwrap();
    let door = Stamp::new(Grid::from_fn(Region::of_size(at(12, 4, 2)), |_| STONE).unwrap());
    let [id] = terrain.spawn_persistent(Shape::stamp(door, at(10, 4, 9))).unwrap()[..] else { panic!() };
    let mut state = terrain.debris(id).unwrap().body().unwrap();
    (state.knock, state.is_grounded) = (1e6, true);
    terrain.move_bodies([(id, state)]).unwrap();
    terrain.carve(Shape::cuboid(at(12, 4, 0), at(13, 9, 64))).unwrap();
    let events = settle(&mut terrain);
    assert!(matches!(&events[0], TerrainEvent::Split { parent, children, .. } if [*parent, children[0]] == [id; 2]));

    let piece = terrain.debris(id).unwrap();
    assert!(piece.is_persistent() && terrain.all_debris().len() == 1 && terrain.particles().len() == 0);
    assert_eq!((piece.grid().region().size()[0], piece.body().unwrap().position), (9, state.position));
    terrain.set_persistent(id, false).unwrap();
    assert_eq!(impacts(&settle(&mut terrain))[0].debris, id);
}

fn a_piece_that_is_built_over_or_leaves_is_counted<const N: usize>() {
    let mut terrain = rigid::<N>();
    let [buried, gone, high] = [(); 3].map(|()| spawn(&mut terrain, [4; N], |_| true));
    terrain
        .move_bodies([
            (buried, grounded([22.0; N])),
            (gone, BodyState::at(at(-9, 30, 30))),
            (high, BodyState::at(at(30, 99, 30))),
        ])
        .unwrap();
    terrain.deposit(Shape::cuboid([15; N], [30; N]), MaterialId::DIRT).unwrap();
    let events = settle(&mut terrain);
    assert!(
        events
            .iter()
            .any(|it| matches!(it, TerrainEvent::Left { side: Side::Left, debris, .. } if *debris == Some(gone)))
    );
    assert!(impacts(&events)[0].debris == buried && terrain.debris(high).is_some());
    assert_eq!(terrain.ledger().removed.total(), 2 * 4u64.pow(N as u32));
}

fn a_bad_state_is_refused_and_changes_nothing<const N: usize>() {
    let mut terrain = rigid::<N>();
    let id = spawn(&mut terrain, [4; N], |_| true);
    let (hash, good) = (terrain.state_hash(), BodyState::at([9; N]));
    let mistakes: [(fn(&mut BodyState<N>), _); 6] = [
        (|it| it.position[0] = f64::NAN, "position is NaN"),
        (|it| it.rotation = [0.0; 4], "rotation is 0.0"),
        (|it| it.rotation[3] = f64::INFINITY, "rotation is inf"),
        (|it| it.velocity[1] = f64::INFINITY, "velocity is inf"),
        (|it| it.spin[2] = f64::NAN, "spin is NaN"),
        (|it| it.knock = -1.0, "knock is -1.0"),
    ];
    for (spoil, message) in mistakes {
        let mut bad = good;
        spoil(&mut bad);
        let error = terrain.move_bodies([(id, good), (id, bad)]).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(terrain.move_bodies([(id, good), (DebrisId::from_bits(9), good)]).is_err());
    assert_eq!(terrain.state_hash(), hash);
}

fn saves_and_stored_commands_hold_bodies<const N: usize>() {
    let mut landed = 0;
    for seed in seeds(8) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = lively::<N>(&mut rng);
        terrain.configure(|settings| (settings.motion, settings.rest_time) = (Motion::Rigid, 0.1)).unwrap();
        let mut replica = terrain.clone();
        for tick in 0..60 {
            let mut commands = vec![random_command(&terrain, terrain.region(), &mut rng)];
            if let Some(id) = terrain.all_debris().map(|piece| piece.id()).nth(rng.usize(..3)) {
                let position = random_point(&mut rng, terrain.region());
                let mut state = random_state(&mut rng, position);
                (state.spin[2], state.knock) = (rng.f64(), 170.0 * rng.f64());
                commands.extend([
                    Command::MoveBodies(vec![(id, state)]),
                    Command::SetPersistent { debris: id, persistent: rng.u8(..5) == 0 },
                ]);
            }
            for command in commands {
                let stored = postcard::from_bytes(&postcard::to_allocvec(&command).unwrap()).unwrap();
                assert_eq!(terrain.apply(&command).is_ok(), replica.apply(&stored).is_ok());
            }
            if tick % 10 == 0 {
                replica = Opener::new().open(&replica.to_bytes()).unwrap().terrain;
            }
            terrain.tick();
            replica.tick();
            landed += impacts(terrain.events()).len();
            assert!(terrain.ledger().is_balanced(), "seed {seed}, tick {tick}");
            assert_eq!(terrain.state_hash(), replica.state_hash(), "seed {seed}, tick {tick}");
        }
    }
    assert!(landed > share_of(20), "{landed}");
}
