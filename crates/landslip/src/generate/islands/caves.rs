//! Tunnels run where two noises are both near zero, and a third widens them into caverns.
//!
//! In 2D the zeros of a noise are rings, around rock that would float. So there the first noise only
//! bends level galleries, and the second breaks them up.

use super::land::{Land, Purpose};
use super::strata::Strata;
use crate::generate::noise::Noise;
use crate::generate::{Draft, Site};
use crate::grid::{Layout, Region};
use crate::math;

/// The wavelength of each noise, in blocks. Upward it is shorter, so that caves lie flat.
const WAVELENGTHS: [f64; 3] = [46.0, 52.0, 64.0];
const FLATNESS: f64 = 1.7;
/// Caves narrow to nothing over this many blocks below their roof and above the bedrock.
const TAPER: i32 = 5;

/// Blocks from one gallery up to the next.
const STOREY: f64 = 26.0;

type Sample = [f64; 3];

pub(super) fn dig<const N: usize>(land: &Land, columns: &[Strata], site: &Site<N>, draft: &mut Draft<N>) {
    let (cells, edge) = (site.cells(), Layout::<N>::EDGE);
    let mut below_roof = cells;
    below_roof.max[1] = columns.iter().map(|it| it.roof.min(it.top)).fold(i32::MIN, i32::max).min(cells.max[1]);
    if below_roof.is_empty() {
        return;
    }

    // The noises are taken at every few cells, and are straight in between.
    let step = if land.scale == 1 { 4 } else { 8 };
    let lattice = Region::of_size([edge / step + 1; N]);
    let noises = [0, 1, 2].map(|number| Noise::new(land.seed, Purpose::Caves as u64 + number));
    let sample = |point: [i32; N]| -> Sample {
        let blocks: [f64; N] = math::each(|axis| {
            f64::from(cells.min[axis] + point[axis] * step) / f64::from(land.scale)
                * if axis == 1 { FLATNESS } else { 1.0 }
        });
        let [first, second, third] =
            math::each(|number| noises[number].at(math::scale(blocks, 1.0 / WAVELENGTHS[number])));
        [if N == 2 { blocks[1] / (FLATNESS * STOREY) + 0.7 * first } else { first }, second, third]
    };
    let samples: Vec<Sample> = lattice.cells().map(sample).collect();

    let (bytes, taper) = (draft.bytes(), f64::from(TAPER * land.scale));
    let share = |cells: i32| f64::from(cells % step) / f64::from(step);
    for first in below_roof.rows() {
        let local = math::sub(first, cells.min);
        let corner = lattice.cell_number(local.map(|part| part / step));
        let across = lattice.size()[0] as usize;
        let upward = |at: usize| math::between(samples[at], samples[at + across * lattice.depth()], share(local[1]));
        let on_row = |x: usize| match N {
            2 => upward(corner + x),
            _ => math::between(upward(corner + x), upward(corner + x + across), share(local[N - 1])),
        };
        let mut from = on_row(0);
        for stretch in 0..across - 1 {
            let to = on_row(stretch + 1);
            let may_open =
                N == 2 || from[0] * to[0] <= 0.0 || from[0].abs().min(to[0].abs()) < width(from).max(width(to));
            for x in (0..step).take_while(|_| may_open) {
                let index = Layout::index(first) + stretch * step as usize + x as usize;
                let column = &columns[index % columns.len()];
                let room = (f64::from((column.roof - first[1]).min(first[1] - column.bedrock)) / taper).min(1.0);
                if room > 0.0 && first[1] < column.top && is_open::<N>(math::between(from, to, share(x)), room) {
                    bytes[index] = 0;
                }
            }
            from = to;
        }
    }
}

#[inline]
fn width(sample: Sample) -> f64 {
    0.085 + 0.45 * (sample[2] - 0.2).max(0.0)
}

#[inline]
fn is_open<const N: usize>(sample: Sample, room: f64) -> bool {
    let from_gallery = || sample[0] - f64::from(math::floor(sample[0] + 0.5));
    let away = if N == 2 { [0.8 * from_gallery(), (sample[1] + 0.02).max(0.0)] } else { [sample[0], sample[1]] };
    math::dot(away, away) < width(sample) * width(sample) * room
}
