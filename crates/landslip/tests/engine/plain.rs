//! The twin: an array of cells, a test of each cell's center, and a flood fill.

use std::array::from_fn;
use std::collections::BTreeSet;

use landslip::prelude::*;
use landslip::{Floating, Materials};

pub type Cells<const N: usize> = BTreeSet<[i32; N]>;

/// A shape as plain geometry.
#[derive(Clone, Copy, Debug)]
pub enum Solid<const N: usize> {
    Ball([f64; N], f64),
    Cuboid([f64; N], [f64; N]),
    Capsule([f64; N], [f64; N], f64),
}

pub fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    (0..N).map(|axis| a[axis] * b[axis]).sum()
}

pub fn minus<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    from_fn(|axis| a[axis] - b[axis])
}

pub fn ahead<const N: usize>(start: [f64; N], direction: [f64; N], distance: f64) -> [f64; N] {
    from_fn(|axis| start[axis] + direction[axis] * distance)
}

pub fn distance<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    dot(minus(a, b), minus(a, b)).sqrt()
}

pub fn center<const N: usize>(cell: [i32; N]) -> [f64; N] {
    cell.map(|part| f64::from(part) + 0.5)
}

impl<const N: usize> Solid<N> {
    pub fn shape(self) -> Shape<N> {
        match self {
            Self::Ball(center, radius) => Shape::ball(center, radius),
            Self::Cuboid(min, max) => Shape::cuboid(min, max),
            Self::Capsule(from, to, radius) => Shape::capsule(from, to, radius),
        }
    }

    pub fn covers(self, cell: [i32; N]) -> bool {
        self.holds(center(cell))
    }

    pub fn holds(self, point: [f64; N]) -> bool {
        match self {
            Self::Ball(center, radius) => distance(point, center) <= radius + 1e-9,
            Self::Cuboid(min, max) => (0..N).all(|axis| min[axis] <= point[axis] && point[axis] <= max[axis]),
            Self::Capsule(from, to, radius) => {
                let line = minus(to, from);
                let share = if from == to { 0.0 } else { dot(minus(point, from), line) / dot(line, line) };
                distance(point, ahead(from, line, share.clamp(0.0, 1.0))) <= radius + 1e-9
            }
        }
    }

    /// The covered cells within a region.
    pub fn cells(self, within: Region<N>) -> Vec<[i32; N]> {
        let (a, b, margin) = match self {
            Self::Ball(center, radius) => (center, center, radius),
            Self::Cuboid(min, max) => (min, max, 0.0),
            Self::Capsule(from, to, radius) => (from, to, radius),
        };
        let around = Region::of_cell(a.map(|part| part as i32)).union(&Region::of_cell(b.map(|part| part as i32)));
        around.grown(margin as i32 + 3).intersection(&within).cells().filter(|&cell| self.covers(cell)).collect()
    }
}

pub fn neighbors<const N: usize>(cell: [i32; N]) -> impl Iterator<Item = [i32; N]> {
    (0..2 * N).map(move |side| from_fn(|axis| cell[axis] + i32::from(axis == side / 2) * [-1, 1][side % 2]))
}

