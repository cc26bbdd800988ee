//! Edits: checking them, and making them at once or in a later tick.

use super::{Command, Terrain};
use crate::base::error::{Error, Result};
use crate::base::vector::Vector;
use crate::data::grid::{Bounds, Cell, ChunkPos, Grid, NO_COLOR, Packed, Region, pack_color};
use crate::data::id::{DebrisId, EditId};
use crate::data::shape::{Placed, Shape};
use crate::operations::edit::{Brush, Edit, Edited, Editor, Explosion, Marking, Rule, Tint};
use crate::operations::shield::Shield;
use crate::simulation::debris::{Displacement, Intrusion};

/// A point that is no further than this into a shield, in cells, is on it and not behind it, as a character's feet are.
const FOOTING: f64 = 0.01;

impl<const N: usize> Terrain<N> {
    /// Removes the destructible cells under a shape or a [`Brush`], from the terrain and from
    /// every piece. What lies outside the terrain's region is left out of every edit. What
    /// is not loaded is edited all the same.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # let mut terrain = Terrain2::bounded([64, 64])?;
    /// terrain.deposit(Shape::cuboid([0, 0], [64, 32]), MaterialId::DIRT)?;
    /// terrain.fill(Shape::cuboid([0, 0], [64, 2]), MaterialId::BEDROCK)?;
    /// let shaft = terrain.carve(Shape::cuboid([10, 0], [12, 64]))?;
    /// assert_eq!((shaft.removed.count(MaterialId::DIRT), shaft.removed.count(MaterialId::BEDROCK)), (60, 0));
    /// # Ok::<(), landslip::Error>(())
    /// ```
    #[inline]
    pub fn carve(&mut self, brush: impl Into<Brush<N>>) -> Result<Edited<N>> {
        self.apply_edit(Edit::Carve(brush.into()))
    }

    /// Fills a shape or a [`Brush`] with a material or a [`Cell`], in place of air and whatever is
    /// destructible. Under a stamp, cells that are given no color take the stamp's.
    ///
    /// This and the other edits meet a piece at rest as they do the terrain. The cells that they may replace are cut out
    /// of it, and they go around the rest.
    pub fn deposit(&mut self, brush: impl Into<Brush<N>>, contents: impl Into<Cell>) -> Result<Edited<N>> {
        self.apply_edit(Edit::Deposit(brush.into(), contents.into()))
    }

    /// Deposits a [stamp](Shape::stamp) with its own materials and colors. It fails for any other shape.
    pub fn stamp(&mut self, brush: impl Into<Brush<N>>) -> Result<Edited<N>> {
        self.apply_edit(Edit::Stamp(brush.into()))
    }

    /// Colors the destructible cells under a shape or a [`Brush`]. It removes and adds none.
    pub fn recolor(&mut self, brush: impl Into<Brush<N>>, tint: impl Into<Tint>) -> Result<Edited<N>> {
        self.apply_edit(Edit::Recolor(brush.into(), tint.into()))
    }

    /// Like [`deposit`](Self::deposit), for building a level: it replaces indestructible cells too.
    pub fn fill(&mut self, shape: Shape<N>, contents: impl Into<Cell>) -> Result<Edited<N>> {
        self.apply_edit(Edit::Fill(shape, contents.into()))
    }

    /// Makes the cells in a grid's region exactly the grid's, air included, whatever was there.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # let mut terrain = Terrain2::bounded([64, 64])?;
    /// let slope = |[x, y]: [i32; 2]| if y < x / 2 { MaterialId::DIRT } else { MaterialId::AIR };
    /// terrain.write_cells(Grid2::from_fn(terrain.region(), slope)?)?;
    ///
    /// let layers = [MaterialId::STONE, MaterialId::GRASS];
    /// terrain.write_cells(Grid2::from_cells(Region::new([0, 0], [1, 2]), &layers)?)?;
    /// assert_eq!(terrain.cell([0, 1]).material, MaterialId::GRASS);
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn write_cells(&mut self, cells: Grid<N>) -> Result<Edited<N>> {
        self.apply_edit(Edit::WriteCells(cells))
    }

    /// [Writes](Self::write_cells) a [copy](Self::copy_cells) with its least corner at a cell.
    pub fn paste_cells(&mut self, cells: &Grid<N>, corner: impl Into<[i32; N]>) -> Result<Edited<N>> {
        let (corner, first) = (corner.into(), cells.region().min);
        Region::of_cell(corner).validate()?;
        let offset = Vector::from_fn(|axis| corner[axis].saturating_sub(first[axis]));
        let inside = cells.region().shifted(offset).intersection(&self.region());
        self.write_cells(if inside.is_empty() { Grid::empty(Region::EMPTY) } else { cells.moved(offset, &inside) })
    }

    /// Replaces one cell, whatever was there.
    pub fn set_cell(&mut self, cell: impl Into<[i32; N]>, contents: impl Into<Cell>) -> Result<Edited<N>> {
        let cell = cell.into();
        let mut grid = Grid::new(Region::of_cell(cell))?;
        grid.set(cell, contents)?;
        self.write_cells(grid)
    }

