//! Every change to a terrain, as data.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::{Correction, Edit, EditId, Explosion, Island, Terrain};
use crate::debris::{BodyState, DebrisId};
use crate::edit::{Brush, Edited, Tint};
use crate::error::Result;
use crate::grid::{Cell, ChunkPos, Grid, Region};
use crate::growth::Growth;
use crate::material::{MaterialDef, MaterialId, Reaction};
use crate::settings::Settings;
use crate::shape::Shape;
use crate::stream::{Viewer, ViewerId};
use crate::support::Anchors;

/// A change to a terrain, which can be stored or sent. The methods of [`Terrain`] that change it
/// each apply one. Equal terrains that get the same commands between the same ticks stay equal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command<const N: usize> {
    /// [`Terrain::carve`].
    Carve(Brush<N>),
    /// [`Terrain::deposit`].
    Deposit(Brush<N>, Cell),
    /// [`Terrain::stamp`].
    Stamp(Brush<N>),
    /// [`Terrain::recolor`].
    Recolor(Brush<N>, Tint),
    /// [`Terrain::fill`].
    Fill(Shape<N>, Cell),
    /// [`Terrain::write_cells`].
    WriteCells(Grid<N>),
    /// [`Terrain::explode`].
    Explode(Explosion<N>),
    /// [`Terrain::extract_unanchored`], or with anchors [`Terrain::extract_unanchored_by`].
    ExtractUnanchored(Option<Anchors<N>>),
    /// [`Terrain::loosen`].
    Loosen(Brush<N>),
    /// [`Terrain::spawn_debris`], with the velocity.
    SpawnDebris(Shape<N>, #[serde(with = "BigArray")] [f64; N]),
    /// [`Terrain::push_debris`].
    PushDebris(DebrisId, #[serde(with = "BigArray")] [f64; N]),
    /// [`Terrain::remove_debris`].
    RemoveDebris(DebrisId),
    /// [`Terrain::configure`].
    Configure(Settings),
    /// [`Terrain::define_material`].
    DefineMaterial(MaterialDef),
    /// [`Terrain::define_reaction`].
    DefineReaction(Reaction),
    /// [`Terrain::step_flow`].
    StepFlow,
    /// [`Terrain::set_anchors`].
    SetAnchors(Anchors<N>),
    /// [`Terrain::mark_start`].
    MarkStart,
    /// [`Terrain::set_viewer`], or with none [`Terrain::remove_viewer`].
    SetViewer(ViewerId, Option<Viewer<N>>),
    /// [`Terrain::load_cells`].
    LoadCells(Region<N>),
    /// [`Terrain::load_in_view`].
    LoadInView,
    /// [`Terrain::set_chunk_data`].
    SetChunkData(ChunkPos<N>, Vec<u8>),
    /// [`Terrain::set_growth`].
    SetGrowth(Growth<N>),
    /// [`Terrain::queue_edit`], with the priority.
    QueueEdit(i32, Edit<N>),
    /// [`Terrain::move_bodies`].
    MoveBodies(Vec<(DebrisId, BodyState<N>)>),
    /// [`Terrain::set_persistent`].
    SetPersistent(DebrisId, bool),
    /// [`Terrain::spawn_persistent`].
    SpawnPersistent(Shape<N>),
    /// [`Terrain::correct`].
    Correct(Correction),
    /// [`Terrain::set_placement`].
    SetPlacement(#[serde(with = "BigArray")] [f64; N], f64),
}

/// What a [`Command`] did. A field that does not apply to it is empty.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome<const N: usize> {
    /// The cells that it removed and added.
    pub edited: Edited<N>,
    /// What it extracted or loosened.
    pub islands: Vec<Island<N>>,
    /// The pieces that it spawned.
    pub debris: Vec<DebrisId>,
    /// The material that it defined, or else air.
    pub material: MaterialId,
    /// The edit that it queued.
    pub queued: EditId,
}

impl<const N: usize> Terrain<N> {
    /// Carries out a command. One that fails changes nothing.
    #[inline]
    pub fn apply(&mut self, command: &Command<N>) -> Result<Outcome<N>> {
        let outcome = self.run(command);
        if let Some(log) = self.log.as_mut().filter(|_| outcome.is_ok()) {
            log.push((self.ticks, command.clone()));
        }
        outcome
    }

    /// Starts or stops keeping each command that succeeds, whichever call made it, until it is [taken](Self::take_log).
    pub fn keep_log(&mut self, keep: bool) {
        self.log = keep.then(|| self.log.take().unwrap_or_default());
    }

    /// The commands since the last call, each with the number of ticks that had run before it.
    pub fn take_log(&mut self) -> Vec<(u64, Command<N>)> {
        self.log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// What a tick does by itself is not logged.
    #[inline]
    pub(super) fn run(&mut self, command: &Command<N>) -> Result<Outcome<N>> {
        let mut outcome = Outcome::default();
        match command {
            Command::Carve(brush) => outcome.edited = self.run_deposit(brush, Cell::AIR)?,
            Command::Deposit(brush, contents) => outcome.edited = self.run_deposit(brush, *contents)?,
            Command::Stamp(brush) => outcome.edited = self.run_stamp(brush)?,
            Command::Recolor(brush, tint) => self.run_recolor(brush, *tint)?,
            Command::Fill(shape, contents) => outcome.edited = self.run_fill(shape, *contents)?,
            Command::WriteCells(cells) => outcome.edited = self.run_write_cells(cells)?,
            Command::Explode(explosion) => outcome.edited = self.run_explode(explosion)?,
            Command::ExtractUnanchored(anchors) => outcome.islands = self.run_extract(anchors.as_ref())?,
            Command::Loosen(brush) => outcome.islands = self.run_loosen(brush)?,
            Command::SpawnDebris(shape, velocity) => outcome.debris = self.run_spawn(shape, *velocity, false)?,
            Command::SpawnPersistent(shape) => outcome.debris = self.run_spawn(shape, [0.0; N], true)?,
            Command::MoveBodies(states) => self.run_move_bodies(states)?,
            Command::SetPersistent(id, persistent) => self.run_set_persistent(*id, *persistent)?,
            Command::PushDebris(id, change) => self.run_push(*id, *change)?,
            Command::RemoveDebris(id) => outcome.edited = self.run_remove(*id)?,
            Command::Configure(settings) => self.run_configure(settings)?,
            Command::DefineMaterial(material) => outcome.material = self.run_define_material(material)?,
            Command::SetAnchors(anchors) => self.anchors = anchors.validate().map(|()| anchors.clone())?,
            Command::DefineReaction(reaction) => {
                self.change_materials(|materials| materials.define_reaction(*reaction))?
            }
            Command::SetPlacement(origin, cell_size) => self.run_set_placement(*origin, *cell_size)?,
            Command::Correct(correction) => self.run_correct(correction)?,
            Command::StepFlow => self.run_flow(),
            Command::MarkStart => self.run_mark_start(),
            Command::SetViewer(id, viewer) => self.run_set_viewer(*id, *viewer)?,
            Command::LoadCells(region) => self.run_load_cells(region)?,
            Command::LoadInView => self.stream_chunks(usize::MAX),
            Command::SetChunkData(chunk, bytes) => self.run_set_chunk_data(*chunk, bytes)?,
            Command::SetGrowth(growth) => self.run_set_growth(growth)?,
            Command::QueueEdit(priority, edit) => outcome.queued = self.run_queue(*priority, edit)?,
        }
        Ok(outcome)
    }

    #[inline]
    pub(super) fn apply_edit(&mut self, command: &Command<N>) -> Result<Edited<N>> {
        self.apply(command).map(|outcome| outcome.edited)
    }

    /// For a command that has no input to be wrong.
    pub(super) fn apply_infallible(&mut self, command: &Command<N>) -> Outcome<N> {
        self.apply(command).unwrap_or_default()
    }
}
