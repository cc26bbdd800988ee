//! Making, moving and removing pieces of debris.

use super::{Command, Terrain};
use crate::base::error::Result;
use crate::base::math;
use crate::data::id::DebrisId;
use crate::data::shape::Shape;
use crate::operations::edit::Edited;
use crate::simulation::debris::Spawn;
use crate::simulation::piece::BodyState;

impl<const N: usize> Terrain<N> {
    /// Adds a [stamp](Shape::stamp) to the world as debris, with a velocity, and returns the pieces.
    ///
    /// Each joined group of its solid cells is a piece, or the fragments of one. Other cells become
    /// dust, and those outside the terrain are left out. To set part of the terrain itself moving,
    /// [`loosen`](Self::loosen) it.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain2::bounded([128, 128])?;
    /// let cube = Stamp::new(Grid2::from_fn(Region::of_size([8, 8]), |_| MaterialId::WOOD)?);
    /// let thrown = terrain.spawn_debris(Shape::stamp(cube, [10, 60]), [80, 40])?;
    /// while terrain.debris(thrown[0]).is_some() {
    ///     terrain.tick();
    /// }
    /// assert_eq!(terrain.grid().cell_count(), 64);
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn spawn_debris<T: Into<f64>>(
        &mut self,
        stamp: Shape<N>,
        velocity: impl Into<[T; N]>,
    ) -> Result<Vec<DebrisId>> {
        self.apply(&Command::SpawnDebris { stamp, velocity: math::point(velocity) }).map(|outcome| outcome.debris)
    }

    /// Adds to the velocity of a piece. For an impulse, divide it by the piece's mass. It fails if the piece is gone.
    pub fn push_debris<T: Into<f64>>(&mut self, id: DebrisId, change: impl Into<[T; N]>) -> Result<()> {
        self.apply(&Command::PushDebris { debris: id, change: math::point(change) }).map(drop)
    }

    /// Takes a piece out of the world. Its cells are counted as removed. It fails if the piece is gone.
    pub fn remove_debris(&mut self, id: DebrisId) -> Result<Edited<N>> {
        self.apply(&Command::RemoveDebris(id)).map(|outcome| outcome.edited)
    }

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

    pub(super) fn run_spawn(&mut self, stamp: &Shape<N>, how: Spawn<N>) -> Result<Vec<DebrisId>> {
        let stamp = self.place(stamp)?;
        self.debris_context().spawn(&stamp, how)
    }
}
