//! Liquid with only air under it. Over a hole it is held by the liquid around it, and pours. Any other falls.

use crate::simulation::flow::columns::cells::Reader;
use crate::simulation::flow::columns::network::{Network, Role, SpanId, SpanNumbers};
use crate::simulation::flow::columns::sheet::{NONE, column_sides};
use crate::simulation::flow::dice::Roll;

/// The most columns of standing liquid that are counted toward holding what hangs beside them.
const WIDEST_FOOTING: i32 = 32;

/// Marks the hanging spans of some sheets as released or as stirred, and returns them in that order.
pub(super) fn sort_out<const N: usize>(network: &mut Network<N>, sheets: &[u32]) -> [Vec<SpanId>; 2] {
    let mut hanging = Vec::new();
    for &sheet in sheets {
        hanging.extend(network.sheet(sheet).hanging.iter().map(|&span| SpanId { sheet, span }));
    }
    // For each span that is held, how many columns further it can hold.
    let (mut reaches, mut pending) = (SpanNumbers::default(), Vec::new());
    for &id in &hanging {
        if let Some(reach) = reach_from_footing(network, id) {
            *reaches.get_mut(network, id) = reach as u32;
            pending.resize(pending.len().max(reach as usize + 1), Vec::new());
            pending[reach as usize].push(id);
        }
    }
    // The furthest reach goes first, so each span is held by the best that it can get.
    for reach in (1..pending.len() as u32).rev() {
        for id in std::mem::take(&mut pending[reach as usize]) {
            if reaches.get(id) != reach {
                continue;
            }
            for &(other, ..) in &network.around(id) {
                let is_joined = network.span(other).hangs && network.span(other).touches(network.span(id));
                if is_joined && !(reach - 1..NONE).contains(&reaches.get(other)) {
                    *reaches.get_mut(network, other) = reach - 1;
                    pending[reach as usize - 1].push(other);
                }
            }
        }
    }
    let (held, released): (Vec<_>, Vec<_>) = hanging.into_iter().partition(|&id| reaches.get(id) != NONE);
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
