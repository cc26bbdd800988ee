//! Tunnels run where two noises are both near zero, and a third widens them into caverns.
//!
//! In 2D the zeros of a noise are rings, around rock that would float. So there the first noise only
//! bends level galleries, and the second breaks them up.

use super::land::{Feature, Land};
use super::strata::Strata;
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Layout, Region};
use crate::simulation::generate::noise::Noise;
use crate::simulation::generate::{Draft, Site};

/// The wavelength of each noise, in blocks.
const WAVELENGTHS: [f64; 3] = [46.0, 52.0, 64.0];
/// How many times shorter the wavelengths are upward, so that caves are wider than they are high.
const FLATNESS: f64 = 1.7;
/// Caves narrow to nothing over this many blocks below their roof and above the bedrock.
const TAPER: i32 = 5;

/// Blocks from one gallery up to the next.
const STOREY: f64 = 26.0;

/// The values of the three noises at a point.
type Sample = Vector<3>;

pub(super) fn dig<const N: usize>(land: &Land, columns: &[Strata], site: &Site<N>, draft: &mut Draft<N>) {
    let cells = site.region();
    let edge = Layout::<N>::EDGE;
    let mut below_roof = cells;
    let highest_roof = columns.iter().map(|column| column.roof.min(column.top)).fold(i32::MIN, i32::max);
    below_roof.max[Y] = highest_roof.min(cells.max[Y]);
    if below_roof.is_empty() {
        return;
    }

    // The noises are sampled at every few cells, and interpolated in between.
    let step = if land.scale == 1 { 4 } else { 8 };
    let lattice = Region::of_size([edge / step + 1; N]);
    let noises = [0, 1, 2].map(|number| Noise::new(land.seed, Feature::Caves as u64 + number));
    let sample = |point: IVector<N>| -> Sample {
        let blocks: Vector<N> = Vector::from_fn(|axis| {
            f64::from(cells.min[axis] + point[axis] * step) / f64::from(land.scale)
                * if axis == Y { FLATNESS } else { 1.0 }
        });
        let [first, second, third] = math::each(|number| noises[number].at(blocks * (1.0 / WAVELENGTHS[number])));
        Vector([if N == 2 { blocks[Y] / (FLATNESS * STOREY) + 0.7 * first } else { first }, second, third])
    };
    let samples: Vec<Sample> = lattice.iter().map(sample).collect();

    let bytes = draft.bytes();
    let taper = f64::from(TAPER * land.scale);
    let step = step as usize;
    let across = lattice.size()[X] as usize;
    let shares: Vec<f64> = (0..step).map(|cells| cells as f64 / step as f64).collect();
    let mut level = vec![Sample::ZERO; across * lattice.depth()];
    for (up, layer) in bytes.chunks_exact_mut(columns.len()).take(below_roof.size()[Y] as usize).enumerate() {
        let y = cells.min[Y] + up as i32;
        let (under, over) = samples[up / step * level.len()..].split_at(level.len());
        for (sample, (&under, &over)) in level.iter_mut().zip(under.iter().zip(over)) {
            *sample = under.lerp(over, shares[up % step]);
        }
        let rows = layer.chunks_exact_mut(edge as usize).zip(columns.chunks_exact(edge as usize));
        for (z, (row, columns)) in rows.enumerate() {
            let near = &level[z / step * across..];
            let share = shares[z % step];
            let on_row = |x: usize| if N == 2 { near[x] } else { near[x].lerp(near[x + across], share) };
            let mut from = on_row(0);
            for (stretch, (bytes, columns)) in row.chunks_exact_mut(step).zip(columns.chunks_exact(step)).enumerate() {
                let to = on_row(stretch + 1);
                if may_open::<N>(from, to) {
                    for ((byte, column), &share) in bytes.iter_mut().zip(columns).zip(&shares) {
                        let room = (f64::from((column.roof - y).min(y - column.bedrock)) / taper).min(1.0);
                        if y < column.top && is_open::<N>(from.lerp(to, share), room) {
                            *byte = 0;
                        }
                    }
                }
                from = to;
            }
        }
    }
}

/// Whether a cave may open between two samples. It is false only if none does.
#[inline]
fn may_open<const N: usize>(from: Sample, to: Sample) -> bool {
    let widest = width(from).max(width(to)) + 1e-9;
    let nears_zero = |number: usize| from[number].min(to[number]) < widest && from[number].max(to[number]) > -widest;
    let gallery = |sample: f64, margin: f64| math::floor(sample + margin * widest / 0.8);
    let nears_gallery = || gallery(from[0].min(to[0]), -1.0) < gallery(from[0].max(to[0]), 1.0);
    if N == 2 { from[1].min(to[1]) < widest && nears_gallery() } else { nears_zero(0) && nears_zero(1) }
}

#[inline]
fn width(sample: Sample) -> f64 {
    0.085 + 0.45 * (sample[2] - 0.2).max(0.0)
}

#[inline]
fn is_open<const N: usize>(sample: Sample, room: f64) -> bool {
    let from_gallery = || sample[0] - f64::from(math::floor(sample[0] + 0.5));
    let away = if N == 2 { [0.8 * from_gallery(), (sample[1] + 0.02).max(0.0)] } else { [sample[0], sample[1]] };
    Vector(away).length_squared() < width(sample) * width(sample) * room
}
