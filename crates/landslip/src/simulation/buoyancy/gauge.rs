//! How high the liquid stands around something.
//!
//! A floating thing has taken the surface's place, so the level is read beside it. From where the liquid touches it, a
//! gauge goes outward on each side, and up some columns to their tops. A column that has a piece in it says nothing, as
//! the liquid on that may be cut off from the rest. Where there are no others, the [crowd](super::crowd) is weighed.

use smallvec::SmallVec;

use super::crowd::{self, Crowd};
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y, horizontal_axes};
use crate::data::grid::{ChunkPos, Grid, Layout};
use crate::data::material::Materials;
use crate::simulation::filling::{Filling, Fillings};
use crate::simulation::momentum::Momentum;

/// How far from a feeler the columns are that are read, in 2D and in 3D. None is more than a chunk away.
const COLUMNS: [&[i32]; 2] = [&[2, 6, 11, 17, 24, 31, 38, 45, 52, 59], &[1, 4, 8, 12, 17, 22, 27]];
/// So many tops on one side are enough, in 2D and in 3D.
const ENOUGH: [usize; 2] = [5, 3];
/// A column is searched for a piece as far as the thing's bottom and top, but for no fewer and no more cells than these.
const SOUNDING: [i32; 2] = [2, 16];
/// A gauge follows a surface down a step of up to this many cells.
const DEEPEST_STEP: i32 = 3;
/// The steepest that a surface is taken to be.
const STEEPEST: f64 = 0.5;

/// The surface of one liquid, or of the heavier ones under it.
#[derive(Clone, Copy)]
pub(crate) struct Level<const N: usize> {
    pub density: f64,
    pub viscosity: f64,
    /// Its height over the center of what is in it, and how that grows along each axis.
    pub depth: f64,
    pub slope: Vector<N>,
}

/// The liquids around something.
pub(crate) struct Waters<const N: usize> {
    /// From the heaviest.
    pub levels: SmallVec<[Level<N>; 2]>,
    /// The share of what is under the level that has liquid against it, and not air, as a dam has on one side.
    pub wet_share: f64,
    pub current: Vector<N>,
    /// The height of the lightest liquid on the two sides of each horizontal axis, or minus infinity.
    pub sides: [[f64; 2]; N],
}

/// What a gauge is read for.
pub(crate) struct Gauged<'a, const N: usize> {
    pub center: Vector<N>,
    /// Those of its bottom and its top.
    pub heights: [f64; 2],
    /// Its mass over the volume of its hull.
    pub density: f64,
    /// Whether it is no part of a crowd that it touches, as the cargo of a boat is not.
    pub is_apart: &'a dyn Fn() -> bool,
}

pub(crate) struct Gauge<'a, const N: usize> {
    pub grid: &'a Grid<N>,
    pub materials: &'a Materials,
    /// Without it, all liquid is taken to be still.
    pub momentum: Option<&'a Momentum<N>>,
}

/// A point that has liquid in its cell.
#[derive(Clone, Copy)]
struct Wet<const N: usize> {
    point: Vector<N>,
    liquid: u8,
}

