//! Before a risky move, a mob tries it on a copy of itself.

use super::Mob;
use crate::base::error::Result;
use crate::base::math;
use crate::base::vector::{Vector, X, Y};
use crate::data::grid::Bounds;
use crate::readers::character::body::{Gait, KinematicBody};
use crate::readers::character::{Footing, Intent};
use crate::readers::ground::GroundSurface;

/// The longest move that is tried, in seconds.
const FORESIGHT: f64 = 2.5;
/// The seconds for which a mob with no safe move waits.
const PAUSE: f64 = 0.5;

/// A move that gets somewhere and ends safely, with room to stop.
#[derive(Clone, Copy)]
struct Move<const N: usize> {
    intent: Intent<N>,
    seconds: f64,
    /// Whether the move only slides along a wall.
    scrapes: bool,
}

impl<const N: usize> Mob<N> {
    /// Keeps the mob's intent if the way is plain. Otherwise the mob walks on or jumps if that ends well, or digs, or
    /// turns back.
    pub(super) fn look_ahead<S: GroundSurface<N> + ?Sized>(&mut self, surface: &S, seconds: f64) -> Result<()> {
        // A mob holds the button to stay afloat, and presses it only for a leap that it has tried.
        let swims = self.character.footing == Footing::Swimming;
        self.intent.jump = swims;
        self.character.holds_jump = swims;
        if self.intent.wanted() == Vector::ZERO || (!self.was_blocked && self.is_plain(surface, seconds)?) {
            return Ok(());
        }

        let walk = self.rehearse(surface, self.intent, seconds)?;
        if walk.is_none_or(|walk| walk.scrapes) {
            self.character.holds_jump = false;
            if let Some(jump) = self.rehearse(surface, self.intent.with_jump(true), seconds)?
                && (!jump.scrapes || walk.is_none())
            {
                self.intent = jump.intent;
                self.resolve = jump.seconds;
                return Ok(());
            }
            self.character.holds_jump = swims;
        }
        self.digs = walk.is_none() && self.was_blocked && self.can_dig(surface)?;
        if let Some(walk) = walk {
            self.resolve = walk.seconds;
        } else if self.digs {
            self.resolve = self.settings.dig_time;
        } else {
            self.turn_back(surface, seconds)?;
        }
        Ok(())
    }

    fn turn_back<S: GroundSurface<N> + ?Sized>(&mut self, surface: &S, seconds: f64) -> Result<()> {
        let back = Intent::walk(-self.intent.wanted()).with_jump(self.intent.jump);
        let body = KinematicBody::new(self.character.position, &self.character.settings, surface)?;
        // A mob that burns already keeps going, because any way is better than none.
        let otherwise = if self.burns(&body, body.bounds()) { self.intent } else { Intent::STILL.with_jump(back.jump) };
        drop(body);
        if let Some(retreat) = self.rehearse(surface, back, seconds)? {
            self.intent = back;
            self.resolve = retreat.seconds;
        } else {
            self.intent = otherwise;
            self.resolve = PAUSE;
        }
        self.patience = self.patience.max(1.0);
        Ok(())
    }

    /// Whether there is harmless ground or water where the mob would stop, if it began to brake in the next step.
    fn is_plain<S: GroundSurface<N> + ?Sized>(&self, surface: &S, seconds: f64) -> Result<bool> {
        let settings = &self.character.settings;
        let speed = self.settings.speed;
        let braking_distance = speed * speed / (2.0 * settings.acceleration);
        let ahead = (3.0 * speed * seconds + braking_distance).min(8.0 * settings.size[X]);
        let mut body = KinematicBody::new(self.character.position, settings, surface)?;
        body.walk(self.intent.heading() * ahead, self.intent.wanted(), Gait::OnFoot);
        let depth = settings.step_height + settings.max_slope * ahead / 2.0;
        let is_held = matches!(self.character.footing, Footing::Swimming | Footing::Flying)
            || (body.land_within(depth) && body.downhill().is_none());
        Ok(is_held && !self.is_in_danger(&body))
    }

    fn burns<S: GroundSurface<N> + ?Sized>(&self, body: &KinematicBody<N, S>, bounds: Bounds<N>) -> bool {
        body.terrains.iter().any(|cells| cells.touches(&bounds, &self.settings.avoids))
    }

    /// Whether the box is in or just above what the mob avoids, so that a mob does not hang over a pool by its heels.
    fn is_in_danger<S: GroundSurface<N> + ?Sized>(&self, body: &KinematicBody<N, S>) -> bool {
        let settings = &self.character.settings;
        let mut bounds = body.bounds();
        bounds.min[Y] -= settings.step_height.min(settings.size[Y]) + 100.0 * body.hair();
        self.burns(body, bounds)
    }

    /// Tries an intent on a copy of the character. Returns the move if it gets somewhere and ends safely.
    fn rehearse<S: GroundSurface<N> + ?Sized>(
        &self,
        surface: &S,
        intent: Intent<N>,
        seconds: f64,
    ) -> Result<Option<Move<N>>> {
        let settings = &self.character.settings;
        let start = self.character.position;
        let heading = intent.heading();
        let mut copy = self.character.clone();
        let mut body = KinematicBody::new(start, settings, surface)?;
        let was_burning = self.burns(&body, body.bounds());
        let mut arrived = None;
        for step in 1..=math::ceil(FORESIGHT / seconds).min(1000) {
            let stepped = copy.step(surface, if arrived.is_some() { Intent::STILL } else { intent }, seconds)?;
            body.position = copy.position;
            if (!was_burning && self.burns(&body, body.bounds()))
                || start[Y] - copy.position[Y] > self.settings.max_drop
            {
                break;
            }
            if !matches!(copy.footing, Footing::Grounded | Footing::Swimming | Footing::Flying) {
                continue;
            }
            let progress = (copy.position - start).dot(heading);
            let speed = copy.velocity.horizontal().length();
            match arrived {
                Some(_) if speed == 0.0 => return Ok(if self.is_in_danger(&body) { None } else { arrived }),
                None if progress >= settings.size[X] / 2.0 && !self.is_in_danger(&body) => {
                    let is_higher = copy.position[Y] - start[Y] > settings.step_height;
                    arrived = Some(Move {
                        intent,
                        seconds: (f64::from(step) - 0.5) * seconds,
                        scrapes: stepped.blocked && !is_higher,
                    });
                }
                None if stepped.blocked && copy.velocity.length() < self.settings.speed / 8.0 => break,
                _ => {}
            }
        }
        Ok(None)
    }
}
