//! Between the engine's arrays and Bevy's vectors.

use bevy::prelude::*;
use landslip::Terrain;

/// Turns a point or a direction that the engine gives into Bevy's vector. The other way needs no call.
pub trait ToVector: sealed::Point {
    /// `Vec2` or `Vec3`.
    type Vector;

    /// The vector.
    fn to_vector(self) -> Self::Vector;
}

mod sealed {
    pub trait Point {}

    impl<const N: usize> Point for [f64; N] {}
}

impl ToVector for [f64; 2] {
    type Vector = Vec2;

    fn to_vector(self) -> Vec2 {
        vec3(self).truncate()
    }
}

impl ToVector for [f64; 3] {
    type Vector = Vec3;

    fn to_vector(self) -> Vec3 {
        vec3(self)
    }
}

pub(crate) fn vec3<const N: usize>(point: [f64; N]) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| point.get(axis).map_or(0.0, |&part| part as f32)))
}

pub(crate) fn point<const N: usize>(vector: Vec3) -> [f64; N] {
    std::array::from_fn(|axis| vector[axis].into())
}

/// A point of the world in a terrain's cells, which are what its entity's children are placed in.
pub(crate) fn in_cells<const N: usize>(terrain: &Terrain<N>, world: [f64; N]) -> Vec3 {
    vec3::<N>(std::array::from_fn(|axis| (world[axis] - terrain.origin()[axis]) / terrain.cell_size()))
}

/// From one point of a grid to another.
pub(crate) fn between<const N: usize>(from: [f64; N], to: [f64; N]) -> Vec3 {
    vec3::<N>(std::array::from_fn(|axis| to[axis] - from[axis]))
}
