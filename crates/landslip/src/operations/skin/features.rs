//! The cells that can be the first to touch something: corners, long edges, and the crests of what is round.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use wide::f32x4;

use super::facet::End;
use super::halo::{Halo, Quad, splat};
use super::patch::{LONGEST_TREAD, Patch};
use super::sieve::{self, Passage};
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Region, kernels, sides};

/// A feature is a ball that fills its cell.
pub(crate) const FEATURE_RADIUS: f64 = 0.5;
/// A feature's shift is kept in steps of one over this.
const SHIFT_STEPS: f64 = 200.0;
/// A direction that leans further than this toward a neighbor is that neighbor's to touch in.
const MOST_LEAN: f64 = 0.75;
/// Going through this many features costs less than looking for contacts does.
const FEW_FEATURES: usize = 512;
/// Up to this many features are not worth keeping in layers.
const MOST_UNLAYERED: usize = 128;

#[derive(Clone, Copy)]
pub(crate) struct Feature<const N: usize> {
    pub cell: IVector<N>,
    /// The center of its ball, which touches the smoothed surface from within.
    pub center: Vector<N>,
    /// A bit for each of its [`sides`] that has no cell.
    open_sides: u8,
}

impl<const N: usize> Feature<N> {
    /// Whether it can touch something that lies along a unit vector.
    #[inline]
    pub fn faces(&self, direction: Vector<N>) -> bool {
        (0..N).all(|axis| {
            let side = 2 * axis + usize::from(direction[axis] > 0.0);
            direction[axis].abs() <= MOST_LEAN || self.open_sides >> side & 1 == 1
        })
    }
}

/// A patch with its features.
#[derive(Debug)]
pub(super) struct Features<const N: usize> {
    pub patch: Patch<N>,
    pub halo: OnceLock<Halo<N>>,
    /// Most bodies that are near a tile are in the air over it, so these wait until one is among its cells.
    found: OnceLock<Found<N>>,
}

#[derive(Debug)]
struct Found<const N: usize> {
    all: Vec<Entry>,
    /// Their offsets again, four at a time. The last four are filled up with repeats.
    quads: Vec<Quad<N>>,
    /// Where each layer of the core starts in `all`, and where the last one ends. Few features are clustered instead.
    layers: Vec<u32>,
}

#[derive(Debug)]
struct Entry {
    /// From the core's first cell.
    offset: [u8; 3],
    open_sides: u8,
    /// From the cell's center to the ball's, a byte for each axis, and a last byte that is zero until that is known.
    shift: AtomicU32,
}

impl<const N: usize> Features<N> {
    pub fn of(patch: Patch<N>) -> Self {
        Self { patch, halo: OnceLock::new(), found: OnceLock::new() }
    }
}

impl<const N: usize> Found<N> {
    fn in_patch(patch: &Patch<N>) -> Self {
        let core = patch.core;
        let left = core.min[X] - patch.window.region.min[X];
        let in_core = kernels::span(left, left + core.size()[X]);
        let chosen = choose(patch);
        let (mut all, mut layers) = (Vec::new(), Vec::new());
        for first in core.rows() {
            if N == 2 || first[N - 1] == core.min[N - 1] {
                layers.push(all.len() as u32);
            }
            let start = patch.index(first) & !63;
            let cells = chosen[(start >> 6) as usize] & in_core;
            if cells == 0 {
                continue;
            }
            let open: [_; N] = math::each(|axis| {
                let open = |way| !neighbors(patch, |start| patch.row(start), start, axis, way);
                [open(-1), open(1)]
            });
            for x in kernels::ones(cells) {
                let offset = (first - Vector(core.min)).with(X, x as i32 - left).resized::<3>().map(|part| part as u8);
                let open_sides = open.as_flattened().iter().rfold(0, |all, open| all << 1 | (open >> x & 1) as u8);
                all.push(Entry { offset: offset.0, open_sides, shift: AtomicU32::new(0) });
            }
        }
        layers.push(all.len() as u32);
        if all.len() <= MOST_UNLAYERED {
            layers.clear();
            cluster(&mut all);
        }
        let quad_of = |entries: &[Entry]| {
            math::each(|axis| f32x4::from_array(math::each(|lane| entries[lane % entries.len()].offset[axis].into())))
        };
        Self { quads: all.chunks(4).map(quad_of).collect(), all, layers }
    }
}

