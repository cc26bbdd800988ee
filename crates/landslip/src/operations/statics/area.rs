//! The area and moments of a flat section, and the stress that a force and a moment put in it.

use std::ops::{AddAssign, SubAssign};

use super::block::IN_PLANE;
use crate::base::vector::Vector;

/// For each row of eight cells: how many are set, the sum of their places, and the sum of the squares of those.
const ROW_SUMS: [[u32; 3]; 256] = {
    let mut sums = [[0; 3]; 256];
    let mut row = 1;
    while row < 256 {
        let (place, rest) = ((row as u32).trailing_zeros(), sums[row & (row - 1)]);
        sums[row] = [rest[0] + 1, rest[1] + place, rest[2] + place * place];
        row += 1;
    }
    sums
};

/// A force, and its moment about the model's origin.
#[derive(Clone, Copy, Default)]
pub(super) struct Wrench {
    pub force: Vector<3>,
    pub moment: Vector<3>,
}

impl Wrench {
    #[inline]
    pub fn at(point: Vector<3>, force: Vector<3>) -> Self {
        Self { force, moment: point.cross(force) }
    }

    #[inline]
    pub fn moment_about(&self, point: Vector<3>) -> Vector<3> {
        self.moment - point.cross(self.force)
    }
}

impl AddAssign for Wrench {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.force += other.force;
        self.moment += other.moment;
    }
}

impl SubAssign for Wrench {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        self.force -= other.force;
        self.moment -= other.moment;
    }
}

/// Faces of cells in one plane, summed along its two axes u and v.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub count: f64,
    sum: [f64; 2],
    /// Of u², uv and v².
    squares: [f64; 3],
    pub min: [i32; 2],
    pub max: [i32; 2],
}

impl Default for Area {
    fn default() -> Self {
        Self { count: 0.0, sum: [0.0; 2], squares: [0.0; 3], min: [i32::MAX; 2], max: [i32::MIN; 2] }
    }
}

impl Area {
    /// `faces` is a slice across `axis` of the block that starts at `corner`.
    pub fn of(faces: u64, axis: usize, corner: [i32; 3]) -> Self {
        if faces == 0 {
            return Self::default();
        }
        let (mut count, mut u, mut v, mut uu, mut uv, mut vv, mut columns) = (0, 0, 0, 0, 0, 0, 0);
        let rows = faces.trailing_zeros() / 8..faces.ilog2() / 8 + 1;
        for row in rows.clone() {
            let bits = (faces >> (8 * row)) as u8;
            let [cells, places, squares] = ROW_SUMS[usize::from(bits)];
            (count, u, uu) = (count + cells, u + places, uu + squares);
            (v, uv, vv) = (v + row * cells, uv + row * places, vv + row * row * cells);
            columns |= bits;
        }
        let [count, u, v, uu, uv, vv] = [count, u, v, uu, uv, vv].map(f64::from);
        let first = IN_PLANE[axis].map(|along| corner[along]);
        let [a, b] = first.map(|first| f64::from(first) + 0.5);
        Self {
            count,
            sum: [u + count * a, v + count * b],
            squares: [uu + a * (2.0 * u + count * a), uv + a * v + b * (u + count * a), vv + b * (2.0 * v + count * b)],
            min: [first[0] + columns.trailing_zeros() as i32, first[1] + rows.start as i32],
            max: [first[0] + columns.ilog2() as i32 + 1, first[1] + rows.end as i32],
        }
    }

    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.count += other.count;
        for along in 0..2 {
            self.sum[along] += other.sum[along];
            self.min[along] = self.min[along].min(other.min[along]);
            self.max[along] = self.max[along].max(other.max[along]);
        }
        for part in 0..3 {
            self.squares[part] += other.squares[part];
        }
    }

    pub fn touches(&self, other: &Self) -> bool {
        (0..2).all(|along| self.min[along] <= other.max[along] && other.min[along] <= self.max[along])
    }

    #[inline]
    pub fn centroid(&self) -> [f64; 2] {
        self.sum.map(|sum| sum / self.count)
    }

    /// Its centroid in space, if it lies across `axis` at `plane`.
    #[inline]
    pub fn center(&self, axis: usize, plane: f64) -> Vector<3> {
        let ([u, v], centroid) = (IN_PLANE[axis], self.centroid());
        Vector::along(axis, plane).with(u, centroid[0]).with(v, centroid[1])
    }

    /// The second moments about the centroid: of u², uv and v².
    #[inline]
    pub fn inertia(&self) -> [f64; 3] {
        let ([u, v], own) = (self.centroid(), self.count / 12.0);
        let [uu, uv, vv] = self.squares;
        [(uu - u * self.sum[0]).max(0.0) + own, uv - u * self.sum[1], (vv - v * self.sum[1]).max(0.0) + own]
    }

    /// Saint-Venant's constant, as for an ellipse with the same moments. A thin strip twists far more easily than its
    /// polar moment says.
    #[inline]
    pub fn torsion_constant(&self) -> f64 {
        let [uu, uv, vv] = self.inertia();
        4.0 * (uu * vv - uv * uv) / (uu + vv)
    }
}

