//! One step of a character.

use super::body::{Gait, KinematicBody};
use super::{Character, Footing, Intent, Size, Stepped, checked};
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::vector::{Vector, X, Y, horizontal_axes};
use crate::readers::ground::GroundSurface;

/// The share of its height in liquid from which a character swims.
const SWIMMING: f64 = 0.5;
/// The share of its height in liquid up to which a character can leap out.
const SURFACED: f64 = 0.85;
/// How fast an idle character sinks, as a share of its swimming speed.
const SINKING: f64 = 0.2;
/// A character that has slid for this many seconds and got no lower is wedged in a notch, and can stand.
const WEDGED: f64 = 0.25;

impl<const N: usize> Character<N> {
    /// Moves the character on by `seconds`, which are at most one. Call this after each tick of the terrain, with
    /// the tick's length. If the step fails, nothing changes.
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
        check_step_length(seconds)?;
        checked("the wanted velocity", intent.wanted())?;
        self.validate()?;
        let mut settings = self.settings_without_growing();
        if settings.size != self.settings.size && KinematicBody::new(self.position, &self.settings, surface)?.can_grow()
        {
            settings.size = self.settings.size;
        }
        let mut body = KinematicBody::new(self.position, &settings, surface)?;

        let mut stepped = Stepped { cramped: settings.size != self.settings.size, ..Stepped::default() };
        self.last_size = Some(Size(Vector(settings.size)));
        self.ride(&mut body, seconds);
        let ridden_to = body.position;
        self.meet_pieces(&mut body, &mut stepped);
        if !body.is_ready() {
            self.footing = Footing::Waiting;
        } else if !body.get_clear(self.is_pinned) {
            self.footing = Footing::Buried;
            self.velocity = Vector::ZERO;
            self.jump_chance = None;
            self.fallen = 0.0;
        } else {
            self.is_pinned = false;
            stepped.pushed = body.position != ridden_to;
            self.travel(&mut body, intent, seconds, &mut stepped);
            self.press(&mut body, intent, seconds, &mut stepped);
        }
        self.note_floor(&mut body);
        self.position = body.position;
        self.holds_jump = intent.jump;
        Ok(stepped)
    }

    fn travel<S: GroundSurface<N> + ?Sized>(
        &mut self,
        body: &mut KinematicBody<N, S>,
        intent: Intent<N>,
        seconds: f64,
        stepped: &mut Stepped<N>,
    ) {
        let liquid = body.terrains.iter().find_map(|cells| Some((cells, cells.liquid(&body.bounds())?)));
        let submerged = liquid.map_or(0.0, |(_, (share, _))| share);
        let current = liquid.map_or(Vector::ZERO, |(cells, _)| cells.current(&body.bounds(), submerged));
        stepped.liquid = liquid.map(|(_, (_, material))| material);
        stepped.jumped = !self.settings.flies && self.try_to_jump(intent, submerged, seconds);
        let floating = self.way_to_float(body, intent, submerged);
        let floats = floating.is_some();
        let walks = self.is_grounded() && self.velocity[Y] <= 0.0;
        let rise = if floating == Some(Footing::Swimming) {
            self.swim(intent, current, seconds)
        } else if floats {
            self.velocity = toward(self.velocity, intent.wanted(), self.settings.acceleration * seconds);
            self.velocity[Y] * seconds
        } else {
            self.run(intent, current * submerged + self.drift, walks, seconds)
        };

        let gait = if floats {
            Gait::Floating
        } else if walks {
            Gait::OnFoot
        } else {
            Gait::Airborne
        };
        for cells in &mut body.terrains {
            cells.drops_through = intent.velocity[Y] < 0.0;
        }
        let height = body.position[Y];
        let is_down = self.move_body(body, intent, gait, rise, seconds, stepped);
        self.fallen = if self.velocity[Y] < 0.0 && !floats { self.fallen + height - body.position[Y] } else { 0.0 };

        let slide = if is_down && !floats { body.downhill() } else { None };
        let slide = self.unless_wedged(slide, body.position[Y], seconds);
        self.footing = if is_down && !body.is_ready() {
            Footing::Waiting
        } else if let Some(footing) = floating.filter(|&footing| footing == Footing::Swimming || !is_down) {
            footing
        } else if is_down && slide.is_none() {
            Footing::Grounded
        } else {
            Footing::Airborne
        };
        if let Some(downhill) = slide {
            self.slide(downhill);
        } else if is_down && self.footing != Footing::Waiting {
            if !walks && !floats {
                stepped.landed = Some(-self.velocity[Y]);
                stepped.fell = Some(self.fallen.max(0.0));
            }
            self.velocity[Y] = 0.0;
            self.fallen = 0.0;
        }
        if floats || (self.is_grounded() && (stepped.blocked || self.velocity == intent.wanted().horizontal())) {
            self.is_thrown = false;
        }
    }

    /// How the character is held up other than by the ground, if it is.
    #[inline]
    fn way_to_float<S: GroundSurface<N> + ?Sized>(
        &self,
        body: &KinematicBody<N, S>,
        intent: Intent<N>,
        submerged: f64,
    ) -> Option<Footing> {
        let holds_on = intent.velocity[Y] != 0.0 || self.footing == Footing::Climbing;
        if self.settings.flies {
            Some(Footing::Flying)
        } else if self.is_jumping {
            None
        } else if submerged > SWIMMING {
            Some(Footing::Swimming)
        } else {
            (holds_on && body.terrains.iter().any(|cells| cells.has_ladder(&body.bounds())))
                .then_some(Footing::Climbing)
        }
    }

    /// Moves the box by the horizontal velocity and by `rise`, and takes away the velocity that is stopped. Says
    /// whether the box ends on the ground.
    fn move_body<S: GroundSurface<N> + ?Sized>(
        &mut self,
        body: &mut KinematicBody<N, S>,
        intent: Intent<N>,
        gait: Gait,
        rise: f64,
        seconds: f64,
        stepped: &mut Stepped<N>,
    ) -> bool {
        let start = body.position;
        let offset = self.velocity.horizontal() * seconds;
        // A wall takes away the velocity toward it, so only the intent shows how hard the character presses.
        let is_steered = intent.wanted().horizontal().dot(self.velocity) > 0.0 && !self.is_thrown;
        let drive = if is_steered { intent.wanted() } else { self.velocity };
        let push = drive.with(Y, rise / seconds);
        let mut stopped = body.walk(offset, push, gait);
        stepped.blocked = stopped.contains(&true);

        let slope_drop = self.settings.max_slope * (body.position - start).horizontal().length();
        let depth = if gait == Gait::OnFoot { (self.settings.step_height + slope_drop).max(-rise) } else { -rise };
        let height = body.position[Y];
        let mut is_down = false;
        if rise > 0.0 {
            let (goes_on, aside) = body.rise(rise, start, push);
            stopped = math::each(|axis| stopped[axis] || aside[axis] * offset[axis] < 0.0);
            if !goes_on {
                self.velocity[Y] = 0.0;
                self.is_jumping = false;
            }
        } else if body.land_within(depth) {
            is_down = true;
        } else {
            body.shift(Y, rise);
        }
        if gait != Gait::OnFoot && stepped.blocked {
            let moved = body.position[Y] - height;
            let mut walls = horizontal_axes::<N>().filter(|&axis| stopped[axis]);
            is_down &= !walls.any(|axis| body.enter_passage(Y, moved, axis, offset[axis]));
        }
        self.velocity = Vector::from_fn(|axis| if stopped[axis] { 0.0 } else { self.velocity[axis] });
        is_down
    }

    fn try_to_jump(&mut self, intent: Intent<N>, submerged: f64, seconds: f64) -> bool {
        let run_down = |timer: Option<f64>| timer.map(|left| left - seconds).filter(|&left| left > -1e-9);
        let has_footing = matches!(self.footing, Footing::Grounded | Footing::Climbing) && submerged <= SURFACED;
        let can_leap = self.footing == Footing::Swimming && submerged <= SURFACED;
        self.jump_chance = if has_footing { Some(self.settings.coyote_time) } else { run_down(self.jump_chance) };
        self.jump_press =
            if intent.jump && !self.holds_jump { Some(self.settings.jump_buffer) } else { run_down(self.jump_press) };

        if self.is_jumping && (!intent.jump || self.velocity[Y] <= 0.0) {
            if self.velocity[Y] > 0.0 {
                self.velocity[Y] *= self.settings.jump_cut;
            }
            self.is_jumping = false;
        }
        let jumps = self.jump_press.is_some() && (self.jump_chance.is_some() || can_leap);
        if jumps {
            // A leap out of liquid is measured from the liquid's surface.
            let depth = if can_leap { submerged * self.settings.size[Y] } else { 0.0 };
            self.velocity[Y] = (2.0 * self.settings.gravity * (self.settings.jump_height + depth)).sqrt();
            self.jump_press = None;
            self.jump_chance = None;
            self.is_jumping = true;
        }
        jumps
    }

    /// Changes the velocity of a character that is out of liquid, and returns how far it rises. One that wades has a
    /// `drift`.
    fn run(&mut self, intent: Intent<N>, drift: Vector<N>, walks: bool, seconds: f64) -> f64 {
        let rate = if walks { self.settings.acceleration } else { self.settings.air_acceleration };
        let upward = self.velocity[Y];
        let level = self.velocity.horizontal();
        let mut wanted = intent.wanted().horizontal() + drift;
        if self.is_thrown && !walks {
            // Steering only adds what the throw lacks of the wanted speed in that direction.
            let heading = wanted.normalized().unwrap_or(Vector::ZERO);
            wanted = level + heading * (wanted.length() - level.dot(heading)).max(0.0);
        }
        self.velocity = toward(level, wanted, rate * seconds);
        self.velocity[Y] = (upward - self.settings.gravity * seconds).max(-self.settings.terminal_speed);
        // The mean of the old and the new speed makes a jump as high whatever the length of a step.
        (upward + self.velocity[Y]) / 2.0 * seconds
    }

    /// Changes the velocity of a character in liquid, which also brakes a dive, and returns how far it rises.
    fn swim(&mut self, intent: Intent<N>, current: Vector<N>, seconds: f64) -> f64 {
        let fastest = self.settings.swim_speed;
        let mut wanted = intent.wanted();
        if intent.jump {
            wanted[Y] = fastest;
        } else if wanted[Y] == 0.0 {
            wanted[Y] = -SINKING * fastest;
        }
        let wanted = current + toward(Vector::ZERO, wanted, fastest);
        let braking = if (self.velocity - current).length() > fastest { 2.0 * self.settings.gravity } else { 0.0 };
        self.velocity = toward(self.velocity, wanted, (self.settings.air_acceleration + braking) * seconds);
        self.velocity[Y] * seconds
    }

    /// Times a slide that gets no lower, and gives `slide` back unless the character is wedged.
    fn unless_wedged(&mut self, slide: Option<Vector<N>>, height: f64, seconds: f64) -> Option<Vector<N>> {
        let stall = self.stall.filter(|(from, _)| (from - height).abs() < self.settings.size[Y] / 50.0);
        self.stall = match stall {
            Some((from, time)) => Some((from, (time + seconds).min(WEDGED))),
            None if slide.is_some() => Some((height, 0.0)),
            None => None,
        };
        if self.stall.is_none_or(|(_, time)| time < WEDGED) { slide } else { None }
    }

    /// Turns the character's fall down a slope, at a speed that steering alone cannot take away in a step.
    fn slide(&mut self, downhill: Vector<N>) {
        let least = (self.settings.gravity * self.settings.size[X] / 4.0).sqrt();
        let missing = (least - self.velocity.dot(downhill)).max(0.0);
        self.velocity += downhill * missing;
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

#[inline]
pub(super) fn check_step_length(seconds: f64) -> Result<()> {
    error::require(seconds > 0.0 && seconds <= 1.0, "the length of a step", seconds, "above zero, and at most a second")
}
