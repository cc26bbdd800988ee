//! Snapshots, undo, the log of commands, and followers.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use landslip::prelude::*;
use landslip::replica::{Correction, Corrector};
use landslip::save::{History, Opener};
use landslip::{ChunkPos, Command, Edit, Viewer};
use landslip_testing::seeds;

use crate::scenes::*;
use crate::state::{lively, random_command};

in_both_dimensions!(
    rolling_back_eight_ticks_on_every_tick_gives_the_hash_of_a_straight_run,
    a_cursor_sees_a_restore_as_exactly_what_differs,
    a_snapshot_can_be_restored_into_any_terrain,
    the_kept_hash_equals_one_taken_afresh,
    undo_and_redo_walk_through_every_step,
    a_paste_puts_a_copy_anywhere_with_its_air,
    the_log_replays_to_the_same_state,
    a_follower_equals_its_leader_where_it_looks,
    a_damaged_correction_is_refused_and_changes_nothing,
    an_edits_region_holds_all_that_it_changes,
);

/// A growing world, loaded around the origin, and where things happen in it.
fn world<const N: usize>(seed: u64) -> (Terrain<N>, Region<N>) {
    let (mut terrain, reach) =
        (Terrain::infinite(Archipelago::default(), seed).unwrap(), if N == 2 { 160 } else { 36 });
    let mut growth = terrain.growth().clone();
    growth.speed = 600.0;
    terrain.set_growth(growth).unwrap();
    terrain.set_viewer(ViewerId(9), [0; N], reach).unwrap();
    terrain.load_in_view();
    (terrain, Region::new(at(-reach, -10, -8), at(reach, 40, 8)))
}

fn rolling_back_eight_ticks_on_every_tick_gives_the_hash_of_a_straight_run<const N: usize>() {
    for seed in seeds(4) {
        let mut rng = Rng::with_seed(seed);
        let bounded = lively::<N>(&mut rng);
        let (mut straight, region) = if seed == 0 { world(seed) } else { (bounded.clone(), bounded.region()) };
        let (mut rolled, mut past) = (straight.clone(), VecDeque::new());
        for tick in 0..60 {
            let command = random_command(&straight, region, &mut rng);
            _ = straight.apply(&command);
            straight.tick();

            // What is rolled back was a wrong guess.
            past.push_back((rolled.snapshot(), command));
            _ = rolled.apply(&random_command(&rolled, region, &mut rng));
            rolled.tick();
            past.drain(..past.len().saturating_sub(8));
            rolled.restore(&past[0].0);
            for (snapshot, command) in &mut past {
                *snapshot = rolled.snapshot();
                _ = rolled.apply(command);
                rolled.tick();
            }
            assert_eq!(rolled.state_hash(), straight.state_hash(), "seed {seed}, tick {tick}");
            assert_eq!((rolled.ledger(), rolled.events().len()), (straight.ledger(), straight.events().len()));
        }
    }
}

fn a_cursor_sees_a_restore_as_exactly_what_differs<const N: usize>() {
    for seed in seeds(10) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = lively::<N>(&mut rng);
        let (mut cursor, mut seen, mut snapshots) =
            (terrain.watch(), BTreeMap::new(), vec![(terrain.snapshot(), terrain.clone())]);
        for _ in 0..30 {
            _ = terrain.apply(&random_command(&terrain, terrain.region(), &mut rng));
            terrain.tick();
            snapshots.push((terrain.snapshot(), terrain.clone()));
            let (snapshot, copy) = &snapshots[rng.usize(..snapshots.len())];
            terrain.restore(snapshot);
            assert!(terrain.grid() == copy.grid() && snapshot.tick_count() == copy.tick_count());
            for cell in cursor.changes(&terrain).iter().flat_map(|change| change.cells()) {
                assert_ne!(seen.insert(cell, terrain.cell(cell)).unwrap_or_default(), terrain.cell(cell));
            }
            seen.retain(|_, contents: &mut Cell| !contents.is_air());
            assert_eq!(seen, terrain.grid().iter().collect());
        }
    }
}

