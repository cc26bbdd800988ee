//! Which of many boxes overlap, at a cost that follows the boxes and their overlaps.
//!
//! Space is cut into lanes along x. Each lane has the boxes that reach into it, in the order of their left sides.

use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::Region;

/// Up to this many boxes, testing every pair costs less than sorting them into lanes.
const FEW: usize = 24;

/// The numbers of each two boxes that share a cell, the lesser first, in order.
pub(crate) fn overlapping_pairs<const N: usize>(boxes: &[Region<N>]) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    BroadPhase::new(boxes).each_pair(|first, second| pairs.push((first, second)));
    pairs.sort_unstable();
    pairs
}

pub(crate) struct BroadPhase<'a, const N: usize> {
    boxes: &'a [Region<N>],
    /// A lane's side is two to this power.
    shift: u32,
    /// A box's [`place`] in a lane, and its number. They are in order.
    entries: Vec<(u64, u32)>,
    /// The greatest length along x of the boxes that are in lanes.
    longest: i32,
    /// The boxes that would be in too many lanes, in order. They are tested against all.
    outsized: Vec<u32>,
}

impl<'a, const N: usize> BroadPhase<'a, N> {
    pub fn new(boxes: &'a [Region<N>]) -> Self {
        let mut all = Self { boxes, shift: lane_shift(boxes), entries: Vec::new(), longest: 0, outsized: Vec::new() };
        for (number, region) in (0..).zip(boxes).filter(|(_, region)| !region.is_empty()) {
            let Some(lanes) = all.lanes(region) else {
                all.outsized.push(number);
                continue;
            };
            all.entries.extend(lanes.iter().map(|lane| (place(lane, region.min[X]), number)));
            all.longest = all.longest.max(region.size()[X]);
        }
        all.entries.sort_unstable();
        all.entries.dedup();
        all
    }

    /// Calls `visit` once for each two boxes that share a cell, with the lesser number first.
    #[inline]
    pub fn each_pair(&self, mut visit: impl FnMut(u32, u32)) {
        for (done, &number) in self.outsized.iter().enumerate() {
            for (other, region) in (0..).zip(self.boxes) {
                if overlap(&self.boxes[number as usize], region)
                    && self.outsized[..=done].binary_search(&other).is_err()
                {
                    visit(number.min(other), number.max(other));
                }
            }
        }
        let mut regions = Vec::new();
        for lane in self.entries.chunk_by(|a, b| a.0 >> 32 == b.0 >> 32) {
            regions.clear();
            regions.extend(lane.iter().map(|&(_, number)| self.boxes[number as usize]));
            for (first, a) in regions.iter().enumerate() {
                for (second, b) in (first + 1..).zip(&regions[first + 1..]).take_while(|(_, b)| b.min[X] < a.max[X]) {
                    // Two boxes may share several lanes, so they count only in that of the first cell that they share.
                    let lane_of_first_cell =
                        || IVector::<N>::from_fn(|axis| a.min[axis].max(b.min[axis]) >> self.shift);
                    if overlap(a, b) && place(lane_of_first_cell(), a.min[X]) == lane[first].0 {
                        let (a, b) = (lane[first].1, lane[second].1);
                        visit(a.min(b), a.max(b));
                    }
                }
            }
        }
    }

    /// Calls `visit` at least once for each box that shares a cell with a region.
    #[inline]
    pub fn each_near(&self, region: &Region<N>, mut visit: impl FnMut(u32)) {
        let mut test = |number: u32| {
            if overlap(region, &self.boxes[number as usize]) {
                visit(number);
            }
        };
        let Some(lanes) = self.lanes(region) else { return (0..self.boxes.len() as u32).for_each(test) };
        self.outsized.iter().copied().for_each(&mut test);
        for lane in lanes.iter() {
            let (start, end) = (place(lane, region.min[X].saturating_sub(self.longest)), place(lane, region.max[X]));
            let first = self.entries.partition_point(|entry| entry.0 < start);
            for &(_, number) in self.entries[first..].iter().take_while(|entry| entry.0 < end) {
                test(number);
            }
        }
    }

    /// The lanes that a region reaches into, unless it costs less to test it against every box.
    #[inline]
    fn lanes(&self, region: &Region<N>) -> Option<Region<N>> {
        let lane_of = |cell: IVector<N>| cell.map(|part| part >> self.shift).with(X, 0);
        let last = lane_of(Vector(region.max) - IVector::splat(1));
        let lanes = Region::new(lane_of(Vector(region.min)), last + IVector::splat(1));
        (self.boxes.len() > FEW && lanes.cell_count() <= self.boxes.len() as u64 / 8 + 9).then_some(lanes)
    }
}

/// A key that orders by lane, and then by x. Lanes that are far apart may share keys, which only costs some tests.
#[inline]
fn place<const N: usize>(lane: IVector<N>, x: i32) -> u64 {
    let bits = 32 / (N as u32 - 1);
    let lane = lane[1..].iter().fold(0, |key, &part| key << bits | part as u64 & ((1 << bits) - 1));
    lane << 32 | u64::from(x.abs_diff(i32::MIN))
}

#[inline]
fn overlap<const N: usize>(a: &Region<N>, b: &Region<N>) -> bool {
    (0..N).fold(true, |all, axis| all & (a.min[axis].max(b.min[axis]) < a.max[axis].min(b.max[axis])))
}

/// A lane is a little wider than a usual box.
fn lane_shift<const N: usize>(boxes: &[Region<N>]) -> u32 {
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

            let broad_phase = BroadPhase::new(&boxes);
            for region in boxes.iter().map(|region| region.grown(3)) {
                let mut is_near = vec![false; boxes.len()];
                broad_phase.each_near(&region, |number| is_near[number as usize] = true);
                assert_eq!(is_near, Vec::from_iter(boxes.iter().map(|other| other.meets(&region))), "seed {seed}");
            }
        }
    }
}
