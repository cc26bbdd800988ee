//! Where single cells and particles go that a piece has run into.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Evicted, Stroke, Swept};
use crate::base::threads;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Accessor, ChunkPos, Grid, Layout, Visited, beside};
use crate::data::id::DebrisId;
use crate::data::material::Phase;
use crate::operations::edit::FURTHEST_SEEP;
use crate::simulation::dust::{self, ParticleState};

/// The most cells that are searched for one that is open.
const MOST_SEARCHED: usize = 200;

/// Tells which piece has a point sealed in. Whatever else happens to a cell, that stays the same.
pub(crate) trait Vessels<const N: usize>: Sync {
    /// Before the strokes, and after them.
    fn before(&self, point: Vector<N>) -> Option<DebrisId>;
    fn after(&self, point: Vector<N>) -> Option<DebrisId>;
}

#[derive(Clone, Copy)]
pub(super) struct Outlets<'a, const N: usize> {
    pub stroke: &'a Stroke<'a, N>,
    pub vessels: &'a dyn Vessels<N>,
}

impl<const N: usize> Outlets<'_, N> {
    /// Pushes grains and gas ahead of the piece where there is air, and returns the rest. A grain that is pushed upward
    /// lifts its column, so a heap keeps its shape on a plank that tips.
    pub fn push_along(self, grid: &mut Grid<N>, mut evicted: Vec<Evicted<N>>) -> Vec<Evicted<N>> {
        evicted.retain(|&Evicted { cell, phase, contents, is_displaced }| {
            let pushed = (phase != Phase::Liquid && !is_displaced).then(|| self.stroke.pushed(cell.center())).flatten();
            let Some(mut place) = pushed.and_then(|pushed| self.nearest(grid, cell.center(), pushed, 2 * N)) else {
                return true;
            };
            if phase == Phase::Powder && place[Y] > cell[Y] {
                let highest = place[Y] + 4 * Layout::<N>::EDGE;
                while place[Y] < highest && grid.phase_at(place) == Some(Phase::Powder) {
                    place[Y] += 1;
                }
            }
            let is_free = grid.phase_at(place).is_none() && grid.is_open(place);
            if is_free {
                grid.put(place, phase, contents);
            }
            !is_free
        });
        evicted
    }

    /// The cell that is no wall, and is nearest to where the piece has pushed a point.
    pub fn ahead(self, grid: &Grid<N>, point: Vector<N>) -> Option<IVector<N>> {
        self.nearest(grid, point, self.stroke.pushed(point).unwrap_or(point), MOST_SEARCHED)
    }

    /// Searches through pieces, but through no wall of the terrain. A cell behind the piece is taken only if there is
    /// no other, and never one on the other side of a sealed wall.
    fn nearest(self, grid: &Grid<N>, origin: Vector<N>, pushed: Vector<N>, most: usize) -> Option<IVector<N>> {
        let mut cells = grid.accessor();
        let is_wall = |cells: &mut Accessor<N>, cell| cells.has(Phase::Solid, cell) || !cells.can_hold(cell);
        let start = [pushed, origin].into_iter().map(Vector::floor).find(|&cell| !is_wall(&mut cells, cell))?;
        let (vessel, mut behind) = (self.vessels.before(origin), None);
        let (mut seen, mut pending) = (Visited::default(), VecDeque::from([start]));
        for _ in 0..=most {
            let Some(cell) = pending.pop_front() else { break };
            if cells.is_imprinted(cell) {
                pending
                    .extend(beside(cell).filter(|&next| next != start && !is_wall(&mut cells, next) && seen.add(next)));
            } else if self.vessels.after(cell.center()) == vessel {
                if self.stroke.keeps_its_side(origin, cell.center()) {
                    return Some(cell);
                }
                behind.get_or_insert(cell);
            }
        }
        behind.filter(|_| most == MOST_SEARCHED)
    }

    /// The first air over a cell, if only pieces and what flows are in the way. No piece fits its pit so well that
    /// nothing gets past it.
    pub fn past_the_piece(self, grid: &Grid<N>, cell: IVector<N>) -> Option<IVector<N>> {
        let (hull, frame) = (self.stroke.piece.cells.hull(), &self.stroke.to);
        let mut cells = grid.accessor();
        for cell in (0..FURTHEST_SEEP).map(|up| cell + Vector::vertical(up)) {
            if cells.has(Phase::Solid, cell) || !cells.can_hold(cell) {
                break;
            }
            if cells.is_vacant(cell)
                && !hull.is_hollow(frame.inner_cell(cell))
                && self.vessels.after(cell.center()).is_none()
            {
                return Some(cell);
            }
        }
        None
    }

    /// A particle for a cell that has no room, in the nearest cell that it could be in.
    pub fn pen(self, grid: &Grid<N>, Evicted { cell, contents, is_displaced, .. }: Evicted<N>) -> ParticleState<N> {
        let place = if is_displaced { Some(cell) } else { self.ahead(grid, cell.center()) };
        let place = place.map_or_else(|| self.carried(grid, cell.center()), IVector::center);
        ParticleState::pent(place, cell, contents)
    }

    /// Where a point is that has gone along with the piece, unless that is beside or under the terrain. A barrel
    /// that is thrown over the top comes down again.
    fn carried(self, grid: &Grid<N>, point: Vector<N>) -> Vector<N> {
        Some(self.stroke.carried(point))
            .filter(|point| grid.can_hold(point.floor().with(Y, point.floor()[Y].min(grid.region().max[Y] - 1))))
            .unwrap_or(point)
    }
}

/// Has each particle that a piece has run into go on ahead of that.
pub(super) fn carry_particles<const N: usize>(
    (strokes, swept): (&[Stroke<N>], &Swept<N>),
    vessels: &dyn Vessels<N>,
    grid: &Grid<N>,
    particles: [&mut [ParticleState<N>]; 2],
) {
    let by_chunk = std::sync::LazyLock::new(|| {
        let mut all: FxHashMap<_, SmallVec<[_; 4]>> = FxHashMap::default();
        for stroke in strokes.iter().filter(|stroke| stroke.has_moved()) {
            for (chunk, cells) in stroke.cells.bands() {
                all.entry(chunk).or_default().push((cells, stroke));
            }
        }
        all
    });
    let carry = |particle: &mut ParticleState<N>| {
        // To walls a particle is at the center of its cell, unless it is pent in a corner that has no cell's center.
        let (cell, point) =
            (particle.cell(), if particle.is_pent { particle.position } else { particle.cell().center() });
        let near = by_chunk.get(&ChunkPos::of_cell(cell)).into_iter().flatten();
        let mut near = near.filter(|(cells, _)| cells.contains(Layout::index(cell)));
        let Some((_, stroke)) = near.find(|(_, stroke)| stroke.pushed(point).is_some()) else { return };
        let outlets = Outlets { stroke, vessels };
        particle.velocity = stroke.piece.velocity_at(point);
        match outlets.ahead(grid, point) {
            Some(cell) => particle.position = cell.center(),
            None if vessels.before(point).is_some() => {
                (particle.position, particle.is_pent) = (outlets.carried(grid, point), true)
            }
            None => {}
        }
    };
    let shared = particles[0].len() > 2 * dust::BATCH && threads::are_several();
    threads::for_each(shared, particles.into_iter().flat_map(|it| it.chunks_mut(dust::BATCH)), |batch| {
        for particle in batch.iter_mut().filter(|particle| swept.has(particle.cell())) {
            carry(particle);
        }
    });
}
