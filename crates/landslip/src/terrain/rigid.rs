//! Pieces that a physics engine moves, and what it reports of them.

use super::{Command, DebrisPiece, Terrain};
use crate::base::error::{self, Result};
use crate::base::rotation::Rotation;
use crate::base::vector::Vector;
use crate::data::shape::Shape;
use crate::simulation::debris::{BodyState, DebrisId, Transform};

impl<const N: usize> Terrain<N> {
    /// Tells the terrain where a physics engine has taken some [rigid](crate::Motion::Rigid) pieces. The
    /// next tick shatters those that were knocked hard, and takes back those that have come to rest.
    ///
    /// A [`PhysicsLink`](crate::physics::PhysicsLink) calls this. A piece that was falling by itself becomes rigid.
    pub fn move_bodies(&mut self, states: impl IntoIterator<Item = (DebrisId, BodyState<N>)>) -> Result<()> {
        self.apply(&Command::MoveBodies(states.into_iter().collect())).map(drop)
    }

    /// Marks a piece as one that stays a body, such as a vehicle or a door, or takes the mark away.
    ///
    /// It is rigid whatever the [motion](crate::Settings::motion), and never rejoins the terrain, shatters
    /// or is culled. If it is cut apart, its largest part keeps its id and its mark. It fails if the piece is gone.
    pub fn set_persistent(&mut self, id: DebrisId, persistent: bool) -> Result<()> {
        self.apply(&Command::SetPersistent { debris: id, persistent }).map(drop)
    }

    /// Like [`spawn_debris`](Self::spawn_debris), for pieces that are [persistent](Self::set_persistent)
    /// from the start, and so do not fracture.
    pub fn spawn_persistent(&mut self, stamp: Shape<N>) -> Result<Vec<DebrisId>> {
        self.apply(&Command::SpawnPersistent(stamp)).map(|outcome| outcome.debris)
    }

    /// The stance and the velocity of a state, in cells and ticks.
    pub(crate) fn check_body(&self, state: &BodyState<N>) -> Result<(Transform<N>, Vector<N>)> {
        let position = self.space.point("a body's position", Vector(state.position))?;
        let (rotation, length) = (Rotation::nearest::<N>(state.rotation), Vector(state.rotation).length());
        error::require(rotation.is_some(), "the length of a body's rotation", length, "finite and above zero")?;
        state
            .spin
            .iter()
            .try_for_each(|&part| error::require(part.abs() <= 1e9, "a spin", part, "within 1e9 of zero"))?;
        error::not_negative("a knock", state.knock)?;
        Ok((
            Transform { position, rotation: rotation.unwrap_or(Rotation::IDENTITY) },
            self.velocity(Vector(state.velocity))?,
        ))
    }

    pub(super) fn run_move_bodies(&mut self, states: &[(DebrisId, BodyState<N>)]) -> Result<()> {
        let checked = states.iter().map(|(id, state)| Ok((self.place_of(*id)?, self.check_body(state)?, state)));
        let (flight, rest_ticks) = (self.flight(), self.rest_ticks());
        for (place, (stance, velocity), state) in checked.collect::<Result<Vec<_>>>()? {
            let piece = &mut self.debris.pieces[place];
            let old_velocity = std::mem::replace(&mut piece.velocity, velocity);
            piece.hardest_knock = piece.hardest_knock.max(flight.speed(state.knock));
            let region = piece.body.grid.region();
            let rigid = piece.make_rigid();
            let reach = |axis: usize, end: i32| (f64::from(end) - rigid.origin[axis]).abs();
            let corner: Vector<N> =
                Vector::from_fn(|axis| reach(axis, region.min[axis]).max(reach(axis, region.max[axis])));

            let spin = Vector(state.spin) * self.settings.tick_length;
            let (spin, radius) = (if N == 2 { Vector::along(2, spin[2]) } else { spin }, corner.length());
            let pace = |velocity: Vector<N>, spin: Vector<3>| velocity.length() + radius * spin.length();
            rigid.move_to(stance, radius, pace(velocity, spin) > pace(old_velocity, Vector(rigid.spin)), rest_ticks);
            (rigid.spin, rigid.is_grounded) = (spin.0, state.is_grounded);
        }
        Ok(())
    }

    pub(super) fn run_set_persistent(&mut self, id: DebrisId, persistent: bool) -> Result<()> {
        let place = self.place_of(id)?;
        let piece = &mut self.debris.pieces[place];
        if persistent != piece.is_persistent() {
            piece.hardest_knock = 0.0;
            piece.make_rigid().persistent = persistent;
            piece.stir();
        }
        Ok(())
    }
}

impl<const N: usize> DebrisPiece<'_, N> {
    /// Where it is and how it moves, if it is [rigid](crate::Motion::Rigid).
    pub fn body(&self) -> Option<BodyState<N>> {
        let rigid = self.piece.rigid.as_ref()?;
        Some(BodyState {
            position: self.terrain.space.world(rigid.stance.position).0,
            rotation: rigid.stance.rotation.to_array(),
            velocity: self.velocity(),
            spin: rigid.spin.map(|part| part / self.terrain.settings.tick_length),
            knock: 0.0,
            is_grounded: rigid.is_grounded,
        })
    }

    /// Whether it is [marked](Terrain::set_persistent) to stay a body.
    pub fn is_persistent(&self) -> bool {
        self.piece.is_persistent()
    }
}
