//! The soft step: a few substeps, each of which applies gravity, warm-starts, solves with springs, moves the bodies,
//! and solves again without the springs, so that pushing bodies apart leaves them no speed.

use std::ops::Range;

use super::constraint::{self, Contact, Lever, Mover, Row, Softness, Spring, Twist};
use super::rolling::Rolling;
use crate::base::rotation::Matrix;
use crate::base::vector::Vector;
use crate::data::grid::Frame;
use crate::simulation::piece::Manifold;

pub(super) const SUBSTEPS: u32 = 4;
const SUBSTEP: f64 = 1.0 / SUBSTEPS as f64;
const BETWEEN_BODIES: Softness = Softness::new(0.75, 10.0, SUBSTEP);
/// What cannot move is stiffer, so that a pile does not press its lowest pieces into the ground.
const AGAINST_FIXED: Softness = Softness::new(1.25, 10.0, SUBSTEP);
/// A spring can bear only so much, as the speed of its push is limited. These mend an overlap as fast, and bear hundreds of
/// layers.
const IN_PILE: Softness = Softness::new(2.0, 27.0, SUBSTEP);
/// The greatest speed at which overlapping bodies are pushed apart.
const FASTEST_PUSH: f64 = 0.1;

/// The bodies of a pile may overlap by this much unmended. Pushing them apart would have a deep one heave for seconds.
const PILE_SLOP: f64 = 0.2;

/// A point between two bodies that is expected to stay further apart than this, and a tick of falling, is left out.
const FURTHEST_GAP: f64 = 0.12;
/// With fewer, a box that lands flat is stopped by one corner first, and starts to turn.
const ITERATIONS_OF_IMPACT: u8 = 3;
/// Sinking by this much in a tick, into a body that is this many times lighter, is overrunning it.
const OVERRUN: f64 = 0.15;
pub(super) const UNEVEN: f64 = 8.0;

/// What the solver is told of a body.
#[derive(Clone, Copy)]
pub(super) struct Placement<const N: usize> {
    pub frame: Frame<N>,
    pub center: Vector<N>,
    pub inverse_inertia: Matrix<3>,
    /// Its velocity grows by this in a tick.
    pub acceleration: Vector<N>,
    /// And its angular velocity by this.
    pub angular_acceleration: Vector<3>,
    pub radius: f64,
    pub is_pinned: bool,
}

/// The points of one manifold.
pub(super) struct Batch {
    number: u32,
    pub movers: [u32; 2],
    pub points: Range<u32>,
    is_against_fixed: bool,
    /// Whether each body stays where it is, though the contact is as soft as if it could move.
    is_pinned: [bool; 2],
    /// How often its points are gone through in each pass.
    iterations: u8,
}

/// What a contact was made from.
pub(super) struct Source<const N: usize> {
    /// Which point of its manifold it is, and where that is.
    pub number: usize,
    pub point: Vector<N>,
    /// To there from each body's center.
    arms: [Vector<N>; 2],
    restitution: f64,
}

#[derive(Default)]
pub(super) struct Solver<const N: usize, const A: usize> {
    pub movers: Vec<Mover<N, A>>,
    pub placements: Vec<Placement<N>>,
    pub batches: Vec<Batch>,
    pub contacts: Vec<Contact<N, A>>,
    pub sources: Vec<Source<N>>,
    /// `N - 1` for each contact that has borne anything, which most never do.
    friction_rows: Vec<Row<N, A>>,
    /// One for each batch in a pile, and else none.
    rollings: Vec<Rolling<A>>,
    is_pile: bool,
    may_bounce: bool,
    furthest_gap: f64,
    /// Bodies that meet more slowly than this only lean on each other.
    least_impact: f64,
}

impl<const N: usize, const A: usize> Solver<N, A> {
    /// Empties it.
    pub fn reset(&mut self, gravity: f64, least_impact: f64, is_pile: bool) {
        self.is_pile = is_pile;
        self.rollings.clear();
        self.movers.clear();
        self.placements.clear();
        self.batches.clear();
        self.contacts.clear();
        self.sources.clear();
        self.friction_rows.clear();
        (self.may_bounce, self.furthest_gap, self.least_impact) = (false, FURTHEST_GAP + gravity, least_impact);
    }

    /// Makes room for the friction of this many more points.
    pub fn reserve_friction(&mut self, points: usize) {
        self.friction_rows.reserve(points * (N - 1));
    }

    /// Adds a body, and returns its number.
    pub fn add_body(&mut self, placement: Placement<N>, velocity: Twist<N, A>, inverse_mass: f64) -> usize {
        self.movers.push(Mover { velocity, moved: Twist::default(), inverse_mass });
        self.placements.push(placement);
        self.movers.len() - 1
    }

