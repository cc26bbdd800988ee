//! Infinite worlds that several tests share.

use landslip::ChunkPos;
use landslip::generate::{Draft, Generator, Site};
use landslip::prelude::*;

use crate::scenes::at;

pub const EYE: ViewerId = ViewerId(0);

/// The side of a chunk. The tests of the edge are laid out in these.
pub const fn edge<const N: usize>() -> i32 {
    ChunkPos::<N>::EDGE
}

/// Boxes in a side view that is four cells deep, and air for ever.
#[derive(Clone)]
pub struct Boxes(pub Vec<([i32; 4], MaterialId)>, pub u32);

impl<const N: usize> Generator<N> for Boxes {
    fn name(&self) -> &str {
        "boxes"
    }

    fn version(&self) -> u32 {
        self.1
    }

    fn generate(&self, _: &Site<N>, draft: &mut Draft<N>) {
        self.0.iter().for_each(|&(corners, material)| draft.fill(cells(corners), material));
    }
}

/// A box of a side view. In 3D it touches no other chunk along z.
pub fn cells<const N: usize>([x0, y0, x1, y1]: [i32; 4]) -> Region<N> {
    Region::new(at(x0, y0, 8), at(x1, y1, 12))
}

pub fn shape<const N: usize>(corners: [i32; 4]) -> Shape<N> {
    Shape::cuboid(cells::<N>(corners).min, cells::<N>(corners).max)
}

/// A world in which only what a test loads is loaded, and stays so.
pub fn still_world<const N: usize>(boxes: &[([i32; 4], MaterialId)]) -> Terrain<N> {
    let mut terrain = Terrain::infinite(Boxes(boxes.into(), 1), 0).unwrap();
    terrain.configure(|settings| settings.loads_per_tick = 0).unwrap();
    terrain
}

/// The built-in world, loaded around a cell.
pub fn islands_at<const N: usize>(seed: u64, center: [i32; N], radius: i32) -> Terrain<N> {
    let mut terrain = Terrain::infinite(Archipelago::V1, seed).unwrap();
    look_from(&mut terrain, center, radius);
    terrain
}

pub fn look_from<const N: usize>(terrain: &mut Terrain<N>, center: [i32; N], radius: i32) {
    terrain.set_viewer(EYE, center, radius).unwrap();
    terrain.load_in_view();
}

pub fn run<const N: usize>(terrain: &mut Terrain<N>, ticks: u32) -> Vec<TerrainEvent<N>> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        terrain.tick();
        events.extend_from_slice(terrain.events());
    }
    events
}
