//! A piece as a liquid meets it: its cells, with the hollows that can keep a liquid out or in.

use super::sampling;
use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::{CellSet, Frame, Grid, Raster, Spread, kernels, sides};
use crate::data::material::MaterialFilter;

/// No hollows are looked for in a box of more cells than this, whose bits would take too much memory.
const LARGEST_BOX: u64 = 1 << 28;
/// The fewest and the most feelers on each side.
const FEELERS: [usize; 2] = [3, 64];

/// All is in the piece's grid.
#[derive(Debug)]
pub(crate) struct Hull<const N: usize> {
    /// The cells of air that have the piece on every side but one, as in a cup, or on every side.
    hollows: Option<Raster<N>>,
    /// Those of them that no way leads out of.
    cavities: Option<Raster<N>>,
    /// Its cells and its hollows, each run by its first cell and its length.
    runs: Vec<(IVector<N>, i32)>,
    /// The number of those, and the mean of their centers.
    pub volume: f64,
    pub center: Vector<N>,
    /// The mean of its cross sections across each axis.
    pub sections: Vector<N>,
    /// They are spread over all its sides.
    pub feelers: Vec<Feeler<N>>,
}

/// The center of a cell that lies against a hull from outside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Feeler<const N: usize> {
    pub point: Vector<N>,
    /// The outward normal, times the area that it stands for.
    pub face: Vector<N>,
}

/// The part of a hull that is under a plane.
#[derive(Default)]
pub(crate) struct Draft<const N: usize> {
    pub volume: f64,
    /// The sum of its cells' offsets from the hull's center.
    pub moment: Vector<N>,
    /// By how much the volume grows as the plane rises by a cell.
    pub waterplane: f64,
}

impl<const N: usize> Hull<N> {
    pub fn of(grid: &Grid<N>) -> Self {
        let [hollows, cavities] = hollows_and_cavities(grid).map(|cells| cells.filter(|it| !it.is_empty()));
        let mut runs = Vec::new();
        grid.each_run(&grid.region(), &MaterialFilter::SOLID, |first, length| runs.push((first, length)));
        for (first, bits) in hollows.iter().flat_map(Raster::rows) {
            runs.extend(kernels::runs(bits).map(|run| (first + Vector::along(X, run.start as i32), run.len() as i32)));
        }
        let corner = Vector(grid.region().min);
        let (mut volume, mut sum) = (0.0, Vector::ZERO);
        for &(first, length) in &runs {
            let length = f64::from(length);
            volume += length;
            sum += ((first - corner).center() + Vector::along(X, (length - 1.0) / 2.0)) * length;
        }
        let sections = Vector(grid.region().size()).map(|side| volume / f64::from(side));
        let center = corner.as_f64() + sum / volume;
        let mut hull = Self { hollows, cavities, runs, volume, center, sections, feelers: Vec::new() };
        hull.feelers = hull.find_feelers(grid);
        hull
    }

    /// From cells that are spread evenly through the hull, goes straight out by each side.
    fn find_feelers(&self, grid: &Grid<N>) -> Vec<Feeler<N>> {
        let mut feelers = Vec::new();
        for (axis, toward) in sides::<N>() {
            let count = ((self.sections[axis] / [5.0, 16.0][N - 2]) as usize).clamp(FEELERS[0], FEELERS[1]);
            let (mut runs, mut passed) = (self.runs.iter().peekable(), 0.0);
            for number in 0..count {
                let wanted = (number as f64 + 0.5) / count as f64 * self.volume;
                while let Some((_, length)) = runs.next_if(|(_, length)| passed + f64::from(*length) <= wanted) {
                    passed += f64::from(*length);
                }
                let Some(&&(first, length)) = runs.peek() else { break };
                // Steps of the golden ratio cover a length evenly, however many there are.
                let along = (0.5 + number as f64 * 0.618_033_988_749_895).fract() * f64::from(length);
                let mut cell = first + Vector::along(X, along as i32);
                while grid.phase_at(cell).is_some() || self.is_hollow(cell) {
                    cell[axis] += toward;
                }
                let face = Vector::along(axis, f64::from(toward) * self.sections[axis] / count as f64);
                feelers.push(Feeler { point: cell.center(), face });
            }
        }
        feelers
    }

