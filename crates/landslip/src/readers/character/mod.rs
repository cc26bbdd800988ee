//! Someone to walk on it all, with no physics engine: a [`Character`] for a player, and a [`Mob`] that steers itself.

mod abilities;
mod body;
mod cells;
mod edges;
mod glancing;
mod grains;
mod hits;
mod mob;
pub(crate) mod path;
mod pushes;
mod riding;
mod settings;
mod spawn;
mod step;

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

pub use abilities::MobSettings;
pub use hits::DebrisHit;
pub use mob::{Behavior, Mob, MobStep};
pub use pushes::Push;
pub use settings::CharacterSettings;
pub use spawn::Habitat;

use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::vector::{Vector, Y};
use crate::data::grid::Bounds;
use crate::data::id::DebrisId;
use crate::data::material::MaterialId;
use crate::readers::ground::GroundSurface;
use body::KinematicBody;
use riding::Floor;

/// No length or speed may be greater, so that none of their products overflows.
const GREATEST: f64 = 1e15;

/// A box that walks, jumps and swims on any [`GroundSurface`].
///
/// The same calls move it the same way on every machine. It is plain data: clone or serialize it to
/// save it.
///
/// ```
/// # use landslip::prelude::*;
/// let mut terrain = Terrain2::bounded([256, 128])?;
/// terrain.deposit(Shape::cuboid([0, 0], [256, 20]), MaterialId::DIRT)?;
/// let mut player = Character::new([30, 60], CharacterSettings::platformer())?;
///
/// for _ in 0..60 {
///     terrain.tick();
///     player.step(&terrain, Intent::walk([70, 0]), 1.0 / 60.0)?;
/// }
/// assert!(player.is_grounded() && player.position()[1] == 20.0);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Character<const N: usize> {
    /// The character's settings. They may be changed between steps, for example to crouch, and each step checks them.
    /// The character takes a greater size only where there is room for it, and keeps its old size until then.
    pub settings: CharacterSettings<N>,
    position: Vector<N>,
    velocity: Vector<N>,
    footing: Footing,
    /// The seconds for which the character can still jump.
    jump_chance: Option<f64>,
    /// The seconds for which a press of the jump button still counts.
    jump_press: Option<f64>,
    holds_jump: bool,
    /// Whether the character is going up from a jump that can be cut short.
    is_jumping: bool,
    /// For a slide that gets no lower: the height at which it began, and the seconds since.
    stall: Option<(f64, f64)>,
    /// The pieces that have met the character, and were still near it at the last step.
    touching: Vec<DebrisId>,
    /// Whether the character has been given a velocity, and has yet to get its own back on the ground.
    #[serde(default)]
    is_thrown: bool,
    /// How far the character has come down since it last rose, stood or swam.
    #[serde(default)]
    fallen: f64,
    /// The character's size at the last step.
    #[serde(default)]
    last_size: Option<Size<N>>,
    #[serde(default)]
    floor: Option<Floor<N>>,
    /// The horizontal velocity of the floor that the character has left, which it keeps in the air.
    #[serde(default)]
    drift: Vector<N>,
    /// Whether a piece has come down on the character, which is still in it.
    #[serde(default)]
    is_pinned: bool,
    /// The sum of its terrains' ticks at the last step, if a piece was awake then. A piece's move shoves it only once.
    #[serde(default)]
    last_ticks: Option<u64>,
    /// Whether the character has been put somewhere since its last step, so that no piece has come at it there.
    #[serde(default)]
    was_placed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Size<const N: usize>(Vector<N>);

/// What a character was doing at the end of its last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Footing {
    /// On the ground.
    Grounded,
    /// In the air, or sliding down a slope that is too steep.
    Airborne,
    /// More than half in liquid.
    Swimming,
    /// Inside cells with no way out, and unable to move.
    Buried,
    /// In or on terrain that is not loaded. The character goes on when that terrain loads.
    Waiting,
    /// Holding on to a [ladder](crate::Form::Ladder).
    Climbing,
    /// Off the ground, as one that [flies](CharacterSettings::flies).
    Flying,
}

/// What a character is asked to do in one step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Intent<const N: usize> {
    /// The velocity that the character wants. Its y counts in liquid and in flight. It also takes hold of a ladder and
    /// climbs that, and below zero it drops through a platform.
    #[serde(with = "BigArray")]
    pub velocity: [f64; N],
    /// Whether the jump button is down. A press jumps, and in liquid holding it swims up.
    pub jump: bool,
}

/// What happened in one step.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stepped<const N: usize> {
    /// Whether the character jumped.
    pub jumped: bool,
    /// The speed at which the character came down on the ground, if it did.
    pub landed: Option<f64>,
    /// The height that the character fell from, if it landed. Unlike the speed it has no limit, so it suits fall
    /// damage.
    pub fell: Option<f64>,
    /// Whether the character had no room to grow to the size in its settings, as after crouching under a roof.
    pub cramped: bool,
    /// Whether a wall, or a slope that is too steep, stopped the character along any axis.
    pub blocked: bool,
    /// Whether the character was pushed out of something.
    pub pushed: bool,
    /// The lowest liquid that the character was in.
    pub liquid: Option<MaterialId>,
    /// The pieces that have met the character since the last step. A piece is given once for as long as it stays.
    pub hits: Vec<DebrisHit<N>>,
    /// What the character does to pieces, which [`Character::act_on`] passes on.
    pub pushes: Vec<Push<N>>,
}

impl<const N: usize> Default for Intent<N> {
    fn default() -> Self {
        Self::STILL
    }
}

