//! Compiles the bulk of the engine in this crate, for both dimensions.
//!
//! Generic code is otherwise compiled in each crate that calls it, which costs a game a minute, and with the game's
//! own optimization level. The compiler reuses what is compiled here for a function that is `#[inline(never)]`, so
//! each one that is listed has to be. The linker drops what a game does not call.

use std::hint::black_box;

use crate::operations::query;
use crate::readers::changes::{ChangeCursor, DebrisCursor};
use crate::readers::character::path::Pathfinder;
use crate::readers::character::{Character, Mob};
use crate::readers::light::LightMap;
use crate::readers::physics::PhysicsLink;
use crate::readers::save::{Opener, SaveCursor};
use crate::readers::stress::StressMap;
use crate::simulation::generate::{Archipelago, Generator};
use crate::terrain::Terrain;

#[expect(dead_code, reason = "a static is compiled even if nothing reads it")]
static BOTH: [fn(); 2] = [entry_points::<2>, entry_points::<3>];

fn entry_points<const N: usize>() {
    black_box([
        Terrain::<N>::from_grid as *const (),
        Terrain::<N>::apply as _,
        Terrain::<N>::run_edit as _,
        Terrain::<N>::run_tick as _,
        Terrain::<N>::is_quiet as _,
        Terrain::<N>::copy_cells as _,
        Terrain::<N>::flatten as _,
        Terrain::<N>::flatten_cells as _,
        Terrain::<N>::buoyancy as _,
        Terrain::<N>::survey as _,
        Terrain::<N>::find_unanchored as _,
        Terrain::<N>::snapshot as _,
        Terrain::<N>::restore as _,
        ChangeCursor::<N>::changes as _,
        DebrisCursor::<N>::changes as _,
        <Archipelago as Generator<N>>::generate as _,
        Character::<N>::run_step::<Terrain<N>> as _,
        LightMap::<N>::update as _,
        StressMap::<N>::update as _,
        StressMap::<N>::update_gradually as _,
        query::sweep::<N> as _,
        query::overlaps::<N> as _,
        query::count::<N> as _,
        query::smoothed_normal::<N> as _,
    ]);
    // A web page has to download its code, so there these are left to a crate that is compiled for size.
    if !cfg!(target_family = "wasm") {
        black_box([
            Terrain::<N>::state_hash as *const (),
            Terrain::<N>::to_bytes as _,
            Opener::<N>::open_records as _,
            SaveCursor::<N>::changes as _,
            Mob::<N>::run_step::<Terrain<N>> as _,
            Pathfinder::<N>::find_route as _,
            Pathfinder::<N>::is_spoiled_within as _,
            Pathfinder::<N>::list_moves as _,
            PhysicsLink::<N>::orders as _,
        ]);
    }
}