    /// Adds those of the points between two bodies that may touch, and returns their numbers and that of their batch.
    /// They are solved in this order.
    #[inline(always)]
    pub fn add_manifold(&mut self, bodies: [usize; 2], manifold: &Manifold<N>) -> (Range<usize>, Option<usize>) {
        let first = self.contacts.len();
        let placements = [&self.placements[bodies[0]], &self.placements[bodies[1]]];
        let movers = [&self.movers[bodies[0]], &self.movers[bodies[1]]];
        let is_against_fixed = movers[1].inverse_mass == 0.0;
        for (number, point) in manifold.points.iter().enumerate() {
            let (ends, direction) = point.placed(&placements[0].frame, &placements[1].frame);
            let lever = |side: usize| Lever {
                arm: ends[side] - placements[side].center,
                inverse_mass: movers[side].inverse_mass,
                inverse_inertia: &placements[side].inverse_inertia,
            };
            let levers = [lever(0), lever(1)];
            let velocity = |side: usize| movers[side].velocity.at(levers[side].arm);
            let (gap, closing_speed) = (direction.dot(ends[0] - ends[1]), direction.dot(velocity(1) - velocity(0)));
            if !is_against_fixed && point.normal_impulse == 0.0 && gap - closing_speed.max(0.0) > self.furthest_gap {
                continue;
            }
            let normal = Row::new(direction, &levers, point.normal_impulse);
            let friction_rows = (point.normal_impulse > 0.0)
                .then(|| add_friction_rows(&mut self.friction_rows, direction, &levers, point.friction_impulse));
            let friction = point.friction;
            self.contacts.push(Contact {
                normal,
                friction,
                friction_rows,
                gap,
                current_gap: gap,
                closing_speed,
                total_impulse: 0.0,
                rebound: 0.0,
            });
            let arms = [levers[0].arm, levers[1].arm];
            self.sources.push(Source { number, point: ends[1], arms, restitution: point.restitution });
            self.may_bounce |= point.restitution > 0.0 && closing_speed > self.least_impact;
        }
        if self.contacts.len() > first {
            let movers = [bodies[0] as u32, bodies[1] as u32];
            let impacts = self.contacts[first..].iter().filter(|contact| contact.closing_speed > self.least_impact);
            if self.is_pile {
                let radius = placements[0].radius.min(placements[1].radius);
                let inverse_inertias = [&placements[0].inverse_inertia, &placements[1].inverse_inertia];
                self.rollings.push(Rolling::new(manifold.rolling_impulse, radius, inverse_inertias));
            }
            self.batches.push(Batch {
                number: self.batches.len() as u32,
                movers,
                points: first as u32..self.contacts.len() as u32,
                is_against_fixed,
                is_pinned: [placements[0].is_pinned, placements[1].is_pinned],
                iterations: if impacts.count() > 1 { ITERATIONS_OF_IMPACT } else { 1 },
            });
        }
        (first..self.contacts.len(), (self.contacts.len() > first).then(|| self.batches.len() - 1))
    }

    /// A stack gets [shock propagation](super::shock) too.
    #[inline(always)]
    pub fn run(&mut self, is_stack: bool) {
        for _ in 0..SUBSTEPS {
            for (mover, placement) in self.movers.iter_mut().zip(&self.placements) {
                mover.velocity.linear += placement.acceleration * SUBSTEP;
                if placement.angular_acceleration != Vector::ZERO {
                    mover.velocity.angular += constraint::narrow(placement.angular_acceleration) * SUBSTEP;
                }
            }
            self.warm_start();
            self.push_apart();
            for mover in &mut self.movers {
                mover.moved.linear += mover.velocity.linear * SUBSTEP;
                mover.moved.angular += mover.velocity.angular * SUBSTEP;
            }
            self.relax();
        }
        if is_stack {
            self.propagate_shock();
        }
        if self.may_bounce {
            self.bounce(self.least_impact);
        }
    }

    /// Whether a heavy body has been left sinking into a light one, which could not stop it in so few iterations.
    pub fn has_overrun(&self) -> bool {
        self.batches.iter().filter(|batch| !batch.is_against_fixed).any(|batch| {
            let [first, second] = batch.movers.map(|number| &self.movers[number as usize]);
            let ratio = first.inverse_mass / second.inverse_mass;
            let has_sunk = |contact: &Contact<N, A>| {
                contact.gap.max(0.0) + contact.normal.opening(&first.moved, &second.moved) < -OVERRUN
            };
            !(1.0 / UNEVEN..UNEVEN).contains(&ratio)
                && self.contacts[batch.points.start as usize..batch.points.end as usize].iter().any(has_sunk)
        })
    }

    /// The moment against rolling that a batch gave in the last substep.
    pub fn rolling_impulse(&self, batch: usize) -> Vector<3> {
        self.rollings.get(batch).map_or(Vector::ZERO, |rolling| constraint::widen(rolling.impulse))
    }

    /// The friction that a contact gave in the last substep.
    pub fn friction_impulse(&self, contact: usize) -> Vector<N> {
        let rows = self.friction_rows_of(&self.contacts[contact]);
        rows.iter().fold(Vector::ZERO, |sum, row| sum + row.direction * row.impulse)
    }

