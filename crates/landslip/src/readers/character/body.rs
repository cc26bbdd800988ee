//! A character's box as it moves among terrains and other floors.

use std::ops::Range;

use smallvec::SmallVec;

use super::CharacterSettings;
use super::cells::{Obstruction, TerrainCells};
use super::glancing::Glancing;
use crate::base::error::Result;
use crate::base::math;
use crate::base::vector::{Vector, Y, horizontal_axes};
use crate::data::grid::{Bounds, sides};
use crate::readers::ground::{Column, GroundHit, GroundSurface};

/// No move is divided into more strides than this.
const MOST_STRIDES: f64 = 4096.0;

/// How a box goes over the ground in a [walk](KinematicBody::walk).
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gait {
    /// The box steps up ledges, and into holes.
    OnFoot,
    /// The box steps up ledges only, as it swims, climbs or flies.
    Floating,
    /// The box steps neither up nor down, or else jumping at a wall would climb it.
    Airborne,
}

/// A character's box, and what it collides with. A terrain stops the whole box. Any other surface has only floors,
/// which are met at the middle of the box.
pub(super) struct KinematicBody<'a, const N: usize, S: ?Sized> {
    /// The middle of the box's underside.
    pub position: Vector<N>,
    pub terrains: SmallVec<[TerrainCells<'a, N>; 1]>,
    pub settings: &'a CharacterSettings<N>,
    /// The surface to ask for floors, or `None` if it is made only of terrains.
    floors: Option<&'a S>,
}

impl<'a, const N: usize, S: GroundSurface<N> + ?Sized> KinematicBody<'a, N, S> {
    #[inline]
    pub fn new(position: Vector<N>, settings: &'a CharacterSettings<N>, surface: &'a S) -> Result<Self> {
        let mut body = Self { position, terrains: SmallVec::new(), settings, floors: None };
        for number in 0..surface.surface_count() {
            match surface.surface_terrain(number) {
                Some(terrain) => body.terrains.push(TerrainCells::new(terrain, number, settings, position)?),
                None => body.floors = Some(surface),
            }
        }
        Ok(body)
    }

    #[inline]
    pub fn bounds(&self) -> Bounds<N> {
        Bounds::standing(self.position, Vector(self.settings.size))
    }

    /// A length that rounding cannot reach, and nobody can see.
    #[inline]
    pub fn hair(&self) -> f64 {
        self.settings.size[Y] * 1e-6
    }

    #[inline]
    pub fn is_ready(&self) -> bool {
        self.terrains.iter().all(|cells| cells.is_ready(&self.bounds()))
    }

    #[inline]
    pub fn is_clear(&mut self, bounds: &Bounds<N>) -> bool {
        self.terrains.iter_mut().all(|cells| cells.is_clear(bounds))
    }

    /// Moves the box out of whatever it overlaps by the shortest way, and says whether it could. The box goes no
    /// further than its own length, and through no wall or roof. One that is pinned under something is not lifted through it.
    #[inline]
    pub fn get_clear(&mut self, is_pinned: bool) -> bool {
        let feet = self.position[Y];
        let hair = self.hair();
        if let Some(floor) = self.floor(self.position, feet + hair..feet + self.settings.size[Y])
            && (floor.height <= feet + self.settings.step_height
                || self.floor(self.position, f64::MIN..feet + hair).is_none())
        {
            self.shift(Y, floor.height - feet);
        }
        let bounds = self.bounds();
        // A twig at the ankles does not stop a character, so it must not bury one.
        let step = self.settings.step_height + hair;
        let may_lift = |lift| !is_pinned || lift <= step;
        self.is_clear(&bounds)
            || self.push_out(&bounds, |obstruction, lift| obstruction == Obstruction::Nothing && may_lift(lift))
            || self.push_out(&bounds, |obstruction, lift| {
                (obstruction == Obstruction::Specks && may_lift(lift)) || (lift > 0.0 && lift <= step && !is_pinned)
            })
    }

    /// Whether the box fits here, or after a push that crosses nothing and lifts it by no more than a step.
    pub fn can_grow(&mut self) -> bool {
        let step = self.settings.step_height + self.hair();
        let bounds = self.bounds();
        self.is_clear(&bounds)
            || self.push_out(&bounds, |obstruction, lift| obstruction == Obstruction::Nothing && lift <= step)
    }

