//! A route, and the steering that takes a character along it.

use serde::{Deserialize, Serialize};

use super::lattice::Lattice;
use super::route::{Move, RouteEnd, Waypoint};
use crate::base::error::Result;
use crate::base::vector::{Vector, Y};
use crate::data::grid::Bounds;
use crate::data::shape::Shape;
use crate::operations::edit::Brush;
use crate::readers::character::abilities::MobSettings;
use crate::readers::character::step::check_step_length;
use crate::readers::character::{Character, Footing, Intent};

/// A vertical speed that moves nothing, and still takes hold of a ladder or keeps a swimmer from sinking.
const HOLD: f64 = 1e-12;
/// In cells: how near a character comes to where it stops, and how near will do in a current or on a floor that moves.
const EXACT: f64 = 1e-6;
const NEAR: f64 = 0.2;
/// In cells: how far a character may swing out in a turn.
const SWING: f64 = 0.25;
/// The seconds that a move may take beyond three times its length, before the character counts as lost.
const PATIENCE: f64 = 1.0;
/// The same before it goes back to the waypoint before.
const STALL: f64 = 0.25;
/// The share of its acceleration that a character plans to brake with.
const BRAKING: f64 = 0.9;

/// The way to a goal, and how far along it a character has come. It is plain data, as a character is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route<const N: usize> {
    waypoints: Vec<Waypoint<N>>,
    end: RouteEnd,
    settings: MobSettings,
    cell_size: f64,
    /// The cells that the character's box is in, in world units, and how deep one dig goes.
    footprint: Vector<N>,
    stride: f64,
    /// The waypoint that the character is going to.
    next: usize,
    phase: Phase,
    /// The seconds in this phase.
    time: f64,
    /// The last waypoint that the character has gone back to, after it was held up on the way from there.
    retried: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Phase {
    /// On the way by foot, or to the waypoint that it has landed by.
    Going,
    TakingOff,
    InTheAir,
    Digging,
    Lost,
}

/// What to do in one step along a [`Route`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Steering<const N: usize> {
    /// What to step the character with.
    pub intent: Intent<N>,
    /// A hole to carve first.
    pub dig: Option<Brush<N>>,
}

impl<const N: usize> Route<N> {
    pub(super) fn new(waypoints: Vec<Waypoint<N>>, end: RouteEnd, lattice: &Lattice<N>, mob: &MobSettings) -> Self {
        let cell_size = lattice.space.cell_size;
        let (footprint, stride) = (lattice.size.as_f64() * cell_size, f64::from(lattice.strides[Y]) * cell_size);
        let settings = mob.clone();
        Self {
            waypoints,
            end,
            settings,
            cell_size,
            footprint,
            stride,
            next: 0,
            phase: Phase::Going,
            time: 0.0,
            retried: None,
        }
    }

    /// Every waypoint, from the place nearest to the start. There is none if nothing near that holds the character.
    pub fn waypoints(&self) -> &[Waypoint<N>] {
        &self.waypoints
    }

    /// The waypoints that the character has yet to reach.
    pub fn remaining(&self) -> &[Waypoint<N>] {
        self.waypoints.get(self.next..).unwrap_or_default()
    }

    /// Why it ends where it does.
    pub fn end(&self) -> RouteEnd {
        self.end
    }

    /// Whether the character has come to rest at the last waypoint.
    pub fn is_finished(&self) -> bool {
        self.remaining().is_empty()
    }

    /// Whether the character has been put off the route or held up on it, as by a blast or a crate. It needs another.
    pub fn is_lost(&self) -> bool {
        self.phase == Phase::Lost
    }

    /// Whether the character is in the middle of a jump, a drop or a dig, which it should end before it takes another route.
    pub fn is_committed(&self) -> bool {
        matches!(self.phase, Phase::TakingOff | Phase::InTheAir | Phase::Digging)
    }

    /// The waypoints between which the character has yet to start a move.
    pub(super) fn untried(&self) -> &[Waypoint<N>] {
        let has_started = self.remaining().first().is_some_and(|next| starts_at_rest(next.by));
        self.waypoints.get(self.next.saturating_sub(usize::from(!has_started))..).unwrap_or_default()
    }

