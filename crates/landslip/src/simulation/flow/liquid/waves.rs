//! The shallow water equations, on columns of one cell.
//!
//! Each column has a depth and a momentum, which its links pass on ([`flux`](super::flux)). Lengths are in cells and times
//! in ticks. A lighter liquid's weight is counted as part of the floor.

use super::flux::{self, Columns, Links, Reading, Readings};
use super::mouths::PipeFlow;
use super::physics::{DISCHARGE, Face, Outflow, Physics, least, most};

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

/// A column that the sea draws toward a depth.
#[derive(Clone, Copy)]
pub(super) struct Tide {
    pub column: u32,
    pub depth: f32,
    /// The share of the difference that goes in a tick. At one the column is the sea itself, and never moves.
    pub pull: f32,
}

/// Joined columns, and all that liquid comes and goes by.
#[derive(Default)]
pub(super) struct Waves {
    pub columns: Columns,
    /// Along x, and along z.
    pub links: [Links; 2],
    pub walls: Vec<Face>,
    pub outfalls: Vec<Outfall>,
    pub pipes: Vec<PipeFlow>,
    pub tides: Vec<Tide>,
}

impl Waves {
    /// Runs one tick. `readings` is room to work in.
    pub fn advance<const N: usize>(&mut self, physics: &Physics, readings: &mut Readings) {
        let mut left = 1.0;
        for _ in 0..physics.most_substeps {
            let fastest = flux::read::<N>(&self.columns, physics, readings);
            // No wave may cross more than a column in a substep.
            let substeps = (left * fastest / 0.95) as u32 + 1;
            let dt = left / substeps as f32;
            flux::pass::<N, 0>(&mut self.columns, readings, &self.links[0], physics.gravity, dt);
            flux::pass::<N, 1>(&mut self.columns, readings, &self.links[1], physics.gravity, dt);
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
        damp(&mut self.columns, physics);
    }

    /// A wall pushes back as the column's mirror image would.
    fn reflect(&mut self, readings: &Readings, dt: f32) {
        for &Face { column, axis, toward } in &self.walls {
            let Reading { depth, velocity, celerity, .. } = readings.get(column);
            let share = least(dt * (celerity + 2.0 * most(velocity[axis] * toward, 0.0)), 0.5);
            self.columns.change(column, |column| column.momentum[axis] -= share * depth * velocity[axis]);
        }
    }

    fn pour(&mut self, readings: &Readings, physics: &Physics, dt: f32) {
        for Outfall { column: number, kind, out } in &mut self.outfalls {
            let (Reading { depth, velocity, celerity, .. }, mut column) =
                (readings.get(*number), self.columns.get(*number));
            let rate = match *kind {
                OutfallKind::Weir { axis, toward, headroom } => {
                    let (speed, passing) = (velocity[axis] * toward, least(depth, headroom));
                    let celerity = celerity / (1.0 + physics.viscosity);
                    column.momentum[axis] += dt * toward * physics.gravity / 4.0 * depth * passing;
                    out.speed = most(speed, celerity);
                    passing * (speed + speed.abs() + celerity) / 2.0
                }
                OutfallKind::Drain { load } => {
                    out.speed = physics.jet_speed(depth + load);
                    DISCHARGE * out.speed
                }
            };
            let volume = least(dt * rate, most(column.depth, 0.0));
            column.draw(volume);
            out.volume += volume;
            self.columns.set(*number, column);
        }
    }

    fn follow_the_sea(&mut self, dt: f32) {
        for &Tide { column, depth, pull } in &self.tides {
            let share = if pull < 1.0 { pull * dt } else { 1.0 };
            self.columns.change(column, |column| {
                column.depth += (depth - column.depth) * share;
                column.momentum = column.momentum.map(|part| part * (1.0 - share));
            });
        }
    }
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn damp(columns: &mut Columns, physics: &Physics) {
    let physics = *physics;
    columns.change_all(|column| {
        column.depth = most(column.depth, 0.0);
        let [x, z] = column.velocity(physics.fastest);
        let kept = column.depth / (1.0 + physics.drag((x * x + z * z).sqrt(), column.depth));
        column.momentum = [x * kept, z * kept];
    });
}
