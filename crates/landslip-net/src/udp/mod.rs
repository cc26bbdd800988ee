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

use std::time::{Duration, SystemTime};

pub use guest::Guest;
pub use host::Host;
use renet::{ChannelConfig, ConnectionConfig, SendType};
/// The versions that this crate is for.
pub use {renet, renet_netcode};

use crate::error::Error;

/// Netcode ignores packets with any other. It never changes, so that another release is told why it is refused.
pub const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"LANDSLIP");
const CHANNEL: u8 = 0;
/// A server's message goes in parts of up to this many bytes, each with one more that says whether it is the last.
const PART: usize = 32 << 10;

fn connection() -> ConnectionConfig {
    // Each tick waits for the one before, so a loss is made good without waiting for a round trip.
    let send_type = SendType::ReliableOrdered { resend_time: Duration::from_millis(100) };
    let channel = |max_memory_usage_bytes| {
        vec![ChannelConfig { channel_id: CHANNEL, max_memory_usage_bytes, send_type: send_type.clone() }]
    };
    ConnectionConfig {
        available_bytes_per_tick: 64 << 10,
        server_channels_config: channel(512 << 10),
        client_channels_config: channel(256 << 10),
    }
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn failed(doing: impl std::fmt::Display, cause: impl std::fmt::Display) -> Error {
    Error::Transport(format!("{doing}: {cause}"))
}
