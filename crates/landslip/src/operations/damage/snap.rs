//! Where a long piece snaps from the bending that a blow puts in it.
//!
//! The piece is taken for a beam of a few slices. The impulses on one side of a section, less the momentum that they
//! give that side, leave a moment across it. The section snaps if a hinge there would set free more energy than the
//! beam can take up at that thickness.

use super::{Damage, into_chunks, is_breakable, roughness, sharing_cells};
use crate::base::random::Random;
use crate::base::rotation::Matrix;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::Grid;
use crate::data::material::Materials;

const SLICES: usize = 24;
/// A beam is at least this many times as long as it is thick.
const SLENDERNESS: f64 = 2.5;
/// The same for a part between two breaks.
const SHORTEST_PART: f64 = 1.5;
/// Anything thinner counts as this thick, so that rubble does not snap.
const LEAST_THICKNESS: f64 = 5.0;
const MOST_BREAKS: usize = 3;
/// A beam takes up the energy that would lift it through this share of its tension.
const GIVE: f64 = 0.009;
/// A blow that could not snap a neck of this share of the beam's usual section is not looked into.
const THINNEST_NECK: f64 = 0.25;

#[derive(Clone, Copy, Default)]
struct Slice {
    mass: f64,
    /// The sum of its cells' densities times their tensions.
    strength: f64,
    is_unbreakable: bool,
}

struct Beam<const N: usize> {
    center: Vector<N>,
    axis: Vector<N>,
    thickness: f64,
    /// Where the first slice starts along the axis, and how long each is.
    start: f64,
    step: f64,
    slices: [Slice; SLICES],
}

/// The damage at each break, with its place. `spread` is the mean square of the offsets of the
/// piece's mass from `center`, and each of the blow's `impulses` comes with its point. All are in the piece's grid.
pub(crate) fn snap<const N: usize>(
    grid: &Grid<N>,
    materials: &Materials,
    (center, spread): (Vector<N>, Matrix<N>),
    (impulses, energy): (&[(Vector<N>, Vector<N>)], f64),
    gravity: f64,
    random: Random,
) -> Vec<(Vector<N>, Damage<N>)> {
    let Some((axis, thickness)) = axis_and_thickness(spread) else { return Vec::new() };
    let tally = grid.tally();
    let strengths =
        tally.iter().filter_map(|(id, _)| materials.get(id).ok()).map(|it| it.density * it.strength.tension);
    let give = gravity * GIVE * sharing_cells::<N>(tally.total() as f64) / tally.total() as f64;
    if energy < give * strengths.fold(f64::INFINITY, f64::min) * tally.total() as f64 * THINNEST_NECK {
        return Vec::new();
    }
    let beam = Beam::of(grid, materials, center, axis, thickness);
    let shortest = (SHORTEST_PART * beam.thickness).max(beam.step * SLICES as f64 / 5.0);
    let has_room = |&section: &usize| section.min(SLICES - section) as f64 * beam.step >= 0.75 * shortest;
    let mut strains: Vec<_> =
        (1..SLICES).filter(has_room).map(|section| (beam.strain(section, impulses, give), section)).collect();
    strains.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut breaks: Vec<usize> = Vec::new();
    for (strain, section) in strains {
        let is_apart = breaks.iter().all(|&other| section.abs_diff(other) as f64 * beam.step >= shortest);
        // The hinge is worked out as if the impulses stayed the same, which could set free more than there is.
        let has_energy = energy > give * beam.strength_at(section);
        if strain > 1.0 && has_energy && is_apart && breaks.len() < MOST_BREAKS {
            breaks.push(section);
        }
    }
    breaks.into_iter().map(|section| beam.cut(grid, materials, section, random.with(section as u64))).collect()
}

impl<const N: usize> Beam<N> {
    fn of(grid: &Grid<N>, materials: &Materials, center: Vector<N>, axis: Vector<N>, thickness: f64) -> Self {
        let places = grid.iter_packed().map(|(cell, contents)| (axis.dot(cell.center() - center), contents));
        let places: Vec<_> = places.collect();
        let (start, end) =
            places.iter().fold((0.0, 0.0), |(min, max), &(x, _)| (f64::min(min, x - 0.5), f64::max(max, x + 0.5)));
        let mut beam =
            Self { center, axis, thickness, start, step: (end - start) / SLICES as f64, slices: Default::default() };
        for (x, contents) in places {
            // A cell is shared between the slices that it spans, or those of a short beam would differ by a whole row.
            let (from, to) = ((x - 0.5 - start) / beam.step, (x + 0.5 - start) / beam.step);
            let material = materials.of(contents.byte);
            for number in from as usize..(to as usize + 1).min(SLICES) {
                let share = (to.min(number as f64 + 1.0) - from.max(number as f64)) * beam.step;
                let slice = &mut beam.slices[number];
                slice.mass += share * material.density;
                slice.strength += share * material.density * material.strength.tension;
                slice.is_unbreakable |= !is_breakable(contents, materials);
            }
        }
        beam
    }

    fn place(&self, slices: f64) -> f64 {
        self.start + slices * self.step
    }

    /// The strength of a beam that has all along the section before a slice.
    fn strength_at(&self, section: usize) -> f64 {
        self.slices[section - 1].strength.min(self.slices[section].strength) * SLICES as f64
    }

