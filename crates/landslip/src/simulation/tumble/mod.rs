//! The engine's own rigid solver. Lengths are in cells, and times in ticks.
//!
//! A [`Scene`] is one tick of it. It pairs up the bodies whose reaches overlap, finds each pair's manifold, joins the
//! bodies that touch into islands, and solves each island by itself. Everything is ordered by the pieces' ids, and no
//! island reads another, so the result is the same on any number of threads, and in a copy that lacks distant pieces.

mod body;
mod candidates;
mod constraint;
mod damping;
mod dozing;
mod ground;
mod island;
mod manifolds;
mod pile_up;
mod powder;
mod reduce;
mod rolling;
mod shock;
mod solver;
mod spares;
mod sweep;

pub(crate) use body::{Body, Immersion, Role};
pub(crate) use dozing::bodies_and_dozers;
pub(crate) use ground::GroundSkin;
pub(crate) use island::{Collision, CollisionPoint, Island, Moved};
pub(crate) use spares::SpareSolvers;

use super::broad_phase::BroadPhase;
use super::flight::Flight;
use super::piece::Manifold;
use crate::base::threads;
use crate::base::union_find::UnionFind;
use crate::base::vector::{X, Y};
use crate::data::grid::Grid;
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, Materials};
pub(crate) use manifolds::Burial;
use manifolds::Touch;

/// With fewer cells than this in the bodies that move, another thread takes longer to wake than it saves.
const CELLS_WORTH_SHARING: u64 = 8000;

/// Bodies that meet at less than the speed of a fall from this height only lean on each other.
const LEAST_DROP: f64 = 0.5;

/// A surface whose normal points up by less than this is a wall.
pub(crate) const LEAST_BEARING: f64 = 0.3;

/// What the bodies move in.
#[derive(Clone, Copy)]
pub(crate) struct World<'a, const N: usize> {
    pub grid: &'a Grid<N>,
    pub materials: &'a Materials,
    /// What stops a body wherever it is, and all that may bear one.
    pub walls: &'a MaterialFilter,
    pub blockers: &'a MaterialFilter,
    /// In the order of their ids.
    pub immersions: &'a [Immersion<N>],
    pub flight: &'a Flight<N>,
    pub solvers: &'a SpareSolvers<N>,
    pub is_smooth: bool,
    pub tick: u64,
}

impl<const N: usize> World<'_, N> {
    /// Bodies that meet more slowly than this only lean on each other.
    fn least_impact(&self) -> f64 {
        (2.0 * self.flight.weighing_gravity * LEAST_DROP).sqrt()
    }
}

pub(crate) struct Scene<const N: usize> {
    /// In the order of their ids.
    pub bodies: Vec<Body<N>>,
    /// Each pair that may touch: the body that keeps its manifold, and the other. They are in order.
    pairs: Vec<(u32, u32)>,
}

impl<const N: usize> Scene<N> {
    pub fn new(mut bodies: Vec<Body<N>>, world: &World<N>) -> Self {
        if !bodies.is_sorted_by_key(|body| body.id) {
            bodies.sort_by_cached_key(|body| body.id);
        }
        let reaches: Vec<_> = bodies.iter().map(|body| body.reach).collect();
        let mut pairs = Vec::new();
        BroadPhase::new(&reaches).each_pair(|earlier, later| {
            let (first, second) = (&bodies[earlier as usize], &bodies[later as usize]);
            let is_solved = |body: &Body<N>| body.role == Role::Dynamic && !body.is_pinned;
            let may_wake =
                || [first.role.min(second.role), first.role.max(second.role)] == [Role::Kinematic, Role::Asleep];
            if (is_solved(first) || is_solved(second) || may_wake()) && first.may_meet(second, world.flight.gravity) {
                pairs.push(if second.role <= first.role { (later, earlier) } else { (earlier, later) });
            }
        });
        pairs.sort_unstable_by_key(|&(body, other)| u64::from(body) << 32 | u64::from(other));
        Self { bodies, pairs }
    }

    /// Lets those pairs pass through each other that `meet` refuses. It gets the one that keeps the manifold first.
    pub fn keep_pairs(&mut self, meet: impl Fn(DebrisId, DebrisId) -> bool) {
        self.pairs.retain(|&(body, other)| meet(self.bodies[body as usize].id, self.bodies[other as usize].id));
    }

