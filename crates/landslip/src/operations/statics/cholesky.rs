//! Solves a sparse, symmetric, positive definite system of small square blocks, a little in each tick.
//!
//! A direct method takes load across a span of any length at once, where an iterative one moves it a bond at a time.
//! It is the engine's own because it has to stop anywhere, count its work, and give the same bits on every machine.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::task::Meter;

/// By columns.
pub(super) type Square<const D: usize> = [[f64; D]; D];

/// An order in which to eliminate the unknowns, and the blocks that its factor has.
pub(super) struct Pattern {
    /// The turn of each unknown. All else goes by turns.
    turns: Vec<usize>,
    /// Where each column starts in `rows`, and where the last ends.
    starts: Vec<usize>,
    /// The rows of each column, in order. The first is on the diagonal.
    rows: Vec<u32>,
}

impl Pattern {
    /// Always takes the unknown with the fewest neighbors next. It gives up if factoring would take more than
    /// `most_products` products of blocks.
    pub async fn of(mut neighbors: Vec<Vec<u32>>, most_products: usize, meter: &Meter) -> Option<Self> {
        const WAITING: usize = usize::MAX;
        let mut turns = vec![WAITING; neighbors.len()];
        let mut pending: BinaryHeap<_> = (0..turns.len()).map(|it| Reverse((neighbors[it].len(), it))).collect();
        let (mut order, mut products, mut merged) = (Vec::with_capacity(turns.len()), 0, Vec::new());
        while let Some(Reverse((degree, next))) = pending.pop() {
            if turns[next] != WAITING || degree != neighbors[next].len() {
                continue;
            }
            products += degree * (degree + 1) / 2;
            if products > most_products {
                return None;
            }
            turns[next] = order.len();
            order.push(next);
            let clique = std::mem::take(&mut neighbors[next]);
            let mut work = 60;
            for &other in &clique {
                let own = &mut neighbors[other as usize];
                unite(own, &clique, [other, next as u32], &mut merged);
                work += 40 + 2 * merged.len();
                if merged.len() != own.len() {
                    pending.push(Reverse((merged.len(), other as usize)));
                }
                own.clone_from(&merged);
            }
            neighbors[next] = clique;
            meter.spend(work).await;
        }
        let (mut starts, mut rows) = (vec![0], Vec::new());
        for (turn, &unknown) in order.iter().enumerate() {
            rows.push(turn as u32);
            rows.extend(neighbors[unknown].iter().map(|&other| turns[other as usize] as u32));
            rows[starts[turn]..].sort_unstable();
            starts.push(rows.len());
            meter.spend(20 + 10 * neighbors[unknown].len()).await;
        }
        Some(Self { turns, starts, rows })
    }

    fn column(&self, turn: usize) -> std::ops::Range<usize> {
        self.starts[turn]..self.starts[turn + 1]
    }
}

/// The union of two sorted lists, less two members.
fn unite(a: &[u32], b: &[u32], left_out: [u32; 2], union: &mut Vec<u32>) {
    union.clear();
    let (mut i, mut j) = (0, 0);
    while i < a.len() || j < b.len() {
        let (x, y) = (a.get(i).copied().unwrap_or(u32::MAX), b.get(j).copied().unwrap_or(u32::MAX));
        let least = x.min(y);
        (i, j) = (i + usize::from(x == least), j + usize::from(y == least));
        if least != left_out[0] && least != left_out[1] {
            union.push(least);
        }
    }
}

/// The lower half of a matrix, and then its factor.
pub(super) struct System<const D: usize> {
    pattern: Pattern,
    blocks: Vec<Square<D>>,
}

impl<const D: usize> System<D> {
    pub const PRODUCT_WORK: usize = 3 + D * D * D / 8;

    pub async fn zero(pattern: Pattern, meter: &Meter) -> Self {
        let mut blocks = Vec::with_capacity(pattern.rows.len());
        for &end in &pattern.starts {
            meter.spend((end - blocks.len()) * D * D).await;
            blocks.resize(end, [[0.0; D]; D]);
        }
        Self { pattern, blocks }
    }

    /// The block that couples two unknowns, or `None` if that is in the upper half.
    pub fn block(&mut self, row: usize, column: usize) -> Option<&mut Square<D>> {
        let places = self.pattern.column(self.pattern.turns[column]);
        let place = self.pattern.rows[places.clone()].binary_search(&(self.pattern.turns[row] as u32)).ok()?;
        Some(&mut self.blocks[places.start + place])
    }

