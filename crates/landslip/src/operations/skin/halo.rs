//! The cells near a surface, packed so that those of a small piece take few lines of the cache.

use wide::f32x4;

use super::patch::{Patch, SIGHT};
use crate::base::math;
use crate::base::vector::{Vector, X, Y};
use crate::data::grid::{Region, kernels};

/// Four points, by axis.
pub(super) type Quad<const N: usize> = [f32x4; N];

#[inline(always)]
pub(super) fn splat<const N: usize>(vector: Vector<N>) -> Quad<N> {
    math::each(|axis| f32x4::splat(vector[axis] as f32))
}

/// The cells that are near one of a patch's along an axis. A feature anywhere else touches nothing.
#[derive(Debug)]
pub(super) struct Halo<const N: usize> {
    pub region: Region<N>,
    /// A bit for each cell of the region, row after row, and how many bits there are from one row to the next.
    bits: Vec<u64>,
    pitch: i32,
}

impl<const N: usize> Halo<N> {
    /// That of all of a small grid. It is one cell wide, which a feature has to be within to touch even a ramp.
    pub fn of_whole(patch: &Patch<N>) -> Self {
        let (region, near) = (patch.core, near_rows(patch, 1));
        let length = region.size()[X] as usize;
        let mut bits = vec![0; region.cell_count() as usize / 64 + 2];
        for (number, index) in region.rows().map(|first| patch.index(first)).enumerate() {
            let (start, row) = (number * length, near[index as usize / 64] >> (index & 63));
            let row = u128::from(row & kernels::low_bits(length as u32)) << (start % 64);
            bits[start / 64] |= row as u64;
            bits[start / 64 + 1] |= (row >> 64) as u64;
        }
        Self { region, bits, pitch: length as i32 }
    }

    /// That of a tile, with its apron. It is wider, so that what rolls down a long slope feels each ramp early.
    pub fn of_tile(patch: &Patch<N>) -> Self {
        Self { region: patch.window.region, bits: near_rows(patch, SIGHT as usize), pitch: 64 }
    }

    /// A test that gives a bit for each of four points that is in it. They are measured from its region's least corner,
    /// and one outside the region counts as the nearest one inside.
    #[inline(always)]
    pub fn test(&self) -> impl Fn(&Quad<N>) -> u32 {
        let size = splat(Vector(self.region.size()).as_f64());
        let pitch = f32x4::splat(self.pitch as f32);
        #[inline(always)]
        move |points: &Quad<N>| {
            let within = |axis: usize| points[axis].fast_max(f32x4::ZERO).fast_min(size[axis] - f32x4::ONE);
            let cell = |axis: usize| within(axis).fast_trunc_int().round_float();
            let rows = if N == 2 { cell(Y) } else { cell(Y) * size[N - 1] + cell(N - 1) };
            let indices = (rows * pitch + cell(X)).fast_trunc_int().to_array().map(|index| index as usize);
            let bit =
                |lane: usize| self.bits.get(indices[lane] / 64).map_or(0, |word| word >> (indices[lane] % 64) & 1);
            (bit(0) | bit(1) << 1 | bit(2) << 2 | bit(3) << 3) as u32
        }
    }
}

/// The cells within `width` of a patch's along an axis, as rows like its own.
fn near_rows<const N: usize>(patch: &Patch<N>, width: usize) -> Vec<u64> {
    let rows = &patch.window.rows;
    let mut near = rows.clone();
    for by in 1..=width {
        for (near, row) in near.iter_mut().zip(rows) {
            *near |= row << by | row >> by;
        }
        for apart in patch.strides[Y..].iter().map(|&stride| (by * stride as usize / 64).min(rows.len())) {
            kernels::unite(&mut near[apart..], &rows[..rows.len() - apart]);
            kernels::unite(&mut near[..rows.len() - apart], &rows[apart..]);
        }
    }
    near
}
