//! Rays, sweeps, overlaps and normals, in world units.

use super::Terrain;
use crate::base::error::{self, Result};
use crate::base::vector::Vector;
use crate::data::grid::{ChunkPos, Region, Space};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, MaterialId, Tally};
use crate::data::shape::Shape;
use crate::operations::query::{MAX_NORMAL_RADIUS, Swept};
use crate::simulation::scope::{Hit, Scope, Targets};

impl<const N: usize> Terrain<N> {
    /// The material at a point: the terrain's, or that of a piece that is at rest there. It fails if the point is not
    /// loaded.
    pub fn material_at<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> Result<MaterialId> {
        let point = self.space().snapped_point("the point", Vector::of(point))?;
        self.require_loaded(ChunkPos::of_cell(point.floor()))?;
        Ok(self.targets(MaterialFilter::ALL.into()).material_at(point))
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
        let origin = self.space().snapped_point("a ray's origin", Vector::of(origin))?;
        error::all_finite("a ray's direction", &direction[..])?;
        error::require(max_distance >= 0.0, "max_distance", max_distance, "zero or more")?;
        let unit = direction.normalized();
        error::require(unit.is_some(), "the length of a ray's direction", 0, "above zero")?;
        Ok(self.targets(scope.into()).cast_ray(origin, unit.unwrap_or(direction), max_distance / self.cell_size()))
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
    /// leaves it freely, so it can be moved by the hit's distance and swept again. It meets a piece at rest as
    /// a character does: as the terrain's cells whose centers that covers. To a turned piece that moves, the box is as
    /// large as the one around it that is turned the same way.
    pub fn sweep_cuboid<T: Into<f64>, U: Into<f64>, V: Into<f64>>(
        &self,
        center: impl Into<[T; N]>,
        size: impl Into<[U; N]>,
        motion: impl Into<[V; N]>,
        scope: impl Into<Scope>,
    ) -> Result<Option<Hit<N>>> {
        let mut half_size = Vector::of(size);
        for half in half_size.iter_mut() {
            *half = self.space().length("a box's size", *half)? / 2.0;
        }
        self.sweep(Swept::Cuboid { half_size }, Vector::of(center), Vector::of(motion), scope.into())
    }

    /// Like [`sweep_cuboid`](Self::sweep_cuboid), for a ball.
    pub fn sweep_ball<T: Into<f64>, U: Into<f64>>(
        &self,
        center: impl Into<[T; N]>,
        radius: impl Into<f64>,
        motion: impl Into<[U; N]>,
        scope: impl Into<Scope>,
    ) -> Result<Option<Hit<N>>> {
        let radius = self.space().length("a ball's radius", radius.into())?;
        self.sweep(Swept::Ball { radius }, Vector::of(center), Vector::of(motion), scope.into())
    }

    /// Whether a shape covers any cell in the scope.
    pub fn overlaps(&self, shape: Shape<N>, scope: impl Into<Scope>) -> Result<bool> {
        self.targets(scope.into()).overlaps(&shape)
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
        let first = first.place(self.space(), &Region::ALL)?;
        let second = second.place(self.space(), &first.region)?;
        second.region.validate_edit()?;
        Ok(first.meets(&second))
    }

    /// The pieces, moving or at rest, of which a shape covers a cell that the filter admits.
    pub fn debris_overlapping(&self, shape: Shape<N>, filter: MaterialFilter) -> Result<Vec<DebrisId>> {
        self.targets(filter.and_debris()).pieces_under(&shape)
    }

    /// The cells of the terrain and of pieces at rest under a shape, by material. What is not loaded counts as air.
    pub fn tally(&self, shape: Shape<N>) -> Result<Tally> {
        self.targets(MaterialFilter::ALL.into()).tally(&shape)
    }

    /// The terrain's cells in a region, by material. What is not loaded counts as air.
    pub fn tally_cells(&self, region: Region<N>) -> Result<Tally> {
        Ok(self.grid().copy(region)?.tally())
    }

    /// The unit normal of the surface near a point, smoothed over `radius` so that a slope of
    /// pixels reads as a slope. About four cells suit a bouncing grenade. Two are the least that
    /// is used, and 64 the most that is allowed.
    ///
    /// It is `None` where there is only air or no air within the radius, or no side to prefer. Pieces that move, and
    /// what is not loaded, count as air.
    pub fn normal_at<T: Into<f64>>(
        &self,
        point: impl Into<[T; N]>,
        radius: impl Into<f64>,
        filter: MaterialFilter,
    ) -> Result<Option<[f64; N]>> {
        let (point, radius) = (self.space().point("the point", Vector::of(point))?, radius.into());
        let cells = self.space().length("the radius", radius)?;
        error::require(cells <= MAX_NORMAL_RADIUS, "the radius", radius, "at most 64 cells")?;
        Ok(self.targets(filter.into()).normal_at(point, cells)?.map(Into::into))
    }

    fn sweep(&self, body: Swept<N>, center: Vector<N>, motion: Vector<N>, scope: Scope) -> Result<Option<Hit<N>>> {
        let center = self.space().point("a sweep's center", center)?;
        let motion = Space { origin: Vector::ZERO, ..*self.space() }.point("a sweep's motion", motion)?;
        Ok(self.targets(scope).sweep(body, center, motion))
    }

    #[inline]
    fn targets(&self, scope: Scope) -> Targets<'_, N> {
        Targets::new(scope, self.grid(), self.state.at_rest(), self.space())
    }
}
