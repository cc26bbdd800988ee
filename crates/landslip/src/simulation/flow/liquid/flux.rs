//! What passes between columns, worked out for eight at a time.
//!
//! Each link passes depth and momentum by Rusanov's flux. Depths are measured from the higher of the two floors (Audusse
//! and others 2004), so a lake on rough ground stays still.

use super::physics::{DISCHARGE, Physics, least, most};
use crate::base::math;
use crate::simulation::momentum::Flat;

pub(super) const LANES: usize = 8;
type Lanes = [f32; LANES];

/// A column that is shallower has less than its momentum's worth of speed, or a film would go at any speed at all.
const FILM: f32 = 0.1;
/// In a side view a bore would be an upright wall. Where liquid runs into slower liquid, this many times the difference
/// is added to the speed of a signal, up to the second figure times that speed. It spreads the bore into a slope.
const BREAKING: [f32; 2] = [80.0, 4.0];

#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    pub floor: f32,
    pub depth: f32,
    pub momentum: Flat,
}

impl Column {
    #[inline(always)]
    pub fn velocity(&self, fastest: f32) -> Flat {
        let per_depth = 1.0 / most(self.depth, FILM);
        math::each(|axis| least(most(self.momentum[axis] * per_depth, -fastest), fastest))
    }

    /// Takes some liquid out, with its share of the momentum.
    pub fn draw(&mut self, volume: f32) {
        let left = most(self.depth - volume, 0.0);
        self.momentum = self.momentum.map(|part| part * left / most(self.depth, FILM));
        self.depth = left;
    }
}

/// A list of columns. Each array ends with some empty ones, so that eight can be read from any place.
#[derive(Default)]
pub(super) struct Columns {
    len: usize,
    floor: Vec<f32>,
    depth: Vec<f32>,
    momentum: [Vec<f32>; 2],
}

