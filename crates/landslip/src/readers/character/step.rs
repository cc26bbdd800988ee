//! One step of a character.

use super::body::{Body, Gait};
use super::{Character, Footing, Intent, Size, Stepped, checked, hits};
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::vector::{Vector, Y, horizontal_axes};
use crate::readers::ground::GroundSurface;

/// The share of its height in liquid from which a character swims, and that up to which it can leap out.
const SWIMMING: f64 = 0.5;
const SURFACED: f64 = 0.85;
/// As a share of its swimming speed.
const SINKING: f64 = 0.2;
/// One that has slid for this many seconds and got no lower is wedged in a notch, and can stand.
const WEDGED: f64 = 0.25;

impl<const N: usize> Character<N> {
    /// Moves it on by `seconds`, which are at most one. Call it after each tick of the terrain, with
    /// the tick's length. If it fails, nothing changes.
    pub fn step(
        &mut self,
        surface: &(impl GroundSurface<N> + ?Sized),
        intent: Intent<N>,
        seconds: impl Into<f64>,
    ) -> Result<Stepped<N>> {
        self.run_step(surface, intent, seconds.into())
    }

    #[inline(never)]
    pub(crate) fn run_step<S: GroundSurface<N> + ?Sized>(
        &mut self,
        surface: &S,
        intent: Intent<N>,
        seconds: f64,
    ) -> Result<Stepped<N>> {
        error::require(
            seconds > 0.0 && seconds <= 1.0,
            "the length of a step",
            seconds,
            "above zero, and at most a second",
        )?;
        checked("the wanted velocity", Vector(intent.velocity))?;
        self.validate()?;
        let mut settings = self.settings_without_growing();
        if settings.size != self.settings.size && Body::new(self.position, &self.settings, surface)?.can_grow() {
            settings.size = self.settings.size;
        }
        let mut body = Body::new(self.position, &settings, surface)?;

        let mut stepped = Stepped { cramped: settings.size != self.settings.size, ..Stepped::default() };
        self.last_size = Some(Size(Vector(settings.size)));
        self.find_hits(&body, &mut stepped);
        if !body.is_ready() {
            self.footing = Footing::Waiting;
        } else if !body.get_clear() {
            (self.footing, self.velocity, self.jump_chance) = (Footing::Buried, Vector::ZERO, None);
            self.fallen = 0.0;
        } else {
            stepped.pushed = body.position != self.position;
            self.travel(&mut body, intent, seconds, &mut stepped);
        }
        (self.position, self.holds_jump) = (body.position, intent.jump);
        Ok(stepped)
    }

    fn find_hits<S: GroundSurface<N> + ?Sized>(&mut self, body: &Body<N, S>, stepped: &mut Stepped<N>) {
        body.terrains.iter().for_each(|cells| hits::find(cells, &body.bounds(), &mut stepped.hits));
        if !(stepped.hits.is_empty() && self.touching.is_empty()) {
            let known = std::mem::replace(&mut self.touching, stepped.hits.iter().map(|hit| hit.debris).collect());
            stepped.hits.retain(|hit| !known.contains(&hit.debris));
        }
    }

    fn travel<S: GroundSurface<N> + ?Sized>(
        &mut self,
        body: &mut Body<N, S>,
        intent: Intent<N>,
        seconds: f64,
        stepped: &mut Stepped<N>,
    ) {
        let liquid = body.terrains.iter().find_map(|cells| cells.liquid(&body.bounds()));
        let submerged = liquid.map_or(0.0, |(share, _)| share);
        stepped.liquid = liquid.map(|(_, material)| material);
        stepped.jumped = self.try_to_jump(intent, submerged, seconds);
        let swims = submerged > SWIMMING && !self.is_jumping;
        let walks = self.is_grounded() && self.velocity[Y] <= 0.0;
        let rise = if swims { self.swim(intent, seconds) } else { self.run(intent, walks, seconds) };

        let gait = match () {
            () if swims => Gait::Swimming,
            () if walks => Gait::OnFoot,
            () => Gait::Airborne,
        };
        let height = body.position[Y];
        let is_down = self.move_body(body, intent, gait, (rise, seconds), stepped);
        self.fallen = if self.velocity[Y] < 0.0 && !swims { self.fallen + height - body.position[Y] } else { 0.0 };

        let slide = (is_down && !swims).then(|| body.downhill()).flatten();
        let slide = self.unless_wedged(slide, body.position[Y], seconds);
        self.footing = match () {
            () if is_down && !body.is_ready() => Footing::Waiting,
            () if swims => Footing::Swimming,
            () if is_down && slide.is_none() => Footing::Grounded,
            () => Footing::Airborne,
        };
        if let Some(downhill) = slide {
            self.slide(downhill);
        } else if is_down && self.footing != Footing::Waiting {
            stepped.landed = (!walks && !swims).then_some(-self.velocity[Y]);
            stepped.fell = stepped.landed.map(|_| self.fallen.max(0.0));
            (self.velocity[Y], self.fallen) = (0.0, 0.0);
        }
        if swims || (self.is_grounded() && (stepped.blocked || self.velocity == Vector(intent.velocity).horizontal())) {
            self.is_thrown = false;
        }
    }

