//! Which chunks were touched lately, so that a reader need not look at all of them.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use rustc_hash::FxHashSet;

use super::ChunkPos;

/// A journal this short, such as that of a piece, is not worth a set of its entries.
const SHORT: usize = 16;

/// The journal is only a shortcut: a reader that it cannot serve compares every chunk instead.
#[derive(Debug)]
pub(crate) struct Journal<const N: usize> {
    id: u64,
    /// How many entries have been dropped from the front.
    forgotten: u64,
    touched: Vec<ChunkPos<N>>,
    /// Chunks that need no new entry, as they have one that no reader has passed. Dust lands in a few chunks by turns,
    /// and would otherwise crowd out all that the readers need.
    unread: FxHashSet<ChunkPos<N>>,
    /// The chunk that was touched last, which needs none either.
    latest: Option<ChunkPos<N>>,
    /// Whether a bookmark has been taken at the end, so that `unread` and `latest` no longer hold.
    is_read: AtomicBool,
    /// A position whose reader needs an exact answer, and the chunks of the entries since then that are forgotten.
    held: Option<(u64, FxHashSet<ChunkPos<N>>)>,
}

/// How far a reader has got in one journal. The default belongs to none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bookmark {
    journal: u64,
    position: u64,
}

impl<const N: usize> Default for Journal<N> {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            forgotten: 0,
            touched: Vec::new(),
            unread: FxHashSet::default(),
            latest: None,
            is_read: AtomicBool::new(false),
            held: None,
        }
    }
}

impl<const N: usize> Clone for Journal<N> {
    /// A copy of a grid goes its own way, so no bookmark may carry over to it.
    fn clone(&self) -> Self {
        Self { touched: self.touched.clone(), held: self.held.clone(), forgotten: self.forgotten, ..Self::default() }
    }
}

impl<const N: usize> Journal<N> {
    /// Notes a touch, in a grid of `chunks` chunks.
    #[inline]
    pub fn record(&mut self, chunk: ChunkPos<N>, chunks: usize) {
        if *self.is_read.get_mut() {
            self.seal();
        }
        if self.latest.replace(chunk) == Some(chunk) || (self.touched.len() > SHORT && !self.unread.insert(chunk)) {
            return;
        }
        // A reader further behind than this is as well served by comparing every chunk.
        let kept = chunks + 64;
        if self.touched.len() >= 2 * kept {
            self.forget_all_but(kept);
        }
        self.touched.push(chunk);
    }

    fn forget_all_but(&mut self, kept: usize) {
        self.unread.clear();
        let old = self.touched.drain(..self.touched.len() - kept);
        let first = self.forgotten;
        self.forgotten += old.len() as u64;
        if let Some((position, chunks)) = &mut self.held {
            chunks.extend(old.skip(position.saturating_sub(first) as usize));
        }
        if self.held.as_ref().is_some_and(|(_, chunks)| chunks.len() > 2 * kept) {
            self.held = None;
        }
    }

    /// [Seals](Self::seal) the journal for the one reader whose answer must not depend on how long the journal was.
    pub fn hold(&mut self) -> u64 {
        let position = self.seal();
        self.held = Some((position, FxHashSet::default()));
        position
    }

    /// The chunks touched since a position that is held, in no order.
    pub fn since_held(&self, position: u64) -> Option<impl Iterator<Item = &ChunkPos<N>>> {
        let (_, older) = self.held.as_ref().filter(|(held, _)| *held == position)?;
        Some(older.iter().chain(self.from(position.max(self.forgotten))?))
    }

    /// The end.
    pub fn bookmark(&self) -> Bookmark {
        self.is_read.store(true, Ordering::Relaxed);
        Bookmark { journal: self.id, position: self.forgotten + self.touched.len() as u64 }
    }

    /// At least the chunks touched since `bookmark`, or `None` if the journal cannot tell.
    pub fn since(&self, bookmark: Bookmark) -> Option<&[ChunkPos<N>]> {
        if bookmark.journal == self.id { self.from(bookmark.position) } else { None }
    }

    /// The position of the next entry, for a reader that is copied along with the journal.
    pub fn seal(&mut self) -> u64 {
        self.unread.clear();
        self.latest = None;
        *self.is_read.get_mut() = false;
        self.forgotten + self.touched.len() as u64
    }

    /// The entries from a position on, or `None` if some are forgotten.
    pub fn from(&self, position: u64) -> Option<&[ChunkPos<N>]> {
        self.touched.get(position.checked_sub(self.forgotten)? as usize..)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;

    #[test]
    fn each_reader_is_told_of_every_touch_however_often_a_few_chunks_are_touched_by_turns() {
        let (mut journal, mut random) = (Journal::<2>::default(), Random::new(1));
        let mut readers = [(); 3].map(|()| (journal.bookmark(), FxHashSet::default()));
        for round in 0..600 {
            for _ in 0..[1, 2, 5000][random.below(3) as usize] {
                let chunk = ChunkPos([random.below(6), random.below(4)]);
                journal.record(chunk, 24);
                for (_, touched) in &mut readers {
                    touched.insert(chunk);
                }
            }
            let (bookmark, touched) = &mut readers[round % 3];
            let told = journal.since(std::mem::replace(bookmark, journal.bookmark()));
            assert_eq!(told.map(|chunks| chunks.iter().copied().collect()), Some(std::mem::take(touched)));
        }
    }
}
