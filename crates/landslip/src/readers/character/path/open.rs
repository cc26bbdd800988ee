//! The open list of a search. Estimates are whole numbers that never fall, so a ring of buckets serves, and is faster than a heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How far above the lowest estimate the buckets reach.
const RING: usize = 4096;
const WORDS: usize = RING / 64;
const END: u32 = u32::MAX;

/// Leads by their estimates. In a bucket the latest comes first, so that ties are followed to their end.
pub(super) struct OpenList<T> {
    lowest: u64,
    /// A bit for each bucket that has leads, the first entry of each such bucket, and the entries: a lead, and the entry after it.
    filled: [u64; WORDS],
    firsts: Box<[u32; RING]>,
    entries: Vec<(T, u32)>,
    /// The first of the entries that are spare. They are used again, so that the list stays in the processor's cache.
    spare: u32,
    /// The leads that were beyond the ring, as one by a slow dig is.
    distant: BinaryHeap<Reverse<(u64, T)>>,
}

impl<T: Ord> Default for OpenList<T> {
    fn default() -> Self {
        let (lowest, entries, distant) = Default::default();
        Self { lowest, filled: [0; WORDS], firsts: Box::new([END; RING]), entries, spare: END, distant }
    }
}

impl<T: Copy + Ord> OpenList<T> {
    /// Starts again with one lead.
    pub fn restart(&mut self, lead: T, estimate: u64) {
        (self.lowest, self.filled) = (estimate, [0; WORDS]);
        self.entries.clear();
        self.spare = END;
        self.distant.clear();
        self.push(lead, estimate);
    }

    #[inline]
    pub fn push(&mut self, lead: T, estimate: u64) {
        let estimate = estimate.max(self.lowest);
        if estimate - self.lowest >= RING as u64 {
            return self.distant.push(Reverse((estimate, lead)));
        }
        let bucket = estimate as usize % RING;
        let (word, bit) = (&mut self.filled[bucket / 64], 1 << (bucket % 64));
        let after = std::hint::select_unpredictable(*word & bit == 0, END, self.firsts[bucket]);
        *word |= bit;
        if let Some(entry) = self.entries.get_mut(self.spare as usize) {
            (self.firsts[bucket], self.spare) = (self.spare, std::mem::replace(entry, (lead, after)).1);
        } else {
            self.firsts[bucket] = self.entries.len() as u32;
            self.entries.push((lead, after));
        }
    }

    /// Takes out the leads with the lowest estimates, for as long as `take` wants more and they are within `spread` of the
    /// first. Says whether there were any.
    #[inline]
    pub fn take(&mut self, spread: u64, mut take: impl FnMut(T) -> bool) -> bool {
        let near = self.next_in_ring(self.lowest, RING as u64);
        let far = self.distant.peek().map_or(u64::MAX, |&Reverse((estimate, _))| estimate);
        let Some(mut estimate) = near.filter(|&near| near <= far) else {
            let Some(Reverse((estimate, lead))) = self.distant.pop() else { return false };
            self.lowest = estimate;
            take(lead);
            return true;
        };
        self.lowest = estimate;
        loop {
            let bucket = estimate as usize % RING;
            let entry = &mut self.entries[self.firsts[bucket] as usize];
            let (lead, after) = *entry;
            (entry.1, self.spare) = (self.spare, self.firsts[bucket]);
            self.firsts[bucket] = after;
            self.filled[bucket / 64] &= !(u64::from(after == END) << (bucket % 64));
            let next = if take(lead) { self.next_in_ring(estimate, spread) } else { None };
            let Some(next) = next.filter(|&next| next - self.lowest <= spread && next <= far) else { return true };
            estimate = next;
        }
    }

    /// The first estimate from one up that has leads. It is sure to be found if it is within `reach`.
    #[inline]
    fn next_in_ring(&self, from: u64, reach: u64) -> Option<u64> {
        let mut estimate = from;
        while estimate - from <= reach {
            let ahead = self.filled[estimate as usize % RING / 64] >> (estimate % 64);
            if ahead != 0 {
                return Some(estimate + u64::from(ahead.trailing_zeros()));
            }
            estimate = (estimate | 63) + 1;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leads_come_out_as_they_would_from_a_sorted_list() {
        let (mut rng, mut open) = (fastrand::Rng::with_seed(1), OpenList::default());
        let (mut estimates, mut waiting) = (vec![77], vec![0]);
        open.restart(0u32, 77);
        let mut lead = 0;
        while open.take(0, |taken| {
            lead = taken;
            false
        }) {
            let estimate = estimates[lead as usize];
            assert_eq!(Some(estimate), waiting.iter().map(|&it| estimates[it as usize]).min());
            waiting.swap_remove(waiting.iter().position(|&it| it == lead).unwrap());
            while estimates.len() < 5000 && (waiting.is_empty() || rng.u8(..20) < 11) {
                let rise = [rng.u64(..3), rng.u64(..300), rng.u64(4090..4100), rng.u64(..20_000)][rng.usize(..4)];
                waiting.push(estimates.len() as u32);
                open.push(estimates.len() as u32, estimate + rise);
                estimates.push(estimate + rise);
            }
        }
        assert!(waiting.is_empty() && estimates.len() == 5000);
    }

    #[test]
    fn a_batch_does_not_pass_a_lead_that_was_beyond_the_ring() {
        let (mut open, mut taken) = (OpenList::default(), Vec::new());
        open.restart(0, 0);
        open.push(100, 100);
        open.push(4102, 4102);
        while open.take(8, |estimate| {
            taken.push(estimate);
            true
        }) {
            if taken.last() == Some(&100) {
                [4100, 4105].into_iter().for_each(|estimate| open.push(estimate, estimate));
            }
        }
        assert_eq!(taken, [0, 100, 4100, 4102, 4105]);
    }
}
