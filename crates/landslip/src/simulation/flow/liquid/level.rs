//! The last of levelling. In a body where no wave runs, the highest cells go to the lowest places.
//!
//! Every such move is downward, so a body always comes to rest, and is then level to one cell.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outcome::Outcome;
use crate::base::threads;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::Region;
use crate::simulation::dust::ParticleState;
use crate::simulation::flow::columns::network::{Mark, Network, Opened, SpanId};
use crate::simulation::flow::columns::part::{Part, Parts};
use crate::simulation::flow::columns::parts::{self, Explored, PartId};
use crate::simulation::flow::columns::sheet::{Sheet, Span, column_sides};
use crate::simulation::flow::level::{RUN, Source, plan};
use crate::simulation::flow::wake::AwakeSet;

/// A height in a span's room.
type Place = (i32, SpanId);

/// The spans that are levelled together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extent {
    /// All that are joined, through pipes too.
    Body,
    /// Those that are joined under a free surface. Where another liquid lies on a body, its basins may stand at
    /// different levels.
    Basin,
}

impl Extent {
    fn has(self, span: &Span) -> bool {
        span.is_wet() && !span.hangs && !span.is_beyond && (self == Self::Body || !span.is_capped())
    }

    fn parts<const N: usize>(self, sheet: &Sheet<N>) -> &Parts {
        let known = if self == Self::Body { &sheet.bodies } else { &sheet.basins };
        known.get_or_init(|| Parts::of(sheet, |span| self.has(span)))
    }

    fn part<'n, const N: usize>(self, network: &'n Network<N>, id: PartId) -> &'n Part {
        &self.parts(network.sheet(id.sheet)).all[id.part as usize]
    }

    fn has_busy_span<const N: usize>(self, network: &Network<N>, id: PartId) -> bool {
        let mut spans = self.part(network, id).spans.iter().map(|&span| SpanId { sheet: id.sheet, span });
        !network.opened[id.sheet as usize].marks.is_empty() && spans.any(|id| is_busy(network, id))
    }
}

/// Whether waves or the sea change a span in this step.
fn is_busy<const N: usize>(network: &Network<N>, id: SpanId) -> bool {
    network.mark(id).is_stirred || network.mark(id).surplus != 0.0
}

/// Levels the calm bodies that reach into some sheets.
pub(super) fn run<const N: usize>(
    network: &mut Network<N>,
    sheets: &[u32],
    Outcome { pouring, thrown, .. }: &mut Outcome<N>,
    awake: &mut AwakeSet<N>,
) {
    let mut survey =
        Survey { seen: FxHashMap::default(), changed_sheets: sheets.len() as u32, moves: Vec::new(), awake };
    let calm = threads::map(network.is_worth_sharing(), sheets.iter(), |&sheet| calm_parts(network, sheet));
    for start in calm.into_iter().flatten() {
        survey.visit(network, Extent::Body, start);
    }
    let mut moves = survey.moves;
    // Two basins may reach the same place, and one may pour into another that is giving up cells.
    moves.sort_by_key(|&(from, _)| network.order(from));
    let mut changed = FxHashSet::default();
    for (from, (y, to)) in moves {
        if !changed.contains(&from) && changed.insert(to) {
            changed.insert(from);
            let (top, place) = (network.cell(from, network.span(from).top - 1), network.cell(to, y));
            if network.span(to).is_void {
                pouring.take(network, from, 1);
                thrown.push(ParticleState::new(place.with(Y, y + 1), Vector::ZERO, top, pouring.draw()));
            } else if network.span(to).cover > 0 && y == network.span(to).top {
                // To lift the cover could cost more than the move gains, and waves would undo it.
                pouring.swap([top, place]);
            } else {
                pouring.take(network, from, 1);
                pouring.give(network, to, y..y + 1);
            }
        }
    }
    pouring.settle_up();
}

