//! One liquid as columns: where it stands, and where it could.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::OnceLock;

use super::GRAINS;
use super::cells::{Cells, Reader};
use super::part::Parts;
use crate::base::vector::{IVector, Y};
use crate::data::grid::kernels::ones;
use crate::data::grid::{ChunkPos, Layout};
use crate::data::material::Phase;

/// Stands for no span.
pub(crate) const NONE: u32 = u32::MAX;
/// How far over a sheet's bottom a ceiling is taken to be, if it is above all the sheet's chunks.
const SKY: i32 = 1 << 28;
/// Gas that is under more liquid within this many cells is a bubble, and no free surface.
const TALLEST_BUBBLE: i32 = 16;

/// Liquid slips under a thinner cover at once. Through a thicker one it has to sink.
const THINNEST_DEEP_COVER: i32 = 8;

/// In one column, a run of the liquid and the room above it. A dry span has only the room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    /// The height of its lowest cell.
    pub bed: i32,
    /// The height of the first cell that is not the liquid.
    pub top: i32,
    /// The height of the first cell that the liquid cannot rise into.
    pub ceiling: i32,
    /// How many cells of other liquids and powders lie on it.
    pub cover: i32,
    /// What those weigh, in cells of the liquid.
    pub load: f32,
    /// The index of the column's cell in a layer of a chunk.
    pub column: u16,
    /// Whether there is only air under it.
    pub hangs: bool,
    pub lies_on_powder: bool,
    pub lies_on_liquid: bool,
    /// Whether it is past an open side and stands for the sea there. It has no cells.
    pub is_beyond: bool,
    /// Whether it is past an open side where there is no sea, so that all that gets to it is gone.
    pub is_void: bool,
    /// The next span up in its column.
    pub above: u32,
}

impl Span {
    #[inline]
    pub fn depth(&self) -> i32 {
        self.top - self.bed
    }

    #[inline]
    pub fn is_wet(&self) -> bool {
        self.top > self.bed
    }

    /// Whether it has no free surface, as in a full pipe.
    #[inline]
    pub fn is_capped(&self) -> bool {
        self.top == self.ceiling
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.is_capped() && self.is_wet()
    }

    /// The heights at which liquid could pass to a span in the next column.
    #[inline]
    pub fn opening(&self, other: &Self) -> Range<i32> {
        self.bed.max(other.bed)..self.ceiling.min(other.ceiling)
    }

    #[inline]
    pub fn passage(&self, other: &Self) -> Passage {
        let opening = self.opening(other);
        Passage {
            height: opening.end - opening.start,
            is_level: !(self.is_far_below(other.bed) | other.is_far_below(self.bed)),
            is_drowned: (self.top > other.ceiling) | (other.top > self.ceiling),
            is_in_reach: [other.bed <= self.top + 1, self.bed <= other.top + 1],
        }
    }

    /// Whether its liquid shares a face with that of a span in the next column.
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        self.bed.max(other.bed) < self.top.min(other.top)
    }

    /// Whether what comes into this span at a height has far enough to drop that it flies.
    #[inline]
    pub fn is_far_below(&self, height: i32) -> bool {
        (self.top + self.cover.min(THINNEST_DEEP_COVER) < height - 2) | self.is_void
    }
}

/// Two spans of a sheet with an opening between them. `b` is the next along the horizontal axis with this number.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub a: u32,
    pub b: u32,
    pub axis: u8,
    pub passage: Passage,
}

/// What the opening between two spans is like.
#[derive(Clone, Copy)]
pub(crate) struct Passage {
    pub height: i32,
    /// Whether neither is [far below](Span::is_far_below) the other's bed.
    pub is_level: bool,
    /// Whether the liquid of either stands above it.
    pub is_drowned: bool,
    /// For each of the two, whether the other's bed is within its liquid's reach. If not, that is a wall to it.
    pub is_in_reach: [bool; 2],
}

/// The spans of one liquid in some chunks that stand on each other.
pub(crate) struct Sheet<const N: usize> {
    pub lowest_chunk: ChunkPos<N>,
    pub chunk_count: i32,
    /// The height of the first cell above its chunks, or above the terrain.
    end: i32,
    /// The highest span of each column, then the next of each, and so on. So spans that follow each other in a row of
    /// a lake do so here too, whatever its bed is like.
    pub spans: Vec<Span>,
    /// The lowest span of each column.
    lowest: Vec<u32>,
    pub edges: Vec<Edge>,
    /// The spans that hang, and those that are wet and capped.
    pub hanging: Vec<u32>,
    pub full: Vec<u32>,
    /// The words of all its chunks, from the lowest.
    air: Vec<u64>,
    /// The material of every cell of its spans, if they have only one and carry nothing, such as a color.
    pub plain: Option<u8>,
    /// Its parts, for each of the ways to join spans.
    pub bodies: OnceLock<Parts>,
    pub basins: OnceLock<Parts>,
    pub seas: OnceLock<Parts>,
}

