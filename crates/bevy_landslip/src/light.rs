//! A terrain's light, and the lamps that shine on it.

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use landslip::light::{Daylight, LampId, LightMap, LightSettings};
use landslip::{ChunkPos, Error};

use crate::error::report;
use crate::sets::LandslipSystems;
use crate::terrain::Landslip;
use crate::vectors::point;

/// Lights the terrain of its entity by the sky, by glowing cells and by [`Lamp`]s. The entity then gets a [`TerrainLight`].
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// The hour of the day, from 0 to 24 and round again. Changing it costs nothing. The default is 12.
    pub hour: f32,
    /// The light that is everywhere, so that a cave is not quite black.
    pub ambient: Color,
    /// How far light goes.
    pub settings: LightSettings,
    /// In 2D, the z of the world up to which everything is darkened, sprites too. The default is 100.
    pub z: f32,
}

/// Shines on every terrain that has [`Lighting`], from where its entity is.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Lamp {
    /// Its color. A dimmer one reaches less far, and black is off.
    pub color: Color,
}

/// The [light](LightMap) in a terrain that has [`Lighting`], as of the last [`LandslipSystems::Draw`]. It is kept even
/// where nothing is drawn, as on a server.
#[derive(Component, Debug, Default, Deref)]
pub struct TerrainLight<const N: usize> {
    #[deref]
    map: LightMap<N>,
    daylight: Daylight,
    lamps: HashSet<Entity>,
    changed: Vec<ChunkPos<N>>,
}

/// Of a [`Landslip2`](crate::Landslip2).
pub type TerrainLight2 = TerrainLight<2>;
/// Of a [`Landslip3`](crate::Landslip3).
pub type TerrainLight3 = TerrainLight<3>;

/// The systems that bring light up to date.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Relight;

impl Lighting {
    /// The defaults, at this hour.
    pub fn at_hour(hour: f32) -> Self {
        let ambient = Srgba::from_f32_array_no_alpha(Daylight::NOON.ambient).into();
        Self { hour, ambient, settings: LightSettings::default(), z: 100.0 }
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self::at_hour(12.0)
    }
}

impl Lamp {
    /// A lamp of this color.
    pub fn new(color: impl Into<Color>) -> Self {
        Self { color: color.into() }
    }
}

impl<const N: usize> TerrainLight<N> {
    /// The light of the hour.
    pub fn daylight(&self) -> Daylight {
        self.daylight
    }

    /// All the light at a cell at this hour, to multiply a color by. White is full daylight.
    pub fn color_at(&self, cell: impl Into<[i32; N]>) -> Color {
        Srgba::from_f32_array_no_alpha(self.map.at(cell).under(self.daylight)).into()
    }

    /// The chunks whose light may have changed in this frame, in order.
    pub fn changed_chunks(&self) -> &[ChunkPos<N>] {
        &self.changed
    }

    fn update(
        &mut self,
        terrain: &Landslip<N>,
        lighting: &Lighting,
        lamps: &[(Entity, Vec3, Color)],
    ) -> Result<(), Error> {
        let mut gone = std::mem::take(&mut self.lamps);
        for &(lamp, place, color) in lamps {
            // A lamp that is beyond every cell lights none.
            let Ok(cell) = terrain.world_to_cell(point::<N>(place)) else { continue };
            self.map.set_lamp(LampId(lamp.to_bits()), cell, color.to_srgba().to_u8_array_no_alpha());
            self.lamps.insert(lamp);
            gone.remove(&lamp);
        }
        for lamp in gone {
            self.map.remove_lamp(LampId(lamp.to_bits()));
        }

        self.map.settings = lighting.settings;
        self.changed.clear();
        self.changed = self.map.update(terrain)?;
        self.daylight = Daylight::at_hour(lighting.hour)?;
        self.daylight.ambient = lighting.ambient.to_srgba().to_f32_array_no_alpha().map(|part| part.clamp(0.0, 1.0));
        Ok(())
    }
}

pub(crate) fn plugin<const N: usize>(app: &mut App) {
    app.add_systems(PostUpdate, relight::<N>.in_set(Relight).in_set(LandslipSystems::Draw));
    app.add_observer(|removed: On<Remove, (Lighting, Landslip<N>)>, mut commands: Commands| {
        commands.entity(removed.entity).try_remove::<TerrainLight<N>>();
    });
}

fn relight<const N: usize>(
    mut terrains: Query<(Entity, &Landslip<N>, &Lighting, Option<&mut TerrainLight<N>>)>,
    lamps: Query<(Entity, &Lamp)>,
    transforms: TransformHelper,
    mut commands: Commands,
) {
    if terrains.is_empty() {
        return;
    }
    let lamps = Vec::from_iter(lamps.iter().filter_map(|(entity, lamp)| {
        Some((entity, transforms.compute_global_transform(entity).ok()?.translation(), lamp.color))
    }));
    for (entity, terrain, lighting, light) in &mut terrains {
        let outcome = match light {
            Some(mut light) => light.update(terrain, lighting, &lamps),
            None => {
                let mut light = TerrainLight::default();
                light.update(terrain, lighting, &lamps).map(|()| {
                    commands.entity(entity).try_insert(light);
                })
            }
        };
        if let Err(error) = outcome {
            report(&mut commands, entity, error);
        }
    }
}
