//! The spans of a sheet whose liquid is joined, summed up so that a search of a lake need only visit each sheet's rim.

use rustc_hash::FxHashSet;

use super::network::{Network, SpanId};
use super::sheet::{NONE, Sheet, Span, column_sides};
use crate::base::union_find::UnionFind;

pub(crate) struct Parts {
    /// For each span, the number of its part if it has one.
    of_span: Vec<u32>,
    pub all: Vec<Part>,
}

#[derive(Default)]
pub(crate) struct Part {
    pub spans: Vec<u32>,
    /// Those at a side of the sheet, or beside a lower span that is not in the part.
    pub rim: Vec<u32>,
    pub highest: Extreme,
    /// Of those that are not capped.
    pub lowest: Extreme,
    /// Whether any has a cover, or stands for the sea past an open side.
    pub has_cover: bool,
    pub is_beyond: bool,
}

/// A height, and how many spans have their top there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extreme {
    pub top: i32,
    pub count: usize,
}

impl Extreme {
    fn add(&mut self, top: i32, is_further: bool) {
        if self.count == 0 || is_further {
            *self = Self { top, count: 0 };
        }
        self.count += usize::from(top == self.top);
    }
}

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
                parts.all.push(Part::default());
            }
            parts.of_span[number] = parts.of_span[root];
            let part = &mut parts.all[parts.of_span[root] as usize];
            part.spans.push(number as u32);
            let is_at_a_side = |(axis, toward)| Sheet::<N>::next_column(span.column, axis, toward).1;
            if is_on_rim[number] || column_sides::<N>().any(is_at_a_side) {
                part.rim.push(number as u32);
            }
            part.highest.add(span.top, span.top > part.highest.top);
            if !span.is_capped() {
                part.lowest.add(span.top, span.top < part.lowest.top);
            }
            part.has_cover |= span.cover > 0;
            part.is_beyond |= span.is_beyond;
        }
        parts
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

/// All the parts that are joined to `start`. `parts_of` says how a sheet is divided. The search ends at the first part
/// that `stops` it, and the error then has the parts so far.
pub(crate) fn explore<const N: usize>(
    network: &mut Network<N>,
    start: PartId,
    parts_of: impl Fn(&Sheet<N>) -> &Parts,
    mut stops: impl FnMut(&Network<N>, PartId) -> bool,
) -> Result<Vec<PartId>, Vec<PartId>> {
    let (mut found, mut seen) = (vec![start], FxHashSet::from_iter([start]));
    let mut explored = 0;
    while let Some(&id) = found.get(explored) {
        explored += 1;
        if stops(network, id) {
            return Err(found);
        }
        let sheet = network.sheet(id.sheet).clone();
        // Along a side, nearly every span leads to the same part as the one before.
        let mut latest = [None; 4];
        for &span in &parts_of(&sheet).all[id.part as usize].rim {
            let own = &sheet.spans[span as usize];
            for (side, (axis, toward)) in column_sides::<N>().enumerate() {
                if !Sheet::<N>::next_column(own.column, axis, toward).1 {
                    continue;
                }
                for other in network.beside(SpanId { sheet: id.sheet, span }, axis, toward) {
                    let part = parts_of(network.sheet(other.sheet)).of_span(other.span);
                    let part = part
                        .filter(|_| own.touches(network.span(other)))
                        .map(|part| PartId { sheet: other.sheet, part });
                    if let Some(part) =
                        part.filter(|&part| latest[side].replace(part) != Some(part) && seen.insert(part))
                    {
                        found.push(part);
                    }
                }
            }
        }
    }
    Ok(found)
}
