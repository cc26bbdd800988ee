//! A server and four client processes on loopback, through a relay that delays and loses packets.
//!
//! The ticks run faster than real time, unless `LANDSLIP_TICK_RATE` is 60. Run so, with `--nocapture`, it prints the traffic.

use std::collections::{BTreeMap, VecDeque};
use std::net::{SocketAddr, UdpSocket};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;
use landslip_net::udp::{Guest, Host};
use landslip_net::{Client, ClientEvent, PlayerId, Request, Server, ServerEvent};

use crate::quarry::{self, Quarry, random_action};

const TICKS: u64 = 10_000;
/// Each way.
const DELAY: Duration = Duration::from_millis(100);
const LOSS: f64 = 0.05;
/// The tick of the avalanche, which the fourth player joins in, and that at which the second reconnects.
const AVALANCHE: u64 = 1000;
const RECONNECTS_AT: u64 = 6000;
const PATIENCE: Duration = Duration::from_secs(900);

/// Stands between one player and the server.
struct Relay {
    socket: UdpSocket,
    /// A socket toward the server for each of the player's, as a router has.
    outward: BTreeMap<SocketAddr, UdpSocket>,
    delayed: VecDeque<Packet>,
    /// The bytes from the server, and to it.
    traffic: [usize; 2],
}

struct Packet {
    due: Instant,
    client: SocketAddr,
    is_for_server: bool,
    bytes: Vec<u8>,
}

fn loopback_socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

impl Relay {
    fn new() -> Self {
        Self { socket: loopback_socket(), outward: BTreeMap::new(), delayed: VecDeque::new(), traffic: [0; 2] }
    }

    fn pass(&mut self, server: SocketAddr, rng: &mut Rng) {
        let mut buffer = [0; 2048];
        let mut delay = |client, is_for_server, bytes: &[u8]| {
            self.traffic[usize::from(is_for_server)] += bytes.len();
            if rng.f64() >= LOSS {
                let due = Instant::now() + DELAY;
                self.delayed.push_back(Packet { due, client, is_for_server, bytes: bytes.to_vec() });
            }
        };
        while let Ok((length, client)) = self.socket.recv_from(&mut buffer) {
            self.outward.entry(client).or_insert_with(loopback_socket);
            delay(client, true, &buffer[..length]);
        }
        for (&client, socket) in &self.outward {
            while let Ok(length) = socket.recv(&mut buffer) {
                delay(client, false, &buffer[..length]);
            }
        }
        while let Some(packet) = self.delayed.pop_front_if(|packet| packet.due <= Instant::now()) {
            let (socket, to) = if packet.is_for_server {
                (&self.outward[&packet.client], server)
            } else {
                (&self.socket, packet.client)
            };
            _ = socket.send_to(&packet.bytes, to);
        }
    }
}

/// Ends a process that a failed test would leave behind.
struct Player(Child, tempfile::NamedTempFile);

impl Drop for Player {
    fn drop(&mut self) {
        _ = self.0.kill();
    }
}

fn start(player: usize, relay: &Relay) -> Player {
    let (mut command, log) = (Command::new(std::env::current_exe().unwrap()), tempfile::NamedTempFile::new().unwrap());
    command
        .args(["--exact", "processes::play_as_a_client", "--ignored", "--nocapture"])
        .stdout(Stdio::from(log.reopen().unwrap()));
    Player(
        command.env("LANDSLIP_SEAT", format!("{player} {}", relay.socket.local_addr().unwrap())).spawn().unwrap(),
        log,
    )
}

fn frame() -> Duration {
    Duration::from_secs_f64(1.0 / 60.0)
}

