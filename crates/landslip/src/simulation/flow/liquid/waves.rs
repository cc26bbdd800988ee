//! The shallow water equations, on columns of one cell.
//!
//! Each column has a depth and a momentum, and each link passes both by Rusanov's flux. Depths are measured from the
//! higher of the two floors (Audusse and others 2004), so a lake on rough ground stays still. Lengths are in cells and
//! times in ticks. A lighter liquid's weight is counted as part of the floor.

use super::mouths::PipeFlow;
use crate::simulation::momentum::Flat;

/// The share of √(2gh) at which liquid passes the whole area of a sharp hole.
pub(super) const DISCHARGE: f32 = 0.6;
/// The share of its speed that water loses in a second, which brings a pool to rest in about half a minute.
const DAMPING: f32 = 0.3;
/// The drag of the bed, as a share of the speed squared over the depth.
const BED_DRAG: f32 = 0.012;
/// What viscosity adds to the damping: by its square, and by itself over the depth.
const THICK_DAMPING: [f32; 2] = [0.6, 30.0];
/// In a side view a bore would be an upright wall. Where liquid runs into slower liquid, this many times the difference
/// is added to the speed of a signal, up to the second figure times that speed. It spreads the bore into a slope.
const BREAKING: [f32; 2] = [80.0, 4.0];
/// A column that is shallower has less than its momentum's worth of speed, or a film would go at any speed at all.
const FILM: f32 = 0.1;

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
        self.momentum.map(|part| least(most(part * per_depth, -fastest), fastest))
    }

    /// Takes some liquid out, with its share of the momentum.
    #[inline]
    fn draw(&mut self, volume: f32) {
        let left = most(self.depth - volume, 0.0);
        self.momentum = self.momentum.map(|part| part * left / most(self.depth, FILM));
        self.depth = left;
    }
}

/// A column as a substep starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub floor: f32,
    pub level: f32,
    pub velocity: Flat,
    /// The speed of a wave on it.
    pub celerity: f32,
}

/// Two columns, of which `b` is the next along some axis.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub a: u32,
    pub b: u32,
    /// The greatest depth that passes whole. An opening that is lower than the liquid passes what a hole would.
    pub headroom: f32,
}

impl Link {
    pub fn headroom_of(opening: i32) -> f32 {
        opening as f32 * (2.0 * DISCHARGE * std::f32::consts::SQRT_2)
    }
}

/// One side of a column.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub column: u32,
    pub axis: usize,
    pub toward: f32,
}

/// A place where liquid leaves for the air.
#[derive(Clone, Copy)]
pub(super) struct Outfall {
    pub column: u32,
    pub kind: OutfallKind,
    pub out: Outflow,
}

#[derive(Clone, Copy)]
pub(super) enum OutfallKind {
    /// Over an edge.
    Weir { axis: usize, toward: f32, headroom: f32 },
    /// Down through a hole, under this much of a lighter liquid too.
    Drain { load: f32 },
}

/// What has left by some face in this step, and how fast.
#[derive(Clone, Copy, Default)]
pub(super) struct Outflow {
    pub volume: f32,
    pub speed: f32,
}

/// A column that the sea draws toward a depth.
#[derive(Clone, Copy)]
pub(super) struct Tide {
    pub column: u32,
    pub depth: f32,
    /// The share of the difference that goes in a tick. At one the column is the sea itself, and never moves.
    pub pull: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Physics {
    pub gravity: f32,
    pub fastest: f32,
    pub viscosity: f32,
    pub tick_length: f32,
    /// With more to do than this, the waves run in slow motion.
    pub most_substeps: u32,
}

impl Physics {
    /// The speed of a jet under a head.
    #[inline]
    pub fn jet_speed(&self, head: f32) -> f32 {
        least((2.0 * self.gravity * most(head, 0.0) / (1.0 + self.viscosity)).sqrt(), self.fastest)
    }
}

/// Joined columns, and all that liquid comes and goes by.
#[derive(Default)]
pub(super) struct Waves {
    pub columns: Vec<Column>,
    /// Along x, and along z.
    pub links: [Vec<Link>; 2],
    pub walls: Vec<Face>,
    pub outfalls: Vec<Outfall>,
    pub pipes: Vec<PipeFlow>,
    pub tides: Vec<Tide>,
}

impl Waves {
    /// Runs one tick. `readings` is room to work in.
    pub fn advance<const N: usize>(&mut self, physics: &Physics, readings: &mut Vec<Reading>) {
        let mut left = 1.0;
        for _ in 0..physics.most_substeps {
            let fastest = read::<N>(&self.columns, physics, readings) * if N == 2 { 1.0 + BREAKING[1] } else { 1.0 };
            // No wave may cross more than a column in a substep.
            let substeps = (left * fastest / 0.95) as u32 + 1;
            let dt = left / substeps as f32;
            pass::<N, 0>(&mut self.columns, readings, &self.links[0], physics.gravity, dt);
            pass::<N, 1>(&mut self.columns, readings, &self.links[1], physics.gravity, dt);
            self.reflect(readings, dt);
            self.pour(readings, physics, dt);
            for pipe in &mut self.pipes {
                pipe.advance(&mut self.columns, readings, physics, dt);
            }
            self.follow_the_sea(dt);
            left -= dt;
            if substeps == 1 {
                break;
            }
        }
        self.damp(physics);
    }

