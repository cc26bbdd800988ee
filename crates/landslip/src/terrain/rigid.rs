//! Pieces that a physics engine moves: what it reports, and what a tick makes of that.

use std::sync::Arc;

use super::{Command, DebrisPiece, Terrain};
use crate::debris::{Bed, Body, BodyState, DebrisId, Piece, Stance};
use crate::error::{self, Result};
use crate::grid::Region;
use crate::material::MaterialFilter;
use crate::math;
use crate::rotation::Rotation;
use crate::settings::{Landing, Side};
use crate::shape::Shape;

impl<const N: usize> Terrain<N> {
    /// Tells the terrain where a physics engine has taken some [rigid](crate::Motion::Rigid) pieces. The
    /// next tick shatters those that were knocked hard, and takes back those that have come to rest.
    ///
    /// A [`PhysicsLink`](crate::PhysicsLink) calls this. A piece that was falling by itself becomes rigid.
    pub fn move_bodies(&mut self, states: impl IntoIterator<Item = (DebrisId, BodyState<N>)>) -> Result<()> {
        self.apply(&Command::MoveBodies(states.into_iter().collect())).map(drop)
    }

    /// Marks a piece as one that stays a body, such as a vehicle or a door, or takes the mark away.
    ///
    /// It is rigid whatever the [motion](crate::Settings::motion), and never rejoins the terrain, shatters
    /// or is culled. If it is cut apart, its largest part keeps its id and its mark.
    pub fn set_persistent(&mut self, id: DebrisId, persistent: bool) -> Result<()> {
        self.apply(&Command::SetPersistent(id, persistent)).map(drop)
    }

    /// Like [`spawn_debris`](Self::spawn_debris), for pieces that are [persistent](Self::set_persistent)
    /// from the start, and so do not fracture.
    pub fn spawn_persistent(&mut self, stamp: Shape<N>) -> Result<Vec<DebrisId>> {
        self.apply(&Command::SpawnPersistent(stamp)).map(|outcome| outcome.debris)
    }

    /// The stance and the velocity of a state, in cells and ticks.
    pub(crate) fn check_body(&self, state: &BodyState<N>) -> Result<(Stance<N>, [f64; N])> {
        let position = self.space.point("a body's position", state.position)?;
        let (rotation, length) = (Rotation::nearest::<N>(state.rotation), math::length(state.rotation));
        error::require(rotation.is_some(), "the length of a body's rotation", length, "finite and above zero")?;
        state
            .spin
            .iter()
            .try_for_each(|&part| error::require(part.abs() <= 1e9, "a spin", part, "within 1e9 of zero"))?;
        error::not_negative("a knock", state.knock)?;
        Ok((Stance { position, rotation: rotation.unwrap_or(Rotation::NONE) }, self.velocity(state.velocity)?))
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
            let reach = |axis: usize, end: i32| (f64::from(end) - rigid.anchor[axis]).abs();
            let corner: [f64; N] = math::each(|axis| reach(axis, region.min[axis]).max(reach(axis, region.max[axis])));

            let spin = math::scale(state.spin, self.settings.tick_length);
            let (spin, radius) = (if N == 2 { math::along(2, spin[2]) } else { spin }, math::length(corner));
            let pace = |velocity, spin| math::length(velocity) + radius * math::length(spin);
            rigid.move_to(stance, radius, pace(velocity, spin) > pace(old_velocity, rigid.spin), rest_ticks);
            (rigid.spin, rigid.is_grounded) = (spin, state.is_grounded);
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

    /// The ticks for which a piece has to be still.
    pub(super) fn rest_ticks(&self) -> u32 {
        math::ceil(self.settings.rest_time / self.settings.tick_length).max(1) as u32
    }

    /// The rigid pieces' part of the debris step. Returns those that have landed, as they lie.
    pub(super) fn land_bodies(&mut self) -> Vec<Piece<N>> {
        let mut bodies = Vec::new();
        for piece in &mut self.debris.pieces {
            let Some(rigid) = &mut piece.rigid else { continue };
            rigid.tick();
            bodies.push((piece.region().min[1], piece.id));
        }
        // Lowest first, so that a heap lands in one tick.
        bodies.sort_unstable();
        let blockers = self.settings.debris_blockers.solids_among(self.materials());
        bodies.into_iter().filter_map(|(_, id)| self.land_body(id, &blockers)).collect()
    }

    fn land_body(&mut self, id: DebrisId, blockers: &MaterialFilter) -> Option<Piece<N>> {
        let (place, flight) = (self.debris.find(id)?, self.flight());
        let piece = &self.debris.pieces[place];
        let (rigid, region) = (piece.rigid.as_ref()?, piece.region());
        if let Some(side) = self.side_left_by(&region).filter(|_| !rigid.persistent) {
            let piece = self.debris.pieces.remove(place);
            self.count_as_left(side, &piece, piece.body.materials.clone());
            return None;
        }
        if rigid.persistent {
            return None;
        }
        if piece.waits(self.grid()) {
            self.debris.pieces[place].stir();
            return None;
        }
        let knock = piece.hardest_knock;
        let is_hard = self.settings.landing != Landing::Settle && knock > 0.0 && knock >= flight.hard_knock;
        if is_hard && piece.body.is_destructible(self.materials()) {
            let piece = self.debris.pieces.remove(place);
            self.land(&piece, piece.center(), math::add(math::level(piece.velocity), math::along(1, -knock)), knock);
            return None;
        }

        if !(rigid.is_grounded && rigid.still_ticks.is_multiple_of(self.rest_ticks())) {
            return None;
        }
        let laid = Bed::new(self.grid(), blockers, flight.room.min[1]).lay(piece)?;
        let piece = self.debris.pieces.remove(place);
        if laid.cells.cell_count() == 0 {
            self.ground.removed.merge(&piece.body.materials);
            self.report_impact(&piece, piece.center(), 0.0, false);
            return None;
        }
        let body = Arc::new(Body::new(laid.cells));
        for (material, cells) in piece.body.materials.iter() {
            self.ground.removed.add_id(material, cells - body.materials.count(material));
        }
        let lying = Piece { id, ..Piece::new(body) };
        self.land(&lying, math::center_of(laid.foot), [0.0; N], knock);
        Some(lying)
    }

    /// The side that some cells are wholly past. What is over a closed top comes down again.
    pub(super) fn side_left_by(&self, cells: &Region<N>) -> Option<Side> {
        let (terrain, is_open) = (self.region(), self.settings.open_sides.contains(&Side::Top));
        (0..N).find_map(|axis| {
            let before = (cells.max[axis] <= terrain.min[axis]).then(|| Side::toward(axis, -1));
            before.or((cells.min[axis] >= terrain.max[axis] && (axis != 1 || is_open)).then(|| Side::toward(axis, 1)))
        })
    }
}

impl<const N: usize> DebrisPiece<'_, N> {
    /// Where it is and how it moves, if it is [rigid](crate::Motion::Rigid).
    pub fn body(&self) -> Option<BodyState<N>> {
        let rigid = self.piece.rigid.as_ref()?;
        Some(BodyState {
            position: self.terrain.space.world(rigid.stance.position),
            rotation: rigid.stance.rotation.0,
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
