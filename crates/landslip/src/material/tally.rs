//! Counts of cells by material.

use smallvec::SmallVec;

use super::MaterialId;

/// How many cells there are of each material. Air is never counted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(SmallVec<[(MaterialId, u64); 2]>);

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

    #[inline]
    pub(crate) fn add(&mut self, byte: u8, count: impl Into<u64>) {
        self.add_id(MaterialId::from_byte(byte), count.into());
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(id, count)| self.add_id(id, count));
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
