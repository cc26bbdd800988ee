//! The letters that stand for materials in text.

use super::{MaterialDef, MaterialId, Materials, standard};
use crate::base::error::Result;

impl Materials {
    /// Each material's letter in text maps and edit lists, in the order of the ids. Air has `.`.
    ///
    /// A game's material with no [`letter`](MaterialDef::letter) gets the first capital of its name
    /// that is free, or else some other letter. The choice depends on the other materials, so a file that is written
    /// says what each such letter stands for.
    pub fn letters(&self) -> Vec<(MaterialId, char)> {
        let mut taken: Vec<char> = self.iter().filter_map(|(id, material)| given(id, material)).collect();
        let letter = |(id, material): (MaterialId, &MaterialDef)| {
            let letter = given(id, material).or_else(|| {
                let capitals = material.name.chars().flat_map(char::to_uppercase).chain('A'..='Z').chain('À'..);
                let free = capitals.filter(|letter| letter.is_uppercase()).find(|letter| !taken.contains(letter))?;
                taken.push(free);
                Some(free)
            });
            Some((id, letter?))
        };
        self.iter().filter_map(letter).collect()
    }

    pub(super) fn check_letter(&self, material: &MaterialDef) -> Result<()> {
        let Some(letter) = material.letter else { return Ok(()) };
        if !letter.is_alphabetic() {
            return Err(material.problem("has a letter that is not one"));
        }
        let mut others = self.iter().filter(|(_, other)| other.name != material.name);
        if others.any(|(id, other)| [other.letter, standard::letter(id)].contains(&Some(letter))) {
            return Err(material.problem("has the letter of another"));
        }
        Ok(())
    }
}

fn given(id: MaterialId, material: &MaterialDef) -> Option<char> {
    material.letter.or(standard::letter(id))
}
