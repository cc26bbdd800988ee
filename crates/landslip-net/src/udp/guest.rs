//! The client's end.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use renet::RenetClient;
use renet_netcode::{ClientAuthentication, NetcodeClientTransport};

use super::{CHANNEL, PROTOCOL_ID, connection, failed, now};
use crate::client::Client;
use crate::error::Result;
use crate::game::{Game, PlayerId};
use crate::limits::GREETING_BYTES;

/// A client with a socket. Dropping it tells the server that it has left.
#[derive(Debug)]
pub struct Guest<const N: usize, G: Game<N>> {
    /// The client. Tick it between updates.
    pub client: Client<N, G>,
    renet: RenetClient,
    transport: NetcodeClientTransport,
    /// The parts so far of the message that is arriving.
    message: Vec<u8>,
}

impl<const N: usize, G: Game<N>> Guest<N, G> {
    /// Starts to connect as a player that the server does not have yet. To reconnect, make a new one.
    pub fn connect(client: Client<N, G>, server: SocketAddr, player: PlayerId) -> Result<Self> {
        let own: IpAddr = match server.ip() {
            loopback if loopback.is_loopback() => loopback,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let doing = format!("cannot connect to {server}");
        let socket = UdpSocket::bind((own, 0)).map_err(|cause| failed(&doing, cause))?;
        let who = ClientAuthentication::Unsecure {
            protocol_id: PROTOCOL_ID,
            client_id: player.0,
            server_addr: server,
            user_data: None,
        };
        Ok(Self::with_transport(
            client,
            NetcodeClientTransport::new(now(), who, socket).map_err(|cause| failed(&doing, cause))?,
        ))
    }

    /// Uses a transport of the game's own making.
    pub fn with_transport(client: Client<N, G>, transport: NetcodeClientTransport) -> Self {
        Self { client, renet: RenetClient::new(connection()), transport, message: Vec::new() }
    }

    /// Who it plays as.
    pub fn player(&self) -> PlayerId {
        PlayerId(self.transport.client_id())
    }

    /// Receives and sends. Call it in every frame, with the real time since the last call. After an error the
    /// session is over.
    pub fn update(&mut self, elapsed: Duration) -> Result<()> {
        self.renet.update(elapsed);
        let received = self.transport.update(elapsed, &mut self.renet);
        while let Some(part) = self.renet.receive_message(CHANNEL) {
            let (is_last, bytes) = part.split_last().unwrap_or((&1, &[]));
            self.message.extend(bytes);
            if *is_last == 1 {
                self.client.receive(&std::mem::take(&mut self.message))?;
            }
        }
        let ended = if self.client.world().is_some() { "the connection has ended" } else { "cannot join" };
        received.map_err(|cause| failed(ended, cause))?;
        if !self.renet.is_connected() {
            return Ok(());
        }
        while self.renet.can_send_message(CHANNEL, GREETING_BYTES)
            && let Some(message) = self.client.next_message()
        {
            self.renet.send_message(CHANNEL, message);
        }
        self.transport.send_packets(&mut self.renet).map_err(|cause| failed(ended, cause))
    }
}

impl<const N: usize, G: Game<N>> Drop for Guest<N, G> {
    fn drop(&mut self) {
        self.transport.disconnect();
    }
}
