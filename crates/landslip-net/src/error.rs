//! What can go wrong in a session or a replay.

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The other side runs another version, or has other materials.
    #[error("{0}")]
    Mismatch(String),
    /// The server has sent this client away.
    #[error("the server ended the session: {0}")]
    Dropped(String),
    /// A request is past the server's [limits](crate::Limits), or the client has not joined. It was not sent.
    #[error("{0}")]
    NotSent(String),
    /// A message or a replay cannot be read.
    #[error("{0}")]
    Malformed(String),
    /// A replay did not play as it was recorded.
    #[error("the replay differs at tick {tick}: {}", describe(.chunk, .cause))]
    #[non_exhaustive]
    Differs {
        /// The first tick that was checked and differs, counted as [`Terrain::ticks`](landslip::Terrain::ticks) does.
        tick: u64,
        /// The first chunk that differs then, if any does.
        chunk: Option<Vec<i32>>,
        /// What else does.
        cause: String,
    },
    /// The connection has failed, or has ended.
    #[error("{0}")]
    Transport(String),
    /// The engine refused something.
    #[error(transparent)]
    Refused(#[from] landslip::Error),
    /// The world that was sent or recorded does not open.
    #[error(transparent)]
    Open(#[from] landslip::OpenError),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

fn describe(chunk: &Option<Vec<i32>>, cause: &str) -> String {
    chunk.as_ref().map_or_else(|| cause.into(), |chunk| format!("the first chunk that differs is {chunk:?}"))
}
