//! Trees and cacti. Each has a plot to itself and touches only the ground under it, so it falls when cut.

use super::Biome;
use super::land::{Land, Purpose};
use super::strata::SAND_DEPTH;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::Region;
use crate::data::material::MaterialId;
use crate::simulation::generate::{Draft, Site};
use crate::simulation::growth::Tree;

/// In blocks: the side of a plot, and how far a plant reaches from its root.
const PLOT: i32 = 11;
const REACH: i32 = 3;
const TALLEST: i32 = 14;

#[derive(Clone, Copy)]
enum Species {
    Tree(Tree),
    Cactus { height: i32 },
}

pub(super) fn plant<const N: usize>(land: &Land, site: &Site<N>, draft: &mut Draft<N>) {
    let side = PLOT * land.scale;
    let mut plots = site.region().in_boxes_of(side);
    // Each row of plots is shifted along x, so that a forest is no orchard.
    (plots.min[X], plots.min[Y], plots.max[Y]) = (plots.min[X] - 1, 0, 1);
    for plot in plots.iter() {
        let mut random = land.random(Purpose::Flora).at(plot);
        let mut root: IVector<N> =
            Vector::from_fn(|axis| plot[axis] * side + (REACH + random.below(PLOT - 2 * REACH - 1)) * land.scale);
        root[0] += land.random(Purpose::Flora).at(Vector([plot[N - 1] * (N as i32 - 2)])).below(side);
        let column = land.column(root);
        root[Y] = column.top;

        let (luck, size) = (random.below(100), random.below(3));
        let tree = Tree { trunk: 6 + size, crown: 2.6 + 0.4 * f64::from(size), pointed: random.below(3) == 0 };
        let species = match column.biome {
            Biome::FOREST if land.is_green(column) && luck < 90 => Species::Tree(tree),
            Biome::GRASSLAND if land.is_green(column) && luck < 18 => Species::Tree(Tree { pointed: false, ..tree }),
            Biome::DESERT if column.top >= 2 * land.scale && luck < 55 => Species::Cactus { height: 5 + size },
            _ => continue,
        };
        species.draw(root, land, site, draft);
    }
}

impl Species {
    fn draw<const N: usize>(self, root: IVector<N>, land: &Land, site: &Site<N>, draft: &mut Draft<N>) {
        let scale = land.scale;
        let mut around = Region::new(root, root.map(|part| part + scale)).grown(REACH * scale);
        (around.min[Y], around.max[Y]) = (root[Y] - (SAND_DEPTH + 2) * scale, root[Y] + TALLEST * scale);
        let part = around.intersection(&site.region());
        if part.is_empty() || !self.clears_the_ground(root, around, land) {
            return;
        }
        for cell in part.iter() {
            let material = match self {
                Self::Tree(tree) if cell[Y] >= root[Y] - 2 * scale => tree.at(Vector(cell.0) - root, scale),
                Self::Tree(_) => None,
                Self::Cactus { height } => cactus((Vector(cell.0) - root).map(|part| part.div_euclid(scale)), height),
            };
            material.into_iter().for_each(|material| draft.set(cell.0, material));
        }
    }

    /// Whether the ground nearby is level enough to stay below its branches and above its root.
    fn clears_the_ground<const N: usize>(self, root: IVector<N>, around: Region<N>, land: &Land) -> bool {
        let mut columns = around.grown(1);
        columns.max[Y] = columns.min[Y] + 1;
        let (rise, stem) = (if let Self::Tree(_) = self { 3 } else { 2 }, Region::of_cell(root).grown(land.scale));
        columns.iter().all(|mut cell| {
            let above = land.column(Vector(cell.0)).top - root[Y];
            cell[Y] = root[Y];
            above < rise * land.scale && (above >= -land.scale || !stem.contains(cell))
        })
    }
}

/// A stem that goes down through the sand, and two arms. `block` is from its root.
fn cactus<const N: usize>(block: IVector<N>, height: i32) -> Option<MaterialId> {
    let is_part = match (block[0], block[1]) {
        (0, y) => y < height,
        (1, 2) | (2, 2..4) | (-1, 3) | (-2, 3..5) => true,
        _ => false,
    };
    (is_part && (N == 2 || block[N - 1] == 0)).then_some(MaterialId::CACTUS)
}
