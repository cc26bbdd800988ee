//! A registry as a save has it.

use serde::{Deserialize, Serialize};

use super::{MaterialDef, MaterialId, Reaction, standard};

/// The ids are those of the terrain that was saved, and mean nothing outside the save.
///
/// An older save is completed as it is read, so that it equals the registry that is made of it. Otherwise its materials
/// would seem to have been changed, and all that flows would wake.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(from = "AsWritten")]
pub(crate) struct SavedMaterials {
    pub definitions: Vec<(MaterialId, MaterialDef)>,
    pub reactions: Vec<Reaction>,
    has_strengths: bool,
}

#[derive(Deserialize)]
struct AsWritten {
    definitions: Vec<(MaterialId, MaterialDef)>,
    reactions: Vec<Reaction>,
    #[serde(default)]
    has_strengths: bool,
}

impl SavedMaterials {
    pub(super) fn new(definitions: Vec<(MaterialId, MaterialDef)>, reactions: Vec<Reaction>) -> Self {
        Self { definitions, reactions, has_strengths: true }
    }
}

impl From<AsWritten> for SavedMaterials {
    fn from(AsWritten { mut definitions, mut reactions, has_strengths }: AsWritten) -> Self {
        if !has_strengths {
            for (id, material) in &mut definitions {
                material.strength = standard::strength(*id);
            }
        }
        let mut added = Vec::new();
        for material in standard::definitions() {
            if let Some(id) = material.standard
                && definitions.iter().all(|(saved, _)| *saved != id)
            {
                let is_taken = |name: &str| definitions.iter().any(|(_, saved)| saved.name == name);
                let name = standard::free_name(&material.name, is_taken);
                definitions.push((id, MaterialDef { name, ..material }));
                added.push(id);
            }
        }
        // The save has no cell of these, so their reactions change nothing until the game brings some.
        let involves_added = |reaction: &Reaction| reaction.between.iter().any(|id| added.contains(id));
        reactions.extend(standard::reactions().into_iter().filter(involves_added));
        definitions.sort_by_key(|&(id, _)| id);
        Self::new(definitions, reactions)
    }
}
