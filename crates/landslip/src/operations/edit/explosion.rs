//! An explosion as a game describes it.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use crate::base::error::{self, Result};
use crate::base::vector::Vector;
use crate::base::{limits, math};
use crate::data::grid::{Region, Space};
use crate::data::shape::Placed;

/// A blast that carves a ball, scorches its rim, throws dust and pushes loose pieces.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([128, 128])?;
/// # terrain.deposit(Shape::cuboid([0, 0], [128, 64]), MaterialId::STONE)?;
/// let shell = Explosion::new([64, 64], 12).with_power(60);
/// let blasted = terrain.explode(shell)?;
/// assert_eq!(blasted.removed.count(MaterialId::STONE), 224);
/// assert_eq!(shell.push_at([76, 64]), [60.0, 0.0]);
/// assert_eq!(shell.push_at([64, 64]), [0.0, 120.0]);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explosion<const N: usize> {
    /// Where it is, in the world.
    #[serde(with = "BigArray")]
    pub center: [f64; N],
    /// The radius of the ball that it carves.
    pub radius: f64,
    /// It removes the materials whose hardness is no more than this. The default, 100, breaks
    /// every standard one but bedrock.
    pub power: f64,
    /// How far past the radius cells are darkened. The default is a fifth of the radius.
    pub scorch: f64,
    /// The share of the carved solid cells that are thrown as dust, from 0 to 1. The rest are
    /// counted as removed. The default is a quarter. All powder and liquid is thrown.
    pub dust: f64,
    /// The speed that it gives to dust, and to a small loose piece at its center. The push is less
    /// for a piece heavier than the ball full of water, and fades out at twice the radius. The pushes of
    /// several explosions add up. The default is ten radii a second.
    pub speed: f64,
    /// Whether terrain that it cannot break shields what is behind, from carving and from the push. The default is true.
    #[serde(default)]
    pub shielding: bool,
}

impl<const N: usize> Explosion<N> {
    /// An explosion with the defaults for its radius.
    pub fn new<T: Into<f64>>(center: impl Into<[T; N]>, radius: impl Into<f64>) -> Self {
        let radius = radius.into();
        Self {
            center: math::point(center),
            radius,
            power: 100.0,
            scorch: radius / 5.0,
            dust: 0.25,
            speed: 10.0 * radius,
            shielding: true,
        }
    }

    /// The same with another [`power`](Self::power).
    #[must_use]
    pub fn with_power(self, power: impl Into<f64>) -> Self {
        Self { power: power.into(), ..self }
    }

    /// The same with another [`scorch`](Self::scorch).
    #[must_use]
    pub fn with_scorch(self, scorch: impl Into<f64>) -> Self {
        Self { scorch: scorch.into(), ..self }
    }

    /// The same with another [`dust`](Self::dust).
    #[must_use]
    pub fn with_dust(self, dust: impl Into<f64>) -> Self {
        Self { dust: dust.into(), ..self }
    }

    /// The same with another [`speed`](Self::speed).
    #[must_use]
    pub fn with_speed(self, speed: impl Into<f64>) -> Self {
        Self { speed: speed.into(), ..self }
    }

    /// The velocity that it adds to something small at a point, as it does to a loose piece: for knock-back. At the very
    /// center it is straight up. It knows of no shields, as [`Terrain::blast_push`](crate::Terrain::blast_push) does.
    pub fn push_at<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> [f64; N] {
        let away = Vector::of(point) - Vector(self.center);
        let speed = self.speed * falloff(away.length(), self.radius);
        if speed > 0.0 { (outward(away) * speed).into() } else { [0.0; N] }
    }

    /// Checks its numbers, and puts it in the cells of a terrain.
    pub(crate) fn place(&self, space: &Space<N>, terrain: &Region<N>) -> Result<Crater<N>> {
        let center = space.point("an explosion's center", Vector(self.center))?;
        let radius = space.length("an explosion's radius", self.radius)?;
        let rim = space.length("an explosion's scorch", self.scorch)?;
        error::fraction("an explosion's dust", self.dust)?;
        error::not_negative("an explosion's speed", self.speed)?;
        // Dust and scorching handle each cell by itself.
        let reach = Placed::ball(center, radius + rim, terrain);
        error::at_most("cells within an explosion's reach", reach.region.cell_count(), limits::EXPLOSION_CELLS)?;
        error::not_negative("power", self.power)?;
        Ok(Crater { center, radius, rim, reach })
    }
}

/// Where an explosion is, in cell space.
pub(crate) struct Crater<const N: usize> {
    pub center: Vector<N>,
    pub radius: f64,
    /// How far past the radius cells are scorched.
    pub rim: f64,
    /// The ball with its rim, within the terrain.
    pub reach: Placed<N>,
}

impl<const N: usize> Crater<N> {
    /// A box around all that the explosion pushes or scorches.
    pub fn pushed_region(&self) -> Region<N> {
        Placed::ball(self.center, 2.0 * self.radius + 1.0, &Region::ALL).region.union(&self.reach.region)
    }
}

/// The direction of an explosion's push on something that is `away` from its center.
pub(crate) fn outward<const N: usize>(away: Vector<N>) -> Vector<N> {
    away.normalized().unwrap_or(Vector::UP)
}

/// The share of an explosion's push that reaches this far. It is not above zero past twice the radius.
pub(crate) fn falloff(distance: f64, radius: f64) -> f64 {
    1.0 - distance / (2.0 * radius)
}
