//! The boxes of the characters that a game has shown, which stop the tumbling pieces that they cannot give way to.
//!
//! A character moves itself out of the way of a heavy piece, so the solver leaves that pair alone for as long as there
//! is room behind the box.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Context, Lying};
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::vector::{Vector, Y};
use crate::data::grid::{Grid, Probe, Region, sides};
use crate::data::id::{CharacterId, DebrisId};
use crate::data::material::{MaterialFilter, MaterialId};
use crate::operations::query;
use crate::simulation::piece::Piece;
use crate::simulation::tumble::{Body, Role, World};

/// A box that is not shown again is forgotten after this many ticks, so that a save keeps no ghost of a character.
const TICKS_SHOWN: u64 = 20;
/// A box of more cells than this stops nothing.
const MOST_CELLS: u64 = 1 << 18;
/// The solver knows a box by its character's number with this bit set, which no piece's id has.
const BOX_BIT: u64 = 1 << 63;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Bystanders<const N: usize>(BTreeMap<CharacterId, Bystander<N>>);

#[derive(Clone, Serialize, Deserialize)]
struct Bystander<const N: usize> {
    cells: Region<N>,
    shown_at: u64,
    /// The box as the solver meets it. It is a cache.
    #[serde(skip)]
    block: OnceLock<Option<Piece<N>>>,
}

impl<const N: usize> Bystanders<N> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_possible(&self) -> bool {
        self.0.iter().all(|(&id, it)| check(id, &it.cells).is_ok())
    }

    /// Whether a box is shown as it is, and is not about to be forgotten.
    pub fn is_current(&self, id: CharacterId, cells: &Region<N>, tick: u64) -> bool {
        self.0.get(&id).is_some_and(|it| it.cells == *cells && tick.saturating_sub(it.shown_at) < TICKS_SHOWN / 2)
    }
}

impl<const N: usize> Bystander<N> {
    fn body(&self, id: CharacterId, world: &World<N>) -> Option<Body<N>> {
        let block = self.block.get_or_init(|| {
            // A turned floor reaches a little into the lowest cells.
            let mut cells = self.cells;
            cells.min[Y] += i32::from(cells.size()[Y] > 1);
            let grid = Grid::from_fn(cells, |_| MaterialId::STONE).ok()?;
            let mut block = Piece { id: body_id(id), ..Piece::new(grid) };
            block.make_rigid();
            Some(block)
        });
        Body::of(block.as_ref()?, world)
    }
}

impl<const N: usize> Piece<N> {
    /// Whether a character's box bore on the piece in the last tick.
    pub fn touches_a_character(&self) -> bool {
        let manifolds = self.movement.as_tumbling().map_or(&[][..], |tumbling| &tumbling.manifolds);
        let with_boxes = manifolds.iter().rev().take_while(|manifold| manifold.other.is_some_and(is_box));
        with_boxes.flat_map(|manifold| &manifold.points).any(|point| point.normal_impulse > 0.0)
    }
}

