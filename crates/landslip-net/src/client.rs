//! A machine that follows a server.

use std::collections::VecDeque;

use landslip::save::{Opener, Snapshot};
use landslip::{ChunkPos, Materials};

use crate::error::{Error, Result};
use crate::game::{Game, PlayerId, Request};
use crate::identity::Identity;
use crate::limits::Limits;
use crate::prediction::Prediction;
use crate::protocol::{Check, Tick, ToClient, ToServer, decode, encode, patched, short_hash};
use crate::world::SharedWorld;

/// Runs a [`Server`](crate::Server)'s ticks as they arrive. Its [world](Self::world) has what a player asks for a
/// round trip later, and its [prediction](Self::predicted) has it at once. Like the server, it does no I/O.
pub struct Client<const N: usize, G: Game<N>> {
    /// Opens the server's world. It has to know the generator, if that is the game's own.
    pub opener: Opener<N>,
    joined: Option<(SharedWorld<N, G>, Limits, PlayerId)>,
    inbox: VecDeque<ToClient<N, G::Action>>,
    outbox: VecDeque<Vec<u8>>,
    prediction: Prediction<N, G>,
    has_drifted: bool,
    events: Vec<ClientEvent<N>>,
}

/// Something that happened to a client.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientEvent<const N: usize> {
    /// The client has received the world.
    Joined,
    /// The client's hash was not the server's, and the client has asked for the world again.
    #[non_exhaustive]
    Drifted {
        /// The tick that was checked.
        tick: u64,
        /// In an infinite world, the chunks that differ.
        chunks: Vec<ChunkPos<N>>,
    },
    /// The client has been given the world again.
    Repaired,
    /// The game's rule has refused a request.
    #[non_exhaustive]
    Refused {
        /// What [`Game::judge`] said.
        reason: String,
    },
}

impl<const N: usize, G: Game<N>> Client<N, G> {
    /// A client whose first message asks to join. A server with other materials refuses it.
    pub fn new(materials: &Materials) -> Self {
        Self::expecting(Some(materials))
    }

    /// Like [`new`](Self::new), but the client takes whatever materials the server has.
    pub fn with_any_materials() -> Self {
        Self::expecting(None)
    }

    fn expecting(materials: Option<&Materials>) -> Self {
        Self {
            opener: Opener::default(),
            joined: None,
            inbox: VecDeque::new(),
            outbox: [Identity::of::<N, G>(materials).to_bytes()].into(),
            prediction: Prediction::new(),
            has_drifted: false,
            events: Vec::new(),
        }
    }

    /// The world, once the client has joined. Of an infinite world it has only what its player's viewer sees.
    pub fn world(&self) -> Option<&SharedWorld<N, G>> {
        self.joined.as_ref().map(|(world, ..)| world)
    }

    /// The world with this client's own requests carried out, though the server has yet to answer them. Draw from it to
    /// show a player's edits at once. One that is refused is gone from it with the tick that says so.
    ///
    /// No tick is run ahead, so what an edit sets off starts when the server's tick for it arrives. Take events from the
    /// [real world](Self::world).
    pub fn predicted(&mut self) -> Option<&SharedWorld<N, G>> {
        let (world, _, player) = self.joined.as_mut()?;
        Some(self.prediction.world(world, *player))
    }

    /// The terrain of the [prediction](Self::predicted), to draw from.
    pub fn predicted_snapshot(&mut self) -> Option<Snapshot<N>> {
        let (world, _, player) = self.joined.as_mut()?;
        Some(self.prediction.world(world, *player).terrain.snapshot())
    }

    /// The terrain as it is, to draw from, once the client has joined.
    pub fn snapshot(&mut self) -> Option<Snapshot<N>> {
        self.world_mut().map(|world| world.terrain.snapshot())
    }

    /// The world, to change on this machine alone. A change makes the client [drift](ClientEvent::Drifted) until the
    /// server repairs it, so this is for testing how a game takes a repair. To edit the world, [ask](Self::request).
    pub fn world_mut(&mut self) -> Option<&mut SharedWorld<N, G>> {
        self.prediction.outdate(0);
        self.joined.as_mut().map(|(world, ..)| world)
    }

