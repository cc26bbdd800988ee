//! An edit as data.

use serde::{Deserialize, Serialize};

use super::{Brush, Explosion, Tint};
use crate::base::error::{self, Error, Result};
use crate::data::grid::{Cell, Grid, Region, Space};
use crate::data::material::{Materials, Renumbering};
use crate::data::shape::Shape;

/// A change to the cells under a shape, as data: to [queue](crate::Terrain::queue_edit), or to send as a [`Command`](crate::Command).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Edit<const N: usize> {
    /// [`Terrain::carve`](crate::Terrain::carve).
    Carve(Brush<N>),
    /// [`Terrain::deposit`](crate::Terrain::deposit).
    Deposit(Brush<N>, Cell),
    /// [`Terrain::stamp`](crate::Terrain::stamp).
    Stamp(Brush<N>),
    /// [`Terrain::recolor`](crate::Terrain::recolor).
    Recolor(Brush<N>, Tint),
    /// [`Terrain::fill`](crate::Terrain::fill).
    Fill(Shape<N>, Cell),
    /// [`Terrain::write_cells`](crate::Terrain::write_cells).
    WriteCells(Grid<N>),
    /// [`Terrain::explode`](crate::Terrain::explode).
    Explode(Explosion<N>),
    /// [`Terrain::dig`](crate::Terrain::dig).
    Dig(Brush<N>, f64),
    /// [`Terrain::heal`](crate::Terrain::heal).
    Heal(Brush<N>, f64),
    /// [`Terrain::set_tag`](crate::Terrain::set_tag).
    Tag(Brush<N>, u32),
    /// [`Terrain::mark_object`](crate::Terrain::mark_object).
    MarkObject(Brush<N>),
}

impl<const N: usize> Edit<N> {
    /// Checks the edit without making it, and returns a box around the cells of `terrain` that it may change.
    pub(crate) fn reach(&self, materials: &Materials, space: &Space<N>, terrain: &Region<N>) -> Result<Region<N>> {
        let shape = match self {
            Self::Carve(brush)
            | Self::Deposit(brush, _)
            | Self::Stamp(brush)
            | Self::Recolor(brush, _)
            | Self::Dig(brush, _)
            | Self::Heal(brush, _)
            | Self::Tag(brush, _)
            | Self::MarkObject(brush) => {
                brush.rule()?;
                &brush.shape
            }
            Self::Fill(shape, _) => shape,
            Self::WriteCells(cells) => {
                cells.validate(materials)?;
                return Ok(cells.region().intersection(terrain));
            }
            Self::Explode(explosion) => return Ok(explosion.place(space, terrain)?.reach.region),
        };
        match self {
            Self::Deposit(_, contents) | Self::Fill(_, contents) => {
                materials.get(contents.material)?;
            }
            Self::Dig(_, blow) => error::not_negative("a blow", *blow)?,
            Self::Heal(_, share) => error::fraction("the share to heal", *share)?,
            Self::Stamp(_) => {
                shape.stamp_grid().ok_or(Error::NotAStamp)?.validate(materials)?;
            }
            Self::Recolor(_, Tint::Stamp) if shape.stamp_grid().is_none() => return Err(Error::NotAStamp),
            _ => {}
        }
        Ok(shape.extent(space)?.intersection(terrain))
    }

    pub(crate) fn renumber(&mut self, ids: &Renumbering) {
        match self {
            Self::Carve(brush)
            | Self::Deposit(brush, _)
            | Self::Stamp(brush)
            | Self::Recolor(brush, _)
            | Self::Dig(brush, _)
            | Self::Heal(brush, _)
            | Self::Tag(brush, _)
            | Self::MarkObject(brush) => brush.renumber(ids),
            Self::Fill(shape, _) => shape.renumber(ids),
            Self::WriteCells(cells) => *cells = cells.renumbered(ids),
            Self::Explode(_) => {}
        }
        if let Self::Deposit(_, contents) | Self::Fill(_, contents) = self {
            contents.material = ids.of(contents.material);
        }
    }
}
