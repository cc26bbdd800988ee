//! What a search gives.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use crate::readers::character::Footing;

/// How a character gets from one waypoint to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Move {
    /// It goes on by a cell, up or down a step if need be, and ends on its feet.
    Walk,
    /// It jumps from a stand, from a ladder, or out of liquid.
    Jump,
    /// It runs to the edge of a gap, and jumps from there.
    Leap,
    /// It steps off an edge, lets go of a ladder, or goes down through a platform.
    Drop,
    /// It swims on by a cell.
    Swim,
    /// It climbs on by a cell.
    Climb,
    /// It flies on by a cell.
    Fly,
    /// It digs half its width ahead or down, and goes there.
    Dig,
}

impl Move {
    /// Whether the move starts and ends at rest, with the character in the air between.
    pub(super) fn is_airborne(self) -> bool {
        matches!(self, Self::Jump | Self::Leap | Self::Drop)
    }
}

/// A place on a [`Route`](super::Route), and how it is reached.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waypoint<const N: usize> {
    /// The middle of the character's feet.
    #[serde(with = "BigArray")]
    pub position: [f64; N],
    /// What holds the character there.
    pub footing: Footing,
    /// The move from the waypoint before.
    pub by: Move,
    /// The price of that move: the sixteenths of a cell that the character would walk in its time.
    pub cost: u32,
}

/// Why a [`Route`](super::Route) ends where it does. Short of its goal, that is the nearest place that the search has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RouteEnd {
    /// It is at the goal.
    Goal,
    /// The search had used up its budget.
    Budget,
    /// No way leads there through what is loaded, and the search has come to the edge of that.
    Unloaded,
    /// No way leads there.
    Unreachable,
    /// The way on would have crossed ground that the route itself digs away. Search again from its end.
    Undermined,
}
