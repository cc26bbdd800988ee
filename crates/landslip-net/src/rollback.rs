//! Rollback between peers, with GGRS.
//!
//! Each player's [action](Game::Action) is their input for a tick, so it is small and `Copy`, and is given to the
//! session [`Padded`]. Every peer starts from the same world, with the players in it, and checks the others' [`Identity`](crate::Identity).
//! The example `rollback` is a whole session.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::net::SocketAddr;

/// The version of GGRS that this crate is for.
pub use ggrs;
use ggrs::{Config, GgrsRequest, InputStatus, PredictRepeatLast};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use crate::error::{Error, Result};
use crate::game::{Game, Input, PlayerId, Request};
use crate::limits::at_most;
use crate::protocol::encode;
use crate::world::{SharedWorld, WorldSnapshot};

/// The types of a GGRS session for a world: `SessionBuilder::<Rollback<2, MyGame>>::new()`.
#[derive(Debug)]
pub struct Rollback<const N: usize, G, Address = SocketAddr>(PhantomData<fn() -> (G, Address)>);

impl<const N: usize, G, Address> Config for Rollback<N, G, Address>
where
    G: Game<N, Action: Copy + PartialEq + Default + Send + Sync> + Send + Sync + 'static,
    Address: Clone + Eq + Hash + Debug + Send + Sync + 'static,
{
    type Input = Padded<G::Action>;
    type InputPredictor = PredictRepeatLast;
    type State = WorldSnapshot<N, G>;
    type Address = Address;
}

/// An action as a session's input: `session.add_local_input(player, Padded::new(action)?)`.
///
/// GGRS cuts the inputs in a packet into equal parts, so this gives every action of a type the same length. The padding
/// is compressed away.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Padded<Action>(Action);

impl<Action: Serialize + Default> Padded<Action> {
    /// It fails if the action's own `Serialize` makes it several times as long as it is in memory.
    pub fn new(action: Action) -> Result<Self> {
        let length = postcard::to_allocvec(&action).map_err(|cause| Error::BadRequest(cause.to_string()))?.len();
        at_most("bytes in an action", length as u64, Self::length() as u64).map_err(Error::BadRequest)?;
        Ok(Self(action))
    }

    fn length() -> usize {
        encode(&Action::default()).len() + 4 * size_of::<Action>() + 32
    }
}

impl<Action: Serialize + Default> Serialize for Padded<Action> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut bytes = encode(&self.0);
        bytes.resize(Self::length(), 0);
        serializer.serialize_bytes(&bytes)
    }
}

impl<'de, Action: DeserializeOwned> Deserialize<'de> for Padded<Action> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        postcard::from_bytes(&ByteBuf::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
    }
}

impl<const N: usize, G: Game<N>> SharedWorld<N, G> {
    /// Carries out what a session's `advance_frame` asks for. A player's id is their handle. A player who has
    /// disconnected has no action. Each save has the world's hash, for GGRS to find a desync by.
    pub fn fulfill<C>(&mut self, requests: Vec<GgrsRequest<C>>)
    where
        C: Config<Input = Padded<G::Action>, State = WorldSnapshot<N, G>>,
    {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(self.snapshot()), Some(self.state_hash().into()))
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    if let Some(saved) = cell.data() {
                        self.restore(&saved);
                    }
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let present = (0..).zip(inputs).filter(|(_, (_, status))| *status != InputStatus::Disconnected);
                    let inputs = present
                        .map(|(handle, (Padded(action), _))| Input::Request(PlayerId(handle), Request::Action(action)));
                    self.tick(&Vec::from_iter(inputs));
                }
            }
        }
    }
}
