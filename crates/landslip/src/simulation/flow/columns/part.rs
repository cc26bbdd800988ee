//! What a sheet keeps of each group of its spans whose liquid is joined.

use std::ops::Range;

use smallvec::SmallVec;

/// The numbers of some spans. Most parts of a rough surface are puddles of a few.
type Numbers = SmallVec<[u32; 4]>;

pub(crate) struct Parts {
    /// For each span, the number of its part if it has one.
    pub(super) of_span: Vec<u32>,
    pub all: Vec<Part>,
}

#[derive(Default)]
pub(crate) struct Part {
    pub spans: Numbers,
    /// Those beside a lower span of the sheet that is not in the part.
    pub shore: Numbers,
    /// Those at each side of the sheet.
    pub(super) borders: [Numbers; 4],
    /// Every span has liquid at these heights.
    pub(super) shared_heights: Range<i32>,
    pub highest: Extreme,
    /// Of those that are not capped.
    pub lowest: Extreme,
    /// Whether any is capped, has a cover, or stands for the sea past an open side.
    pub has_cap: bool,
    pub has_cover: bool,
    pub is_beyond: bool,
}

/// A height, and how many spans have their top there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extreme {
    pub top: i32,
    pub count: usize,
}

impl Extreme {
    pub(super) fn add(&mut self, top: i32, is_further: bool) {
        if self.count == 0 || is_further {
            *self = Self { top, count: 0 };
        }
        self.count += usize::from(top == self.top);
    }
}