#[test]
fn four_clients_agree_with_the_server_over_a_bad_line() {
    let rate: u64 = std::env::var("LANDSLIP_TICK_RATE").map_or(600, |rate| rate.parse().unwrap());
    let mut host = Host::listen(Server::new(quarry::bounded::<2>()), 0).unwrap();
    let (address, mut relays, mut rng) = (host.addresses()[0], [(); 4].map(|()| Relay::new()), Rng::with_seed(1));
    assert!(address.ip().is_loopback());
    let mut players = Vec::from_iter((0..3).map(|player| start(player, &relays[player])));
    let (mut hashes, mut joins, began, mut last) = (BTreeMap::new(), Vec::new(), Instant::now(), Instant::now());

    while players.iter_mut().any(|player| player.0.try_wait().unwrap().is_none()) {
        assert!(began.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(1));
        relays.iter_mut().for_each(|relay| relay.pass(address, &mut rng));
        if last.elapsed() < frame() {
            continue;
        }
        // The clock is slow while someone is on their way, so that they miss little however slow they are.
        let ticks = host.server.world().terrain.tick_count();
        let is_awaited = joins.len() < 3 + usize::from(ticks > AVALANCHE) + usize::from(ticks > RECONNECTS_AT);
        for _ in 0..if is_awaited { 1 } else { rate / 60 } {
            let tick = host.server.world().terrain.tick_count();
            if tick == AVALANCHE {
                host.server.command(quarry::breach().into());
                players.push(start(3, &relays[3]));
            } else if tick > AVALANCHE && joins.len() < 4 && tick % 20 == 0 {
                let heap = landslip::Shape::ball([100 + tick % 97, 120].map(|part| part as f64), 5);
                host.server.command(landslip::Edit::Deposit(heap.into(), landslip::MaterialId::SAND.into()).into());
            }
            host.server.tick();
            hashes.insert(tick + 1, host.server.world().state_hash());
            for event in host.server.take_events() {
                let ServerEvent::Joined { player, bytes, .. } = event else { panic!("{event:?}") };
                assert!(player.0 != 3 || host.server.world().terrain.is_flowing());
                joins.push((player.0, tick, bytes));
            }
        }
        host.update(std::mem::replace(&mut last, Instant::now()).elapsed()).unwrap();
    }

    for (number, Player(process, log)) in players.iter_mut().enumerate() {
        let log = std::fs::read_to_string(log).unwrap();
        let seen = log.lines().filter_map(|line| line.strip_prefix("tick ")?.split_once(' '));
        let seen: BTreeMap<u64, u64> =
            seen.map(|(tick, hash)| (tick.parse().unwrap(), hash.parse().unwrap())).collect();
        assert!(process.wait().unwrap().success() && seen.contains_key(&TICKS) && seen.len() > 4000, "player {number}");
        assert!(seen.iter().all(|(tick, hash)| hashes[tick] == *hash), "player {number}");
    }
    assert_eq!(joins.len(), 5);
    let [down, up] = relays[0].traffic.map(|bytes| bytes as f64 / began.elapsed().as_secs_f64());
    println!(
        "a client receives {down:.0} bytes a second and sends {up:.0}; player, tick and bytes of each join: {joins:?}"
    );
}

#[test]
#[ignore = "it is a process of the test above"]
fn play_as_a_client() {
    let Ok(seat) = std::env::var("LANDSLIP_SEAT") else { return };
    let (player, server) =
        seat.split_once(' ').map(|(player, server)| (player.parse().unwrap(), server.parse().unwrap())).unwrap();
    let materials = quarry::bounded::<2>().terrain.materials().clone();
    let connect = |id| Guest::<2, Quarry<2>>::connect(Client::new(&materials), server, PlayerId(id)).unwrap();
    let (mut guest, mut rng, mut last) = (connect(player), Rng::with_seed(player), Instant::now());
    loop {
        std::thread::sleep(frame());
        let updated = guest.update(std::mem::replace(&mut last, Instant::now()).elapsed());
        // If its farewell was lost, its seat is taken until the server gives up on it.
        if updated.is_err() && guest.client.world().is_none() {
            guest = connect(player);
        } else {
            updated.unwrap();
        }
        while guest.client.tick().unwrap() {
            let world = guest.client.world().unwrap();
            let tick = world.terrain.tick_count();
            println!("tick {tick} {}", world.state_hash());
            if tick >= TICKS {
                return;
            } else if tick == RECONNECTS_AT && player == 1 {
                guest = connect(player);
            } else if rng.u8(..15) == 0 {
                guest.client.request(Request::Action(random_action(&mut rng))).unwrap();
            }
        }
        assert!(guest.client.take_events().iter().all(|event| *event == ClientEvent::Joined));
    }
}
