//! Pictures of a run, drawn for people, on the CPU.

mod animation;
mod canvas;
mod faces;
mod figure;
mod model_view;
mod raster;
mod scale;
mod shells;
mod side_view;
mod stage;

use std::path::Path;

use glam::Vec2;
use landslip::Terrain;
use landslip_scene::{Error, Result, Scene, Walker, map};

use animation::Animation;
use canvas::Canvas;
pub(crate) use model_view::ModelView;
use scale::Scale;
use shells::Shells;
pub(crate) use side_view::SideView;

/// A run is drawn at 30 frames a second, or with fewer if it would have more frames than this.
const MOST_FRAMES: u64 = 240;

/// Where a picture that follows the viewer is centered.
fn focus<const N: usize>(terrain: &Terrain<N>) -> [f64; N] {
    terrain.viewers().next().map_or([0.0; N], |(_, viewer)| viewer.center)
}

/// A view of a whole terrain, or of what is around its viewer. It may keep what it has drawn, and redraw only what changed.
pub(crate) trait Camera<const N: usize>: Send {
    fn draw(&mut self, terrain: &Terrain<N>, walkers: &[Walker<N>]) -> Result<Canvas>;

    /// Where a point is in the picture, and the pixels that a cell spans.
    fn locate(&self, point: [f64; N]) -> (Vec2, f32);
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Png,
    Gif,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match map::extension(path).as_str() {
            "png" => Ok(Self::Png),
            "gif" => Ok(Self::Gif),
            _ => Err(map::wrong_extension(path, "a picture", "a .png or a .gif")),
        }
    }

    /// When the view moves, each frame of a GIF is stored whole, so they are smaller.
    fn longest_side(self, moves: bool) -> usize {
        match self {
            Self::Png => 2048,
            Self::Gif if moves => 720,
            Self::Gif => 1024,
        }
    }
}

pub(crate) struct Recorder<const N: usize> {
    camera: Box<dyn Camera<N>>,
    shells: Shells<N>,
    /// `None` for a still.
    animation: Option<Animation>,
    ticks_a_frame: u64,
    tick: u64,
    /// Why a frame could not be drawn. No more are tried.
    failure: Option<Error>,
}

impl<const N: usize> Recorder<N> {
    pub fn new(scene: &Scene<N>, format: Format, camera: fn(&Scene<N>, Format) -> Box<dyn Camera<N>>) -> Result<Self> {
        let scaled = Scale::of(&scene.terrain).scene(scene)?;
        let (camera, shells) = (camera(&scaled, format), Shells::of(&scaled));
        let ticks_a_frame = scene.ticks.div_ceil(MOST_FRAMES).max(2);
        let animation = (format == Format::Gif).then(|| Animation::new(ticks_a_frame));
        let mut recorder = Self { camera, shells, animation, ticks_a_frame, tick: 0, failure: None };
        recorder.add_frame(&scene.terrain, &scene.walkers);
        Ok(recorder)
    }

    pub fn after_tick(&mut self, terrain: &Terrain<N>, walkers: &[Walker<N>]) {
        self.tick += 1;
        if self.tick.is_multiple_of(self.ticks_a_frame) {
            self.add_frame(terrain, walkers);
        }
    }

    /// The file, given the terrain after the last tick.
    pub fn finish(mut self, terrain: &Terrain<N>, walkers: &[Walker<N>]) -> Result<Vec<u8>> {
        self.failure.map_or(Ok(()), Err)?;
        let last = draw(&mut *self.camera, terrain, walkers)?.develop();
        match self.animation {
            Some(mut animation) => {
                animation.push(last);
                animation.encode().map_err(Error::new)
            }
            None => Ok(last.to_png()?),
        }
    }

    fn add_frame(&mut self, terrain: &Terrain<N>, walkers: &[Walker<N>]) {
        let Some(animation) = self.animation.as_mut().filter(|_| self.failure.is_none()) else { return };
        match draw(&mut *self.camera, terrain, walkers) {
            Ok(mut canvas) => {
                self.shells.draw(self.tick, &*self.camera, &mut canvas);
                animation.push(canvas.develop());
            }
            Err(error) => self.failure = Some(error),
        }
    }
}

fn draw<const N: usize>(camera: &mut dyn Camera<N>, terrain: &Terrain<N>, walkers: &[Walker<N>]) -> Result<Canvas> {
    let scale = Scale::of(terrain);
    camera.draw(&*scale.terrain(terrain)?, &scale.walkers(walkers)?)
}
