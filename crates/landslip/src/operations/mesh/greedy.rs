//! Greedy meshing with no comparison of faces. Masks say where two neighbors differ in look or in shading, and a quad
//! grows until it meets one.

use std::ops::Range;

use wide::{u8x16, u32x8};

use super::packed::{Packer, Rectangle};
use super::rows::{EDGE, Rows};
use crate::base::vector::{X, Y};
use crate::data::grid::{Values, kernels};

const Z: usize = 2;

/// A bit for each cell of a chunk: by y and then z, with x in the bits.
type Mask = [[u32; EDGE]; EDGE];

/// Room for the quads that start in one layer.
type LayerQuads = [Rectangle; EDGE * EDGE];

/// For each pattern of the three by three cells in front of a face, how open its corners are, in two bits each.
const OPENNESS: [u8; 512] = {
    let mut table = [0; 512];
    let mut at = 0;
    while at < 4 * 512 {
        let (pattern, corner) = (at / 4, at % 4);
        let (along, up) = (corner % 2 * 2, corner / 2 * 2);
        let beside = pattern >> (3 + along) & 1;
        let above = pattern >> (3 * up + 1) & 1;
        let diagonal = pattern >> (3 * up + along) & 1;
        table[pattern] |= ((3 - beside - above - (diagonal | beside & above)) << (2 * corner)) as u8;
        at += 1;
    }
    table
};

/// Some cells whose faces are to be merged.
pub(super) struct Surface<'a> {
    pub own: &'a Rows,
    /// The cells that hide a face.
    pub covers: &'a Rows,
    /// The cells that darken a corner, or `None` for no ambient occlusion.
    pub shade: Option<&'a Rows>,
    pub layers: Range<usize>,
    pub bytes: &'a Values<u8>,
    pub colors: &'a Values<u32>,
    /// The cells that each have a look of their own.
    pub unique: Option<&'a Rows>,
}

/// The faces on one side of the cells, and those that may not merge with the next along each of two axes.
struct Faces {
    shown: Mask,
    /// Along the bits, and from row to row.
    seams: [Mask; 2],
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
pub(super) fn merge(surface: &Surface, packer: &mut Packer) {
    let mut seams = LookSeams { along: [[[0; EDGE]; EDGE]; 3], known_layers: 0 };
    let mut faces = Faces { shown: [[0; EDGE]; EDGE], seams: [[[0; EDGE]; EDGE]; 2] };
    let quads = &mut [Rectangle::default(); _];
    for front in [0, 2] {
        faces.merge_side::<X>(surface, &mut seams, front, (quads, packer));
        faces.merge_side::<Y>(surface, &mut seams, front, (quads, packer));
        faces.merge_side::<Z>(surface, &mut seams, front, (quads, packer));
    }
}

/// For each axis, the cells that look unlike the next. Only a layer that has a face needs them.
struct LookSeams {
    along: [Mask; 3],
    known_layers: u32,
}

impl LookSeams {
    #[inline(always)]
    fn find(&mut self, surface: &Surface, y: usize) {
        if self.known_layers >> y & 1 == 1 {
            return;
        }
        self.known_layers |= 1 << y;
        for (axis, stride) in [(X, 1), (Y, EDGE * EDGE), (Z, EDGE)] {
            let layer = &mut self.along[axis][y];
            if let Values::Each(bytes) = surface.bytes {
                add_differences(layer, &bytes[y * EDGE * EDGE..], stride, differing_bytes);
            }
            if let Values::Each(colors) = surface.colors {
                add_differences(layer, &colors[y * EDGE * EDGE..], stride, differing_words);
            }
            if let Some(unique) = surface.unique {
                for (z, row) in layer.iter_mut().enumerate() {
                    let next = [unique.inner(y, z) >> 1, unique.inner(y + 1, z), unique.inner(y, z + 1)][axis];
                    *row |= unique.inner(y, z) | next;
                }
            }
        }
    }
}

#[inline(always)]
fn add_differences<T: Copy>(
    layer: &mut [u32; EDGE],
    values: &[T],
    stride: usize,
    differing: impl Fn(&[T; EDGE], &[T; EDGE]) -> u32,
) {
    let (own, next) = (&values.as_chunks::<EDGE>().0[..EDGE], &values[stride..]);
    // The last layer runs out of next cells.
    let mut filled_up;
    let next = if let Some(next) = next.first_chunk::<{ EDGE * EDGE }>() {
        next
    } else {
        filled_up = [values[0]; EDGE * EDGE];
        filled_up[..next.len()].copy_from_slice(next);
        &filled_up
    };
    for (z, next) in next.as_chunks().0.iter().enumerate() {
        layer[z] |= differing(&own[z], next);
    }
}

#[inline(always)]
fn differing_bytes(a: &[u8; EDGE], b: &[u8; EDGE]) -> u32 {
    let halves = a.as_chunks().0.iter().zip(b.as_chunks().0).rev();
    !halves.fold(0, |bits, (&a, &b)| bits << 16 | u8x16::from_array(a).simd_eq(u8x16::from_array(b)).to_bitmask())
}

#[inline(always)]
fn differing_words(a: &[u32; EDGE], b: &[u32; EDGE]) -> u32 {
    let quarters = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).rev();
    !quarters.fold(0, |bits, (&a, &b)| bits << 8 | u32x8::from(a).simd_eq(u32x8::from(b)).to_bitmask())
}

