//! The leader's side: making a follower, and finding what differs in one.

use rustc_hash::FxHashMap;

use super::scope::{Agreement, Scope};
use super::{ChunkPatch, Correction, Differences, Splice};
use crate::base::hash;
use crate::data::format;
use crate::data::grid::{ChunkPos, Contents, Region, difference};
use crate::data::material::MaterialFilter;
use crate::operations::edit::Store;
use crate::operations::support::Frontier;
use crate::simulation::debris::Debris;
use crate::simulation::dust::{Dust, ParticleState};
use crate::simulation::momentum::Momentum;
use crate::simulation::piece::Piece;
use crate::simulation::state::State;
use crate::simulation::stream::{Extent, Residents, Sight};

/// A chunk in which more cells than this differ is sent whole.
const MOST_CELLS: u32 = 256;

/// All of an infinite world that belongs to no place, with nothing loaded. It is `None` for a bounded terrain.
pub(crate) fn follower_of<const N: usize>(leader: &State<N>) -> Option<State<N>> {
    let State {
        ticks,
        setup,
        growth,
        store,
        frontier: _,
        load,
        queue,
        flow,
        momentum: _,
        debris,
        dust: _,
        viewers,
        extent,
    } = leader;
    let extent = Extent::Replicated(Residents::new(extent.source()?.clone()));
    let mut flow = flow.clone();
    flow.change_rules(&store.materials, &setup.settings);
    let mut follower = State {
        ticks: *ticks,
        setup: setup.clone(),
        growth: growth.clone(),
        store: store.without_chunks(),
        frontier: Frontier::default(),
        load: load.only_weights(),
        queue: queue.clone(),
        flow,
        momentum: Momentum::default(),
        debris: debris.without_pieces(),
        dust: Dust::default(),
        viewers: viewers.clone(),
        extent,
    };
    follower.restart_ledger();
    Some(follower)
}

/// What gives a follower the leader's queue, and its cells, pieces and particles in the loaded chunks within `sight`.
/// With it come the chunks that it loads. It is `None` if the two differ in what belongs to no place.
pub(crate) fn between<const N: usize>(
    leader: &State<N>,
    follower: &State<N>,
    sight: Option<Sight<N>>,
    (agreement, most_loads): (&mut Agreement<N>, usize),
) -> Option<(Correction, Vec<ChunkPos<N>>)> {
    // The ticks, the setup, growth and flow are compared by the hash of the rules. A follower has no use for viewers or a
    // frontier, as it loads nothing, and it judges no load.
    let State {
        ticks: _,
        setup: _,
        growth: _,
        flow: _,
        viewers: _,
        frontier: _,
        load: _,
        store,
        queue,
        momentum,
        debris,
        dust,
        extent,
    } = leader;
    let (Some(own), Extent::Replicated(theirs)) = (extent.residents(), &follower.extent) else { return None };
    if leader.rules_hash() != follower.rules_hash() {
        return None;
    }
    let scope = agreement.scope([(store, own), (&follower.store, theirs)], sight, most_loads);
    let near = sight.map_or(Region::EMPTY, |sight| sight.chunks_around());
    let is_held = |chunk: ChunkPos<N>| {
        let stays = || theirs.loaded.contains_key(&chunk) && scope.unloads.binary_search(&chunk).is_err();
        near.contains(chunk.0) && (stays() || scope.loads.binary_search(&chunk).is_ok())
    };

    let mut found = Differences::default();
    if hash::of(queue) != hash::of(&follower.queue) {
        found.queue = Some(queue.clone());
    }
    found.add_chunks((store, own), &follower.store, &scope);
    found.add_momentum(momentum, &follower.momentum, is_held);
    found.add_debris(debris, &follower.debris, is_held);
    found.add_dust(dust, &follower.dust, is_held);
    let correction =
        if found.is_empty() { Correction::default() } else { Correction(format::write_correction(&found).into()) };
    Some((correction, scope.loads))
}

impl<const N: usize> Differences<N> {
    fn add_chunks(&mut self, (store, own): (&Store<N>, &Residents<N>), their_store: &Store<N>, scope: &Scope<N>) {
        self.unloads.clone_from(&scope.unloads);
        self.loads = scope.loads.iter().map(|chunk| (*chunk, own.loaded[chunk].loaded_at)).collect();
        let arriving = scope.loads.iter().map(|chunk| (*chunk, own.loaded[chunk].generated.clone()));
        for (chunk, old) in arriving.chain(scope.suspects.iter().map(|&chunk| (chunk, their_store.contents(chunk)))) {
            self.chunks.extend(patch(chunk, &old, &store.contents(chunk)).map(|patch| (chunk, patch)));
        }
        self.chunks.sort_unstable_by_key(|&(chunk, _)| chunk);
    }

    /// The chunks that are unloaded have to be known first, as each loses its momentum.
    fn add_momentum(&mut self, own: &Momentum<N>, theirs: &Momentum<N>, is_held: impl Fn(ChunkPos<N>) -> bool) {
        let mut chunks: Vec<_> =
            own.unordered_chunks().chain(theirs.unordered_chunks()).filter(|&it| is_held(it)).collect();
        chunks.sort_unstable();
        chunks.dedup();
        for chunk in chunks {
            let old = theirs.get(chunk).filter(|_| self.unloads.binary_search(&chunk).is_err());
            if own.get(chunk) != old {
                self.momentum.push((chunk, own.get(chunk).cloned().unwrap_or_default()));
            }
        }
    }

