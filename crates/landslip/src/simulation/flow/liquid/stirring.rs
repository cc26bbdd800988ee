//! Which spans waves move in this step.
//!
//! Calm liquid is a wall to a wave, until the step between the two is high enough to see. So a ripple spreads only as
//! far as it shows, and the rest of the lake costs nothing.

use std::collections::BinaryHeap;

use crate::base::threads;
use crate::simulation::flow::columns::network::{Crossing, Mark, Network, Opened, SpanId};
use crate::simulation::flow::columns::sheet::{Edge, Span};

/// The difference in head, in cells, by which a wave spreads into calm liquid.
pub(super) const STEP_THAT_SPREADS: f32 = 1.5;
/// The difference at which calm liquid starts to run. Less is left to [levelling](super::level).
const STEP_THAT_STARTS: f32 = 2.5;
/// The most columns by which waves spread in a step.
const FURTHEST: i32 = 32;

/// A span to stir, and how many columns around it.
pub(super) type Seed = (i32, SpanId);

/// The seed for a span that has to move. It reaches as far as a wave could go from it in two steps.
pub(super) fn seed<const N: usize>(network: &Network<N>, id: SpanId) -> Seed {
    let [x, z] = network.mark(id).velocity;
    let wave = (network.reader.step.flight.gravity * f64::from(network.span(id).depth())).sqrt();
    (((2.0 * (wave + f64::from(x.abs() + z.abs()))).min(FURTHEST.into()) as i32 + 2).min(FURTHEST), id)
}

/// Adds a seed wherever a span of some sheets stands too far above or below the next, or a wave is about to reach calm
/// liquid.
pub(super) fn find_steps<const N: usize>(network: &mut Network<N>, sheets: &[u32], seeds: &mut Vec<Seed>) {
    let crossings: Vec<_> = sheets.iter().map(|&sheet| (sheet, network.crossings(sheet))).collect();
    let shared = network.is_worth_sharing();
    let steps = threads::map(shared, crossings.into_iter(), |(sheet, crossings)| steps_in(network, sheet, &crossings));
    for (found, fronts) in steps {
        seeds.extend(found);
        seeds.extend(fronts.into_iter().filter_map(|front| coming_wave(network, front)));
    }
}

/// The seeds of the steps in a sheet and at its `crossings`, and where its waves end at calm liquid.
fn steps_in<const N: usize>(network: &Network<N>, sheet: u32, crossings: &[Crossing]) -> (Vec<Seed>, Vec<Crossing>) {
    let (mut seeds, mut fronts) = (Vec::new(), Vec::new());
    let opened = &network.opened[sheet as usize];
    let is_all_stirred = !opened.marks.is_empty() && opened.marks.iter().all(|mark| mark.is_stirred);
    let edges = if is_all_stirred { &[][..] } else { &opened.sheet.edges };
    let within = edges.iter().filter(|edge| may_have_a_step(opened, edge)).map(|edge| {
        let [from, to] = [edge.a, edge.b].map(|span| SpanId { sheet, span });
        Crossing { from, to, axis: edge.axis.into(), toward: 1 }
    });
    for crossing @ Crossing { from, to, axis, toward } in within.chain(crossings.iter().copied()) {
        let [first, second] = [from, to].map(|id| (network.span(id), network.mark(id)));
        if first.1.is_stirred && second.1.is_stirred {
            continue;
        }
        // A span that liquid would only be thrown into is in no body, and so is never found to be stuck.
        let ends = [(from, first.0.is_far_below(second.0.bed)), (to, second.0.is_far_below(first.0.bed))];
        let is_stuck = || {
            !first.1.is_stirred
                && !second.1.is_stirred
                && network.are_stuck(ends.iter().filter(|it| !it.1).map(|it| it.0))
        };
        if runs_into(first, second) {
            seeds.extend((!is_stuck()).then(|| seed(network, from)));
        } else if runs_into(second, first) {
            seeds.extend((!is_stuck()).then(|| seed(network, to)));
        } else if first.1.is_stirred && is_in_reach(first.0, second) {
            fronts.push(crossing);
        } else if second.1.is_stirred && is_in_reach(second.0, first) {
            fronts.push(Crossing { from: to, to: from, axis, toward: -toward });
        }
    }
    (seeds, fronts)
}