fn a_snapshot_can_be_restored_into_any_terrain<const N: usize>() {
    let mut terrains = [world::<N>(1).0, lively(&mut Rng::with_seed(1)), world(2).0, stage(9, 9)];
    let mut host = stage::<N>(300, 300);
    for original in &mut terrains {
        host.restore(&original.snapshot());
        for terrain in [&mut host, original] {
            terrain.explode(Explosion::new([4; N], 9)).unwrap();
            (0..20).for_each(|_| terrain.tick());
        }
        assert_eq!(host.state_hash(), original.state_hash());
    }
}

fn the_kept_hash_equals_one_taken_afresh<const N: usize>() {
    let (mut rng, edge) = (Rng::with_seed(1), ChunkPos::<N>::EDGE);
    let mut terrain = built::<N>(40 * edge, 3 * edge, &[[0, 0, 40 * edge, 2 * edge]]);
    for step in 0..60 {
        // Some steps touch more chunks than the journal remembers.
        for _ in 0..if step % 20 == 9 { 900 } else { 2 } {
            terrain
                .fill(random_solid(&mut rng, terrain.region(), edge / 2).shape(), [STONE, MaterialId::AIR][step % 2])
                .unwrap();
        }
        assert_eq!(terrain.state_hash(), terrain.clone().state_hash(), "step {step}");
    }
}

fn undo_and_redo_walk_through_every_step<const N: usize>() {
    let (mut terrain, mut history, mut hashes) = (stage::<N>(64, 64), History::new(3), Vec::new());
    for x in 0..5 {
        hashes.push(terrain.state_hash());
        history.checkpoint(&mut terrain);
        terrain.set_cell(at(x, 0, 0), STONE).unwrap();
    }
    hashes.push(terrain.state_hash());
    let undone = Vec::from_iter(std::iter::from_fn(|| history.undo(&mut terrain).then(|| terrain.state_hash())));
    assert_eq!((undone, history.redo_count()), (vec![hashes[4], hashes[3], hashes[2]], 3));
    assert!(history.redo(&mut terrain) && terrain.state_hash() == hashes[3]);
    history.checkpoint(&mut terrain);
    assert!(!history.redo(&mut terrain) && history.undo_count() == 2);
}

fn a_paste_puts_a_copy_anywhere_with_its_air<const N: usize>() {
    for seed in seeds(10) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = jumble::<N>(&mut rng);
        let [from, to] = [(); 2].map(|()| random_point(&mut rng, terrain.region()).map(|part| part as i32));
        let (copied, before) =
            (terrain.copy_cells(Region::new(from, from.map(|part| part + 9))).unwrap(), terrain.clone());
        terrain.paste_cells(&copied, to).unwrap();
        for cell in terrain.region().cells() {
            let source = std::array::from_fn(|axis| cell[axis] - to[axis] + from[axis]);
            assert_eq!(terrain.cell(cell), before.cell(if copied.region().contains(source) { source } else { cell }));
        }
    }
}

fn the_log_replays_to_the_same_state<const N: usize>() {
    let mut rng = Rng::with_seed(4);
    let mut terrain = lively::<N>(&mut rng);
    let mut replica = terrain.clone();
    terrain.keep_log(true);
    for _ in 0..100 {
        _ = terrain.apply(&random_command(&terrain, terrain.region(), &mut rng));
        terrain.tick();
    }
    for (tick, command) in terrain.take_log() {
        (replica.tick_count()..tick).for_each(|_| replica.tick());
        let landslip::replica::Logged::Command(command) = command else { panic!("{command:?}") };
        replica.apply(&command).unwrap();
    }
    (replica.tick_count()..100).for_each(|_| replica.tick());
    assert!(replica.state_hash() == terrain.state_hash() && terrain.take_log().is_empty());
}

