//! What pieces, particles and flow have in common: gravity, and the walls of the terrain.

use std::f64::consts::FRAC_PI_4;

use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::math;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Grid, Region, Space};
use crate::data::material::Phase;
use crate::data::preset::Preset;
use crate::data::settings::{Landing, Settings, Side};

/// The settings of flight, in cells and ticks. A velocity is in cells a tick.
#[derive(Clone, Copy)]
pub(crate) struct Flight<const N: usize> {
    /// Turns world units a second into cells a tick.
    per_tick: f64,
    /// In seconds.
    pub tick_length: f64,
    pub gravity: f64,
    /// The gravity that turns a material's strength into a force. Where there is next to none, it is that of a preset,
    /// or the least touch would break everything.
    pub weighing_gravity: f64,
    pub terminal_speed: f64,
    /// The least speed of a landing that shatters a piece. It may be zero, or infinite.
    pub shatter_speed: f64,
    /// The least knock that shatters a rigid piece before it has come to rest.
    pub hard_knock: f64,
    /// The ticks for which a piece that turns has to be still before it sleeps or lands.
    pub rest_ticks: u32,
    /// Whether powders and liquids have momentum.
    pub has_momentum: bool,
    /// Whether pieces meet what flows.
    pub is_tangible: bool,
    /// Whether what is solid stands on powder, and comes loose when that is gone.
    pub powder_bears: bool,
    pub wind: Vector<N>,
    /// The height of the first cell above the sea.
    pub sea_level: Option<i32>,
    pub terrain: Region<N>,
    /// The cells that are not behind a wall.
    pub room: Region<N>,
}

impl<const N: usize> Flight<N> {
    #[inline]
    pub fn new(settings: &Settings, space: &Space<N>, terrain: Region<N>) -> Self {
        let mut room = terrain;
        for axis in 0..N {
            if settings.is_open(axis, -1) {
                room.min[axis] = i32::MIN;
            }
            if settings.is_open(axis, 1) {
                room.max[axis] = i32::MAX;
            }
        }
        let per_tick = settings.tick_length / space.cell_size;
        let gravity = (settings.gravity * per_tick * settings.tick_length).min(1e9);
        let terminal_speed = (settings.terminal_speed * per_tick).min(limits::CELLS_PER_TICK);
        let shatter_speed = match settings.landing {
            Landing::Settle | Landing::Rest => f64::INFINITY,
            Landing::Shatter => 0.0,
            Landing::Auto => settings.shatter_speed * per_tick,
        };
        let hard_knock = settings.shatter_speed * per_tick;
        let rest_ticks = math::ceil(settings.rest_time / settings.tick_length).max(1) as u32;
        let tick_length = settings.tick_length;
        let is_weightless = settings.gravity < space.cell_size;
        let weighing_gravity =
            if is_weightless { Preset::for_dimensions(N).gravity() * tick_length * tick_length } else { gravity };
        let wind = Vector::from_fn(|axis| if axis == Y { 0.0 } else { settings.wind[axis / 2] * per_tick });
        let in_cells = |level: f64| ((level - space.origin[Y]) / space.cell_size).min(limits::COORDINATE.into());
        let sea_level = settings.sea_level.filter(|_| settings.momentum);
        Self {
            per_tick,
            has_momentum: settings.momentum,
            is_tangible: settings.tangible,
            powder_bears: settings.tangible && settings.detach && settings.debris_blockers.has_phase(Phase::Powder),
            wind: wind.map(|part| part.clamp(-terminal_speed, terminal_speed)),
            sea_level: sea_level.map(|level| math::floor(in_cells(level).max((-limits::COORDINATE).into()) + 0.5)),
            tick_length,
            weighing_gravity,
            gravity,
            terminal_speed,
            shatter_speed,
            hard_knock,
            rest_ticks,
            terrain,
            room,
        }
    }

    /// Whether powders and liquids stay where they are, for want of gravity.
    #[inline]
    pub fn is_flow_weightless(&self) -> bool {
        self.has_momentum && self.gravity.min(self.terminal_speed) < 1e-9
    }

    /// Whether a cell is loaded, and neither behind a wall nor in a piece.
    #[inline]
    pub fn has_room(&self, grid: &Grid<N>, cell: IVector<N>) -> bool {
        self.room.contains(cell) && grid.has_loaded_cell(cell) && !grid.is_imprinted(cell)
    }

    /// The nearest cell that is not behind a wall. A piece that turns may reach over the top, but dust cannot be there.
    #[inline]
    pub fn nearest_with_room(&self, cell: IVector<N>) -> IVector<N> {
        Vector::from_fn(|axis| cell[axis].clamp(self.room.min[axis], self.room.max[axis] - 1))
    }

    /// A world speed in cells a tick, held far enough below infinity to add and square.
    pub fn speed(&self, world: f64) -> f64 {
        (world * self.per_tick).clamp(-1e9, 1e9)
    }

    /// The same for a velocity that a game gives, which has to be finite.
    pub fn velocity(&self, world: Vector<N>) -> Result<Vector<N>> {
        error::all_finite("a velocity", &world[..])?;
        Ok(world.map(|part| self.speed(part)))
    }

    pub fn world_speed(&self, speed: f64) -> f64 {
        speed / self.per_tick
    }

    /// A velocity after one more tick of falling.
    #[inline]
    pub fn accelerate(&self, velocity: Vector<N>) -> Vector<N> {
        (velocity - Vector::vertical(self.gravity)).at_most(self.terminal_speed)
    }

    /// A tumbling piece's velocity and angular velocity, held to what its contacts can follow.
    #[inline]
    pub fn limit_tumbling(
        &self,
        velocity: Vector<N>,
        angular_velocity: Vector<3>,
        radius: f64,
    ) -> (Vector<N>, Vector<3>) {
        let speed = self.terminal_speed.min(limits::TUMBLING_CELLS_PER_TICK);
        (velocity.at_most(speed), angular_velocity.at_most(FRAC_PI_4.min(limits::TUMBLING_CELLS_PER_TICK / radius)))
    }

    #[inline]
    pub fn tumbling_gravity(&self) -> f64 {
        self.gravity.min(self.terminal_speed).min(limits::TUMBLING_CELLS_PER_TICK)
    }

    /// Whether a cell is behind one of the walls of the room. The top has none.
    #[inline]
    pub fn is_in_wall(&self, cell: IVector<N>) -> bool {
        !self.room.contains(cell.with(Y, cell[Y].min(self.room.max[Y] - 1)))
    }

    /// The first side of the terrain that `cells` reach past.
    pub fn side_passed(&self, cells: &Region<N>) -> Option<Side> {
        for axis in 0..N {
            if cells.min[axis] < self.terrain.min[axis] {
                return Some(Side::toward(axis, -1));
            }
            if cells.max[axis] > self.terrain.max[axis] {
                return Some(Side::toward(axis, 1));
            }
        }
        None
    }

    /// The first side that `cells` are wholly past. What is over a closed top has not left, as it comes down again.
    pub fn side_left(&self, cells: &Region<N>) -> Option<Side> {
        let is_top_open = self.room.max[Y] > self.terrain.max[Y];
        for axis in 0..N {
            if cells.max[axis] <= self.terrain.min[axis] {
                return Some(Side::toward(axis, -1));
            }
            if cells.min[axis] >= self.terrain.max[axis] && (axis != Y || is_top_open) {
                return Some(Side::toward(axis, 1));
            }
        }
        None
    }
}