/// Puts features in an order in which each four lie close together, so that most fours can be passed over as one.
fn cluster(entries: &mut [Entry]) {
    if entries.len() <= 4 {
        return;
    }
    let spread = |axis: usize| {
        let along = || entries.iter().map(|entry| entry.offset[axis]);
        along().fold(0, u8::max) - along().fold(u8::MAX, u8::min)
    };
    let widest = (0..3).max_by_key(|&axis| spread(axis)).unwrap_or(X);
    entries.sort_by_key(|entry| entry.offset[widest]);
    let (first, second) = entries.split_at_mut(4 * entries.len().div_ceil(8));
    cluster(first);
    cluster(second);
}

/// The features of a patch, as rows like its own.
fn choose<const N: usize>(patch: &Patch<N>) -> Vec<u64> {
    let starts = |region: Region<N>| region.rows().map(|first| patch.index(first) & !63);
    let around = patch.core.grown(1).intersection(&patch.window.region);
    let left = around.min[X] - patch.window.region.min[X];
    let in_reach = kernels::span(left, left + around.size()[X]);

    let (mut chosen, mut edges) = (vec![0; patch.window.rows.len()], vec![0; patch.window.rows.len()]);
    for start in starts(around).filter(|&start| patch.row(start) != 0) {
        let (mut open_once, mut open_twice, mut corners) = (0, 0, in_reach);
        for open in (0..N).map(|axis| open_along(patch, start, axis) & in_reach) {
            open_twice |= open_once & open;
            open_once |= open;
            corners &= open;
        }
        chosen[(start >> 6) as usize] |= corners;
        edges[(start >> 6) as usize] = open_twice & !corners;
        if open_twice != 0 {
            add_crests(patch, start, open_twice, &mut chosen);
        }
    }
    // Most edges of something rough are short, and their corners do for them.
    let edges_at = |start: isize| edges.get((start >> 6) as usize).copied().unwrap_or(0);
    for start in starts(patch.core).filter(|&start| edges_at(start) != 0) {
        for axis in 0..N {
            let goes_on = neighbors(patch, edges_at, start, axis, -1) & neighbors(patch, edges_at, start, axis, 1);
            chosen[(start >> 6) as usize] |= edges_at(start) & goes_on;
        }
    }
    chosen
}

/// The cells of the row that starts at an index that lack a neighbor along an axis.
#[inline]
fn open_along<const N: usize>(patch: &Patch<N>, start: isize, axis: usize) -> u64 {
    let row_at = |start| patch.row(start);
    patch.row(start) & !(neighbors(patch, row_at, start, axis, -1) & neighbors(patch, row_at, start, axis, 1))
}

/// For each cell of the row that starts at an index, the bit that `row_at` has for its neighbor on one side.
#[inline]
fn neighbors<const N: usize>(
    patch: &Patch<N>,
    row_at: impl Fn(isize) -> u64,
    start: isize,
    axis: usize,
    way: i32,
) -> u64 {
    if axis == X { kernels::shift(row_at(start), -way) } else { row_at(start + patch.strides[axis] * way as isize) }
}

/// Adds the cells of each tread that starts at one of a row's `edges` and has a step down at both ends. A ball rolls on
/// those.
#[inline(always)]
fn add_crests<const N: usize>(patch: &Patch<N>, start: isize, edges: u64, chosen: &mut [u64]) {
    // For each cell of the row, the bit of the cell whose index is greater by an offset. It is at most one further along x.
    let at = |offset: isize| (u128::from(patch.row(start + offset + 1)) << 1 >> ((offset + 1) & 3)) as u64;
    for across in 0..N {
        let along = patch.strides[across];
        let firsts = edges & !at(-along) & at(along);
        if firsts == 0 {
            continue;
        }
        for up in (0..N).filter(|&axis| axis != across).flat_map(|axis| [-patch.strides[axis], patch.strides[axis]]) {
            let stepped_down = firsts & at(-along - up) & !(at(up - along) | at(up) | at(up + along));
            for index in kernels::ones(stepped_down).map(|x| start + x as isize) {
                if let (End::StepDown, cells @ ..LONGEST_TREAD) = patch.tread_end(index, up, along) {
                    for inner in (1..cells as isize).map(|step| index + step * along) {
                        chosen[(inner >> 6) as usize] |= 1 << (inner & 63);
                    }
                }
            }
        }
    }
}

