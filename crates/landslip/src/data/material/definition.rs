//! The properties of one material.

use serde::{Deserialize, Serialize};

use super::{MaterialId, Rgb, Texture, Transition};
use crate::base::error::{self, Error, Result};

/// How a material's cells hold together. Only solid cells hold anything up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Phase {
    /// Joined to the solid cells that it shares a face with.
    Solid,
    /// Loose grains.
    Powder,
    /// A liquid.
    Liquid,
    /// A gas.
    Gas,
}

/// What a solid is to those who meet it, and to what is joined to it. To all that flows, each is a wall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Form {
    /// It stops everyone, and holds up what is joined to it.
    #[default]
    Wall,
    /// It is attached, as a torch or a flower is. It stops no character, piece or body, holds up only other fixtures, and
    /// drops when all that it touched has gone.
    Fixture,
    /// A wall that a character stands on, passes from below and from the side, and drops through by steering down.
    Platform,
    /// A fixture that a character climbs. Its top is stood on as a platform's is.
    Ladder,
}

/// How the cells of one material break up when they come loose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fracture {
    /// The cells stay joined to each other and to those of other such materials, as those of every standard material do.
    #[default]
    Whole,
    /// Into rounded lumps about this many cells across, from 1 to 4,096.
    Chunks(u32),
    /// Into this many slivers, from 1 to 256. A part with fewer cells gives one for each.
    Shards(u32),
}

/// What a particle of dust becomes when it comes to rest. The cell keeps any color of the particle's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Rubble {
    /// A cell of the particle's own material.
    #[default]
    Same,
    /// A cell of another material.
    Other(MaterialId),
    /// Nothing: the particle is counted as removed.
    None,
}

/// What a solid bears, as lengths in cells, so that the same things stand whatever the gravity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strength {
    /// The length of a hanging rod that its own weight just snaps.
    pub tension: f64,
    /// The height of a column that just crushes its foot.
    pub compression: f64,
}

impl Default for Strength {
    /// That of stone.
    fn default() -> Self {
        Self { tension: 1200.0, compression: 20_000.0 }
    }
}

/// What a material is like. Start from [`MaterialDef::new`] or a clone of another, and set fields.
///
/// ```
/// # use landslip::prelude::*;
/// let mut armor = MaterialDef::new("armor", [120, 130, 145]);
/// armor.hardness = 150.0;
///
/// let mut terrain = Terrain2::bounded([64, 64])?;
/// let armor = terrain.define_material(armor)?;
/// assert_eq!(terrain.materials().id("armor")?, armor);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MaterialDef {
    /// The material's name, which is unique within a registry.
    pub name: String,
    /// What stands for the material in text, in place of the [letter that it gets](crate::Materials::letters).
    pub letter: Option<char>,
    /// Solid, powder, liquid or gas.
    pub phase: Phase,
    /// Whether a solid is a wall, or something less.
    #[serde(default)]
    pub form: Form,
    /// The flat color of cells that have none of their own.
    pub color: Rgb,
    /// A picture that repeats over the terrain in place of `color`.
    pub texture: Option<Texture>,
    /// How far a cell's brightness strays from the color or texture, from 0 to 1.
    pub noise: f32,
    /// From 0, invisible, to 1, opaque.
    pub opacity: f32,
    /// The light that the material gives off: 0 for none, 1 for its own color in full, or more.
    pub glow: f32,
    /// Mass per unit of world area in 2D, or of volume in 3D. Water has 1. Heavier powders and
    /// liquids sink through lighter liquids, and lighter gases rise through heavier ones.
    pub density: f64,
    /// The least [power](crate::Brush::with_power) that removes the material.
    pub hardness: f64,
    /// What a blow, or [load](crate::Settings::load), has to overcome to crack or crush the material.
    #[serde(default)]
    pub strength: Strength,
    /// The coefficient of friction.
    #[serde(default = "usual_friction")]
    pub friction: f64,
    /// How much bodies bounce off the material, from 0 to 1.
    #[serde(default)]
    pub restitution: f64,
    /// Whether a carve or a deposit can remove the material at all.
    pub destructible: bool,
    /// Whether the material's cells hold up what is joined to them. Only a solid can be an anchor.
    pub anchor: bool,
    /// How the material breaks up when it comes loose.
    pub fracture: Fracture,
    /// What the material's dust comes to rest as.
    pub rubble: Rubble,
    /// How thick a liquid is. Water has 0, oil 1, and lava, which creeps, 7.
    pub viscosity: f64,
    /// What the material turns into by itself, as smoke fades and steam condenses.
    pub decay: Option<Transition>,
    /// What a powder or a liquid turns into once it lies still on solid ground. It keeps its color.
    pub hardening: Option<Transition>,
    /// The standard material that this is, or is a clone of, if that one [gives way](MaterialId::gives_way). It tells a
    /// change to that material from a game's own of the same name.
    #[serde(default)]
    pub(crate) standard: Option<MaterialId>,
}

