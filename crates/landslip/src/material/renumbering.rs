//! From the ids that materials had in a save to those that they have in the game.

use super::{MaterialDef, MaterialId, Reaction, Rubble};

/// The default changes no id.
#[derive(Default)]
pub(crate) struct Renumbering(Vec<(MaterialId, MaterialId)>);

impl Renumbering {
    pub fn add(&mut self, old: MaterialId, new: MaterialId) {
        self.0.extend((old != new).then_some((old, new)));
    }

    pub fn changes_nothing(&self) -> bool {
        self.0.is_empty()
    }

    pub fn of(&self, id: MaterialId) -> MaterialId {
        self.0.iter().find(|(old, _)| *old == id).map_or(id, |&(_, new)| new)
    }

    pub fn material(&self, mut material: MaterialDef) -> MaterialDef {
        if let Rubble::Other(rubble) = &mut material.rubble {
            *rubble = self.of(*rubble);
        }
        material.decay.iter_mut().chain(&mut material.hardening).for_each(|it| it.into = self.of(it.into));
        material
    }

    pub fn reaction(&self, reaction: Reaction) -> Reaction {
        let [between, into] = [reaction.between, reaction.into].map(|pair| pair.map(|id| self.of(id)));
        Reaction { between, into, ..reaction }
    }
}
