//! Where one grid stands in another, perhaps turned.

use super::Region;
use crate::base::rotation::{Matrix, Rotation};
use crate::base::vector::{IVector, Vector};

/// Takes the inner grid's `origin` to the outer grid's `position`. Both are in cell space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame<const N: usize> {
    origin: Vector<N>,
    position: Vector<N>,
    /// `None` if the inner grid is not turned, which spares most queries the products.
    rotation: Option<Matrix<N>>,
}

impl<const N: usize> Frame<N> {
    /// The two grids are the same.
    pub const IDENTITY: Self = Self::shifted(Vector::ZERO);

    #[inline]
    pub const fn shifted(offset: Vector<N>) -> Self {
        Self { origin: Vector::ZERO, position: offset, rotation: None }
    }

    pub fn turned(origin: Vector<N>, position: Vector<N>, rotation: Rotation) -> Self {
        Self { origin, position, rotation: (rotation != Rotation::IDENTITY).then(|| rotation.matrix()) }
    }

    /// Where the outer grid stands in the inner one.
    #[inline]
    pub fn inverse(&self) -> Self {
        Self { origin: self.position, position: self.origin, rotation: self.rotation.map(Matrix::transposed) }
    }

    /// Where a grid that stands in this frame's inner grid stands in its outer one.
    #[inline]
    pub fn after(&self, inner: &Self) -> Self {
        let rotation = match (self.rotation, inner.rotation) {
            (Some(outer), Some(inner)) => Some(outer * inner),
            (outer, inner) => outer.or(inner),
        };
        Self { origin: inner.origin, position: self.outer(inner.position), rotation }
    }

    #[inline]
    pub fn outer_vector(&self, vector: Vector<N>) -> Vector<N> {
        self.rotation.map_or(vector, |rotation| rotation * vector)
    }

    #[inline]
    pub fn inner_vector(&self, vector: Vector<N>) -> Vector<N> {
        self.rotation.map_or(vector, |rotation| rotation.transposed() * vector)
    }

    #[inline]
    pub fn outer(&self, point: Vector<N>) -> Vector<N> {
        self.outer_vector(point - self.origin) + self.position
    }

    #[inline]
    pub fn inner(&self, point: Vector<N>) -> Vector<N> {
        self.inner_vector(point - self.position) + self.origin
    }

    /// The outer cell that holds the center of an inner one.
    #[inline]
    pub fn outer_cell(&self, cell: IVector<N>) -> IVector<N> {
        self.outer(cell.center()).floor()
    }

    #[inline]
    pub fn inner_cell(&self, cell: IVector<N>) -> IVector<N> {
        self.inner(cell.center()).floor()
    }

    /// Half the sides of the inner box that holds an outer one.
    #[inline]
    pub fn inner_extent(&self, half_size: Vector<N>) -> Vector<N> {
        self.rotation.map_or(half_size, |rotation| rotation.transposed().abs() * half_size)
    }

    /// The least and the greatest corner of the outer box that holds some inner cells.
    pub fn outer_box(&self, region: &Region<N>) -> [Vector<N>; 2] {
        let (center, half_size) = center_and_half_size(region);
        let center = self.outer(center);
        let extent = self.rotation.map_or(half_size, |rotation| rotation.abs() * half_size);
        [center - extent, center + extent]
    }

    /// The outer cells that some inner ones can reach into.
    pub fn outer_region(&self, region: &Region<N>) -> Region<N> {
        Region::around(self.outer_box(region))
    }

    #[inline]
    pub fn inner_region(&self, region: &Region<N>) -> Region<N> {
        let (center, half_size) = center_and_half_size(region);
        let (center, extent) = (self.inner(center), self.inner_extent(half_size));
        Region::around([center - extent, center + extent])
    }
}

#[inline]
fn center_and_half_size<const N: usize>(region: &Region<N>) -> (Vector<N>, Vector<N>) {
    let (min, max) = (Vector(region.min).as_f64(), Vector(region.max).as_f64());
    let half_size = (max - min) / 2.0;
    (min + half_size, half_size)
}
