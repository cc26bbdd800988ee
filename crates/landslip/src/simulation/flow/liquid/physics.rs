//! The quantities that waves, pipes and jets share. Lengths are in cells and times in ticks.

/// The share of √(2gh) at which liquid passes the whole area of a sharp hole.
pub(super) const DISCHARGE: f32 = 0.6;
/// The share of its speed that water loses in a second, which brings a pool to rest in about half a minute.
const DAMPING: f32 = 0.3;
/// The drag of the bed, as a share of the speed squared over the depth.
const BED_DRAG: f32 = 0.012;
/// What viscosity adds to the damping: by its square, and by itself over the depth.
const THICK_DAMPING: [f32; 2] = [0.6, 30.0];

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
    /// The share of its speed that a stream loses in a tick.
    #[inline]
    pub fn drag(&self, speed: f32, depth: f32) -> f32 {
        let steady = self.tick_length * (DAMPING + THICK_DAMPING[0] * self.viscosity * self.viscosity);
        let by_depth = self.tick_length * THICK_DAMPING[1] * self.viscosity;
        steady + (by_depth + BED_DRAG * speed) / most(depth, 1.0)
    }

    /// The speed of a jet under a head.
    #[inline]
    pub fn jet_speed(&self, head: f32) -> f32 {
        least((2.0 * self.gravity * most(head, 0.0) / (1.0 + self.viscosity)).sqrt(), self.fastest)
    }
}

/// One side of a column.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub column: u32,
    pub axis: usize,
    pub toward: f32,
}

/// What has left by some face in this step, and how fast.
#[derive(Clone, Copy, Default)]
pub(super) struct Outflow {
    pub volume: f32,
    pub speed: f32,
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
