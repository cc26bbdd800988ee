//! Which grains get no collider, because they could not bear a body.

use crate::base::vector::{IVector, Y};
use crate::data::grid::{Grid, Packed, Raster, Region};
use crate::data::material::{MaterialFilter, Phase};
use crate::terrain::Terrain;

/// A column of this many grains bears, whatever is under it.
const DEEP: i32 = 12;

/// The cells around a region without the grains in it that fall, float or ride on a piece that is awake, if it has any
/// such of some materials. As colliders they would stop a body in the air, or pin the piece that carries them.
pub(super) fn without_loose_grains<const N: usize>(
    terrain: &Terrain<N>,
    region: &Region<N>,
    materials: &MaterialFilter,
) -> Option<Grid<N>> {
    let (grid, state) = (terrain.grid(), terrain.state());
    if grid.chunks_in(region).iter().all(|(_, chunk)| chunk.plane(Phase::Powder).is_none()) {
        return None;
    }
    let mut deeper = *region;
    deeper.min[Y] -= DEEP;
    let [mut powder, mut falling, mut open] = [(); 3].map(|()| Raster::new(deeper));
    open.add_box(&deeper.intersection(&state.flight().room));
    let mut solid = open.blank();
    for (position, chunk) in grid.chunks_in(&deeper) {
        solid.add(position, chunk.solid());
        if let Some(plane) = chunk.plane(Phase::Powder) {
            powder.add(position, plane.band());
            falling.add(position, state.momentum.falling_cells(position).band());
        }
    }
    let mut loose = falling.and(&powder);
    for grain in open.without(&solid).without(&powder).stepped(Y, 1).and(&powder).cells() {
        let under = grain - IVector::UP;
        if grid.has_loaded_cell(under) && state.debris.sleepers.at(under).is_none() {
            loose.set(grain, true);
        }
    }
    for _ in 1..if loose.is_empty() { 0 } else { DEEP } {
        loose = loose.stepped(Y, 1).and(&powder).or(&loose);
    }
    let is_met =
        |&grain: &IVector<N>| region.contains(grain) && materials.admits(Phase::Powder, grid.packed(grain).byte);
    let mut grains = loose.cells().filter(is_met).peekable();
    grains.peek()?;
    let mut cells = Grid::empty(grid.region());
    for (position, chunk) in grid.chunks_in(&region.grown(1)) {
        cells.set_chunk(position, chunk.clone());
    }
    for grain in grains {
        cells.put(grain, Phase::Powder, Packed::default());
    }
    Some(cells)
}
