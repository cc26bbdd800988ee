//! What can go wrong in a session or a replay.

/// Why a call failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The other side runs another version, or has other materials.
    #[error("{0}")]
    Mismatch(String),
    /// The server has sent this client away.
    #[error("the server ended the session: {0}")]
    Dropped(String),
    /// A request is invalid, or past the server's [limits](crate::Limits). It was not sent.
    #[error("{0}")]
    BadRequest(String),
    /// A request came from a client that has yet to join, or for a player who is not local.
    #[error("the player has not joined")]
    NotJoined,
    /// The server has a player with this id already.
    #[error("the id of player {} is taken", .0.0)]
    IdTaken(crate::game::PlayerId),
    /// A later release wrote the replay.
    #[error("the replay is from a newer version of Landslip: its format is {found}, and this one reads up to {newest}")]
    #[non_exhaustive]
    Newer {
        /// The replay's format.
        found: u32,
        /// The newest that this release reads.
        newest: u32,
    },
    /// A message or a replay cannot be read.
    #[error("{0}")]
    Malformed(String),
    /// A replay of this release did not play as it was recorded.
    #[error("the replay differs at tick {tick}: {}", describe(.chunk, .cause))]
    #[non_exhaustive]
    Differs {
        /// The first tick that was checked and differs, counted as [`Terrain::tick_count`](landslip::Terrain::tick_count) does.
        tick: u64,
        /// The first chunk that differs then, if any does.
        chunk: Option<Vec<i32>>,
        /// What differs, if no chunk does.
        cause: String,
    },
    /// The connection has failed, or has ended.
    #[error("{0}")]
    Transport(String),
    /// The engine refused something.
    #[error(transparent)]
    Engine(#[from] landslip::Error),
    /// The world that was sent or recorded does not open.
    #[error(transparent)]
    Open(#[from] landslip::save::OpenError),
}

/// What a call that can fail returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The message, which is what `unwrap` and a `main` that fails should print.
impl std::fmt::Debug for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

pub(crate) fn describe(chunk: &Option<Vec<i32>>, cause: &str) -> String {
    chunk.as_ref().map_or_else(|| cause.into(), |chunk| format!("the first chunk that differs is {chunk:?}"))
}
