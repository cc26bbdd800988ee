//! A copy of part of an infinite world, which is kept like the whole by corrections.
//!
//! A follower gets the same commands and ticks as its leader, so away from its edge it does the same. A
//! correction is whatever differs after a tick: what has come in from outside, or gone there.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::queue::Queue;
use super::save::{SavedGrain, SavedPiece};
use super::{Command, Terrain, TerrainEvent, hash};
use crate::debris::{Body, DebrisId, Piece};
use crate::error::{Error, Result};
use crate::grid::{Cell, ChunkPos, Contents, Grid, Layout, difference};
use crate::limits;
use crate::material::{Phase, Renumbering};
use crate::particle::Grain;
use crate::stream::{Resident, Sight, Stream, Viewer};

/// A chunk with more cells to mend than this is sent whole.
const MOST_CELLS: u32 = 256;

/// What makes a [follower](Terrain::follower) like its leader. Only the release that made it can read it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Correction(ByteBuf);

impl Correction {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Differences<const N: usize> {
    unloads: Vec<ChunkPos<N>>,
    /// Each with the tick at which the leader loaded it.
    loads: Vec<(ChunkPos<N>, u64)>,
    chunks: Vec<(ChunkPos<N>, Mend)>,
    next_debris: Option<u64>,
    queue: Option<Queue<N>>,
    retired: Vec<DebrisId>,
    /// One that comes with no cells keeps those that it has.
    pieces: Vec<SavedPiece<N>>,
    dust: Option<Vec<Grains<N>>>,
}

#[derive(Serialize, Deserialize)]
enum Mend {
    Cells(Vec<(u16, Cell)>),
    Whole(ByteBuf),
}

#[derive(Serialize, Deserialize)]
enum Grains<const N: usize> {
    Kept(std::ops::Range<usize>),
    New(SavedGrain<N>),
}

impl<const N: usize> Terrain<N> {
    /// A copy of an infinite world with nothing loaded, that loads nothing by itself and forgets what is
    /// edited outside what it holds: a client's part of a server's world. A bounded terrain is copied whole.
    ///
    /// Give it the same commands and ticks, and after each tick a [correction](Self::correction_for).
    pub fn follower(&self) -> Self {
        let mut follower = self.clone();
        if let Some(stream) = &self.stream {
            follower.stream = Some(Stream { follows: true, ..Stream::new(stream.source.clone()) });
            (follower.ground.grid, follower.ground.data) = (Grid::infinite(), Default::default());
            (follower.debris.pieces, follower.dust, follower.edge, follower.mirror) = Default::default();
            follower.flow.change_rules(&self.ground.materials, &self.settings);
            follower.restart_ledger();
        }
        follower
    }

    /// Whether it is a [follower](Self::follower) of an infinite world. Calls that load do nothing in one.
    pub fn is_follower(&self) -> bool {
        self.stream.as_ref().is_some_and(|stream| stream.follows)
    }

