//! Characters that steer themselves.

mod foresight;

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::body::Body;
use super::{Character, Footing, Intent, Stepped, checked};
use crate::base::error::{self, Result};
use crate::base::random::Random;
use crate::base::vector::{Vector, X, Y};
use crate::data::material::{MaterialFilter, MaterialId};
use crate::data::shape::Shape;
use crate::operations::edit::Brush;
use crate::readers::ground::GroundSurface;

/// What a mob is after.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Behavior<const N: usize> {
    /// It strolls and rests, at half its speed.
    Wander,
    /// It heads straight for a point. It finds no way round.
    Chase(#[serde(with = "BigArray")] [f64; N]),
    /// It heads straight away from one.
    Flee(#[serde(with = "BigArray")] [f64; N]),
}

/// What a mob can do, and what it dares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MobSettings {
    /// How fast it runs.
    pub speed: f64,
    /// The deepest drop that it takes.
    pub max_drop: f64,
    /// What it keeps out of. The default is lava and fire.
    pub avoids: MaterialFilter,
    /// If it digs through walls that it cannot jump, the [power](Brush::with_power) that it has. The default is none.
    pub dig_power: Option<f64>,
    /// The seconds that it takes to dig half its width. The default is 0.5.
    pub dig_time: f64,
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
    /// Its body.
    pub character: Character<N>,
    /// They may be changed between steps.
    pub settings: MobSettings,
    /// What it is doing, and the seconds for which it keeps to that.
    intent: Intent<N>,
    resolve: f64,
    /// The seconds until it wanders another way.
    patience: f64,
    digs: bool,
    was_blocked: bool,
    luck: u64,
}

/// What happened in one step of a mob.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MobStep<const N: usize> {
    /// What happened to its character.
    pub stepped: Stepped<N>,
    /// What it digs. The game carves this, or sends it as a command.
    pub dig: Option<Brush<N>>,
}

impl<const N: usize> Mob<N> {
    /// A mob that runs three times its height a second, and takes drops of three times its height.
    /// Mobs with different seeds wander differently.
    pub fn new(character: Character<N>, seed: u64) -> Self {
        let (height, avoids) = (character.settings.size[Y], MaterialFilter::only([MaterialId::LAVA, MaterialId::FIRE]));
        let settings =
            MobSettings { speed: 3.0 * height, max_drop: 3.0 * height, avoids, dig_power: None, dig_time: 0.5 };
        Self {
            character,
            settings,
            intent: Intent::STILL,
            resolve: 0.0,
            patience: 0.0,
            digs: false,
            was_blocked: false,
            luck: seed,
        }
    }

    /// Whether it is where the terrain is not loaded.
    pub fn is_asleep(&self) -> bool {
        self.character.footing == Footing::Waiting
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
        (self.resolve, self.patience, self.was_blocked) =
            (self.resolve - seconds, self.patience - seconds, stepped.blocked);
        let dig = (self.resolve <= 0.0 && std::mem::take(&mut self.digs)).then(|| self.hole(surface)).flatten();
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
        let MobSettings { speed, max_drop, dig_power, dig_time, .. } = self.settings;
        let numbers =
            [("speed", speed), ("max_drop", max_drop), ("dig_power", dig_power.unwrap_or(0.0)), ("dig_time", dig_time)];
        numbers.into_iter().try_for_each(|(name, value)| error::not_negative(name, value))?;
        checked("speed", Vector([speed]))?;
        match behavior {
            Behavior::Wander => Ok(()),
            Behavior::Chase(point) | Behavior::Flee(point) => checked("a mob's target", Vector(point)).map(drop),
        }
    }

    fn wish(&mut self, behavior: Behavior<N>) -> Vector<N> {
        let (position, speed) = (self.character.position, self.settings.speed);
        let at_speed = |way: Vector<N>, speed: f64| way.horizontal().normalized().unwrap_or(Vector::ZERO) * speed;
        match behavior {
            Behavior::Chase(target) => {
                let way = (Vector(target) - position).horizontal();
                at_speed(way, if way.length() < self.character.settings.size[0] / 2.0 { 0.0 } else { speed })
            }
            Behavior::Flee(threat) => {
                at_speed((position - Vector(threat)).horizontal().normalized().unwrap_or(Vector::along(X, 1.0)), speed)
            }
            Behavior::Wander if self.patience > 0.0 => at_speed(Vector(self.intent.velocity), speed / 2.0),
            Behavior::Wander => {
                let mut random = Random::new(self.luck);
                (self.luck, self.patience) = (random.next(), 2.5 + 1.5 * random.signed());
                at_speed(Vector::from_fn(|_| random.signed()), if random.below(4) == 0 { 0.0 } else { speed / 2.0 })
            }
        }
    }

    fn can_dig(&self, surface: &(impl GroundSurface<N> + ?Sized)) -> Result<bool> {
        let Some(power) = self.settings.dig_power else { return Ok(false) };
        let body = Body::new(self.ahead(), &self.character.settings, surface)?;
        let blockers = self.character.settings.blockers;
        Ok(body.terrains.iter().any(|cells| {
            let materials = cells.terrain.materials().iter();
            let too_hard = MaterialFilter::only(
                materials.filter(|(_, it)| !it.destructible || it.hardness > power).map(|(id, _)| id),
            );
            cells.touches(&body.bounds(), &blockers) && !cells.touches(&body.bounds(), &too_hard)
        }))
    }

    /// Where it would be if it had dug once.
    fn ahead(&self) -> Vector<N> {
        let heading = Vector(self.intent.velocity).normalized().unwrap_or(Vector::ZERO);
        self.character.position + heading * (self.character.settings.size[0] / 2.0)
    }

    /// Every cell that its box would be in, half a width on.
    fn hole(&self, surface: &(impl GroundSurface<N> + ?Sized)) -> Option<Brush<N>> {
        let body = Body::new(self.ahead(), &self.character.settings, surface).ok()?;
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
