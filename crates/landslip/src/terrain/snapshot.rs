//! Going back in time: for rollback, and for undo.

use std::sync::Arc;

use super::{Logged, Terrain};
use crate::data::grid::Mirror;
use crate::simulation::flow::SavedAwakeSet;

/// A terrain's whole state at one moment. It shares the cells, and a clone copies nothing.
///
/// ```
/// # use landslip::prelude::*;
/// let mut terrain = Terrain2::bounded([64, 64])?;
/// let (before, hash) = (terrain.snapshot(), terrain.state_hash());
/// terrain.deposit(Shape::ball([32, 32], 9), MaterialId::SAND)?;
/// terrain.tick();
///
/// terrain.restore(&before);
/// assert_eq!(terrain.state_hash(), hash);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshot<const N: usize> {
    /// All but the chunks, which a clone of the grid would have to copy one by one.
    rest: Arc<Terrain<N>>,
    chunks: Mirror<N>,
    awake: Arc<SavedAwakeSet<N>>,
}

impl<const N: usize> Snapshot<N> {
    /// How many ticks had run.
    pub fn tick_count(&self) -> u64 {
        self.rest.state.ticks
    }
}

impl<const N: usize> Terrain<N> {
    /// The state as it is. But for the first, it costs only the chunks that changed since the last
    /// snapshot or restore, and what is in flight.
    #[inline(never)]
    pub fn snapshot(&mut self) -> Snapshot<N> {
        self.mirror.reflect(&self.state.store.grid);
        let awake = Arc::new(self.state.flow.save_awake_set(self.grid()));
        let hollow = self.grid().hollow();
        let grid = std::mem::replace(&mut self.state.store.grid, hollow);
        let rest = Self {
            state: self.state.clone(),
            events: self.events.clone(),
            mirror: Mirror::default(),
            log: None,
            spare_readers: Default::default(),
            ..*self
        };
        self.state.store.grid = grid;
        Snapshot { rest: Arc::new(rest), chunks: self.mirror.clone(), awake }
    }

    /// Takes the state of a snapshot, of this terrain or any other, and goes on exactly as that would
    /// have. Its events come back too. It costs the chunks that differ, and cursors see those as changes.
    #[inline(never)]
    pub fn restore(&mut self, snapshot: &Snapshot<N>) {
        let Self { state: old, mut mirror, log, spare_readers, .. } =
            std::mem::replace(self, Self::clone(&snapshot.rest));
        let mut grid = old.store.grid;
        mirror.become_like(&snapshot.chunks, &mut grid);
        grid.take_bounds_of(self.grid());
        self.state.flow.restore_awake_set(&snapshot.awake, &mut grid);
        self.state.store.grid = grid;
        self.mirror = mirror;
        self.log = log;
        self.spare_readers = spare_readers;
        if let Some(log) = &mut self.log {
            log.push((old.ticks, Logged::Restore(snapshot.clone())));
        }
    }
}