    #[inline]
    pub fn is_hollow(&self, home: IVector<N>) -> bool {
        self.hollows.as_ref().is_some_and(|hollows| hollows.has(home))
    }

    pub fn has_hollows(&self) -> bool {
        self.hollows.is_some()
    }

    pub fn has_cavities(&self) -> bool {
        self.cavities.is_some()
    }

    #[inline]
    pub fn is_cavity(&self, home: IVector<N>) -> bool {
        self.cavities.as_ref().is_some_and(|cavities| cavities.has(home))
    }

    /// The terrain's cells whose centers are in its hollows.
    pub fn hollows_in_terrain(&self, frame: &Frame<N>) -> CellSet<N> {
        let mut cells = CellSet::default();
        if let Some(hollows) = &self.hollows {
            let region = hollows.region();
            let bits = |cell: IVector<N>, count| {
                let has = |x| hollows.has(Vector(region.min) + cell + Vector::along(0, x));
                (0..count).fold(0, |bits, x| bits | u64::from(has(x)) << x)
            };
            sampling::sample(&region, frame, bits, &mut cells);
        }
        cells
    }

    /// The part under a plane that is `depth` over its center. `up` is how the height grows along each axis.
    ///
    /// A cell goes under smoothly, over a cell of height, so a floating piece feels no steps.
    pub fn draft(&self, up: Vector<N>, depth: f64) -> Draft<N> {
        let mut draft = Draft::default();
        for &(first, length) in &self.runs {
            let (start, length) = (first.center() - Vector::along(X, 0.5) - self.center, f64::from(length));
            let (at_start, gain) = (depth + 0.5 - up.dot(start), -up[X]);
            if at_start.max(at_start + gain * length) <= 0.0 {
                continue;
            }
            if at_start.min(at_start + gain * length) >= 1.0 {
                draft.volume += length;
                draft.moment += (start + Vector::along(X, length / 2.0)) * length;
                continue;
            }
            let share = |along: f64| (at_start + gain * along).clamp(0.0, 1.0);
            // The share that is under is level up to the first knee, then a ramp, and then level again.
            let knee = |share: f64| ((share - at_start) / gain).clamp(0.0, length);
            let [low, high] = if gain.abs() < 1e-9 { [0.0, length] } else { [knee(0.0), knee(1.0)] };
            let [low, high] = [low.min(high), low.max(high)];
            for (from, to) in [(0.0, low), (low, high), (high, length)].into_iter().filter(|(from, to)| from < to) {
                let (a, b, width) = (share(from), share(to), to - from);
                let volume = width * (a + b) / 2.0;
                draft.volume += volume;
                draft.moment += start * volume;
                draft.moment[X] += from * volume + width * width * (a + 2.0 * b) / 6.0;
            }
            if share((low + high) / 2.0) < 1.0 {
                draft.waterplane += high - low;
            }
        }
        draft
    }
}

fn hollows_and_cavities<const N: usize>(grid: &Grid<N>) -> [Option<Raster<N>>; 2] {
    let region = grid.region();
    if region.cell_count() > LARGEST_BOX || region.cell_count() == grid.cell_count() {
        return [None, None];
    }
    let mut solid = Raster::new(region);
    for (position, chunk) in grid.chunks_in(&region) {
        solid.add(position, chunk.solid());
    }
    let mut shut = solid.blank();
    shut.add_box(&region);
    let (air, mut nearly_shut) = (shut.clone().without(&solid), shut.clone());
    for (axis, toward) in sides::<N>() {
        let shadow = solid.shadow(axis, toward);
        nearly_shut = nearly_shut.and(&shadow).or(&shut);
        shut = shut.and(&shadow);
    }
    let outside = air.flooded_from(&air.clone().without(&shut), Spread::AllWays);
    [Some(nearly_shut.and(&air)), Some(air.without(&outside))]
}