impl<const N: usize> Gauge<'_, N> {
    /// The liquids at some points just outside a thing.
    pub fn read(&self, feelers: impl Iterator<Item = Vector<N>>, thing: &Gauged<N>) -> Option<Waters<N>> {
        let mut cells = Fillings::of(self.grid);
        let (mut wet, mut dry) = (SmallVec::<[Wet<N>; 32]>::new(), SmallVec::<[f64; 32]>::new());
        let mut latest = None;
        let mut is_falling = |cell| {
            let (chunk, Some(momentum)) = (ChunkPos::of_cell(cell), self.momentum) else { return false };
            let known = latest.take().filter(|&(known, _)| known == chunk);
            let (_, has_fallers) =
                *latest.insert(known.unwrap_or_else(|| (chunk, !momentum.fallers(chunk).is_empty())));
            has_fallers && momentum.age_of(cell).is_some()
        };
        let mut lowest_touch = None::<IVector<N>>;
        for point in feelers {
            match cells.at(point.floor()) {
                Filling::Liquid(liquid) if !is_falling(point.floor()) => wet.push(Wet { point, liquid }),
                Filling::Liquid(_) | Filling::Air => dry.push(point[Y]),
                Filling::Piece if lowest_touch.is_none_or(|lowest| point[Y] < lowest[Y].into()) => {
                    lowest_touch = Some(point.floor());
                }
                Filling::Powder(_) | Filling::Piece | Filling::Wall => {}
            }
        }
        // In a crowd the liquid does not get into every crack. If lift came and went with that, the crowd would churn.
        let bottom = math::floor(thing.heights[0] + 0.5);
        let under = lowest_touch.and_then(|cell| crowd::liquid_under(&mut cells, cell, bottom));
        let under = under.filter(|&(cell, _)| !is_falling(cell) && !(thing.is_apart)());
        if let Some((cell, liquid)) = under {
            dry.clear();
            if wet.is_empty() {
                wet.push(Wet { point: cell.center(), liquid });
            }
        }
        let mut liquids = SmallVec::<[u8; 4]>::new();
        for run in wet.chunk_by(|a, b| a.liquid == b.liquid) {
            if !liquids.contains(&run[0].liquid) {
                liquids.push(run[0].liquid);
            }
        }
        liquids.sort_by(|&a, &b| self.materials.of(b).density.total_cmp(&self.materials.of(a).density));
        let sides = [[f64::NEG_INFINITY; 2]; N];
        let mut waters = Waters { levels: SmallVec::new(), wet_share: 1.0, current: Vector::ZERO, sides };
        for liquid in liquids {
            let top = math::floor(thing.heights[1] + 2.0);
            let mut survey =
                Survey { cells: &mut cells, materials: self.materials, liquid, bottom, top, reached: i32::MIN, sides };
            let Some((level, tops)) = survey.level(&wet, thing) else { continue };
            waters.levels.push(level);
            waters.sides = survey.sides;
            if let Some(momentum) = self.momentum.filter(|momentum| !momentum.is_empty() && !tops.is_empty()) {
                let currents = tops.iter().map(|&top| momentum.current_at(self.grid, top - IVector::UP));
                waters.current = currents.fold(Vector::ZERO, |sum, it| sum + it) / tops.len() as f64;
            }
        }
        // At the surface itself a feeler is wet or dry by chance.
        let deep = thing.center[Y] + waters.levels.last()?.depth - 1.5;
        let dry = dry.iter().filter(|&&height| height < deep).count();
        waters.wet_share = wet.len() as f64 / (wet.len() + dry) as f64;
        Some(waters)
    }
}

type Tops<const N: usize> = SmallVec<[IVector<N>; 12]>;

/// The search for the level of one liquid.
struct Survey<'s, 'a, const N: usize> {
    cells: &'s mut Fillings<'a, N>,
    materials: &'a Materials,
    liquid: u8,
    /// No column is followed past these heights.
    bottom: i32,
    top: i32,
    /// The liquid stands at least this high, under roofs and pieces.
    reached: i32,
    /// As in [`Waters`].
    sides: [[f64; 2]; N],
}

impl<const N: usize> Survey<'_, '_, N> {
    fn is_heavy_enough(&self, liquid: u8) -> bool {
        liquid == self.liquid || self.materials.of(liquid).density >= self.materials.of(self.liquid).density
    }

    /// With the level come the first cells over the columns that it was read from.
    fn level(&mut self, wet: &[Wet<N>], thing: &Gauged<N>) -> Option<(Level<N>, Tops<N>)> {
        let (mut all, mut slope, mut sum, mut sides) = (Tops::new(), Vector::ZERO, 0.0, 0.0);
        for axis in horizontal_axes::<N>() {
            let ends = [-1, 1].map(|toward| {
                let tops = self.side(wet, axis, toward);
                all.extend_from_slice(&tops);
                mean_of(tops, axis)
            });
            self.sides[axis] = ends.map(|end| end.map_or(f64::NEG_INFINITY, |(height, _)| height));
            for (height, _) in ends.into_iter().flatten() {
                (sum, sides) = (sum + height, sides + 1.0);
            }
            if let [Some((low, from)), Some((high, to))] = ends {
                // Still liquid is level only to within a cell.
                let rise = (high - low) - (high - low).clamp(-1.0, 1.0);
                slope[axis] = (rise / (to - from).max(1.0)).clamp(-STEEPEST, STEEPEST);
            }
        }
        let material = self.materials.of(self.liquid);
        let height = if sides > 0.0 {
            sum / sides
        } else {
            let own = wet.iter().filter(|wet| wet.liquid == self.liquid).map(|wet| wet.point.floor());
            let crowd = Crowd {
                liquid: self.liquid,
                share: (thing.density / material.density).min(1.0),
                bottom: self.bottom,
                top: self.top,
            };
            let weighed = crowd.level(self.cells, own.min_by_key(|cell| cell[Y])?);
            weighed.or((self.reached > i32::MIN).then_some(self.reached.into()))?
        };
        let level =
            Level { density: material.density, viscosity: material.viscosity, depth: height - thing.center[Y], slope };
        Some((level, all))
    }

