//! The patterns. Each scatters sites, and a cell belongs to the nearest one.

use wide::f32x4;

use super::runs::Run;
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::kernels;
use crate::data::material::{Fracture, Materials};

/// How far a chunk's site strays from its point of the lattice, in edges.
const JITTER: f32 = 0.38;
/// How much less distance counts along a shard than across it.
const SHARD_STRETCH: f64 = 0.75;

pub(super) enum Sites<const N: usize> {
    One,
    /// A site near each point of a lattice.
    Lattice {
        edge: i32,
        offset: IVector<N>,
        seed: u64,
    },
    /// Cells of the part, in a space that is squashed along the grain.
    Shards {
        sites: Vec<Vector<N>>,
        grain: Vector<N>,
    },
}

impl<const N: usize> Sites<N> {
    pub fn new(part: &[&Run<N>], materials: &Materials, least_edge: u32, mut random: Random) -> Self {
        match materials.of(part[0].byte).fracture {
            Fracture::Whole => Self::One,
            Fracture::Chunks(edge) => {
                let edge = edge.max(least_edge);
                let offset = math::each(|_| (random.next() % u64::from(edge)) as i32);
                Self::Lattice { edge: edge as i32, offset: Vector(offset), seed: random.next() }
            }
            Fracture::Shards(count) => {
                let grain = Vector::from_fn(|_| random.signed()).normalized().unwrap_or(Vector::ZERO);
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

fn at_x<const N: usize>(run: &Run<N>, x: i32) -> IVector<N> {
    Vector::from_fn(|axis| if axis == 0 { x } else { run.first[axis] })
}

/// One cell at random from each of `count` equal shares of a part, so that no two are the same.
fn spread<const N: usize>(part: &[&Run<N>], count: u64, mut random: Random) -> impl Iterator<Item = IVector<N>> {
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

fn squash<const N: usize>(cell: IVector<N>, grain: Vector<N>) -> Vector<N> {
    let point = cell.map(f64::from);
    point - grain * (SHARD_STRETCH * point.dot(grain))
}

fn cut_by_shards<const N: usize>(
    run: &Run<N>,
    sites: &[Vector<N>],
    grain: Vector<N>,
    mut span: impl FnMut(i32, i32, u64),
) {
    let nearest = |x: i32| {
        let point = squash(at_x(run, x), grain);
        let distance = |site: &Vector<N>| (*site - point).length_squared().to_bits();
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
fn key<const N: usize>(point: IVector<N>, seed: u64) -> u64 {
    Random::new(point.iter().fold(0, |all: u64, &part| (all << 21).wrapping_add(part as u64)) ^ seed).next()
}

/// The sites on one face of a box of the lattice, as a row sees them. Lengths are in edges.
#[derive(Clone, Copy, Default)]
struct Face {
    keys: [u64; 4],
    xs: [f32; 4],
    /// Squared.
    off_row: [f32; 4],
}

impl Face {
    /// `within` is where the row passes through the box. In 2D each site stands twice.
    #[inline(always)]
    fn new<const N: usize>(corner: IVector<N>, within: [f32; N], seed: u64) -> Self {
        let side = |number: usize, axis: usize| (number << 1 >> axis) as i32 & 1;
        let keys: [u64; 4] =
            math::each(|number| key::<N>(Vector::from_fn(|axis| corner[axis] + side(number, axis)), seed));
        let place = |number: usize, axis: usize| {
            side(number, axis) as f32 + f32::from((keys[number] >> (16 * axis)) as i16) * (JITTER / 32768.0)
        };
        let mut off_row = [0.0; 4];
        for axis in 1..N {
            let gaps: [f32; 4] = math::each(|number| place(number, axis) - within[axis]);
            off_row = math::each(|number| off_row[number] + gaps[number] * gaps[number]);
        }
        Self { keys, xs: math::each(|number| place(number, 0)), off_row }
    }

    /// The distance of each site from `x` on the row. Its number, from `first`, rides in the low
    /// bits, so that a minimum finds both.
    #[inline(always)]
    fn ranked(&self, x: f32, first: u32) -> f32x4 {
        let numbers = f32x4::from(math::each::<4, _>(|number| f32::from_bits(first + number as u32)));
        let gaps = f32x4::from(self.xs) - f32x4::splat(x);
        (f32x4::splat(1.0) + gaps * gaps + f32x4::from(self.off_row)) & f32x4::splat(f32::from_bits(!7)) | numbers
    }
}

/// A cell is compared with the sites at the corners of its box of the lattice.
fn cut_by_lattice<const N: usize>(
    run: &Run<N>,
    edge: i32,
    offset: IVector<N>,
    seed: u64,
    mut span: impl FnMut(i32, i32, u64),
) {
    let place = run.first + offset;
    let mut corner: IVector<N> = Vector::from_fn(|axis| place[axis].div_euclid(edge));
    let step = 1.0 / edge as f32;
    let within = Vector::from_fn(|axis| ((place[axis] - corner[axis] * edge) as f32 + 0.5) * step);
    let least = |a: f32, b: f32| if a < b { a } else { b };
    let (mut sites, mut cells) = ([0; 64], 0);
    let mut far = Face::new(corner, within.0, seed);
    while run.first[0] + cells < run.end {
        let left = corner[0] * edge - offset[0];
        corner[0] += 1;
        let faces = [far, Face::new(corner, within.0, seed)];
        for x in run.first[0] + cells..run.end.min(left + edge) {
            let along = ((x - left) as f32 + 0.5) * step;
            let (near, far) = (faces[0].ranked(along, 0), faces[1].ranked(along - 1.0, 4));
            let best = near.fast_min(far).to_array();
            let number = least(least(best[0], best[2]), least(best[1], best[3])).to_bits() as usize % 8;
            sites[cells as usize] = faces[number / 4].keys[number % 4];
            cells += 1;
        }
        far = faces[1];
    }
    let ends =
        (1..cells as usize).fold(1 << (cells - 1), |ends, x| ends | u64::from(sites[x - 1] != sites[x]) << (x - 1));
    let mut from = run.first[0];
    for last in kernels::ones(ends) {
        let to = run.first[0] + last as i32 + 1;
        span(std::mem::replace(&mut from, to), to, sites[last]);
    }
}
