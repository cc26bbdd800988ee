//! The keys of a shape, in a fill or an event.

use std::any::Any;
use std::collections::HashMap;
use std::path::PathBuf;

use landslip::{Axis, Materials, Region, Shape, Stamp, limits};
use landslip_io::{MaterialTable, RgbaImage, decode_vox, read_with};

use super::values::{Table, Value};
use crate::error::{Error, Result};
use crate::map::{self, MapFormat};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Ball,
    Box,
    Capsule,
    Polygon,
    Mask,
}

pub(super) const KINDS: &[(&str, Kind)] = &[
    ("ball", Kind::Ball),
    ("box", Kind::Box),
    ("capsule", Kind::Capsule),
    ("polygon", Kind::Polygon),
    ("mask", Kind::Mask),
];
const AXES: [(&str, Axis); 3] = [("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)];

impl Kind {
    pub fn keys(self, dimensions: usize) -> &'static [&'static str] {
        match (self, dimensions) {
            (Self::Ball, _) => &["center", "radius"],
            (Self::Box, _) => &["min", "max"],
            (Self::Capsule, _) => &["from", "to", "radius"],
            (Self::Polygon, 2) => &["points"],
            (Self::Polygon, _) => &["points", "axis", "span"],
            (Self::Mask, 2) => &["file", "at", "flip", "angle"],
            (Self::Mask, _) => &["file", "at", "flip", "angle", "axis", "depth"],
        }
    }
}

pub(super) struct Shapes<const N: usize> {
    terrain: Region<N>,
    /// The masks read so far, by file and depth, as a scene tends to use one mask many times.
    masks: HashMap<(PathBuf, i32), Stamp<N>>,
}

impl<const N: usize> Shapes<N> {
    pub fn new(terrain: Region<N>) -> Self {
        Self { terrain, masks: HashMap::new() }
    }

    pub fn read(&mut self, kind: Kind, table: &Table) -> Result<Shape<N>> {
        let point = |key| table.need(key)?.point::<N>();
        let radius = || table.need("radius")?.not_negative();
        Ok(match kind {
            Kind::Ball => Shape::ball(point("center")?, radius()?),
            Kind::Box => Shape::cuboid(point("min")?, point("max")?),
            Kind::Capsule => Shape::capsule(point("from")?, point("to")?, radius()?),
            Kind::Polygon => self.polygon(table)?,
            Kind::Mask => Shape::stamp(self.turned_mask(table)?, point("at")?),
        })
    }

    fn polygon(&self, table: &Table) -> Result<Shape<N>> {
        let points = table.need("points")?.list(Value::point::<2>)?;
        if N == 2 {
            return same_type(Shape::polygon(points));
        }
        let axis = axis(table)?;
        let through = [self.terrain.min, self.terrain.max].map(|corner| corner[axis as usize].into());
        self.need_extent(table, "span")?;
        let [from, to] = table.optional("span", Value::point)?.unwrap_or(through);
        same_type(Shape::prism(points, axis, from, to))
    }

    /// A 2D shape goes right through a 3D terrain. An infinite terrain has no far side, so there `key` is required.
    fn need_extent(&self, table: &Table, key: &str) -> Result<()> {
        if N == 3 && self.terrain.size()[0] > limits::COORDINATE {
            table.need(key)?;
        }
        Ok(())
    }

    fn turned_mask(&mut self, table: &Table) -> Result<Stamp<N>> {
        let mut stamp = self.mask(table)?;
        if let Some(flip) = table.get("flip") {
            stamp = stamp.flipped(flip.choice(&AXES[..N])?);
        }
        let radians = table.optional("angle", Value::number)?.unwrap_or(0.0).to_radians();
        match N {
            2 => same_type(same_type::<_, Stamp<2>>(stamp)?.turned(radians)),
            _ => same_type(same_type::<_, Stamp<3>>(stamp)?.turned(axis(table)?, radians)),
        }
    }

    fn mask(&mut self, table: &Table) -> Result<Stamp<N>> {
        let file = table.need("file")?;
        let depth = table.optional("depth", |depth| depth.whole(1..=i32::MAX))?;
        let key = (file.path()?, depth.unwrap_or(self.terrain.size()[N - 1]));
        if let Some(known) = self.masks.get(&key) {
            return Ok(known.clone());
        }
        let stamp = match MapFormat::of(&key.0) {
            Some(MapFormat::Image) => self.need_extent(table, "depth").and_then(|()| {
                file.blame(read_with(&key.0, |bytes| {
                    let RgbaImage { size: [width, height], rgba } = RgbaImage::from_png(bytes)?;
                    Ok(Stamp::from_alpha(std::array::from_fn(|axis| [width, height, key.1][axis]), &rgba)?)
                }))
            })?,
            Some(MapFormat::Vox) if N == 3 && depth.is_some() => {
                return Err(table.error("`depth` is for an image; a .vox has its own"));
            }
            Some(MapFormat::Vox) if N == 3 => {
                let grid =
                    read_with(&key.0, |bytes| decode_vox(bytes, &MaterialTable::default(), &mut Materials::default()));
                same_type(Stamp::new(file.blame(grid)?))?
            }
            _ => {
                let expected = format!("{}, or in 3D a .vox", map::IMAGES);
                return Err(file.error(map::wrong_extension(&key.0, "a mask", &expected)));
            }
        };
        Ok(self.masks.entry(key).or_insert(stamp).clone())
    }
}

fn axis(table: &Table) -> Result<Axis> {
    Ok(table.optional("axis", |axis| axis.choice(&AXES))?.unwrap_or(Axis::Z))
}

/// Converts between two types that are the same once `N` has been checked, which the compiler cannot follow.
fn same_type<A: Any, B: Any>(value: A) -> Result<B> {
    let value: Box<dyn Any> = Box::new(value);
    value.downcast().map(|value| *value).map_err(|_| Error::new("this shape is for the other dimension"))
}
