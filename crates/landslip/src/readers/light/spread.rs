//! Spreads light from sample to sample.
//!
//! A sample's light is the greater of its own, and its brightest neighbor's less what is lost on the way. Every step
//! loses something, so those equations have one solution. Working out again whatever is beside a change reaches it from
//! any start, whether the light has risen or fallen.

use wide::bytemuck::cast;
use wide::u8x16;

use super::samples::{Lattice, RUN, RunSet, Samples};
use super::tile::{Sample, Tile};
use super::{Field, Work};
use crate::base::math;
use crate::data::grid::{ChunkPos, Layout};

/// A tile's own place among the three by three by three around it.
const MIDDLE: usize = 13;

/// The steps along x, y and z to the rows that light a run's row.
const ROWS: [[i32; 3]; 4] = [[0, -1, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1]];

/// The light of a run, a byte to a lane.
#[derive(Clone, Copy)]
struct Lanes([u8x16; 2]);

/// One tile's light while it is worked out.
struct Spreading<'a, const N: usize> {
    lattice: Lattice<N>,
    air: u8,
    tile: &'a mut Tile<N>,
    around: [Option<&'a Samples<Sample>>; 27],
    dirty: RunSet,
    /// The runs of other tiles that have become dirty, each with its tile's place.
    spilled: &'a mut Vec<(usize, usize)>,
}

impl<const N: usize> Field<N> {
    pub(super) fn spread(&mut self, work: &mut Work<N>) {
        for &chunk in &work.added {
            self.start(chunk, work.dirty.entry(chunk).or_default());
        }
        for chunk in std::mem::take(&mut work.added).into_iter().chain(std::mem::take(&mut work.removed)) {
            self.mark_borders(chunk, work);
            work.changed.insert(chunk);
        }

        // Tiles take turns. Two that waited for each other to finish would count down against a third's stale light.
        let mut spilled = Vec::new();
        while !work.dirty.is_empty() {
            let mut round: Vec<_> = work.dirty.keys().copied().collect();
            round.sort_unstable();
            for chunk in round {
                let Some(dirty) = work.dirty.remove(&chunk).filter(|dirty| !dirty.is_empty()) else { continue };
                let Some(mut tile) = self.tiles.remove(&chunk) else { continue };
                let mut around = [None; 27];
                for place in neighbors::<N>() {
                    around[place] = self.tiles.get(&beside(chunk, place)).map(|tile| &tile.light);
                }
                let (lattice, air) = (self.lattice, self.falloff.air);
                if settle(Spreading { lattice, air, tile: &mut tile, around, dirty, spilled: &mut spilled }) {
                    work.changed.insert(chunk);
                }
                self.tiles.insert(chunk, tile);
                for (place, run) in spilled.drain(..) {
                    work.dirty.entry(beside(chunk, place)).or_default().insert(run);
                }
            }
        }
    }

    /// Gives a new tile the light that it has of its own.
    fn start(&mut self, chunk: ChunkPos<N>, dirty: &mut RunSet) {
        let (Some(tile), runs) = (self.tiles.get_mut(&chunk), self.lattice.runs()) else { return };
        tile.compact();
        if tile.glow.uniform().is_some() && tile.sun.uniform().is_some() {
            // No sample is brighter than another, so nothing spreads within it.
            tile.light = Samples::same(tile.source(0)[0]);
            *dirty = RunSet::default();
        } else {
            for run in 0..runs {
                tile.light.set_run(run, tile.source(run), runs);
            }
            dirty.fill(runs);
        }
    }

    /// Marks the runs on both sides of each border of a tile that has come or gone.
    fn mark_borders(&self, chunk: ChunkPos<N>, work: &mut Work<N>) {
        let own = self.tiles.get(&chunk).map_or(Some(0), |tile| tile.light.uniform());
        for place in neighbors::<N>() {
            let other = beside(chunk, place);
            let Some(tile) = self.tiles.get(&other) else { continue };
            // Equal light spreads neither way, and a dark tile has had none from one that is gone.
            if own.is_none() || own != tile.light.uniform() {
                mark_border(self.lattice, place, work.dirty.entry(chunk).or_default());
                mark_border(self.lattice, 2 * MIDDLE - place, work.dirty.entry(other).or_default());
            }
        }
    }
}

/// The steps along x, y and z to a place around a tile.
fn steps(place: usize) -> [i32; 3] {
    [place % 3, place / 3 % 3, place / 9].map(|part| part as i32 - 1)
}

/// The places of the tiles that share light with the middle one: eight in 2D, and six in 3D.
fn neighbors<const N: usize>() -> impl Iterator<Item = usize> {
    let places: &[usize] = if N == 2 { &[9, 10, 11, 12, 14, 15, 16, 17] } else { &[4, 10, 12, 14, 16, 22] };
    places.iter().copied()
}

fn beside<const N: usize>(chunk: ChunkPos<N>, place: usize) -> ChunkPos<N> {
    let steps = steps(place);
    ChunkPos(math::each(|axis| chunk.0[axis] + steps[axis]))
}

/// A tile's runs along x, y and z.
#[inline(always)]
fn extent<const N: usize>(lattice: Lattice<N>) -> [usize; 3] {
    [lattice.row_runs(), lattice.edge(), Layout::<N>::DEPTH]
}

/// Marks the runs that touch the tile at a place.
fn mark_border<const N: usize>(lattice: Lattice<N>, place: usize, dirty: &mut RunSet) {
    let (extent, steps) = (extent(lattice), steps(place));
    let span = |axis: usize| match steps[axis] {
        -1 => 0..1,
        0 => 0..extent[axis],
        _ => extent[axis] - 1..extent[axis],
    };
    for y in span(1) {
        for z in span(2) {
            for x in span(0) {
                dirty.insert((y * extent[2] + z) * extent[0] + x);
            }
        }
    }
}

