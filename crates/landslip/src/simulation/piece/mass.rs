//! A piece's mass, and how that is spread.

use smallvec::SmallVec;

use crate::base::rotation::{Matrix, Rotation};
use crate::base::vector::{Vector, X};
use crate::data::grid::Grid;
use crate::data::material::{MaterialFilter, MaterialId, Materials, Tally};

/// Densities are held to this range, so that products of masses stay far from zero and infinity.
const DENSITIES: [f64; 2] = [1e-6, 1e9];

/// For each material of a piece, the sums from which its inertia follows at any density.
#[derive(Debug)]
pub(super) struct Moments<const N: usize> {
    /// The mean of the cells' centers, which they are taken about.
    about: Vector<N>,
    materials: SmallVec<[MaterialMoments<N>; 1]>,
}

#[derive(Debug)]
struct MaterialMoments<const N: usize> {
    byte: u8,
    count: f64,
    first: Vector<N>,
    second: [Vector<N>; N],
}

/// In cells, as if a cell had an area or a volume of 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mass<const N: usize> {
    pub mass: f64,
    /// The center of mass, in the piece's grid.
    pub center: Vector<N>,
    /// About that center, along the axes of the piece's grid. In 2D only the part about z counts.
    pub inertia: Matrix<3>,
}

impl<const N: usize> Moments<N> {
    pub fn of(grid: &Grid<N>, tally: &Tally, about: Vector<N>) -> Self {
        let of_material = |(id, _): (MaterialId, u64)| {
            let mut sums =
                MaterialMoments { byte: id.byte()?, count: 0.0, first: Vector::ZERO, second: [Vector::ZERO; N] };
            grid.each_run(&grid.region(), &MaterialFilter::only([id]), |first, length| {
                let length = f64::from(length);
                let middle = first.center() - about + Vector::along(X, (length - 1.0) / 2.0);
                sums.count += length;
                sums.first += middle * length;
                for axis in 0..N {
                    let side = if axis == X { length } else { 1.0 };
                    sums.second[axis] += middle * (middle[axis] * length);
                    sums.second[axis][axis] += length * side * side / 12.0;
                }
            });
            Some(sums)
        };
        Self { about, materials: tally.iter().filter_map(of_material).collect() }
    }

    pub fn mass(&self, materials: &Materials) -> Mass<N> {
        let (mut mass, mut first, mut second) = (0.0, Vector::<N>::ZERO, [Vector::<N>::ZERO; N]);
        for sums in &self.materials {
            let density = materials.of(sums.byte).density.clamp(DENSITIES[0], DENSITIES[1]);
            mass += density * sums.count;
            first += sums.first * density;
            for axis in 0..N {
                second[axis] += sums.second[axis] * density;
            }
        }
        let center = if self.materials.len() == 1 { Vector::ZERO } else { first / mass };
        let spread = |a: usize, b: usize| if a < N && b < N { second[a][b] - first[a] * center[b] } else { 0.0 };
        let trace: f64 = (0..N).map(|axis| spread(axis, axis)).sum();
        // No part of it is less than a cell's own, whatever the rounding.
        let about_axis = |axis| (trace - spread(axis, axis)).max(mass / 12.0);
        let inertia = Matrix::from_fn(|a, b| if a == b { about_axis(a) } else { -spread(a, b) });
        Mass { mass, center: self.about + center, inertia }
    }
}

impl<const N: usize> Mass<N> {
    /// The inertia along the world's axes, for a piece that is turned.
    pub fn turned_inertia(&self, rotation: Rotation) -> Matrix<3> {
        if N == 2 {
            return self.inertia;
        }
        let turn = rotation.matrix::<3>();
        turn * self.inertia * turn.transposed()
    }

    #[inline]
    pub fn angular_momentum(&self, rotation: Rotation, angular_velocity: Vector<3>) -> Vector<3> {
        in_own_axes::<N>(self.inertia, rotation, angular_velocity)
    }

    #[inline]
    pub fn angular_velocity(&self, rotation: Rotation, angular_momentum: Vector<3>) -> Vector<3> {
        in_own_axes::<N>(self.inertia.inverse(), rotation, angular_momentum)
    }

    /// The mean square of the offsets of its mass from its center.
    pub fn spread(&self) -> Matrix<N> {
        let half_trace = (0..3).map(|axis| self.inertia.at(axis, axis)).sum::<f64>() / 2.0;
        Matrix::from_fn(|a, b| (if a == b { half_trace } else { 0.0 } - self.inertia.at(a, b)) / self.mass)
    }

    pub fn kinetic_energy(&self, rotation: Rotation, velocity: Vector<N>, angular_velocity: Vector<3>) -> f64 {
        let spin = if N == 2 { angular_velocity } else { rotation.inverse().matrix() * angular_velocity };
        0.5 * (self.mass * velocity.length_squared() + spin.dot(self.inertia * spin))
    }

    /// What turns the moment of an impulse into a change of angular velocity.
    pub fn inverse_inertia(&self, rotation: Rotation) -> Matrix<3> {
        if N == 2 {
            return Matrix::from_fn(|a, b| if (a, b) == (2, 2) { 1.0 / self.inertia.at(2, 2) } else { 0.0 });
        }
        self.turned_inertia(rotation).inverse()
    }
}

/// Applies a matrix that is along a turned piece's axes to a vector along the world's.
#[inline]
fn in_own_axes<const N: usize>(matrix: Matrix<3>, rotation: Rotation, vector: Vector<3>) -> Vector<3> {
    if N == 2 {
        return matrix * vector;
    }
    let turn = rotation.matrix::<3>();
    turn * (matrix * (turn.transposed() * vector))
}
