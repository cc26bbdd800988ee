//! The light of one chunk, with all that decides it.

use super::optics::Medium;
use super::samples::{RUN, Samples};
use crate::base::math;
use crate::data::grid::Chunk;

/// Red, green, blue and sky, from the lowest byte up.
pub(super) type Sample = u32;

#[derive(Clone)]
pub(super) struct Tile<const N: usize> {
    /// The cells that were last seen, with those of sleeping pieces.
    pub cells: Chunk<N>,
    pub loss: Samples<u8>,
    pub shade: Samples<u8>,
    /// From glowing cells and lamps.
    pub glow: Samples<Sample>,
    /// What is left of the sun that falls straight down.
    pub sun: Samples<u8>,
    pub light: Samples<Sample>,
}

impl<const N: usize> Tile<N> {
    /// A dark tile of one medium.
    pub fn of(cells: Chunk<N>, medium: Medium) -> Self {
        Self {
            cells,
            loss: Samples::same(medium.loss),
            shade: Samples::same(medium.shade),
            glow: Samples::same(glow_of(medium)),
            sun: Samples::same(0),
            light: Samples::same(0),
        }
    }

    /// Sets a sample of `runs` runs, and says whether the light that it spreads or its shade has changed.
    #[inline]
    pub fn set_medium(&mut self, index: usize, medium: Medium, runs: usize) -> (bool, bool) {
        let spreads = self.loss.set(index, medium.loss, runs) | self.glow.set(index, glow_of(medium), runs);
        (spreads, self.shade.set(index, medium.shade, runs))
    }

    /// The light that a run has of its own.
    #[inline(always)]
    pub fn source(&self, run: usize) -> [Sample; RUN] {
        let (glow, sun) = (self.glow.run(run), self.sun.run(run));
        math::each(|at| glow[at] | Sample::from(sun[at]) << 24)
    }

    pub fn compact(&mut self) {
        self.loss.compact();
        self.shade.compact();
        self.glow.compact();
        self.sun.compact();
        self.light.compact();
    }
}

#[inline]
fn glow_of(Medium { glow: [red, green, blue], .. }: Medium) -> Sample {
    Sample::from_le_bytes([red, green, blue, 0])
}
