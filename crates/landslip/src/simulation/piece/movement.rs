//! How a piece moves. Whatever does not care which way that is asks here.

use serde::{Deserialize, Serialize};

use super::falling::Falling;
use super::rigid::Rigid;
use super::transform::OVERHANG;
use super::tumbling::Tumbling;
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Region};

/// All of a piece's state but its cells. It is hashed, saved and sent as it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Movement<const N: usize> {
    Falling(Falling<N>),
    Rigid(Box<Rigid<N>>),
    Tumbling(Box<Tumbling<N>>),
}

impl<const N: usize> Movement<N> {
    pub fn velocity(&self) -> Vector<N> {
        match self {
            Self::Falling(falling) => falling.velocity,
            Self::Rigid(rigid) => rigid.velocity,
            Self::Tumbling(tumbling) => tumbling.velocity,
        }
    }

    /// In radians a tick. A spin that is only drawn does not count.
    pub fn angular_velocity(&self) -> Vector<3> {
        match self {
            Self::Falling(_) => Vector::ZERO,
            Self::Rigid(rigid) => rigid.angular_velocity,
            Self::Tumbling(tumbling) => tumbling.angular_velocity,
        }
    }

    /// Sets the velocity, and [restarts](Self::restart_rest) the wait for rest.
    pub fn set_velocity(&mut self, velocity: Vector<N>) {
        match self {
            Self::Falling(falling) => falling.velocity = velocity,
            Self::Rigid(rigid) => rigid.velocity = velocity,
            Self::Tumbling(tumbling) => tumbling.velocity = velocity,
        }
        self.restart_rest();
    }

    pub fn push(&mut self, change: Vector<N>) {
        self.set_velocity(self.velocity() + change);
    }

    /// Keeps a piece from landing or sleeping before what was done to it has had its effect.
    pub fn restart_rest(&mut self) {
        match self {
            Self::Falling(_) => {}
            Self::Rigid(rigid) => rigid.wake(),
            Self::Tumbling(tumbling) => tumbling.restart_rest(),
        }
    }

    /// Lets the piece go on as if it had never met the ground.
    pub fn forget_knocks(&mut self) {
        match self {
            Self::Falling(falling) => falling.hardest_knock = 0.0,
            Self::Rigid(rigid) => rigid.hardest_knock = 0.0,
            Self::Tumbling(_) => {}
        }
    }

    pub fn as_rigid(&self) -> Option<&Rigid<N>> {
        match self {
            Self::Rigid(rigid) => Some(rigid),
            _ => None,
        }
    }

    #[inline]
    pub fn as_tumbling(&self) -> Option<&Tumbling<N>> {
        match self {
            Self::Tumbling(tumbling) => Some(tumbling),
            _ => None,
        }
    }

    #[inline]
    pub fn as_tumbling_mut(&mut self) -> Option<&mut Tumbling<N>> {
        match self {
            Self::Tumbling(tumbling) => Some(tumbling),
            _ => None,
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.as_tumbling().is_some_and(|tumbling| tumbling.island.is_some())
    }

    pub fn has_slept(&self) -> bool {
        self.as_tumbling().is_some_and(|tumbling| tumbling.has_slept)
    }

    pub fn is_driven(&self) -> bool {
        self.as_tumbling().is_some_and(|tumbling| tumbling.drive.is_some())
    }

    /// Whether a game has a use for this very piece, so that its largest part keeps its id and no cap takes it.
    pub fn is_kept(&self) -> bool {
        self.is_persistent() || self.is_driven() || self.as_tumbling().is_some_and(|tumbling| tumbling.is_prop)
    }

    pub fn is_persistent(&self) -> bool {
        self.as_rigid().is_some_and(|rigid| rigid.is_persistent)
    }

    /// For how many ticks a rigid piece has lain still. Any other lands or sleeps instead.
    pub fn still_ticks(&self) -> u32 {
        self.as_rigid().map_or(0, |rigid| rigid.still_ticks)
    }

    /// Where the piece's grid stands in the terrain's.
    #[inline]
    pub fn frame(&self) -> Frame<N> {
        match self {
            Self::Falling(falling) => Frame::shifted(falling.offset()),
            Self::Rigid(rigid) => rigid.frame(),
            Self::Tumbling(tumbling) => tumbling.frame(),
        }
    }

    /// The same, but on whole cells if the piece keeps to the grid.
    #[inline]
    pub fn filled_frame(&self) -> Frame<N> {
        match self {
            Self::Falling(falling) => Frame::shifted(falling.at.as_f64()),
            Self::Rigid(rigid) => rigid.frame(),
            Self::Tumbling(tumbling) => tumbling.frame(),
        }
    }

    /// How far the piece came in the last tick.
    pub fn moved(&self) -> Vector<N> {
        match self {
            Self::Falling(falling) => falling.moved(),
            Self::Rigid(rigid) => rigid.transform.position - rigid.drawn(0.0).position,
            Self::Tumbling(tumbling) => tumbling.transform.position - tumbling.drawn(0.0).position,
        }
    }

    /// Whether a movement that was read is one that a piece could have had, with cells in this region of its grid.
    pub fn is_possible_for(&self, cells: &Region<N>) -> bool {
        let is_near = |origin: Vector<N>| Region::of_cell(origin.floor()).grown(OVERHANG).encloses(cells);
        match self {
            Self::Falling(falling) => {
                // A shift past the range of `i32` leaves no cells.
                let filled = cells.shifted(falling.at);
                falling.is_possible() && filled.size() == cells.size() && Region::ALL.grown(OVERHANG).encloses(&filled)
            }
            Self::Rigid(rigid) => rigid.is_possible() && is_near(rigid.origin),
            Self::Tumbling(tumbling) => tumbling.is_possible() && is_near(tumbling.origin),
        }
    }
}
