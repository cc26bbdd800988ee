//! The sea, which has no end: it gives and takes whatever keeps it at its level.
//!
//! Water is sea if its surface is near that level, and is joined by more such water to an open side or to a chunk that
//! is not loaded. Each of its spans keeps its own level, so a hole in the sea bed stirs only the water around it.

use super::physics::most;
use super::waves::Tide;
use crate::simulation::flow::columns::network::{Network, SpanId};
use crate::simulation::flow::columns::part::Parts;
use crate::simulation::flow::columns::parts::{self, Explored, PartId};
use crate::simulation::flow::columns::sheet::{Sheet, Span};
use crate::simulation::flow::sea::Sea;

/// The share of a wave's height that the sea takes back in a second.
const PULL: f64 = 1.2;

fn parts_of<'s, const N: usize>(sea: &Sea<N>, sheet: &'s Sheet<N>) -> &'s Parts {
    let is_near_level = |span: &Span| {
        let is_open = span.is_wet() && !span.hangs && !span.is_capped();
        is_open && span.bed < sea.level && sea.level < span.ceiling && sea.may_be_at(span.top + span.load as i32)
    };
    sheet.seas.get_or_init(|| Parts::of(sheet, is_near_level))
}

fn sea_of<const N: usize>(network: &Network<N>) -> Option<Sea<N>> {
    network.reader.step.sea.filter(|sea| sea.liquid == network.liquid)
}

/// Finds the sea that reaches into some sheets, and returns its calm spans that are not at its level. The surplus of
/// each is what it lacks, so the rest of the step takes it for level.
pub(super) fn restore_level<const N: usize>(network: &mut Network<N>, sheets: &[u32]) -> Vec<SpanId> {
    let Some(sea) = sea_of(network) else { return Vec::new() };
    let mut restored = Vec::new();
    for &sheet in sheets {
        for part in 0..parts_of(&sea, network.sheet(sheet)).all.len() as u32 {
            for id in survey(network, &sea, PartId { sheet, part }) {
                let sheet = network.sheet(id.sheet).clone();
                let part = &parts_of(&sea, &sheet).all[id.part as usize];
                if !part.has_cover && [part.lowest.top, part.highest.top] == [sea.level; 2] {
                    continue;
                }
                for id in part.spans.iter().map(|&span| SpanId { sheet: id.sheet, span }) {
                    let span = network.span(id);
                    let lacking = (((sea.level - span.top) as f32 - span.load) as i32).max(-span.depth());
                    if lacking != 0 && !network.mark(id).is_stirred {
                        network.mark_mut(id).surplus = lacking as f32;
                        restored.push(id);
                    }
                }
            }
        }
    }
    restored
}

/// Finds out whether a part is sea, unless that is known. If it is, this returns all the parts of that sea.
fn survey<const N: usize>(network: &mut Network<N>, sea: &Sea<N>, start: PartId) -> Vec<PartId> {
    if network.opened[start.sheet as usize].seas.get(start.part as usize).is_some_and(Option::is_some) {
        return Vec::new();
    }
    let Explored { parts, shore, .. } = parts::explore(network, start, |sheet| parts_of(sea, sheet), |_, _| false);
    let is_sea = parts.iter().any(|id| parts_of(sea, network.sheet(id.sheet)).all[id.part as usize].is_beyond)
        || (network.reader.grid.is_infinite() && shore.iter().any(|&id| network.is_at_the_edge(id)));
    for id in &parts {
        let opened = &mut network.opened[id.sheet as usize];
        opened.seas.resize(parts_of(sea, &opened.sheet).all.len(), None);
        opened.seas[id.part as usize] = Some(is_sea);
    }
    if is_sea { parts } else { Vec::new() }
}

/// What the sea does to a stirred span, which is this column of its body.
#[inline]
pub(super) fn tide<const N: usize>(network: &mut Network<N>, id: SpanId, column: u32) -> Option<Tide> {
    let (sea, span) = (sea_of(network)?, *network.span(id));
    if span.is_beyond {
        return Some(Tide { column, depth: span.depth() as f32, pull: 1.0 });
    }
    let part = parts_of(&sea, network.sheet(id.sheet)).of_span(id.span)?;
    survey(network, &sea, PartId { sheet: id.sheet, part });
    let depth = most((sea.level - span.bed) as f32 - span.load, 0.0);
    let pull = (PULL * network.reader.step.flight.tick_length).min(0.5) as f32;
    network.opened[id.sheet as usize].seas[part as usize]?.then_some(Tide { column, depth, pull })
}
