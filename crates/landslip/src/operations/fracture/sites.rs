//! The patterns of fracture. Each scatters sites, and a cell belongs to the nearest site.

use wide::f32x4;

use super::runs::Run;
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::kernels;
use crate::data::material::Fracture;

/// How far a lump's site strays from its point of the lattice, in edges of the lattice.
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
    /// Sites at some cells of the part, in a space that is squashed along the shards' long axis.
    Shards {
        sites: Vec<Vector<N>>,
        long_axis: Vector<N>,
    },
}

impl<const N: usize> Sites<N> {
    pub fn new(part: &[&Run<N>], least_edge: u32, mut random: Random) -> Self {
        match part[0].kind.pattern() {
            Fracture::Whole => Self::One,
            Fracture::Chunks(edge) => {
                let edge = edge.max(least_edge);
                let offset = Vector::from_fn(|_| (random.next() % u64::from(edge)) as i32);
                Self::Lattice { edge: edge as i32, offset, seed: random.next() }
            }
            Fracture::Shards(count) => {
                let long_axis = Vector::from_fn(|_| random.signed()).normalized().unwrap_or(Vector::ZERO);
                let sites = spread(part, count.into(), random).map(|cell| squash(cell, long_axis)).collect();
                Self::Shards { sites, long_axis }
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

    /// Calls `span` with the x range and the site of each span of a run, from the left.
    pub fn split(&self, run: &Run<N>, mut span: impl FnMut(i32, i32, u64)) {
        match self {
            Self::One => span(run.first[X], run.end, 0),
            Self::Lattice { edge: 1, .. } => {
                for x in run.first[X]..run.end {
                    span(x, x + 1, key(run.first.with(X, x), 0));
                }
            }
            &Self::Lattice { edge, offset, seed } => split_by_lattice(run, edge, offset, seed, span),
            Self::Shards { sites, long_axis } => split_by_shards(run, sites, *long_axis, span),
        }
    }
}

/// One cell at random from each of `count` equal shares of a part, so that no two cells are the same.
fn spread<const N: usize>(part: &[&Run<N>], count: u64, mut random: Random) -> impl Iterator<Item = IVector<N>> {
    let length = |run: &Run<N>| (run.end - run.first[X]) as u64;
    let cells: u64 = part.iter().map(|run| length(run)).sum();
    let count = count.min(cells);
    let mut run = 0;
    let mut before = 0;
    (0..count).map(move |share| {
        let (from, to) = (cells * share / count, cells * (share + 1) / count);
        let chosen = from + random.next() % (to - from);
        while before + length(part[run]) <= chosen {
            before += length(part[run]);
            run += 1;
        }
        part[run].first + Vector::along(X, (chosen - before) as i32)
    })
}

fn squash<const N: usize>(cell: IVector<N>, long_axis: Vector<N>) -> Vector<N> {
    let point = cell.as_f64();
    point - long_axis * (SHARD_STRETCH * point.dot(long_axis))
}

fn split_by_shards<const N: usize>(
    run: &Run<N>,
    sites: &[Vector<N>],
    long_axis: Vector<N>,
    mut span: impl FnMut(i32, i32, u64),
) {
    let nearest = |x: i32| {
        let point = squash(run.first.with(X, x), long_axis);
        let distance = |site: &Vector<N>| (*site - point).length_squared().to_bits();
        (0..).zip(sites).min_by_key(|(_, site)| distance(site)).map_or(0, |(number, _)| number)
    };
    let mut from = run.first[X];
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
    /// The squared distance of each site from the row.
    off_row: [f32; 4],
}

impl Face {
    /// `within` is where the row passes through the box. In 2D each site stands twice.
    #[inline(always)]
    fn new<const N: usize>(corner: IVector<N>, within: Vector<N, f32>, seed: u64) -> Self {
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
        Self { keys, xs: math::each(|number| place(number, X)), off_row }
    }

    /// The distance of each site from `x` on the row. The site's number, counted from `first`, rides in the low
    /// bits, so that a minimum finds both the distance and the site.
    #[inline(always)]
    fn ranked(&self, x: f32, first: u32) -> f32x4 {
        let numbers = f32x4::from(math::each::<4, _>(|number| f32::from_bits(first + number as u32)));
        let gaps = f32x4::from(self.xs) - f32x4::splat(x);
        (f32x4::splat(1.0) + gaps * gaps + f32x4::from(self.off_row)) & f32x4::splat(f32::from_bits(!7)) | numbers
    }
}

/// Splits a run by comparing each cell with the sites at the corners of its box of the lattice.
fn split_by_lattice<const N: usize>(
    run: &Run<N>,
    edge: i32,
    offset: IVector<N>,
    seed: u64,
    mut span: impl FnMut(i32, i32, u64),
) {
    let place = run.first + offset;
    let mut corner = place.map(|part| part.div_euclid(edge));
    let step = 1.0 / edge as f32;
    let within = (place - corner * edge).map(|part| (part as f32 + 0.5) * step);
    let least = |a: f32, b: f32| if a < b { a } else { b };
    let mut sites = [0; 64];
    let mut cells = 0;
    let mut far = Face::new(corner, within, seed);
    while run.first[X] + cells < run.end {
        let left = corner[X] * edge - offset[X];
        corner[X] += 1;
        let faces = [far, Face::new(corner, within, seed)];
        for x in run.first[X] + cells..run.end.min(left + edge) {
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
    let mut from = run.first[X];
    for last in kernels::ones(ends) {
        let to = run.first[X] + last as i32 + 1;
        span(from, to, sites[last]);
        from = to;
    }
}
