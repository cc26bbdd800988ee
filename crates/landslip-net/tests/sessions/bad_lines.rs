//! A host and a guest on loopback, in simulated time: with loss, wrong clocks and sockets that fail.

use std::collections::VecDeque;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use landslip::prelude::*;
use landslip_net::udp::renet_netcode::{
    ClientAuthentication, NetcodeClientTransport, NetcodeServerTransport, ServerAuthentication, ServerConfig,
};
use landslip_net::udp::{Guest, Host, PROTOCOL_ID};
use landslip_net::{Client, ClientEvent, Game, Input, PlayerId, Request, Server, ServerEvent, SharedWorld, Turn};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

const FRAME: Duration = Duration::from_millis(16);

/// It counts the bytes that players send.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Cargo {
    received: usize,
    ballast: ByteBuf,
}

impl Game<2> for Cargo {
    type Action = ByteBuf;

    const VERSION: &'static str = "cargo";

    fn on_input(&mut self, _: Turn<2>, input: &Input<2, ByteBuf>) {
        if let Input::Request(_, Request::Action(bytes)) = input {
            self.received += bytes.len();
        }
    }
}

fn server(ballast: usize) -> Server<2, Cargo> {
    let mut game = Cargo { received: 0, ballast: vec![0; ballast].into() };
    Rng::with_seed(1).fill(&mut game.ballast);
    Server::new(SharedWorld::new(Terrain2::bounded([64, 64]).unwrap(), game))
}

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

fn host_on(socket: UdpSocket, current_time: Duration) -> Host<2, Cargo> {
    let (public_addresses, authentication) = (vec![socket.local_addr().unwrap()], ServerAuthentication::Unsecure);
    let config =
        ServerConfig { current_time, max_clients: 4, protocol_id: PROTOCOL_ID, public_addresses, authentication };
    Host::with_transport(server(0), NetcodeServerTransport::new(config, socket).unwrap())
}

fn guest_on(socket: UdpSocket, time: Duration, server_addr: SocketAddr) -> Guest<2, Cargo> {
    let who = ClientAuthentication::Unsecure { protocol_id: PROTOCOL_ID, client_id: 1, server_addr, user_data: None };
    Guest::with_transport(Client::with_any_materials(), NetcodeClientTransport::new(time, who, socket).unwrap())
}

fn guest_of(address: SocketAddr) -> Guest<2, Cargo> {
    Guest::connect(Client::with_any_materials(), address, PlayerId(1)).unwrap()
}

fn play(host: &mut Host<2, Cargo>, guest: &mut Guest<2, Cargo>, frames: u32) {
    for _ in 0..frames {
        host.server.tick();
        host.update(FRAME).unwrap();
        guest.update(FRAME).unwrap();
        while guest.client.tick().unwrap() {}
    }
}

/// A session through a relay that loses 5% of the packets each way, and delays the rest by 20 ms.
struct Lossy {
    host: Host<2, Cargo>,
    guest: Guest<2, Cargo>,
    relay: UdpSocket,
    guests_address: Option<SocketAddr>,
    delayed: VecDeque<(Duration, SocketAddr, Vec<u8>)>,
    rng: Rng,
    rate: u32,
    updates: u32,
}

impl Lossy {
    fn new(server: Server<2, Cargo>, rate: u32) -> Self {
        let (host, relay) = (Host::listen(server, 0).unwrap(), socket());
        let (guest, rng) = (guest_of(relay.local_addr().unwrap()), Rng::with_seed(rate.into()));
        Self { host, guest, relay, guests_address: None, delayed: VecDeque::new(), rng, rate, updates: 0 }
    }

    #[track_caller]
    fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let (frame, deadline) = (Duration::from_secs(1) / self.rate, self.updates + 60 * self.rate);
        while !is_done(self) {
            assert!(self.updates < deadline, "it took over a minute at {} updates a second", self.rate);
            self.updates += 1;
            if self.updates.is_multiple_of(self.rate / 30) {
                self.host.server.tick();
            }
            self.host.update(frame).unwrap();
            self.pass(frame * self.updates);
            self.guest.update(frame).unwrap();
            self.pass(frame * self.updates);
            while self.guest.client.tick().unwrap() {}
        }
    }

    fn pass(&mut self, now: Duration) {
        let (mut buffer, host) = ([0; 2048], self.host.addresses()[0]);
        while let Ok((length, from)) = self.relay.recv_from(&mut buffer) {
            let to = if from == host { self.guests_address.unwrap() } else { host };
            self.guests_address.get_or_insert(from);
            if self.rng.u8(..20) > 0 {
                self.delayed.push_back((now + Duration::from_millis(20), to, buffer[..length].to_vec()));
            }
        }
        while let Some((_, to, bytes)) = self.delayed.pop_front_if(|(due, ..)| *due <= now) {
            self.relay.send_to(&bytes, to).unwrap();
        }
    }

    fn has(&mut self, event: ClientEvent<2>) -> bool {
        self.guest.client.take_events().contains(&event)
    }
}

