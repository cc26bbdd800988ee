//! Finding which sleepers have changed, without looking at their cells or their poses.

use std::sync::{Arc, Weak};

use super::sleepers::{Sleeper, Sleepers};
use crate::base::shared::{Shared, Version};
use crate::data::id::DebrisId;

/// One reader's memory of the sleepers. A [`Sleeper`] never changes, so it is known by its address.
#[derive(Clone, Debug, Default)]
pub(crate) struct SleeperWatch<const N: usize> {
    version: Version<Sleepers<N>>,
    /// In the order of their ids.
    seen: Vec<(DebrisId, Weak<Sleeper<N>>)>,
}

impl<const N: usize> SleeperWatch<N> {
    /// The pieces that have begun or ceased to be sleepers since the last call, or have been replaced, in no order.
    pub fn changed(&mut self, sleepers: &Shared<Sleepers<N>>) -> Vec<DebrisId> {
        let mut changed = Vec::new();
        if self.version.is_of(sleepers) {
            return changed;
        }
        self.version = sleepers.version();
        let mut old = std::mem::take(&mut self.seen).into_iter().peekable();
        for sleeper in sleepers.entries() {
            let id = sleeper.piece.id;
            while let Some((gone, _)) = old.next_if(|(other, _)| *other < id) {
                changed.push(gone);
            }
            let known = old.next_if(|(other, _)| *other == id).filter(|(_, it)| it.as_ptr() == Arc::as_ptr(sleeper));
            if known.is_none() {
                changed.push(id);
            }
            self.seen.push(known.unwrap_or_else(|| (id, Arc::downgrade(sleeper))));
        }
        changed.extend(old.map(|(gone, _)| gone));
        changed
    }
}
