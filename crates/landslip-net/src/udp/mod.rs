//! A [`Server`](crate::Server) and its [`Client`](crate::Client)s over UDP, with renet.
//!
//! [`Host::listen`] and [`Guest::connect`] take anyone at their word, which suits a local network. For
//! accounts and encryption, give each a netcode transport with connect tokens.
//!
//! ```
//! use landslip::prelude::*;
//! use landslip_net::udp::{Guest, Host};
//! use landslip_net::{Client, PlayerId, Server, SharedWorld};
//!
//! let mut host = Host::listen(Server::new(SharedWorld::new(Terrain2::bounded([128, 64])?, ())), 0)?;
//! let mut guest = Guest::connect(Client::<2, ()>::with_any_materials(), host.addresses()[0], PlayerId(1))?;
//! let frame = std::time::Duration::from_millis(16);
//! while guest.client.world().is_none() {
//!     host.update(frame)?;
//!     host.server.tick();
//!     guest.update(frame)?;
//!     while guest.client.tick()? {}
//!     std::thread::sleep(frame);
//! }
//! # Ok::<(), landslip_net::Error>(())
//! ```

mod guest;
mod host;
mod line;
mod socket;

pub use guest::Guest;
pub use host::Host;
/// The versions that this crate is for.
pub use {renet, renet_netcode};

use crate::error::Error;

/// Netcode ignores packets with any other protocol id. The id never changes, so that another release is told why it is
/// refused.
pub const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"LANDSLIP");

fn failed(doing: impl std::fmt::Display, cause: impl std::fmt::Display) -> Error {
    Error::Transport(format!("{doing}: {cause}"))
}
