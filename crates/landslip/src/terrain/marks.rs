//! What cells carry beyond their material and color: damage, tags, and the objects that they are part of.

use super::Terrain;
use crate::base::error::Result;
use crate::data::grid::Region;
use crate::operations::edit::{Brush, Edit, Edited, Marking};
use crate::operations::objects;
use crate::simulation::setup::Purpose;

impl<const N: usize> Terrain<N> {
    /// Deals a blow to the destructible cells under a shape or a [`Brush`]. Blows add up as a cell's
    /// [damage](crate::Cell::damage), and the one that reaches its material's hardness [carves](Self::carve) it.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # let mut terrain = Terrain2::bounded([64, 64])?;
    /// terrain.deposit(Shape::cuboid([0, 0], [64, 16]), MaterialId::STONE)?;
    /// let block = Shape::cuboid([5, 15], [6, 16]);
    /// assert!(terrain.dig(block.clone(), 25)?.removed.is_empty());
    /// assert_eq!(terrain.cell([5, 15]).damage, 32_768);
    /// assert_eq!(terrain.dig(block, 25)?.removed.count(MaterialId::STONE), 1);
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn dig(&mut self, brush: impl Into<Brush<N>>, blow: impl Into<f64>) -> Result<Edited<N>> {
        self.apply_edit(Edit::Dig(brush.into(), blow.into()))
    }

    /// Takes damage away from the cells under a shape or a [`Brush`], by a share of a whole cell from 0 to 1. A chunk
    /// that has no damage and no object costs next to nothing, so a game can heal all around a player in every tick.
    pub fn heal(&mut self, brush: impl Into<Brush<N>>, share: impl Into<f64>) -> Result<()> {
        self.apply_edit(Edit::Heal(brush.into(), share.into())).map(drop)
    }

    /// Gives a [tag](crate::Cell::tag) to each destructible cell under a shape or a [`Brush`], or with zero takes theirs
    /// away. The cells stay, so no old tag is handed back.
    pub fn set_tag(&mut self, brush: impl Into<Brush<N>>, tag: u32) -> Result<()> {
        self.apply_edit(Edit::Tag(brush.into(), tag)).map(drop)
    }

    /// Makes the joined, destructible solid cells under a shape or a [`Brush`] an object, such as a door or a bed. An edit
    /// that removes or loosens one of its cells takes them all, and no blow or fracture breaks it.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # let mut terrain = Terrain2::bounded([64, 64])?;
    /// let door = Shape::cuboid([5, 0], [6, 3]);
    /// terrain.deposit(door.clone(), MaterialId::WOOD)?;
    /// terrain.mark_object(door)?;
    /// assert_eq!(terrain.carve(Shape::cuboid([5, 2], [6, 3]))?.removed.total(), 3);
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn mark_object(&mut self, brush: impl Into<Brush<N>>) -> Result<()> {
        self.apply_edit(Edit::MarkObject(brush.into())).map(drop)
    }

    pub(super) fn new_object(&self, region: &Region<N>) -> Marking {
        let random = self.state.setup.random(Purpose::Objects, self.state.ticks).at(region.min);
        Marking::Object(objects::free_number(self.grid(), region, random))
    }

    /// `marking` is given the box of the cells under the brush.
    pub(super) fn run_marking(
        &mut self,
        edit: &Edit<N>,
        brush: &Brush<N>,
        marking: impl FnOnce(&Self, &Region<N>) -> Marking,
    ) -> Result<Edited<N>> {
        self.edit_region(edit)?;
        let (rule, shape) = (brush.rule()?, self.place(&brush.shape)?);
        let marking = marking(self, &shape.region);
        let mut edited = self.edit(shape.chunks(), rule, |editor| editor.mark(&shape, marking))?;
        if brush.cuts_debris && !self.state.at_rest().has_no_pieces() {
            edited.merge(self.debris_context().edit_pieces(&brush.shape, &shape.region, rule, Some(marking)));
        }
        Ok(edited)
    }
}
