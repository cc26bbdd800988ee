//! Statics: the stress that weight puts in the solid cells, and where they break.
//!
//! [`gather`] makes a [`model`] of a structure, which ends at the [`ground`]. [`solve`] finds the force in each of its
//! bonds, [`slices`] what each plane carries, and [`sections`] the stress of that. [`analysis`] compares that with the same structure at the start.
//! All of it reads [`frozen`] cells and counts its work, so it can be spread over ticks.

mod analysis;
mod area;
pub(crate) mod block;
mod burdens;
mod cholesky;
mod field;
mod frozen;
mod gather;
mod ground;
mod land;
mod mass;
mod model;
mod sections;
mod slices;
mod solve;
mod tiles;
mod verdict;

use std::sync::Arc;

use smallvec::SmallVec;

pub(crate) use analysis::Input;
use block::{Block, EDGE};
pub(crate) use field::Field;
pub(crate) use frozen::{Frozen, FrozenChunk, Press, Presses, SavedFrozen};
pub(crate) use ground::Ground;
pub(crate) use verdict::{Failure, Verdict, judge};

use super::support::Anchors;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Bits, Chunk, ChunkPos, Layout, Plane, Region, Values, kernels};
use crate::data::material::{Materials, Phase, Strength};

/// What an analysis has to know besides the cells.
pub(crate) struct Setting<const N: usize> {
    pub materials: Arc<Materials>,
    pub anchors: Anchors<N>,
    pub region: Region<N>,
    /// The share of a standard strength that counts.
    pub standard_strength: f64,
    pub ground_thickness: u32,
}

impl<const N: usize> Setting<N> {
    /// The strength that load takes a material to have.
    pub fn strength(&self, byte: u8) -> Strength {
        let own = self.materials.of(byte).strength;
        let scale = if own.is_standard() { self.standard_strength } else { 1.0 };
        Strength { tension: own.tension * scale, compression: own.compression * scale }
    }

    fn anchored_cells(&self, position: ChunkPos<N>, chunk: &Chunk<N>) -> Bits {
        let (mut anchored, mut of_materials) = (Bits::default(), Bits::default());
        anchored.set_intersection(self.anchors.places(position, self.region).band(), chunk.solid());
        if self.anchors.materials
            && let Some(plane) = chunk.plane(Phase::Solid)
            && plane.select(plane.band(), |byte| self.materials.of(byte).anchor, &mut of_materials) > 0
        {
            anchored.add(of_materials.band());
        }
        anchored
    }
}

/// Splits some of a plane's `cells` in a block by material, in the order of their first cells.
fn materials_in<const N: usize>(plane: &Plane<N>, block: IVector<N>, mut cells: Block) -> SmallVec<[(u8, Block); 2]> {
    let mut parts = SmallVec::new();
    let first = Layout::index(block * EDGE as i32);
    let row_start = |y: usize, z: usize| first + y * Layout::<N>::stride(Y) + z * Layout::<N>::EDGE as usize;
    while let Some(lowest) = cells.0.iter().position(|&layer| layer != 0) {
        let bit = cells.0[lowest].trailing_zeros() as usize;
        let (byte, mut part) = (plane.bytes.get(row_start(lowest, bit / EDGE) + bit % EDGE), cells);
        if let Values::Each(bytes) = &plane.bytes {
            for y in (lowest..EDGE).filter(|&y| cells.0[y] != 0) {
                let mut layer = [0; 64];
                for z in 0..if N == 2 { 1 } else { EDGE } {
                    layer[EDGE * z..][..EDGE].copy_from_slice(&bytes[row_start(y, z)..][..EDGE]);
                }
                part.0[y] &= kernels::matching(&layer, byte);
            }
        }
        cells = cells.without(&part);
        parts.push((byte, part));
    }
    parts
}
