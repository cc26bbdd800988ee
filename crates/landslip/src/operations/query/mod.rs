//! Questions about a grid, asked in cell space.

use crate::base::vector::{IVector, Vector};

mod contact;
mod covered;
mod normal;
mod overlap;
mod ray;
mod sweep;
mod way;

pub(crate) use contact::Swept;
pub(crate) use covered::{each_covered, find_covered};
pub(crate) use normal::{MAX_NORMAL_RADIUS, smoothed_normal};
pub(crate) use overlap::{count, overlaps, select};
pub(crate) use ray::cast_ray;
pub(crate) use sweep::sweep;
pub(crate) use way::Way;

/// Where a cast first meets a cell, in cell space.
#[derive(Clone, Copy)]
pub(crate) struct Touch<const N: usize> {
    pub cell: IVector<N>,
    pub point: Vector<N>,
    pub normal: Vector<N>,
    pub material: crate::data::material::MaterialId,
    pub distance: f64,
}
