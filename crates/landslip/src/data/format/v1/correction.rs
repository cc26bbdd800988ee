//! A correction, which a follower's replay holds. In format 1 it is bare postcard.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::edit::{CellV1, EditV1};
use super::loose::{ParticleV2, PieceV2};
use super::{to_cbor, upgrade_inner_chunk};
use crate::data::grid::ChunkPos;

#[derive(Serialize, Deserialize)]
struct CorrectionV1<const N: usize> {
    unloads: Vec<ChunkPos<N>>,
    loads: Vec<(ChunkPos<N>, u64)>,
    chunks: Vec<(ChunkPos<N>, PatchV1)>,
    next_debris: Option<u64>,
    queue: Option<QueueV1<N>>,
    retired: Vec<u64>,
    pieces: Vec<PieceV2<N>>,
    dust: Option<Vec<SpliceV1<N>>>,
}

#[derive(Serialize, Deserialize)]
enum PatchV1 {
    Cells(Vec<(u16, CellV1)>),
    Whole(ByteBuf),
}

#[derive(Serialize, Deserialize)]
struct QueueV1<const N: usize> {
    next_id: u64,
    waiting: BTreeMap<(i32, u64), EditV1<N>>,
}

#[derive(Serialize, Deserialize)]
enum SpliceV1<const N: usize> {
    Kept(Range<u64>),
    New(ParticleV2<N>),
}

/// The CBOR of format 2, or `None` if the bytes are no correction.
pub(crate) fn upgrade_correction<const N: usize>(bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut correction, []) = postcard::take_from_bytes::<CorrectionV1<N>>(bytes).ok()? else { return None };
    for (chunk, patch) in &mut correction.chunks {
        if let PatchV1::Whole(record) = patch {
            *record = upgrade_inner_chunk(*chunk, record);
        }
    }
    Some(to_cbor(&correction))
}
