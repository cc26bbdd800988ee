//! A chunk's groups of joined cells, and how they touch those of its neighbors.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

use super::kernels::{ones, run_starts, runs, span};
use super::labels::{Labels, label};
use super::{Band, Layout};
use crate::base::vector::{X, Y};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Component {
    pub cells: u16,
    /// The index of its lowest cell.
    pub lowest: u16,
}

#[derive(Debug)]
pub(crate) struct Components<const N: usize> {
    /// Never given out twice, so a neighbor can tell whether its links are to these components.
    id: u64,
    /// The words of the layers that have cells.
    words: Range<usize>,
    /// `None` if there is at most one component.
    labels: Option<Labels>,
    list: SmallVec<[Component; 4]>,
    /// For each side, toward the negative and then the positive end of each axis.
    links: Mutex<[[Links; 2]; N]>,
}

#[derive(Debug, Default)]
struct Links {
    neighbor: u64,
    /// Each pair of a component here and a component of the neighbor that share a face, sorted.
    pairs: SmallVec<[(u16, u16); 4]>,
}

/// Cells together with their components.
#[derive(Clone, Copy)]
pub(crate) struct Labelled<'a, const N: usize> {
    pub cells: Band<'a>,
    pub components: &'a Components<N>,
}

impl<const N: usize> Components<N> {
    pub fn of(cells: Band) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let used = cells.trimmed();
        let layer = Layout::<N>::LAYER_WORDS;
        let mut components = Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            words: used.first / layer * layer..used.range().end.next_multiple_of(layer),
            labels: None,
            list: SmallVec::new(),
            links: Mutex::new(std::array::from_fn(|_| Default::default())),
        };
        let Some(lowest) = used.indices().next() else { return components };
        let count = used.count();
        if count as usize != components.words.len() * 64 {
            let rows: Vec<u64> = components.rows().map(|row| used.row::<N>(row)).collect();
            let labels = label(&rows, Layout::<N>::DEPTH);
            if labels.groups > 1 {
                components.measure(&rows, labels);
                return components;
            }
        }
        components.list.push(Component { cells: count as u16, lowest: lowest as u16 });
        components
    }

    /// In the order of their lowest cells.
    #[inline]
    pub fn list(&self) -> &[Component] {
        &self.list
    }

    fn rows(&self) -> Range<usize> {
        (self.words.start * 64) >> Layout::<N>::SHIFT..(self.words.end * 64) >> Layout::<N>::SHIFT
    }

    fn measure(&mut self, rows: &[u64], labels: Labels) {
        self.list.reserve_exact(labels.groups.into());
        for (number, row) in self.rows().enumerate() {
            for (run, &group) in runs(rows[number]).zip(labels.of_row(number)) {
                if usize::from(group) == self.list.len() {
                    self.list.push(Component { cells: 0, lowest: (row << Layout::<N>::SHIFT | run.start) as u16 });
                }
                self.list[usize::from(group)].cells += run.len() as u16;
            }
        }
        self.labels = Some(labels);
    }
}