    /// The sleeping pieces that a body touches in this tick. `manifolds_of` gives those that a body had in the last.
    pub fn touched_sleepers<'m>(
        &self,
        world: &World<N>,
        manifolds_of: impl Fn(&Body<N>) -> &'m [Manifold<N>],
    ) -> Vec<DebrisId> {
        let mut finder = manifolds::Finder::new(world);
        let pairs = self.pairs.iter().map(|&(body, other)| (&self.bodies[body as usize], &self.bodies[other as usize]));
        let touching = pairs
            .filter(|(body, other)| other.role == Role::Asleep && finder.do_touch(body, other, manifolds_of(body)));
        touching.map(|(_, other)| other.id).collect()
    }

    /// Runs the tick. `manifolds` has those of each body, which it brings up to date.
    pub fn step(
        &self,
        world: &World<N>,
        ground: &mut GroundSkin<N>,
        manifolds: &mut [Vec<Manifold<N>>],
    ) -> (Vec<Island<N>>, Vec<Burial>) {
        let dynamic = || self.bodies.iter().filter(|body| body.role == Role::Dynamic && !body.is_pinned);
        ground.prepare(world, dynamic());
        let cells: u64 = dynamic().map(|body| body.cells.count).sum();
        let shared = cells > CELLS_WORTH_SHARING && threads::are_several();
        threads::enter(shared, || {
            let (touches, burials) = self.find_manifolds(world, ground, manifolds, shared);
            let (groups, places) = self.groups(world, &touches, manifolds);
            let mut islands =
                threads::map(shared, groups.into_iter(), |group| island::step(self, world, group, &places));
            pile_up::prevent(self, world, &mut islands);
            (islands, burials)
        })
    }

    /// Returns the manifolds that have points, and the burials, both in order.
    fn find_manifolds(
        &self,
        world: &World<N>,
        ground: &GroundSkin<N>,
        manifolds: &mut [Vec<Manifold<N>>],
        shared: bool,
    ) -> (Vec<Touch>, Vec<Burial>) {
        const BATCH: usize = 32;
        const COLUMN_SHIFT: i32 = 4;
        let (mut tasks, mut pairs) = (Vec::with_capacity(self.bodies.len()), &self.pairs[..]);
        for (number, (body, manifolds)) in self.bodies.iter().zip(manifolds).enumerate() {
            let own;
            (own, pairs) = pairs.split_at(pairs.iter().take_while(|pair| pair.0 as usize == number).count());
            if body.role == Role::Dynamic {
                let column = [X, N - 1].map(|axis| if axis == Y { 0 } else { body.reach.min[axis] >> COLUMN_SHIFT });
                tasks.push((column, number, own, manifolds));
            }
        }
        // Column by column, a body's neighbors are still in the cache.
        tasks.sort_unstable_by_key(|task| (task.0, task.1));
        let batches = threads::map(shared, tasks.chunks_mut(BATCH), |tasks| {
            let mut finder = manifolds::Finder::new(world);
            for (_, number, pairs, manifolds) in tasks {
                finder.update(&self.bodies, *number, pairs.iter().map(|pair| pair.1 as usize), ground, manifolds);
            }
            (finder.touches, finder.burials)
        });
        let (mut touches, mut burials) = (Vec::new(), Vec::new());
        for mut batch in batches {
            touches.append(&mut batch.0);
            burials.append(&mut batch.1);
        }
        touches.sort_by_key(|touch| touch.body);
        burials.sort_unstable();
        (touches, burials)
    }

    /// The dynamic bodies, in groups that no contact leads out of, and each one's place in its group.
    fn groups<'m>(
        &self,
        world: &World<N>,
        touches: &[Touch],
        manifolds: &'m mut [Vec<Manifold<N>>],
    ) -> (Vec<island::Group<'m, N>>, Vec<Option<u32>>) {
        let is_dynamic = |&number: &usize| self.bodies[number].role == Role::Dynamic;
        let (mut joined, mut is_touched) = (UnionFind::new(self.bodies.len()), vec![false; self.bodies.len()]);
        for touch in touches {
            is_touched[touch.body] = true;
            if let Some(other) = touch.other.filter(is_dynamic) {
                is_touched[other] = true;
                joined.join(touch.body, other);
            }
        }
        let (mut groups, mut places) = (Vec::<island::Group<N>>::new(), vec![None; self.bodies.len()]);
        let (mut group_of, mut falling) = (vec![0; self.bodies.len()], None);
        for (number, manifolds) in manifolds.iter_mut().enumerate().filter(|(number, _)| is_dynamic(number)) {
            let root = joined.root(number);
            // Bodies in free fall neither affect each other nor sleep, so one group does for them all.
            let falls = !is_touched[number] && !self.bodies[number].is_afloat && world.flight.gravity > 0.0;
            group_of[number] = match root == number {
                true if falls => *falling.get_or_insert(groups.len()),
                true => groups.len(),
                false => group_of[root],
            };
            if group_of[number] == groups.len() {
                groups.push(island::Group::default());
            }
            let members = &mut groups[group_of[number]].members;
            places[number] = Some(members.len() as u32);
            members.push(island::Member { number, manifolds });
        }
        for touch in touches {
            groups[group_of[touch.body]].touches.push(*touch);
        }
        (groups, places)
    }
}
