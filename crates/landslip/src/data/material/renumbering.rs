//! From the ids that materials had in a save to those that they have in the game.

use super::{MaterialDef, MaterialFilter, MaterialId, Reaction, Rubble, Tally};

/// The ids that a save's materials have in the terrain that was opened from it. The terrain is converted already. Use
/// this to convert the ids that the game stored itself, such as an inventory's. The default changes no id.
///
/// ```
/// # use landslip::prelude::*;
/// # use landslip::{Materials, save::Opener};
/// # let mut terrain = Terrain2::bounded([8, 8])?;
/// let gold = terrain.define_material(MaterialDef::new("gold", [240, 200, 40]))?;
/// let (save, inventory) = (terrain.to_bytes(), Tally::from(vec![(gold, 100)]));
///
/// // A later version of the game defines another material first.
/// let mut materials = Materials::default();
/// materials.define(MaterialDef::new("mud", [90, 60, 30]))?;
/// let gold = materials.define(MaterialDef::new("gold", [240, 200, 40]))?;
/// let opened = Opener::<2>::new().with_materials(materials).open(&save)?;
/// assert_eq!(opened.renumbering.tally(&inventory).count(gold), 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Renumbering(Vec<(MaterialId, MaterialId)>);

impl Renumbering {
    pub(crate) fn add(&mut self, old: MaterialId, new: MaterialId) {
        if old != new {
            self.0.push((old, new));
        }
    }

    pub(crate) fn changes_nothing(&self) -> bool {
        self.0.is_empty()
    }

    /// The id that a saved id has become.
    pub fn of(&self, id: MaterialId) -> MaterialId {
        self.0.iter().find(|(old, _)| *old == id).map_or(id, |&(_, new)| new)
    }

    /// Converts a saved tally. Materials that have become one are added up, and any that have become air are left out.
    pub fn tally(&self, tally: &Tally) -> Tally {
        tally.iter().map(|(id, count)| (self.of(id), count)).collect::<Vec<_>>().into()
    }

    /// Converts a saved filter, such as a character's blockers.
    pub fn filter(&self, filter: MaterialFilter) -> MaterialFilter {
        filter.renumbered(self)
    }

    pub(crate) fn material(&self, mut material: MaterialDef) -> MaterialDef {
        if let Rubble::Other(rubble) = &mut material.rubble {
            *rubble = self.of(*rubble);
        }
        for transition in material.decay.iter_mut().chain(&mut material.hardening) {
            transition.into = self.of(transition.into);
        }
        material
    }

    pub(crate) fn reaction(&self, reaction: Reaction) -> Reaction {
        let [between, into] = [reaction.between, reaction.into].map(|pair| pair.map(|id| self.of(id)));
        Reaction { between, into, ..reaction }
    }
}

impl MaterialFilter {
    pub(crate) fn renumbered(self, ids: &Renumbering) -> Self {
        self.map_ids(|id| ids.of(id))
    }
}
