//! The leader's side: finding what differs.

use rustc_hash::FxHashMap;
use serde_bytes::ByteBuf;

use super::{Correction, Differences, Grains, Mend};
use crate::base::error::Result;
use crate::data::grid::{ChunkPos, Contents, difference};
use crate::data::material::MaterialFilter;
use crate::simulation::debris::DebrisId;
use crate::simulation::dust::ParticleState;
use crate::simulation::stream::{Sight, Viewer};
use crate::terrain::save::{SavedGrain, SavedPiece};
use crate::terrain::{Terrain, hash};

/// A chunk with more cells to mend than this is sent whole.
const MOST_CELLS: u32 = 256;

impl<const N: usize> Terrain<N> {
    /// What gives a follower this terrain's queue, and its cells, debris and dust in the loaded chunks that
    /// a viewer sees. It is `None` if the two differ in anything else, and a new follower is needed.
    #[doc(hidden)]
    pub fn correction_for(&self, follower: &Self, viewer: Option<Viewer<N>>) -> Result<Option<Correction>> {
        let sight = viewer.map(|viewer| Sight::of(&viewer, &self.space)).transpose()?;
        let streams = self.stream.as_ref().zip(follower.stream.as_ref().filter(|stream| stream.follows));
        let Some((own, theirs)) = streams.filter(|_| self.rules_digest() == follower.rules_digest()) else {
            return Ok(None);
        };
        let is_held = |chunk: ChunkPos<N>| {
            own.residents.contains_key(&chunk)
                && sight.is_some_and(|it| it.holds(chunk, theirs.residents.contains_key(&chunk)))
        };

        let mut found = Differences {
            next_debris: Some(self.debris.next_id).filter(|&id| id != follower.debris.next_id),
            ..Default::default()
        };
        found.queue = (hash::of(&self.queue) != hash::of(&follower.queue)).then(|| self.queue.clone());
        let is_current = |chunk| {
            own.residents.get(&chunk).map(|it| it.loaded_at) == theirs.residents.get(&chunk).map(|it| it.loaded_at)
        };
        found.unloads =
            follower.loaded_chunks().into_iter().filter(|&chunk| !is_held(chunk) || !is_current(chunk)).collect();
        for chunk in self.loaded_chunks().into_iter().filter(|&chunk| is_held(chunk)) {
            let resident = &own.residents[&chunk];
            found.loads.extend((!is_current(chunk)).then_some((chunk, resident.loaded_at)));
            let old = if is_current(chunk) { follower.store.contents(chunk) } else { resident.generated.clone() };
            if !is_current(chunk) || self.chunk_hash(chunk) != follower.chunk_hash(chunk) {
                found.chunks.extend(mend(chunk, &old, &self.store.contents(chunk)).map(|mend| (chunk, mend)));
            }
        }

        let pieces: Vec<_> = self.debris.pieces.iter().filter(|piece| piece.region().chunks().any(is_held)).collect();
        let is_kept = |id: &DebrisId| pieces.binary_search_by_key(id, |piece| piece.id).is_ok();
        found.retired = follower.debris.pieces.iter().map(|piece| piece.id).filter(|id| !is_kept(id)).collect();
        for piece in pieces {
            match follower.debris(piece.id).map(|old| old.piece) {
                Some(old) if hash::of_piece(old) == hash::of_piece(piece) => {}
                Some(old) if old.body.grid.digest() == piece.body.grid.digest() => {
                    found.pieces.push(SavedPiece::without_cells(piece))
                }
                _ => found.pieces.push(SavedPiece::of(piece)),
            }
        }
        let grains = self.dust.grains.iter().filter(|grain| is_held(ChunkPos::of_cell(grain.cell())));
        found.dust = dust_edits(&follower.dust.grains, grains);

        // Writing to a vector cannot fail.
        let [bytes, nothing] =
            [&found, &Differences::default()].map(|it| postcard::to_allocvec(it).unwrap_or_default());
        Ok(Some(Correction(if bytes == nothing { ByteBuf::new() } else { bytes.into() })))
    }
}

/// `None` if the two are the same.
fn mend<const N: usize>(chunk: ChunkPos<N>, old: &Contents<N>, new: &Contents<N>) -> Option<Mend> {
    let changed = difference(&old.cells, &new.cells, &MaterialFilter::ALL);
    match changed.band().count() {
        0 if old.data == new.data => None,
        ..=MOST_CELLS if old.data == new.data => Some(Mend::Cells(
            changed.band().indices().map(|index| (index as u16, new.cells.get(index).unpack())).collect(),
        )),
        _ => Some(Mend::Whole(new.encode(chunk).into())),
    }
}

/// How to make one list of dust from another, or `None` if they are the same.
fn dust_edits<'a, const N: usize>(
    old: &[ParticleState<N>],
    new: impl Iterator<Item = &'a ParticleState<N>>,
) -> Option<Vec<Grains<N>>> {
    let key = |it: &ParticleState<N>| {
        ([it.position, it.velocity].map(|it| it.map(f64::to_bits)), it.home, it.contents.unpack())
    };
    let (mut edits, mut places) = (Vec::new(), None::<FxHashMap<_, usize>>);
    for grain in new {
        let next = if let Some(Grains::Kept(kept)) = edits.last() { kept.end } else { 0 };
        let place = old.get(next).filter(|it| key(it) == key(grain)).map(|_| next);
        let place = place
            .or_else(|| places.get_or_insert_with(|| old.iter().map(key).zip(0..).collect()).get(&key(grain)).copied());
        match (place, edits.last_mut()) {
            (Some(place), Some(Grains::Kept(kept))) if place == kept.end => kept.end += 1,
            (Some(place), _) => edits.push(Grains::Kept(place..place + 1)),
            (None, _) => edits.push(Grains::New(SavedGrain::of(grain))),
        }
    }
    match &edits[..] {
        [] if old.is_empty() => None,
        [Grains::Kept(all)] if all.len() == old.len() => None,
        _ => Some(edits),
    }
}
