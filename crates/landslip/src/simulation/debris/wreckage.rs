//! What blows have broken off the terrain and off pieces, gathered so that each piece is taken apart only once.

use std::collections::BTreeMap;

use super::Context;
use crate::base::random::Random;
use crate::base::rotation::Rotation;
use crate::base::vector::Vector;
use crate::data::grid::{CellSet, Frame, Grid};
use crate::data::id::DebrisId;
use crate::data::material::Tally;
use crate::operations::damage::Damage;
use crate::operations::edit::Rule;
use crate::operations::support;
use crate::simulation::dust::ParticleState;
use crate::simulation::piece::{Piece, Transform};
use crate::simulation::setup::Purpose;

/// What breaks off flies apart at this share of the speed of the blow.
pub(super) const SPRAY: f64 = 0.3;

/// How the cells that a blow breaks off start to move, against what they were part of. It is in that one's grid.
#[derive(Clone, Copy)]
pub(super) struct Spray<const N: usize> {
    pub center: Vector<N>,
    /// The velocity that all of them get.
    pub carried: Vector<N>,
    /// The speed with which they scatter from the center.
    pub speed: f64,
}

impl<const N: usize> Spray<N> {
    fn velocity(&self, from: Vector<N>, random: &mut Random) -> Vector<N> {
        let outward = (from - self.center).normalized().unwrap_or(Vector::ZERO);
        let scatter = (outward + Vector::from_fn(|_| 0.5 * random.signed())).at_most(1.0);
        self.carried * (0.9 + 0.2 * random.signed()) + scatter * (self.speed * (0.7 + 0.3 * random.signed()))
    }
}

/// Cells that have left their grid.
struct Broken<const N: usize> {
    dust: Grid<N>,
    chunks: Vec<Grid<N>>,
    spray: Spray<N>,
}

#[derive(Default)]
pub(super) struct Wreckage<const N: usize> {
    /// What is left of each piece that has lost cells.
    remains: BTreeMap<DebrisId, Grid<N>>,
    /// How the parts of each piece that has snapped spring apart.
    pub springs: BTreeMap<DebrisId, Spray<N>>,
    /// By the piece that they came off, or `None` for the terrain.
    broken: BTreeMap<Option<DebrisId>, Vec<Broken<N>>>,
}

impl<const N: usize> Context<'_, N> {
    /// The cells that the terrain or a piece has left.
    pub(super) fn cells_left<'w>(&'w self, wreckage: &'w Wreckage<N>, id: Option<DebrisId>) -> Option<&'w Grid<N>> {
        let Some(id) = id else { return Some(&self.store.grid) };
        wreckage.remains.get(&id).or_else(|| Some(&self.debris.get(id)?.cells.grid))
    }

    /// Takes damaged cells out of the terrain or a piece, and counts them.
    pub(super) fn break_off(
        &mut self,
        wreckage: &mut Wreckage<N>,
        id: Option<DebrisId>,
        damage: &Damage<N>,
        spray: Spray<N>,
    ) -> Tally {
        let Some(grid) = self.cells_left(wreckage, id).filter(|_| !damage.is_empty()) else { return Tally::default() };
        let part = |cells: &Vec<_>| grid.part(&cells.iter().copied().collect());
        let broken = Broken { dust: part(&damage.dust), chunks: damage.chunks.iter().map(part).collect(), spray };
        let all: CellSet<N> = damage.dust.iter().chain(damage.chunks.iter().flatten()).copied().collect();
        let mut tally = broken.dust.tally();
        for chunk in &broken.chunks {
            tally += &chunk.tally();
        }
        match id.and_then(|id| self.debris.get(id)) {
            Some(piece) => wreckage.remains.entry(piece.id).or_insert_with(|| piece.cells.grid.clone()).clear(&all),
            None => _ = self.store.transfer(Rule::DESTRUCTIBLE, |editor| editor.erase(&all)),
        }
        wreckage.broken.entry(id).or_default().push(broken);
        tally
    }

    /// Sets all that has broken off flying, from where its piece is and as that moves.
    pub(super) fn scatter(&mut self, mut wreckage: Wreckage<N>) {
        let mut particles = Vec::new();
        for (id, all_broken) in wreckage.broken {
            let index = id.and_then(|id| self.take_hold_of(id).ok());
            let parent = index.map(|index| self.debris.pieces[index].clone());
            let frame = parent.as_ref().map_or(Frame::IDENTITY, |parent| parent.movement.frame());
            let mut fragments = Vec::new();
            for Broken { dust, chunks, spray } in all_broken {
                let mut random = self.random(Purpose::Breaking).at(spray.center.floor());
                let mut velocity_of = |from: Vector<N>| {
                    let own = parent.as_ref().map_or(Vector::ZERO, |parent| parent.velocity_at(frame.outer(from)));
                    own + frame.outer_vector(spray.velocity(from, &mut random))
                };
                let mut crumbs = vec![dust];
                for chunk in &chunks {
                    for cells in support::pieces(chunk, &self.store.materials).iter().map(|cells| chunk.part(cells)) {
                        if self.is_crumb(&cells) {
                            crumbs.push(cells);
                            continue;
                        }
                        let mut fragment = Piece::new(cells);
                        let (center, rotation) = (
                            fragment.cells.center,
                            parent.as_ref().map_or(Rotation::IDENTITY, |it| it.transform().rotation),
                        );
                        let tumbling = fragment.make_tumbling();
                        tumbling.transform = Transform { position: frame.outer(center), rotation };
                        tumbling.velocity = velocity_of(center);
                        tumbling.angular_velocity =
                            parent.as_ref().map_or(Vector::ZERO, |it| it.movement.angular_velocity());
                        tumbling.airborne_ticks = 0;
                        fragments.push(fragment);
                    }
                }
                for (home, contents) in crumbs.iter().flat_map(Grid::iter_packed) {
                    particles.push(ParticleState::new(
                        self.flight.nearest_with_room(frame.outer_cell(home)),
                        velocity_of(home.center()),
                        home,
                        contents,
                    ));
                }
            }
            match parent {
                Some(parent) => {
                    let rest = wreckage.remains.remove(&parent.id).unwrap_or_else(|| parent.cells.grid.clone());
                    let mut parts = parent.remains(&rest, &self.store.materials);
                    if let Some(spring) = wreckage.springs.get(&parent.id) {
                        let mut random = self.random(Purpose::Breaking).at(spring.center.floor());
                        for part in &mut parts {
                            part.movement.push(frame.outer_vector(spring.velocity(part.cells.center, &mut random)));
                        }
                    }
                    self.replace_by_parts(&parent, parts, fragments);
                }
                None => {
                    for fragment in fragments {
                        self.add_broken_off(fragment.cells, fragment.movement.velocity());
                    }
                }
            }
        }
        self.throw(&particles);
        self.limit_pieces();
    }
}
