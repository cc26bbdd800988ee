//! Debris, dust, cuts and counts as a save has them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::base::limits;
use crate::base::math;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Bits, Cell, ChunkPos, Contents, Cut, Cuts, Grid, Layout, Region, sorted_keys};
use crate::data::material::{MaterialId, Materials, Renumbering, Rgb, Tally};
use crate::simulation::debris::{Body, DebrisId, Piece, Rigid};
use crate::simulation::dust::ParticleState;

pub(super) type Counts = Vec<(MaterialId, u64)>;

pub(super) fn counts(tally: &Tally) -> Counts {
    tally.iter().collect()
}

pub(super) fn tally(counts: &Counts, ids: &Renumbering) -> Tally {
    let mut tally = Tally::default();
    let renumbered = counts.iter().map(|&(id, count)| (ids.of(id), count.min(1 << 52)));
    renumbered.filter(|(id, _)| *id != MaterialId::AIR).take(256).for_each(|(id, count)| tally.add_id(id, count));
    tally
}

#[derive(Serialize, Deserialize)]
pub(in crate::terrain) struct SavedPiece<const N: usize> {
    id: DebrisId,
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
    rigid: Option<Box<Rigid<N>>>,
}

impl<const N: usize> SavedPiece<N> {
    pub fn of(piece: &Piece<N>) -> Self {
        let chunks =
            piece.body.grid.chunks_in(&piece.body.grid.region()).into_iter().map(|(position, chunk)| {
                (position, Contents { cells: chunk.clone(), data: None }.encode(position).into())
            });
        Self { chunks: chunks.collect(), ..Self::without_cells(piece) }
    }

    pub fn without_cells(piece: &Piece<N>) -> Self {
        let Piece { id, at, lag, velocity, slides, hardest_knock, spin_axis, spin, angle, .. } = *piece;
        Self {
            id,
            chunks: Vec::new(),
            at,
            lag,
            velocity,
            slides,
            hardest_knock,
            spin_axis: spin_axis.0,
            spin,
            angle,
            rigid: piece.rigid.clone(),
        }
    }

    /// Its cells, which need not all be solid with the game's materials, and an empty piece that moves as it did.
    pub fn restore(&self, materials: &Materials, ids: &Renumbering) -> Option<(Grid<N>, Piece<N>)> {
        let Self { id, at, lag, velocity, slides, hardest_knock, spin_axis, spin, angle, .. } = *self;
        let mut cells = Grid::empty(Region::ALL);
        for (position, record) in &self.chunks {
            position.region().validate().ok()?;
            cells.set_chunk(*position, Contents::decode(record, *position, materials, ids)?.cells);
        }
        let is_sane = math::are_moderate(&[&velocity[..], &spin_axis, &[hardest_knock, spin, angle]].concat())
            && self.rigid.as_ref().is_none_or(|rigid| rigid.is_sane())
            && lag.iter().all(|lag| lag.abs() <= 2.0);
        let body = Arc::new(Body::new(Grid::empty(Region::of_cell([0; N]))));
        let before = (at.map(f64::from) + lag, angle);
        let piece = Piece {
            id,
            body,
            at,
            lag,
            velocity,
            slides,
            hardest_knock,
            spin_axis: Vector(spin_axis),
            spin,
            angle,
            before,
            rigid: self.rigid.clone(),
        };
        (is_sane && (cells.cell_count() == 0 || piece.could_have(&cells.reach()))).then_some((cells, piece))
    }
}

/// Position, velocity, home, material and color. There may be many, so the fields have no names.
#[derive(Serialize, Deserialize)]
pub(in crate::terrain) struct SavedGrain<const N: usize>(Vector<N>, Vector<N>, IVector<N>, MaterialId, Option<Rgb>);

impl<const N: usize> SavedGrain<N> {
    pub fn of(grain: &ParticleState<N>) -> Self {
        let Cell { material, color } = grain.contents.unpack();
        Self(grain.position, grain.velocity, grain.home, material, color)
    }

    pub fn restore(&self, materials: &Materials, ids: &Renumbering) -> Option<ParticleState<N>> {
        let Self(position, velocity, home, material, color) = *self;
        let is_sane = position.iter().all(|part| part.abs() <= 1.5 * f64::from(limits::COORDINATE))
            && velocity.iter().all(|part| part.is_finite())
            && materials.get(ids.of(material)).is_ok();
        let contents = Cell { material: ids.of(material), color }.pack().ok().filter(|_| is_sane)?;
        Some(ParticleState::new(position, velocity, home, contents))
    }
}

/// Each set of cells is its words that are not zero, with their numbers.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedCut<const N: usize> {
    chunk: ChunkPos<N>,
    cells: Vec<(usize, u64)>,
    anchors: Vec<(usize, u64)>,
}

impl<const N: usize> SavedCut<N> {
    pub fn all(cuts: &Cuts<N>) -> Vec<Self> {
        let saved = sorted_keys(cuts).into_iter().map(|chunk| {
            let [cells, anchors] = [&cuts[&chunk].cells, &cuts[&chunk].anchors].map(|it| it.band().nonzero().collect());
            Self { chunk, cells, anchors }
        });
        saved.collect()
    }

    pub fn restore_all(saved: &[Self]) -> Option<Cuts<N>> {
        let bits = |words: &[(usize, u64)]| {
            words.iter().try_fold(Bits::default(), |mut bits, &(at, word)| {
                (at < Layout::<N>::WORDS).then(|| bits.add_word(at, word)).map(|()| bits)
            })
        };
        let cut = |it: &Self| {
            it.chunk.region().validate().ok()?;
            Some((it.chunk, Cut { cells: bits(&it.cells)?, anchors: bits(&it.anchors)? }))
        };
        saved.iter().map(cut).collect()
    }
}
