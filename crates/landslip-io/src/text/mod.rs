//! Maps and edits as text, in which each material is a letter.

mod alphabet;
mod edit_list;
mod encoding;
mod map;

pub use edit_list::{CellEdit, apply_edits, decode_edit_list, encode_edit_list};
pub use encoding::decode_text;
pub use map::{decode_text_map, encode_text_map};
