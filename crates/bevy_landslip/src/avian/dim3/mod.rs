//! The systems for `avian3d`.

mod backend;
#[path = "../sync.rs"]
mod sync;

use bevy::prelude::App;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(sync::plugin);
}
