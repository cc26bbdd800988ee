//! Before a risky move, a mob tries it on a copy of itself.

use super::Mob;
use crate::base::error::Result;
use crate::base::math;
use crate::base::vector::{Vector, Y};
use crate::data::grid::Bounds;
use crate::readers::character::body::{Body, Gait};
use crate::readers::character::{Footing, Intent};
use crate::readers::ground::GroundSurface;

/// In seconds: the longest move that is tried, and the time for which a mob with no move waits.
const FORESIGHT: f64 = 2.5;
const PAUSE: f64 = 0.5;

/// A move that gets somewhere and ends safely, with room to stop.
#[derive(Clone, Copy)]
struct Move<const N: usize> {
    intent: Intent<N>,
    seconds: f64,
    /// Whether it only slides along a wall.
    scrapes: bool,
}

impl<const N: usize> Mob<N> {
    /// Goes on if the way is plain. Otherwise it walks on or jumps if that ends well, or digs, or turns back.
    pub(super) fn look_ahead<S: GroundSurface<N> + ?Sized>(&mut self, surface: &S, seconds: f64) -> Result<()> {
        // It holds the button to stay afloat, and presses it only for a leap that it has tried.
        let swims = self.character.footing == Footing::Swimming;
        (self.intent.jump, self.character.holds_jump) = (swims, swims);
        if Vector(self.intent.velocity) == Vector::ZERO || (!self.was_blocked && self.is_plain(surface, seconds)?) {
            return Ok(());
        }

        let walk = self.rehearse(surface, self.intent, seconds)?;
        if walk.is_none_or(|walk| walk.scrapes) {
            self.character.holds_jump = false;
            if let Some(jump) =
                self.rehearse(surface, self.intent.with_jump(true), seconds)?.filter(|jump| !jump.scrapes)
            {
                (self.intent, self.resolve) = (jump.intent, jump.seconds);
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
        let back = Intent { velocity: (Vector(self.intent.velocity) * -1.0).0, ..self.intent };
        let body = Body::new(self.character.position, &self.character.settings, surface)?;
        // Where it burns already, any way is better than none.
        let otherwise = if self.burns(&body, body.bounds()) { self.intent } else { Intent::STILL.with_jump(back.jump) };
        drop(body);
        (self.intent, self.resolve) =
            self.rehearse(surface, back, seconds)?.map_or((otherwise, PAUSE), |it| (back, it.seconds));
        self.patience = self.patience.max(1.0);
        Ok(())
    }

    /// Whether there is harmless ground or water where it could stop, if it began to in the next step.
    fn is_plain<S: GroundSurface<N> + ?Sized>(&self, surface: &S, seconds: f64) -> Result<bool> {
        let (settings, speed) = (&self.character.settings, self.settings.speed);
        let ahead = (3.0 * speed * seconds + speed * speed / (2.0 * settings.acceleration)).min(8.0 * settings.size[0]);
        let mut body = Body::new(self.character.position, settings, surface)?;
        let offset = Vector(self.intent.velocity).normalized().unwrap_or(Vector::ZERO) * ahead;
        body.walk(offset, Vector(self.intent.velocity), Gait::OnFoot);
        let depth = settings.step_height + settings.max_slope * ahead / 2.0;
        let is_held =
            self.character.footing == Footing::Swimming || (body.land_within(depth) && body.downhill().is_none());
        Ok(is_held && !self.is_in_danger(&body))
    }

    fn burns<S: GroundSurface<N> + ?Sized>(&self, body: &Body<N, S>, bounds: Bounds<N>) -> bool {
        body.terrains.iter().any(|cells| cells.touches(&bounds, &self.settings.avoids))
    }

    /// What is just below it counts, so it does not hang over a pool by its heels.
    fn is_in_danger<S: GroundSurface<N> + ?Sized>(&self, body: &Body<N, S>) -> bool {
        let (settings, mut bounds) = (&self.character.settings, body.bounds());
        bounds.min[Y] -= settings.step_height.min(settings.size[Y]) + 100.0 * body.hair();
        self.burns(body, bounds)
    }

    fn rehearse<S: GroundSurface<N> + ?Sized>(
        &self,
        surface: &S,
        intent: Intent<N>,
        seconds: f64,
    ) -> Result<Option<Move<N>>> {
        let (settings, start) = (&self.character.settings, self.character.position);
        let (mut copy, mut body) = (self.character.clone(), Body::new(start, settings, surface)?);
        let (heading, was_burning) =
            (Vector(intent.velocity).normalized().unwrap_or(Vector::ZERO), self.burns(&body, body.bounds()));
        let mut arrived = None;
        for step in 1..=math::ceil(FORESIGHT / seconds).min(1000) {
            let stepped = copy.step(surface, if arrived.is_some() { Intent::STILL } else { intent }, seconds)?;
            body.position = copy.position;
            if (!was_burning && self.burns(&body, body.bounds()))
                || start[Y] - copy.position[Y] > self.settings.max_drop
            {
                break;
            }
            if !matches!(copy.footing, Footing::Grounded | Footing::Swimming) {
                continue;
            }
            let (progress, speed) = ((copy.position - start).dot(heading), copy.velocity.horizontal().length());
            match arrived {
                Some(_) if speed == 0.0 => return Ok(arrived.filter(|_| !self.is_in_danger(&body))),
                None if progress >= settings.size[0] / 2.0 && !self.is_in_danger(&body) => {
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
