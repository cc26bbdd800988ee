//! How a game moves a piece: it pushes it, sets its pose or its velocity, or drives it along a path.
//!
//! Arguments are in world units and seconds. A piece that keeps to the grid tumbles once it is asked to turn.

use super::Context;
use crate::base::error::{self, Error, Result};
use crate::base::rotation;
use crate::base::vector::Vector;
use crate::data::grid::Frame;
use crate::data::id::DebrisId;
use crate::simulation::piece::{Movement, Path, Piece, Pose, Transform};

impl<const N: usize> Context<'_, N> {
    /// Adds to a piece's velocity.
    pub fn push(&mut self, id: DebrisId, change: Vector<N>) -> Result<()> {
        let change = self.flight.velocity(change)?;
        self.piece_to_move(id)?.movement.push(change);
        Ok(())
    }

    pub fn push_at(&mut self, id: DebrisId, point: Vector<N>, impulse: Vector<N>) -> Result<()> {
        let point = self.setup.space.point("the point of a push", point)?;
        error::all_finite("an impulse", &impulse[..])?;
        let per_tick = self.flight.speed(1.0) / self.setup.space.cell_measure();
        self.give_impulse(id, point, impulse.map(|part| (part * per_tick).clamp(-1e30, 1e30)))
    }

    /// [`Self::push_at`] in cells and ticks. A piece that keeps to the grid does not turn.
    pub(super) fn give_impulse(&mut self, id: DebrisId, point: Vector<N>, impulse: Vector<N>) -> Result<()> {
        let index = self.take_hold_of(id)?;
        let piece = &mut self.debris.pieces[index];
        let mass = piece.cells.mass(&self.store.materials);
        let arm = point - piece.movement.frame().outer(mass.center);
        let spin = mass.inverse_inertia(piece.transform().rotation) * rotation::moment(arm, impulse);
        let spin = spin.map(|part| part.clamp(-1e9, 1e9));
        match &mut piece.movement {
            Movement::Falling(_) => {}
            Movement::Rigid(rigid) => rigid.angular_velocity += spin,
            Movement::Tumbling(tumbling) => {
                tumbling.move_origin(mass.center);
                tumbling.angular_velocity += spin;
            }
        }
        piece.movement.push(impulse.map(|part| (part / mass.mass).clamp(-1e9, 1e9)));
        Ok(())
    }

    pub fn set_velocity(&mut self, id: DebrisId, velocity: Vector<N>, spin: Vector<3>) -> Result<()> {
        let velocity = self.flight.velocity(velocity)?;
        for part in spin {
            error::require(part.abs() <= 1e9, "a spin", part, "within 1e9 of zero")?;
        }
        let spin = if N == 2 { Vector::along(2, spin[2]) } else { spin } * self.setup.settings.tick_length;
        let index = self.take_hold_of(id)?;
        let piece = &mut self.debris.pieces[index];
        let center = piece.cells.mass(&self.store.materials).center;
        match &mut piece.movement {
            Movement::Falling(_) if spin == Vector::ZERO => {}
            Movement::Rigid(rigid) => rigid.angular_velocity = spin,
            _ => {
                let tumbling = piece.make_tumbling();
                tumbling.move_origin(center);
                tumbling.angular_velocity = spin;
            }
        }
        piece.movement.set_velocity(velocity);
        Ok(())
    }

    /// A piece that is driven stops there.
    pub fn set_pose(&mut self, id: DebrisId, pose: &Pose<N>) -> Result<()> {
        let Transform { position, rotation } = pose.in_cells(&self.setup.space)?;
        let hold = Path::new().drive(Transform { position, rotation }, &self.setup.space, 1.0)?;
        let piece = self.piece_to_move(id)?;
        let frame = Frame::turned(piece.cells.center, position, rotation);
        if let Movement::Rigid(rigid) = &mut piece.movement {
            rigid.transform = Transform { position: frame.outer(rigid.origin), rotation };
        } else {
            let tumbling = piece.make_tumbling();
            tumbling.transform = Transform { position: frame.outer(tumbling.origin), rotation };
            tumbling.manifolds.clear();
            tumbling.before = None;
            if let Some(drive) = &mut tumbling.drive {
                **drive = hold;
            }
        }
        piece.movement.restart_rest();
        Ok(())
    }

    /// With no path, it lets the piece go.
    pub fn drive(&mut self, id: DebrisId, path: Option<&Path<N>>) -> Result<()> {
        let piece = self.debris.get(id).ok_or(Error::StaleDebris { number: id.to_bits() })?;
        let start = piece.movement.as_tumbling().map_or(piece.transform(), |tumbling| tumbling.transform);
        let drive =
            path.map(|path| path.drive(start, &self.setup.space, self.setup.settings.tick_length)).transpose()?;
        let tumbling = self.piece_to_move(id)?.make_tumbling();
        if drive.is_some() {
            tumbling.manifolds.clear();
        }
        tumbling.drive = drive.map(Box::new);
        tumbling.restart_rest();
        Ok(())
    }

    fn piece_to_move(&mut self, id: DebrisId) -> Result<&mut Piece<N>> {
        let index = self.take_hold_of(id)?;
        Ok(&mut self.debris.pieces[index])
    }
}
