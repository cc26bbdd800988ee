//! Settings, materials and anchors.

use std::sync::Arc;

use super::{Command, Terrain};
use crate::error::{self, Result};
use crate::grid::Space;
use crate::material::{MaterialDef, MaterialId, Materials, Reaction};
use crate::settings::Settings;
use crate::support::{Anchors, Edge};

impl<const N: usize> Terrain<N> {
    /// How the terrain behaves.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes some settings. If one is wrong, none changes.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain3::bounded([256, 128, 256])?.with_cell_size(0.1)?;
    /// terrain.configure(|settings| {
    ///     settings.gravity = 9.81;
    ///     settings.landing = Landing::Auto;
    /// })?;
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn configure(&mut self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let mut settings = self.settings.clone();
        change(&mut settings);
        self.apply(&Command::Configure(settings)).map(drop)
    }

    /// The terrain's materials.
    pub fn materials(&self) -> &Materials {
        &self.ground.materials
    }

    /// Adds a material, or changes the one that has its name, and returns its id. A material
    /// cannot change its phase while there are cells of it.
    pub fn define_material(&mut self, material: MaterialDef) -> Result<MaterialId> {
        self.apply(&Command::DefineMaterial(material)).map(|outcome| outcome.material)
    }

    /// Adds a reaction in place of any between the same two materials. A chance of zero only
    /// takes that one away.
    pub fn define_reaction(&mut self, reaction: Reaction) -> Result<()> {
        self.apply(&Command::DefineReaction(reaction)).map(drop)
    }

    /// Moves the terrain, with its debris and dust, and sets the size of its cells. The lengths and speeds
    /// in its [`Settings`] are scaled with them, so that it behaves as it did.
    pub fn set_placement<T: Into<f64>>(&mut self, origin: impl Into<[T; N]>, cell_size: impl Into<f64>) -> Result<()> {
        self.apply(&Command::SetPlacement(crate::math::point(origin), cell_size.into())).map(drop)
    }

    /// What holds the terrain up.
    pub fn anchors(&self) -> &Anchors<N> {
        &self.anchors
    }

    /// Replaces the anchors. Nothing falls until it loses a cell, or is
    /// [extracted](Self::extract_unanchored).
    pub fn set_anchors(&mut self, anchors: Anchors<N>) -> Result<()> {
        self.apply(&Command::SetAnchors(anchors)).map(drop)
    }

    /// Takes the terrain as it stands for its starting state: the ledger counts from here, and
    /// nothing falls because of earlier edits. Call it after building a level.
    pub fn mark_start(&mut self) {
        self.apply_infallible(&Command::MarkStart);
    }

    pub(super) fn run_set_placement(&mut self, origin: [f64; N], cell_size: f64) -> Result<()> {
        origin.iter().try_for_each(|&part| error::finite("the origin", part))?;
        error::require((1e-9..=1e9).contains(&cell_size), "the cell size", cell_size, "from 1e-9 to 1e9")?;
        let mut settings = self.settings.clone();
        settings.scale_lengths(cell_size / self.space.cell_size);
        settings.validate()?;
        (self.settings, self.space) = (settings, Space { origin, cell_size });
        Ok(())
    }

    pub(super) fn run_configure(&mut self, settings: &Settings) -> Result<()> {
        settings.validate()?;
        if (settings.tick_length, &settings.open_sides) != (self.settings.tick_length, &self.settings.open_sides) {
            self.flow.change_rules(&self.ground.materials, settings);
        }
        self.flow.stirring &= settings.flow;
        self.settings = settings.clone();
        self.ground.wounds = settings.detach.then(|| self.ground.wounds.take().unwrap_or_default());
        if !settings.detach {
            self.edge = Edge::default();
        }
        self.dust.limit_to(settings.max_particles, &mut self.ground.removed);
        self.limit_pieces();
        Ok(())
    }

    pub(super) fn run_define_material(&mut self, material: &MaterialDef) -> Result<MaterialId> {
        if let Ok(id) = self.materials().id(&material.name)
            && self.materials().get(id)?.phase != material.phase
            && self.ledger().balance(id).present() > 0
        {
            return Err(material.problem("cannot change its phase while there are cells of it"));
        }
        self.change_materials(|materials| materials.define(material.clone()))
    }

    pub(super) fn change_materials<T>(&mut self, change: impl FnOnce(&mut Materials) -> Result<T>) -> Result<T> {
        let outcome = change(Arc::make_mut(&mut self.ground.materials))?;
        self.flow.change_rules(&self.ground.materials, &self.settings);
        self.stream.iter_mut().for_each(|stream| stream.source.discard());
        Ok(outcome)
    }

    pub(super) fn run_mark_start(&mut self) {
        self.restart_ledger();
        self.edge = Edge::default();
        self.ground.wounds = self.settings.detach.then(Default::default);
        self.blasts.clear();
    }
}