impl<const N: usize> Intent<N> {
    /// To stand still.
    pub const STILL: Self = Self { velocity: [0.0; N], jump: false };

    /// To move at a velocity.
    pub fn walk<T: Into<f64>>(velocity: impl Into<[T; N]>) -> Self {
        Self { velocity: math::point(velocity), jump: false }
    }

    /// This intent, with the jump button up or down.
    #[must_use]
    pub const fn with_jump(self, is_down: bool) -> Self {
        Self { jump: is_down, ..self }
    }

    #[inline]
    fn wanted(&self) -> Vector<N> {
        Vector(self.velocity)
    }

    /// The unit vector along the wanted velocity, or zero for standing still.
    #[inline]
    fn heading(&self) -> Vector<N> {
        self.wanted().normalized().unwrap_or(Vector::ZERO)
    }
}

impl<const N: usize> Character<N> {
    /// A character at rest, with the middle of its feet at `position`.
    pub fn new<T: Into<f64>>(position: impl Into<[T; N]>, settings: CharacterSettings<N>) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            settings,
            position: checked("a character's position", Vector::of(position))?,
            velocity: Vector::ZERO,
            footing: Footing::Airborne,
            jump_chance: None,
            jump_press: None,
            holds_jump: false,
            is_jumping: false,
            stall: None,
            touching: Vec::new(),
            is_thrown: false,
            fallen: 0.0,
            last_size: None,
            floor: None,
            drift: Vector::ZERO,
            is_pinned: false,
            last_ticks: None,
            was_placed: true,
        })
    }

    /// The middle of the character's feet.
    pub fn position(&self) -> [f64; N] {
        self.position.0
    }

    /// The character's velocity. While it stands on a piece, that is its velocity against the piece.
    pub fn velocity(&self) -> [f64; N] {
        self.velocity.0
    }

    /// The character's box. It grows to a greater size in the settings at the first step that has room for that.
    pub fn bounds(&self) -> Bounds<N> {
        Bounds::standing(self.position, self.size_without_growing())
    }

    fn size_without_growing(&self) -> Vector<N> {
        let size = Vector(self.settings.size);
        self.last_size.map_or(size, |Size(last)| {
            Vector::from_fn(|axis| if last[axis] < size[axis] { last[axis] } else { size[axis] })
        })
    }

    /// The settings, with the size that the character has so far.
    fn settings_without_growing(&self) -> CharacterSettings<N> {
        CharacterSettings { size: self.size_without_growing().0, ..self.settings.clone() }
    }

    /// What the character was doing at the end of its last step.
    pub fn footing(&self) -> Footing {
        self.footing
    }

    /// The piece that the character stands on, which carries it.
    pub fn floor(&self) -> Option<DebrisId> {
        self.floor.map(|floor| floor.debris)
    }

    /// Whether the character is on the ground.
    pub fn is_grounded(&self) -> bool {
        self.footing == Footing::Grounded
    }

    /// Throws the character, as for knockback. An upward velocity takes it off the ground. In the air it keeps its
    /// speed, which only steering against the throw takes away.
    pub fn set_velocity<T: Into<f64>>(&mut self, velocity: impl Into<[T; N]>) -> Result<()> {
        self.velocity = checked("a character's velocity", Vector::of(velocity))?;
        self.is_jumping = false;
        self.is_thrown = true;
        if self.velocity[Y] > 0.0 {
            self.leave_the_ground();
        }
        Ok(())
    }

    /// Puts the character somewhere, through anything in the way.
    pub fn set_position<T: Into<f64>>(&mut self, position: impl Into<[T; N]>) -> Result<()> {
        self.position = checked("a character's position", Vector::of(position))?;
        self.fallen = 0.0;
        (self.floor, self.drift, self.is_pinned, self.was_placed) = (None, Vector::ZERO, false, true);
        self.leave_the_ground();
        Ok(())
    }

    /// Moves the character by an offset, sliding along what is in the way, as a rope or a platform would. Its
    /// velocity stays as it is. Returns how far it went.
    pub fn move_by<T: Into<f64>>(
        &mut self,
        surface: &(impl GroundSurface<N> + ?Sized),
        offset: impl Into<[T; N]>,
    ) -> Result<[f64; N]> {
        let offset = checked("an offset", Vector::of(offset))?;
        self.validate()?;
        let settings = self.settings_without_growing();
        let mut body = KinematicBody::new(self.position, &settings, surface)?;
        if !body.is_ready() || !body.is_clear(&self.bounds()) {
            return Ok([0.0; N]);
        }
        body.slide_by(offset);
        let end = body.position;
        if self.floor.is_some() {
            self.note_floor(&mut body);
        }
        drop(body);
        if end[Y] > self.position[Y] {
            self.leave_the_ground();
        }
        let moved = end - self.position;
        self.position = end;
        Ok(moved.into())
    }

    fn leave_the_ground(&mut self) {
        self.jump_chance = None;
        if matches!(self.footing, Footing::Grounded | Footing::Climbing) {
            self.footing = Footing::Airborne;
        }
    }

    /// Checks the state and the settings, which a game may have changed or read from a file.
    #[inline]
    fn validate(&self) -> Result<()> {
        for &part in self.position.iter().chain(self.velocity.iter()).chain(self.drift.iter()).chain([&self.fallen]) {
            error::finite("a character's state", part)?;
        }
        self.settings.validate()
    }
}

#[inline]
fn checked<const N: usize>(name: &'static str, vector: Vector<N>) -> Result<Vector<N>> {
    for part in vector {
        error::require(part.abs() <= GREATEST, name, part, "within 1e15 of zero")?;
    }
    Ok(vector)
}
