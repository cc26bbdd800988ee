//! Telling what a file is, when it is not what was asked for.

use crate::error::{Error, Result};

/// Fails unless `bytes` start with `magic`, and says what they are instead if it can tell.
pub(crate) fn expect_format(bytes: &[u8], magic: &[u8], name: &str) -> Result<()> {
    const KNOWN: [(&[u8], &str); 10] = [
        (b"\x89PNG\r\n\x1a\n", "a PNG image"),
        (b"\x89PNG", "a PNG image whose line endings were converted"),
        (b"VOX ", "a MagicaVoxel file"),
        (b"\xff\xd8\xff", "a JPEG image"),
        (b"redb", "a world file"),
        (b"GIF8", "a GIF image"),
        (b"BM", "a BMP image"),
        (b"RIFF", "a WebP image or other RIFF file"),
        (b"PK\x03\x04", "a ZIP archive"),
        (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"),
    ];
    if bytes.is_empty() {
        return Err(Error::Empty("the file is empty".into()));
    }
    if bytes.starts_with(magic) {
        return Ok(());
    }
    if magic.starts_with(bytes) {
        return Err(cut_short());
    }
    let known = KNOWN.iter().find(|(magic, _)| bytes.starts_with(magic)).map(|&(_, name)| name);
    let other = known.or(is_slab6(bytes).then_some("in the SLAB6 format, another one that uses the extension .vox"));
    Err(Error::Unsupported(match other {
        Some(other) => format!("this is not {name}: it is {other}"),
        None => format!("this is not {name}: it is in some other format"),
    }))
}

pub(crate) fn cut_short() -> Error {
    Error::Damaged("it is cut short".into())
}

/// SLAB6 has no signature: three sizes, a byte for each voxel, and a palette of 768 bytes.
fn is_slab6(bytes: &[u8]) -> bool {
    let sizes = bytes.as_chunks::<4>().0.iter().take(3).map(|&size| u128::from(u32::from_le_bytes(size)));
    12 + sizes.product::<u128>() + 768 == bytes.len() as u128
}
