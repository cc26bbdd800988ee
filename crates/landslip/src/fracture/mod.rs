//! Breaks a piece into fragments, a run of cells at a time.
//!
//! The runs are grouped into parts of one material. Each part's pattern gives every cell a site,
//! which cuts the runs into spans. Touching spans of one site make a patch. A site's largest patch
//! is the core of a fragment and any other joins a neighbor, so every fragment is one component.

mod runs;
mod sites;

use rustc_hash::FxHashMap;

use crate::forest::Forest;
use crate::grid::{Bits, CellSet, ChunkPos, Grid, Layout, kernels};
use crate::material::{Fracture, Materials, Tally};
use crate::random::Random;
use runs::{Run, Runs};
use sites::Sites;

/// Whether a piece of these materials breaks at all.
pub(crate) fn breaks(cells: &Tally, materials: &Materials) -> bool {
    cells.total() <= crate::limits::FRACTURE_CELLS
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
}

impl Spans {
    fn of_run(&self, run: usize) -> std::ops::Range<usize> {
        self.starts[run]..self.starts[run + 1]
    }

    /// Each two spans of one part that share a face: those of one site, and those of two.
    fn contacts<const N: usize>(&self, runs: &Runs<N>) -> (Vec<[u32; 2]>, Vec<[u32; 2]>) {
        // Each pair is written to both lists and kept by counting, as a branch could not be predicted.
        let spans = |run: usize| self.of_run(run).len();
        let most = self.all.len() + runs.side_by_side.iter().map(|&(a, b)| spans(a) + spans(b)).sum::<usize>();
        let ([mut within, mut between], mut kept) = ([(); 2].map(|()| vec![[0; 2]; most + 1]), (0, 0));
        let mut note = |a: usize, b: usize, touch: bool| {
            let same = self.all[a].site == self.all[b].site;
            (within[kept.0], between[kept.1]) = ([a as u32, b as u32], [a as u32, b as u32]);
            kept = (kept.0 + usize::from(touch & same), kept.1 + usize::from(touch & !same));
        };
        for run in 0..runs.all.len() {
            self.of_run(run).skip(1).for_each(|span| note(span - 1, span, true));
        }
        for &(left, right) in &runs.end_to_end {
            note(self.of_run(left).end - 1, self.of_run(right).start, true);
        }
        for &(a, b) in &runs.side_by_side {
            let (mut a, mut b) = (self.of_run(a), self.of_run(b));
            while !a.is_empty() && !b.is_empty() {
                let (here, there) = (&self.all[a.start], &self.all[b.start]);
                note(a.start, b.start, (here.from < there.to) & (there.from < here.to));
                a.start += usize::from(here.to <= there.to);
                b.start += usize::from(there.to <= here.to);
            }
        }
        within.truncate(kept.0);
        between.truncate(kept.1);
        (within, between)
    }
}

/// The fragments of a grid's solid cells, in the order of the chunks and rows that they start in.
/// Chunks are made larger if there would be more than about `most` of them.
pub(crate) fn fracture<const N: usize>(
    grid: &Grid<N>,
    materials: &Materials,
    most: u32,
    random: Random,
) -> Vec<CellSet<N>> {
    let (runs, share) = (Runs::of(grid), grid.cell_count() / u64::from(most.max(1)));
    let least_edge = (1..).find(|edge: &u32| u64::from(*edge).pow(N as u32) >= share).unwrap_or(1);
    let sites: Vec<_> = (0..)
        .zip(runs.parts())
        .map(|(number, part)| Sites::new(&part, materials, least_edge, random.with(number)))
        .collect();
    let mut spans = Spans { all: Vec::new(), starts: vec![0] };
    for run in &runs.all {
        sites[run.part].cut(run, |from, to, site| spans.all.push(Span { from, to, site }));
        spans.starts.push(spans.all.len());
    }

    let mut fragments = Forest::new(spans.all.len());
    let (within, between) = spans.contacts(&runs);
    for [a, b] in within {
        fragments.join(a as usize, b as usize);
    }
    let mut cored = cores(&runs, &spans, &sites, fragments.roots());
    // Most contacts are between two cores, and this tells them without a look at the forest.
    let in_core: Vec<bool> = fragments.roots().iter().map(|&root| cored[root as usize]).collect();
    for [a, b] in between.into_iter().filter(|&[a, b]| !(in_core[a as usize] & in_core[b as usize])) {
        let (a, b) = (fragments.root(a as usize), fragments.root(b as usize));
        if !(cored[a] && cored[b])
            && let Some((kept, gone)) = fragments.join(a, b)
        {
            cored[kept] |= cored[gone];
        }
    }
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
    largest.into_values().for_each(|patch| cored[patch] = true);
    cored
}

fn collect<const N: usize>(runs: &Runs<N>, spans: &Spans, roots: &[u32]) -> Vec<CellSet<N>> {
    // A part is a fragment's cells in one chunk. Its words are measured first, to be allocated once.
    let (mut sets, mut parts) = (Vec::<CellSet<N>>::new(), Vec::<(usize, ChunkPos<N>, std::ops::Range<usize>)>::new());
    let (mut part_of, mut latest) = (vec![0u32; spans.all.len()], vec![0u32; spans.all.len()]);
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
        for span in spans.of_run(number) {
            let (Span { from, to, .. }, left) = (&spans.all[span], chunk.origin()[0]);
            cells[part_of[span] as usize].add_word(word, kernels::span(from - left, to - left) << start);
        }
    }
    for ((set, chunk, _), cells) in parts.into_iter().zip(cells) {
        sets[set].parts.push((chunk, cells));
    }
    sets
}
