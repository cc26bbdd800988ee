//! Liquid that is so mixed with air or other materials that it has no surface for waves to run on. It moves as grains do
//! until it has sorted itself out.

use super::legend::{AIR, Legend};
use super::tiles::Tile;
use super::words;
use crate::data::grid::Layout;
use crate::simulation::momentum::Fallers;

/// A chunk is churned while one in this many of its powder and liquid cells at rest lies on something lighter.
const SHARE: u32 = 8;
/// And at least one in this many of all its cells.
const LEAST_SHARE: usize = 256;

#[inline(always)]
pub(super) fn is_churned<const N: usize, const W: usize>(
    tile: &Tile<N, W>,
    fallers: &[Fallers],
    legend: &Legend,
) -> bool {
    let layer = Layout::<N>::LAYER_WORDS;
    let (air, powder, liquid) = (&tile.planes[AIR], tile.plane(legend.powder), tile.plane(legend.liquid));
    if legend.liquid.is_none() || !words::any::<W>(|at| liquid[at]) {
        return false;
    }
    let mut resting = [u64::MAX; W];
    for fallers in fallers {
        resting[usize::from(fallers.word)] &= !fallers.cells;
    }
    if !words::any::<W>(|at| liquid[at] & resting[at]) {
        return false;
    }
    let mut unsorted: u32 = (layer..W).map(|at| (liquid[at] & resting[at] & air[at - layer]).count_ones()).sum();
    for at in (layer..W).filter(|_| legend.kinds.len() > 1) {
        let sinking = legend.sinking(|plane| tile.planes[plane][at], |plane| tile.planes[plane][at - layer]);
        unsorted += (sinking & resting[at] & resting[at - layer]).count_ones();
    }
    let heavy = || (0..W).map(|at| ((powder[at] | liquid[at]) & resting[at]).count_ones()).sum::<u32>();
    unsorted as usize >= Layout::<N>::CELLS / LEAST_SHARE && unsorted * SHARE >= heavy()
}
