//! Building a terrain from a head and its chunks. Nothing in them is trusted.

use std::sync::Arc;

use super::head::Head;
use super::parts::{self, SavedCut};
use super::{OpenError, Opened, SaveCursor};
use crate::base::error;
use crate::base::limits;
use crate::data::grid::{Band, CellSet, ChunkPos, Contents, Grid, Layout};
use crate::data::material::{Materials, Phase, Renumbering};
use crate::simulation::debris;
use crate::simulation::dust::ParticleState;
use crate::simulation::flow::SavedAlarm;
use crate::simulation::generate::Generator;
use crate::simulation::stream::{Shelved, Source, Stream};
use crate::terrain::Terrain;
use crate::terrain::explosion::Blast;

type Result<T> = std::result::Result<T, OpenError>;

pub(super) fn terrain<const N: usize>(
    mut head: Head<N>,
    generator: Option<Arc<dyn Generator<N>>>,
    materials: Materials,
    ids: &Renumbering,
    mut record: impl FnMut(ChunkPos<N>) -> Option<Vec<u8>>,
) -> Result<Opened<N>> {
    let mut terrain = match generator {
        None => Terrain::from_grid(&Grid::new(head.region)?, materials)?,
        Some(generator) => {
            let stream = Some(Stream::new(Source::new(generator, head.world_seed)));
            Terrain { stream, ..Terrain::new(Grid::infinite(), materials) }
        }
    };
    terrain = terrain.with_origin(head.origin)?.with_cell_size(head.cell_size)?;
    terrain.restore_rules(&mut head, ids)?;
    terrain.restore_loaded(&head)?;

    let mut stored: Vec<_> = head.stored.iter().collect();
    stored.sort_unstable();
    let mut damaged = Vec::new();
    for &chunk in &stored {
        let contents = record(chunk).and_then(|record| Contents::decode(&record, chunk, terrain.materials(), ids));
        match contents.filter(|it| terrain.has_room_for(chunk, it)) {
            Some(contents) => terrain.restore_chunk(chunk, contents),
            None => damaged.push(chunk),
        }
    }
    terrain.restore_flying(&head, ids)?;
    terrain.restore_cuts(&head)?;
    terrain.restore_ledger(&head, ids);
    let is_as_saved = damaged.is_empty()
        && terrain.generator() == head.generator.as_ref()
        && terrain.materials().reactions() == head.reactions
        && terrain.materials().iter().eq(head.materials.iter().map(|(id, material)| (*id, material)));
    let alarm = head.flow_alarm.or(head.flow_sleeps.then(SavedAlarm::asleep));
    if let Some(alarm) = alarm.filter(|alarm| alarm.is_sane() && is_as_saved && ids.changes_nothing()) {
        terrain.flow.restore_alarm(&alarm, &mut terrain.store.grid);
    }
    terrain.flow.stirring = head.flow_stirs;

    let is_good = |chunk| ids.changes_nothing() && damaged.binary_search(&chunk).is_err();
    let cursor = SaveCursor::after_opening(&terrain, stored.into_iter().map(|chunk| (chunk, is_good(chunk))));
    Ok(Opened { terrain, damaged, renumbering: ids.clone(), cursor })
}

fn damaged(what: &str) -> OpenError {
    OpenError::Damaged(format!("it has {what} that cannot be"))
}

impl<const N: usize> Terrain<N> {
    fn restore_rules(&mut self, head: &mut Head<N>, ids: &Renumbering) -> Result<()> {
        if !ids.changes_nothing() {
            head.settings.debris_blockers = head.settings.debris_blockers.renumbered(ids);
            head.queue.waiting.values_mut().for_each(|edit| edit.renumber(ids));
            head.growth.renumber(ids);
            // A rule about a material that has been turned into air is gone with it.
            head.growth.turfs.retain(|turf| turf.validate(self.materials()).is_ok());
            head.growth.plants.retain(|plant| plant.validate(self.materials()).is_ok());
        }
        self.run_configure(&head.settings)?;
        self.set_anchors(head.anchors.clone())?;
        self.run_set_growth(&head.growth)?;
        // A new placement may have left a viewer out of range. The tick passes over such a one.
        for viewer in head.viewers.values() {
            viewer.center.iter().try_for_each(|&part| error::finite("a viewer's center", part))?;
            error::not_negative("a viewer's radius", viewer.radius)?;
        }
        self.viewers = std::mem::take(&mut head.viewers);
        for count in [head.ticks, head.flow_steps, head.next_debris, head.queue.next_id] {
            error::at_most("a count in a save", count, limits::COUNT)?;
        }
        if !head.queue.is_sane() {
            return Err(damaged("a queued edit"));
        }
        if !head.blasts.iter().all(Blast::is_sane) {
            return Err(damaged("an explosion"));
        }
        (self.ticks, self.flow.steps, self.debris.next_id) = (head.ticks, head.flow_steps, head.next_debris);
        (self.queue, self.blasts) = (std::mem::take(&mut head.queue), std::mem::take(&mut head.blasts));
        Ok(())
    }

