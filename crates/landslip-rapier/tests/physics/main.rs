//! The adapter against real Rapier. Every test runs in both dimensions.

#![allow(clippy::duplicate_mod)]

#[cfg(feature = "dim2")]
#[path = "."]
mod in_2d {
    use landslip_rapier::dim2 as adapter;

    const N: usize = 2;

    mod bodies;
    mod floating;
    mod kinematic;
    mod pitfalls;
    mod stage;
    mod tumbling;
}

#[cfg(feature = "dim3")]
#[path = "."]
mod in_3d {
    use landslip_rapier::dim3 as adapter;

    const N: usize = 3;

    mod bodies;
    mod floating;
    mod kinematic;
    mod pitfalls;
    mod stage;
    mod tumbling;
}
