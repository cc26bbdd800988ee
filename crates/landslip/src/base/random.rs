//! Chance that is the same on every machine.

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
    pub fn at<const N: usize>(self, place: impl Into<[i32; N]>) -> Self {
        place.into().iter().fold(self, |random, &part| random.with(part as u64))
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
