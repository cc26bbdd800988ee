//! Telling what a file is, when it is not what was asked for.

use crate::error::{Error, Result};

/// Fails unless `bytes` start with `magic`, and says what they are instead if it can tell.
pub(crate) fn expect_format(bytes: &[u8], magic: &[u8], name: &str) -> Result<()> {
    if bytes.starts_with(magic) {
        return Ok(());
    }
    Err(if !bytes.is_empty() && magic.starts_with(bytes) { cut_short() } else { other_format(bytes, name) })
}

/// The complaint about a file that is not what `name` says.
pub(crate) fn other_format(bytes: &[u8], name: &str) -> Error {
    const KNOWN: [(&[u8], &str); 3] = [
        (b"VOX ", "a MagicaVoxel file"),
        (b"redb", "a world file"),
        (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"),
    ];
    let other = if bytes.is_empty() {
        return Error::Empty("the file is empty".into());
    } else if let Some((_, known)) = KNOWN.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        known.to_string()
    } else if let Ok(format) = image::guess_format(bytes) {
        format!("an image in the {} format", format!("{format:?}").to_uppercase())
    } else if is_slab6(bytes) {
        "in the SLAB6 format, another one that uses the extension .vox".into()
    } else {
        "in some other format".into()
    };
    Error::Unsupported(format!("this is not {name}: it is {other}"))
}

pub(crate) fn cut_short() -> Error {
    Error::Damaged("it is cut short".into())
}

/// SLAB6 has no signature: three sizes, a byte for each voxel, and a palette of 768 bytes.
fn is_slab6(bytes: &[u8]) -> bool {
    let sizes = bytes.as_chunks::<4>().0.iter().take(3).map(|&size| u128::from(u32::from_le_bytes(size)));
    12 + sizes.product::<u128>() + 768 == bytes.len() as u128
}
