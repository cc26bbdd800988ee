//! Which of many boxes overlap, at a cost that follows the boxes and their overlaps.

use crate::base::vector::{IVector, Vector};
use crate::data::grid::Region;

/// Up to this many boxes, testing every pair costs less than sorting them into buckets.
const FEW: usize = 24;

/// The numbers of each two boxes that share a cell, the lesser first, in order.
pub(crate) fn overlapping_pairs<const N: usize>(boxes: &[Region<N>]) -> Vec<(u32, u32)> {
    let shift = bucket_shift(boxes);
    let bucket_of = |cell: IVector<N>| cell.map(|part| part >> shift);
    let (mut entries, mut pairs) = (Vec::new(), Vec::new());
    let mut is_bucketed = vec![true; boxes.len()];
    for (number, region) in boxes.iter().enumerate().filter(|(_, region)| !region.is_empty()) {
        let last = bucket_of(Vector(region.max) - IVector::splat(1));
        let buckets = Region::new(bucket_of(Vector(region.min)), last + IVector::splat(1));
        if boxes.len() > FEW && buckets.cell_count() <= boxes.len() as u64 / 8 + 27 {
            entries.extend(buckets.iter().map(|bucket| key_of(bucket) << 32 | number as u64));
            continue;
        }
        is_bucketed[number] = false;
        let untested = (0..boxes.len()).filter(|&other| is_bucketed[other] && overlap(region, &boxes[other]));
        pairs.extend(untested.map(|other| (number.min(other) as u32, number.max(other) as u32)));
    }

    entries.sort_unstable();
    entries.dedup();
    for bucket in entries.chunk_by(|a, b| a >> 32 == b >> 32) {
        for (place, &entry) in bucket.iter().enumerate() {
            let (key, first) = (entry >> 32, entry as u32);
            for second in bucket[place + 1..].iter().map(|&entry| entry as u32) {
                let (a, b) = (&boxes[first as usize], &boxes[second as usize]);
                // Two boxes may share several buckets, so they count only in that of the first cell that they share.
                if overlap(a, b) && key_of(bucket_of(Vector::from_fn(|axis| a.min[axis].max(b.min[axis])))) == key {
                    pairs.push((first, second));
                }
            }
        }
    }
    pairs.sort_unstable_by_key(|&(first, second)| u64::from(first) << 32 | u64::from(second));
    pairs
}

/// Thirty-two bits. Buckets that are far apart may share them, which only costs some tests.
#[inline]
fn key_of<const N: usize>(bucket: IVector<N>) -> u64 {
    let bits = 32 / N as u32;
    bucket.iter().fold(0, |key, &part| key << bits | u64::from(part as u32 & ((1 << bits) - 1)))
}

#[inline]
fn overlap<const N: usize>(a: &Region<N>, b: &Region<N>) -> bool {
    (0..N).fold(true, |all, axis| all & (a.min[axis].max(b.min[axis]) < a.max[axis].min(b.max[axis])))
}

/// A bucket's side is two to this power, which is a little more than the side of a usual box.
fn bucket_shift<const N: usize>(boxes: &[Region<N>]) -> u32 {
    let mut sides: Vec<_> = boxes.iter().map(|region| region.size().into_iter().fold(1, i32::max)).collect();
    if sides.is_empty() {
        return 0;
    }
    let middle = sides.len() / 2;
    (sides.select_nth_unstable(middle).1.ilog2() + 1).min(30)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_testing_every_pair_does() {
        for seed in 0..40 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let boxes = Vec::from_iter((0..rng.usize(0..300)).map(|_| {
                let longest = if rng.u8(..20) == 0 { 200 } else { 12 };
                let min = IVector::<3>::from_fn(|_| rng.i32(-50..50));
                Region::new(min, min.map(|part| part + rng.i32(0..longest)))
            }));
            let all = (0..boxes.len() as u32).flat_map(|a| (a + 1..boxes.len() as u32).map(move |b| (a, b)));
            let expected: Vec<_> = all.filter(|&(a, b)| boxes[a as usize].meets(&boxes[b as usize])).collect();
            assert_eq!(overlapping_pairs(&boxes), expected, "seed {seed}");
        }
    }
}
