//! How high the liquid stands around something.
//!
//! A floating thing has taken the surface's place, so the level is read beside it. From where the liquid touches it, a
//! gauge goes outward on each side, and up some columns to their tops.

use smallvec::SmallVec;

use crate::base::vector::{IVector, Vector, X, Y, horizontal_axes};
use crate::data::grid::{ChunkPos, Grid, Layout};
use crate::data::material::Materials;
use crate::simulation::filling::{Filling, Fillings};
use crate::simulation::momentum::Momentum;

/// How far from a feeler the columns are that are read, in 2D and in 3D. None is more than a chunk away.
const COLUMNS: [&[i32]; 2] = [&[2, 6, 11, 17, 24, 31, 38, 45, 52, 59], &[1, 4, 8, 12, 17, 22, 27]];
/// So many tops on one side are enough, in 2D and in 3D.
const ENOUGH: [usize; 2] = [5, 3];
/// Liquid that lies on a piece is a puddle up to this depth, and says nothing of the level.
const PUDDLE: i32 = 2;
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

impl<const N: usize> Waters<N> {
    /// Without a surface in reach, the level is only known to be at least so high.
    pub fn has_surface(&self) -> bool {
        self.sides.as_flattened().iter().any(|height| height.is_finite())
    }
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
    /// The liquids at some points just outside a thing, whose middle is at `center` and whose top is at `top`.
    pub fn read(&self, feelers: impl Iterator<Item = Vector<N>>, center: Vector<N>, top: f64) -> Option<Waters<N>> {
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
        for point in feelers {
            match cells.at(point.floor()) {
                Filling::Liquid(liquid) if !is_falling(point.floor()) => wet.push(Wet { point, liquid }),
                Filling::Liquid(_) | Filling::Air => dry.push(point[Y]),
                Filling::Powder(_) | Filling::Piece | Filling::Wall => {}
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
            let top = Vector::<N>::vertical(top + 2.0).floor()[Y];
            let mut survey =
                Survey { cells: &mut cells, materials: self.materials, liquid, top, reached: i32::MIN, sides };
            let Some((level, tops)) = survey.level(&wet, center) else { continue };
            waters.levels.push(level);
            waters.sides = survey.sides;
            if let Some(momentum) = self.momentum.filter(|momentum| !momentum.is_empty() && !tops.is_empty()) {
                let currents = tops.iter().map(|&top| momentum.current_at(self.grid, top - IVector::UP));
                waters.current = currents.fold(Vector::ZERO, |sum, it| sum + it) / tops.len() as f64;
            }
        }
        // At the surface itself a feeler is wet or dry by chance.
        let deep = center[Y] + waters.levels.last()?.depth - 1.5;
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
    /// No column is followed above this height.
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
    fn level(&mut self, wet: &[Wet<N>], center: Vector<N>) -> Option<(Level<N>, Tops<N>)> {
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
        let height = if sides > 0.0 { sum / sides } else { f64::from(self.reached) };
        let material = self.materials.of(self.liquid);
        let level =
            Level { density: material.density, viscosity: material.viscosity, depth: height - center[Y], slope };
        (sides > 0.0 || self.reached > i32::MIN).then_some((level, all))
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
    fn step(&mut self, mut cell: IVector<N>, start: i32) -> Option<IVector<N>> {
        while cell[Y] >= start - DEEPEST_STEP {
            match self.cells.at(cell) {
                Filling::Piece => return Some(cell),
                Filling::Liquid(liquid) if self.is_heavy_enough(liquid) => return Some(cell),
                Filling::Liquid(_) | Filling::Air => cell[Y] -= 1,
                Filling::Powder(_) | Filling::Wall => break,
            }
        }
        None
    }

    /// The first cell over a column, if the liquid has its surface there or stands over all that matters.
    fn climb(&mut self, mut cell: IVector<N>, start: i32) -> Option<IVector<N>> {
        let mut under = (1..PUDDLE + 1).map(|down| self.cells.at(cell - Vector::vertical(down)));
        // The height from which liquid is no puddle.
        let mut deep = under.position(|it| it == Filling::Piece).map_or(cell[Y], |down| cell[Y] - down as i32 + PUDDLE);
        while cell[Y] < start + Layout::<N>::EDGE - 3 {
            match self.cells.at(cell) {
                Filling::Piece => deep = cell[Y] + 1 + PUDDLE,
                Filling::Liquid(liquid) if self.is_heavy_enough(liquid) => {
                    if cell[Y] >= deep {
                        self.reached = self.reached.max(cell[Y] + 1);
                        if cell[Y] + 1 >= self.top {
                            return Some(cell + IVector::UP);
                        }
                    }
                }
                Filling::Liquid(_) | Filling::Air => return (cell[Y] > deep).then_some(cell),
                Filling::Powder(_) | Filling::Wall => break,
            }
            cell[Y] += 1;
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
