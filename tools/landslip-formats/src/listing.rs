//! What a terrain holds, as a game can see it. It has no hash of the engine's, since a release may change those.

use landslip::prelude::*;
use landslip::{ChunkPos, DebrisPiece, Grid, Particle};
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::Xxh3;

use crate::Result;

/// `area` has all the cells that matter, loaded or not.
pub fn of<const N: usize>(terrain: &Terrain<N>, area: Region<N>) -> Result<Value> {
    let materials = terrain.materials().iter().map(|(id, material)| (id.to_bits().to_string(), json!(material)));
    let ledger = terrain.ledger();
    let mut loaded = terrain.clone();
    // Events are not saved.
    loaded.clear_events();
    loaded.load_cells(area)?;
    Ok(json!({
        "ticks": terrain.tick_count(),
        "region": terrain.region(),
        "origin": terrain.origin()[..],
        "cell_size": terrain.cell_size(),
        "generator": terrain.generator(),
        "world_seed": terrain.world_seed(),
        "is_follower": terrain.is_follower(),
        "materials": Map::from_iter(materials),
        "reactions": terrain.materials().reactions(),
        "settings": terrain.settings(),
        "anchors": terrain.anchors(),
        "growth": terrain.growth(),
        "viewers": Vec::from_iter(terrain.viewers()),
        "weight": terrain.weight(crate::worlds::LORRY),
        "ledger": {
            "start": ledger.start,
            "added": ledger.added,
            "removed": ledger.removed,
            "loaded": ledger.loaded,
            "unloaded": ledger.unloaded,
        },
        "loaded": terrain.loaded_chunks(),
        "chunks": area.chunks().map(|chunk| chunk_of(&loaded, chunk)).collect::<Result<Vec<_>>>()?,
        "pieces": Vec::from_iter(terrain.all_debris().map(piece)),
        "pieces_once_loaded": Vec::from_iter(loaded.all_debris().map(piece)),
        "dust": Vec::from_iter(terrain.particles().map(particle)),
        "queued_edits": terrain.queued_edit_count(),
        "waiting": what_waits(loaded),
    }))
}

fn chunk_of<const N: usize>(terrain: &Terrain<N>, chunk: ChunkPos<N>) -> Result<Value> {
    let grid = terrain.copy_cells(chunk.region())?;
    Ok(json!({ "at": chunk, "cells": cells(&grid), "data": terrain.chunk_data(chunk).ok() }))
}

/// The count of each material, and a checksum of each cell's place and contents.
fn cells<const N: usize>(grid: &Grid<N>) -> Value {
    let mut checksum = 0u64;
    for (cell, Cell { material, color, tag, damage, object, .. }) in grid.iter() {
        let mut hasher = Xxh3::new();
        for coordinate in cell {
            hasher.update(&coordinate.to_le_bytes());
        }
        hasher.update(&material.to_bits().to_le_bytes());
        hasher.update(color.as_slice().as_flattened());
        if (tag, damage, object) != (0, 0, 0) {
            hasher.update([tag, damage.into(), object.into()].map(u32::to_le_bytes).as_flattened());
        }
        // A sum is the same in whatever order the cells come.
        checksum = checksum.wrapping_add(hasher.digest());
    }
    json!({ "tally": grid.tally(), "checksum": checksum })
}

fn piece<const N: usize>(piece: DebrisPiece<N>) -> Value {
    let pose = piece.latest_pose();
    json!({
        "id": piece.id(),
        "cells": cells(piece.grid()),
        "position": pose.position[..],
        "rotation": pose.quaternion(),
        "velocity": piece.velocity()[..],
        "body": piece.body(),
        "is_persistent": piece.is_persistent(),
        "spin": piece.spin(),
        "is_asleep": piece.is_asleep(),
        "is_driven": piece.is_driven(),
    })
}

fn particle<const N: usize>(particle: Particle<N>) -> Value {
    json!({ "position": particle.position[..], "velocity": particle.velocity[..], "contents": particle.contents })
}

/// No call shows a queued edit, a cut that waits or a chunk that was once visited. The next tick's events do.
fn what_waits<const N: usize>(mut terrain: Terrain<N>) -> Value {
    let (mut edits, mut islands, mut first_visits) = (Vec::new(), Vec::new(), Vec::new());
    terrain.tick();
    for event in terrain.events() {
        match event {
            TerrainEvent::EditDone { edit, outcome, .. } => {
                let outcome = outcome.as_ref().ok().map(|it| json!({ "removed": it.removed, "added": it.added }));
                edits.push(json!({ "id": edit, "outcome": outcome }));
            }
            TerrainEvent::Detached(island) => islands.push(json!({ "region": island.region, "tally": island.tally })),
            TerrainEvent::ChunkGenerated { chunk, .. } => first_visits.push(*chunk),
            _ => {}
        }
    }
    first_visits.sort();
    // No count shows a change of color.
    let edited_cells = (!edits.is_empty()).then(|| cells(terrain.grid()));
    json!({ "edits": edits, "edited_cells": edited_cells, "islands": islands, "first_visits": first_visits })
}
