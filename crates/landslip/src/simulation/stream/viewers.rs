//! Who is looking, and which chunks that calls for.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{ChunkPos, Grid, Layout, Region, Space};

/// Names a viewer. The game chooses the number: a player's, or an entity's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ViewerId(pub u64);

/// A ball within which an infinite world is loaded, in world units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Viewer<const N: usize> {
    /// Where it is.
    #[serde(with = "BigArray")]
    pub center: [f64; N],
    /// How far it sees.
    pub radius: f64,
}

impl<const N: usize> Viewer<N> {
    /// A viewer. Its numbers are checked when it is set.
    pub fn new<T: Into<f64>>(center: impl Into<[T; N]>, radius: impl Into<f64>) -> Self {
        Self { center: math::point(center), radius: radius.into() }
    }
}

/// Every viewer of a terrain.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Viewers<const N: usize>(BTreeMap<ViewerId, Viewer<N>>);

impl<const N: usize> Viewers<N> {
    /// Checks viewers that were read. A new placement may have left one out of range, which the tick passes over.
    pub fn restore(self) -> Result<Self> {
        for viewer in self.0.values() {
            error::all_finite("a viewer's center", &viewer.center)?;
            error::not_negative("a viewer's radius", viewer.radius)?;
        }
        Ok(self)
    }

    /// Adds, moves or removes a viewer.
    pub fn set(&mut self, id: ViewerId, viewer: Option<Viewer<N>>, space: &Space<N>) -> Result<()> {
        if let Some(viewer) = viewer {
            Sight::of(&viewer, space)?;
            self.0.insert(id, viewer);
        } else {
            self.0.remove(&id);
        }
        Ok(())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ViewerId, Viewer<N>)> {
        self.0.iter().map(|(&id, &viewer)| (id, viewer))
    }

    pub fn sights(&self, space: &Space<N>) -> Vec<Sight<N>> {
        self.0.values().filter_map(|viewer| Sight::of(viewer, space).ok()).collect()
    }
}

/// A viewer in cells, rounded outward, so that most of its steps change nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sight<const N: usize> {
    eye: Region<N>,
    radius: i32,
}

impl<const N: usize> Sight<N> {
    /// A chunk stays until it is this much further, so that pacing over a border loads nothing twice.
    const LINGER: i32 = Layout::<N>::EDGE;

    pub fn of(viewer: &Viewer<N>, space: &Space<N>) -> Result<Self> {
        let step = Layout::<N>::EDGE / 4;
        let min = space.point("a viewer's center", Vector(viewer.center))?.map(|part| math::floor(part) & -step);
        let radius = math::ceil(space.length("a viewer's radius", viewer.radius)?);
        let sight = Self { eye: Region::new(min, min.map(|part| part + step)), radius };
        error::at_most("chunks around a viewer", sight.around().in_chunks().cell_count(), limits::VIEW_CHUNKS)?;
        Ok(sight)
    }

    /// Whether the viewer keeps a chunk loaded, given whether the chunk is loaded already.
    pub fn holds(&self, chunk: ChunkPos<N>, is_loaded: bool) -> bool {
        self.reaches(chunk, if is_loaded { Self::LINGER } else { 0 }).is_some()
    }

    fn around(&self) -> Region<N> {
        self.eye.grown(self.radius + 1)
    }

    /// A box of chunks that has all that it may keep loaded.
    pub fn chunks_around(&self) -> Region<N> {
        self.around().grown(Self::LINGER).in_chunks()
    }

    pub fn squared_distance(&self, chunk: ChunkPos<N>) -> u64 {
        let (cells, eye) = (chunk.region(), &self.eye);
        let gap = |from: i32, to: i32| (i64::from(to) - i64::from(from)).max(0) as u64;
        let gaps = (0..N).map(|axis| gap(eye.max[axis], cells.min[axis]) + gap(cells.max[axis], eye.min[axis]));
        gaps.map(|gap| gap * gap).sum()
    }

    /// The square of the distance to a chunk, if that is within the radius and a margin.
    fn reaches(&self, chunk: ChunkPos<N>, margin: i32) -> Option<u64> {
        Some(self.squared_distance(chunk)).filter(|&squared| squared <= ((self.radius + margin) as u64).pow(2))
    }
}

/// What is left to do for some viewers, last first. It can always be worked out again.
#[derive(Clone, Default)]
pub(crate) struct Plan<const N: usize> {
    sights: Vec<Sight<N>>,
    /// Each chunk after the square of its distance from the nearest viewer.
    pub loads: Vec<(u64, ChunkPos<N>)>,
    pub unloads: Vec<ChunkPos<N>>,
}

impl<const N: usize> Plan<N> {
    /// A plan for no viewer.
    pub fn new(loaded: impl Iterator<Item = ChunkPos<N>>) -> Self {
        let mut unloads: Vec<_> = loaded.collect();
        unloads.sort_unstable();
        Self { sights: Vec::new(), loads: Vec::new(), unloads }
    }

    /// Plans again around the viewers that have come, gone or moved. The rest of the world is not looked at.
    pub fn follow(&mut self, sights: Vec<Sight<N>>, grid: &Grid<N>) {
        if sights == self.sights {
            return;
        }
        let gone = self.sights.iter().filter(|sight| !sights.contains(sight));
        let changed = gone.chain(sights.iter().filter(|sight| !self.sights.contains(sight)));
        let mut judged = FxHashSet::default();
        let (mut loads, mut unloads) = (Vec::new(), Vec::new());
        for chunks in changed.map(|sight| sight.chunks_around().intersection(&grid.region().in_chunks())) {
            let near: Vec<_> = sights.iter().filter(|sight| sight.chunks_around().meets(&chunks)).collect();
            for chunk in chunks.cells().map(ChunkPos).filter(|&chunk| judged.insert(chunk)) {
                if !grid.is_loaded(chunk) {
                    loads.extend(near.iter().filter_map(|sight| Some((sight.reaches(chunk, 0)?, chunk))).min());
                } else if near.iter().all(|sight| !sight.holds(chunk, true)) {
                    unloads.push(chunk);
                }
            }
        }
        self.loads.retain(|(_, chunk)| !judged.contains(chunk));
        self.loads.append(&mut loads);
        self.loads.sort_by_key(|&load| std::cmp::Reverse(load));
        self.unloads.retain(|chunk| !judged.contains(chunk));
        self.unloads.append(&mut unloads);
        self.unloads.sort();
        self.sights = sights;
    }
}
