//! What bad input returns, and the checks that find it.

use super::material_id::MaterialId;

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite, or outside the range that the call takes.
    #[error("{name} is {value:?}, but must be {expected}")]
    #[non_exhaustive]
    OutOfRange {
        /// The argument or setting.
        name: &'static str,
        /// What it was.
        value: f64,
        /// What it may be.
        expected: &'static str,
    },
    /// A call goes past one of the [`limits`](crate::limits).
    #[error("{what}: {size} is over the limit of {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many there were.
        size: u64,
        /// How many there may be.
        limit: u64,
    },
    /// A buffer does not match the size that came with it.
    #[error("{what} has {found} values, but its size calls for {expected}")]
    #[non_exhaustive]
    WrongLength {
        /// The buffer.
        what: &'static str,
        /// Its length.
        found: u64,
        /// The length it should have.
        expected: u64,
    },
    /// No material has this id.
    #[error("no material has the id {}", .0.to_bits())]
    UnknownMaterial(MaterialId),
    /// No material has this name.
    #[error("unknown material `{name}`; the nearest is `{nearest}`")]
    #[non_exhaustive]
    UnknownMaterialName {
        /// The name that was asked for.
        name: String,
        /// The registered name most like it.
        nearest: String,
    },
    /// A material cannot be defined this way.
    #[error("material `{name}` {problem}")]
    #[non_exhaustive]
    BadMaterial {
        /// The material's name.
        name: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The piece of debris has landed, split or been removed.
    #[error("piece {number} of debris is gone")]
    #[non_exhaustive]
    StaleDebris {
        /// The [bits](crate::DebrisId::to_bits) of its id.
        number: u64,
    },
    /// The call reads a chunk of an infinite world that is not loaded.
    #[error("the chunk {chunk:?} is not loaded")]
    #[non_exhaustive]
    NotLoaded {
        /// Its [position](crate::ChunkPos).
        chunk: Vec<i32>,
    },
    /// A changed chunk is in a [store](crate::save::ChunkStore) that cannot be read for the moment.
    #[error("the chunk {chunk:?} cannot be read from the save: {cause}")]
    #[non_exhaustive]
    UnreadableChunk {
        /// Its [position](crate::ChunkPos).
        chunk: Vec<i32>,
        /// What the store said.
        cause: String,
    },
    /// What was changed in a chunk is lost, as its record in a store is damaged or missing.
    #[error("the chunk {chunk:?} is damaged in the save")]
    #[non_exhaustive]
    DamagedChunk {
        /// Its [position](crate::ChunkPos).
        chunk: Vec<i32>,
    },
    /// An edit takes its cells or colors from a stamp, but was given another shape.
    #[error("this edit copies from a stamp, but its shape is not one")]
    NotAStamp,
    /// What a server sent to correct its client is damaged, or was made for another terrain.
    #[error("the correction is damaged, or was not made for this terrain")]
    BadCorrection,
}

/// What a call that can be refused returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The message, which is what `unwrap` and a `main` that fails should print.
impl std::fmt::Debug for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

/// Why state that was read from a save or a correction is not taken.
#[derive(Debug)]
pub(crate) enum BadState {
    /// No terrain could have had this part of it.
    Impossible(&'static str),
    /// A call would have refused it.
    Refused(Error),
}

impl From<Error> for BadState {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

/// Checks that a part of the state that was read is one that a terrain could have had.
pub(crate) fn possible(holds: bool, part: &'static str) -> Result<(), BadState> {
    if holds { Ok(()) } else { Err(BadState::Impossible(part)) }
}

/// Checks a count that was read, which has to leave room for counting on.
pub(crate) fn countable(count: u64) -> Result<()> {
    at_most("a count in a save", count, super::limits::COUNT)
}

#[inline]
pub(crate) fn require(holds: bool, name: &'static str, value: impl Into<f64>, expected: &'static str) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::OutOfRange { name, value: value.into(), expected })
}

#[inline]
pub(crate) fn finite(name: &'static str, value: f64) -> Result<()> {
    require(value.is_finite(), name, value, "a finite number")
}

#[inline]
pub(crate) fn all_finite(name: &'static str, values: &[f64]) -> Result<()> {
    for &value in values {
        finite(name, value)?;
    }
    Ok(())
}

#[inline]
pub(crate) fn not_negative(name: &'static str, value: f64) -> Result<()> {
    require(value.is_finite() && value >= 0.0, name, value, "finite and not negative")
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<()> {
    require(value.is_finite() && value > 0.0, name, value, "finite and above zero")
}

pub(crate) fn fraction(name: &'static str, value: f64) -> Result<()> {
    require((0.0..=1.0).contains(&value), name, value, "from 0 to 1")
}

#[inline]
pub(crate) fn at_most(what: &'static str, size: u64, limit: u64) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(Error::TooLarge { what, size, limit })
}

pub(crate) fn exact_length(what: &'static str, found: usize, expected: u64) -> Result<()> {
    if found as u64 == expected {
        return Ok(());
    }
    Err(Error::WrongLength { what, found: found as u64, expected })
}
