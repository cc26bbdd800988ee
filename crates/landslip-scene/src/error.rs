//! What went wrong, and where.

use std::fmt::Display;
use std::path::Path;

/// Bad input. The message gives the file, the line where there is one, and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// The result of reading or running a scene.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// With this message.
    pub fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    /// With a message that starts with the file.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn at_line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self(format!("{}:{line}: {cause}", path.display()))
    }
}

impl From<landslip_io::Error> for Error {
    fn from(error: landslip_io::Error) -> Self {
        Self::new(error)
    }
}

impl From<landslip::Error> for Error {
    fn from(error: landslip::Error) -> Self {
        Self::new(error)
    }
}