impl<const N: usize> Sheet<N> {
    pub const COLUMNS: usize = 64 * Layout::<N>::LAYER_WORDS;

    pub fn read(reader: &Reader<N>, liquid: u8, lowest_chunk: ChunkPos<N>, chunk_count: i32) -> Self {
        let cells = reader.cells(liquid, lowest_chunk, chunk_count);
        let mut sheet = Self {
            lowest_chunk,
            chunk_count,
            end: lowest_chunk.step(Y, chunk_count).origin()[Y].min(reader.step.flight.terrain.max[Y]),
            spans: Vec::with_capacity(Self::COLUMNS),
            lowest: vec![NONE; Self::COLUMNS],
            edges: Vec::new(),
            hanging: Vec::new(),
            full: Vec::new(),
            air: Vec::new(),
            plain: cells.plain,
            bodies: OnceLock::new(),
            basins: OnceLock::new(),
            seas: OnceLock::new(),
        };
        sheet.find_spans(&cells);
        sheet.put_in_order();
        sheet.air = cells.air;
        sheet.weigh_covers(reader, liquid);
        sheet.find_edges();
        for (number, span) in (0..).zip(&sheet.spans).filter(|(_, span)| span.hangs || span.is_capped()) {
            sheet.hanging.extend(span.hangs.then_some(number));
            sheet.full.extend(span.is_full().then_some(number));
        }
        sheet
    }

    /// Goes up through the layers, and looks only at the cells that differ from the cell below.
    fn find_spans(&mut self, Cells { own, open, air, falling, powder, foreign, .. }: &Cells) {
        let layer = Layout::<N>::LAYER_WORDS;
        let bottom = self.lowest_chunk.origin()[Y];
        let mut latest = vec![NONE; Self::COLUMNS];
        for at in 0..own.len() {
            let (on_own, on_open) = at.checked_sub(layer).map_or((0, 0), |below| (own[below], open[below]));
            if (own[at], open[at]) == (on_own, on_open) {
                continue;
            }
            let (y, first_column) = (bottom + (at / layer) as i32, 64 * (at % layer));
            let (is_room, on_room, over_a_gap) = (own[at] | open[at], on_own | on_open, own[at] & on_open);
            for bit in ones(on_own & !own[at]) {
                self.spans[latest[first_column + bit] as usize].top = y;
            }
            for bit in ones((on_room & !is_room) | over_a_gap) {
                self.spans[latest[first_column + bit] as usize].ceiling = y;
            }
            let hanging = if over_a_gap == 0 { 0 } else { over_a_gap & (air[at - layer] | falling[at - layer]) };
            let on_powder = at.checked_sub(layer).map_or(0, |below| powder[below]);
            let on_liquid = foreign.get(at.wrapping_sub(layer)).map_or(0, |word| word & !on_powder);
            for bit in ones((is_room & !on_room) | over_a_gap) {
                let (column, number) = (first_column + bit, self.spans.len() as u32);
                match std::mem::replace(&mut latest[column], number) {
                    NONE => self.lowest[column] = number,
                    below => self.spans[below as usize].above = number,
                }
                self.spans.push(Span {
                    bed: y,
                    top: y,
                    ceiling: bottom + SKY,
                    cover: 0,
                    load: 0.0,
                    column: column as u16,
                    hangs: hanging >> bit & 1 == 1,
                    lies_on_powder: on_powder >> bit & 1 == 1,
                    lies_on_liquid: on_liquid >> bit & 1 == 1,
                    is_beyond: false,
                    is_void: false,
                    above: NONE,
                });
            }
        }
    }

