//! Why a file could not be read or written.

use std::path::PathBuf;

/// Why a file could not be read or written. The message is whole, with every cause in it.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with the file at this path.
    #[error("{}: {cause}{}", path.display(), advise(.backup))]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: Box<Error>,
        /// For a world file that cannot be opened, its [backup](crate::backup_path) if it has one.
        backup: Option<PathBuf>,
    },
    /// A line of text is wrong.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Line {
        /// The line's number, from 1.
        line: usize,
        /// What is wrong.
        cause: String,
    },

    /// An image has no air, and seems to be drawn on a color that stands for air.
    #[error(
        "the image has no air, and its top edge is mostly {hex}. If that color is the background, add --background \"{hex}\" \
         to the command, background = \"{hex}\" to the scene's [terrain], or with_background(Background::Color({color:?})) \
         to the MaterialTable. If the whole image is solid, the background is \"none\". Or give a mask",
        hex = crate::swatch::hex_color(*.color)
    )]
    #[non_exhaustive]
    FlatBackground {
        /// The commonest color of the image's top edge.
        color: landslip::Rgb,
    },
    /// A mask does not fit its map or leaves nothing of it, or a background is not in it.
    #[error("{0}")]
    Mismatch(String),

    /// A world file is open in another program, or elsewhere in this one.
    #[error("the file is in use: this or another program has it open")]
    InUse,

    /// The save in a world file does not open.
    #[error(transparent)]
    Open(#[from] landslip::save::OpenError),

    /// The system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// There is nothing in the file.
    #[error("{0}")]
    Empty(String),
    /// The file is in another format, or a variant that is not read.
    #[error("{0}")]
    Unsupported(String),
    /// The file is in the right format, but cut short or corrupt.
    #[error("the file is damaged: {0}")]
    Damaged(String),
    /// The file goes past one of the [`limits`](crate::limits).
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
    /// The engine refused what the file holds.
    #[error(transparent)]
    Engine(#[from] landslip::Error),
}

/// What a call that can fail returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The message, which is what `unwrap` and a `main` that fails should print.
impl std::fmt::Debug for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

fn advise(backup: &Option<PathBuf>) -> String {
    let advice = |path: &PathBuf| format!(". It cannot be opened, but there is a backup: {}", path.display());
    backup.as_ref().map(advice).unwrap_or_default()
}

pub(crate) fn at_most(what: &'static str, size: u64, limit: u64) -> Result<()> {
    if size <= limit { Ok(()) } else { Err(Error::TooLarge { what, size, limit }) }
}
