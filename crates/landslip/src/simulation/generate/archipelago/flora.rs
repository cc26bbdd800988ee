//! Trees and cacti. Each has a plot to itself and touches only the ground under it, so it falls when cut.

use super::Biome;
use super::land::{Feature, Land};
use super::strata::SAND_DEPTH;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::Region;
use crate::data::material::MaterialId;
use crate::simulation::generate::{Draft, Site};
use crate::simulation::growth::Tree;

/// The side of a plot, in blocks.
const PLOT: i32 = 11;
/// How far a plant reaches sideways from its root, in blocks.
const REACH: i32 = 3;
/// How far a plant reaches up from its root, in blocks.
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
    plots.min[X] -= 1;
    (plots.min[Y], plots.max[Y]) = (0, 1);
    for plot in plots.iter() {
        let mut random = land.random(Feature::Flora).at(plot);
        let mut root: IVector<N> =
            Vector::from_fn(|axis| plot[axis] * side + (REACH + random.below(PLOT - 2 * REACH - 1)) * land.scale);
        root[X] += land.random(Feature::Flora).at(Vector([plot[N - 1] * (N as i32 - 2)])).below(side);
        let column = land.column(root);
        root[Y] = column.top;

        let luck = random.below(100);
        let size = random.below(3);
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
        let mut around = Region::new(root, root + Vector::splat(scale)).grown(REACH * scale);
        (around.min[Y], around.max[Y]) = (root[Y] - (SAND_DEPTH + 2) * scale, root[Y] + TALLEST * scale);
        let part = around.intersection(&site.region());
        if part.is_empty() || !self.clears_the_ground(root, around, land) {
            return;
        }
        for cell in part.iter() {
            let material = match self {
                Self::Tree(tree) if cell[Y] >= root[Y] - 2 * scale => tree.at(cell - root, scale),
                Self::Tree(_) => None,
                Self::Cactus { height } => cactus((cell - root).map(|part| part.div_euclid(scale)), height),
            };
            if let Some(material) = material {
                draft.set(cell.into(), material);
            }
        }
    }

    /// Whether the ground nearby is level enough to stay below the plant's branches and above its root.
    fn clears_the_ground<const N: usize>(self, root: IVector<N>, around: Region<N>, land: &Land) -> bool {
        let mut columns = around.grown(1);
        columns.max[Y] = columns.min[Y] + 1;
        let rise = if let Self::Tree(_) = self { 3 } else { 2 };
        let stem = Region::of_cell(root).grown(land.scale);
        columns.iter().all(|cell| {
            let above = land.column(cell).top - root[Y];
            above < rise * land.scale && (above >= -land.scale || !stem.contains(cell.with(Y, root[Y])))
        })
    }
}

/// A cactus: a stem that goes down through the sand, and two arms. `block` is counted from the root.
fn cactus<const N: usize>(block: IVector<N>, height: i32) -> Option<MaterialId> {
    let is_part = match (block[X], block[Y]) {
        (0, y) => y < height,
        (1, 2) | (2, 2..4) | (-1, 3) | (-2, 3..5) => true,
        _ => false,
    };
    (is_part && (N == 2 || block[N - 1] == 0)).then_some(MaterialId::CACTUS)
}
