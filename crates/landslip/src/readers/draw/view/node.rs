//! What a view knows of one chunk.

use super::job::{BOTH, Borders};
use crate::data::grid::Chunk;
use crate::operations::mesh::Pockets;

#[derive(Debug, Default)]
pub(super) struct Node {
    pub origin: Origin,
    /// `None` until it is asked for, and while a chunk that is not loaded waits for its survey.
    pub pockets: Option<Pockets>,
    /// `None` until a neighbor has asked. It outlasts a change of origin, to tell whether the neighbors are outdated.
    pub borders: Option<Borders>,
    /// The cells of a chunk that is not loaded, from its survey until it is meshed, so that it is generated once.
    pub cells: Option<Chunk<3>>,
    /// Whether its survey found only air.
    pub is_sky: bool,
    /// The number of the survey that it waits for.
    pub survey: Option<u64>,
    /// The level of its latest job, unless that only took its meshes away.
    pub level: Option<u8>,
    /// The layers that have changed since then.
    pub outdated: u8,
    /// The layers that jobs have yet to replace, and those that have quads.
    pub awaited: u8,
    pub shown: u8,
    /// The numbers of its latest job for meshes, and of the latest that has been finished.
    pub ordered: u64,
    pub finished: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Origin {
    #[default]
    Loaded,
    /// With the digest of its cells, if they are not as they were generated.
    Unloaded(Option<u64>),
}

impl Node {
    /// Any of the `jobs_made` so far that is for this chunk was for a node that has been forgotten.
    pub fn new(origin: Origin, jobs_made: u64) -> Self {
        Self { origin, finished: jobs_made, ..Self::default() }
    }

    /// Forgets its cells, which come from somewhere else or look different.
    pub fn renew(&mut self, origin: Origin) {
        let borders = self.borders.take();
        *self =
            Self { origin, borders, pockets: None, cells: None, is_sky: false, survey: None, outdated: BOTH, ..*self };
    }

    pub fn is_loaded(&self) -> bool {
        self.origin == Origin::Loaded
    }

    /// Whether the renderer has any mesh of it, or will have.
    pub fn is_drawn(&self) -> bool {
        self.shown | self.awaited != 0
    }
}
