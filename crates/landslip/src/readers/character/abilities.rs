//! What a character that steers itself can do, and what it dares.

use serde::{Deserialize, Serialize};

use super::settings::CharacterSettings;
use crate::base::error::{self, Result};
use crate::base::vector::Y;
use crate::data::material::{MaterialFilter, MaterialId};

/// What a [mob](super::Mob), or any character on a [route](crate::path::Route), can do and dares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MobSettings {
    /// How fast the mob runs.
    pub speed: f64,
    /// The deepest drop that the mob takes.
    pub max_drop: f64,
    /// The materials that the mob keeps out of. The default is lava, acid, fire and what is burning.
    pub avoids: MaterialFilter,
    /// The [power](crate::Brush::with_power) with which the mob digs, where that is quicker than the way round. With
    /// none, which is the default, it does not dig.
    pub dig_power: Option<f64>,
    /// The seconds that the mob takes to dig half its width, or one cell if that is more. The default is 0.5.
    pub dig_time: f64,
}

impl MobSettings {
    /// The defaults. The character runs three times its height a second, and takes drops of three times its height.
    pub fn for_character<const N: usize>(character: &CharacterSettings<N>) -> Self {
        use MaterialId as M;
        let (height, avoids) = (character.size[Y], [M::LAVA, M::ACID, M::FIRE, M::BURNING_OIL, M::EMBER]);
        let avoids = MaterialFilter::only(avoids);
        Self { speed: 3.0 * height, max_drop: 3.0 * height, avoids, dig_power: None, dig_time: 0.5 }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let Self { speed, max_drop, dig_power, dig_time, .. } = *self;
        let numbers =
            [("speed", speed), ("max_drop", max_drop), ("dig_power", dig_power.unwrap_or(0.0)), ("dig_time", dig_time)];
        for (name, value) in numbers {
            error::not_negative(name, value)?;
        }
        error::require(speed <= super::GREATEST, "speed", speed, "within 1e15 of zero")
    }
}