/// Works out dirty runs until there are none, and says whether any changed.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn settle<const N: usize>(mut spreading: Spreading<'_, N>) -> bool {
    let words = spreading.lattice.runs().div_ceil(64);
    let (mut has_changed, mut is_upward) = (false, true);
    // A sweep carries light all the way in its own direction, so they go up and down by turns.
    while !spreading.dirty.is_empty() {
        for step in 0..words {
            let word = if is_upward { step } else { words - 1 - step };
            let mut ahead = u64::MAX;
            while let waiting @ 1.. = spreading.dirty.0[word] & ahead {
                let bit = if is_upward { waiting.trailing_zeros() } else { 63 - waiting.leading_zeros() };
                ahead = if is_upward { u64::MAX << bit } else { u64::MAX >> (63 - bit) };
                spreading.dirty.0[word] &= !(1 << bit);
                has_changed |= spreading.relight(word * 64 + bit as usize);
            }
        }
        is_upward = !is_upward;
    }
    has_changed
}

impl<const N: usize> Spreading<'_, N> {
    /// Works out one run from those around it. If it changes, they become dirty.
    #[inline(always)]
    fn relight(&mut self, run: usize) -> bool {
        let (old, new) = (*self.tile.light.run(run), self.solve(run));
        if !self.tile.light.set_run(run, new, self.lattice.runs()) {
            return false;
        }
        self.mark(run, ROWS[0]);
        self.mark(run, ROWS[1]);
        if N == 3 {
            self.mark(run, ROWS[2]);
            self.mark(run, ROWS[3]);
        }
        for (way, end) in [(-1, 0), (1, RUN - 1)] {
            if old[end] != new[end] {
                self.mark(run, [way, 0, 0]);
                if N == 2 {
                    self.mark(run, [way, -1, 0]);
                    self.mark(run, [way, 1, 0]);
                }
            }
        }
        true
    }

    #[inline(always)]
    fn solve(&self, run: usize) -> [Sample; RUN] {
        let (source, loss) = (self.tile.source(run), self.tile.loss.run(run));
        if *loss == [u8::MAX; RUN] {
            return source;
        }
        let loss = Lanes::of(math::each(|at| Sample::from(loss[at]) * 0x0101_0101));
        let air = Lanes::splat(self.air);
        let row = |steps| Lanes::of(*self.light(run, steps));
        let ends = |y| [self.light(run, [-1, y, 0])[RUN - 1], self.light(run, [1, y, 0])[0]];

        let (below, above) = (row(ROWS[0]), row(ROWS[1]));
        let arriving = if N == 2 {
            let diagonal = Lanes::splat((u16::from(self.air) * 181).div_ceil(128).min(255) as u8);
            below.max(above).less(air).max(below.sideways(ends(-1)).max(above.sideways(ends(1))).less(diagonal))
        } else {
            below.max(above).max(row(ROWS[2])).max(row(ROWS[3])).less(air)
        };
        let (mut light, ends) = (Lanes::of(source).max(arriving.less(loss)), ends(0));
        loop {
            let next = light.max(light.sideways(ends).less(air).less(loss));
            if next.0 == light.0 {
                return cast(light.0);
            }
            light = next;
        }
    }

    /// The place of the tile that holds the run some steps from another, and its number there.
    #[inline(always)]
    fn locate(&self, run: usize, [x, y, z]: [i32; 3]) -> (usize, usize) {
        let [across, up, deep] = extent(self.lattice);
        let (mut place, mut found) = (MIDDLE as isize, run as isize);
        let mut go = |step: i32, count: usize, stride: usize, place_stride: isize| {
            // Counts and strides are powers of two.
            let (step, last) = (step as isize, (count - 1) * stride);
            if step != 0 && run & last == if step < 0 { 0 } else { last } {
                place += step * place_stride;
                found -= step * last as isize;
            } else {
                found += step * stride as isize;
            }
        };
        go(x, across, 1, 1);
        go(y, up, across * deep, 3);
        go(z, deep, across, 9);
        (place as usize, found as usize)
    }

    #[inline(always)]
    fn light(&self, run: usize, steps: [i32; 3]) -> &[Sample; RUN] {
        match self.locate(run, steps) {
            (MIDDLE, run) => self.tile.light.run(run),
            (place, run) => self.around[place].map_or(&[0; RUN], |light| light.run(run)),
        }
    }

    #[inline(always)]
    fn mark(&mut self, run: usize, steps: [i32; 3]) {
        match self.locate(run, steps) {
            (MIDDLE, run) => self.dirty.insert(run),
            (place, run) if self.around[place].is_some() => self.spilled.push((place, run)),
            _ => {}
        }
    }
}

impl Lanes {
    #[inline(always)]
    fn of(samples: [Sample; RUN]) -> Self {
        Self(cast(samples))
    }

    #[inline(always)]
    fn splat(byte: u8) -> Self {
        Self([u8x16::splat(byte); 2])
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self([self.0[0].max(other.0[0]), self.0[1].max(other.0[1])])
    }

    #[inline(always)]
    fn less(self, loss: Self) -> Self {
        Self([self.0[0].saturating_sub(loss.0[0]), self.0[1].saturating_sub(loss.0[1])])
    }

    /// The brighter of the two samples beside each, given those past the run's ends.
    #[inline(always)]
    fn sideways(self, [before, after]: [Sample; 2]) -> Self {
        let [a, b, c, d, e, f, g, h]: [Sample; RUN] = cast(self.0);
        Self::of([before, a, b, c, d, e, f, g]).max(Self::of([b, c, d, e, f, g, h, after]))
    }
}
