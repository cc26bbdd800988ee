//! Characters that steer themselves.

mod foresight;
mod hunt;

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use hunt::Hunt;

use super::abilities::MobSettings;
use super::body::KinematicBody;
use super::path::Route;
use super::{Character, Footing, Intent, Stepped, checked};
use crate::base::error::Result;
use crate::base::random::Random;
use crate::base::vector::{Vector, X};
use crate::data::material::MaterialFilter;
use crate::data::shape::Shape;
use crate::operations::edit::Brush;
use crate::readers::ground::GroundSurface;

/// What a mob is after.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Behavior<const N: usize> {
    /// The mob strolls and rests, at half its speed.
    Wander,
    /// The mob takes a [route](crate::path::Route) to a point, or as near as it can get. On ground that is more than one
    /// terrain, it heads straight there.
    Chase(#[serde(with = "BigArray")] [f64; N]),
    /// The mob heads straight away from a point.
    Flee(#[serde(with = "BigArray")] [f64; N]),
}

/// A [`Character`] that wanders, chases or flees. It jumps the ledges and gaps that it can, turns back
/// at cliffs and at what it avoids, and sleeps where the terrain is not loaded.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([256, 128])?;
/// let mut mob = Mob::new(Character::new([30, 0], CharacterSettings::platformer())?, 1);
/// mob.settings.dig_power = Some(20.0);
/// for _ in 0..300 {
///     terrain.tick();
///     if let Some(hole) = mob.step(&terrain, Behavior::Chase([200.0, 0.0]), 1.0 / 60.0)?.dig {
///         terrain.carve(hole)?;
///     }
/// }
/// assert!(mob.character.position()[0] > 190.0);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mob<const N: usize> {
    /// The character that the mob steers.
    pub character: Character<N>,
    /// The mob's settings, which may be changed between steps.
    pub settings: MobSettings,
    /// What the mob is doing.
    intent: Intent<N>,
    /// The seconds for which the mob keeps to its intent.
    resolve: f64,
    /// The seconds until the mob wanders another way.
    patience: f64,
    digs: bool,
    was_blocked: bool,
    luck: u64,
    #[serde(default)]
    hunt: Hunt<N>,
}

/// What happened in one step of a mob.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MobStep<const N: usize> {
    /// What happened to the mob's character.
    pub stepped: Stepped<N>,
    /// The hole that the mob digs. The game carves it, or sends it as a command.
    pub dig: Option<Brush<N>>,
}

impl<const N: usize> Mob<N> {
    /// A mob with the [default settings](MobSettings::for_character). Mobs with different seeds wander differently.
    pub fn new(character: Character<N>, seed: u64) -> Self {
        let settings = MobSettings::for_character(&character.settings);
        Self {
            character,
            settings,
            intent: Intent::STILL,
            resolve: 0.0,
            patience: 0.0,
            digs: false,
            was_blocked: false,
            luck: seed,
            hunt: Hunt::default(),
        }
    }

    /// Whether the mob is where the terrain is not loaded.
    pub fn is_asleep(&self) -> bool {
        self.character.footing == Footing::Waiting
    }

    /// The route that the mob is on, while it chases.
    pub fn route(&self) -> Option<&Route<N>> {
        self.hunt.route.as_ref()
    }

    /// Decides what to do, and [steps](Character::step) its character.
    pub fn step(
        &mut self,
        surface: &(impl GroundSurface<N> + ?Sized),
        behavior: Behavior<N>,
        seconds: impl Into<f64>,
    ) -> Result<MobStep<N>> {
        self.run_step(surface, behavior, seconds.into())
    }

