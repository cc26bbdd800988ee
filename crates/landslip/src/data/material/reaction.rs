//! How materials turn into others.

use serde::{Deserialize, Serialize};

use super::MaterialId;

/// Two materials that become two others where they touch.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([64, 64])?;
/// let mut acid = MaterialDef::new("acid", [120, 255, 60]);
/// acid.phase = Phase::Liquid;
/// let acid = terrain.define_material(acid)?;
/// terrain.define_reaction(Reaction::new([acid, MaterialId::STONE], [MaterialId::SMOKE, MaterialId::AIR], 0.05))?;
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
}

impl Reaction {
    /// A reaction. Its numbers are checked when it is defined.
    pub const fn new(between: [MaterialId; 2], into: [MaterialId; 2], chance: f64) -> Self {
        Self { between, into, chance }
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
