//! The flow through a full pipe.
//!
//! The liquid in each mouth speeds up by the difference between the head outside and the pressure within, which is
//! whatever keeps the pipe full. No mouth, and no throat between them, passes more than Torricelli's law allows.

use super::waves::{Column, DISCHARGE, Face, Outflow, Physics, Reading, least, most};

/// A siphon draws no faster than this, over the square root of gravity, for each cell by which its inlet is covered. It
/// would otherwise pull the surface down to the inlet, and break while the tank is still well above that.
const SUCTION: f32 = 0.3;

pub(super) struct MouthFlow {
    /// The column outside, and its side toward the pipe. With none the mouth throws a jet.
    pub face: Option<Face>,
    pub area: f32,
    /// The head there is never less than this.
    pub least_head: f32,
    /// If the mouth can feed the pipe, the level outside at which it would draw air.
    pub runs_dry_at: Option<f32>,
    /// Whether it is beyond the throat.
    pub is_past_throat: bool,
    /// Into the pipe.
    pub speed: f32,
    pub out: Outflow,
}

impl MouthFlow {
    fn head(&self, readings: &[Reading]) -> f32 {
        self.face.map_or(self.least_head, |face| most(readings[face.column as usize].level, self.least_head))
    }
}

pub(super) struct PipeFlow {
    pub mouths: Vec<MouthFlow>,
    /// The length of liquid that each mouth has to set moving.
    pub length: f32,
    pub throat: Option<f32>,
    /// The greatest head that feeds it, less the least head, in the last substep.
    pub fall: f32,
}

impl PipeFlow {
    pub fn advance(&mut self, columns: &mut [Column], readings: &[Reading], physics: &Physics, dt: f32) {
        let gain = physics.gravity * dt / self.length;
        let (mut area, mut inflow, mut lowest, mut highest) = (0.0, 0.0, f32::MAX, f32::MIN);
        let datum = self.mouths[0].head(readings);
        for mouth in &mut self.mouths {
            let head = mouth.head(readings);
            lowest = least(lowest, head);
            highest = if mouth.runs_dry_at.is_some() { most(highest, head) } else { highest };
            mouth.speed += gain * (head - datum);
            area += mouth.area;
            inflow += mouth.area * mouth.speed;
        }
        self.fall = highest - lowest;

        let mut past_throat = 0.0;
        for mouth in &mut self.mouths {
            let head = mouth.head(readings);
            let fastest_in = mouth.runs_dry_at.map_or(0.0, |dry| {
                let is_sucked = lowest < dry - 2.0 * mouth.area;
                let supply =
                    least(if is_sucked { SUCTION * physics.gravity.sqrt() } else { f32::MAX }, 0.5 / (dt * mouth.area));
                least(DISCHARGE * physics.jet_speed(head - lowest), supply * most(head - dry, 0.0))
            });
            let fastest_out = DISCHARGE * physics.jet_speed(highest - head);
            mouth.speed = least(most(mouth.speed - inflow / area, -fastest_out), fastest_in);
            past_throat += if mouth.is_past_throat { mouth.area * most(-mouth.speed, 0.0) } else { 0.0 };
        }
        let allowed = self.throat.map_or(f32::MAX, |throat| throat * DISCHARGE * physics.jet_speed(self.fall));
        if past_throat > allowed {
            for mouth in self.mouths.iter_mut().filter(|mouth| mouth.is_past_throat && mouth.speed < 0.0) {
                mouth.speed *= allowed / past_throat;
            }
        }
        self.balance();
        for mouth in &mut self.mouths {
            mouth.out.speed = least(most(-mouth.speed, 0.0) / DISCHARGE, physics.fastest);
            mouth.exchange(columns, readings, dt);
        }
    }

    /// Slows the mouths that take in, or those that give out, until the two agree.
    fn balance(&mut self) {
        let total = |sign: f32| self.mouths.iter().map(|mouth| mouth.area * most(sign * mouth.speed, 0.0)).sum::<f32>();
        let (taken, given) = (total(1.0), total(-1.0));
        for mouth in &mut self.mouths {
            if mouth.speed > 0.0 && taken > given {
                mouth.speed *= given / taken;
            } else if mouth.speed < 0.0 && given > taken {
                mouth.speed *= taken / given;
            }
        }
    }
}

impl MouthFlow {
    /// The column's side toward the pipe counts as a wall, whose push is given back for what goes through.
    fn exchange(&mut self, columns: &mut [Column], readings: &[Reading], dt: f32) {
        let volume = dt * self.area * self.speed;
        let Some(Face { column, axis, toward }) = self.face else {
            self.out.volume -= volume;
            return;
        };
        let (Reading { velocity, celerity, .. }, column) = (readings[column as usize], &mut columns[column as usize]);
        column.depth -= volume;
        if volume > 0.0 {
            column.momentum[axis] += volume * toward * (celerity + most(velocity[axis] * toward, 0.0));
            column.momentum[1 - axis] -= volume * velocity[1 - axis];
        } else {
            column.momentum[axis] += volume * toward * (celerity + self.out.speed);
        }
    }
}
