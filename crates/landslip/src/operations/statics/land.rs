//! Ground that is thinner than the [rule for all cells](super::ground) asks: thick land that was there at the start.
//!
//! A world of blocks is riddled with caves, and has no mass 48 cells thick. Judged as a structure, all of it would be near to
//! breaking, and one tunnel would bring down the hills around.

use rustc_hash::FxHashMap;

use super::Setting;
use super::block::{self, Block, EDGE};
use super::frozen::Frozen;
use super::mass;
use crate::base::vector::IVector;
use crate::data::grid::{Bits, ChunkPos, Layout, Region};

/// The work of looking at a block.
const BLOCK_WORK: usize = 60;

/// A mass with more cubes than this is land, whatever it hangs by. In a side view the layers between caves are joined only by
/// thin pillars, so those of a generated world are let off early.
const fn most_cubes<const N: usize>(is_generated: bool) -> usize {
    match (N, is_generated) {
        (2, true) => 8,
        (2, false) => 128,
        _ => 2048,
    }
}

/// The land is the cubes of blocks that are full and were so at the start, and that other such cubes join to an anchor.
pub(super) struct Land<'a, const N: usize> {
    cells: [&'a Frozen<N>; 2],
    setting: &'a Setting<N>,
    /// The blocks along a side of a cube.
    side: i32,
    cubes: FxHashMap<IVector<N>, bool>,
    anchors: FxHashMap<ChunkPos<N>, Bits>,
}

impl<'a, const N: usize> Land<'a, N> {
    /// There is none if it would have to be as thick as any ground.
    pub fn new(cells: &'a Frozen<N>, start: &'a Frozen<N>, setting: &'a Setting<N>) -> Option<Self> {
        // On average a layer has to be half as thick again as the cubes to have a row of them.
        let side = (setting.ground_thickness as usize * 2 / (3 * EDGE)) as i32;
        (side < 4).then(|| Self {
            cells: [cells, start],
            setting,
            side,
            cubes: FxHashMap::default(),
            anchors: FxHashMap::default(),
        })
    }

    pub fn has_block(&mut self, block: IVector<N>, work: &mut usize) -> bool {
        let &mut Self { cells, setting, side, .. } = self;
        let as_core = |cube: IVector<N>| {
            let mut is_anchored = false;
            for block in Region::new(cube * side, cube * side + IVector::splat(side)).iter() {
                *work += BLOCK_WORK;
                let position = block::place_of(block).0;
                if !cells[0].is_loaded(position) {
                    is_anchored = true;
                    continue;
                }
                if cells.iter().any(|cells| Block::read(cells.solid(position), block) != Block::full::<N>()) {
                    return None;
                }
                let chunk = cells[0].cells(position)?;
                let anchors = self.anchors.entry(position).or_insert_with(|| {
                    *work += 2 * Layout::<N>::WORDS;
                    setting.anchored_cells(position, chunk)
                });
                is_anchored |= !Block::read(anchors.band(), block).is_empty();
            }
            Some(is_anchored)
        };
        mass::is_held(
            block.map(|part| part.div_euclid(side)),
            most_cubes::<N>(cells[0].is_infinite()),
            &mut self.cubes,
            as_core,
        )
    }
}
