//! What the engine has in two forms, one for each number of dimensions.

use std::path::Path;

use landslip::ground::{GroundSurface, Heightfield, Ribbon};
use landslip::{Axis, Grid, MaterialId, Materials, Pose, Shape, Stamp, Terrain2, Terrain3};
use landslip_io::{RgbaImage, decode_pixels, decode_vox};
use landslip_scene::Scene;

use crate::arguments::{Call, Point};
use crate::maps::MapOptions;
use crate::{Result, rendering};

pub type Ground<const N: usize> = Box<dyn GroundSurface<N>>;

pub trait Particulars<const N: usize> {
    /// From an image in 2D, and a .vox in 3D.
    fn map(call: &Call, materials: &mut Materials) -> Result<Grid<N>>;
    fn scene(text: &str, name: &Path) -> Result<Scene<N>>;
    /// Pictures and outlines, or meshes.
    fn render(&self, call: &Call) -> Result;
    /// In 3D it is extruded along an axis over a span.
    fn polygon(points: Vec<[f64; 2]>, axis: Axis, span: Option<[f64; 2]>) -> Result<Shape<N>>;
    fn turned(stamp: Stamp<N>, axis: Axis, radians: f64) -> Stamp<N>;
    /// Adds the position, and then an angle or a quaternion.
    fn write_pose(pose: &Pose<N>, numbers: &mut Vec<f64>);
    fn heightfield(
        material: MaterialId,
        first: [f64; 2],
        spacing: f64,
        row: usize,
        heights: Vec<f64>,
    ) -> Result<Ground<N>>;
    fn ribbon(material: MaterialId, points: &[Point], width: f64, banks: &[f64]) -> Result<Ground<N>>;
}

impl Particulars<2> for Terrain2 {
    fn map(call: &Call, materials: &mut Materials) -> Result<Grid<2>> {
        let (size, options): (Point, MapOptions) = call.read()?;
        let image = RgbaImage { size: size.cell()?, rgba: call.bytes.to_vec() };
        Ok(decode_pixels(&image, &options.table(materials)?)?)
    }

    fn scene(text: &str, name: &Path) -> Result<Scene<2>> {
        Ok(Scene::<2>::parse(text, name)?)
    }

    fn render(&self, call: &Call) -> Result {
        rendering::call_2d(self, call)
    }

    fn polygon(points: Vec<[f64; 2]>, _: Axis, _: Option<[f64; 2]>) -> Result<Shape<2>> {
        Ok(Shape::polygon(points))
    }

    fn turned(stamp: Stamp<2>, _: Axis, radians: f64) -> Stamp<2> {
        stamp.turned(radians)
    }

    fn write_pose(pose: &Pose<2>, numbers: &mut Vec<f64>) {
        numbers.extend([pose.position[0], pose.position[1], pose.angle]);
    }

    fn heightfield(
        material: MaterialId,
        [x, _]: [f64; 2],
        spacing: f64,
        _: usize,
        heights: Vec<f64>,
    ) -> Result<Ground<2>> {
        Ok(Box::new(Heightfield::line(material, x, spacing, heights)?))
    }

    fn ribbon(material: MaterialId, points: &[Point], _: f64, _: &[f64]) -> Result<Ground<2>> {
        let points = points.iter().map(Point::get::<2>).collect::<Result<Vec<_>>>()?;
        Ok(Box::new(Ribbon::path(material, points)?))
    }
}

impl Particulars<3> for Terrain3 {
    fn map(call: &Call, materials: &mut Materials) -> Result<Grid<3>> {
        let (options,): (MapOptions,) = call.read()?;
        Ok(decode_vox(call.bytes, &options.table(materials)?, materials)?)
    }

    fn scene(text: &str, name: &Path) -> Result<Scene<3>> {
        Ok(Scene::<3>::parse(text, name)?)
    }

    fn render(&self, call: &Call) -> Result {
        rendering::call_3d(self, call)
    }

    fn polygon(points: Vec<[f64; 2]>, axis: Axis, span: Option<[f64; 2]>) -> Result<Shape<3>> {
        let [from, to] = span.ok_or("in 3D a polygon needs a `span` to be extruded over")?;
        Ok(Shape::prism(points, axis, from, to))
    }

    fn turned(stamp: Stamp<3>, axis: Axis, radians: f64) -> Stamp<3> {
        stamp.turned(axis, radians)
    }

    fn write_pose(pose: &Pose<3>, numbers: &mut Vec<f64>) {
        numbers.extend(pose.position.into_iter().chain(pose.quaternion()));
    }

    fn heightfield(
        material: MaterialId,
        [x, z]: [f64; 2],
        spacing: f64,
        row: usize,
        heights: Vec<f64>,
    ) -> Result<Ground<3>> {
        let size = [row, heights.len() / row.max(1)];
        Ok(Box::new(Heightfield::lattice(material, (x, z), spacing, size, heights)?))
    }

    fn ribbon(material: MaterialId, points: &[Point], width: f64, banks: &[f64]) -> Result<Ground<3>> {
        let banks = banks.iter().copied().chain(std::iter::repeat(0.0));
        let points = points.iter().zip(banks).map(|(point, bank)| Ok((point.get::<3>()?, bank)));
        Ok(Box::new(Ribbon::road(material, width, points.collect::<Result<Vec<_>>>()?)?))
    }
}
