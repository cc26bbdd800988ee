//! Cuts a structure at every plane between its cells, and finds what each slice carries.
//!
//! The bonds give all the forces on each body. So what a plane carries follows from statics, even inside a body: it is the
//! sum of the forces on one side. Slices that are joined within a plane are one section.

use super::area::{Area, Limits, Wrench};
use super::block::{EDGE, IN_PLANE};
use super::model::{BED, Bond, Model, Node};
use super::solve::{HELD, Solution};
use crate::base::task::Meter;
use crate::base::union_find::UnionFind;
use crate::base::vector::{Vector, Y};

/// A section goes on into what is held across a gap of up to this many cells.
const WIDEST_HOLE: i32 = 4;

/// The faces of one body in one plane, or of a whole section.
#[derive(Clone, Copy, Default)]
pub(super) struct Slice {
    pub area: Area,
    /// What the upper side does to the lower.
    pub wrench: Wrench,
    /// For the cells under the plane and those over it: the sum of their limits, and how many there are.
    limits: [Limits; 2],
    widths: [f64; 2],
    /// Some of its faces are bonds with other bodies.
    has_bond: bool,
    /// It is judged only with the rest of its section: a bond of its body lies across the plane, or it is between two
    /// footings, which rigid bodies would shear apart at the edge of anything heavy.
    is_partial: bool,
    /// The section goes on into something that is held.
    pub is_embedded: bool,
}

impl Slice {
    /// A side that is held is not judged, and counts as endlessly wide.
    fn add_faces(&mut self, area: &Area, axis: usize, plane: i32, sides: [Option<&Node>; 2]) {
        self.area.add(area);
        for side in 0..2 {
            let Some(node) = sides[side] else {
                self.widths[side] = f64::INFINITY;
                continue;
            };
            let slice = node.slice_beside(axis, plane, side);
            self.limits[side].add(node.matter_of(axis, slice).limits, area.count);
            self.widths[side] += f64::from(node.slices[axis][slice].count_ones());
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.area.add(&other.area);
        self.wrench += other.wrench;
        for side in 0..2 {
            self.limits[side].add(other.limits[side], 1.0);
            self.widths[side] += other.widths[side];
        }
        self.is_embedded |= other.is_embedded;
    }

    /// Whether its stress comes from the solver, and so means something without the rest of its section.
    pub fn stands_alone(&self) -> bool {
        self.has_bond && !self.is_partial && !self.is_embedded
    }

    /// Its limits, and the side that breaks. Where a beam meets something wider, it is the beam that breaks.
    pub fn weaker_side(&self) -> Option<(Limits, usize)> {
        let [lower, upper] = self.limits.map(|limits| limits.times(1.0 / self.area.count));
        let side = match (self.widths.map(f64::is_finite), self.widths.map(|width| width > self.area.count)) {
            ([false, false], _) => return None,
            ([true, false], _) | (_, [false, true]) => 0,
            ([false, true], _) | (_, [true, false]) => 1,
            _ => return Some((lower.min(upper), usize::from(upper.tension <= lower.tension))),
        };
        Some(([lower, upper][side], side))
    }
}

/// Where the planes across one axis that each body reaches are in a list.
#[derive(Default)]
pub(super) struct Planes {
    /// Each body's first plane, and its place. The end of the list comes last.
    firsts: Vec<(i32, usize)>,
}

impl Planes {
    fn new(model: &Model, solution: &Solution, axis: usize) -> Self {
        let (mut firsts, mut count) = (Vec::with_capacity(solution.bodies.len() + 1), 0);
        for body in &solution.bodies {
            let corners = body.nodes.iter().map(|&node| model.nodes[node].corner[axis]);
            let (first, last) = corners.fold((i32::MAX, i32::MIN), |(min, max), it| (min.min(it), max.max(it)));
            firsts.push((first, count));
            count += (last - first) as usize + EDGE + 1;
        }
        firsts.push((0, count));
        Self { firsts }
    }

