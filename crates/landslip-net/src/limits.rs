//! What a server puts up with.

use landslip::Terrain;
use serde::{Deserialize, Serialize};

use crate::game::Request;

/// What a server takes from its clients. A client that goes past any limit but `requests_per_tick` is dropped. Clients
/// are told the limits, and a [`Client`](crate::Client) refuses to send a request that would break one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// The bytes of one request. The default is 2,048.
    pub request_bytes: usize,
    /// The cells in the box around one edit. The default is 65,536: a square of 256, or a cube of 40.
    pub edit_cells: u64,
    /// The requests of one client that a tick takes. The default is 2.
    pub requests_per_tick: u8,
    /// The requests of one client that may be waiting for their turn. The default is 256.
    pub waiting_requests: usize,
    /// The clients at once. The default is 32.
    pub clients: usize,
    /// The ticks within which a client has to introduce itself. The default is 600.
    pub greeting_ticks: u64,
    /// The bytes that may be waiting for a client that does not take them, beside a copy of the world. The
    /// default is 16 MiB.
    pub unsent_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            request_bytes: 2048,
            edit_cells: 1 << 16,
            requests_per_tick: 2,
            waiting_requests: 256,
            clients: 32,
            greeting_ticks: 600,
            unsent_bytes: 16 << 20,
        }
    }
}

/// The bytes of a greeting, which names every material.
pub(crate) const GREETING_BYTES: usize = 32 << 10;

impl Limits {
    pub(crate) fn check_message(&self, bytes: usize, waiting: usize) -> Result<(), String> {
        at_most("bytes in a request", bytes as u64, self.request_bytes as u64)?;
        at_most("requests that are waiting", waiting as u64 + 1, self.waiting_requests as u64)
    }

    pub(crate) fn check_edit<const N: usize, Action>(
        &self,
        request: &Request<N, Action>,
        terrain: &Terrain<N>,
    ) -> Result<(), String> {
        let Request::Edit(edit) = request else { return Ok(()) };
        let region = terrain.edit_region(edit).map_err(|error| error.to_string())?;
        at_most("cells around an edit", region.cell_count(), self.edit_cells)
    }
}

pub(crate) fn at_most(what: &str, count: u64, limit: u64) -> Result<(), String> {
    if count <= limit { Ok(()) } else { Err(format!("{what}: {count} is over the limit of {limit}")) }
}
