//! Text as editors really save it.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// Reads UTF-8, UTF-16 with a byte order mark, or else Windows-1252, with any line endings.
/// It is `None` for what is not text at all.
pub(super) fn decode(bytes: &[u8]) -> Option<String> {
    let guess = if Encoding::utf8_valid_up_to(bytes) == bytes.len() { UTF_8 } else { WINDOWS_1252 };
    // A byte order mark overrules the guess.
    let (text, ..) = guess.decode(bytes);
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}
