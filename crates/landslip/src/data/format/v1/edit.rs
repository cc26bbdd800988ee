//! A queued edit, as a correction has it. It is in postcard, which names no field, so it can be read only by types that
//! have exactly the fields of format 1.

use serde::{Deserialize, Serialize};

use crate::base::vector::{IVector, Vector};

#[derive(Serialize, Deserialize)]
pub(super) enum EditV1<const N: usize> {
    Carve(BrushV1<N>),
    Deposit(BrushV1<N>, CellV1),
    Stamp(BrushV1<N>),
    Recolor(BrushV1<N>, TintV1),
    Fill(ShapeV1<N>, CellV1),
    WriteCells(GridV1<N>),
    Explode { center: Vector<N>, radius: f64, power: f64, scorch: f64, dust: f64, speed: f64 },
}

#[derive(Serialize, Deserialize)]
pub(super) struct CellV1 {
    pub material: u16,
    pub color: Option<[u8; 3]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct BrushV1<const N: usize> {
    shape: ShapeV1<N>,
    power: Option<f64>,
    only: FilterV1,
    list_cells: bool,
    cuts_debris: bool,
}

#[derive(Serialize, Deserialize)]
struct FilterV1 {
    phases: u8,
    with: Vec<u16>,
    without: Vec<u16>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum TintV1 {
    Color([u8; 3]),
    Material,
    Stamp,
}

#[derive(Serialize, Deserialize)]
pub(super) enum ShapeV1<const N: usize> {
    Ball { center: Vector<N>, radius: f64 },
    Cuboid { min: Vector<N>, max: Vector<N> },
    Capsule { from: Vector<N>, to: Vector<N>, radius: f64 },
    Polygon { points: Vec<[f64; 2]>, axis: AxisV1, extent: [f64; 2] },
    Stamp { stamp: StampV1<N>, at: Vector<N>, centered: bool },
}

#[derive(Serialize, Deserialize)]
pub(super) enum AxisV1 {
    X,
    Y,
    Z,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StampV1<const N: usize> {
    grid: GridV1<N>,
    axes: [[f64; 3]; 3],
    scale: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GridV1<const N: usize> {
    region: RegionV1<N>,
    runs: Vec<RunV1<N>>,
}

#[derive(Serialize, Deserialize)]
struct RegionV1<const N: usize> {
    min: IVector<N>,
    max: IVector<N>,
}

#[derive(Serialize, Deserialize)]
struct RunV1<const N: usize> {
    first: IVector<N>,
    length: u8,
    contents: CellV1,
}
