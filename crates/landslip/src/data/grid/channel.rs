//! What cells carry beyond their material.
//!
//! A channel is 32 bits for each cell, where zero is "nothing". A chunk pays for one only if its cells differ in it. The
//! rest of the engine copies, swaps, compares and stores all the channels at once, through the types here, and names a
//! channel only to read or write that one.

use std::ops::{Index, IndexMut, Range};

use super::Band;
use super::values::{Source, Values};
use crate::base::math;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    /// Red in the low byte and 255 in the high one. See [`pack_color`](super::pack_color).
    Color,
    /// The game's own value.
    Tag,
    /// Damage in the low half, and the number of an object in the high one. Few cells have either, so they share a channel.
    Marks,
}

const COUNT: usize = Channel::ALL.len();

impl Channel {
    /// In the order of the variants. Records name a channel by its place here, so a new one goes last.
    pub const ALL: [Self; 3] = [Self::Color, Self::Tag, Self::Marks];

    /// Whether a value that was read from a record is one that a cell can have.
    pub fn is_valid(self, value: u32) -> bool {
        match self {
            Self::Color => value == 0 || value >> 24 == 255,
            Self::Tag | Self::Marks => true,
        }
    }
}

/// Something for each channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PerChannel<T>([T; COUNT]);

/// The channels of one cell.
pub(crate) type CellChannels = PerChannel<u32>;
/// The channels of a chunk. They mean nothing where it has no cell.
pub(crate) type Channels = PerChannel<Values<u32>>;
/// What to write to the channels of some cells.
pub(crate) type ChannelSources<'a> = PerChannel<Source<'a, u32>>;

impl<T: Copy + Default> PerChannel<T> {
    #[inline(always)]
    pub fn from_fn(mut of: impl FnMut(Channel) -> T) -> Self {
        Self(math::each(|number| of(Channel::ALL[number])))
    }
}

impl<T> Index<Channel> for PerChannel<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, channel: Channel) -> &T {
        &self.0[channel as usize]
    }
}

impl<T> IndexMut<Channel> for PerChannel<T> {
    #[inline(always)]
    fn index_mut(&mut self, channel: Channel) -> &mut T {
        &mut self.0[channel as usize]
    }
}

impl CellChannels {
    /// Gives every cell that is written the channels of this one.
    #[inline]
    pub fn sources(self) -> ChannelSources<'static> {
        PerChannel::from_fn(|channel| Source::Same(self[channel]))
    }

    /// The same, but a channel that has nothing here is taken from `others`.
    #[inline]
    pub fn sources_over(self, others: &Channels) -> ChannelSources<'_> {
        PerChannel::from_fn(|channel| match self[channel] {
            0 => others[channel].source(0),
            value => Source::Same(value),
        })
    }
}

impl Channels {
    /// True only if no cell has anything in a channel.
    #[inline]
    pub fn lacks(&self, channel: Channel) -> bool {
        matches!(self[channel], Values::Same(0))
    }

    #[inline]
    pub fn get(&self, index: usize) -> CellChannels {
        PerChannel::from_fn(|channel| self[channel].get(index))
    }

    /// Gives each cell that is written the channels at its own index plus `offset`.
    #[inline]
    pub fn sources(&self, offset: isize) -> ChannelSources<'_> {
        PerChannel::from_fn(|channel| self[channel].source(offset))
    }

    /// Writes to `cells` of a chunk of `len`. `alone` says that no other cell needs its values.
    #[inline]
    pub fn write(&mut self, cells: Band, sources: ChannelSources, alone: bool, len: usize) {
        for channel in Channel::ALL {
            self[channel].write(cells, sources[channel], alone, len);
        }
    }

    /// Writes one cell of a chunk of `len`.
    #[inline]
    pub fn set(&mut self, index: usize, cell: CellChannels, len: usize) {
        self.write(Band::of_word(index / 64, &(1 << (index % 64))), cell.sources(), false, len);
    }

    /// Swaps each of `cells` with the cell `stride` indices on, lowest first.
    #[inline(always)]
    pub fn swap(&mut self, cells: Band, stride: usize) {
        for channel in Channel::ALL {
            self[channel].swap(cells, stride);
        }
    }

    /// Swaps `cells` of the word `at` with the same cells of a word of another chunk, and says so. It changes nothing if
    /// one of the two would first need a value for each cell.
    #[inline]
    pub fn trade_word(&mut self, at: usize, other: &mut Self, other_at: usize, cells: u64) -> bool {
        let can_trade = Channel::ALL.into_iter().all(|channel| self[channel].is_stored_as(&other[channel]));
        for channel in Channel::ALL.into_iter().filter(|_| can_trade) {
            self[channel].trade_word(at, &mut other[channel], other_at, cells);
        }
        can_trade
    }

    /// Each channel in which any of `cells` has something, with the values of all of them. Hashes and records take these.
    pub fn in_use<'a>(&'a self, cells: Band<'a>) -> impl Iterator<Item = (Channel, impl Iterator<Item = u32>)> {
        let values = move |channel: Channel| cells.indices().map(move |index| self[channel].get(index));
        let is_used = move |&channel: &Channel| match self[channel] {
            Values::Same(0) => false,
            _ => values(channel).any(|value| value != 0),
        };
        Channel::ALL.into_iter().filter(is_used).map(move |channel| (channel, values(channel)))
    }
}

/// The channels of a list of cells that is being filled in. A channel takes no memory until a cell has something in it.
#[derive(Debug)]
pub(crate) struct DenseChannels {
    values: PerChannel<Vec<u32>>,
    len: usize,
}

impl DenseChannels {
    pub fn new(len: usize) -> Self {
        Self { values: PerChannel::default(), len }
    }

    /// Whether no cell has ever had anything.
    pub fn is_blank(&self) -> bool {
        self.values.0.iter().all(Vec::is_empty)
    }

    pub fn get(&self, index: usize) -> CellChannels {
        PerChannel::from_fn(|channel| self.values[channel].get(index).copied().unwrap_or(0))
    }

    #[inline]
    pub fn fill(&mut self, indices: Range<usize>, cell: CellChannels) {
        for channel in Channel::ALL {
            self.fill_channel(channel, indices.clone(), cell[channel]);
        }
    }

    #[inline]
    pub fn fill_channel(&mut self, channel: Channel, indices: Range<usize>, value: u32) {
        let values = &mut self.values[channel];
        if values.is_empty() {
            if value == 0 {
                return;
            }
            values.resize(self.len, 0);
        }
        values[indices].fill(value);
    }

    /// Gives each cell that is written the channels at its own index plus `offset`.
    #[inline]
    pub fn sources(&self, offset: isize) -> ChannelSources<'_> {
        PerChannel::from_fn(|channel| match &self.values[channel][..] {
            [] => Source::Same(0),
            values => Source::Each(values, offset),
        })
    }
}
