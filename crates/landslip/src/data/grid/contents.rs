//! All that one chunk holds, and the record that it is put away or saved as.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::{Chunk, ChunkPos, Layout, NO_COLOR, Values, difference};
use crate::base::limits;
use crate::base::random::Random;
use crate::base::record;
use crate::data::material::{MaterialFilter, MaterialId, Materials, Renumbering};

/// The game's own bytes for a chunk.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GameData {
    pub digest: u64,
    pub bytes: Arc<[u8]>,
}

impl GameData {
    /// `None` for no bytes.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        (!bytes.is_empty()).then(|| Self { digest: xxh3_64(bytes), bytes: bytes.into() })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Contents<const N: usize> {
    pub cells: Chunk<N>,
    pub data: Option<GameData>,
}

impl<const N: usize> Contents<N> {
    /// This costs nothing while the two share their buffers.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.data == other.data && difference(&self.cells, &other.cells, &MaterialFilter::ALL).band().is_empty()
    }

    pub fn digest(&self) -> u64 {
        Random::new(self.cells.digest()).with(self.data.as_ref().map_or(0, |data| data.digest)).next()
    }

    /// The layout is in `docs/world-file.md`.
    pub fn encode(&self, position: ChunkPos<N>) -> Vec<u8> {
        let mut cells = self.cells.to_dense();
        let (mut palette, mut numbers) = (vec![0], [0; 256]);
        for byte in &mut cells {
            if *byte != 0 && numbers[usize::from(*byte)] == 0 {
                numbers[usize::from(*byte)] = palette.len() as u8;
                palette.push(*byte);
            }
            *byte = numbers[usize::from(*byte)];
        }
        let mut colors: Vec<u32> = match self.cells.colors() {
            Values::Same(NO_COLOR) => Vec::new(),
            colors => self.cells.filled().band().indices().map(|index| colors.get(index)).collect(),
        };
        if colors.iter().all(|&color| color == NO_COLOR) {
            colors.clear();
        }

        let mut out = vec![(palette.len() - 1) as u8, u8::from(!colors.is_empty())];
        out.extend(palette[1..].iter().flat_map(|&byte| MaterialId::from_byte(byte).to_bits().to_le_bytes()));
        out.extend(cells);
        out.extend(colors.iter().flat_map(|color| color.to_le_bytes()));
        out.extend(self.data.iter().flat_map(|data| data.bytes.iter()));
        record::pack(&key(position), &out)
    }

    /// `None` if the record is damaged, or is another chunk's.
    pub fn decode(bytes: &[u8], position: ChunkPos<N>, materials: &Materials, ids: &Renumbering) -> Option<Self> {
        let longest = 512 + 5 * Layout::<N>::CELLS + limits::CHUNK_DATA as usize;
        let bytes = record::unpack(&key(position), bytes, longest)?;
        let (&[count, colored], rest) = bytes.split_first_chunk()?;
        let (palette, rest) = rest.split_at_checked(2 * usize::from(count))?;
        let (numbers, mut rest) = rest.split_at_checked(Layout::<N>::CELLS)?;

        let mut byte_of = [0; 256];
        for (byte, &id) in byte_of[1..].iter_mut().zip(palette.as_chunks().0) {
            let id = ids.of(MaterialId::from_bits(u16::from_le_bytes(id)));
            *byte = materials.get(id).ok().and(id.byte())?;
        }
        numbers.iter().max().filter(|&&highest| highest <= count)?;
        let cells: Vec<u8> = numbers.iter().map(|&number| byte_of[usize::from(number)]).collect();

        let mut colors = vec![NO_COLOR; if colored == 0 { 0 } else { cells.len() }];
        for (color, _) in colors.iter_mut().zip(numbers).filter(|(_, number)| **number != 0) {
            let (&[red, green, blue, has_color], after) = rest.split_first_chunk()?;
            (*color, rest) = (super::pack_color((has_color != 0).then_some([red, green, blue])), after);
        }
        // With more data, the chunk could outgrow `longest` and be lost when it is next read.
        let data = Some(rest).filter(|data| data.len() as u64 <= limits::CHUNK_DATA)?;
        Some(Self { cells: Chunk::from_dense(&cells, &colors, materials), data: GameData::of(data) })
    }
}

fn key<const N: usize>(position: ChunkPos<N>) -> Vec<u8> {
    position.0.iter().flat_map(|part| part.to_le_bytes()).collect()
}
