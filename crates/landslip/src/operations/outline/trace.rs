//! Follows the edges of cells, with the cells on the left. Cells that meet only at a corner stay apart.

use rustc_hash::FxHashMap;

use super::bitmap::Bitmap;
use crate::base::vector::{IVector, Vector, X, Y};

/// A step along each heading, from east on counter-clockwise.
const STEPS: [IVector<2>; 4] = [Vector([1, 0]), Vector([0, 1]), Vector([-1, 0]), Vector([0, -1])];
/// For each heading, the cell ahead of a corner on the left.
const LEFT: [IVector<2>; 4] = [Vector([0, 0]), Vector([-1, 0]), Vector([-1, -1]), Vector([0, -1])];

pub(super) struct Ring {
    pub corners: Vec<IVector<2>>,
    /// The numbers of the corners that are on the region's border, or where two cells only touch.
    pub pinned: Vec<usize>,
    pub is_hole: bool,
}

/// Every ring, in the order of their lowest undersides.
pub(super) fn rings(cells: &Bitmap) -> Vec<Ring> {
    let mut followed = Bitmap::blank(cells.size);
    let mut rings = Vec::new();
    for start in cells.undersides() {
        if !followed.has(start) {
            rings.push(follow(cells, start, &mut followed));
        }
    }
    rings
}

fn follow(cells: &Bitmap, start: IVector<2>, followed: &mut Bitmap) -> Ring {
    let mut corners = Vec::with_capacity(64);
    let mut pinned = Vec::new();
    let mut point = start;
    let mut heading = 0;
    let mut left_turns = 0;
    loop {
        if heading == 0 {
            followed.set(point);
        }
        point += STEPS[heading];
        let left = cells.has(point + LEFT[heading]);
        let right = cells.has(point + LEFT[(heading + 3) % 4]);
        if !left || right {
            if (right && !left) || (0..2).any(|axis| point[axis] == 0 || point[axis] == cells.size[axis]) {
                pinned.push(corners.len());
            }
            corners.push(point);
            if left {
                heading = (heading + 3) % 4;
                left_turns -= 1;
            } else {
                heading = (heading + 1) % 4;
                left_turns += 1;
            }
        }
        if point == start && heading == 0 {
            return Ring { corners, pinned, is_hole: left_turns < 0 };
        }
    }
}

/// For each ring, the number of the outer ring of its group of cells.
pub(super) fn owners(cells: &Bitmap, rings: &[Ring]) -> Vec<usize> {
    let outer = rings.iter().filter(|ring| !ring.is_hole).count();
    if outer == 1 || outer == rings.len() {
        return (0..rings.len()).map(|ring| if outer == 1 { 0 } else { ring }).collect();
    }
    let mut undersides = FxHashMap::default();
    for (number, ring) in rings.iter().enumerate() {
        for (from, to) in ring.corners.iter().zip(ring.corners.iter().cycle().skip(1)) {
            undersides.extend((from[X]..to[X]).map(|x| (from.with(X, x), number)));
        }
    }
    // Straight down from the bottom of a hole is a lower ring of the same cells.
    let below = |ring: &Ring| {
        let lowest = ring.corners.iter().copied().min_by_key(|corner| (corner[Y], corner[X]))?;
        let column = (0..lowest[Y]).rev().map(|y| lowest.with(Y, y));
        undersides.get(&column.take_while(|&cell| cells.has(cell)).last()?).copied()
    };
    let mut owners: Vec<usize> = (0..rings.len()).collect();
    let mut holes: Vec<usize> = (0..rings.len()).filter(|&ring| rings[ring].is_hole).collect();
    holes.sort_by_cached_key(|&hole| rings[hole].corners.iter().map(|corner| corner[Y]).min());
    for hole in holes {
        owners[hole] = owners[below(&rings[hole]).unwrap_or(0)];
    }
    owners
}
