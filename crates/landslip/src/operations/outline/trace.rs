//! Follows the edges of cells, with the cells on the left. Cells that meet only at a corner stay apart.

use rustc_hash::FxHashMap;

use super::bitmap::Bitmap;
use crate::base::vector::Vector;

pub(super) type Point = [i32; 2];

/// For each heading, from east on counter-clockwise: a step, and the cell ahead on the left.
const STEPS: [Point; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
const LEFT: [Point; 4] = [[0, 0], [-1, 0], [-1, -1], [0, -1]];

pub(super) struct Ring {
    pub corners: Vec<Point>,
    /// The numbers of the corners that are on the region's border, or where two cells only touch.
    pub pinned: Vec<usize>,
    pub is_hole: bool,
}

/// Every ring, by its lowest underside.
pub(super) fn rings(cells: &Bitmap) -> Vec<Ring> {
    let (mut followed, mut rings) = (Bitmap::blank(cells.size), Vec::new());
    for start in cells.undersides() {
        if !followed.has(start) {
            rings.push(follow(cells, start, &mut followed));
        }
    }
    rings
}

fn follow(cells: &Bitmap, start: Point, followed: &mut Bitmap) -> Ring {
    let (mut corners, mut pinned) = (Vec::with_capacity(64), Vec::new());
    let (mut point, mut heading, mut left_turns) = (start, 0, 0);
    loop {
        if heading == 0 {
            followed.set(point);
        }
        point = (Vector(point) + Vector(STEPS[heading])).0;
        let (left, right) = (
            cells.has((Vector(point) + Vector(LEFT[heading])).0),
            cells.has((Vector(point) + Vector(LEFT[(heading + 3) % 4])).0),
        );
        if !left || right {
            if (right && !left) || (0..2).any(|axis| point[axis] == 0 || point[axis] == cells.size[axis]) {
                pinned.push(corners.len());
            }
            corners.push(point);
            (heading, left_turns) =
                if left { ((heading + 3) % 4, left_turns - 1) } else { ((heading + 1) % 4, left_turns + 1) };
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
            undersides.extend((from[0]..to[0]).map(|x| ([x, from[1]], number)));
        }
    }
    // Straight down from the bottom of a hole is a lower ring of the same cells.
    let below = |ring: &Ring| {
        let [x, y] = ring.corners.iter().copied().min_by_key(|&[x, y]| (y, x))?;
        undersides.get(&[x, (0..y).rev().take_while(|&y| cells.has([x, y])).last()?]).copied()
    };
    let mut owners: Vec<usize> = (0..rings.len()).collect();
    let mut holes: Vec<usize> = (0..rings.len()).filter(|&ring| rings[ring].is_hole).collect();
    holes.sort_by_cached_key(|&hole| rings[hole].corners.iter().map(|corner| corner[1]).min());
    holes.into_iter().for_each(|hole| owners[hole] = owners[below(&rings[hole]).unwrap_or(0)]);
    owners
}