    /// Replaces the right-hand side by the solution.
    pub async fn solve(mut self, values: &mut [[f64; D]], meter: &Meter) {
        self.factor(meter).await;
        let Self { pattern, blocks } = self;
        let mut in_turn = vec![[0.0; D]; values.len()];
        for (value, &turn) in values.iter().zip(&pattern.turns) {
            in_turn[turn] = *value;
        }
        for turn in 0..in_turn.len() {
            let (places, mut own) = (pattern.column(turn), in_turn[turn]);
            let diagonal = &blocks[places.start];
            for k in 0..D {
                own[k] /= diagonal[k][k];
                for i in k + 1..D {
                    own[i] -= diagonal[k][i] * own[k];
                }
            }
            in_turn[turn] = own;
            for place in places.clone().skip(1) {
                subtract_columns(&mut in_turn[pattern.rows[place] as usize], &blocks[place], &own);
            }
            meter.spend(places.len() * D * D).await;
        }
        for turn in (0..in_turn.len()).rev() {
            let (places, mut own) = (pattern.column(turn), in_turn[turn]);
            for place in places.clone().skip(1) {
                for k in 0..D {
                    own[k] -= dot(&blocks[place][k], &in_turn[pattern.rows[place] as usize]);
                }
            }
            let diagonal = &blocks[places.start];
            for k in (0..D).rev() {
                own[k] = (own[k] - (k + 1..D).map(|i| diagonal[k][i] * own[i]).sum::<f64>()) / diagonal[k][k];
            }
            in_turn[turn] = own;
            meter.spend(places.len() * D * D).await;
        }
        for (value, &turn) in values.iter_mut().zip(&pattern.turns) {
            *value = in_turn[turn];
        }
    }

    /// Each column gathers what the earlier columns with a block in its row take from it.
    async fn factor(&mut self, meter: &Meter) {
        let Self { pattern, blocks } = self;
        let count = pattern.turns.len();
        // For each column, the part of each earlier one that bears on it.
        let mut updates = vec![Vec::<std::ops::Range<usize>>::new(); count];
        let mut place_of_row = vec![0; count];
        for turn in 0..count {
            let places = pattern.column(turn);
            for (place, &row) in pattern.rows[places.clone()].iter().enumerate() {
                place_of_row[row as usize] = place;
            }
            let (earlier, own) = blocks[..places.end].split_at_mut(places.start);
            let scale: [f64; D] = std::array::from_fn(|k| own[0][k][k]);
            let mut products = 2 * own.len();
            for update in std::mem::take(&mut updates[turn]) {
                products += update.len();
                subtract_update(own, &earlier[update.clone()], &pattern.rows[update.clone()], &place_of_row);
                if update.len() > 1 {
                    updates[pattern.rows[update.start + 1] as usize].push(update.start + 1..update.end);
                }
            }
            finish_column(own, scale);
            if places.len() > 1 {
                updates[pattern.rows[places.start + 1] as usize].push(places.start + 1..places.end);
            }
            meter.spend(products * Self::PRODUCT_WORK).await;
        }
    }
}

#[inline(always)]
pub(super) fn dot<const D: usize>(a: &[f64; D], b: &[f64; D]) -> f64 {
    let mut sum = 0.0;
    for k in 0..D {
        sum += a[k] * b[k];
    }
    sum
}

#[inline(always)]
fn subtract_columns<const D: usize>(target: &mut [f64; D], columns: &Square<D>, weights: &[f64; D]) {
    let mut left = *target;
    for k in 0..D {
        for i in 0..D {
            left[i] -= columns[k][i] * weights[k];
        }
    }
    *target = left;
}

/// Takes from a column the product of part of an earlier one with the transpose of that part's first block.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn subtract_update<const D: usize>(own: &mut [Square<D>], part: &[Square<D>], rows: &[u32], place_of_row: &[usize]) {
    let weights: Square<D> = std::array::from_fn(|column| std::array::from_fn(|k| part[0][k][column]));
    for (block, &row) in part.iter().zip(rows) {
        let target = &mut own[place_of_row[row as usize]];
        for column in 0..D {
            subtract_columns(&mut target[column], block, &weights[column]);
        }
    }
}

/// Factors the block on the diagonal, and divides the others by that. `scale` is the matrix's own diagonal.
fn finish_column<const D: usize>(column: &mut [Square<D>], scale: [f64; D]) {
    // Rounding may leave nothing of a pivot where something huge hangs by a thread.
    const LEAST_PIVOT: f64 = 1e-15;
    for k in 0..D {
        let diagonal = &column[0];
        let weights: [f64; D] = std::array::from_fn(|j| diagonal[j][k]);
        let left = diagonal[k][k] - weights[..k].iter().map(|weight| weight * weight).sum::<f64>();
        let pivot = left.max(scale[k] * LEAST_PIVOT).sqrt();
        let inverse = 1.0 / pivot;
        for block in column.iter_mut() {
            let mut own = block[k];
            for j in 0..k {
                for i in 0..D {
                    own[i] -= block[j][i] * weights[j];
                }
            }
            block[k] = own.map(|part| part * inverse);
        }
        column[0][k][k] = pivot;
    }
}
