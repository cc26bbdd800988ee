//! Choosing materials.

use serde::{Deserialize, Serialize};

use super::{ByteSet, MaterialId, Materials, Phase};

/// A choice of materials: those that stop a ray or a piece of debris, or that an edit may change.
///
/// It is a choice of phases, with exceptions. A material defined later goes by its phase. Queries
/// never find air, whether it is chosen or not.
///
/// ```
/// # use landslip::prelude::*;
/// let stops_bullets = MaterialFilter::SOLID.with_phase(Phase::Powder).without(MaterialId::LEAVES);
/// let ore = MaterialFilter::only([MaterialId::CRYSTAL]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredFilter", into = "StoredFilter")]
pub struct MaterialFilter {
    phases: u8,
    added: ByteSet,
    excepted: ByteSet,
    /// Whether a query takes chunks that are not loaded for solid.
    pub(crate) unloaded: bool,
}

impl MaterialFilter {
    /// No material.
    pub const NONE: Self = Self { phases: 0, added: ByteSet::EMPTY, excepted: ByteSet::EMPTY, unloaded: false };
    /// Every solid material. This is the default.
    pub const SOLID: Self = Self::NONE.with_phase(Phase::Solid);
    /// Every solid and every powder: what can be stood on.
    pub const FIRM: Self = Self::SOLID.with_phase(Phase::Powder);
    /// Every liquid.
    pub const LIQUID: Self = Self::NONE.with_phase(Phase::Liquid);
    /// Every powder, liquid and gas: all but the solids.
    pub const FLOWING: Self = Self::LIQUID.with_phase(Phase::Powder).with_phase(Phase::Gas);
    /// Every material, and air.
    pub const ALL: Self = Self { phases: u8::MAX, ..Self::NONE }.with(MaterialId::AIR);

    /// These materials and no others.
    pub fn only(materials: impl IntoIterator<Item = MaterialId>) -> Self {
        materials.into_iter().fold(Self::NONE, Self::with)
    }

    /// Also every material of this phase. Air has no phase here: choose it by its id.
    #[must_use]
    pub const fn with_phase(mut self, phase: Phase) -> Self {
        self.phases |= 1 << phase as u8;
        self
    }

    /// Also this material.
    #[must_use]
    pub const fn with(self, material: MaterialId) -> Self {
        self.deciding(material, true)
    }

    /// Not this material.
    #[must_use]
    pub const fn without(self, material: MaterialId) -> Self {
        self.deciding(material, false)
    }

    const fn deciding(mut self, material: MaterialId, chosen: bool) -> Self {
        if let Some(byte) = material.byte() {
            self.added.set(byte, chosen);
            self.excepted.set(byte, !chosen);
        }
        self
    }

    #[inline]
    pub(crate) fn admits(&self, phase: Phase, byte: u8) -> bool {
        if self.phases >> phase as u8 & 1 == 1 { !self.excepted.contains(byte) } else { self.added.contains(byte) }
    }

    /// Whether the filter chooses a material. The material's phase is looked up in `materials`.
    #[inline]
    pub fn includes(&self, material: MaterialId, materials: &Materials) -> bool {
        match material.byte().zip(materials.get(material).ok()) {
            Some((0, _)) => self.admits_air(),
            known => known.is_some_and(|(byte, material)| self.admits(material.phase, byte)),
        }
    }

    pub(crate) fn has_phase(&self, phase: Phase) -> bool {
        self.phases >> phase as u8 & 1 == 1
    }

    #[inline]
    pub(crate) fn without_any(self, materials: ByteSet) -> Self {
        Self { added: self.added.without(materials), excepted: self.excepted.union(materials), ..self }
    }

    #[inline]
    pub(crate) fn of_set(materials: ByteSet) -> Self {
        Self { added: materials, ..Self::NONE }
    }

    /// At least these materials and every solid.
    pub(crate) fn with_every_solid(self) -> Self {
        Self { excepted: ByteSet::EMPTY, ..self.with_phase(Phase::Solid) }
    }

    /// The solid materials that the filter admits.
    pub(crate) fn solids_among(&self, materials: &Materials) -> Self {
        self.among(materials, |phase| phase == Phase::Solid)
    }

    /// The solids and powders that it admits.
    pub(crate) fn firm_among(&self, materials: &Materials) -> Self {
        self.among(materials, |phase| phase <= Phase::Powder)
    }

    fn among(&self, materials: &Materials, counts: impl Fn(Phase) -> bool) -> Self {
        let admitted = materials.by_byte().filter(|(byte, it)| counts(it.phase) && self.admits(it.phase, *byte));
        Self { added: admitted.map(|(byte, _)| byte).collect(), ..Self::NONE }
    }

    /// The powders, liquids and gases that the filter admits.
    pub(crate) fn without_solids(self, materials: &Materials) -> Self {
        let is_solid = |byte| materials.get(MaterialId::from_byte(byte)).is_ok_and(|it| it.phase == Phase::Solid);
        let added = self.added.iter().filter(|&byte| !is_solid(byte)).collect();
        Self { phases: self.phases & !Self::SOLID.phases, added, ..self }
    }

    /// The filter with another id in place of each that it names.
    pub(super) fn map_ids(self, new_id: impl Fn(MaterialId) -> MaterialId) -> Self {
        let mut stored = StoredFilter::from(self);
        for id in stored.with.iter_mut().chain(&mut stored.without) {
            *id = new_id(*id);
        }
        stored.into()
    }

    pub(crate) fn admits_air(&self) -> bool {
        self.added.contains(0)
    }
}

impl Default for MaterialFilter {
    fn default() -> Self {
        Self::SOLID
    }
}

/// A filter is stored by ids, because cell bytes are no part of any format.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Stored")]
struct StoredFilter {
    phases: u8,
    with: Vec<MaterialId>,
    without: Vec<MaterialId>,
}

impl From<MaterialFilter> for StoredFilter {
    fn from(filter: MaterialFilter) -> Self {
        let ids = |set: ByteSet| set.iter().map(MaterialId::from_byte).collect();
        Self { phases: filter.phases, with: ids(filter.added), without: ids(filter.excepted) }
    }
}

impl From<StoredFilter> for MaterialFilter {
    fn from(stored: StoredFilter) -> Self {
        let chosen = Self { phases: stored.phases, ..Self::only(stored.with) };
        stored.without.into_iter().fold(chosen, Self::without)
    }
}