/// The face-joined groups of some cells.
pub fn components<const N: usize>(cells: impl IntoIterator<Item = [i32; N]>) -> Vec<Vec<[i32; N]>> {
    let cells: Vec<_> = cells.into_iter().collect();
    let mut unseen: rustc_hash::FxHashSet<_> = cells.iter().copied().collect();
    let mut groups = Vec::new();
    for start in cells {
        let mut group = Vec::from_iter(unseen.take(&start));
        let mut next = 0;
        while let Some(&cell) = group.get(next) {
            group.extend(neighbors(cell).filter(|neighbor| unseen.remove(neighbor)));
            next += 1;
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}

/// A key that sorts groups by their lowest cells: by y, then z, then x.
pub fn lowest<'a, const N: usize>(cells: impl IntoIterator<Item = &'a [i32; N]>) -> [i32; 3] {
    cells.into_iter().map(|cell| [cell[1], *cell.get(2).unwrap_or(&0), cell[0]]).min().unwrap()
}

pub struct Plain<const N: usize> {
    pub region: Region<N>,
    pub cells: Vec<Cell>,
    pub materials: Materials,
    pub anchors: Anchors<N>,
    /// Solid cells that are gone since the last tick, and those that were of an anchor material.
    removed: Cells<N>,
    removed_anchors: Cells<N>,
    /// The same for powder.
    dug: Cells<N>,
}

impl<const N: usize> Plain<N> {
    pub fn of(terrain: &Terrain<N>) -> Self {
        Self {
            region: terrain.region(),
            cells: terrain.region().cells().map(|cell| terrain.cell(cell)).collect(),
            materials: terrain.materials().clone(),
            anchors: terrain.anchors().clone(),
            removed: Cells::new(),
            removed_anchors: Cells::new(),
            dug: Cells::new(),
        }
    }

    fn index(&self, cell: [i32; N]) -> usize {
        let order = [1, 2, 0].into_iter().filter(|&axis| axis < N);
        order.fold(0, |index, axis| index * self.region.size()[axis] + cell[axis] - self.region.min[axis]) as usize
    }

    pub fn get(&self, cell: [i32; N]) -> Cell {
        if self.region.contains(cell) { self.cells[self.index(cell)] } else { Cell::AIR }
    }

    pub fn material(&self, contents: Cell) -> &MaterialDef {
        self.materials.get(contents.material).unwrap()
    }

    pub fn set(&mut self, cell: [i32; N], new: Cell) {
        let old = self.get(cell);
        let lost_anchor = self.material(old).anchor && old.material != new.material;
        if lost_anchor {
            self.removed_anchors.insert(cell);
        }
        if lost_anchor || (self.material(old).phase == Phase::Solid && self.material(new).phase != Phase::Solid) {
            self.removed.insert(cell);
        }
        if self.is_powder(cell) {
            self.dug.insert(cell);
        }
        let index = self.index(cell);
        self.cells[index] = new;
    }

    pub fn is_solid(&self, cell: [i32; N]) -> bool {
        self.material(self.get(cell)).phase == Phase::Solid
    }

    fn is_powder(&self, cell: [i32; N]) -> bool {
        self.material(self.get(cell)).phase == Phase::Powder
    }

    pub fn solid_cells(&self) -> impl Iterator<Item = [i32; N]> {
        self.region.cells().filter(|&cell| self.is_solid(cell))
    }

    pub fn is_anchor(&self, cell: [i32; N]) -> bool {
        (self.anchors.floor && cell[1] == self.region.min[1])
            || (self.anchors.materials && self.material(self.get(cell)).anchor)
            || self.anchors.regions.iter().any(|region| region.contains(cell))
    }

    /// The support rule, word for word. Takes out the pieces that fall, and returns them lowest first. What stood on
    /// powder has rules and tests of its own, so of such a piece `has_fallen` is asked.
    pub fn tick(&mut self, floating: Floating, has_fallen: impl Fn(&Cells<N>) -> bool) -> Vec<Cells<N>> {
        let mut fallen = Vec::new();
        for group in components(self.solid_cells().chain(self.removed.iter().copied())) {
            let under = |cell: &[i32; N]| std::array::from_fn(|axis| cell[axis] - i32::from(axis == 1));
            let is_cut = group.iter().any(|cell| self.removed.contains(cell));
            let is_undermined = group.iter().any(|cell| self.dug.contains(&under(cell)));
            if !is_cut && !is_undermined {
                continue;
            }
            let was_anchor =
                |cell| self.is_anchor(cell) || (self.anchors.materials && self.removed_anchors.contains(&cell));
            let had_anchor = group.iter().any(|&cell| was_anchor(cell));
            let was_on_powder = is_undermined || group.iter().map(under).any(|cell| self.is_powder(cell));
            let mut pieces = components(group.into_iter().filter(|&cell| self.is_solid(cell)));
            pieces.retain(|piece| !piece.iter().any(|&cell| self.is_anchor(cell)));
            pieces.sort_by_cached_key(|piece| (std::cmp::Reverse(piece.len()), lowest(piece)));
            let stays = !had_anchor && (floating == Floating::Stay || !is_cut);
            let pieces = pieces.into_iter().map(Cells::from_iter).enumerate();
            let falls = |(number, piece): &(usize, Cells<N>)| {
                !stays || if was_on_powder { has_fallen(piece) } else { *number > 0 }
            };
            fallen.extend(pieces.filter(falls).map(|(_, piece)| piece));
        }
        fallen.iter().flatten().for_each(|&cell| self.set(cell, Cell::AIR));
        (self.removed, self.removed_anchors, self.dug) = Default::default();
        fallen.sort_by_cached_key(|piece| lowest(piece));
        fallen
    }

    #[track_caller]
    pub fn assert_matches(&self, terrain: &Terrain<N>, context: impl std::fmt::Debug) {
        let read = terrain.grid().read(self.region).unwrap();
        let wrong = self.region.cells().zip(read.iter().zip(&self.cells)).find(|(_, (got, wanted))| got != wanted);
        assert_eq!(wrong, None, "{context:?}");
        let filled = self.cells.iter().filter(|cell| !cell.is_air()).count();
        assert_eq!(terrain.grid().cell_count(), filled as u64, "cells outside the terrain: {context:?}");
        assert!(terrain.ledger().is_balanced(), "{context:?}: {:?}", terrain.ledger());
    }
}
