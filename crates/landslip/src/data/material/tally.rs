//! Counts of cells by material.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::MaterialId;

/// How many cells there are of each material. Air is never counted.
///
/// A tally is stored by ids, so put a saved tally through the save's [`Renumbering`](crate::save::Renumbering).
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([64, 64])?;
/// # terrain.deposit(Shape::cuboid([0, 0], [64, 16]), MaterialId::DIRT)?;
/// let mut inventory = Tally::default();
/// inventory += &terrain.carve(Shape::cuboid([0, 0], [4, 4]))?.removed;
/// assert_eq!((inventory.take(MaterialId::DIRT, 10), inventory.total()), (10, 6));
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(MaterialId, u64)>", into = "Vec<(MaterialId, u64)>")]
pub struct Tally(SmallVec<[(MaterialId, u64); 2]>);

impl std::ops::AddAssign<&Self> for Tally {
    #[inline]
    fn add_assign(&mut self, other: &Self) {
        self.merge(other);
    }
}

impl From<Vec<(MaterialId, u64)>> for Tally {
    fn from(counts: Vec<(MaterialId, u64)>) -> Self {
        // The list may come from a damaged file and be long, so it is not searched for each entry.
        let mut sums = BTreeMap::new();
        let mut room = u64::MAX;
        for (id, count) in counts {
            let count = count.min(room);
            if id != MaterialId::AIR && count > 0 {
                *sums.entry(id).or_default() += count;
                room -= count;
            }
        }
        Self(sums.into_iter().collect())
    }
}

impl From<Tally> for Vec<(MaterialId, u64)> {
    fn from(tally: Tally) -> Self {
        tally.0.into_vec()
    }
}

impl Tally {
    /// The cells of one material.
    pub fn count(&self, material: MaterialId) -> u64 {
        self.iter().find(|&(id, _)| id == material).map_or(0, |(_, count)| count)
    }

    /// The cells of all materials.
    pub fn total(&self) -> u64 {
        self.iter().map(|(_, count)| count).sum()
    }

    /// Whether there are no cells at all.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each material that has cells, with their number, in the order of the ids.
    pub fn iter(&self) -> impl Iterator<Item = (MaterialId, u64)> {
        self.0.iter().copied()
    }

    /// Takes out up to `most` cells of a material, and returns how many.
    pub fn take(&mut self, material: MaterialId, most: u64) -> u64 {
        let taken = self.count(material).min(most);
        self.0.retain(|(id, count)| {
            *count -= if *id == material { taken } else { 0 };
            *count > 0
        });
        taken
    }

    /// One cell of the material with this byte, or none for air.
    #[inline]
    pub(crate) fn of_cell(byte: u8) -> Self {
        Self::of_cells(byte, (byte != 0).into())
    }

    #[inline]
    pub(crate) fn of_cells(byte: u8, count: u32) -> Self {
        let mut tally = Self::default();
        tally.add(byte, count);
        tally
    }

    #[inline]
    pub(crate) fn add(&mut self, byte: u8, count: impl Into<u64>) {
        self.add_id(MaterialId::from_byte(byte), count.into());
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: &Self) {
        for (id, count) in other.iter() {
            self.add_id(id, count);
        }
    }

    #[inline]
    pub(crate) fn add_id(&mut self, id: MaterialId, count: u64) {
        if count == 0 {
            return;
        }
        match self.0.iter().position(|&(known, _)| known >= id) {
            Some(index) if self.0[index].0 == id => self.0[index].1 += count,
            Some(index) => self.0.insert(index, (id, count)),
            None => self.0.push((id, count)),
        }
    }
}
