//! The pieces that have a space sealed in.

use std::sync::OnceLock;

use super::Debris;
use super::imprinting::Print;
use crate::base::vector::Vector;
use crate::data::grid::{ChunkPos, Frame};
use crate::data::id::DebrisId;
use crate::simulation::eviction::Vessels;
use crate::simulation::piece::Piece;

pub(super) struct SealedPieces<'a, const N: usize> {
    debris: &'a Debris<N>,
    /// The prints from before the pieces moved.
    old: &'a [Print<N>],
    /// Each that is awake and among what flows, with where it was and where it is.
    awake: OnceLock<Vec<(&'a Piece<N>, [Frame<N>; 2])>>,
}

impl<'a, const N: usize> SealedPieces<'a, N> {
    pub fn new(debris: &'a Debris<N>, old: &'a [Print<N>]) -> Self {
        Self { debris, old, awake: OnceLock::new() }
    }

    fn around(&self, point: Vector<N>, moment: usize) -> Option<DebrisId> {
        let awake = self.awake.get_or_init(|| {
            let pieces = self.old.iter().filter(|old| old.is_in_flow).filter_map(|old| {
                let piece = self.debris.get(old.id).filter(|piece| piece.cells.hull().has_cavities())?;
                Some((piece, [old.frame, piece.movement.filled_frame()]))
            });
            pieces.collect()
        });
        let asleep = self.debris.sleepers.in_chunk(ChunkPos::of_cell(point.floor())).iter();
        let asleep = asleep.filter(|it| it.region.contains(point.floor())).map(|it| (&it.piece, &it.frame));
        let mut all = awake.iter().map(|(piece, frames)| (*piece, &frames[moment])).chain(asleep);
        all.find(|(piece, frame)| piece.cells.hull().is_cavity(frame.inner(point).floor())).map(|(piece, _)| piece.id)
    }
}

impl<const N: usize> Vessels<N> for SealedPieces<'_, N> {
    fn before(&self, point: Vector<N>) -> Option<DebrisId> {
        self.around(point, 0)
    }

    fn after(&self, point: Vector<N>) -> Option<DebrisId> {
        self.around(point, 1)
    }
}
