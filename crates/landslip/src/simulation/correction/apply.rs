//! The follower's side: checking a correction, and carrying it out.

use super::{ChunkPatch, Correction, Differences, Splice};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::data::format::Document;
use crate::data::grid::{ChunkPos, Contents, Layout};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialId, Materials, Renumbering};
use crate::simulation::debris::Debris;
use crate::simulation::dust::ParticleState;
use crate::simulation::event::{Events, TerrainEvent};
use crate::simulation::momentum::SavedMomentum;
use crate::simulation::piece::{Piece, SavedPiece, checked_cells};
use crate::simulation::queue::Queue;
use crate::simulation::state::State;
use crate::simulation::stream::{Extent, Resident};

/// A correction that has been checked against a follower, and cannot fail.
struct Checked<const N: usize> {
    unloads: Vec<ChunkPos<N>>,
    loads: Vec<(ChunkPos<N>, Resident<N>)>,
    chunks: Vec<(ChunkPos<N>, Contents<N>)>,
    next_debris: Option<u64>,
    momentum: SavedMomentum<N>,
    queue: Option<Queue<N>>,
    retired: Vec<DebrisId>,
    pieces: Vec<Piece<N>>,
    particles: Option<Vec<ParticleState<N>>>,
}

/// Applies a correction, or else changes nothing. Whatever comes and goes is counted as loaded and unloaded.
pub(crate) fn apply<const N: usize>(
    correction: &Correction,
    follower: &mut State<N>,
    events: &mut Events<N>,
) -> Result<()> {
    if correction.is_empty() {
        return Ok(());
    }
    let checked = check(correction, follower).ok_or(Error::BadCorrection)?;
    let Checked { unloads, loads, chunks, next_debris, momentum: moving, queue, retired, pieces, particles } = checked;
    let State { store, flow, momentum, debris, dust, extent: Extent::Replicated(residents), .. } = follower else {
        return Err(Error::BadCorrection);
    };

    let streamed: Vec<_> = loads.iter().map(|&(chunk, _)| chunk).chain(unloads.iter().copied()).collect();
    for chunk in unloads {
        residents.evict(chunk, store);
        flow.forget(chunk);
        momentum.forget(chunk);
        events.push(TerrainEvent::ChunkUnloaded { chunk });
    }
    for (chunk, resident) in loads {
        residents.adopt(chunk, resident, store);
        events.push(TerrainEvent::ChunkLoaded { chunk });
    }
    for (chunk, contents) in chunks {
        store.replace_chunk(chunk, contents);
    }
    for (chunk, new) in moving {
        momentum.change(chunk, |old| *old = new);
        // Flow looks again at what the journal names.
        store.grid.change(chunk, |_| {});
    }

    for id in retired.into_iter().chain(pieces.iter().map(|piece| piece.id)) {
        if let Some(piece) = debris.remove(id) {
            store.accounts.unload(&piece.cells.tally);
        }
    }
    for piece in pieces {
        store.accounts.load(&piece.cells.tally);
        debris.insert(piece);
    }
    let newest = debris.pieces.last().into_iter().chain(debris.sleepers.entries().next_back().map(|it| &it.piece));
    let first_free_id = newest.map(|piece| piece.id.to_bits() + 1).max().unwrap_or(0);
    debris.next_id = next_debris.unwrap_or(debris.next_id).max(first_free_id);

    if let Some(particles) = particles {
        store.accounts.unload(&dust.tally());
        dust.particles = particles;
        store.accounts.load(&dust.tally());
    }
    if let Some(queue) = queue {
        follower.queue = queue;
    }
    follower.spare_flow(&streamed);
    Ok(())
}