    /// What the character should do in its next step, which takes `seconds`. Call it once before each.
    pub fn steer(&mut self, character: &Character<N>, seconds: impl Into<f64>) -> Result<Steering<N>> {
        let seconds = seconds.into();
        check_step_length(seconds)?;
        if character.footing != Footing::Waiting {
            self.time += seconds;
        }
        self.advance(character, seconds);
        let mut steering = Steering::default();
        if self.is_finished() || self.is_lost() {
            steering.intent.velocity[Y] = if character.footing == Footing::Swimming { HOLD } else { 0.0 };
        } else if self.phase == Phase::Going {
            steering.intent = Intent::walk(self.go(character, seconds));
        } else if self.phase != Phase::Digging {
            steering.intent = self.fly(character, seconds);
        } else if self.time >= self.settings.dig_time {
            steering.dig = self.hole(character);
            self.enter(Phase::Going);
        }
        Ok(steering)
    }

    fn enter(&mut self, phase: Phase) {
        (self.phase, self.time) = (phase, 0.0);
    }

    fn position(&self, number: usize) -> Vector<N> {
        Vector(self.waypoints[number].position)
    }

    /// The move to a waypoint, without a height that the controller sees to by itself.
    fn leg(&self, number: usize) -> Vector<N> {
        self.steered_part(number, self.position(number) - self.position(number.saturating_sub(1)))
    }

    fn steered_part(&self, number: usize, offset: Vector<N>) -> Vector<N> {
        let Waypoint { footing, by, .. } = self.waypoints[number];
        if footing == Footing::Grounded && by != Move::Climb { offset.horizontal() } else { offset }
    }

    fn stops_at(&self, number: usize) -> bool {
        let Some(after) = self.waypoints.get(number + 1) else { return true };
        let Waypoint { by, footing, .. } = self.waypoints[number];
        // Whoever leaves a ladder or the water a little too low goes past the side of a platform.
        let turns_on_a_ladder = [by, after.by].contains(&Move::Climb) && self.leg(number) != self.leg(number + 1);
        let goes_ashore = footing != Footing::Grounded && after.footing == Footing::Grounded;
        starts_at_rest(by)
            || starts_at_rest(after.by)
            || turns_on_a_ladder
            || goes_ashore
            || self.retried == Some(number)
    }

    /// Goes on past the waypoints that have been reached, and notes a take-off, a landing or a failure.
    fn advance(&mut self, character: &Character<N>, seconds: f64) {
        while !self.is_finished() && self.phase == Phase::Going && self.has_reached(character, seconds) {
            self.next += 1;
            self.enter(match self.remaining().first().map(|next| next.by) {
                Some(Move::Dig) => Phase::Digging,
                Some(by) if by.is_airborne() => Phase::TakingOff,
                _ => Phase::Going,
            });
        }
        let Some(&next) = self.remaining().first() else { return };
        let (above, step) = (character.position[Y] - next.position[Y], self.step(character));
        let is_airborne = character.footing == Footing::Airborne;
        let is_on_the_way_down = character.is_grounded() && above > step;
        match self.phase {
            Phase::TakingOff if is_airborne => self.phase = Phase::InTheAir,
            Phase::InTheAir if !is_airborne && !is_on_the_way_down => self.enter(Phase::Going),
            _ => {}
        }
        let swims = next.footing == Footing::Swimming;
        let speed = if swims { self.settings.speed.min(character.settings.swim_speed) } else { self.settings.speed };
        let length = self.position(self.next).distance(self.position(self.next.saturating_sub(1)));
        let allowed = PATIENCE + 3.0 * (length + self.footprint[Y]) / speed;
        let has_fallen = self.phase == Phase::Going && character.is_grounded() && !swims && above < -2.0 * step;
        if self.phase != Phase::Digging && (self.time > allowed || has_fallen) {
            return self.enter(Phase::Lost);
        }
        // A corner that has been cut can leave the box against cells that the move itself is clear of.
        let has_stalled =
            self.phase == Phase::Going && self.time > STALL + 3.0 * length / speed && !starts_at_rest(next.by);
        if has_stalled && self.next > 0 && self.retried < Some(self.next - 1) {
            self.next -= 1;
            (self.retried, self.time) = (Some(self.next), 0.0);
        }
    }

