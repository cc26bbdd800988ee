//! Telling chunks apart by their cells, whatever form each is stored in.

use xxhash_rust::xxh3::xxh3_64;

use super::values::Values;
use super::{Band, Bits, Channel, Chunk, Plane, Share};
use crate::data::material::{MaterialFilter, MaterialId};

pub(super) fn digest<const N: usize>(chunk: &Chunk<N>) -> u64 {
    let mut bytes = Vec::new();
    for plane in chunk.planes() {
        for (at, word) in plane.band().nonzero() {
            for (byte, bits) in plane.by_material(at, word) {
                bytes.extend((at as u16).to_le_bytes());
                bytes.extend(MaterialId::from_byte(byte).to_bits().to_le_bytes());
                bytes.extend(bits.to_le_bytes());
            }
        }
    }
    for (channel, values) in chunk.channels().in_use(chunk.filled().band()) {
        // Stored replays hold these hashes, in which color has no tag.
        if channel != Channel::Color {
            bytes.push(channel as u8);
        }
        for value in values {
            bytes.extend(value.to_le_bytes());
        }
    }
    xxh3_64(&bytes)
}

/// The cells whose material or channels are not the same in both, and that the filter admits in either. Shared buffers
/// are not read.
pub(crate) fn difference<const N: usize>(old: &Chunk<N>, new: &Chunk<N>, only: &MaterialFilter) -> Bits {
    let share = |plane: &Plane<N>| plane.share(|byte| only.admits(plane.phase, byte));
    let counts = |plane: &&Plane<N>| share(plane) != Share::None;
    let mut changed = Bits::default();
    for plane in old.planes().iter().filter(counts).filter(|plane| new.plane(plane.phase).filter(counts).is_none()) {
        changed.add(plane.band());
    }
    for plane in new.planes().iter().filter(counts) {
        let Some(before) = old.plane(plane.phase).filter(counts) else {
            changed.add(plane.band());
            continue;
        };
        if !plane.shares_bits_with(before) {
            let mut flipped = plane.band().to_bits();
            flipped.toggle(before.band());
            changed.add(flipped.band().trimmed());
        }
        let kept = (before.band(), plane.band());
        add_differing(&before.bytes, &plane.bytes, kept, &mut changed);
        for channel in Channel::ALL {
            add_differing(&old.channels()[channel], &new.channels()[channel], kept, &mut changed);
        }
    }
    if old.planes().iter().chain(new.planes()).any(|plane| share(plane) == Share::Some) {
        let [was, is] = [old, new].map(|chunk| chunk.select(changed.band(), |phase, byte| only.admits(phase, byte)));
        changed = was;
        changed.add(is.band());
    }
    changed
}

fn add_differing<T: Copy + PartialEq>(old: &Values<T>, new: &Values<T>, both: (Band, Band), out: &mut Bits) {
    /// So many words' values are compared at once. One cell that lands copies them all, and leaves the others the same.
    const BLOCK: usize = 16;
    if old.shared_with(new) {
        return;
    }
    let words = both.0.range();
    for block in words.clone().step_by(BLOCK).map(|first| first..words.end.min(first + BLOCK)) {
        if !old.agrees_in(new, block.clone()) {
            for (at, word) in both.0.within(block).nonzero() {
                out.add_word(at, old.differing(new, at, word & both.1.word(at)));
            }
        }
    }
}
