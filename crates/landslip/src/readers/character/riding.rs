//! A character among pieces that move: the one under its feet carries it, and one that runs into it shoves it.

use serde::{Deserialize, Serialize};

use super::body::KinematicBody;
use super::cells::TerrainCells;
use super::{Character, Footing};
use crate::base::vector::{Vector, Y};
use crate::base::{limits, math, rotation};
use crate::data::grid::{Bounds, Frame};
use crate::data::id::DebrisId;
use crate::readers::ground::GroundSurface;
use crate::simulation::event::TerrainEvent;
use crate::simulation::piece::Piece;
use crate::terrain::Terrain;

/// A floor that drops away at more than this many times the pull of gravity leaves its rider behind.
const MOST_DROP: f64 = 3.0;
/// A way is tried in strides of this many cells.
const STRIDE: f64 = 0.25;
/// A turned piece fills whole cells, so its side can come this many cells further in a tick than the piece does.
const JUMP: f64 = 1.5;

/// The piece that a character stands on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Floor<const N: usize> {
    /// The number of its terrain among the surfaces.
    surface: u32,
    pub debris: DebrisId,
    /// The character's feet, in the piece's grid.
    spot: Vector<N>,
    /// The velocity of that spot, in the world.
    velocity: Vector<N>,
}

/// A piece that has moved a character.
pub(super) struct Shove<const N: usize> {
    /// The place of its terrain in [`KinematicBody::terrains`].
    pub terrain: usize,
    pub debris: DebrisId,
    pub velocity: Vector<N>,
}

impl<const N: usize> Character<N> {
    /// Moves the box as far as its floor has gone since the last step.
    pub(super) fn ride<S: GroundSurface<N> + ?Sized>(&mut self, body: &mut KinematicBody<N, S>, seconds: f64) {
        let Some(floor) = &mut self.floor else { return };
        let Some(place) = body.terrains.iter().position(|cells| cells.surface == floor.surface) else { return };
        let terrain = body.terrains[place].terrain;
        let Some(frame) = frame_of(terrain, floor.debris) else { return };
        let offset = terrain.space().world(frame.outer(floor.spot)) - body.position;
        if offset.max_abs() <= body.hair() {
            floor.velocity = Vector::ZERO;
            return;
        }
        let velocity = offset / seconds;
        let gravity = self.settings.gravity.max(terrain.settings().gravity);
        // A game may have put the piece somewhere else.
        let is_gone = velocity.horizontal().length() > 2.0 * terrain.settings().terminal_speed;
        let drop = (floor.velocity[Y] - velocity[Y]) * seconds - terrain.cell_size();
        if is_gone || drop > MOST_DROP * gravity * seconds * seconds || offset.max_abs() > body.reach(place) {
            self.leave_the_ground();
            return;
        }
        floor.velocity = velocity;
        body.move_ignoring(place, floor.debris, offset);
        body.rise_clear(JUMP * terrain.cell_size());
    }

    /// Remembers the piece that the box ends a step on. A character's own velocity is against its floor, so a change of
    /// floor changes that.
    pub(super) fn note_floor<S: GroundSurface<N> + ?Sized>(&mut self, body: &mut KinematicBody<N, S>) {
        let (feet, bounds, is_grounded) = (body.position, body.bounds(), self.is_grounded());
        let old = self.floor.take();
        let mut terrains = body.terrains.iter_mut().filter(|_| is_grounded);
        self.floor = terrains.find_map(|cells| {
            let piece = cells.piece_under(&bounds, old.map(|old| old.debris))?;
            let at = cells.point(feet);
            let speed = cells.terrain.state().flight().world_speed(1.0);
            let velocity =
                old.filter(|old| old.debris == piece.id).map_or(piece.velocity_at(at) * speed, |it| it.velocity);
            Some(Floor { surface: cells.surface, debris: piece.id, spot: piece.movement.frame().inner(at), velocity })
        });
        match (old, self.floor) {
            (Some(old), None) if !is_grounded => {
                self.velocity += old.velocity;
                self.drift = old.velocity.horizontal();
            }
            (None, Some(new)) => self.velocity -= new.velocity.horizontal(),
            _ => {}
        }
        if self.footing != Footing::Airborne {
            self.drift = Vector::ZERO;
        }
    }