    #[inline]
    pub fn place(&self, body: usize, plane: i32) -> usize {
        self.firsts[body].1 + (plane - self.firsts[body].0) as usize
    }

    pub fn plane(&self, body: usize, place: usize) -> i32 {
        self.firsts[body].0 + (place - self.firsts[body].1) as i32
    }

    pub fn places(&self, body: usize) -> std::ops::Range<usize> {
        self.firsts[body].1..self.firsts[body + 1].1
    }
}

/// The body whose slice has a bond's faces.
#[inline]
pub(super) fn owner(solution: &Solution, bond: &Bond) -> usize {
    let [lower, upper] = solution.bodies_of(bond);
    if upper == HELD { lower } else { upper }
}

fn sides_of<'a>(model: &'a Model, bond: &Bond) -> [Option<&'a Node>; 2] {
    bond.nodes.map(|node| model.is_free(node).then(|| &model.nodes[node]))
}

/// Every body, cut at every plane across one axis.
pub(super) struct Slices<'a> {
    model: &'a Model,
    solution: &'a Solution,
    axis: usize,
    pub planes: Planes,
    pub slices: Vec<Slice>,
    pub sections: UnionFind,
    /// The pairs of slices that lie side by side, in planes that are between bodies.
    pub pairs: Vec<[u32; 2]>,
}

impl<'a> Slices<'a> {
    pub async fn across(model: &'a Model, solution: &'a Solution, axis: usize, meter: &Meter) -> Self {
        let planes = Planes::new(model, solution, axis);
        let mut cut = Self {
            model,
            solution,
            axis,
            planes,
            slices: Vec::new(),
            sections: UnionFind::default(),
            pairs: Vec::new(),
        };
        cut.slice(meter).await;
        cut.join(meter).await;
        cut
    }

    /// The planes between which a bond that is not across the axis lies.
    fn span(&self, bond: &Bond) -> (i32, i32) {
        let along = usize::from(IN_PLANE[bond.axis][1] == self.axis);
        (bond.area.min[along], bond.area.max[along])
    }

    /// Finds each slice's faces and what it carries. A force is first put at the highest plane that has it on its upper
    /// side, and then the forces are summed downward.
    async fn slice(&mut self, meter: &Meter) {
        let &mut Self { model, solution, axis, .. } = self;
        self.slices.reserve_exact(self.planes.firsts[solution.bodies.len()].1);
        for (body, own) in solution.bodies.iter().enumerate() {
            self.slices.resize(self.planes.places(body).end, Slice::default());
            for node in own.nodes.iter().map(|&node| &model.nodes[node]) {
                for (number, area) in node.areas(axis) {
                    let plane = node.corner[axis] + number as i32;
                    let slice = &mut self.slices[self.planes.place(body, plane)];
                    let weight = Vector::vertical(-area.count * node.matter_of(axis, number).density);
                    slice.wrench += Wrench::at(area.center(axis, f64::from(plane) + 0.5), weight);
                    let cells = node.slices[axis][number];
                    let faces = if number == 0 { 0 } else { cells & node.slices[axis][number - 1] };
                    if faces != 0 {
                        let area = if faces == cells { area } else { Area::of(faces, axis, node.corner) };
                        slice.add_faces(&area, axis, plane, [Some(node); 2]);
                    }
                }
            }
            meter.spend(450 * own.nodes.len() + 40 * self.planes.places(body).len()).await;
        }
        for burden in &model.burdens {
            let place = self.planes.place(solution.body_of[burden.node], burden.point.floor()[axis]);
            self.slices[place].wrench += burden.wrench();
        }
        for (bond, &wrench) in model.bonds.iter().zip(&solution.wrenches) {
            self.add_bond(bond, wrench);
            meter.spend(40).await;
        }
        for body in 0..solution.bodies.len() {
            for place in self.planes.places(body).skip(1).rev() {
                let above = self.slices[place].wrench;
                self.slices[place - 1].wrench += above;
            }
            meter.spend(8 * self.planes.places(body).len()).await;
        }
    }

