//! What an edit that puts cells in the terrain does to the pieces that are at rest there.

use super::{AtRest, Context};
use crate::base::vector::IVector;
use crate::data::grid::{Grid, Packed, Space};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, MaterialId, Materials, Phase};
use crate::data::shape::{Placed, Shape};
use crate::operations::edit::{Brush, Edited, Editor, Rule, Scratch};
use crate::operations::ledger::Removal;
use crate::operations::{objects, query};

/// It is worked out before anything changes, because the edit may yet be refused.
#[derive(Default)]
pub(crate) struct Displacement<const N: usize> {
    /// Each piece that loses cells, with what is left of it.
    remains: Vec<(DebrisId, Grid<N>)>,
    taken: Edited<N>,
    /// The terrain's cells under the shape that a piece goes on filling.
    kept: Vec<IVector<N>>,
    /// Those that a piece gives up, if the rule would not fill them as air.
    vacated: Vec<IVector<N>>,
}

/// An edit's shape, as it was given and in the terrain's cells, and what it may replace.
#[derive(Clone, Copy)]
pub(crate) struct Intrusion<'a, const N: usize> {
    shape: &'a Shape<N>,
    pub placed: &'a Placed<N>,
    pub rule: Rule<'a>,
    /// If not, the edit goes around every piece.
    cuts_debris: bool,
}

impl<'a, const N: usize> Intrusion<'a, N> {
    #[inline]
    pub fn of(brush: &'a Brush<N>, placed: &'a Placed<N>, rule: Rule<'a>) -> Self {
        Self { shape: &brush.shape, placed, rule, cuts_debris: brush.cuts_debris }
    }

    /// One that replaces whatever is there.
    #[inline]
    pub fn forced(shape: &'a Shape<N>, placed: &'a Placed<N>) -> Self {
        Self { shape, placed, rule: Rule::EVERYTHING, cuts_debris: true }
    }
}

/// The place that a piece gives up holds nothing, or what flows through it.
const VACANT: Rule = Rule { only: &MaterialFilter::FLOWING.with(MaterialId::AIR), ..Rule::DESTRUCTIBLE };

impl<const N: usize> Displacement<N> {
    pub fn of(intrusion: Intrusion<N>, at_rest: AtRest<N>, materials: &Materials, space: &Space<N>) -> Self {
        let Intrusion { shape, placed, rule, cuts_debris } = intrusion;
        let (mut all, mut scratch) = (Self::default(), Scratch::default());
        let mut is_under_shape = placed.cell_test();
        for lying in at_rest.near(&placed.region.grown(2)) {
            let cells = &lying.piece.cells.grid;
            // A cell at the shape's edge may have its own center outside, and still be in the way of a new cell.
            let mut in_the_way = Grid::empty(cells.region());
            query::each_covered(cells, lying.frame, &placed.region, &MaterialFilter::SOLID, |cell, home| {
                if !is_under_shape(cell) {
                    return;
                }
                let byte = cells.packed(home).byte;
                if !(cuts_debris && rule.allows(materials, Phase::Solid, byte)) {
                    return all.kept.push(cell);
                }
                in_the_way.put(home, Phase::Solid, Packed::plain(byte));
                if !rule.only.admits_air() {
                    all.vacated.push(cell);
                }
            });
            if !cuts_debris {
                continue;
            }
            let Ok(under) = lying.piece.under(shape, space) else { continue };

            let (mut rest, mut taken) = (cells.clone(), Edited::default());
            let mut editor = Editor::new(&mut rest, materials, rule, None, &mut taken, &mut scratch);
            editor.carve(&under);
            editor.carve(&Placed::of_cells(in_the_way));
            if taken.removed.is_empty() {
                continue;
            }
            taken.place_by(lying.frame);
            all.taken.merge(taken);
            all.remains.push((lying.piece.id, rest));
        }
        all
    }

    /// Whether the terrain's part of the edit is the same as if there were no pieces.
    pub fn leaves_the_edit_as_it_is(&self) -> bool {
        self.kept.is_empty() && self.vacated.is_empty()
    }

    /// The cells that an edit would put in empty space, as grids to lay over the terrain, each with its rule.
    pub fn overlays<'a>(
        &self,
        intrusion: Intrusion<'a, N>,
        materials: &Materials,
        edit: impl FnOnce(&mut Editor<N>),
    ) -> [(Grid<N>, Rule<'a>); 2] {
        let (mut cells, mut edited) = (Grid::empty(intrusion.placed.region), Edited::default());
        edit(&mut Editor::new(&mut cells, materials, Rule::EVERYTHING, None, &mut edited, &mut Scratch::default()));
        for &cell in &self.kept {
            cells.put(cell, Phase::Solid, Packed::default());
        }
        let mut in_their_place = Grid::empty(cells.region());
        for &cell in &self.vacated {
            if let Some(phase) = cells.phase_at(cell) {
                in_their_place.put(cell, phase, cells.packed(cell));
            }
        }
        [(cells, intrusion.rule), (in_their_place, Rule { list_cells: intrusion.rule.list_cells, ..VACANT })]
    }

    pub fn cuts_a_piece(&self) -> bool {
        !self.remains.is_empty()
    }
}

impl<const N: usize> Context<'_, N> {
    /// Takes the cells that have been displaced out of their pieces and out of the world, and returns them.
    pub fn displace(&mut self, mut displacement: Displacement<N>) -> Edited<N> {
        for (id, rest) in &displacement.remains {
            if let Ok(index) = self.take_hold_of(*id) {
                self.replace_by_remains(&self.debris.pieces[index].clone(), rest);
            }
        }
        self.limit_pieces();
        displacement.taken.write_off(Removal::Edit, &mut self.store.accounts);
        displacement.taken
    }

    /// Cuts the cells under a shape that a rule allows out of some pieces, as pieces of their own.
    pub fn loosen_from_pieces(&mut self, ids: &[DebrisId], shape: &Shape<N>, rule: Rule) {
        let materials = self.store.materials.clone();
        for &id in ids {
            let Some(piece) = self.debris.get(id) else { continue };
            let Ok(under) = piece.under(shape, &self.setup.space) else { continue };
            let mut rest = piece.cells.grid.clone();
            let mut chosen = query::select(&rest, &under, |phase, byte| rule.allows(&materials, phase, byte));
            objects::complete(&rest, &mut chosen);
            if chosen.parts.is_empty() {
                continue;
            }
            let loose = rest.part(&chosen);
            rest.clear(&chosen);
            let Ok(index) = self.take_hold_of(id) else { continue };
            // A piece that is wholly under the shape is loose already.
            if rest.cell_count() == 0 {
                continue;
            }
            let piece = self.debris.pieces[index].clone();
            let parts = [rest, loose].into_iter().flat_map(|cells| piece.remains(&cells, &materials));
            self.replace_by_parts(&piece, parts.collect(), Vec::new());
        }
        self.limit_pieces();
    }
}
