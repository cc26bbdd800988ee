//! The replay file. `docs/replays.md` gives the layout. It is CBOR with named fields, so a later format can add to it.

use std::hint::black_box;

use landslip::{ChunkPos, Command};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::protocol::lz4_parts;

pub(super) const MAGIC: &[u8] = b"SLIPPLAY";
const FORMAT: u32 = 1;
/// A replay unpacks to no more than this.
const MOST_BYTES: usize = 1 << 31;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Head {
    /// The release that recorded the replay, and the game's version, if there is a game.
    pub engine: String,
    pub game: Option<String>,
    pub ticks: u64,
    pub terrain: ByteBuf,
    pub game_state: ByteBuf,
    pub game_data: ByteBuf,
    /// The terrain's state hash at the start.
    pub hash: u64,
}

/// A tick in which anything was done or checked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Frame<const N: usize> {
    /// The terrain's count of ticks at the start, and all that have run since. Only a restore makes the
    /// terrain's own count differ from this.
    pub tick: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub restores_before: Vec<Restore<N>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Command<N>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub restores_after: Vec<Restore<N>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Command<N>>,
    /// The game's inputs, which led to the frame's commands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<ByteBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<Checkpoint<N>>,
}

/// The state that a terrain was put back to, as the changes to a store that holds the last restore's state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Restore<const N: usize> {
    pub head: ByteBuf,
    pub written: Vec<(ChunkPos<N>, ByteBuf)>,
    pub erased: Vec<ChunkPos<N>>,
    /// The game's state, if a whole world was put back between two of its ticks.
    pub game: Option<ByteBuf>,
}

impl<const N: usize> Frame<N> {
    pub fn is_empty(&self) -> bool {
        let has_restores = !(self.restores_before.is_empty() && self.restores_after.is_empty());
        self.before.is_empty()
            && self.after.is_empty()
            && self.inputs.is_none()
            && self.check.is_none()
            && !has_restores
    }

    #[inline(never)]
    pub fn read(bytes: &mut &[u8]) -> Result<Self> {
        read(bytes)
    }

    #[inline(never)]
    pub fn write(&self, bytes: &mut Vec<u8>) {
        write(self, bytes);
    }
}

/// Serde's code for every command is large. This static has the code compiled here once, and not in each crate that
/// uses replays.
#[expect(dead_code, reason = "a static is compiled even if nothing reads it")]
static PRECOMPILED: fn() = || {
    black_box([Frame::<2>::read as *const (), Frame::<3>::read as _, Frame::<2>::write as _, Frame::<3>::write as _]);
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Checkpoint<const N: usize> {
    pub hash: u64,
    pub game_hash: Option<u64>,
    /// The hash of each chunk that has changed since the last check.
    pub chunks: Vec<(ChunkPos<N>, u64)>,
}

pub(super) fn write(value: &impl Serialize, bytes: &mut Vec<u8>) {
    // Writing to a vector cannot fail.
    let _ = ciborium::into_writer(value, bytes);
}

pub(super) fn read<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T> {
    ciborium::from_reader(bytes).map_err(|cause| Error::Malformed(format!("the replay cannot be read: {cause}")))
}

pub(super) fn pack(body: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::compress_prepend_size(body);
    [MAGIC, &FORMAT.to_le_bytes(), &xxh3_64(&packed).to_le_bytes(), &packed].concat()
}

pub(super) fn unpack(file: &[u8]) -> Result<Vec<u8>> {
    let rest = file.strip_prefix(MAGIC).ok_or_else(|| Error::Malformed("this is not a replay".into()))?;
    let damaged = || Error::Malformed("the replay is damaged or cut short".into());
    let (format, rest) =
        rest.split_first_chunk().map(|(it, rest)| (u32::from_le_bytes(*it), rest)).ok_or_else(damaged)?;
    if format > FORMAT {
        return Err(Error::Newer { found: format, newest: FORMAT });
    }
    let (_, packed) =
        rest.split_first_chunk().filter(|(sum, rest)| **sum == xxh3_64(rest).to_le_bytes()).ok_or_else(damaged)?;
    let (length, block) = lz4_parts(packed).filter(|&(length, _)| length <= MOST_BYTES).ok_or_else(damaged)?;
    lz4_flex::decompress(block, length).map_err(|_| damaged())
}
