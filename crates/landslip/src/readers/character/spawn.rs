//! Finding somewhere for a mob to start.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::body::KinematicBody;
use super::{CharacterSettings, checked};
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{Vector, X, Y};
use crate::data::material::{MaterialFilter, MaterialId};
use crate::readers::ground::{Column, GroundSurface};
use crate::simulation::generate::Biome;
use crate::terrain::Terrain;

const TRIES: u32 = 48;
const LIQUID_OR_FIRE: MaterialFilter = MaterialFilter::LIQUID.with(MaterialId::FIRE);

/// Where one kind of mob lives. The default is on any firm ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Habitat {
    /// The biomes that the mob lives in. If the list is empty, the mob lives anywhere, even where there are no biomes.
    pub biomes: Vec<Biome>,
    /// The materials that the mob starts on.
    pub floors: MaterialFilter,
}

impl Default for Habitat {
    fn default() -> Self {
        Self::of([])
    }
}

impl Habitat {
    /// Any firm ground in these biomes.
    pub fn of(biomes: impl IntoIterator<Item = Biome>) -> Self {
        Self { biomes: biomes.into_iter().collect(), floors: MaterialFilter::FIRM }
    }

    /// A position where a character fits, on ground that is loaded, dry and not too steep, whose
    /// horizontal distance from `center` is in a range. It is on the floor nearest to the center's height.
    ///
    /// The search tries 48 columns, which `seed` chooses, so `None` does not mean that there is no such place.
    pub fn find_place<const N: usize, T: Into<f64>>(
        &self,
        terrain: &Terrain<N>,
        character: &CharacterSettings<N>,
        center: impl Into<[T; N]>,
        distance: Range<f64>,
        seed: u64,
    ) -> Result<Option<[f64; N]>> {
        let center = checked("the center", Vector::of(center))?;
        error::not_negative("a distance", distance.start)?;
        error::not_negative("a distance", distance.end)?;
        character.validate()?;
        let mut body = KinematicBody::new(center, character, terrain)?;
        if distance.is_empty() {
            return Ok(None);
        }
        let mut random = Random::new(seed);
        let ground = terrain.ground(character.blockers);
        Ok((0..TRIES).find_map(|_| {
            let way = Vector::from_fn(|_| random.signed()).horizontal().normalized()?;
            let far = math::lerp(distance.end, distance.start, (1.0 - random.signed()) / 2.0);
            body.position = center + way * far;
            let floor = ground.sample(Column::through(body.position), Some(center[Y]))?;
            let biome = terrain.biome(terrain.world_to_cell(body.position).ok()?);
            let is_home =
                self.floors.admits(terrain.materials().get(floor.material).ok()?.phase, floor.material.byte()?)
                    && (self.biomes.is_empty() || biome.is_some_and(|biome| self.biomes.contains(&biome)));

            // On a slope the box's uphill corner stands higher than its middle.
            let lift = character.step_height + character.max_slope * character.size[X] / 2.0;
            let mut lifts = [0.0, lift / 2.0, lift].into_iter();
            let fits = lifts.any(|lift| {
                body.position[Y] = floor.height + lift;
                body.is_clear(&body.bounds()) && body.land_within(lift)
            });
            let is_dry = !body.terrains[0].touches(&body.bounds(), &LIQUID_OR_FIRE);
            (is_home && fits && is_dry && body.is_ready() && body.downhill().is_none()).then_some(body.position.0)
        }))
    }
}