/// The stresses at which something breaks.
#[derive(Clone, Copy, Default)]
pub(super) struct Limits {
    pub tension: f64,
    pub compression: f64,
}

impl Limits {
    #[inline]
    pub fn add(&mut self, other: Self, times: f64) {
        self.tension += other.tension * times;
        self.compression += other.compression * times;
    }

    #[inline]
    pub fn times(self, factor: f64) -> Self {
        Self { tension: self.tension * factor, compression: self.compression * factor }
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self { tension: self.tension.min(other.tension), compression: self.compression.min(other.compression) }
    }
}

/// Shares of what breaks something.
#[derive(Clone, Copy, Default)]
pub(super) struct Strain {
    pub worst: f64,
    pub crushed: f64,
}

/// The stress in a section, by beam theory, as shares of what breaks it.
pub(super) struct Stress {
    centroid: [f64; 2],
    /// The normal stress at the centroid, which is positive in tension, and how it grows along u and v.
    mean: f64,
    slope: [f64; 2],
    limits: Limits,
    shear: f64,
    /// If the section is pressed shut somewhere, a crack does not part it. This is how hard that place is pressed.
    cracked: f64,
}

impl Stress {
    /// `wrench` is what the upper side does to the lower.
    pub fn new(area: &Area, axis: usize, plane: i32, wrench: &Wrench, limits: Limits) -> Self {
        let ([u, v], [uu, uv, vv]) = (IN_PLANE[axis], area.inertia());
        let (pull, moment) = (wrench.force[axis], wrench.moment_about(area.center(axis, plane.into())));
        // The first moments of the normal stress along u and v.
        let lever = Vector::along(axis, 1.0).cross(moment);
        let determinant = uu * vv - uv * uv;
        let slope = [(lever[u] * vv - lever[v] * uv) / determinant, (lever[v] * uu - lever[u] * uv) / determinant];
        let (mean, centroid) = (pull / area.count, area.centroid());

        let mut cracked = f64::INFINITY;
        if pull < 0.0 {
            // How far the line of thrust is from the centroid toward each edge.
            let share = |along: usize, offset: f64| {
                offset / (f64::from(if offset > 0.0 { area.max[along] } else { area.min[along] }) - centroid[along])
            };
            let inside = (1.0 - share(0, lever[u] / pull)).max(0.0) * (1.0 - share(1, lever[v] / pull)).max(0.0);
            cracked = -mean * 4.0 / 3.0 / inside / limits.compression;
        }

        // Mohr and Coulomb's line, which touches the circles of both strengths.
        let cohesion = 0.5 * (limits.tension * limits.compression).sqrt();
        let friction = ((limits.compression - limits.tension) / (4.0 * cohesion)).max(0.0);
        let torsion_constant = 4.0 * determinant / (uu + vv);
        let thickness = (3.0 * torsion_constant / area.count).sqrt() * 0.75;
        let sliding =
            wrench.force.with(axis, 0.0).length() / area.count + moment[axis].abs() * thickness / torsion_constant;
        let shear = (sliding - friction * (-mean).max(0.0)) / cohesion;
        Self { centroid, mean, slope, limits, shear, cracked }
    }

    /// The same as if being pressed shut were no help. That help ends abruptly, so what had it at the start could otherwise
    /// be brought down by a nick.
    pub fn unrelieved(self) -> Self {
        Self { cracked: f64::INFINITY, ..self }
    }

    /// How near to being torn, and to being crushed, a part of the section is.
    #[inline]
    pub fn within(&self, part: &Area) -> Strain {
        let (mut least, mut most) = (self.mean, self.mean);
        for along in 0..2 {
            let [a, b] =
                [part.min, part.max].map(|end| (f64::from(end[along]) - self.centroid[along]) * self.slope[along]);
            (least, most) = (least + a.min(b), most + a.max(b));
        }
        let torn = (most / self.limits.tension).min(self.cracked).max(self.shear);
        let crushed = -least / self.limits.compression;
        Strain { worst: torn.max(crushed).max(0.0), crushed }
    }
}
