//! The last of levelling. In a basin where no wave runs, the highest cells go to the lowest places.
//!
//! Every such move is downward, so a basin always comes to rest, and is then level to one cell.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::vector::IVector;
use crate::data::grid::Region;
use crate::simulation::flow::columns::network::{Network, SpanId};
use crate::simulation::flow::columns::parts::{self, Part, PartId, Parts};
use crate::simulation::flow::columns::pouring::Pouring;
use crate::simulation::flow::columns::sheet::{Sheet, Span, column_sides};
use crate::simulation::flow::level::{RUN, plan};
use crate::simulation::flow::wake::AwakeSet;

/// A height in a span's room.
type Place = (i32, SpanId);

/// A basin is joined spans with a free surface.
fn basins<const N: usize>(sheet: &Sheet<N>) -> &Parts {
    sheet.basins.get_or_init(|| Parts::of(sheet, is_in_a_basin))
}

fn is_in_a_basin(span: &Span) -> bool {
    span.is_wet() && !span.is_capped() && !span.hangs && !span.is_beyond
}

fn part<'n, const N: usize>(network: &'n Network<N>, id: PartId) -> &'n Part {
    &basins(network.sheet(id.sheet)).all[id.part as usize]
}

/// Whether waves or the sea change a span in this step.
fn is_busy<const N: usize>(network: &Network<N>, id: SpanId) -> bool {
    network.mark(id).is_stirred || network.mark(id).surplus != 0.0
}

/// Levels the calm basins that reach into some sheets.
pub(super) fn run<const N: usize>(
    network: &mut Network<N>,
    sheets: &[u32],
    pouring: &mut Pouring<N>,
    awake: &mut AwakeSet<N>,
) {
    // Each part that has been seen, with whether waves run in its basin.
    let mut seen: FxHashMap<PartId, bool> = FxHashMap::default();
    let mut moves = Vec::new();
    for &sheet in sheets {
        let mut spans = (0..).zip(&network.sheet(sheet).spans);
        if !spans.any(|(span, found)| is_in_a_basin(found) && !is_busy(network, SpanId { sheet, span })) {
            continue;
        }
        for start in (0..basins(network.sheet(sheet)).all.len() as u32).map(|part| PartId { sheet, part }) {
            if seen.contains_key(&start) {
                continue;
            }
            let has_waves = |network: &Network<N>, id: PartId| {
                let is_marked = !network.opened[id.sheet as usize].marks.is_empty();
                let mut spans = part(network, id).spans.iter().map(|&span| SpanId { sheet: id.sheet, span });
                seen.get(&id) == Some(&true) || (is_marked && spans.any(|id| is_busy(network, id)))
            };
            match parts::explore(network, start, basins, has_waves) {
                Err(parts) => seen.extend(parts.into_iter().map(|id| (id, true))),
                Ok(parts) => {
                    seen.extend(parts.iter().map(|&id| (id, false)));
                    moves.extend(plan_basin(network, parts, awake));
                }
            }
        }
    }
    // Two basins may reach the same place, and one may pour into another that is giving up cells.
    moves.sort_by_key(|&(from, _)| network.order(from));
    let mut changed = FxHashSet::default();
    for (from, (y, to)) in moves {
        if !changed.contains(&from) && changed.insert(to) {
            changed.insert(from);
            pouring.take(network, from, 1);
            pouring.give(network, to, y..y + 1);
        }
    }
    pouring.settle_up();
}