pub(super) fn usual_friction() -> f64 {
    0.6
}

impl MaterialDef {
    /// An opaque, destructible solid of one flat color, with a density of 1, a hardness of 10, a friction
    /// of 0.6, no bounce, and the strength of stone.
    pub fn new(name: impl Into<String>, color: Rgb) -> Self {
        Self {
            name: name.into(),
            letter: None,
            phase: Phase::Solid,
            form: Form::Wall,
            color,
            texture: None,
            noise: 0.0,
            opacity: 1.0,
            glow: 0.0,
            density: 1.0,
            hardness: 10.0,
            strength: Strength::default(),
            friction: usual_friction(),
            restitution: 0.0,
            destructible: true,
            anchor: false,
            fracture: Fracture::Whole,
            rubble: Rubble::Same,
            viscosity: 0.0,
            decay: None,
            hardening: None,
            standard: None,
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        if self.name.trim().is_empty() {
            return Err(self.problem("needs a name"));
        }
        if self.anchor && self.phase != Phase::Solid {
            return Err(self.problem("cannot be an anchor, because it is not solid"));
        }
        if self.form != Form::Wall && self.phase != Phase::Solid {
            return Err(self.problem("cannot be a fixture, a platform or a ladder, because it is not solid"));
        }
        if self.anchor && matches!(self.form, Form::Fixture | Form::Ladder) {
            return Err(self.problem("cannot be an anchor, because it holds nothing up"));
        }
        error::fraction("noise", self.noise.into())?;
        error::fraction("opacity", self.opacity.into())?;
        error::not_negative("glow", self.glow.into())?;
        error::positive("density", self.density)?;
        error::not_negative("hardness", self.hardness)?;
        error::require((0.0..=1e6).contains(&self.friction), "friction", self.friction, "from 0 to a million")?;
        for (name, length) in [("tension", self.strength.tension), ("compression", self.strength.compression)] {
            error::require(length > 0.0 && length <= 1e15, name, length, "above zero, and up to 1e15")?;
        }
        error::fraction("restitution", self.restitution)?;
        error::not_negative("viscosity", self.viscosity)?;
        if self.hardening.is_some() && !matches!(self.phase, Phase::Powder | Phase::Liquid) {
            return Err(self.problem("cannot harden, because it is not a powder or a liquid"));
        }
        for transition in self.decay.iter().chain(&self.hardening) {
            error::positive("a transition's seconds", transition.seconds)?;
        }
        match self.fracture {
            Fracture::Whole => {}
            Fracture::Chunks(edge) => {
                error::require((1..=4096).contains(&edge), "the edge of chunks", edge, "from 1 to 4096")?
            }
            Fracture::Shards(count) => {
                error::require((1..=256).contains(&count), "the number of shards", count, "from 1 to 256")?
            }
        }
        self.texture.as_ref().map_or(Ok(()), Texture::validate)
    }

    pub(crate) fn problem(&self, problem: &'static str) -> Error {
        Error::BadMaterial { name: self.name.clone(), problem }
    }

    /// Whether a piece of either, or on either, moves alike.
    pub(crate) fn feels_like(&self, other: &Self) -> bool {
        (self.density, self.friction, self.restitution) == (other.density, other.friction, other.restitution)
    }

    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        (self.color, self.noise, self.opacity, self.glow, self.form, &self.texture)
            == (other.color, other.noise, other.opacity, other.glow, other.form, &other.texture)
    }
}
