//! The cells of a piece, which do not change as it moves.

use std::sync::OnceLock;

use super::footprint::Footprint;
use super::hull::Hull;
use super::mass::{Mass, Moments};
use crate::base::vector::{IVector, Vector};
use crate::data::grid::Grid;
use crate::data::material::{ByteSet, MaterialFilter, Materials, Tally};
use crate::operations::skin::{Skin, Surface};

/// Only the grid is state. The rest is worked out from that, so what a cell has to remember goes in a channel.
#[derive(Debug)]
pub(crate) struct PieceCells<const N: usize> {
    /// One component of solid cells, at the coordinates where they came loose, in a tight region.
    pub grid: Grid<N>,
    pub footprint: Footprint<N>,
    pub tally: Tally,
    pub count: u64,
    pub materials: ByteSet,
    /// The byte of its material, if it has only one.
    pub only_material: Option<u8>,
    /// The mean of the cells' centers.
    pub center: Vector<N>,
    moments: OnceLock<Moments<N>>,
    skin: OnceLock<Skin<N>>,
    radius: OnceLock<f64>,
    hull: OnceLock<Hull<N>>,
}

impl<const N: usize> PieceCells<N> {
    pub fn new(grid: Grid<N>) -> Self {
        let footprint = Footprint::of(&grid);
        let tally = grid.tally();
        let only_material = tally.iter().find(|&(_, count)| count == tally.total()).and_then(|(id, _)| id.byte());
        Self {
            only_material,
            center: footprint.center(),
            count: tally.total(),
            materials: tally.iter().filter_map(|(id, _)| id.byte()).collect(),
            grid,
            footprint,
            tally,
            moments: OnceLock::new(),
            skin: OnceLock::new(),
            radius: OnceLock::new(),
            hull: OnceLock::new(),
        }
    }

    pub fn mass(&self, materials: &Materials) -> Mass<N> {
        self.moments.get_or_init(|| Moments::of(&self.grid, &self.tally, self.center)).mass(materials)
    }

    #[inline]
    pub fn center_of_mass(&self, materials: &Materials) -> Vector<N> {
        if self.only_material.is_some() { self.center } else { self.mass(materials).center }
    }

    pub fn surface(&self, is_smooth: bool) -> Surface<'_, N> {
        let skin = self.skin.get_or_init(|| Skin::of(&self.grid, self.footprint.regions()));
        let within = Surface::around(&self.grid.region());
        Surface { grid: &self.grid, skin, filter: &MaterialFilter::SOLID, within, is_smooth }
    }

    pub fn hull(&self) -> &Hull<N> {
        self.hull.get_or_init(|| Hull::of(&self.grid))
    }

    /// How far its cells can be from a point of its grid.
    #[inline]
    pub fn radius_about(&self, point: Vector<N>) -> f64 {
        *self.radius.get_or_init(|| self.footprint.radius_about(self.center)) + point.distance(self.center)
    }

    /// The cell at the center, or the first cell if the center is air.
    pub fn central_cell(&self) -> IVector<N> {
        let middle = self.center.floor();
        if self.grid.packed(middle).byte != 0 {
            return middle;
        }
        self.grid.iter_packed().next().map_or(IVector::ZERO, |(cell, _)| cell)
    }

    pub fn is_destructible(&self, materials: &Materials) -> bool {
        self.tally.iter().all(|(id, _)| materials.get(id).is_ok_and(|material| material.destructible))
    }

    /// The mass, if a cell had an area or a volume of 1.
    pub fn weight(&self, materials: &Materials) -> f64 {
        let weights = self.tally.iter().filter_map(|(id, count)| Some(materials.get(id).ok()?.density * count as f64));
        weights.sum::<f64>().min(1e100)
    }
}
