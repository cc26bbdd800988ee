//! Queries that meet pieces as well as the terrain.

use super::debris::{AtRest, Lying};
use super::piece::Piece;
use crate::base::error::Result;
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Grid, Region, Space};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, MaterialId, Phase, Tally};
use crate::data::shape::Shape;
use crate::operations::query::{self, Swept, Touch, Way};

/// What a query can find. A [`MaterialFilter`] converts into one that meets the terrain and the pieces that are at rest,
/// leaves out those that move, and passes through chunks that are not loaded.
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
    /// These materials, in the pieces that move too. A spin that is only drawn does not count.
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
    at_rest: AtRest<'a, N>,
    meets_moving: bool,
    filter: MaterialFilter,
    space: &'a Space<N>,
}

/// The nearest of a cast's touches so far, with its piece.
struct Nearest<const N: usize>(Option<(Touch<N>, Option<DebrisId>)>);

impl<const N: usize> Nearest<N> {
    /// A tie goes to the terrain and then to the oldest piece, whichever is looked at first.
    fn offer(&mut self, touch: Option<Touch<N>>, piece: &Piece<N>) {
        if let Some(touch) = touch
            && self.0.is_none_or(|(first, debris)| (touch.distance, Some(piece.id)) < (first.distance, debris))
        {
            self.0 = Some((touch, Some(piece.id)));
        }
    }

    fn distance(&self) -> f64 {
        self.0.map_or(f64::INFINITY, |(touch, _)| touch.distance)
    }
}

impl<'a, const N: usize> Targets<'a, N> {
    #[inline]
    pub fn new(scope: Scope, grid: &'a Grid<N>, at_rest: AtRest<'a, N>, space: &'a Space<N>) -> Self {
        Self { grid, at_rest, meets_moving: scope.debris, filter: scope.materials, space }
    }

    /// The material at a point of cell space. A piece at rest hides any powder, liquid or gas in its place.
    pub fn material_at(&self, point: Vector<N>) -> MaterialId {
        let cell = point.floor();
        let may_be_piece = !self.at_rest.has_no_pieces() && self.grid.phase_at(cell) != Some(Phase::Solid);
        let of_piece = if may_be_piece { self.at_rest.contents_at(point) } else { None };
        MaterialId::from_byte(of_piece.unwrap_or_else(|| self.grid.packed(cell)).byte)
    }

    /// The arguments are in cell space, and `direction` is a unit vector.
    #[inline]
    pub fn cast_ray(&self, origin: Vector<N>, direction: Vector<N>, max_distance: f64) -> Option<Hit<N>> {
        let touch = query::cast_ray(self.grid, origin, direction, max_distance, &self.filter);
        let mut nearest = Nearest(touch.map(|touch| (touch, None)));
        if !self.at_rest.has_no_pieces() {
            let way = Way { start: origin, direction, length: max_distance, half_size: Vector::ZERO };
            self.cast_ray_at_pieces(way, &mut nearest);
        }
        self.hit(nearest)
    }

    #[inline(never)]
    fn cast_ray_at_pieces(&self, way: Way<N>, nearest: &mut Nearest<N>) {
        let cast = |piece: &Piece<N>, frame: &Frame<N>| {
            let (origin, direction) = (frame.inner(way.start), frame.inner_vector(way.direction));
            query::cast_ray(&piece.cells.grid, origin, direction, way.length, &self.filter).map(|it| outer(it, frame))
        };
        self.meet_pieces(way, nearest, cast, |lying| cast(lying.piece, lying.frame));
    }

