//! The client's end.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use renet::RenetClient;
use renet_netcode::{ClientAuthentication, NetcodeClientTransport};

use super::line::{Line, connection};
use super::socket::{Trouble, ignore_io};
use super::{PROTOCOL_ID, failed};
use crate::client::Client;
use crate::error::Result;
use crate::game::{Game, PlayerId};

/// The time that a guest's own token is made at. A token expires by the host's clock, and this time is ahead of
/// any clock. An unsecure token proves nothing, so no safety is lost when it never expires.
const FAR_FUTURE: Duration = Duration::from_secs(1 << 40);

/// A client with a socket. Dropping it tells the server that it has left.
#[derive(Debug)]
pub struct Guest<const N: usize, G: Game<N>> {
    /// The client. Tick it between updates.
    pub client: Client<N, G>,
    renet: RenetClient,
    transport: NetcodeClientTransport,
    line: Line,
    trouble: Trouble,
}

impl<const N: usize, G: Game<N>> Guest<N, G> {
    /// Starts to connect as a player that the server does not have yet. To reconnect, make a new guest.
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
            NetcodeClientTransport::new(FAR_FUTURE, who, socket).map_err(|cause| failed(&doing, cause))?,
        ))
    }

    /// Uses a transport of the game's own making.
    pub fn with_transport(client: Client<N, G>, transport: NetcodeClientTransport) -> Self {
        Self {
            client,
            renet: RenetClient::new(connection()),
            transport,
            line: Line::of_guest(),
            trouble: Trouble::default(),
        }
    }

    /// The player that this guest plays as.
    pub fn player(&self) -> PlayerId {
        PlayerId(self.transport.client_id())
    }

    /// Receives and sends. Call it in every frame, with the real time since the last call. After an error the
    /// session is over. An error of the socket counts as a lost packet, unless it lasts for 15 seconds.
    pub fn update(&mut self, elapsed: Duration) -> Result<()> {
        self.renet.update(elapsed);
        // The transport counts the time only if it gets to the end of what has arrived.
        let received = self.trouble.outlast(elapsed, || self.transport.update(Duration::ZERO, &mut self.renet));
        let received = received.and_then(|()| ignore_io(self.transport.update(elapsed, &mut self.renet)));
        while let Some(message) = self.line.receive(&mut self.renet, usize::MAX) {
            self.client.receive(&message)?;
        }
        let ended = if self.client.world().is_some() { "the connection has ended" } else { "cannot join" };
        received.map_err(|cause| failed(ended, cause))?;
        if !self.renet.is_connected() {
            return Ok(());
        }
        self.line.send(&mut self.renet, || self.client.next_message());
        ignore_io(self.transport.send_packets(&mut self.renet)).map_err(|cause| failed(ended, cause))
    }
}

impl<const N: usize, G: Game<N>> Drop for Guest<N, G> {
    fn drop(&mut self) {
        self.transport.disconnect();
    }
}
