//! From the depths that waves give to whole cells, of which there have to be exactly as many as before.

use super::physics::{least, most};

/// A column keeps its cells until its depth is this much past the half, so that a level at the half does not flicker.
const STICKING: f32 = 0.15;

/// By how much of a cell the lowest column is preferred to the highest, for a cell that is left over.
const DOWNHILL: f32 = 0.7;
/// A column with less than this, in cells, is dry.
pub(super) const TRACE: f32 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Count {
    /// The cells that a column had, and then the cells that it is to have.
    pub cells: i32,
    /// The most that it can have.
    pub room: i32,
    pub depth: f32,
    pub floor: f32,
}

impl Count {
    /// Gives it the nearest number of cells, and returns how far short of its depth that leaves it.
    #[inline]
    pub fn round(&mut self) -> f32 {
        let excess = self.cells as f32 - self.depth;
        // A cell whose liquid has all run into a lake has to follow it, though it raises no column there by much.
        let wanted =
            self.depth + least(most(excess, -STICKING), STICKING) * if excess.abs() < 0.75 { 1.0 } else { -1.0 };
        self.cells = ((wanted + 0.5) as i32).max(0).min(self.room);
        wanted - self.cells as f32
    }
}

/// Shares out `total` cells by the method of largest remainders. They have to fit.
///
/// The depths are first moved to add up to the total. They stray from it by the rounding of jets to whole cells, and as
/// bodies part and join.
pub(super) fn share_out(counts: &mut [Count], total: i64) {
    let (volume, wet) = counts.iter().fold((0.0, 0.0), |(volume, wet), count| {
        (volume + f64::from(count.depth), wet + f64::from(least(count.depth, 1.0)))
    });
    let rise = if wet > 0.0 { ((total as f64 - volume) / wet) as f32 } else { 0.0 };
    let mut missing = total;
    let mut remainders = Vec::with_capacity(counts.len());
    let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
    for count in counts.iter_mut() {
        count.depth = most(count.depth + rise * least(count.depth, 1.0), 0.0);
        remainders.push(count.round());
        if count.depth >= TRACE {
            let top = count.floor + count.cells as f32;
            (lowest, highest) = (least(lowest, top), most(highest, top));
        }
        missing -= i64::from(count.cells);
    }
    // A film is deepest where it drains last, which is uphill. The cells that it stands for belong at its foot.
    let lean = DOWNHILL / most(highest - lowest, 2.0);
    // The stronger half of the claims is nearly always enough.
    let mut least_claim = 0.0;
    while missing != 0 {
        let (change, mut claims) = (missing.signum() as i32, Vec::new());
        for (number, (count, remainder)) in counts.iter().zip(&remainders).enumerate() {
            let height = if count.depth >= TRACE { lean * (count.floor + count.cells as f32 - lowest) } else { 2.0 };
            let claim = (remainder - height + DOWNHILL / 2.0) * change as f32;
            if claim > least_claim && (0..=count.room).contains(&(count.cells + change)) {
                // The bits of positive numbers sort as the numbers do.
                claims.push(u64::from(most(1e3 - claim, 0.0).to_bits()) << 32 | number as u64);
            }
        }
        assert!(!claims.is_empty() || least_claim > f32::MIN, "the cells came out of these columns, so they fit");
        least_claim = f32::MIN;
        let wanted = (missing.unsigned_abs() as usize).min(claims.len());
        if wanted < claims.len() {
            claims.select_nth_unstable(wanted);
        }
        for &chosen in &claims[..wanted] {
            counts[chosen as u32 as usize].cells += change;
            remainders[chosen as u32 as usize] -= change as f32;
            missing -= i64::from(change);
        }
    }
}
