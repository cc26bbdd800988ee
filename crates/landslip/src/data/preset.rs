//! The three scales that a terrain may be set up for.

use serde::{Deserialize, Serialize};

use super::settings::Settings;

/// What a cell stands for. It decides how fast things fall, and how large a
/// [character](crate::character::CharacterSettings::for_terrain) is.
///
/// A terrain starts with its [default one](crate::Terrain::default_preset). The figures here are in cells and seconds.
///
/// ```
/// # use landslip::prelude::*;
/// let terrain = Terrain3::bounded([64, 64, 64])?.with_preset(Preset::Blocks)?;
/// let player = CharacterSettings::for_terrain(&terrain, Preset::Blocks);
/// assert_eq!((terrain.settings().gravity, player.gravity, player.size[1]), (26.0, 26.0, 1.8));
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Preset {
    /// A pixel of a side view, in which a person is 14 high. Gravity is 400.
    Pixels,
    /// A voxel of 10 cm. Gravity is 98.1, which is the Earth's.
    Voxels,
    /// A block of a metre, whose steps are real. Gravity is 26, as brisk as games of blocks have it, and overhangs
    /// of the standard materials reach half as many cells.
    Blocks,
}

impl Preset {
    /// The preset of a terrain whose generator does not say what its cells are.
    pub(crate) const fn for_dimensions(dimensions: usize) -> Self {
        if dimensions == 2 { Self::Pixels } else { Self::Voxels }
    }

    /// The preset's gravity, in cells a second squared.
    pub const fn gravity(self) -> f64 {
        match self {
            Self::Pixels => 400.0,
            Self::Voxels => 98.1,
            Self::Blocks => 26.0,
        }
    }

    /// Changes the settings that depend on scale, for cells of this size in world units.
    pub(crate) fn apply(self, settings: &mut Settings, cell_size: f64) {
        // At each scale, the speed that shatters is that of a fall from twice a person's height.
        let (terminal_speed, shatter_speed, fracture_speed) = match self {
            Self::Pixels => (900.0, 150.0, 12.0),
            Self::Voxels => (550.0, 85.0, 7.0),
            Self::Blocks => (55.0, 14.0, 1.0),
        };
        settings.gravity = self.gravity() * cell_size;
        settings.terminal_speed = terminal_speed * cell_size;
        settings.shatter_speed = shatter_speed * cell_size;
        settings.fracture_speed = fracture_speed * cell_size;
        settings.smooth_steps = self != Self::Blocks;
        settings.standard_strength = if self == Self::Blocks { 0.25 } else { 1.0 };
    }

    /// Generated land has caves, which leave little of it as thick as that of a map.
    pub(crate) fn ground_thickness(self, is_infinite: bool) -> u32 {
        match self {
            Self::Blocks => 12,
            _ if is_infinite => 24,
            _ => 48,
        }
    }
}
