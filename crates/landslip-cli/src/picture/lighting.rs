//! A scene's light, as pictures use it.

use glam::Vec3;
use landslip::Terrain;
use landslip::light::{Daylight, Light, LightMap};
use landslip_scene::{Result, Scene};

use super::canvas::Pixel;

pub(super) struct Lighting<const N: usize> {
    map: LightMap<N>,
    daylight: Daylight,
}

impl<const N: usize> Lighting<N> {
    /// `None` for a scene that is evenly lit.
    pub fn of(scene: &Scene<N>) -> Option<Self> {
        scene.light.as_ref().map(|light| Self { map: light.map.clone(), daylight: light.daylight })
    }

    pub fn update(&mut self, terrain: &Terrain<N>) -> Result<()> {
        self.map.update(terrain)?;
        Ok(())
    }

    /// The share of full daylight that comes to a point from the sky, and all the light there.
    pub fn at(&self, point: [f64; N]) -> (Vec3, Vec3) {
        let light = self.map.smooth_at(point);
        (Vec3::from(self.daylight.sky) * f32::from(light.sky) / 255.0, light.under(self.daylight).into())
    }

    /// How open a point is to the sky, from 0 to 1.
    pub fn openness(&self, point: [f64; N]) -> f32 {
        f32::from(self.map.smooth_at(point).sky) / 255.0
    }

    /// The sky behind everything, at the scene's hour.
    pub fn sky(&self, at_noon: Pixel) -> Pixel {
        Pixel { color: at_noon.color * Vec3::from(Light::OPEN_SKY.under(self.daylight)), ..at_noon }
    }
}
