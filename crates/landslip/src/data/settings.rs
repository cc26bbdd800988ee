//! How a terrain behaves.

use serde::{Deserialize, Serialize};

use crate::base::error::{self, Result};
use crate::data::material::MaterialFilter;

/// How a terrain behaves. Change them with [`Terrain::configure`](crate::Terrain::configure).
///
/// Lengths are in world units, and speeds in those a second. The defaults are those of
/// [`Preset::Pixels`](crate::Preset::Pixels) for cells of size 1. A new terrain has the gravity and speeds of its
/// [own preset](crate::Terrain::default_preset), and [`Terrain::with_cell_size`](crate::Terrain::with_cell_size) scales them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default = "Settings::for_older_saves")]
#[non_exhaustive]
pub struct Settings {
    /// The seconds that a tick stands for. The default is 1/60.
    pub tick_length: f64,
    /// The most ticks that one [`advance`](crate::Terrain::advance) runs. The default is 8.
    pub max_catch_up: u32,
    /// Decides color noise, fracture, spin, dust, flow and growth. The default is 0.
    pub seed: u64,
    /// The sides that have no wall. What leaves by one is counted as removed. The default is none.
    pub open_sides: Vec<Side>,
    /// Whether each tick moves powders, liquids and gases, and lets materials react. The default is true.
    pub flow: bool,
    /// Whether powders and liquids have momentum: they speed up as they fall, spurt from holes and run as waves. Without
    /// it they move a cell a tick, and a liquid only finds its level. The default is true.
    pub momentum: bool,
    /// The velocity of the air along x and z, which carries gases and dust. The default is none.
    pub wind: [f64; 2],
    /// The height in the world of a sea that has no end. It lies past the open sides, and is any water at about that
    /// height which reaches a chunk that is not loaded. It needs [`momentum`](Self::momentum). The default is the
    /// [generator's](crate::generate::Generator::sea_level), or none.
    pub sea_level: Option<f64>,
    /// Whether pieces come loose by themselves when they are cut off. The default is true.
    pub detach: bool,
    /// What becomes of something that had no anchor when it loses a cell.
    pub floating: Floating,
    /// Whether weight breaks what is too weak for it, by its [strength](crate::Strength). The terrain as it is when this is
    /// turned on is its start, and stands. It needs [`detach`](Self::detach) and some gravity. The default is false.
    pub load: bool,
    /// The share of the standard [strengths](crate::Strength) that load counts on. They suit cells of about 10 cm, so a world of
    /// blocks wants less. A strength of the game's own is taken as it is. The default is 1.
    pub standard_strength: f64,
    /// How many cells thick land that was there at the start has to be for load to take it for ground, which never breaks:
    /// from 12 to 48, in steps of 12. The default is 48, 24 in an infinite world, and 12 for [blocks](crate::Preset::Blocks).
    pub ground_thickness: u32,
    /// How a piece moves once it is loose.
    pub motion: Motion,
    /// What a piece does when it lands.
    pub landing: Landing,
    /// Whether a [tumbling](Motion::Tumble) piece, and what it hits, break by their [strength](crate::Strength). The
    /// default is true.
    pub breaking: bool,
    /// Whether a piece is as real as the terrain: it keeps out and carries what flows, floats, reacts, and stops dust and
    /// characters. Without this, all of those pass through it. The default is true.
    pub tangible: bool,
    /// Whether a tumbling piece takes steps of one cell for a slope, so that a ball of pixels is round. A world of blocks
    /// wants false. The default is true.
    pub smooth_steps: bool,
    /// The materials that stop a piece. It sinks through other powders, liquids and gases, and
    /// crushes other solids where it comes to rest. The default is every solid and every powder.
    pub debris_blockers: MaterialFilter,
    /// Pulls pieces, particles and what flows down. The default is 400.
    pub gravity: f64,
    /// The greatest speed of a piece or a particle. The default is 900.
    pub terminal_speed: f64,
    /// The least speed at which [`Landing::Auto`] shatters a piece. The default is 150.
    pub shatter_speed: f64,
    /// The speed at which fragments leave the center of the piece that broke. The default is 12.
    pub fracture_speed: f64,
    /// The fastest that a piece turns as it comes loose, in radians a second. The default is 1.
    pub max_spin: f64,
    /// For how many seconds a piece that turns lies still before it sleeps or lands. The default is 0.5.
    pub rest_time: f64,
    /// The most pieces in flight. Past it the smallest turn to dust. One that has slept does not count. The default is 4,096.
    pub max_pieces: u32,
    /// The most particles in flight. New ones past it come to rest at once. The default is 200,000.
    pub max_particles: u32,
    /// The most chunks that a tick loads. It unloads up to twice as many. The default is 8.
    pub loads_per_tick: u32,
    /// The most [queued edits](crate::Terrain::queue_edit) that a tick makes. The default is 64.
    pub edits_per_tick: u32,
    /// How far an [outline](crate::Terrain::outline) may be from a corner of the cells. The default is 0.9.
    pub outline_tolerance: f64,
}

impl Default for Settings {
    fn default() -> Self {
        // A setting in which a new terrain differs from an older save is overridden here.
        Self {
            motion: Motion::Tumble,
            landing: Landing::Rest,
            breaking: true,
            momentum: true,
            tangible: true,
            debris_blockers: MaterialFilter::FIRM,
            ..Self::for_older_saves()
        }
    }
}

