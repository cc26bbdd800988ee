//! The server's copy of a client's part of an infinite world. It is run as the client runs it, to find what that lacks.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use landslip::replica::Corrector;
use landslip::{ChunkPos, Command, Edit, Region, Viewer, ViewerId};

use crate::game::{Game, Input, PlayerId, Request};
use crate::protocol::{Check, Tick, difference, encode, short_hash};
use crate::world::SharedWorld;

pub(super) struct Shadow<const N: usize, G> {
    pub world: SharedWorld<N, G>,
    corrector: Corrector<N>,
}

/// A tick that the whole world has just run, with what several clients need of it.
pub(super) struct News<'a, const N: usize, G: Game<N>> {
    world: &'a SharedWorld<N, G>,
    pub inputs: &'a [Input<N, G::Action>],
    pub is_checked: bool,
    viewers: BTreeMap<ViewerId, Viewer<N>>,
    hash: OnceCell<u64>,
    game: OnceCell<Vec<u8>>,
}

impl<'a, const N: usize, G: Game<N>> News<'a, N, G> {
    pub fn new(world: &'a SharedWorld<N, G>, inputs: &'a [Input<N, G::Action>], is_checked: bool) -> Self {
        let viewers = world.terrain.viewers().collect();
        Self { world, inputs, is_checked, viewers, hash: OnceCell::new(), game: OnceCell::new() }
    }

    pub fn hash(&self) -> u64 {
        *self.hash.get_or_init(|| self.world.state_hash())
    }
}

impl<const N: usize, G: Game<N>> Shadow<N, G> {
    pub fn new(whole: &SharedWorld<N, G>, player: PlayerId) -> Self {
        let game = whole.game.seen_by(player).unwrap_or_else(|| whole.game.clone());
        Self { world: SharedWorld::new(whole.terrain.replica(), game), corrector: Corrector::default() }
    }

    /// Runs a tick, and returns the client's message for it, and whether that is enough to keep the client in step.
    pub fn follow(&mut self, player: PlayerId, news: &News<N, G>) -> (Tick<N, G::Action>, bool) {
        let whole = news.world;
        let inputs =
            Vec::from_iter(news.inputs.iter().filter(|input| self.is_concerned(player, input, &whole.game)).cloned());
        self.world.tick(&inputs);
        let viewer = news.viewers.get(&ViewerId(player.0)).copied();
        let correction = self.corrector.correct(&whole.terrain, &mut self.world.terrain, viewer).ok().flatten();
        let is_in_step = correction.is_some();

        let part = whole.game.seen_by(player);
        let (old, own) = (encode(&self.world.game), part.as_ref().map(encode));
        let new = own.as_ref().unwrap_or_else(|| news.game.get_or_init(|| encode(&whole.game)));
        let game = (old != *new).then(|| difference(&old, new));
        if game.is_some() {
            self.world.game = part.unwrap_or_else(|| whole.game.clone());
        }
        let check = news.is_checked.then(|| {
            let chunks = self.world.terrain.loaded_chunks().into_iter().map(|chunk| short_hash(&whole.terrain, chunk));
            Check { chunks: chunks.collect(), hash: self.world.state_hash() }
        });
        (Tick { correction: correction.unwrap_or_default(), game, ..Tick::of_inputs(inputs, check) }, is_in_step)
    }

    /// Whether the client had better run an input than be corrected for it.
    fn is_concerned(&self, player: PlayerId, input: &Input<N, G::Action>, game: &G) -> bool {
        let terrain = &self.world.terrain;
        let is_near =
            |cells: Region<N>| cells.grown(ChunkPos::<N>::EDGE).chunks().any(|it| terrain.is_loaded(it.region()));
        let is_edit_near = |edit: &Edit<N>| terrain.edit_region(edit).is_ok_and(is_near);
        let is_in_sight =
            |viewer: Viewer<N>| terrain.world_to_cell(viewer.center).is_ok_and(|it| is_near(Region::of_cell(it)));
        match input {
            Input::Request(from, _) if *from == player => true,
            Input::Request(_, Request::Edit(edit)) | Input::Command(Command::Edit(edit)) => is_edit_near(edit),
            Input::Request(from, Request::Action(_)) => game.hears(player, *from),
            // Another viewer is followed until it is out of sight.
            Input::Command(Command::SetViewer { id, viewer: Some(new) }) if id.0 != player.0 => {
                is_in_sight(*new)
                    || terrain.viewers().find(|(known, _)| known == id).is_none_or(|(_, old)| is_in_sight(old))
            }
            _ => true,
        }
    }
}
