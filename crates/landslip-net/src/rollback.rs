//! Rollback between peers, with GGRS.
//!
//! Each player's [action](Game::Action) is their input for a tick, so it is small and `Copy`. Every peer
//! starts from the same world, with the players in it, and checks the others' [`Identity`](crate::Identity).
//! The example `rollback` is a whole session.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::net::SocketAddr;

/// The version of GGRS that this crate is for.
pub use ggrs;
use ggrs::{Config, GgrsRequest, InputStatus, PredictRepeatLast};

use crate::game::{Game, Input, PlayerId, Request};
use crate::world::{SharedWorld, WorldSnapshot};

/// The types of a GGRS session for a world: `SessionBuilder::<Rollback<2, MyGame>>::new()`.
#[derive(Debug)]
pub struct Rollback<const N: usize, G, Address = SocketAddr>(PhantomData<fn() -> (G, Address)>);

impl<const N: usize, G, Address> Config for Rollback<N, G, Address>
where
    G: Game<N, Action: Copy + PartialEq + Default + Send + Sync> + Send + Sync + 'static,
    Address: Clone + Eq + Hash + Debug + Send + Sync + 'static,
{
    type Input = G::Action;
    type InputPredictor = PredictRepeatLast;
    type State = WorldSnapshot<N, G>;
    type Address = Address;
}

impl<const N: usize, G: Game<N>> SharedWorld<N, G> {
    /// Carries out what a session's `advance_frame` asks for. A player's id is their handle. One who has
    /// disconnected has no action. Each save has the world's hash, for GGRS to find a desync by.
    pub fn fulfill<C>(&mut self, requests: Vec<GgrsRequest<C>>)
    where
        C: Config<Input = G::Action, State = WorldSnapshot<N, G>>,
    {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(self.snapshot()), Some(self.state_hash().into()))
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    cell.data().into_iter().for_each(|saved| self.restore(&saved))
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let present = (0..).zip(inputs).filter(|(_, (_, status))| *status != InputStatus::Disconnected);
                    let inputs =
                        present.map(|(handle, (action, _))| Input::Request(PlayerId(handle), Request::Action(action)));
                    self.tick(&Vec::from_iter(inputs));
                }
            }
        }
    }
}
