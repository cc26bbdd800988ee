//! Why a save does not open.

use crate::base::error::{BadState, Error};
use crate::simulation::generate::GeneratorId;

/// Why a save does not open.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The bytes are something else.
    #[error("this is not a Landslip save")]
    NotASave,

    /// The part that all else depends on is damaged. A damaged chunk is [no error](crate::save::Opened::damaged).
    #[error("the save is damaged: {0}")]
    Damaged(String),

    /// Its [store](crate::save::ChunkStore) cannot be read for the moment.
    #[error("the save cannot be read: {0}")]
    Unreadable(String),

    /// It is in a format that came after this release.
    #[error("the save is from a newer version of Landslip: its format is {found}, and this one reads up to {newest}")]
    #[non_exhaustive]
    Newer {
        /// The save's format.
        found: u32,
        /// The newest that this release reads.
        newest: u32,
    },

    /// It is 3D and was opened as 2D, or the other way round.
    #[error("the save is {found}D")]
    #[non_exhaustive]
    OtherDimensions {
        /// 2 or 3.
        found: usize,
    },

    /// It has a material that the game does not. See [`Opener::rename`](crate::save::Opener::rename).
    #[error("the save has a material `{0}`, which the game does not; define it, rename it, or keep unknown materials")]
    UnknownMaterial(String),

    /// It needs a generator that it was not given. See [`Opener::with_generator`](crate::save::Opener::with_generator).
    #[error("the save needs version {} of the generator `{}`, {}", .saved.version, .saved.name, describe(.saved, .given))]
    #[non_exhaustive]
    OtherGenerator {
        /// What it was made with.
        saved: GeneratorId,
        /// What it was given.
        given: Option<GeneratorId>,
    },

    /// The engine refused something in it.
    #[error("the save cannot be opened: {0}")]
    Engine(#[from] Error),
}

impl OpenError {
    pub(super) fn of_bad_state(cause: BadState) -> Self {
        match cause {
            BadState::Impossible(part) => Self::Damaged(format!("it has {part} that cannot be")),
            BadState::Refused(error) => Self::Engine(error),
        }
    }
}

/// The message, as for an [`Error`].
impl std::fmt::Debug for OpenError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

fn describe(saved: &GeneratorId, given: &Option<GeneratorId>) -> String {
    match given {
        None => "which is not built in, and was not offered to the opener".into(),
        Some(given) if (&given.name, given.version) == (&saved.name, saved.version) => "with other settings".into(),
        Some(given) => format!("but was given version {} of `{}`", given.version, given.name),
    }
}
