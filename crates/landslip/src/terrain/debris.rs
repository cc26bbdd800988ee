//! Making, cutting, pushing and removing debris.

use std::sync::Arc;

use super::{Command, Purpose, Terrain, TerrainEvent};
use crate::base::error::{self, Error, Result};
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Grid, Region};
use crate::data::material::{MaterialFilter, Phase};
use crate::data::settings::Motion;
use crate::data::shape::Shape;
use crate::operations::edit::{Edited, Editor, Rule, Scratch};
use crate::operations::query;
use crate::operations::support;
use crate::simulation::debris::{self, Body, DebrisId, Piece};
use crate::simulation::dust::ParticleState;

impl<const N: usize> Terrain<N> {
    /// Adds a [stamp](Shape::stamp) to the world as debris, with a velocity, and returns the pieces.
    ///
    /// Each joined group of its solid cells is a piece, or the fragments of one. Other cells become
    /// dust, and those outside the terrain are left out. To set part of the terrain itself moving,
    /// [`loosen`](Self::loosen) it.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain2::bounded([128, 128])?;
    /// let cube = Stamp::new(Grid2::from_fn(Region::of_size([8, 8]), |_| MaterialId::WOOD)?);
    /// let thrown = terrain.spawn_debris(Shape::stamp(cube, [10, 60]), [80, 40])?;
    /// while terrain.debris(thrown[0]).is_some() {
    ///     terrain.tick();
    /// }
    /// assert_eq!(terrain.grid().cell_count(), 64);
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn spawn_debris<T: Into<f64>>(
        &mut self,
        stamp: Shape<N>,
        velocity: impl Into<[T; N]>,
    ) -> Result<Vec<DebrisId>> {
        self.apply(&Command::SpawnDebris { stamp, velocity: math::point(velocity) }).map(|outcome| outcome.debris)
    }

    /// Adds to the velocity of a piece. For an impulse, divide it by the piece's mass. It fails if the piece is gone.
    pub fn push_debris<T: Into<f64>>(&mut self, id: DebrisId, change: impl Into<[T; N]>) -> Result<()> {
        self.apply(&Command::PushDebris { debris: id, change: math::point(change) }).map(drop)
    }

    /// Takes a piece out of the world. Its cells are counted as removed. It fails if the piece is gone.
    pub fn remove_debris(&mut self, id: DebrisId) -> Result<Edited<N>> {
        self.apply(&Command::RemoveDebris(id)).map(|outcome| outcome.edited)
    }

    pub(super) fn run_spawn(
        &mut self,
        stamp: &Shape<N>,
        velocity: Vector<N>,
        persistent: bool,
    ) -> Result<Vec<DebrisId>> {
        let (placed, velocity) = (self.place(stamp)?, self.velocity(velocity)?);
        let cells = placed.stamp().ok_or(Error::NotAStamp)?;
        self.store.added.merge(&cells.validate(&self.store.materials)?);
        let cells = cells.sorted(self.materials());
        let loose: Vec<_> = query::select(&cells, &placed, |phase, _| phase != Phase::Solid).cells().collect();
        let grains = loose.iter().map(|&cell| ParticleState::new(cell.center(), velocity, cell, cells.packed(cell)));
        self.throw(grains, loose.len() as u64);
        let pieces = support::pieces(&cells, self.materials());
        let ids = pieces.iter().map(|piece| cells.part(piece)).flat_map(|cells| {
            if !persistent {
                return self.launch(cells, velocity);
            }
            let mut piece = Piece::new(Arc::new(Body::new(cells)));
            piece.make_rigid().persistent = true;
            vec![self.debris.add(piece)]
        });
        let ids = ids.collect();
        self.limit_pieces();
        Ok(ids)
    }

    pub(super) fn run_push(&mut self, id: DebrisId, change: Vector<N>) -> Result<()> {
        let (change, place) = (self.velocity(change)?, self.place_of(id)?);
        let piece = &mut self.debris.pieces[place];
        piece.velocity = piece.velocity + change;
        piece.stir();
        Ok(())
    }

    pub(super) fn run_remove(&mut self, id: DebrisId) -> Result<Edited<N>> {
        let removed = self.debris.pieces.remove(self.place_of(id)?).body.materials.clone();
        self.store.removed.merge(&removed);
        Ok(Edited { removed, ..Edited::default() })
    }

