//! Where one grid stands in another, perhaps turned.

use super::Region;
use crate::base::math;
use crate::base::rotation::Rotation;

/// Takes the inner grid's `origin` to the outer grid's `position`. Both are in cell space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame<const N: usize> {
    origin: [f64; N],
    position: [f64; N],
    /// Where the inner axes point, if it is turned.
    axes: Option<[[f64; N]; N]>,
}

impl<const N: usize> Frame<N> {
    #[inline]
    pub fn shifted(offset: [f64; N]) -> Self {
        Self { origin: [0.0; N], position: offset, axes: None }
    }

    pub fn turned(origin: [f64; N], position: [f64; N], rotation: Rotation) -> Self {
        Self { origin, position, axes: (rotation != Rotation::NONE).then(|| rotation.axes()) }
    }

    #[inline]
    pub fn outer_vector(&self, vector: [f64; N]) -> [f64; N] {
        let Some(axes) = &self.axes else { return vector };
        (0..N).fold([0.0; N], |sum, axis| math::add(sum, math::scale(axes[axis], vector[axis])))
    }

    #[inline]
    pub fn inner_vector(&self, vector: [f64; N]) -> [f64; N] {
        self.axes.as_ref().map_or(vector, |axes| math::each(|axis| math::dot(axes[axis], vector)))
    }

    #[inline]
    pub fn outer(&self, point: [f64; N]) -> [f64; N] {
        math::add(self.outer_vector(math::sub(point, self.origin)), self.position)
    }

    #[inline]
    pub fn inner(&self, point: [f64; N]) -> [f64; N] {
        math::add(self.inner_vector(math::sub(point, self.position)), self.origin)
    }

    /// The outer cell that holds the center of an inner one.
    #[inline]
    pub fn outer_cell(&self, cell: [i32; N]) -> [i32; N] {
        math::cell_of(self.outer(math::center_of(cell)))
    }

    #[inline]
    pub fn inner_cell(&self, cell: [i32; N]) -> [i32; N] {
        math::cell_of(self.inner(math::center_of(cell)))
    }

    /// Half the sides of the inner box that holds an outer one.
    #[inline]
    pub fn inner_extent(&self, half_size: [f64; N]) -> [f64; N] {
        self.axes.as_ref().map_or(half_size, |axes| math::each(|axis| math::dot(axes[axis].map(f64::abs), half_size)))
    }

    /// The least and the greatest corner of the outer box that holds some inner cells.
    pub fn outer_box(&self, region: &Region<N>) -> [[f64; N]; 2] {
        let (center, half_size) = center_and_half_size(region);
        let reach = |axes: &[[f64; N]; N], part: usize| math::dot(math::each(|axis| axes[axis][part].abs()), half_size);
        let extent = self.axes.as_ref().map_or(half_size, |axes| math::each(|part| reach(axes, part)));
        [math::sub(self.outer(center), extent), math::add(self.outer(center), extent)]
    }

    /// The outer cells that some inner ones can reach into.
    pub fn outer_region(&self, region: &Region<N>) -> Region<N> {
        Region::around(self.outer_box(region))
    }

    #[inline]
    pub fn inner_region(&self, region: &Region<N>) -> Region<N> {
        let (center, half_size) = center_and_half_size(region);
        let (center, extent) = (self.inner(center), self.inner_extent(half_size));
        Region::around([math::sub(center, extent), math::add(center, extent)])
    }
}

#[inline]
fn center_and_half_size<const N: usize>(region: &Region<N>) -> ([f64; N], [f64; N]) {
    let half_size = math::each(|axis| (f64::from(region.max[axis]) - f64::from(region.min[axis])) / 2.0);
    (math::each(|axis| f64::from(region.min[axis]) + half_size[axis]), half_size)
}