    fn restore_loaded(&mut self, head: &Head<N>) -> Result<()> {
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let chunks: Vec<_> = head.loaded.iter().map(|&(chunk, _)| chunk).collect();
        if !chunks.is_sorted_by(|a, b| a < b) || chunks.iter().any(|chunk| chunk.region().validate().is_err()) {
            return Err(damaged("loaded chunks"));
        }
        let generated = stream.source.generate_all(&chunks, &self.store.materials);
        for (&(chunk, loaded_at), (generated, _)) in head.loaded.iter().zip(generated) {
            stream.adopt(chunk, generated, loaded_at, &mut self.store);
        }
        (*stream.visited, stream.follows) = (head.visited.clone(), head.follows);
        Ok(())
    }

    fn has_room_for(&self, chunk: ChunkPos<N>, contents: &Contents<N>) -> bool {
        self.region().meets(&chunk.region())
            && chunk.clip(&self.region()).encloses(&contents.cells.filled().band().bounds())
    }

    fn restore_chunk(&mut self, chunk: ChunkPos<N>, contents: Contents<N>) {
        match &mut self.stream {
            Some(stream) if !self.store.grid.is_loaded(chunk) => {
                _ = stream.shelf.insert(chunk, Shelved::of(chunk, &contents))
            }
            _ => self.store.replace_chunk(chunk, contents),
        }
    }

    fn restore_flying(&mut self, head: &Head<N>, ids: &Renumbering) -> Result<()> {
        let materials = self.store.materials.clone();
        let grains = head.grains.iter().map(|grain| grain.restore(&materials, ids).ok_or_else(|| damaged("dust")));
        self.dust.grains = grains.collect::<Result<_>>()?;
        self.dust.grains.retain(|grain| grain.contents.byte != 0);

        let mut split_off = Vec::new();
        for saved in &head.pieces {
            let (mut cells, mut piece) = saved.restore(&materials, ids).ok_or_else(|| damaged("debris"))?;
            if piece.id.to_bits() >= head.next_debris
                || self.debris.pieces.last().is_some_and(|last| last.id >= piece.id)
            {
                return Err(damaged("debris"));
            }
            // What the game has redefined as something other than a solid falls on as dust.
            let mut loose = CellSet::default();
            for (position, chunk) in cells.chunks_in(&cells.reach()) {
                loose.add_any(position, chunk.select(Band::full::<N>(), |phase, _| phase != Phase::Solid));
            }
            let frame = piece.filled_frame();
            let place = |cell| frame.outer_cell(cell).center();
            self.dust.grains.extend(
                loose.cells().map(|cell| ParticleState::new(place(cell), piece.velocity, cell, cells.packed(cell))),
            );
            cells.clear(&loose);

            // The parts go on at the velocity that was saved, exactly.
            let rigid = piece.rigid.take();
            let parts = debris::remains(&piece, &cells, &materials).into_iter();
            let mut parts = parts.map(|part| debris::Piece { rigid: rigid.clone(), ..part });
            self.debris.pieces.extend(parts.next());
            split_off.extend(parts);
        }
        split_off.into_iter().for_each(|part| _ = self.debris.add(part));
        Ok(())
    }

    fn restore_cuts(&mut self, head: &Head<N>) -> Result<()> {
        let Some(cuts) = &mut self.store.cuts else { return Ok(()) };
        let both = SavedCut::restore_all(&head.cuts).zip(SavedCut::restore_all(&head.parked));
        let is_sane = head.doubts.iter().flat_map(|doubt| &doubt.contacts).all(|contact| {
            usize::from(contact.index) < Layout::<N>::CELLS
                && contact
                    .chunk
                    .0
                    .iter()
                    .all(|part| part.unsigned_abs() <= limits::COORDINATE as u32 >> Layout::<N>::SHIFT)
        });
        (*cuts, self.edge.parked) = both.filter(|_| is_sane).ok_or_else(|| damaged("cuts"))?;
        self.edge.doubts = head.doubts.iter().cloned().collect();
        Ok(())
    }

    fn restore_ledger(&mut self, head: &Head<N>, ids: &Renumbering) {
        let store = &mut self.store;
        [self.start, store.added, store.removed, store.loaded, store.unloaded] =
            head.ledger.each_ref().map(|counts| parts::tally(counts, ids));
        if !self.ledger().is_balanced() {
            self.restart_ledger();
        }
    }
}
