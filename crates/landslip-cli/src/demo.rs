//! The built-in scenes.

use landslip_scene::{AnyScene, Result};

/// A scene that is built into the command.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Demo {
    /// A short name, fit for a file.
    pub name: &'static str,
    /// What the scene shows.
    pub caption: &'static str,
    /// The scene's text.
    pub text: &'static str,
}

/// The scenes that `landslip` plays when it is given nothing else.
pub const DEMOS: &[Demo] = &[
    Demo { name: "2d", caption: "A viaduct comes down, in 2D", text: include_str!("../scenes/viaduct.toml") },
    Demo { name: "3d", caption: "A lighthouse comes down, in 3D", text: include_str!("../scenes/lighthouse.toml") },
    Demo { name: "tower-2d", caption: "A tower topples, in 2D", text: include_str!("../scenes/tower.toml") },
    Demo { name: "tower-3d", caption: "A chimney topples, in 3D", text: include_str!("../scenes/tower-3d.toml") },
    Demo {
        name: "bridge-2d",
        caption: "A burning bridge falls into a river",
        text: include_str!("../scenes/burning-bridge.toml"),
    },
    Demo { name: "islands-2d", caption: "A flight over 2D islands", text: include_str!("../scenes/islands.toml") },
    Demo { name: "islands-3d", caption: "A flight over 3D islands", text: include_str!("../scenes/islands-3d.toml") },
];

impl Demo {
    /// The scene, ready to run.
    pub fn scene(&self) -> Result<AnyScene> {
        AnyScene::parse(self.text, self.name.as_ref())
    }
}
