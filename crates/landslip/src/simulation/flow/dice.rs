//! The chances of one step. Each depends on only the seed, the step, what it is rolled for and a place.

use crate::base::random::Random;
use crate::base::vector::X;
use crate::data::grid::ChunkPos;

/// What the dice are rolled for.
#[derive(Clone, Copy)]
pub(super) enum Roll {
    Sinking,
    /// Which axis slides first, and which pairs of a layer.
    Order,
    /// The number of the pass.
    Drifting(usize),
    /// The number of a conversion's dice, and the side that its partner is on.
    Converting(usize, usize),
    Levelling,
    /// How much a jet throws, and from where.
    Pouring,
    Spraying,
    Eroding,
    Slumping,
    /// Which cells of a stream wait a step before they fall.
    Starting,
}

#[derive(Clone, Copy)]
pub(super) struct Dice {
    random: Random,
    pub step: u64,
}

/// The chances of one roll in one chunk.
#[derive(Clone, Copy)]
pub(super) struct Coins(u64);

impl Dice {
    pub fn new(seed: u64, step: u64) -> Self {
        Self { random: Random::new(!seed).with(step), step }
    }

    #[inline]
    pub fn stream(self, roll: Roll) -> Random {
        self.random.with(match roll {
            Roll::Sinking => 0,
            Roll::Order => 1,
            Roll::Levelling => 2,
            Roll::Drifting(pass) => 3 + pass as u64,
            Roll::Pouring => 8,
            Roll::Spraying => 9,
            Roll::Eroding => 10,
            Roll::Slumping => 11,
            Roll::Starting => 12,
            Roll::Converting(conversion, side) => 16 + 8 * conversion as u64 + side as u64,
        })
    }

    #[inline]
    pub fn coins<const N: usize>(self, roll: Roll, chunk: ChunkPos<N>) -> Coins {
        Coins(self.stream(roll).at(chunk.0).next())
    }

    /// The horizontal axes, in the order in which cells slide along them.
    pub fn axes<const N: usize>(self) -> &'static [usize] {
        const Z: usize = 2;
        if N == 2 { &[X] } else { [&[X, Z], &[Z, X]][self.stream(Roll::Order).next() as usize % 2] }
    }

    /// A bit for each layer of a row of chunks: whether its odd pairs along `axis` go first.
    #[inline]
    pub fn odd_first(self, axis: usize, chunk_y: i32) -> u64 {
        self.stream(Roll::Order).at([axis as i32, chunk_y]).next()
    }
}

impl Coins {
    /// A coin for each cell of a word, or 64 random bits for any other `key`.
    #[inline(always)]
    pub fn word(self, key: usize) -> u64 {
        Random::new(self.0.wrapping_add(key as u64)).next()
    }

    /// The cells of a word in which a gas drifts sideways: a quarter in 2D, and an eighth in 3D,
    /// which has twice the passes.
    #[inline(always)]
    pub fn drifting<const N: usize>(self, word: usize) -> u64 {
        (0..N).fold(u64::MAX, |all, turn| all & self.word(N * word + turn))
    }

    /// The cells of a word that a wind of this many cells a tick blows along. A gas that is blown does not rise in the
    /// same step, so no wind blows more than seven in eight.
    #[inline(always)]
    pub fn blown(self, word: usize, wind: f64) -> u64 {
        const BITS: usize = 6;
        let share = (wind.abs().min(0.875) * f64::from(1 << BITS) + 0.5) as u32;
        // Each coin halves the share so far, and adds a half if the next bit of the share is set.
        (0..BITS).fold(0, |blown, bit| {
            let coin = self.word(!(BITS * word + bit) & 0xffff_ffff);
            if share >> bit & 1 == 1 { blown | coin } else { blown & coin }
        })
    }

    /// Whether the cell with this index wins a chance, given out of 2^32.
    #[inline(always)]
    pub fn wins(self, index: usize, chance: u64) -> bool {
        self.word(index) >> 32 < chance
    }
}