    fn put_in_order(&mut self) {
        if self.spans.is_sorted_by(|a, b| a.column < b.column) {
            return;
        }
        let mut below = vec![NONE; self.spans.len()];
        let mut layer = vec![NONE; Self::COLUMNS];
        for (number, span) in (0..).zip(&self.spans) {
            below[number as usize] = std::mem::replace(&mut layer[usize::from(span.column)], number);
        }
        let mut spans = Vec::with_capacity(self.spans.len());
        self.lowest.fill(NONE);
        layer.retain(|&number| number != NONE);
        while !layer.is_empty() {
            layer.retain_mut(|number| {
                let span = self.spans[*number as usize];
                let above = std::mem::replace(&mut self.lowest[usize::from(span.column)], spans.len() as u32);
                spans.push(Span { above, ..span });
                *number = below[*number as usize];
                *number != NONE
            });
        }
        self.spans = spans;
    }

    /// Finds what lies on each span. One that cannot lift its cover, or has only a bubble above it, is capped.
    fn weigh_covers(&mut self, reader: &Reader<N>, liquid: u8) {
        let Reader { grid, materials, step, .. } = reader;
        let has_sea = step.sea.is_some_and(|sea| sea.liquid == liquid);
        let may_be_outside = step.flight.room != step.flight.terrain;
        let chunks: smallvec::SmallVec<[_; 8]> = self.chunks().map(|chunk| grid.chunk(chunk)).collect();
        let covers = chunks.iter().map(|chunk| {
            [Phase::Liquid, Phase::Powder].map(|phase| (*chunk)?.plane(phase).map(|plane| (plane.band(), &plane.bytes)))
        });
        let covers: smallvec::SmallVec<[_; 8]> = covers.collect();
        // The last material that was weighed, and its weight.
        let mut latest = (0, 0.0);
        let bottom = self.lowest_chunk.origin()[Y];
        for number in 0..self.spans.len() {
            let span = &self.spans[number];
            if !may_be_outside && self.is_air(span.column, span.top) {
                continue;
            }
            let mut span = *span;
            if may_be_outside && !step.flight.terrain.contains(self.cell(span.column, step.flight.terrain.min[Y])) {
                self.spans[number] =
                    Span { is_beyond: has_sea && span.is_wet(), is_void: !(has_sea && span.is_wet()), ..span };
                continue;
            }
            if span.bed < step.flight.terrain.min[Y] {
                self.spans[number].is_void = true;
                continue;
            }
            if span.is_capped() || self.is_air(span.column, span.top) {
                continue;
            }
            let byte_at = |y: i32| match chunks.get(((y - bottom) >> Layout::<N>::SHIFT) as usize) {
                Some(chunk) => chunk.map_or(0, |chunk| chunk.get(self.index(span.column, y) % Layout::<N>::CELLS).byte),
                None => grid.packed(self.cell(span.column, y)).byte,
            };
            let cover_at = |y: i32| {
                let Some(planes) = covers.get(((y - bottom) >> Layout::<N>::SHIFT) as usize) else {
                    let is_cover = |&byte: &u8| matches!(step.rules.phase(byte), Some(Phase::Liquid | Phase::Powder));
                    return Some(byte_at(y)).filter(is_cover);
                };
                let index = self.index(span.column, y) % Layout::<N>::CELLS;
                planes.iter().flatten().find(|(cells, _)| cells.contains(index)).map(|(_, bytes)| bytes.get(index))
            };
            // To grains under the open sky, all deep covers are alike.
            let is_weighed = liquid != GRAINS || span.ceiling != bottom + SKY;
            let end = if is_weighed { span.ceiling } else { span.top + THINNEST_DEEP_COVER };
            for byte in (span.top..end).map_while(cover_at) {
                if byte != latest.0 {
                    latest = (byte, (materials.of(byte).density / materials.of(liquid).density) as f32);
                }
                span.cover += 1;
                span.load += latest.1;
            }
            let is_gas = |y: i32| step.rules.phase(byte_at(y)) == Some(Phase::Gas);
            let above_cover = span.top + span.cover;
            let is_under_liquid = || step.rules.phase(byte_at(span.ceiling)) == Some(Phase::Liquid);
            let is_capped = match span.ceiling - above_cover {
                0 => true,
                1..=TALLEST_BUBBLE => is_under_liquid() && (above_cover..span.ceiling).all(is_gas),
                _ => false,
            };
            if is_capped {
                span.ceiling = span.top;
            }
            self.spans[number] = span;
        }
    }

