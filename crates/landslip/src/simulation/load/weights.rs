//! What presses on the terrain besides its own cells: sleeping pieces, and a game's weights.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::Site;
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::shared::{Shared, Version};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Region, Space};
use crate::data::id::WeightId;
use crate::data::material::{Materials, Phase};
use crate::operations::statics::{Press, Presses};
use crate::simulation::debris::Sleepers;
use crate::simulation::piece::Tumbling;

/// A weight rests on the first cell under it that is no further down than this.
const REACH: i32 = 8;

/// Something of a game's own that rests on the terrain, such as a wheel of a lorry. See
/// [`Terrain::set_weight`](crate::Terrain::set_weight).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Weight<const N: usize> {
    /// Where it is in the world.
    #[serde(with = "BigArray")]
    pub point: [f64; N],
    /// Its mass, in the unit of a piece's: density times area or volume in the world.
    pub mass: f64,
}

impl<const N: usize> Weight<N> {
    /// A mass at a point of the world.
    pub fn new<T: Into<f64>>(point: impl Into<[T; N]>, mass: impl Into<f64>) -> Self {
        Self { point: Vector::of(point).0, mass: mass.into() }
    }

    fn validate(&self) -> Result<()> {
        error::all_finite("a weight's point", &self.point)?;
        error::require((0.0..=1e30).contains(&self.mass), "a weight's mass", self.mass, "from 0 to 1e30")
    }

    fn press(&self, site: Site<N>) -> Option<Press<N>> {
        let (grid, space) = (&site.store.grid, &site.setup.space);
        let first = space.point("a weight's point", Vector(self.point)).ok()?.floor();
        let mut under = (0..=REACH).map(|down| first - IVector::vertical(down));
        let cell = under.find(|&cell| matches!(grid.phase_at(cell), Some(Phase::Solid | Phase::Powder)))?;
        Some(Press { cell, mass: self.mass / space.cell_measure() })
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Weights<const N: usize>(BTreeMap<WeightId, Weight<N>>);

impl<const N: usize> Weights<N> {
    pub fn is_possible(&self) -> bool {
        self.0.len() as u64 <= limits::WEIGHTS && self.0.values().all(|weight| weight.validate().is_ok())
    }

    pub fn get(&self, id: WeightId) -> Option<Weight<N>> {
        self.0.get(&id).copied()
    }

    pub fn set(&mut self, id: WeightId, weight: Option<Weight<N>>, space: &Space<N>) -> Result<()> {
        let Some(weight) = weight else {
            self.0.remove(&id);
            return Ok(());
        };
        weight.validate()?;
        space.point("a weight's point", Vector(weight.point))?;
        error::at_most("weights", self.0.len() as u64 + u64::from(!self.0.contains_key(&id)), limits::WEIGHTS)?;
        self.0.insert(id, weight);
        Ok(())
    }
}

/// Remembers what the sleeping pieces press on, for as long as none comes or goes.
#[derive(Clone, Default)]
pub(super) struct Scales<const N: usize> {
    version: Version<Sleepers<N>>,
    of_sleepers: Presses<N>,
}

impl<const N: usize> Scales<N> {
    pub fn presses(&mut self, weights: &Weights<N>, site: Site<N>) -> Presses<N> {
        let sleepers = &site.debris.sleepers;
        if !self.version.is_of(sleepers) {
            *self = Self {
                version: sleepers.version(),
                of_sleepers: in_order(of_sleepers(sleepers, &site.store.materials)),
            };
        }
        if weights.0.is_empty() {
            return self.of_sleepers.clone();
        }
        in_order(self.of_sleepers.iter().copied().chain(weights.0.values().filter_map(|it| it.press(site))).collect())
    }
}

fn in_order<const N: usize>(mut presses: Vec<Press<N>>) -> Presses<N> {
    presses.retain(Press::is_possible);
    presses.sort_by_key(Press::block);
    Shared::new(presses)
}

/// A sleeping piece keeps the impulses of its contacts, which say how the weight of its island is shared among them. A piece
/// that is wedged has far greater ones, which cancel, so they are scaled to that weight.
fn of_sleepers<const N: usize>(sleepers: &Sleepers<N>, materials: &Materials) -> Vec<Press<N>> {
    let mut totals = FxHashMap::<_, (f64, f64)>::default();
    let tumbling = || sleepers.entries().filter_map(|sleeper| Some((sleeper, sleeper.piece.movement.as_tumbling()?)));
    for (sleeper, tumbling) in tumbling().filter(|(_, tumbling)| tumbling.drive.is_none()) {
        let (weight, borne) = totals.entry(tumbling.island).or_default();
        *weight += sleeper.piece.cells.weight(materials) - tumbling.lift;
        *borne += bearings(tumbling).map(|(_, impulse)| impulse).sum::<f64>();
    }
    let mut presses = Vec::new();
    for (sleeper, tumbling) in tumbling() {
        let Some(&(weight, borne)) = totals.get(&tumbling.island) else { continue };
        for (cell, impulse) in bearings(tumbling) {
            presses.extend(cell.map(|cell| Press { cell, mass: weight.max(0.0) * impulse / borne }));
        }
        // What floats weighs as much as the liquid that is missing where it lies.
        if tumbling.lift > 0.0 {
            let Region { min, max } = sleeper.region;
            let middle = sleeper.frame.outer(sleeper.piece.cells.center).floor();
            let keel = (min[Y]..max[Y]).map(|y| middle.with(Y, y)).find(|&cell| sleeper.fills(cell));
            presses.extend(keel.map(|keel| Press { cell: keel - IVector::UP, mass: tumbling.lift }));
        }
    }
    presses
}

/// The contacts with the terrain that hold a piece up, each with its cell, which a wall has none of, and its impulse.
fn bearings<const N: usize>(tumbling: &Tumbling<N>) -> impl Iterator<Item = (Option<IVector<N>>, f64)> {
    let points = tumbling.manifolds.iter().take_while(|it| it.other.is_none()).flat_map(|it| &it.points);
    points.map(|it| (it.ground, it.normal[Y] * it.normal_impulse + it.friction_impulse[Y])).filter(|it| it.1 > 0.0)
}
