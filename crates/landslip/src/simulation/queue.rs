//! Edits that wait their turn.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::error::{self, BadState, Result};
use crate::base::limits;
use crate::data::id::EditId;
use crate::data::material::Renumbering;
use crate::operations::edit::Edit;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Queue<const N: usize> {
    next_id: u64,
    /// By priority, and then by age.
    waiting: BTreeMap<(Reverse<i32>, EditId), Edit<N>>,
}

impl<const N: usize> Queue<N> {
    /// Checks a queue that was read, and gives its materials their ids.
    pub fn restore(mut self, ids: &Renumbering) -> Result<Self, BadState> {
        error::countable(self.next_id)?;
        // An id that was given out again would replace the edit that has it.
        error::possible(self.waiting.keys().all(|(_, id)| id.0 < self.next_id), "a queued edit")?;
        if !ids.changes_nothing() {
            for edit in self.waiting.values_mut() {
                edit.renumber(ids);
            }
        }
        Ok(self)
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// The id that the next edit gets.
    pub fn next_id(&self) -> EditId {
        EditId(self.next_id)
    }

    pub fn push(&mut self, priority: i32, edit: &Edit<N>) -> Result<EditId> {
        error::at_most("queued edits", self.len() as u64 + 1, limits::QUEUED_EDITS)?;
        let id = self.next_id();
        self.next_id += 1;
        self.waiting.insert((Reverse(priority), id), edit.clone());
        Ok(id)
    }

    /// Takes out the edit whose turn it is.
    pub fn pop(&mut self) -> Option<(EditId, Edit<N>)> {
        self.waiting.pop_first().map(|((_, id), edit)| (id, edit))
    }
}
