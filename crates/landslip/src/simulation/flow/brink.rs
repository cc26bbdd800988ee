//! A bank of powder that stands at a drop pours over it as dust, in a stream as thick as the bank is high. Sliding alone
//! would take a grain at a time.

use super::Step;
use super::columns::network::{Network, SpanId};
use super::columns::sheet::Span;
use super::dice::Roll;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::Packed;
use crate::simulation::dust::ParticleState;

/// A lower face is left to sliding.
const LOWEST_FACE: i32 = 3;
/// How fast grains leave the foot of a face, as a share of the speed of a fall from its top.
const SPEED: f64 = 0.5;
/// The share of a face that grains come through.
const FILLING: f64 = 0.6;

/// The side of a column of grains that has a drop beside it.
pub(super) struct Brink<const N: usize> {
    /// The lowest cell outside the face, and one cell out of it.
    first: IVector<N>,
    way: IVector<N>,
    height: i32,
}

/// Whether a bank may pour into a span of the next column.
#[inline]
pub(super) fn pours(bank: &Span, beside: &Span) -> bool {
    beside.is_far_below(bank.bed) && bank.depth() >= LOWEST_FACE && !bank.hangs && bank.cover == 0
}

impl<const N: usize> Brink<N> {
    /// The brink of a bank that [`pours`], if enough of its face is open.
    pub fn between(network: &Network<N>, bank: SpanId, beside: SpanId, way: IVector<N>) -> Option<Self> {
        let (spans, &Span { bed, top, .. }) = (&network.sheet(beside.sheet).spans, network.span(bank));
        // The grains that trickle down the face do not close it.
        let next = |span: &&Span| spans.get(span.above as usize).filter(|it| it.hangs && it.bed == span.ceiling);
        let height = std::iter::successors(Some(network.span(beside)), next).last()?.ceiling.min(top) - bed;
        (height >= LOWEST_FACE).then(|| Self { first: network.cell(bank, bed) + way, way, height })
    }

    fn speed_under(depth: f64, step: &Step<N>) -> f64 {
        (SPEED * (2.0 * step.flight.gravity * depth).sqrt()).min(step.pace.fastest())
    }

    /// The most grains that go over in this step. A share of a grain goes whole or not at all, by chance.
    pub fn capacity(&self, step: &Step<N>) -> i32 {
        let (height, mut random) = (f64::from(self.height), step.dice.stream(Roll::Slumping).at(self.first));
        (FILLING * height * Self::speed_under(height, step) + (random.signed() + 1.0) / 2.0) as i32
    }

    pub fn throw(&self, grains: impl Iterator<Item = Packed>, step: &Step<N>, thrown: &mut Vec<ParticleState<N>>) {
        let mut random = step.dice.stream(Roll::Pouring).at(self.first).at(self.way);
        for contents in grains {
            let up = random.below(self.height);
            let speed = Self::speed_under(f64::from(self.height - up), step) * (0.6 + 0.4 * random.signed());
            let cell = self.first + IVector::along(Y, up);
            let mut particle = ParticleState::new(cell, self.way.as_f64() * speed, cell - self.way, contents);
            particle.position += Vector::from_fn(|_| 0.49 * random.signed());
            thrown.push(particle);
        }
    }
}
