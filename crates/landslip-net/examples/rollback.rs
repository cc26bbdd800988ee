//! Two players shell a dam, with rollback. Run it twice, in two terminals:
//!
//! ```sh
//! cargo run --release -p landslip-net --example rollback -- 0
//! cargo run --release -p landslip-net --example rollback -- 1
//! ```

use std::error::Error;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::time::Duration;

use landslip::prelude::*;
use landslip_net::rollback::ggrs::{self, DesyncDetection, GgrsEvent, PlayerType, SessionBuilder, SessionState};
use landslip_net::rollback::{Padded, Rollback};
use landslip_net::{Game, Identity, Input, Request, SharedWorld, Turn};
use serde::{Deserialize, Serialize};

const PORTS: [u16; 2] = [7800, 7801];
const LAST_SHOT: i32 = 480;
const FRAMES: i32 = 600;

/// The cells that each player has blasted.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Score([u64; 2]);

impl Game<2> for Score {
    /// Where to shell, if anywhere.
    type Action = Option<[u8; 2]>;

    const VERSION: &'static str = "dam 1";

    fn on_input(&mut self, turn: Turn<2>, input: &Input<2, Self::Action>) {
        if let Input::Request(player, Request::Action(Some(target))) = input
            && let Ok(blasted) = turn.terrain.explode(Explosion::new(*target, 9))
        {
            self.0[player.0 as usize] += blasted.removed.total();
        }
    }
}

/// GGRS's own socket listens on every address. This one keeps to loopback.
struct Socket(UdpSocket);

impl ggrs::NonBlockingSocket<SocketAddr> for Socket {
    fn send_to(&mut self, message: &ggrs::Message, peer: &SocketAddr) {
        _ = self.0.send_to(&postcard::to_allocvec(message).unwrap_or_default(), peer);
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, ggrs::Message)> {
        let mut buffer = [0; 4096];
        let packets = std::iter::from_fn(|| {
            self.0.recv_from(&mut buffer).ok().map(|(length, peer)| (peer, postcard::from_bytes(&buffer[..length])))
        });
        packets.filter_map(|(peer, message)| Some((peer, message.ok()?))).collect()
    }
}

fn address(player: usize) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, PORTS[player]).into()
}

/// What a lobby would do: it refuses a peer whose version or materials differ.
fn greet(player: usize, identity: &Identity) -> Result<(), Box<dyn Error>> {
    let mut line =
        if player == 0 { TcpListener::bind(address(0))?.accept()?.0 } else { TcpStream::connect(address(0))? };
    line.write_all(&identity.to_bytes())?;
    line.shutdown(Shutdown::Write)?;
    let mut theirs = Vec::new();
    line.take(1 << 16).read_to_end(&mut theirs)?;
    Ok(identity.check(&theirs)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let player = std::env::args()
        .nth(1)
        .and_then(|it| it.parse().ok())
        .filter(|&it: &usize| it < 2)
        .ok_or("say which player: 0 or 1")?;
    let mut terrain = Terrain2::bounded([256, 160])?;
    terrain.deposit(Shape::cuboid([0, 0], [110, 120]), MaterialId::WATER)?;
    terrain.deposit(Shape::cuboid([110, 0], [140, 140]), MaterialId::STONE)?;
    greet(player, &Identity::of::<2, Score>(Some(terrain.materials())))?;

    let (mut world, socket) = (SharedWorld::new(terrain, Score::default()), UdpSocket::bind(address(player))?);
    socket.set_nonblocking(true)?;
    let mut session = SessionBuilder::<Rollback<2, Score>>::new()
        .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
        .add_player(PlayerType::Local, player)?
        .add_player(PlayerType::Remote(address(1 - player)), 1 - player)?
        .start_p2p_session(Socket(socket))?;

    let (mut luck, mut rollbacks) = (fastrand::Rng::new(), 0);
    while session.current_frame() < FRAMES {
        std::thread::sleep(Duration::from_secs_f64(1.0 / 60.0));
        session.poll_remote_clients();
        if let Some(event) =
            session.events().find(|it| matches!(it, GgrsEvent::DesyncDetected { .. } | GgrsEvent::Disconnected { .. }))
        {
            return Err(if matches!(event, GgrsEvent::Disconnected { .. }) {
                "the other player has left"
            } else {
                "the worlds differ"
            }
            .into());
        }
        if session.current_state() == SessionState::Running {
            let fires = session.current_frame() < LAST_SHOT && luck.u8(..20) == 0;
            session.add_local_input(player, Padded::new(fires.then(|| [luck.u8(105..145), luck.u8(..140)]))?)?;
            let requests = session.advance_frame()?;
            rollbacks += requests.iter().filter(|it| matches!(it, ggrs::GgrsRequest::LoadGameState { .. })).count();
            world.fulfill(requests);
        }
    }
    println!("score {:?} after {rollbacks} rollbacks; hash {:016x}", world.game.0, world.state_hash());
    Ok(())
}
