//! What the 2D and the 3D view have in common.

use std::path::Path;

use glam::Vec2;
use landslip::{Command, Terrain};
use landslip_scene::{Result, Scene, Walker, map};

use super::canvas::Canvas;

/// No viewer loads further than this, but a save may have a viewer that is out of range.
const WIDEST_VIEW: f64 = 8192.0;

/// The radius that a picture shows around the viewer, or `None` if the picture need not follow a viewer. A still has
/// the viewer's last radius, and an animation its greatest.
pub(super) fn view_radius<const N: usize>(scene: &Scene<N>, format: Format) -> Option<f64> {
    let start = scene.terrain.viewers().map(|(_, viewer)| viewer).take(1);
    let moves = scene.cues.iter().filter(|cue| cue.tick < scene.ticks).filter_map(|cue| match cue.command {
        Command::SetViewer { viewer, .. } => viewer,
        _ => None,
    });
    let radii = start.chain(moves).map(|viewer| viewer.radius);
    let radius = match format {
        Format::Png => radii.last(),
        Format::Gif => radii.reduce(f64::max),
    };
    radius.or(scene.terrain.generator().map(|_| 0.0)).map(|radius| radius.clamp(32.0, WIDEST_VIEW))
}

/// Where a picture that follows the viewer is centered.
pub(super) fn focus<const N: usize>(terrain: &Terrain<N>) -> [f64; N] {
    terrain.viewers().next().map_or([0.0; N], |(_, viewer)| viewer.center)
}

/// A view of a whole terrain, or of what is around its viewer. A camera may keep what it has drawn, and redraw only
/// what changed.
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

    /// When the view moves, each frame of a GIF is stored whole, so the frames are made smaller.
    pub(super) fn longest_side(self, moves: bool) -> usize {
        match self {
            Self::Png => 2048,
            Self::Gif if moves => 720,
            Self::Gif => 1024,
        }
    }
}
