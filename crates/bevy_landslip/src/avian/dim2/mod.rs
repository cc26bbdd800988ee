//! The systems for `avian2d`.

mod backend;
mod seams;
#[path = "../sync.rs"]
mod sync;

use bevy::prelude::App;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((sync::plugin, seams::plugin));
}
