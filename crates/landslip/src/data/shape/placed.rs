//! A shape that has been checked and put in cell space, ready to turn into row masks.

use rustc_hash::FxHashMap;

use super::capsule::Capsule;
use super::polygon::PlacedPolygon;
use super::{Form, Shape};
use crate::base::error::{self, Result};
use crate::base::math::{self, TOLERANCE};
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Bits, ChunkPos, Grid, Layout, Region, Space, kernels};

pub(crate) struct Placed<const N: usize> {
    /// A box that holds every covered cell, and no cell outside the clip.
    pub region: Region<N>,
    form: PlacedForm<N>,
}

enum PlacedForm<const N: usize> {
    Ball { center: Vector<N>, radius: f64 },
    Cuboid,
    Capsule(Capsule<N>),
    Polygon(PlacedPolygon),
    Cells(Box<Grid<N>>),
}

impl<const N: usize> Shape<N> {
    /// A box around the cells that the shape covers. No cell is looked at.
    pub(crate) fn extent(&self, space: &Space<N>) -> Result<Region<N>> {
        match &self.0 {
            Form::Stamp { stamp, at, centered } => {
                Ok(stamp.extent(space.point("a stamp's position", *at)?, *centered)?.0)
            }
            _ => Ok(self.place(space, &Region::ALL)?.region),
        }
    }

    #[inline]
    pub(crate) fn place(&self, space: &Space<N>, clip: &Region<N>) -> Result<Placed<N>> {
        let (region, form) = match &self.0 {
            Form::Ball { center, radius } => {
                let center = space.point("a ball's center", *center)?;
                return Ok(Placed::ball(center, space.length("a ball's radius", *radius)?, clip));
            }
            Form::Cuboid { min, max } => {
                let corners = (space.point("a box's min", *min)?, space.point("a box's max", *max)?);
                for axis in 0..N {
                    error::require(min[axis] <= max[axis], "a box's max", max[axis], "no less than its min")?;
                }
                (region_of_centers(corners.0, corners.1, 0.0), PlacedForm::Cuboid)
            }
            Form::Capsule { from, to, radius } => {
                let (from, to) = (space.point("a capsule's start", *from)?, space.point("a capsule's end", *to)?);
                let radius = space.length("a capsule's radius", *radius)?;
                let min = Vector::from_fn(|axis| from[axis].min(to[axis]));
                let max = Vector::from_fn(|axis| from[axis].max(to[axis]));
                (region_of_centers(min, max, radius), PlacedForm::Capsule(Capsule::new(from, to, radius)))
            }
            Form::Polygon { points, axis, extent } => {
                let (polygon, [min, max]) = PlacedPolygon::new(points, *axis, *extent, space)?;
                (region_of_centers(min, max, 0.0), PlacedForm::Polygon(polygon))
            }
            Form::Stamp { stamp, at, centered } => {
                let cells = stamp.resample(space.point("a stamp's position", *at)?, *centered, clip)?;
                (cells.reach(), PlacedForm::Cells(Box::new(cells)))
            }
        };
        Ok(Placed { region: region.intersection(clip), form })
    }
}

/// The cells whose centers are within `margin` of a box along every axis.
#[inline]
pub(super) fn region_of_centers<const N: usize>(min: Vector<N>, max: Vector<N>, margin: f64) -> Region<N> {
    Region {
        min: math::each(|axis| math::ceil(min[axis] - margin - 0.5 - TOLERANCE)),
        max: math::each(|axis| math::floor(max[axis] + margin + 0.5 + TOLERANCE)),
    }
}

impl<const N: usize> Placed<N> {
    #[inline]
    pub fn ball(center: Vector<N>, radius: f64, clip: &Region<N>) -> Self {
        let form = PlacedForm::Ball { center, radius: radius + TOLERANCE };
        Self { region: region_of_centers(center, center, radius).intersection(clip), form }
    }

    pub fn of_region(region: Region<N>) -> Self {
        Self { region, form: PlacedForm::Cuboid }
    }

    pub fn of_cells(cells: Grid<N>) -> Self {
        Self { region: cells.reach(), form: PlacedForm::Cells(Box::new(cells)) }
    }

