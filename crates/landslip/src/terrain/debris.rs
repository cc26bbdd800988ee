//! Making, moving and removing pieces of debris.

use super::{Command, Terrain};
use crate::base::error::Result;
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Bounds, Cell};
use crate::data::id::{CharacterId, DebrisId};
use crate::data::shape::Shape;
use crate::operations::edit::Edited;
use crate::simulation::blow::{Blow, Struck};
use crate::simulation::debris::Spawn;
use crate::simulation::piece::{BodyState, Path, Pose};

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
    /// while !terrain.is_quiet() {
    ///     terrain.tick();
    /// }
    /// assert!(terrain.debris(thrown[0]).is_some_and(|cube| cube.is_asleep()));
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn spawn_debris<T: Into<f64>>(
        &mut self,
        stamp: Shape<N>,
        velocity: impl Into<[T; N]>,
    ) -> Result<Vec<DebrisId>> {
        self.apply(&Command::SpawnDebris { stamp, velocity: math::point(velocity) }).map(|outcome| outcome.debris)
    }

    /// Adds a shape of one solid material as a piece, such as a crate or a wrecking ball, and returns it. A shape in
    /// several parts gives a piece for each.
    ///
    /// It does not [fracture](crate::Fracture) as it starts. While it tumbles it is never taken for rubble or culled,
    /// and if it breaks, its largest part keeps its id.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain2::bounded([256, 64])?;
    /// let ball = terrain.spawn_prop(Shape::ball([20, 8], 8), MaterialId::STONE, [60, 0])?[0];
    /// terrain.advance(0.1)?;
    /// assert!(terrain.debris(ball).is_some_and(|ball| ball.spin()[2] < 0.0));
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn spawn_prop<T: Into<f64>>(
        &mut self,
        shape: Shape<N>,
        contents: impl Into<Cell>,
        velocity: impl Into<[T; N]>,
    ) -> Result<Vec<DebrisId>> {
        let command = Command::SpawnProp { shape, contents: contents.into(), velocity: math::point(velocity) };
        self.apply(&command).map(|outcome| outcome.debris)
    }

    /// Strikes the terrain or a piece, as a hammer or a bullet does, and says what that did. It gives `None` if there
    /// is nothing solid at the point, or that has the blow's own velocity.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain2::bounded([64, 64])?;
    /// terrain.deposit(Shape::cuboid([30, 0], [33, 40]), MaterialId::STONE)?;
    /// let struck = terrain.strike(Blow::new([30, 20], [900, 0], 100))?.expect("the wall is there");
    /// assert!(struck.broken.count(MaterialId::STONE) > 0 && struck.speed_kept > 0.0);
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn strike(&mut self, blow: Blow<N>) -> Result<Option<Struck<N>>> {
        self.apply(&Command::Strike(blow)).map(|outcome| outcome.struck)
    }

    /// Gives a piece an impulse, which is a mass times a velocity, at a point of the world. Off its center of mass, that
    /// turns it too, unless it [keeps to the grid](crate::Motion::Fall). It fails if the piece is gone.
    pub fn push_debris_at<T: Into<f64>, U: Into<f64>>(
        &mut self,
        id: DebrisId,
        point: impl Into<[T; N]>,
        impulse: impl Into<[U; N]>,
    ) -> Result<()> {
        let (point, impulse) = (math::point(point), math::point(impulse));
        self.apply(&Command::PushDebrisAt { debris: id, point, impulse }).map(drop)
    }

    /// Shows the next ticks a character's box. A tumbling piece that is smaller than the box bounces off it, and one that
    /// would squeeze it against something is stopped by it. A box that is not shown again is forgotten after 20 ticks.
    /// [`Character::act_on`](crate::character::Character::act_on) calls this for a character of the engine's.
    pub fn show_character(&mut self, id: CharacterId, bounds: Bounds<N>) -> Result<()> {
        let cells = self.space().cells_under(&bounds)?;
        if self.state.debris.bystanders.is_current(id, &cells, self.state.ticks) {
            return Ok(());
        }
        self.apply(&Command::ShowCharacter { id, cells: Some(cells) }).map(drop)
    }

    /// Forgets a character's box at once.
    pub fn hide_character(&mut self, id: CharacterId) {
        self.apply_infallible(&Command::ShowCharacter { id, cells: None });
    }

    /// Sets the velocity of a piece's center of mass, and its angular velocity in radians a second. In 2D only the z of
    /// that counts. A piece that keeps to the grid tumbles if it is given a spin. It fails if the piece is gone.
    pub fn set_debris_velocity<T: Into<f64>, U: Into<f64>>(
        &mut self,
        id: DebrisId,
        velocity: impl Into<[T; N]>,
        spin: impl Into<[U; 3]>,
    ) -> Result<()> {
        let (velocity, spin) = (math::point(velocity), math::point(spin));
        self.apply(&Command::SetDebrisVelocity { debris: id, velocity, spin }).map(drop)
    }

    /// Puts a piece somewhere else at once, with the velocity that it has. One that kept to the grid tumbles from there,
    /// and one that is driven is held there. It fails if the piece is gone.
    pub fn set_debris_pose(&mut self, id: DebrisId, pose: Pose<N>) -> Result<()> {
        self.apply(&Command::SetDebrisPose { debris: id, pose }).map(drop)
    }

    /// Takes a piece along a path from where it is, as a door or a lift, and holds it at the end. It carries and pushes
    /// tumbling pieces, and nothing stops it or turns it aside. It fails if the piece is gone.
    ///
    /// ```
    /// # use landslip::{Path, prelude::*};
    /// let mut terrain = Terrain2::bounded([64, 128])?;
    /// let lift = terrain.spawn_prop(Shape::cuboid([10, 0], [40, 3]), MaterialId::WOOD, [0, 0])?[0];
    /// let cargo = terrain.spawn_prop(Shape::cuboid([20, 3], [30, 13]), MaterialId::WOOD, [0, 0])?[0];
    /// terrain.drive_debris(lift, Path::new().move_by([0, 60], 2.0))?;
    /// while !terrain.is_quiet() {
    ///     terrain.tick();
    /// }
    /// assert!(terrain.debris(cargo).is_some_and(|cargo| cargo.bounds().min[1] > 62.0));
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn drive_debris(&mut self, id: DebrisId, path: Path<N>) -> Result<()> {
        self.apply(&Command::DriveDebris { debris: id, path: Some(path) }).map(drop)
    }

    /// Has a piece tumble freely from here on: one that is driven, and also one that falls or that a physics engine
    /// moves. It fails if the piece is gone.
    pub fn release_debris(&mut self, id: DebrisId) -> Result<()> {
        self.apply(&Command::DriveDebris { debris: id, path: None }).map(drop)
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
    /// A [`PhysicsLink`](crate::physics::PhysicsLink) calls this. Any other piece that it is told of becomes rigid.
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

    pub(super) fn run_spawn_prop(
        &mut self,
        shape: &Shape<N>,
        contents: Cell,
        velocity: Vector<N>,
    ) -> Result<Vec<DebrisId>> {
        let (shape, contents) = (self.place(shape)?, self.pack(contents)?);
        self.debris_context().spawn_prop(&shape, contents, velocity)
    }

    pub(super) fn run_spawn(&mut self, stamp: &Shape<N>, how: Spawn<N>) -> Result<Vec<DebrisId>> {
        let stamp = self.place(stamp)?;
        self.debris_context().spawn(&stamp, how)
    }
}
