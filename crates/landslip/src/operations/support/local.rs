//! The shortcut for the common cut, which takes no anchor and splits nothing.

use super::Structure;
use crate::base::vector::X;
use crate::data::grid::{ChunkPos, Cuts, Window, kernels, label, sorted_keys};

/// Forgets each cut whose surroundings are still joined close by. While one cut is judged, the cuts
/// that are left count as solid, so forgetting it changes no group that they touch.
pub(super) fn drop_harmless<const N: usize>(structure: Structure<N>, cuts: &mut Cuts<N>) {
    for position in sorted_keys(cuts) {
        if is_harmless(structure, cuts, position) {
            cuts.remove(&position);
        }
    }
}

fn is_harmless<const N: usize>(structure: Structure<N>, cuts: &Cuts<N>, position: ChunkPos<N>) -> bool {
    let cut = &cuts[&position];
    let cells = cut.cells.band();
    let region = cells.bounds().shifted(position.origin()).grown(1);
    if region.size()[X] > Window::<N>::MAX_WIDTH || !structure.lost_anchors(position, cut).band().is_empty() {
        return false;
    }
    if !structure.grid.has_loaded(&region) {
        return false;
    }
    let (mut lost, mut around) = (Window::new(region), Window::new(region));
    lost.add(position, cells);
    for near in region.chunks() {
        if let Some(chunk) = structure.grid.chunk(near) {
            around.add(near, chunk.bearing(structure.fixtures));
        }
        if near != position
            && let Some(other) = cuts.get(&near)
        {
            around.add(near, other.cells.band());
        }
    }
    rim_is_joined(&lost.rows, &around.rows, region.depth())
}

/// Whether the cells of `around` that touch `lost` are all in one group. No lost cell is in
/// the outermost rows.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn rim_is_joined(lost: &[u64], around: &[u64], depth: usize) -> bool {
    let labels = label(around, depth);
    if labels.groups <= 1 {
        return true;
    }
    let lost_in = |row: usize| lost.get(row).copied().unwrap_or(0);
    let mut groups = around.iter().enumerate().flat_map(|(row, &bits)| {
        let beside = [1, depth].map(|by| lost_in(row + by) | lost_in(row.wrapping_sub(by)));
        let rim = bits & (lost[row] | lost[row] << 1 | lost[row] >> 1 | beside[0] | beside[1]);
        let labels = &labels;
        kernels::ones(kernels::run_starts(rim)).map(move |x| labels.at(row, bits, x))
    });
    let first = groups.next();
    groups.all(|group| Some(group) == first)
}
