//! The one machine whose word counts.

mod seat;
mod shadow;
mod transfer;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use landslip::Command;
use landslip::save::Snapshot;
use seat::{Phase, Seat};
use shadow::News;
use transfer::Transfer;

use crate::error::{Error, Result};
use crate::game::{Game, Input, Petition, PlayerId, Request};
use crate::identity::Identity;
use crate::limits::{GREETING_BYTES, Limits, at_most};
use crate::protocol::{ToClient, ToServer, decode};
use crate::replay::Recorder;
use crate::world::SharedWorld;

/// Runs a world, puts its players' requests in order, and sends each client the requests and not the cells.
///
/// It does no I/O. The transport has to deliver each player's messages whole and in order, both ways.
pub struct Server<const N: usize, G: Game<N>> {
    /// What the server takes from clients. Clients learn of a change to the limits only when they join.
    pub limits: Limits,
    /// The ticks between two checks of the clients' hashes. Zero is never. The default is 30.
    pub check_every: u64,
    world: SharedWorld<N, G>,
    identity: Identity,
    seats: BTreeMap<PlayerId, Seat<N, G>>,
    inputs: Vec<Input<N, G::Action>>,
    events: Vec<ServerEvent>,
    recorder: Option<Recorder<N>>,
    transfer: Option<Transfer<N>>,
}

/// Something that happened to a player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum ServerEvent {
    /// The player was sent the world, in this many bytes.
    #[non_exhaustive]
    Joined { player: PlayerId, bytes: usize },
    /// The player had drifted, and was sent the world again.
    #[non_exhaustive]
    Repaired { player: PlayerId, bytes: usize },
    /// The player was sent away, for this reason.
    #[non_exhaustive]
    Dropped { player: PlayerId, reason: String },
    /// The game's rule has refused a local player's request. A client is [told itself](crate::ClientEvent::Refused).
    #[non_exhaustive]
    Refused { player: PlayerId, reason: String },
}

impl<const N: usize, G: Game<N>> Server<N, G> {
    /// Clients have to have the materials that the world has at this moment.
    pub fn new(world: SharedWorld<N, G>) -> Self {
        let identity = Identity::of::<N, G>(Some(world.terrain.materials()));
        Self {
            limits: Limits::default(),
            check_every: 30,
            world,
            identity,
            seats: BTreeMap::new(),
            inputs: Vec::new(),
            events: Vec::new(),
            recorder: None,
            transfer: None,
        }
    }

    /// The world.
    pub fn world(&self) -> &SharedWorld<N, G> {
        &self.world
    }

    /// The terrain as it is, to draw from or to save.
    pub fn snapshot(&mut self) -> Snapshot<N> {
        self.world.terrain.snapshot()
    }

    /// Has the next tick apply a command, here and on every client that it concerns.
    pub fn command(&mut self, command: Command<N>) {
        self.inputs.push(Input::Command(command));
    }

    /// Call it when the transport has a new connection. It fails, and nothing changes, if the id is taken.
    pub fn connect(&mut self, player: PlayerId) -> Result<()> {
        let others = self.seats.values().filter(|seat| !matches!(seat.phase, Phase::Local | Phase::Dropped)).count();
        self.seat(player, Phase::Greeting(self.world.terrain.tick_count()))?;
        if others >= self.limits.clients {
            self.drop_player(player, "the server is full");
        }
        Ok(())
    }

    /// Adds a player who plays on this machine, through [`request`](Self::request). It fails if the id is taken.
    pub fn add_local_player(&mut self, player: PlayerId) -> Result<()> {
        self.seat(player, Phase::Local)?;
        self.inputs.push(Input::Joined(player));
        Ok(())
    }

    /// A local player's request, which has the same limits and is judged like any other.
    pub fn request(&mut self, player: PlayerId, request: Request<N, G::Action>) -> Result<()> {
        let seat = self.seats.get_mut(&player).filter(|seat| seat.phase == Phase::Local);
        let seat = seat.ok_or(Error::NotJoined)?;
        self.limits.check_message(0, seat.requests.len()).map_err(Error::BadRequest)?;
        self.limits.check_edit(&request, &self.world.terrain).map_err(Error::BadRequest)?;
        seat.requests.push_back(request);
        Ok(())
    }

