//! The scene's one viewer.

use landslip::{Command, Terrain, Viewer, ViewerId};

use crate::cue::Cue;
use crate::error::Result;

const VIEWER: ViewerId = ViewerId(0);

/// A `view` event. The viewer gets there over `glide` ticks, or at once.
pub(super) struct View<const N: usize> {
    pub tick: u64,
    pub viewer: Viewer<N>,
    pub glide: u64,
}

/// Gives the terrain the viewer that it starts with, and returns the cues that move it.
pub(super) fn direct<const N: usize>(
    mut views: Vec<View<N>>,
    terrain: &mut Terrain<N>,
    is_new: bool,
) -> Result<Vec<Cue<N>>> {
    views.sort_by_key(|view| view.tick);
    let at_origin = Viewer::new([0; N], if N == 2 { 512 } else { 112 });
    let saved = terrain.viewers().next();
    let (id, mut current) = saved.unwrap_or((VIEWER, at_origin));
    if is_new && (terrain.generator().is_some() || !views.is_empty()) {
        current = views.iter().rfind(|view| view.tick == 0 && view.glide == 0).map_or(current, |view| view.viewer);
        terrain.set_viewer(id, current.center, current.radius)?;
        terrain.load_in_view();
    }

    let mut cues = Vec::new();
    for (number, view) in views.iter().enumerate() {
        let from = current;
        let next = views.get(number + 1).map_or(u64::MAX, |next| next.tick);
        for step in 0..view.glide.max(1) {
            // The next view cuts a glide short.
            if step > 0 && view.tick.saturating_add(step) >= next {
                break;
            }
            let left = 1.0 - (step + 1) as f64 / view.glide.max(1) as f64;
            let between = |from: f64, to: f64| to + (from - to) * left;
            let center: [f64; N] = std::array::from_fn(|axis| between(from.center[axis], view.viewer.center[axis]));
            current = Viewer::new(center, between(from.radius, view.viewer.radius));
            cues.push(Cue {
                tick: view.tick.saturating_add(step),
                command: Command::SetViewer { id, viewer: Some(current) },
            });
        }
    }
    Ok(cues)
}
