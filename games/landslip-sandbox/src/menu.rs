//! The first screen.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use bevy::prelude::*;

use crate::artillery::Role;
use crate::controls::DIGITS;
use crate::hud::{ACCENT, PANEL, Status, text};
use crate::options::Mode;

const HERE: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 7777);

/// A game, its title and its caption.
#[derive(Component, Clone, Copy)]
struct Starts(Mode, Role, &'static str, &'static str);

const GAMES: [Starts; 6] = [
    Starts(Mode::Artillery, Role::Alone, "Artillery", "Shell a bridge, and pour sand, water and fire"),
    Starts(Mode::Survival, Role::Alone, "Survival", "Dig and build in a world with no edge"),
    Starts(Mode::Demolition, Role::Alone, "Demolition", "Bring down a town, in 3D"),
    Starts(Mode::Bridge, Role::Alone, "Bridge", "Build one, and drive a lorry over it"),
    Starts(Mode::Artillery, Role::Host(HERE), "Host Artillery", "On this machine; --host takes an address"),
    Starts(Mode::Artillery, Role::Guest(HERE), "Join Artillery", "On this machine; --join takes an address"),
];

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Mode::Menu), show).add_systems(Update, choose.run_if(in_state(Mode::Menu)));
}

fn show(status: Res<Status>, mut commands: Commands) {
    let camera = Camera { clear_color: Color::srgb(0.13, 0.17, 0.24).into(), ..default() };
    commands.spawn((Camera2d, camera, DespawnOnExit(Mode::Menu)));
    let column =
        Node { flex_direction: FlexDirection::Column, align_items: AlignItems::Center, row_gap: px(10), ..default() };
    commands.spawn((Node { margin: auto().into(), ..column.clone() }, DespawnOnExit(Mode::Menu))).with_children(
        |menu| {
            menu.spawn((text("LANDSLIP", 72.0), TextColor(ACCENT)));
            for (number, starts @ Starts(.., title, caption)) in (1..).zip(GAMES) {
                let width = px(520);
                let padding = px(10).into();
                let border = px(2).into();
                let node = Node {
                    width,
                    padding,
                    border,
                    border_radius: BorderRadius::all(px(8)),
                    row_gap: px(4),
                    ..column.clone()
                };
                let words = children![text(format!("{number}  {title}"), 24.0), text(caption, 15.0)];
                menu.spawn((Button, starts, node, BackgroundColor(PANEL), words));
            }
            menu.spawn(text("Q quits", 15.0));
            menu.spawn((text(&status.0, 15.0), TextColor(ACCENT)));
        },
    );
}

fn choose(
    mut buttons: Query<(&Starts, &Interaction, &mut BorderColor)>,
    keys: Res<ButtonInput<KeyCode>>,
    mut next: ResMut<NextState<Mode>>,
    mut role: ResMut<Role>,
    mut exit: MessageWriter<AppExit>,
) {
    let mut start = |starts: Starts| {
        *role = starts.1;
        next.set(starts.0);
    };
    for (starts, interaction, mut border) in &mut buttons {
        *border = BorderColor::all(if *interaction == Interaction::None { PANEL } else { ACCENT });
        if *interaction == Interaction::Pressed {
            start(*starts);
        }
    }
    for (_, starts) in DIGITS.into_iter().zip(GAMES).filter(|(key, _)| keys.just_pressed(*key)) {
        start(starts);
    }
    if keys.just_pressed(KeyCode::KeyQ) {
        exit.write(AppExit::Success);
    }
}
