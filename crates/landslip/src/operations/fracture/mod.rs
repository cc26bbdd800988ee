//! Breaks a piece into fragments, a run of cells at a time.
//!
//! The runs are grouped into parts: of one material that has a pattern, or of any that have none. Each part's pattern gives every cell a site,
//! which splits the runs into spans. Touching spans of one site make a patch. A site's largest patch
//! is the core of a fragment and any other joins a neighbor, so every fragment is one component.

mod runs;
mod sites;

use rustc_hash::FxHashMap;

use crate::base::random::Random;
use crate::base::union_find::UnionFind;
use crate::base::vector::X;
use crate::data::grid::{Bits, CellSet, ChunkPos, Grid, Layout, kernels};
use crate::data::material::{Fracture, Materials, Tally};
use runs::{Run, Runs};
use sites::Sites;

/// Whether a piece of these materials breaks at all.
pub(crate) fn breaks(cells: &Tally, materials: &Materials) -> bool {
    cells.total() <= crate::base::limits::FRACTURE_CELLS
        && cells.iter().any(|(id, _)| materials.get(id).is_ok_and(|material| material.fracture != Fracture::Whole))
}

/// Cells of one run that have the same site.
struct Span {
    from: i32,
    to: i32,
    site: u64,
}

struct Spans {
    all: Vec<Span>,
    /// Where each run's spans start in `all`, and where the last one's end.
    starts: Vec<usize>,
    /// For each run, a bit at each x of its chunk where a span starts.
    borders: Vec<u64>,
}

impl Spans {
    fn of_run(&self, run: usize) -> std::ops::Range<usize> {
        self.starts[run]..self.starts[run + 1]
    }

    /// Calls `visit` with each two spans of one part that share a face, if the run of either is `wanted`.
    #[inline(always)]
    fn each_contact<const N: usize>(
        &self,
        runs: &Runs<N>,
        wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, usize),
    ) {
        for run in (0..runs.all.len()).filter(|&run| wanted(run)) {
            for span in self.of_run(run).skip(1) {
                visit(span - 1, span);
            }
        }
        let either = |&&(a, b): &&(usize, usize)| wanted(a) || wanted(b);
        for &(left, right) in runs.end_to_end.iter().filter(either) {
            visit(self.of_run(left).end - 1, self.of_run(right).start);
        }
        for &(a, b) in runs.side_by_side.iter().filter(either) {
            let (here, there) = (&runs.all[a], &runs.all[b]);
            let left = ChunkPos::of_cell(here.first).origin()[X];
            let (from, to) = (here.first[X].max(there.first[X]) - left, here.end.min(there.end) - left);
            let borders = [self.borders[a], self.borders[b]];
            let passed = kernels::span(0, from + 1);
            let first = |run: usize| self.starts[run] + (self.borders[run] & passed).count_ones() as usize - 1;
            let (mut a, mut b) = (first(a), first(b));
            visit(a, b);
            for x in kernels::ones((borders[0] | borders[1]) & kernels::span(from, to) & !passed) {
                a += (borders[0] >> x & 1) as usize;
                b += (borders[1] >> x & 1) as usize;
                visit(a, b);
            }
        }
    }

    /// Joins the spans of one site that touch.
    fn patches<const N: usize>(&self, runs: &Runs<N>) -> UnionFind {
        let mut patches = UnionFind::new(self.all.len());
        let mut join = |pairs: &[(usize, usize)]| {
            for &(a, b) in pairs {
                patches.join(a, b);
            }
        };
        // Each pair is written and then kept by counting, as a branch could not be predicted.
        let mut pairs = [(0, 0); 256];
        let mut kept = 0;
        let note = |a: usize, b: usize| {
            pairs[kept] = (a, b);
            kept += usize::from(self.all[a].site == self.all[b].site);
            if kept == pairs.len() {
                join(&pairs);
                kept = 0;
            }
        };
        self.each_contact(runs, |_| true, note);
        join(&pairs[..kept]);
        patches
    }
}

