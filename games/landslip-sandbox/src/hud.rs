//! The controls, the palette and the frame times, over every game.

use std::collections::VecDeque;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy_landslip::prelude::*;

use crate::clock::Ticks;
use crate::options::Mode;

pub const PANEL: Color = Color::srgba(0.06, 0.07, 0.1, 0.78);
pub const ACCENT: Color = Color::srgb(1.0, 0.8, 0.3);
const SHARED_HELP: &str = "1-9 or wheel choose   P pause   N step   G gizmos   T stress   Esc menu";
const LAID_OUT_FOR: Vec2 = vec2(1280.0, 720.0);
/// The frames that the times are over.
const FRAMES_TIMED: usize = 30;

/// What the player can use.
#[derive(Resource, Default)]
pub struct Palette {
    pub slots: Vec<Slot>,
    pub chosen: usize,
}

pub struct Slot {
    pub name: String,
    pub color: Color,
    /// How many there are, if that is limited.
    pub count: Option<u32>,
}

/// A line for the player at the top of the screen, such as the score.
#[derive(Resource, Default)]
pub struct Status(pub String);

#[derive(Component)]
enum Label {
    Times,
    Status,
    Slot(usize),
}

#[derive(Component)]
struct SlotButton(usize);

#[derive(Resource, Default)]
struct Times {
    /// The milliseconds of each frame, and of the ticks in it.
    frames: VecDeque<[f32; 2]>,
    ticking: f32,
    started: Option<Instant>,
}

impl Slot {
    pub fn of_tool(name: &str, color: Color) -> Self {
        Self { name: name.into(), color, count: None }
    }

    pub fn of_material<const N: usize>(terrain: &Terrain<N>, id: MaterialId) -> Result<Self> {
        let material = terrain.materials().get(id)?;
        Ok(Self::of_tool(&material.name, Srgba::from_u8_array_no_alpha(material.color).into()))
    }
}

pub fn text(words: impl Into<String>, size: f32) -> impl Bundle {
    (Text::new(words), TextFont::from_font_size(size))
}

/// Shows a game's controls and palette for as long as it is played.
pub fn show(commands: &mut Commands, mode: Mode, help: &str, slots: Vec<Slot>) {
    let panel = || {
        (
            Node { padding: UiRect::axes(px(10), px(6)), border_radius: BorderRadius::all(px(6)), ..default() },
            BackgroundColor(PANEL),
        )
    };
    let top = Node { justify_content: JustifyContent::SpaceBetween, align_items: AlignItems::Start, ..default() };
    let width = percent(100);
    let height = percent(100);
    let flex_direction = FlexDirection::Column;
    let screen = Node { width, height, flex_direction, padding: px(8).into(), row_gap: px(8), ..default() };
    commands.spawn((screen, DespawnOnExit(mode))).with_children(|screen| {
        let help = (panel(), children![text(format!("{help}\n{SHARED_HELP}"), 13.0)]);
        screen.spawn((top, children![help, (panel(), children![(text("", 13.0), Label::Times)])]));
        let middle = Node { flex_grow: 1.0, align_self: AlignSelf::Center, ..default() };
        screen.spawn((middle, text("", 18.0), TextShadow { offset: Vec2::ONE, color: Color::BLACK }, Label::Status));
        screen.spawn(Node { align_self: AlignSelf::Center, column_gap: px(6), ..default() }).with_children(|row| {
            for (number, slot) in slots.iter().enumerate() {
                row.spawn(button(number, slot));
            }
        });
    });
    commands.insert_resource(Palette { slots, chosen: 0 });
    commands.insert_resource(Status::default());
}

fn button(number: usize, slot: &Slot) -> impl Bundle {
    let node = Node {
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Center,
        min_width: px(84),
        padding: px(5).into(),
        row_gap: px(4),
        border: px(2).into(),
        border_radius: BorderRadius::all(px(6)),
        ..default()
    };
    let swatch = (Node { width: px(36), height: px(16), ..default() }, BackgroundColor(slot.color));
    (Button, SlotButton(number), node, BackgroundColor(PANEL), children![swatch, (text("", 12.0), Label::Slot(number))])
}

pub fn plugin(app: &mut App) {
    let start = |mut times: ResMut<Times>| times.started = Some(Instant::now());
    let stop =
        |mut times: ResMut<Times>| times.ticking += times.started.map_or(0.0, |it| it.elapsed().as_secs_f32() * 1e3);
    app.init_resource::<Palette>()
        .init_resource::<Status>()
        .init_resource::<Times>()
        .add_systems(FixedFirst, start)
        .add_systems(FixedLast, stop)
        .add_systems(Update, (fit_window, press_slots, time_frame, write_labels).chain());
}

fn fit_window(window: Single<&Window, Changed<Window>>, mut scale: ResMut<UiScale>) {
    let fitting = (window.size() / LAID_OUT_FOR).min_element().max(0.25);
    scale.reborrow().map_unchanged(|scale| &mut scale.0).set_if_neq(fitting);
}

fn press_slots(mut buttons: Query<(&SlotButton, &Interaction, &mut BorderColor)>, mut palette: ResMut<Palette>) {
    if let Some((slot, ..)) = buttons.iter().find(|(_, interaction, _)| **interaction == Interaction::Pressed) {
        palette.chosen = slot.0;
    }
    for (slot, _, mut border) in &mut buttons {
        border.set_if_neq(BorderColor::all(if slot.0 == palette.chosen { ACCENT } else { PANEL }));
    }
}

fn time_frame(real: Res<Time<Real>>, mut times: ResMut<Times>) {
    let frame = [real.delta_secs() * 1e3, std::mem::take(&mut times.ticking)];
    times.frames.push_front(frame);
    times.frames.truncate(FRAMES_TIMED);
}

fn write_labels(
    mut labels: Query<(&mut Text, &Label)>,
    (times, ticks, time): (Res<Times>, Res<Ticks>, Res<Time<Virtual>>),
    (palette, status): (Res<Palette>, Res<Status>),
    (terrains_2d, terrains_3d): (Query<&Landslip2>, Query<&Landslip3>),
) {
    for (mut text, label) in &mut labels {
        text.set_if_neq(Text(match label {
            Label::Status if time.is_paused() => "Paused".into(),
            Label::Status => status.0.clone(),
            Label::Slot(number) => palette.slots.get(*number).map_or_else(String::new, |Slot { name, count, .. }| {
                format!("{} {name}{}", number + 1, count.map(|count| format!(" x{count}")).unwrap_or_default())
            }),
            Label::Times => {
                let mean = |part: usize| times.frames.iter().map(|it| it[part]).sum::<f32>() / times.frames.len() as f32;
                let worst = times.frames.iter().map(|it| it[0]).fold(0.0, f32::max);
                let in_2d = terrains_2d.iter().map(|it| (it.all_debris().len(), it.particles().len()));
                let in_3d = terrains_3d.iter().map(|it| (it.all_debris().len(), it.particles().len()));
                let (pieces, dust) = in_2d.chain(in_3d).max().unwrap_or_default();
                let frame = mean(0); let ticking = mean(1); let tick = ticks.0;
                format!("frame {frame:5.1} ms, worst {worst:5.1}\nticks {ticking:5.1} ms, at {tick}\n{pieces} pieces, {dust} dust")
            }
        }));
    }
}