    /// Moves the box ahead of each piece that has run into it in the last tick.
    pub(super) fn give_way<S: GroundSurface<N> + ?Sized>(&mut self, body: &mut KinematicBody<N, S>) -> Vec<Shove<N>> {
        let mut shoves = Vec::new();
        for place in 0..body.terrains.len() {
            let (terrain, bounds) = (body.terrains[place].terrain, body.bounds());
            for piece in body.terrains[place].pieces_passing(&bounds) {
                let is_floor = self.floor.is_some_and(|floor| floor.debris == piece.id);
                let (cells, bounds) = (&body.terrains[place], body.bounds());
                let Some(offset) = shove(cells, piece, &bounds).filter(|_| !is_floor) else { continue };
                body.move_ignoring(place, piece.id, offset);
                let bounds = body.bounds();
                self.is_pinned |= body.terrains[place].is_in(piece, &bounds);
                let velocity = way_of(piece, body.terrains[place].point(Vector(bounds.center())))
                    * terrain.state().flight().world_speed(1.0);
                shoves.push(Shove { terrain: place, debris: piece.id, velocity });
            }
        }
        shoves
    }
}

impl<const N: usize, S: GroundSurface<N> + ?Sized> KinematicBody<'_, N, S> {
    /// Moves the box with a piece, which is therefore not in its way.
    fn move_ignoring(&mut self, terrain: usize, piece: DebrisId, offset: Vector<N>) {
        self.terrains[terrain].ignore(Some(piece));
        self.slide_by(offset);
        self.terrains[terrain].ignore(None);
    }

    /// Lifts the box onto the cells that it is in, if they end within `most` of its feet.
    fn rise_clear(&mut self, most: f64) {
        let bounds = self.bounds();
        if self.is_clear(&bounds) {
            return;
        }
        let lifts = self.terrains.iter().flat_map(|cells| cells.alignments(&bounds, Y, 1).take_while(|&by| by <= most));
        if let Some(lift) = Vec::from_iter(lifts).into_iter().find(|&by| self.is_clear(&bounds.moved(Y, by))) {
            self.position[Y] += lift;
        }
    }

    /// How far a piece of a terrain can go in a step.
    fn reach(&self, terrain: usize) -> f64 {
        let terrain = self.terrains[terrain].terrain;
        (4.0 * terrain.state().flight().terminal_speed + JUMP) * terrain.cell_size()
    }
}

/// Where a piece is, or where it ended if it has landed in the last tick.
fn frame_of<const N: usize>(terrain: &Terrain<N>, id: DebrisId) -> Option<Frame<N>> {
    terrain.state().debris.get(id).map(|piece| piece.movement.frame()).or_else(|| {
        terrain.events().iter().find_map(|event| match event {
            TerrainEvent::Impact(impact) if impact.debris == id => Some(impact.frame),
            _ => None,
        })
    })
}

/// How far a piece has come in the last tick at a point, in cells.
fn way_of<const N: usize>(piece: &Piece<N>, point: Vector<N>) -> Vector<N> {
    piece.movement.moved() + rotation::tangential_velocity(piece.movement.angular_velocity(), point - piece.center())
}

/// How far a piece has driven a box before it, if it met the box in the last tick.
///
/// As the piece sees it, the box has come the other way. It is stopped where the two first touch, so that no speed
/// takes one through the other.
fn shove<const N: usize>(cells: &TerrainCells<N>, piece: &Piece<N>, bounds: &Bounds<N>) -> Option<Vector<N>> {
    let way = way_of(piece, cells.point(Vector(bounds.center())));
    let stride = way.normalized()? * (STRIDE * cells.terrain.cell_size());
    let is_clear = |strides: i32| {
        let by = stride * f64::from(strides);
        !cells.is_in(piece, &Bounds { min: (Vector(bounds.min) + by).0, max: (Vector(bounds.max) + by).0 })
    };
    let whole = math::ceil(way.length().min(limits::CELLS_PER_TICK) / STRIDE);
    let start = (whole..=whole + math::ceil(JUMP / STRIDE)).find(|&strides| is_clear(strides))?;
    let met = (0..start).rev().find(|&strides| !is_clear(strides))?;
    Some(stride * f64::from(met + 1))
}
