//! Liquid with no free surface: in a hole through a wall, a U-tube, a siphon or a flooded cave.
//!
//! Capped spans that are joined make one pipe. It stays full, so only its mouths matter.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::physics::{DISCHARGE, most};
use super::shafts::{Gate, Shafts};
use crate::base::math;
use crate::base::union_find::UnionFind;
use crate::simulation::flow::columns::network::{Network, Role, SpanId};

/// The difference in head, in cells, at which a pipe starts to flow. Less is left to [levelling](super::level).
pub(super) const FALL_THAT_STARTS: f32 = 3.5;
/// Air gets into a pipe whose open mouths are this many times as large as those that feed it.
const FLARE: i32 = 3;
/// The surface may dip by this many cells at the end of a piece, and by this share of the opening, and let no air under.
const DIP: i32 = 2;
const DIP_SHARE: i32 = 4;
/// A piece is taken to shut at least this share of the liquid's depth.
const LEAST_BLOCKAGE: f32 = 0.1;

/// A face of a pipe, one column wide, that is not a wall.
#[derive(Clone)]
pub(super) struct Mouth {
    pub inside: SpanId,
    /// The side of that span, or `None` for its underside.
    pub side: Option<(usize, i32)>,
    pub heights: Range<i32>,
    /// The span that it leads to. With none, it throws a jet.
    pub outside: Option<SpanId>,
    /// Whether it is wholly under the liquid outside, and so can feed the pipe.
    pub is_submerged: bool,
    /// Whether it has a piece for its lintel, and liquid outside.
    pub is_under_a_piece: bool,
    /// The least height of the liquid outside at which it is submerged.
    pub brim: i32,
    /// The head that the liquid outside has, or that the pipe needs in order to flow out here.
    pub head: f64,
}

impl Mouth {
    pub fn as_gate(&self) -> Option<Gate> {
        let span = self.outside.filter(|_| self.is_submerged && self.side.is_some())?;
        Some(Gate { span, lintel: self.heights.end, area: self.area(), is_under_a_piece: self.is_under_a_piece })
    }

    /// The share of √(2gh) at which liquid can pass it. A hole in a wall has still liquid before it, and loses all of its
    /// jet's speed behind. A river runs under a raft at the speed that it has, and loses only what the raft adds to that
    /// (Borda and Carnot).
    pub fn discharge<const N: usize>(&self, network: &Network<N>, area: f32) -> f32 {
        let outside = self.outside.filter(|_| self.is_under_a_piece);
        DISCHARGE / outside.map_or(1.0, |id| most(1.0 - area / network.span(id).depth() as f32, LEAST_BLOCKAGE))
    }

    pub fn area(&self) -> i32 {
        self.heights.len().max(1) as i32
    }
}

pub(super) struct Pipe {
    pub spans: Vec<SpanId>,
    pub mouths: Vec<Mouth>,
}

/// The pipes that liquid may move through, and the spans that have been vented.
#[derive(Default)]
pub(super) struct Found {
    pub pipes: Vec<Pipe>,
    pub vented: Vec<SpanId>,
    /// The whole pipes that those were part of.
    pub opened: Vec<Pipe>,
}

/// Looks at every pipe that is in some sheets, or has a mouth to one of them.
pub(super) fn find<const N: usize>(network: &mut Network<N>, sheets: &[u32]) -> Found {
    let mut found = Found::default();
    for &sheet in sheets {
        let mut starts: Vec<_> = network.sheet(sheet).full.iter().map(|&span| SpanId { sheet, span }).collect();
        starts.extend(
            network.crossings(sheet).iter().map(|crossing| crossing.to).filter(|&id| network.span(id).is_full()),
        );
        for start in starts {
            let Some(pipe) = Pipe::explore(network, start) else { continue };
            if pipe.is_stuck(network) {
                continue;
            }
            let Some(level) = pipe.vent_level(network) else {
                found.pipes.push(pipe);
                continue;
            };
            for &id in &pipe.spans {
                let is_vented = network.span(id).top >= level;
                network.mark_mut(id).role = if is_vented { Role::Vented } else { Role::Usual };
                found.vented.extend(is_vented.then_some(id));
            }
            found.pipes.extend(pipe.spans.iter().filter_map(|&id| Pipe::explore(network, id)));
            found.opened.push(pipe);
        }
    }
    found.pipes.retain(|pipe| pipe.is_live(network));
    for pipe in &mut found.pipes {
        pipe.spans.sort_unstable_by(|&a, &b| network.compare(a, b));
        pipe.mouths.sort_by_key(|mouth| (network.order(mouth.inside), mouth.side, mouth.heights.start));
    }
    found.pipes.sort_by_key(|pipe| network.order(pipe.spans[0]));
    found
}

