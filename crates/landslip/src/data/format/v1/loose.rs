//! Pieces and particles, which both heads and corrections have.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::edit::CellV1;
use super::upgrade_inner_chunk;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::ChunkPos;

/// Every piece has the fields of one that falls, whether or not it is rigid.
#[derive(Deserialize)]
struct PieceV1<const N: usize> {
    id: u64,
    chunks: Vec<(ChunkPos<N>, ByteBuf)>,
    at: IVector<N>,
    lag: Vector<N>,
    velocity: Vector<N>,
    slides: u16,
    hardest_knock: f64,
    spin_axis: [f64; 3],
    spin: f64,
    angle: f64,
    #[serde(default)]
    rigid: Option<RigidV1<N>>,
}

#[derive(Deserialize)]
struct RigidV1<const N: usize> {
    anchor: Vector<N>,
    stance: TransformV1<N>,
    spin: [f64; 3],
    persistent: bool,
    mark: TransformV1<N>,
    still_ticks: u32,
    age: u32,
    gathering: u8,
    is_grounded: bool,
}

#[derive(Serialize, Deserialize)]
struct TransformV1<const N: usize> {
    position: Vector<N>,
    rotation: [f64; 4],
}

#[derive(Serialize, Deserialize)]
#[serde(from = "PieceV1<N>")]
pub(super) struct PieceV2<const N: usize> {
    id: u64,
    chunks: Vec<(ChunkPos<N>, ByteBuf)>,
    movement: MovementV2<N>,
}

#[derive(Serialize)]
enum MovementV2<const N: usize> {
    Falling {
        at: IVector<N>,
        lag: Vector<N>,
        velocity: Vector<N>,
        hardest_knock: f64,
        slides: u16,
        spin_axis: [f64; 3],
        spin: f64,
        angle: f64,
    },
    Rigid {
        origin: Vector<N>,
        transform: TransformV1<N>,
        velocity: Vector<N>,
        angular_velocity: [f64; 3],
        hardest_knock: f64,
        is_persistent: bool,
        is_grounded: bool,
        still_at: TransformV1<N>,
        still_ticks: u32,
        age: u32,
        speeding_moves: u8,
    },
}

impl<const N: usize> From<PieceV1<N>> for PieceV2<N> {
    fn from(old: PieceV1<N>) -> Self {
        let PieceV1 { id, chunks, at, lag, velocity, slides, hardest_knock, spin_axis, spin, angle, rigid } = old;
        let movement = match rigid {
            None => MovementV2::Falling { at, lag, velocity, hardest_knock, slides, spin_axis, spin, angle },
            Some(rigid) => MovementV2::Rigid {
                origin: rigid.anchor,
                transform: rigid.stance,
                velocity,
                angular_velocity: rigid.spin,
                hardest_knock,
                is_persistent: rigid.persistent,
                is_grounded: rigid.is_grounded,
                still_at: rigid.mark,
                still_ticks: rigid.still_ticks,
                age: rigid.age,
                speeding_moves: rigid.gathering,
            },
        };
        let chunks = chunks.into_iter().map(|(chunk, record)| (chunk, upgrade_inner_chunk(chunk, &record))).collect();
        Self { id, chunks, movement }
    }
}

/// Position, velocity, home cell, material and color.
type ParticleV1<const N: usize> = (Vector<N>, Vector<N>, IVector<N>, u16, Option<[u8; 3]>);

#[derive(Serialize, Deserialize)]
#[serde(from = "ParticleV1<N>")]
pub(super) struct ParticleV2<const N: usize> {
    position: Vector<N>,
    velocity: Vector<N>,
    home: IVector<N>,
    contents: CellV1,
}

impl<const N: usize> From<ParticleV1<N>> for ParticleV2<N> {
    fn from((position, velocity, home, material, color): ParticleV1<N>) -> Self {
        Self { position, velocity, home, contents: CellV1 { material, color } }
    }
}
