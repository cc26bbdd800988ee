//! A terrain's floors. A level is the y of a cell, and has a floor if that cell is open and the cell below is not.

use std::ops::Range;

use super::{Column, GroundHit, GroundSurface};
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{ChunkPos, Layout, Probe, Region};
use crate::data::material::{MaterialFilter, MaterialId};
use crate::simulation::debris::PieceProbe;
use crate::terrain::Terrain;

/// A slope is read from this many columns on each side.
const SMOOTHING: i32 = 4;
/// A greater step from one column to the next is a wall or a brink, and no part of the slope.
const STEEPEST: i32 = 4;

/// The floors of some of a terrain's materials. A terrain by itself has the floors of [`MaterialFilter::FIRM`].
///
/// A cell of these materials is a floor if the cell above it is loaded and is of none of them. A piece at rest
/// counts as the cells whose centers it covers. The normal is that of a line fitted to the floors of the four
/// columns on each side.
#[derive(Clone, Copy, Debug)]
pub struct TerrainGround<'a, const N: usize> {
    terrain: &'a Terrain<N>,
    filter: MaterialFilter,
}

impl<const N: usize> Terrain<N> {
    /// The floors of these materials, but for [fixtures](crate::Form::Fixture). A character goes by its own [`blockers`](crate::character::CharacterSettings::blockers).
    pub fn ground(&self, materials: MaterialFilter) -> TerrainGround<'_, N> {
        let forms = self.materials().forms();
        TerrainGround { terrain: self, filter: materials.without_any(forms.fixtures.without(forms.platforms)) }
    }
}

impl<const N: usize> GroundSurface<N> for Terrain<N> {
    fn sample(&self, column: Column, at_y: Option<f64>) -> Option<GroundHit<N>> {
        self.ground(MaterialFilter::FIRM).sample(column, at_y)
    }

    fn sample_band(&self, column: Column, band: Range<f64>) -> Option<GroundHit<N>> {
        self.ground(MaterialFilter::FIRM).sample_band(column, band)
    }

    fn surface_terrain(&self, _: u32) -> Option<&Terrain<N>> {
        Some(self)
    }
}

impl<const N: usize> GroundSurface<N> for TerrainGround<'_, N> {
    fn sample(&self, column: Column, at_y: Option<f64>) -> Option<GroundHit<N>> {
        let y = at_y.unwrap_or(f64::INFINITY);
        if y.is_nan() {
            return None;
        }
        let mut line = self.line(column)?;
        let level = self.level_from(y);
        let below = line.first(i32::MIN..level, true);
        let furthest = below.map_or(i32::MAX, |below| level.saturating_add(level.saturating_sub(below - 1)));
        let level = match (below, line.first(level..furthest, false)) {
            (Some(below), Some(above)) if y - self.height(below) > self.height(above) - y => above,
            (below, above) => below.or(above)?,
        };
        Some(self.hit(line, level))
    }

    fn sample_band(&self, column: Column, band: Range<f64>) -> Option<GroundHit<N>> {
        if band.is_empty() {
            return None;
        }
        let mut line = self.line(column)?;
        let level = line.first(self.level_from(band.start)..self.level_from(band.end), true)?;
        Some(self.hit(line, level))
    }

    fn surface_terrain(&self, _: u32) -> Option<&Terrain<N>> {
        Some(self.terrain)
    }
}