    /// Moves it by its level velocity and by `rise`, takes away the velocity that is stopped, and says whether it is down.
    fn move_body<S: GroundSurface<N> + ?Sized>(
        &mut self,
        body: &mut Body<N, S>,
        intent: Intent<N>,
        gait: Gait,
        (rise, seconds): (f64, f64),
        stepped: &mut Stepped<N>,
    ) -> bool {
        let (start, offset) = (body.position, self.velocity.horizontal() * seconds);
        // A wall takes away the velocity toward it, so only the intent shows how hard it presses.
        let is_steered = Vector(intent.velocity).horizontal().dot(self.velocity) > 0.0 && !self.is_thrown;
        let mut push = if is_steered { intent.velocity } else { self.velocity.0 };
        push[1] = rise / seconds;
        let mut stopped = body.walk(offset, Vector(push), gait);
        stepped.blocked = stopped.contains(&true);

        let slope_drop = self.settings.max_slope * (body.position - start).horizontal().length();
        let depth = if gait == Gait::OnFoot { (self.settings.step_height + slope_drop).max(-rise) } else { -rise };
        let (height, mut is_down) = (body.position[Y], false);
        if rise > 0.0 {
            let (goes_on, aside) = body.rise(rise, start, Vector(push));
            stopped = math::each(|axis| stopped[axis] || aside[axis] * offset[axis] < 0.0);
            if !goes_on {
                (self.velocity[Y], self.is_jumping) = (0.0, false);
            }
        } else if body.land_within(depth) {
            is_down = true;
        } else {
            body.shift(1, rise);
        }
        if gait != Gait::OnFoot && stepped.blocked {
            let moved = body.position[Y] - height;
            let mut walls = horizontal_axes::<N>().filter(|&axis| stopped[axis]);
            is_down &= !walls.any(|axis| body.enter_passage(1, moved, axis, offset[axis]));
        }
        self.velocity = Vector::from_fn(|axis| if stopped[axis] { 0.0 } else { self.velocity[axis] });
        is_down
    }

    fn try_to_jump(&mut self, intent: Intent<N>, submerged: f64, seconds: f64) -> bool {
        let run_down = |timer: Option<f64>| timer.map(|left| left - seconds).filter(|&left| left > -1e-9);
        let has_footing = self.is_grounded() && submerged <= SURFACED;
        let can_leap = self.footing == Footing::Swimming && submerged <= SURFACED;
        self.jump_chance = if has_footing { Some(self.settings.coyote_time) } else { run_down(self.jump_chance) };
        self.jump_press =
            if intent.jump && !self.holds_jump { Some(self.settings.jump_buffer) } else { run_down(self.jump_press) };

        if self.is_jumping && (!intent.jump || self.velocity[Y] <= 0.0) {
            self.velocity[Y] *= if self.velocity[Y] > 0.0 { self.settings.jump_cut } else { 1.0 };
            self.is_jumping = false;
        }
        let jumps = self.jump_press.is_some() && (self.jump_chance.is_some() || can_leap);
        if jumps {
            // A leap is measured from the surface.
            let depth = if can_leap { submerged * self.settings.size[Y] } else { 0.0 };
            self.velocity[Y] = (2.0 * self.settings.gravity * (self.settings.jump_height + depth)).sqrt();
            (self.jump_press, self.jump_chance, self.is_jumping) = (None, None, true);
        }
        jumps
    }

    /// Changes its velocity out of liquid, and returns how far it rises.
    fn run(&mut self, intent: Intent<N>, walks: bool, seconds: f64) -> f64 {
        let rate = if walks { self.settings.acceleration } else { self.settings.air_acceleration };
        let (upward, level) = (self.velocity[Y], self.velocity.horizontal());
        let mut wanted = Vector(intent.velocity).horizontal();
        if self.is_thrown && !walks {
            // Steering only adds what it lacks of the wanted speed in that direction.
            let heading = wanted.normalized().unwrap_or(Vector::ZERO);
            wanted = level + heading * (wanted.length() - level.dot(heading)).max(0.0);
        }
        self.velocity = toward(level, wanted, rate * seconds);
        self.velocity[Y] = (upward - self.settings.gravity * seconds).max(-self.settings.terminal_speed);
        // The mean of the two makes a jump as high whatever the length of a step.
        (upward + self.velocity[Y]) / 2.0 * seconds
    }

    /// The same in liquid, which also brakes a dive.
    fn swim(&mut self, intent: Intent<N>, seconds: f64) -> f64 {
        let (fastest, mut wanted) = (self.settings.swim_speed, intent.velocity);
        wanted[Y] = if intent.jump {
            fastest
        } else if wanted[Y] == 0.0 {
            -SINKING * fastest
        } else {
            wanted[Y]
        };
        let wanted = toward(Vector::ZERO, Vector(wanted), fastest);
        let braking = if self.velocity.length() > fastest { 2.0 * self.settings.gravity } else { 0.0 };
        self.velocity = toward(self.velocity, wanted, (self.settings.air_acceleration + braking) * seconds);
        self.velocity[Y] * seconds
    }

    fn unless_wedged(&mut self, slide: Option<Vector<N>>, height: f64, seconds: f64) -> Option<Vector<N>> {
        let stall = self.stall.filter(|(from, _)| (from - height).abs() < self.settings.size[Y] / 50.0);
        self.stall = stall.map(|(from, time)| (from, (time + seconds).min(WEDGED))).or(slide.map(|_| (height, 0.0)));
        slide.filter(|_| self.stall.is_none_or(|(_, time)| time < WEDGED))
    }

    /// Turns its fall down a slope. Steering alone cannot take that away in a step.
    fn slide(&mut self, downhill: Vector<N>) {
        let least = (self.settings.gravity * self.settings.size[0] / 4.0).sqrt();
        let missing = (least - self.velocity.dot(downhill)).max(0.0);
        self.velocity = self.velocity + downhill * missing;
        self.velocity[Y] = self.velocity[Y].max(-4.0 * least);
    }
}

/// `from`, moved no further than `most` toward `to`.
#[inline]
fn toward<const N: usize>(from: Vector<N>, to: Vector<N>, most: f64) -> Vector<N> {
    let way = to - from;
    let squared = way.length_squared();
    if squared <= most * most { to } else { from + way * (most / squared.sqrt()) }
}
