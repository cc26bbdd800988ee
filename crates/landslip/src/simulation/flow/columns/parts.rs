//! The spans of a sheet whose liquid is joined, summed up so that a search of a lake need only visit each sheet's rim.

use smallvec::SmallVec;

use super::network::{Network, SpanId};
use super::part::{Part, Parts};
use super::sheet::{NONE, Sheet, Span, column_sides};
use crate::base::union_find::UnionFind;
use crate::data::grid::Layout;

impl Parts {
    pub fn of<const N: usize>(sheet: &Sheet<N>, is_member: impl Fn(&Span) -> bool) -> Self {
        let mut joined = UnionFind::new(sheet.spans.len());
        let mut is_on_rim = vec![false; sheet.spans.len()];
        for edge in &sheet.edges {
            let [a, b] = [edge.a, edge.b].map(|number| number as usize);
            let (first, second) = (&sheet.spans[a], &sheet.spans[b]);
            if first.touches(second) && is_member(first) && is_member(second) {
                joined.join(a, b);
            } else {
                is_on_rim[if first.top > second.top { a } else { b }] = true;
            }
        }
        let mut parts = Self { of_span: vec![NONE; sheet.spans.len()], all: Vec::new() };
        for (number, span) in sheet.spans.iter().enumerate().filter(|(_, span)| is_member(span)) {
            let root = joined.root(number);
            if root == number {
                parts.of_span[root] = parts.all.len() as u32;
                parts.all.push(Part { shared_heights: span.bed..span.top, ..Part::default() });
            }
            parts.of_span[number] = parts.of_span[root];
            let part = &mut parts.all[parts.of_span[root] as usize];
            part.spans.push(number as u32);
            if is_on_rim[number] {
                part.shore.push(number as u32);
            }
            for (side, (axis, toward)) in column_sides::<N>().enumerate() {
                if Sheet::<N>::next_column(span.column, axis, toward).1 {
                    part.borders[side].push(number as u32);
                }
            }
            part.shared_heights = part.shared_heights.start.max(span.bed)..part.shared_heights.end.min(span.top);
            part.highest.add(span.top, span.top > part.highest.top);
            if !span.is_capped() {
                part.lowest.add(span.top, span.top < part.lowest.top);
            }
            part.has_cap |= span.is_capped();
            part.has_cover |= span.cover > 0;
            part.is_beyond |= span.is_beyond;
        }
        parts
    }

    /// Whether there is only one part, and it touches every span of `other` that is across one of its sides. Then no
    /// span there need be looked at.
    fn is_open_water<const N: usize>(&self, side: usize, other: &Part) -> bool {
        let [only] = &self.all[..] else { return false };
        let (own, others) = (&only.shared_heights, &other.shared_heights);
        only.borders[side].len() == Layout::<N>::DEPTH && own.start.max(others.start) < own.end.min(others.end)
    }

    #[inline]
    pub fn of_span(&self, span: u32) -> Option<u32> {
        Some(self.of_span[span as usize]).filter(|&part| part != NONE)
    }
}

/// A part among those of a network.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PartId {
    pub sheet: u32,
    pub part: u32,
}

/// Parts that are joined.
#[derive(Default)]
pub(crate) struct Explored {
    pub parts: Vec<PartId>,
    /// Their spans at a side of a sheet that have something else there than more of them, or have more besides.
    pub shore: Vec<SpanId>,
    /// Whether the search was stopped, and has only some of them.
    pub is_partial: bool,
}

/// Finds all the parts that are joined to `start`. `parts_of` says how a sheet is divided. The search ends at the first
/// part that `stops` it.
pub(crate) fn explore<const N: usize>(
    network: &mut Network<N>,
    start: PartId,
    parts_of: impl Fn(&Sheet<N>) -> &Parts,
    mut stops: impl FnMut(&Network<N>, PartId) -> bool,
) -> Explored {
    let mut found = Explored { parts: vec![start], ..Explored::default() };
    // For each sheet, whether each of its parts has been reached.
    let mut seen: Vec<SmallVec<[bool; 8]>> = Vec::new();
    let mut is_new = |PartId { sheet, part }| {
        seen.resize_with(seen.len().max(sheet as usize + 1), SmallVec::new);
        let parts = &mut seen[sheet as usize];
        parts.resize(parts.len().max(part as usize + 1), false);
        !std::mem::replace(&mut parts[part as usize], true)
    };
    let mut explored = 0;
    while let Some(&id) = found.parts.get(explored) {
        explored += 1;
        if stops(network, id) {
            return Explored { is_partial: true, ..found };
        }
        let sheet = network.sheet(id.sheet).clone();
        let own = &parts_of(&sheet).all[id.part as usize];
        let mut reach = |part: PartId| found.parts.extend((part != start && is_new(part)).then_some(part));
        for (side, (axis, toward)) in column_sides::<N>().enumerate().filter(|&(side, _)| !own.borders[side].is_empty())
        {
            let next = network.open_beside(id.sheet, own.highest.top - 1, axis, toward);
            if let Some(sheet) = next.filter(|&next| parts_of(network.sheet(next)).is_open_water::<N>(side ^ 1, own)) {
                reach(PartId { sheet, part: 0 });
                continue;
            }
            for &span in &own.borders[side] {
                let (from, own) = (SpanId { sheet: id.sheet, span }, &sheet.spans[span as usize]);
                let others = network.beside(from, axis, toward);
                let mut joined = 0;
                for other in others.iter().filter(|&&other| own.touches(network.span(other))) {
                    if let Some(part) = parts_of(network.sheet(other.sheet)).of_span(other.span) {
                        reach(PartId { sheet: other.sheet, part });
                        joined += 1;
                    }
                }
                found.shore.extend((joined < others.len().max(1)).then_some(from));
            }
        }
    }
    found
}
