//! Each explosion's shell as it comes in, and its flash. The engine knows of neither.

use glam::{Vec2, Vec3, vec2, vec3};
use landslip::{Command, Edit, Explosion};
use landslip_scene::Scene;

use super::camera::Camera;
use super::canvas::{Canvas, Ink, Pixel};

const FLIGHT_TICKS: f32 = 14.0;
const FLASH_TICKS: f32 = 12.0;

pub(super) struct Shells<const N: usize>(Vec<(u64, Explosion<N>)>);

impl<const N: usize> Shells<N> {
    pub fn of(scene: &Scene<N>) -> Self {
        let explosions = scene.cues.iter().filter_map(|cue| match cue.command {
            Command::Edit(Edit::Explode(explosion)) if cue.tick < scene.ticks => Some((cue.tick, explosion)),
            _ => None,
        });
        Self(explosions.collect())
    }

    /// Draws the shells as they are once `ticks` have run.
    pub fn draw(&self, ticks: u64, camera: &dyn Camera<N>, canvas: &mut Canvas) {
        for (tick, explosion) in &self.0 {
            let (center, cell) = camera.locate(explosion.center);
            let age = (ticks as i64 - *tick as i64) as f32;
            if (-FLIGHT_TICKS..=0.0).contains(&age) {
                tracer(canvas, center, (1.0 - age) / FLIGHT_TICKS);
            } else if (0.0..FLASH_TICKS).contains(&age) {
                flash(canvas, center, explosion.radius as f32 * cell, age / FLASH_TICKS);
            }
        }
    }
}

fn fire(color: Vec3, coverage: f32) -> Ink {
    Ink { pixel: Pixel { color, glow: vec3(0.8, 0.4, 0.1) }, coverage: 1.0 }.thinned(coverage.clamp(0.0, 1.0))
}

/// A streak that still has `remaining` of its way to go.
fn tracer(canvas: &mut Canvas, target: Vec2, remaining: f32) {
    let way = vec2(-0.5, -0.3) * canvas.size[0] as f32;
    let head = target + way * remaining;
    let tail = way * 0.09;
    canvas.lay(head.min(head + tail) - 4.0, head.max(head + tail) + 4.0, |point| {
        let share = ((point - head).dot(tail) / tail.length_squared()).clamp(0.0, 1.0);
        let color = vec3(1.0, 0.95, 0.7).lerp(vec3(0.9, 0.4, 0.1), share.sqrt());
        fire(color, (2.8 * (1.0 - share) - point.distance(head + tail * share)).min(1.0 - share))
    });
}

/// A ball of fire that has lived `age` of its life.
fn flash(canvas: &mut Canvas, center: Vec2, radius: f32, age: f32) {
    let reach = radius * (1.0 + 0.5 * age) + 1.0;
    canvas.lay(center - reach, center + reach, |point| {
        let outward = point.distance(center) / reach;
        let color = vec3(1.0, 1.0, 0.85).lerp(vec3(0.95, 0.38, 0.08), (outward * outward + age).min(1.0));
        fire(color, (4.0 * (1.0 - outward)).min(1.0) * (1.0 - age).powi(2) * 1.3)
    });
}
