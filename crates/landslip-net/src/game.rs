//! A game's own part of a shared world.

use landslip::{Command, Edit, Outcome, Terrain};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Names a player. In an infinite world, their client holds what the terrain's viewer of this number sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u64);

/// What a player asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request<const N: usize, Action> {
    /// An edit of the terrain.
    Edit(Edit<N>),
    /// One of the game's own commands.
    Action(Action),
}

/// Something that happens at the start of a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Input<const N: usize, Action> {
    /// A player has joined.
    Joined(PlayerId),
    /// A player has left.
    Left(PlayerId),
    /// A player's request was accepted.
    Request(PlayerId, Request<N, Action>),
    /// The server's own command.
    Command(Command<N>),
}

/// What a game may change in its turn.
#[derive(Debug)]
#[non_exhaustive]
pub struct Turn<'a, const N: usize> {
    /// The terrain. In an infinite world the game is run on each client's [part](Terrain::is_follower) too,
    /// where anything may be unloaded and stay so. It must not panic at that; what it gets wrong is corrected.
    pub terrain: &'a mut Terrain<N>,
    /// What the input did, if it is an edit or a command: to credit a player with what they dug.
    pub outcome: Option<&'a Outcome<N>>,
}

/// A request that the server has yet to accept.
#[derive(Debug)]
#[non_exhaustive]
pub struct Petition<'a, const N: usize, Action> {
    /// The terrain, as it is before the tick.
    pub terrain: &'a Terrain<N>,
    /// The player who asks.
    pub player: PlayerId,
    /// The request. An edit is valid and within the [limits](crate::Limits). An action has had no check.
    pub request: &'a Request<N, Action>,
}

/// A game's state and rules, which run on every machine. They have to be deterministic: no clock, no order
/// from a hash map, and no `sin` or `powf` but `libm`'s. The state is hashed, sent and recorded through serde.
///
/// `()` is a game with no state, in which anyone may make any edit.
pub trait Game<const N: usize>: Clone + Serialize + DeserializeOwned {
    /// What players can do, beside editing the terrain.
    type Action: Clone + Serialize + DeserializeOwned;

    /// The game's name and version. A peer with a different name or version is refused.
    const VERSION: &'static str;

    /// The server's rule, which accepts a request or gives the reason not to. The default accepts every
    /// action and no edit.
    fn judge(&self, petition: Petition<N, Self::Action>) -> Result<(), String> {
        match petition.request {
            Request::Action(_) => Ok(()),
            Request::Edit(_) => Err("this game takes no edits from players".into()),
        }
    }

    /// Takes each of a tick's inputs, in order. An edit or a command has been made already.
    fn on_input(&mut self, _turn: Turn<N>, _input: &Input<N, Self::Action>) {}

    /// Runs after the terrain's tick.
    fn tick(&mut self, _turn: Turn<N>) {}

    /// In an infinite world, the part of the game's state that a player's client holds, such as the players near it. The
    /// client runs that part, which must not panic at an input from a player that it lacks. The default is `None`, for all.
    fn seen_by(&self, _player: PlayerId) -> Option<Self> {
        None
    }

    /// In an infinite world, whether a player's client is sent the actions of another player. What it misses is corrected,
    /// unless that changes settings, materials or growth. The default is true. Edits are sent to the clients that they are near.
    fn hears(&self, _player: PlayerId, _other: PlayerId) -> bool {
        true
    }
}

impl<const N: usize> Game<N> for () {
    type Action = ();

    const VERSION: &'static str = "no game";

    fn judge(&self, _: Petition<N, ()>) -> Result<(), String> {
        Ok(())
    }
}
