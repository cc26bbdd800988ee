//! A character and its abilities, measured in whole cells. A place is the least cell of those that its box is in.

use super::route::{Move, Waypoint};
use crate::base::error::{self, Result};
use crate::base::vector::{IVector, Vector, Y, horizontal_axes};
use crate::base::{limits, math};
use crate::data::grid::{Region, Space};
use crate::readers::character::abilities::MobSettings;
use crate::readers::character::{CharacterSettings, Footing};

/// The price of walking one cell.
pub(super) const UNIT: u32 = 16;
/// What a cell of height adds to the price of a walk.
pub(super) const STEP: u32 = 4;
/// What a second axis adds to the price of a cell.
pub(super) const DIAGONAL: u32 = 7;
/// No jump is higher, and no drop deeper, so that the heights around a place are within three words.
const HIGHEST_JUMP: i32 = 62;
pub(super) const DEEPEST_DROP: i32 = 64;
const LONGEST_JUMP: usize = 64;
/// The seconds that stopping before and after costs a jump and a drop.
const PAUSES: [f64; 2] = [0.35, 0.15];
/// Lengths that rounding has made a little too long or short.
const SKIN: f64 = 1e-5;

#[derive(Clone)]
pub(super) struct Lattice<const N: usize> {
    pub space: Space<N>,
    /// The cells that the box is in.
    pub size: IVector<N>,
    pub step: i32,
    pub drop: i32,
    /// How high the character jumps from a stand, and out of liquid.
    pub jump: [i32; 2],
    /// For a drop and for those two jumps, the most that the feet can be above their start at each distance from it.
    pub arcs: [Vec<i32>; 3],
    /// The rows of the box that are wet when the character swims.
    pub wet_rows: i32,
    /// How far one dig goes along each axis.
    pub strides: IVector<N>,
    pub swimming_unit: u32,
    pub jump_pause: u32,
    pub drop_pause: u32,
    /// `None` if the character does not dig.
    pub dig_price: Option<u32>,
    pub flies: bool,
    /// Whether the box is wide enough for any slope to be too steep.
    pub feels_slopes: bool,
}

impl<const N: usize> Lattice<N> {
    pub fn new(character: &CharacterSettings<N>, mob: &MobSettings, space: Space<N>) -> Result<Self> {
        let cells = |length: f64| length / space.cell_size;
        for side in character.size {
            let fits = (0.001..=limits::PATHFINDER_CELLS).contains(&cells(side));
            error::require(fits, "the size of a character on a path", side, "from a thousandth of a cell to 64 cells")?;
        }
        let whole = |length: f64, most: i32| math::floor(cells(length) + SKIN).min(most);
        let size = Vector(character.size).map(|side| math::ceil(cells(side) - SKIN).max(1));
        let drop = whole(mob.max_drop, DEEPEST_DROP);
        let heights = [0.0, character.jump_height, character.jump_height + character.size[Y] / 2.0];
        let arc = |height: f64| {
            let rising = (2.0 * height / character.gravity).sqrt();
            // The first cell is free: a box stands with its toe on an edge, and lands so.
            let falling = |gap: usize| (gap as f64 * space.cell_size / mob.speed - rising).max(0.0);
            let at = |gap| height - character.gravity * falling(gap) * falling(gap) / 2.0;
            let highest = (0..LONGEST_JUMP).map(|gap| whole(at(gap), HIGHEST_JUMP));
            highest.take_while(|&highest| highest >= -drop && character.gravity > 0.0).collect()
        };
        let price = |seconds: f64| (cells(mob.speed) * seconds * f64::from(UNIT)).min(1e6) as u32;
        let narrowest = horizontal_axes::<N>().map(|axis| size[axis]).min().unwrap_or(1);
        Ok(Self {
            space,
            size,
            step: whole(character.highest_step(space.cell_size), HIGHEST_JUMP / 2),
            drop,
            jump: [heights[1], heights[2]].map(|height| whole(height, HIGHEST_JUMP)),
            arcs: heights.map(arc),
            wet_rows: whole(character.size[Y] / 2.0, size[Y] - 1) + 1,
            strides: size.with(Y, narrowest).map(|side| (side / 2).max(1)),
            swimming_unit: ((mob.speed / character.swim_speed * f64::from(UNIT)) as u32).clamp(UNIT, 1000),
            jump_pause: price(PAUSES[0]),
            drop_pause: price(PAUSES[1]),
            dig_price: mob.dig_power.map(|_| price(mob.dig_time)),
            flies: character.flies,
            feels_slopes: horizontal_axes::<N>().any(|axis| cells(character.size[axis]) + SKIN >= 2.0),
        })
    }

