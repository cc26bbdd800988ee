//! Seeds appear, and grow from stage to stage.

use super::{GrowthStep, Plant, Sprouting};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Cell, Grid, Region, beside};
use crate::data::material::{MaterialFilter, Phase};

impl<const N: usize> GrowthStep<'_, N> {
    pub(super) fn sprout(&mut self, plant: &Plant<N>, sprouting: &Sprouting, soil: IVector<N>) {
        let root = soil + IVector::UP;
        if !self.is_free(root) || !self.is_lit(soil, &self.rules.see_through) {
            return;
        }
        let rivals = MaterialFilter::only([plant.seed, plant.stem]);
        let around = Region::of_cell(root).grown(sprouting.spacing.into());
        let mut crowded = false;
        self.store.grid.each_run(&around, &rivals, |_, _| crowded = true);
        if !crowded && plant.stages.iter().all(|stage| self.has_room(plant, root, None, stage)) {
            self.put(root, plant.seed);
        }
    }

    pub(super) fn grow(&mut self, plant: &Plant<N>, root: IVector<N>) {
        let is_reached = |stage: &Grid<N>| {
            let mut stem =
                cells_of(stage).filter(|&(cell, contents)| contents.material == plant.stem && cell != IVector::ZERO);
            stem.all(|(cell, _)| {
                let found = self.material(root + cell);
                let is_foliage = || plant.stages.iter().any(|stage| stage.get(cell).material == found);
                found == plant.stem || (self.is_in_the_slope(root, cell) && !is_foliage())
            })
        };
        let reached = plant.stages[..plant.stages.len() - 1].iter().rposition(is_reached);
        let old = reached.map(|number| &plant.stages[number]);
        let next = reached.map_or(0, |number| number + 1);
        let new = &plant.stages[next];
        let is_rooted = self.store.grid.phase_at(root - IVector::UP) == Some(Phase::Solid);
        if !is_rooted || self.material(root) != plant.seed || !self.has_room(plant, root, old, new) {
            return;
        }
        if let Some(old) = old {
            for (cell, contents) in cells_of(old) {
                if new.get(cell).is_air() && self.material(root + cell) == contents.material {
                    self.put(root + cell, Cell::AIR);
                }
            }
        }
        let is_last_stage = next + 1 == plant.stages.len();
        for (cell, contents) in cells_of(new) {
            // The seed stays at the root until the last stage.
            let grows = if cell == IVector::ZERO {
                is_last_stage
            } else {
                self.is_free(root + cell) || self.is_own(root, old, cell)
            };
            if grows {
                self.put(root + cell, contents);
            }
        }
    }

    /// Whether a cell, given from the root, is still what an earlier stage put there.
    fn is_own(&self, root: IVector<N>, stage: Option<&Grid<N>>, cell: IVector<N>) -> bool {
        let put = stage.map(|stage| stage.get(cell)).filter(|contents| !contents.is_air());
        cell == IVector::ZERO || put.is_some_and(|put| put.material == self.material(root + cell))
    }

    /// Whether a cell is part of the ground that a thick stem stands in on a slope: solid from the root's level up.
    fn is_in_the_slope(&self, root: IVector<N>, cell: IVector<N>) -> bool {
        let below = |by| self.store.grid.phase_at(root + cell - Vector::vertical(by));
        (0..=cell[Y].max(0)).all(|by| below(by) == Some(Phase::Solid))
    }

    fn has_room(&self, plant: &Plant<N>, root: IVector<N>, old: Option<&Grid<N>>, new: &Grid<N>) -> bool {
        let is_clear = |cell| self.is_free(root + cell) || self.is_own(root, old, cell);
        cells_of(new).all(|(cell, contents)| {
            if contents.material == plant.stem {
                return is_clear(cell) || self.is_in_the_slope(root, cell);
            }

            let is_stump = |cell| !new.get(cell).is_air() && self.material(root + cell) == plant.stem;
            (is_clear(cell) || is_stump(cell)) && beside(cell).all(|next| is_clear(next) || is_stump(next))
        })
    }
}

/// The cells of a stage that are not air, counted from the root.
fn cells_of<const N: usize>(stage: &Grid<N>) -> impl Iterator<Item = (IVector<N>, Cell)> {
    stage.iter().map(|(cell, contents)| (Vector(cell), contents))
}
