//! Breaks a piece into fragments, a run of cells at a time.
//!
//! The runs are grouped into parts of one material. Each part's pattern gives every cell a site,
//! which cuts the runs into spans. Touching spans of one site make a patch. A site's largest patch
//! is the core of a fragment and any other joins a neighbor, so every fragment is one component.

mod runs;
mod sites;

use rustc_hash::FxHashMap;

use crate::forest::Forest;
use crate::grid::{Band, CellSet, ChunkPos, Grid, Layout, kernels};
use crate::material::{Fracture, Materials, Tally};
use crate::math::Random;
use runs::Runs;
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
        // Choosing a list by index, with a third for misses, spares a branch that cannot be predicted.
        let mut lists = [(); 3].map(|()| Vec::with_capacity(2 * self.all.len()));
        let mut note = |a: usize, b: usize, touch: bool| {
            let list = 2 - usize::from(touch) * (1 + usize::from(self.all[a].site == self.all[b].site));
            lists[list].push([a as u32, b as u32]);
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
        let [within, between, _] = lists;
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
    let mut cored = cores(&runs, &spans, &sites, &mut fragments);
    // Most contacts are between two cores, and this tells them without a look at the forest.
    let in_core: Vec<bool> = (0..spans.all.len()).map(|span| cored[fragments.root(span)]).collect();
    for [a, b] in between.into_iter().filter(|&[a, b]| !(in_core[a as usize] & in_core[b as usize])) {
        let (a, b) = (fragments.root(a as usize), fragments.root(b as usize));
        if !(cored[a] && cored[b])
            && let Some((kept, gone)) = fragments.join(a, b)
        {
            cored[kept] |= cored[gone];
        }
    }
    collect(&runs, &spans, &mut fragments)
}

/// For each span, whether it is the root of a patch that is the core of a fragment.
fn cores<const N: usize>(runs: &Runs<N>, spans: &Spans, sites: &[Sites<N>], patches: &mut Forest) -> Vec<bool> {
    let mut cells = vec![0; spans.all.len()];
    for (number, span) in spans.all.iter().enumerate() {
        cells[patches.root(number)] += (span.to - span.from) as u64;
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

fn collect<const N: usize>(runs: &Runs<N>, spans: &Spans, fragments: &mut Forest) -> Vec<CellSet<N>> {
    let mut sets: Vec<CellSet<N>> = Vec::new();
    let mut places = vec![0; spans.all.len()];
    for (number, run) in runs.all.iter().enumerate() {
        let chunk = ChunkPos::of_cell(run.first);
        let (word, start) = Layout::<N>::word_of_row(Layout::row(run.first));
        let left = chunk.origin()[0];
        for span in spans.of_run(number) {
            let root = fragments.root(span);
            if root == span {
                places[root] = sets.len();
                sets.push(CellSet::default());
            }
            let bits = kernels::span(spans.all[span].from - left, spans.all[span].to - left) << start;
            sets[places[root]].add(chunk, Band::of_word(word, &bits));
        }
    }
    sets
}