    /// Asks the server for something. It fails if that would go past the server's limits.
    pub fn request(&mut self, request: Request<N, G::Action>) -> Result<()> {
        let (world, limits, _) = self.joined.as_ref().ok_or(Error::NotJoined)?;
        limits.check_edit(&request, &world.terrain).map_err(Error::BadRequest)?;
        let message = encode(&ToServer::Request(request.clone()));
        limits.check_message(message.len(), self.prediction.waiting()).map_err(Error::BadRequest)?;
        self.outbox.push_back(message);
        self.prediction.add(request);
        Ok(())
    }

    /// The next message for the server.
    #[must_use]
    pub fn next_message(&mut self) -> Option<Vec<u8>> {
        self.outbox.pop_front()
    }

    /// Takes a message from the server. After an error the session is over.
    pub fn receive(&mut self, message: &[u8]) -> Result<()> {
        match decode(message, "a message from the server")? {
            ToClient::Dropped(reason) => return Err(Error::Dropped(reason)),
            message => self.inbox.push_back(message),
        }
        Ok(())
    }

    /// The ticks that have arrived and have not been run. Run more than one a frame to catch up.
    pub fn behind(&self) -> usize {
        self.inbox.iter().filter(|message| matches!(message, ToClient::Tick(_))).count()
    }

    /// Runs the next tick, if it has arrived, and says whether it had. After an error the session is over.
    pub fn tick(&mut self) -> Result<bool> {
        while let Some(message) = self.inbox.pop_front() {
            match message {
                ToClient::Tick(tick) => {
                    self.run(tick)?;
                    return Ok(true);
                }
                ToClient::State { terrain, game, limits, player } => {
                    let opened = self.opener.open(&terrain)?;
                    if !opened.damaged.is_empty() {
                        return Err(Error::Malformed("the world from the server is damaged".into()));
                    }
                    let world = SharedWorld::new(opened.terrain, decode(&game, "the game's state")?);
                    let is_new = self.joined.replace((world, limits, player)).is_none();
                    self.prediction.outdate(0);
                    self.events.push(if is_new { ClientEvent::Joined } else { ClientEvent::Repaired });
                    self.has_drifted = false;
                }
                ToClient::Refused(reason) | ToClient::Dropped(reason) => {
                    self.events.push(ClientEvent::Refused { reason })
                }
            }
        }
        Ok(false)
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<ClientEvent<N>> {
        std::mem::take(&mut self.events)
    }

    fn run(&mut self, Tick { inputs, taken, correction, game, check }: Tick<N, G::Action>) -> Result<()> {
        let (world, ..) =
            self.joined.as_mut().ok_or_else(|| Error::Malformed("a tick came before the world".into()))?;
        self.prediction.outdate(taken.into());
        world.tick(&inputs);
        // Corrections fit only the state that the server takes this client to have, so one that fails means drift.
        let mut is_corrected = correction.is_empty() || world.terrain.correct(correction).is_ok();
        match game.map(|game| patched(&encode(&world.game), &game).and_then(|bytes| decode(&bytes, "the game").ok())) {
            Some(Some(game)) => world.game = game,
            Some(None) => is_corrected = false,
            None => {}
        }
        let differing = |Check { chunks, .. }: &Check| {
            let loaded = world.terrain.loaded_chunks().into_iter().zip(chunks);
            Vec::from_iter(
                loaded.filter(|&(chunk, hash)| short_hash(&world.terrain, chunk) != *hash).map(|(chunk, _)| chunk),
            )
        };
        let chunks = check.as_ref().map(differing).unwrap_or_default();
        let is_right = is_corrected && chunks.is_empty() && check.is_none_or(|check| check.hash == world.state_hash());
        if !is_right && !self.has_drifted {
            self.has_drifted = true;
            self.events.push(ClientEvent::Drifted { tick: world.terrain.tick_count(), chunks });
            self.outbox.push_back(encode(&ToServer::<N, G::Action>::Drifted));
        }
        Ok(())
    }
}

impl<const N: usize, G: Game<N>> std::fmt::Debug for Client<N, G> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Client");
        fields
            .field("terrain", &self.world().map(|it| &it.terrain))
            .field("behind", &self.behind())
            .finish_non_exhaustive()
    }
}