    fn add_bond(&mut self, bond: &Bond, wrench: Wrench) {
        let [lower, upper] = self.solution.bodies_of(bond);
        // A bond that is not judged is a force like any other.
        let is_outer = bond.nodes[0] == BED || self.model.is_guide(bond);
        let mut add = |planes: &Planes, body: usize, plane: i32, sign: f64| {
            if body != HELD && lower != upper && plane >= planes.firsts[body].0 {
                let slice = &mut self.slices[planes.place(body, plane)];
                if sign > 0.0 { slice.wrench += wrench } else { slice.wrench -= wrench }
            }
        };
        if bond.axis != self.axis {
            // Where a plane passes through the bond, its two bodies are one section, in which its force cancels.
            let along = usize::from(IN_PLANE[bond.axis][1] == self.axis);
            let plane = if is_outer { bond.center().floor()[self.axis] } else { bond.area.min[along] };
            add(&self.planes, lower, plane, 1.0);
            add(&self.planes, upper, plane, -1.0);
            return;
        }
        add(&self.planes, lower, bond.plane - i32::from(upper != HELD || is_outer), 1.0);
        add(&self.planes, upper, bond.plane - i32::from(!is_outer), -1.0);
        if !is_outer {
            let slice = &mut self.slices[self.planes.place(owner(self.solution, bond), bond.plane)];
            slice.add_faces(&bond.area, self.axis, bond.plane, sides_of(self.model, bond));
            slice.has_bond |= lower != upper;
            slice.is_partial |= self.axis != Y && bond.nodes.iter().all(|&node| self.model.nodes[node].is_footing);
        }
    }

    async fn join(&mut self, meter: &Meter) {
        self.sections = UnionFind::new(self.slices.len());
        for bond in &self.model.bonds {
            if bond.axis == self.axis || bond.nodes[0] == BED || !self.solution.is_between_bodies(bond) {
                continue;
            }
            let ((first, last), bodies) = (self.span(bond), self.solution.bodies_of(bond));
            let along = usize::from(IN_PLANE[self.axis][1] == bond.axis);
            let corner = self.model.nodes[bond.nodes[0]].corner[self.axis];
            for plane in corner..=corner + EDGE as i32 {
                let is_through = first < plane && plane < last;
                let places = bodies.map(|body| (body != HELD).then(|| self.planes.place(body, plane)));
                for place in places.into_iter().flatten() {
                    self.slices[place].is_partial |= is_through;
                }
                match places {
                    [Some(a), Some(b)] if is_through => _ = self.sections.join(a, b),
                    // A hole on the line between two nodes must no more part their section than one inside a node does.
                    [Some(a), Some(b)] if [a, b].iter().all(|&place| self.slices[place].area.count > 0.0) => {
                        self.sections.join(a, b);
                        if plane % EDGE as i32 == 0 || self.slices[a].has_bond || self.slices[b].has_bond {
                            self.pairs.extend([[a as u32, b as u32], [b as u32, a as u32]]);
                        }
                    }
                    [Some(own), None] | [None, Some(own)] => {
                        let held = &self.model.nodes[bond.nodes[usize::from(places[0].is_some())]];
                        let slice = &mut self.slices[own];
                        let gap = slice.area.min[along]
                            .saturating_sub(bond.plane)
                            .max(bond.plane.saturating_sub(slice.area.max[along]));
                        let goes_on = held.is_cut_by(self.axis, plane);
                        slice.is_embedded |= is_through || (gap <= WIDEST_HOLE && goes_on);
                    }
                    _ => {}
                }
            }
            meter.spend(90).await;
        }
        meter.spend(20 * self.pairs.len()).await;
        self.pairs.sort_unstable();
        self.pairs.dedup();
    }
}
