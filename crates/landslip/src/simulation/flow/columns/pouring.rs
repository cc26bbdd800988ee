//! Takes cells off the tops of spans, and puts them on others.

use std::ops::Range;
use std::sync::Arc;

use super::GRAINS;
use super::network::{Network, SpanId};
use super::sheet::Sheet;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Band, ChunkPos, Grid, Layout, Packed, Region};
use crate::data::material::{Phase, Tally};
use crate::operations::edit::Store;
use crate::operations::ledger::Removal;
use crate::simulation::flow::Step;
use crate::simulation::flow::wake::AwakeSet;

/// The changes to one liquid's cells. They are planned while the sheets are read, and made all at once.
pub(crate) struct Pouring<const N: usize> {
    /// The material that is written as bits. For grains it is the first that is given.
    liquid: u8,
    /// For each sheet of the network.
    sheets: Vec<Option<SheetChanges<N>>>,
    /// The cells that have been taken. Those from `next` on have not been given a place yet.
    in_hand: Vec<Packed>,
    next: usize,
    /// The lowest cell that each span has given up, and how many.
    vacated: Vec<(IVector<N>, i32)>,
    /// The same for the spans that have a cover, with its thickness.
    uncovered: Vec<(IVector<N>, i32, i32)>,
    /// What cannot be written as a bit, because it carries something or its place is not air. Each has the number
    /// of spans that had given up cells by then, of which the last are of its own body.
    singly: Vec<(IVector<N>, Packed, usize)>,
    put_back: Vec<(IVector<N>, Packed)>,
    swaps: Vec<[IVector<N>; 2]>,
    from_the_sea: u32,
    /// Each with a place where its body has given up cells.
    to_the_sea: Vec<(IVector<N>, Packed)>,
}

struct SheetChanges<const N: usize> {
    sheet: Arc<Sheet<N>>,
    taken: Vec<u64>,
    given: Vec<u64>,
}

impl<const N: usize> Pouring<N> {
    pub fn new(liquid: u8) -> Self {
        Self {
            liquid,
            sheets: Vec::new(),
            in_hand: Vec::new(),
            next: 0,
            vacated: Vec::new(),
            uncovered: Vec::new(),
            singly: Vec::new(),
            put_back: Vec::new(),
            swaps: Vec::new(),
            from_the_sea: 0,
            to_the_sea: Vec::new(),
        }
    }

    #[inline]
    fn changes(&mut self, network: &Network<N>, sheet: u32) -> &mut SheetChanges<N> {
        if self.sheets.len() <= sheet as usize {
            self.sheets.resize_with(network.opened.len(), || None);
        }
        self.sheets[sheet as usize].get_or_insert_with(|| {
            let sheet = network.sheet(sheet).clone();
            let blank = vec![0; sheet.chunk_count as usize * Layout::<N>::WORDS];
            SheetChanges { sheet, taken: blank.clone(), given: blank }
        })
    }

    /// Takes the top `count` cells of a span in hand. Grains and bubbles that are within a liquid stay behind.
    #[inline]
    pub fn take(&mut self, network: &Network<N>, id: SpanId, count: i32) {
        let (sheet, span) = (network.sheet(id.sheet), network.span(id));
        let mut lowest = span.top - count;
        match sheet.plain {
            Some(byte) => self.in_hand.extend((0..count).map(|_| Packed::plain(byte))),
            None => lowest = self.pick(network, id, count),
        }
        let taken = &mut self.changes(network, id.sheet).taken;
        for index in (lowest..span.top).map(|y| sheet.index(span.column, y)) {
            taken[index / 64] |= 1 << (index % 64);
        }
        let new_top = sheet.cell(span.column, span.top - count);
        self.vacated.push((new_top, count));
        if span.cover > 0 {
            self.uncovered.push((new_top, count, span.cover));
        }
    }

