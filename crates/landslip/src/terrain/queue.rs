//! Edits that wait their turn.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Command, Explosion, Terrain, TerrainEvent};
use crate::base::error::{self, Error, Result};
use crate::base::limits;
use crate::data::grid::{Cell, Grid, Region};
use crate::data::material::Renumbering;
use crate::data::shape::Shape;
use crate::operations::edit::{Brush, Tint};

/// A change to the cells under a shape, as data: to [queue](Terrain::queue_edit), or to send as a [`Command`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Edit<const N: usize> {
    /// [`Terrain::carve`].
    Carve(Brush<N>),
    /// [`Terrain::deposit`].
    Deposit(Brush<N>, Cell),
    /// [`Terrain::stamp`].
    Stamp(Brush<N>),
    /// [`Terrain::recolor`].
    Recolor(Brush<N>, Tint),
    /// [`Terrain::fill`].
    Fill(Shape<N>, Cell),
    /// [`Terrain::write_cells`].
    WriteCells(Grid<N>),
    /// [`Terrain::explode`].
    Explode(Explosion<N>),
}

/// Names a queued edit. Later ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EditId(u64);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Queue<const N: usize> {
    pub next_id: u64,
    pub waiting: BTreeMap<(Reverse<i32>, EditId), Edit<N>>,
}

impl<const N: usize> Queue<N> {
    /// Whether it could have been saved so. An id that was given out again would replace the edit that has it.
    pub fn is_sane(&self) -> bool {
        self.waiting.keys().all(|(_, id)| id.0 < self.next_id)
    }
}

impl<const N: usize> From<Edit<N>> for Command<N> {
    fn from(edit: Edit<N>) -> Self {
        Self::Edit(edit)
    }
}

impl<const N: usize> Edit<N> {
    pub(super) fn renumber(&mut self, ids: &Renumbering) {
        match self {
            Self::Carve(brush) | Self::Deposit(brush, _) | Self::Stamp(brush) | Self::Recolor(brush, _) => {
                brush.renumber(ids)
            }
            Self::Fill(shape, _) => shape.renumber(ids),
            Self::WriteCells(cells) => *cells = cells.renumbered(ids),
            Self::Explode(_) => {}
        }
        if let Self::Deposit(_, contents) | Self::Fill(_, contents) = self {
            contents.material = ids.of(contents.material);
        }
    }
}

impl<const N: usize> Terrain<N> {
    /// Has a later tick make an edit. Each tick makes [some](crate::Settings::edits_per_tick): the
    /// highest priority first, and the oldest first within one.
    ///
    /// A wrong number or material is refused here. The outcome comes as [`TerrainEvent::EditDone`].
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # use landslip::Edit;
    /// # let mut terrain = Terrain2::bounded([64, 64])?;
    /// let wall = terrain.queue_edit(0, Edit::Fill(Shape::cuboid([0, 0], [4, 9]), MaterialId::STONE.into()))?;
    /// terrain.tick();
    /// assert!(matches!(terrain.events(), [TerrainEvent::EditDone { edit, outcome: Ok(_), .. }] if *edit == wall));
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn queue_edit(&mut self, priority: i32, edit: Edit<N>) -> Result<EditId> {
        let id = EditId(self.queue.next_id);
        self.apply(&Command::QueueEdit { priority, edit }).map(|_| id)
    }

    /// How many edits are waiting.
    pub fn queued_edit_count(&self) -> usize {
        self.queue.waiting.len()
    }

    pub(super) fn run_queue(&mut self, priority: i32, edit: &Edit<N>) -> Result<EditId> {
        error::at_most("queued edits", self.queued_edit_count() as u64 + 1, limits::QUEUED_EDITS)?;
        self.edit_region(edit)?;
        let id = EditId(self.queue.next_id);
        self.queue.next_id += 1;
        self.queue.waiting.insert((Reverse(priority), id), edit.clone());
        Ok(id)
    }

    /// The queue's step of a tick.
    pub(super) fn make_queued_edits(&mut self) {
        for _ in 0..self.settings.edits_per_tick {
            let Some(((_, edit), waiting)) = self.queue.waiting.pop_first() else { return };
            let outcome = self.run_edit(&waiting);
            self.coming_events.push(TerrainEvent::EditDone { edit, outcome });
        }
    }

    /// A box around the cells that an edit may change, or why it is wrong. It makes no edit and costs next to
    /// nothing, so a server can ask it of what a client sends.
    pub fn edit_region(&self, edit: &Edit<N>) -> Result<Region<N>> {
        let shape = match edit {
            Edit::Carve(brush) | Edit::Deposit(brush, _) | Edit::Stamp(brush) | Edit::Recolor(brush, _) => {
                brush.rule().map(|_| &brush.shape)?
            }
            Edit::Fill(shape, _) => shape,
            Edit::WriteCells(cells) => {
                return cells.validate(self.materials()).map(|_| cells.region().intersection(&self.region()));
            }
            Edit::Explode(explosion) => return self.place_explosion(explosion).map(|(_, reach)| reach.region),
        };
        if let Edit::Deposit(_, contents) | Edit::Fill(_, contents) = edit {
            self.materials().get(contents.material)?;
        }
        match edit {
            Edit::Stamp(_) => drop(shape.stamp_grid().ok_or(Error::NotAStamp)?.validate(self.materials())?),
            Edit::Recolor(_, Tint::Stamp) if shape.stamp_grid().is_none() => return Err(Error::NotAStamp),
            _ => {}
        }
        Ok(shape.extent(&self.space)?.intersection(&self.region()))
    }
}
