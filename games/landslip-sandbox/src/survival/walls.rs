//! The walls behind caves and tunnels: a second terrain, of the ground as it was generated.

use bevy_landslip::landslip::generate::{Draft, Generator, Site};
use bevy_landslip::prelude::*;

/// Cells of dirt over the stone.
const SOIL: i32 = 7;

pub struct Walls(pub Archipelago);

impl Generator<2> for Walls {
    fn name(&self) -> &str {
        "walls"
    }

    fn version(&self) -> u32 {
        1
    }

    fn generate(&self, site: &Site<2>, draft: &mut Draft<2>) {
        let Region { min, max } = site.region();
        for x in min[0]..max[0] {
            let top = self.0.ground_level(site.seed(), [x, 0]) - 1;
            for (top, material) in [(top, MaterialId::DIRT), (top - SOIL, MaterialId::STONE)] {
                draft.fill(Region::new([x, min[1]], [x + 1, top.clamp(min[1], max[1])]), material);
            }
        }
    }
}
