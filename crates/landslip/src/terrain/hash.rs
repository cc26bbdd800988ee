//! The state hash.

use std::sync::LazyLock;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::Terrain;
use crate::base::random::Random;
use crate::data::grid::{Bits, Chunk, ChunkPos, Cuts, sorted_keys};
use crate::simulation::debris::Piece;

/// The state in a form that is the same on every platform.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn add(&mut self, value: &impl Serialize) {
        // Writing to a vector cannot fail.
        self.0 = postcard::to_extend(value, std::mem::take(&mut self.0)).unwrap_or_default();
    }

    /// Adding zero turns a negative zero, whose sign depends on the platform, into a positive one.
    fn add_floats(&mut self, values: &[f64]) {
        self.0.extend(values.iter().flat_map(|value| (value + 0.0).to_le_bytes()));
    }

    fn add_bits(&mut self, bits: &Bits) {
        self.add(&bits.band().nonzero().collect::<Vec<_>>());
    }

    fn add_cuts<const N: usize>(&mut self, cuts: &Cuts<N>) {
        self.add(&cuts.len());
        for chunk in sorted_keys(cuts) {
            self.add(&chunk);
            self.add_bits(&cuts[&chunk].cells);
            self.add_bits(&cuts[&chunk].anchors);
        }
    }
}

pub(super) fn of(value: &impl Serialize) -> u64 {
    let mut bytes = Bytes::default();
    bytes.add(value);
    xxh3_64(&bytes.0)
}

pub(super) fn of_piece<const N: usize>(piece: &Piece<N>) -> u64 {
    let mut bytes = Bytes::default();
    bytes.add(&(piece.id, piece.slides, piece.body.grid.digest(), &piece.at[..]));
    for floats in
        [&piece.lag[..], &piece.velocity[..], &piece.spin_axis[..], &[piece.spin, piece.angle, piece.hardest_knock]]
    {
        bytes.add_floats(floats);
    }
    if let Some(rigid) = &piece.rigid {
        bytes.add(&(rigid.persistent, rigid.still_ticks, rigid.age, rigid.gathering, rigid.is_grounded));
        for stance in [&rigid.stance, &rigid.mark] {
            bytes.add_floats(&[&stance.position[..], &stance.rotation.to_array()].concat());
        }
        bytes.add_floats(&[&rigid.origin[..], &rigid.spin].concat());
    }
    xxh3_64(&bytes.0)
}

impl<const N: usize> Terrain<N> {
    /// A hash of all that affects the future: cells, loaded or not, debris, dust, cuts and edits that
    /// wait, viewers, materials, rules, settings and the tick count. The ledger and events are left out.
    ///
    /// It is the same on every platform, and reads only the chunks that changed since the last call.
    #[inline(never)]
    pub fn state_hash(&self) -> u64 {
        let mut bytes = Bytes::default();
        bytes.add(&(
            self.rules_digest(),
            self.grid().digest(),
            &self.queue,
            &self.blasts,
            &self.edge.doubts,
            &self.viewers,
        ));
        bytes.add(&(self.debris.next_id, self.debris.pieces.len(), self.dust.grains.len()));
        self.debris.pieces.iter().for_each(|piece| bytes.add(&of_piece(piece)));
        for grain in &self.dust.grains {
            bytes.add(&(grain.contents.unpack(), &grain.home[..]));
            bytes.add_floats([grain.position.0, grain.velocity.0].as_flattened());
        }
        self.store.cuts.iter().chain([&self.edge.parked]).for_each(|cuts| bytes.add_cuts(cuts));
        bytes
            .add(&self.store.data.hash_with(|all| Random::sum(all.iter().map(|(chunk, data)| (chunk.0, data.digest)))));
        bytes.add(&self.stream.as_ref().map(|stream| stream.digests()));
        xxh3_64(&bytes.0)
    }

    /// A hash of a chunk's cells and [data](Self::chunk_data). One that is not loaded has that of air.
    pub fn chunk_hash(&self, chunk: ChunkPos<N>) -> u64 {
        static AIR: LazyLock<u64> = LazyLock::new(|| Chunk::<2>::default().digest());
        let data = self.store.data.get(&chunk).map_or(0, |data| data.digest);
        Random::new(self.grid().chunk(chunk).map_or(*AIR, Chunk::digest)).with(data).next()
    }

    /// The part of the state that belongs to no place.
    pub(super) fn rules_digest(&self) -> u64 {
        let mut bytes = Bytes::default();
        bytes.add(&(self.ticks, self.flow.steps, self.region(), &self.settings, &self.anchors, self.growth.digest));
        bytes.add(&(self.materials().iter().collect::<Vec<_>>(), self.materials().reactions(), self.generator()));
        bytes.add_floats(&self.space.origin.0);
        bytes.add_floats(&[self.space.cell_size]);
        xxh3_64(&bytes.0)
    }
}
