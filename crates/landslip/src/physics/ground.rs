//! Keeps colliders for the tiles that bodies are near.

use std::any::Any;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ColliderId, GroundCollider, GroundShape, PhysicsOrder, PhysicsSettings, Surface, contour, faces};
use crate::grid::{ChunkPos, Grid, Region, Space, lowest_first, sides};
use crate::material::{MaterialFilter, MaterialId};
use crate::math;
use crate::settings::Side;
use crate::terrain::{ChangeCursor, Terrain};

/// A tile that no body is near is kept for this many updates.
const LINGER: u64 = 120;
/// In cells. The side walls are this much higher than the terrain, too, for what is thrown over it.
const WALL: i32 = 1024;

type Colliders<const N: usize> = Vec<(ColliderId, Arc<GroundCollider<N>>)>;

/// Corners in cells, and segments or triangles of them.
pub(super) type Shell<const N: usize> = (Vec<[f32; N]>, Vec<[u32; N]>);

#[derive(Clone, Debug, Default)]
pub(super) struct Tiles<const N: usize> {
    cursor: ChangeCursor<N>,
    /// By their first cells.
    tiles: FxHashMap<[i32; N], Tile<N>>,
    walls: Colliders<N>,
    recipe: Option<Recipe<N>>,
    updates: u64,
    next_id: u64,
}

#[derive(Clone, Debug, Default)]
struct Tile<const N: usize> {
    colliders: Colliders<N>,
    is_current: bool,
    wanted_at: u64,
}

/// All but the cells that a tile's colliders depend on.
#[derive(Clone, Debug, PartialEq)]
struct Recipe<const N: usize> {
    kinds: Vec<Kind>,
    space: Space<N>,
    smooth_steps: bool,
}

/// The materials that have one surface.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Kind {
    surface: Surface,
    pub own: MaterialFilter,
    /// Those on the same layers. A body may pass through the others, so they hide no face.
    pub covers: MaterialFilter,
}

impl<const N: usize> Tiles<N> {
    /// A collider is built whole, so smaller tiles make an edit cheaper.
    const EDGE: i32 = ChunkPos::<N>::EDGE / 2;
    /// How many cells around a tile its colliders depend on.
    const MARGIN: i32 = if N == 2 { contour::MARGIN } else { 1 };

    pub fn colliders(&self) -> impl Iterator<Item = (ColliderId, &GroundCollider<N>)> {
        self.tiles.values().flat_map(|tile| &tile.colliders).chain(&self.walls).map(|(id, it)| (*id, &**it))
    }

    /// Makes the colliders in each of `needs` current, and some near them. Returns the cells of those that changed.
    pub fn update(
        &mut self,
        terrain: &Terrain<N>,
        settings: &PhysicsSettings,
        needs: impl Iterator<Item = Region<N>>,
        orders: &mut Vec<PhysicsOrder<N>>,
    ) -> Vec<Region<N>> {
        let recipe = Recipe::of(terrain, settings);
        self.outdate(terrain, &recipe);
        let mut changed = Vec::new();
        changed.extend(
            replace(&mut self.walls, walls(terrain, settings), &mut self.next_id, orders).then_some(Region::ALL),
        );

        let mut budget = settings.budget as usize;
        for (is_optional, first) in self.due(terrain.grid(), needs) {
            let Some(tile) = self.tiles.get_mut(&first).filter(|tile| !tile.is_current) else { continue };
            if is_optional && budget == 0 {
                break;
            }
            tile.is_current = true;
            let cells = Self::cells(first);
            if replace(&mut tile.colliders, recipe.build(terrain.grid(), &cells), &mut self.next_id, orders) {
                budget = budget.saturating_sub(1);
                changed.push(cells);
            }
        }
        let unwanted = self.tiles.extract_if(|_, tile| tile.wanted_at + LINGER < self.updates);
        let mut unwanted: Vec<_> = unwanted.flat_map(|(_, tile)| tile.colliders).map(|(id, _)| id).collect();
        unwanted.sort_unstable();
        orders.extend(unwanted.into_iter().map(PhysicsOrder::RemoveGround));
        self.recipe = Some(recipe);
        changed
    }

    fn cells(first: [i32; N]) -> Region<N> {
        Region::of_size([Self::EDGE; N]).shifted(first)
    }

    fn firsts(region: &Region<N>) -> impl Iterator<Item = [i32; N]> + use<N> {
        let tiles = if region.is_empty() { Region::EMPTY } else { region.in_boxes_of(Self::EDGE) };
        tiles.cells().map(|tile| math::each(|axis| tile[axis] * Self::EDGE))
    }

    fn outdate(&mut self, terrain: &Terrain<N>, recipe: &Recipe<N>) {
        if self.recipe.as_ref() != Some(recipe) {
            self.tiles.values_mut().for_each(|tile| tile.is_current = false);
        }
        for change in self.cursor.changes(terrain) {
            for first in Self::firsts(&change.region.grown(Self::MARGIN)) {
                self.tiles.entry(first).and_modify(|tile| tile.is_current = false);
            }
        }
    }

