//! What the tests of tumbling share. They are written for a side view, and a 3D terrain gives that a depth.

use landslip::prelude::*;
use landslip::{DebrisPiece, Grid};

/// The depth of a 3D yard.
pub const DEPTH: i32 = 48;
pub const MIDDLE: f64 = DEPTH as f64 / 2.0;

/// A point or a size of the side view, with `z` if there is a third axis.
pub fn with_z<const N: usize, T: Copy>([x, y]: [T; 2], z: T) -> [T; N] {
    std::array::from_fn(|axis| [x, y, z][axis])
}

pub fn point<const N: usize>(x: impl Into<f64>, y: impl Into<f64>) -> [f64; N] {
    with_z([x.into(), y.into()], MIDDLE)
}

pub fn vector<const N: usize>(x: impl Into<f64>, y: impl Into<f64>) -> [f64; N] {
    with_z([x.into(), y.into()], 0.0)
}

/// A box of the side view that is `depth` deep, in the middle of the yard.
pub fn block<const N: usize>(min: [i32; 2], max: [i32; 2], depth: i32) -> Shape<N> {
    let back = (DEPTH - depth) / 2;
    Shape::cuboid(with_z::<N, _>(min, back), with_z::<N, _>(max, back + depth))
}

/// The same through the whole depth.
pub fn across<const N: usize>(min: [i32; 2], max: [i32; 2]) -> Shape<N> {
    block(min, max, DEPTH)
}

/// An empty terrain with the default settings.
pub fn yard<const N: usize>(size: [i32; 2]) -> Terrain<N> {
    Terrain::bounded(with_z::<N, _>(size, DEPTH)).unwrap()
}

/// A terrain of stone up to a height for each x, in which nothing breaks.
pub fn unbreakable_ground<const N: usize>(size: [i32; 2], height: impl Fn(f64) -> f64) -> Terrain<N> {
    let mut terrain = yard(size);
    terrain.configure(|settings| settings.breaking = false).unwrap();
    let is_ground = |cell: [i32; N]| f64::from(cell[1]) + 0.5 < height(f64::from(cell[0]) + 0.5);
    let cells =
        Grid::from_fn(terrain.region(), |cell| if is_ground(cell) { MaterialId::STONE } else { MaterialId::AIR });
    terrain.write_cells(cells.unwrap()).unwrap();
    terrain.mark_start();
    terrain
}

pub fn prop<const N: usize>(terrain: &mut Terrain<N>, shape: Shape<N>, material: MaterialId) -> DebrisId {
    terrain.spawn_prop(shape, material, [0.0; N]).unwrap()[0]
}

pub fn piece<const N: usize>(terrain: &Terrain<N>, id: DebrisId) -> DebrisPiece<'_, N> {
    terrain.debris(id).expect("the piece is still there")
}

pub fn center<const N: usize>(terrain: &Terrain<N>, id: DebrisId) -> [f64; N] {
    piece(terrain, id).pose().position
}

pub fn run<const N: usize>(terrain: &mut Terrain<N>, ticks: u32) {
    for _ in 0..ticks {
        terrain.tick();
    }
}

/// Ticks until all is quiet, and returns the events on the way.
#[track_caller]
pub fn run_until_quiet<const N: usize>(terrain: &mut Terrain<N>, most_ticks: u32) -> Vec<TerrainEvent<N>> {
    let mut events = Vec::new();
    for _ in 0..most_ticks {
        terrain.tick();
        events.extend_from_slice(terrain.events());
        if terrain.is_quiet() {
            assert!(terrain.ledger().is_balanced());
            return events;
        }
    }
    let awake: Vec<_> = terrain.all_debris().filter(|piece| !piece.is_asleep()).take(4).collect();
    panic!("{N}D is not quiet after {most_ticks} ticks, with {} particles and {awake:?}", terrain.particles().len());
}

/// Where the center of each of a piece's cells is in the world.
pub fn cell_centers<const N: usize>(piece: &DebrisPiece<N>) -> Vec<glam::DVec3> {
    let wide =
        |point: [f64; N]| glam::DVec3::from_array(std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0.0)));
    let pose = piece.latest_pose();
    let (turn, pivot) = (glam::DQuat::from_array(pose.quaternion()), wide(piece.pivot_in_cells()));
    let centers = piece.grid().iter().map(|(cell, _)| wide(cell.map(|part| f64::from(part) + 0.5)));
    centers.map(|center| turn * (center - pivot) + wide(pose.position)).collect()
}

/// The kinetic and the potential energy of all the pieces, summed cell by cell. Each has to be of one material.
pub fn energy<const N: usize>(terrain: &Terrain<N>) -> f64 {
    let of_piece = |piece: DebrisPiece<N>| {
        let centers = cell_centers(&piece);
        let middle = centers.iter().sum::<glam::DVec3>() / centers.len() as f64;
        let spin = glam::DVec3::from_array(piece.spin());
        // A cell has an inertia of a sixth about its own center.
        let turning: f64 =
            centers.iter().map(|&at| spin.cross(at - middle).length_squared() + spin.length_squared() / 6.0).sum();
        let speed_squared: f64 = piece.velocity().iter().map(|part| part * part).sum();
        piece.mass()
            * (0.5 * speed_squared + 0.5 * turning / centers.len() as f64 + terrain.settings().gravity * middle.y)
    };
    terrain.all_debris().map(of_piece).sum()
}