/// Makes one pipe of those under pieces that lead to the same narrow gap. What passes the gap's foot need not go up it.
pub(super) fn join_across_gaps(pipes: Vec<Pipe>, shafts: &Shafts) -> Vec<Pipe> {
    let (mut joined, mut first_at) = (UnionFind::new(pipes.len()), FxHashMap::default());
    for (number, pipe) in pipes.iter().enumerate() {
        for gap in pipe.gaps(shafts) {
            joined.join(*first_at.entry(gap).or_insert(number), number);
        }
    }
    if first_at.is_empty() {
        return pipes;
    }
    let (mut all, mut places) = (Vec::<Pipe>::new(), vec![None; pipes.len()]);
    for (number, mut pipe) in pipes.into_iter().enumerate() {
        let place = *places[joined.root(number)].get_or_insert(all.len());
        match all.get_mut(place) {
            Some(first) => {
                first.spans.append(&mut pipe.spans);
                first.mouths.append(&mut pipe.mouths);
            }
            None => all.push(pipe),
        }
    }
    all
}

impl Pipe {
    /// The numbers of the narrow gaps that it leads to from under a piece.
    fn gaps(&self, shafts: &Shafts) -> impl Iterator<Item = usize> {
        self.mouths.iter().filter(|mouth| mouth.is_under_a_piece).filter_map(|mouth| shafts.gap_at(mouth.outside?))
    }

    /// The pipe that a full span is in, unless it has been found already.
    fn explore<const N: usize>(network: &mut Network<N>, start: SpanId) -> Option<Self> {
        if network.mark(start).role != Role::Usual {
            return None;
        }
        network.mark_mut(start).role = Role::Piped;
        let mut pipe = Self { spans: Vec::with_capacity(16), mouths: Vec::with_capacity(4) };
        pipe.spans.push(start);
        let mut explored = 0;
        while let Some(&inside) = pipe.spans.get(explored) {
            explored += 1;
            let span = *network.span(inside);
            if span.hangs {
                let (heights, head) = (span.bed..span.bed, span.bed.into());
                pipe.mouths.push(Mouth {
                    inside,
                    side: None,
                    heights,
                    outside: None,
                    is_submerged: false,
                    is_under_a_piece: false,
                    brim: span.bed,
                    head,
                });
            }
            for (other, axis, toward) in network.around(inside) {
                if network.is_free(other) {
                    pipe.mouths.push(mouth(network, inside, other, (axis, toward)));
                } else if network.mark(other).role == Role::Usual {
                    network.mark_mut(other).role = Role::Piped;
                    pipe.spans.push(other);
                }
            }
        }
        Some(pipe)
    }

    /// If air can get in, the height from which the pipe's spans are no longer held up.
    fn vent_level<const N: usize>(&self, network: &Network<N>) -> Option<i32> {
        if self.mouths.iter().all(|mouth| mouth.is_submerged) {
            return None;
        }
        let (fed, open): (Vec<_>, Vec<_>) = self.mouths.iter().partition(|mouth| mouth.is_submerged);
        let air_level = open.iter().map(|mouth| mouth.heights.end).max()?;
        let supply = fed.iter().filter_map(|mouth| Some(network.span(mouth.outside?).top)).max();
        let area = |mouths: &[&Mouth]| mouths.iter().map(|mouth| i64::from(mouth.area())).sum::<i64>();
        let is_starved = supply.is_none_or(|supply| supply <= air_level) || area(&open) > i64::from(FLARE) * area(&fed);
        let highest = self.spans.iter().map(|&id| network.span(id).top).max()?;
        let level = supply.map_or(air_level, |supply| supply.min(air_level));
        let can_run_out =
            |mouth: &&Mouth| mouth.side.is_none() || f64::from(highest) - mouth.head > FALL_THAT_STARTS.into();
        (is_starved && open.iter().any(can_run_out)).then_some(level)
    }

    fn is_stuck<const N: usize>(&self, network: &Network<N>) -> bool {
        network.are_stuck(self.with_ends()) && !self.with_ends().any(|id| network.mark(id).is_stirred)
    }

    /// Its spans, and those outside its mouths.
    pub fn with_ends(&self) -> impl Iterator<Item = SpanId> {
        self.spans.iter().copied().chain(self.mouths.iter().filter_map(|mouth| mouth.outside))
    }

