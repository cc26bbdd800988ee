//! Chunks that load or unload without waking flow. Most of a world is sea and beach, which would otherwise be judged afresh
//! at every step of every viewer.

use rustc_hash::FxHashSet;

use super::Step;
use crate::base::threads;
use crate::base::vector::{Y, horizontal_axes};
use crate::data::grid::{Band, Chunk, ChunkPos, Grid, Layout, Raster, Region};
use crate::data::material::{ByteSet, Phase};
use crate::simulation::momentum::Momentum;

/// Fewer words than this are read sooner than another thread wakes.
const LEAST_SHARED_WORDS: usize = 8192;

/// Those of some chunks that have just come or gone, by which nothing can have been set moving.
pub(super) fn harmless<const N: usize>(
    streamed: impl Iterator<Item = ChunkPos<N>>,
    grid: &Grid<N>,
    momentum: &Momentum<N>,
    step: &Step<N>,
) -> FxHashSet<ChunkPos<N>> {
    // A lake becomes sea when its surface comes to touch what is not loaded, and may then move anywhere.
    let may_make_sea = |chunk: &ChunkPos<N>| {
        let Region { min, max } = chunk.region();
        !grid.is_loaded(*chunk) && step.sea.is_some_and(|sea| sea.may_be_within(min[Y] + 1..max[Y] + 1))
    };
    let mut streamed: FxHashSet<_> = streamed.filter(|chunk| !may_make_sea(chunk)).collect();
    let near: FxHashSet<_> = streamed.iter().flat_map(|&chunk| around(chunk)).collect();
    let shared = near.len() * Layout::<N>::WORDS > LEAST_SHARED_WORDS && threads::are_several();
    let moving = threads::map(shared, near.into_iter(), |chunk| {
        let is_still =
            momentum.get(chunk).is_none() && grid.imprint(chunk).words.is_empty() && is_still(chunk, grid, step);
        (!is_still).then_some(chunk)
    });
    for chunk in moving.into_iter().flatten().flat_map(around) {
        streamed.remove(&chunk);
    }
    streamed
}

fn around<const N: usize>(chunk: ChunkPos<N>) -> impl Iterator<Item = ChunkPos<N>> {
    Region::of_cell(chunk.0).grown(1).cells().map(ChunkPos)
}

/// Whether all that could flow in a chunk is one powder that lies firm, and open water that is full to the sea's level.
fn is_still<const N: usize>(position: ChunkPos<N>, grid: &Grid<N>, step: &Step<N>) -> bool {
    let Some(chunk) = grid.chunk(position).filter(|chunk| step.rules.is_lively(chunk)) else { return true };
    let near = || around(position).filter_map(|near| grid.chunk(near));
    let present = near().map(Chunk::materials).fold(ByteSet::from_iter([0]), ByteSet::union);
    let Some(sea) = step.sea.filter(|_| step.rules.starters_among(present) == ByteSet::EMPTY) else { return false };
    let mut others = present
        .iter()
        .filter(|&byte| byte != sea.liquid && step.rules.phase(byte).is_some_and(|it| it != Phase::Solid));
    let sinks = |byte| step.rules.phase(byte) == Some(Phase::Powder) && !step.rules.floats_on(byte, sea.liquid);
    if !others.next().is_none_or(sinks) || others.next().is_some() {
        return false;
    }

    let flowing = chunk.planes().iter().filter(|plane| plane.phase != Phase::Solid);
    let region =
        flowing.fold(Region::EMPTY, |all, plane| all.union(&plane.band().bounds())).shifted(position.origin()).grown(1);
    let [mut firm, mut water, mut own_grains, mut own_water] = [(); 4].map(|()| Raster::new(region));
    for near in region.chunks() {
        if !grid.is_loaded(near) {
            firm.add(near, Band::full::<N>());
        }
        for plane in grid.planes(near) {
            if plane.phase == Phase::Liquid { &mut water } else { &mut firm }.add(near, plane.band());
        }
    }
    for (phase, own) in [(Phase::Powder, &mut own_grains), (Phase::Liquid, &mut own_water)] {
        own.add(position, chunk.plane(phase).map_or(Band::default(), |plane| plane.band()));
    }
    let within = |cells: Region<N>| {
        let mut raster = firm.blank();
        raster.add_box(&cells);
        raster
    };
    let (open, below_level) = (within(region).without(&firm), within(sea.below_level()));
    let air = open.clone().without(&water);
    let over_an_opening = open.stepped(Y, 1);
    let mut unsafe_for_grains = over_an_opening.clone();
    // Water may have only water above it, or the air at the sea's level.
    let may_cover = water.or(&air.clone().without(&below_level));
    let mut unsafe_for_water =
        within(region).without(&may_cover.stepped(Y, -1).and(&below_level)).or(&air.stepped(Y, 1));
    let drops = open.and(&over_an_opening);
    for (axis, toward) in horizontal_axes::<N>().flat_map(|axis| [(axis, -1), (axis, 1)]) {
        unsafe_for_grains = unsafe_for_grains.or(&drops.stepped(axis, toward));
        unsafe_for_water = unsafe_for_water.or(&air.stepped(axis, toward));
    }
    own_grains.and(&unsafe_for_grains).is_empty() && own_water.and(&unsafe_for_water).is_empty()
}