/// Runs a leader and a follower that looks at a moving part of it, and shows `watch` each correction first.
fn follow<const N: usize>(seed: u64, ticks: i32, mut watch: impl FnMut(&mut Terrain<N>, &Correction)) {
    let (mut rng, (mut leader, region)) = (Rng::with_seed(seed), world::<N>(seed));
    let (mut follower, mut copy, mut corrector) = (leader.replica(), leader.replica(), Corrector::default());
    for tick in 0..ticks {
        let command = random_command(&leader, region, &mut rng);
        for terrain in [&mut leader, &mut follower, &mut copy] {
            _ = terrain.apply(&command);
            terrain.tick();
        }
        let viewer = Some(Viewer::new(at(region.min[0] + tick * region.size()[0] / ticks, 10, 0), 12));
        let correction = leader.correction_for(&follower, viewer).unwrap().unwrap();
        assert_eq!(corrector.correct(&leader, &mut copy, viewer), Ok(Some(correction.clone())), "tick {tick}");
        watch(&mut follower, &correction);
        follower.correct(correction).unwrap();

        let held = follower.loaded_chunks();
        assert!(!held.is_empty() && held.len() < leader.loaded_chunks().len() && follower.ledger().is_balanced());
        assert!(
            held.iter().all(|&chunk| follower.grid().copy(chunk.region()) == leader.grid().copy(chunk.region())),
            "tick {tick}"
        );
        let is_held = |point| held.contains(&ChunkPos::of_cell(leader.world_to_cell(point).unwrap()));
        assert!(
            follower
                .particles()
                .map(|it| it.position)
                .eq(leader.particles().map(|it| it.position).filter(|&it| is_held(it)))
        );
        for piece in leader.all_debris().filter(|piece| is_held(piece.pose().position)) {
            let copy = follower.debris(piece.id()).unwrap();
            assert!(copy.pose() == piece.pose() && copy.grid() == piece.grid() && copy.velocity() == piece.velocity());
        }
        assert!(leader.correction_for(&follower, viewer).unwrap().unwrap().is_empty());
        if tick % 30 == 0 {
            let opened = Opener::new().open(&follower.to_bytes()).unwrap().terrain;
            assert_eq!(std::mem::replace(&mut follower, opened).state_hash(), follower.state_hash());
        }
    }
    follower.configure(|settings| settings.gravity = 1.0).unwrap();
    assert_eq!(leader.correction_for(&follower, None), Ok(None));
}

fn a_follower_equals_its_leader_where_it_looks<const N: usize>() {
    let mut needless = 0;
    seeds(3).for_each(|seed| follow::<N>(seed, 120, |_, correction| needless += usize::from(correction.is_empty())));
    assert!(needless > 0);
}

fn a_damaged_correction_is_refused_and_changes_nothing<const N: usize>() {
    let (mut rng, mut refused) = (Rng::with_seed(1), 0);
    follow::<N>(7, 60, |follower, correction| {
        for _ in 0..8 {
            let mut bytes = postcard::to_allocvec(correction).unwrap();
            let place = rng.usize(..bytes.len().min(200));
            bytes[place] = rng.u8(..);
            let (Ok(damaged), mut copy) = (postcard::from_bytes(&bytes), follower.clone()) else { continue };
            if copy.apply(&Command::Correct(damaged)).is_err() {
                refused += 1;
                assert_eq!(copy.state_hash(), follower.state_hash());
            }
            copy.tick();
            assert!(copy.ledger().is_balanced());
        }
    });
    assert!(refused > 10, "{refused}");
}

fn an_edits_region_holds_all_that_it_changes<const N: usize>() {
    let mut rng = Rng::with_seed(2);
    for round in 0..60 {
        let mut terrain = jumble::<N>(&mut rng);
        let (point, stamp) = (
            random_point(&mut rng, terrain.region()),
            Stamp::new(terrain.copy_cells(Region::of_size([5; N])).unwrap()),
        );
        let edit = match round % 3 {
            0 => Edit::Explode(Explosion::new(point, 6)),
            1 => Edit::Fill(Shape::stamp_centered(stamp.scaled(2.5), point), MaterialId::LEAVES.into()),
            _ => Edit::Carve(random_solid(&mut rng, terrain.region(), 6).shape().into()),
        };
        let (region, mut cursor) = (terrain.edit_region(&edit).unwrap(), terrain.watch());
        drop(cursor.changes(&terrain));
        terrain.apply(&edit.into()).unwrap();
        assert!(cursor.changes(&terrain).iter().flat_map(|it| it.cells()).all(|cell| region.contains(cell)));
        assert!(region.size().iter().all(|&side| side < 40));
    }
}
