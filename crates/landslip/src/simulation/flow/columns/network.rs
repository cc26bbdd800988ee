//! The sheets of one liquid that a step has looked at, with what it has found out about each span.

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::cache::{SheetCache, stack_of};
use super::cells::Reader;
use super::sheet::{NONE, Sheet, Span, column_sides, way};
use crate::base::vector::{IVector, Y};
use crate::data::grid::{ChunkPos, Layout};
use crate::simulation::flow::wake::column_order;
use crate::simulation::momentum::{Flat, Spell};

/// Up to this many columns are read sooner than another thread wakes.
const COLUMNS_WORTH_SHARING: usize = if cfg!(test) { 0 } else { 8192 };

/// A span among those of a network. Its numbers depend on the order in which sheets were opened, so nothing else may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SpanId {
    pub sheet: u32,
    pub span: u32,
}

/// A number for each span, which is [`NONE`] until it is set. A sheet in which none is set has an empty list.
#[derive(Default)]
pub(crate) struct SpanNumbers(pub Vec<Vec<u32>>);

impl SpanNumbers {
    #[inline]
    pub fn get(&self, id: SpanId) -> u32 {
        self.0.get(id.sheet as usize).and_then(|list| list.get(id.span as usize)).copied().unwrap_or(NONE)
    }

    #[inline]
    pub fn get_mut<const N: usize>(&mut self, network: &Network<N>, id: SpanId) -> &mut u32 {
        if self.0.get(id.sheet as usize).is_none_or(Vec::is_empty) {
            self.0.resize(network.opened.len(), Vec::new());
            self.0[id.sheet as usize] = vec![NONE; network.sheet(id.sheet).spans.len()];
        }
        &mut self.0[id.sheet as usize][id.span as usize]
    }
}

/// What a span does in this step, where its cells alone do not say.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Usual,
    /// It hangs, and starts to fall.
    Released,
    /// It is capped, and has been put in a pipe.
    Piped,
    /// It is capped, but air can get to it. So it runs out as if its surface were free.
    Vented,
}

#[derive(Clone, Copy)]
pub(crate) struct Mark {
    /// How far its level is above its top cell.
    pub surplus: f32,
    pub velocity: Flat,
    pub spell: Spell,
    pub role: Role,
    /// Whether waves move it in this step.
    pub is_stirred: bool,
}

impl Mark {
    const CALM: Self = Self {
        surplus: 0.0,
        velocity: [0.0; 2],

        spell: Spell { energy: 0.0, calm_ticks: 0, idle_ticks: 0, has_fallen: false },
        role: Role::Usual,
        is_stirred: false,
    };

    /// Whether waves can move a span that has this mark.
    #[inline]
    pub fn is_free(&self, span: &Span) -> bool {
        self.role == if span.is_capped() { Role::Vented } else { Role::Usual }
    }
}

pub(crate) struct Opened<const N: usize> {
    pub sheet: Arc<Sheet<N>>,
    /// One for each span, or none if all are calm.
    pub marks: Vec<Mark>,
    /// For each part of the sheet that could be sea, whether it is, once that is known.
    pub seas: Vec<Option<bool>>,
    crossings: Option<Arc<[Crossing]>>,
}

impl<const N: usize> Opened<N> {
    #[inline]
    pub fn mark(&self, span: u32) -> &Mark {
        self.marks.get(span as usize).unwrap_or(&Mark::CALM)
    }
}

pub(crate) struct Network<'a, const N: usize> {
    pub reader: Reader<'a, N>,
    pub liquid: u8,
    pub opened: Vec<Opened<N>>,
    cache: &'a mut SheetCache<N>,
    /// The numbers of the sheets in each stack of chunks, and the chunks that have been found to be in none.
    by_stack: FxHashMap<ChunkPos<N>, SmallVec<[u32; 4]>>,
    dry: FxHashSet<ChunkPos<N>>,
    /// The last answer of [`Self::open_beside`], as a whole side of a sheet asks the same.
    latest: (Option<ChunkPos<N>>, Option<u32>),
}

