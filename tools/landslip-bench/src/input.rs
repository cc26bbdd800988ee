//! The worlds and the cuts, and our side of the work that is the same in both dimensions.

use landslip::prelude::*;
use landslip::{ChangeCursor, Motion};

use crate::harness::{Result, Side, expect, expect_near, sides, time};

/// SplitMix64 from seed 1.
pub struct Numbers(u64);

impl Numbers {
    pub fn new() -> Self {
        Self(1)
    }

    pub fn below(&mut self, limit: i32) -> i32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as i32
    }
}

/// A world whose lower half is stone, and the balls that are cut from it.
#[derive(Clone)]
pub struct Quarry<const N: usize> {
    pub size: [i32; N],
    pub radius: i32,
    pub cuts: Vec<[i32; N]>,
}

/// Flat, with its first `count` Discs.
pub fn flat(count: usize) -> Quarry<2> {
    let mut n = Numbers::new();
    Quarry { size: [4096, 2048], radius: 16, cuts: (0..count).map(|_| [n.below(4096), n.below(1024)]).collect() }
}

/// Block, with its 1,000 Balls.
pub fn block() -> Quarry<3> {
    let mut n = Numbers::new();
    let cuts = (0..1000).map(|_| [16 + n.below(480), 8 + n.below(112), 16 + n.below(480)]).collect();
    Quarry { size: [512, 256, 512], radius: 8, cuts }
}

/// What happens to pieces that are cut loose.
#[derive(Clone, Copy, PartialEq)]
pub enum Islands {
    Stay,
    Vanish,
}

/// A terrain with a reader, as a game has it. Reading is part of the timed work.
pub struct Watched<const N: usize> {
    pub terrain: Terrain<N>,
    cursor: ChangeCursor<N>,
}

impl<const N: usize> Watched<N> {
    pub fn with_stone(size: [i32; N], boxes: &[([i32; N], [i32; N])]) -> Result<Self> {
        // These benchmarks end as a piece comes loose, and their peers have no solver to set one up for.
        let mut terrain = Terrain::bounded(size)?.with_preset(Preset::Pixels)?;
        terrain.configure(|it| (it.motion, it.landing) = (Motion::Fall, Landing::Settle))?;
        for &(min, max) in boxes {
            terrain.deposit(Shape::cuboid(min, max), MaterialId::STONE)?;
        }
        let mut watched = Self { cursor: terrain.watch(), terrain };
        watched.read_changes();
        Ok(watched)
    }

    pub fn carve(&mut self, cell: [i32; N], radius: i32) -> Result<()> {
        self.terrain.carve(Shape::ball(self.terrain.cell_center(cell), radius))?;
        Ok(())
    }

    pub fn read_changes(&mut self) {
        std::hint::black_box(self.cursor.changes(&self.terrain));
    }

    pub fn expect_cells(&self, cells: u64) -> Result<()> {
        expect("a balanced ledger", self.terrain.ledger().is_balanced(), true)?;
        expect("cells that remain", self.terrain.grid().cell_count(), cells)
    }
}

impl<const N: usize> Quarry<N> {
    pub fn stone(&self) -> Region<N> {
        let mut max = self.size;
        max[1] /= 2;
        Region::of_size(max)
    }

    /// Makes the cuts, and returns the terrain and the microseconds that they took. Where islands
    /// vanish, a tick follows each cut.
    pub fn dig(&self, islands: Islands) -> Result<(Watched<N>, f64)> {
        self.dig_with_load(islands, false)
    }

    /// With load on, the time includes the ticks until all of it has been judged.
    pub fn dig_with_load(&self, islands: Islands, load: bool) -> Result<(Watched<N>, f64)> {
        let mut world = Watched::with_stone(self.size, &[([0; N], self.stone().max)])?;
        world.terrain.configure(|it| {
            it.load = load;
            it.detach = islands == Islands::Vanish;
            it.motion = Motion::Vanish;
        })?;
        let ((), micros) = time(|| {
            for &cell in &self.cuts {
                world.carve(cell, self.radius)?;
                if islands == Islands::Vanish {
                    world.terrain.tick();
                }
            }
            while load && !world.terrain.is_quiet() {
                world.terrain.tick();
            }
            world.read_changes();
            Ok(())
        })?;
        Ok((world, micros))
    }

    /// The microseconds that all the cuts take, if they leave this many cells.
    pub fn time_digging(&self, islands: Islands, remaining: u64) -> Result<f64> {
        let (world, micros) = self.dig(islands)?;
        world.expect_cells(remaining).map(|()| micros)
    }
}

/// An origin and a unit direction.
pub type Ray<const N: usize> = ([f64; N], [f64; N]);

pub fn ray_toward<const N: usize>(from: [f64; N], to: [f64; N]) -> Ray<N> {
    let line: [f64; N] = std::array::from_fn(|axis| to[axis] - from[axis]);
    let length = line.iter().map(|part| part * part).sum::<f64>().sqrt();
    (from, line.map(|part| part / length))
}

pub const RAY_LENGTH: f64 = 8192.0;

/// How far each ray goes before it hits.
type Distances = Vec<Option<f64>>;

/// Our casts beside the peer's. Each side is checked against the other.
pub fn race_rays<const N: usize>(
    terrain: Terrain<N>,
    rays: Vec<Ray<N>>,
    peer: impl Fn() -> Distances + 'static,
) -> Result<[Side; 2]> {
    let ours = move || -> Result<Distances> {
        let hits = rays
            .iter()
            .map(|&(origin, direction)| terrain.cast_ray(origin, direction, RAY_LENGTH, MaterialFilter::SOLID));
        hits.map(|hit| Ok(hit?.map(|hit| hit.distance))).collect()
    };
    let our_hits = ours()?;
    let peer_hits = peer();
    sides(move || time_rays(&ours, &peer_hits), move || time_rays(|| Ok(peer()), &our_hits))
}

fn time_rays(cast: impl FnOnce() -> Result<Distances>, expected: &Distances) -> Result<f64> {
    let (found, micros) = time(cast)?;
    // A peer may pass a corner on its other side, so one ray in a thousand may differ.
    let agreeing = found.iter().zip(expected).filter(|(a, b)| (a.unwrap_or(-1.0) - b.unwrap_or(-1.0)).abs() < 0.25);
    expect_near("rays on which the two sides agree", agreeing.count() as f64, expected.len() as f64, 0.001)
        .map(|()| micros)
}
