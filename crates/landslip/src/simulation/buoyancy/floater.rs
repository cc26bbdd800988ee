//! A body of the game's in a liquid. The liquid does not know of it, so it is a plain box or ball.

use super::force::Swimmer;
use super::{Buoyancy, Gauge, Gauged};
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::rotation::{Matrix, Rotation};
use crate::base::vector::{Vector, Y};
use crate::data::grid::{Frame, Region, Space};
use crate::data::material::Phase;
use crate::simulation::piece::{Draft, Mass};

/// A floater is weighed in this many parts along each side, in 2D and in 3D.
const PARTS: [i32; 2] = [8, 4];
/// One that is larger, in cells, is refused.
const LARGEST: f64 = 4096.0;

/// A body of the game's, as a [liquid meets it](crate::Terrain::buoyancy). All is in world units and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Floater<const N: usize> {
    /// The middle of the box that fits the body.
    pub center: [f64; N],
    /// The sides of that box.
    pub size: [f64; N],
    /// How the box is turned, as a quaternion: x, y, z, w. In 2D only the turn about z counts.
    pub rotation: [f64; 4],
    /// Whether the body is the ball in that box, which floats any way up.
    pub is_round: bool,
    /// The area or the volume that the body fills.
    pub volume: f64,
    /// The body's mass. A unit of volume of a liquid has that material's [density](crate::MaterialDef::density), which is 1 for water.
    pub mass: f64,
    /// The body's center of mass, in the world.
    pub center_of_mass: [f64; N],
    /// The velocity of that point.
    pub velocity: [f64; N],
    /// The body's angular velocity, in radians a second. In 2D only z counts.
    pub spin: [f64; 3],
}

impl<const N: usize> Floater<N> {
    /// An even box that is at rest, and not turned.
    pub fn cuboid<T: Into<f64>, U: Into<f64>>(center: impl Into<[T; N]>, size: impl Into<[U; N]>, mass: f64) -> Self {
        let (center, size) = (math::point(center), math::point(size));
        Self {
            center,
            size,
            rotation: Rotation::IDENTITY.to_array(),
            is_round: false,
            volume: size.iter().product(),
            mass,
            center_of_mass: center,
            velocity: [0.0; N],
            spin: [0.0; 3],
        }
    }

    /// An even ball that is at rest.
    pub fn ball<T: Into<f64>>(center: impl Into<[T; N]>, radius: f64, mass: f64) -> Self {
        let around = Self::cuboid(center, [2.0 * radius; N], mass);
        Self { is_round: true, volume: around.volume * std::f64::consts::PI / (2 * N) as f64, ..around }
    }

    /// Checks the numbers, and gives them in cells and ticks.
    pub(crate) fn in_cells(&self, space: &Space<N>, tick_length: f64) -> Result<Hulk<N>> {
        let center = space.point("a floater's center", Vector(self.center))?;
        let center_of_mass = space.point("a floater's center of mass", Vector(self.center_of_mass))?;
        let rotation = Rotation::nearest::<N>(self.rotation);
        let length = Vector(self.rotation).length();
        error::require(rotation.is_some(), "the length of a floater's rotation", length, "finite and above zero")?;
        let size = Vector(self.size) / space.cell_size;
        for (side, given) in size.into_iter().zip(self.size) {
            error::require(
                (1e-6..=LARGEST).contains(&side),
                "a floater's size",
                given,
                "above zero, and at most 4,096 cells",
            )?;
        }
        for (name, amount) in [("a floater's volume", self.volume), ("a floater's mass", self.mass)] {
            error::require((1e-30..1e30).contains(&amount), name, amount, "finite and above zero")?;
        }
        for &part in self.velocity.iter().chain(&self.spin) {
            error::require(part.abs() <= 1e9, "a floater's velocity or spin", part, "within 1e9 of zero")?;
        }
        let rotation = rotation.filter(|_| !self.is_round).unwrap_or(Rotation::IDENTITY);
        let mass = self.mass / space.cell_measure();
        let spread = |axis: usize| if axis < N { mass * size[axis] * size[axis] / 12.0 } else { 0.0 };
        let inertia = Matrix::from_fn(|a, b| if a == b { spread((a + 1) % 3) + spread((a + 2) % 3) } else { 0.0 });
        Ok(Hulk {
            frame: Frame::turned(Vector::ZERO, center, rotation),
            size,
            is_round: self.is_round,
            volume: self.volume / space.cell_measure(),
            swimmer: Swimmer {
                mass: Mass { mass, center: center_of_mass, inertia },
                rotation,
                velocity: Vector(self.velocity) * (tick_length / space.cell_size),
                angular_velocity: Vector(self.spin) * tick_length,
                radius: size.length() / 2.0,
            },
        })
    }
}

