//! Getting what flows out of the way of pieces.
//!
//! A piece's [`Stroke`] is every cell that it filled at any moment of a move. All that flowed there is taken out. A cell
//! that no piece has passed is on the same side of every wall as before, so what was taken goes back by way of such
//! cells ([`pouring`]): into the holes that the piece has left, or else onto the surface. What is left over is thrown,
//! or is pent up as a particle until there is room, and so nothing is lost or gets through a wall.

mod outlet;
mod pouring;
mod riding;
mod site;
mod stroke;

use rustc_hash::FxHashMap;

use outlet::Outlets;
pub(crate) use outlet::Vessels;
pub(crate) use stroke::Stroke;

use super::dust::ParticleState;
use super::flight::Flight;
use crate::base::random::Random;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Bits, ChunkPos, Grid, Layout, Packed, Region, kernels};
use crate::data::material::Phase;
use crate::operations::edit::{Footings, Store};
use pouring::Pouring;
use riding::Riders;
use site::Site;

/// A cell that has been taken out of the terrain.
#[derive(Clone, Copy)]
struct Evicted<const N: usize> {
    cell: IVector<N>,
    phase: Phase,
    contents: Packed,
    /// Whether it was another evicted cell that took its place, after the pieces had moved.
    is_displaced: bool,
}

impl<const N: usize> Evicted<N> {
    /// What has to make way in a cell, unless that is air.
    fn at(cell: IVector<N>, grid: &Grid<N>) -> Option<Self> {
        grid.phase_at(cell).map(|phase| Self { cell, phase, contents: grid.packed(cell), is_displaced: true })
    }
}

/// The cells of all the strokes.
#[derive(Default)]
struct Swept<const N: usize>(FxHashMap<ChunkPos<N>, Bits>);

impl<const N: usize> Swept<N> {
    #[inline]
    fn has(&self, cell: IVector<N>) -> bool {
        self.0.get(&ChunkPos::of_cell(cell)).is_some_and(|cells| cells.band().contains(Layout::index(cell)))
    }
}

pub(crate) struct Eviction<'a, const N: usize> {
    pub store: &'a mut Store<N>,
    pub flight: &'a Flight<N>,
    pub vessels: &'a dyn Vessels<N>,
    pub random: Random,
}

impl<const N: usize> Eviction<'_, N> {
    /// The imprint has to have the pieces where their strokes end. `particles` are carried along, and it returns the new ones.
    pub fn run(self, strokes: &[Stroke<N>], particles: [&mut [ParticleState<N>]; 2]) -> Vec<ParticleState<N>> {
        let mut swept = Swept::default();
        for (position, cells) in strokes.iter().flat_map(|stroke| stroke.cells.bands()) {
            swept.0.entry(position).or_default().add(cells);
        }
        outlet::carry_particles((strokes, &swept), self.vessels, &self.store.grid, particles);
        let footings = Footings::among(&self.store.grid, swept.0.keys().copied());
        // All is taken before any is put back, or one piece would take what another has left in its wake.
        let grid = &mut self.store.grid;
        let riders: Vec<_> = strokes.iter().map(|stroke| Riders::pick_up(grid, stroke)).collect();
        let mut evicted: Vec<_> = strokes.iter().map(|stroke| take(grid, stroke)).collect();
        for ((stroke, riders), evicted) in strokes.iter().zip(riders).zip(&mut evicted) {
            riders.set_down(grid, Outlets { stroke, vessels: self.vessels }, evicted);
        }
        let mut thrown = Vec::new();
        for (stroke, evicted) in strokes.iter().zip(evicted) {
            let outlets = Outlets { stroke, vessels: self.vessels };
            let evicted = outlets.push_along(&mut self.store.grid, evicted);
            let Some(region) = site_of(stroke, &evicted, &self.store.grid) else { continue };
            let site = Site::read(&self.store.grid, region, stroke, &swept);
            let random = self.random.with(stroke.piece.id.to_bits());
            Pouring { store: self.store, flight: self.flight, stroke, outlets, site, random, thrown: &mut thrown }
                .run(evicted);
        }
        footings.note_lost(self.store);
        thrown
    }
}

fn take<const N: usize>(grid: &mut Grid<N>, stroke: &Stroke<N>) -> Vec<Evicted<N>> {
    let (mut evicted, mut taken) = (Vec::with_capacity(16), Bits::default());
    for (position, cells) in stroke.cells.bands() {
        let Some(chunk) = grid.chunk(position) else { continue };
        taken.reset(cells.range());
        for plane in chunk.planes().iter().filter(|plane| plane.phase != Phase::Solid) {
            for (at, word) in cells.nonzero().map(|(at, word)| (at, word & plane.band().word(at))) {
                taken.add_word(at, word);
                let indices = kernels::ones(word).map(|bit| 64 * at + bit);
                let of = |index| Evicted {
                    cell: position.cell(index),
                    phase: plane.phase,
                    contents: chunk.get(index),
                    is_displaced: false,
                };
                evicted.extend(indices.map(of));
            }
        }
        if !taken.band().is_empty() {
            grid.change(position, |chunk| chunk.clear(taken.band().trimmed()));
        }
    }
    evicted
}

/// The cells in which a stroke's eviction is worked out, or `None` if it has nothing to put back and no hole to fill.
fn site_of<const N: usize>(stroke: &Stroke<N>, evicted: &[Evicted<N>], grid: &Grid<N>) -> Option<Region<N>> {
    let mut busy = evicted.iter().fold(Region::EMPTY, |all, it| all.union(&Region::of_cell(it.cell)));
    let has_liquid = |position: ChunkPos<N>, near: &Region<N>| {
        let liquid = grid.chunk(position).and_then(|chunk| chunk.plane(Phase::Liquid));
        liquid.is_some_and(|plane| plane.band().meets_box(&position.clip(near)))
    };
    for (position, cells) in stroke.cells.bands().filter(|_| stroke.has_moved()) {
        let cells = cells.bounds().shifted(position.origin());
        if cells.grown(1).chunks().any(|position| has_liquid(position, &cells.grown(1))) {
            busy = busy.union(&cells);
        }
    }
    // The more there is to put back, the further it is spread.
    let margin = match N {
        2 => 12 + (evicted.len() as i32 / 3).min(52),
        _ => 4 + (evicted.len().isqrt() as i32 / 2).min(28),
    };
    let mut site = busy.grown(margin);
    site.min[Y] += margin - 2;
    (!busy.is_empty()).then_some(site)
}
