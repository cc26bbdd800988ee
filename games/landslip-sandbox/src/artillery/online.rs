//! Artillery over a network. The session owns the world, and the terrain on the screen is a snapshot of it.

use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_landslip::prelude::*;
use bevy_landslip::{Landslip, TickedByGame};
use landslip_net::udp::{Guest, Host};
use landslip_net::{Client, Game, Input, PlayerId, Request, Server, SharedWorld, Turn};

use super::Duel;
use super::battle::{Battle, Orders};
use crate::hud::Status;
use crate::options::Mode;

/// A guest that is further behind than this runs more ticks in a step.
const SLACK: usize = 6;
const MOST_TICKS_A_STEP: usize = 20;

/// Whether Artillery is played over a network.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Alone,
    Host(SocketAddr),
    Guest(SocketAddr),
}

#[derive(Resource)]
pub struct Session {
    end: End,
    player: PlayerId,
    sent: Option<Orders>,
}

enum End {
    Host(Box<Host<2, Battle>>),
    Guest(Box<Guest<2, Battle>>),
}

impl Game<2> for Battle {
    type Action = Orders;

    const VERSION: &'static str = concat!("Artillery ", env!("CARGO_PKG_VERSION"));

    fn on_input(&mut self, turn: Turn<2>, input: &Input<2, Orders>) {
        match input {
            Input::Joined(player) => {
                // A tank that the engine refuses is missing on every machine alike.
                let _ = self.add_tank(turn.terrain, player.0);
            }
            Input::Left(player) => {
                self.tanks.remove(&player.0);
            }
            Input::Request(player, Request::Action(orders)) => {
                if let Some(tank) = self.tanks.get_mut(&player.0) {
                    tank.orders = *orders;
                }
            }
            _ => {}
        }
    }

    fn tick(&mut self, turn: Turn<2>) {
        // What the engine refuses, it refuses on every machine.
        let _ = self.advance(turn.terrain);
    }
}

impl Session {
    pub fn host(mut terrain: Terrain2, address: SocketAddr) -> Result<Self, landslip_net::Error> {
        // No physics engine runs in the session.
        terrain.configure(|settings| {
            if settings.motion == Motion::Rigid {
                settings.motion = Motion::Tumble;
            }
        })?;
        let battle = Battle::new(&terrain);
        let player = PlayerId(0);
        let mut server = Server::new(SharedWorld::new(terrain, battle));
        server.add_local_player(player)?;
        Ok(Self { end: End::Host(Host::listen_on(server, address)?.into()), player, sent: None })
    }

    /// Joins a host, and takes the host's map, whatever its materials are.
    pub fn join(address: SocketAddr) -> Result<Self, landslip_net::Error> {
        let player = PlayerId(fastrand::u64(1..));
        Ok(Self {
            end: End::Guest(Guest::connect(Client::with_any_materials(), address, player)?.into()),
            player,
            sent: None,
        })
    }

    /// Sends the orders if they are new, runs what is due, and gives the world if there is one yet.
    fn step(
        &mut self,
        orders: Option<Orders>,
    ) -> Result<Option<(bevy_landslip::landslip::save::Snapshot<2>, Battle)>, landslip_net::Error> {
        if orders != self.sent
            && let Some(new) = orders
        {
            let sent = match &mut self.end {
                End::Host(host) => host.server.request(self.player, Request::Action(new)),
                End::Guest(guest) => guest.client.request(Request::Action(new)),
            };
            if sent.is_ok() {
                self.sent = orders;
            }
        }
        Ok(match &mut self.end {
            End::Host(host) => {
                host.server.tick();
                host.server.take_events();
                Some((host.server.snapshot(), host.server.world().game.clone()))
            }
            End::Guest(guest) => {
                let due = guest.client.behind().saturating_sub(SLACK).clamp(1, MOST_TICKS_A_STEP);
                for _ in 0..due {
                    guest.client.tick()?;
                }
                guest.client.take_events();
                guest.client.snapshot().zip(guest.client.world().map(|world| world.game.clone()))
            }
        })
    }
}

/// Sends and receives packets. This system runs in every frame, so that a pause does not end the connection.
pub fn exchange(time: Res<Time<Real>>, mut session: ResMut<Session>, mut commands: Commands) {
    let updated = match &mut session.end {
        End::Host(host) => host.update(time.delta()),
        End::Guest(guest) => guest.update(time.delta()),
    };
    if let Err(error) = updated {
        give_up(&error, &mut commands);
    }
}

pub fn give_up(error: &landslip_net::Error, commands: &mut Commands) {
    eprintln!("error: {error}");
    commands.remove_resource::<Session>();
    commands.insert_resource(Status(error.to_string()));
    commands.set_state(Mode::Menu);
}

pub fn fight(
    (mut session, duel): (ResMut<Session>, Option<ResMut<Duel>>),
    shown: Option<Single<&mut Landslip2, Without<Backdrop>>>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) -> Result {
    let (snapshot, battle) = match session.step(duel.as_ref().map(|duel| duel.orders)) {
        Ok(Some(world)) => world,
        Ok(None) => return Ok(()),
        Err(error) => {
            give_up(&error, &mut commands);
            return Ok(());
        }
    };
    if let Some((mut terrain, mut duel)) = shown.zip(duel) {
        terrain.restore(&snapshot);
        duel.battle = battle;
        duel.is_seen = true;
    } else if battle.tanks.contains_key(&session.player.0) {
        let mut terrain = Terrain2::bounded([1, 1])?;
        terrain.restore(&snapshot);
        super::show(&terrain, Duel::new(battle, session.player.0), &mut images, &mut commands)?;
        commands.spawn((
            Landslip(terrain),
            TickedByGame,
            crate::art::fluids_in_front(),
            DespawnOnExit(Mode::Artillery),
        ));
    }
    Ok(())
}