/// A floater in cells and ticks. Its own space has its center at zero.
pub(crate) struct Hulk<const N: usize> {
    frame: Frame<N>,
    size: Vector<N>,
    is_round: bool,
    volume: f64,
    /// With its center of mass in the terrain.
    pub swimmer: Swimmer<N>,
}

impl<const N: usize> Hulk<N> {
    pub fn buoyancy(&self, gauge: &Gauge<N>) -> Buoyancy<N> {
        let (mut all, center) = (Buoyancy::default(), self.frame.outer(Vector::ZERO));
        let extent = self.frame.inverse().inner_extent(self.size / 2.0);
        let near = Region::around([center - extent, center + extent]);
        let (heights, density) = ([center[Y] - extent[Y], center[Y] + extent[Y]], self.swimmer.mass.mass / self.volume);
        if gauge.grid.chunks_in(&near).iter().any(|(_, chunk)| chunk.plane(Phase::Liquid).is_some())
            && let Some(waters) = gauge.read(self.feelers(), &Gauged { center, heights, density, is_apart: &|| true })
        {
            let sections = self.size.map(|side| self.volume / side);
            let draft = |up, depth| self.draft(up, depth);
            all.float((self.volume, sections), draft, &self.frame, &waters, center - self.swimmer.mass.center);
        }
        all
    }

    /// Its corners, the middles of its edges and faces, and the same half way in, as the outer ones may be in the ground.
    fn feelers(&self) -> impl Iterator<Item = Vector<N>> {
        Region::of_cell([0; N]).grown(1).iter().flat_map(move |way| {
            let way = if self.is_round { way.as_f64().normalized().unwrap_or(Vector::ZERO) } else { way.as_f64() };
            [0.5, 0.25].map(|share| self.frame.outer(Vector::from_fn(|axis| way[axis] * self.size[axis] * share)))
        })
    }

    fn draft(&self, up: Vector<N>, depth: f64) -> Draft<N> {
        let count = PARTS[N - 2];
        let height: f64 = (0..N).map(|axis| (up[axis] * self.size[axis]).abs()).sum::<f64>() / f64::from(count);
        let (mut draft, mut parts) = (Draft::default(), 0.0);
        for part in Region::of_size([count; N]).iter() {
            let place = part.center() / f64::from(count) - Vector::splat(0.5);
            if self.is_round && place.length() > 0.5 {
                continue;
            }
            let offset = Vector::from_fn(|axis| place[axis] * self.size[axis]);
            let share = (depth - up.dot(offset)) / height + 0.5;
            parts += 1.0;
            draft.volume += share.clamp(0.0, 1.0);
            draft.moment += offset * share.clamp(0.0, 1.0);
            draft.waterplane += if (0.0..1.0).contains(&share) { 1.0 / height } else { 0.0 };
        }
        let each = self.volume / parts;
        // The lift of a ball goes through its center.
        let moment = if self.is_round { Vector::ZERO } else { draft.moment * each };
        Draft { volume: draft.volume * each, moment, waterplane: draft.waterplane * each }
    }
}