impl Faces {
    /// `front` is 0 for the side toward the negative end of the axis, and 2 for the other. It leaves no face shown.
    #[inline(always)]
    fn merge_side<const AXIS: usize>(
        &mut self,
        surface: &Surface,
        seams: &mut LookSeams,
        front: usize,
        (quads, packer): (&mut LayerQuads, &mut Packer),
    ) {
        let (mut layers, mut columns) = (0u32, 0);
        for y in surface.layers.clone() {
            let found = self.find::<AXIS>(surface, y, front);
            if found != 0 {
                seams.find(surface, y);
                self.find_seams::<AXIS>(surface, &seams.along, y, front);
                layers |= 1 << y;
                columns |= found;
            }
        }
        // Faces that look along x have to lie along the bits, so there y and x trade places.
        if AXIS == X && layers != 0 {
            transpose(&mut self.shown);
            transpose(&mut self.seams[0]);
            transpose(&mut self.seams[1]);
            layers = columns;
        }
        // No quad goes on from the last row.
        if AXIS == Z {
            self.seams[1][EDGE - 1] = [u32::MAX; EDGE];
        }
        for layer in kernels::ones(layers.into()).map(|layer| layer % EDGE) {
            self.seams[1][layer][EDGE - 1] |= if AXIS == Z { 0 } else { u32::MAX };
            let count = self.merge_layer::<AXIS>(layer, 2 * AXIS + front / 2, quads);
            finish::<AXIS>(&quads[..count], surface, front, packer);
        }
    }

    /// Finds the faces of a layer, and returns all its rows laid over each other.
    #[inline(always)]
    fn find<const AXIS: usize>(&mut self, surface: &Surface, y: usize, front: usize) -> u32 {
        let ahead = |axis| if axis == AXIS { front } else { 1 };
        let own = &surface.own.0[y + 1][1..=EDGE];
        let covers = &surface.covers.0[y + ahead(Y)][ahead(Z)..][..EDGE];
        let (layer, mut any) = (&mut self.shown[y], 0);
        for z in 0..EDGE {
            layer[z] = (own[z] >> 1 & !(covers[z] >> ahead(X))) as u32;
            any |= layer[z];
        }
        any
    }

    /// Two faces are shaded alike if nothing changes from one to the other in the three lines of cells in front of them.
    #[inline(always)]
    fn find_seams<const AXIS: usize>(&mut self, surface: &Surface, looks: &[Mask; 3], y: usize, front: usize) {
        let [along, across] = &mut self.seams;
        let (along, across) = (&mut along[y], &mut across[y]);
        *along = looks[if AXIS == X { Y } else { X }][y];
        *across = looks[if AXIS == Z { Y } else { Z }][y];
        let Some(Rows(shade)) = surface.shade else { return };
        let shade = &shade[y..y + 4];
        let change = |[a, b, c, d]: [u64; 4]| (a ^ b) | (b ^ c) | (c ^ d);
        for z in 0..EDGE {
            let row = |up: usize| [shade[up][z], shade[up][z + 1], shade[up][z + 2], shade[up][z + 3]];
            let column = |on: usize| [shade[0][z + on], shade[1][z + on], shade[2][z + on], shade[3][z + on]];
            if AXIS == X {
                along[z] |= ((change(column(0)) | change(column(1)) | change(column(2))) >> front) as u32;
                across[z] |= ((change(row(0)) | change(row(1)) | change(row(2))) >> front) as u32;
            } else {
                let lines @ [a, b, c, _] = if AXIS == Y { row(front) } else { column(front) };
                let widened = |bits: u64| (bits | bits >> 1 | bits >> 2) as u32;
                along[z] |= widened((a ^ a >> 1) | (b ^ b >> 1) | (c ^ c >> 1));
                across[z] |= widened(change(lines));
            }
        }
    }

