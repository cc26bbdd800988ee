//! When a mob that chases looks for a route, and how hard.

use serde::{Deserialize, Serialize};

use super::{Behavior, Mob};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::vector::{Vector, X};
use crate::readers::character::Footing;
use crate::readers::character::path::{Pathfinder, Route, RouteEnd, Steering, Waypoint};
use crate::readers::ground::GroundSurface;
use crate::terrain::Terrain;

/// The work of a first search. Each that runs out of it doubles that of the next, up to so many times.
const BUDGET: u32 = 10_000;
const MOST_DOUBLINGS: u32 = 4;
/// The work that a mob may do in a second, while it finds no way.
const WORK_RATE: f64 = 10_000.0;
/// The least seconds between two searches, which is also how often a mob checks so many of its next moves.
const PAUSE: f64 = 0.25;
const MOVES_CHECKED: usize = 48;
/// A route is outdated once the target has moved by this share of the way to it.
const DRIFT: f64 = 0.25;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Hunt<const N: usize> {
    pub route: Option<Route<N>>,
    /// Where the target was when the route was found.
    target: Vector<N>,
    /// The seconds until the mob may search again, and until it checks its route.
    next_search: f64,
    next_check: f64,
    doublings: u32,
}

impl<const N: usize> Mob<N> {
    /// How to go on along a route, or `None` if there is none to go on with.
    pub(super) fn pursue<S: GroundSurface<N> + ?Sized>(
        &mut self,
        surface: &S,
        behavior: Behavior<N>,
        seconds: f64,
    ) -> Result<Option<Steering<N>>> {
        let fits = |terrain: &&Terrain<N>| {
            self.character.settings.size.iter().all(|side| side / terrain.cell_size() <= limits::PATHFINDER_CELLS)
        };
        let terrain = surface.surface_terrain(0).filter(|_| surface.surface_count() == 1).filter(fits);
        let (Behavior::Chase(target), Some(terrain)) = (behavior, terrain) else {
            self.hunt = Hunt::default();
            return Ok(None);
        };
        self.hunt.next_search -= seconds;
        self.hunt.next_check -= seconds;
        let is_held = !matches!(self.character.footing, Footing::Airborne | Footing::Buried);
        if is_held && !self.route().is_some_and(Route::is_committed) {
            self.review_route(terrain, Vector(target))?;
        }
        match &mut self.hunt.route {
            Some(route) if route.is_finished() => Ok(None),
            Some(route) => route.steer(&self.character, seconds).map(Some),
            None => Ok(Some(Steering::default())),
        }
    }

    fn review_route(&mut self, terrain: &Terrain<N>, target: Vector<N>) -> Result<()> {
        let Self { character, settings, hunt, .. } = self;
        let drift = (DRIFT * character.position.distance(target)).max(character.settings.size[X] / 2.0);
        let has_left =
            |end: &Waypoint<N>| character.position.distance(Vector(end.position)) > character.settings.size[X];
        let is_outdated = |route: &Route<N>| match route.end() {
            _ if hunt.target.distance(target) > drift => true,
            RouteEnd::Goal => route.is_finished() && route.waypoints().last().is_some_and(has_left),
            RouteEnd::Unreachable | RouteEnd::Undermined => route.is_finished(),
            _ => true,
        };
        let is_due = hunt.next_search <= 0.0 && hunt.route.as_ref().is_none_or(|it| it.is_lost() || is_outdated(it));
        if !is_due && (hunt.next_check > 0.0 || hunt.route.as_ref().is_none_or(Route::is_finished)) {
            return Ok(());
        }
        let spare = terrain.spare_readers().take(|it: &Pathfinder<N>| it.is_for(&character.settings, settings));
        let mut pathfinder = match spare {
            Some(pathfinder) => pathfinder,
            None => Box::new(Pathfinder::new(character.settings.clone(), settings.clone())?),
        };
        if is_due {
            let budget = BUDGET << hunt.doublings.min(MOST_DOUBLINGS);
            let route = pathfinder.find_route(terrain, character.position, target, budget)?;
            hunt.next_search = if matches!(route.end(), RouteEnd::Goal | RouteEnd::Undermined) {
                PAUSE
            } else {
                f64::from(budget) / WORK_RATE
            };
            hunt.doublings = match route.end() {
                RouteEnd::Budget => hunt.doublings.saturating_add(1).min(MOST_DOUBLINGS),
                // A long way needs as much again, until the mob is near.
                RouteEnd::Goal if route.waypoints().len() < MOVES_CHECKED => 0,
                _ => hunt.doublings,
            };
            (hunt.route, hunt.target) = (Some(route), target);
        } else if let Some(route) = &hunt.route
            && pathfinder.is_spoiled_within(terrain, route, MOVES_CHECKED)?
        {
            (hunt.route, hunt.next_search) = (None, hunt.next_search.min(PAUSE));
        }
        hunt.next_check = PAUSE;
        terrain.spare_readers().put(pathfinder);
        Ok(())
    }
}
