//! Gradient noise. Saved worlds depend on its every bit, and it has to be as fine at 2^30 as at zero.

use std::cell::Cell;

use crate::base::random::Random;
use crate::base::vector::{IVector, Vector};

/// Smooth hills and hollows about one unit apart, mostly within 0.6 of zero.
pub(super) struct Noise<const D: usize> {
    key: u64,
    /// Keeps the lattice, where the noise is zero, away from the world's axes.
    shift: f64,
    /// The box of the lattice that was last asked about, and the slopes at its corners.
    last: Cell<IVector<D>>,
    slopes: [Cell<Vector<D>>; 8],
}

/// A noise with two finer and weaker ones added.
pub(super) struct Rough([Noise<2>; 3]);

impl<const D: usize> Noise<D> {
    pub fn new(seed: u64, purpose: u64) -> Self {
        let mut random = Random::new(seed).with(purpose);
        let slopes = [const { Cell::new(Vector::ZERO) }; 8];
        let last = Cell::new(Vector::splat(i32::MIN));
        Self { key: random.next(), shift: 0.5 + 0.25 * random.signed(), last, slopes }
    }

    #[inline(always)]
    pub fn at(&self, point: Vector<D>) -> f64 {
        let point = point + Vector::splat(self.shift);
        let mut within = point - self.last.get().as_f64();
        if !within.iter().all(|part| (0.0..1.0).contains(part)) {
            within = self.enter(point);
        }
        let eased = within.map(|part| part * part * (3.0 - 2.0 * part));
        let mut sum = 0.0;
        for corner in 0..1 << D {
            let slopes = self.slopes[corner].get();
            let mut height = 0.0;
            let mut weight = 1.0;
            for axis in 0..D {
                let is_far = corner >> axis & 1 == 1;
                height += slopes[axis] * if is_far { within[axis] - 1.0 } else { within[axis] };
                weight *= if is_far { eased[axis] } else { 1.0 - eased[axis] };
            }
            sum += height * weight;
        }
        sum * (1.5 / 32768.0)
    }

    /// Moves to the box that a point is in, and returns the point's place in it.
    fn enter(&self, point: Vector<D>) -> Vector<D> {
        const STRIDES: [u64; 3] = [0x8da6_b343_9e37_79b9, 0xd816_3841_85eb_ca6b, 0xcb1a_b31f_c2b2_ae35];
        let first = point.floor();
        for corner in 0..1 << D {
            let place = (0..D).map(|axis| ((first[axis] + (corner >> axis & 1)) as u64).wrapping_mul(STRIDES[axis]));
            let bits = Random::new(place.fold(self.key, u64::wrapping_add)).next();
            self.slopes[corner as usize].set(Vector::from_fn(|axis| f64::from((bits >> (16 * axis)) as i16)));
        }
        self.last.set(first);
        point - first.as_f64()
    }
}

impl Rough {
    pub fn new(seed: u64, purpose: u64) -> Self {
        Self([0, 1, 2].map(|octave: u64| {
            let noise = Noise::new(seed, purpose);
            Noise { key: noise.key ^ octave << 60, ..noise }
        }))
    }

    #[inline]
    pub fn at(&self, point: Vector<2>) -> f64 {
        let [broad, finer, finest] = &self.0;
        broad.at(point) + 0.42 * finer.at(point * 2.1) + 0.16 * finest.at(point * 4.7)
    }
}
