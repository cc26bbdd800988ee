//! How a piece moves. Whatever does not care which way that is asks here.

use serde::{Deserialize, Serialize};

use super::falling::Falling;
use super::rigid::{OVERHANG, Rigid};
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Region};

/// All of a piece's state but its cells. It is hashed, saved and sent as it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Movement<const N: usize> {
    Falling(Falling<N>),
    Rigid(Box<Rigid<N>>),
}

impl<const N: usize> Movement<N> {
    pub fn velocity(&self) -> Vector<N> {
        match self {
            Self::Falling(falling) => falling.velocity,
            Self::Rigid(rigid) => rigid.velocity,
        }
    }

    /// Sets the velocity, and keeps a rigid piece from landing before the physics engine has seen the change.
    pub fn set_velocity(&mut self, velocity: Vector<N>) {
        match self {
            Self::Falling(falling) => falling.velocity = velocity,
            Self::Rigid(rigid) => rigid.velocity = velocity,
        }
        self.wake();
    }

    pub fn push(&mut self, change: Vector<N>) {
        self.set_velocity(self.velocity() + change);
    }

    /// Keeps a rigid piece from landing before the physics engine has seen what was done to it.
    pub fn wake(&mut self) {
        if let Self::Rigid(rigid) = self {
            rigid.wake();
        }
    }

    /// Lets the piece go on as if it had never met the ground.
    pub fn forget_knocks(&mut self) {
        match self {
            Self::Falling(falling) => falling.hardest_knock = 0.0,
            Self::Rigid(rigid) => rigid.hardest_knock = 0.0,
        }
    }

    pub fn as_rigid(&self) -> Option<&Rigid<N>> {
        match self {
            Self::Falling(_) => None,
            Self::Rigid(rigid) => Some(rigid),
        }
    }

    pub fn is_persistent(&self) -> bool {
        self.as_rigid().is_some_and(|rigid| rigid.is_persistent)
    }

    /// For how many ticks the piece has lain still. A falling one lands instead.
    pub fn still_ticks(&self) -> u32 {
        self.as_rigid().map_or(0, |rigid| rigid.still_ticks)
    }

    /// Where the piece's grid stands in the terrain's.
    #[inline]
    pub fn frame(&self) -> Frame<N> {
        match self {
            Self::Falling(falling) => Frame::shifted(falling.offset()),
            Self::Rigid(rigid) => rigid.frame(),
        }
    }

    /// The same, but on whole cells if the piece falls by itself.
    #[inline]
    pub fn filled_frame(&self) -> Frame<N> {
        match self {
            Self::Falling(falling) => Frame::shifted(falling.at.as_f64()),
            Self::Rigid(rigid) => rigid.frame(),
        }
    }

    /// How far the piece came in the last tick.
    pub fn moved(&self) -> Vector<N> {
        match self {
            Self::Falling(falling) => falling.moved(),
            Self::Rigid(rigid) => rigid.transform.position - rigid.drawn(0.0).position,
        }
    }

    /// Whether a movement that was read is one that a piece could have had, with cells in this region of its grid.
    pub fn is_possible_for(&self, cells: &Region<N>) -> bool {
        match self {
            Self::Falling(falling) => {
                // A shift past the range of `i32` leaves no cells.
                let filled = cells.shifted(falling.at);
                falling.is_possible() && filled.size() == cells.size() && Region::ALL.grown(OVERHANG).encloses(&filled)
            }
            Self::Rigid(rigid) => {
                rigid.is_possible() && Region::of_cell(rigid.origin.floor()).grown(OVERHANG).encloses(cells)
            }
        }
    }
}
