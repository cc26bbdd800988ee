//! The server's end.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use renet::{RenetServer, ServerEvent};
use renet_netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};

use super::line::{Line, connection};
use super::socket::Trouble;
use super::{PROTOCOL_ID, failed};
use crate::error::Result;
use crate::game::{Game, PlayerId};
use crate::server::Server;

/// How long a client that is dropped has to hear why.
const GRACE: Duration = Duration::from_secs(2);
/// How long a connection is kept when its only packets are attempts to connect afresh.
const STALE: Duration = Duration::from_secs(5);

/// A server with a socket. A player's id is their netcode client id. Dropping it disconnects everyone.
#[derive(Debug)]
pub struct Host<const N: usize, G: Game<N>> {
    /// The server. Tick it between updates.
    pub server: Server<N, G>,
    renet: RenetServer,
    transport: NetcodeServerTransport,
    trouble: Trouble,
    peers: BTreeMap<u64, Peer>,
}

#[derive(Debug)]
struct Peer {
    line: Line,
    dropped_for: Duration,
    stale_for: Duration,
}

impl<const N: usize, G: Game<N>> Host<N, G> {
    /// Listens on loopback, so only this machine can join. Port 0 is any free one.
    pub fn listen(server: Server<N, G>, port: u16) -> Result<Self> {
        Self::listen_on(server, (Ipv4Addr::LOCALHOST, port).into())
    }

    /// Listens on any address.
    pub fn listen_on(server: Server<N, G>, address: SocketAddr) -> Result<Self> {
        let transport = UdpSocket::bind(address).and_then(|socket| {
            // There is room for a few more clients, to be told that the server is full.
            let max_clients = server.limits.clients.saturating_add(8).min(1024);
            let public_addresses = vec![socket.local_addr()?];
            let authentication = ServerAuthentication::Unsecure;
            let config = ServerConfig {
                // No guest's token has expired by this clock, whatever the guest's own says.
                current_time: Duration::ZERO,
                max_clients,
                protocol_id: PROTOCOL_ID,
                public_addresses,
                authentication,
            };
            NetcodeServerTransport::new(config, socket)
        });
        Ok(Self::with_transport(
            server,
            transport.map_err(|cause| failed(format!("cannot listen on {address}"), cause))?,
        ))
    }

    /// Uses a transport of the game's own making.
    pub fn with_transport(server: Server<N, G>, transport: NetcodeServerTransport) -> Self {
        Self {
            server,
            renet: RenetServer::new(connection()),
            transport,
            trouble: Trouble::default(),
            peers: BTreeMap::new(),
        }
    }

    /// Where it listens.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.transport.addresses()
    }

    /// Receives and sends. Call it in every frame, with the real time since the last call. An error of the socket counts as a
    /// lost packet, unless it lasts for 15 seconds.
    pub fn update(&mut self, elapsed: Duration) -> Result<()> {
        self.renet.update(elapsed);
        let mut uncounted = elapsed;
        let receive = || self.transport.update(std::mem::take(&mut uncounted), &mut self.renet);
        self.trouble.outlast(elapsed, receive).map_err(|cause| failed("the server's socket has failed", cause))?;
        self.seat_peers();
        for (&client, peer) in &mut self.peers {
            let player = PlayerId(client);
            let mut channels = (&mut self.renet, client);
            while let Some(message) = peer.line.receive(&mut channels, self.server.limits.request_bytes) {
                self.server.receive(player, &message);
            }
            peer.line.send(&mut channels, || self.server.next_message(player));

            if self.server.is_dropped(player) {
                peer.dropped_for += elapsed;
            }
            // Netcode takes any packet from an address as a sign of life, even a request to connect afresh.
            let is_heard =
                self.transport.time_since_last_received_packet(client).is_some_and(|since| since < STALE / 5);
            let is_stale = is_heard && self.renet.bytes_received_per_sec(client) == 0.0;
            peer.stale_for = if is_stale { peer.stale_for + elapsed } else { Duration::ZERO };
            if peer.dropped_for > GRACE || peer.stale_for > STALE {
                self.renet.disconnect(client);
            }
        }
        self.transport.send_packets(&mut self.renet);
        Ok(())
    }

    fn seat_peers(&mut self) {
        while let Some(event) = self.renet.get_event() {
            match event {
                ServerEvent::ClientConnected { client_id } if self.server.connect(PlayerId(client_id)).is_ok() => {
                    let peer = Peer { line: Line::of_host(), dropped_for: Duration::ZERO, stale_for: Duration::ZERO };
                    self.peers.insert(client_id, peer);
                }
                ServerEvent::ClientConnected { client_id } => self.renet.disconnect(client_id),
                ServerEvent::ClientDisconnected { client_id, .. } => {
                    if self.peers.remove(&client_id).is_some() {
                        self.server.disconnect(PlayerId(client_id));
                    }
                }
            }
        }
    }
}

impl<const N: usize, G: Game<N>> Drop for Host<N, G> {
    fn drop(&mut self) {
        self.transport.disconnect_all(&mut self.renet);
    }
}
