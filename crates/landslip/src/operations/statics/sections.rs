//! Finds how near to breaking a structure is at every plane between its cells.
//!
//! Each section is judged by beam theory. That cannot see a weak part of a wide section, such as a floor between walls. So
//! in the planes between bodies, each slice is also judged with only those beside it, as a patch.

use super::area::{Area, Strain, Stress};
use super::block::EDGE;
use super::model::Model;
use super::slices::{self, Planes, Slice, Slices};
use super::solve::Solution;
use crate::base::task::Meter;
use crate::base::vector::{Vector, Y};

/// A patch may bear this many times its strength. The stress in a corner is about that much above beam theory's.
const CONCENTRATION: f64 = 1.45;
/// A crack runs on through the patches beside it that have this share of their strength.
const RUNNING: f64 = 0.4;

/// A span sags with half the stress of its clamped ends, or with this share if its load is a twentieth of the way along.
pub(super) const SAGGING: f64 = 0.1;

/// A place that is near to breaking, by its strength alone.
#[derive(Clone, Default)]
pub(super) struct Weakness {
    pub strain: Strain,
    /// Whether its two sides are pressed together, on the whole.
    pub is_pressed: bool,
    /// The way along the axis to the side that hangs on it, or zero if its underside is stretched, as in the middle of a span.
    pub span_way: i32,
    /// Whether it is only a part of its section.
    pub is_crack: bool,
    pub axis: usize,
    pub plane: i32,
    /// The side of the plane that breaks.
    pub side: usize,
    /// The bodies whose faces in the plane part, and those faces.
    pub bodies: Vec<usize>,
    pub area: Area,
    /// The one in which the stress is highest.
    pub body: usize,
}

/// The stress in a slice, and the body in which that of its section is highest.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    pub stress: f32,
    pub worst_body: u32,
}

/// Stresses, as shares of strength.
#[derive(Default)]
pub(super) struct Stresses {
    /// For each axis.
    across: Vec<(Planes, Vec<Found>)>,
    /// The greatest in or at each node.
    pub peaks: Vec<f32>,
    pub weaknesses: Vec<Weakness>,
    /// The upright sections that sag with a stress of at least [`SAGGING`].
    pub sags: Vec<Weakness>,
}

impl Stresses {
    /// Lists the places whose stress is at least `near`. With none, these are the stresses of a start.
    pub async fn of(model: &Model, solution: &Solution, near: Option<f64>, meter: &Meter) -> Self {
        let mut stresses = Self { peaks: vec![0.0; model.nodes.len()], ..Self::default() };
        for axis in 0..model.dimensions {
            let cut = Slices::across(model, solution, axis, meter).await;
            let found = vec![Found::default(); cut.slices.len()];
            let mut judge =
                Judge { cut, axis, near, found, weaknesses: &mut stresses.weaknesses, sags: &mut stresses.sags };
            judge.all(solution.bodies.len(), meter).await;
            stresses.across.push((judge.cut.planes, judge.found));
        }
        for &node in &model.free {
            let all = (0..model.dimensions).flat_map(|axis| stresses.in_planes(model, solution, node, axis));
            stresses.peaks[node] = all.fold(0.0, |peak, found| peak.max(found.stress));
            meter.spend(50).await;
        }
        for bond in &model.bonds {
            let (planes, found) = &stresses.across[bond.axis];
            let stress = found[planes.place(slices::owner(solution, bond), bond.plane)].stress;
            stresses.peaks[bond.nodes[0]] = stresses.peaks[bond.nodes[0]].max(stress);
            meter.spend(15).await;
        }
        stresses
    }

    /// The stress of a free node's body at the planes across an axis that the node reaches.
    pub fn in_planes(&self, model: &Model, solution: &Solution, node: usize, axis: usize) -> &[Found] {
        let (planes, found) = &self.across[axis];
        &found[planes.place(solution.body_of[node], model.nodes[node].corner[axis])..][..=EDGE]
    }
}

/// A slice of a section.
#[derive(Clone, Copy)]
struct Member {
    place: usize,
    body: usize,
}

struct Judge<'a> {
    cut: Slices<'a>,
    axis: usize,
    near: Option<f64>,
    found: Vec<Found>,
    weaknesses: &'a mut Vec<Weakness>,
    sags: &'a mut Vec<Weakness>,
}

