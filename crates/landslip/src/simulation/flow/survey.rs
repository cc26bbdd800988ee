//! Finds the still liquid in one chunk, with its top cells and the places that it could go to.

use std::sync::Arc;

use smallvec::SmallVec;

use super::tiles::Tiles;
use super::words::{self, Words, band};
use super::{Step, level};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Bits, ChunkPos, Components, Grid, Labelled, Layout, Plane, sides};
use crate::data::material::Phase;

/// The still cells of one liquid in one chunk.
pub(super) struct Pool<const N: usize> {
    pub liquid: u8,
    pub cells: Bits,
    components: Components<N>,
    /// For each component.
    pub shores: Vec<Shore<N>>,
}

/// Where one component of a pool ends.
#[derive(Clone, Default)]
pub(super) struct Shore<const N: usize> {
    /// The cells that have none of the liquid above them, from the lowest.
    pub tops: SmallVec<[IVector<N>; 2]>,
    /// Where the liquid could go, from the lowest.
    pub places: SmallVec<[IVector<N>; 4]>,
    /// Whether the component reaches a side of its chunk, and so may be only part of a body.
    pub borders: bool,
}

impl<const N: usize> Pool<N> {
    pub fn labelled(&self) -> Labelled<'_, N> {
        Labelled { cells: self.cells.band(), components: &self.components }
    }
}

impl<const N: usize> Shore<N> {
    pub fn is_uneven(&self) -> bool {
        self.tops.last().zip(self.places.first()).is_some_and(|(top, place)| top[Y] > place[Y])
    }
}

/// Reads the cells as a step's moves have left them.
#[derive(Clone, Copy)]
pub(super) struct Surveyor<'a, const N: usize, const W: usize> {
    pub grid: &'a Grid<N>,
    pub tiles: &'a Tiles<'a, N, W>,
    pub step: &'a Step<'a, N>,
}

impl<const N: usize, const W: usize> Surveyor<'_, N, W> {
    /// A pool for each liquid that has still cells in a chunk.
    pub fn pools_in(self, position: ChunkPos<N>) -> Vec<Arc<Pool<N>>> {
        let plane = self.grid.chunk(position).and_then(|chunk| chunk.plane(Phase::Liquid));
        let liquids = plane.map(Plane::materials).unwrap_or_default();
        liquids.iter().filter_map(|liquid| pool_of(self, position, liquid)).map(Arc::new).collect()
    }

    /// A chunk that is awake has its cells sorted in its tile already.
    #[inline(always)]
    fn cells_of(self, position: ChunkPos<N>, liquid: u8) -> Words<W> {
        match self.tiles.at(position) {
            Some(tile) => tile.cells_of(liquid, &self.tiles.legend),
            None => words::matching(self.grid, position, &self.step.flight.room, |byte| byte == liquid),
        }
    }

    #[inline(always)]
    fn open_to(self, position: ChunkPos<N>, liquid: u8) -> Words<W> {
        let Step { rules, flight, .. } = self.step;
        let legend = &self.tiles.legend;
        match self.tiles.at(position) {
            Some(tile) => {
                tile.open_to(legend.kinds.partition_point(|kind| rules.rank(kind.byte) < rules.rank(liquid)), legend)
            }
            None => words::matching(self.grid, position, &flight.room, |byte| rules.gives_way(byte, liquid)),
        }
    }

    /// Adds a chunk's cells of a liquid that have moved in this step.
    #[inline(always)]
    fn add_running(self, position: ChunkPos<N>, liquid: u8, out: &mut Words<W>) {
        let Some(tile) = self.tiles.at(position) else { return };
        let cells = tile.cells_of(liquid, &self.tiles.legend);
        words::add(out, |at| cells[at] & tile.moved[at]);
    }
}

