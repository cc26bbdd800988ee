//! The sets that the plugin's systems run in.

use bevy::prelude::*;

/// When the plugin's systems run, in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LandslipSystems {
    /// In `PreUpdate` and `FixedUpdate`: terrains are loaded and placed, and viewers moved.
    Prepare,
    /// In `PreUpdate`: the cell under the pointer is found.
    Point,
    /// In `FixedUpdate`: the ticks that are due run, and their messages are written.
    Tick,
    /// In `FixedUpdate`: walkers and roamers take a step.
    Walk,
    /// In `FixedPostUpdate`, before Avian's step: colliders and bodies are brought up to date.
    Physics,
    /// In `PostUpdate`: debris entities, light, pictures and meshes are brought up to date.
    Draw,
}
