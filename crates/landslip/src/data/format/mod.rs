//! The stored format, and the way up to it from older ones. `docs/world-file.md` has the layouts.
//!
//! The head of a save and a correction are both documents: a record of a format's number and CBOR with named fields. A
//! migration turns the bytes of one format into those of the next, and uses none of the engine's state types. So it
//! never has to change, and a field that is added later gets its `#[serde(default)]` from whatever format it is read.

mod v1;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::grid::ChunkPos;
use crate::base::record;

/// The format that this release writes. One that only adds fields or sections needs no migration from the one before.
pub(crate) const CURRENT: u32 = 2;

const HEAD: &[u8] = b"head";
const CORRECTION: &[u8] = b"correction";

/// CBOR of some format.
pub(crate) struct Document {
    pub format: u32,
    cbor: Vec<u8>,
}

impl Document {
    /// `None` if the head does not match its checksum.
    pub fn of_head(head: &[u8]) -> Option<Self> {
        Self::unpack(HEAD, head)
    }

    /// A correction as this release reads it, or `None` if it is damaged or newer.
    pub fn of_correction<const N: usize>(bytes: &[u8]) -> Option<Self> {
        match Self::unpack(CORRECTION, bytes) {
            Some(document) => (2..=CURRENT).contains(&document.format).then_some(document),
            // A correction of format 1 is no record, and has nothing in it that gives its format.
            None => Some(Self { format: 2, cbor: v1::upgrade_correction::<N>(bytes)? }),
        }
    }

    /// A head of this format or an older one, as this release reads it. The error says what is wrong with it.
    pub fn upgrade_head<const N: usize>(self) -> Result<Self, String> {
        match self.format {
            ..=1 => Ok(Self { format: 2, cbor: v1::upgrade_head::<N>(&self.cbor)? }),
            2.. => Ok(self),
        }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, String> {
        ciborium::from_reader(&self.cbor[..]).map_err(|cause| cause.to_string())
    }

    fn unpack(name: &[u8], record: &[u8]) -> Option<Self> {
        let mut bytes = record::unpack(name, record, usize::MAX)?;
        let format = u32::from_le_bytes(*bytes.first_chunk()?);
        bytes.drain(..4);
        Some(Self { format, cbor: bytes })
    }
}

pub(crate) fn write_head(head: &impl Serialize) -> Vec<u8> {
    write_document(HEAD, head)
}

pub(crate) fn write_correction(correction: &impl Serialize) -> Vec<u8> {
    write_document(CORRECTION, correction)
}

/// The record of a chunk of a save in `format`, as this release reads it. It is `None` if the record is damaged.
pub(crate) fn upgrade_chunk<const N: usize>(format: u32, chunk: ChunkPos<N>, record: Vec<u8>) -> Option<Vec<u8>> {
    match format {
        ..=1 => v1::upgrade_chunk(chunk, &record),
        2.. => Some(record),
    }
}

fn write_document(name: &[u8], value: &impl Serialize) -> Vec<u8> {
    let mut bytes = CURRENT.to_le_bytes().to_vec();
    // Writing to a vector cannot fail.
    _ = ciborium::into_writer(value, &mut bytes);
    record::pack(name, &bytes)
}