    /// Merges the faces of a layer into `quads`, which have no openness or look yet, and counts those.
    #[inline(always)]
    fn merge_layer<const AXIS: usize>(&mut self, layer: usize, side: usize, quads: &mut LayerQuads) -> usize {
        const ROWS: usize = EDGE * EDGE;
        let rows_used = used(&self.shown[layer]);
        let (shown, [along, across]) =
            (self.shown.as_flattened_mut(), self.seams.each_ref().map(|it| it.as_flattened()));
        let stride = if AXIS == Z { EDGE } else { 1 };
        let mut count = 0;
        for z in kernels::ones(rows_used.into()) {
            let first_row = (layer * EDGE + z) % ROWS;
            let faces = std::mem::take(&mut shown[first_row]);
            let joins = faces & faces >> 1 & !along[first_row];
            let (mut firsts, mut lasts) = (faces & !(joins << 1), faces & !joins);
            // On rough ground most faces can join none, and those take a shorter way.
            let lone = firsts & lasts & (across[first_row] | !shown[(first_row + stride) % ROWS]);
            let origin = Rectangle::new(if AXIS == X { [layer, 0, z] } else { [0, layer, z] }, [1, 1], side);
            for along in kernels::ones(lone.into()) {
                quads[count % ROWS] = origin.moved(if AXIS == X { Y } else { X }, along);
                count += 1;
            }
            (firsts, lasts) = (firsts & !lone, lasts & !lone);
            while firsts != 0 {
                let (first, last) = (firsts.trailing_zeros() as usize, lasts.trailing_zeros() as usize);
                let (width, span) = (last + 1 - first, (lasts ^ lasts.wrapping_sub(1)) & u32::MAX << first);
                firsts &= firsts - 1;
                lasts &= lasts.wrapping_sub(1);
                let (mut row, mut rows) = (first_row, 1);
                while (across[row] | !shown[(row + stride) % ROWS]) & span == 0 {
                    row = (row + stride) % ROWS;
                    shown[row] &= !span;
                    rows += 1;
                }
                let (cell, size) =
                    if AXIS == X { ([layer, first, z], [rows, width]) } else { ([first, layer, z], [width, rows]) };
                quads[count % ROWS] = Rectangle::new(cell, size, side);
                count += 1;
            }
        }
        count
    }
}

/// Gives some quads their openness and their looks.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn finish<const AXIS: usize>(quads: &[Rectangle], surface: &Surface, front: usize, packer: &mut Packer) {
    let cells = (surface.bytes, surface.colors);
    match surface.shade {
        Some(shade) => packer.add(
            quads,
            cells,
            #[inline(always)]
            |quad| OPENNESS[in_front::<AXIS>(shade, quad.cell(), front) % 512],
        ),
        None => packer.add(quads, cells, |_| u8::MAX),
    }
}

/// The three by three cells in front of a face, as nine bits.
#[inline(always)]
fn in_front<const AXIS: usize>(Rows(shade): &Rows, [x, y, z]: [usize; 3], front: usize) -> usize {
    // This spares the checks of bounds.
    let front = front & 2;
    let (first, wanted) = if AXIS == X { (x + front, 1) } else { (x, 7) };
    let bits = |y: usize, z: usize| shade[y][z] & wanted << first;
    let three = |up: usize| match AXIS {
        X => bits(y + up, z) + 2 * bits(y + up, z + 1) + 4 * bits(y + up, z + 2),
        Y => bits(y + front, z + up),
        _ => bits(y + up, z + front),
    };
    ((three(0) + 8 * (three(1) + 8 * three(2))) >> first) as usize
}

/// Trades the number of each layer for that of each bit, by swapping ever smaller blocks.
#[inline(always)]
fn transpose(mask: &mut Mask) {
    for (half, low_bits) in [(16, 0x0000_ffff), (8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
    {
        for block in mask.chunks_exact_mut(2 * half) {
            let (lower, upper) = block.split_at_mut(half);
            for (lower, upper) in lower.as_flattened_mut().iter_mut().zip(upper.as_flattened_mut()) {
                let traded = (*lower >> half ^ *upper) & low_bits;
                *lower ^= traded << half;
                *upper ^= traded;
            }
        }
    }
}

/// A bit for each row that has a face.
#[inline(always)]
fn used(rows: &[u32; EDGE]) -> u32 {
    differing_words(rows, &[0; EDGE])
}
