//! Sequences of commands and other calls. A copy gets them too, and is saved and loaded as it goes.

use std::array::from_fn;

use fastrand::Rng;
use landslip::save::History;
use landslip::{Error, Region, Terrain};

use crate::case::{Case, Dice, log};
use crate::{check, make, mutate};

pub fn run<const N: usize>(case: &mut Case) {
    let mut terrain = make::terrain::<N>(&mut case.rng);
    let (mut copy, mut history, mut snapshots) = (terrain.clone(), History::new(2), Vec::new());
    let mut cursor = terrain.watch();
    for _ in 0..60 {
        let before = (terrain.state_hash(), terrain.ledger());
        let mut outcome = None;
        match case.rng.u8(..32) {
            0..=9 => check::tick_both(&mut terrain, &mut copy),
            10 | 11 => copy = check::reopened(&terrain),
            12 => {
                history.checkpoint(&mut terrain);
                snapshots.push((terrain.snapshot(), before.0));
            }
            13 => {
                let Some((snapshot, hash)) = case.rng.choice(&snapshots) else { continue };
                log("restore");
                terrain.restore(snapshot);
                copy.restore(snapshot);
                assert_eq!([terrain.state_hash(), copy.state_hash()], [*hash; 2], "a snapshot has another hash");
            }
            14 => {
                log("undo or redo");
                _ = history.undo(&mut terrain) || history.redo(&mut terrain);
                copy = check::reopened(&terrain);
            }
            15 => {
                drop(cursor.changes(&terrain));
                check::look_at(&mut case.rng, &terrain);
            }
            16 | 17 => outcome = Some(other_call(&mut case.rng, &mut terrain, &mut copy)),
            _ => {
                let command = make::wild_command(&mut case.rng, &terrain);
                _ = copy.apply(&command);
                outcome = Some(terrain.apply(&command).map(drop));
            }
        }
        if outcome.is_some_and(|outcome| case.count(outcome).is_none()) {
            assert!(before == (terrain.state_hash(), terrain.ledger()), "a refused call has changed the terrain");
        }
    }
    check::usable(&mut case.rng, terrain);
}

/// The calls that do more than pass a command on.
fn other_call<const N: usize>(rng: &mut Rng, terrain: &mut Terrain<N>, copy: &mut Terrain<N>) -> Result<(), Error> {
    let (near, material) = (make::cell(rng, terrain), make::material(rng, terrain));
    let cell: [i32; N] = from_fn(|axis| if rng.one_in(4) { mutate::integer(rng) as i32 } else { near[axis] });
    let (call, seconds) = (rng.u8(..3), mutate::float(rng));
    log(format!("call {call}, with {cell:?} or {seconds:?}"));
    match call {
        0 => terrain.set_cell(cell, material).and(copy.set_cell(cell, material)).map(drop),
        // The time that is left over is not saved, so the copy is told the ticks.
        1 if terrain.settings().max_catch_up <= 8 => {
            terrain.advance(seconds).map(|ticks| (0..ticks).for_each(|_| copy.tick()))
        }
        _ => {
            let cells = terrain.copy_cells(Region::of_cell(near).grown(3))?;
            terrain.paste_cells(&cells, cell).and(copy.paste_cells(&cells, cell)).map(drop)
        }
    }
}
