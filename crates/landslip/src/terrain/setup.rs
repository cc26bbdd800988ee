//! Settings, materials, anchors and the rules of growth.

use std::sync::Arc;

use super::{Command, Terrain};
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::shared::Shared;
use crate::base::vector::Y;
use crate::data::grid::Space;
use crate::data::material::{MaterialDef, MaterialId, Materials, Reaction};
use crate::data::preset::Preset;
use crate::data::settings::Settings;
use crate::operations::support::{Anchors, Frontier};
use crate::simulation::flight::Flight;
use crate::simulation::growth::Growth;
use crate::simulation::momentum::Momentum;

impl<const N: usize> Terrain<N> {
    /// How the terrain behaves.
    pub fn settings(&self) -> &Settings {
        &self.state.setup.settings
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
        let mut settings = self.settings().clone();
        change(&mut settings);
        self.apply(&Command::Configure(settings)).map(drop)
    }

    /// Sets gravity, the speeds of debris, [`smooth_steps`](Settings::smooth_steps),
    /// [`standard_strength`](Settings::standard_strength) and [`ground_thickness`](Settings::ground_thickness) to those of a
    /// preset, for the terrain's cell size. The other settings stay as they are.
    pub fn set_preset(&mut self, preset: Preset) -> Result<()> {
        let (cell_size, is_infinite) = (self.cell_size(), self.grid().is_infinite());
        self.configure(|settings| {
            preset.apply(settings, cell_size);
            settings.ground_thickness = preset.ground_thickness(is_infinite);
        })
    }

    /// The preset that a new terrain of this kind starts with: its [generator's](crate::generate::Generator::preset),
    /// or else pixels in 2D and voxels in 3D. No setting changes it.
    pub fn default_preset(&self) -> Preset {
        self.state.extent.source().map_or(Preset::for_dimensions(N), |source| source.generator.preset())
    }

    /// The terrain's materials.
    pub fn materials(&self) -> &Materials {
        &self.state.store.materials
    }

    /// Adds a material, or changes the one that has its name, and returns its id. A material
    /// cannot change its phase or its form while there are cells of it. A game [may have](Materials::define) its own steel or acid.
    pub fn define_material(&mut self, material: MaterialDef) -> Result<MaterialId> {
        self.apply(&Command::DefineMaterial(material)).map(|outcome| outcome.material.unwrap_or_default())
    }

    /// Changes some fields of a material, such as a standard one. With a new name it is a new material, whose id is
    /// returned, and does not take the old one's letter. It fails if another material has that name.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # let mut terrain = Terrain2::bounded([64, 64])?;
    /// terrain.change_material(MaterialId::STONE, |stone| stone.fracture = Fracture::Chunks(12))?;
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn change_material(&mut self, id: MaterialId, change: impl FnOnce(&mut MaterialDef)) -> Result<MaterialId> {
        let old = self.materials().get(id)?;
        let mut material = old.clone();
        change(&mut material);
        if material.name == old.name {
            material.standard = old.standard;
        } else {
            material.standard = None;
            if self.materials().replaced_by(&material).is_some() {
                return Err(material.problem("is defined already"));
            }
            material.letter.take_if(|letter| old.letter == Some(*letter));
        }
        self.define_material(material)
    }

    /// Adds a reaction in place of any between the same two materials. A chance of zero only
    /// takes that one away.
    pub fn define_reaction(&mut self, reaction: Reaction) -> Result<()> {
        self.apply(&Command::DefineReaction(reaction)).map(drop)
    }

    /// Moves the terrain, with its debris and dust, and sets the size of its cells. The lengths and speeds
    /// in its [`Settings`] are scaled with them, so that it behaves as it did.
    pub fn set_placement<T: Into<f64>>(&mut self, origin: impl Into<[T; N]>, cell_size: impl Into<f64>) -> Result<()> {
        self.apply(&Command::SetPlacement { origin: math::point(origin), cell_size: cell_size.into() }).map(drop)
    }

    /// Makes a bounded terrain larger by this many cells of air on every side but the bottom. A map from a file is
    /// its own tight box, whose walls leave a tower no room to fall over. It fails for an infinite world.
    pub fn add_margin(&mut self, cells: u32) -> Result<()> {
        self.apply(&Command::AddMargin(cells)).map(drop)
    }

    /// What holds the terrain up.
    pub fn anchors(&self) -> &Anchors<N> {
        &self.state.setup.anchors
    }

    /// Replaces the anchors. Nothing falls until it loses a cell, or is
    /// [extracted](Self::extract_unanchored).
    pub fn set_anchors(&mut self, anchors: Anchors<N>) -> Result<()> {
        self.apply(&Command::SetAnchors(anchors)).map(drop)
    }

    /// What grows. An infinite world starts with its generator's rules, and a bounded one with none.
    pub fn growth(&self) -> &Growth<N> {
        &self.state.growth
    }

