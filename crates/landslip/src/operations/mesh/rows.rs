//! A chunk's cells as rows of bits, with one cell more on every side.

use crate::data::grid::{Chunk, ChunkPos, Grid, Layout, Plane, Share};

pub(super) const EDGE: usize = Layout::<3>::EDGE as usize;
const LAYER_WORDS: usize = Layout::<3>::LAYER_WORDS;
const ROW: u64 = Layout::<3>::ROW;

/// By y and then z, with x in the bits. Each counts from one before the chunk's first cell. The spare layer and rows
/// are blank, so that a loop may look two cells ahead.
#[derive(Clone)]
pub(super) struct Rows(pub [[u64; EDGE + 4]; EDGE + 3]);

/// A chunk and the 26 around it, in the order of [`Region::cells`](crate::Region::cells).
#[derive(Clone, Copy)]
pub(crate) struct Neighborhood<'a>(pub [Option<&'a Chunk<3>>; 27]);

impl<'a> Neighborhood<'a> {
    pub const MIDDLE: usize = 13;

    pub fn of(grid: &'a Grid<3>, ChunkPos([x, y, z]): ChunkPos<3>) -> Self {
        let step = |from: i32, steps: usize| from.saturating_add(steps as i32 % 3 - 1);
        Self(std::array::from_fn(|at| grid.chunk(ChunkPos([step(x, at), step(y, at / 9), step(z, at / 3)]))))
    }

    pub fn alone(chunk: Option<&'a Chunk<3>>) -> Self {
        Self(std::array::from_fn(|at| chunk.filter(|_| at == Self::MIDDLE)))
    }

    pub fn middle(&self) -> Option<&'a Chunk<3>> {
        self.0[Self::MIDDLE]
    }
}

impl Rows {
    pub const BLANK: Self = Self([[0; _]; _]);

    /// Adds the cells that pass, in some of the middle chunk's layers and in those that touch them.
    pub fn add(
        &mut self,
        around: &Neighborhood,
        layers: &std::ops::Range<usize>,
        passes: &impl Fn(&Plane<3>, u8) -> bool,
    ) {
        for (at, chunk) in around.0.iter().enumerate() {
            let place = [at % 3, at / 9, at / 3 % 3];
            // Each layer of the chunk that is read, and the layer here that the first becomes.
            let (from, first) = match place[1] {
                0 if layers.start == 0 => (EDGE - 1..EDGE, 0),
                1 => (layers.start.saturating_sub(1)..EDGE.min(layers.end + 1), layers.start.max(1)),
                2 if layers.end == EDGE => (0..1, EDGE + 1),
                _ => continue,
            };
            for plane in chunk.map_or(&[][..], Chunk::planes) {
                let share = plane.share(|byte| passes(plane, byte));
                if share != Share::None {
                    let select = |at, bits| plane.passing(at, bits, |byte| passes(plane, byte));
                    let select: Option<&dyn Fn(usize, u64) -> u64> = (share == Share::Some).then_some(&select);
                    add_plane(&mut self.0[first..][..from.len()], plane, from.start, [place[0], place[2]], select);
                }
            }
        }
    }

    pub fn unite(&mut self, other: &Self) {
        crate::data::grid::kernels::unite(self.0.as_flattened_mut(), other.0.as_flattened());
    }

    pub fn subtract(&mut self, other: &Self) {
        crate::data::grid::kernels::subtract(self.0.as_flattened_mut(), other.0.as_flattened());
    }

    /// A row of the chunk itself.
    #[inline(always)]
    pub fn inner(&self, y: usize, z: usize) -> u32 {
        (self.0[y + 1][z + 1] >> 1) as u32
    }
}

/// `x` and `z` say where the plane's chunk is: 0 before the middle one, 1 level with it, and 2 after it.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn add_plane(
    layers: &mut [[u64; EDGE + 4]],
    plane: &Plane<3>,
    first_layer: usize,
    [x, z]: [usize; 2],
    select: Option<&dyn Fn(usize, u64) -> u64>,
) {
    let cells = plane.band();
    let (wanted, down, up) = [(1 << (EDGE - 1), EDGE - 1, 0), (ROW, 0, 1), (1, 0, EDGE + 1)][x];
    for (layer, first) in layers.iter_mut().zip((first_layer * LAYER_WORDS..).step_by(LAYER_WORDS)) {
        if z != 1 {
            let (at, half, row) = if z == 0 { (first + LAYER_WORDS - 1, EDGE, 0) } else { (first, 0, EDGE + 1) };
            let bits = cells.word(at) & wanted << half;
            layer[row] |= select.map_or(bits, |select| select(at, bits)) >> half >> down << up;
            continue;
        }
        let whole = cells.words.get(first.wrapping_sub(cells.first)..).and_then(<[u64]>::first_chunk::<LAYER_WORDS>);
        let mut words = whole.copied().unwrap_or_else(|| std::array::from_fn(|at| cells.word(first + at)));
        if let Some(select) = select {
            for (at, word) in (first..).zip(&mut words) {
                *word = select(at, *word & (wanted | wanted << EDGE));
            }
        }
        for (pair, word) in layer[1..=EDGE].as_chunks_mut::<2>().0.iter_mut().zip(words) {
            pair[0] |= (word & wanted) >> down << up;
            pair[1] |= (word >> EDGE & wanted) >> down << up;
        }
    }
}