    /// Sets off an explosion, and returns the cells that it took from the terrain and from debris,
    /// whether they were thrown or not. What it cuts loose gets its push in the next tick.
    pub fn explode(&mut self, explosion: Explosion<N>) -> Result<Edited<N>> {
        self.apply_edit(Edit::Explode(explosion))
    }

    /// The velocity that an explosion adds to something small at a point: for knock-back. It is that of
    /// [`Explosion::push_at`], or none where the terrain shields the point. It is the same before and after the explosion.
    pub fn blast_push<T: Into<f64>>(&self, explosion: &Explosion<N>, point: impl Into<[T; N]>) -> Result<[f64; N]> {
        let (point, crater) = (Vector::of(point), explosion.place(self.space(), &self.region())?);
        let target = self.space().point("the point", point)?;
        let shield =
            || Shield::of(self.grid(), self.materials(), crater.center, explosion.power, &crater.pushed_region());
        let push = explosion.push_at(point);
        let is_hidden = explosion.shielding
            && push != [0.0; N]
            && shield().is_some_and(|it| it.hides(self.grid(), target, FOOTING));
        Ok(if is_hidden { [0.0; N] } else { push })
    }

    /// Has a later tick make an edit. Each tick makes [some](crate::Settings::edits_per_tick): the
    /// highest priority first, and the oldest first within one.
    ///
    /// A wrong number or material is refused here. The outcome comes as [`EditDone`](crate::TerrainEvent::EditDone).
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # use landslip::Edit;
    /// # let mut terrain = Terrain2::bounded([64, 64])?;
    /// let wall = terrain.queue_edit(0, Edit::Fill(Shape::cuboid([0, 0], [4, 9]), MaterialId::STONE.into()))?;
    /// terrain.tick();
    /// assert!(matches!(terrain.events(), [TerrainEvent::EditDone { edit, outcome: Ok(_), .. }] if *edit == wall));
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn queue_edit(&mut self, priority: i32, edit: Edit<N>) -> Result<EditId> {
        let id = self.state.queue.next_id();
        self.apply(&Command::QueueEdit { priority, edit })?;
        Ok(id)
    }

    /// How many edits are waiting.
    pub fn queued_edit_count(&self) -> usize {
        self.state.queue.len()
    }

    /// A box around the cells that an edit may change, or why it is wrong. It makes no edit and costs next to
    /// nothing, so a server can ask it of what a client sends.
    pub fn edit_region(&self, edit: &Edit<N>) -> Result<Region<N>> {
        edit.reach(self.materials(), self.space(), &self.region())
    }

    pub(super) fn run_queue_edit(&mut self, priority: i32, edit: &Edit<N>) -> Result<EditId> {
        self.edit_region(edit)?;
        self.state.queue.push(priority, edit)
    }

    #[inline(never)]
    pub(crate) fn run_edit(&mut self, edit: &Edit<N>) -> Result<Edited<N>> {
        if self.state.debris.shelf.is_empty() {
            return self.make_edit(edit);
        }
        let region = match edit {
            Edit::Explode(explosion) => explosion.place(self.space(), &self.region())?.pushed_region(),
            _ => self.edit_region(edit)?,
        };
        self.reaching_pieces(&region, |terrain| terrain.make_edit(edit))
    }

    #[inline]
    fn make_edit(&mut self, edit: &Edit<N>) -> Result<Edited<N>> {
        match edit {
            Edit::Carve(brush) => self.run_deposit(brush, Cell::AIR),
            Edit::Deposit(brush, contents) => self.run_deposit(brush, *contents),
            Edit::Stamp(brush) => self.run_stamp(brush),
            Edit::Recolor(brush, tint) => self.run_recolor(brush, *tint),
            Edit::Fill(shape, contents) => self.run_fill(shape, *contents),
            Edit::WriteCells(cells) => self.run_write_cells(cells),
            Edit::Explode(explosion) => self.run_explode(explosion),
            Edit::Dig(brush, blow) => self.run_marking(edit, brush, |_, _| Marking::Dig(*blow)),
            Edit::Heal(brush, share) => self.run_marking(edit, brush, |_, _| Marking::Heal(*share)),
            Edit::Tag(brush, tag) => self.run_marking(edit, brush, |_, _| Marking::Tag(*tag)),
            Edit::MarkObject(brush) => self.run_marking(edit, brush, Self::new_object),
        }
    }

    /// A shape in the terrain's cells, if it is valid and not too large for an edit.
    #[inline]
    pub(super) fn place(&self, shape: &Shape<N>) -> Result<Placed<N>> {
        let placed = shape.place(self.space(), &self.region())?;
        placed.region.validate_edit()?;
        Ok(placed)
    }

    #[inline]
    pub(super) fn edit(
        &mut self,
        chunks: impl Iterator<Item = ChunkPos<N>>,
        rule: Rule,
        edit: impl FnOnce(&mut Editor<N>),
    ) -> Result<Edited<N>> {
        if !self.state.frontier.has_deferred_cuts() {
            return self.reaching(chunks, |terrain| terrain.state.store.edit(rule, edit));
        }
        let chunks: Vec<_> = chunks.collect();
        self.reaching(chunks.iter().copied(), |Self { state, .. }| {
            state.frontier.edit_around_cuts(&mut state.store, &chunks, rule, edit)
        })
    }