impl<const N: usize> Context<'_, N> {
    pub fn show_character(&mut self, id: CharacterId, cells: Option<Region<N>>) -> Result<()> {
        let old = match cells {
            Some(cells) => {
                check(id, &cells)?;
                self.debris.bystanders.0.insert(id, Bystander { cells, shown_at: self.tick, block: OnceLock::new() })
            }
            None => self.debris.bystanders.0.remove(&id),
        };
        if let Some(old) = old.filter(|old| Some(old.cells) != cells) {
            self.release_those_on(body_id(id), &old.cells);
        }
        Ok(())
    }

    pub(super) fn forget_characters_not_shown(&mut self) {
        let stale = self.debris.bystanders.0.iter().filter(|(_, it)| self.tick.abs_diff(it.shown_at) >= TICKS_SHOWN);
        for (id, cells) in Vec::from_iter(stale.map(|(&id, it)| (id, it.cells))) {
            self.debris.bystanders.0.remove(&id);
            self.release_those_on(body_id(id), &cells);
        }
    }

    /// Lets go of the pieces that touched a box which is no longer there.
    fn release_those_on(&mut self, block: DebrisId, cells: &Region<N>) {
        let touches = |piece: &&Piece<N>| {
            let manifolds = piece.movement.as_tumbling().map_or(&[][..], |tumbling| &tumbling.manifolds);
            manifolds.iter().rev().map_while(|it| it.other.filter(|&id| is_box(id))).any(|id| id == block)
        };
        let asleep = self.debris.sleepers.near(&cells.grown(2));
        let near = asleep.iter().map(|sleeper| &sleeper.piece).chain(&self.debris.pieces);
        let ids = Vec::from_iter(near.filter(touches).map(|piece| piece.id));
        drop(asleep);
        for id in ids {
            if let Ok(index) = self.take_hold_of(id) {
                let tumbling = self.debris.pieces[index].make_tumbling();
                tumbling.manifolds.retain(|manifold| manifold.other != Some(block));
                tumbling.restart_rest();
            }
        }
    }

    /// Adds the boxes that stop any of the bodies. Returns each body that is stopped with its box, in order.
    pub(super) fn add_bystanders(&self, bodies: &mut Vec<Body<N>>, world: &World<N>) -> Vec<[DebrisId; 2]> {
        let (mut stops, count) = (Vec::new(), bodies.len());
        let shown = self.debris.bystanders.0.iter().filter(|_| self.flight.is_tangible);
        for (&id, it) in shown.filter(|(_, it)| it.cells.cell_count() <= MOST_CELLS) {
            let near = bodies[..count].iter().filter(|body| body.role == Role::Dynamic && body.reach.meets(&it.cells));
            let before = stops.len();
            stops.extend(near.filter(|body| self.is_stopped(body, &it.cells)).map(|body| [body.id, body_id(id)]));
            if stops.len() > before {
                bodies.extend(it.body(id, world));
            }
        }
        stops.sort_unstable();
        stops
    }

    /// Whether a box stops a body, because that is the smaller of the two or the box has its back to something.
    fn is_stopped(&self, body: &Body<N>, cells: &Region<N>) -> bool {
        let is_in = |region: &Region<N>| {
            !region.is_empty()
                && query::find_covered(&body.cells.grid, &body.frame, region, &MaterialFilter::SOLID, |_, _| true)
        };
        if is_in(&cells.grown(-1)) {
            return false;
        }
        let velocity = body.velocity_at(Vector(cells.min).as_f64().lerp(Vector(cells.max).as_f64(), 0.5));
        let is_small = body.cells.count < cells.cell_count();
        sides::<N>().any(|(axis, way)| {
            let approach = math::ceil((-f64::from(way) * velocity[axis]).max(0.0));
            is_in(&cells.beside(axis, way, approach + 2))
                && ((is_small && (axis, way) != (Y, -1))
                    || self.is_obstructed(&cells.beside(axis, -way, approach + 1), body.id))
        })
    }

    /// Whether a region has a wall, a blocker or a piece other than the one given.
    fn is_obstructed(&self, region: &Region<N>, but: DebrisId) -> bool {
        let is_there = |lying: Lying<N>| lying.piece.id != but && lying.covers_any(region, &MaterialFilter::SOLID);
        let is_awake_there = |piece: &Piece<N>| {
            is_there(Lying { piece, frame: &piece.movement.filled_frame(), region: &piece.region() })
        };
        [region.min, region.max.map(|end| end - 1)].into_iter().any(|corner| self.flight.is_in_wall(Vector(corner)))
            || Probe::new(&self.store.grid, &MaterialFilter::FIRM).has_any(region)
            || self.debris.sleepers.around(region).map(Lying::from).any(is_there)
            || self.debris.pieces.iter().any(is_awake_there)
    }
}

/// Whether a body of the solver's is a character's box.
#[inline]
pub(super) fn is_box(body: DebrisId) -> bool {
    body.to_bits() & BOX_BIT != 0
}

fn body_id(id: CharacterId) -> DebrisId {
    DebrisId::from_bits(id.0 | BOX_BIT)
}

fn check<const N: usize>(id: CharacterId, cells: &Region<N>) -> Result<()> {
    error::require(id.0 < BOX_BIT, "a character's number", id.0 as f64, "less than 2 to the 63rd")?;
    cells.validate()
}
