//! Keeps colliders for the tiles that bodies are near.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bearing::FirmGround;
use super::shapes::{Recipe, walls};
use super::{ColliderId, GroundCollider, PhysicsOrder, PhysicsSettings, contour};
use crate::base::threads;
use crate::base::vector::IVector;
use crate::data::grid::{ChunkPos, Grid, Region, lowest_first};
use crate::readers::changes::Change;
use crate::terrain::Terrain;

/// A tile that no body is near is kept for this many updates.
const LINGER: u64 = 120;
/// Up to this many tiles are built in less time than another thread takes to wake.
const FEW: usize = 4;

type Colliders<const N: usize> = Vec<(ColliderId, Arc<GroundCollider<N>>)>;

#[derive(Clone, Debug, Default)]
pub(super) struct GroundTiles<const N: usize> {
    ground: FirmGround<N>,
    /// The tiles, by their first cells.
    tiles: FxHashMap<IVector<N>, GroundTile<N>>,
    walls: Colliders<N>,
    recipe: Option<Recipe<N>>,
    updates: u64,
    next_id: u64,
}

#[derive(Clone, Debug, Default)]
struct GroundTile<const N: usize> {
    colliders: Colliders<N>,
    is_current: bool,
    wanted_at: u64,
}

impl<const N: usize> GroundTiles<N> {
    /// A collider is built whole, so smaller tiles make an edit cheaper.
    const EDGE: i32 = ChunkPos::<N>::EDGE / 2;
    /// How many cells around a tile its colliders depend on.
    const MARGIN: i32 = if N == 2 { contour::MARGIN } else { 1 };

    pub fn colliders(&self) -> impl Iterator<Item = (ColliderId, &GroundCollider<N>)> {
        self.tiles.values().flat_map(|tile| &tile.colliders).chain(&self.walls).map(|(id, collider)| (*id, &**collider))
    }

    /// Makes the colliders in each of `needs` current, and some near them. Returns the regions whose colliders changed.
    pub fn update(
        &mut self,
        terrain: &Terrain<N>,
        settings: &PhysicsSettings,
        needs: impl Iterator<Item = Region<N>>,
        orders: &mut Vec<PhysicsOrder<N>>,
    ) -> Vec<Region<N>> {
        let recipe = Recipe::of(terrain, settings);
        let needs: Vec<_> = needs.collect();
        self.updates += 1;
        self.outdate(terrain, &recipe, &needs);
        let mut changed = Vec::new();
        if replace(&mut self.walls, walls(terrain, settings), &mut self.next_id, orders) {
            changed.push(Region::ALL);
        }

        let mut budget = settings.budget as usize;
        let due = self.due(terrain.grid(), &needs);
        let build = |first| recipe.build(&self.ground.grid, &Self::cells(first));
        let needed = due.partition_point(|&(is_optional, _)| !is_optional);
        let shared = needed > FEW && threads::are_several();
        let mut built = threads::map(shared, due[..needed].iter(), |&(_, first)| build(first)).into_iter();
        for (is_optional, first) in due {
            let ready = built.next();
            let Some(tile) = self.tiles.get_mut(&first).filter(|tile| !tile.is_current) else { continue };
            if is_optional && budget == 0 {
                break;
            }
            let colliders = ready.unwrap_or_else(|| build(first));
            tile.is_current = true;
            if replace(&mut tile.colliders, colliders, &mut self.next_id, orders) {
                budget = budget.saturating_sub(1);
                changed.push(Self::cells(first));
            }
        }
        let unwanted = self.tiles.extract_if(|_, tile| tile.wanted_at + LINGER < self.updates);
        let mut unwanted: Vec<_> = unwanted.flat_map(|(_, tile)| tile.colliders).map(|(id, _)| id).collect();
        unwanted.sort_unstable();
        orders.extend(unwanted.into_iter().map(PhysicsOrder::RemoveGround));
        self.ground.forget_unwanted_since(self.updates.saturating_sub(LINGER));
        self.recipe = Some(recipe);
        changed
    }

    fn cells(first: IVector<N>) -> Region<N> {
        Region::of_size([Self::EDGE; N]).shifted(first)
    }

    fn firsts(region: &Region<N>) -> impl Iterator<Item = IVector<N>> + use<N> {
        let tiles = if region.is_empty() { Region::EMPTY } else { region.in_boxes_of(Self::EDGE) };
        tiles.iter().map(|tile| tile * Self::EDGE)
    }

    fn outdate(&mut self, terrain: &Terrain<N>, recipe: &Recipe<N>, needs: &[Region<N>]) {
        if self.recipe.as_ref() != Some(recipe) {
            for tile in self.tiles.values_mut() {
                tile.is_current = false;
            }
        }
        // The tiles near a need end less than one and a half beyond it.
        let read = needs.iter().map(|need| need.grown(Self::EDGE / 2 + Self::EDGE + Self::MARGIN));
        for (chunk, cells) in self.ground.update(terrain, &recipe.materials, read, self.updates) {
            let change = Change::of(chunk, cells);
            for first in Self::firsts(&change.region.grown(Self::MARGIN)) {
                let Some(tile) = self.tiles.get_mut(&first) else { continue };
                tile.is_current = tile.is_current && !change.meets(&Self::cells(first).grown(Self::MARGIN));
            }
        }
    }

    /// The tiles that are wanted and not current, each with whether it can wait. Tiles that cannot wait come first.
    fn due(&mut self, grid: &Grid<N>, needs: &[Region<N>]) -> Vec<(bool, IVector<N>)> {
        let mut due = Vec::new();
        for need in needs {
            let near = need.grown(Self::EDGE / 2);
            for (chunk, _) in grid.chunks_in(&near) {
                for first in Self::firsts(&near.intersection(&chunk.region())) {
                    let tile = self.tiles.entry(first).or_default();
                    tile.wanted_at = self.updates;
                    if !tile.is_current {
                        due.push((!need.meets(&Self::cells(first)), first));
                    }
                }
            }
        }
        // A tile whose chunk has been emptied is near no body, but its colliders have to go.
        let is_emptied = |first: IVector<N>| grid.chunk(ChunkPos::of_cell(first)).is_none();
        let stale = self.tiles.iter().filter(|(first, tile)| !tile.is_current && is_emptied(**first));
        due.extend(stale.map(|(&first, _)| (false, first)));
        due.sort_unstable_by_key(|&(is_optional, first)| (is_optional, lowest_first(first)));
        let mut seen = FxHashSet::default();
        due.retain(|&(_, first)| seen.insert(first));
        due
    }
}

/// Adds the orders that turn `old` into `new`, and says whether there were any. A collider that is in both is kept,
/// because a body sleeps only on a collider that stays.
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