    /// Makes an edit that puts cells in the terrain, in place of the pieces at rest there or around them.
    #[inline]
    fn edit_among_pieces(&mut self, intrusion: Intrusion<N>, edit: impl Fn(&mut Editor<N>)) -> Result<Edited<N>> {
        let Intrusion { placed, rule, .. } = intrusion;
        if self.state.at_rest().has_no_pieces() {
            return self.edit(placed.chunks(), rule, edit);
        }
        let displacement = Displacement::of(intrusion, self.state.at_rest(), self.materials(), self.space());
        let mut edited = Edited::default();
        if displacement.leaves_the_edit_as_it_is() {
            edited = self.edit(placed.chunks(), rule, edit)?;
        } else {
            for (cells, rule) in displacement.overlays(intrusion, self.materials(), edit) {
                edited.merge(self.edit(placed.chunks(), rule, |editor| editor.overlay(&cells))?);
            }
        }
        if displacement.cuts_a_piece() {
            edited.merge(self.debris_context().displace(displacement));
        }
        Ok(edited)
    }

    /// At least the pieces at rest that a brush may change.
    pub(super) fn pieces_at_rest_under(&self, brush: &Brush<N>, placed: &Placed<N>) -> Vec<DebrisId> {
        if !brush.cuts_debris {
            return Vec::new();
        }
        self.state.at_rest().near(&placed.region.grown(2)).iter().map(|lying| lying.piece.id).collect()
    }

    #[inline]
    pub(super) fn pack(&self, contents: Cell) -> Result<Packed> {
        self.materials().get(contents.material)?;
        contents.pack()
    }

    #[inline]
    fn run_deposit(&mut self, brush: &Brush<N>, contents: Cell) -> Result<Edited<N>> {
        let (rule, shape, packed) = (brush.rule()?, self.place(&brush.shape)?, self.pack(contents)?);
        if !contents.is_air() {
            return self.edit_among_pieces(Intrusion::of(brush, &shape, rule), |editor| editor.deposit(&shape, packed));
        }
        let mut edited = self.edit(shape.chunks(), rule, |editor| editor.carve(&shape))?;
        if brush.cuts_debris && !self.state.at_rest().has_no_pieces() {
            edited.merge(self.debris_context().edit_pieces(&brush.shape, &shape.region, rule, None));
        }
        Ok(edited)
    }

    fn run_explode(&mut self, explosion: &Explosion<N>) -> Result<Edited<N>> {
        let crater = explosion.place(self.space(), &self.region())?;
        self.reaching(crater.reach.chunks(), |terrain| terrain.debris_context().explode(explosion, &crater))?
    }

    fn run_fill(&mut self, shape: &Shape<N>, contents: Cell) -> Result<Edited<N>> {
        let (placed, contents) = (self.place(shape)?, self.pack(contents)?);
        self.edit_among_pieces(Intrusion::forced(shape, &placed), |editor| editor.deposit(&placed, contents))
    }

    fn run_stamp(&mut self, brush: &Brush<N>) -> Result<Edited<N>> {
        let (rule, shape) = (brush.rule()?, self.place(&brush.shape)?);
        let cells = shape.stamp().ok_or(Error::NotAStamp)?;
        cells.validate(self.materials())?;
        self.edit_among_pieces(Intrusion::of(brush, &shape, rule), |editor| editor.overlay(cells))
    }

    fn run_recolor(&mut self, brush: &Brush<N>, tint: Tint) -> Result<Edited<N>> {
        let (rule, shape) = (brush.rule()?, self.place(&brush.shape)?);
        let color = match tint {
            Tint::Color(color) => Some(pack_color(Some(color))),
            Tint::Material => Some(NO_COLOR),
            Tint::Stamp if shape.stamp().is_some() => None,
            Tint::Stamp => return Err(Error::NotAStamp),
        };
        let edited = self.edit(shape.chunks(), rule, |editor| editor.recolor(&shape, color))?;
        let pieces = self.pieces_at_rest_under(brush, &shape);
        if !pieces.is_empty() {
            self.debris_context().recolor(&pieces, &brush.shape, &shape, rule, color);
        }
        Ok(edited)
    }

    fn run_write_cells(&mut self, cells: &Grid<N>) -> Result<Edited<N>> {
        cells.validate(self.materials())?;
        let inside = cells.region().intersection(&self.region());
        if inside.is_empty() {
            return Ok(Edited::default());
        }
        inside.validate_edit()?;
        let cells = cells.copy(inside)?;
        let Bounds { min, max } = self.cells_to_world(inside);
        let (shape, placed) = (Shape::cuboid(min, max), Placed::of_region(inside));
        self.edit_among_pieces(Intrusion::forced(&shape, &placed), |editor| editor.write(&cells))
    }
}
