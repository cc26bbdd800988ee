//! The 3D benchmarks, beside roxlap.

use glam::{DVec3, IVec3};
use landslip::prelude::*;
use roxlap_scene::{DEFAULT_ISLAND_BUDGET, FracturePattern, GridTransform, Island, Scene, VoxColor, detect_islands};

use crate::harness::{Benchmark, Result, Side, Unit, expect, expect_near, sides, time};
use crate::heap;
use crate::input::{self, Islands, Numbers, RAY_LENGTH, Watched};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("carve-3d", 11.0, carve),
    Benchmark::timed("cut-3d", 4.0, cut),
    Benchmark::timed("deck-holds", 150.0, deck_holds),
    Benchmark::timed("deck-falls", 75.0, deck_falls),
    Benchmark::timed("ray-3d", 9.0, ray),
    Benchmark { name: "memory-3d", target: 12.0, unit: Unit::Bytes, sides: memory },
    Benchmark::timed("fracture", 50.0, fracture),
];

const LEFT_BY_BALLS: u64 = 31_515_049;
pub const LEFT_BY_CUTS: u64 = 31_515_009;
const RADIUS: i32 = 8;
const GRAY: VoxColor = VoxColor(0x8080_8080);

type Boxes = [([i32; 3], [i32; 3])];
type PeerGrid = roxlap_scene::Grid;

const BLOCK: &Boxes = &[([0; 3], [512, 128, 512])];
const DECK: &Boxes =
    &[([16, 184, 16], [496, 192, 496]), ([16, 0, 16], [24, 184, 24]), ([488, 0, 488], [496, 184, 496])];
const HARMLESS_CUTS: [[i32; 3]; 2] = [[20, 150, 20], [256, 191, 256]];
const LAST_CUT: [i32; 3] = [492, 150, 492];
const DECK_CELLS: u64 = 1_845_414;

/// roxlap's z points down.
fn voxel([x, y, z]: [i32; 3]) -> IVec3 {
    IVec3::new(x, z, 255 - y)
}

fn fill(grid: &mut PeerGrid, boxes: &Boxes) {
    for &(min, max) in boxes {
        grid.set_rect(voxel(min), voxel(max.map(|part| part - 1)), Some(GRAY));
    }
}

fn peer_with(boxes: &Boxes) -> PeerGrid {
    let mut grid = PeerGrid::new(GridTransform::identity());
    fill(&mut grid, boxes);
    grid
}

fn peer_carve(grid: &mut PeerGrid, cell: [i32; 3]) {
    grid.set_sphere(voxel(cell), RADIUS as u32, None);
}

fn peer_cut(grid: &mut PeerGrid, cell: [i32; 3], budget: usize) -> Vec<Island> {
    peer_carve(grid, cell);
    detect_islands(grid, voxel(cell) - RADIUS, voxel(cell) + RADIUS, budget)
}

/// Counting the peer's voxels takes seconds, so the peer is checked on one in 343.
fn expect_carved(grid: &PeerGrid, ours: &Terrain3) -> Result<()> {
    let samples = Region::of_size([73, 19, 73]).cells().map(|cell| cell.map(|part| 7 * part));
    let differing = samples.filter(|&cell| grid.voxel_solid(voxel(cell)) == ours.cell(cell).is_air());
    expect("samples where the peer differs", differing.count(), 0)
}

/// Times the peer on Block and its Balls, per ball.
fn peer_digging(islands: Islands) -> Result<impl FnMut() -> Result<f64>> {
    let quarry = input::block();
    let carved = quarry.dig(Islands::Stay)?.0.terrain;
    Ok(move || {
        let mut grid = peer_with(BLOCK);
        let mut loose = Vec::new();
        let ((), micros) = time(|| {
            for &cell in &quarry.cuts {
                match islands {
                    Islands::Stay => peer_carve(&mut grid, cell),
                    Islands::Vanish => loose.extend(peer_cut(&mut grid, cell, DEFAULT_ISLAND_BUDGET)),
                }
            }
            Ok(())
        })?;
        expect("whether the peer found islands", !loose.is_empty(), islands == Islands::Vanish)?;
        expect_carved(&grid, &carved).map(|()| micros / 1000.0)
    })
}

fn carve() -> Result<[Side; 2]> {
    let quarry = input::block();
    sides(move || Ok(quarry.time_digging(Islands::Stay, LEFT_BY_BALLS)? / 1000.0), peer_digging(Islands::Stay)?)
}

fn cut() -> Result<[Side; 2]> {
    let quarry = input::block();
    sides(move || Ok(quarry.time_digging(Islands::Vanish, LEFT_BY_CUTS)? / 1000.0), peer_digging(Islands::Vanish)?)
}

