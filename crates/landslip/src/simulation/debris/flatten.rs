//! Lays pieces and dust on whole cells of a grid, for a picture or a map.

use rustc_hash::FxHashSet;

use crate::base::vector::IVector;
use crate::data::grid::{Grid, Packed, Region};
use crate::data::material::{MaterialFilter, Materials, Phase};
use crate::operations::query;
use crate::simulation::dust::Dust;
use crate::simulation::piece::Piece;

/// A particle whose cell is taken goes to the nearest air within this many cells.
const DUST_REACH: i32 = 2;

/// Adds some pieces, and then the dust, to a copy of some of the terrain's cells.
pub(crate) fn flatten<'a, const N: usize>(
    pieces: impl Iterator<Item = &'a Piece<N>>,
    dust: &Dust<N>,
    materials: &Materials,
    grid: &mut Grid<N>,
) {
    let region = grid.region();
    let mut near: Vec<_> = pieces.filter(|piece| piece.region().meets(&region)).collect();
    // Where two overlap the older shows, whether or not it is loaded.
    near.sort_unstable_by_key(|piece| piece.id);
    for piece in near {
        lay(piece, grid);
    }
    for particle in dust.particles.iter().filter(|particle| region.contains(particle.cell())) {
        if let Some(cell) = nearest_air(grid, particle.cell()) {
            grid.put(cell, materials.of(particle.contents.byte).phase, particle.contents);
        }
    }
}

/// Each cell takes what the piece has at its center, which leaves no holes.
fn lay<const N: usize>(piece: &Piece<N>, grid: &mut Grid<N>) {
    let (cells, frame) = (&piece.cells.grid, piece.movement.filled_frame());
    let mut put = |cell: IVector<N>, home| {
        if grid.region().contains(cell) && grid.phase_at(cell) != Some(Phase::Solid) {
            grid.put(cell, Phase::Solid, cells.packed(home));
        }
    };
    let (mut unseen, mut filled) = (cells.clone(), FxHashSet::default());
    query::each_covered(cells, &frame, &Region::ALL, &MaterialFilter::SOLID, |cell, home| {
        put(cell, home);
        unseen.put(home, Phase::Solid, Packed::default());
        filled.insert(cell);
    });
    // A splinter or a thin rod may lie between the centers, and must not vanish.
    for (home, _) in unseen.iter_packed() {
        let cell = frame.outer_cell(home);
        if (filled.len() as u64) < piece.cells.count && filled.insert(cell) {
            put(cell, home);
        }
    }
}

fn nearest_air<const N: usize>(grid: &Grid<N>, cell: IVector<N>) -> Option<IVector<N>> {
    (0..=DUST_REACH).find_map(|reach| {
        let near = Region::of_cell(cell).grown(reach).intersection(&grid.region());
        near.iter().filter(|&next| grid.phase_at(next).is_none()).min_by_key(|&next| {
            let away = next - cell;
            away.iter().map(|part| part * part).sum::<i32>()
        })
    })
}
