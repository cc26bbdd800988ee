//! What has happened, as objects with a `type`.

use landslip::{Island, Materials, Struck, TerrainEvent};
use wasm_bindgen::JsValue;

use crate::output::{ToJs, object, variant};

impl<const N: usize> ToJs for Island<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials; type: "detached", cells: self.tally, bounds: self.bounds, pieces: self.debris)
    }
}

impl<const N: usize> ToJs for Struck<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials;
            type: "struck", point: self.point, direction: self.direction, energy: self.energy, striker: self.striker,
            target: self.target, materials: self.materials, broken: self.broken, speedKept: self.speed_kept,
        )
    }
}

/// `None` for an event of something that the package does not offer.
pub fn describe<const N: usize>(event: &TerrainEvent<N>, materials: &Materials) -> Option<JsValue> {
    use TerrainEvent::*;
    macro_rules! event {
        ($name:literal, $($key:ident: $value:expr),*) => { object!(materials; type: $name, $($key: $value),*) };
    }
    Some(match event {
        Detached(island) => island.to_js(materials),
        Struck(blow) => blow.to_js(materials),
        Impact(it) => {
            event!("impact", piece: it.debris, point: it.point, speed: it.speed, mass: it.mass, cells: it.tally, shattered: it.shattered)
        }
        Slept { debris, .. } => event!("slept", piece: *debris),
        Woke { debris, .. } => event!("woke", piece: *debris),
        Rejoined { debris, .. } => event!("rejoined", piece: *debris),
        Culled { debris, .. } => event!("culled", piece: *debris),
        Split { parent, children, .. } => event!("split", piece: *parent, children: *children),
        Left { side, debris, tally, .. } => event!("left", side: variant(side), piece: *debris, cells: *tally),
        Crushed { reason, tally, .. } => event!("crushed", reason: variant(reason), cells: *tally),
        TagRemoved { cell, contents, .. } => {
            event!("tagRemoved", cell: *cell, material: contents.material, tag: contents.tag)
        }
        Strained { point, stress, .. } => event!("strained", point: *point, stress: *stress),
        GaveWay { point, stress, crushed, tally, .. } => {
            event!("gaveWay", point: *point, stress: *stress, crushed: *crushed, cells: *tally)
        }
        Reacted { reaction, count, center, .. } => {
            event!("reacted", between: reaction.between, into: reaction.into, count: *count, center: *center)
        }
        Exploded { explosion, removed, .. } => {
            event!("exploded", center: explosion.center, radius: explosion.radius, cells: *removed)
        }
        ChunkGenerated { chunk, .. } => event!("chunkGenerated", chunk: *chunk),
        ChunkLoaded { chunk, .. } => event!("chunkLoaded", chunk: *chunk),
        ChunkUnloaded { chunk, .. } => event!("chunkUnloaded", chunk: *chunk),
        BadChunk { chunk, error, .. } => event!("badChunk", chunk: *chunk, message: error.to_string()),
        _ => return None,
    })
}
