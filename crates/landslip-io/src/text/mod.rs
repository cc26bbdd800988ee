//! Maps and edits as text, in which each material is a letter.

mod edit_list;
mod map;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use landslip::{MaterialId, Materials};
use rustc_hash::FxHashMap;

pub use edit_list::{CellEdit, apply_edits, decode_edit_list, encode_edit_list};
pub use map::{decode_text_map, encode_text_map};

use crate::error::{Error, Result};

/// Reads text as editors save it: UTF-8, UTF-16 with a byte order mark, or else Windows-1252. Every
/// line ending becomes `\n`.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    let guess = if Encoding::utf8_valid_up_to(bytes) == bytes.len() { UTF_8 } else { WINDOWS_1252 };
    // A byte order mark overrules the guess.
    let (text, ..) = guess.decode(bytes);
    if text.contains('\0') {
        return Err(Error::Unsupported("it is not text".into()));
    }
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n"))
}

struct Alphabet<'a> {
    materials: &'a Materials,
    ids: FxHashMap<char, MaterialId>,
    letters: FxHashMap<MaterialId, char>,
}

impl<'a> Alphabet<'a> {
    fn of(materials: &'a Materials) -> Self {
        let letters: FxHashMap<_, _> = materials.letters().into_iter().collect();
        Self { materials, ids: letters.iter().map(|(&id, &letter)| (letter, id)).collect(), letters }
    }

    fn letter(&self, id: MaterialId) -> Result<char> {
        Ok(self.letters.get(&id).copied().ok_or(landslip::Error::UnknownMaterial(id))?)
    }

    fn material(&self, letter: char) -> std::result::Result<MaterialId, String> {
        self.ids.get(&letter).copied().ok_or_else(|| {
            let known = self.materials.iter().map(|(id, material)| format!("{} {}", self.letters[&id], material.name));
            format!("no material has the letter {letter:?} (there are: {})", known.collect::<Vec<_>>().join(", "))
        })
    }
}