    /// Breaks one component by its materials' patterns, and sets the pieces flying.
    pub(super) fn launch(&mut self, cells: Grid<N>, velocity: Vector<N>) -> Vec<DebrisId> {
        let speed = self.flight().speed(self.settings.fracture_speed);
        let random = self.random(Purpose::Fracture).with(self.debris.next_id);
        let fastest_spin = self.settings.max_spin * self.settings.tick_length;
        let pieces =
            debris::break_up(cells, self.materials(), speed, self.settings.max_pieces, random).map(|mut piece| {
                piece.velocity = piece.velocity + velocity;
                piece.start_spin(fastest_spin, self.random(Purpose::Spin).with(self.debris.next_id));
                if self.settings.motion == Motion::Rigid {
                    piece.make_rigid();
                }
                let id = self.debris.add(piece);
                // Culling as it goes bounds the memory when millions of specks come loose at once.
                if self.debris.next_id.is_multiple_of(u64::from(self.settings.max_pieces) + 1024) {
                    self.limit_pieces();
                }
                id
            });
        pieces.collect()
    }

    /// Turns the smallest pieces to dust until there are no more than the settings allow.
    pub(super) fn limit_pieces(&mut self) {
        let culled = self.debris.take_smallest(self.settings.max_pieces as usize, &self.store.materials);
        for piece in &culled {
            self.crumble(piece, |_| piece.velocity);
            self.coming_events.push(TerrainEvent::Culled { debris: piece.id });
        }
        if !culled.is_empty() {
            self.limit_dust();
        }
    }

    /// Carves the pieces near `region`, which `shape` covers. The cells are left out of the books.
    pub(super) fn cut_debris(&mut self, shape: &Shape<N>, region: &Region<N>, rule: Rule) -> Edited<N> {
        let region = region.grown(2);
        let near: Vec<_> = self.debris.pieces.iter().filter(|piece| piece.region().meets(&region)).cloned().collect();
        let (mut all, mut scratch) = (Edited::default(), Scratch::default());
        for piece in near {
            let Ok(placed) = piece.under(shape, &self.space) else { continue };
            if !query::overlaps(&piece.body.grid, &placed, &MaterialFilter::ALL) {
                continue;
            }
            let (mut rest, mut cut) = (piece.body.grid.clone(), Edited::default());
            Editor::new(&mut rest, self.materials(), rule, None, &mut cut, &mut scratch).carve(&placed);
            if !cut.removed.is_empty() {
                self.replace_by_remains(&piece, &rest);
                let frame = piece.filled_frame();
                cut.removed_cells.iter_mut().for_each(|(cell, _)| *cell = frame.outer_cell(Vector(*cell)).0);
                all.merge(cut);
            }
        }
        self.limit_pieces();
        all
    }

    /// Leaves only `rest` of a piece's grid in flight, as one piece or several.
    pub(super) fn replace_by_remains(&mut self, piece: &Piece<N>, rest: &Grid<N>) {
        let Some(place) = self.debris.find(piece.id) else { return };
        let mut parts = debris::remains(piece, rest, self.materials());
        parts.iter_mut().for_each(Piece::stir);
        let (is_split, mut children) = (parts.len() != 1, Vec::new());
        let largest = (0..parts.len()).min_by_key(|&part| std::cmp::Reverse(parts[part].body.cells));
        match largest.filter(|_| !is_split || piece.is_persistent()) {
            Some(heir) => {
                self.debris.pieces[place] = parts.remove(heir);
                children.push(piece.id);
            }
            None => _ = self.debris.pieces.remove(place),
        }
        for mut part in parts {
            part.set_apart();
            children.push(self.debris.add(part));
        }
        self.coming_events.extend(is_split.then_some(TerrainEvent::Split { parent: piece.id, children }));
    }

    pub(super) fn place_of(&self, id: DebrisId) -> Result<usize> {
        self.debris.find(id).ok_or(Error::StaleDebris { number: id.to_bits() })
    }

    pub(super) fn velocity(&self, world: Vector<N>) -> Result<Vector<N>> {
        world.iter().try_for_each(|&part| error::finite("a velocity", part))?;
        let flight = self.flight();
        Ok(world.map(|part| flight.speed(part)))
    }
}
