//! What a character does to pieces. A step only reads the terrain, so the game passes that on.

use super::body::KinematicBody;
use super::riding::Shove;
use super::{Character, DebrisHit, Intent, Stepped};
use crate::base::error::Result;
use crate::base::vector::{Vector, Y, horizontal_axes};
use crate::data::id::{CharacterId, DebrisId};
use crate::readers::ground::GroundSurface;
use crate::readers::pieces::DebrisPiece;
use crate::terrain::Terrain;

/// A character does not try to push a piece of more than this many times its own mass, which may therefore sleep on.
const HEAVIEST: f64 = 4.0;

/// An impulse that a character gives a piece, for [`Terrain::push_debris_at`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Push<const N: usize> {
    /// The number of the piece's terrain among the [surfaces](GroundSurface) of the step.
    pub surface: u32,
    /// The piece.
    pub debris: DebrisId,
    /// Where it is pushed, in the world.
    pub point: [f64; N],
    /// A mass times a velocity.
    pub impulse: [f64; N],
}

impl<const N: usize> Character<N> {
    /// Lets a terrain's pieces feel the character after a step: it [shows](Terrain::show_character) the character's box
    /// while a piece may meet that, and gives the step's [pushes](Stepped::pushes). `surface` is the terrain's number
    /// among the surfaces of the step, which is 0 if it was the only one.
    pub fn act_on(&self, terrain: &mut Terrain<N>, surface: u32, id: CharacterId, stepped: &Stepped<N>) -> Result<()> {
        let debris = &terrain.state().debris;
        if debris.is_empty() || !terrain.settings().tangible {
            return Ok(());
        }
        let Ok(cells) = terrain.space().cells_under(&self.bounds()) else { return Ok(()) };
        if !debris.pieces.is_empty() || debris.sleepers.around(&cells.grown(2)).next().is_some() {
            terrain.show_character(id, self.bounds())?;
        }
        for push in stepped.pushes.iter().filter(|push| push.surface == surface) {
            if terrain.state().debris.get(push.debris).is_some() {
                terrain.push_debris_at(push.debris, push.point, push.impulse)?;
            }
        }
        Ok(())
    }

    fn mass(&self) -> f64 {
        self.settings.density * self.size_without_growing().iter().product::<f64>()
    }

    /// Gives the character the speed of the pieces that have shoved it, and takes as much momentum from them.
    pub(super) fn take_shoves<S: GroundSurface<N> + ?Sized>(
        &mut self,
        body: &KinematicBody<N, S>,
        shoves: &[Shove<N>],
        stepped: &mut Stepped<N>,
    ) {
        for &Shove { terrain, debris, velocity } in shoves {
            let (cells, way) = (&body.terrains[terrain], velocity.normalized().unwrap_or(Vector::ZERO));
            let Some(piece) = cells.terrain.state().debris.get(debris) else { continue };
            let mass = DebrisPiece { terrain: cells.terrain, piece }.mass();
            // A piece that settles against the character has not hit it.
            let is_blow = velocity.length() > cells.terrain.settings().gravity * cells.terrain.settings().tick_length;
            if is_blow && !stepped.hits.iter().any(|hit| hit.debris == debris) {
                stepped.hits.push(DebrisHit { debris, velocity: velocity.0, mass });
            }
            let gain = way * ((velocity - self.velocity).dot(way).max(0.0) * mass / (mass + self.mass()));
            // The ground takes a blow from above, and the feet brake a slow shove.
            let gain = if self.is_grounded() { gain.horizontal() } else { gain };
            if gain.length() > 0.0 {
                self.velocity += gain;
                self.is_thrown = true;
                let (point, impulse) = (body.bounds().center(), (gain * -self.mass()).0);
                stepped.pushes.push(Push { surface: cells.surface, debris, point, impulse });
            }
        }
    }

    /// Pushes the light pieces that the character presses at, with no more force than its own weight.
    pub(super) fn press<S: GroundSurface<N> + ?Sized>(
        &mut self,
        body: &mut KinematicBody<N, S>,
        intent: Intent<N>,
        seconds: f64,
        stepped: &mut Stepped<N>,
    ) {
        let bounds = body.bounds();
        for axis in horizontal_axes::<N>().filter(|&axis| intent.velocity[axis] != 0.0) {
            let way = intent.velocity[axis].signum();
            for cells in &mut body.terrains {
                let Some(piece) = cells.piece_ahead(&bounds, axis, way as i32) else { continue };
                let view = DebrisPiece { terrain: cells.terrain, piece };
                let is_floor = self.floor.is_some_and(|floor| floor.debris == piece.id);
                if is_floor || piece.movement.is_driven() || view.mass() > HEAVIEST * self.mass() {
                    continue;
                }
                if !self.touching.contains(&piece.id) {
                    self.touching.push(piece.id);
                }
                let lag = (intent.velocity[axis] - view.velocity()[axis]) * way;
                let strength = self.mass() * self.settings.gravity * seconds * intent.heading()[axis].abs();
                let impulse = (lag * view.mass()).min(strength);
                // Pushed low and in line with its center, a crate slides instead of toppling or turning.
                let mut point = cells.terrain.space().world(piece.center());
                point[Y] = (0.5 * (point[Y] + bounds.min[Y])).min(bounds.max[Y]);
                if impulse > 0.0 {
                    let impulse = Vector::along(axis, way * impulse).0;
                    stepped.pushes.push(Push { surface: cells.surface, debris: piece.id, point: point.0, impulse });
                }
            }
        }
    }
}
