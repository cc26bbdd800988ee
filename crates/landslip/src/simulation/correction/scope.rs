//! Which chunks a correction has to look at.

use rustc_hash::FxHashMap;

use crate::base::shared::Version;
use crate::data::grid::{Bookmark, ChunkPos, GameData, sorted_keys};
use crate::operations::edit::Store;
use crate::simulation::stream::{Residents, Sight};

/// How far a leader and its follower had got when they were last made alike. The default knows nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agreement<const N: usize> {
    bookmarks: [Bookmark; 2],
    data: Option<[Version<FxHashMap<ChunkPos<N>, GameData>>; 2]>,
    /// What the follower had all of.
    sight: Option<Sight<N>>,
}

/// Each list is in order.
pub(super) struct Scope<const N: usize> {
    pub unloads: Vec<ChunkPos<N>>,
    pub loads: Vec<ChunkPos<N>>,
    /// The chunks that stay, and may differ.
    pub suspects: Vec<ChunkPos<N>>,
}

impl<const N: usize> Agreement<N> {
    /// Finds what a follower has to drop, to load and to compare. It loads the nearest chunks, and no more than `most_loads`.
    pub(super) fn scope(
        &mut self,
        [(store, own), (their_store, theirs)]: [(&Store<N>, &Residents<N>); 2],
        sight: Option<Sight<N>>,
        most_loads: usize,
    ) -> Scope<N> {
        let Some(sight) = sight else {
            self.sight = None;
            return Scope { unloads: sorted_keys(&theirs.loaded), loads: Vec::new(), suspects: Vec::new() };
        };
        let near = sight.chunks_around();
        let has_same_data =
            self.data.as_ref().is_some_and(|[own, theirs]| own.is_of(&store.data) && theirs.is_of(&their_store.data));
        let touched =
            store.grid.journal().since(self.bookmarks[0]).zip(their_store.grid.journal().since(self.bookmarks[1]));
        let touched = touched.filter(|_| has_same_data);
        let mut suspects = match touched {
            Some((own, theirs)) => own.iter().filter(|chunk| near.contains(chunk.0)).chain(theirs).copied().collect(),
            None => Vec::from_iter(theirs.loaded.keys().copied()),
        };
        suspects.sort_unstable();
        suspects.dedup();

        // A chunk that the leader has unloaded and loaded again has to be loaded again by the follower too.
        let stays = |chunk: ChunkPos<N>| {
            theirs.loaded_at(chunk).is_some_and(|tick| own.loaded_at(chunk) == Some(tick)) && sight.holds(chunk, true)
        };
        let is_leaving = |chunk: &ChunkPos<N>| theirs.loaded.contains_key(chunk) && !stays(*chunk);
        let is_due = |chunk: &ChunkPos<N>| {
            sight.holds(*chunk, theirs.loaded.contains_key(chunk)) && own.loaded.contains_key(chunk) && !stays(*chunk)
        };
        let (mut unloads, mut loads): (Vec<_>, Vec<_>) = if touched.is_some() && self.sight == Some(sight) {
            (suspects.iter().copied().filter(is_leaving).collect(), suspects.iter().copied().filter(is_due).collect())
        } else {
            (
                theirs.loaded.keys().copied().filter(is_leaving).collect(),
                near.cells().map(ChunkPos).filter(is_due).collect(),
            )
        };
        self.sight = (loads.len() <= most_loads).then_some(sight);
        if loads.len() > most_loads {
            loads.sort_by_key(|&chunk| sight.squared_distance(chunk));
            loads.truncate(most_loads);
            loads.sort_unstable();
        }
        unloads.sort_unstable();
        suspects.retain(|&chunk| stays(chunk));
        Scope { unloads, loads, suspects }
    }

    /// Notes that the follower has been corrected.
    pub fn renew(&mut self, stores: [&Store<N>; 2]) {
        self.bookmarks = stores.map(|store| store.grid.journal().bookmark());
        self.data = Some(stores.map(|store| store.data.version()));
    }
}