impl<const N: usize> Labelled<'_, N> {
    /// The component of the cell with this index.
    #[inline]
    pub fn at(self, index: usize) -> u16 {
        let Some(labels) = &self.components.labels else { return 0 };
        let row = index >> Layout::<N>::SHIFT;
        let x = index % Layout::<N>::EDGE as usize;
        labels.at(row - self.components.rows().start, self.cells.row::<N>(row), x)
    }

    /// Calls `visit` with each component that has a cell in `mask`, perhaps more than once.
    pub fn each_within(self, mask: Band, mut visit: impl FnMut(u16)) {
        for (at, word) in mask.within(self.components.words.clone()).nonzero() {
            for bit in ones(row_run_starts::<N>(word & self.cells.word(at))) {
                visit(self.at(at * 64 + bit));
                if self.components.labels.is_none() {
                    return;
                }
            }
        }
    }

    /// Each component that has a cell in `mask`, once, with the index of its first cell there.
    pub fn firsts_within(self, mask: Band) -> Vec<(u16, u16)> {
        let starts = mask
            .nonzero()
            .flat_map(|(at, word)| ones(row_run_starts::<N>(word & self.cells.word(at))).map(move |bit| at * 64 + bit));
        let mut seen = vec![false; self.components.list.len()];
        let labelled = starts.map(|index| (self.at(index), index as u16));
        let firsts = labelled.filter(|&(component, _)| !std::mem::replace(&mut seen[usize::from(component)], true));
        firsts.take(self.components.list.len()).collect()
    }

    /// Calls `visit` with all the cells, lowest first, as a component and some words of it.
    pub fn each_part(self, mut visit: impl FnMut(u16, Band)) {
        let Some(labels) = &self.components.labels else {
            return visit(0, self.cells.within(self.components.words.clone()));
        };
        for (number, row) in self.components.rows().enumerate() {
            let (at, start) = Layout::<N>::word_of_row(row);
            for (run, &group) in runs(self.cells.row::<N>(row)).zip(labels.of_row(number)) {
                visit(group, Band::of_word(at, &(span(run.start as i32, run.end as i32) << start)));
            }
        }
    }

    /// Lends out the sorted pairs of a component here and a component of `neighbor` that share a face.
    /// The neighbor is the next chunk along `axis`, in the direction of `step`.
    pub fn with_links(self, neighbor: Self, axis: usize, step: i32, read: impl FnOnce(&[(u16, u16)])) {
        let mut sides = self.components.links.lock().unwrap_or_else(PoisonError::into_inner);
        let links = &mut sides[axis][usize::from(step > 0)];
        if links.neighbor != neighbor.components.id {
            links.neighbor = neighbor.components.id;
            links.pairs.clear();
            if step > 0 {
                self.contacts(neighbor, axis, |here, there| links.pairs.push((here, there)));
            } else {
                neighbor.contacts(self, axis, |there, here| links.pairs.push((here, there)));
            }
            links.pairs.sort_unstable();
            links.pairs.dedup();
        }
        read(&links.pairs);
    }

    /// Calls `visit` with each component of `neighbor` that `component` shares a face with.
    pub fn each_link(self, component: u16, neighbor: Self, axis: usize, step: i32, mut visit: impl FnMut(u16)) {
        self.with_links(neighbor, axis, step, |links| {
            let own = &links[links.partition_point(|link| link.0 < component)..];
            for &(_, linked) in own.iter().take_while(|link| link.0 == component) {
                visit(linked);
            }
        });
    }

    /// Finds the components that meet across the face between this chunk and the next along `axis`.
    fn contacts(self, next: Self, axis: usize, mut visit: impl FnMut(u16, u16)) {
        let layer = Layout::<N>::LAYER_WORDS;
        // A cell on the near face of `next` touches the cell this many indices on in `self`.
        let across = Layout::<N>::stride(axis) * (Layout::<N>::EDGE as usize - 1);
        let (here, there) = (&self.components.words, &next.components.words);
        let both = here.start.max(there.start)..here.end.min(there.end);
        let (words, face) = match axis {
            X => (both.step_by(1), row_firsts::<N>()),
            Y => ((0..layer).step_by(1), u64::MAX),
            _ => (both.step_by(layer), Layout::<N>::ROW),
        };
        let one_pair = self.components.labels.is_none() && next.components.labels.is_none();
        let mut last = None;
        for at in words {
            let touching = next.cells.word(at) & self.cells.word(at + across / 64) >> (across % 64) & face;
            for index in ones(row_run_starts::<N>(touching)).map(|bit| at * 64 + bit) {
                let pair = (self.at(index + across), next.at(index));
                if last.replace(pair) != Some(pair) {
                    visit(pair.0, pair.1);
                }
                if one_pair {
                    return;
                }
            }
        }
    }
}

/// The first cell of each row in a word.
#[inline]
const fn row_firsts<const N: usize>() -> u64 {
    u64::MAX / Layout::<N>::ROW
}

/// The first cell of each run in a word, where no run goes on from one row to the next.
#[inline]
fn row_run_starts<const N: usize>(word: u64) -> u64 {
    run_starts(word) | word & row_firsts::<N>()
}