    fn find_edges(&mut self) {
        let mut edges = Vec::with_capacity((N - 1) * self.spans.len());
        for axis in 0..N - 1 {
            for column in 0..Self::COLUMNS as u16 {
                let (next, false) = Self::next_column(column, axis, 1) else { continue };
                let (mut a, mut b) = (self.lowest[usize::from(column)], self.lowest[usize::from(next)]);
                while let (Some(first), Some(second)) = (self.spans.get(a as usize), self.spans.get(b as usize)) {
                    let passage = first.passage(second);
                    if passage.height > 0 {
                        edges.push(Edge { a, b, axis: axis as u8, passage });
                    }
                    // Which column goes on could not be predicted.
                    (a, b) = select_unpredictable(first.ceiling < second.ceiling, (first.above, b), (a, second.above));
                }
            }
        }
        self.edges = edges;
    }

    /// The column on one side of another, and whether it is in the next sheet. `axis` is 0 for x, and 1 for z.
    #[inline]
    pub fn next_column(column: u16, axis: usize, toward: i32) -> (u16, bool) {
        let (shift, last) = (Layout::<N>::SHIFT * axis as u32, Layout::<N>::EDGE - 1);
        let along = (i32::from(column) >> shift & last) + toward;
        ((i32::from(column) & !(last << shift) | (along & last) << shift) as u16, along & last != along)
    }

    /// The spans of a column, from the lowest, with their numbers.
    #[inline]
    pub fn in_column(&self, column: u16) -> impl Iterator<Item = (u32, &Span)> {
        let entry = |number: u32| Some((number, self.spans.get(number as usize)?));
        std::iter::successors(entry(self.lowest[usize::from(column)]), move |(_, span)| entry(span.above))
    }

    /// Calls `visit` with each span of a column that has an opening to `span`, from the lowest.
    #[inline(always)]
    pub fn each_opening(&self, span: &Span, column: u16, mut visit: impl FnMut(u32)) {
        let mut number = self.lowest[usize::from(column)];
        while let Some(other) = self.spans.get(number as usize).filter(|other| other.bed < span.ceiling) {
            if !span.opening(other).is_empty() {
                visit(number);
            }
            number = other.above;
        }
    }

    /// The span that has a cell, or the lowest one a little above it. A liquid rides up on the one under it.
    #[inline]
    pub fn find(&self, column: usize, y: i32) -> Option<u32> {
        let mut number = self.lowest[column];
        while self.spans.get(number as usize)?.ceiling <= y {
            number = self.spans[number as usize].above;
        }
        (self.spans[number as usize].bed - y < Layout::<N>::EDGE).then_some(number)
    }

    /// The columns along one of its sides.
    pub fn border(axis: usize, toward: i32) -> impl Iterator<Item = u16> {
        let along = if toward > 0 { Layout::<N>::EDGE as u16 - 1 } else { 0 };
        let [shift, across] = [axis, 1 - axis].map(|axis| Layout::<N>::SHIFT * axis as u32);
        (0..Layout::<N>::DEPTH as u16).map(move |step| along << shift | step << across)
    }

    #[inline]
    pub fn cell(&self, column: u16, y: i32) -> IVector<N> {
        self.lowest_chunk.cell(column.into()).with(Y, y)
    }

    /// A cell's index among all those of its chunks.
    #[inline]
    pub fn index(&self, column: u16, y: i32) -> usize {
        (y - self.lowest_chunk.origin()[Y]) as usize * Self::COLUMNS + usize::from(column)
    }

    #[inline]
    pub fn is_air(&self, column: u16, y: i32) -> bool {
        let index = self.index(column, y);
        self.air.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// The highest that a span's top can get in a step.
    #[inline]
    pub fn highest_top(&self, span: &Span) -> i32 {
        span.ceiling.min(self.end).max(span.top)
    }

    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos<N>> + use<N> {
        let lowest = self.lowest_chunk;
        (0..self.chunk_count).map(move |up| lowest.step(Y, up))
    }

    pub fn has_chunk_at(&self, y: i32) -> bool {
        (0..self.chunk_count).contains(&(y - self.lowest_chunk.0[Y]))
    }
}

/// The number of the horizontal axis and the direction of each side of a column.
#[inline]
pub(crate) fn column_sides<const N: usize>() -> impl Iterator<Item = (usize, i32)> {
    (0..2 * (N - 1)).map(|side| (side / 2, [-1, 1][side % 2]))
}

/// The number of a side among the [`column_sides`].
#[inline]
pub(crate) fn side_of(axis: usize, toward: i32) -> usize {
    2 * axis + usize::from(toward > 0)
}

/// One cell toward a side of a column.
#[inline]
pub(crate) fn way<const N: usize>(axis: usize, toward: i32) -> IVector<N> {
    IVector::along(2 * axis, toward)
}
