//! The surface of a grid's cells, as contacts need it.
//!
//! Two grids touch where a [feature](Feature) of one, which is a ball in a corner or an edge cell, meets a
//! [facet](Facet) of the other. Both are worked out a tile at a time, and only when they are first asked for.

mod facet;
mod features;
mod halo;
mod patch;
mod sieve;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub(crate) use facet::Facet;
use features::Features;
pub(crate) use features::{FEATURE_RADIUS, Feature};
use halo::Halo;
use patch::{APRON, Patch, SIGHT};
pub(crate) use sieve::Passage;

use crate::base::random::Random;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Grid, Region, Window};
use crate::data::material::MaterialFilter;

/// A tile's side is two to this power. With its apron, a tile's row fits in a word.
const TILE_SHIFT: i32 = 5;

type LazyPatch<const N: usize> = OnceLock<Option<Features<N>>>;

/// What has been worked out of one grid's surface. It has no effect on any answer.
#[derive(Debug)]
pub(crate) struct Skin<const N: usize>(Patches<N>);

#[derive(Debug)]
enum Patches<const N: usize> {
    /// That of a small grid.
    Whole(LazyPatch<N>),
    Tiled(FxHashMap<IVector<N>, LazyPatch<N>>),
}

impl<const N: usize> Default for Skin<N> {
    /// A tiled skin that covers nothing.
    fn default() -> Self {
        Self(Patches::Tiled(FxHashMap::default()))
    }
}

impl<const N: usize> Skin<N> {
    /// The skin of a grid that does not change, whose cells are all in `boxes`.
    pub fn of(grid: &Grid<N>, boxes: impl Iterator<Item = Region<N>>) -> Self {
        if grid.region().size().iter().all(|&side| side + 4 * SIGHT <= Window::<N>::MAX_WIDTH) {
            return Self(Patches::Whole(OnceLock::new()));
        }
        let tiles = boxes.flat_map(|region| tiles(&region.grown(SIGHT)));
        Self(Patches::Tiled(tiles.map(|tile| (tile, OnceLock::new())).collect()))
    }

    /// Makes a tiled skin answer for a region too.
    pub fn cover(&mut self, region: &Region<N>, mut on_new_tile: impl FnMut(Region<N>)) {
        let Patches::Tiled(patches) = &mut self.0 else { return };
        for tile in tiles(region) {
            patches.entry(tile).or_insert_with(|| {
                on_new_tile(tile_cells(tile).grown(APRON));
                OnceLock::new()
            });
        }
    }

    /// Has all that depends on the cells of a region worked out again.
    pub fn outdate(&mut self, changed: &Region<N>) {
        let Patches::Tiled(patches) = &mut self.0 else { return };
        for tile in tiles(&changed.grown(APRON)) {
            patches.get_mut(&tile).map(OnceLock::take);
        }
    }
}

#[inline]
fn tiles<const N: usize>(region: &Region<N>) -> impl Iterator<Item = IVector<N>> + use<N> {
    if region.is_empty() { Region::EMPTY } else { region.in_boxes_of(1 << TILE_SHIFT) }.iter()
}

fn tile_cells<const N: usize>(tile: IVector<N>) -> Region<N> {
    Region::of_size([1 << TILE_SHIFT; N]).shifted(tile * (1 << TILE_SHIFT))
}

/// A grid with its skin.
#[derive(Clone, Copy)]
pub(crate) struct Surface<'a, const N: usize> {
    pub grid: &'a Grid<N>,
    pub skin: &'a Skin<N>,
    /// The cells that count.
    pub filter: &'a MaterialFilter,
    /// The part of it that may be asked about, which a tiled skin has to cover.
    pub within: Region<N>,
    /// Whether steps of one cell are taken for a slope.
    pub is_smooth: bool,
}

impl<'a, const N: usize> Surface<'a, N> {
    /// The cells near enough to those of a region to see their faces.
    pub fn around(cells: &Region<N>) -> Region<N> {
        cells.grown(SIGHT)
    }

    /// Calls `visit` with the features in a region, in an order that depends only on the cells.
    #[inline]
    pub fn each_feature(&self, region: &Region<N>, visit: impl FnMut(Feature<N>)) {
        self.each_sieved(region, (Vector::ZERO, f64::INFINITY), None, visit);
    }

