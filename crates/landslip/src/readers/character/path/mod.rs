//! Finding a way for a character.
//!
//! [`still`] keeps a copy of the cells, [`strata`] reads those by columns, and [`places`] finds where the box can be.
//! [`moves`] lead from place to place, the [`graph`] remembers them, and [`search`] is A* over that. [`follow`] steers a
//! character along the result, and [`rehearsal`] tries each jump with that steering before a route may have it.
//! [`stretch`], [`runs`] and [`mock_up`] are short cuts for the moves, the search and the rehearsals.

mod ends;
mod follow;
mod graph;
mod lattice;
mod mock_up;
mod moves;
mod open;
mod places;
mod rehearsal;
mod route;
mod runs;
mod search;
mod still;
mod strata;
mod stretch;

pub use follow::{Route, Steering};
use graph::Graph;
use places::Places;
pub use route::{Move, RouteEnd, Waypoint};
use search::{Goal, Search};

use super::abilities::MobSettings;
use super::{CharacterSettings, checked};
use crate::base::error::Result;
use crate::base::vector::{Vector, X};
use crate::terrain::Terrain;

/// Finds routes for one kind of character: by its size, its jump and its other abilities. It remembers the moves that it
/// has worked out until the cells near them change, so keep one for all the characters of a kind. What it remembers changes
/// no result.
///
/// ```
/// # use landslip::prelude::*;
/// use landslip::character::MobSettings;
/// use landslip::path::{Pathfinder, RouteEnd};
///
/// let mut terrain = Terrain2::bounded([256, 128])?;
/// terrain.deposit(Shape::cuboid([0, 0], [256, 20]), MaterialId::STONE)?;
/// terrain.deposit(Shape::cuboid([100, 20], [120, 40]), MaterialId::STONE)?;
/// let mut guard = Character::new([30, 20], CharacterSettings::platformer())?;
/// let mut pathfinder = Pathfinder::new(guard.settings.clone(), MobSettings::for_character(&guard.settings))?;
///
/// let mut route = pathfinder.find(&terrain, guard.position(), [200.0, 20.0], 10_000)?;
/// assert_eq!(route.end(), RouteEnd::Goal);
/// while !route.is_finished() && !route.is_lost() {
///     let steering = route.steer(&guard, 1.0 / 60.0)?;
///     guard.step(&terrain, steering.intent, 1.0 / 60.0)?;
/// }
/// assert_eq!(guard.position().map(f64::round), [200.0, 20.0]);
/// # Ok::<(), landslip::Error>(())
/// ```
pub struct Pathfinder<const N: usize> {
    character: CharacterSettings<N>,
    mob: MobSettings,
    graph: Option<Graph<N>>,
    search: Search,
}

impl<const N: usize> Pathfinder<N> {
    /// A pathfinder that has seen no terrain. It fails if a setting is out of its range.
    pub fn new(character: CharacterSettings<N>, mob: MobSettings) -> Result<Self> {
        character.validate()?;
        mob.validate()?;
        Ok(Self { character, mob, graph: None, search: Search::default() })
    }

    /// The cheapest route between two positions of the feet. A goal in the air stands for the ground within 64 cells below
    /// it. One in the rock is reached within half the character's width.
    ///
    /// `budget` is the most work to do: one for each place that is looked at, and eight for each jump or drop that is tried.
    /// The memory that a search takes grows with that too.
    /// A route that [ends](Route::end) short of the goal leads to the nearest place that was found. It fails for a
    /// character of more than [64 cells](crate::limits::PATHFINDER_CELLS).
    pub fn find<T: Into<f64>>(
        &mut self,
        terrain: &Terrain<N>,
        from: impl Into<[T; N]>,
        to: impl Into<[T; N]>,
        budget: u32,
    ) -> Result<Route<N>> {
        self.find_route(terrain, Vector::of(from), Vector::of(to), budget)
    }

