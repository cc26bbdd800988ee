//! Putting back what one stroke has taken, and closing the liquid behind the piece.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::site::Site;
use super::{Evicted, Outlets, Stroke};
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Packed, Raster, Spread, beside, lowest_first};
use crate::data::material::Phase;
use crate::operations::edit::{FURTHEST_SEEP, Store};
use crate::simulation::dust::ParticleState;
use crate::simulation::filling::{Filling, Fillings};
use crate::simulation::flight::Flight;

/// A piece splashes if it is as fast as after a fall of this many cells.
const SPLASHING: f64 = 4.0;
/// The most of what it displaces that a piece throws, and how fast, as a share of its own speed.
const MOST_THROWN: f64 = 0.45;
const THROW: f64 = 0.7;

pub(super) struct Pouring<'a, const N: usize> {
    pub store: &'a mut Store<N>,
    pub flight: &'a Flight<N>,
    pub stroke: &'a Stroke<'a, N>,
    pub outlets: Outlets<'a, N>,
    pub site: Site<N>,
    pub random: Random,
    pub thrown: &'a mut Vec<ParticleState<N>>,
}

/// The joined cells of one phase that some evicted cells were part of.
struct Body<const N: usize> {
    /// With the holes that it would run into.
    cells: Raster<N>,
    /// The cells that the evicted ones can get to directly.
    outlets: Raster<N>,
}

