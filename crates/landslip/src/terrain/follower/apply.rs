//! The follower's side: checking a correction, and carrying it out.

use super::{Correction, Differences, Grains, Mend};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::data::grid::{ChunkPos, Contents, Grid, Layout};
use crate::data::material::{Phase, Renumbering};
use crate::operations::support;
use crate::simulation::debris::{Body, DebrisId, Piece};
use crate::simulation::dust::ParticleState;
use crate::terrain::queue::Queue;
use crate::terrain::save::SavedPiece;
use crate::terrain::{Command, Terrain, TerrainEvent};

impl<const N: usize> Terrain<N> {
    /// Applies a correction to the follower that it was made for. Chunks load and unload with their events.
    #[doc(hidden)]
    pub fn correct(&mut self, correction: Correction) -> Result<()> {
        self.apply(&Command::Correct(correction)).map(drop)
    }

    pub(in crate::terrain) fn run_correct(&mut self, correction: &Correction) -> Result<()> {
        if correction.is_empty() {
            return Ok(());
        }
        let found = postcard::from_bytes(&correction.0).ok().filter(|_| self.is_follower());
        let Differences { unloads, loads, chunks, next_debris, queue, retired, pieces, dust } =
            found.ok_or(Error::BadCorrection)?;

        // All of it is checked before anything changes.
        let Some(stream) = &self.stream else { return Err(Error::BadCorrection) };
        let arriving: Vec<_> = loads.iter().map(|&(chunk, _)| chunk).collect();
        let stays = |chunk: &ChunkPos<N>| self.grid().is_loaded(*chunk) && !unloads.contains(chunk);
        let is_sane = arriving.len() as u64 <= limits::VIEW_CHUNKS
            && arriving.is_sorted_by(|a, b| a < b)
            && arriving.iter().all(|chunk| chunk.region().validate().is_ok() && !stays(chunk))
            && queue.as_ref().is_none_or(Queue::is_sane)
            && next_debris.into_iter().chain(queue.as_ref().map(|it| it.next_id)).all(|id| id < limits::COUNT);
        let generated =
            stream.source.generate_all(is_sane.then_some(&arriving).ok_or(Error::BadCorrection)?, self.materials());
        let mended = chunks.into_iter().map(|(chunk, mend)| {
            let fresh = arriving.binary_search(&chunk).ok().map(|place| generated[place].0.clone());
            let old = fresh.or_else(|| stays(&chunk).then(|| self.store.contents(chunk)))?;
            Some((chunk, self.mended(chunk, old, mend)?))
        });
        let (mended, pieces) = (
            mended.collect::<Option<Vec<_>>>(),
            pieces.iter().map(|it| self.piece_from(it)).collect::<Option<Vec<_>>>(),
        );
        let (mended, pieces) = mended.zip(pieces).ok_or(Error::BadCorrection)?;
        let dust = dust.map(|edits| self.dust_from(edits).ok_or(Error::BadCorrection)).transpose()?;

        for chunk in unloads {
            self.store.take_chunk(chunk);
            self.stream.iter_mut().for_each(|stream| _ = stream.residents.remove(&chunk));
            self.mark_unloaded(chunk);
        }
        for ((chunk, loaded_at), (generated, _)) in loads.into_iter().zip(generated) {
            if let Some(stream) = &mut self.stream {
                stream.adopt(chunk, generated, loaded_at, &mut self.store);
            }
            self.coming_events.push(TerrainEvent::ChunkLoaded { chunk });
        }
        for (chunk, contents) in mended {
            self.store.replace_chunk(chunk, contents);
        }
        queue.into_iter().for_each(|queue| self.queue = queue);
        self.replace_flying(&retired, pieces, dust);
        self.debris.next_id = next_debris.unwrap_or(self.debris.next_id);
        self.debris.next_id =
            self.debris.next_id.max(self.debris.pieces.last().map_or(0, |last| last.id.to_bits() + 1));
        Ok(())
    }

    /// What comes and goes is counted as loaded and unloaded.
    fn replace_flying(&mut self, retired: &[DebrisId], pieces: Vec<Piece<N>>, dust: Option<Vec<ParticleState<N>>>) {
        for id in retired.iter().copied().chain(pieces.iter().map(|piece| piece.id)) {
            let old = self.debris.find(id).map(|place| self.debris.pieces.remove(place));
            old.inspect(|piece| self.store.unloaded.merge(&piece.body.materials));
        }
        for piece in pieces {
            if let Err(place) = self.debris.pieces.binary_search_by_key(&piece.id, |other| other.id) {
                self.store.loaded.merge(&piece.body.materials);
                self.debris.pieces.insert(place, piece);
            }
        }
        if let Some(grains) = dust {
            self.store.unloaded.merge(&self.dust.tally());
            self.dust.grains = grains;
            self.store.loaded.merge(&self.dust.tally());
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
        let (cells, piece) = saved
            .restore(self.materials(), &Renumbering::default())
            .filter(|(_, it)| it.id.to_bits() < limits::COUNT)?;
        let is_solid = |(id, _)| self.materials().get(id).is_ok_and(|material| material.phase == Phase::Solid);
        let is_a_piece =
            |it: &Grid<N>| it.tally().iter().all(is_solid) && support::pieces(it, self.materials()).len() == 1;
        let body = match cells.cell_count() {
            0 => self.debris(piece.id)?.piece.body.clone(),
            _ => Body::new(cells.copy(cells.filled_region()).ok().filter(is_a_piece)?).into(),
        };
        Some(Piece { body, ..piece }).filter(|piece| piece.could_have(&piece.body.grid.region()))
    }

    fn dust_from(&self, edits: Vec<Grains<N>>) -> Option<Vec<ParticleState<N>>> {
        let (mut grains, most) = (Vec::new(), self.dust.grains.len() + edits.len());
        for edit in edits {
            match edit {
                Grains::Kept(range) => grains.extend(self.dust.grains.get(range)?),
                Grains::New(grain) => grains
                    .push(grain.restore(self.materials(), &Renumbering::default()).filter(|it| it.contents.byte != 0)?),
            }
            (grains.len() <= most).then_some(())?;
        }
        Some(grains)
    }
}
