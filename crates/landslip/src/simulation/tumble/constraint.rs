//! One contact point in the solver.
//!
//! `A` is the number of axes that a body turns about: 1 in 2D and 3 in 3D.

use crate::base::rotation::{self, Matrix};
use crate::base::vector::Vector;

/// A velocity or a small move of a body, along and about the axes.
#[derive(Clone, Copy, Default)]
pub(super) struct Twist<const N: usize, const A: usize> {
    pub linear: Vector<N>,
    pub angular: Vector<A>,
}

impl<const N: usize, const A: usize> Twist<N, A> {
    /// What it comes to at a point that is `arm` from the center.
    #[inline]
    pub fn at(&self, arm: Vector<N>) -> Vector<N> {
        self.linear + rotation::tangential_velocity(widen(self.angular), arm)
    }
}

/// A body in the solver. One that nothing moves has no inverse mass.
#[derive(Clone, Copy, Default)]
pub(super) struct Mover<const N: usize, const A: usize> {
    pub velocity: Twist<N, A>,
    /// How far it has come in this tick.
    pub moved: Twist<N, A>,
    pub inverse_mass: f64,
}

/// The part of an angular vector that `A` axes have.
#[inline]
pub(super) fn narrow<const A: usize>(angular: Vector<3>) -> Vector<A> {
    Vector::from_fn(|axis| angular[3 - A + axis])
}

#[inline]
pub(super) fn widen<const A: usize>(angular: Vector<A>) -> Vector<3> {
    Vector::from_fn(|axis| if axis + A >= 3 { angular[axis + A - 3] } else { 0.0 })
}

/// How a spring and a damper share the work of a constraint, as in Box2D's soft step.
#[derive(Clone, Copy)]
pub(super) struct Softness {
    bias_rate: f64,
    mass_scale: f64,
    impulse_scale: f64,
}

impl Softness {
    /// For a spring of this many cycles a tick, and substeps this long.
    pub const fn new(frequency: f64, damping_ratio: f64, substep: f64) -> Self {
        let omega = std::f64::consts::TAU * frequency;
        let resistance = 2.0 * damping_ratio + substep * omega;
        let stiffness = substep * omega * resistance;
        Self {
            bias_rate: omega / resistance,
            mass_scale: stiffness / (1.0 + stiffness),
            impulse_scale: 1.0 / (1.0 + stiffness),
        }
    }
}

/// Pushes bodies apart that overlap by more than the slop.
pub(super) struct Spring<'a> {
    pub softness: &'a Softness,
    pub slop: f64,
    pub fastest: f64,
}

/// One direction in which a contact pushes.
#[derive(Clone, Copy, Default)]
pub(super) struct Row<const N: usize, const A: usize> {
    pub direction: Vector<N>,
    /// For each body, the moment of a unit impulse, and the angular velocity that it gives.
    moments: [Vector<A>; 2],
    spins: [Vector<A>; 2],
    /// The impulse that changes the speed along it by one.
    mass: f64,
    /// What it gives in one substep.
    pub impulse: f64,
}

/// What a row needs to know of one of its two bodies.
pub(super) struct Lever<'a, const N: usize> {
    /// From the center of mass to the contact.
    pub arm: Vector<N>,
    pub inverse_mass: f64,
    pub inverse_inertia: &'a Matrix<3>,
}

impl<const N: usize, const A: usize> Row<N, A> {
    #[inline]
    pub fn new(direction: Vector<N>, levers: &[Lever<N>; 2], impulse: f64) -> Self {
        let mut row = Self { direction, impulse, ..Self::default() };
        let mut compliance = 0.0;
        for (side, lever) in levers.iter().enumerate() {
            let moment = rotation::moment(lever.arm, direction);
            row.moments[side] = narrow(moment);
            row.spins[side] =
                narrow(if A == 1 { moment * lever.inverse_inertia.at(2, 2) } else { *lever.inverse_inertia * moment });
            compliance += lever.inverse_mass + row.moments[side].dot(row.spins[side]);
        }
        row.mass = 1.0 / compliance;
        row
    }

    /// How much two twists take the first body away from the second along the row.
    #[inline(always)]
    pub fn opening(&self, first: &Twist<N, A>, second: &Twist<N, A>) -> f64 {
        self.direction.dot(first.linear - second.linear)
            + (self.moments[0].dot(first.angular) - self.moments[1].dot(second.angular))
    }

    #[inline(always)]
    pub fn apply(&self, impulse: f64, [first, second]: &mut [Mover<N, A>; 2]) {
        first.velocity.linear += self.direction * (impulse * first.inverse_mass);
        first.velocity.angular += self.spins[0] * impulse;
        second.velocity.linear -= self.direction * (impulse * second.inverse_mass);
        second.velocity.angular -= self.spins[1] * impulse;
    }

    #[inline(always)]
    fn speed(&self, [first, second]: &[Mover<N, A>; 2]) -> f64 {
        self.opening(&first.velocity, &second.velocity)
    }

