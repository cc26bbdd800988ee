//! The record that a chunk is saved, shelved or sent as: a list of tagged sections. `docs/world-file.md` has the layout.

use super::{Channel, Chunk, ChunkPos, Contents, DenseChannels, GameData, Layout};
use crate::base::{limits, record};
use crate::data::material::{MaterialId, Materials, Renumbering};

const MATERIALS: u8 = 0;
const GAME_DATA: u8 = 1;
/// The tag of the first channel. The others follow, in the order of [`Channel::ALL`].
const FIRST_CHANNEL: u8 = 16;
/// A section starts with its tag, and its length as a `u32`.
const SECTION_HEAD: usize = 5;

impl<const N: usize> Contents<N> {
    /// No sound record is longer when it is unpacked.
    const LONGEST_RECORD: usize = (SECTION_HEAD + 2 * 255 + Layout::<N>::CELLS)
        + (SECTION_HEAD + limits::CHUNK_DATA as usize)
        + Channel::ALL.len() * (SECTION_HEAD + 4 * Layout::<N>::CELLS);

    pub fn encode(&self, position: ChunkPos<N>) -> Vec<u8> {
        let Self { cells, data } = self;
        let mut out = Vec::new();
        write_section(&mut out, MATERIALS, |out| write_materials(out, cells));
        if let Some(data) = data {
            write_section(&mut out, GAME_DATA, |out| out.extend_from_slice(&data.bytes));
        }
        for (channel, values) in cells.channels().in_use(cells.filled().band()) {
            write_section(&mut out, FIRST_CHANNEL + channel as u8, |out| out.extend(values.flat_map(u32::to_le_bytes)));
        }
        record::pack(&position.record_name(), &out)
    }

    /// `None` if the record is damaged, or is another chunk's. So is one with a section that is unknown, as to go on
    /// without that would lose it.
    pub fn decode(record: &[u8], position: ChunkPos<N>, materials: &Materials, ids: &Renumbering) -> Option<Self> {
        let body = record::unpack(&position.record_name(), record, Self::LONGEST_RECORD)?;
        let sections = read_sections(&body)?;
        let (&(MATERIALS, first), others) = sections.split_first()? else { return None };
        let (palette, numbers) = first.split_at(first.len().checked_sub(Layout::<N>::CELLS)?);
        let bytes = read_materials(palette, numbers, materials, ids)?;

        let (mut data, mut channels) = (None, DenseChannels::new(Layout::<N>::CELLS));
        for &(tag, section) in others {
            match tag {
                // With more data, the chunk could outgrow the longest record and be lost when it is next read.
                GAME_DATA if section.len() as u64 <= limits::CHUNK_DATA => data = GameData::of(section),
                FIRST_CHANNEL.. => {
                    let channel = *Channel::ALL.get(usize::from(tag - FIRST_CHANNEL))?;
                    read_channel(channel, section, numbers, &mut channels)?;
                }
                _ => return None,
            }
        }
        Some(Self { cells: Chunk::from_dense(&bytes, &channels, materials), data })
    }
}

impl<const N: usize> ChunkPos<N> {
    /// What the checksum of a chunk's record is seeded with.
    pub(crate) fn record_name(self) -> Vec<u8> {
        self.0.iter().flat_map(|part| part.to_le_bytes()).collect()
    }
}

fn write_section(out: &mut Vec<u8>, tag: u8, write_body: impl FnOnce(&mut Vec<u8>)) {
    out.extend([tag, 0, 0, 0, 0]);
    let start = out.len();
    write_body(out);
    let length = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

/// Each tag with its section, or `None` if one is cut short or the tags do not rise.
fn read_sections(mut body: &[u8]) -> Option<Vec<(u8, &[u8])>> {
    let mut sections = Vec::new();
    while let Some((&tag, rest)) = body.split_first() {
        let (length, rest) = rest.split_first_chunk()?;
        let (section, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        if sections.last().is_some_and(|&(last, _)| last >= tag) {
            return None;
        }
        sections.push((tag, section));
        body = rest;
    }
    Some(sections)
}

/// Writes the ids of the chunk's materials, and then for each cell its material's place among those, from 1.
fn write_materials<const N: usize>(out: &mut Vec<u8>, chunk: &Chunk<N>) {
    let mut cells = chunk.to_dense();
    let (mut number_of, mut count) = ([0; 256], 0);
    for cell in &mut cells {
        let byte = usize::from(*cell);
        if byte != 0 && number_of[byte] == 0 {
            count += 1;
            number_of[byte] = count;
            out.extend(MaterialId::from_byte(*cell).to_bits().to_le_bytes());
        }
        *cell = number_of[byte];
    }
    out.extend(cells);
}

/// The material byte of each cell.
fn read_materials(palette: &[u8], numbers: &[u8], materials: &Materials, ids: &Renumbering) -> Option<Vec<u8>> {
    let (palette, []) = palette.as_chunks() else { return None };
    if palette.len() > 255 || usize::from(*numbers.iter().max()?) > palette.len() {
        return None;
    }
    let mut byte_of = [0; 256];
    for (byte, &saved) in byte_of[1..].iter_mut().zip(palette) {
        let id = ids.of(MaterialId::from_bits(u16::from_le_bytes(saved)));
        materials.get(id).ok()?;
        *byte = id.byte()?;
    }
    Some(numbers.iter().map(|&number| byte_of[usize::from(number)]).collect())
}

/// Takes in a value for each cell whose number is not that of air.
fn read_channel(channel: Channel, section: &[u8], numbers: &[u8], channels: &mut DenseChannels) -> Option<()> {
    let mut rest = section;
    for index in (0..numbers.len()).filter(|&index| numbers[index] != 0) {
        let (&value, after) = rest.split_first_chunk()?;
        let value = u32::from_le_bytes(value);
        if !channel.is_valid(value) {
            return None;
        }
        channels.fill_channel(channel, index..index + 1, value);
        rest = after;
    }
    rest.is_empty().then_some(())
}
