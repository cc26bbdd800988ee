//! Coloring the cells of pieces, which wakes none.

use std::sync::Arc;

use super::Context;
use crate::base::vector::Vector;
use crate::data::grid::Grid;
use crate::data::id::DebrisId;
use crate::data::material::Phase;
use crate::data::shape::{Placed, Shape};
use crate::operations::edit::{self, Crater, Edited, Editor, Rule, Scratch};
use crate::operations::paint::Painter;
use crate::simulation::piece::{Piece, PieceCells};

impl<const N: usize> Context<'_, N> {
    /// Gives the cells of some pieces one packed color, or with `None` the colors of the stamp that the shape is.
    pub fn recolor(&mut self, ids: &[DebrisId], shape: &Shape<N>, placed: &Placed<N>, rule: Rule, color: Option<u32>) {
        let (materials, space) = (self.store.materials.clone(), self.setup.space);
        for &id in ids {
            self.change_look(id, |piece, cells| {
                let Ok(mut under) = piece.under(shape, &space) else { return };
                if let (None, Some(stamp), Some(covered)) = (color, placed.stamp(), under.stamp()) {
                    let (frame, mut decal) = (piece.movement.frame(), Grid::empty(cells.region()));
                    for (home, _) in covered.iter_packed() {
                        decal.put(home, Phase::Solid, stamp.packed(frame.outer_cell(home)));
                    }
                    under = Placed::of_cells(decal);
                }
                let (mut edited, mut scratch) = (Edited::default(), Scratch::default());
                Editor::new(cells, &materials, rule, None, &mut edited, &mut scratch).recolor(&under, color);
            });
        }
    }

    /// Darkens the tumbling pieces around a crater, awake or asleep.
    pub(super) fn scorch_pieces(&mut self, crater: &Crater<N>, is_hidden: impl Fn(Vector<N>) -> bool) {
        let region = crater.reach.region.grown(1);
        let tumbling = self.debris.pieces.iter().filter(|piece| piece.movement.as_tumbling().is_some());
        let mut ids: Vec<_> = tumbling.filter(|piece| piece.region().meets(&region)).map(|piece| piece.id).collect();
        ids.extend(self.debris.sleepers.near(&region).iter().map(|sleeper| sleeper.piece.id));

        let materials = self.store.materials.clone();
        let painter = Painter { materials: &materials, seed: self.setup.settings.seed };
        for id in ids {
            self.change_look(id, |piece, cells| {
                let frame = piece.movement.frame();
                let (center, radius, rim) = (frame.inner(crater.center), crater.radius, crater.rim);
                let own = Crater { center, radius, rim, reach: Placed::ball(center, radius + rim, &cells.region()) };
                edit::scorch(cells, &materials, &own, |cell, old| {
                    (!is_hidden(frame.outer(cell.center()))).then(|| painter.color(cell, old))
                });
            });
        }
    }

    /// `change` is given a copy of the piece's grid, and may change only the channels of its cells.
    fn change_look(&mut self, id: DebrisId, change: impl FnOnce(&Piece<N>, &mut Grid<N>)) {
        let Some(piece) = self.debris.get(id) else { return };
        let mut cells = piece.cells.grid.clone();
        change(piece, &mut cells);
        if cells.digest() == piece.cells.grid.digest() {
            return;
        }
        self.debris.replace_cells(id, Arc::new(PieceCells::new(cells)));
    }
}
