//! From the bytes of a text file to its text.

use crate::error::{Error, Result};

/// What to say of a U+FFFD that stands where it matters.
pub(super) const NOT_UTF_8: &str = "a letter cannot be decoded; save the file as UTF-8";

/// Reads a text file as every reader of text in this crate does: as UTF-8, or in the encoding that a byte order mark
/// names. Every line ending becomes `\n`. Bytes that cannot be decoded become U+FFFD, which does no harm in a title or
/// a comment. A file with a NUL character is refused, as it is not text.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(Error::Unsupported("it is not text in UTF-8".into()));
    }
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n"))
}
