//! The materials that are not walls, as sets that a hot path can ask for.

use super::{ByteSet, Form, MaterialDef};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Forms {
    /// Those that hold nothing up and stop no piece: fixtures and ladders.
    pub fixtures: ByteSet,
    /// Those whose tops are stood on: platforms and ladders.
    pub platforms: ByteSet,
    pub ladders: ByteSet,
}

impl Forms {
    pub(super) fn note(&mut self, byte: u8, material: &MaterialDef) {
        self.fixtures.set(byte, matches!(material.form, Form::Fixture | Form::Ladder));
        self.platforms.set(byte, matches!(material.form, Form::Platform | Form::Ladder));
        self.ladders.set(byte, material.form == Form::Ladder);
    }

    /// Whether a cell is the top of a platform or of a ladder, given the cell above it.
    pub fn is_platform_top(&self, byte: u8, above: u8) -> bool {
        let goes_on = self.platforms.contains(above) && self.ladders.contains(above) == self.ladders.contains(byte);
        self.platforms.contains(byte) && !goes_on
    }

    /// All that a character passes through.
    #[inline]
    pub fn passable(&self) -> ByteSet {
        self.fixtures.union(self.platforms)
    }
}
