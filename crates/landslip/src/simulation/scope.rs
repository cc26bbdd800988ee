//! Queries that meet pieces as well as the terrain.

use super::piece::Piece;
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Grid, Region, Space};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, MaterialId};
use crate::data::shape::Shape;
use crate::operations::query::{self, Swept, Touch};

/// What a query can find. A [`MaterialFilter`] converts into one that leaves debris out, and passes
/// through chunks that are not loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Scope {
    materials: MaterialFilter,
    debris: bool,
}

impl From<MaterialFilter> for Scope {
    #[inline]
    fn from(materials: MaterialFilter) -> Self {
        Self { materials, debris: false }
    }
}

impl MaterialFilter {
    /// These materials, in falling debris as well as in the terrain. A spin that is only drawn does not count.
    pub const fn and_debris(self) -> Scope {
        Scope { materials: self, debris: true }
    }

    /// These materials, and every cell that is not loaded. [`Hit::loaded`] tells which was met.
    pub fn and_unloaded(self) -> Scope {
        Scope::from(self).and_unloaded()
    }
}

impl Scope {
    /// Also every cell that is not loaded.
    pub const fn and_unloaded(mut self) -> Self {
        self.materials.unloaded = true;
        self
    }
}

/// Where a ray, or a moving box or ball, first meets a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit<const N: usize> {
    /// The cell that was met, in the terrain's grid or else in that of `debris`.
    pub cell: [i32; N],
    /// The point of contact, in world units.
    pub point: [f64; N],
    /// The unit vector out of the cell there. It is zero if the cast started inside the cell.
    pub normal: [f64; N],
    /// What the cell is made of.
    pub material: MaterialId,
    /// How far the ray or the body travelled, in world units.
    pub distance: f64,
    /// The piece that was met, or `None` for the terrain.
    pub debris: Option<DebrisId>,
    /// False for a cell that is [not loaded](MaterialFilter::and_unloaded), whose material is given as air.
    pub loaded: bool,
}

/// The cells that a query may meet.
pub(crate) struct Targets<'a, const N: usize> {
    grid: &'a Grid<N>,
    pieces: &'a [Piece<N>],
    filter: MaterialFilter,
    space: &'a Space<N>,
}

impl<'a, const N: usize> Targets<'a, N> {
    #[inline]
    pub fn new(scope: Scope, grid: &'a Grid<N>, pieces: &'a [Piece<N>], space: &'a Space<N>) -> Self {
        Self { grid, pieces: if scope.debris { pieces } else { &[] }, filter: scope.materials, space }
    }

    /// The arguments are in cell space, and `direction` is a unit vector.
    #[inline]
    pub fn cast_ray(&self, origin: Vector<N>, direction: Vector<N>, max_distance: f64) -> Option<Hit<N>> {
        self.first_hit(origin, |grid, frame, origin| {
            query::cast_ray(grid, origin, frame.inner_vector(direction), max_distance, &self.filter)
        })
    }

    /// The arguments are in cell space.
    pub fn sweep(&self, body: Swept<N>, center: Vector<N>, motion: Vector<N>) -> Option<Hit<N>> {
        self.first_hit(center, |grid, frame, center| {
            let body = match body {
                Swept::Cuboid { half_size } => Swept::Cuboid { half_size: frame.inner_extent(half_size) },
                ball => ball,
            };
            query::sweep(grid, body, center, frame.inner_vector(motion), &self.filter)
        })
    }

    pub fn overlaps(&self, shape: &Shape<N>) -> Result<bool> {
        // Chunks that are not loaded may be anywhere, so the shape cannot be clipped to the cells that there are.
        let placed = if self.filter.unloaded && self.grid.is_infinite() {
            let placed = shape.place(self.space, &self.grid.region())?;
            placed.region.validate_edit()?;
            placed
        } else {
            shape.place(self.space, &self.grid.reach())?
        };
        Ok(query::overlaps(self.grid, &placed, &self.filter)
            || self.pieces.iter().any(|piece| self.covers(shape, piece)))
    }

    /// The pieces of which a shape covers a cell.
    pub fn pieces_under(&self, shape: &Shape<N>) -> Result<Vec<DebrisId>> {
        // A wrong shape is refused even if there is no piece to place it on.
        shape.place(self.space, &Region::EMPTY)?;
        Ok(self.pieces.iter().filter(|piece| self.covers(shape, piece)).map(|piece| piece.id).collect())
    }

    fn covers(&self, shape: &Shape<N>, piece: &Piece<N>) -> bool {
        piece.under(shape, self.space).is_ok_and(|placed| query::overlaps(&piece.cells.grid, &placed, &self.filter))
    }

    /// The nearest of a cast's hits on the terrain and on each piece. `cast` is given `start` in each one's own grid.
    #[inline]
    fn first_hit(
        &self,
        start: Vector<N>,
        cast: impl Fn(&Grid<N>, &Frame<N>, Vector<N>) -> Option<Touch<N>>,
    ) -> Option<Hit<N>> {
        let mut first = cast(self.grid, &Frame::IDENTITY, start).map(|touch| (touch, None));
        for piece in self.pieces {
            let frame = piece.movement.frame();
            if let Some(touch) = cast(&piece.cells.grid, &frame, frame.inner(start))
                && first.is_none_or(|(first, _)| touch.distance < first.distance)
            {
                let (point, normal) = (frame.outer(touch.point), frame.outer_vector(touch.normal));
                first = Some((Touch { point, normal, ..touch }, Some(piece.id)));
            }
        }
        let (Touch { cell, point, normal, material, distance }, debris) = first?;
        Some(Hit {
            cell: cell.into(),
            point: self.space.world(point).into(),
            normal: normal.into(),
            material,
            distance: distance * self.space.cell_size,
            debris,
            loaded: material != MaterialId::AIR,
        })
    }
}
