//! Keeps [Landslip](landslip) terrains the same on several machines, and across time.
//!
//! A game puts its own rules and state in a [`Game`]. With a terrain that is a [`SharedWorld`], which a tick's
//! [`Input`]s take from one state to the next in the same way everywhere. Then:
//!
//! - a [`Server`] orders what its [`Client`]s ask for, over any reliable transport, or over [`udp`];
//! - [`rollback`] runs a world in a GGRS session;
//! - a [`Recorder`] writes a [`Replay`].
//!
//! The module `udp` is the feature `renet`, and `rollback` is the feature `ggrs`.
//!
//! ```
//! use landslip::prelude::*;
//! use landslip::{Edit, Materials};
//! use landslip_net::{Client, PlayerId, Request, Server, SharedWorld};
//!
//! let mut terrain = Terrain2::bounded([128, 64])?;
//! terrain.deposit(Shape::cuboid([0, 0], [128, 32]), MaterialId::STONE)?;
//! let (mut server, player) = (Server::new(SharedWorld::new(terrain, ())), PlayerId(1));
//! let mut client = Client::<2, ()>::new(&Materials::default());
//! server.connect(player)?;
//!
//! for tick in 0..10 {
//!     if tick == 3 {
//!         client.request(Request::Edit(Edit::Carve(Shape::ball([64, 32], 8).into())))?;
//!     }
//!     while let Some(message) = client.next_message() {
//!         server.receive(player, &message);
//!     }
//!     server.tick();
//!     while let Some(message) = server.next_message(player) {
//!         client.receive(&message)?;
//!     }
//!     while client.tick()? {}
//! }
//! assert!(server.world().terrain.cell([64, 30]).is_air());
//! assert_eq!(client.world().map(SharedWorld::state_hash), Some(server.world().state_hash()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
mod error;
mod game;
mod identity;
mod limits;
mod prediction;
mod protocol;
mod replay;
#[cfg(feature = "ggrs")]
pub mod rollback;
mod server;
#[cfg(feature = "renet")]
pub mod udp;
mod world;

pub use client::{Client, ClientEvent};
pub use error::{Error, Result};
pub use game::{Game, Input, Petition, PlayerId, Request, Turn};
pub use identity::Identity;
/// The version that this crate is for.
pub use landslip;
pub use limits::Limits;
pub use replay::{Divergence, Playback, Recorder, Replay};
pub use server::{Server, ServerEvent};
pub use world::{SharedWorld, WorldSnapshot};