/// The moves of one basin. One that is not level stays awake, even in a step in which its liquid does not spread.
fn plan_basin<const N: usize>(
    network: &mut Network<N>,
    mut parts: Vec<PartId>,
    awake: &mut AwakeSet<N>,
) -> Vec<(SpanId, Place)> {
    let highest = parts.iter().map(|&id| part(network, id).highest.top).max().unwrap_or(0);
    let mut outlets = Vec::new();
    for &id in &parts {
        let sheet = network.sheet(id.sheet).clone();
        for &span in &basins(&sheet).all[id.part as usize].rim {
            run_out(network, SpanId { sheet: id.sheet, span }, &mut outlets);
        }
    }
    let lowest = parts.iter().map(|&id| part(network, id).lowest.top).chain(outlets.iter().map(|&(y, _)| y)).min();
    let Some(lowest) = lowest.filter(|&lowest| lowest < highest - 1) else { return Vec::new() };
    outlets.retain(|&(y, _)| y == lowest);

    parts.sort_by_key(|id| network.order(SpanId { sheet: id.sheet, span: id.part }));
    let high: Vec<_> = parts.iter().copied().filter(|&id| part(network, id).highest.top == highest).collect();
    let low: Vec<_> = parts.into_iter().filter(|&id| part(network, id).lowest.top == lowest).collect();
    let tops = high.iter().map(|&id| part(network, id).highest.count).sum::<usize>();
    let places = low.iter().map(|&id| part(network, id).lowest.count).sum::<usize>() + outlets.len();
    // A splash in a lake wants a few cells of a whole surface, so only as many parts are read as it needs.
    let anchor = network.sheet(high[0].sheet).lowest_chunk.origin();
    let from = spans_at(network, high, highest, tops.min(places), anchor, -1);
    let to = spans_at(network, low, lowest, tops.min(places), anchor, 1);

    let step = network.reader.step;
    awake.add(Region::of_cell(network.cell(from[0], highest - 1)));
    if !step.rules.spreads(network.liquid, step.dice.step) {
        return Vec::new();
    }
    let from: FxHashMap<_, _> = from.into_iter().map(|id| (network.cell(id, highest - 1), id)).collect();
    let to = to.into_iter().chain(outlets.into_iter().map(|(_, id)| id));
    let to: FxHashMap<_, _> = to.map(|id| (network.cell(id, lowest), id)).collect();
    let pairs = plan(from.keys().copied(), to.keys().copied(), step);
    pairs.into_iter().map(|(top, place)| (from[&top], (lowest, to[&place]))).collect()
}

/// At least `count` spans whose top is at a height, if there are that many. They are from the parts that are nearest to
/// `anchor`, or furthest from it if `sign` is negative.
fn spans_at<const N: usize>(
    network: &Network<N>,
    mut parts: Vec<PartId>,
    top: i32,
    count: usize,
    anchor: IVector<N>,
    sign: i64,
) -> Vec<SpanId> {
    let distance =
        |id: &PartId| (network.sheet(id.sheet).lowest_chunk.origin() - anchor).horizontal().as_f64().length();
    parts.sort_by_cached_key(|id| sign * distance(id) as i64);
    let mut found = Vec::new();
    for id in parts {
        if found.len() >= count {
            break;
        }
        let spans = part(network, id).spans.iter().map(|&span| SpanId { sheet: id.sheet, span });
        found.extend(spans.filter(|&id| network.span(id).top == top));
    }
    found
}

/// Adds the places that liquid can run to from a span at a basin's rim: along the ground and down its steps, and over a
/// brink.
fn run_out<const N: usize>(network: &mut Network<N>, start: SpanId, places: &mut Vec<Place>) {
    let own = *network.span(start);
    for (axis, toward) in column_sides::<N>() {
        let mut last = start;
        for _ in 0..RUN {
            let from = *network.span(last);
            let is_lower = |span: &Span| span.top < own.top && span.top <= from.top && !span.is_capped() && !span.hangs;
            let others = network.beside(last, axis, toward);
            let Some(next) = others.into_iter().find(|&id| is_lower(network.span(id))) else { break };
            let span = *network.span(next);
            let is_outside = !network.reader.step.flight.terrain.contains(network.cell(next, span.top.max(from.bed)));
            if span.is_far_below(from.bed) || is_outside {
                // What goes over the side of the terrain is left to waves, which throw it.
                let is_clear = !is_outside && network.sheet(next.sheet).is_air(span.column, from.bed - 1);
                places.extend(is_clear.then_some((from.bed - 1, next)));
                break;
            }
            if is_busy(network, next) || span.touches(&own) {
                break;
            }
            places.push((span.top, next));
            if span.is_wet() {
                break;
            }
            last = next;
        }
    }
}
