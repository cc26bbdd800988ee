//! The commands of a scene, each with its tick.

use landslip::Command;

/// A command, and when it happens.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cue<const N: usize> {
    /// The command is applied at the start of this tick of the run, counted from 0.
    pub tick: u64,
    /// What happens.
    pub command: Command<N>,
}
