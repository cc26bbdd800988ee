//! Arithmetic on plain arrays, with the same bits on every platform.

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

#[inline]
pub(crate) fn point<const N: usize, T: Into<f64>>(point: impl Into<[T; N]>) -> [f64; N] {
    point.into().map(Into::into)
}

#[inline]
pub(crate) fn add<const N: usize, T: Copy + Default + std::ops::Add<Output = T>>(a: [T; N], b: [T; N]) -> [T; N] {
    each(|axis| a[axis] + b[axis])
}

#[inline]
pub(crate) fn sub<const N: usize, T: Copy + Default + std::ops::Sub<Output = T>>(a: [T; N], b: [T; N]) -> [T; N] {
    each(|axis| a[axis] - b[axis])
}

#[inline]
pub(crate) fn scale<const N: usize>(a: [f64; N], factor: f64) -> [f64; N] {
    each(|axis| a[axis] * factor)
}

#[inline]
pub(crate) fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    (0..N).fold(0.0, |sum, axis| sum + a[axis] * b[axis])
}

#[inline]
pub(crate) fn length<const N: usize>(a: [f64; N]) -> f64 {
    dot(a, a).sqrt()
}

/// The unit vector along `a`, or `None` for zero.
#[inline]
pub(crate) fn normalize<const N: usize>(a: [f64; N]) -> Option<[f64; N]> {
    let size = length(a);
    if size > 1e-100 && size < 1e100 {
        return Some(each(|axis| a[axis] / size));
    }
    // The squares left the range of f64.
    let largest = a.iter().fold(0.0, |most: f64, part| most.max(part.abs()));
    let near_one = a.map(|part| part / largest);
    (largest > 0.0).then(|| near_one.map(|part| part / length(near_one)))
}

/// The point `share` of the way from `a` to `b`. At 1 it is exactly `b`.
#[inline]
pub(crate) fn between<const N: usize>(a: [f64; N], b: [f64; N], share: f64) -> [f64; N] {
    add(b, scale(sub(a, b), 1.0 - share))
}

/// `a` without its y.
#[inline]
pub(crate) fn level<const N: usize>(a: [f64; N]) -> [f64; N] {
    each(|axis| if axis == 1 { 0.0 } else { a[axis] })
}

/// `value` along `axis`, and zero along the others.
#[inline]
pub(crate) fn along<const N: usize, T: Copy + Default>(axis: usize, value: T) -> [T; N] {
    each(|each| if each == axis { value } else { T::default() })
}

#[inline]
pub(crate) fn center_of<const N: usize>(cell: [i32; N]) -> [f64; N] {
    each(|axis| f64::from(cell[axis]) + 0.5)
}

/// The cell that holds a point of cell space.
#[inline]
pub(crate) fn cell_of<const N: usize>(point: [f64; N]) -> [i32; N] {
    each(|axis| floor(point[axis]))
}

/// Rounds down and saturates. `f64::floor` is a library call on baseline x86-64.
#[inline]
pub(crate) fn floor(value: f64) -> i32 {
    let toward_zero = value as i32;
    toward_zero.saturating_sub(i32::from(f64::from(toward_zero) > value))
}

#[inline]
pub(crate) fn ceil(value: f64) -> i32 {
    floor(-value).saturating_neg()
}

/// A stream of random numbers (SplitMix64) that depends on nothing but what it was made from.
#[derive(Clone, Copy)]
pub(crate) struct Random(u64);

impl Random {
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// An independent stream for one tick, piece or other key.
    #[inline]
    pub fn with(mut self, key: u64) -> Self {
        Self(self.next() ^ key)
    }

    #[inline]
    pub fn at<const N: usize>(self, cell: [i32; N]) -> Self {
        cell.iter().fold(self, |random, &part| random.with(part as u64))
    }

    #[inline]
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A hash of values at places, in any order.
    pub fn sum<const N: usize>(placed: impl Iterator<Item = ([i32; N], u64)>) -> u64 {
        placed.map(|(place, value)| Self::new(value).at(place).next()).fold(0, u64::wrapping_add)
    }

    /// Uniform from 0 up to `limit`.
    #[inline]
    pub fn below(&mut self, limit: i32) -> i32 {
        (((self.next() >> 32) * limit as u64) >> 32) as i32
    }

    /// Uniform from -1 up to 1.
    #[inline]
    pub fn signed(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }
}
