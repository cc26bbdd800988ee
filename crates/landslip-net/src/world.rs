//! A terrain and a game, as one state.

use landslip::Terrain;
use landslip::save::Snapshot;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::game::{Game, Input, Request, Turn};
use crate::protocol::encode;

/// All that is the same on every machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SharedWorld<const N: usize, G> {
    /// The terrain.
    pub terrain: Terrain<N>,
    /// The game's own state.
    pub game: G,
}

/// A world at one moment: a [`Snapshot`] of its terrain, and a clone of its game.
#[derive(Clone, Debug)]
pub struct WorldSnapshot<const N: usize, G>(Snapshot<N>, G);

impl<const N: usize, G: Game<N>> SharedWorld<N, G> {
    /// A world of this terrain and this game.
    pub fn new(terrain: Terrain<N>, game: G) -> Self {
        Self { terrain, game }
    }

    /// Runs one tick: the inputs in order, then the terrain's tick, then the game's. An edit or a command
    /// that the terrain refuses is passed over.
    ///
    /// No event is carried from one tick to the next, as a joiner would lack it. So the game has no events in
    /// [`on_input`](Game::on_input), and the events of its calls in [`tick`](Game::tick) can be read only afterward.
    pub fn tick(&mut self, inputs: &[Input<N, G::Action>]) {
        self.tick_with(&mut inputs.to_vec());
    }

    /// Runs one tick, and leaves in `inputs` only the inputs that were not passed over.
    pub(crate) fn tick_with(&mut self, inputs: &mut Vec<Input<N, G::Action>>) {
        self.terrain.clear_events();
        inputs.retain(|input| self.take_input(input));
        let Self { terrain, game } = self;
        terrain.tick();
        game.tick(Turn { terrain, outcome: None });
        terrain.flush_events();
    }

    /// Carries out an input, and says whether the terrain took it.
    pub(crate) fn take_input(&mut self, input: &Input<N, G::Action>) -> bool {
        let Self { terrain, game } = self;
        let outcome = match input {
            Input::Request(_, Request::Edit(edit)) => terrain.apply(&edit.clone().into()).map(Some),
            Input::Command(command) => terrain.apply(command).map(Some),
            _ => Ok(None),
        };
        let Ok(outcome) = outcome else { return false };
        game.on_input(Turn { terrain, outcome: outcome.as_ref() }, input);
        true
    }

    /// A hash of the terrain's [state](Terrain::state_hash) and the game's.
    pub fn state_hash(&self) -> u64 {
        xxh3_64_with_seed(&encode(&self.game), self.terrain.state_hash())
    }

    /// The world as it is.
    pub fn snapshot(&mut self) -> WorldSnapshot<N, G> {
        WorldSnapshot(self.terrain.snapshot(), self.game.clone())
    }

    /// Goes back, or on, to a snapshot.
    pub fn restore(&mut self, WorldSnapshot(terrain, game): &WorldSnapshot<N, G>) {
        self.terrain.restore(terrain);
        self.game.clone_from(game);
    }
}