    /// A stamp's cells, at the coordinates where they land.
    pub fn stamp(&self) -> Option<&Grid<N>> {
        match &self.form {
            PlacedForm::Cells(cells) => Some(cells),
            _ => None,
        }
    }

    /// The chunks in which the shape covers a cell.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos<N>> {
        let mut mask = Bits::default();
        self.region.chunks().filter(move |&chunk| {
            self.mask(chunk, &mut mask);
            !mask.band().is_empty()
        })
    }

    /// A test of whether the shape covers a cell, which remembers the mask of each chunk.
    pub fn cell_test(&self) -> impl FnMut(IVector<N>) -> bool {
        let mut masks = FxHashMap::<_, Bits>::default();
        move |cell| {
            let mask = masks.entry(ChunkPos::of_cell(cell)).or_insert_with_key(|&chunk| {
                let mut mask = Bits::default();
                self.mask(chunk, &mut mask);
                mask
            });
            mask.band().contains(Layout::index(cell))
        }
    }

    pub fn meets(&self, other: &Self) -> bool {
        let (mut own, mut others) = (Bits::default(), Bits::default());
        self.region.intersection(&other.region).chunks().any(|chunk| {
            self.mask(chunk, &mut own);
            other.mask(chunk, &mut others);
            own.band().meets(others.band())
        })
    }

    pub fn cell_count(&self) -> u64 {
        let mut mask = Bits::default();
        let counts = self.region.chunks().map(|chunk| {
            self.mask(chunk, &mut mask);
            u64::from(mask.band().count())
        });
        counts.sum()
    }

    /// Sets `out` to the cells of one chunk that the shape covers.
    #[inline]
    pub fn mask(&self, chunk: ChunkPos<N>, out: &mut Bits) {
        let local = chunk.clip(&self.region);
        if local.is_empty() {
            out.clear();
            return;
        }
        let origin = chunk.origin().as_f64();
        match &self.form {
            PlacedForm::Ball { center, radius } => ball(*center - origin, *radius, &local, out),
            PlacedForm::Cuboid => out.set_box(&local),
            PlacedForm::Capsule(capsule) => by_rows(origin, &local, out, |start| capsule.row(start)),
            PlacedForm::Polygon(polygon) => by_rows(origin, &local, out, polygon.rows(&chunk.region())),
            PlacedForm::Cells(cells) => *out = cells.chunk(chunk).map(|chunk| chunk.filled()).unwrap_or_default(),
        }
    }
}

#[inline]
fn ball<const N: usize>(center: Vector<N>, radius: f64, local: &Region<N>, out: &mut Bits) {
    let clip = kernels::span(local.min[X], local.max[X]);
    let first = Vector(local.min).center() - center;
    let words = out.reset(Layout::words_of(local));
    if N == 2 {
        kernels::disc(words, center[X], first[Y], radius * radius, clip);
        return;
    }
    // Each layer of a sphere is a disc. Rows are worked out in pairs, as the words hold them.
    let pairs = local.min[N - 1] as usize / 2..(local.max[N - 1] as usize).div_ceil(2);
    let mut rows = [0; Layout::<3>::DEPTH];
    for (y, layer) in words.chunks_exact_mut(Layout::<N>::LAYER_WORDS).enumerate() {
        let height = first[Y] + y as f64;
        let wanted = &mut rows[local.min[N - 1] as usize..local.max[N - 1] as usize];
        kernels::disc(wanted, center[X], first[N - 1], radius * radius - height * height, clip);
        for (word, [near, far]) in layer[pairs.clone()].iter_mut().zip(&rows.as_chunks().0[pairs.clone()]) {
            *word = near | far << 32;
        }
    }
}

/// Asks `row` for the covered cells of each row, given the point where its center line starts.
fn by_rows<const N: usize>(
    origin: Vector<N>,
    local: &Region<N>,
    out: &mut Bits,
    mut row: impl FnMut(Vector<N>) -> u64,
) {
    let clip = kernels::span(local.min[X], local.max[X]);
    out.reset(Layout::words_of(local));
    for cell in local.rows() {
        let start = (origin + cell.center()).with(X, origin[X]);
        out.add_row::<N>(Layout::row(cell), row(start) & clip);
    }
}
