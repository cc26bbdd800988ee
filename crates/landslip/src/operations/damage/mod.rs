//! Which cells a blow breaks off a grid. Energies are in cells and ticks, as if a cell had an area or a volume of 1.
//!
//! A blow [punches](Spot::damage) through what is thin, and crushes and cracks what is not. A long piece may also
//! [snap](snap) away from where it is hit. Each cell has a price, and a blow takes the nearest that it can pay for.

mod section;
mod snap;
mod spot;

pub(crate) use section::part;
pub(crate) use snap::snap;
pub(crate) use spot::{Hit, Spot};

use crate::base::random::Random;
use crate::base::vector::IVector;
use crate::data::grid::Packed;
use crate::data::material::Materials;

/// The most chunks that one blow cracks off.
const MOST_CHUNKS: usize = 7;

#[derive(Default)]
pub(crate) struct Damage<const N: usize> {
    pub dust: Vec<IVector<N>>,
    /// A chunk's cells need not all be joined.
    pub chunks: Vec<Vec<IVector<N>>>,
    pub spent: f64,
    /// Whether the blow has cleared its way, and has the rest of its energy left.
    pub gave_way: bool,
    /// Whether that way leads out on the other side.
    pub is_through: bool,
}

impl<const N: usize> Damage<N> {
    pub fn is_empty(&self) -> bool {
        self.dust.is_empty() && self.chunks.is_empty()
    }
}

/// An object stays whole, and what is around it breaks.
#[inline]
fn is_breakable(contents: Packed, materials: &Materials) -> bool {
    materials.of(contents.byte).destructible && contents.object() == 0
}

/// The cells in a chunk that a small blow cracks off.
const fn usual_chunk<const N: usize>() -> usize {
    if N == 2 { 30 } else { 90 }
}

/// How many cells share a blow between something of this many and something larger. Those of a large piece do not all,
/// so it breaks from a lesser fall than a small one does.
pub(crate) fn sharing_cells<const N: usize>(count: f64) -> f64 {
    let at_once = if N == 2 { 1024.0 } else { 4096.0 };
    count.min((count * at_once).sqrt())
}

/// Divides cells, which are nearest to the blow first, into chunks that are larger further from it.
fn into_chunks<const N: usize>(cells: &[IVector<N>], random: &mut Random) -> Vec<Vec<IVector<N>>> {
    let count = cells.len().div_ceil(usual_chunk::<N>()).min(MOST_CHUNKS);
    let mut site = |number: usize| {
        let share = (number as f64 + 0.5 + 0.5 * random.signed()) / count as f64;
        cells[((share * share.sqrt() * cells.len() as f64) as usize).min(cells.len() - 1)].as_f64()
    };
    let sites: Vec<_> = (0..count).map(&mut site).collect();
    let mut chunks = vec![Vec::new(); count];
    for &cell in cells {
        let distance = |site: usize| (sites[site] - cell.as_f64()).length_squared();
        let nearest = (0..count).map(|site| (distance(site), site)).min_by(|a, b| a.0.total_cmp(&b.0));
        chunks[nearest.map_or(0, |(_, site)| site)].push(cell);
    }
    chunks.retain(|chunk| !chunk.is_empty());
    chunks
}

/// From -1 to 1, and the same for the cells of one small block, which makes an edge ragged but not frayed.
fn roughness<const N: usize>(random: Random, cell: IVector<N>) -> f64 {
    random.at(cell.map(|part| part >> 1)).signed()
}
