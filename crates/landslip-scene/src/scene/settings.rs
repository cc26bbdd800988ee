//! `preset`, `seed`, `flow`, `momentum`, `wind`, `sea_level`, `growth`, `[support]`, `[debris]`, and the open sides.

use landslip::MaterialFilter;
use landslip::growth::Growth;
use landslip::{Command, Floating, Landing, Motion, Preset, Region, Settings, Side, Terrain, limits};

use super::values::{Table, Value};
use crate::error::Result;

const SIDES: [(&str, Side); 6] = [
    ("left", Side::Left),
    ("right", Side::Right),
    ("bottom", Side::Bottom),
    ("top", Side::Top),
    ("back", Side::Back),
    ("front", Side::Front),
];
const PRESETS: &[(&str, Preset)] =
    &[("pixels", Preset::Pixels), ("voxels", Preset::Voxels), ("blocks", Preset::Blocks)];
/// Whether pieces come loose, and how they move.
const MODES: &[(&str, (bool, Motion))] = &[
    ("fall", (true, Motion::Fall)),
    ("rigid", (true, Motion::Tumble)),
    ("vanish", (true, Motion::Vanish)),
    ("off", (false, Motion::Tumble)),
];
/// A scene's terrain stays small enough to draw.
const MOST_MARGIN: u32 = 1024;
const LANDINGS: &[(&str, Landing)] =
    &[("rest", Landing::Rest), ("settle", Landing::Settle), ("shatter", Landing::Shatter), ("auto", Landing::Auto)];
const DEBRIS_KEYS: &[&str] = &[
    "mode",
    "landing",
    "breaking",
    "tangible",
    "smooth_steps",
    "gravity",
    "terminal_speed",
    "shatter_speed",
    "fracture_speed",
    "max_spin",
    "rest_time",
    "max_pieces",
    "max_particles",
];

/// Gives the terrain the preset that the scene names, and returns the one that its walkers follow. With none named, a
/// saved world keeps its settings.
pub(super) fn preset<const N: usize>(top: &Table, terrain: &mut Terrain<N>) -> Result<Preset> {
    let Some(value) = top.get("preset") else { return Ok(terrain.default_preset()) };
    let preset = value.choice(PRESETS)?;
    value.blame(terrain.set_preset(preset))?;
    Ok(preset)
}

pub(super) fn read<const N: usize>(top: &Table, terrain: &mut Terrain<N>) -> Result<()> {
    let table = |key, keys| top.optional(key, |value| value.table()?.with_keys(keys));
    let support = table("support", &["floating", "floor", "anchors", "load", "standard_strength", "ground_thickness"])?;
    let debris = table("debris", DEBRIS_KEYS)?;
    let scattered = [
        top.get("seed"),
        top.need("terrain")?.table()?.get("open"),
        support.and_then(|it| it.get("floating")),
        support.and_then(|it| it.get("load")),
        support.and_then(|it| it.get("standard_strength")),
        support.and_then(|it| it.get("ground_thickness")),
        top.get("flow"),
        top.get("momentum"),
        top.get("wind"),
        top.get("sea_level"),
    ];
    for value in scattered.into_iter().flatten().chain(debris.iter().flat_map(Table::values)) {
        let mut settings = terrain.settings().clone();
        set::<N>(&mut settings, value)?;
        value.blame(terrain.apply(&Command::Configure(settings)))?;
    }
    if let Some(cells) = top.need("terrain")?.table()?.get("margin") {
        cells.blame(terrain.add_margin(cells.whole(0..=MOST_MARGIN)?))?;
    }
    if let Some(value) = top.get("growth") {
        growth(value, terrain)?;
    }
    let Some(support) = support else { return Ok(()) };
    let mut anchors = terrain.anchors().clone();
    anchors.floor = support.optional("floor", Value::flag)?.unwrap_or(anchors.floor);
    let regions = support.each("anchors", |region| {
        let region = region.with_keys(&["min", "max"])?;
        let corner = |key| region.need(key)?.array(|part| part.whole(-limits::COORDINATE..=limits::COORDINATE));
        Ok(Region::<N>::new(corner("min")?, corner("max")?))
    })?;
    if support.get("anchors").is_some() {
        anchors.regions = regions;
    }
    terrain.set_anchors(anchors).map_err(|cause| support.error(cause))
}

pub(super) fn seed(value: Value) -> Result<u64> {
    Ok(value.whole(i128::from(i64::MIN)..=u64::MAX.into())? as u64)
}

/// Reads `growth`, which is on, off, or a speed. A terrain with no growth rules gets the standard rules.
fn growth<const N: usize>(value: Value, terrain: &mut Terrain<N>) -> Result<()> {
    let speed = value.flag().map(f64::from).or_else(|_| value.not_negative());
    let speed = speed.map_err(|_| value.expected("true, false, or how many times faster than usual"))?;
    let mut growth = match terrain.growth() {
        _ if speed == 0.0 => return Ok(terrain.set_growth(Growth::default())?),
        own if own.turfs.is_empty() && own.plants.is_empty() => Growth::standard(1)?,
        own => own.clone(),
    };
    growth.speed = speed;
    value.blame(terrain.set_growth(growth))
}

fn sea_level(value: Value) -> Result<Option<f64>> {
    let level = value.number().map(Some).or_else(|_| value.choice(&[("none", None)]));
    level.map_err(|_| value.expected("a height, or \"none\""))
}

fn set<const N: usize>(settings: &mut Settings, value: Value) -> Result<()> {
    match value.key {
        "seed" => settings.seed = seed(value)?,
        "open" => settings.open_sides = value.list(|side| side.choice(&SIDES[..2 * N]))?,
        "load" => settings.load = value.flag()?,
        "standard_strength" => settings.standard_strength = value.number()?,
        "ground_thickness" => settings.ground_thickness = value.whole(0..=u32::MAX)?,
        "flow" => settings.flow = value.flag()?,
        "momentum" => settings.momentum = value.flag()?,
        "wind" if N == 2 => settings.wind = [value.number()?, 0.0],
        "wind" => settings.wind = value.point()?,
        "sea_level" => settings.sea_level = sea_level(value)?,
        "floating" => settings.floating = value.choice(&[("stay", Floating::Stay), ("fall", Floating::Fall)])?,
        "mode" => (settings.detach, settings.motion) = value.choice(MODES)?,
        "landing" => settings.landing = value.choice(LANDINGS)?,
        "breaking" => settings.breaking = value.flag()?,
        "tangible" => {
            settings.tangible = value.flag()?;
            settings.debris_blockers = if settings.tangible { MaterialFilter::FIRM } else { MaterialFilter::SOLID };
        }
        "smooth_steps" => settings.smooth_steps = value.flag()?,
        "gravity" => settings.gravity = value.number()?,
        "terminal_speed" => settings.terminal_speed = value.number()?,
        "shatter_speed" => settings.shatter_speed = value.number()?,
        "fracture_speed" => settings.fracture_speed = value.number()?,
        "max_spin" => settings.max_spin = value.number()?,
        "rest_time" => settings.rest_time = value.number()?,
        "max_pieces" => settings.max_pieces = value.whole(0..=u32::MAX)?,
        _ => settings.max_particles = value.whole(0..=u32::MAX)?,
    }
    Ok(())
}
