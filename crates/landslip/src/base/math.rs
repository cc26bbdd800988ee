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

/// Whether numbers that were read are far enough from infinity to be added, multiplied and squared.
pub(crate) fn are_moderate(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.abs() <= 1e100)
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

/// The axes but y.
#[inline]
pub(crate) fn level_axes<const N: usize>() -> impl Iterator<Item = usize> + Clone {
    (0..N).step_by(2)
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
