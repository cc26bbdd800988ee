//! The engine's own rigid solver. Lengths are in cells, and times in ticks.
//!
//! A [`Scene`] is one tick of it. It pairs up the bodies whose reaches overlap, finds each pair's manifold, joins the
//! bodies that touch into islands, and solves each island by itself. Everything is ordered by the pieces' ids, and no
//! island reads another, so the result is the same on any number of threads, and in a copy that lacks distant pieces.

mod body;
mod candidates;
mod constraint;
mod dozing;
mod ground;
mod island;
mod manifolds;
mod reduce;
mod solver;
mod sweep;

pub(crate) use body::{Body, Role};
pub(crate) use ground::GroundSkin;
pub(crate) use island::{Collision, CollisionPoint, Island, Moved};

use super::broad_phase;
use super::flight::Flight;
use super::piece::Manifold;
use crate::base::threads;
use crate::base::union_find::UnionFind;
use crate::data::grid::Grid;
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, Materials};

/// With fewer cells than this in the bodies that move, another thread takes longer to wake than it saves.
const CELLS_WORTH_SHARING: u64 = 8000;

/// What the bodies move in.
#[derive(Clone, Copy)]
pub(crate) struct World<'a, const N: usize> {
    pub grid: &'a Grid<N>,
    pub materials: &'a Materials,
    pub blockers: &'a MaterialFilter,
    pub flight: &'a Flight<N>,
    pub is_smooth: bool,
    pub tick: u64,
}

pub(crate) struct Scene<const N: usize> {
    /// In the order of their ids.
    pub bodies: Vec<Body<N>>,
    /// Each pair that may touch: the body that keeps its manifold, and the other. They are in order.
    pairs: Vec<(u32, u32)>,
    /// Where each body's pairs start, and where the last one's end.
    starts: Vec<usize>,
}

impl<const N: usize> Scene<N> {
    pub fn new(mut bodies: Vec<Body<N>>, world: &World<N>) -> Self {
        if !bodies.is_sorted_by_key(|body| body.id) {
            bodies.sort_by_cached_key(|body| body.id);
        }
        let reaches: Vec<_> = bodies.iter().map(|body| body.reach).collect();
        let mut pairs = broad_phase::overlapping_pairs(&reaches);
        pairs.retain_mut(|pair| {
            let (first, second) = (&bodies[pair.0 as usize], &bodies[pair.1 as usize]);
            if !first.may_meet(second, world.flight.gravity) {
                return false;
            }
            let roles = [first.role, second.role];
            if roles[1] <= roles[0] {
                *pair = (pair.1, pair.0);
            }
            roles.contains(&Role::Dynamic) || (roles.contains(&Role::Kinematic) && roles.contains(&Role::Asleep))
        });
        pairs.sort_unstable_by_key(|&(body, other)| u64::from(body) << 32 | u64::from(other));
        let starts = (0..=bodies.len() as u32).map(|number| pairs.partition_point(|pair| pair.0 < number)).collect();
        Self { bodies, pairs, starts }
    }

    /// The sleeping pieces that a body touches in this tick. `manifolds_of` gives those that a body had in the last.
    pub fn touched_sleepers<'m>(
        &self,
        world: &World<N>,
        manifolds_of: impl Fn(&Body<N>) -> &'m [Manifold<N>],
    ) -> Vec<DebrisId> {
        let mut finder = manifolds::Finder::new(world);
        let pairs = self.pairs.iter().map(|&(body, other)| (&self.bodies[body as usize], &self.bodies[other as usize]));
        let touching =
            pairs.filter(|(body, other)| other.role == Role::Asleep && finder.touches(body, other, manifolds_of(body)));
        touching.map(|(_, other)| other.id).collect()
    }

    /// Runs the tick. `manifolds` has those of each body, which it brings up to date.
    pub fn step(
        &self,
        world: &World<N>,
        ground: &mut GroundSkin<N>,
        manifolds: &mut [Vec<Manifold<N>>],
    ) -> Vec<Island<N>> {
        let dynamic = || self.bodies.iter().filter(|body| body.role == Role::Dynamic);
        ground.prepare(world, dynamic().map(|body| body.reach));
        let cells: u64 = dynamic().map(|body| body.cells.count).sum();
        let shared = cells > CELLS_WORTH_SHARING && threads::are_several();
        threads::enter(shared, || {
            let burials = self.find_manifolds(world, ground, manifolds, shared);
            let (islands, places) = self.islands(manifolds);
            threads::map(shared, islands.into_iter(), |members| island::step(self, world, members, &places, &burials))
        })
    }

    /// The place of a body among [`Self::bodies`].
    pub fn number(&self, id: DebrisId) -> Option<usize> {
        self.bodies.binary_search_by_key(&id, |body| body.id).ok()
    }

    /// Returns what each body is buried in.
    fn find_manifolds(
        &self,
        world: &World<N>,
        ground: &GroundSkin<N>,
        manifolds: &mut [Vec<Manifold<N>>],
        shared: bool,
    ) -> Vec<manifolds::Burials> {
        const BATCH: usize = 16;
        let batches = threads::map(shared, manifolds.chunks_mut(BATCH).enumerate(), |(batch, manifolds)| {
            let mut finder = manifolds::Finder::new(world);
            Vec::from_iter((batch * BATCH..).zip(manifolds).map(|(number, manifolds)| match &self.bodies[number] {
                body if body.role == Role::Dynamic => {
                    finder.update(body, ground, self.others(number).map(|other| &self.bodies[other]), manifolds)
                }
                _ => manifolds::Burials::default(),
            }))
        });
        batches.into_iter().flatten().collect()
    }

    /// The bodies whose manifolds a body keeps.
    fn others(&self, number: usize) -> impl Iterator<Item = usize> {
        self.pairs[self.starts[number]..self.starts[number + 1]].iter().map(|pair| pair.1 as usize)
    }

    /// Of a dynamic body's manifolds, which are up to date, the places of those that have points, each with the other body.
    fn touching(&self, number: usize, manifolds: &[Manifold<N>]) -> impl Iterator<Item = (usize, Option<usize>)> {
        let terrain = manifolds.first().is_some_and(|first| first.other.is_none()).then_some(None);
        let others = terrain.into_iter().chain(self.others(number).map(Some));
        others.enumerate().filter(|&(place, _)| !manifolds[place].points.is_empty())
    }

    /// The dynamic bodies, in groups that no contact leads out of, and each one's place in its group.
    fn islands<'m>(
        &self,
        manifolds: &'m mut [Vec<Manifold<N>>],
    ) -> (Vec<Vec<island::Member<'m, N>>>, Vec<Option<u32>>) {
        let is_dynamic = |&number: &usize| self.bodies[number].role == Role::Dynamic;
        let mut groups = UnionFind::new(self.bodies.len());
        for number in (0..self.bodies.len()).filter(is_dynamic) {
            for other in self.touching(number, &manifolds[number]).filter_map(|(_, other)| other).filter(is_dynamic) {
                groups.join(number, other);
            }
        }
        let (mut islands, mut places) = (Vec::<Vec<_>>::new(), vec![None; self.bodies.len()]);
        let mut island_of = vec![0; self.bodies.len()];
        for (number, manifolds) in manifolds.iter_mut().enumerate().filter(|(number, _)| is_dynamic(number)) {
            let root = groups.root(number);
            if root == number {
                island_of[root] = islands.len();
                islands.push(Vec::new());
            }
            let members = &mut islands[island_of[root]];
            places[number] = Some(members.len() as u32);
            members.push(island::Member { number, manifolds });
        }
        (islands, places)
    }
}
