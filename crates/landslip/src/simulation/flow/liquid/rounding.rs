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
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
pub(super) fn share_out(counts: &mut [Count], total: i64) {
    let (volume, wet) = counts.iter().fold((0.0, 0.0), |(volume, wet), count| {
        (volume + f64::from(count.depth), wet + f64::from(least(count.depth, 1.0)))
    });
    let rise = if wet > 0.0 { ((total as f64 - volume) / wet) as f32 } else { 0.0 };
    let round = |count: &mut Count| {
        count.depth = most(count.depth + rise * least(count.depth, 1.0), 0.0);
        count.round()
    };
    let mut remainders: Vec<_> = counts.iter_mut().map(round).collect();
    let mut missing = total - counts.iter().map(|count| i64::from(count.cells)).sum::<i64>();
    let [lowest, highest] = range_of_tops(counts);
    // A film is deepest where it drains last, which is uphill. The cells that it stands for belong at its foot.
    let lean = DOWNHILL / most(highest - lowest, 2.0);
    // The stronger half of the claims is nearly always enough.
    let mut least_claim = 0.0;
    while missing != 0 {
        let (change, mut claims, mut kept) = (missing.signum() as i32, vec![0; counts.len()], 0);
        for (number, (count, remainder)) in counts.iter().zip(&remainders).enumerate() {
            let height = if count.depth >= TRACE { lean * (count.floor + count.cells as f32 - lowest) } else { 2.0 };
            let claim = (remainder - height + DOWNHILL / 2.0) * change as f32;
            // The bits of positive numbers sort as the numbers do.
            claims[kept] = u64::from(most(1e3 - claim, 0.0).to_bits()) << 32 | number as u64;
            // Half of them are kept, in no pattern, so a branch would be slow.
            kept += usize::from((claim > least_claim) & ((count.cells + change) as u32 <= count.room as u32));
        }
        claims.truncate(kept);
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

/// The lowest and the highest top of a wet column.
#[inline(always)]
fn range_of_tops(counts: &[Count]) -> [f32; 2] {
    // Several are kept side by side, or each comparison would wait for the last.
    let (mut lowest, mut highest) = ([f32::MAX; 8], [f32::MIN; 8]);
    let mut take_in = |row: &[Count]| {
        for ((count, lowest), highest) in row.iter().zip(&mut lowest).zip(&mut highest) {
            let (top, is_wet) = (count.floor + count.cells as f32, count.depth >= TRACE);
            *lowest = least(*lowest, if is_wet { top } else { f32::MAX });
            *highest = most(*highest, if is_wet { top } else { f32::MIN });
        }
    };
    let (rows, rest) = counts.as_chunks::<8>();
    for row in rows {
        take_in(row);
    }
    take_in(rest);
    [lowest.into_iter().fold(f32::MAX, least), highest.into_iter().fold(f32::MIN, most)]
}