/// `None` if the chunk has no still cell of the liquid.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn pool_of<const N: usize, const W: usize>(
    surveyor: Surveyor<N, W>,
    position: ChunkPos<N>,
    liquid: u8,
) -> Option<Pool<N>> {
    let all = surveyor.cells_of(position, liquid);
    let moved = surveyor.tiles.at(position).map_or(&[0; W], |tile| &*tile.moved);
    let still: Words<W> = words::each(|at| all[at] & !moved[at]);
    if !words::any::<W>(|at| still[at]) {
        return None;
    }
    let components = Components::of(band(&still));
    let labelled = Labelled { cells: band(&still), components: &components };
    let survey = PoolSurvey { surveyor, position, liquid, all: &all, still: &still, labelled };
    let mut shores = vec![Shore::default(); components.list().len()];
    survey.find_borders(&mut shores);
    survey.find_tops(&mut shores);
    survey.find_places(&mut shores);
    Some(Pool { liquid, cells: band(&still).trimmed().to_bits(), components, shores })
}

/// A pool whose shores are being found.
struct PoolSurvey<'a, const N: usize, const W: usize> {
    surveyor: Surveyor<'a, N, W>,
    position: ChunkPos<N>,
    liquid: u8,
    /// The chunk's cells of the liquid, whether or not they have moved.
    all: &'a Words<W>,
    still: &'a Words<W>,
    labelled: Labelled<'a, N>,
}

impl<const N: usize, const W: usize> PoolSurvey<'_, N, W> {
    #[inline(always)]
    fn find_borders(&self, shores: &mut [Shore<N>]) {
        let inner: Words<W> = words::within(self.position, &self.position.region().grown(-1));
        let outermost: Words<W> = words::each(|at| !inner[at]);
        self.labelled.each_within(band(&outermost), |component| shores[usize::from(component)].borders = true);
    }

    #[inline(always)]
    fn find_tops(&self, shores: &mut [Shore<N>]) {
        let above = self.surveyor.cells_of(self.position.step(Y, 1), self.liquid);
        let covered = words::beside::<N, W>(self.all, &above, Y, 1);
        let tops: Words<W> = words::each(|at| self.still[at] & !covered[at]);
        for index in band(&tops).indices() {
            shores[usize::from(self.labelled.at(index))].tops.push(self.position.cell(index));
        }
    }

    #[inline(always)]
    fn find_places(&self, shores: &mut [Shore<N>]) {
        let Self { surveyor: Surveyor { grid, step, .. }, position, liquid, all, still, .. } = *self;
        let open = self.surveyor.open_to(position, liquid);
        // What runs down the face of a body must not stop the body from spreading at its foot.
        let open_or_running: Words<W> = words::each(|at| open[at] | (all[at] & !still[at]));
        let is_same = |cell| {
            if ChunkPos::of_cell(cell) == position {
                band(all).contains(Layout::index(cell))
            } else {
                grid.packed(cell).byte == liquid
            }
        };
        let is_open = |cell| {
            if ChunkPos::of_cell(cell) == position {
                band(&open).contains(Layout::index(cell))
            } else {
                step.flight.has_room(grid, cell) && step.rules.gives_way(grid.packed(cell).byte, liquid)
            }
        };
        for (axis, toward) in sides::<N>().filter(|&side| side != (Y, -1)) {
            let way = Vector::along(axis, toward);
            let facing = self.facing(if axis == Y { &open } else { &open_or_running }, axis, toward);
            for index in band(&facing).trimmed().indices() {
                let cell = position.cell(index);
                let mut place = |place| shores[usize::from(self.labelled.at(index))].places.push(place);
                if axis == Y {
                    place(cell + way);
                } else {
                    level::run_out(cell, way, &grid.region(), is_open, is_same, place);
                }
            }
        }
        for shore in shores {
            shore.places.sort_unstable_by_key(|cell| cell[Y]);
        }
    }

    /// The still cells that have a way out on one side. `exits` are the ways out in the pool's own chunk.
    #[inline(always)]
    fn facing(&self, exits: &Words<W>, axis: usize, toward: i32) -> Words<W> {
        let next = self.position.step(axis, toward);
        let mut exits_beyond = [0; W];
        if band(self.still).meets_box(&self.position.clip(&next.region().grown(1))) {
            exits_beyond = self.surveyor.open_to(next, self.liquid);
            if axis != Y {
                self.surveyor.add_running(next, self.liquid, &mut exits_beyond);
            }
        }
        let mut facing = words::beside::<N, W>(exits, &exits_beyond, axis, toward);
        for at in 0..W {
            facing[at] &= self.still[at];
        }
        facing
    }
}
