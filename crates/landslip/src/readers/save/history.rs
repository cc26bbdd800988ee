//! Undo and redo.

use std::collections::VecDeque;

use crate::terrain::{Snapshot, Terrain};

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
    /// A history that can go back this many steps.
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
        let Some(earlier) = self.past.pop_front() else { return false };
        self.future.push(exchange(terrain, &earlier));
        true
    }

    /// Takes back the last undo, and says whether there was one.
    pub fn redo(&mut self, terrain: &mut Terrain<N>) -> bool {
        let Some(later) = self.future.pop() else { return false };
        self.past.push_front(exchange(terrain, &later));
        true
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