impl Columns {
    pub fn empty(len: usize) -> Self {
        let blank = || vec![0.0; len + LANES];
        Self { len, floor: blank(), depth: blank(), momentum: [blank(), blank()] }
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> Column {
        let at = number as usize;
        Column { floor: self.floor[at], depth: self.depth[at], momentum: [self.momentum[0][at], self.momentum[1][at]] }
    }

    #[inline(always)]
    pub fn set(&mut self, number: u32, Column { floor, depth, momentum: [x, z] }: Column) {
        let at = number as usize;
        (self.floor[at], self.depth[at], self.momentum[0][at], self.momentum[1][at]) = (floor, depth, x, z);
    }

    /// Sets the columns from the one with the number `first` on.
    #[inline(always)]
    pub fn set_from(&mut self, first: usize, columns: impl Iterator<Item = Column>) {
        let [x, z] = self.momentum.each_mut().map(|part| &mut part[first..]);
        let all = self.floor[first..].iter_mut().zip(&mut self.depth[first..]).zip(x).zip(z);
        for ((((floor, depth), x), z), column) in all.zip(columns) {
            (*floor, *depth, *x, *z) = (column.floor, column.depth, column.momentum[0], column.momentum[1]);
        }
    }

    #[inline(always)]
    pub fn change(&mut self, number: u32, change: impl FnOnce(&mut Column)) {
        let mut column = self.get(number);
        change(&mut column);
        self.set(number, column);
    }

    #[inline(always)]
    pub fn change_all(&mut self, change: impl Fn(&mut Column)) {
        let [x, z] = &mut self.momentum;
        for ((depth, x), z) in self.depth.iter_mut().zip(x).zip(z) {
            let mut column = Column { floor: 0.0, depth: *depth, momentum: [*x, *z] };
            change(&mut column);
            (*depth, *x, *z) = (column.depth, column.momentum[0], column.momentum[1]);
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Column> {
        let all = self.floor[..self.len].iter().zip(&self.depth).zip(&self.momentum[0]).zip(&self.momentum[1]);
        all.map(|(((&floor, &depth), &x), &z)| Column { floor, depth, momentum: [x, z] })
    }
}

/// A column as a substep starts.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub depth: f32,
    pub level: f32,
    pub velocity: Flat,
    /// The speed of a wave on it.
    pub celerity: f32,
}

#[derive(Default)]
pub(super) struct Readings {
    depth: Vec<f32>,
    level: Vec<f32>,
    velocity: [Vec<f32>; 2],
    celerity: Vec<f32>,
}

impl Readings {
    #[inline(always)]
    pub fn get(&self, number: u32) -> Reading {
        let at = number as usize;
        let velocity = [self.velocity[0][at], self.velocity[1][at]];
        Reading { depth: self.depth[at], level: self.level[at], velocity, celerity: self.celerity[at] }
    }
}

/// Up to eight links, from the columns that follow `a` to those that follow `b`.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub a: u32,
    pub b: u32,
    pub len: u32,
    /// For each link, the greatest depth that passes whole. It is zero where there is no link.
    pub headrooms: Lanes,
}

/// The links along one axis.
#[derive(Default)]
pub(super) struct Links(pub Vec<Run>);

impl Links {
    /// Links a column to the next.
    #[inline(always)]
    pub fn push(&mut self, a: u32, b: u32, headroom: f32) {
        match self.0.last_mut() {
            Some(run) if (run.a + run.len, run.b + run.len) == (a, b) && (run.len as usize) < LANES => {
                run.headrooms[run.len as usize] = headroom;
                run.len += 1;
            }
            _ => {
                self.0.push(Run { a, b, len: 1, headrooms: math::each(|lane| if lane == 0 { headroom } else { 0.0 }) })
            }
        }
    }
}

/// The headroom of an opening this high. Under deeper liquid it passes what a hole would.
#[inline(always)]
pub(super) fn headroom(opening: f32) -> f32 {
    opening * (2.0 * DISCHARGE * std::f32::consts::SQRT_2)
}

#[inline(always)]
fn lanes(all: &[f32], first: usize) -> Lanes {
    *all[first..].first_chunk().expect("the list is padded")
}

#[inline(always)]
fn lanes_mut(all: &mut [f32], first: usize) -> &mut Lanes {
    all[first..].first_chunk_mut().expect("the list is padded")
}

/// Takes the readings, and returns the fastest that a signal crosses any column, along all axes together.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
pub(super) fn read<const N: usize>(columns: &Columns, physics: &Physics, readings: &mut Readings) -> f32 {
    let Readings { depth: depths, level: levels, velocity: [xs, zs], celerity: celerities } = readings;
    for all in [&mut *depths, levels, xs, zs, celerities] {
        // Past the last column a reading has to be finite, and may be anything else.
        all.resize(all.len().max(columns.len + LANES), 0.0);
    }
    let mut fastest = [0.0; LANES];
    for first in (0..columns.len).step_by(LANES) {
        let [floor, depth, x, z] =
            [&columns.floor, &columns.depth, &columns.momentum[0], &columns.momentum[1]].map(|it| lanes(it, first));
        let depth: Lanes = math::each(|lane| most(depth[lane], 0.0));
        let per_depth: Lanes = math::each(|lane| 1.0 / most(depth[lane], FILM));
        let speed = |momentum: Lanes| -> Lanes {
            math::each(|lane| least(most(momentum[lane] * per_depth[lane], -physics.fastest), physics.fastest))
        };
        let (x, z) = (speed(x), speed(z));
        let celerity: Lanes = math::each(|lane| (physics.gravity * depth[lane]).sqrt());
        fastest =
            math::each(|lane| most(x[lane].abs() + z[lane].abs() + (N - 1) as f32 * celerity[lane], fastest[lane]));
        *lanes_mut(levels, first) = math::each(|lane| floor[lane] + depth[lane]);
        *lanes_mut(depths, first) = depth;
        *lanes_mut(xs, first) = x;
        *lanes_mut(zs, first) = z;
        *lanes_mut(celerities, first) = celerity;
    }
    fastest.into_iter().fold(0.0, most) * if N == 2 { 1.0 + BREAKING[1] } else { 1.0 }
}

/// Passes liquid and momentum through the links along one axis.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
pub(super) fn pass<const N: usize, const AXIS: usize>(
    columns: &mut Columns,
    readings: &Readings,
    links: &Links,
    gravity: f32,
    dt: f32,
) {
    for &Run { a, b, headrooms, .. } in &links.0 {
        let (a, b) = (a as usize, b as usize);
        let both = |all: &[f32]| [lanes(all, a), lanes(all, b)];
        let (floors, levels, celerities) = (both(&columns.floor), both(&readings.level), both(&readings.celerity));
        let (speeds, drifts) = (both(&readings.velocity[AXIS]), both(&readings.velocity[1 - AXIS]));
        let [mut volume, mut along, mut across, mut pressure] = [[0.0; LANES]; 4];
        for lane in 0..LANES {
            let sill = most(floors[0][lane], floors[1][lane]);
            let (depth_a, depth_b) = (most(levels[0][lane] - sill, 0.0), most(levels[1][lane] - sill, 0.0));
            let (speed_a, speed_b) = (speeds[0][lane], speeds[1][lane]);
            let (deepest, headroom) = (most(most(depth_a, depth_b), f32::MIN_POSITIVE), headrooms[lane]);
            let mut signal = most(speed_a.abs() + celerities[0][lane], speed_b.abs() + celerities[1][lane]);
            if N == 2 {
                let breaking = least(BREAKING[0] * most(speed_a - speed_b, 0.0), BREAKING[1] * signal);
                signal += if deepest <= headroom { breaking } else { 0.0 };
            }
            let half = dt / 2.0 * least(headroom, deepest) / deepest;
            let (forward, backward) = (half * depth_a * (signal + speed_a), half * depth_b * (signal - speed_b));
            volume[lane] = forward - backward;
            along[lane] = forward * speed_a - backward * speed_b;
            across[lane] = forward * drifts[0][lane] - backward * drifts[1][lane];
            pressure[lane] = half * gravity / 2.0 * (depth_a + depth_b) * (depth_a - depth_b);
        }
        for (first, sign) in [(a, -1.0), (b, 1.0)] {
            add(&mut columns.depth, first, |lane| sign * volume[lane]);
            add(&mut columns.momentum[AXIS], first, |lane| sign * along[lane] + pressure[lane]);
            if N == 3 {
                add(&mut columns.momentum[1 - AXIS], first, |lane| sign * across[lane]);
            }
        }
    }
}

#[inline(always)]
fn add(all: &mut [f32], first: usize, change: impl Fn(usize) -> f32) {
    let own = lanes_mut(all, first);
    *own = math::each(|lane| own[lane] + change(lane));
}
