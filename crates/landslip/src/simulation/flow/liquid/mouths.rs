//! The flow through a full pipe.
//!
//! The liquid in each mouth speeds up by the difference between the head outside and the pressure within, which is
//! whatever keeps the pipe full. No mouth, and no throat between them, passes more than Torricelli's law allows,
//! unless it is under a piece and so wide that the liquid runs on through it.

use super::flux::{Columns, Reading, Readings};
use super::physics::{DISCHARGE, Face, Outflow, Physics, least, most};

/// A siphon draws no faster than this, over the square root of gravity, for each cell by which its inlet is covered. It
/// would otherwise pull the surface down to the inlet, and break while the tank is still well above that.
const SUCTION: f32 = 0.3;

pub(super) struct MouthFlow {
    /// The column outside, and its side toward the pipe. With none the mouth throws a jet.
    pub face: Option<Face>,
    /// Whether that side counts as a wall, whose push has to be given back for what goes through.
    pub is_in_a_wall: bool,
    pub area: f32,
    /// The share of √(2gh) that it passes.
    pub discharge: f32,
    /// The head there is never less than this.
    pub least_head: f32,
    /// If the mouth can feed the pipe, the level outside at which it would draw air.
    pub runs_dry_at: Option<f32>,
    /// Whether it is beyond the throat.
    pub is_past_throat: bool,
    /// Into the pipe.
    pub speed: f32,
    /// The least and the greatest speed that it may have in this substep.
    pub limits: [f32; 2],
    pub out: Outflow,
}

impl MouthFlow {
    fn limited(&self, held_back: f32) -> f32 {
        least(most(self.speed - held_back, self.limits[0]), self.limits[1])
    }

    /// The share of its area that its jet has.
    fn contraction(&self) -> f32 {
        least(self.discharge, 1.0)
    }

    /// Whether it is under a piece, and so wide that the liquid runs on through it.
    fn is_wide(&self) -> bool {
        self.discharge > 1.0
    }

    /// The speed that it may keep with no head to drive it. A hole keeps none, and a river under a raft nearly all.
    fn coasting(&self, time_over_length: f32) -> f32 {
        let loss = time_over_length * self.speed.abs() / (2.0 * self.discharge * self.discharge);
        if self.is_wide() { self.speed / (1.0 + loss) } else { 0.0 }
    }

    fn head(&self, readings: &Readings) -> f32 {
        self.face.map_or(self.least_head, |face| most(readings.get(face.column).level, self.least_head))
    }
}

pub(super) struct PipeFlow {
    pub mouths: Vec<MouthFlow>,
    /// The length of liquid that each mouth has to set moving.
    pub length: f32,
    /// Its least cross-section, times the share of √(2gh) that passes there.
    pub throat: Option<f32>,
    /// The greatest head that feeds it, less the least head, in the last substep.
    pub fall: f32,
}

impl PipeFlow {
    pub fn advance(&mut self, columns: &mut Columns, readings: &Readings, physics: &Physics, dt: f32) {
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for mouth in &self.mouths {
            let head = mouth.head(readings);
            lowest = least(lowest, head);
            highest = if mouth.runs_dry_at.is_some() { most(highest, head) } else { highest };
        }
        self.fall = highest - lowest;
        let mut coasting_past_throat = 0.0;
        for mouth in &mut self.mouths {
            let coasting = mouth.coasting(dt / self.length);
            coasting_past_throat += if mouth.is_past_throat { mouth.area * most(-coasting, 0.0) } else { 0.0 };
            let head = least(mouth.head(readings), highest);
            let fastest_in = mouth.runs_dry_at.map_or(0.0, |dry| {
                let suction = if lowest < dry - 2.0 * mouth.area { SUCTION * physics.gravity.sqrt() } else { f32::MAX };
                let cover = most(head - dry, 0.0) + mouth.area * (1.0 - DISCHARGE / mouth.discharge);
                let supply = least(suction, 0.5 / (dt * mouth.area)) * cover;
                least(most(mouth.discharge * physics.jet_speed(head - lowest), coasting), supply)
            });
            mouth.limits = [least(-mouth.discharge * physics.jet_speed(highest - head), coasting), fastest_in];
            if mouth.is_wide() {
                // Without the river's own drag, its slope would drive a jet under a raft.
                mouth.speed /= 1.0 + dt * physics.drag(mouth.speed.abs(), mouth.area);
            }
            mouth.speed += physics.gravity * dt / self.length * (head - lowest);
        }
        let held_back = self.back_pressure();
        let mut past_throat = 0.0;
        for mouth in &mut self.mouths {
            mouth.speed = mouth.limited(held_back);
            past_throat += if mouth.is_past_throat { mouth.area * most(-mouth.speed, 0.0) } else { 0.0 };
        }
        let allowed =
            self.throat.map_or(f32::MAX, |throat| most(throat * physics.jet_speed(self.fall), coasting_past_throat));
        if past_throat > allowed {
            for mouth in self.mouths.iter_mut().filter(|mouth| mouth.is_past_throat && mouth.speed < 0.0) {
                mouth.speed *= allowed / past_throat;
            }
        }
        self.balance();
        for mouth in &mut self.mouths {
            mouth.out.speed = least(most(-mouth.speed, 0.0) / mouth.contraction(), physics.fastest);
            mouth.exchange(columns, readings, dt);
        }
    }

    /// The speed that the pressure within takes from each mouth, so that about as much goes out as comes in.
    fn back_pressure(&self) -> f32 {
        let area: f32 = self.mouths.iter().map(|mouth| mouth.area).sum();
        let mut held_back = self.mouths.iter().map(|mouth| mouth.area * mouth.speed).sum::<f32>() / area;
        // A mouth that is at a limit does not answer to the pressure, so the others have to make up for it.
        for _ in 0..2 {
            let (mut inflow, mut free_area) = (0.0, 0.0);
            for mouth in &self.mouths {
                inflow += mouth.area * mouth.limited(held_back);
                free_area += if mouth.limited(held_back) == mouth.speed - held_back { mouth.area } else { 0.0 };
            }
            held_back += inflow / if free_area > 0.0 { free_area } else { area };
        }
        held_back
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
    fn exchange(&mut self, columns: &mut Columns, readings: &Readings, dt: f32) {
        let volume = dt * self.area * self.speed;
        let Some(Face { column: number, axis, toward }) = self.face else {
            self.out.volume -= volume;
            return;
        };
        let (Reading { depth, velocity, celerity, .. }, mut column) = (readings.get(number), columns.get(number));
        column.depth -= volume;
        let wall = if self.is_in_a_wall { celerity } else { 0.0 };
        if volume > 0.0 {
            let carried = if self.is_in_a_wall { most(velocity[axis] * toward, 0.0) } else { -velocity[axis] * toward };
            column.momentum[axis] += volume * toward * (wall + carried);
            column.momentum[1 - axis] -= volume * velocity[1 - axis];
        } else {
            // A jet that fills the column's whole depth is no narrower than the mouth, and so no faster.
            let filled = least(self.area / most(depth, 1.0), 1.0);
            column.momentum[axis] +=
                volume * toward * (wall + self.out.speed * (1.0 - (1.0 - self.contraction()) * filled));
        }
        columns.set(number, column);
    }
}
