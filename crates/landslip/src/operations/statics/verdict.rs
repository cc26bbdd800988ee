//! Chooses where a structure breaks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Analysis, Input};
use super::block::{EDGE, IN_PLANE};
use super::frozen::Frozen;
use super::model::{BED, Bond};
use super::sections::{SAGGING, Weakness};
use super::slices;
use crate::base::task::Meter;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{ChunkPos, Layout, kernels};

/// A place is near to breaking at this share of what it can bear.
pub(crate) const NEAR: f64 = 0.8;
/// Places that are within this share of the worst break with it. The others wait to see what that does.
const TOGETHER: f64 = 0.75;
/// What has this many times the stress that it can bear waits for nothing.
const HOPELESS: f64 = 3.0;
/// The most places that break in one tick, and those of them that may take the middle of a span along.
const MOST_FAILURES: usize = 512;
const MOST_SPANS: usize = 32;

/// A strut gives way for as far as it has this share of the stress, up to so many layers and so many cells.
const ALIKE: f64 = 0.9;
const LONGEST_STRUT: i32 = 48;
const MOST_CRUSHED: i32 = 4096;

/// A place where the stress is higher than all around.
pub(crate) struct Hotspot<const N: usize> {
    /// The middle of its section, in cell space.
    pub center: Vector<N>,
    /// As a share of what it can bear.
    pub stress: f64,
}

pub(crate) struct Failure<const N: usize> {
    pub spot: Hotspot<N>,
    pub is_crushed: bool,
    /// The axis that the section is across, and the way along that to the side that breaks.
    pub axis: usize,
    pub way: i32,
    /// One layer of cells, without which the section is parted.
    pub cells: Vec<IVector<N>>,
    /// For how many more layers it is a strut that is about as badly off, and gives way too.
    pub length: i32,
}

#[derive(Default)]
pub(crate) struct Verdict<const N: usize> {
    pub failures: Vec<Failure<N>>,
    pub strained: Vec<Hotspot<N>>,
    /// Blocks that bear too much, but may be relieved by the failures.
    pub waiting: Vec<IVector<N>>,
    /// Cells of what floats on purpose, and has to stay whatever breaks off it.
    pub floating: Vec<IVector<N>>,
    /// The blocks that it answers for.
    pub covered: Vec<IVector<N>>,
}

/// Judges what has cells in the blocks that are `seeds`.
pub(crate) async fn judge<const N: usize>(input: &Input<N>, seeds: &[IVector<N>], meter: &Meter) -> Verdict<N> {
    let mut ground = input.ground();
    let mut analysis = Analysis::around(input, &mut ground, seeds, NEAR, meter).await;
    let mut verdict = Verdict { covered: std::mem::take(&mut analysis.covered), ..Verdict::default() };
    let mut ranked = Vec::new();
    for weakness in &analysis.stresses.weaknesses {
        let stress = analysis.overload(weakness);
        ranked.extend((stress >= NEAR).then_some((stress, weakness)));
        meter.spend(60 + 4 * analysis.solution.bodies[weakness.body].nodes.len()).await;
    }
    if ranked.is_empty() {
        return verdict;
    }
    let model = &analysis.gathered.model;
    meter.spend(100 * (ranked.len() + model.bonds.len())).await;
    // A crack would take many rounds to part what a section parts at once, so it waits for any section that is too weak.
    let is_parting = |(stress, weakness): &(f64, &Weakness)| *stress > 1.0 && !weakness.is_crack;
    ranked.sort_by(|a, b| is_parting(b).cmp(&is_parting(a)).then(b.0.total_cmp(&a.0)));
    let is_any_parting = is_parting(&ranked[0]);
    let struts = ranked
        .iter()
        .filter(|it| is_parting(it) && it.1.is_pressed && it.1.strain.crushed > 1.0)
        .map(|&(stress, it)| (it.place(0), stress))
        .collect();
    let neighbors = analysis.solution.neighbors(model);
    let mut bonds_by_plane = FxHashMap::<_, Vec<_>>::default();
    for bond in model.bonds.iter().filter(|bond| bond.nodes[0] != BED && !model.is_guide(bond)) {
        bonds_by_plane.entry((bond.axis, bond.plane)).or_default().push(bond);
    }

    // A body is overshadowed once it, or one beside it, is part of a worse place.
    let (worst, mut is_overshadowed) = (ranked[0].0, vec![false; neighbors.len()]);
    let mut failing = Vec::new();
    for (stress, weakness) in ranked {
        let own = &weakness.bodies;
        let is_peak = own.iter().all(|&body| !is_overshadowed[body]);
        for &body in own {
            is_overshadowed[body] = true;
            for &next in &neighbors[body] {
                is_overshadowed[next as usize] = true;
            }
        }
        meter.spend(40 * own.len()).await;
        if !is_peak {
            continue;
        }
        if stress > 1.0 && stress >= HOPELESS.min(TOGETHER * worst) && !(weakness.is_crack && is_any_parting) {
            failing.push((stress, weakness, weakness.extent_in_strut(stress, &struts)));
        } else {
            if stress > 1.0 {
                verdict.waiting.push(analysis.gathered.block_of(analysis.solution.bodies[weakness.body].nodes[0]));
            }
            verdict.strained.push(analysis.hotspot(weakness, stress));
        }
    }

    failing.truncate(MOST_FAILURES);
    for number in 0..failing.len().min(MOST_SPANS) {
        let (stress, end, _) = failing[number];
        meter.spend(2000 + 20 * analysis.stresses.sags.len()).await;
        let Some((own, middle)) = analysis.middle_of_span(end, &input.cells) else { continue };
        if own >= SAGGING * stress && !failing.iter().any(|(_, other, _)| other.is_near(middle)) {
            failing.push((stress, middle, (middle.side, 0)));
        }
    }
    verdict.floating = analysis.gathered.floating_cells();
    for (stress, weakness, (side, length)) in failing {
        let Weakness { strain, axis, plane, .. } = *weakness;
        let bonds = bonds_by_plane.get(&(axis, plane)).map_or(&[][..], Vec::as_slice);
        let (spot, cells) = (analysis.hotspot(weakness, stress), analysis.cells_to_cut(weakness, side, bonds));
        // Taking the cells out is paid for here.
        meter.spend(20 * bonds.len() + 400 * cells.len() * (1 + length as usize)).await;
        let is_crushed = strain.crushed >= strain.worst;
        verdict.failures.push(Failure { spot, is_crushed, axis, way: [-1, 1][side], cells, length });
    }
    verdict
}