    /// Changes the speed along it by moving only the body on `side`, with an impulse up to a limit. Returns that impulse.
    #[inline]
    fn open_by(&self, speed: f64, limit: f64, pair: &mut [Mover<N, A>; 2], side: usize) -> f64 {
        let mover = &mut pair[side];
        let impulse = (speed / (mover.inverse_mass + self.moments[side].dot(self.spins[side]))).max(-limit).min(limit);
        let on_mover = if side == 0 { impulse } else { -impulse };
        mover.velocity.linear += self.direction * (on_mover * mover.inverse_mass);
        mover.velocity.angular += self.spins[side] * on_mover;
        impulse
    }

    #[inline(always)]
    fn set_impulse(&mut self, impulse: f64, pair: &mut [Mover<N, A>; 2]) {
        if impulse != self.impulse {
            self.apply(impulse - self.impulse, pair);
            self.impulse = impulse;
        }
    }
}

/// Keeps two bodies from closing at a point.
#[derive(Clone, Copy)]
pub(super) struct Contact<const N: usize, const A: usize> {
    pub normal: Row<N, A>,
    pub friction: f64,
    /// Where its rows of friction start, once it has them.
    pub friction_rows: Option<u32>,
    /// As the tick starts.
    pub gap: f64,
    pub closing_speed: f64,
    /// After the substeps so far.
    pub current_gap: f64,
    /// The sum of its impulses over the substeps so far.
    pub total_impulse: f64,
    /// The impulse that restitution has added.
    pub rebound: f64,
}

impl<const N: usize, const A: usize> Contact<N, A> {
    #[inline(always)]
    pub fn update_gap(&mut self, [first, second]: &[Mover<N, A>; 2]) {
        self.current_gap = self.gap + self.normal.opening(&first.moved, &second.moved);
    }

    /// With a `spring`, it also pushes bodies that overlap apart.
    #[inline(always)]
    pub fn solve(&mut self, pair: &mut [Mover<N, A>; 2], substeps: f64, spring: Option<&Spring>) {
        let row = &mut self.normal;
        let (gap, speed) = (self.current_gap, row.speed(pair));
        let change = match spring {
            Some(&Spring { softness: soft, slop, fastest }) if gap <= -slop => {
                let bias = (soft.bias_rate * (gap + slop)).max(-fastest);
                row.mass * soft.mass_scale * (speed + bias) + soft.impulse_scale * row.impulse
            }
            _ => row.mass * (speed + gap.max(0.0) * substeps),
        };
        row.set_impulse((row.impulse - change).max(0.0), pair);
    }

    /// Keeps the two from closing by moving only the one on `side`, as if the other were immensely heavy.
    #[inline]
    pub fn hold_off(&self, friction_rows: &[Row<N, A>], pair: &mut [Mover<N, A>; 2], side: usize, substeps: f64) {
        let row = &self.normal;
        let excess = -(row.speed(pair) + self.current_gap.max(0.0) * substeps);
        if excess > 0.0 {
            let limit = self.friction * row.open_by(excess, f64::INFINITY, pair, side);
            for row in friction_rows {
                row.open_by(-row.speed(pair), limit, pair, side);
            }
        }
    }

    /// Makes the two part at a share of the speed at which they met.
    pub fn bounce(&mut self, pair: &mut [Mover<N, A>; 2], restitution: f64) {
        let wanted = self.normal.mass * (restitution * self.closing_speed - self.normal.speed(pair));
        let change = wanted.max(-self.rebound);
        self.normal.apply(change, pair);
        self.rebound += change;
    }
}

/// Keeps two bodies from sliding at a point. It has a row for each axis across the normal.
#[inline(always)]
pub(super) fn solve_friction<const N: usize, const A: usize>(
    rows: &mut [Row<N, A>],
    limit: f64,
    pair: &mut [Mover<N, A>; 2],
) {
    if N == 2 {
        let row = &mut rows[0];
        return row.set_impulse((row.impulse - row.mass * row.speed(pair)).max(-limit).min(limit), pair);
    }
    // One mass for both rows keeps the impulse against the way that the point slides.
    let mass = rows[0].mass.min(rows[1].mass);
    let wanted = Vector::<2>::from_fn(|axis| rows[axis].impulse - mass * rows[axis].speed(pair));
    let wanted = if wanted.length_squared() > limit * limit { wanted.at_most(limit) } else { wanted };
    for axis in 0..2 {
        rows[axis].set_impulse(wanted[axis], pair);
    }
}

/// Unit vectors across a normal and each other. In 2D only the first counts.
#[inline]
pub(super) fn tangents<const N: usize>(normal: Vector<N>) -> [Vector<N>; 2] {
    let normal = normal.resized::<3>();
    let aside = if N == 2 || normal[2].abs() < 0.7 { rotation::Z_AXIS } else { Vector::along(0, 1.0) };
    let first = normal.cross(aside);
    let first = if N == 2 { first } else { first * (1.0 / first.length()) };
    [first.resized(), normal.cross(first).resized()]
}