impl<const N: usize> Pouring<'_, N> {
    pub fn run(mut self, mut evicted: Vec<Evicted<N>>) {
        // Each phase may take the place of those after it, which then have to go somewhere in turn.
        for phase in [Phase::Powder, Phase::Liquid, Phase::Gas] {
            let mut waiting = extracted(&mut evicted, |it| it.phase == phase);
            while !waiting.is_empty() {
                let (body, group) = self.next_group(&mut waiting);
                self.pour(&body, group, &mut evicted);
            }
            if phase == Phase::Liquid && self.stroke.has_moved() {
                self.close_holes(&mut evicted);
            }
        }
        for left in evicted {
            self.pen(left);
        }
    }

    /// The cells that pieces have left, and that liquid would run into.
    fn drowned(&self) -> Raster<N> {
        let vacant = self.site.vacant_for(Phase::Liquid);
        let mut holes = vacant.clone().and(&self.site.swept);
        if holes.is_empty() {
            return holes;
        }
        // Air follows a fast piece down, and it is for the waves to close that.
        if self.is_plunging() {
            let from_above = vacant.without(&self.site.swept).stepped(Y, -1);
            holes.subtract(&holes.flooded_from(&from_above, Spread::NotUp));
        }
        holes.flooded_from(&self.site.liquid.grown(Spread::NotUp), Spread::NotUp)
    }

    /// Takes out of `waiting` the first cell, with all that belong to the same body.
    fn next_group(&self, waiting: &mut Vec<Evicted<N>>) -> (Body<N>, Vec<Evicted<N>>) {
        let (site, first) = (&self.site, waiting[0]);
        let mut taken = site.open.blank();
        // A displaced cell may be across a wall from its neighbor that was taken, as the wall has moved between the two.
        for it in waiting.iter().filter(|it| it.is_displaced == first.is_displaced) {
            taken.set(it.cell, true);
        }
        let medium = match first.phase {
            Phase::Liquid => self.drowned().or(&site.liquid),
            Phase::Gas => site.vacant_for(Phase::Liquid),
            _ => site.powder.clone(),
        };
        let calm = if first.is_displaced { site.open.clone() } else { site.open.clone().without(&site.swept) };
        let mut group = taken.joined_to(first.cell);
        let mut outlets = group.grown(Spread::AllWays).and(&calm);
        if outlets.is_empty()
            && let Some(cell) = self.outlets.ahead(&self.store.grid, first.cell.center())
        {
            outlets.set(cell, site.open.has(cell));
        }
        let cells = medium.flooded_from(&outlets, Spread::AllWays);
        if !taken.clone().without(&group).is_empty() {
            let touching = cells.clone().and(&calm).grown(Spread::AllWays);
            group = taken.flooded_from(&touching, Spread::AllWays).or(&group);
        }
        (Body { cells, outlets }, extracted(waiting, |it| it.is_displaced == first.is_displaced && group.has(it.cell)))
    }

    /// Puts a group's cells in their body's holes, and then on its surface: the lower and the nearer, the sooner.
    fn pour(&mut self, body: &Body<N>, mut group: Vec<Evicted<N>>, displaced: &mut Vec<Evicted<N>>) {
        let (phase, materials) = (group[0].phase, &self.store.materials);
        group.sort_by(|a, b| materials.of(a.contents.byte).density.total_cmp(&materials.of(b.contents.byte).density));
        let middle = group.iter().fold(Vector::ZERO, |sum, it| sum + it.cell.center()) / group.len() as f64;
        let mut vacant = self.site.vacant_for(phase);
        if phase == Phase::Liquid {
            for hole in body.cells.clone().and(&vacant).cells().take(group.len()) {
                displaced.extend(group.pop().and_then(|it| self.put(hole, it.phase, it.contents)));
                vacant.set(hole, false);
            }
        }
        if group.is_empty() {
            return;
        }
        if self.is_plunging() && !self.is_in_hollow(group[0].cell) {
            vacant.subtract(&self.site.own);
        }
        let cost = |cell: IVector<N>| {
            let offset = cell.center() - middle;
            let cost = match phase {
                Phase::Liquid => 24.0 * offset[Y] + offset.horizontal().length(),
                Phase::Gas => offset.length(),
                _ => 4.0 * offset[Y] + offset.horizontal().length(),
            };
            Reverse(((16.0 * cost) as i64, lowest_first(cell), cell))
        };
        let surface = body.cells.grown(Spread::AllWays).or(&body.outlets).and(&vacant);
        let mut places = BinaryHeap::from(listed(&surface, cost));
        vacant.subtract(&surface);
        if phase != Phase::Gas && !group[0].is_displaced && !self.is_in_hollow(group[0].cell) {
            self.splash(&mut group, &surface, middle);
        }
        while !group.is_empty()
            && let Some(Reverse((.., place))) = places.pop()
        {
            displaced.extend(group.pop().and_then(|it| self.put(place, it.phase, it.contents)));
            for next in beside(place).filter(|next| next[Y] >= place[Y]) {
                places.extend(vacant.has(next).then(|| cost(next)));
                vacant.set(next, false);
            }
        }
        if !group.is_empty() && body.cells.reaches_border() {
            self.pour_far(body, &mut group);
        }
        for evicted in group {
            self.pen(evicted);
        }
    }

    /// Returns what was in the cell.
    fn put(&mut self, cell: IVector<N>, phase: Phase, contents: Packed) -> Option<Evicted<N>> {
        let grid = &mut self.store.grid;
        let displaced = Evicted::at(cell, grid);
        grid.put(cell, phase, contents);
        self.site.note(cell, Some(phase));
        displaced
    }

    fn is_in_hollow(&self, cell: IVector<N>) -> bool {
        let home = self.stroke.to.inner(self.stroke.carried(cell.center())).floor();
        self.stroke.piece.cells.hull().is_hollow(home) || self.outlets.vessels.before(cell.center()).is_some()
    }

    fn is_plunging(&self) -> bool {
        self.stroke.has_moved() && self.stroke.piece.movement.velocity()[Y] < -self.splashing_speed()
    }

    fn splashing_speed(&self) -> f64 {
        (2.0 * self.flight.weighing_gravity * SPLASHING).sqrt()
    }

    /// Throws some of a group from the surface beside a fast piece.
    fn splash(&mut self, group: &mut Vec<Evicted<N>>, surface: &Raster<N>, middle: Vector<N>) {
        // A physics engine may give its pieces any speed.
        let speed = self.stroke.piece.velocity_at(middle).length().min(self.flight.terminal_speed);
        let least = self.splashing_speed();
        if speed <= least || !self.stroke.has_moved() {
            return;
        }
        let near = self.site.own.grown(Spread::AllWays).grown(Spread::AllWays).and(surface).without(&self.site.swept);
        let starts: Vec<_> = near.cells().collect();
        let count = if starts.is_empty() { 0.0 } else { group.len() as f64 * MOST_THROWN * (1.0 - least / speed) };
        for Evicted { cell, contents, .. } in group.drain(..count as usize) {
            let start = starts[self.random.below(starts.len() as i32) as usize];
            let outward = (start.center() - middle).horizontal().normalized().unwrap_or(Vector::ZERO);
            let scatter = Vector::from_fn(|_| 0.15 * self.random.signed());
            let way = outward * (0.35 + 0.2 * self.random.signed()) + Vector::vertical(0.85) + scatter;
            let velocity = way * (THROW * speed * (0.7 + 0.3 * self.random.signed()));
            self.thrown.push(ParticleState::new(start, velocity, cell, contents));
        }
    }

    /// The first cell over each column of a body that goes on above the site, if that is air. The columns are spread out.
    fn far_tops(&self, body: &Raster<N>, count: usize) -> Vec<IVector<N>> {
        let top = body.region().max[Y] - 1;
        let columns: Vec<_> = body.cells().skip_while(|cell| cell[Y] < top).collect();
        let (mut cells, tried) = (Fillings::of(&self.store.grid), columns.len().min(count + 4));
        let first = { self.random }.below(columns.len().max(1) as i32) as usize;
        let tops = (0..tried).filter_map(|number| {
            let start = columns[(first + number * columns.len() / tried) % columns.len()];
            let mut column = (1..FURTHEST_SEEP).map(|up| start + IVector::vertical(up));
            let top = column.find(|&cell| !matches!(cells.at(cell), Filling::Liquid(_) | Filling::Powder(_)))?;
            (cells.at(top) == Filling::Air).then_some(top)
        });
        tops.take(count).collect()
    }

    /// Puts on a surface that is outside the site as much of a group as finds one.
    fn pour_far(&mut self, body: &Body<N>, group: &mut Vec<Evicted<N>>) {
        let mut tops = self.far_tops(&body.cells, group.len());
        while !tops.is_empty() {
            tops.retain_mut(|top| {
                let is_free = self.store.grid.phase_at(*top).is_none() && self.store.grid.is_open(*top);
                let Some(it) = group.pop_if(|_| is_free) else { return false };
                self.store.grid.put(*top, it.phase, it.contents);
                top[Y] += 1;
                true
            });
        }
        if !group.is_empty()
            && let Some(start) = body.cells.cells().last()
        {
            let mut trapped = group.iter().map(|it| (start, it.contents)).collect();
            self.store.find_room_near(&mut trapped);
            group.truncate(trapped.len());
        }
    }

    /// Lets a cell that has no room past the piece, or else keeps it where it was pushed.
    fn pen(&mut self, evicted: Evicted<N>) {
        let may_pass = !evicted.is_displaced && !self.is_in_hollow(evicted.cell);
        match may_pass.then(|| self.outlets.past_the_piece(&self.store.grid, evicted.cell)).flatten() {
            Some(place) => _ = self.put(place, evicted.phase, evicted.contents),
            None => self.thrown.push(self.outlets.pen(&self.store.grid, evicted)),
        }
    }

    /// Fills the holes that are left with liquid from the top of its body.
    fn close_holes(&mut self, displaced: &mut Vec<Evicted<N>>) {
        if self.site.vacant_for(Phase::Liquid).and(&self.site.own).is_empty() {
            return;
        }
        let drowned = self.drowned();
        let (medium, mut holes) = (drowned.clone().or(&self.site.liquid), drowned.clone().and(&self.site.own));
        while let Some(first) = { holes.cells().next() } {
            let body = medium.joined_to(first);
            let wanted = listed(&body.clone().and(&holes), |cell| cell);
            holes.subtract(&body);
            let air = self.site.vacant_for(Phase::Liquid).without(&drowned);
            let mut liquid = body.clone().and(&self.site.liquid);
            let is_shut_in = !body.reaches_border();
            let tops = if is_shut_in {
                liquid.clone().without(&liquid.stepped(Y, -1))
            } else {
                air.stepped(Y, -1).and(&liquid)
            };
            let worth = |cell: IVector<N>| {
                let distance = (cell - first).horizontal().as_f64().length_squared() as i64;
                (cell[Y], Reverse(distance), lowest_first(cell), cell)
            };
            let mut sources = BinaryHeap::from(listed(&tops, worth));
            if sources.peek().is_none_or(|&(height, ..)| height <= first[Y]) && !is_shut_in {
                sources.extend(self.far_tops(&body, wanted.len()).into_iter().map(|top| worth(top - IVector::UP)));
            }
            for hole in wanted {
                let Some((.., source)) = sources.pop().filter(|&(height, ..)| height > hole[Y]) else { break };
                if self.store.grid.phase_at(source) != Some(Phase::Liquid) {
                    continue;
                }
                let contents = self.store.grid.packed(source);
                self.store.grid.put(source, Phase::Liquid, Packed::default());
                self.site.note(source, None);
                // A gas in the hole changes places with the liquid.
                if let Some(gas) = self.put(hole, Phase::Liquid, contents) {
                    displaced.extend(self.put(source, gas.phase, gas.contents));
                }
                liquid.set(source, false);
                let under = source - IVector::UP;
                sources.extend((liquid.has(under) || !body.region().contains(under)).then(|| worth(under)));
            }
        }
    }
}

/// Takes the `wanted` items out of a list. As a rule that is all of them.
fn extracted<T>(list: &mut Vec<T>, wanted: impl Fn(&T) -> bool) -> Vec<T> {
    if list.iter().all(&wanted) { std::mem::take(list) } else { list.extract_if(.., |it| wanted(it)).collect() }
}

/// Something for each of some cells, in a list that is allocated once.
fn listed<const N: usize, T>(cells: &Raster<N>, of: impl Fn(IVector<N>) -> T) -> Vec<T> {
    let mut list = Vec::with_capacity(cells.count());
    cells.cells().for_each(|cell| list.push(of(cell)));
    list
}
