//! Why a file could not be read or written.

use std::path::PathBuf;

/// Why a file could not be read or written. The message is whole, with every cause in it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with the file at this path.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: Box<Error>,
    },
    /// A line of text is wrong.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Line {
        /// Its number, from 1.
        line: usize,
        /// What is wrong.
        cause: String,
    },

    /// A world file is open in another program, or elsewhere in this one.
    #[error("the file is in use: another program has it open")]
    InUse,

    /// The save in a world file does not open.
    #[error(transparent)]
    Open(#[from] landslip::OpenError),

    /// The system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// There is nothing in it.
    #[error("{0}")]
    Empty(&'static str),
    /// It is in another format, or a variant that is not read.
    #[error("{0}")]
    Unsupported(String),
    /// It is in the right format, but cut short or corrupt.
    #[error("the file is damaged: {0}")]
    Damaged(String),
    /// It goes past one of the [`limits`](crate::limits).
    #[error("too large: {size} {what}, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many there were.
        size: u64,
        /// How many there may be.
        limit: u64,
    },
    /// The engine refused what it holds.
    #[error(transparent)]
    Engine(#[from] landslip::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn at_most(what: &'static str, size: u64, limit: u64) -> Result<()> {
    if size <= limit { Ok(()) } else { Err(Error::TooLarge { what, size, limit }) }
}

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
        return Err(Error::Empty("the file is empty"));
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