    /// The mass of some slices, the place of its center, and its inertia about that.
    fn mass_of(&self, slices: std::ops::Range<usize>) -> (f64, f64, f64) {
        let sum = |weigh: &dyn Fn(f64) -> f64| -> f64 {
            slices.clone().map(|number| self.slices[number].mass * weigh(self.place(number as f64 + 0.5))).sum()
        };
        let mass = sum(&|_| 1.0);
        let center = sum(&|x| x) / mass;
        (mass, center, sum(&|x| (x - center) * (x - center)) + mass * self.thickness * self.thickness / 12.0)
    }

    /// The energy that a hinge before a slice would set free, as a share of what the beam takes up there. `give` is that
    /// for a unit of strength.
    fn strain(&self, section: usize, impulses: &[(Vector<N>, Vector<N>)], give: f64) -> f64 {
        let across = impulses
            .iter()
            .map(|&(at, impulse)| (self.axis.dot(at - self.center), impulse - self.axis * self.axis.dot(impulse)));
        let (mass, center, inertia) = self.mass_of(0..SLICES);
        let (mut velocity, mut spin, mut moment) = (Vector::<N>::ZERO, Vector::<N>::ZERO, Vector::<N>::ZERO);
        let hinge = self.place(section as f64);
        for (x, impulse) in across {
            velocity += impulse / mass;
            spin += impulse * ((x - center) / inertia);
            moment += impulse * (x - hinge).max(0.0);
        }
        let (far_mass, far_center, far_inertia) = self.mass_of(section..SLICES);
        moment -= (velocity + spin * (far_center - center)) * (far_mass * (far_center - hinge)) + spin * far_inertia;

        // The two sides stay joined at the hinge, so each turns about it and the pair moves to keep its momentum.
        let (near_mass, near_center, near_inertia) = self.mass_of(0..section);
        let [near, far] = [hinge - near_center, far_center - hinge];
        let coupled = (near / near_inertia - far / far_inertia) * (near / near_inertia - far / far_inertia)
            / (1.0 / near_mass + 1.0 / far_mass + near * near / near_inertia + far * far / far_inertia);
        let energy = moment.length_squared() / 2.0 * (1.0 / near_inertia + 1.0 / far_inertia - coupled);
        let [before, after] = [self.slices[section - 1], self.slices[section]];
        let give = give * self.strength_at(section);
        if before.is_unbreakable || after.is_unbreakable || energy.is_nan() { 0.0 } else { energy / give }
    }

    /// A ragged, slanting band across the beam. Its middle is dust, and too thick for any two cells to meet across it.
    fn cut(&self, grid: &Grid<N>, materials: &Materials, section: usize, mut random: Random) -> (Vector<N>, Damage<N>) {
        let place = self.center + self.axis * self.place(section as f64);
        let slant = (self.thickness / self.step / SLICES as f64 * 3.0).min(0.35);
        let normal = (self.axis + Vector::from_fn(|_| slant * random.signed())).normalized().unwrap_or(self.axis);
        let (core, width) = (normal.max_abs() / 2.0 + 0.01, (self.thickness / 5.0).min(4.0));
        let (mut dust, mut rubble) = (Vec::new(), Vec::<IVector<N>>::new());
        for (cell, _) in grid.iter_packed().filter(|(_, contents)| is_breakable(*contents, materials)) {
            let distance = normal.dot(cell.center() - place).abs();
            if distance <= core {
                dust.push(cell);
            } else if distance <= core + 2.0 * width && distance <= core + width * (1.0 + roughness(random, cell)) {
                rubble.push(cell);
            }
        }
        (place, Damage { dust, chunks: into_chunks(&rubble, &mut random), ..Damage::default() })
    }
}

/// `None` if the piece is not slender.
fn axis_and_thickness<const N: usize>(spread: Matrix<N>) -> Option<(Vector<N>, f64)> {
    let trace: f64 = (0..N).map(|axis| spread.at(axis, axis)).sum();
    if 12.0 * trace < (SLENDERNESS * LEAST_THICKNESS) * (SLENDERNESS * LEAST_THICKNESS) {
        return None;
    }
    let longest = principal_axis(spread)?;
    let thinnest = principal_axis(Matrix::from_fn(|a, b| if a == b { trace } else { 0.0 } - spread.at(a, b)))?;
    let [length, thickness] = [longest, thinnest].map(|axis| (12.0 * axis.dot(spread * axis)).max(1.0).sqrt());
    (length >= SLENDERNESS * thickness.max(LEAST_THICKNESS)).then_some((longest, thickness))
}

/// The unit vector that a symmetric matrix stretches most.
fn principal_axis<const N: usize>(matrix: Matrix<N>) -> Option<Vector<N>> {
    let mut power = matrix;
    for _ in 0..6 {
        let trace: f64 = (0..N).map(|axis| power.at(axis, axis)).sum();
        power = power * (1.0 / trace);
        power = power * power;
    }
    let longest = (0..N).max_by(|&a, &b| power.at(a, a).total_cmp(&power.at(b, b)))?;
    (power * Vector::along(longest, 1.0)).normalized().filter(|axis| axis.iter().all(|part| part.is_finite()))
}