    /// Replaces the rules of growth.
    pub fn set_growth(&mut self, growth: Growth<N>) -> Result<()> {
        self.apply(&Command::SetGrowth(growth)).map(drop)
    }

    /// Takes the terrain as it stands for its starting state: the ledger counts from here, and
    /// nothing falls or gives way because of earlier edits. Call it after building a level.
    pub fn mark_start(&mut self) {
        self.apply_infallible(&Command::MarkStart);
    }

    pub(super) fn run_configure(&mut self, settings: &Settings) -> Result<()> {
        settings.validate()?;
        if !settings.holds_pieces_as(self.settings()) {
            self.debris_context().disturb_all();
        }
        let state = &mut self.state;
        state.flow.configure(&state.store.materials, &state.setup.settings, settings);
        if !settings.momentum {
            state.momentum = Momentum::default();
        }
        let rules_of_load = |it: &Settings| (it.standard_strength, it.ground_thickness);
        let has_new_rules = rules_of_load(settings) != rules_of_load(&state.setup.settings);
        state.setup.settings = settings.clone();
        state.store.keep_cuts(settings.detach);
        if !settings.detach {
            state.frontier = Frontier::default();
        }
        self.debris_context().apply_caps();
        self.state.switch_load();
        if has_new_rules {
            self.announce_to_load();
        }
        Ok(())
    }

    pub(super) fn run_set_placement(&mut self, space: Space<N>) -> Result<()> {
        let before = self.state.flight();
        self.state.setup.place(space)?;
        // The settings are scaled with the cells, but rounding can move the sea by a cell, or change how flow falls.
        let (state, rules) = (&mut self.state, |it: Flight<N>| (it.sea_level, it.gravity, it.terminal_speed));
        if rules(state.flight()) != rules(before) {
            state.flow.change_rules(&state.store.materials, &state.setup.settings);
        }
        Ok(())
    }

    pub(super) fn run_define_material(&mut self, material: &MaterialDef) -> Result<MaterialId> {
        let old = self.materials().replaced_by(material).and_then(|id| Some((id, self.materials().get(id).ok()?)));
        let is_felt = old.is_some_and(|(_, old)| !old.feels_like(material));
        let rephased =
            old.filter(|(_, old)| (old.phase, old.form) != (material.phase, material.form)).map(|(id, _)| id);
        if rephased
            .is_some_and(|id| self.ledger().balance(id).present() > 0 || self.state.debris.shelf.has_cells_of(id))
        {
            return Err(material.problem("cannot change its phase or its form while there are cells of it"));
        }
        let id = Arc::make_mut(&mut self.state.store.materials).define(material.clone())?;
        self.announce_materials(rephased.is_some());
        if is_felt {
            self.debris_context().disturb_all();
        }
        // The cells of the start are filed by phase.
        if rephased.is_some() {
            self.state.restart_load();
        } else {
            self.announce_to_load();
        }
        Ok(id)
    }

    pub(super) fn run_define_reaction(&mut self, reaction: Reaction) -> Result<()> {
        Arc::make_mut(&mut self.state.store.materials).define_reaction(reaction)?;
        self.announce_materials(false);
        Ok(())
    }

    /// Tells the subsystems that have worked something out from the materials that those have changed.
    fn announce_materials(&mut self, phase_changed: bool) {
        let state = &mut self.state;
        state.flow.change_rules(&state.store.materials, &state.setup.settings);
        state.extent.change_materials(&state.store.materials, phase_changed);
    }

    fn announce_to_load(&mut self) {
        let (load, site) = self.state.load_and_site();
        load.change_rules(site);
    }

    pub(super) fn run_set_anchors(&mut self, anchors: &Anchors<N>) -> Result<()> {
        anchors.validate()?;
        self.state.setup.anchors = anchors.clone();
        self.announce_to_load();
        Ok(())
    }

    pub(super) fn run_set_growth(&mut self, growth: &Growth<N>) -> Result<()> {
        growth.validate(self.materials())?;
        self.state.growth = Shared::new(growth.clone());
        Ok(())
    }

    pub(super) fn run_add_margin(&mut self, cells: u32) -> Result<()> {
        error::require(!self.grid().is_infinite(), "the margin of an infinite world", cells, "left out")?;
        let mut region = self.region().grown(cells.try_into().unwrap_or(i32::MAX));
        region.min[Y] = self.region().min[Y];
        let state = &mut self.state;
        state.store.grid.widen_to(region)?;
        // What lay against a wall may move.
        state.flow.change_rules(&state.store.materials, &state.setup.settings);
        self.debris_context().disturb_all();
        self.announce_to_load();
        Ok(())
    }

    pub(super) fn run_mark_start(&mut self) {
        let state = &mut self.state;
        state.restart_ledger();
        state.frontier = Frontier::default();
        state.store.cuts = state.setup.settings.detach.then(Default::default);
        state.debris.blasts.clear();
        state.restart_load();
    }
}
