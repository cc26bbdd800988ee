//! Gradient noise. Saved worlds depend on its every bit, and it has to be as fine at 2^30 as at zero.

use crate::math::{self, Random};

/// Smooth hills and hollows about one unit apart, mostly within 0.6 of zero.
#[derive(Clone, Copy)]
pub(super) struct Noise {
    key: u64,
    /// Keeps the lattice, where the noise is zero, away from the world's axes.
    shift: f64,
}

impl Noise {
    pub fn new(seed: u64, purpose: u64) -> Self {
        let mut random = Random::new(seed).with(purpose);
        Self { key: random.next(), shift: 0.5 + 0.25 * random.signed() }
    }

    #[inline]
    pub fn at<const D: usize>(self, point: [f64; D]) -> f64 {
        const STRIDES: [u64; 3] = [0x8da6_b343_9e37_79b9, 0xd816_3841_85eb_ca6b, 0xcb1a_b31f_c2b2_ae35];
        let point: [f64; D] = math::each(|axis| point[axis] + self.shift);
        let first: [i32; D] = math::each(|axis| math::floor(point[axis]));
        let within: [f64; D] = math::each(|axis| point[axis] - f64::from(first[axis]));
        let eased: [f64; D] = math::each(|axis| within[axis] * within[axis] * (3.0 - 2.0 * within[axis]));
        let mut sum = 0.0;
        for corner in 0..1 << D {
            let far = |axis: usize| corner >> axis & 1;
            let place = (0..D).map(|axis| ((first[axis] + far(axis)) as u64).wrapping_mul(STRIDES[axis]));
            let slopes = Random::new(place.fold(self.key, u64::wrapping_add)).next();
            let (mut height, mut weight) = (0.0, 1.0);
            for axis in 0..D {
                height += f64::from((slopes >> (16 * axis)) as i16) * (within[axis] - f64::from(far(axis)));
                weight *= if far(axis) == 1 { eased[axis] } else { 1.0 - eased[axis] };
            }
            sum += height * weight;
        }
        sum * (1.5 / 32768.0)
    }

    /// With two finer and weaker copies of itself added.
    #[inline]
    pub fn rough<const D: usize>(self, point: [f64; D]) -> f64 {
        let octave =
            |number: u64, frequency| Self { key: self.key ^ number << 60, ..self }.at(math::scale(point, frequency));
        octave(0, 1.0) + 0.42 * octave(1, 2.1) + 0.16 * octave(2, 4.7)
    }
}