#[test]
fn a_world_of_16_mib_is_joined_through_loss_at_any_rate() {
    for rate in [30, 60, 120, 240] {
        let mut line = Lossy::new(server(16 << 20), rate);
        line.host.server.check_every = 0;
        line.run_until(|line| line.has(ClientEvent::Joined));
        assert!(line.guest.client.world().unwrap().game.ballast == line.host.server.world().game.ballast);
        println!("joined in {:.1} s at {rate} updates a second", f64::from(line.updates) / f64::from(rate));
    }
}

#[test]
fn a_repair_and_large_requests_get_through_loss() {
    let mut server = server(2 << 20);
    (server.limits.request_bytes, server.limits.requests_per_tick) = (1 << 20, 16);
    let mut line = Lossy::new(server, 240);
    line.run_until(|line| line.has(ClientEvent::Joined));
    line.guest.client.world_mut().unwrap().game.received += 1;
    line.run_until(|line| line.has(ClientEvent::Repaired));

    let sizes = [900_000].into_iter().chain([1201, 30_000].repeat(100));
    for size in sizes.clone() {
        line.guest.client.request(Request::Action(vec![7; size].into())).unwrap();
    }
    line.run_until(|line| line.guest.client.world().unwrap().game.received == sizes.clone().sum());
}

#[test]
fn no_clock_keeps_a_guest_out() {
    let (now, year) = (SystemTime::UNIX_EPOCH.elapsed().unwrap(), Duration::from_secs(365 * 86_400));
    let (host, ahead) = (Host::listen(server(0), 0).unwrap(), host_on(socket(), now + year));
    let pairs = [(guest_on(socket(), now - year, host.addresses()[0]), host), (guest_of(ahead.addresses()[0]), ahead)];
    for (mut guest, mut host) in pairs {
        // Nor does the time for which the host has been up.
        host.update(Duration::from_secs(3600)).unwrap();
        play(&mut host, &mut guest, 60);
        assert!(guest.client.world().is_some());
    }
}

/// A socket that is connected to a peer gets an error for each datagram that the peer's system refuses.
#[cfg(target_os = "linux")]
#[test]
fn a_session_outlasts_errors_on_either_socket() {
    let (sockets, elsewhere) = ([socket(), socket()], socket());
    let addresses = [0, 1].map(|end| sockets[end].local_addr().unwrap());
    let mut host = host_on(sockets[0].try_clone().unwrap(), Duration::ZERO);
    let mut guest = guest_on(sockets[1].try_clone().unwrap(), Duration::ZERO, addresses[0]);
    play(&mut host, &mut guest, 60);
    for (failing, deaf) in [(0, 1), (1, 0)] {
        sockets[failing].connect(addresses[deaf]).unwrap();
        sockets[deaf].connect(elsewhere.local_addr().unwrap()).unwrap();
        sockets[failing].send(&[0]).unwrap();
        assert!(sockets[failing].take_error().unwrap().is_some());
        play(&mut host, &mut guest, 60);
        sockets[deaf].connect(addresses[failing]).unwrap();
        elsewhere.send_to(&[0; 9000], addresses[failing]).unwrap();
        play(&mut host, &mut guest, 60);
        assert_eq!(guest.client.world().unwrap().state_hash(), host.server.world().state_hash());
    }
}

#[test]
fn a_guest_whose_farewell_was_lost_comes_back_from_the_same_address() {
    let (mut host, own) = (Host::listen(server(0), 0).unwrap(), socket());
    let address = host.addresses()[0];
    let connect = || guest_on(own.try_clone().unwrap(), Duration::from_secs(1000), address);
    let mut guest = connect();
    play(&mut host, &mut guest, 60);
    // Each attempt gives up after 15 seconds.
    for _ in 0..4 {
        std::mem::forget(std::mem::replace(&mut guest, connect()));
        play(&mut host, &mut guest, 500);
        if guest.client.world().is_some() {
            break;
        }
    }
    let joins = host.server.take_events().into_iter().filter(|event| matches!(event, ServerEvent::Joined { .. }));
    assert_eq!(joins.count(), 2);
}