    /// Whether its heads differ enough to drive a flow, or there are waves at one of its mouths.
    fn is_live<const N: usize>(&self, network: &Network<N>) -> bool {
        let Some([lowest, highest]) = self.heads() else { return false };
        let has_waves = |mouth: &Mouth| mouth.outside.is_some_and(|id| network.mark(id).is_stirred);
        self.mouths.len() > 1 && (highest - lowest > f64::from(FALL_THAT_STARTS) || self.mouths.iter().any(has_waves))
    }

    /// The least head at any mouth, and the greatest at one that can feed it. `None` if none can.
    pub fn heads(&self) -> Option<[f64; 2]> {
        let heads =
            |only_fed: bool| self.mouths.iter().filter(move |it| it.is_submerged || !only_fed).map(|it| it.head);
        Some([heads(false).min_by(|a, b| math::order(*a, *b))?, heads(true).max_by(|a, b| math::order(*a, *b))?])
    }

    /// Whether it is under pieces alone, and they leave most of the liquid's depth open everywhere. It then has no throat.
    pub fn is_open_water<const N: usize>(&self, network: &Network<N>) -> bool {
        let spans = self.spans.iter().map(|&id| network.span(id));
        let open = spans.fold(i32::MIN..i32::MAX, |all, span| all.start.max(span.bed)..all.end.min(span.top));
        let is_wide = |id| 2 * open.len() as i32 > network.span(id).depth();
        self.mouths.iter().all(|mouth| mouth.is_under_a_piece && mouth.outside.is_some_and(is_wide))
    }

    /// The least cross-section on the way from the mouths whose head is above `middle` to the first of the others. It
    /// is `None` if the two meet in one span.
    pub fn throat<const N: usize>(&self, network: &mut Network<N>, middle: f64, shafts: &Shafts) -> Option<f32> {
        let gaps: Vec<_> = self.gaps(shafts).collect();
        let is_in_a_gap = |id| !gaps.is_empty() && shafts.gap_at(id).is_some_and(|gap| gaps.contains(&gap));
        // Each span that has been reached, with how many steps that took.
        let mut steps: FxHashMap<SpanId, u32> = FxHashMap::default();
        let inlets = self.mouths.iter().filter(|mouth| mouth.is_submerged && mouth.head > middle);
        let mut front: Vec<_> = inlets.map(|mouth| mouth.inside).filter(|&id| steps.insert(id, 0).is_none()).collect();
        let mut outlets: Vec<_> = self.mouths.iter().filter(|it| it.head <= middle).map(|it| it.inside).collect();
        outlets.sort_unstable();
        let mut least = None;
        for step in 1.. {
            if front.is_empty() || front.iter().any(|id| outlets.binary_search(id).is_ok()) {
                break;
            }
            let mut section = 0;
            for id in std::mem::take(&mut front) {
                for (other, ..) in network.around(id) {
                    if network.mark(other).role != Role::Piped && !is_in_a_gap(other) {
                        continue;
                    }
                    let reached_at = *steps.entry(other).or_insert_with(|| {
                        front.push(other);
                        step
                    });
                    if reached_at == step {
                        section += network.span(id).opening(network.span(other)).len();
                    }
                }
            }
            least = Some(section.min(least.unwrap_or(section)));
        }
        least.map(|section| section as f32)
    }
}

fn mouth<const N: usize>(network: &Network<N>, inside: SpanId, outside: SpanId, side: (usize, i32)) -> Mouth {
    let span = network.span(outside);
    let heights = network.span(inside).opening(span);
    let is_under_a_piece =
        span.top > heights.start && network.reader.grid.is_imprinted(network.cell(inside, heights.end));
    let brim = heights.end - if is_under_a_piece { DIP.min(heights.len() as i32 / DIP_SHARE) } else { 0 };
    let is_submerged = span.top >= brim;
    let level = f64::from(span.top) + f64::from(span.load + network.mark(outside).surplus);
    let middle = (f64::from(heights.start) + f64::from(heights.end)) / 2.0;
    let cover_above = (f64::from(span.top + span.cover) - middle).clamp(0.0, span.cover.into());
    let head = level.max(middle + cover_above * f64::from(span.load) / f64::from(span.cover.max(1)));
    let outside = (!span.is_far_below(heights.start)).then_some(outside);
    Mouth { inside, side: Some(side), heights, outside, is_submerged, is_under_a_piece, brim, head }
}
