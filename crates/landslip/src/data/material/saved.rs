//! A registry as a save has it.

use serde::{Deserialize, Serialize};

use super::{MaterialDef, MaterialId, Reaction};

/// The ids are those of the terrain that was saved, and mean nothing outside the save.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedMaterials {
    pub definitions: Vec<(MaterialId, MaterialDef)>,
    pub reactions: Vec<Reaction>,
}
