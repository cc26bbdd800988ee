//! The materials of a terrain, by id and by name.

use super::{Forms, MaterialDef, MaterialId, Reaction, Rubble, SavedMaterials, standard};
use crate::base::error::{self, Error, Result};
use crate::base::hash::Hasher;
use crate::base::limits;
use crate::base::material_id::FIRST_GAME_BYTE;

/// The standard materials and the game's own. The default has only the standard ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Materials {
    standard: Vec<MaterialDef>,
    game: Vec<MaterialDef>,
    reactions: Vec<Reaction>,
    forms: Forms,
}

impl Default for Materials {
    fn default() -> Self {
        let (standard, mut forms) = (Vec::from_iter(standard::definitions()), Forms::default());
        for (byte, material) in (0..).zip(&standard) {
            forms.note(byte, material);
        }
        Self { standard, game: Vec::new(), reactions: standard::reactions(), forms }
    }
}

impl Materials {
    /// Adds a material, or changes the one that has its name, and returns its id. Ids are given
    /// out in order, so the same calls give the same ids.
    ///
    /// A [new](MaterialDef::new) material named as a standard one from brick on, such as steel or acid, is the game's own, with an id of its own. The
    /// standard one keeps its id, and is then named `standard steel`, for example. To change the standard one, define a
    /// clone of it.
    pub fn define(&mut self, material: MaterialDef) -> Result<MaterialId> {
        material.validate()?;
        self.check_letter(&material)?;
        if let Rubble::Other(rubble) = material.rubble {
            self.get(rubble)?;
        }
        for transition in material.decay.iter().chain(&material.hardening) {
            self.get(transition.into)?;
        }
        if material.name == self.standard[0].name {
            return Err(material.problem("cannot be changed"));
        }
        match self.replaced_by(&material) {
            Some(id) => {
                self.replace(id, material);
                Ok(id)
            }
            None => self.add(material),
        }
    }

    /// The material that [`define`](Self::define) would change to this one, or `None` if it would add one.
    pub fn replaced_by(&self, material: &MaterialDef) -> Option<MaterialId> {
        let name = material.name.trim_start_matches(standard::GIVEN_WAY);
        let original = material.standard.filter(|id| id.gives_way() && id.standard_name() == Some(name));
        original.or_else(|| self.byte_named(&material.name).map(MaterialId::from_byte).filter(|id| !id.gives_way()))
    }

    fn replace(&mut self, id: MaterialId, material: MaterialDef) {
        let Self { standard, game, forms, .. } = self;
        forms.note(id.byte().unwrap_or_default(), &material);
        let byte = usize::from(id.byte().unwrap_or_default());
        let old = match byte.checked_sub(FIRST_GAME_BYTE.into()) {
            Some(index) => &mut game[index],
            None => &mut standard[byte],
        };
        *old = MaterialDef { name: std::mem::take(&mut old.name), standard: old.standard, ..material };
    }

    fn add(&mut self, material: MaterialDef) -> Result<MaterialId> {
        error::at_most("a game's materials", self.game.len() as u64 + 1, limits::GAME_MATERIALS)?;
        // Only a standard material that gives way can have the name, and names have to stay unique.
        if let Some(byte) = self.byte_named(&material.name) {
            let name = standard::free_name(&material.name, |name| self.byte_named(name).is_some());
            self.standard[usize::from(byte)].name = name;
        }
        let byte = (usize::from(FIRST_GAME_BYTE) + self.game.len()) as u8;
        self.forms.note(byte, &material);
        self.game.push(MaterialDef { standard: None, ..material });
        Ok(MaterialId::from_byte(byte))
    }

    /// Adds a reaction in place of any between the same two materials. A chance of zero only
    /// takes the old reaction away.
    pub fn define_reaction(&mut self, reaction: Reaction) -> Result<()> {
        error::fraction("a reaction's chance", reaction.chance)?;
        error::require((0.0..=64.0).contains(&reaction.blast), "a reaction's blast", reaction.blast, "from 0 to 64")?;
        for &id in reaction.between.iter().chain(&reaction.into) {
            self.get(id)?;
        }
        if reaction.between == [MaterialId::AIR; 2] {
            return Err(self.standard[0].problem("cannot react with itself"));
        }
        self.reactions.retain(|known| !known.is_between(reaction.between));
        if reaction.chance > 0.0 {
            self.reactions.push(reaction);
        }
        Ok(())
    }

    pub(crate) fn clear_reactions(&mut self) {
        self.reactions.clear();
    }

    /// Every reaction, the standard ones first.
    pub fn reactions(&self) -> &[Reaction] {
        &self.reactions
    }

    /// The id of the material with this name. If there is none, the error gives the nearest name.
    pub fn id(&self, name: &str) -> Result<MaterialId> {
        self.byte_named(name).map(MaterialId::from_byte).ok_or_else(|| {
            let names = self.iter().map(|(_, material)| material.name.as_str());
            let nearest = names.min_by_key(|known| strsim::osa_distance(known, &name.to_lowercase()));
            Error::UnknownMaterialName { name: name.into(), nearest: nearest.unwrap_or_default().into() }
        })
    }

    /// The material with this id.
    #[inline]
    pub fn get(&self, id: MaterialId) -> Result<&MaterialDef> {
        id.byte().and_then(|byte| self.find(byte)).ok_or(Error::UnknownMaterial(id))
    }

    /// Every material, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (MaterialId, &MaterialDef)> {
        self.by_byte().map(|(byte, material)| (MaterialId::from_byte(byte), material))
    }

    pub(crate) fn save(&self) -> SavedMaterials {
        let Self { standard: _, game: _, reactions, forms: _ } = self;
        let definitions = self.iter().map(|(id, material)| (id, material.clone())).collect();
        SavedMaterials::new(definitions, reactions.clone())
    }

    pub(crate) fn hash(&self, hasher: &mut Hasher) {
        let Self { standard, game, reactions, forms: _ } = self;
        hasher.add(&(standard, game, reactions));
    }

    #[inline]
    pub(crate) fn forms(&self) -> &Forms {
        &self.forms
    }

    pub(crate) fn by_byte(&self) -> impl Iterator<Item = (u8, &MaterialDef)> {
        (0..=u8::MAX).zip(&self.standard).chain((FIRST_GAME_BYTE as u8..=u8::MAX).zip(&self.game))
    }

    /// The material of a cell. Bytes are checked on their way into a terrain, so each byte has a material.
    #[inline]
    pub(crate) fn of(&self, byte: u8) -> &MaterialDef {
        self.find(byte).unwrap_or(&self.standard[0])
    }

    #[inline]
    fn find(&self, byte: u8) -> Option<&MaterialDef> {
        match usize::from(byte).checked_sub(FIRST_GAME_BYTE.into()) {
            Some(index) => self.game.get(index),
            None => self.standard.get(usize::from(byte)),
        }
    }

    fn byte_named(&self, name: &str) -> Option<u8> {
        self.by_byte().find(|(_, material)| material.name == name).map(|(byte, _)| byte)
    }
}
