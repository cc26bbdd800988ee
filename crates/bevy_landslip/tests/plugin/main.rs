//! The plugin in apps with no window.

#![allow(clippy::duplicate_mod)]

mod app;
mod assets;
#[cfg(all(feature = "2d", feature = "3d"))]
mod drawing;
#[cfg(any(feature = "2d", feature = "3d"))]
mod light;
mod terrains;
mod walkers;

#[cfg(feature = "avian2d")]
#[path = "."]
mod in_avian2d {
    use bevy_landslip::avian2d as avian;

    const N: usize = 2;

    mod bodies;
    #[path = "../../../landslip-rapier/tests/physics/floating.rs"]
    mod floating;
    #[path = "../../../landslip-rapier/tests/physics/pitfalls.rs"]
    mod pitfalls;
    mod stage;
    #[path = "../../../landslip-rapier/tests/physics/tumbling.rs"]
    mod tumbling;
}

#[cfg(feature = "avian3d")]
#[path = "."]
mod in_avian3d {
    use bevy_landslip::avian3d as avian;

    const N: usize = 3;

    mod bodies;
    #[path = "../../../landslip-rapier/tests/physics/floating.rs"]
    mod floating;
    #[path = "../../../landslip-rapier/tests/physics/pitfalls.rs"]
    mod pitfalls;
    mod stage;
    #[path = "../../../landslip-rapier/tests/physics/tumbling.rs"]
    mod tumbling;
}