impl<'a, const N: usize> Network<'a, N> {
    pub fn new(reader: Reader<'a, N>, liquid: u8, cache: &'a mut SheetCache<N>) -> Self {
        let (by_stack, dry) =
            (FxHashMap::with_capacity_and_hasher(cache.stack_count(), FxBuildHasher), FxHashSet::default());
        Self {
            reader,
            liquid,
            opened: Vec::with_capacity(cache.stack_count()),
            cache,
            by_stack,
            dry,
            latest: (None, None),
        }
    }

    /// Whether its sheets are enough work for more than one thread.
    pub fn is_worth_sharing(&self) -> bool {
        self.reader.step.shared && self.opened.len() * Sheet::<N>::COLUMNS > COLUMNS_WORTH_SHARING
    }

    /// The number of the sheet that has a chunk, if the liquid is near that chunk.
    #[inline]
    pub fn open(&mut self, chunk: ChunkPos<N>) -> Option<u32> {
        self.opened_at(chunk).or_else(|| self.open_new(chunk))
    }

    /// The sheet on one side of another, at some height.
    #[inline]
    pub fn open_beside(&mut self, sheet: u32, y: i32, axis: usize, toward: i32) -> Option<u32> {
        let mut chunk = self.sheet(sheet).lowest_chunk.step(2 * axis, toward);
        chunk.0[Y] = y >> Layout::<N>::SHIFT;
        if self.latest.0 != Some(chunk) {
            self.latest = (Some(chunk), self.open(chunk));
        }
        self.latest.1
    }

    /// The number of the sheet that has a chunk, if that has been opened.
    pub fn opened_at(&self, chunk: ChunkPos<N>) -> Option<u32> {
        let mut numbers = self.by_stack.get(&stack_of(chunk))?.iter().copied();
        numbers.find(|&number| self.sheet(number).has_chunk_at(chunk.0[Y]))
    }

    fn open_new(&mut self, chunk: ChunkPos<N>) -> Option<u32> {
        if self.dry.contains(&chunk) {
            return None;
        }
        let Some(sheet) = self.cache.sheet(&self.reader, self.liquid, chunk) else {
            self.dry.insert(chunk);
            return None;
        };
        let number = self.opened.len() as u32;
        self.by_stack.entry(stack_of(chunk)).or_default().push(number);
        self.opened.push(Opened { sheet, marks: Vec::new(), seas: Vec::new(), crossings: None });
        Some(number)
    }

    #[inline]
    pub fn sheet(&self, number: u32) -> &Arc<Sheet<N>> {
        &self.opened[number as usize].sheet
    }

    #[inline]
    pub fn span(&self, id: SpanId) -> &Span {
        &self.sheet(id.sheet).spans[id.span as usize]
    }

    #[inline]
    pub fn mark(&self, id: SpanId) -> &Mark {
        self.opened[id.sheet as usize].mark(id.span)
    }

    #[inline]
    pub fn mark_mut(&mut self, id: SpanId) -> &mut Mark {
        &mut self.marks_mut(id.sheet).1[id.span as usize]
    }

    /// A sheet, with a mark for each span.
    #[inline]
    pub fn marks_mut(&mut self, sheet: u32) -> (&Sheet<N>, &mut [Mark]) {
        let Opened { sheet, marks, .. } = &mut self.opened[sheet as usize];
        if marks.is_empty() {
            marks.resize(sheet.spans.len(), Mark::CALM);
        }
        (sheet, marks)
    }

    #[inline]
    pub fn is_free(&self, id: SpanId) -> bool {
        self.mark(id).is_free(self.span(id))
    }

    /// The cell of a span's column at some height.
    #[inline]
    pub fn cell(&self, id: SpanId, y: i32) -> IVector<N> {
        self.sheet(id.sheet).cell(self.span(id).column, y)
    }

