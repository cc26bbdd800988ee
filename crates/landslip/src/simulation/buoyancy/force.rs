//! Buoyancy as a force, for a body that a physics engine moves.

use super::{ADDED_MASS, Buoyancy, drag_rate};
use crate::base::rotation::Rotation;
use crate::base::vector::Vector;
use crate::data::grid::Space;
use crate::simulation::piece::{Mass, Piece};

/// What a liquid does to a body in one step of a physics engine, in world units and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Upthrust<const N: usize> {
    /// The lift and the drag, at the body's center of mass.
    pub force: [f64; N],
    /// Their moment about that center. In 2D it is about z.
    pub torque: [f64; 3],
    /// The mass of the liquid whose place the body takes.
    pub displaced: f64,
}

/// One step of a physics engine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EngineStep {
    pub seconds: f64,
    /// Downward, in world units.
    pub gravity: f64,
}

/// A body's mass and how it moves, in cells and ticks.
pub(crate) struct Swimmer<const N: usize> {
    pub mass: Mass<N>,
    pub rotation: Rotation,
    pub velocity: Vector<N>,
    pub angular_velocity: Vector<3>,
    pub radius: f64,
}

impl<const N: usize> Swimmer<N> {
    pub fn of(piece: &Piece<N>, mass: Mass<N>) -> Self {
        Self {
            mass,
            rotation: piece.transform().rotation,
            velocity: piece.movement.velocity(),
            angular_velocity: piece.movement.angular_velocity(),
            radius: piece.cells.radius_about(mass.center),
        }
    }
}

impl<const N: usize> Buoyancy<N> {
    /// The drag is that of the speed at the end of the step, so a step cannot overshoot, however light the body is.
    pub fn upthrust(&self, body: &Swimmer<N>, step: EngineStep, space: &Space<N>, tick_length: f64) -> Upthrust<N> {
        let (ticks, gravity) = (step.seconds / tick_length, step.gravity * tick_length * tick_length / space.cell_size);
        let (mass, laden) = (body.mass.mass, body.mass.mass + self.carried);
        let moved = laden + ADDED_MASS * self.displaced;
        let drag = |in_the_way: f64, speed| moved * drag_rate(in_the_way / moved, speed, self.viscosity, gravity);
        let spring = gravity * self.stiffness * ticks;
        // The share of a push that is left to the body itself.
        let share = |drag: f64| mass / (laden + (drag + spring) * ticks);

        let turn = body.rotation.matrix::<N>();
        let push = (self.thrust + Vector::vertical(self.lift() - mass)) * gravity;
        let [through, push] = [body.velocity - self.current, push].map(|it| turn.transposed() * it);
        let net = Vector::from_fn(|axis| {
            let drag = drag(self.in_the_way[axis], through.length());
            (push[axis] - (drag + spring) * through[axis]) * share(drag)
        });
        let force = turn * net + Vector::vertical(mass * gravity);

        let drag = drag(self.in_the_way.max_abs(), body.angular_velocity.length() * body.radius / 2.0);
        let slowing = body.mass.angular_momentum(body.rotation, body.angular_velocity) * ((drag + spring) / mass);
        let torque = (self.moment * gravity - slowing) * share(drag);

        let unit = space.cell_measure() * space.cell_size / (tick_length * tick_length);
        Upthrust {
            force: (force * unit).into(),
            torque: (torque * (unit * space.cell_size)).into(),
            displaced: self.displaced * space.cell_measure(),
        }
    }
}