impl<const N: usize> TerrainGround<'_, N> {
    fn line(&self, column: Column) -> Option<Line<'_, N>> {
        let point: Vector<N> = Vector::from_fn(|axis| [column.x, self.terrain.origin()[Y], column.z][axis]);
        let cell = self.terrain.world_to_cell(point).ok()?;
        let (grid, at_rest) = (self.terrain.grid(), self.terrain.state().at_rest());
        Some(Line {
            terrain: self.terrain,
            probe: Probe::new(grid, &self.filter),
            pieces: PieceProbe::new(at_rest, &self.filter),
            reach: if at_rest.has_no_pieces() { grid.reach() } else { grid.reach().union(&at_rest.reach()) },
            cell: Vector(cell),
        })
    }

    fn height(&self, level: i32) -> f64 {
        self.terrain.origin()[Y] + f64::from(level) * self.terrain.cell_size()
    }

    /// The lowest level whose height is `y` or more. Heights are compared, because a division may round.
    fn level_from(&self, y: f64) -> i32 {
        let limit = crate::base::limits::COORDINATE + 2;
        let guess = math::ceil((y - self.terrain.origin()[Y]) / self.terrain.cell_size()).clamp(-limit, limit);
        (guess - 1..=guess).find(|&level| self.height(level) >= y).unwrap_or(guess + 1)
    }

    fn hit(&self, mut line: Line<N>, level: i32) -> GroundHit<N> {
        let floor = line.at(level - 1);
        let of_piece = if line.probe.has(floor) { None } else { line.pieces.byte_at(floor) };
        let material = MaterialId::from_byte(of_piece.unwrap_or_else(|| self.terrain.grid().packed(floor).byte));
        let rises = [line.slope(level, X), if N == 2 { 0.0 } else { line.slope(level, N - 1) }];
        GroundHit::sloping(self.height(level), rises, material)
    }
}

/// One column of cells.
struct Line<'a, const N: usize> {
    terrain: &'a Terrain<N>,
    probe: Probe<'a, N>,
    pieces: PieceProbe<'a, N>,
    /// A box around the terrain's cells and the pieces.
    reach: Region<N>,
    cell: IVector<N>,
}

impl<const N: usize> Line<'_, N> {
    #[inline]
    fn at(&self, level: i32) -> IVector<N> {
        self.cell.with(Y, level)
    }

    #[inline]
    fn has(&mut self, level: i32) -> bool {
        let cell = self.at(level);
        self.probe.has(cell) || self.pieces.byte_at(cell).is_some()
    }

    /// Whether the column surely has nothing in the chunk of a level.
    #[inline]
    fn is_chunk_clear(&mut self, level: i32) -> bool {
        let chunk = ChunkPos::of_cell(self.at(level));
        let mut column = Region::of_cell(self.cell);
        (column.min[Y], column.max[Y]) = (chunk.region().min[Y], chunk.region().max[Y]);
        self.probe.view(chunk).is_none() && !self.pieces.is_near(&column)
    }

    /// The first of some levels that has a floor.
    fn first(&mut self, levels: Range<i32>, downward: bool) -> Option<i32> {
        let grid = self.terrain.grid();
        let last_in_chunk = Layout::<N>::EDGE - 1;
        // The cells that would be the floors of these levels.
        let cells =
            levels.start.saturating_sub(1).max(self.reach.min[Y])..levels.end.saturating_sub(1).min(self.reach.max[Y]);
        let (mut y, step) = if downward { (cells.end.saturating_sub(1), -1) } else { (cells.start, 1) };
        while cells.contains(&y) {
            if self.is_chunk_clear(y) {
                y = if downward { y & !last_in_chunk } else { y | last_in_chunk };
            } else if self.has(y) && !self.has(y + 1) && grid.has_loaded_cell(self.at(y + 1)) {
                return Some(y + 1);
            }
            y += step;
        }
        None
    }

    /// The rise for each cell along an axis, by least squares over the floor as far as it goes on.
    fn slope(&mut self, level: i32, axis: usize) -> f64 {
        let middle = self.cell[axis];
        let mut count = 1;
        let [mut xs, mut ys, mut xxs, mut xys] = [0; 4];
        for way in [-1, 1] {
            let mut last = level;
            for x in (1..=SMOOTHING).map(|away| away * way) {
                self.cell[axis] = middle + x;
                let Some(next) = self.follow(last) else { break };
                last = next;
                let y = last - level;
                count += 1;
                xs += x;
                ys += y;
                xxs += x * x;
                xys += x * y;
            }
        }
        self.cell[axis] = middle;
        f64::from(count * xys - xs * ys) / f64::from((count * xxs - xs * xs).max(1))
    }

    /// The floor that one would step to from a level in the column before.
    #[inline]
    fn follow(&mut self, level: i32) -> Option<i32> {
        if self.has(level) {
            (level + 1..=level + STEEPEST).find(|&y| !self.has(y))
        } else {
            (level - STEEPEST..=level).rev().find(|&y| self.has(y - 1))
        }
    }
}
