//! The messages between a server and a client. Both run the same release, so the format is postcard.

use landslip::replica::Correction;
use landslip::{ChunkPos, Terrain};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::error::{Error, Result};
use crate::game::{Input, PlayerId, Request};
use crate::limits::Limits;

/// A client's first message is its [`Identity`](crate::Identity), and each later message is a `ToServer`.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToServer<const N: usize, Action> {
    Request(Request<N, Action>),
    /// The client has failed a check, and wants the world again.
    Drifted,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ToClient<const N: usize, Action> {
    /// This variant stays first in every release, so that any client can read why it is refused.
    Dropped(String),
    State {
        terrain: ByteBuf,
        game: ByteBuf,
        limits: Limits,
        player: PlayerId,
    },
    Tick(Tick<N, Action>),
    Refused(String),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tick<const N: usize, Action> {
    pub inputs: Vec<Input<N, Action>>,
    /// How many of this client's requests the tick took.
    pub taken: u8,
    /// For a client that holds only part of the world: what it cannot have worked out.
    pub correction: Correction,
    /// The game's state, as a [`difference`] from the state that the client has come to.
    pub game: Option<ByteBuf>,
    pub check: Option<Check>,
}

impl<const N: usize, Action> Tick<N, Action> {
    pub fn of_inputs(inputs: Vec<Input<N, Action>>, check: Option<Check>) -> Self {
        Self { inputs, taken: 0, correction: Correction::default(), game: None, check }
    }
}

/// What the client should have after a tick.
#[derive(Serialize, Deserialize)]
pub(crate) struct Check {
    pub hash: u64,
    /// For part of a world, the server's own [short hash](short_hash) of each chunk that the client has loaded.
    pub chunks: Vec<[u8; 2]>,
}

/// A hash that is long enough to say which chunk differs. The world's whole hash says whether any chunk does.
pub(crate) fn short_hash<const N: usize>(terrain: &Terrain<N>, chunk: ChunkPos<N>) -> [u8; 2] {
    (terrain.chunk_hash(chunk) as u16).to_le_bytes()
}

/// The bytes that turn `old` into `new`. They are few if the two are alike and within 64 KiB.
pub(crate) fn difference(old: &[u8], new: &[u8]) -> ByteBuf {
    [&(new.len() as u32).to_le_bytes()[..], &lz4_flex::block::compress_with_dict(new, old)].concat().into()
}

pub(crate) fn patched(old: &[u8], difference: &[u8]) -> Option<Vec<u8>> {
    let (length, block) = lz4_parts(difference)?;
    lz4_flex::block::decompress_with_dict(block, length, old).ok()
}

/// The length that an LZ4 block claims, if it can be believed, and the block. LZ4 shrinks nothing by more than 255 times.
pub(crate) fn lz4_parts(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (length, block) = bytes.split_first_chunk().map(|(it, block)| (u32::from_le_bytes(*it) as usize, block))?;
    (length <= block.len().saturating_mul(255)).then_some((length, block))
}

/// A value that postcard cannot write, such as a flattened map, gives no bytes, and so cannot be read back.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap_or_default()
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8], what: &str) -> Result<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        Ok(_) => Err(Error::Malformed(format!("{what} has bytes to spare"))),
        Err(cause) => Err(Error::Malformed(format!("{what} cannot be read: {cause}"))),
    }
}
