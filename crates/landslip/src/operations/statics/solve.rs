//! Finds the force and the moment in each bond. The nodes are rigid bodies, and each bond is springs spread over its faces.
//!
//! Where that would take too long, the joined nodes in each larger cube are one body.

use super::area::Wrench;
use super::block::{EDGE, IN_PLANE, SHIFT};
use super::cholesky::{self, Pattern, Square, System};
use super::model::{BED, Bond, Model};
use crate::base::task::Meter;
use crate::base::union_find::UnionFind;
use crate::base::vector::{Vector, Y};

/// Bodies are made larger until factoring takes no more work than this, and there are no more of them than this.
const MOST_WORK: usize = 8_000_000;
const MOST_BODIES: usize = 6000;
/// The shear modulus, as a share of Young's.
const SHEAR: f64 = 0.5;
/// How far a bed gives under a unit of stress: as much as a few cells of something ten times softer than dirt.
const BED_COMPLIANCE: f64 = 2e-3;
/// The body of a node that is not free.
pub(super) const HELD: usize = usize::MAX;

#[derive(Clone, Default)]
pub(super) struct Body {
    pub nodes: smallvec::SmallVec<[usize; 1]>,
    center: Vector<3>,
    /// Its weight and its burdens.
    load: Wrench,
    /// Along each axis, if it has several nodes.
    profiles: Option<Box<[Profile; 3]>>,
}

/// How many cells a body has in each of its slices across an axis.
#[derive(Clone)]
struct Profile {
    first: i32,
    widths: Vec<u32>,
}

impl Profile {
    fn of(model: &Model, nodes: &[usize], axis: usize) -> Self {
        let first = nodes.iter().map(|&node| model.nodes[node].corner[axis]).min().unwrap_or(0);
        let mut widths = Vec::new();
        for node in nodes.iter().map(|&node| &model.nodes[node]) {
            let start = (node.corner[axis] - first) as usize;
            widths.resize(widths.len().max(start + EDGE), 0);
            for (width, cells) in widths[start..].iter_mut().zip(node.slices[axis]) {
                *width += cells.count_ones();
            }
        }
        Self { first, widths }
    }

    fn at(&self, place: i32) -> u32 {
        self.widths.get((place - self.first) as usize).copied().unwrap_or(0)
    }
}

pub(super) struct Solution {
    /// How far nodes have been [merged](group).
    pub level: u32,
    pub body_of: Vec<usize>,
    pub bodies: Vec<Body>,
    /// For each bond between two bodies, what the upper does to the lower.
    pub wrenches: Vec<Wrench>,
}

/// One way in which a bond resists: a unit force and moment.
#[derive(Clone, Copy)]
struct Spring {
    stiffness: f64,
    force: Vector<3>,
    moment: Vector<3>,
}

/// How supple a body is from a bond to its center, for a unit of the bond's area or second moment.
#[derive(Clone, Copy, Default)]
struct Give {
    stretch: f64,
    bend: f64,
    /// The first moment of `bend`, by the distance from the bond.
    moment: f64,
}

/// No node may be [adrift](Model::adrift).
pub(super) async fn solve(model: &Model, least_level: u32, meter: &Meter) -> Solution {
    if model.dimensions == 2 {
        solve_with(model, [0, 1, 5], least_level, meter).await
    } else {
        solve_with(model, [0, 1, 2, 3, 4, 5], least_level, meter).await
    }
}

