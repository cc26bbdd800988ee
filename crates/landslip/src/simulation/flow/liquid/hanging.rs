//! Liquid with only air under it. Over a hole it is held by the liquid around it, and pours. Any other falls.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::simulation::flow::columns::cells::Reader;
use crate::simulation::flow::columns::network::{Network, Role, SpanId};
use crate::simulation::flow::columns::sheet::column_sides;
use crate::simulation::flow::dice::Roll;

/// The most columns of standing liquid that are counted toward holding what hangs beside them.
const WIDEST_FOOTING: i32 = 32;

/// Marks the hanging spans of some sheets as released or as stirred, and returns them in that order.
pub(super) fn sort_out<const N: usize>(network: &mut Network<N>, sheets: &[u32]) -> [Vec<SpanId>; 2] {
    let mut hanging = Vec::new();
    for &sheet in sheets {
        hanging.extend(network.sheet(sheet).hanging.iter().map(|&span| SpanId { sheet, span }));
    }
    // Each span that is held, by how many columns further it can hold.
    let mut reaches = FxHashMap::default();
    let mut pending: BinaryHeap<_> =
        hanging.iter().filter_map(|&id| Some((reach_from_footing(network, id)?, id))).collect();
    while let Some((reach, id)) = pending.pop() {
        if reaches.contains_key(&id) {
            continue;
        }
        reaches.insert(id, reach);
        for (other, ..) in network.around(id).into_iter().filter(|_| reach > 0) {
            if network.span(other).hangs && network.span(other).touches(network.span(id)) {
                pending.push((reach - 1, other));
            }
        }
    }
    let (held, released): (Vec<_>, Vec<_>) = hanging.into_iter().partition(|id| reaches.contains_key(id));
    for &id in &released {
        network.mark_mut(id).role = Role::Released;
    }
    [released.into_iter().filter(|&id| !lags(network, id)).collect(), held]
}

/// Whether a drop that follows others waits a step. If all left at once, a steady stream would fall as bars.
fn lags<const N: usize>(network: &Network<N>, id: SpanId) -> bool {
    let (span, Reader { momentum, step, .. }) = (network.span(id), network.reader);
    let follows = || (2..=4).any(|down| momentum.age_of(network.cell(id, span.bed - down)).is_some());
    span.depth() <= 2 && follows() && step.dice.stream(Roll::Starting).at(network.cell(id, span.bed)).below(2) == 0
}

/// How many columns further a span can hold, if it touches liquid that stands on something. A hole that is wider than
/// the liquid is deep, or than what stands around it, is no hole but a drop.
fn reach_from_footing<const N: usize>(network: &mut Network<N>, id: SpanId) -> Option<i32> {
    let standing_beside = |network: &mut Network<N>, id: SpanId, axis, toward| {
        let others = network.beside(id, axis, toward);
        others.into_iter().find(|&other| !network.span(other).hangs && network.span(other).touches(network.span(id)))
    };
    let sides = column_sides::<N>().filter_map(|(axis, toward)| {
        let first = standing_beside(network, id, axis, toward)?;
        let deepest = network.span(id).depth().min(2 * WIDEST_FOOTING);
        let row = std::iter::successors(Some(first), |&last| standing_beside(network, last, axis, toward));
        let footing = row.take(deepest as usize / 2 + 1).count() as i32;
        Some(deepest.min(2 * footing))
    });
    sides.max()
}
