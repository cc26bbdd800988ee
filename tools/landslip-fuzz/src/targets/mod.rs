//! One module for each kind of input.

mod client;
mod commands;
mod correction;
mod edit_list;
mod replay;
mod scene;
mod server;
mod state;
mod text_map;
mod vox;
mod world;

use crate::case::Case;

type Target = (&'static str, fn(&mut Case));

pub const TARGETS: [Target; 20] = [
    ("text-map", text_map::run),
    ("edit-list-2d", edit_list::run::<2>),
    ("edit-list-3d", edit_list::run::<3>),
    ("vox", vox::run),
    ("scene-2d", scene::run::<2>),
    ("scene-3d", scene::run::<3>),
    ("state-2d", state::run::<2>),
    ("state-3d", state::run::<3>),
    ("world-2d", world::run::<2>),
    ("world-3d", world::run::<3>),
    ("replay-2d", replay::run::<2>),
    ("replay-3d", replay::run::<3>),
    ("server-2d", server::run::<2>),
    ("server-3d", server::run::<3>),
    ("client-2d", client::run::<2>),
    ("client-3d", client::run::<3>),
    ("correction-2d", correction::run::<2>),
    ("correction-3d", correction::run::<3>),
    ("commands-2d", commands::run::<2>),
    ("commands-3d", commands::run::<3>),
];