/// `freedoms` picks the ways in which a body can move, from three shifts and three turns.
async fn solve_with<const D: usize>(model: &Model, freedoms: [usize; D], least_level: u32, meter: &Meter) -> Solution {
    let mut level = least_level;
    let (mut solution, pattern) = loop {
        let solution = group(model, level, meter).await;
        // At the last level a body is all that is joined, however many there are.
        let is_last = level / 2 + SHIFT >= 31;
        if is_last || solution.bodies.len() <= MOST_BODIES {
            let most_products = if is_last { usize::MAX } else { MOST_WORK / System::<D>::PRODUCT_WORK };
            if let Some(pattern) = Pattern::of(solution.neighbors(model), most_products, meter).await {
                break (solution, pattern);
            }
        }
        level += 1;
    };
    solution.weigh(model, meter).await;
    let give_work = 30 << (level / 2).min(8);

    let pick =
        |force: Vector<3>, moment: Vector<3>| freedoms.map(|way| if way < 3 { force[way] } else { moment[way - 3] });
    // How far each of a bond's springs is stretched when a body moves in each of its ways.
    let stretches =
        |springs: &[Spring; D], arm: Vector<3>| springs.map(|it| pick(it.force, it.moment + arm.cross(it.force)));
    let mut system = System::<D>::zero(pattern, meter).await;
    for bond in model.bonds.iter().filter(|bond| solution.is_between_bodies(bond)) {
        let ((center, springs), bodies) = (solution.springs(model, bond, freedoms), solution.bodies_of(bond));
        let rows = bodies.map(|body| solution.bodies.get(body).map(|it| stretches(&springs, center - it.center)));
        for (a, b) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
            if let (Some(row), Some(column)) = (&rows[a], &rows[b])
                && let Some(block) = system.block(bodies[a], bodies[b])
            {
                add_products(block, row, column, springs.map(|it| if a == b { it.stiffness } else { -it.stiffness }));
            }
        }
        meter.spend(150 + 10 * D * D + give_work).await;
    }

    let mut moves: Vec<_> =
        solution.bodies.iter().map(|it| pick(it.load.force, it.load.moment_about(it.center))).collect();
    system.solve(&mut moves, meter).await;

    for bond in &model.bonds {
        let mut wrench = Wrench::default();
        if solution.is_between_bodies(bond) {
            let (center, springs) = solution.springs(model, bond, freedoms);
            let [lower, upper] = solution.bodies_of(bond).map(|body| {
                let Some(own) = solution.bodies.get(body) else { return [0.0; D] };
                stretches(&springs, center - own.center).map(|row| cholesky::dot(&row, &moves[body]))
            });
            for (number, spring) in springs.iter().enumerate() {
                let pull = spring.stiffness * (upper[number] - lower[number]);
                wrench +=
                    Wrench { force: spring.force * pull, moment: (spring.moment + center.cross(spring.force)) * pull };
            }
            meter.spend(80 + 3 * D * D + give_work).await;
        }
        solution.wrenches.push(wrench);
    }
    solution
}

fn add_products<const D: usize>(block: &mut Square<D>, rows: &Square<D>, columns: &Square<D>, weights: [f64; D]) {
    for spring in 0..D {
        for column in 0..D {
            let weight = weights[spring] * columns[spring][column];
            for row in 0..D {
                block[column][row] += rows[spring][row] * weight;
            }
        }
    }
}

/// At an even level, all that is joined within a cube is one body. The odd level before it merges only what fills much of
/// such a cube, which leaves thin members as supple as they were.
async fn group(model: &Model, level: u32, meter: &Meter) -> Solution {
    let mut groups = join_within(model, level / 2, |_| true, meter).await;
    if level % 2 == 1 {
        let mut larger = join_within(model, level / 2 + 1, |_| true, meter).await;
        let mut counts = vec![0u64; model.nodes.len()];
        for &node in &model.free {
            counts[larger.root(node)] += u64::from(model.nodes[node].cells().count());
        }
        let least = (1u64 << (level / 2 + 1 + SHIFT)).saturating_pow(model.dimensions as u32) / 3;
        let mut smaller = groups;
        let is_joined = move |[a, b]: [usize; 2]| counts[larger.root(a)] >= least || smaller.root(a) == smaller.root(b);
        groups = join_within(model, level / 2 + 1, is_joined, meter).await;
    }
    let (mut body_of, mut bodies) = (vec![HELD; model.nodes.len()], Vec::<Body>::new());
    for &node in &model.free {
        let root = groups.root(node);
        if body_of[root] == HELD {
            body_of[root] = bodies.len();
            bodies.push(Body::default());
        }
        body_of[node] = body_of[root];
        bodies[body_of[node]].nodes.push(node);
        meter.spend(30).await;
    }
    Solution { level, body_of, bodies, wrenches: Vec::with_capacity(model.bonds.len()) }
}

/// Joins the bonded nodes that are in the same cube of `1 << shift` blocks a side.
async fn join_within(
    model: &Model,
    shift: u32,
    mut may_join: impl FnMut([usize; 2]) -> bool,
    meter: &Meter,
) -> UnionFind {
    let cube = |node: usize| model.nodes[node].corner.map(|part| part.unbounded_shr(shift + SHIFT));
    let mut groups = UnionFind::new(model.nodes.len());
    for &Bond { nodes: [a, b], .. } in &model.bonds {
        if model.is_free(a) && model.is_free(b) && cube(a) == cube(b) && may_join([a, b]) {
            groups.join(a, b);
        }
        meter.spend(15).await;
    }
    groups
}

impl Solution {
    #[inline]
    pub fn bodies_of(&self, bond: &Bond) -> [usize; 2] {
        bond.nodes.map(|node| self.body_of[node])
    }

    #[inline]
    pub fn is_between_bodies(&self, bond: &Bond) -> bool {
        self.body_of[bond.nodes[0]] != self.body_of[bond.nodes[1]]
    }

