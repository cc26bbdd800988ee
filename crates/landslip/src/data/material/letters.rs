//! The letters that stand for materials in text.

use super::{MaterialDef, MaterialId, Materials, standard};
use crate::base::error::Result;

impl Materials {
    /// Each material's letter in text maps and edit lists, in the order of the ids. Air has `.`.
    ///
    /// A game's material with no [`letter`](MaterialDef::letter) gets the first capital of its name
    /// that is free, or else some other letter. The choice depends on the other materials, so a file that is written
    /// says what each such letter stands for.
    ///
    /// If a game's material is given the letter of a standard one from brick on, that one gets a capital likewise.
    pub fn letters(&self) -> Vec<(MaterialId, char)> {
        let chosen: Vec<char> = self.iter().filter_map(|(_, material)| material.letter).collect();
        let (mut letters, mut borrowers) = (Vec::new(), Vec::new());
        for (id, material) in self.iter() {
            match material.letter.or(standard::letter(id).filter(|letter| !chosen.contains(letter))) {
                Some(letter) => letters.push((id, letter)),
                None => borrowers.push((id, material)),
            }
        }
        // Standard materials choose last, so that a new one shifts no letter of a game's.
        borrowers.sort_by_key(|(id, _)| id.is_standard());
        for (id, material) in borrowers {
            let capitals = material.name.chars().flat_map(char::to_uppercase).chain('A'..='Z').chain('À'..);
            let is_free = |letter: &char| letters.iter().all(|(_, taken)| taken != letter);
            let free = capitals.filter(|letter| letter.is_uppercase()).find(is_free);
            letters.extend(free.map(|letter| (id, letter)));
        }
        letters.sort_unstable();
        letters
    }

    pub(super) fn check_letter(&self, material: &MaterialDef) -> Result<()> {
        let Some(letter) = material.letter else { return Ok(()) };
        if !letter.is_alphabetic() {
            return Err(material.problem("has a letter that is not one"));
        }
        let replaced = self.replaced_by(material);
        let reserved = |id: MaterialId| standard::letter(id).filter(|_| !id.gives_way());
        let mut others = self.iter().filter(|&(id, _)| Some(id) != replaced);
        if others.any(|(id, other)| [other.letter, reserved(id)].contains(&Some(letter))) {
            return Err(material.problem("has the letter of another"));
        }
        Ok(())
    }
}
