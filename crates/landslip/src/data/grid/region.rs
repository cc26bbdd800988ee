//! Boxes of cells.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::ChunkPos;
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};

/// A box of cells, from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Region<const N: usize> {
    /// The first cell.
    #[serde(with = "BigArray")]
    pub min: [i32; N],
    /// One past the last cell on every axis.
    #[serde(with = "BigArray")]
    pub max: [i32; N],
}

impl<const N: usize> Region<N> {
    pub(crate) const EMPTY: Self = Self { min: [0; N], max: [0; N] };

    /// Every valid cell.
    pub(crate) const ALL: Self = Self { min: [-limits::COORDINATE; N], max: [limits::COORDINATE; N] };

    /// The cells from `min` up to but not including `max`.
    pub fn new(min: impl Into<[i32; N]>, max: impl Into<[i32; N]>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The cells from zero up to `size`.
    pub fn of_size(size: impl Into<[i32; N]>) -> Self {
        Self::new([0; N], size)
    }

    /// One cell.
    pub fn of_cell(cell: impl Into<[i32; N]>) -> Self {
        let min = cell.into();
        Self { min, max: min.map(|part| part.saturating_add(1)) }
    }

    /// The number of cells along each axis.
    #[inline]
    pub fn size(&self) -> [i32; N] {
        math::each(|axis| self.max[axis].saturating_sub(self.min[axis]).max(0))
    }

    /// The number of cells, or `u64::MAX` if there are more.
    #[inline]
    pub fn cell_count(&self) -> u64 {
        let side = |axis: usize| (i64::from(self.max[axis]) - i64::from(self.min[axis])).max(0) as u64;
        (0..N).map(side).fold(1, u64::saturating_mul)
    }

    /// Whether it has no cells.
    #[inline]
    pub fn is_empty(&self) -> bool {
        (0..N).any(|axis| self.min[axis] >= self.max[axis])
    }

    /// Whether `cell` is one of its cells.
    #[inline]
    pub fn contains(&self, cell: impl Into<[i32; N]>) -> bool {
        let cell = cell.into();
        (0..N).all(|axis| self.min[axis] <= cell[axis] && cell[axis] < self.max[axis])
    }

    /// The cells that are in both.
    #[inline]
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            min: math::each(|axis| self.min[axis].max(other.min[axis])),
            max: math::each(|axis| self.max[axis].min(other.max[axis])),
        }
    }

    /// The smallest region that holds both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        if self.is_empty() {
            return *other;
        }
        if other.is_empty() {
            return *self;
        }
        Self {
            min: math::each(|axis| self.min[axis].min(other.min[axis])),
            max: math::each(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    /// The region with `margin` more cells on every side.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: i32) -> Self {
        Self {
            min: math::each(|axis| self.min[axis].saturating_sub(margin)),
            max: math::each(|axis| self.max[axis].saturating_add(margin)),
        }
    }

    /// The layer of this thickness that lies against one side of the region.
    #[inline]
    pub(crate) fn beside(&self, axis: usize, way: i32, thickness: i32) -> Self {
        let mut layer = *self;
        (layer.min[axis], layer.max[axis]) = if way > 0 {
            (self.max[axis], self.max[axis].saturating_add(thickness))
        } else {
            (self.min[axis].saturating_sub(thickness), self.min[axis])
        };
        layer
    }

    /// Every cell: x runs fastest, then z, then y. Bulk reads and writes use this order.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = [i32; N]> + use<N> {
        self.iter().map(Into::into)
    }

    /// [`Self::cells`], as vectors.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = IVector<N>> + use<N> {
        let region = *self;
        let mut next = (!region.is_empty()).then_some(Vector(region.min));
        std::iter::from_fn(move || {
            let cell = next?;
            next = region.after(cell);
            Some(cell)
        })
    }

    /// Every chunk that holds one of its cells, in the same order.
    #[inline]
    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos<N>> + use<N> {
        self.in_chunks().iter().map(|position| ChunkPos(position.0))
    }

    /// The cells that a box of cell space reaches into, given its least and its greatest corner.
    #[inline]
    pub(crate) fn around([min, max]: [Vector<N>; 2]) -> Self {
        Self::new(min.floor(), max.map(math::ceil))
    }

    /// The next cell in the order of [`Self::cells`].
    #[inline]
    fn after(&self, mut cell: IVector<N>) -> Option<IVector<N>> {
        for turn in 0..N {
            let axis = (N - turn) % N;
            cell[axis] += 1;
            if cell[axis] < self.max[axis] {
                return Some(cell);
            }
            cell[axis] = self.min[axis];
        }
        None
    }

    /// The first cell of every row.
    #[inline]
    pub(crate) fn rows(&self) -> impl Iterator<Item = IVector<N>> + use<N> {
        let mut firsts = *self;
        firsts.max[X] = self.max[X].min(self.min[X].saturating_add(1));
        firsts.iter()
    }

    /// The number of `cell`'s row in the order of [`Self::rows`].
    #[inline]
    pub(crate) fn row_number(&self, cell: IVector<N>) -> usize {
        let from_min = |axis: usize| (cell[axis] - self.min[axis]) as usize;
        if N == 2 { from_min(Y) } else { from_min(Y) * self.depth() + from_min(N - 1) }
    }

    /// The place of `cell` in the order of [`Self::cells`].
    #[inline]
    pub(crate) fn cell_number(&self, cell: IVector<N>) -> usize {
        self.row_number(cell) * (self.max[X] - self.min[X]) as usize + (cell[X] - self.min[X]) as usize
    }

    /// Rows in a horizontal layer.
    #[inline]
    pub(crate) fn depth(&self) -> usize {
        if N == 2 { 1 } else { (self.max[N - 1] - self.min[N - 1]) as usize }
    }

    /// The same box in units of chunks, rounded outward.
    #[inline]
    pub(crate) fn in_chunks(&self) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let last = ChunkPos::<N>::of_cell(Vector::from_fn(|axis| self.max[axis] - 1));
        Self { min: ChunkPos::of_cell(self.min).0, max: math::each(|axis| last.0[axis] + 1) }
    }

    /// [`Self::in_chunks`] for boxes of any size.
    pub(crate) fn in_boxes_of(&self, side: i32) -> Self {
        Self {
            min: self.min.map(|part| part.div_euclid(side)),
            max: self.max.map(|part| (part - 1).div_euclid(side) + 1),
        }
    }

    #[inline]
    pub(crate) fn shifted(&self, offset: IVector<N>) -> Self {
        Self {
            min: math::each(|axis| self.min[axis].saturating_add(offset[axis])),
            max: math::each(|axis| self.max[axis].saturating_add(offset[axis])),
        }
    }

    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        !self.intersection(other).is_empty()
    }

    #[inline]
    pub(crate) fn encloses(&self, other: &Self) -> bool {
        other.is_empty() || self.intersection(other) == *other
    }

    pub(crate) fn validate(&self) -> Result<()> {
        for axis in 0..N {
            let (min, max) = (self.min[axis], self.max[axis]);
            super::space::in_range("a region's min", min.into(), min.into())?;
            super::space::in_range("a region's max", max.into(), max.into())?;
            error::require(min <= max, "a region's max", max, "no less than its min")?;
        }
        Ok(())
    }

    /// Checks a region whose every cell a call is about to handle.
    pub(crate) fn validate_bulk(&self) -> Result<()> {
        self.validate()?;
        error::at_most("cells in one call", self.cell_count(), limits::BULK_CELLS)?;
        self.validate_edit()
    }

    #[inline]
    pub(crate) fn validate_edit(&self) -> Result<()> {
        error::at_most("chunks in one call", self.in_chunks().cell_count(), limits::EDIT_CHUNKS)
    }
}