impl Settings {
    /// What a save, a replay or a game's own file gets for a setting that it lacks: the value with which it behaves as
    /// it did before there was such a setting. None of these may change.
    fn for_older_saves() -> Self {
        Self {
            tick_length: 1.0 / 60.0,
            max_catch_up: 8,
            seed: 0,
            open_sides: Vec::new(),
            flow: true,
            momentum: false,
            wind: [0.0; 2],
            sea_level: None,
            detach: true,
            floating: Floating::Stay,
            load: false,
            standard_strength: 1.0,
            ground_thickness: 48,
            motion: Motion::Fall,
            landing: Landing::Settle,
            breaking: false,
            tangible: false,
            smooth_steps: true,
            debris_blockers: MaterialFilter::SOLID,
            gravity: 400.0,
            terminal_speed: 900.0,
            shatter_speed: 150.0,
            fracture_speed: 12.0,
            max_spin: 1.0,
            rest_time: 0.5,
            max_pieces: 4096,
            max_particles: 200_000,
            loads_per_tick: 8,
            edits_per_tick: 64,
            outline_tolerance: 0.9,
        }
    }

    pub(crate) fn is_open(&self, axis: usize, step: i32) -> bool {
        self.open_sides.contains(&Side::toward(axis, step))
    }

    /// Whether a piece that lies still under other settings does so under these.
    pub(crate) fn holds_pieces_as(&self, other: &Self) -> bool {
        let rules = |it: &Self| (it.gravity, it.debris_blockers, it.smooth_steps, it.landing, it.tangible);
        rules(self) == rules(other) && self.open_sides == other.open_sides
    }

    /// Whether powders and liquids that lie still under other settings do so under these.
    pub(crate) fn flows_as(&self, other: &Self) -> bool {
        let rules = |it: &Self| (it.flow, it.tick_length, it.momentum, it.sea_level, it.gravity, it.terminal_speed);
        rules(self) == rules(other) && (&self.open_sides, self.tangible) == (&other.open_sides, other.tangible)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let tick = self.tick_length;
        error::require((1e-6..=3600.0).contains(&tick), "tick_length", tick, "from a microsecond to an hour")?;
        error::positive("max_catch_up", self.max_catch_up.into())?;
        error::not_negative("outline_tolerance", self.outline_tolerance)?;
        error::not_negative("rest_time", self.rest_time)?;
        let share = self.standard_strength;
        error::require((1e-6..=1e6).contains(&share), "standard_strength", share, "from a millionth to a million")?;
        let thickness = self.ground_thickness;
        error::require([12, 24, 36, 48].contains(&thickness), "ground_thickness", thickness, "12, 24, 36 or 48")?;
        error::not_negative("gravity", self.gravity)?;
        error::all_finite("wind", &self.wind)?;
        error::all_finite("sea_level", self.sea_level.as_slice())?;
        error::positive("terminal_speed", self.terminal_speed)?;
        error::not_negative("shatter_speed", self.shatter_speed)?;
        error::not_negative("fracture_speed", self.fracture_speed)?;
        error::require((0.0..=1e6).contains(&self.max_spin), "max_spin", self.max_spin, "from 0 to a million")
    }

    pub(crate) fn scale_lengths(&mut self, factor: f64) {
        self.outline_tolerance *= factor;
        self.wind = self.wind.map(|speed| speed * factor);
        for speed in [&mut self.gravity, &mut self.terminal_speed, &mut self.shatter_speed, &mut self.fracture_speed] {
            *speed *= factor;
        }
    }
}

/// One side of a bounded terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    /// The least x.
    Left,
    /// The greatest x.
    Right,
    /// The least y.
    Bottom,
    /// The greatest y.
    Top,
    /// The least z, in 3D.
    Back,
    /// The greatest z, in 3D.
    Front,
}

impl Side {
    /// The side that lies along `axis` in the direction of `step`.
    pub(crate) fn toward(axis: usize, step: i32) -> Self {
        [[Self::Left, Self::Right], [Self::Bottom, Self::Top], [Self::Back, Self::Front]][axis][usize::from(step > 0)]
    }
}

/// What becomes of something that had no anchor when it loses a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Floating {
    /// Its largest remaining piece stays where it is, and the others fall. Of equal pieces, the
    /// one with the lowest cell stays: by y, then z, then x.
    #[default]
    Stay,
    /// All of it falls.
    Fall,
}

/// How a piece moves once it is loose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Motion {
    /// It falls without turning, keeps to the grid, and lands where it first rests.
    Fall,
    /// It is counted as removed at once.
    Vanish,
    /// It becomes debris that a [physics engine](crate::physics::PhysicsLink) moves, and so tumbles. It shatters
    /// at a hard knock, and lands when it has come to rest, turned. With no physics engine it does not move.
    Rigid,
    /// The engine moves it as a rigid body: it tips, rolls, slides and [breaks](Settings::breaking).
    #[default]
    Tumble,
}

/// What a piece does when it lands. One with indestructible cells always settles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Landing {
    /// It rejoins the terrain.
    Settle,
    /// Its cells fly apart as dust.
    Shatter,
    /// It shatters at [`Settings::shatter_speed`] or more, and settles otherwise.
    Auto,
    /// A [tumbling](Motion::Tumble) piece sleeps as it lies, and only rubble rejoins the terrain. Any other piece settles.
    #[default]
    Rest,
}
