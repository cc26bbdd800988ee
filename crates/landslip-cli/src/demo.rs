//! The built-in scenes.

use crate::error::Result;
use crate::scene::AnyScene;

/// A scene that is built into the command.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Demo {
    /// A short name, fit for a file.
    pub name: &'static str,
    /// The scene's text.
    pub text: &'static str,
}

/// The scenes that `landslip` plays when it is given nothing else.
pub const DEMOS: &[Demo] = &[
    Demo { name: "2d", text: include_str!("../scenes/viaduct.toml") },
    Demo { name: "3d", text: include_str!("../scenes/lighthouse.toml") },
];

impl Demo {
    /// The scene, ready to run.
    pub fn scene(&self) -> Result<AnyScene> {
        AnyScene::parse(self.text, self.name.as_ref())
    }
}