impl<const N: usize> Features<N> {
    #[inline(always)]
    pub(super) fn each(
        &self,
        region: &Region<N>,
        (middle, radius): (Vector<N>, f64),
        toward: Option<(&Passage<N>, &Halo<N>)>,
        is_smooth: bool,
        visit: &mut impl FnMut(Feature<N>),
    ) {
        let (region, first) = (region.intersection(&self.patch.core), Vector(self.patch.core.min));
        if region.is_empty() || (self.found.get().is_none() && !self.patch.has_any(&region)) {
            return;
        }
        let found = self.found();
        let [min, max] = [region.min, region.max].map(|corner| splat((Vector(corner) - first).as_f64()));
        let (middle, radius) = (splat(middle - first.center()), f32x4::splat((radius + FEATURE_RADIUS) as f32));
        let sieve = toward.map(|(passage, halo)| sieve::sieve(first, passage, halo));
        let layer = |y: i32| found.layers[(y - first[Y]) as usize] as usize;
        let (start, end) = if found.layers.is_empty() {
            (0, found.quads.len())
        } else {
            (layer(region.min[Y]) / 4, layer(region.max[Y]).div_ceil(4))
        };
        for (quads, entries) in found.quads[start..end].chunks(16).zip(found.all[4 * start..].chunks(64)) {
            // They are all tested first, as a branch for each could not be predicted.
            let mut wanted = 0;
            for (number, offsets) in quads.iter().enumerate() {
                let along = |axis: usize| offsets[axis].simd_ge(min[axis]) & offsets[axis].simd_lt(max[axis]);
                let square = |axis: usize| (offsets[axis] - middle[axis]) * (offsets[axis] - middle[axis]);
                let in_ball = (1..N).fold(square(X), |sum, axis| sum + square(axis)).simd_le(radius * radius);
                let mut lanes = (0..N).fold(in_ball, |inside, axis| inside & along(axis)).to_bitmask();
                if lanes != 0
                    && let Some(sieve) = &sieve
                {
                    lanes &= sieve(offsets);
                }
                wanted |= u64::from(lanes) << (4 * number);
            }
            for entry in kernels::ones(wanted).filter_map(|number| entries.get(number)) {
                let cell = IVector::from_fn(|axis| first[axis] + i32::from(entry.offset[axis]));
                let center = if is_smooth { cell.center() + self.shift(entry, cell) } else { cell.center() };
                visit(Feature { cell, center, open_sides: entry.open_sides });
            }
        }
    }

    /// How far its cells reach along a unit vector, from the grid's origin. It is `None` if they have many features.
    #[inline]
    pub(super) fn extent(&self, direction: Vector<N>) -> Option<f64> {
        let found = self.found();
        if found.all.len() > FEW_FEATURES {
            return None;
        }
        let lanes = splat(direction);
        let along =
            |offsets: &Quad<N>| (1..N).fold(offsets[X] * lanes[X], |sum, axis| sum + offsets[axis] * lanes[axis]);
        let furthest =
            found.quads.iter().map(along).reduce(f32x4::fast_max)?.to_array().into_iter().reduce(f32::max)?;
        let corner = Vector(self.patch.core.min).as_f64() + direction.map(|part| if part > 0.0 { 1.0 } else { 0.0 });
        Some(corner.dot(direction) + f64::from(furthest))
    }

    #[inline]
    fn found(&self) -> &Found<N> {
        self.found.get_or_init(|| Found::in_patch(&self.patch))
    }

    #[inline]
    fn shift(&self, entry: &Entry, cell: IVector<N>) -> Vector<N> {
        // Any thread that works it out gets the same.
        let mut packed = entry.shift.load(Ordering::Relaxed);
        if packed == 0 {
            packed = self.packed_shift(cell, entry.open_sides);
            entry.shift.store(packed, Ordering::Relaxed);
        }
        Vector::from_fn(|axis| f64::from(packed.to_le_bytes()[axis] as i8) * (1.0 / SHIFT_STEPS))
    }

    #[cold]
    fn packed_shift(&self, cell: IVector<N>, open_sides: u8) -> u32 {
        let (mut sum, mut count) = (Vector::<N>::ZERO, 0.0);
        for (_, side) in sides::<N>().enumerate().filter(|&(bit, _)| open_sides >> bit & 1 == 1) {
            if let Some(facet) = self.patch.facet(cell, side, cell.center(), true)
                && facet.distance != -FEATURE_RADIUS
            {
                sum -= facet.normal * (facet.distance + FEATURE_RADIUS);
                count += 1.0;
            }
        }
        let steps = sum.resized::<3>().map(|part| math::floor(part / f64::max(count, 1.0) * SHIFT_STEPS + 0.5));
        let Vector([x, y, z]) = steps.map(|part| part.clamp(-127, 127) as u8);
        u32::from_le_bytes([x, y, z, 1])
    }
}
