//! What lies on a node, and what it lies on that is not solid.

use smallvec::SmallVec;

use super::area::Area;
use super::block::{self, Block, EDGE};
use super::frozen::{Frozen, Press};
use super::model::{BED, Bond, Burden, Model};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::material::{Materials, Phase};

/// A solid has liquid under it if that is within this many blocks, straight down through solid cells.
const DEEPEST_KEEL: i32 = 8;
const READING_WORK: usize = 100;

struct Reader<'a, const N: usize> {
    cells: &'a Frozen<N>,
    materials: &'a Materials,
    work: usize,
}

/// Adds the forces on a free node to the model, and its bonds to a bed. Returns the work that this took.
pub(super) fn add<const N: usize>(
    model: &mut Model,
    node: usize,
    block: IVector<N>,
    cells: &Frozen<N>,
    materials: &Materials,
) -> usize {
    let (own, corner) = (model.nodes[node].cells(), model.nodes[node].corner);
    for press in Press::on(&cells.presses, block).iter().filter(|press| own.has(press.cell)) {
        let point = (Vector(corner) + (press.cell - block * EDGE as i32).resized()).center();
        model.burdens.push(Burden { node, point, weight: press.mass });
    }
    let has_fluid = |block| {
        let chunk = cells.cells(block::place_of(block).0);
        chunk.is_some_and(|chunk| chunk.planes().iter().any(|plane| plane.phase != Phase::Solid))
    };
    if !has_fluid(block - IVector::UP) && !has_fluid(block) && !has_fluid(block + IVector::UP) {
        return READING_WORK;
    }

    let mut reader = Reader { cells, materials, work: READING_WORK };
    let density = model.nodes[node].matter.density;
    let beds = [block - IVector::UP, block].map(|block| reader.beds_for(block, density));
    let fluids =
        [block, block + IVector::UP].map(|block| [Phase::Powder, Phase::Liquid].map(|it| reader.read(block, it)));
    for y in 0..EDGE {
        let plane = corner[Y] + y as i32;
        for (liquid_density, bed) in &beds[usize::from(y > 0)] {
            let faces = own.0[y] & bed.0[(y + EDGE - 1) % EDGE];
            if faces != 0 {
                let buoyancy = liquid_density.map_or(0.0, |density| density * reader.solids_over(block, y, faces));
                let area = Area::of(faces, Y, corner);
                model.bonds.push(Bond { nodes: [BED, node], axis: Y, plane, faces, area, buoyancy });
            }
        }
        let [powder, liquid] = fluids[(y + 1) / EDGE].map(|fluid| fluid.0[(y + 1) % EDGE]);
        let tops = own.0[y] & (powder | liquid);
        if tops != 0 {
            let weight = reader.weight_over(block, y, tops);
            let point = Area::of(tops, Y, corner).center(Y, f64::from(plane) + 0.5);
            model.burdens.push(Burden { node, point, weight });
        }
    }
    reader.work
}

impl<const N: usize> Reader<'_, N> {
    fn read(&mut self, block: IVector<N>, phase: Phase) -> Block {
        let plane = self.cells.cells(block::place_of(block).0).and_then(|chunk| chunk.plane(phase));
        self.work += if plane.is_some() { READING_WORK / 2 } else { READING_WORK / 10 };
        plane.map_or(Block::default(), |plane| Block::read(plane.band(), block))
    }

    /// The cells of each material of a phase in a block, with its density.
    fn by_density(&mut self, block: IVector<N>, phase: Phase) -> impl Iterator<Item = (f64, Block)> + use<'_, N> {
        let cells = self.read(block, phase);
        let plane = self.cells.cells(block::place_of(block).0).and_then(|chunk| chunk.plane(phase));
        let parts = plane.map(|plane| super::materials_in(plane, block, cells)).unwrap_or_default();
        parts.into_iter().map(|(byte, part)| (self.materials.of(byte).density, part))
    }

    /// The cells that bear a solid of some density: powder, and each liquid that it floats on, with its density.
    fn beds_for(&mut self, block: IVector<N>, density: f64) -> SmallVec<[(Option<f64>, Block); 2]> {
        let powder = self.read(block, Phase::Powder);
        let liquids = self.by_density(block, Phase::Liquid).filter(|liquid| liquid.0 >= density);
        liquids.map(|(density, cells)| (Some(density), cells)).chain([(None, powder)]).collect()
    }

    /// The number of solid cells in unbroken columns, from some cells of a layer up.
    fn solids_over(&mut self, mut block: IVector<N>, mut first: usize, mut columns: u64) -> f64 {
        let mut count = 0.0;
        while columns != 0 {
            for layer in &self.read(block, Phase::Solid).0[first..] {
                columns &= layer;
                count += f64::from(columns.count_ones());
            }
            (block, first) = (block + IVector::UP, 0);
        }
        count
    }

    /// The weight of the powder and liquid that stand on some cells of a layer, and of what presses on those.
    fn weight_over(&mut self, mut block: IVector<N>, layer: usize, tops: u64) -> f64 {
        // Liquid presses up on what is sunk in it as hard as it presses down.
        let dry = !self.submerged(block, layer, tops);
        let (mut columns, mut first, mut weight) = (tops, layer + 1, 0.0);
        while columns != 0 {
            let mut parts: Vec<_> = self.by_density(block, Phase::Powder).map(|part| (part, u64::MAX)).collect();
            parts.extend(self.by_density(block, Phase::Liquid).map(|part| (part, dry)));
            let (presses, mut felt) = (Press::on(&self.cells.presses, block), Block::default());
            for y in first..EDGE {
                columns &= parts.iter().fold(0, |all, ((_, cells), _)| all | cells.0[y]);
                for ((density, cells), mask) in &parts {
                    weight += density * f64::from((columns & cells.0[y] & mask).count_ones());
                    felt.0[y] |= columns & cells.0[y] & mask;
                }
            }
            weight += presses.iter().filter(|press| felt.has(press.cell)).map(|press| press.mass).sum::<f64>();
            (block, first) = (block + IVector::UP, 0);
        }
        weight
    }

    /// Those of some solid cells of a layer whose columns of solid end on liquid.
    fn submerged(&mut self, block: IVector<N>, layer: usize, mut columns: u64) -> u64 {
        let mut submerged = 0;
        for down in 0..DEEPEST_KEEL {
            let block = block - IVector::vertical(down);
            let (solid, liquid) = (self.read(block, Phase::Solid), self.read(block, Phase::Liquid));
            for y in (0..if down == 0 { layer } else { EDGE }).rev() {
                submerged |= columns & liquid.0[y];
                columns &= solid.0[y];
            }
            if columns == 0 {
                break;
            }
        }
        submerged
    }
}