    /// Takes the shortest way out that `is_allowed` accepts, given what the way crosses and how far it goes up.
    #[cold]
    fn push_out(&mut self, bounds: &Bounds<N>, is_allowed: impl Fn(Obstruction, f64) -> bool) -> bool {
        let ways = [(Y, 1)].into_iter().chain(sides::<N>().filter(|&side| side != (Y, 1)));
        let mut nudges = Vec::new();
        for (axis, way) in ways {
            let obstructions = self.terrains.iter_mut().map(|cells| cells.obstruction(bounds, axis, way));
            let obstruction = obstructions.max().unwrap_or(Obstruction::Nothing);
            for cells in &self.terrains {
                let shifts = cells.alignments(bounds, axis, way).take(cells.under(bounds).size()[axis] as usize);
                let allowed = shifts.filter(|&by| is_allowed(obstruction, if axis == Y { by } else { 0.0 }));
                nudges.extend(allowed.map(|by| (axis, by)));
            }
        }
        nudges.sort_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
        let way_out = nudges.into_iter().find(|&(axis, by)| self.is_clear(&bounds.moved(axis, by)));
        let Some((axis, by)) = way_out else { return false };
        self.position[axis] += by;
        true
    }

    /// How far the box can go along an axis before cells stop it, if they do.
    #[inline]
    pub fn sweep(&mut self, axis: usize, distance: f64) -> Option<f64> {
        self.sweep_box(&self.bounds(), axis, distance)
    }

    #[inline]
    pub fn sweep_box(&mut self, bounds: &Bounds<N>, axis: usize, distance: f64) -> Option<f64> {
        self.terrains.iter_mut().fold(None, |stop, cells| cells.sweep(bounds, axis, stop.unwrap_or(distance)).or(stop))
    }

    /// Moves along an axis as far as cells allow, and says whether they stopped it.
    #[inline]
    pub fn shift(&mut self, axis: usize, distance: f64) -> bool {
        let stop = self.sweep(axis, distance);
        self.position[axis] += stop.unwrap_or(distance);
        stop.is_some()
    }

    /// Goes down onto the ground if that is within `depth`, and says whether it was.
    #[inline]
    pub fn land_within(&mut self, depth: f64) -> bool {
        let feet = self.position[Y];
        let depth = depth + self.hair();
        let on_cells = self.sweep(Y, -depth).map(|by| feet + by);
        let floor = self.floor(self.position, on_cells.unwrap_or(feet - depth)..feet + self.hair());
        let Some(height) = floor.map(|floor| floor.height).or(on_cells) else { return false };
        self.position[Y] = height;
        true
    }

    /// Moves the box by an offset, sliding along what is in the way.
    pub fn slide_by(&mut self, offset: Vector<N>) {
        let parts = (0..N).map(|axis| offset[axis].abs() * 2.0 / self.settings.size[axis]).fold(1.0, f64::max);
        let parts = math::ceil(parts.min(256.0));
        let part = offset * (1.0 / f64::from(parts));
        for _ in 0..parts {
            let start = self.position;
            self.walk(part, part, Gait::Airborne);
            if part[Y] > 0.0 {
                self.rise(part[Y], start, part);
            } else if part[Y] < 0.0 && !self.land_within(-part[Y]) {
                self.shift(Y, part[Y]);
            }
        }
    }

    /// Moves the box sideways by `offset` while it is driven toward `push`. Says which axes it was stopped along.
    #[inline]
    pub fn walk(&mut self, offset: Vector<N>, push: Vector<N>, gait: Gait) -> [bool; N] {
        // Short strides keep a diagonal straight, and miss no floor.
        let strides =
            horizontal_axes::<N>().map(|axis| offset[axis].abs() * 2.0 / self.settings.size[axis]).fold(1.0, f64::max);
        let strides = math::ceil(strides.min(MOST_STRIDES));
        let stride = offset.horizontal() / f64::from(strides);
        let mut stopped = [false; N];
        for _ in 0..strides {
            let mut glancing = Glancing::new(self.position, push, stride.length());
            for axis in horizontal_axes::<N>() {
                let is_turned_back = glancing.aside[axis] * stride[axis] < 0.0;
                stopped[axis] = stopped[axis]
                    || is_turned_back
                    || !self.glide(axis, stride[axis], &mut glancing, |body, by| body.stride(axis, by, gait));
            }
            stopped = math::each(|axis| stopped[axis] || glancing.aside[axis] * stride[axis] < 0.0);
            if glancing.aside == Vector::ZERO && self.take_missed_gap(glancing.start, stride, stopped, gait) {
                break;
            }
        }
        stopped
    }

