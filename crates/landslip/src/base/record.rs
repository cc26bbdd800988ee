//! Bytes as they are stored: compressed, with a checksum.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The checksum covers `key` too, so a record that turns up in another's place is noticed.
pub(crate) fn pack(key: &[u8], bytes: &[u8]) -> Vec<u8> {
    let compressed = lz4_flex::compress_prepend_size(bytes);
    [&checksum(key, &compressed)[..], &compressed].concat()
}

/// `None` if the record is damaged, or would be longer than `longest`.
pub(crate) fn unpack(key: &[u8], record: &[u8], longest: usize) -> Option<Vec<u8>> {
    let (_, compressed) = record.split_first_chunk().filter(|(sum, rest)| **sum == checksum(key, rest))?;
    let (length, block) = compressed.split_first_chunk()?;
    let length = u32::from_le_bytes(*length) as usize;
    // LZ4 shrinks nothing by more than this.
    let believable = length <= longest.min(block.len().saturating_mul(255));
    believable.then(|| lz4_flex::decompress(block, length).ok()).flatten()
}

fn checksum(key: &[u8], bytes: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(bytes, xxh3_64(key)).to_le_bytes()
}
