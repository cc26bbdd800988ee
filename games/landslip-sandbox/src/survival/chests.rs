//! Chests. Each is a block with a tag, by which its contents are found wherever it falls.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_landslip::prelude::*;
use serde::{Deserialize, Serialize};

use super::bag::Bag;
use crate::hud::Status;

/// What is in each chest, by its tag and by the names of the materials.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Chests(BTreeMap<u32, BTreeMap<String, u32>>);

impl Chests {
    /// The tag of a new, empty chest.
    pub fn add(&mut self) -> u32 {
        let tag = self.0.last_key_value().map_or(1, |(last, _)| last + 1);
        self.0.insert(tag, BTreeMap::new());
        tag
    }

    /// Puts one slot of the bag in a chest. If the slot is empty, it takes everything out. It says what it did.
    pub fn open(&mut self, tag: u32, bag: &mut Bag, slot: usize) -> String {
        let contents = self.0.entry(tag).or_default();
        let Some(item) = bag.0.get_mut(slot).filter(|item| item.count > 0) else {
            return format!("Took {}", bag.fill(std::mem::take(contents)));
        };
        *contents.entry(item.name.clone()).or_default() += std::mem::take(&mut item.count);
        format!("The chest has {}", super::bag::list(contents))
    }

    /// Gives the player what was in a chest that is gone, and says what that was.
    pub fn spill(&mut self, tag: u32, bag: &mut Bag) -> Option<String> {
        // The tag stays taken, as the terrain may tell of it once more for each cell of a large chest.
        let contents = std::mem::take(self.0.get_mut(&tag)?);
        (!contents.is_empty()).then(|| format!("From the chest: {}", bag.fill(contents)))
    }
}

/// Nothing is lost with a chest that is burnt or crushed.
pub fn salvage(
    mut messages: MessageReader<TerrainMessage2>,
    (mut chests, mut status): (ResMut<Chests>, ResMut<Status>),
    mut bag: Single<&mut Bag>,
) {
    for message in messages.read() {
        if let TerrainEvent::TagRemoved { contents, .. } = message.event
            && let Some(words) = chests.spill(contents.tag, &mut bag)
        {
            status.0 = words;
        }
    }
}
