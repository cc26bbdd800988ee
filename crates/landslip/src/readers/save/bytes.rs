//! A save in one piece: the head, and then each stored chunk.

use super::error::OpenError;

/// What the state starts with when it is in one piece.
const MAGIC: &[u8] = b"LANDSLIP";

pub(super) fn start(head: &[u8]) -> Vec<u8> {
    let mut bytes = MAGIC.to_vec();
    append(&mut bytes, head);
    bytes
}

pub(super) fn append(bytes: &mut Vec<u8>, record: &[u8]) {
    bytes.extend((record.len() as u32).to_le_bytes());
    bytes.extend(record);
}

/// The head and then the chunks, for as far as they are whole.
pub(super) fn split(bytes: &[u8]) -> Result<impl Iterator<Item = &[u8]>, OpenError> {
    let mut rest = bytes.strip_prefix(MAGIC).ok_or(OpenError::NotASave)?;
    Ok(std::iter::from_fn(move || {
        let (length, after) = rest.split_first_chunk()?;
        let (record, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        rest = after;
        Some(record)
    }))
}