    /// By how much the height of the feet may differ from a waypoint's, as the controller wades and steps.
    fn step(&self, character: &Character<N>) -> f64 {
        character.settings.highest_step(self.cell_size) + self.cell_size / 2.0
    }

    fn has_reached(&self, character: &Character<N>, seconds: f64) -> bool {
        let offset = self.position(self.next) - character.position;
        let (away, step) = (self.steered_part(self.next, offset), self.step(character));
        if !self.stops_at(self.next) {
            // The first waypoint is only there to be left, and the character may be on its way to the second already.
            let leg = self.leg(self.next.max(1));
            let (along, stride) = (leg.normalized().unwrap_or(Vector::ZERO), character.velocity.length() * seconds);
            let is_past = away.dot(along) <= 0.0 && away.length() <= self.cell_size + stride;
            return (is_past || away.length() <= stride.max(NEAR * self.cell_size)) && offset[Y].abs() <= 2.0 * step;
        }
        let is_exact = away.length().max(character.velocity.length() * seconds) <= EXACT * self.cell_size;
        let will_do = self.time > PATIENCE && away.length() <= NEAR * self.cell_size;
        character.footing != Footing::Airborne && offset[Y].abs() <= step && (is_exact || will_do)
    }

    /// The velocity toward the next waypoint, which is no more than lets the character stop or turn where it has to.
    fn go(&self, character: &Character<N>, seconds: f64) -> Vector<N> {
        let (next, settings) = (self.waypoints[self.next], &character.settings);
        let mut away = self.steered_part(self.next, self.position(self.next) - character.position);
        let is_vertical = away.horizontal().length() < SWING * self.cell_size;
        // On the ground, steering down would drop the character through a platform.
        if character.is_grounded() && !is_vertical && !settings.flies {
            away[Y] = 0.0;
        }
        let is_adrift = matches!(character.footing, Footing::Airborne | Footing::Swimming);
        let rates = [settings.acceleration, settings.air_acceleration.min(settings.acceleration)];
        let mut rate = rates[usize::from(is_adrift)];
        let (mut speed, mut distance) = (self.settings.speed, away.length());
        for number in self.next..self.waypoints.len() {
            let [before, after] = [number.saturating_sub(1), number].map(|it| self.waypoints[it]);
            let descent = before.position[Y] - after.position[Y];
            // A step down from a ladder goes through the air, however low it is.
            let leaves_a_ladder = before.footing == Footing::Climbing && after.by == Move::Walk && descent > 0.0;
            if descent > settings.step_height || leaves_a_ladder || after.footing == Footing::Swimming {
                rate = rates[1];
            }
            if self.stops_at(number) {
                speed = speed.min(fastest(distance, 0.0, rate, seconds)).min(distance / seconds);
                break;
            }
            let [from, to] = [number.max(1), number + 1].map(|it| self.leg(it).normalized().unwrap_or(Vector::ZERO));
            if from != to {
                let turning = (2.0 * rate * SWING * self.cell_size).sqrt() / from.distance(to);
                speed = speed.min(fastest(distance, turning, rate, seconds));
            }
            distance += self.leg(number + 1).length();
            if fastest(distance, 0.0, rates[1], seconds) > speed {
                break;
            }
        }
        let mut velocity = away.normalized().unwrap_or(Vector::ZERO) * speed;
        if matches!(character.footing, Footing::Swimming | Footing::Climbing) && next.by == Move::Walk {
            // The step onto the bank is measured from the height of the waypoint before.
            let level = self.position(self.next.saturating_sub(1))[Y].min(next.position[Y]);
            let short = (level - character.position[Y]).max(0.0);
            velocity[Y] = fastest(short, 0.0, rate, seconds).min(short / seconds);
        }
        // Whoever has swung out onto a step may have walked on from there along the top of a platform.
        let is_too_high = character.position[Y] - next.position[Y] > self.cell_size / 2.0;
        if self.retried == Some(self.next) && character.is_grounded() && is_too_high {
            velocity[Y] = -self.settings.speed;
        }
        let holds_on = next.footing != Footing::Grounded || character.footing == Footing::Swimming;
        if holds_on && velocity[Y] == 0.0 { velocity.with(Y, HOLD) } else { velocity }
    }

