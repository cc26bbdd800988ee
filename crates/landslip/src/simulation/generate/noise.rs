//! Gradient noise. Saved worlds depend on its every bit, and it has to be as fine at 2^30 as at zero.

use std::cell::Cell;

use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::Vector;

/// Smooth hills and hollows about one unit apart, mostly within 0.6 of zero.
pub(super) struct Noise<const D: usize> {
    key: u64,
    /// Keeps the lattice, where the noise is zero, away from the world's axes.
    shift: f64,
    /// The box of the lattice that was last asked about, and the slopes at its corners.
    last: Cell<[i32; D]>,
    slopes: [Cell<[f64; D]>; 8],
}

/// A noise with two finer and weaker ones added.
pub(super) struct Rough([Noise<2>; 3]);

impl<const D: usize> Noise<D> {
    pub fn new(seed: u64, purpose: u64) -> Self {
        let mut random = Random::new(seed).with(purpose);
        let slopes = [(); 8].map(|()| Cell::new([0.0; D]));
        Self { key: random.next(), shift: 0.5 + 0.25 * random.signed(), last: Cell::new([i32::MIN; D]), slopes }
    }

    #[inline(always)]
    pub fn at(&self, point: [f64; D]) -> f64 {
        let point: [f64; D] = math::each(|axis| point[axis] + self.shift);
        let last = self.last.get();
        let mut within: [f64; D] = math::each(|axis| point[axis] - f64::from(last[axis]));
        if !within.iter().all(|part| (0.0..1.0).contains(part)) {
            within = self.enter(point);
        }
        let eased: [f64; D] = math::each(|axis| within[axis] * within[axis] * (3.0 - 2.0 * within[axis]));
        let mut sum = 0.0;
        for corner in 0..1 << D {
            let (slopes, mut height, mut weight) = (self.slopes[corner].get(), 0.0, 1.0);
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
    fn enter(&self, point: [f64; D]) -> [f64; D] {
        const STRIDES: [u64; 3] = [0x8da6_b343_9e37_79b9, 0xd816_3841_85eb_ca6b, 0xcb1a_b31f_c2b2_ae35];
        let first: [i32; D] = math::each(|axis| math::floor(point[axis]));
        for corner in 0..1 << D {
            let place = (0..D).map(|axis| ((first[axis] + (corner >> axis & 1)) as u64).wrapping_mul(STRIDES[axis]));
            let bits = Random::new(place.fold(self.key, u64::wrapping_add)).next();
            self.slopes[corner as usize].set(math::each(|axis| f64::from((bits >> (16 * axis)) as i16)));
        }
        self.last.set(first);
        math::each(|axis| point[axis] - f64::from(first[axis]))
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
    pub fn at(&self, point: [f64; 2]) -> f64 {
        let [broad, finer, finest] = &self.0;
        broad.at(point) + 0.42 * finer.at((Vector(point) * 2.1).0) + 0.16 * finest.at((Vector(point) * 4.7).0)
    }
}
