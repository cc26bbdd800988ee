//! What the player carries.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_landslip::prelude::*;

/// In the order of the palette.
#[derive(Component)]
pub struct Bag(pub Vec<Item>);

pub struct Item {
    pub material: MaterialId,
    pub name: String,
    pub count: u32,
}

impl Bag {
    /// `saved` has counts by the materials' names. A slot that it lacks has what a new player starts with.
    pub fn new(terrain: &Terrain2, [plank, chest]: [MaterialId; 2], saved: &BTreeMap<String, u32>) -> Result<Self> {
        use MaterialId as M;
        let earth = [(M::DIRT, 0), (plank, 0), (M::STONE, 0), (M::SAND, 0)];
        let furniture = [(M::TORCH, 20), (M::PLATFORM, 20), (M::LADDER, 20), (chest, 2)];
        let finds = [(M::SAPLING, 0), (M::CRYSTAL, 0), (M::CACTUS, 0)];
        let item = |(material, first)| {
            let name = terrain.materials().get(material)?.name.clone();
            Ok(Item { material, count: saved.get(&name).copied().unwrap_or(first), name })
        };
        earth.into_iter().chain(furniture).chain(finds).map(item).collect::<Result<_>>().map(Self)
    }

    pub fn counts(&self) -> BTreeMap<String, u32> {
        self.0.iter().map(|item| (item.name.clone(), item.count)).collect()
    }

    pub fn add(&mut self, material: MaterialId, count: u32) {
        if let Some(item) = self.0.iter_mut().find(|item| item.material == material) {
            item.count += count;
        }
    }

    /// Adds some things, and [lists](list) them.
    pub fn fill(&mut self, things: BTreeMap<String, u32>) -> String {
        for item in &mut self.0 {
            item.count += things.get(&item.name).unwrap_or(&0);
        }
        list(&things)
    }
}

/// Some things in words.
pub fn list(things: &BTreeMap<String, u32>) -> String {
    let each: Vec<_> = things.iter().map(|(name, count)| format!("{count} {name}")).collect();
    if each.is_empty() { "nothing".into() } else { each.join(", ") }
}
