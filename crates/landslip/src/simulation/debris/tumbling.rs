//! One tick of the pieces that tumble: they go to the solver, and what it did to them is carried out.

use super::Context;
use super::bystanders::is_box;
use super::landing::{Ending, Touchdown};
use crate::base::vector::Vector;
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::data::settings::Landing;
use crate::simulation::piece::{Manifold, Piece};
use crate::simulation::tumble::{
    self, Body, Burial, GroundSkin, Immersion, Island, Moved, Role, Scene, SpareSolvers, World,
};

/// A piece lands again after this many ticks in the air.
const TICKS_OF_FLIGHT: u8 = 12;
/// A piece gains speed if it is faster by this share of what it would gain in free fall. The second is for what
/// floats, which every ripple speeds up a little.
const LEAST_GAIN: [f64; 2] = [1e-4, 4e-3];

impl<const N: usize> Context<'_, N> {
    /// The tumbling pieces' part of a tick. Returns those that have rejoined the terrain, as they lie.
    pub(super) fn move_tumbling_pieces(&mut self) -> Vec<Piece<N>> {
        self.forget_characters_not_shown();
        self.wake_undermined();
        self.wake_soaked();
        self.make_way_for_changes();
        let mut immersions = Vec::new();
        self.immerse(&mut immersions);
        let may_matter = |piece: &Piece<N>| {
            piece.movement.as_tumbling().is_some()
                || (piece.movement.as_rigid().is_some() && !self.debris.sleepers.is_empty())
        };
        if !self.debris.pieces.iter().any(may_matter) {
            self.debris.ground_skin = GroundSkin::default();
            self.debris.solvers = SpareSolvers::default();
            return Vec::new();
        }
        let walls = self.walls();
        let (mut scene, mut dozers) = self.set_scene(&walls, &immersions);
        let touched = scene.touched_sleepers(&self.world(&walls), |body| {
            let tumbling = self.debris.get(body.id).and_then(|piece| piece.movement.as_tumbling());
            tumbling.map_or(&[], |tumbling| &tumbling.manifolds)
        });
        if !touched.is_empty() {
            self.wake(touched);
            self.make_way_for_changes();
            self.immerse(&mut immersions);
            (scene, dozers) = self.set_scene(&walls, &immersions);
        }
        for place in dozers {
            let tumbling = self.debris.pieces[place].make_tumbling();
            tumbling.stillness.doze(tumbling.transform, self.flight.rest_ticks);
        }

        let (islands, burials, places) = self.solve(&scene, &walls);
        let mut landings = Vec::new();
        for island in &islands {
            for &number in &island.let_down {
                self.debris.pieces[places[number]].make_tumbling().stillness.is_in_pile = false;
            }
            for moved in island.bodies.iter().filter(|moved| !scene.bodies[moved.number].is_pinned) {
                let place = places[moved.number];
                if let Some(touchdown) = self.take_move(place, &scene.bodies[moved.number], moved, island) {
                    landings.push((self.debris.pieces[place].id, touchdown));
                }
            }
        }
        self.advance_drives();
        self.follow_moves();
        self.percolate();
        self.land_tumbling_pieces(landings);
        self.break_what_collided(&scene, &islands);
        self.free_buried(&scene, &burials);
        self.drop_those_that_left();
        self.bring_to_rest(&scene, &islands)
    }

    /// The blockers that are walls to the solver. Those that flow bear a tangible piece only where they lie firm.
    fn walls(&self) -> MaterialFilter {
        let blockers = &self.blockers;
        if self.flight.is_tangible { blockers.solids_among(&self.store.materials) } else { *blockers }
    }

    fn world<'w>(&'w self, walls: &'w MaterialFilter) -> World<'w, N> {
        let settings = &self.setup.settings;
        World {
            grid: &self.store.grid,
            materials: &self.store.materials,
            walls,
            blockers: &self.blockers,
            flight: &self.flight,
            solvers: &self.debris.solvers,
            is_smooth: settings.smooth_steps,
            tick: self.tick,
            immersions: &[],
        }
    }

    /// The scene has the pieces that are awake, and the sleeping ones that those may touch. With it come the places of
    /// the pieces that doze.
    fn set_scene(&mut self, walls: &MaterialFilter, immersions: &[Immersion<N>]) -> (Scene<N>, Vec<usize>) {
        for Piece { cells, movement, .. } in &mut self.debris.pieces {
            let Some(tumbling) = movement.as_tumbling_mut() else { continue };
            tumbling.move_origin(cells.center_of_mass(&self.store.materials));
            tumbling.before = Some(tumbling.transform);
            if let Some(drive) = &tumbling.drive {
                let (from, to) = (tumbling.transform, drive.next().unwrap_or(tumbling.transform));
                tumbling.velocity = to.position - from.position;
                tumbling.angular_velocity =
                    if to.rotation == from.rotation { Vector::ZERO } else { to.rotation.turn_from(from.rotation) };
            }
        }
        let world = World { immersions, ..self.world(walls) };
        let (mut bodies, dozers) = tumble::bodies_and_dozers(&self.debris.pieces, &world);
        if !self.debris.sleepers.is_empty() {
            let moving = bodies.iter().filter(|body| body.role <= Role::Kinematic && !body.is_pinned);
            let mut near: Vec<_> = moving.flat_map(|body| self.debris.sleepers.near(&body.reach)).collect();
            near.sort_unstable_by_key(|sleeper| sleeper.piece.id);
            near.dedup_by_key(|sleeper| sleeper.piece.id);
            bodies.extend(near.iter().filter_map(|sleeper| Body::of(&sleeper.piece, &world)));
        }
        let stops = self.add_bystanders(&mut bodies, &world);
        let mut scene = Scene::new(bodies, &world);
        if !stops.is_empty() {
            scene.keep_pairs(|body, other| !is_box(other) || stops.binary_search(&[body, other]).is_ok());
        }
        (scene, dozers)
    }

    /// Also returns where each dynamic body is among the pieces.
    fn solve(&mut self, scene: &Scene<N>, walls: &MaterialFilter) -> (Vec<Island<N>>, Vec<Burial>, Vec<usize>) {
        let mut place = 0;
        let mut places = Vec::with_capacity(scene.bodies.len());
        let mut manifolds: Vec<Vec<Manifold<N>>> = vec![Vec::new(); scene.bodies.len()];
        for (body, manifolds) in scene.bodies.iter().zip(&mut manifolds) {
            if body.role == Role::Dynamic {
                place += self.debris.pieces[place..].iter().take_while(|piece| piece.id < body.id).count();
                std::mem::swap(manifolds, &mut self.debris.pieces[place].make_tumbling().manifolds);
            }
            places.push(place);
        }
        let mut ground = std::mem::take(&mut self.debris.ground_skin);
        let (islands, burials) = scene.step(&self.world(walls), &mut ground, &mut manifolds);
        self.debris.ground_skin = ground;
        for ((body, manifolds), &place) in scene.bodies.iter().zip(manifolds).zip(&places) {
            if body.role == Role::Dynamic {
                self.debris.pieces[place].make_tumbling().manifolds = manifolds;
            }
        }
        (islands, burials, places)
    }

    /// Puts a piece where the solver has taken it. Returns its touchdown, if it has landed or is to shatter.
    fn take_move(
        &mut self,
        place: usize,
        body: &Body<N>,
        moved: &Moved<N>,
        island: &Island<N>,
    ) -> Option<Touchdown<N>> {
        let tumbling = self.debris.pieces[place].make_tumbling();
        let speed = moved.velocity.length() + body.radius * moved.angular_velocity.length();
        let gain = speed - body.speed;
        // At the very edge of the valid cells, a piece stops.
        if moved.transform.is_possible() {
            tumbling.transform = moved.transform;
        }
        tumbling.velocity = moved.velocity;
        tumbling.angular_velocity = moved.angular_velocity;
        tumbling.squeeze = moved.squeeze;
        tumbling.stillness.note(
            tumbling.transform,
            body.radius,
            speed,
            gain > LEAST_GAIN[usize::from(island.is_afloat)] * self.flight.gravity && gain > 0.0,
            self.flight.rest_ticks,
        );
        tumbling.stillness.is_in_pile = island.may_doze;

        let flown = tumbling.airborne_ticks;
        let touch = moved.hardest_touch.filter(|_| island.is_borne);
        tumbling.airborne_ticks = if touch.is_some() || body.is_afloat { 0 } else { flown.saturating_add(1) };
        let (point, speed) = touch?;
        (flown >= TICKS_OF_FLIGHT || speed >= self.flight.shatter_speed).then_some(Touchdown {
            point,
            velocity: body.velocity,
            speed,
        })
    }

    fn advance_drives(&mut self) {
        for piece in &mut self.debris.pieces {
            if piece.movement.is_driven() && !piece.waits(&self.store.grid) {
                let tumbling = piece.make_tumbling();
                if let Some(next) = tumbling.drive.as_mut().and_then(|drive| drive.advance()) {
                    tumbling.transform = next;
                }
            }
        }
    }

    fn land_tumbling_pieces(&mut self, mut landings: Vec<(DebrisId, Touchdown<N>)>) {
        landings.sort_unstable_by_key(|&(id, _)| id);
        let may_shatter = matches!(self.setup.settings.landing, Landing::Shatter | Landing::Auto);
        for (id, touchdown) in landings {
            let Some(index) = self.debris.find(id) else { continue };
            let piece = &self.debris.pieces[index];
            if may_shatter
                && touchdown.speed >= self.flight.shatter_speed
                && !piece.movement.is_kept()
                && self.can_shatter(piece)
            {
                let piece = self.debris.pieces.remove(index);
                self.end_flight(piece, Ending::Knocked(touchdown));
            } else {
                let impact = self.impact(piece, touchdown, false);
                self.events.push(impact);
            }
        }
    }

    fn drop_those_that_left(&mut self) {
        let flight = self.flight;
        if flight.room == flight.terrain {
            return;
        }
        let side_left = |piece: &Piece<N>| {
            let is_free = piece.movement.as_tumbling().is_some_and(|tumbling| tumbling.drive.is_none());
            is_free.then(|| flight.side_left(&piece.region())).flatten()
        };
        for piece in self.debris.pieces.extract_if(.., |piece| side_left(piece).is_some()).collect::<Vec<_>>() {
            if let Some(side) = side_left(&piece) {
                self.end_flight(piece, Ending::Left(side));
            }
        }
    }
}
