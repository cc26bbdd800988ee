//! Moves entities smoothly between the last two fixed steps.

use bevy::prelude::*;

/// Where an entity was after the step before last, and after the last.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Smoothed {
    pub places: Option<[Vec3; 2]>,
    /// `None` if the entity's rotation is the game's.
    pub turns: Option<[Quat; 2]>,
    /// The translation that the plugin last wrote. Any other translation was set by the game.
    pub written: Vec3,
}

impl Smoothed {
    pub fn step_to(&mut self, place: Vec3) {
        self.places = Some([self.places.map_or(place, |[_, last]| last), place]);
    }

    pub fn turn_to(&mut self, turn: Quat) {
        self.turns = Some([self.turns.map_or(turn, |[_, last]| last), turn]);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(RunFixedMainLoop, smooth.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
}

fn smooth(time: Res<Time<Fixed>>, mut entities: Query<(&mut Smoothed, &mut Transform)>) {
    let share = time.overstep_fraction();
    for (mut smoothed, mut transform) in &mut entities {
        let Some([from, to]) = smoothed.places else { continue };
        if transform.translation != smoothed.written {
            continue;
        }
        smoothed.written = from + (to - from) * share;
        let rotation = smoothed.turns.map_or(transform.rotation, |[from, to]| from.slerp(to, share));
        transform.set_if_neq(Transform { translation: smoothed.written, rotation, ..*transform });
    }
}