/// `None` if the correction is damaged, or was not made for this follower.
fn check<const N: usize>(correction: &Correction, follower: &State<N>) -> Option<Checked<N>> {
    let Extent::Replicated(residents) = &follower.extent else { return None };
    let found: Differences<N> = Document::of_correction::<N>(&correction.0)?.read().ok()?;
    let Differences { unloads, loads, chunks, next_debris, momentum, queue, retired, pieces, dust } = found;
    let (store, materials) = (&follower.store, &*follower.store.materials);

    let arriving: Vec<_> = loads.iter().map(|&(chunk, _)| chunk).collect();
    let stays = |chunk: &ChunkPos<N>| store.grid.is_loaded(*chunk) && unloads.binary_search(chunk).is_err();
    // Nothing may be listed twice, or a short correction could call for any amount of memory.
    let is_possible = arriving.len() as u64 <= limits::VIEW_CHUNKS
        && arriving.is_sorted_by(|a, b| a < b)
        && unloads.is_sorted_by(|a, b| a < b)
        && chunks.is_sorted_by(|a, b| a.0 < b.0)
        && pieces.is_sorted_by(|a, b| a.id < b.id)
        && arriving.iter().all(|chunk| chunk.region().validate().is_ok() && !stays(chunk))
        && (momentum.is_empty() || follower.setup.settings.momentum)
        && momentum.iter().all(|(chunk, momentum)| {
            (stays(chunk) || arriving.binary_search(chunk).is_ok()) && momentum.is_possible(*chunk)
        })
        && next_debris.is_none_or(|id| id < limits::COUNT);
    if !is_possible {
        return None;
    }
    let queue = queue.map(|queue| queue.restore(&Renumbering::default())).transpose().ok()?;
    let generated = residents.source.generate_all(&arriving, materials);

    let mut patched = Vec::with_capacity(chunks.len());
    for (chunk, patch) in chunks {
        let old = match arriving.binary_search(&chunk) {
            Ok(index) => generated[index].0.clone(),
            Err(_) if stays(&chunk) => store.contents(chunk),
            Err(_) => return None,
        };
        patched.push((chunk, patched_contents(chunk, old, patch, materials)?));
    }
    let pieces =
        pieces.into_iter().map(|saved| checked_piece(saved, &follower.debris, materials)).collect::<Option<_>>()?;
    let particles = match dust {
        Some(splices) => Some(spliced(&follower.dust.particles, splices, materials)?),
        None => None,
    };
    let loads = loads.into_iter().zip(generated);
    let loads = loads.map(|((chunk, loaded_at), (generated, _))| (chunk, Resident { generated, loaded_at })).collect();
    Some(Checked { unloads, loads, chunks: patched, next_debris, momentum, queue, retired, pieces, particles })
}

fn patched_contents<const N: usize>(
    chunk: ChunkPos<N>,
    mut contents: Contents<N>,
    patch: ChunkPatch,
    materials: &Materials,
) -> Option<Contents<N>> {
    let cells = match patch {
        ChunkPatch::Whole(record) => return Contents::decode(&record, chunk, materials, &Renumbering::default()),
        ChunkPatch::Cells(cells) => cells,
    };
    for (index, cell) in cells {
        if usize::from(index) >= Layout::<N>::CELLS {
            return None;
        }
        let phase = materials.get(MaterialId::from_byte(cell.byte)).ok()?.phase;
        contents.cells.put(index.into(), phase, cell);
    }
    Some(contents)
}

/// A piece has to be one group of joined solid cells.
fn checked_piece<const N: usize>(saved: SavedPiece<N>, debris: &Debris<N>, materials: &Materials) -> Option<Piece<N>> {
    let grid = saved.restore_cells(materials, &Renumbering::default())?;
    let cells =
        if grid.cell_count() == 0 { debris.get(saved.id)?.cells.clone() } else { checked_cells(&grid, materials)? };
    let is_possible = saved.id.to_bits() < limits::COUNT && saved.movement.is_possible_for(&cells.grid.region());
    is_possible.then_some(Piece { id: saved.id, cells, movement: saved.movement })
}

fn spliced<const N: usize>(
    old: &[ParticleState<N>],
    splices: Vec<Splice<N>>,
    materials: &Materials,
) -> Option<Vec<ParticleState<N>>> {
    // A small correction that kept the same particles again and again could otherwise fill the memory.
    let most = old.len() + splices.len();
    let mut particles = Vec::new();
    for splice in splices {
        match splice {
            Splice::Kept(range) => particles.extend(old.get(range)?),
            Splice::New(particle) if particle.contents.byte != 0 => {
                particles.push(particle.restore(materials, &Renumbering::default())?);
            }
            Splice::New(_) => return None,
        }
        if particles.len() > most {
            return None;
        }
    }
    Some(particles)
}
