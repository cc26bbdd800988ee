//! Damages what is behind a checksum, and seals it again. `docs/world-file.md` and `docs/replays.md` give the layouts.

use fastrand::Rng;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::case::{Dice, log};
use crate::mutate;

/// What the bytes of a terrain's state start with.
pub const STATE: &[u8] = b"LANDSLIP";

/// The key of a chunk's record.
pub fn key(chunk: impl IntoIterator<Item = i32>) -> Vec<u8> {
    chunk.into_iter().flat_map(i32::to_le_bytes).collect()
}

/// Changes the head or a chunk of a whole state.
pub fn state(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let (mut records, mut rest) = (Vec::new(), &bytes[STATE.len()..]);
    while let Some((length, after)) = rest.split_first_chunk()
        && let Some((record, after)) = after.split_at_checked(u32::from_le_bytes(*length) as usize)
    {
        records.push(record.to_vec());
        rest = after;
    }
    let at = if rng.one_in(5) { rng.usize(..records.len()) } else { 0 };
    records[at] = match at {
        0 => head(rng, &records[0]),
        _ => {
            let key =
                stored_chunks::<2>(bytes).or_else(|| stored_chunks::<3>(bytes)).and_then(|it| it.get(at - 1).cloned());
            chunk(rng, &records[at], [&key.unwrap_or_default(); 2].map(|key| &key[..]))
        }
    };
    let framed = records.iter().flat_map(|record| [&(record.len() as u32).to_le_bytes()[..], record].concat());
    STATE.iter().copied().chain(framed).collect()
}

/// The keys of a state's records, which only its head knows.
fn stored_chunks<const N: usize>(state: &[u8]) -> Option<Vec<Vec<u8>>> {
    let terrain = landslip::save::Opener::<N>::new().open(state).ok()?.terrain;
    Some(
        landslip::save::SaveCursor::default().changes(&terrain).written.iter().map(|(chunk, _)| key(chunk.0)).collect(),
    )
}

pub fn head(rng: &mut Rng, record: &[u8]) -> Vec<u8> {
    document(rng, record, b"head")
}

/// Changes a record of this name that holds a format's number and CBOR.
pub fn document(rng: &mut Rng, record: &[u8], name: &[u8]) -> Vec<u8> {
    let body = unpack(record);
    let (format, fields) = body.split_at(body.len().min(4));
    let body = [format, &super::cbor(rng, fields)].concat();
    pack(rng, body, xxh3_64(name))
}

/// Seals it under the second key. If that is another, its cells are left as they are.
pub fn chunk(rng: &mut Rng, record: &[u8], [old, new]: [&[u8]; 2]) -> Vec<u8> {
    let mut body = unpack(record);
    if old == new {
        log(format!("the record of {old:?}"));
        mutate::bytes(rng, &mut body);
    }
    pack(rng, body, xxh3_64(new))
}

pub fn replay(rng: &mut Rng, file: &[u8]) -> Vec<u8> {
    let (magic_and_format, record) = file.split_at(12);
    let body = super::cbor(rng, &unpack(record));
    [magic_and_format, &pack(rng, body, 0)].concat()
}

fn unpack(record: &[u8]) -> Vec<u8> {
    // A record that was damaged before may claim any length.
    record.get(12..).and_then(|block| lz4_flex::decompress(block, 255 * block.len()).ok()).unwrap_or_default()
}

/// At times it damages the bytes too, before or after they are compressed.
fn pack(rng: &mut Rng, mut body: Vec<u8>, seed: u64) -> Vec<u8> {
    if rng.one_in(16) {
        mutate::bytes(rng, &mut body);
    }
    let mut packed = lz4_flex::compress_prepend_size(&body);
    if rng.one_in(32) {
        mutate::bytes(rng, &mut packed);
    }
    [&xxh3_64_with_seed(&packed, seed).to_le_bytes()[..], &packed].concat()
}
