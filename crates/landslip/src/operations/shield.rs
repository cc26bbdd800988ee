//! What an explosion cannot break shields what is behind it.

use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Grid, Packed, Region, Share, kernels};
use crate::data::material::{MaterialFilter, MaterialId, Materials, Phase};
use crate::data::shape::Placed;
use crate::operations::query;

/// An explosion that goes off no deeper than this in what it cannot break counts as going off at the surface.
const DEEPEST_START: i32 = 2;

pub(crate) struct Shield<const N: usize> {
    /// The materials that the explosion cannot break.
    unbroken: MaterialFilter,
    /// A box around all their cells in reach.
    bounds: Region<N>,
    origin: Vector<N>,
}

impl<const N: usize> Shield<N> {
    /// `None` if the explosion can break every solid in `reach`. All is in cell space.
    pub fn of(grid: &Grid<N>, materials: &Materials, center: Vector<N>, power: f64, reach: &Region<N>) -> Option<Self> {
        let withstands = |byte| !materials.of(byte).destructible || materials.of(byte).hardness > power;
        let (mut unbroken, mut bounds) = (MaterialFilter::only([]), Region::EMPTY);
        for (position, chunk) in grid.chunks_in(reach) {
            let Some(solids) = chunk.plane(Phase::Solid).filter(|it| it.share(withstands) != Share::None) else {
                continue;
            };
            let cells = chunk.select(solids.band(), |_, byte| withstands(byte));
            bounds = bounds.union(&cells.band().bounds().shifted(position.origin()).intersection(reach));
            let ids = solids.materials().iter().filter(|&byte| withstands(byte)).map(MaterialId::from_byte);
            unbroken = ids.fold(unbroken, MaterialFilter::with);
        }
        if bounds.is_empty() {
            return None;
        }
        // A shell's center is on the face that it hit, from where it would see only half of the world.
        let is_clear =
            |&cell: &IVector<N>| grid.phase_at(cell) != Some(Phase::Solid) || !withstands(grid.packed(cell).byte);
        let near = Region::of_cell(center.floor()).grown(DEEPEST_START).iter().filter(is_clear).map(IVector::center);
        let origin = near.min_by_key(|point| point.distance(center).to_bits()).unwrap_or(center);
        Some(Self { unbroken, bounds, origin })
    }

    /// Whether the way to a point is blocked for longer than the last `depth` of it.
    pub fn hides(&self, grid: &Grid<N>, point: Vector<N>, depth: f64) -> bool {
        let ends = [self.origin.floor(), point.floor()].map(Region::of_cell);
        let way = point - self.origin;
        let is_blocked =
            |direction| query::cast_ray(grid, self.origin, direction, way.length() - depth, &self.unbroken).is_some();
        self.bounds.meets(&ends[0].union(&ends[1])) && way.normalized().is_some_and(is_blocked)
    }

    /// Whether a cell is out of the heat. One that withstands the explosion is scorched to a `depth` under its face.
    pub fn shades(&self, grid: &Grid<N>, cell: IVector<N>, depth: f64) -> bool {
        let withstands = self.unbroken.admits(Phase::Solid, grid.packed(cell).byte);
        self.hides(grid, cell.center(), if withstands { depth } else { 0.0 })
    }

    /// The cells of a shape that the explosion gets to.
    pub fn exposed(&self, grid: &Grid<N>, shape: &Placed<N>) -> Grid<N> {
        let (mut exposed, mut mask) = (Grid::empty(shape.region), Default::default());
        for position in shape.chunks() {
            shape.mask(position, &mut mask);
            mask.map(|at, cells| {
                let is_exposed = |&bit: &usize| !self.hides(grid, position.cell(64 * at + bit).center(), 0.0);
                kernels::ones(cells).filter(is_exposed).map(|bit| 1 << bit).sum()
            });
            let Packed { byte, channels } = Packed::plain(1);
            exposed.change(position, |chunk| chunk.insert(mask.band(), Phase::Solid, byte, channels.sources()));
        }
        exposed
    }
}