    /// The bodies that each has a bond with, in order.
    pub fn neighbors(&self, model: &Model) -> Vec<Vec<u32>> {
        let mut neighbors = vec![Vec::new(); self.bodies.len()];
        for [a, b] in model.bonds.iter().map(|bond| self.bodies_of(bond)) {
            if a != b && a != HELD && b != HELD {
                neighbors[a].push(b as u32);
                neighbors[b].push(a as u32);
            }
        }
        for own in &mut neighbors {
            own.sort_unstable();
            own.dedup();
        }
        neighbors
    }

    async fn weigh(&mut self, model: &Model, meter: &Meter) {
        for body in &mut self.bodies {
            let mut cells = 0.0;
            for node in body.nodes.iter().map(|&node| &model.nodes[node]) {
                for (slice, area) in node.areas(Y) {
                    let center = area.center(Y, f64::from(node.corner[Y]) + slice as f64 + 0.5);
                    body.load += Wrench::at(center, Vector::vertical(-area.count * node.matter_of(Y, slice).density));
                    body.center += center * area.count;
                    cells += area.count;
                }
            }
            body.center = body.center / cells;
            if body.nodes.len() > 1 {
                body.profiles = Some(Box::new([0, 1, 2].map(|axis| Profile::of(model, &body.nodes, axis))));
            }
            meter.spend(280 * body.nodes.len()).await;
        }
        for burden in &model.burdens {
            self.bodies[self.body_of[burden.node]].load += burden.wrench();
        }
    }

    /// A bond is as stiff as a bar from the center of one body to that of the other. Its springs are at the
    /// middle of that bar's give, which is returned too.
    fn springs<const D: usize>(&self, model: &Model, bond: &Bond, freedoms: [usize; D]) -> (Vector<3>, [Spring; D]) {
        let [lower, upper] = [0, 1].map(|side| self.give(model, bond, side));
        let (stretching, bending) = (1.0 / (lower.stretch + upper.stretch), 1.0 / (lower.bend + upper.bend));
        let shift = (upper.moment - lower.moment) * bending;
        let ([u, v], [uu, uv, vv]) = (IN_PLANE[bond.axis], bond.area.inertia());
        let unit = |axis| Vector::<3>::along(axis, 1.0);
        let is_guide = model.is_guide(bond);
        let springs = freedoms.map(|way| {
            let (force, moment, size) = match way {
                0..3 => (unit(way), Vector::ZERO, bond.area.count * if way == bond.axis { 1.0 } else { SHEAR }),
                _ if way - 3 == bond.axis => (Vector::ZERO, unit(bond.axis), SHEAR * bond.area.torsion_constant()),
                // The two ways to bend are made independent, for a section that lies aslant.
                _ if way - 3 == v => (Vector::ZERO, unit(v) - unit(u) * (uv / uu), uu),
                _ => (Vector::ZERO, unit(u), vv - uv * uv / uu),
            };
            let stiffness = if way < 3 { stretching } else { bending };
            Spring { stiffness: if is_guide && way != bond.axis { 0.0 } else { stiffness * size }, force, moment }
        });
        (bond.center() + unit(bond.axis) * shift, springs)
    }

    /// A body that has the end of a beam and some of its wall is supple only as far as the beam goes.
    fn give(&self, model: &Model, bond: &Bond, side: usize) -> Give {
        let node = &model.nodes[bond.nodes[side]];
        let Some(body) = self.bodies.get(self.body_of[bond.nodes[side]]) else {
            let give = if bond.nodes[side] == BED { BED_COMPLIANCE } else { 0.0 };
            return Give { stretch: give, bend: give, moment: 0.0 };
        };
        let (length, compliance) =
            ((body.center[bond.axis] - f64::from(bond.plane)).abs().max(0.5), 1.0 / node.modulus());
        let width_at = |step: i32| {
            let place = if side == 0 { bond.plane - 1 - step } else { bond.plane + step };
            let width = match &body.profiles {
                Some(profiles) => profiles[bond.axis].at(place),
                None => node.slices[bond.axis]
                    .get((place - node.corner[bond.axis]) as usize)
                    .map_or(0, |it| it.count_ones()),
            };
            f64::from(width)
        };
        let (mut give, first) = (Give::default(), width_at(0));
        for step in (0..).take_while(|&step| f64::from(step) < length) {
            let width = width_at(step);
            let narrowing = if width == 0.0 { 1.0 } else { first / width };
            let thickness = (length - f64::from(step)).min(1.0);
            let stretch = thickness * narrowing * compliance;
            // The second moment goes with the cube of the area in 2D, and with its square in 3D.
            let bend = stretch * narrowing * if model.dimensions == 2 { narrowing } else { 1.0 };
            give.stretch += stretch;
            give.bend += bend;
            give.moment += bend * (f64::from(step) + thickness / 2.0);
        }
        give
    }
}