/// A section's axis, its plane and its corners.
type Place = (usize, i32, [[i32; 2]; 2]);

impl Weakness {
    fn is_near(&self, other: &Self) -> bool {
        self.axis == other.axis && self.plane.abs_diff(other.plane) < 2 * EDGE as u32 && self.area.touches(&other.area)
    }

    fn place(&self, step: i32) -> Place {
        (self.axis, self.plane + step, [self.area.min, self.area.max])
    }

    /// The side that breaks, and how many more layers go with it. A leg under something heavy is as badly off all along,
    /// and must not be left standing for that to pivot on.
    fn extent_in_strut(&self, stress: f64, struts: &FxHashMap<Place, f64>) -> (usize, i32) {
        let most = LONGEST_STRUT.min(MOST_CRUSHED / self.area.count as i32);
        let is_alike = |step: i32| struts.get(&self.place(step)).is_some_and(|&other| other >= ALIKE * stress);
        let [below, above] = [-1, 1].map(|way| (1..=most).take_while(|&step| is_alike(way * step)).count() as i32);
        if below.max(above) == 0 { (self.side, 0) } else { (usize::from(above >= below), below.max(above) - 1) }
    }
}

impl<const N: usize> Analysis<N> {
    fn hotspot(&self, weakness: &Weakness, stress: f64) -> Hotspot<N> {
        let center = weakness.area.center(weakness.axis, weakness.plane.into()).resized();
        Hotspot { center: (self.gathered.origin * EDGE as i32).as_f64() + center, stress }
    }

    fn overload(&self, weakness: &Weakness) -> f64 {
        weakness.strain.worst / f64::from(self.allowed(weakness.body, weakness.axis, weakness.plane))
    }

    /// The place where a span sags most, with its stress. An end that cracks still bears for a moment, as a hinge, and the
    /// middle then takes what it has shed. Without that the span would drop whole, and wedge between its supports.
    fn middle_of_span(&self, end: &Weakness, cells: &Frozen<N>) -> Option<(f64, &Weakness)> {
        let distance = |sag: &Weakness| (sag.plane - end.plane) * end.span_way;
        let is_in_line = |sag: &&Weakness| sag.axis == end.axis && sag.area.touches(&end.area) && distance(sag) > 0;
        let mut sags: Vec<_> = self.stresses.sags.iter().filter(is_in_line).collect();
        sags.sort_by_key(|sag| distance(sag));
        let nearest =
            sags.chunk_by(|a, b| distance(b) - distance(a) <= EDGE as i32).next().filter(|_| !end.is_crack)?;
        let (stress, middle) =
            nearest.iter().map(|&sag| (self.overload(sag), sag)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let [from, to] = [end, middle].map(|weakness| self.hotspot(weakness, 0.0).center);
        let is_solid = |step: i32| {
            let cell = from.lerp(to, (f64::from(step) + 0.5) / f64::from(distance(middle))).floor();
            cells.solid(ChunkPos::of_cell(cell)).contains(Layout::index(cell))
        };
        (0..distance(middle)).all(is_solid).then_some((stress, middle))
    }

    /// `bonds` are all those in the weakness's plane.
    fn cells_to_cut(&self, weakness: &Weakness, side: usize, bonds: &[&Bond]) -> Vec<IVector<N>> {
        let (model, &Weakness { axis, plane, .. }) = (&self.gathered.model, weakness);
        let mut faces = Vec::new();
        for &node in weakness.bodies.iter().flat_map(|&body| &self.solution.bodies[body].nodes) {
            let (slices, slice) = (&model.nodes[node].slices[axis], plane - model.nodes[node].corner[axis]);
            if (1..EDGE as i32).contains(&slice) {
                faces.push((node, slices[slice as usize] & slices[slice as usize - 1]));
            }
        }
        let bodies: FxHashSet<_> = weakness.bodies.iter().collect();
        let bonds = bonds.iter().filter(|bond| bodies.contains(&slices::owner(&self.solution, bond)));
        faces.extend(bonds.map(|bond| (bond.nodes[side], bond.faces)));
        let ([u, v], origin) = (IN_PLANE[axis], self.gathered.origin * EDGE as i32);
        let mut cells = Vec::new();
        for (node, faces) in faces {
            let first = Vector(model.nodes[node].corner).with(axis, plane + side as i32 - 1);
            let offset = |bit: usize| Vector::along(u, (bit % EDGE) as i32) + Vector::along(v, (bit / EDGE) as i32);
            cells.extend(kernels::ones(faces).map(|bit| origin + (first + offset(bit)).resized()));
        }
        cells
    }
}