    fn add_debris(&mut self, own: &Debris<N>, theirs: &Debris<N>, is_held: impl Fn(ChunkPos<N>) -> bool) {
        // Blasts come from commands, which the follower gets too.
        if own.next_id != theirs.next_id {
            self.next_debris = Some(own.next_id);
        }
        // Only the sleepers of a chunk that differs are looked at, and those by the digests that they keep.
        let is_settled = |chunk: ChunkPos<N>| {
            let [own, theirs] = [own, theirs].map(|debris| debris.sleepers.in_chunk(chunk).iter());
            is_held(chunk) && own.map(|sleeper| sleeper.digest()).eq(theirs.map(|sleeper| sleeper.digest()))
        };
        let own_chunks = own.sleepers.chunks().filter(|&chunk| is_held(chunk) && !is_settled(chunk));
        let their_chunks = theirs.sleepers.chunks().filter(|&chunk| !is_settled(chunk));
        let asleep = own_chunks.flat_map(|chunk| own.sleepers.in_chunk(chunk));
        let asleep = asleep.chain(their_chunks.flat_map(|chunk| theirs.sleepers.in_chunk(chunk)));
        let awake = own.pieces.iter().filter(|piece| piece.region().chunks().any(&is_held));
        let suspects = asleep.map(|sleeper| &sleeper.piece).chain(awake).chain(&theirs.pieces);
        let mut suspects: Vec<_> = suspects.map(|piece| piece.id).collect();
        suspects.sort_unstable();
        suspects.dedup();

        for id in suspects {
            let is_in_sight = |piece: &&Piece<N>| match own.sleepers.entry(id) {
                Some(sleeper) => sleeper.chunks().into_iter().any(&is_held),
                None => piece.region().chunks().any(&is_held),
            };
            let Some(piece) = own.get(id).filter(is_in_sight) else {
                self.retired.extend(theirs.get(id).map(|_| id));
                continue;
            };
            let digest_in = |debris: &Debris<N>, piece: &Piece<N>| {
                debris.sleepers.entry(id).map_or_else(|| piece.digest(), |sleeper| sleeper.digest())
            };
            match theirs.get(piece.id) {
                Some(old) if digest_in(theirs, old) == digest_in(own, piece) => {}
                Some(old) if old.cells.grid.digest() == piece.cells.grid.digest() => {
                    self.pieces.push(piece.save_without_cells());
                }
                _ => self.pieces.push(piece.save()),
            }
        }
    }

    fn add_dust(&mut self, own: &Dust<N>, theirs: &Dust<N>, is_held: impl Fn(ChunkPos<N>) -> bool) {
        let Dust { particles, arriving: _ } = own;
        let held = particles.iter().filter(|particle| is_held(ChunkPos::of_cell(particle.cell())));
        let splices = splices(&theirs.particles, held);
        let is_same = match &splices[..] {
            [] => theirs.particles.is_empty(),
            [Splice::Kept(all)] => all.len() == theirs.particles.len(),
            _ => false,
        };
        if !is_same {
            self.dust = Some(splices);
        }
    }
}

/// What turns a chunk's old contents into the new, or `None` if the two are the same.
fn patch<const N: usize>(chunk: ChunkPos<N>, old: &Contents<N>, new: &Contents<N>) -> Option<ChunkPatch> {
    let Contents { cells, data } = new;
    let changed = difference(&old.cells, cells, &MaterialFilter::ALL);
    let count = changed.band().count();
    if old.data != *data || count > MOST_CELLS {
        return Some(ChunkPatch::Whole(new.encode(chunk).into()));
    }
    if count == 0 {
        return None;
    }
    Some(ChunkPatch::Cells(changed.band().indices().map(|index| (index as u16, cells.get(index))).collect()))
}

/// How to make a new list of particles from the old one. Particles are told apart by their hashes.
fn splices<'a, const N: usize>(
    old: &[ParticleState<N>],
    new: impl Iterator<Item = &'a ParticleState<N>>,
) -> Vec<Splice<N>> {
    let mut hasher = hash::Hasher::default();
    // Most particles are the next of the old ones, so this is made only once one is not.
    let mut index_of: Option<FxHashMap<u64, usize>> = None;
    let mut splices = Vec::new();
    for particle in new {
        let next = if let Some(Splice::Kept(kept)) = splices.last() { kept.end } else { 0 };
        // Two particles that differ only in where they are drawn have the same hash.
        let is_same = |old: &ParticleState<N>| old == particle || hasher.hash_alone(old) == hasher.hash_alone(particle);
        let index = if old.get(next).is_some_and(is_same) {
            Some(next)
        } else {
            let hashes = || old.iter().map(|old| hasher.hash_alone(old)).zip(0..).collect();
            let index_of = index_of.get_or_insert_with(hashes);
            index_of.get(&hasher.hash_alone(particle)).copied()
        };
        match (index, splices.last_mut()) {
            (Some(index), Some(Splice::Kept(kept))) if index == kept.end => kept.end += 1,
            (Some(index), _) => splices.push(Splice::Kept(index..index + 1)),
            (None, _) => splices.push(Splice::New(*particle)),
        }
    }
    splices
}
