//! The server's end.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use renet::{RenetServer, ServerEvent};
use renet_netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};

use super::{CHANNEL, PART, PROTOCOL_ID, connection, failed, now};
use crate::error::Result;
use crate::game::{Game, PlayerId};
use crate::server::Server;

/// How long a client that is dropped has to hear why.
const GRACE: Duration = Duration::from_secs(2);

/// A server with a socket. A player's id is their netcode client id. Dropping it disconnects everyone.
#[derive(Debug)]
pub struct Host<const N: usize, G: Game<N>> {
    /// The server. Tick it between updates.
    pub server: Server<N, G>,
    renet: RenetServer,
    transport: NetcodeServerTransport,
    lines: BTreeMap<u64, Line>,
}

#[derive(Debug, Default)]
struct Line {
    /// The message that is being sent, and how much of it has been.
    message: Option<(Vec<u8>, usize)>,
    dropped_for: Duration,
}

impl<const N: usize, G: Game<N>> Host<N, G> {
    /// Listens on loopback, so only this machine can join. Port 0 is any free one.
    pub fn listen(server: Server<N, G>, port: u16) -> Result<Self> {
        Self::listen_on(server, (Ipv4Addr::LOCALHOST, port).into())
    }

    /// Listens on any address.
    pub fn listen_on(server: Server<N, G>, address: SocketAddr) -> Result<Self> {
        let transport = UdpSocket::bind(address).and_then(|socket| {
            // There is room for a few more, to be told that the server is full.
            let (max_clients, public_addresses) =
                (server.limits.clients.saturating_add(8).min(1024), vec![socket.local_addr()?]);
            let authentication = ServerAuthentication::Unsecure;
            let config = ServerConfig {
                current_time: now(),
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
        Self { server, renet: RenetServer::new(connection()), transport, lines: BTreeMap::new() }
    }

    /// Where it listens.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.transport.addresses()
    }

    /// Receives and sends. Call it in every frame, with the real time since the last call.
    pub fn update(&mut self, elapsed: Duration) -> Result<()> {
        self.renet.update(elapsed);
        self.transport
            .update(elapsed, &mut self.renet)
            .map_err(|cause| failed("the server's socket has failed", cause))?;
        while let Some(event) = self.renet.get_event() {
            match event {
                ServerEvent::ClientConnected { client_id } if self.server.connect(PlayerId(client_id)).is_ok() => {
                    self.lines.insert(client_id, Line::default());
                }
                ServerEvent::ClientConnected { client_id } => self.renet.disconnect(client_id),
                ServerEvent::ClientDisconnected { client_id, .. } => {
                    self.lines.remove(&client_id).into_iter().for_each(|_| self.server.disconnect(PlayerId(client_id)));
                }
            }
        }
        for (&client, line) in &mut self.lines {
            let player = PlayerId(client);
            while let Some(message) = self.renet.receive_message(client, CHANNEL) {
                self.server.receive(player, &message);
            }
            while self.renet.can_send_message(client, CHANNEL, PART + 1)
                && let Some((message, sent)) =
                    line.message.take().or_else(|| Some((self.server.next_message(player)?, 0)))
            {
                let end = message.len().min(sent + PART);
                self.renet.send_message(
                    client,
                    CHANNEL,
                    [&message[sent..end], &[u8::from(end == message.len())]].concat(),
                );
                line.message = (end < message.len()).then_some((message, end));
            }
            line.dropped_for += if self.server.is_dropped(player) { elapsed } else { Duration::ZERO };
            if line.dropped_for > GRACE {
                self.renet.disconnect(client);
            }
        }
        self.transport.send_packets(&mut self.renet);
        Ok(())
    }
}

impl<const N: usize, G: Game<N>> Drop for Host<N, G> {
    fn drop(&mut self) {
        self.transport.disconnect_all(&mut self.renet);
    }
}
