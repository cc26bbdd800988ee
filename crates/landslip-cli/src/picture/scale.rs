//! Pictures are drawn in cells, and a game's save may have any origin and cell size.

use std::borrow::Cow;

use landslip::character::Character;
use landslip::{Command, Edit, Terrain};
use landslip_scene::{Result, Scene, Walker};

/// Moves copies of things from one terrain's world to where a unit is a cell.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scale<const N: usize> {
    origin: [f64; N],
    cell_size: f64,
}

impl<const N: usize> Scale<N> {
    const NONE: Self = Self { origin: [0.0; N], cell_size: 1.0 };

    pub fn of(terrain: &Terrain<N>) -> Self {
        Self { origin: terrain.origin(), cell_size: terrain.cell_size() }
    }

    pub fn terrain(self, terrain: &Terrain<N>) -> Result<Cow<'_, Terrain<N>>> {
        let mut scaled = Cow::Borrowed(terrain);
        if self != Self::NONE {
            scaled.to_mut().set_placement([0; N], 1)?;
            for (id, viewer) in terrain.viewers() {
                scaled.to_mut().set_viewer(id, self.point(viewer.center), viewer.radius / self.cell_size)?;
            }
        }
        Ok(scaled)
    }

    pub fn walkers(self, walkers: &[Walker<N>]) -> Result<Vec<Walker<N>>> {
        let mut scaled = walkers.to_vec();
        for Walker { character, .. } in &mut scaled {
            let settings = character.settings.clone().scaled(1.0 / self.cell_size);
            *character = Character::new(self.point(character.position()), settings)?;
        }
        Ok(scaled)
    }

    /// Scales a scene's terrain, and the cues that a picture shows.
    pub fn scene(self, scene: &Scene<N>) -> Result<Scene<N>> {
        let mut scaled = scene.clone();
        scaled.terrain = self.terrain(&scene.terrain)?.into_owned();
        for cue in &mut scaled.cues {
            let (center, radius) = match &mut cue.command {
                Command::Edit(Edit::Explode(explosion)) => (&mut explosion.center, &mut explosion.radius),
                Command::SetViewer { viewer: Some(viewer), .. } => (&mut viewer.center, &mut viewer.radius),
                _ => continue,
            };
            *center = self.point(*center);
            *radius /= self.cell_size;
        }
        Ok(scaled)
    }

    fn point(self, world: [f64; N]) -> [f64; N] {
        std::array::from_fn(|axis| (world[axis] - self.origin[axis]) / self.cell_size)
    }
}