    /// Steers a jump or a drop, so that the character is over its landing when it comes down.
    fn fly(&self, character: &Character<N>, seconds: f64) -> Intent<N> {
        let (next, settings) = (self.waypoints[self.next], &character.settings);
        let (start, end) = (self.position(self.next.saturating_sub(1)), self.position(self.next));
        let (away, above) = ((end - character.position).horizontal(), character.position[Y] - end[Y]);
        let (distance, rising, gravity) = (away.length(), character.velocity[Y], settings.gravity);
        let is_taking_off = self.phase == Phase::TakingOff;

        let mut speed = fastest(distance, 0.0, settings.air_acceleration, seconds);
        // The upward speed at which the feet pass the height of the landing.
        let passing = (rising * rising + 2.0 * gravity * above).max(0.0).sqrt();
        if !is_taking_off && passing > 0.0 {
            speed = speed.max(distance * gravity / (rising + passing).max(gravity * seconds));
            // Whoever gets there too early is under the ledge.
            if above < 0.0 && rising > passing {
                speed = speed.min((distance - self.cell_size / 2.0).max(0.0) * gravity / (rising - passing));
            }
        } else if is_taking_off && next.by == Move::Leap {
            speed = self.settings.speed;
        }
        let speed = speed.min(self.settings.speed).min(distance / seconds);
        let mut velocity = away.normalized().unwrap_or(Vector::ZERO) * speed;

        let run_up = (character.position - start).horizontal().length() + character.velocity.length() * seconds;
        let kept = (rising * settings.jump_cut).max(0.0);
        let cut_short = above + kept * kept / (2.0 * gravity);
        let is_high_enough = distance <= self.cell_size && cut_short >= self.cell_size;
        let takes_hold = next.footing == Footing::Climbing && above >= 0.0;
        let jump = match next.by {
            Move::Leap if is_taking_off => run_up >= self.cell_size / 2.0,
            Move::Jump | Move::Leap => is_taking_off || !(is_high_enough || takes_hold || rising <= 0.0),
            _ => false,
        };
        let goes_down = if is_taking_off { next.by == Move::Drop } else { character.is_grounded() };
        if goes_down && distance < SWING * self.cell_size {
            velocity[Y] = -self.settings.speed;
        } else if takes_hold || character.footing == Footing::Swimming {
            velocity[Y] = HOLD;
        }
        Intent::walk(velocity).with_jump(jump)
    }

    /// All that the box passes through in a dig, before it falls.
    fn hole(&self, character: &Character<N>) -> Option<Brush<N>> {
        let start = self.position(self.next.saturating_sub(1));
        let along = (self.position(self.next) - start).horizontal();
        let end = start + if along == Vector::ZERO { Vector::vertical(-self.stride) } else { along };
        let [from, to] = [start, end].map(|feet| Bounds::standing(feet, self.footprint));
        let min = Vector::<N>::from_fn(|axis| from.min[axis].min(to.min[axis]));
        let max = Vector::<N>::from_fn(|axis| from.max[axis].max(to.max[axis]));
        Some(Brush::new(Shape::cuboid(min, max)).with_power(self.settings.dig_power?).only(character.settings.blockers))
    }
}

fn starts_at_rest(by: Move) -> bool {
    by.is_airborne() || by == Move::Dig
}

/// The greatest speed for one step, after which the character can still slow to another within a distance.
fn fastest(distance: f64, end_speed: f64, rate: f64, seconds: f64) -> f64 {
    let half_step = rate * seconds / 2.0;
    ((half_step * half_step + 2.0 * BRAKING * rate * distance + end_speed * end_speed).sqrt() - half_step)
        .max(end_speed)
}