    /// The tops on one side, from the feeler that is furthest out and up. If that is in a puddle, the next is tried.
    fn side(&mut self, wet: &[Wet<N>], axis: usize, toward: i32) -> Tops<N> {
        let mut limit = f64::INFINITY;
        for _ in 0..3 {
            let starts = wet.iter().filter(|wet| self.is_heavy_enough(wet.liquid));
            let ranked = starts.map(|Wet { point, .. }| (point[axis] * f64::from(toward) + point[Y] / 2.0, *point));
            let best = ranked.filter(|&(rank, _)| rank < limit).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((rank, start)) = best else { break };
            let tops = self.walk(start.floor(), Vector::along(axis, toward));
            if !tops.is_empty() {
                return tops;
            }
            limit = rank;
        }
        Tops::new()
    }

    /// Goes outward through the liquid and through pieces, as far as a shore.
    fn walk(&mut self, start: IVector<N>, way: IVector<N>) -> Tops<N> {
        let (mut tops, mut cell, mut gone) = (Tops::new(), start, 0);
        for &distance in COLUMNS[N - 2] {
            let before = gone;
            while gone < distance
                && let Some(next) = self.step(cell + way, start[Y])
            {
                let run = if way[X] == 0 { 0 } else { self.cells.run_after(next, way[X], self.liquid) };
                let run = run.min(distance - gone - 1);
                (cell, gone) = (next + way * run, gone + 1 + run);
            }
            if (gone > before || gone == 0)
                && let Some(top) = self.climb(cell, start[Y])
            {
                tops.push(top);
            }
            if gone < distance || tops.len() == ENOUGH[N - 2] || tops.first().is_some_and(|top| top[Y] >= self.top) {
                break;
            }
        }
        tops
    }

    /// The cell in or a little under `cell` by which a walk goes on.
    #[inline(always)]
    fn step(&mut self, cell: IVector<N>, start: i32) -> Option<IVector<N>> {
        for cell in (start - DEEPEST_STEP..cell[Y] + 1).rev().map(|height| cell.with(Y, height)) {
            match self.cells.at(cell) {
                Filling::Piece => return Some(cell),
                Filling::Liquid(liquid) if self.is_heavy_enough(liquid) => return Some(cell),
                Filling::Liquid(_) | Filling::Air => {}
                Filling::Powder(_) | Filling::Wall => break,
            }
        }
        None
    }

    /// The first cell over a column, if the liquid has its surface there or stands over all that matters.
    fn climb(&mut self, cell: IVector<N>, start: i32) -> Option<IVector<N>> {
        if self.cells.at(cell) == Filling::Piece {
            return None;
        }
        let depth = (cell[Y] - self.bottom).clamp(SOUNDING[0], SOUNDING[1]);
        let mut under = (1..depth + 1).map(|down| self.cells.at(cell - Vector::vertical(down)));
        if under.find(|it| !matches!(it, Filling::Liquid(_))) == Some(Filling::Piece) {
            return None;
        }
        let highest = start + Layout::<N>::EDGE - 3;
        for cell in (cell[Y]..highest).map(|height| cell.with(Y, height)) {
            match self.cells.at(cell) {
                Filling::Liquid(liquid) if self.is_heavy_enough(liquid) => {
                    self.reached = self.reached.max(cell[Y] + 1);
                    if cell[Y] + 1 >= self.top {
                        return Some(cell + IVector::UP);
                    }
                }
                Filling::Liquid(_) | Filling::Air => {
                    // Air that is caught under a piece is no surface.
                    let height = (self.top - cell[Y]).clamp(SOUNDING[0], SOUNDING[1]).min(highest - cell[Y]);
                    let mut over = (1..height + 1).map(|up| self.cells.at(cell + Vector::vertical(up)));
                    return (!over.any(|it| it == Filling::Piece)).then_some(cell);
                }
                Filling::Piece | Filling::Powder(_) | Filling::Wall => break,
            }
        }
        None
    }
}

/// The mean height of some tops, in which a splash counts for little, and their mean place along an axis.
fn mean_of<const N: usize>(mut tops: Tops<N>, axis: usize) -> Option<(f64, f64)> {
    tops.sort_unstable_by_key(|top| top[Y]);
    let median = tops.get(tops.len().saturating_sub(1) / 2)?[Y];
    let mean = |part: &dyn Fn(&IVector<N>) -> i32| {
        tops.iter().map(|top| f64::from(part(top))).sum::<f64>() / tops.len() as f64
    };
    Some((mean(&|top| top[Y].clamp(median - 1, median + 1)), mean(&|top| top[axis])))
}