    /// After a stride from `start`, goes back into a hole in the floor, or a doorway that the box was pressing at.
    #[inline]
    fn take_missed_gap(&mut self, start: Vector<N>, stride: Vector<N>, stopped: [bool; N], gait: Gait) -> bool {
        let moved = self.position - start;
        // The box glides over a pit that it could step out of.
        let hole_depth = self.settings.step_height + 2.0 * self.hair();
        horizontal_axes::<N>().any(|axis| {
            let mut walls = horizontal_axes::<N>().filter(|&across| across != axis && stopped[across]);
            (gait == Gait::OnFoot && moved[Y] == 0.0 && self.return_to_gap(axis, moved[axis], Y, -hole_depth))
                || walls.any(|across| self.enter_passage(axis, moved[axis], across, stride[across]))
        })
    }

    /// Moves up, past the jogs of an overhang. Says whether the box can go on, and how far it was turned aside.
    pub fn rise(&mut self, distance: f64, start: Vector<N>, push: Vector<N>) -> (bool, Vector<N>) {
        let mut glancing = Glancing::new(start, push, distance);
        (self.glide(Y, distance, &mut glancing, |body, by| !body.shift(Y, by)), glancing.aside)
    }

    #[inline]
    fn stride(&mut self, axis: usize, distance: f64, gait: Gait) -> bool {
        let step_height = if gait == Gait::Airborne { 0.0 } else { self.settings.step_height };
        if self.floors.is_some() && !self.climb_floor(axis, distance, step_height) {
            return false;
        }
        let end = self.position[axis] + distance;
        let way = distance.signum() as i32;
        while (end - self.position[axis]) * distance > 0.0 && self.shift(axis, end - self.position[axis]) {
            if gait == Gait::Airborne {
                return false;
            }
            let bounds = self.bounds();
            let wall = self.terrains.iter_mut().position(|cells| cells.sweep(&bounds, axis, distance) == Some(0.0));
            let Some(wall) = wall else { return false };
            let cells = &mut self.terrains[wall];
            let highest = self.settings.highest_step(cells.terrain.cell_size());
            let Some(lift) = cells.step_up(&bounds, axis, way, highest, self.settings.max_slope) else { return false };
            if self.sweep(Y, lift - self.hair()).is_some() {
                return false;
            }
            self.position[Y] += lift;
        }
        true
    }

    /// Rises to the floor that a stride would end on. Returns false if a ledge, a cliff or a steep floor is in the way.
    fn climb_floor(&mut self, axis: usize, distance: f64, step_height: f64) -> bool {
        let feet = self.position[Y];
        let hair = self.hair();
        let next = self.position + Vector::along(axis, distance);
        let knee = feet + step_height.max(self.settings.max_slope * distance.abs()) + hair;
        let above_knee = knee..feet + self.settings.size[Y];
        let has = |place, band| self.floor(place, band).is_some();
        let is_ledge = has(next, above_knee.clone()) && !has(self.position, above_knee);
        // The face of a cliff: there is a floor above and none below, where there was one below before.
        let is_cliff = !has(next, f64::MIN..knee) && has(next, knee..f64::MAX) && has(self.position, f64::MIN..knee);
        match self.floor(next, feet + hair..knee) {
            _ if is_ledge || is_cliff => false,
            Some(floor) => !self.is_steep(&floor) && !self.shift(Y, floor.height - feet),
            None => true,
        }
    }

    /// The way down, as a horizontal unit vector, if the ground under the box is too steep.
    #[inline]
    pub fn downhill(&mut self) -> Option<Vector<N>> {
        let feet = self.position[Y];
        if let Some(floor) = self.floor(self.position, feet - self.hair()..feet + self.hair()) {
            return if self.is_steep(&floor) { Vector(floor.normal).horizontal().normalized() } else { None };
        }
        let bounds = self.bounds();
        let (axis, way) = self.terrains.iter_mut().find_map(|cells| cells.slide(&bounds, self.settings.max_slope))?;
        Some(Vector::along(axis, way.into()))
    }

    fn is_steep(&self, floor: &GroundHit<N>) -> bool {
        let normal = Vector(floor.normal);
        normal.horizontal().length() > normal[Y] * self.settings.max_slope + 1e-9
    }

    /// The top floor within a band of heights, leaving out the floors of terrains.
    #[inline]
    fn floor(&self, place: Vector<N>, mut band: Range<f64>) -> Option<GroundHit<N>> {
        let surface = self.floors?;
        loop {
            let floor =
                surface.sample_band(Column::through(place), band.clone()).filter(|hit| band.contains(&hit.height))?;
            if surface.surface_terrain(floor.surface).is_none() {
                return Some(floor);
            }
            band.end = floor.height;
        }
    }
}