    /// Takes `count` cells in hand from the top down, and returns the height of the last. Those that are passed over are
    /// put back there.
    fn pick(&mut self, network: &Network<N>, id: SpanId, count: i32) -> i32 {
        let (span, first_passed) = (network.span(id), self.put_back.len());
        let (mut y, mut wanted) = (span.top, count);
        while wanted > 0 {
            y -= 1;
            let (cell, can_spare) = (network.cell(id, y), y - span.bed >= wanted);
            let contents = network.reader.grid.packed(cell);
            if contents.byte != network.liquid && network.liquid != GRAINS && can_spare {
                self.put_back.push((cell, contents));
            } else {
                self.in_hand.push(contents);
                wanted -= 1;
            }
        }
        for (height, (cell, _)) in (y..).zip(self.put_back[first_passed..].iter_mut().rev()) {
            cell[Y] = height;
        }
        y
    }

    /// Has two cells change places.
    pub fn swap(&mut self, cells: [IVector<N>; 2]) {
        self.swaps.push(cells);
    }

    /// The next cell in hand. If there is none, the sea gives one.
    #[inline]
    pub fn draw(&mut self) -> Packed {
        let Some(&contents) = self.in_hand.get(self.next) else {
            self.from_the_sea += 1;
            return Packed::plain(self.liquid);
        };
        self.next += 1;
        contents
    }

    /// Puts cells at some heights in a span's room.
    #[inline]
    pub fn give(&mut self, network: &Network<N>, id: SpanId, heights: Range<i32>) {
        let (sheet, column) = (network.sheet(id.sheet), network.span(id).column);
        for y in heights {
            let (contents, index) = (self.draw(), sheet.index(column, y));
            if self.liquid == GRAINS {
                self.liquid = contents.byte;
            }
            if contents == Packed::plain(self.liquid) && sheet.is_air(column, y) {
                self.changes(network, id.sheet).given[index / 64] |= 1 << (index % 64);
            } else {
                self.singly.push((sheet.cell(column, y), contents, self.vacated.len()));
            }
        }
    }

    /// Ends the changes of one body. The sea takes what is still in hand.
    pub fn settle_up(&mut self) {
        if let Some(&(cell, _)) = self.vacated.last() {
            self.to_the_sea.extend(self.in_hand[self.next..].iter().map(|&contents| (cell, contents)));
        }
        self.in_hand.clear();
        self.next = 0;
    }

    pub fn carry_out(mut self, store: &mut Store<N>, step: &Step<N>, awake: &mut AwakeSet<N>) {
        let phase = step.rules.phase(self.liquid).unwrap_or(Phase::Gas);
        for SheetChanges { sheet, taken, given } in self.sheets.iter().flatten() {
            let words = taken.chunks(Layout::<N>::WORDS).zip(given.chunks(Layout::<N>::WORDS));
            for (position, (taken, given)) in sheet.chunks().zip(words) {
                let [taken, given] = [taken, given].map(|words| Band { first: 0, words }.trimmed());
                if taken.is_empty() && given.is_empty() {
                    continue;
                }
                store.grid.change(position, |chunk| {
                    chunk.insert(given, phase, self.liquid, Packed::default().channels.sources());
                    chunk.clear(taken);
                });
                awake.add(taken.bounds().union(&given.bounds()).shifted(position.origin()));
            }
        }
        let mut writer = Writer { grid: &mut store.grid, step, awake };
        for &(cell, contents) in &self.put_back {
            writer.put(cell, contents);
        }
        for &[a, b] in &self.swaps {
            let contents = [b, a].map(|cell| writer.grid.packed(cell));
            writer.put(a, contents[0]);
            writer.put(b, contents[1]);
        }
        for &(lowest, count, cover) in &self.uncovered {
            writer.lower_cover(lowest, count, cover);
        }
        for &(cell, contents, givers) in &self.singly {
            // What has no room above goes where the liquid came from. If that is the sea, the sea takes the liquid back.
            let spare = std::iter::from_fn(|| take_one(&mut self.vacated[..givers]));
            if !writer.insert(cell, contents, spare) {
                self.to_the_sea.push((cell, contents));
            }
        }
        store.accounts.add(&Tally::of_cells(self.liquid, self.from_the_sea));
        for (cell, contents) in self.to_the_sea {
            store.accounts.remove_cell(Removal::Sea, cell, contents);
        }
    }
}

