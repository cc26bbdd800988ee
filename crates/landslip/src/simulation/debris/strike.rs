//! A game's own blow.

use super::Context;
use super::breaking::{Meeting, Side, clearance};
use super::wreckage::Wreckage;
use crate::base::error::{self, Result};
use crate::base::rotation;
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Region};
use crate::data::material::MaterialId;
use crate::operations::damage::Spot;
use crate::simulation::blow::{Blow, Struck};
use crate::simulation::event::TerrainEvent;
use crate::simulation::piece::Piece;

/// A blow meets a cell that is within this many of its point.
const REACH: i32 = 2;

impl<const N: usize> Context<'_, N> {
    pub fn strike(&mut self, blow: &Blow<N>) -> Result<Option<Struck<N>>> {
        let space = &self.setup.space;
        let point = space.point("a blow's point", Vector(blow.point))?;
        let radius = space.length("a blow's radius", blow.radius)?;
        let velocity = self.flight.velocity(Vector(blow.velocity))?;
        error::positive("a blow's mass", blow.mass)?;
        let mut mass = (blow.mass / space.cell_measure()).clamp(1e-30, 1e30);

        let Some((piece, inside)) = self.nearest_solid(point) else { return Ok(None) };
        let velocity = velocity - piece.map_or(Vector::ZERO, |piece| piece.velocity_at(point));
        let Some(direction) = velocity.normalized() else { return Ok(None) };
        let mut target = Side::terrain(inside - direction * 0.5, self.setup.settings.breaking);
        if let Some(piece) = piece {
            let frame = piece.movement.frame();
            let along = frame.inner_vector(direction);
            target = Side {
                id: Some(piece.id),
                frame,
                point: inside - along * 0.5,
                middle: piece.cells.center,
                cell_count: piece.cells.count as f64,
                clearance: clearance(&piece.cells.grid.region(), along),
                can_break: target.can_break,
            };
            // A piece that is free to move takes less of the blow.
            if !piece.movement.is_driven() {
                let own = piece.cells.mass(&self.store.materials);
                let moment = rotation::moment(point - frame.outer(own.center), direction);
                mass = 1.0
                    / (1.0 / mass
                        + 1.0 / own.mass
                        + moment.dot(own.inverse_inertia(piece.transform().rotation) * moment));
            }
        }
        let width = 2.0 * radius.max(0.5);
        let cell_count = (0..N).fold(1.0, |cells, _| cells * width);
        let striker = Side {
            id: None,
            frame: Frame::IDENTITY,
            point,
            middle: point,
            cell_count,
            clearance: 1.2 * radius + 0.5,
            can_break: false,
        };
        let speed = velocity.length();
        let meeting = Meeting { sides: [striker, target], direction, speed, energy: 0.5 * mass * speed * speed };

        let mut wreckage = Wreckage::default();
        let mut struck = self.report_of(&meeting, meeting.energy, &wreckage);
        let aftermath = self.resolve(&meeting, 1.0, &mut wreckage);
        struck.materials[0] = MaterialId::AIR;
        struck.broken = aftermath.broken;
        struck.speed_kept =
            if aftermath.energy_left > 0.0 { (aftermath.energy_left / meeting.energy).sqrt() } else { 0.0 };
        if let Some(id) = struck.target.filter(|_| blow.pushes) {
            self.give_impulse(id, point, velocity * (mass * (1.0 - struck.speed_kept)))?;
        }
        self.events.push(TerrainEvent::Struck(struck.clone()));
        self.scatter(wreckage);
        Ok(Some(struck))
    }

    /// The piece, or `None` for the terrain, that has the solid cell nearest to a point, and that cell's center in its grid.
    fn nearest_solid(&self, point: Vector<N>) -> Option<(Option<&Piece<N>>, Vector<N>)> {
        let around = Region::of_cell(point.floor()).grown(REACH + 1);
        let awake = self.debris.pieces.iter().filter(|piece| piece.region().meets(&around));
        let pieces = awake.chain(self.debris.sleepers.near(&around).into_iter().map(|sleeper| &sleeper.piece));
        let found = [None].into_iter().chain(pieces.map(Some)).filter_map(|piece| {
            let (grid, point) =
                piece.map_or((&self.store.grid, point), |it| (&it.cells.grid, it.movement.frame().inner(point)));
            let (distance, cell) = Spot::nearest_cell(grid, point, REACH)?;
            Some((distance, piece, cell.center()))
        });
        found.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, piece, center)| (piece, center))
    }
}
