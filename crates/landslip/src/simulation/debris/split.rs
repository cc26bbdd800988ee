//! Carving pieces, which may fall apart.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{AtRest, Context};
use crate::data::grid::{Grid, Region};
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::data::shape::Shape;
use crate::operations::edit::{Edited, Editor, Marking, Rule, Scratch};
use crate::operations::ledger::Removal;
use crate::operations::query;
use crate::simulation::event::TerrainEvent;
use crate::simulation::piece::{Piece, PieceCells};

impl<const N: usize> Context<'_, N> {
    /// Removes what a rule allows of the pieces' cells under a shape, which covers `region` of the terrain. With a
    /// `marking`, it does that to them instead.
    pub fn edit_pieces(
        &mut self,
        shape: &Shape<N>,
        region: &Region<N>,
        rule: Rule,
        marking: Option<Marking>,
    ) -> Edited<N> {
        let mut taken = self.take_from_pieces(shape, region, rule, marking);
        taken.write_off(Removal::Edit, &mut self.store.accounts);
        taken
    }

    /// The same, but the cells are the caller's to account for.
    pub(super) fn take_from_pieces(
        &mut self,
        shape: &Shape<N>,
        region: &Region<N>,
        rule: Rule,
        marking: Option<Marking>,
    ) -> Edited<N> {
        let region = region.grown(2);
        let mut near: Vec<_> =
            self.debris.pieces.iter().filter(|piece| piece.region().meets(&region)).cloned().collect();
        near.extend(self.debris.sleepers.near(&region).into_iter().map(|sleeper| sleeper.piece.clone()));
        near.sort_by_key(|piece| piece.id);
        let (mut all, mut scratch) = (Edited::default(), Scratch::default());
        for piece in near {
            let Ok(placed) = piece.under(shape, &self.setup.space) else { continue };
            if !query::overlaps(&piece.cells.grid, &placed, &MaterialFilter::ALL) {
                continue;
            }
            let (mut rest, mut taken) = (piece.cells.grid.clone(), Edited::default());
            let mut editor = Editor::new(&mut rest, &self.store.materials, rule, None, &mut taken, &mut scratch);
            match marking {
                Some(marking) => editor.mark(&placed, marking),
                None => editor.carve(&placed),
            }
            if taken.removed.is_empty() {
                if marking.is_some() && rest.digest() != piece.cells.grid.digest() {
                    self.debris.replace_cells(piece.id, Arc::new(PieceCells::new(rest)));
                }
                continue;
            }
            if let Ok(index) = self.take_hold_of(piece.id) {
                let first_new = self.debris.next_id;
                self.replace_by_remains(&self.debris.pieces[index].clone(), &rest);
                if self.debris.next_id > first_new && AtRest::new(self.debris, self.setup).is_still(&piece) {
                    for id in (first_new..self.debris.next_id).map(DebrisId::from_bits).chain([piece.id]) {
                        self.topple_if_upright(id, Some(&rest));
                    }
                }
            }
            taken.place_by(&piece.movement.filled_frame());
            all.merge(taken);
        }
        self.limit_pieces();
        all
    }

    /// Gives some pieces the grids that reactions have left them. One that has lost no cell sleeps on.
    pub fn reshape(&mut self, grids: impl IntoIterator<Item = (DebrisId, Grid<N>)>) {
        for (id, grid) in grids {
            if self.debris.get(id).is_some_and(|piece| piece.cells.count == grid.cell_count()) {
                self.debris.replace_cells(id, Arc::new(PieceCells::new(grid)));
            } else if let Ok(index) = self.take_hold_of(id) {
                self.replace_by_remains(&self.debris.pieces[index].clone(), &grid);
            }
        }
        self.limit_pieces();
    }

    /// Leaves only `rest` of a piece's grid in flight, as one piece or several.
    pub(super) fn replace_by_remains(&mut self, piece: &Piece<N>, rest: &Grid<N>) {
        self.replace_by_parts(piece, piece.remains(rest, &self.store.materials), Vec::new());
    }

    /// The same for the parts that are left of it, and for fragments that have been broken off it.
    pub(super) fn replace_by_parts(&mut self, piece: &Piece<N>, mut parts: Vec<Piece<N>>, fragments: Vec<Piece<N>>) {
        let Some(index) = self.debris.find(piece.id) else { return };
        if piece.movement.as_tumbling().is_some() && !(piece.movement.is_kept() && parts.len() == 1) {
            for crumb in parts.extract_if(.., |part| self.is_crumb(&part.cells.grid)).collect::<Vec<_>>() {
                self.crumble(&crumb, |_| crumb.movement.velocity());
            }
            self.limit_dust();
        }
        for part in &mut parts {
            part.movement.restart_rest();
        }
        let is_whole = parts.len() == 1;
        let is_split = !is_whole || !fragments.is_empty();
        let largest = (0..parts.len()).min_by_key(|&part| Reverse(parts[part].cells.count));
        let mut children = Vec::new();
        if let Some(largest) = largest
            && (is_whole || piece.movement.is_kept())
        {
            self.debris.pieces[index] = parts.remove(largest);
            children.push(piece.id);
        } else {
            self.debris.pieces.remove(index);
        }
        children.extend(self.add_parts(parts));
        children.extend(fragments.into_iter().map(|fragment| self.debris.add(fragment)));
        if is_split {
            self.events.push(TerrainEvent::Split { parent: piece.id, children });
        }
    }

    /// Makes each part of a piece one of its own.
    pub(super) fn add_parts(&mut self, parts: Vec<Piece<N>>) -> Vec<DebrisId> {
        let mut ids = Vec::with_capacity(parts.len());
        for mut part in parts {
            part.set_apart();
            ids.push(self.debris.add(part));
        }
        ids
    }
}
