//! Which letter stands for which material in one file.

use std::collections::BTreeSet;

use landslip::{MaterialId, Materials};
use rustc_hash::FxHashMap;

use super::encoding::NOT_UTF_8;
use crate::error::Result;

/// A game's material with no letter of its own borrows one, which shifts as other materials are added. So a file
/// names each such material that it uses in a legend, on a line like `# S = "steel"`.
pub(super) struct Writing<'a> {
    materials: &'a Materials,
    /// Each material's letter, and whether the file has it.
    letters: FxHashMap<MaterialId, (char, bool)>,
}

impl<'a> Writing<'a> {
    pub fn of(materials: &'a Materials) -> Self {
        let letters = materials.letters().into_iter().map(|(id, letter)| (id, (letter, false)));
        Self { materials, letters: letters.collect() }
    }

    pub fn letter(&mut self, id: MaterialId) -> Result<char> {
        let (letter, is_used) = self.letters.get_mut(&id).ok_or(landslip::Error::UnknownMaterial(id))?;
        *is_used = true;
        Ok(*letter)
    }

    /// The whole file: the legend, and then the text that the letters went into.
    pub fn finish(self, text: &str) -> String {
        let used = borrowed(self.materials).into_iter().filter(|(id, ..)| self.letters[id].1);
        used.map(|(_, letter, name)| legend_line(letter, name) + "\n").collect::<String>() + text
    }
}

/// For each letter that means something in a file, its material or why it has none.
pub(super) struct Reading<'a> {
    materials: &'a Materials,
    meanings: FxHashMap<char, Result<MaterialId, String>>,
}

impl<'a> Reading<'a> {
    pub fn of(text: &str, materials: &'a Materials) -> Self {
        let mut meanings: FxHashMap<_, _> = materials.letters().into_iter().map(|(id, it)| (it, Ok(id))).collect();
        // A material that cannot have its initial may have had another of these letters when the file was written.
        // No file has a standard material's borrowed letter without a legend.
        let mut borrowed = borrowed(materials);
        borrowed.retain(|(id, ..)| !id.is_standard());
        for &(_, own, displaced) in borrowed.iter().filter(|&&(_, letter, name)| capitals(name).next() != Some(letter))
        {
            let might_be_its = |letter: char| letter == own || capitals(displaced).any(|it| it == letter);
            for &(_, letter, name) in borrowed.iter().filter(|&&(_, letter, _)| might_be_its(letter)) {
                let cause = format!(
                    "the letter {letter:?} is ambiguous, as `{displaced}` has no letter of its own and cannot have its \
                     initial. Say what it stands for in a line like {}",
                    legend_line(letter, name)
                );
                meanings.insert(letter, Err(cause));
            }
        }
        let mut named = FxHashMap::<char, BTreeSet<String>>::default();
        for (letter, name) in text.lines().filter_map(|line| legend(line, materials)) {
            named.entry(letter).or_default().insert(name);
        }
        for (letter, names) in named {
            let id = match &Vec::from_iter(names)[..] {
                [name] => materials.id(name).map_err(|cause| format!("the letter {letter:?} stands for an {cause}")),
                names => Err(format!("the letter {letter:?} is said to stand for `{}`", names.join("` and for `"))),
            };
            meanings.insert(letter, id);
        }
        Self { materials, meanings }
    }

    pub fn material(&self, letter: char) -> Result<MaterialId, String> {
        match self.meanings.get(&letter) {
            Some(meaning) => meaning.clone(),
            None if letter == char::REPLACEMENT_CHARACTER => Err(NOT_UTF_8.into()),
            None if letter == '#' => {
                Err(format!("no material has the letter '#'; a legend is like {}", legend_line('S', "steel")))
            }
            None => {
                let known = self.materials.iter().zip(self.materials.letters());
                let known = Vec::from_iter(known.map(|((_, material), (_, it))| format!("{it} {}", material.name)));
                Err(format!("no material has the letter {letter:?} (there are: {})", known.join(", ")))
            }
        }
    }
}

/// The id, the letter and the name of each material that borrows its letter. A standard material's own letter is
/// no capital.
fn borrowed(materials: &Materials) -> Vec<(MaterialId, char, &str)> {
    let all = materials.iter().zip(materials.letters());
    let borrowing = all.filter(|((_, material), (_, letter))| material.letter.is_none() && letter.is_uppercase());
    borrowing.map(|((id, material), (_, letter))| (id, letter, material.name.as_str())).collect()
}

fn capitals(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_uppercase).filter(|letter| letter.is_uppercase())
}

/// The name is quoted as in JSON, so that any name stays on its line.
fn legend_line(letter: char, name: &str) -> String {
    format!("# {letter} = {}", serde_json::Value::from(name))
}

/// The letter and the material's name, if this is a line of the legend. Only a known name needs no quotes, as the line may
/// be a comment.
pub(super) fn legend(line: &str, materials: &Materials) -> Option<(char, String)> {
    let (letter, name) = line.trim_start().strip_prefix('#')?.split_once('=')?;
    // A spreadsheet pads a line with empty fields.
    let name = name.trim_matches(|it: char| it.is_whitespace() || it == ',' || it == ';');
    let bare = || Some(name.trim_matches('\'')).filter(|name| materials.id(name).is_ok()).map(String::from);
    Some((letter.trim().parse().ok()?, serde_json::from_str(name).ok().or_else(bare)?))
}
