//! What an edit takes, and what it returns.

use serde::{Deserialize, Serialize};

use crate::base::error::{self, Result};
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Cell, Frame, Packed};
use crate::data::material::{MaterialFilter, MaterialId, Materials, Phase, Renumbering, Rgb, Tally};
use crate::data::shape::Shape;
use crate::operations::ledger::{Accounts, Removal};

/// A shape, and which of the cells under it an edit may change.
///
/// An edit that takes a brush also takes a bare [`Shape`], which changes air and whatever is destructible.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([64, 64])?;
/// terrain.deposit(Shape::cuboid([0, 0], [64, 16]), MaterialId::STONE)?;
/// terrain.deposit(Brush::new(Shape::ball([32, 16], 8)).air_only(), MaterialId::DIRT)?;
///
/// let shovel = Brush::new(Shape::ball([32, 16], 4)).with_power(20);
/// let dug = terrain.carve(shovel)?;
/// assert_eq!((dug.removed.count(MaterialId::DIRT), dug.removed.count(MaterialId::STONE)), (26, 0));
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brush<const N: usize> {
    pub(crate) shape: Shape<N>,
    power: Option<f64>,
    only: MaterialFilter,
    list_cells: bool,
    pub(crate) cuts_debris: bool,
}

impl<const N: usize> Brush<N> {
    /// A brush that changes air and whatever is destructible.
    #[inline]
    pub fn new(shape: Shape<N>) -> Self {
        Self { shape, power: None, only: MaterialFilter::ALL, list_cells: false, cuts_debris: true }
    }

    /// Leaves alone every material whose hardness is above `power`.
    #[must_use]
    pub fn with_power(self, power: impl Into<f64>) -> Self {
        Self { power: Some(power.into()), ..self }
    }

    /// Changes only these materials. A deposit fills air only if air is among them.
    #[must_use]
    pub fn only(self, materials: MaterialFilter) -> Self {
        Self { only: materials, ..self }
    }

    /// Makes a deposit fill air and replace nothing.
    #[must_use]
    pub fn air_only(self) -> Self {
        self.only(MaterialFilter::only([MaterialId::AIR]))
    }

    /// Makes an edit leave every piece alone, moving or at rest. A deposit goes around those at rest.
    #[must_use]
    pub fn terrain_only(self) -> Self {
        Self { cuts_debris: false, ..self }
    }

    /// Asks for each removed cell in [`Edited::removed_cells`].
    #[must_use]
    pub fn list_cells(self) -> Self {
        Self { list_cells: true, ..self }
    }

    pub(crate) fn renumber(&mut self, ids: &Renumbering) {
        self.only = self.only.renumbered(ids);
        self.shape.renumber(ids);
    }

    #[inline]
    pub(crate) fn rule(&self) -> Result<Rule<'_>> {
        if let Some(power) = self.power {
            error::not_negative("power", power)?;
        }
        let power = self.power.unwrap_or(f64::INFINITY);
        Ok(Rule { power, only: &self.only, forced: false, list_cells: self.list_cells })
    }
}

impl<const N: usize> From<Shape<N>> for Brush<N> {
    #[inline]
    fn from(shape: Shape<N>) -> Self {
        Self::new(shape)
    }
}

/// Which cells an edit may change.
#[derive(Clone, Copy)]
pub(crate) struct Rule<'a> {
    pub power: f64,
    pub only: &'a MaterialFilter,
    /// Whether indestructible cells give way too.
    pub forced: bool,
    pub list_cells: bool,
}

impl Rule<'_> {
    pub const DESTRUCTIBLE: Self =
        Self { power: f64::INFINITY, only: &MaterialFilter::ALL, forced: false, list_cells: false };
    pub const EVERYTHING: Self = Self { forced: true, ..Self::DESTRUCTIBLE };

    #[inline]
    pub fn allows(&self, materials: &Materials, phase: Phase, byte: u8) -> bool {
        let material = materials.of(byte);
        self.only.admits(phase, byte) && (self.forced || material.destructible) && material.hardness <= self.power
    }
}

/// The colors that [`Terrain::recolor`](crate::Terrain::recolor) gives. An [`Rgb`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Tint {
    /// One color.
    Color(Rgb),
    /// No color of their own, so that cells look like their material.
    Material,
    /// The colors of the stamp that is the brush's shape: a decal.
    Stamp,
}

impl From<Rgb> for Tint {
    fn from(color: Rgb) -> Self {
        Self::Color(color)
    }
}

/// What an edit did. A cell that turns into another material is one removed and one added. A cell
/// that keeps its material is neither.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Edited<const N: usize> {
    /// The cells that it removed or replaced.
    pub removed: Tally,
    /// The cells that it put in.
    pub added: Tally,
    /// Each removed cell and what it held, if the brush [asked for them](Brush::list_cells).
    pub removed_cells: Vec<([i32; N], Cell)>,
    /// The removed cells that had tags, until the accounts take them.
    pub(crate) tagged: Vec<(IVector<N>, Packed)>,
}

impl<const N: usize> Edited<N> {
    pub(crate) fn merge(&mut self, other: Self) {
        self.removed.merge(&other.removed);
        self.added.merge(&other.added);
        self.removed_cells.extend(other.removed_cells);
        self.tagged.extend(other.tagged);
    }

    /// Turns the places of a piece's cells into the terrain's.
    pub(crate) fn place_by(&mut self, frame: &Frame<N>) {
        for (cell, _) in &mut self.removed_cells {
            *cell = frame.outer_cell(Vector(*cell)).into();
        }
        for (cell, _) in &mut self.tagged {
            *cell = frame.outer_cell(*cell);
        }
    }

    /// Counts the removed cells as gone from the world.
    #[inline]
    pub(crate) fn write_off(&mut self, reason: Removal, accounts: &mut Accounts) {
        accounts.remove(reason, &self.removed, &self.tagged);
        self.tagged.clear();
    }
}