/// Makes `earlier` cuts in a new Deck, then times `cuts`, which set loose pieces of these sizes.
fn deck(earlier: &'static [[i32; 3]], cuts: &'static [[i32; 3]], loose: &'static [u64]) -> Result<[Side; 2]> {
    let cut_all = |world: &mut Watched<3>, cuts: &[[i32; 3]]| {
        for &cell in cuts {
            world.carve(cell, RADIUS)?;
            world.terrain.tick();
            world.read_changes();
        }
        Ok(())
    };
    let ours = move || {
        let mut world = Watched::with_stone([512, 256, 512], DECK)?;
        cut_all(&mut world, earlier)?;
        let ((), micros) = time(|| cut_all(&mut world, cuts))?;
        let sizes: Vec<_> = world.terrain.all_debris().map(|piece| piece.grid().cell_count()).collect();
        expect("a balanced ledger", world.terrain.ledger().is_balanced(), true)?;
        expect("loose pieces", &sizes[..], loose).map(|()| micros)
    };
    let peer = move || {
        let mut grid = peer_with(DECK);
        for &cell in earlier.iter() {
            peer_carve(&mut grid, cell);
        }
        let (islands, micros) =
            time(|| Ok(Vec::from_iter(cuts.iter().flat_map(|&cell| peer_cut(&mut grid, cell, usize::MAX)))))?;
        let sizes: Vec<_> = islands.iter().map(|island| island.voxels.len() as u64).collect();
        expect("the peer's loose pieces", &sizes[..], loose).map(|()| micros)
    };
    sides(ours, peer)
}

fn deck_holds() -> Result<[Side; 2]> {
    deck(&[], &HARMLESS_CUTS, &[])
}

fn deck_falls() -> Result<[Side; 2]> {
    deck(&HARMLESS_CUTS, &[LAST_CUT], &[DECK_CELLS])
}

fn ray() -> Result<[Side; 2]> {
    let quarry = input::block();
    let mut scene = Scene::new();
    let id = scene.add_grid(GridTransform::identity());
    let grid = scene.grid_mut(id).ok_or("the peer lost its grid")?;
    fill(grid, BLOCK);
    for &cell in &quarry.cuts {
        peer_carve(grid, cell);
    }

    let mut n = Numbers::new();
    let mut ray = || {
        let [x, z] = [(); 2].map(|()| f64::from(64 + n.below(384)) + 0.5);
        let [dx, dz] = [(); 2].map(|()| f64::from(n.below(64)) - 31.75);
        input::ray_toward([x, 192.0, z], [x + dx, 128.0, z + dz])
    };
    let rays: Vec<_> = (0..10_000).map(|_| ray()).collect();
    let mapped: Vec<_> =
        rays.iter().map(|&([x, y, z], [dx, dy, dz])| (DVec3::new(x, z, 256.0 - y), DVec3::new(dx, dz, -dy))).collect();
    input::race_rays(quarry.dig(Islands::Stay)?.0.terrain, rays, move || {
        mapped
            .iter()
            .map(|&(origin, direction)| scene.raycast(origin, direction, RAY_LENGTH).map(|hit| hit.t))
            .collect()
    })
}

fn memory() -> Result<[Side; 2]> {
    let (ours, theirs) = (input::block(), input::block());
    let carved = theirs.dig(Islands::Stay)?.0.terrain;
    sides(
        move || {
            let (dug, bytes) = heap::held_by(|| ours.dig(Islands::Stay));
            dug?.0.expect_cells(LEFT_BY_BALLS).map(|()| bytes)
        },
        move || {
            let (grid, bytes) = heap::held_by(|| {
                let mut grid = peer_with(BLOCK);
                for &cell in &theirs.cuts {
                    peer_carve(&mut grid, cell);
                }
                grid
            });
            expect_carved(&grid, &carved).map(|()| bytes)
        },
    )
}

/// A cube into chunks of edge 6 makes about this many, and more for its sides.
fn expect_fragments(edge: i32, sizes: &[u64]) -> Result<()> {
    expect("cells in fragments", sizes.iter().sum(), (edge as u64).pow(3))?;
    expect_near("fragments", sizes.len() as f64, (f64::from(edge) / 6.0).powi(3), 0.3)
}

/// The microseconds to lift a floating cube out of a terrain as fragments, ready to fly.
pub fn time_fracture(edge: i32) -> Result<f64> {
    let mut terrain = Watched::with_stone([256; 3], &[([32; 3], [32 + edge; 3])])?.terrain;
    let mut stone = terrain.materials().get(MaterialId::STONE)?.clone();
    stone.fracture = Fracture::Chunks(6);
    terrain.define_material(stone)?;
    terrain.configure(|settings| settings.max_pieces = u32::MAX)?;
    let (_, micros) = time(|| Ok(terrain.extract_unanchored()))?;
    let sizes: Vec<_> = terrain.all_debris().map(|piece| piece.grid().cell_count()).collect();
    expect_fragments(edge, &sizes).map(|()| micros)
}

fn fracture() -> Result<[Side; 2]> {
    let voxels = Region::of_size([64; 3]).cells().map(|cell| (IVec3::from(cell), GRAY)).collect();
    let cube = Island { voxels, bbox: (IVec3::ZERO, IVec3::splat(63)) };
    sides(
        || time_fracture(64),
        move || {
            let (fragments, micros) = time(|| Ok(cube.split(FracturePattern::Chunks { cell: 6 }, 1)))?;
            let sizes: Vec<_> = fragments.iter().map(|fragment| fragment.voxels.len() as u64).collect();
            expect_fragments(64, &sizes).map(|()| micros)
        },
    )
}