    /// What gives a follower this terrain's queue, and its cells, debris and dust in the loaded chunks that
    /// a viewer sees. It is `None` if the two differ in anything else, and a new follower is needed.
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
            let old = if is_current(chunk) { follower.ground.contents(chunk) } else { resident.generated.clone() };
            if !is_current(chunk) || self.chunk_hash(chunk) != follower.chunk_hash(chunk) {
                found.chunks.extend(mend(chunk, &old, &self.ground.contents(chunk)).map(|mend| (chunk, mend)));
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

    /// Applies a correction to the follower that it was made for. Chunks load and unload with their events.
    pub fn correct(&mut self, correction: Correction) -> Result<()> {
        self.apply(&Command::Correct(correction)).map(drop)
    }

    pub(super) fn run_correct(&mut self, correction: &Correction) -> Result<()> {
        if correction.is_empty() {
            return Ok(());
        }
        let found = postcard::from_bytes(&correction.0).ok().filter(|_| self.is_follower());
        let Differences { unloads, loads, chunks, next_debris, queue, retired, pieces, dust } =
            found.ok_or(Error::BadCorrection)?;

        // All of it is checked before anything changes.
        let Some(stream) = &self.stream else { return Ok(()) };
        let arriving: Vec<_> = loads.iter().map(|&(chunk, _)| chunk).collect();
        let stays = |chunk: &ChunkPos<N>| self.grid().is_loaded(*chunk) && !unloads.contains(chunk);
        let is_sane = arriving.len() as u64 <= limits::VIEW_CHUNKS
            && arriving.is_sorted_by(|a, b| a < b)
            && arriving.iter().all(|chunk| chunk.cells().validate().is_ok() && !stays(chunk))
            && next_debris.into_iter().chain(queue.as_ref().map(|it| it.next_id)).all(|id| id < 1 << 62);
        let generated =
            stream.source.generate_all(is_sane.then_some(&arriving).ok_or(Error::BadCorrection)?, self.materials());
        let mended = chunks.into_iter().map(|(chunk, mend)| {
            let fresh = arriving.binary_search(&chunk).ok().map(|place| generated[place].0.clone());
            let old = fresh.or_else(|| stays(&chunk).then(|| self.ground.contents(chunk)))?;
            Some((chunk, self.mended(chunk, old, mend)?))
        });
        let (mended, pieces) = (
            mended.collect::<Option<Vec<_>>>(),
            pieces.iter().map(|it| self.piece_from(it)).collect::<Option<Vec<_>>>(),
        );
        let (mended, pieces) = mended.zip(pieces).ok_or(Error::BadCorrection)?;
        let dust = dust.map(|edits| self.dust_from(edits).ok_or(Error::BadCorrection)).transpose()?;

        for chunk in unloads {
            self.ground.take_chunk(chunk);
            self.stream.iter_mut().for_each(|stream| _ = stream.residents.remove(&chunk));
            self.mark_unloaded(chunk);
        }
        for ((chunk, loaded_at), (generated, _)) in loads.into_iter().zip(generated) {
            self.ground.put_chunk(chunk, generated.clone());
            self.ground.grid.mark_loaded(chunk, true);
            self.stream
                .iter_mut()
                .for_each(|it| _ = it.residents.insert(chunk, Resident { generated: generated.clone(), loaded_at }));
            self.coming_events.push(TerrainEvent::ChunkLoaded(chunk));
        }
        for (chunk, contents) in mended {
            self.ground.take_chunk(chunk);
            self.ground.put_chunk(chunk, contents);
        }
        queue.into_iter().for_each(|queue| self.queue = queue);
        self.replace_flying(&retired, pieces, dust);
        self.debris.next_id = next_debris.unwrap_or(self.debris.next_id);
        self.debris.next_id =
            self.debris.next_id.max(self.debris.pieces.last().map_or(0, |last| last.id.to_bits() + 1));
        Ok(())
    }

    /// What comes and goes is counted as loaded and unloaded.
    fn replace_flying(&mut self, retired: &[DebrisId], pieces: Vec<Piece<N>>, dust: Option<Vec<Grain<N>>>) {
        for id in retired.iter().copied().chain(pieces.iter().map(|piece| piece.id)) {
            let old = self.debris.find(id).map(|place| self.debris.pieces.remove(place));
            old.inspect(|piece| self.ground.unloaded.merge(&piece.body.materials));
        }
        for piece in pieces {
            if let Err(place) = self.debris.pieces.binary_search_by_key(&piece.id, |other| other.id) {
                self.ground.loaded.merge(&piece.body.materials);
                self.debris.pieces.insert(place, piece);
            }
        }
        if let Some(grains) = dust {
            self.ground.unloaded.merge(&self.dust.tally());
            self.dust.grains = grains;
            self.ground.loaded.merge(&self.dust.tally());
        }
    }

    fn mended(&self, chunk: ChunkPos<N>, mut contents: Contents<N>, mend: Mend) -> Option<Contents<N>> {
        let cells = match mend {
            Mend::Whole(record) => return Contents::decode(&record, chunk, self.materials(), &Renumbering::default()),
            Mend::Cells(cells) => cells,
        };
        for (index, cell) in cells {
            let index = Some(usize::from(index)).filter(|&index| index < Layout::<N>::CELLS)?;
            contents.cells.put(index, self.materials().get(cell.material).ok()?.phase, cell.pack().ok()?);
        }
        Some(contents)
    }

    fn piece_from(&self, saved: &SavedPiece<N>) -> Option<Piece<N>> {
        let (cells, piece) =
            saved.restore(self.materials(), &Renumbering::default()).filter(|(_, it)| it.id.to_bits() < 1 << 62)?;
        let is_solid = |(id, _)| self.materials().get(id).is_ok_and(|material| material.phase == Phase::Solid);
        let body = match cells.cell_count() {
            0 => self.debris(piece.id)?.piece.body.clone(),
            _ => Body::new(cells.copy(cells.filled_region()).ok().filter(|it| it.tally().iter().all(is_solid))?).into(),
        };
        Some(Piece { body, ..piece })
    }

    fn dust_from(&self, edits: Vec<Grains<N>>) -> Option<Vec<Grain<N>>> {
        let mut grains = Vec::new();
        for edit in edits {
            match edit {
                Grains::Kept(range) => grains.extend(self.dust.grains.get(range)?),
                Grains::New(grain) => grains
                    .push(grain.restore(self.materials(), &Renumbering::default()).filter(|it| it.contents.byte != 0)?),
            }
            (grains.len() <= self.settings.max_particles as usize).then_some(())?;
        }
        Some(grains)
    }
}

/// `None` if the two are the same.
fn mend<const N: usize>(chunk: ChunkPos<N>, old: &Contents<N>, new: &Contents<N>) -> Option<Mend> {
    let changed = difference(&old.cells, &new.cells);
    match changed.band().count() {
        0 if old.data == new.data => None,
        ..=MOST_CELLS if old.data == new.data => Some(Mend::Cells(
            changed.band().indices().map(|index| (index as u16, new.cells.get(index).unpack())).collect(),
        )),
        _ => Some(Mend::Whole(new.encode(chunk).into())),
    }
}

/// How to make one list of dust from another, or `None` if they are the same.
fn dust_edits<'a, const N: usize>(old: &[Grain<N>], new: impl Iterator<Item = &'a Grain<N>>) -> Option<Vec<Grains<N>>> {
    let key =
        |it: &Grain<N>| ([it.position, it.velocity].map(|it| it.map(f64::to_bits)), it.home, it.contents.unpack());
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
