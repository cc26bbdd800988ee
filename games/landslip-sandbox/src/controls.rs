//! The keys and buttons that the games share.

use bevy::ecs::system::SystemParam;
use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use bevy_landslip::prelude::*;

use crate::hud::{Palette, Status};
use crate::options::Mode;

pub const DIGITS: [KeyCode; 9] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

/// A tap that begins and ends within one frame counts as held for that frame.
#[derive(SystemParam)]
pub struct Controls<'w, 's> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    mouse: Res<'w, ButtonInput<MouseButton>>,
    buttons: Query<'w, 's, &'static Interaction>,
}

impl Controls<'_, '_> {
    pub fn holds(&self, key: KeyCode) -> bool {
        self.keys.pressed(key) || self.keys.just_pressed(key)
    }

    /// -1, 0 or 1.
    pub fn way(&self, less: KeyCode, more: KeyCode) -> f32 {
        f32::from(self.holds(more)) - f32::from(self.holds(less))
    }

    pub fn clicks(&self, button: MouseButton) -> bool {
        self.mouse.just_pressed(button) && self.is_on_the_world()
    }

    pub fn presses(&self, button: MouseButton) -> bool {
        self.clicks(button) || (self.mouse.pressed(button) && self.is_on_the_world())
    }

    fn is_on_the_world(&self) -> bool {
        self.buttons.iter().all(|interaction| *interaction == Interaction::None)
    }
}

pub fn plugin(app: &mut App) {
    // The click that starts a game is no shot in it, and a pause ends with its game.
    let start_afresh = |mut mouse: ResMut<ButtonInput<MouseButton>>, mut time: ResMut<Time<Virtual>>| {
        mouse.reset_all();
        time.unpause();
    };
    app.add_systems(OnExit(Mode::Menu), start_afresh).add_systems(OnEnter(Mode::Menu), start_afresh);
    app.add_systems(Update, (leave, choose, toggle_gizmos).run_if(not(in_state(Mode::Menu))));
}

/// Escape lets go of the mouse, or else goes to the menu.
fn leave(
    keys: Res<ButtonInput<KeyCode>>,
    mut cursor: Single<&mut CursorOptions>,
    mut next: ResMut<NextState<Mode>>,
    mut status: ResMut<Status>,
) {
    if keys.just_pressed(KeyCode::Escape) && cursor.grab_mode == CursorGrabMode::None {
        next.set(Mode::Menu);
        status.0.clear();
    } else if keys.just_pressed(KeyCode::Escape) {
        cursor.grab_mode = CursorGrabMode::None;
        cursor.visible = true;
    }
}

fn choose(keys: Res<ButtonInput<KeyCode>>, wheel: Res<AccumulatedMouseScroll>, mut palette: ResMut<Palette>) {
    let count = palette.slots.len().max(1);
    let turned =
        (wheel.delta.y != 0.0).then(|| (palette.chosen + if wheel.delta.y < 0.0 { 1 } else { count - 1 }) % count);
    if let Some(chosen) = DIGITS.iter().take(count).position(|&digit| keys.just_pressed(digit)).or(turned) {
        palette.chosen = chosen;
    }
}

fn toggle_gizmos(keys: Res<ButtonInput<KeyCode>>, mut gizmos: ResMut<TerrainGizmos>) {
    if keys.just_pressed(KeyCode::KeyG) {
        let stress = gizmos.stress;
        *gizmos = if gizmos.chunks { default() } else { TerrainGizmos::ALL };
        gizmos.stress = stress;
    } else if keys.just_pressed(KeyCode::KeyT) {
        gizmos.stress = !gizmos.stress;
    }
}