/// The fragments of a grid's solid cells, in the order of the chunks and rows that they start in.
/// The lumps of [`Fracture::Chunks`] are made larger if there would be more than about `most` of them.
pub(crate) fn fracture<const N: usize>(
    grid: &Grid<N>,
    materials: &Materials,
    most: u32,
    random: Random,
) -> Vec<CellSet<N>> {
    let runs = Runs::of(grid, materials);
    let share = grid.cell_count() / u64::from(most.max(1));
    let least_edge = (1..).find(|edge: &u32| u64::from(*edge).pow(N as u32) >= share).unwrap_or(1);
    let sites: Vec<_> =
        (0..).zip(runs.parts()).map(|(number, part)| Sites::new(&part, least_edge, random.with(number))).collect();
    let mut spans = Spans { all: Vec::new(), starts: vec![0], borders: Vec::new() };
    for run in &runs.all {
        let left = ChunkPos::of_cell(run.first).origin()[X];
        let mut borders = 0;
        sites[run.part].split(run, |from, to, site| {
            spans.all.push(Span { from, to, site });
            borders |= 1 << (from - left);
        });
        spans.starts.push(spans.all.len());
        spans.borders.push(borders);
    }

    let mut fragments = spans.patches(&runs);
    let mut cored = cores(&runs, &spans, &sites, fragments.roots());
    // Most runs lie wholly in cores, and two cores never join.
    let roots = fragments.roots();
    let has_stray: Vec<bool> =
        (0..runs.all.len()).map(|run| spans.of_run(run).any(|span| !cored[roots[span] as usize])).collect();
    let adopt = |a: usize, b: usize| {
        let (a, b) = (fragments.root(a), fragments.root(b));
        if !(cored[a] && cored[b])
            && let Some((kept, gone)) = fragments.join(a, b)
        {
            cored[kept] |= cored[gone];
        }
    };
    spans.each_contact(&runs, |run| has_stray[run], adopt);
    collect(&runs, &spans, fragments.roots())
}

/// For each span, whether it is the root of a patch that is the core of a fragment.
fn cores<const N: usize>(runs: &Runs<N>, spans: &Spans, sites: &[Sites<N>], patches: &[u32]) -> Vec<bool> {
    let mut cells = vec![0; spans.all.len()];
    for (number, span) in spans.all.iter().enumerate() {
        cells[patches[number] as usize] += (span.to - span.from) as u64;
    }
    let mut largest = FxHashMap::default();
    for (number, run) in runs.all.iter().enumerate() {
        for patch in spans.of_run(number).filter(|&patch| cells[patch] >= sites[run.part].least_core()) {
            let best = largest.entry((run.part, spans.all[patch].site)).or_insert(patch);
            *best = if cells[patch] > cells[*best] { patch } else { *best };
        }
    }
    let mut cored = vec![false; spans.all.len()];
    for patch in largest.into_values() {
        cored[patch] = true;
    }
    cored
}

/// The cells of each fragment, given the root of each span's fragment.
fn collect<const N: usize>(runs: &Runs<N>, spans: &Spans, roots: &[u32]) -> Vec<CellSet<N>> {
    let mut sets: Vec<CellSet<N>> = Vec::new();
    // A part here is a fragment's cells in one chunk. Its words are measured first, to be allocated once.
    let mut parts: Vec<(usize, ChunkPos<N>, std::ops::Range<usize>)> = Vec::new();
    let mut part_of = vec![0u32; spans.all.len()];
    let mut latest = vec![0u32; spans.all.len()];
    let place = |run: &Run<N>| (ChunkPos::of_cell(run.first), Layout::<N>::word_of_row(Layout::row(run.first)));
    for (number, run) in runs.all.iter().enumerate() {
        let (chunk, (word, _)) = place(run);
        for span in spans.of_run(number) {
            let root = roots[span] as usize;
            if root == span || parts[latest[root] as usize].1 != chunk {
                let set = if root == span { sets.len() } else { parts[latest[root] as usize].0 };
                sets.resize_with(sets.len().max(set + 1), CellSet::default);
                latest[root] = parts.len() as u32;
                parts.push((set, chunk, word..word));
            }
            part_of[span] = latest[root];
            parts[latest[root] as usize].2.end = word + 1;
        }
    }
    let mut cells: Vec<_> = parts.iter().map(|(.., words)| Bits::empty_over(words.clone())).collect();
    for (number, run) in runs.all.iter().enumerate() {
        let (chunk, (word, start)) = place(run);
        let left = chunk.origin()[X];
        for span in spans.of_run(number) {
            let Span { from, to, .. } = spans.all[span];
            cells[part_of[span] as usize].add_word(word, kernels::span(from - left, to - left) << start);
        }
    }
    for ((set, chunk, _), cells) in parts.into_iter().zip(cells) {
        sets[set].parts.push((chunk, cells));
    }
    sets
}