/// The parts of a sheet's bodies in which no span is busy.
fn calm_parts<const N: usize>(network: &Network<N>, sheet: u32) -> Vec<PartId> {
    let Opened { sheet: own, marks, .. } = &network.opened[sheet as usize];
    let is_calm = |(span, mark): (&Span, &Mark)| !mark.is_stirred && Extent::Body.has(span);
    if !marks.is_empty() && !own.spans.iter().zip(marks).any(is_calm) {
        return Vec::new();
    }
    let parts = (0..Extent::Body.parts(own).all.len() as u32).map(|part| PartId { sheet, part });
    parts.filter(|&id| !Extent::Body.has_busy_span(network, id)).collect()
}

struct Survey<'a, const N: usize> {
    /// Each part that has been seen, with whether waves run in what it is part of.
    seen: FxHashMap<(Extent, PartId), bool>,
    /// They are the first of the network.
    changed_sheets: u32,
    moves: Vec<(SpanId, Place)>,
    awake: &'a mut AwakeSet<N>,
}

impl<const N: usize> Survey<'_, N> {
    /// Plans the moves of all that is joined to a part, unless that has been seen, or has waves.
    fn visit(&mut self, network: &mut Network<N>, extent: Extent, start: PartId) {
        if self.seen.contains_key(&(extent, start)) {
            return;
        }
        let has_waves = |network: &Network<N>, id: PartId| {
            self.seen.get(&(extent, id)) == Some(&true) || extent.has_busy_span(network, id)
        };
        let explored = parts::explore(network, start, |sheet| extent.parts(sheet), has_waves);
        // No search of a body starts in a sheet that has not changed, and none gets there from another body.
        let may_be_met =
            |id: &&PartId| explored.is_partial || extent == Extent::Basin || id.sheet < self.changed_sheets;
        self.seen.extend(explored.parts.iter().filter(may_be_met).map(|&id| ((extent, id), explored.is_partial)));
        if explored.is_partial {
            return;
        }
        // A body with no pipe is one basin.
        let any = |has: fn(&Part) -> bool| explored.parts.iter().any(|&id| has(extent.part(network, id)));
        if extent == Extent::Basin || !(any(|part| part.has_cover) && any(|part| part.has_cap)) {
            self.moves.extend(plan_moves(network, extent, explored, self.awake));
            return;
        }
        for id in explored.parts {
            let sheet = network.sheet(id.sheet).clone();
            let spans = &extent.parts(&sheet).all[id.part as usize].spans;
            for part in spans.iter().filter_map(|&span| Extent::Basin.parts(&sheet).of_span(span)) {
                self.visit(network, Extent::Basin, PartId { sheet: id.sheet, part });
            }
        }
    }
}

