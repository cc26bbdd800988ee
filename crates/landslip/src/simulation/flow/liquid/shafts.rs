//! A narrow shaft that opens into a cave has tall openings all round its foot, but passes no more than its own section.
//!
//! A river has to get past the gaps between floating pieces, and the notches in their undersides. So under a piece only a
//! narrow gap is a shaft, and the pipes on all sides of it are [one](super::pipes::join_across_gaps).

use std::cmp::Reverse;

use smallvec::SmallVec;

use crate::simulation::flow::columns::network::{Network, SpanId, SpanNumbers};
use crate::simulation::flow::columns::sheet::{NONE, Span};

/// A section of more columns than this is taken to be open water.
const WIDEST: usize = 256;
/// The same beside a piece, in 2D and in 3D.
const WIDEST_GAP: [usize; 2] = [6, 36];

/// An opening in the side of a span, with the span's liquid standing above it.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub span: SpanId,
    /// The height of the first cell above the opening.
    pub lintel: i32,
    pub area: i32,
    pub is_under_a_piece: bool,
}

impl Gate {
    /// The gate from one span to a span in the next column, if their opening is one.
    pub fn between<const N: usize>(network: &Network<N>, from: SpanId, to: SpanId) -> Option<Self> {
        let (high, low) = (network.span(from), network.span(to));
        let is_under_liquid =
            network.sheet(to.sheet).spans.get(low.above as usize).is_some_and(|it| it.bed == low.ceiling);
        (high.top > low.ceiling && !is_under_liquid).then(|| Self {
            span: from,
            lintel: low.ceiling,
            area: high.opening(low).len() as i32,
            is_under_a_piece: network.reader.grid.is_imprinted(network.cell(to, low.ceiling)),
        })
    }
}

/// For the spans that have gates, the share of those that can be used.
#[derive(Default)]
pub(super) struct Shafts {
    /// The number of each span's section.
    numbers: SpanNumbers,
    sections: Vec<Section>,
}

#[derive(Clone, Copy)]
struct Section {
    /// `None` for open water.
    area: Option<usize>,
    is_gap: bool,
    /// The area of all the gates that it holds back.
    gates: i32,
}

impl Section {
    fn holds_back(self, gate: Gate) -> bool {
        self.is_gap || !gate.is_under_a_piece
    }
}

impl Shafts {
    pub fn find<const N: usize>(network: &mut Network<N>, mut gates: Vec<Gate>) -> Self {
        // Under its highest gate a shaft may be open to the cave.
        gates.sort_unstable_by_key(|gate| (Reverse(gate.lintel), network.order(gate.span)));
        let mut shafts = Self::default();
        for gate in gates {
            if shafts.numbers.get(gate.span) == NONE {
                let area = shafts.explore(network, gate);
                shafts.sections.push(Section {
                    area,
                    is_gap: area.is_some_and(|area| area <= WIDEST_GAP[N - 2]),
                    gates: 0,
                });
            }
            let number = shafts.numbers.get(gate.span);
            let section = &mut shafts.sections[number as usize];
            section.gates += if section.holds_back(gate) { gate.area } else { 0 };
        }
        shafts
    }

    /// Gives the next number to the spans that are joined to a gate's at its lintel, and counts those that reach its surface.
    fn explore<const N: usize>(&mut self, network: &mut Network<N>, gate: Gate) -> Option<usize> {
        let (number, mut section) = (self.sections.len() as u32, SmallVec::<[_; 16]>::from_elem(gate.span, 1));
        let is_there = |span: &Span| (span.bed..span.ceiling).contains(&gate.lintel);
        *self.numbers.get_mut(network, gate.span) = number;
        for next in 0..WIDEST {
            let Some(&id) = section.get(next) else {
                let surface = network.span(gate.span).top;
                return Some(section.iter().filter(|&&id| network.span(id).ceiling >= surface).count());
            };
            if network.span(id).is_beyond {
                return None;
            }
            for &(other, ..) in network.around(id).iter().filter(|it| is_there(network.span(it.0))) {
                let known = self.numbers.get_mut(network, other);
                if *known == NONE {
                    *known = number;
                    section.push(other);
                } else if *known != number {
                    return None;
                }
            }
        }
        None
    }

    /// The area of a gate that can be used.
    pub fn area_of(&self, gate: Gate) -> f32 {
        let section @ Section { area, gates, .. } = self.sections[self.numbers.get(gate.span) as usize];
        let area = area.filter(|_| section.holds_back(gate));
        gate.area as f32 * area.map_or(1.0, |area| area.min(gates as usize) as f32 / gates as f32)
    }

    /// The number of the narrow shaft that a span is in.
    pub fn gap_at(&self, span: SpanId) -> Option<usize> {
        Some(self.numbers.get(span) as usize).filter(|&number| self.sections.get(number).is_some_and(|it| it.is_gap))
    }
}
