//! Where things have broken lately. Dust that settles back into a crack joins its lips, is torn out again, and so on for ever.

use serde::{Deserialize, Serialize};

use crate::base::vector::IVector;

/// A block keeps breaking once it has done so this often, each time within so many ticks of the last.
const MOST_BREAKS: u8 = 5;
const TICKS_REMEMBERED: u64 = 600;
const MOST_SCARS: usize = 256;

/// Each block with the tick of its last break and how many it has had, the latest last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Scars<const N: usize>(Vec<(IVector<N>, u64, u8)>);

impl<const N: usize> Scars<N> {
    /// Returns whether the block keeps breaking.
    pub fn add(&mut self, block: IVector<N>, tick: u64) -> bool {
        self.0.drain(..self.0.len().saturating_sub(MOST_SCARS));
        self.0.retain(|&(_, last, _)| tick.saturating_sub(last) < TICKS_REMEMBERED);
        let before = self.0.extract_if(.., |scar| scar.0 == block).last().map_or(0, |scar| scar.2);
        self.0.push((block, tick, before.saturating_add(1)));
        before >= MOST_BREAKS
    }
}