    /// The tiles that are wanted and not current, each with whether it can wait. Those that cannot come first.
    fn due(&mut self, grid: &Grid<N>, needs: impl Iterator<Item = Region<N>>) -> Vec<(bool, [i32; N])> {
        self.updates += 1;
        let mut due = Vec::new();
        for need in needs {
            let near = need.grown(Self::EDGE / 2);
            for (chunk, _) in grid.chunks_in(&near) {
                for first in Self::firsts(&near.intersection(&chunk.cells())) {
                    let tile = self.tiles.entry(first).or_default();
                    tile.wanted_at = self.updates;
                    due.extend((!tile.is_current).then(|| (!need.meets(&Self::cells(first)), first)));
                }
            }
        }
        // One whose chunk has been emptied is near no body, but its colliders have to go.
        let is_emptied = |first: [i32; N]| grid.chunk(ChunkPos::of_cell(first)).is_none();
        let stale = self.tiles.iter().filter(|(first, tile)| !tile.is_current && is_emptied(**first));
        due.extend(stale.map(|(&first, _)| (false, first)));
        due.sort_unstable_by_key(|&(is_optional, first)| (is_optional, lowest_first(first)));
        due
    }
}

/// Orders what turns `old` into `new`, and says whether that is anything. A body sleeps only on one that stays.
fn replace<const N: usize>(
    old: &mut Colliders<N>,
    mut new: Vec<GroundCollider<N>>,
    next_id: &mut u64,
    orders: &mut Vec<PhysicsOrder<N>>,
) -> bool {
    let before = orders.len();
    let gone = old.extract_if(.., |(_, collider)| !new.contains(collider));
    orders.extend(gone.map(|(id, _)| PhysicsOrder::RemoveGround(id)));
    new.retain(|collider| old.iter().all(|(_, kept)| **kept != *collider));
    for collider in new.into_iter().map(Arc::new) {
        orders.push(PhysicsOrder::AddGround(ColliderId(*next_id), collider.clone()));
        old.push((ColliderId(*next_id), collider));
        *next_id += 1;
    }
    orders.len() > before
}

fn walls<const N: usize>(terrain: &Terrain<N>, settings: &PhysicsSettings) -> Vec<GroundCollider<N>> {
    let Ok(bedrock) = terrain.materials().get(MaterialId::BEDROCK) else { return Vec::new() };
    let is_closed = |axis, step| !terrain.settings().open_sides.contains(&Side::toward(axis, step));
    let closed = sides::<N>().filter(|&(axis, step)| (axis, step) != (1, 1) && is_closed(axis, step));
    let walls = closed.filter(|_| settings.walls && terrain.generator().is_none()).map(|(axis, step)| {
        let (room, mut wall) = (terrain.region(), terrain.region());
        wall.max[1] += WALL;
        (wall.min[axis], wall.max[axis]) = if step < 0 {
            (room.min[axis] - Tiles::<N>::EDGE, room.min[axis])
        } else {
            (room.max[axis], room.max[axis] + Tiles::<N>::EDGE)
        };
        let bounds = terrain.cells_to_world(wall);
        GroundCollider {
            origin: bounds.center(),
            shape: GroundShape::Cuboid(math::sub(bounds.max, bounds.min).map(|side| side as f32)),
            surface: settings.surface(MaterialId::BEDROCK, bedrock, settings.ground_layers),
        }
    });
    walls.collect()
}

impl<const N: usize> Recipe<N> {
    fn of(terrain: &Terrain<N>, settings: &PhysicsSettings) -> Self {
        let surfaces: Vec<_> = settings.ground(terrain.materials()).collect();
        let mut kinds: Vec<Kind> = Vec::new();
        for &(_, surface) in &surfaces {
            if kinds.iter().all(|kind| kind.surface != surface) {
                let own = surfaces.iter().filter(|(_, other)| *other == surface).map(|&(id, _)| id);
                let covers = surfaces.iter().filter(|(_, other)| other.layers == surface.layers).map(|&(id, _)| id);
                kinds.push(Kind { surface, own: MaterialFilter::only(own), covers: MaterialFilter::only(covers) });
            }
        }
        Self { kinds, space: *terrain.space(), smooth_steps: settings.smooth_steps }
    }

    fn build(&self, grid: &Grid<N>, tile: &Region<N>) -> Vec<GroundCollider<N>> {
        let present = self.kinds.iter().filter(|kind| crate::grid::Probe::new(grid, &kind.own).has_any(tile));
        let colliders = present.filter_map(|kind| {
            let (mut vertices, indices) = self.shell(grid, tile, kind).filter(|(_, indices)| !indices.is_empty())?;
            vertices.as_flattened_mut().iter_mut().for_each(|part| *part *= self.space.cell_size as f32);
            let origin = self.space.world(tile.min.map(f64::from));
            Some(GroundCollider { origin, shape: GroundShape::Shell { vertices, indices }, surface: kind.surface })
        });
        colliders.collect()
    }

    fn shell(&self, grid: &Grid<N>, tile: &Region<N>, kind: &Kind) -> Option<Shell<N>> {
        let (grid, tile): (&dyn Any, &dyn Any) = (grid, tile);
        let shell: Box<dyn Any> = match N {
            2 => Box::new(contour::shell(grid.downcast_ref()?, tile.downcast_ref()?, kind, self.smooth_steps)),
            _ => Box::new(faces::shell(grid.downcast_ref()?, tile.downcast_ref()?, kind)),
        };
        shell.downcast().ok().map(|shell| *shell)
    }
}
