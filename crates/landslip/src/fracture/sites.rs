//! The patterns. Each scatters sites, and a cell belongs to the nearest one.

use std::array::from_fn;

use super::runs::Run;
use crate::material::{Fracture, Materials};
use crate::math::{self, Random};

/// How far a chunk's site strays from its point of the lattice, in edges.
const JITTER: f32 = 0.38;
/// How much less distance counts along a shard than across it.
const SHARD_STRETCH: f64 = 0.75;

pub(super) enum Sites<const N: usize> {
    One,
    /// A site near each point of a lattice.
    Lattice {
        edge: i32,
        offset: [i32; N],
        seed: u64,
    },
    /// Cells of the part, in a space that is squashed along the grain.
    Shards {
        sites: Vec<[f64; N]>,
        grain: [f64; N],
    },
}

impl<const N: usize> Sites<N> {
    pub fn new(part: &[&Run<N>], materials: &Materials, mut random: Random) -> Self {
        match materials.of(part[0].byte).fracture {
            Fracture::Whole => Self::One,
            Fracture::Chunks(edge) => {
                let offset = from_fn(|_| (random.next() % u64::from(edge)) as i32);
                Self::Lattice { edge: edge as i32, offset, seed: random.next() }
            }
            Fracture::Shards(count) => {
                let grain = math::normalize(from_fn(|_| random.signed())).unwrap_or([0.0; N]);
                let sites = spread(part, count.into(), random).map(|cell| squash(cell, grain)).collect();
                Self::Shards { sites, grain }
            }
        }
    }

    /// The fewest cells that make a fragment. Fewer are a sliver, which joins a neighbor.
    pub fn least_core(&self) -> u64 {
        match *self {
            Self::Lattice { edge, .. } => (edge as u64).max((edge as u64).pow(N as u32 - 1) / 2),
            _ => 1,
        }
    }

    /// Calls `span` with the x range and the site of each stretch of a run, from the left.
    pub fn cut(&self, run: &Run<N>, mut span: impl FnMut(i32, i32, u64)) {
        match self {
            Self::One => span(run.first[0], run.end, 0),
            Self::Lattice { edge: 1, .. } => (run.first[0]..run.end).for_each(|x| span(x, x + 1, key(at_x(run, x), 0))),
            &Self::Lattice { edge, offset, seed } => cut_by_lattice(run, edge, offset, seed, span),
            Self::Shards { sites, grain } => cut_by_shards(run, sites, *grain, span),
        }
    }
}

fn at_x<const N: usize>(run: &Run<N>, x: i32) -> [i32; N] {
    from_fn(|axis| if axis == 0 { x } else { run.first[axis] })
}

/// One cell at random from each of `count` equal shares of a part, so that no two are the same.
fn spread<const N: usize>(part: &[&Run<N>], count: u64, mut random: Random) -> impl Iterator<Item = [i32; N]> {
    let length = |run: &Run<N>| (run.end - run.first[0]) as u64;
    let cells: u64 = part.iter().map(|run| length(run)).sum();
    let count = count.min(cells);
    let (mut run, mut before) = (0, 0);
    (0..count).map(move |share| {
        let (from, to) = (cells * share / count, cells * (share + 1) / count);
        let chosen = from + random.next() % (to - from);
        while before + length(part[run]) <= chosen {
            (run, before) = (run + 1, before + length(part[run]));
        }
        at_x(part[run], part[run].first[0] + (chosen - before) as i32)
    })
}

fn squash<const N: usize>(cell: [i32; N], grain: [f64; N]) -> [f64; N] {
    let point = cell.map(f64::from);
    math::sub(point, math::scale(grain, SHARD_STRETCH * math::dot(point, grain)))
}

fn cut_by_shards<const N: usize>(
    run: &Run<N>,
    sites: &[[f64; N]],
    grain: [f64; N],
    mut span: impl FnMut(i32, i32, u64),
) {
    let nearest = |x: i32| {
        let point = squash(at_x(run, x), grain);
        let distance = |site: &[f64; N]| math::dot(math::sub(*site, point), math::sub(*site, point)).to_bits();
        (0..).zip(sites).min_by_key(|(_, site)| distance(site)).map_or(0, |(number, _)| number)
    };
    let mut from = run.first[0];
    while from < run.end {
        // A site's cells are convex, so the end of its span can be found by halving.
        let site = nearest(from);
        let (mut inside, mut outside) = (from, run.end);
        while outside - inside > 1 {
            let middle = inside + (outside - inside) / 2;
            if nearest(middle) == site { inside = middle } else { outside = middle }
        }
        span(from, outside, site);
        from = outside;
    }
}

/// Names a point of the lattice, and is where its jitter comes from.
#[inline]
fn key<const N: usize>(point: [i32; N], seed: u64) -> u64 {
    Random::new(point.iter().fold(0, |all: u64, &part| (all << 21).wrapping_add(part as u64)) ^ seed).next()
}

/// A cell is compared with the sites at the corners of its box of the lattice.
fn cut_by_lattice<const N: usize>(
    run: &Run<N>,
    edge: i32,
    offset: [i32; N],
    seed: u64,
    mut span: impl FnMut(i32, i32, u64),
) {
    let place = math::add(run.first, offset);
    let (mut corner, within) = (place.map(|part| part.div_euclid(edge)), place.map(|part| part.rem_euclid(edge)));
    let step = 1.0 / edge as f32;
    let within = within.map(|part| (part as f32 + 0.5) * step);
    // The sites on one face of the box: for each its key, its x, and its squared distance from the row.
    let face = |corner: [i32; N]| -> [(u64, f32, f32); 4] {
        from_fn(|number| {
            let side: [i32; N] = from_fn(|axis| (number << 1 >> axis) as i32 & 1);
            let key = key(math::add(corner, side), seed);
            let jitter = |axis: usize| f32::from((key >> (16 * axis)) as i16) * (JITTER / 32768.0);
            let off_row = (1..N).map(|axis| side[axis] as f32 + jitter(axis) - within[axis]);
            (key, jitter(0), off_row.fold(0.0, |sum, part| sum + part * part))
        })
    };
    let (mut x, mut from, mut current) = (run.first[0], run.first[0], None);
    let mut near = face(corner);
    while x < run.end {
        let left = corner[0] * edge - offset[0];
        corner[0] += 1;
        let far = face(corner);
        for each in x..run.end.min(left + edge) {
            let along = ((each - left) as f32 + 0.5) * step;
            // The number of the site rides in the low bits of its distance, so `min` finds both.
            let ranked: [u32; 8] = from_fn(|number| {
                let (_, site_x, off_row) = [near, far][number / 4][number % 4];
                let gap = site_x + (number / 4) as f32 - along;
                (gap * gap + off_row).to_bits() & !7 | number as u32
            });
            let number = ranked.into_iter().fold(u32::MAX, u32::min) as usize % 8;
            let site = [&near, &far][number / 4][number % 4].0;
            if let Some(last) = current.replace(site).filter(|&last| last != site) {
                span(std::mem::replace(&mut from, each), each, last);
            }
        }
        (x, near) = (left + edge, far);
    }
    span(from, run.end, current.unwrap_or_default());
}
