//! The state hash.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::Terrain;
use crate::grid::{Bits, sorted_keys};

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
}

impl<const N: usize> Terrain<N> {
    /// A hash of all that affects the future: cells, debris, dust, cuts that wait for a tick,
    /// materials, anchors, settings and the tick count. The ledger and events are left out.
    ///
    /// It is the same on every platform, and reads only the chunks that changed since the last call.
    pub fn state_hash(&self) -> u64 {
        let mut bytes = Bytes::default();
        bytes.add(&(
            self.ticks,
            self.flow.steps,
            self.region(),
            self.grid().digest(),
            &self.settings,
            &self.anchors,
            &self.blasts,
        ));
        bytes.add(&(self.materials().iter().collect::<Vec<_>>(), self.materials().reactions()));
        bytes.add_floats(&self.space.origin);
        bytes.add_floats(&[self.space.cell_size]);

        bytes.add(&(self.debris.next_id, self.debris.pieces.len(), self.dust.grains.len()));
        for piece in &self.debris.pieces {
            bytes.add(&(piece.id, piece.slides, piece.body.grid.digest(), &piece.at[..]));
            for floats in
                [&piece.lag[..], &piece.velocity, &piece.spin_axis, &[piece.spin, piece.angle, piece.hardest_knock]]
            {
                bytes.add_floats(floats);
            }
        }
        for grain in &self.dust.grains {
            bytes.add(&(grain.contents.unpack(), &grain.home[..]));
            bytes.add_floats([grain.position, grain.velocity].as_flattened());
        }
        if let Some(wounds) = &self.ground.wounds {
            for chunk in sorted_keys(wounds) {
                bytes.add(&&chunk.0[..]);
                bytes.add_bits(&wounds[&chunk].cells);
                bytes.add_bits(&wounds[&chunk].anchors);
            }
        }
        xxh3_64(&bytes.0)
    }
}
