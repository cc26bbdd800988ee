//! A registry as a save has it.

use serde::{Deserialize, Serialize};

use super::{MaterialDef, MaterialId, Reaction, standard};

/// The ids are those of the terrain that was saved, and mean nothing outside the save.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedMaterials {
    pub(super) definitions: Vec<(MaterialId, MaterialDef)>,
    pub reactions: Vec<Reaction>,
    /// False in a save that is older than strengths.
    #[serde(default)]
    pub(super) has_strengths: bool,
}

impl SavedMaterials {
    /// Each material with its id. If the save has no strengths, a standard material gets its own and any other stone's.
    pub fn definitions(&self) -> impl Iterator<Item = (MaterialId, MaterialDef)> {
        self.definitions.iter().map(|(id, saved)| {
            let strength = if self.has_strengths { saved.strength } else { standard::strength(*id) };
            (*id, MaterialDef { strength, ..saved.clone() })
        })
    }
}
