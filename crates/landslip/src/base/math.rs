//! Arithmetic on numbers and arrays, with the same bits on every platform.

/// How near, in cells, counts as on a boundary. It absorbs the rounding of world units to cells.
pub(crate) const TOLERANCE: f64 = 1e-9;

/// Like `std::array::from_fn`, which the compiler often leaves as calls on hot paths.
#[inline(always)]
pub(crate) fn each<const N: usize, T: Copy + Default>(mut part: impl FnMut(usize) -> T) -> [T; N] {
    let mut all = [T::default(); N];
    for axis in 0..N {
        all[axis] = part(axis);
    }
    all
}

/// A point as a game gives it, as the array that a public type holds.
#[inline]
pub(crate) fn point<const N: usize, T: Into<f64>>(point: impl Into<[T; N]>) -> [f64; N] {
    point.into().map(Into::into)
}

/// Whether numbers that were read are far enough from infinity to be added, multiplied and squared.
pub(crate) fn are_moderate(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.abs() <= 1e100)
}

/// The number `share` of the way from `start` to `end`. At 1 it is exactly `end`.
#[inline]
pub(crate) fn lerp(start: f64, end: f64, share: f64) -> f64 {
    end + (start - end) * (1.0 - share)
}

/// Orders numbers, and takes the two zeros for equal. Which of those `min` and `max` give depends on the platform.
#[inline]
pub(crate) fn order(a: f64, b: f64) -> std::cmp::Ordering {
    (a + 0.0).total_cmp(&(b + 0.0))
}

/// Rounds down and saturates. `f64::floor` is a library call on baseline x86-64.
#[inline(always)]
pub(crate) fn floor(value: f64) -> i32 {
    /// Adding this rounds a number to a whole one, which is then in the sum's low bits.
    const SHIFTER: f64 = (3u64 << 51) as f64;
    #[cold]
    fn far_out(value: f64) -> i32 {
        value.floor() as i32
    }
    if value.abs() < f64::from(i32::MAX) {
        let shifted = value + SHIFTER;
        shifted.to_bits() as i32 - i32::from(shifted - SHIFTER > value)
    } else {
        far_out(value)
    }
}

#[inline]
pub(crate) fn ceil(value: f64) -> i32 {
    floor(-value).saturating_neg()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floor_rounds_down_and_saturates() {
        let wholes = [0.0, 1.0, 2.0, 77.0, 2_147_483_646.0, 2_147_483_647.0, 2_147_483_648.0, 1e300, f64::INFINITY];
        for whole in wholes.into_iter().flat_map(|whole| [whole, -whole]).chain([f64::NAN]) {
            for value in [whole, whole.next_up(), whole.next_down(), whole + 0.5, whole - 0.5, whole + 0.75] {
                assert_eq!(floor(value), value.floor() as i32, "{value}");
            }
        }
    }
}