    /// The arguments are in cell space.
    pub fn sweep(&self, body: Swept<N>, center: Vector<N>, motion: Vector<N>) -> Option<Hit<N>> {
        let touch = query::sweep(self.grid, body, center, motion, &self.filter);
        let mut nearest = Nearest(touch.map(|touch| (touch, None)));
        let direction = motion.normalized().unwrap_or(Vector::ZERO);
        let way = Way { start: center, direction, length: motion.length(), half_size: body.half_size() };

        let in_its_grid = |piece: &Piece<N>, frame: &Frame<N>| {
            let body = match body {
                Swept::Cuboid { half_size } => Swept::Cuboid { half_size: frame.inner_extent(half_size) },
                ball => ball,
            };
            let (center, motion) = (frame.inner(center), frame.inner_vector(motion));
            query::sweep(&piece.cells.grid, body, center, motion, &self.filter).map(|touch| outer(touch, frame))
        };
        // A box that stands on a turned piece would be inside it, if it were turned with the piece.
        let on_whole_cells = |lying: Lying<N>| {
            let [from, to] = way.through(lying.region)?;
            let mut laid = Grid::empty(*lying.region);
            lying.lay_on(&mut laid, &way.cells_between(from, to));
            let touch = query::sweep(&laid, body, center, motion, &self.filter)?;
            Some(Touch { cell: lying.frame.inner_cell(touch.cell), ..touch })
        };
        self.meet_pieces(way, &mut nearest, in_its_grid, |lying| match body {
            Swept::Cuboid { .. } => on_whole_cells(lying),
            Swept::Ball { .. } => in_its_grid(lying.piece, lying.frame),
        });
        self.hit(nearest)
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
            || self.pieces_near(shape)?.into_iter().any(|piece| self.covers(shape, piece)))
    }

    /// The pieces of which a shape covers a cell, oldest first.
    pub fn pieces_under(&self, shape: &Shape<N>) -> Result<Vec<DebrisId>> {
        // A wrong shape is refused even if there is no piece to place it on.
        shape.place(self.space, &Region::EMPTY)?;
        let covered = self.pieces_near(shape)?.into_iter().filter(|piece| self.covers(shape, piece));
        let mut ids: Vec<_> = covered.map(|piece| piece.id).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    /// The cells under a shape, of every material.
    pub fn tally(&self, shape: &Shape<N>) -> Result<Tally> {
        let mut tally = query::count(self.grid, &shape.place(self.space, &self.grid.reach())?);
        for piece in self.pieces_near(shape)? {
            if let Ok(placed) = piece.under(shape, self.space) {
                tally += &query::count(&piece.cells.grid, &placed);
            }
        }
        Ok(tally)
    }

    /// The arguments are in cell space.
    pub fn normal_at(&self, point: Vector<N>, radius: f64) -> Result<Option<Vector<N>>> {
        let region = Region::of_cell(point.floor()).grown(math::ceil(radius) + 2).intersection(&Region::ALL);
        let near = self.at_rest.near(&region);
        if near.is_empty() {
            return Ok(query::smoothed_normal(self.grid, point, radius, &self.filter));
        }
        let mut cells = self.grid.copy(region)?;
        for lying in near {
            lying.lay_on(&mut cells, &region);
        }
        Ok(query::smoothed_normal(&cells, point, radius, &self.filter))
    }

    /// At least the pieces in the scope that a shape covers a cell of.
    fn pieces_near(&self, shape: &Shape<N>) -> Result<Vec<&'a Piece<N>>> {
        if self.at_rest.has_no_pieces() {
            return Ok(Vec::new());
        }
        // A shape between the centers of the terrain's cells covers none of them, but may cover a piece's.
        let region = shape.extent(self.space)?.grown(2);
        let at_rest = self.at_rest.near(&region).into_iter().map(|lying| lying.piece);
        Ok(at_rest.chain(self.moving().filter(|piece| piece.region().meets(&region))).collect())
    }

    fn moving(&self) -> impl Iterator<Item = &'a Piece<N>> {
        self.meets_moving.then(|| self.at_rest.moving()).into_iter().flatten()
    }

    fn covers(&self, shape: &Shape<N>, piece: &Piece<N>) -> bool {
        piece.under(shape, self.space).is_ok_and(|placed| query::overlaps(&piece.cells.grid, &placed, &self.filter))
    }

    /// Casts at each piece in the scope that may be met before `nearest` is.
    fn meet_pieces(
        &self,
        way: Way<N>,
        nearest: &mut Nearest<N>,
        at_moving: impl Fn(&Piece<N>, &Frame<N>) -> Option<Touch<N>>,
        at_resting: impl Fn(Lying<N>) -> Option<Touch<N>>,
    ) {
        for piece in self.moving() {
            nearest.offer(at_moving(piece, &piece.movement.frame()), piece);
        }
        self.at_rest.cast(Way { length: way.length.min(nearest.distance()), ..way }, |lying| {
            nearest.offer(at_resting(lying), lying.piece);
            nearest.distance()
        });
    }

    #[inline]
    fn hit(&self, nearest: Nearest<N>) -> Option<Hit<N>> {
        let (Touch { cell, point, normal, material, distance }, debris) = nearest.0?;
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

/// A touch in a piece's grid, with its point and normal in the terrain's.
fn outer<const N: usize>(touch: Touch<N>, frame: &Frame<N>) -> Touch<N> {
    Touch { point: frame.outer(touch.point), normal: frame.outer_vector(touch.normal), ..touch }
}
