//! Rays, sweeps, overlaps and normals, in world units.

use super::Terrain;
use crate::base::error::{self, Result};
use crate::base::vector::Vector;
use crate::data::grid::{ChunkPos, Frame, Grid, Region, Space};
use crate::data::material::{MaterialFilter, MaterialId, Tally};
use crate::data::shape::Shape;
use crate::operations::query::{self, MAX_NORMAL_RADIUS, Swept, Touch};
use crate::simulation::debris::DebrisId;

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

impl<const N: usize> Terrain<N> {
    /// The material of the cell that holds a point. It fails if that is not loaded.
    pub fn material_at<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> Result<MaterialId> {
        let cell = self.world_to_cell(point)?;
        self.require_loaded(ChunkPos::of_cell(cell)).map(|()| self.cell(cell).material)
    }

    /// The first cell on a ray within `max_distance`, which may be infinite. `direction` has any
    /// length but zero.
    ///
    /// A ray never slips between cells that meet at a corner. One that starts on a face and heads
    /// away from it does not hit it. The terrain's walls are not cells, and stop no query.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # let mut terrain = Terrain2::bounded([64, 64])?;
    /// terrain.deposit(Shape::cuboid([40, 0], [44, 64]), MaterialId::WOOD)?;
    /// let hit = terrain.cast_ray([10.0, 5.5], [1, 0], 100, MaterialFilter::SOLID.and_debris())?.unwrap();
    /// assert_eq!((hit.cell, hit.normal, hit.distance), ([40, 5], [-1.0, 0.0], 30.0));
    /// # Ok::<(), landslip::Error>(())
    /// ```
    #[inline]
    pub fn cast_ray<T: Into<f64>, U: Into<f64>>(
        &self,
        origin: impl Into<[T; N]>,
        direction: impl Into<[U; N]>,
        max_distance: impl Into<f64>,
        scope: impl Into<Scope>,
    ) -> Result<Option<Hit<N>>> {
        let (direction, max_distance) = (Vector::of(direction), max_distance.into());
        let origin = self.space.snapped_point("a ray's origin", Vector::of(origin))?;
        direction.iter().try_for_each(|&part| error::finite("a ray's direction", part))?;
        error::require(max_distance >= 0.0, "max_distance", max_distance, "zero or more")?;
        let unit = direction.normalized();
        error::require(unit.is_some(), "the length of a ray's direction", 0, "above zero")?;
        let (direction, reach) = (unit.unwrap_or(direction), max_distance / self.space.cell_size);
        Ok(self.first_hit(origin, &scope.into(), |grid, frame, origin, filter| {
            query::cast_ray(grid, origin, frame.inner_vector(direction), reach, filter)
        }))
    }

    /// The first surface straight below a point. From inside a cell, that is the cell itself.
    pub fn surface_below<T: Into<f64>>(
        &self,
        point: impl Into<[T; N]>,
        scope: impl Into<Scope>,
    ) -> Result<Option<Hit<N>>> {
        self.cast_ray(point, Vector::vertical(-1.0), f64::INFINITY, scope)
    }

    /// The first cell that a box touches as its center moves by `motion`.
    ///
    /// Cells are solid squares or cubes here. A box that only touches a surface slides along it or
    /// leaves it freely, so it can be moved by the hit's distance and swept again. To a turned piece, the
    /// box is as large as the one around it that is turned the same way.
    pub fn sweep_cuboid<T: Into<f64>, U: Into<f64>, V: Into<f64>>(
        &self,
        center: impl Into<[T; N]>,
        size: impl Into<[U; N]>,
        motion: impl Into<[V; N]>,
        scope: impl Into<Scope>,
    ) -> Result<Option<Hit<N>>> {
        let mut half_size = Vector::of(size);
        for half in half_size.iter_mut() {
            *half = self.space.length("a box's size", *half)? / 2.0;
        }
        self.sweep(Swept::Cuboid { half_size }, Vector::of(center), Vector::of(motion), &scope.into())
    }

    /// Like [`sweep_cuboid`](Self::sweep_cuboid), for a ball.
    pub fn sweep_ball<T: Into<f64>, U: Into<f64>>(
        &self,
        center: impl Into<[T; N]>,
        radius: impl Into<f64>,
        motion: impl Into<[U; N]>,
        scope: impl Into<Scope>,
    ) -> Result<Option<Hit<N>>> {
        let radius = self.space.length("a ball's radius", radius.into())?;
        self.sweep(Swept::Ball { radius }, Vector::of(center), Vector::of(motion), &scope.into())
    }

    /// Whether a shape covers any cell in the scope.
    pub fn overlaps(&self, shape: Shape<N>, scope: impl Into<Scope>) -> Result<bool> {
        let scope = scope.into();
        let within =
            if scope.materials.unloaded && self.stream.is_some() { self.region() } else { self.grid().reach() };
        let placed = shape.place(&self.space, &within)?;
        if within == self.region() && self.stream.is_some() {
            placed.region.validate_edit()?;
        }
        Ok(query::overlaps(self.grid(), &placed, &scope.materials)
            || (scope.debris && !self.debris_overlapping(shape, scope.materials)?.is_empty()))
    }

