//! Matching a save's materials with the game's, by name.

use super::error::OpenError;
use crate::data::material::{MaterialDef, MaterialId, Materials, Renumbering, SavedMaterials};

/// What a game has said about a save's materials.
#[derive(Clone, Default)]
pub(super) struct Matching {
    /// The game's own materials, or `None` to take those of the save.
    pub materials: Option<Materials>,
    pub renames: Vec<(String, MaterialId)>,
    pub keeps_unknown: bool,
}

/// The materials that the terrain is to have, and the ids that the saved ones have among them.
pub(super) fn reconcile(matching: &Matching, save: &SavedMaterials) -> Result<(Materials, Renumbering), OpenError> {
    let from_save = matching.materials.is_none();
    let mut materials = matching.materials.clone().unwrap_or_default();
    let (mut ids, mut adopted) = (Renumbering::default(), Vec::new());
    for (saved_id, saved) in save.definitions.iter().filter(|(id, _)| *id != MaterialId::AIR) {
        let renamed = matching.renames.iter().rfind(|(name, _)| *name == saved.name).map(|&(_, id)| id);
        let known = materials.replaced_by(saved);
        let id = match renamed.or(known) {
            Some(id) => id,
            // Only the name at first, because a material may name one that comes after it.
            None if from_save || matching.keeps_unknown => {
                materials.define(MaterialDef::new(&saved.name, saved.color))?
            }
            None => return Err(OpenError::UnknownMaterial(saved.name.clone())),
        };
        ids.add(*saved_id, id);
        if renamed.is_none() && (from_save || known.is_none()) {
            adopted.push((id, saved));
        }
    }
    for &(_, id) in &matching.renames {
        materials.get(id)?;
    }

    for (_, saved) in &adopted {
        let material = ids.material((*saved).clone());
        // Another material may have been given its letter since.
        if materials.define(material.clone()).is_err() {
            materials.define(MaterialDef { letter: None, ..material })?;
        }
    }
    if from_save {
        materials.clear_reactions();
    }
    for reaction in save.reactions.iter().map(|&reaction| ids.reaction(reaction)) {
        let is_adopted = reaction.between.iter().any(|id| adopted.iter().any(|(adopted, _)| adopted == id));
        if is_adopted {
            materials.define_reaction(reaction)?;
        }
    }
    Ok((materials, ids))
}
