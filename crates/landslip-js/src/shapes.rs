//! Shapes and brushes, as plain objects describe them.

use landslip::{Axis, Brush, Materials, Shape, Stamp, Terrain};
use serde::Deserialize;

use crate::Result;
use crate::arguments::{Color, Filter, Point, Variant};
use crate::dimension::Particulars;
use crate::handles::{self, Handle};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub enum ShapeOptions {
    Ball {
        center: Point,
        radius: f64,
    },
    Box {
        min: Point,
        max: Point,
    },
    Capsule {
        from: Point,
        to: Point,
        radius: f64,
    },
    Polygon {
        points: Vec<[f64; 2]>,
        axis: Option<Variant>,
        span: Option<[f64; 2]>,
    },
    Stamp {
        stamp: Handle,
        center: Point,
        flip: Option<Vec<Variant>>,
        scale: Option<f64>,
        angle: Option<f64>,
        axis: Option<Variant>,
    },
}

impl ShapeOptions {
    pub fn get<const N: usize>(self) -> Result<Shape<N>>
    where
        Terrain<N>: Particulars<N>,
    {
        let axis_of = |axis: Option<Variant>| axis.map_or(Ok(Axis::Z), |axis| axis.get());
        Ok(match self {
            Self::Ball { center, radius } => Shape::ball(center.get::<N>()?, radius),
            Self::Box { min, max } => Shape::cuboid(min.get::<N>()?, max.get::<N>()?),
            Self::Capsule { from, to, radius } => Shape::capsule(from.get::<N>()?, to.get::<N>()?, radius),
            Self::Polygon { points, axis, span } => Terrain::<N>::polygon(points, axis_of(axis)?, span)?,
            Self::Stamp { stamp, center, flip, scale, angle, axis } => {
                let mut stamp = handles::get::<Stamp<N>>(stamp)?.borrow().clone().scaled(scale.unwrap_or(1.0));
                for axis in flip.unwrap_or_default() {
                    stamp = stamp.flipped(axis.get()?);
                }
                if let Some(angle) = angle {
                    stamp = Terrain::<N>::turned(stamp, axis_of(axis)?, angle);
                }
                Shape::stamp_centered(stamp, center.get::<N>()?)
            }
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct BrushOptions {
    power: Option<f64>,
    only: Option<Filter>,
    terrain_only: bool,
    pub color: Option<Color>,
}

impl BrushOptions {
    pub fn on<const N: usize>(&self, shape: Shape<N>, materials: &Materials) -> Result<Brush<N>> {
        let mut brush = Brush::new(shape);
        if let Some(power) = self.power {
            brush = brush.with_power(power);
        }
        if let Some(only) = &self.only {
            brush = brush.only(only.get(materials)?);
        }
        Ok(if self.terrain_only { brush.terrain_only() } else { brush })
    }
}