    /// The same, but it may leave out those that touch no facet of `other` in their passage, and those whose centers are
    /// not in a ball, given by its center and radius.
    #[inline(always)]
    pub fn each_feature_toward(
        &self,
        other: &Surface<N>,
        region: &Region<N>,
        ball: (Vector<N>, f64),
        passage: &Passage<N>,
        visit: impl FnMut(Feature<N>),
    ) {
        let passed = || passage.frame.outer_region(&region.intersection(&self.within)).grown(passage.strides + 1);
        self.each_sieved(region, ball, other.halo_around(passed).map(|halo| (passage, halo)), visit);
    }

    #[inline(always)]
    fn each_sieved(
        &self,
        region: &Region<N>,
        ball: (Vector<N>, f64),
        toward: Option<(&Passage<N>, &Halo<N>)>,
        mut visit: impl FnMut(Feature<N>),
    ) {
        let region = region.intersection(&self.within);
        if region.is_empty() {
            return;
        }
        let is_whole = matches!(self.skin.0, Patches::Whole(_));
        for tile in tiles(&if is_whole { Region::of_cell([0; N]) } else { region }) {
            if let Some(features) = self.tile(tile) {
                features.each(&region, ball, toward, self.is_smooth, &mut visit);
            }
        }
    }

    /// How far its cells reach along a unit vector, from the grid's origin, if that is quick to tell.
    #[inline]
    pub fn extent(&self, direction: Vector<N>) -> Option<f64> {
        let Patches::Whole(_) = self.skin.0 else { return None };
        self.tile(IVector::ZERO)?.extent(direction)
    }

    /// A hash of the cells that its answers depend on. It is `None` if there is no cell near.
    pub fn digest(&self) -> Option<u64> {
        let patches = tiles(&self.within).filter_map(|tile| Some((tile.0, self.tile(tile)?.patch.digest)));
        let mut patches = patches.peekable();
        patches.peek().is_some().then(|| Random::sum(patches))
    }

    pub fn feeler(&self) -> Feeler<'_, 'a, N> {
        Feeler { surface: self, core: Region::EMPTY, patch: None }
    }

    /// A halo that answers for all of a region, if one does.
    #[inline]
    fn halo_around(&self, region: impl FnOnce() -> Region<N>) -> Option<&'a Halo<N>> {
        if let Patches::Whole(_) = self.skin.0 {
            return self.tile(IVector::ZERO).map(|whole| whole.halo.get_or_init(|| Halo::of_whole(&whole.patch)));
        }
        let region = region().intersection(&self.within);
        let tile = IVector::from_fn(|axis| region.min[axis].midpoint(region.max[axis]) >> TILE_SHIFT);
        if region.is_empty() || !tile_cells(tile).grown(APRON - SIGHT).encloses(&region) {
            return None;
        }
        self.tile(tile).map(|tile| tile.halo.get_or_init(|| Halo::of_tile(&tile.patch)))
    }

    #[inline]
    fn tile(&self, tile: IVector<N>) -> Option<&'a Features<N>> {
        let features_of = |core| Patch::of(self.grid, self.filter, core).map(Features::of);
        match &self.skin.0 {
            Patches::Whole(lazy) => lazy.get_or_init(|| features_of(Self::around(&self.grid.region()))).as_ref(),
            Patches::Tiled(patches) => patches.get(&tile)?.get_or_init(|| features_of(tile_cells(tile))).as_ref(),
        }
    }
}

/// Finds the facets near one point after another, and remembers the last tile.
pub(crate) struct Feeler<'s, 'a, const N: usize> {
    surface: &'s Surface<'a, N>,
    core: Region<N>,
    patch: Option<&'a Patch<N>>,
}

impl<const N: usize> Feeler<'_, '_, N> {
    /// Calls `visit` with each facet whose normal `suits`, and whose face is in sight of a point and less than
    /// `highest` under it. A point in a cell gets the nearest way out. It returns false if there
    /// is none, as the point is buried.
    #[inline(always)]
    pub fn facets(
        &mut self,
        point: Vector<N>,
        highest: f64,
        suits: impl Fn(Vector<N>) -> bool,
        visit: impl FnMut(Facet<N>),
    ) -> bool {
        let cell = point.floor();
        if !self.surface.within.contains(cell) {
            return true;
        }
        if !self.core.contains(cell) {
            let tile = cell.map(|part| part >> TILE_SHIFT);
            self.core =
                if let Patches::Whole(_) = self.surface.skin.0 { self.surface.within } else { tile_cells(tile) };
            self.patch = self.surface.tile(tile).map(|features| &features.patch);
        }
        self.patch.is_none_or(|patch| patch.facets(point, highest, self.surface.is_smooth, suits, visit))
    }
}
