//! Maps and edits as text, in which each material is a letter.

mod alphabet;
mod edit_list;
mod map;

pub use edit_list::{CellEdit, apply_edits, decode_edit_list, encode_edit_list};
pub use map::{decode_text_map, encode_text_map};

use crate::error::{Error, Result};

/// What to say of a U+FFFD that stands where it matters.
pub const NOT_UTF_8: &str = "a letter cannot be decoded; save the file as UTF-8";

/// Reads UTF-8, or what a byte order mark names. What cannot be decoded becomes U+FFFD, which does no harm in a title
/// or a comment. Every line ending becomes `\n`.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(Error::Unsupported("it is not text in UTF-8".into()));
    }
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n"))
}
