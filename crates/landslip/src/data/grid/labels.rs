//! Labels the face-joined groups in a block of rows, a run of cells at a time.

use super::kernels::{low_bits, ones, run_starts};

/// The group of every run. Groups are numbered in the order of their lowest cells.
#[derive(Debug, Default)]
pub(crate) struct Labels {
    /// For each row, where its runs start in `of_run`. A row shares the runs of an equal neighbor.
    first_run: Vec<u16>,
    of_run: Vec<u16>,
    pub groups: u16,
}

impl Labels {
    /// The group of cell `x` in row number `row`, whose bits are `bits`.
    #[inline]
    pub fn at(&self, row: usize, bits: u64, x: usize) -> u16 {
        self.of_run[usize::from(self.first_run[row]) + run_number(bits, x)]
    }

    /// The groups of a row's runs, from the left. Entries past its last run belong to other rows.
    #[inline]
    pub fn of_row(&self, row: usize) -> &[u16] {
        &self.of_run[usize::from(self.first_run[row])..]
    }
}

/// Which run of `bits` holds bit `x`.
#[inline(always)]
fn run_number(bits: u64, x: usize) -> usize {
    (run_starts(bits) & low_bits(x as u32 + 1)).count_ones() as usize - 1
}

/// Unlike `==`, this has no call and no branch.
#[inline(always)]
fn same(a: &[u64], b: &[u64]) -> bool {
    let mut differing = 0;
    for (a, b) in a.iter().zip(b) {
        differing |= a ^ b;
    }
    differing == 0
}

/// A row of cells, and the number of its first run.
#[derive(Clone, Copy, Default)]
struct RowRuns {
    bits: u64,
    first_run: u16,
}

/// Union-find over runs, in which a parent always comes before its child.
/// Unlike the crate's `UnionFind`, it is 16 bits wide, and becomes the labels in place.
struct RunSets(Vec<u16>);

impl RunSets {
    #[inline(always)]
    fn root(&mut self, mut run: usize) -> usize {
        while usize::from(self.0[run]) != run {
            self.0[run] = self.0[usize::from(self.0[run])];
            run = usize::from(self.0[run]);
        }
        run
    }

    /// Joins the runs of two rows that hold each bit of `contacts`.
    #[inline(always)]
    fn join(&mut self, a: RowRuns, b: RowRuns, contacts: u64) {
        for x in ones(contacts) {
            let a = self.root(usize::from(a.first_run) + run_number(a.bits, x));
            let b = self.root(usize::from(b.first_run) + run_number(b.bits, x));
            self.0[a.max(b)] = a.min(b) as u16;
        }
    }

    /// Gives a row runs of its own, each under the first run of `beside` that it touches.
    #[inline(always)]
    fn add_row(&mut self, bits: u64, beside: RowRuns) -> RowRuns {
        let row = RowRuns { bits, first_run: self.0.len() as u16 };
        let mut rest = bits;
        let mut contacts = run_starts(bits & beside.bits);
        while rest != 0 {
            // Adding the lowest bit carries through the lowest run, and clears it.
            let lowest_bit = rest & rest.wrapping_neg();
            let run = rest & !rest.wrapping_add(lowest_bit);
            rest &= !run;
            if run & contacts == 0 {
                self.0.push(self.0.len() as u16);
            } else {
                let x = contacts.trailing_zeros() as usize;
                self.0.push(self.0[usize::from(beside.first_run) + run_number(beside.bits, x)]);
                self.join(row, beside, run & contacts & (contacts - 1));
                contacts &= !run;
            }
        }
        row
    }

    /// Takes in a row, and joins it to the rows behind it and below it. `diagonal` is both behind and below.
    #[inline(always)]
    fn link_row(&mut self, bits: u64, behind: RowRuns, below: RowRuns, diagonal: u64) -> RowRuns {
        // One neighbor gives the row its runs, or their parents. The other is left to be joined.
        let (row, other) = if bits == behind.bits {
            (behind, below)
        } else if bits == below.bits {
            (below, behind)
        } else if behind.bits == 0 {
            (self.add_row(bits, below), behind)
        } else {
            (self.add_row(bits, behind), below)
        };
        // Where four cells make a square, its other three sides have joined the two rows already.
        let squares = behind.bits & below.bits & diagonal;
        self.join(row, other, ends_of_runs_clear_of(bits & other.bits, squares));
        row
    }

    /// Turns parents into group numbers, and counts the groups.
    #[inline(always)]
    fn number(&mut self) -> u16 {
        let mut groups = 0;
        for run in 0..self.0.len() {
            let parent = usize::from(self.0[run]);
            self.0[run] = if parent == run { groups } else { self.0[parent] };
            groups += u16::from(parent == run);
        }
        groups
    }
}

/// The last bit of each run of `bits` that has no bit of `avoided`. A run that ends the word needs only that bit clear.
#[inline(always)]
fn ends_of_runs_clear_of(bits: u64, avoided: u64) -> u64 {
    let clear = bits & !avoided;
    // A carry from the start of a run gets past its end only if the whole run is clear.
    let past_the_ends = clear.wrapping_add(run_starts(bits) & clear) & !bits;
    past_the_ends >> 1 | (clear & 1 << 63)
}

/// Labels `rows`, which are layers of `depth` rows each, and hold fewer than 65,536 runs.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
pub(crate) fn label(rows: &[u64], depth: usize) -> Labels {
    let mut first_run = vec![0; rows.len()];
    let mut sets = RunSets(Vec::with_capacity(rows.len()));
    for start in (0..rows.len()).step_by(depth) {
        let under = start.checked_sub(depth);
        // A layer that repeats the layer under it shares its runs.
        if let Some(under) = under
            && same(&rows[under..start], &rows[start..])
        {
            first_run.copy_within(under..start, start);
            continue;
        }
        let mut behind = RowRuns::default();
        let mut diagonal = 0;
        for z in 0..depth {
            let below = match under {
                Some(under) => RowRuns { bits: rows[under + z], first_run: first_run[under + z] },
                None => RowRuns::default(),
            };
            let row = sets.link_row(rows[start + z], behind, below, diagonal);
            first_run[start + z] = row.first_run;
            behind = row;
            diagonal = below.bits;
        }
    }
    let groups = sets.number();
    Labels { first_run, of_run: sets.0, groups }
}