    /// The middle of the feet, in the world.
    #[inline]
    pub fn position(&self, place: IVector<N>) -> Vector<N> {
        self.space.world(place.as_f64() + self.size.as_f64().horizontal() * 0.5)
    }

    /// The opposite, before it is rounded to a place.
    pub fn unrounded(&self, position: Vector<N>) -> Vector<N> {
        (position - self.space.origin) / self.space.cell_size - self.size.as_f64().horizontal() * 0.5
    }

    pub fn nearest(&self, position: Vector<N>) -> IVector<N> {
        // Every cell that a search reads around a place has to be valid.
        let furthest = limits::COORDINATE - 1024;
        self.unrounded(position).map(|part| math::floor(part + 0.5).clamp(-furthest, furthest))
    }

    pub fn longest_stride(&self) -> i32 {
        self.strides.into_iter().max().unwrap_or(1)
    }

    pub fn cells(&self, place: IVector<N>) -> Region<N> {
        Region::new(place, place + self.size)
    }

    /// A box around the places that moves from the origin can pass, with its greatest place included.
    pub fn reach(&self) -> Region<N> {
        let span = self.arcs.iter().map(Vec::len).max().unwrap_or(0).max(self.longest_stride() as usize) as i32;
        let mut reach = Region::new(IVector::splat(-span), IVector::splat(span));
        (reach.min[Y], reach.max[Y]) =
            (-self.drop.max(self.step) - self.strides[Y], self.jump[1].max(self.step).max(2));
        reach
    }

    /// Whether a move from a place may pass some places that are within [reach](Self::reach).
    #[inline]
    pub fn reaches(&self, from: IVector<N>, footing: Footing, places: &Region<N>) -> bool {
        let gap = |axis: usize| (places.min[axis] - from[axis]).max(from[axis] + 1 - places.max[axis]).max(0);
        let (across, along) = (gap(0), if N == 3 { gap(N - 1) } else { 0 });
        let (long, short) = (across.max(along), across.min(along));
        let arc = &self.arcs[1 + usize::from(footing == Footing::Swimming)];
        // A slide can keep a box higher than its arc, though no higher than the top of that.
        let flown = arc.get((long - 1).max(0) as usize).map(|&rise| if self.feels_slopes { arc[0] } else { rise });
        let is_far_reached = long <= self.longest_stride() || flown.is_some_and(|rise| from[Y] + rise >= places.min[Y]);
        // Only moves along one axis are long.
        long <= 1 || (short == 0 && is_far_reached)
    }

    #[inline]
    pub fn waypoint(&self, place: IVector<N>, footing: Footing, by: Move, cost: u32) -> Waypoint<N> {
        Waypoint { position: self.position(place).0, footing, by, cost }
    }

    /// The first waypoint that stands on cells which an earlier move has dug, if any does. A search cannot know of those.
    pub fn first_undermined(&self, waypoints: &[Waypoint<N>]) -> Option<usize> {
        let place = |number: usize| self.nearest(Vector(waypoints[number].position));
        self.dig_price?;
        let mut holes = Vec::<Region<N>>::new();
        (1..waypoints.len()).find(|&number| {
            if !holes.is_empty() {
                let floor = self.cells(place(number)).beside(Y, -1, 1);
                if holes.iter().any(|hole| hole.meets(&floor)) {
                    return true;
                }
            }
            if waypoints[number].by == Move::Dig {
                holes.push(self.cells(place(number - 1)).union(&self.cells(place(number))));
            }
            false
        })
    }

    /// No more than the price of getting from one place to another.
    #[inline]
    pub fn least_cost(&self, from: IVector<N>, to: IVector<N>) -> u64 {
        let away = |axis: usize| u64::from(from[axis].abs_diff(to[axis]));
        let (across, along) = (away(0), if N == 3 { away(N - 1) } else { 0 });
        let (long, short) = (across.max(along), across.min(along));
        let (unit, diagonal) = (u64::from(UNIT), u64::from(DIAGONAL));
        if self.flies {
            let longest = long.max(away(Y));
            unit * longest + diagonal * (long + short + away(Y) - longest)
        } else {
            unit * long + diagonal * short + u64::from(STEP) * away(Y)
        }
    }
}