    #[inline]
    pub fn friction_rows_of(&self, contact: &Contact<N, A>) -> &[Row<N, A>] {
        contact.friction_rows.map_or(&[], |first| &self.friction_rows[first as usize..][..N - 1])
    }

    #[inline(always)]
    fn warm_start(&mut self) {
        each_batch(
            &self.batches,
            &mut self.movers,
            #[inline(always)]
            |batch, points, pair| {
                if let Some(rolling) = self.rollings.get(batch.number as usize) {
                    rolling.apply(rolling.impulse, pair);
                }
                for contact in &self.contacts[points] {
                    // A contact that bears nothing has no friction either.
                    if contact.normal.impulse > 0.0
                        && let Some(first) = contact.friction_rows
                    {
                        contact.normal.apply(contact.normal.impulse, pair);
                        for row in &self.friction_rows[first as usize..][..N - 1] {
                            row.apply(row.impulse, pair);
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn push_apart(&mut self) {
        each_batch(
            &self.batches,
            &mut self.movers,
            #[inline(always)]
            |batch, points, pair| {
                let (softness, slop) = match (self.is_pile, batch.is_against_fixed) {
                    (true, true) => (&IN_PILE, 0.0),
                    (true, false) => (&IN_PILE, PILE_SLOP),
                    (false, true) => (&AGAINST_FIXED, 0.0),
                    (false, false) => (&BETWEEN_BODIES, 0.0),
                };
                let spring = Spring { softness, slop, fastest: FASTEST_PUSH };
                for _ in 0..batch.iterations {
                    for contact in &mut self.contacts[points.clone()] {
                        contact.solve(pair, SUBSTEPS.into(), Some(&spring));
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn relax(&mut self) {
        each_batch(
            &self.batches,
            &mut self.movers,
            #[inline(always)]
            |batch, points, pair| {
                for iteration in 0..batch.iterations {
                    for contact in &mut self.contacts[points.clone()] {
                        if iteration == 0 {
                            contact.update_gap(pair);
                        }
                        contact.solve(pair, SUBSTEPS.into(), None);
                    }
                }
                let mut load = 0.0;
                for (contact, source) in self.contacts[points.clone()].iter_mut().zip(&self.sources[points]) {
                    let Row { direction, impulse, .. } = contact.normal;
                    contact.total_impulse += impulse;
                    load += impulse;
                    if impulse > 0.0 && contact.friction_rows.is_none() {
                        let levers = [0, 1].map(|side| Lever {
                            arm: source.arms[side],
                            inverse_mass: pair[side].inverse_mass,
                            inverse_inertia: &self.placements[batch.movers[side] as usize].inverse_inertia,
                        });
                        contact.friction_rows =
                            Some(add_friction_rows(&mut self.friction_rows, direction, &levers, Vector::ZERO));
                    }
                    let Some(first) = contact.friction_rows else { continue };
                    let rows = &mut self.friction_rows[first as usize..][..N - 1];
                    if impulse > 0.0 || rows.iter().any(|row| row.impulse != 0.0) {
                        constraint::solve_friction(rows, contact.friction * impulse, pair);
                    }
                }
                if let Some(rolling) = self.rollings.get_mut(batch.number as usize) {
                    rolling.solve(load, pair);
                }
            },
        );
    }

    fn bounce(&mut self, least_speed: f64) {
        for _ in 0..SUBSTEPS {
            each_batch(
                &self.batches,
                &mut self.movers,
                #[inline(always)]
                |_, points, pair| {
                    for (contact, &Source { restitution, .. }) in
                        self.contacts[points.clone()].iter_mut().zip(&self.sources[points])
                    {
                        if restitution > 0.0 && contact.closing_speed > least_speed && contact.total_impulse > 0.0 {
                            contact.bounce(pair, restitution);
                        }
                    }
                },
            );
        }
    }
}

/// Returns where they start.
fn add_friction_rows<const N: usize, const A: usize>(
    rows: &mut Vec<Row<N, A>>,
    normal: Vector<N>,
    levers: &[Lever<N>; 2],
    impulse: Vector<N>,
) -> u32 {
    let first = rows.len() as u32;
    rows.extend(
        constraint::tangents(normal)[..N - 1].iter().map(|&tangent| Row::new(tangent, levers, impulse.dot(tangent))),
    );
    first
}

/// Lets `solve` change the velocities of each batch's two bodies.
#[inline(always)]
fn each_batch<const N: usize, const A: usize>(
    batches: &[Batch],
    movers: &mut [Mover<N, A>],
    mut solve: impl FnMut(&Batch, Range<usize>, &mut [Mover<N, A>; 2]),
) {
    for batch in batches {
        let [first, second] = [batch.movers[0] as usize, batch.movers[1] as usize];
        let mut pair = [movers[first], movers[second]];
        solve(batch, batch.points.start as usize..batch.points.end as usize, &mut pair);
        for (side, number) in [first, second].into_iter().enumerate() {
            if !batch.is_pinned[side] {
                movers[number].velocity = pair[side].velocity;
            }
        }
    }
}
