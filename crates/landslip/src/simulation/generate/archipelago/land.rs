//! The height and the biome of each column. Lengths are in blocks until they are scaled to cells.

use super::{Archipelago, Biome, Relief};
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::Region;
use crate::simulation::generate::noise::Rough;

/// Bedrock begins a little above this height, and goes down for ever.
pub(super) const FLOOR: i32 = -96;
/// No ground is higher than this, and no plant grows near this height.
const SUMMIT: i32 = 112;

/// Blocks from one island to the next.
const BROAD: f64 = 560.0;
/// Blocks from one hill to the next.
const FINE: f64 = 44.0;
/// The value of the broad noise at the origin.
const HOME: f64 = 0.19;
/// How far around the origin the broad noise is drawn toward [`HOME`].
const HOME_RADIUS: f64 = 150.0;

/// For values of the broad noise: the height of the ground, and that of the hills on it.
const PROFILE: [[f64; 3]; 8] = [
    [-0.6, -40.0, 8.0],
    [-0.12, -14.0, 6.0],
    [0.0, 0.0, 2.0],
    [0.11, 6.0, 4.0],
    [0.24, 12.0, 7.0],
    [0.4, 20.0, 10.0],
    [0.5, 46.0, 22.0],
    [0.8, 84.0, 26.0],
];
/// Each biome, and the value of the broad noise at which it ends.
const BIOMES: [(Biome, f64); 4] =
    [(Biome::SEA, 0.0), (Biome::DESERT, 0.11), (Biome::GRASSLAND, 0.23), (Biome::FOREST, 0.42)];

/// What a noise or a random number is for. Each feature has a random stream of its own.
#[derive(Clone, Copy)]
pub(super) enum Feature {
    Broad,
    Fine,
    Hills,
    Floor,
    Ore,
    Flora,
    /// Each noise of the caves takes a number from here on.
    Caves,
}

pub(super) struct Land {
    pub seed: u64,
    /// Cells along the side of a block.
    pub scale: i32,
    relief: Relief,
    broad: Rough,
    fine: Rough,
}

#[derive(Clone, Copy)]
pub(super) struct LandColumn {
    /// The y of the first cell above the ground.
    pub top: i32,
    pub biome: Biome,
}

impl Land {
    pub fn new(islands: Archipelago, seed: u64) -> Self {
        let [broad, fine] = [Feature::Broad, Feature::Fine].map(|feature| Rough::new(seed, feature as u64));
        Self { seed, scale: islands.scale.into(), relief: islands.relief, broad, fine }
    }

    pub fn random(&self, feature: Feature) -> Random {
        Random::new(self.seed).with(feature as u64)
    }

    /// Whether some cells can be anything but sky or bedrock.
    pub fn has_relief_in<const N: usize>(&self, cells: &Region<N>) -> bool {
        cells.max[Y] > FLOOR * self.scale && cells.min[Y] < SUMMIT * self.scale
    }

    /// Whether grass grows on a column. Low ground is beach.
    pub fn is_green(&self, column: LandColumn) -> bool {
        matches!(column.biome, Biome::GRASSLAND | Biome::FOREST) && column.top >= 2 * self.scale
    }

    #[inline]
    pub fn column<const N: usize>(&self, cell: IVector<N>) -> LandColumn {
        let z = if N == 2 { 0 } else { cell[N - 1] };
        let place = Vector([cell[X], z]).as_f64() / f64::from(self.scale);
        let (height, biome) = match self.relief {
            Relief::Varied => self.varied(place),
            Relief::SineHills => (self.sine_hills(place), Biome::GRASSLAND),
        };
        LandColumn { top: math::floor(height.min(SUMMIT.into()) * f64::from(self.scale) + 0.5), biome }
    }

    fn varied(&self, place: Vector<2>) -> (f64, Biome) {
        let near_home = (1.0 - place.length_squared() / (HOME_RADIUS * HOME_RADIUS)).max(0.0);
        let wild = 0.1 + self.broad.at(place * (1.0 / BROAD));
        let broad = (wild + (HOME - wild) * near_home * near_home).clamp(PROFILE[0][0], PROFILE[7][0]);
        let next = PROFILE[1..7].partition_point(|point| point[0] < broad) + 1;
        let (from, to) = (Vector(PROFILE[next - 1]), Vector(PROFILE[next]));
        let Vector([_, ground, hills]) = from.lerp(to, (broad - from[0]) / (to[0] - from[0]));
        let biome = BIOMES.iter().find(|(_, end)| broad < *end).map_or(Biome::MOUNTAINS, |(biome, _)| *biome);
        (ground + hills * self.fine.at(place * (1.0 / FINE)), biome)
    }

    fn sine_hills(&self, Vector([x, z]): Vector<2>) -> f64 {
        let mut random = self.random(Feature::Hills);
        let mut wave = |along: f64, height: f64| height * libm::sin(along + std::f64::consts::PI * random.signed());
        16.0 + wave(x / 17.0, 6.0) + wave(x / 6.1, 2.0) + wave(z / 13.0, 4.0)
    }
}
