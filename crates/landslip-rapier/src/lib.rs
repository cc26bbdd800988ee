//! Colliders and tumbling debris for [Landslip](landslip), in a game's own Rapier world.
//!
//! [`dim2`] and [`dim3`] are the same, each for its Rapier, and each is a feature. Both are on by default.
//! Rapier's prelude has a `Shape` too, so beside both preludes say `use landslip::Shape;`.
//!
//! ```
//! use landslip::{Shape, prelude::*};
//! use landslip_rapier::dim2::rapier::prelude::*;
//! use landslip_rapier::dim2::TerrainPhysics;
//!
//! let mut terrain = Terrain2::bounded([256, 128])?.with_cell_size(0.1)?;
//! terrain.deposit(Shape::cuboid([0, 0], [25.6, 2.0]), MaterialId::STONE)?;
//! terrain.configure(|settings| (settings.motion, settings.gravity) = (Motion::Rigid, 9.81))?;
//!
//! let (mut world, mut physics) = (PhysicsWorld::new(), TerrainPhysics::default());
//! let dropped = RigidBodyBuilder::dynamic().translation(Vector::new(8.0, 6.0));
//! let (ball, _) = world.insert(dropped, ColliderBuilder::ball(0.5));
//!
//! for _ in 0..180 {
//!     terrain.tick();
//!     physics.sync(&mut terrain, &mut world)?;
//!     world.step();
//! }
//! assert!((world.bodies[ball].translation().y - 2.5).abs() < 0.01);
//! # Ok::<(), landslip::Error>(())
//! ```

// The two Rapiers have the same calls but share no trait, so one source is compiled for each.
#![allow(clippy::duplicate_mod)]

/// The version that this crate is for.
pub use landslip;

#[cfg(feature = "dim2")]
pub mod dim2;
#[cfg(feature = "dim3")]
pub mod dim3;

/// The examples on the manual's page about physics are compiled and run with the tests.
#[cfg(all(doctest, feature = "dim2", feature = "dim3"))]
#[doc = include_str!("../../../docs/physics.md")]
struct Manual;