    /// An order of spans that depends only on where they are.
    #[inline]
    pub fn order(&self, id: SpanId) -> (u128, u32) {
        (column_order(self.sheet(id.sheet).lowest_chunk), id.span)
    }

    #[inline]
    pub fn compare(&self, a: SpanId, b: SpanId) -> std::cmp::Ordering {
        if a.sheet == b.sheet { a.span.cmp(&b.span) } else { self.order(a).cmp(&self.order(b)) }
    }

    /// The spans in the next column that a span has an opening to, from the lowest.
    #[inline]
    pub fn beside(&mut self, id: SpanId, axis: usize, toward: i32) -> SmallVec<[SpanId; 2]> {
        let mut found = SmallVec::new();
        self.each_beside(id, axis, toward, |other| found.push(other));
        found
    }

    #[inline(always)]
    fn each_beside(&mut self, id: SpanId, axis: usize, toward: i32, mut visit: impl FnMut(SpanId)) {
        let span = *self.span(id);
        let (column, crosses) = Sheet::<N>::next_column(span.column, axis, toward);
        let sheet = if crosses { self.open_beside(id.sheet, span.bed, axis, toward) } else { Some(id.sheet) };
        if let Some(sheet) = sheet {
            self.sheet(sheet).each_opening(&span, column, |span| visit(SpanId { sheet, span }));
        }
    }

    /// The same on every side, each with its side.
    #[inline(always)]
    pub fn around(&mut self, id: SpanId) -> SmallVec<[(SpanId, usize, i32); 8]> {
        let mut around = SmallVec::new();
        for (axis, toward) in column_sides::<N>() {
            self.each_beside(id, axis, toward, |other| around.push((other, axis, toward)));
        }
        around
    }

    /// Each opening from a sheet into another.
    pub fn crossings(&mut self, sheet: u32) -> Arc<[Crossing]> {
        if let Some(known) = &self.opened[sheet as usize].crossings {
            return known.clone();
        }
        let own = self.sheet(sheet).clone();
        let mut crossings = Vec::with_capacity(2 * (N - 1) * Layout::<N>::DEPTH);
        for (axis, toward) in column_sides::<N>() {
            for column in Sheet::<N>::border(axis, toward) {
                let (next_column, _) = Sheet::<N>::next_column(column, axis, toward);
                for (span, found) in own.in_column(column) {
                    let Some(next) = self.open_beside(sheet, found.bed, axis, toward) else { continue };
                    let from = SpanId { sheet, span };
                    self.sheet(next).each_opening(found, next_column, |span| {
                        crossings.push(Crossing { from, to: SpanId { sheet: next, span }, axis, toward });
                    });
                }
            }
        }
        self.opened[sheet as usize].crossings.insert(crossings.into()).clone()
    }

    /// The chunks of a span's top cell and of the surface over it.
    pub fn chunks_at_top(&self, id: SpanId) -> [ChunkPos<N>; 2] {
        let span = self.span(id);
        [(span.top - 1).max(span.bed), span.top + (span.cover - 1).max(0)].map(|y| ChunkPos::of_cell(self.cell(id, y)))
    }

    /// Whether waves have tried to move all of some spans as they are, and could not.
    pub fn are_stuck(&self, spans: impl IntoIterator<Item = SpanId>) -> bool {
        let Reader { grid, momentum, .. } = self.reader;
        let inside = spans.into_iter().filter(|&id| !self.span(id).is_void);
        inside
            .flat_map(|id| self.chunks_at_top(id))
            .all(|chunk| momentum.is_stuck(grid, chunk) || !grid.is_loaded(chunk))
    }

    /// Whether the chunk beside a span's surface is one that is not loaded.
    pub fn is_at_the_edge(&self, id: SpanId) -> bool {
        let surface = self.cell(id, self.span(id).top) - IVector::along(Y, 1);
        column_sides::<N>().any(|(axis, toward)| !self.reader.grid.has_loaded_cell(surface + way(axis, toward)))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub from: SpanId,
    pub to: SpanId,
    pub axis: usize,
    pub toward: i32,
}