/// The lowest cell that the last of some spans has given up, once for each cell that it has.
fn take_one<const N: usize>(vacated: &mut [(IVector<N>, i32)]) -> Option<IVector<N>> {
    let (cell, count) = vacated.iter_mut().rfind(|(_, count)| *count > 0)?;
    *count -= 1;
    Some(*cell)
}

/// Changes single cells.
struct Writer<'a, const N: usize> {
    grid: &'a mut Grid<N>,
    step: &'a Step<'a, N>,
    awake: &'a mut AwakeSet<N>,
}

impl<const N: usize> Writer<'_, N> {
    fn put(&mut self, cell: IVector<N>, contents: Packed) {
        self.grid.put(cell, self.step.rules.phase(contents.byte).unwrap_or(Phase::Gas), contents);
        self.awake.add(Region::of_cell(cell));
    }

    fn put_if_other(&mut self, cell: IVector<N>, contents: Packed) {
        if self.grid.packed(cell) != contents {
            self.put(cell, contents);
        }
    }

    /// Lets a cover down into a gap of `count` cells. Its layers keep their order.
    fn lower_cover(&mut self, lowest: IVector<N>, count: i32, cover: i32) {
        for up in 0..cover + count {
            let cell = lowest + IVector::vertical(up);
            let contents =
                if up < cover { self.grid.packed(cell + IVector::vertical(count)) } else { Packed::default() };
            self.put_if_other(cell, contents);
        }
    }

    /// Puts liquid in a cell, and lifts all that is between that and the air above. If there is no air, what was in the
    /// cell goes above one of the `spare` cells. It says whether there was any room.
    fn insert(&mut self, cell: IVector<N>, contents: Packed, mut spare: impl Iterator<Item = IVector<N>>) -> bool {
        if let Some(air) = self.air_above(cell) {
            self.lift(cell, air[Y], contents);
        } else if let Some(air) = spare.find_map(|cell| self.air_above(cell)) {
            self.put(air, self.grid.packed(cell));
            self.put(cell, contents);
        } else {
            return false;
        }
        true
    }

    /// Moves the cells from `lowest` up by one, as far as the air at some height, and puts `contents` under them.
    fn lift(&mut self, lowest: IVector<N>, air: i32, mut contents: Packed) {
        self.awake.add(Region::of_cell(lowest));
        let mut y = lowest[Y];
        while y <= air {
            let position = ChunkPos::of_cell(lowest.with(Y, y));
            let (chunk, end) = (self.grid.chunk(position), position.region().max[Y].min(air + 1));
            // Most of the column is like what comes up from below, and need not be written.
            let read = |y| (y, chunk.map_or(Packed::default(), |chunk| chunk.get(Layout::index(lowest.with(Y, y)))));
            if let Some((height, lifted)) = (y..end).map(read).find(|&(_, own)| own != contents) {
                self.put(lowest.with(Y, height), contents);
                (y, contents) = (height + 1, lifted);
            } else {
                y = end;
            }
        }
    }

    /// The first air at or above a cell, through anything but a solid or a piece.
    fn air_above(&self, start: IVector<N>) -> Option<IVector<N>> {
        let mut cell = start;
        while self.grid.can_hold(cell) {
            let position = ChunkPos::of_cell(cell);
            let planes = self.grid.chunk(position).map_or(&[][..], |chunk| chunk.planes());
            let end = position.region().max[Y].min(self.grid.region().max[Y]);
            while cell[Y] < end {
                match planes.iter().find(|plane| plane.band().contains(Layout::index(cell))) {
                    None => return (!self.grid.is_imprinted(cell)).then_some(cell),
                    Some(plane) if plane.phase == Phase::Solid => return None,
                    Some(_) => cell[Y] += 1,
                }
            }
        }
        None
    }
}