impl Judge<'_> {
    async fn all(&mut self, bodies: usize, meter: &Meter) {
        const END: u32 = u32::MAX;
        let mut sections = std::mem::take(&mut self.cut.sections);
        let roots = sections.roots();
        // Each slice has its body, and the next of its section. A section's root is its first, and so comes last here.
        let (mut chain, mut members) = (vec![(0, END); roots.len()], Vec::new());
        for body in (0..bodies).rev() {
            let mut work = 0;
            for place in self.cut.planes.places(body).rev() {
                chain[place].0 = body as u32;
                let root = roots[place] as usize;
                if root != place {
                    chain[place].1 = std::mem::replace(&mut chain[root].1, place as u32);
                    continue;
                }
                let places =
                    std::iter::successors(Some(place), |&it| (chain[it].1 != END).then_some(chain[it].1 as usize));
                members.clear();
                members.extend(places.map(|place| Member { place, body: chain[place].0 as usize }));
                work += self.section(&members);
            }
            meter.spend(work).await;
        }
    }

    /// `members` are in order. Returns the work that it took.
    fn section(&mut self, members: &[Member]) -> usize {
        let whole = self.sum(members.iter().map(|it| it.place));
        if whole.area.count == 0.0 {
            return 20;
        }
        let (axis, plane) = (self.axis, self.cut.planes.plane(members[0].body, members[0].place));
        let is_start = self.near.is_none();
        let stress_in = |slice: &Slice| {
            let (limits, side) = slice.weaker_side()?;
            let stress = Stress::new(&slice.area, axis, plane, &slice.wrench, limits);
            Some((if is_start { stress.unrelieved() } else { stress }, side))
        };
        let mut worst = Weakness { axis, plane, is_pressed: whole.wrench.force[axis] < 0.0, ..Weakness::default() };
        if let Some((stress, side)) = stress_in(&whole).filter(|_| !whole.is_embedded) {
            for member in members.iter().filter(|it| self.cut.slices[it.place].area.count > 0.0) {
                let own = stress.within(&self.cut.slices[member.place].area);
                self.found[member.place].stress = own.worst as f32;
                if own.worst > worst.strain.worst {
                    (worst.strain, worst.side, worst.body) = (own, side, member.body);
                }
            }
        }

        if axis != Y && !is_start && worst.strain.worst >= SAGGING {
            let lever =
                Vector::along(axis, 1.0).cross(whole.wrench.moment_about(whole.area.center(axis, plane.into())));
            if lever[Y] < 0.0 {
                self.sags.push(Weakness {
                    area: whole.area,
                    bodies: members.iter().map(|it| it.body).collect(),
                    ..worst.clone()
                });
            } else {
                worst.span_way = if whole.wrench.force[Y] < 0.0 { 1 } else { -1 };
            }
        }

        let (of_whole, mut patches, mut tip) = (worst.strain.worst, Vec::new(), None);
        if members.len() > 2 || whole.is_embedded {
            for (number, member) in members.iter().enumerate() {
                let own = &self.cut.slices[member.place];
                if !own.stands_alone() || !self.beside(member.place).all(|next| self.cut.slices[next].stands_alone()) {
                    continue;
                }
                let patch = self.sum(self.beside(member.place).chain([member.place]));
                let Some((stress, side)) = stress_in(&patch) else { continue };
                let strain = stress.within(&own.area);
                let stress = strain.worst / CONCENTRATION;
                self.found[member.place].stress = self.found[member.place].stress.max(stress as f32);
                patches.resize(members.len(), 0.0);
                patches[number] = stress;
                if stress > worst.strain.worst {
                    let strain = Strain { worst: stress, crushed: strain.crushed / CONCENTRATION };
                    (worst.strain, worst.side, worst.body) = (strain, side, member.body);
                    tip = Some(number);
                }
            }
        }

        for member in members {
            self.found[member.place].worst_body = worst.body as u32;
        }
        if self.near.is_some_and(|near| worst.strain.worst >= near) {
            // A section that is too weak as a whole parts as a whole, wherever that starts.
            let crack = tip.filter(|_| of_whole < 1.0).map(|tip| self.crack(members, &mut patches, tip));
            let parting = crack.as_deref().unwrap_or(members);
            worst.area = self.sum(parting.iter().map(|it| it.place)).area;
            worst.is_crack = crack.is_some();
            worst.bodies = parting.iter().map(|it| it.body).collect();
            self.weaknesses.push(worst);
        }
        70 + 45 * members.len() + 200 * patches.len()
    }

    fn sum(&self, places: impl Iterator<Item = usize>) -> Slice {
        let mut sum = Slice::default();
        for place in places {
            sum.add(&self.cut.slices[place]);
        }
        sum
    }

    fn beside(&self, place: usize) -> impl Iterator<Item = usize> {
        let pairs = &self.cut.pairs[self.cut.pairs.partition_point(|pair| (pair[0] as usize) < place)..];
        pairs.iter().take_while(move |pair| pair[0] as usize == place).map(|pair| pair[1] as usize)
    }

    /// The members that a crack runs through from one of them. It uses up the stresses of their `patches`.
    fn crack(&self, members: &[Member], patches: &mut [f64], tip: usize) -> Vec<Member> {
        let mut crack = vec![members[tip]];
        patches[tip] = 0.0;
        for number in 0.. {
            let Some(&Member { place, .. }) = crack.get(number) else { break };
            for next in self.beside(place).filter_map(|next| members.binary_search_by_key(&next, |it| it.place).ok()) {
                if std::mem::take(&mut patches[next]) > RUNNING {
                    crack.push(members[next]);
                }
            }
        }
        crack
    }
}
