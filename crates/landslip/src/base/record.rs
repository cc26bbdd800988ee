//! Bytes as they are stored: compressed, with a checksum.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The checksum covers `name` too, so a record that turns up in another's place is noticed.
pub(crate) fn pack(name: &[u8], bytes: &[u8]) -> Vec<u8> {
    let compressed = lz4_flex::compress_prepend_size(bytes);
    [&checksum(name, &compressed)[..], &compressed].concat()
}

/// `None` if the record is damaged, or would be longer than `longest`.
pub(crate) fn unpack(name: &[u8], record: &[u8], longest: usize) -> Option<Vec<u8>> {
    let (sum, compressed) = record.split_first_chunk()?;
    if *sum != checksum(name, compressed) {
        return None;
    }
    let (length, block) = compressed.split_first_chunk()?;
    let length = u32::from_le_bytes(*length) as usize;
    // LZ4 shrinks nothing by more than this, so a greater length would only waste memory.
    if length > longest.min(block.len().saturating_mul(255)) {
        return None;
    }
    lz4_flex::decompress(block, length).ok()
}

fn checksum(name: &[u8], bytes: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(bytes, xxh3_64(name)).to_le_bytes()
}
