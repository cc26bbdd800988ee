//! A square or cube of cells. A clone shares every buffer until one of the two changes it.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::channel::{Channel, ChannelSources, Channels, DenseChannels};
use super::components::{Components, Labelled};
use super::plane::Plane;
use super::values::Source;
use super::{Band, Bits, Layout, Packed, kernels};
use crate::data::material::{ByteSet, Materials, Phase, Tally};

#[derive(Clone, Debug, Default)]
pub(crate) struct Chunk<const N: usize> {
    /// A plane for each phase that has cells here, in the order of the phases. No two share a cell.
    planes: SmallVec<[Plane<N>; 1]>,
    channels: Channels,
    /// Worked out when first asked for, and kept until the solid cells change.
    components: OnceLock<Arc<Components<N>>>,
    /// The same, for a chunk that has fixtures.
    bearing: OnceLock<Arc<Bearing<N>>>,
    /// Worked out when first asked for, and kept until any cell changes.
    digest: OnceLock<u64>,
}

/// The solid cells that are not fixtures.
#[derive(Debug)]
struct Bearing<const N: usize> {
    cells: Bits,
    components: OnceLock<Components<N>>,
}

impl<const N: usize> Chunk<N> {
    /// A chunk of a material byte for each cell, and their channels.
    pub fn from_dense(bytes: &[u8], channels: &DenseChannels, materials: &Materials) -> Self {
        let parts = kernels::split_by_value(bytes);
        let planes = [Phase::Solid, Phase::Powder, Phase::Liquid, Phase::Gas].into_iter().filter_map(|phase| {
            let of_phase = parts.iter().filter(|(byte, _)| materials.of(*byte).phase == phase);
            Plane::from_materials(phase, of_phase.map(|(byte, words)| (*byte, &words[..])))
        });
        let mut chunk = Self { planes: planes.collect(), ..Self::default() };
        if !channels.is_blank() {
            chunk.write_channels(chunk.filled().band(), channels.sources(0));
        }
        chunk
    }

    /// The material byte of each cell.
    pub fn to_dense(&self) -> Vec<u8> {
        let mut bytes = vec![0; Layout::<N>::CELLS];
        for (byte, cells) in self.by_material(Band::full::<N>()) {
            kernels::spread(&mut bytes[64 * cells.band().first..], cells.band().words, byte);
        }
        bytes
    }

    #[inline]
    pub fn planes(&self) -> &[Plane<N>] {
        &self.planes
    }

    #[inline]
    pub fn plane(&self, phase: Phase) -> Option<&Plane<N>> {
        self.planes.iter().find(|plane| plane.phase == phase)
    }