    /// Call it when the transport has lost a connection, or has closed one that [is dropped](Self::is_dropped).
    pub fn disconnect(&mut self, player: PlayerId) {
        if self.seats.remove(&player).is_some_and(|seat| matches!(seat.phase, Phase::Playing | Phase::Local)) {
            self.inputs.push(Input::Left(player));
        }
    }

    /// Sends a player away. Their last message has the reason, and any more from them are ignored.
    pub fn drop_player(&mut self, player: PlayerId, reason: &str) {
        if self.seats.get(&player).is_some_and(|seat| seat.phase != Phase::Dropped) {
            self.disconnect(player);
            self.seats.entry(player).or_insert(Seat::new(Phase::Dropped)).send(&ToClient::Dropped(reason.into()));
            self.events.push(ServerEvent::Dropped { player, reason: reason.into() });
        }
    }

    /// Whether a player has been sent away. The transport closes the connection once they have been told why.
    pub fn is_dropped(&self, player: PlayerId) -> bool {
        self.seats.get(&player).is_some_and(|seat| seat.phase == Phase::Dropped)
    }

    /// Takes a message from a client. A bad message drops that client, and has no other effect.
    pub fn receive(&mut self, player: PlayerId, message: &[u8]) {
        if let Err(reason) = self.read(player, message) {
            self.drop_player(player, &reason);
        }
    }

