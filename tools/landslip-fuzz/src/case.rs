//! One case: its dice, and what became of its inputs.

use std::fmt::Display;

use fastrand::Rng;

pub struct Case {
    pub rng: Rng,
    pub given: u64,
    pub accepted: u64,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), given: 0, accepted: 0 }
    }

    /// Counts an input. One that is refused has to say why.
    pub fn count<T>(&mut self, outcome: Result<T, impl Display>) -> Option<T> {
        self.given += 1;
        self.accepted += u64::from(outcome.is_ok());
        let cause = outcome.as_ref().err().map(ToString::to_string).inspect(|cause| log(format!("refused: {cause}")));
        assert!(cause.is_none_or(|cause| !cause.is_empty()), "an error names no cause");
        outcome.ok()
    }
}

pub trait Dice {
    fn one_in(&mut self, count: u32) -> bool;
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T;
}

impl Dice for Rng {
    fn one_in(&mut self, count: u32) -> bool {
        self.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.usize(..choices.len())].clone()
    }
}

/// Adds a line to what is shown if the case fails.
pub fn log(line: impl Display) {
    // Formatting straight to stderr would make a system call of every word.
    let line = format!("{line}\n");
    eprint!("{line}");
}
