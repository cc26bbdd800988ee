//! A blow as a game gives it, and what any blow did.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use crate::base::math;
use crate::data::id::DebrisId;
use crate::data::material::{MaterialId, Tally};

/// A hammer, a bullet or a car as it [strikes](crate::Terrain::strike) the terrain or a piece.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blow<const N: usize> {
    /// Where it lands, in the world. It meets the nearest solid cell within two cells.
    #[serde(with = "BigArray")]
    pub point: [f64; N],
    /// The velocity of what strikes.
    #[serde(with = "BigArray")]
    pub velocity: [f64; N],
    /// The mass of what strikes, in the units of a material's [density](crate::MaterialDef::density).
    pub mass: f64,
    /// Half the width of what strikes. Once it has a hole that it fits through, it goes on with the energy that it
    /// has left. The default is zero, for something no wider than a cell.
    pub radius: f64,
    /// Whether a piece that is struck is pushed too. The default is true.
    pub pushes: bool,
}

impl<const N: usize> Blow<N> {
    /// A blow by something small.
    pub fn new<T: Into<f64>, U: Into<f64>>(
        point: impl Into<[T; N]>,
        velocity: impl Into<[U; N]>,
        mass: impl Into<f64>,
    ) -> Self {
        Self {
            point: math::point(point),
            velocity: math::point(velocity),
            mass: mass.into(),
            radius: 0.0,
            pushes: true,
        }
    }

    /// The same with another [`radius`](Self::radius).
    #[must_use]
    pub fn with_radius(self, radius: impl Into<f64>) -> Self {
        Self { radius: radius.into(), ..self }
    }
}

/// What a blow did: one that a game gave, or one between a tumbling piece and what it hit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Struck<const N: usize> {
    /// Where it landed, in the world.
    pub point: [f64; N],
    /// The unit vector that it went along.
    pub direction: [f64; N],
    /// The energy that the two would lose by stopping against each other: half a mass times a speed squared.
    pub energy: f64,
    /// The piece that struck, or `None` for a game's own blow. It may have broken up since.
    pub striker: Option<DebrisId>,
    /// The piece that was struck, or `None` for the terrain.
    pub target: Option<DebrisId>,
    /// What the striker and the target are made of there. A game's own blow has air, and a wall has bedrock.
    pub materials: [MaterialId; 2],
    /// The cells that broke off either, as dust or as fragments.
    pub broken: Tally,
    /// The share of its speed against the target that the striker keeps, as that gave way. It is zero if it held.
    pub speed_kept: f64,
}