    /// The next message for a client. Take one only when the transport has room for it.
    #[must_use]
    pub fn next_message(&mut self, player: PlayerId) -> Option<Vec<u8>> {
        self.seats.get_mut(&player)?.next_message()
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<ServerEvent> {
        std::mem::take(&mut self.events)
    }

    /// Records the session from here on, with a check every so many ticks.
    pub fn record(&mut self, check_every: u64) {
        self.recorder = Some(Recorder::of_world(&mut self.world, check_every));
    }

    /// Ends the recording, if there is one, and returns the [replay's](crate::Replay) bytes.
    #[must_use]
    pub fn take_replay(&mut self) -> Option<Vec<u8>> {
        self.recorder.take().map(|recorder| recorder.finish(&mut self.world.terrain))
    }

    /// Runs one tick, with the requests whose turn it is, and makes each client's message.
    pub fn tick(&mut self) {
        self.drop_the_idle();
        self.serve();
        self.judge_requests();
        // Part of a world might accept what the whole refuses, so inputs that were refused are not sent.
        let mut inputs = std::mem::take(&mut self.inputs);
        match &mut self.recorder {
            Some(recorder) => recorder.tick_with(&mut self.world, &mut inputs),
            None => self.world.tick_with(&mut inputs),
        }
        let is_checked = self.check_every > 0 && self.world.terrain.tick_count().is_multiple_of(self.check_every);
        let news = News::new(&self.world, &inputs, is_checked);
        for (&player, seat) in self.seats.iter_mut().filter(|(_, seat)| seat.phase == Phase::Playing) {
            seat.send_tick(player, &news);
        }
    }

    fn seat(&mut self, player: PlayerId, phase: Phase) -> Result<()> {
        let Entry::Vacant(seat) = self.seats.entry(player) else { return Err(Error::IdTaken(player)) };
        seat.insert(Seat::new(phase));
        Ok(())
    }

    fn read(&mut self, player: PlayerId, message: &[u8]) -> std::result::Result<(), String> {
        let Some(seat) = self.seats.get_mut(&player) else { return Ok(()) };
        match seat.phase {
            Phase::Local | Phase::Dropped => {}
            Phase::Joining => return Err("it spoke before it had joined".into()),
            Phase::Greeting(_) => {
                at_most("bytes in a greeting", message.len() as u64, GREETING_BYTES as u64)?;
                self.identity.check(message).map_err(|error| error.to_string())?;
                seat.phase = Phase::Joining;
            }
            Phase::Playing => {
                self.limits.check_message(message.len(), 0)?;
                match decode(message, "a request").map_err(|error| error.to_string())? {
                    ToServer::Request(request) => {
                        self.limits.check_message(0, seat.requests.len())?;
                        self.limits.check_edit(&request, &self.world.terrain)?;
                        seat.requests.push_back(request);
                    }
                    ToServer::Drifted => seat.has_drifted = true,
                }
            }
        }
        Ok(())
    }

    fn drop_the_idle(&mut self) {
        let now = self.world.terrain.tick_count();
        let limits = self.limits;
        let idle = self.seats.iter().filter_map(|(&player, seat)| match seat.phase {
            Phase::Greeting(since) if now.abs_diff(since) > limits.greeting_ticks => {
                Some((player, "it did not say who it is"))
            }
            // It cannot take its messages until it has been given the world.
            _ if seat.awaits_world() => None,
            _ => (seat.unsent_bytes > limits.unsent_bytes).then_some((player, "it is too far behind")),
        });
        for (player, reason) in Vec::from_iter(idle) {
            self.drop_player(player, reason);
        }
    }

    /// A copy of the world is the costliest thing that a client can ask for. So only one is made at a time, and only one
    /// client gets it in a tick.
    fn serve(&mut self) {
        if let Some(transfer) = &mut self.transfer {
            transfer.players.retain(|(player, _)| self.seats.get(player).is_some_and(Seat::awaits_world));
        }
        self.transfer.take_if(|transfer| transfer.players.is_empty());
        match &mut self.transfer {
            Some(transfer) => transfer.advance(),
            None => self.transfer = self.start_transfer(),
        }
        if let Some(transfer) = self.transfer.as_mut().filter(|transfer| transfer.is_ready())
            && let Some((player, is_new)) = transfer.players.pop_front()
            && let Some(seat) = self.seats.get_mut(&player)
        {
            let bytes = transfer.terrain.len() + transfer.game.len();
            let (terrain, game) = (transfer.terrain.clone().into(), transfer.game.clone().into());
            seat.send_world(
                &ToClient::State { terrain, game, limits: self.limits, player },
                self.world.terrain.tick_count(),
            );
            self.events.push(if is_new {
                ServerEvent::Joined { player, bytes }
            } else {
                ServerEvent::Repaired { player, bytes }
            });
        }
    }

    /// Starts on a copy for the first player who needs one, if any does.
    fn start_transfer(&mut self) -> Option<Transfer<N>> {
        let mut due = self.seats.iter_mut().filter(|(_, seat)| seat.needs_world(&self.world));
        let (&player, seat) = due.next()?;
        let first = (player, seat.phase == Phase::Joining);
        let mut transfer = Transfer::of(seat.await_world(player, &self.world));
        transfer.players.push_back(first);
        transfer.advance();
        // Of an infinite world each client gets a copy of its own, but that has no chunks and is ready at once.
        if !transfer.is_ready() {
            for (&player, seat) in due {
                transfer.players.push_back((player, seat.phase == Phase::Joining));
                seat.await_world(player, &self.world);
            }
        }
        let new = transfer.players.iter().filter(|(_, is_new)| *is_new);
        self.inputs.extend(new.map(|&(player, _)| Input::Joined(player)));
        Some(transfer)
    }

    fn judge_requests(&mut self) {
        let SharedWorld { terrain, game } = &self.world;
        for (&player, seat) in &mut self.seats {
            seat.taken = seat.requests.len().min(self.limits.requests_per_tick.into()) as u8;
            for request in Vec::from_iter(seat.requests.drain(..usize::from(seat.taken))) {
                // An edit beyond what is loaded would have the server generate the world, and keep it.
                let verdict = match &request {
                    Request::Edit(edit) if !terrain.edit_region(edit).is_ok_and(|it| terrain.is_loaded(it)) => {
                        Err("the edit reaches what is not loaded".into())
                    }
                    request => game.judge(Petition { terrain, player, request }),
                };
                match verdict {
                    Ok(()) => self.inputs.push(Input::Request(player, request)),
                    Err(reason) if seat.phase == Phase::Playing => seat.send(&ToClient::Refused(reason)),
                    Err(reason) => self.events.push(ServerEvent::Refused { player, reason }),
                }
            }
        }
    }
}

impl<const N: usize, G: Game<N>> std::fmt::Debug for Server<N, G> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Server");
        fields.field("terrain", &self.world.terrain).field("players", &self.seats.keys()).finish_non_exhaustive()
    }
}
