//! Going back in time: for rollback, and for undo.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Logged, Terrain};
use crate::data::grid::Mirror;
use crate::simulation::flow::SavedAlarm;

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
    /// Its grid has no chunks.
    rest: Arc<Terrain<N>>,
    chunks: Mirror<N>,
    alarm: Arc<SavedAlarm<N>>,
}

impl<const N: usize> Snapshot<N> {
    /// How many ticks had run.
    pub fn tick_count(&self) -> u64 {
        self.rest.ticks
    }
}

impl<const N: usize> Terrain<N> {
    /// The state as it is. But for the first, it costs only the chunks that changed since the last
    /// snapshot or restore, and what is in flight.
    #[inline(never)]
    pub fn snapshot(&mut self) -> Snapshot<N> {
        self.mirror.reflect(&self.store.grid);
        let (alarm, hollow) = (Arc::new(self.flow.save_alarm(self.grid())), self.grid().hollow());
        let (grid, log) = (std::mem::replace(&mut self.store.grid, hollow), self.log.take());
        let rest = Arc::new(Self { mirror: Mirror::default(), ..self.clone() });
        (self.store.grid, self.log) = (grid, log);
        Snapshot { rest, chunks: self.mirror.clone(), alarm }
    }

    /// Takes the state of a snapshot, of this terrain or any other, and goes on exactly as that would
    /// have. Its events come back too. It costs the chunks that differ, and cursors see those as changes.
    #[inline(never)]
    pub fn restore(&mut self, snapshot: &Snapshot<N>) {
        let mut old = std::mem::replace(self, Self::clone(&snapshot.rest));
        old.mirror.become_like(&snapshot.chunks, &mut old.store.grid);
        old.store.grid.take_bounds_of(self.grid());
        (self.store.grid, self.mirror, self.log) = (old.store.grid, old.mirror, old.log);
        self.flow.restore_alarm(&snapshot.alarm, &mut self.store.grid);
        if let Some(log) = &mut self.log {
            log.push((old.ticks, Logged::Restore(snapshot.clone())));
        }
    }
}

/// Undo and redo for an editor.
///
/// ```
/// # use landslip::prelude::*;
/// let (mut terrain, mut history) = (Terrain2::bounded([64, 64])?, landslip::save::History::new(100));
/// history.checkpoint(&mut terrain);
/// terrain.set_cell([3, 3], MaterialId::STONE)?;
///
/// assert!(history.undo(&mut terrain) && terrain.cell([3, 3]).is_air());
/// assert!(history.redo(&mut terrain) && !terrain.cell([3, 3]).is_air());
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct History<const N: usize> {
    past: VecDeque<Snapshot<N>>,
    future: Vec<Snapshot<N>>,
    depth: usize,
}

impl<const N: usize> History<N> {
    /// One that can go back this many steps.
    pub fn new(depth: usize) -> Self {
        Self { past: VecDeque::new(), future: Vec::new(), depth }
    }

    /// Call it before each step that can be undone. What could be redone is forgotten.
    pub fn checkpoint(&mut self, terrain: &mut Terrain<N>) {
        self.future.clear();
        self.past.push_front(terrain.snapshot());
        self.past.truncate(self.depth);
    }

    /// Goes back to the last checkpoint, and says whether there was one. Any ticks since are undone too.
    pub fn undo(&mut self, terrain: &mut Terrain<N>) -> bool {
        self.past.pop_front().map(|earlier| self.future.push(exchange(terrain, &earlier))).is_some()
    }

    /// Takes back the last undo, and says whether there was one.
    pub fn redo(&mut self, terrain: &mut Terrain<N>) -> bool {
        self.future.pop().map(|later| self.past.push_front(exchange(terrain, &later))).is_some()
    }

    /// How many steps can be undone.
    pub fn undo_count(&self) -> usize {
        self.past.len()
    }

    /// How many can be redone.
    pub fn redo_count(&self) -> usize {
        self.future.len()
    }
}

fn exchange<const N: usize>(terrain: &mut Terrain<N>, other: &Snapshot<N>) -> Snapshot<N> {
    let left = terrain.snapshot();
    terrain.restore(other);
    left
}