    #[inline(never)]
    pub(crate) fn run_step<S: GroundSurface<N> + ?Sized>(
        &mut self,
        surface: &S,
        behavior: Behavior<N>,
        seconds: f64,
    ) -> Result<MobStep<N>> {
        self.validate(behavior)?;
        let stepped = self.character.step(surface, self.intent, seconds)?;
        if self.is_asleep() {
            return Ok(MobStep { stepped, dig: None });
        }
        if let Some(steering) = self.pursue(surface, behavior, seconds)? {
            (self.intent, self.resolve, self.digs, self.was_blocked) = (steering.intent, 0.0, false, false);
            return Ok(MobStep { stepped, dig: steering.dig });
        }
        self.resolve -= seconds;
        self.patience -= seconds;
        self.was_blocked = stepped.blocked;
        let mut dig = None;
        if self.resolve <= 0.0 && self.digs {
            self.digs = false;
            dig = self.hole(surface);
        }
        if dig.is_some() {
            self.was_blocked = false;
        }
        if self.resolve <= 0.0 && self.character.footing != Footing::Airborne {
            self.intent = Intent::walk(self.wish(behavior));
            self.look_ahead(surface, seconds)?;
        }
        Ok(MobStep { stepped, dig })
    }

    fn validate(&self, behavior: Behavior<N>) -> Result<()> {
        self.settings.validate()?;
        if let Behavior::Chase(point) | Behavior::Flee(point) = behavior {
            checked("a mob's target", Vector(point))?;
        }
        Ok(())
    }

    /// The velocity that a behavior asks for.
    fn wish(&mut self, behavior: Behavior<N>) -> Vector<N> {
        let position = self.character.position;
        let speed = self.settings.speed;
        let at_speed = |way: Vector<N>, speed: f64| way.horizontal().normalized().unwrap_or(Vector::ZERO) * speed;
        match behavior {
            Behavior::Chase(target) => {
                let way = (Vector(target) - position).horizontal();
                at_speed(way, if way.length() < self.character.settings.size[X] / 2.0 { 0.0 } else { speed })
            }
            Behavior::Flee(threat) => {
                at_speed((position - Vector(threat)).horizontal().normalized().unwrap_or(Vector::along(X, 1.0)), speed)
            }
            Behavior::Wander if self.patience > 0.0 => at_speed(self.intent.wanted(), speed / 2.0),
            Behavior::Wander => {
                let mut random = Random::new(self.luck);
                self.luck = random.next();
                self.patience = 2.5 + 1.5 * random.signed();
                at_speed(Vector::from_fn(|_| random.signed()), if random.below(4) == 0 { 0.0 } else { speed / 2.0 })
            }
        }
    }

    fn can_dig(&self, surface: &(impl GroundSurface<N> + ?Sized)) -> Result<bool> {
        let Some(power) = self.settings.dig_power else { return Ok(false) };
        let body = KinematicBody::new(self.ahead(), &self.character.settings, surface)?;
        let blockers = self.character.settings.blockers;
        Ok(body.terrains.iter().any(|cells| {
            let materials = cells.terrain.materials().iter();
            let too_hard = materials.filter(|(_, material)| !material.destructible || material.hardness > power);
            let too_hard = MaterialFilter::only(too_hard.map(|(id, _)| id));
            cells.touches(&body.bounds(), &blockers) && !cells.touches(&body.bounds(), &too_hard)
        }))
    }

    /// Where the mob would be after digging once.
    fn ahead(&self) -> Vector<N> {
        self.character.position + self.intent.heading() * (self.character.settings.size[X] / 2.0)
    }

    /// A brush over every cell that the mob's box would be in, half a width ahead.
    fn hole(&self, surface: &(impl GroundSurface<N> + ?Sized)) -> Option<Brush<N>> {
        let body = KinematicBody::new(self.ahead(), &self.character.settings, surface).ok()?;
        let cells =
            body.terrains.iter().find(|cells| cells.touches(&body.bounds(), &self.character.settings.blockers))?;
        let hole = cells.terrain.cells_to_world(cells.under(&body.bounds()));
        Some(
            Brush::new(Shape::cuboid(hole.min, hole.max))
                .with_power(self.settings.dig_power?)
                .only(self.character.settings.blockers),
        )
    }
}
