//! One cell in flight.

use serde::{Deserialize, Serialize};

use super::wind;
use crate::base::limits;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Accessor, Grid, Packed};
use crate::data::material::{MaterialId, Materials, Phase, Renumbering, Rubble};
use crate::simulation::flight::Flight;

/// All of a particle's state. It is hashed, saved and sent as it is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct ParticleState<const N: usize> {
    /// In cell space. The particle is in the cell that holds this point.
    pub position: Vector<N>,
    pub velocity: Vector<N>,
    /// The cell that it came from, which decides its texture and noise.
    pub home: IVector<N>,
    pub contents: Packed,
    /// Whether it is pent up for want of room, and does not fly.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_pent: bool,
    /// Its position before the last tick. It is only drawn.
    #[serde(skip)]
    pub before: Vector<N>,
}

impl<const N: usize> ParticleState<N> {
    /// A particle at the center of `cell`.
    pub fn new(cell: IVector<N>, velocity: Vector<N>, home: IVector<N>, contents: Packed) -> Self {
        let position = cell.center();
        Self { position, velocity, home, contents, is_pent: false, before: position }
    }

    pub fn pent(position: Vector<N>, home: IVector<N>, contents: Packed) -> Self {
        Self { position, velocity: Vector::ZERO, home, contents, is_pent: true, before: position }
    }

    /// The same, but a gas is pent, and so takes the first air. As dust it would leave no rubble.
    pub fn keeping_gas(self, materials: &Materials) -> Self {
        Self { is_pent: self.is_pent || materials.of(self.contents.byte).phase == Phase::Gas, ..self }
    }

    /// A particle that was read, with the id that its material has been given, which may be air. It is `None` if the
    /// particle could not have been.
    pub fn restore(mut self, materials: &Materials, ids: &Renumbering) -> Option<Self> {
        let material = ids.of(MaterialId::from_byte(self.contents.byte));
        materials.get(material).ok()?;
        self.contents.byte = material.byte()?;
        self.before = self.position;
        let is_possible = self.position.iter().all(|part| part.abs() <= 1.5 * f64::from(limits::COORDINATE))
            && self.velocity.iter().all(|part| part.is_finite());
        is_possible.then_some(self)
    }

    pub fn cell(&self) -> IVector<N> {
        self.position.floor()
    }

    /// Whether it is in, or lies on, a chunk that is not loaded.
    pub fn waits(&self, grid: &Grid<N>) -> bool {
        !(grid.has_loaded_cell(self.cell()) && grid.has_loaded_cell(self.cell() - IVector::UP))
    }

    /// The material that it comes to rest as, if any.
    pub fn rubble(&self, materials: &Materials) -> Option<u8> {
        match materials.of(self.contents.byte).rubble {
            Rubble::Same => Some(self.contents.byte),
            Rubble::Other(id) => id.byte().filter(|&byte| byte != 0),
            Rubble::None => None,
        }
    }

    /// Moves the particle for a tick, and says so, if there is only air and gas around its way. That is so for most.
    #[inline(always)]
    pub(super) fn coast(&mut self, cells: &mut Accessor<N>, flight: &Flight<N>) -> bool {
        let velocity = wind::carry(flight.accelerate(self.velocity), flight);
        let end = self.position + velocity;
        let (from, to) = (self.cell(), end.floor());
        if self.is_pent
            || !(flight.terrain.contains(from) && flight.terrain.contains(to) && cells.is_clear_between(from, to))
        {
            return false;
        }
        self.before = self.position;
        self.position = end;
        self.velocity = velocity;
        true
    }
}
