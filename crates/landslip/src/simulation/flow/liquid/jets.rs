//! Liquid that leaves for the air, as particles.

use std::ops::Range;

use super::bodies::{Body, Member};
use super::flux::Column;
use super::physics::{Outflow, least, most};
use super::waves::OutfallKind;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::Packed;
use crate::data::material::Phase;
use crate::simulation::dust::{self, ParticleState};
use crate::simulation::flow::columns::network::{Network, SpanId};
use crate::simulation::flow::columns::sheet::way;
use crate::simulation::flow::dice::Roll;
use crate::simulation::momentum::unflat;

/// By what share of its speed each drop strays from its jet.
const SCATTER: f64 = 0.02;

/// A surface throws drops if it rises as fast as a fall of this many cells.
const BREAKING_RISE: f32 = 5.0;
/// One such column in this many throws a drop in a step, in 2D and in 3D.
const CREST_ODDS: [i32; 2] = [3, 8];

/// The cells that leave by one face in this step.
pub(super) struct Jet<const N: usize> {
    pub count: i32,
    /// The lowest cell outside the face.
    first: IVector<N>,
    height: f64,
    /// One cell out of the face.
    way: IVector<N>,
    velocity: Vector<N>,
    random: Random,
}

/// The jets of a body that has been solved. A share of a cell leaves whole or not at all, by chance.
pub(super) fn of_body<const N: usize>(network: &Network<N>, body: &Body) -> Vec<Jet<N>> {
    let dice = network.reader.step.dice.stream(Roll::Pouring);
    let jet = |id: SpanId, side: Option<(usize, i32)>, heights: Range<i32>, out: Outflow| {
        let way = side.map_or(-IVector::UP, |(axis, toward)| way(axis, toward));
        let first = network.cell(id, heights.start) + way;
        let mut random = dice.at(first).at(way);
        let count = (f64::from(out.volume) + (random.signed() + 1.0) / 2.0) as i32;
        let (height, velocity) = (heights.len().max(1) as f64, way.as_f64() * f64::from(out.speed));
        Jet { count, first, height, way, velocity, random }
    };
    let mut jets = Vec::new();
    for (outfall, &opening) in body.waves.outfalls.iter().zip(&body.openings).filter(|(it, _)| it.out.volume > 0.0) {
        let (id, column) = (body.members[outfall.column as usize].id, body.waves.columns.get(outfall.column));
        let bed = network.span(id).bed;
        jets.push(match outfall.kind {
            OutfallKind::Drain { .. } => jet(id, None, bed..bed, outfall.out),
            OutfallKind::Weir { axis, toward, .. } => {
                let heights = bed..bed + opening.min((column.depth + 0.5) as i32);
                let mut jet = jet(id, Some((axis, toward as i32)), heights, outfall.out);
                jet.velocity += unflat(column.velocity(outfall.out.speed)).with(2 * axis, 0.0);
                jet
            }
        });
    }
    for (pipe, flow) in body.pipes.iter().zip(&body.waves.pipes) {
        for (mouth, flow) in pipe.mouths.iter().zip(&flow.mouths).filter(|(_, flow)| flow.out.volume > 0.0) {
            jets.push(jet(mouth.inside, mouth.side, mouth.heights.clone(), flow.out));
        }
    }
    let least_rise = most((2.0 * network.reader.step.flight.gravity as f32 * BREAKING_RISE).sqrt(), 1.0);
    for (member, column) in body.members.iter().zip(body.waves.columns.iter()) {
        if column.depth - member.depth >= least_rise {
            jets.extend(crest(network, member, column));
        }
    }
    jets
}

/// Now and then, a drop from a column that is shooting up, as at a wall or in a breaking wave.
fn crest<const N: usize>(network: &Network<N>, &Member { id, depth, .. }: &Member, column: Column) -> Option<Jet<N>> {
    let (step, span) = (network.reader.step, network.span(id));
    let surface = span.bed + (column.depth + 1.5) as i32;
    let first = network.cell(id, surface);
    let mut random = step.dice.stream(Roll::Spraying).at(first);
    let is_clear = surface < span.ceiling && network.sheet(id.sheet).is_air(span.column, surface);
    if !is_clear || span.cover > 0 || span.is_beyond || random.below(CREST_ODDS[N - 2]) != 0 {
        return None;
    }
    let upward = f64::from(least(column.depth - depth, (step.flight.gravity as f32 * column.depth).sqrt()));
    let velocity =
        unflat(column.velocity(step.pace.fastest() as f32)) + dust::spray_velocity(2.0 * upward, &mut random);
    Some(Jet { count: 1, first, height: 1.0, way: IVector::UP, velocity, random })
}

impl<const N: usize> Jet<N> {
    /// The height from which its drops can only go down.
    pub fn lands_below(&self) -> i32 {
        self.first[Y] - i32::from(self.way[Y] == 0)
    }

    /// Its drops, spread over the face and over the way that the jet goes in a tick, so that it has no gaps.
    pub fn throw(
        mut self,
        network: &Network<N>,
        mut contents: impl FnMut() -> Packed,
        out: &mut Vec<ParticleState<N>>,
    ) {
        let (grid, flight) = (network.reader.grid, network.reader.step.flight);
        let speed = self.velocity.dot(self.way.as_f64());
        let is_clear = |cell| flight.has_room(grid, cell) && matches!(grid.phase_at(cell), None | Some(Phase::Gas));
        let [start, lift] = [(); 2].map(|()| (self.random.signed() + 1.0) / 2.0);
        for drop in 0..self.count {
            // Steps of the golden ratio cover a length evenly, however many there are.
            let along = (start + f64::from(drop) * 0.618_033_988_749_895).fract() * speed;
            let up = (f64::from(drop) + lift) / f64::from(self.count) * self.height;
            let mouth = self.first + IVector::along(Y, up as i32);
            let clear = (1..=along as i32).take_while(|&cells| is_clear(mouth + self.way * cells)).count() as i32;
            let velocity = self.velocity + Vector::from_fn(|_| self.random.signed()) * (SCATTER * speed);
            let mut particle = ParticleState::new(mouth + self.way * clear, velocity, mouth, contents());
            particle.position += self.way.as_f64() * (0.98 * (along.fract() - 0.5));
            particle.before = mouth.center();
            out.push(particle);
        }
    }
}