    #[inline(never)]
    pub(crate) fn find_route(
        &mut self,
        terrain: &Terrain<N>,
        from: Vector<N>,
        to: Vector<N>,
        budget: u32,
    ) -> Result<Route<N>> {
        let (from, to) = (checked("a path's start", from)?, checked("a path's goal", to)?);
        let graph = catch_up(&mut self.graph, terrain, &self.character, &self.mob)?;
        let lattice = &graph.places.lattice;
        // A goal in the rock is reached by a dig that ends near it.
        let (reach, buried) =
            (lattice.size[X], Goal { place: lattice.nearest(to), slack: lattice.longest_stride() - 1 });
        let goal = graph.places.place_for(to, reach).map_or(buried, |place| Goal { place, slack: 0 });
        let (mut waypoints, mut end) = match graph.places.place_for(from, 1) {
            Some(start) => self.search.run(graph, start, goal, budget),
            None => (Vec::new(), RouteEnd::Unreachable),
        };
        if let Some(first) = graph.places.lattice.first_undermined(&waypoints) {
            waypoints.truncate(first);
            end = RouteEnd::Undermined;
        }
        let route = Route::new(waypoints, end, &graph.places.lattice, &self.mob);
        if graph.is_overgrown() {
            (self.graph, self.search) = (None, Search::default());
        }
        Ok(route)
    }

    /// Whether a move that the character has yet to start on a route is no longer there, as after an edit, a flood or a fire.
    pub fn is_spoiled(&mut self, terrain: &Terrain<N>, route: &Route<N>) -> Result<bool> {
        self.is_spoiled_within(terrain, route, usize::MAX)
    }

    /// The same for so many of the next moves.
    #[inline(never)]
    pub(crate) fn is_spoiled_within(&mut self, terrain: &Terrain<N>, route: &Route<N>, moves: usize) -> Result<bool> {
        let graph = catch_up(&mut self.graph, terrain, &self.character, &self.mob)?;
        Ok(route.untried().windows(2).take(moves).any(|pair| {
            let [from, to] = [0, 1].map(|it| graph.node(graph.places.lattice.nearest(Vector(pair[it].position))));
            let mut edges = graph.edges_of(from);
            let same =
                edges.find(|&edge| matches!(graph.edges[edge as usize], it if (it.to, it.by) == (to, pair[1].by)));
            !same.is_some_and(|edge| graph.works(from, edge))
        }))
    }

    /// Every move from the place nearest to a position, each as the waypoint that it leads to: for a search of the game's own.
    pub fn moves_from<T: Into<f64>>(
        &mut self,
        terrain: &Terrain<N>,
        position: impl Into<[T; N]>,
    ) -> Result<Vec<Waypoint<N>>> {
        self.list_moves(terrain, checked("a position", Vector::of(position))?)
    }

    #[inline(never)]
    pub(crate) fn list_moves(&mut self, terrain: &Terrain<N>, position: Vector<N>) -> Result<Vec<Waypoint<N>>> {
        let graph = catch_up(&mut self.graph, terrain, &self.character, &self.mob)?;
        let node = graph.node(graph.places.lattice.nearest(position));
        let waypoints = graph.edges_of(node).filter_map(|number| {
            let edge = graph.edges[number as usize];
            let place = graph.works(node, number).then(|| graph.nodes[edge.to as usize].place)?;
            let footing = graph.footing_at(place);
            Some(graph.places.lattice.waypoint(place, footing, edge.by, edge.cost))
        });
        Ok(waypoints.collect())
    }

    pub(super) fn is_for(&self, character: &CharacterSettings<N>, mob: &MobSettings) -> bool {
        (&self.character, &self.mob) == (character, mob)
    }
}

/// The graph, without what the terrain's changes have outdated.
fn catch_up<'a, const N: usize>(
    graph: &'a mut Option<Graph<N>>,
    terrain: &Terrain<N>,
    character: &CharacterSettings<N>,
    mob: &MobSettings,
) -> Result<&'a mut Graph<N>> {
    graph.take_if(|graph| graph.is_overgrown() || !graph.places.still.has_rules_of(terrain));
    let graph = match graph {
        Some(graph) => graph,
        None => graph.insert(Graph::new(Places::new(terrain, character, mob)?)),
    };
    for cells in graph.places.still.update(terrain) {
        if graph.places.tile_count() > 0 {
            graph.forget(&cells);
        }
    }
    Ok(graph)
}

impl<const N: usize> std::fmt::Debug for Pathfinder<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Pathfinder");
        fields.field("character", &self.character).field("mob", &self.mob).finish_non_exhaustive()
    }
}