    /// A wall pushes back as the column's mirror image would.
    fn reflect(&mut self, readings: &[Reading], dt: f32) {
        for &Face { column, axis, toward } in &self.walls {
            let Reading { floor, level, velocity, celerity } = readings[column as usize];
            let share = least(dt * (celerity + 2.0 * most(velocity[axis] * toward, 0.0)), 0.5);
            self.columns[column as usize].momentum[axis] -= share * (level - floor) * velocity[axis];
        }
    }

    fn pour(&mut self, readings: &[Reading], physics: &Physics, dt: f32) {
        for Outfall { column, kind, out } in &mut self.outfalls {
            let (Reading { floor, level, velocity, celerity }, column) =
                (readings[*column as usize], &mut self.columns[*column as usize]);
            let depth = level - floor;
            let rate = match *kind {
                OutfallKind::Weir { axis, toward, headroom } => {
                    let (speed, passing) = (velocity[axis] * toward, least(depth, headroom));
                    column.momentum[axis] += dt * toward * physics.gravity / 4.0 * depth * passing;
                    out.speed = most(speed, celerity / (1.0 + physics.viscosity));
                    passing * (speed + speed.abs() + celerity / (1.0 + physics.viscosity)) / 2.0
                }
                OutfallKind::Drain { load } => {
                    out.speed = physics.jet_speed(depth + load);
                    DISCHARGE * out.speed
                }
            };
            let volume = least(dt * rate, most(column.depth, 0.0));
            column.draw(volume);
            out.volume += volume;
        }
    }

    fn follow_the_sea(&mut self, dt: f32) {
        for &Tide { column, depth, pull } in &self.tides {
            let column = &mut self.columns[column as usize];
            let share = if pull < 1.0 { pull * dt } else { 1.0 };
            column.depth += (depth - column.depth) * share;
            column.momentum = column.momentum.map(|part| part * (1.0 - share));
        }
    }

    fn damp(&mut self, physics: &Physics) {
        let Physics { viscosity, tick_length, fastest, .. } = *physics;
        let steady = tick_length * (DAMPING + THICK_DAMPING[0] * viscosity * viscosity);
        let by_depth = tick_length * THICK_DAMPING[1] * viscosity;
        for column in &mut self.columns {
            column.depth = most(column.depth, 0.0);
            let [x, z] = column.velocity(fastest);
            let drag = steady + (by_depth + BED_DRAG * (x * x + z * z).sqrt()) / most(column.depth, 1.0);
            let kept = column.depth / (1.0 + drag);
            column.momentum = [x * kept, z * kept];
        }
    }
}

/// Takes the readings, and returns the fastest that a wave crosses any column, along all axes together.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn read<const N: usize>(columns: &[Column], physics: &Physics, readings: &mut Vec<Reading>) -> f32 {
    let mut fastest = 0.0;
    readings.resize(columns.len(), Reading::default());
    for (reading, column) in readings.iter_mut().zip(columns) {
        let depth = most(column.depth, 0.0);
        let (velocity, celerity) = (column.velocity(physics.fastest), (physics.gravity * depth).sqrt());
        fastest = most(velocity[0].abs() + velocity[1].abs() + (N - 1) as f32 * celerity, fastest);
        *reading = Reading { floor: column.floor, level: column.floor + depth, velocity, celerity };
    }
    fastest
}

/// Passes liquid and momentum through the links along one axis.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn pass<const N: usize, const AXIS: usize>(
    columns: &mut [Column],
    readings: &[Reading],
    links: &[Link],
    gravity: f32,
    dt: f32,
) {
    let readings = &readings[..columns.len()];
    for &Link { a, b, headroom } in links {
        let (first, second) = (&readings[a as usize], &readings[b as usize]);
        let sill = most(first.floor, second.floor);
        let (depth_a, depth_b) = (most(first.level - sill, 0.0), most(second.level - sill, 0.0));
        let (speed_a, speed_b) = (first.velocity[AXIS], second.velocity[AXIS]);
        let mut signal = most(speed_a.abs() + first.celerity, speed_b.abs() + second.celerity);
        if N == 2 && most(depth_a, depth_b) <= headroom {
            signal += least(BREAKING[0] * most(speed_a - speed_b, 0.0), BREAKING[1] * signal);
        }
        let deepest = most(depth_a, depth_b);
        let half = if deepest > headroom { dt / 2.0 * headroom / deepest } else { dt / 2.0 };
        let (forward, backward) = (half * depth_a * (signal + speed_a), half * depth_b * (signal - speed_b));
        let carried = [0, 1].map(|axis| forward * first.velocity[axis] - backward * second.velocity[axis]);
        let pressure = half * gravity / 2.0 * (depth_a + depth_b) * (depth_a - depth_b);
        for (column, sign) in [(a, -1.0), (b, 1.0)] {
            let column = &mut columns[column as usize];
            column.depth += sign * (forward - backward);
            column.momentum[AXIS] += sign * carried[AXIS] + pressure;
            column.momentum[1 - AXIS] += sign * carried[1 - AXIS];
        }
    }
}

/// A comparison is one instruction, and gives the same zero on every platform, which `f32::max` does not.
#[inline(always)]
pub(super) fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