    #[inline]
    pub fn solid(&self) -> Band<'_> {
        self.plane(Phase::Solid).map_or(Band::default(), Plane::band)
    }

    #[inline]
    pub fn channels(&self) -> &Channels {
        &self.channels
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.planes.is_empty()
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.planes.iter().map(Plane::count).sum()
    }

    /// False only if it has no cell of a material.
    #[inline]
    pub fn may_have(&self, byte: u8) -> bool {
        self.planes.iter().any(|plane| plane.materials().contains(byte))
    }

    /// Every material that it has, and perhaps some that it has lost.
    pub fn materials(&self) -> ByteSet {
        self.planes.iter().fold(ByteSet::EMPTY, |all, plane| all.union(plane.materials()))
    }

    /// Every cell that is not air.
    pub fn filled(&self) -> Bits {
        let mut filled = Bits::default();
        for plane in &self.planes {
            filled.add(plane.band().trimmed());
        }
        filled
    }

    #[inline]
    pub fn get(&self, index: usize) -> Packed {
        let plane = self.planes.iter().find(|plane| plane.band().contains(index));
        plane.map_or(Packed::default(), |plane| Packed {
            byte: plane.bytes.get(index),
            channels: self.channels.get(index),
        })
    }

    /// The cells in `mask` whose material passes.
    pub fn select(&self, mask: Band, passes: impl Fn(Phase, u8) -> bool) -> Bits {
        let (mut all, mut some) = (Bits::default(), Bits::default());
        for plane in &self.planes {
            if plane.select(mask, |byte| passes(plane.phase, byte), &mut some) > 0 {
                all.add(some.band());
            }
        }
        all
    }

    /// The cells in `mask`, split by material.
    pub fn by_material(&self, mask: Band) -> Vec<(u8, Bits)> {
        let mut parts: Vec<(u8, Bits)> = Vec::new();
        for plane in &self.planes {
            for (at, word) in mask.nonzero() {
                for (byte, bits) in plane.by_material(at, word & plane.band().word(at)) {
                    let part = parts.iter().position(|part| part.0 == byte).unwrap_or_else(|| {
                        parts.push((byte, Bits::default()));
                        parts.len() - 1
                    });
                    parts[part].1.add_word(at, bits);
                }
            }
        }
        parts
    }

    pub fn tally_all(&self, tally: &mut Tally) {
        for plane in &self.planes {
            plane.tally(plane.band(), plane.count(), tally);
        }
    }

    /// A chunk of only the cells in `mask`.
    pub fn part(&self, mask: Band) -> Self {
        let mut cells = Bits::default();
        let parts = self.planes.iter().filter_map(|plane| {
            let count = cells.set_intersection(mask, plane.band());
            (count > 0).then(|| plane.part(cells.band(), count))
        });
        Self { planes: parts.collect(), channels: self.channels.clone(), ..Self::default() }
    }

    /// The chunk without what weighs nothing: its gases, its `fixtures` and its channels.
    pub fn bare(&self, fixtures: ByteSet) -> Self {
        let planes = self.planes.iter().filter(|plane| plane.phase != Phase::Gas).cloned().collect();
        let mut bare = Self { planes, ..Self::default() };
        if self.may_have_solids_of(fixtures) {
            bare.clear(self.select(self.solid(), |_, byte| fixtures.contains(byte)).band());
        }
        bare
    }

    /// Fills `cells`, which are air, and counts them.
    #[inline]
    pub fn insert(&mut self, cells: Band, phase: Phase, byte: u8, channels: ChannelSources) -> u32 {
        let count = cells.count();
        if count == 0 {
            return 0;
        }
        self.channels.write(cells, channels, self.planes.is_empty(), Layout::<N>::CELLS);
        let place = self.planes.partition_point(|plane| plane.phase < phase);
        if self.planes.get(place).is_none_or(|plane| plane.phase != phase) {
            self.planes.insert(place, Plane::new(phase));
        }
        self.planes[place].insert(cells, count, byte);
        self.forget(phase);
        count
    }

    /// Replaces one cell.
    #[inline]
    pub fn put(&mut self, index: usize, phase: Phase, contents: Packed) {
        let bit = 1 << (index % 64);
        let cells = Band::of_word(index / 64, &bit);
        if let Some(place) = self.planes.iter().position(|plane| plane.band().contains(index)) {
            self.remove(place, cells, 1);
        }
        if contents.byte != 0 {
            self.insert(cells, phase, contents.byte, contents.channels.sources());
        }
    }

    /// Empties `cells`, which are `count` cells of the plane at `place`.
    #[inline]
    pub fn remove(&mut self, place: usize, cells: Band, count: u32) {
        self.forget(self.planes[place].phase);
        if count == self.planes[place].count() {
            self.planes.remove(place);
        } else {
            self.planes[place].remove(cells, count);
        }
    }

    /// Replaces every plane but the solid one, and the channels of all.
    pub fn replace_fluids(&mut self, planes: impl Iterator<Item = Plane<N>>, channels: Channels) {
        self.planes.truncate(usize::from(self.plane(Phase::Solid).is_some()));
        self.planes.extend(planes);
        self.channels = channels;
        self.digest.take();
    }

    /// [`Self::replace_fluids`] for one material, given as all the words of a chunk. It writes in place where it can.
    #[inline]
    pub fn replace_fluids_by(&mut self, phase: Phase, byte: u8, cells: &[u64], channels: Channels) {
        let solids = usize::from(self.plane(Phase::Solid).is_some());
        if let [only] = &mut self.planes[solids..]
            && only.phase == phase
            && only.overwrite(byte, cells)
        {
            self.channels = channels;
            self.digest.take();
        } else {
            self.replace_fluids(Plane::from_materials(phase, [(byte, cells)].into_iter()).into_iter(), channels);
        }
    }

    /// Empties whatever is in `mask`.
    pub fn clear(&mut self, mask: Band) {
        let mut cells = Bits::default();
        for place in (0..self.planes.len()).rev() {
            if !self.planes[place].band().meets(mask) {
                continue;
            }
            let count = cells.set_intersection(mask, self.planes[place].band());
            self.remove(place, cells.band(), count);
        }
    }

    /// Sets every channel of `cells`, none of which is air.
    pub fn write_channels(&mut self, cells: Band, sources: ChannelSources) {
        for channel in Channel::ALL {
            self.write_channel(channel, cells, sources[channel]);
        }
    }

    /// Sets one channel of `cells`, none of which is air.
    pub fn write_channel(&mut self, channel: Channel, cells: Band, source: Source<u32>) {
        let count = cells.count();
        if count > 0 {
            let is_every_cell = count == self.count();
            self.channels[channel].write(cells, source, is_every_cell, Layout::<N>::CELLS);
            self.digest.take();
        }
    }

    /// False only if it has no solid cell of these materials.
    #[inline]
    pub fn may_have_solids_of(&self, materials: ByteSet) -> bool {
        self.plane(Phase::Solid).is_some_and(|plane| plane.materials().meets(materials))
    }

    /// The solid cells that hold others up. `fixtures` is empty, or else the same in every call.
    #[inline]
    pub fn bearing(&self, fixtures: ByteSet) -> Band<'_> {
        self.without(fixtures).map_or_else(|| self.solid(), |bearing| bearing.cells.band())
    }

    /// [Those cells](Self::bearing), with the groups in which they are joined within this chunk.
    pub fn labelled(&self, fixtures: ByteSet) -> Labelled<'_, N> {
        let cells = self.bearing(fixtures);
        let components = match self.without(fixtures) {
            Some(bearing) => bearing.components.get_or_init(|| Components::of(cells)),
            None => self.components.get_or_init(|| Arc::new(Components::of(cells))),
        };
        Labelled { cells, components }
    }

    #[inline]
    fn without(&self, fixtures: ByteSet) -> Option<&Bearing<N>> {
        let find = || {
            let cells = self.select(self.solid(), |_, byte| !fixtures.contains(byte));
            Arc::new(Bearing { cells, components: OnceLock::new() })
        };
        self.may_have_solids_of(fixtures).then(|| &**self.bearing.get_or_init(find))
    }

    /// Makes ready for a terrain whose fixtures may be other materials.
    pub fn forget_fixtures(&mut self) {
        self.bearing.take();
    }

    /// A hash of the cells, whatever form they are stored in.
    pub fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| super::compare::digest(self))
    }

    #[inline]
    fn forget(&mut self, changed: Phase) {
        self.digest.take();
        if changed == Phase::Solid {
            self.components.take();
            self.bearing.take();
        }
    }
}