/// False for most edges: those within waves, and those in level liquid that is calm.
#[inline(always)]
fn may_have_a_step<const N: usize>(opened: &Opened<N>, edge: &Edge) -> bool {
    let end = |number: u32| (&opened.sheet.spans[number as usize], opened.mark(number));
    let (a, b) = (end(edge.a), end(edge.b));
    if a.1.is_stirred || b.1.is_stirred {
        return a.1.is_stirred != b.1.is_stirred;
    }
    !edge.passage.is_level || a.0.top.abs_diff(b.0.top) > 1 || (a.0.load, a.1.surplus) != (b.0.load, b.1.surplus)
}

/// Looks back from the last stirred span for a wave that will get to the calm one within two steps. If it had to pile
/// up there first, it would lose its momentum.
fn coming_wave<const N: usize>(
    network: &mut Network<N>,
    Crossing { from, to, axis, toward }: Crossing,
) -> Option<Seed> {
    let mut id = from;
    for distance in 1..if N == 2 { FURTHEST } else { FURTHEST / 4 } {
        let behind = network.beside(id, axis, -toward);
        id = behind
            .into_iter()
            .find(|&it| network.mark(it).is_stirred && !network.span(it).is_far_below(network.span(id).bed))?;
        let [wave, calm] = [id, to].map(|id| (network.span(id), network.mark(id)));
        if runs_into(wave, calm) || runs_into(calm, wave) {
            let (reach, _) = seed(network, id);
            return (reach > distance).then_some((reach - distance, from));
        }
    }
    None
}

/// Whether a span is calm, and the liquid of the next could get to it.
#[inline]
fn is_in_reach(from: &Span, (span, mark): (&Span, &Mark)) -> bool {
    !mark.is_stirred
        && span.bed <= from.top + 2
        && !span.is_far_below(from.bed)
        && !span.is_capped()
        && mark.is_free(span)
}

/// Whether the liquid of a span stands so far above the next that more of the two have to be stirred.
#[inline]
fn runs_into((high, high_mark): (&Span, &Mark), (low, low_mark): (&Span, &Mark)) -> bool {
    let step = (high.top - low.top) as f32 + (high_mark.surplus - low_mark.surplus) + (high.load - low.load);
    let step = if low.is_void { f32::MAX } else { step };
    if step <= STEP_THAT_SPREADS {
        return false;
    }
    let spills = low.is_far_below(high.bed);
    if high_mark.is_stirred && (low_mark.is_stirred || spills) {
        return false;
    }
    let has_waves = high_mark.is_stirred || (low_mark.is_stirred && !spills);
    let sill = ((low.bed - high.bed) as f32 + low.load - high.load).max(0.0);
    let depth = high.depth() as f32 + high_mark.surplus - sill;
    let is_enough = if has_waves { depth >= 0.75 } else { step >= STEP_THAT_STARTS && depth >= 1.5 };
    is_enough
        && high_mark.is_free(high)
        && low_mark.is_free(low)
        && !low.is_capped()
        && !(high.is_beyond && low.is_beyond)
}

/// Stirs each seed, and the calm spans within its reach that its liquid could get to.
pub(super) fn spread<const N: usize>(network: &mut Network<N>, seeds: Vec<Seed>) {
    for &(_, id) in &seeds {
        network.mark_mut(id).is_stirred = true;
    }
    // The furthest reach goes first, so each span is stirred by the best that it can get.
    let mut pending = BinaryHeap::from(seeds);
    while let Some((reach @ 1.., id)) = pending.pop() {
        let from = *network.span(id);
        for (other, ..) in network.around(id) {
            if is_in_reach(&from, (network.span(other), network.mark(other))) {
                network.mark_mut(other).is_stirred = true;
                pending.push((reach - 1, other));
            }
        }
    }
}
