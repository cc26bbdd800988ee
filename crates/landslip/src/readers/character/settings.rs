//! How a character is built, and how it moves.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::vector::Y;
use crate::data::material::MaterialFilter;
use crate::data::preset::Preset;
use crate::data::settings::Settings;
use crate::terrain::Terrain;

/// How a character is built and how it moves, in world units and seconds. Start from
/// [`for_terrain`](Self::for_terrain), or from one of the two sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CharacterSettings<const N: usize> {
    /// The sides of the character's box, each up to 1,024 cells. The box never turns.
    #[serde(with = "BigArray")]
    pub size: [f64; N],
    /// The highest ledge that the character walks onto, and the deepest drop over which it keeps to the ground.
    pub step_height: f64,
    /// Whether the character also walks onto a ledge of one cell that is higher than `step_height` and lower than the
    /// character, as a block is.
    #[serde(default)]
    pub steps_onto_blocks: bool,
    /// The steepest ground that the character climbs or stands on, as the rise for each unit sideways.
    pub max_slope: f64,
    /// How fast the character gets to the velocity that it wants, or stops, on the ground.
    pub acceleration: f64,
    /// The acceleration in the air and in liquid. It does not brake a character that has been
    /// [thrown](super::Character::set_velocity).
    pub air_acceleration: f64,
    /// The acceleration that pulls the character down.
    pub gravity: f64,
    /// The fastest that the character falls.
    pub terminal_speed: f64,
    /// How high the character jumps while the button is held.
    pub jump_height: f64,
    /// The share of its upward speed that a jump keeps when the button is let go.
    pub jump_cut: f64,
    /// For how long after leaving the ground the character can still jump.
    pub coyote_time: f64,
    /// For how long before a landing a press of the jump button counts.
    pub jump_buffer: f64,
    /// The fastest that the character swims. Left alone, it sinks at a fifth of this speed.
    pub swim_speed: f64,
    /// Whether the character flies: it does not fall or jump, and goes up and down as it goes along. The default is false.
    #[serde(default)]
    pub flies: bool,
    /// The materials that the character stands on and collides with, each by its [form](crate::Form). The default is
    /// [`MaterialFilter::FIRM`].
    pub blockers: MaterialFilter,
    /// The character's mass for each unit of its box, as a material's density is. It pushes a piece with the force of
    /// its own weight. The default is water's.
    #[serde(default = "water_density")]
    pub density: f64,
}

const fn water_density() -> f64 {
    1.0
}

impl<const N: usize> CharacterSettings<N> {
    /// The character of a preset, at the terrain's cell size, which falls as the terrain's debris does. It is the
    /// [platformer](Self::platformer) among pixels, and the [person](Self::first_person) among voxels and blocks.
    pub fn for_terrain(terrain: &Terrain<N>, preset: Preset) -> Self {
        let in_cells = match preset {
            Preset::Pixels => Self::platformer(),
            Preset::Voxels => Self::first_person().scaled(10.0),
            Preset::Blocks => Self::first_person(),
        };
        let Settings { gravity, terminal_speed, .. } = *terrain.settings();
        Self { gravity, terminal_speed, ..in_cells.scaled(terrain.cell_size()) }
    }

    /// For a figure of 6 by 14 pixels that runs at about 70 a second, and jumps twice its height.
    pub fn platformer() -> Self {
        Self {
            size: math::each(|axis| if axis == Y { 14.0 } else { 6.0 }),
            step_height: 3.0,
            steps_onto_blocks: true,
            max_slope: 1.43,
            acceleration: 800.0,
            air_acceleration: 480.0,
            gravity: 520.0,
            terminal_speed: 900.0,
            jump_height: 30.0,
            jump_cut: 0.45,
            coyote_time: 0.1,
            jump_buffer: 0.12,
            swim_speed: 45.0,
            flies: false,
            blockers: MaterialFilter::FIRM,
            density: water_density(),
        }
    }

    /// For a person of 1.8 metres who walks at about 4.5 metres a second, and steps or jumps onto a block of one metre.
    pub fn first_person() -> Self {
        Self {
            size: math::each(|axis| if axis == Y { 1.8 } else { 0.6 }),
            step_height: 0.55,
            max_slope: 1.2,
            acceleration: 50.0,
            air_acceleration: 16.0,
            gravity: 26.0,
            terminal_speed: 55.0,
            jump_height: 1.25,
            jump_cut: 1.0,
            swim_speed: 2.8,
            ..Self::platformer()
        }
    }

    /// The same character with every length, speed and acceleration times a factor.
    #[must_use]
    pub fn scaled(mut self, factor: f64) -> Self {
        let rates = [&mut self.acceleration, &mut self.air_acceleration, &mut self.gravity, &mut self.terminal_speed];
        let others = [&mut self.step_height, &mut self.jump_height, &mut self.swim_speed];
        for value in self.size.iter_mut().chain(rates).chain(others) {
            *value *= factor;
        }
        self
    }

    /// The highest ledge that the character walks onto, among cells of this size.
    #[inline]
    pub(super) fn highest_step(&self, cell_size: f64) -> f64 {
        let takes_a_cell = self.steps_onto_blocks && self.step_height > 0.0 && cell_size < self.size[Y];
        if takes_a_cell { self.step_height.max(cell_size) } else { self.step_height }
    }

    #[inline]
    pub(super) fn validate(&self) -> Result<()> {
        for side in self.size {
            error::require(
                side > 0.0 && side <= super::GREATEST,
                "a character's size",
                side,
                "above zero, and up to 1e15",
            )?;
        }
        error::fraction("jump_cut", self.jump_cut)?;
        let others = [
            ("step_height", self.step_height),
            ("max_slope", self.max_slope),
            ("acceleration", self.acceleration),
            ("air_acceleration", self.air_acceleration),
            ("gravity", self.gravity),
            ("terminal_speed", self.terminal_speed),
            ("jump_height", self.jump_height),
            ("coyote_time", self.coyote_time),
            ("jump_buffer", self.jump_buffer),
            ("swim_speed", self.swim_speed),
            ("density", self.density),
        ];
        for (name, value) in others {
            error::require((0.0..=super::GREATEST).contains(&value), name, value, "from 0 to 1e15")?;
        }
        Ok(())
    }
}