    /// Whether two shapes cover a cell in common, whatever is in it: for two sprites, whether they touch.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # let terrain = Terrain2::bounded([64, 64])?;
    /// let diagonal = Stamp::from_alpha([2, 2], &[[0; 4], [255; 4], [255; 4], [0; 4]].concat())?.scaled(4);
    /// let mirrored = diagonal.clone().flipped(landslip::Axis::X);
    /// assert!(!terrain.shapes_overlap(Shape::stamp(diagonal.clone(), [9, 9]), Shape::stamp(mirrored.clone(), [9, 9]))?);
    /// assert!(terrain.shapes_overlap(Shape::stamp(diagonal, [9, 9]), Shape::stamp(mirrored, [10, 9]))?);
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn shapes_overlap(&self, first: Shape<N>, second: Shape<N>) -> Result<bool> {
        let first = first.place(&self.space, &Region::ALL)?;
        let second = second.place(&self.space, &first.region)?;
        second.region.validate_edit().map(|()| first.meets(&second))
    }

    /// The pieces of debris of which a shape covers a cell that the filter admits.
    pub fn debris_overlapping(&self, shape: Shape<N>, filter: MaterialFilter) -> Result<Vec<DebrisId>> {
        shape.place(&self.space, &Region::EMPTY)?;
        let covered = self.debris.pieces.iter().filter(|piece| {
            let placed = piece.under(&shape, &self.space);
            placed.is_ok_and(|placed| query::overlaps(&piece.body.grid, &placed, &filter))
        });
        Ok(covered.map(|piece| piece.id).collect())
    }

    /// The terrain's cells under a shape, by material. What is not loaded counts as air.
    pub fn tally(&self, shape: Shape<N>) -> Result<Tally> {
        Ok(query::count(self.grid(), &shape.place(&self.space, &self.grid().reach())?))
    }

    /// The terrain's cells in a region, by material. What is not loaded counts as air.
    pub fn tally_cells(&self, region: Region<N>) -> Result<Tally> {
        Ok(self.grid().copy(region)?.tally())
    }

    /// The unit normal of the surface near a point, smoothed over `radius` so that a slope of
    /// pixels reads as a slope. About four cells suit a bouncing grenade. Two are the least that
    /// is used, and 64 the most that is allowed.
    ///
    /// It is `None` where there is only air or no air within the radius, or no side to prefer. Debris, and what is not loaded, count as air.
    pub fn normal_at<T: Into<f64>>(
        &self,
        point: impl Into<[T; N]>,
        radius: impl Into<f64>,
        filter: MaterialFilter,
    ) -> Result<Option<[f64; N]>> {
        let (point, radius) = (self.space.point("the point", Vector::of(point))?, radius.into());
        let cells = self.space.length("the radius", radius)?;
        error::require(cells <= MAX_NORMAL_RADIUS, "the radius", radius, "at most 64 cells")?;
        Ok(query::smoothed_normal(self.grid(), point, cells, &filter).map(Into::into))
    }

    fn sweep(&self, body: Swept<N>, center: Vector<N>, motion: Vector<N>, scope: &Scope) -> Result<Option<Hit<N>>> {
        let center = self.space.point("a sweep's center", center)?;
        let motion = Space { origin: Vector::ZERO, ..self.space }.point("a sweep's motion", motion)?;
        Ok(self.first_hit(center, scope, |grid, frame, center, filter| {
            let body = match body {
                Swept::Cuboid { half_size } => Swept::Cuboid { half_size: frame.inner_extent(half_size) },
                ball => ball,
            };
            query::sweep(grid, body, center, frame.inner_vector(motion), filter)
        }))
    }

    /// The nearest of a cast's hits on the terrain and on each piece, from `start` in cell space.
    #[inline]
    fn first_hit(
        &self,
        start: Vector<N>,
        scope: &Scope,
        cast: impl Fn(&Grid<N>, &Frame<N>, Vector<N>, &MaterialFilter) -> Option<Touch<N>>,
    ) -> Option<Hit<N>> {
        let mut first = cast(self.grid(), &Frame::IDENTITY, start, &scope.materials).map(|touch| (touch, None));
        for piece in self.debris.pieces.iter().take_while(|_| scope.debris) {
            let frame = piece.frame();
            if let Some(touch) = cast(&piece.body.grid, &frame, frame.inner(start), &scope.materials)
                && first.is_none_or(|(first, _)| touch.distance < first.distance)
            {
                let (point, normal) = (frame.outer(touch.point), frame.outer_vector(touch.normal));
                first = Some((Touch { point, normal, ..touch }, Some(piece.id)));
            }
        }
        let (Touch { cell, point, normal, material, distance }, debris) = first?;
        Some(Hit {
            cell: cell.0,
            point: self.space.world(point).0,
            normal: normal.0,
            material,
            distance: distance * self.space.cell_size,
            debris,
            loaded: material != MaterialId::AIR,
        })
    }
}
