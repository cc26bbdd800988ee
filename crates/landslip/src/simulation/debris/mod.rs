//! Loose pieces. Each is a small grid with a pose, and collides by its real cells.

mod body;
mod footprint;
mod laying;
mod motion;
mod piece;
mod pose;
mod resting;
mod rigid;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use body::Body;
pub(crate) use laying::Bed;
pub(crate) use motion::{Ending, fly};
pub use piece::DebrisId;
pub(crate) use piece::Piece;
pub use pose::Pose;
pub use rigid::BodyState;
pub(crate) use rigid::{Rigid, Transform};

use crate::base::random::Random;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{ChunkPos, Grid};
use crate::data::material::Materials;
use crate::operations::fracture;
use crate::operations::support;

#[derive(Clone, Default)]
pub(crate) struct Debris<const N: usize> {
    /// In the order of their ids.
    pub pieces: Vec<Piece<N>>,
    /// Ids count up and are never given out twice, so a stale one names nothing.
    pub next_id: u64,
}

impl<const N: usize> Debris<N> {
    pub fn find(&self, id: DebrisId) -> Option<usize> {
        self.pieces.binary_search_by_key(&id, |piece| piece.id).ok()
    }

    pub fn add(&mut self, mut piece: Piece<N>) -> DebrisId {
        piece.id = DebrisId::from_bits(self.next_id);
        self.next_id += 1;
        self.pieces.push(piece);
        DebrisId::from_bits(self.next_id - 1)
    }

    /// Takes out the smallest pieces, and of equal ones the newest, until `keep` are left or all
    /// the rest are persistent or have indestructible cells.
    pub fn take_smallest(&mut self, keep: usize, materials: &Materials) -> Vec<Piece<N>> {
        if self.pieces.len() <= keep {
            return Vec::new();
        }
        let rank = |piece: &Piece<N>| {
            (
                !piece.is_persistent() && piece.body.is_destructible(materials),
                std::cmp::Reverse(piece.body.cells),
                piece.id,
            )
        };
        let mut ranks: Vec<_> = self.pieces.iter().map(rank).collect();
        let first_out = *ranks.select_nth_unstable(keep).1;
        self.pieces.extract_if(.., |piece| rank(piece) >= first_out && rank(piece).0).collect()
    }
}

/// The pieces that one component breaks into, each where its cells are. Fragments move away from
/// its center at `speed`.
pub(crate) fn break_up<const N: usize>(
    cells: Grid<N>,
    materials: &Materials,
    speed: f64,
    max_pieces: u32,
    random: Random,
) -> impl Iterator<Item = Piece<N>> + use<N> {
    let breaks = fracture::breaks(&cells.tally(), materials);
    let fragments = if breaks { fracture::fracture(&cells, materials, max_pieces, random) } else { Vec::new() };
    let whole = Arc::new(Body::new(cells));
    let unbroken = (fragments.len() <= 1).then(|| Piece::new(whole.clone()));
    let fragments = if unbroken.is_some() { Vec::new() } else { fragments };
    unbroken.into_iter().chain(fragments.into_iter().map(move |cells| {
        let mut piece = Piece::new(Arc::new(Body::new(whole.grid.part(&cells))));
        let outward = (piece.body.center - whole.center).normalized();
        piece.slides = resting::SLIDING_TICKS;
        piece.velocity = outward.unwrap_or(Vector::ZERO) * speed;
        piece
    }))
}

/// What a piece falls into when only `rest` of its grid is left. Each part goes on as it did.
pub(crate) fn remains<const N: usize>(piece: &Piece<N>, rest: &Grid<N>, materials: &Materials) -> Vec<Piece<N>> {
    let parts = support::pieces(rest, materials).into_iter();
    parts.map(|cells| piece.part(Body::new(rest.part(&cells)))).collect()
}

/// A test of whether any of some pieces fills a cell of the terrain.
pub(crate) fn occupancy<'a, const N: usize>(
    pieces: impl IntoIterator<Item = &'a Piece<N>>,
) -> impl Fn(IVector<N>) -> bool {
    let mut by_chunk: FxHashMap<ChunkPos<N>, Vec<_>> = FxHashMap::default();
    for piece in pieces {
        let frame = piece.filled_frame();
        for region in piece.body.footprint.regions().map(|region| frame.outer_region(&region)) {
            region
                .chunks()
                .for_each(|chunk| by_chunk.entry(chunk).or_default().push((region, frame, &piece.body.grid)));
        }
    }
    move |cell| {
        let mut near = by_chunk.get(&ChunkPos::of_cell(cell)).into_iter().flatten();
        near.any(|(region, frame, grid)| region.contains(cell) && grid.packed(frame.inner_cell(cell)).byte != 0)
    }
}
