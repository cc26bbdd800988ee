//! How materials turn into others.

use serde::{Deserialize, Serialize};

use super::MaterialId;

/// Two materials that become two others where they touch.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([64, 64])?;
/// let sodium = terrain.define_material(MaterialDef::new("sodium", [220, 220, 200]))?;
/// let fizz = Reaction::new([MaterialId::WATER, sodium], [MaterialId::STEAM, MaterialId::FIRE], 0.05);
/// terrain.define_reaction(fizz.with_blast(3))?;
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reaction {
    /// The two materials, whose cells have to share a face. One may be air.
    pub between: [MaterialId; 2],
    /// What each material becomes. A cell that stays as it is keeps its color. An indestructible material has
    /// to stay as it is, or nothing happens.
    pub into: [MaterialId; 2],
    /// The chance for each shared face in each tick, from 0 to 1.
    pub chance: f64,
    /// Whether the second material has to touch air or a gas too, so that it reacts only at its surface.
    #[serde(default)]
    pub needs_air: bool,
    /// The radius in cells of the [explosion](crate::Explosion) that it sets off, up to 64. The material that is used up
    /// reacts all at once out to there. Zero is none.
    #[serde(default)]
    pub blast: f64,
}

impl Reaction {
    /// A reaction. Its numbers are checked when it is defined.
    pub const fn new(between: [MaterialId; 2], into: [MaterialId; 2], chance: f64) -> Self {
        Self { between, into, chance, needs_air: false, blast: 0.0 }
    }

    /// The same, but it [needs air](Self::needs_air).
    #[must_use]
    pub const fn needing_air(self) -> Self {
        Self { needs_air: true, ..self }
    }

    /// The same with a [`blast`](Self::blast).
    #[must_use]
    pub fn with_blast(self, radius: impl Into<f64>) -> Self {
        Self { blast: radius.into(), ..self }
    }

    pub(super) fn is_between(&self, [a, b]: [MaterialId; 2]) -> bool {
        self.between == [a, b] || self.between == [b, a]
    }
}

/// A change into another material after some time. Cells have no age: each tick has the same chance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transition {
    /// What a cell becomes, which may be air.
    pub into: MaterialId,
    /// The mean time that the change takes.
    pub seconds: f64,
}

impl Transition {
    /// A change into a material after this many seconds on average.
    pub const fn new(into: MaterialId, seconds: f64) -> Self {
        Self { into, seconds }
    }
}
