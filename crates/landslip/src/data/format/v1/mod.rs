//! From format 1 to format 2.
//!
//! Each type here is read as format 1 has it, and written as format 2 has it. None may change.

mod correction;
mod edit;
mod head;
mod loose;

use serde::Serialize;
use serde_bytes::ByteBuf;

pub(super) use correction::upgrade_correction;
pub(super) use head::upgrade_head;

use crate::base::record;
use crate::data::grid::{ChunkPos, Layout};

/// A record of format 1 has the numbers of its materials, then perhaps colors, then the game's bytes. Each of the three
/// becomes a section. It is `None` if the record is damaged.
pub(super) fn upgrade_chunk<const N: usize>(chunk: ChunkPos<N>, record: &[u8]) -> Option<Vec<u8>> {
    const MOST_GAME_DATA: usize = 1 << 20;
    let name = chunk.record_name();
    let body = record::unpack(&name, record, 512 + 5 * Layout::<N>::CELLS + MOST_GAME_DATA)?;

    let (&[material_count, has_colors], rest) = body.split_first_chunk()?;
    let palette_length = 2 * usize::from(material_count);
    let (materials, rest) = rest.split_at_checked(palette_length + Layout::<N>::CELLS)?;
    let filled = materials[palette_length..].iter().filter(|&&number| number != 0).count();
    let (colors, game_data) = rest.split_at_checked(if has_colors == 0 { 0 } else { 4 * filled })?;

    let mut sections = Vec::new();
    for (tag, section) in [(0, materials), (1, game_data), (16, colors)] {
        if !section.is_empty() {
            sections.push(tag);
            sections.extend((section.len() as u32).to_le_bytes());
            sections.extend(section);
        }
    }
    Some(record::pack(&name, &sections))
}

/// The same for a record within a document. A damaged one becomes empty, which is damaged too.
fn upgrade_inner_chunk<const N: usize>(chunk: ChunkPos<N>, record: &[u8]) -> ByteBuf {
    upgrade_chunk(chunk, record).unwrap_or_default().into()
}

fn to_cbor(value: &impl Serialize) -> Vec<u8> {
    let mut cbor = Vec::new();
    // Writing to a vector cannot fail.
    _ = ciborium::into_writer(value, &mut cbor);
    cbor
}
