//! Asking which pieces of debris changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::data::grid::Space;
use crate::data::id::DebrisId;
use crate::operations::paint::Style;
use crate::simulation::debris::SleeperWatch;
use crate::simulation::piece::{PieceCells, Pose};
use crate::terrain::Terrain;

/// One renderer's memory of a terrain's debris. Like a [`ChangeCursor`](crate::ChangeCursor), it
/// stays right however long it goes unread, and if the terrain is replaced by another.
///
/// ```
/// # use landslip::{DebrisChange, prelude::*};
/// # let mut terrain = Terrain2::bounded([64, 64])?;
/// let mut sprites = terrain.watch_debris();
/// terrain.deposit(Shape::ball([32, 50], 4), MaterialId::STONE)?;
/// terrain.extract_unanchored();
/// assert!(matches!(sprites.changes(&terrain)[..], [DebrisChange::Born { .. }]));
/// terrain.tick();
/// assert!(matches!(sprites.changes(&terrain)[..], [DebrisChange::Moved { .. }]));
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DebrisCursor<const N: usize> {
    seen: BTreeMap<DebrisId, (Arc<PieceCells<N>>, Pose<N>)>,
    /// The pieces that were awake.
    awake: Vec<DebrisId>,
    sleepers: SleeperWatch<N>,
    style: Style,
    space: Option<Space<N>>,
}

/// How a piece differs from when a cursor last saw it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the piece, and where to draw it")]
pub enum DebrisChange<const N: usize> {
    /// It is new: paint or mesh it, and draw it at this pose.
    #[non_exhaustive]
    Born { id: DebrisId, pose: Pose<N> },
    /// Its cells and its pivot are different: paint or mesh it again, and draw it at this pose.
    #[non_exhaustive]
    Changed { id: DebrisId, pose: Pose<N> },
    /// Only its pose is different.
    #[non_exhaustive]
    Moved { id: DebrisId, pose: Pose<N> },
    /// It is gone.
    #[non_exhaustive]
    Retired { id: DebrisId },
}

impl<const N: usize> Terrain<N> {
    /// A cursor that has seen no debris.
    pub fn watch_debris(&self) -> DebrisCursor<N> {
        DebrisCursor::default()
    }
}

impl<const N: usize> DebrisCursor<N> {
    /// What changed since the last call, each piece once: the retired first, then the oldest first.
    #[must_use = "each change is reported once"]
    #[inline(never)]
    pub fn changes(&mut self, terrain: &Terrain<N>) -> Vec<DebrisChange<N>> {
        let restyled = self.style.update(&terrain.state().store.materials, terrain.settings().seed);
        let debris = &terrain.state().debris;
        let mut suspects = std::mem::replace(&mut self.awake, debris.pieces.iter().map(|piece| piece.id).collect());
        suspects.extend(&self.awake);
        suspects.extend(self.sleepers.changed(&debris.sleepers));
        let has_moved = self.space.replace(*terrain.space()) != Some(*terrain.space());
        if has_moved || restyled.iter().next().is_some() {
            suspects.extend(debris.sleepers.iter().map(|piece| piece.id));
        }
        suspects.sort();
        suspects.dedup();

        let retired = suspects.iter().filter(|id| debris.get(**id).is_none() && self.seen.remove(id).is_some());
        let mut changes: Vec<_> = retired.map(|&id| DebrisChange::Retired { id }).collect();
        for piece in suspects.into_iter().filter_map(|id| terrain.debris(id)) {
            let (id, pose, cells) = (piece.id(), piece.pose(), &piece.piece.cells);
            let has_new_look = cells.tally.iter().filter_map(|(id, _)| id.byte()).any(|byte| restyled.contains(byte));
            match self.seen.insert(id, (cells.clone(), pose)) {
                None => changes.push(DebrisChange::Born { id, pose }),
                Some((old, _)) if has_new_look || !Arc::ptr_eq(&old, cells) => {
                    changes.push(DebrisChange::Changed { id, pose })
                }
                Some((_, old)) if old != pose => changes.push(DebrisChange::Moved { id, pose }),
                Some(_) => {}
            }
        }
        changes
    }
}
