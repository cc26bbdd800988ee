//! Matching a save's materials with the game's, by name.

use super::head::Head;
use super::{OpenError, Opener};
use crate::data::material::{MaterialDef, MaterialId, Materials, Renumbering};

/// The materials that the terrain is to have, and the ids that the saved ones have among them.
pub(super) fn reconcile<const N: usize>(
    opener: &Opener<N>,
    head: &Head<N>,
) -> Result<(Materials, Renumbering), OpenError> {
    let from_save = opener.materials.is_none();
    let mut materials = opener.materials.clone().unwrap_or_default();
    let (mut ids, mut adopted) = (Renumbering::default(), Vec::new());
    for (saved_id, saved) in head.materials.iter().filter(|(id, _)| *id != MaterialId::AIR) {
        let renamed = opener.renames.iter().rfind(|(name, _)| *name == saved.name).map(|&(_, id)| id);
        let known = materials.id(&saved.name).ok();
        let id = match renamed.or(known) {
            Some(id) => id,
            // Only the name at first, because a material may name one that comes after it.
            None if from_save || opener.keeps_unknown => {
                materials.define(MaterialDef::new(&saved.name, saved.color))?
            }
            None => return Err(OpenError::UnknownMaterial(saved.name.clone())),
        };
        ids.add(*saved_id, id);
        adopted.extend((renamed.is_none() && (from_save || known.is_none())).then_some((id, saved)));
    }
    opener.renames.iter().try_for_each(|&(_, id)| materials.get(id).map(drop))?;

    for (_, saved) in &adopted {
        let material = ids.material((*saved).clone());
        // Another may have been given its letter since.
        materials.define(material.clone()).or_else(|_| materials.define(MaterialDef { letter: None, ..material }))?;
    }
    if from_save {
        materials.clear_reactions();
    }
    for reaction in head.reactions.iter().map(|&reaction| ids.reaction(reaction)) {
        let is_adopted = reaction.between.iter().any(|id| adopted.iter().any(|(adopted, _)| adopted == id));
        if is_adopted {
            materials.define_reaction(reaction)?;
        }
    }
    Ok((materials, ids))
}
