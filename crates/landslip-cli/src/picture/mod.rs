//! Pictures of a run, drawn for people, on the CPU.

mod animation;
mod camera;
mod canvas;
mod faces;
mod figure;
mod lighting;
mod model_view;
mod raster;
mod scale;
mod shells;
mod side_view;
mod stage;
mod stress;

use landslip::Terrain;
use landslip_scene::{Error, Result, Scene, Walker};

use animation::Animation;
pub(crate) use camera::{Camera, Format};
use canvas::Canvas;
pub(crate) use model_view::ModelView;
use scale::Scale;
use shells::Shells;
pub(crate) use side_view::SideView;
use stress::StressColors;

/// A run is drawn at 30 frames a second, or with fewer if it would have more frames than this.
const MOST_FRAMES: u64 = 240;

pub(crate) struct Recorder<const N: usize> {
    camera: Box<dyn Camera<N>>,
    shells: Shells<N>,
    /// `None` if cells have their own colors.
    stress: Option<StressColors<N>>,
    /// `None` for a still.
    animation: Option<Animation>,
    ticks_a_frame: u64,
    tick: u64,
    /// Why a frame could not be drawn. No more are tried.
    failure: Option<Error>,
}

impl<const N: usize> Recorder<N> {
    pub fn new(
        scene: &Scene<N>,
        format: Format,
        shows_stress: bool,
        camera: fn(&Scene<N>, Format) -> Box<dyn Camera<N>>,
    ) -> Result<Self> {
        let scaled = Scale::of(&scene.terrain).scene(scene)?;
        let camera = camera(&scaled, format);
        let shells = Shells::of(&scaled);
        let ticks_a_frame = scene.ticks.div_ceil(MOST_FRAMES).max(2);
        let animation = (format == Format::Gif).then(|| Animation::new(ticks_a_frame));
        let stress = shows_stress.then(StressColors::default);
        let mut recorder = Self { camera, shells, stress, animation, ticks_a_frame, tick: 0, failure: None };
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
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let last = draw(&mut *self.camera, &mut self.stress, terrain, walkers)?.develop();
        match self.animation {
            Some(mut animation) => {
                animation.push(last);
                animation.encode().map_err(Error::new)
            }
            None => Ok(last.to_png()?),
        }
    }

    fn add_frame(&mut self, terrain: &Terrain<N>, walkers: &[Walker<N>]) {
        if self.failure.is_some() {
            return;
        }
        let Some(animation) = &mut self.animation else { return };
        match draw(&mut *self.camera, &mut self.stress, terrain, walkers) {
            Ok(mut canvas) => {
                self.shells.draw(self.tick, &*self.camera, &mut canvas);
                animation.push(canvas.develop());
            }
            Err(error) => self.failure = Some(error),
        }
    }
}

fn draw<const N: usize>(
    camera: &mut dyn Camera<N>,
    stress: &mut Option<StressColors<N>>,
    terrain: &Terrain<N>,
    walkers: &[Walker<N>],
) -> Result<Canvas> {
    let scale = Scale::of(terrain);
    let mut terrain = scale.terrain(terrain)?;
    if let Some(stress) = stress {
        stress.lay_on(terrain.to_mut())?;
    }
    camera.draw(&terrain, &scale.walkers(walkers)?)
}