/// The moves of one body or basin. One that is not level stays awake, even in a step in which its liquid does not spread.
fn plan_moves<const N: usize>(
    network: &mut Network<N>,
    extent: Extent,
    Explored { mut parts, mut shore, .. }: Explored,
    awake: &mut AwakeSet<N>,
) -> Vec<(SpanId, Place)> {
    let highest = parts.iter().map(|&id| extent.part(network, id).highest.top).max().unwrap_or(0);
    for &id in &parts {
        shore.extend(extent.part(network, id).shore.iter().map(|&span| SpanId { sheet: id.sheet, span }));
    }
    let mut outlets = Vec::new();
    for id in shore {
        run_out(network, id, &mut outlets, awake);
    }
    let lowest_of = |&id: &PartId| Some(extent.part(network, id).lowest).filter(|it| it.count > 0).map(|it| it.top);
    let lowest = parts.iter().filter_map(lowest_of).chain(outlets.iter().map(|&(y, _)| y)).min();
    let Some(lowest) = lowest.filter(|&lowest| lowest < highest - 1) else { return Vec::new() };
    outlets.retain(|&(y, _)| y == lowest);

    parts.sort_by_key(|id| network.order(SpanId { sheet: id.sheet, span: id.part }));
    let high: Vec<_> = parts.iter().copied().filter(|&id| extent.part(network, id).highest.top == highest).collect();
    let low: Vec<_> = parts.into_iter().filter(|id| lowest_of(id) == Some(lowest)).collect();
    let tops = high.iter().map(|&id| extent.part(network, id).highest.count).sum::<usize>();
    let places = low.iter().map(|&id| extent.part(network, id).lowest.count).sum::<usize>() + outlets.len();
    // A splash in a lake wants a few cells of a whole surface, so only as many parts are read as it needs.
    let anchor = network.sheet(high[0].sheet).lowest_chunk.origin();
    let to = gather(network, extent, low, |span| span.top == lowest && !span.is_capped(), tops.min(places), anchor, 1);
    // A cover changes places with the liquid, and should not turn up across the lake.
    let is_covered = to.iter().chain(outlets.iter().map(|(_, id)| id)).any(|&id| network.span(id).cover > 0);
    let (anchor, source) = match to.first().filter(|_| is_covered) {
        Some(&id) => (network.cell(id, lowest), Source::Nearest),
        None => (anchor, Source::Furthest),
    };
    let from = gather(network, extent, high, |span| span.top == highest, tops.min(places), anchor, source as i64);

    let step = network.reader.step;
    awake.add(Region::of_cell(network.cell(from[0], highest - 1)));
    if !step.rules.spreads(network.liquid, step.dice.step) {
        return Vec::new();
    }
    let from: FxHashMap<_, _> = from.into_iter().map(|id| (network.cell(id, highest - 1), id)).collect();
    let to = to.into_iter().chain(outlets.into_iter().map(|(_, id)| id));
    let to: FxHashMap<_, _> = to.map(|id| (network.cell(id, lowest), id)).collect();
    let pairs = plan(from.keys().copied(), to.keys().copied(), source, step);
    pairs.into_iter().map(|(top, place)| (from[&top], (lowest, to[&place]))).collect()
}

/// At least `count` of the `wanted` spans, if there are that many. They are from the parts that are nearest to
/// `anchor`, or furthest from it if `sign` is negative.
fn gather<const N: usize>(
    network: &Network<N>,
    extent: Extent,
    mut parts: Vec<PartId>,
    wanted: impl Fn(&Span) -> bool,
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
        let spans = extent.part(network, id).spans.iter().map(|&span| SpanId { sheet: id.sheet, span });
        found.extend(spans.filter(|&id| wanted(network.span(id))));
    }
    found
}

/// Adds the places that liquid can run to from a span at a basin's rim: along the ground and down its steps, and over a
/// brink.
fn run_out<const N: usize>(network: &mut Network<N>, start: SpanId, places: &mut Vec<Place>, awake: &mut AwakeSet<N>) {
    let own = *network.span(start);
    for (axis, toward) in column_sides::<N>() {
        let mut last = start;
        for _ in 0..RUN {
            let from = *network.span(last);
            let is_lower = |span: &Span| span.top < own.top && span.top <= from.top && !span.is_capped() && !span.hangs;
            let others = network.beside(last, axis, toward);
            let Some(next) = others.into_iter().find(|&id| is_lower(network.span(id))) else { break };
            let span = *network.span(next);
            if span.touches(&own) || span.is_beyond {
                break;
            }
            if is_busy(network, next) {
                // Nothing else would tell this basin when the way is free.
                awake.add(Region::of_cell(network.cell(start, own.bed)));
                break;
            }
            if span.is_far_below(from.bed) {
                let is_clear = span.is_void || network.sheet(next.sheet).is_air(span.column, from.bed - 1);
                places.extend(is_clear.then_some((from.bed - 1, next)));
                break;
            }
            // The liquid's own cells may wait there for a chunk, and to change places with those would never end.
            if span.cover > 0 && network.reader.grid.packed(network.cell(next, span.top)).byte == network.liquid {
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
