//! The head of a save. Format 1 has one list of fields, and format 2 has each under the subsystem that owns it.

use ciborium::Value;
use serde::{Deserialize, Serialize};

use super::loose::{ParticleV2, PieceV2};
use super::to_cbor;

/// A [`Value`] is the same in both formats.
#[derive(Deserialize)]
struct HeadV1<const N: usize> {
    dimensions: Value,
    ticks: u64,
    generator: Value,
    materials: Value,
    reactions: Value,
    region: Value,
    origin: Value,
    cell_size: Value,
    settings: Value,
    anchors: Value,
    growth: Value,
    flow_steps: Value,
    #[serde(default)]
    flow_sleeps: bool,
    #[serde(default)]
    flow_stirs: bool,
    #[serde(default)]
    flow_alarm: Option<AlarmV1>,
    viewers: Value,
    queue: Value,
    next_debris: u64,
    pieces: Vec<PieceV2<N>>,
    grains: Vec<ParticleV2<N>>,
    blasts: Value,
    wounds: Vec<CutV1>,
    parked: Vec<CutV1>,
    doubts: Value,
    ledger: [Value; 5],
    world_seed: Value,
    loaded: Value,
    visited: Value,
    #[serde(default)]
    follows: bool,
    stored: Value,
}

#[derive(Deserialize)]
struct AlarmV1 {
    restless: Value,
    touched: Value,
}

#[derive(Deserialize)]
struct CutV1 {
    chunk: Value,
    cells: Value,
    anchors: Value,
}

#[derive(Serialize)]
struct HeadV2<const N: usize> {
    dimensions: Value,
    ticks: u64,
    generator: Value,
    stored: Value,
    state: StateV2<N>,
}

#[derive(Serialize)]
struct StateV2<const N: usize> {
    ticks: u64,
    setup: Value,
    growth: Value,
    store: Value,
    frontier: Value,
    queue: Value,
    flow: Value,
    debris: DebrisV2<N>,
    dust: DustV2<N>,
    viewers: Value,
    extent: Value,
}

#[derive(Serialize)]
struct DebrisV2<const N: usize> {
    pieces: Vec<PieceV2<N>>,
    next_id: u64,
    blasts: Value,
}

/// There may be too many particles to make a [`Value`] of each.
#[derive(Serialize)]
struct DustV2<const N: usize> {
    particles: Vec<ParticleV2<N>>,
}

/// The CBOR of format 2. The error says what is wrong with the head.
pub(crate) fn upgrade_head<const N: usize>(cbor: &[u8]) -> Result<Vec<u8>, String> {
    let old: HeadV1<N> = ciborium::from_reader(cbor).map_err(|cause| cause.to_string())?;

    let space = map([("origin", old.origin), ("cell_size", old.cell_size)]);
    let [start, added, removed, loaded, unloaded] = old.ledger;
    let accounts =
        map([("start", start), ("added", added), ("removed", removed), ("loaded", loaded), ("unloaded", unloaded)]);
    let materials = map([("definitions", old.materials), ("reactions", old.reactions)]);
    let store =
        map([("region", old.region), ("materials", materials), ("cuts", cuts(old.wounds)), ("accounts", accounts)]);

    let awake = match old.flow_alarm {
        Some(alarm) => map([("active", alarm.restless), ("touched", alarm.touched)]),
        None if old.flow_sleeps => map([("active", Value::Array(Vec::new())), ("touched", Value::Array(Vec::new()))]),
        None => Value::Null,
    };
    let flow =
        map([("state", map([("steps", old.flow_steps)])), ("is_flowing", old.flow_stirs.into()), ("awake", awake)]);

    let residents = map([("seed", old.world_seed), ("loaded", old.loaded)]);
    let extent = if old.generator.is_null() {
        "Bounded".into()
    } else if old.follows {
        map([("Replicated", residents)])
    } else {
        map([("Streamed", map([("residents", residents), ("visited", old.visited)]))])
    };

    let state = StateV2 {
        ticks: old.ticks,
        setup: map([("space", space), ("settings", old.settings), ("anchors", old.anchors)]),
        growth: old.growth,
        store,
        frontier: map([("deferred_cuts", cuts(old.parked)), ("pending_groups", old.doubts)]),
        queue: old.queue,
        flow,
        debris: DebrisV2 { pieces: old.pieces, next_id: old.next_debris, blasts: old.blasts },
        dust: DustV2 { particles: old.grains },
        viewers: old.viewers,
        extent,
    };
    let (dimensions, generator, stored) = (old.dimensions, old.generator, old.stored);
    Ok(to_cbor(&HeadV2 { dimensions, ticks: old.ticks, generator, stored, state }))
}

fn cuts(old: Vec<CutV1>) -> Value {
    let pair = |cut: CutV1| Value::Array(vec![cut.chunk, map([("cells", cut.cells), ("anchors", cut.anchors)])]);
    Value::Array(old.into_iter().map(pair).collect())
}

fn map<const COUNT: usize>(fields: [(&str, Value); COUNT]) -> Value {
    Value::Map(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}
