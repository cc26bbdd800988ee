//! Every change to a terrain, as data.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::{Correction, Edit, EditId, Island, Snapshot, Terrain};
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::grid::{ChunkPos, Region};
use crate::data::material::{MaterialDef, MaterialId, Reaction};
use crate::data::settings::Settings;
use crate::data::shape::Shape;
use crate::operations::edit::{Brush, Edited};
use crate::operations::support::Anchors;
use crate::simulation::debris::{BodyState, DebrisId};
use crate::simulation::growth::Growth;
use crate::simulation::stream::{Viewer, ViewerId};

/// A change to a terrain, which can be stored or sent. The methods of [`Terrain`] that change it
/// each apply one. Equal terrains that get the same commands between the same ticks stay equal.
///
/// ```
/// # use landslip::prelude::*;
/// use landslip::{Command, Edit};
///
/// let (mut here, mut there) = (Terrain2::bounded([64, 64])?, Terrain2::bounded([64, 64])?);
/// here.deposit(Shape::ball([32, 32], 9), MaterialId::SAND)?;
/// there.apply(&Command::Edit(Edit::Deposit(Shape::ball([32, 32], 9).into(), MaterialId::SAND.into())))?;
/// assert_eq!(here.state_hash(), there.state_hash());
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "a variant's fields are the arguments of its method")]
pub enum Command<const N: usize> {
    /// Any change to the cells under a shape.
    Edit(Edit<N>),
    /// [`Terrain::extract_unanchored`], or with anchors [`Terrain::extract_unanchored_by`].
    ExtractUnanchored(Option<Anchors<N>>),
    /// [`Terrain::loosen`].
    Loosen(Brush<N>),
    /// [`Terrain::spawn_debris`].
    SpawnDebris {
        stamp: Shape<N>,
        #[serde(with = "BigArray")]
        velocity: [f64; N],
    },
    /// [`Terrain::push_debris`].
    PushDebris {
        debris: DebrisId,
        #[serde(with = "BigArray")]
        change: [f64; N],
    },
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
    SetViewer { id: ViewerId, viewer: Option<Viewer<N>> },
    /// [`Terrain::load_cells`].
    LoadCells(Region<N>),
    /// [`Terrain::load_in_view`].
    LoadInView,
    /// [`Terrain::set_chunk_data`].
    SetChunkData {
        chunk: ChunkPos<N>,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    /// [`Terrain::set_growth`].
    SetGrowth(Growth<N>),
    /// [`Terrain::queue_edit`].
    QueueEdit { priority: i32, edit: Edit<N> },
    /// [`Terrain::move_bodies`].
    MoveBodies(Vec<(DebrisId, BodyState<N>)>),
    /// [`Terrain::set_persistent`].
    SetPersistent { debris: DebrisId, persistent: bool },
    /// [`Terrain::spawn_persistent`].
    SpawnPersistent(Shape<N>),
    #[doc(hidden)]
    Correct(Correction),
    /// [`Terrain::set_placement`].
    SetPlacement {
        #[serde(with = "BigArray")]
        origin: [f64; N],
        cell_size: f64,
    },
    /// [`Terrain::add_margin`].
    AddMargin(u32),
}

/// Something that a replay has to do again.
#[derive(Clone, Debug)]
pub enum Logged<const N: usize> {
    /// [`Terrain::apply`].
    Command(Command<N>),
    /// [`Terrain::restore`].
    Restore(Snapshot<N>),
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
    /// The material that it defined.
    pub material: Option<MaterialId>,
    /// The edit that it queued.
    pub queued: Option<EditId>,
}

impl<const N: usize> Terrain<N> {
    /// Carries out a command. One that fails changes nothing.
    #[inline(never)]
    pub fn apply(&mut self, command: &Command<N>) -> Result<Outcome<N>> {
        let outcome = self.run(command);
        if let Some(log) = self.log.as_mut().filter(|_| outcome.is_ok()) {
            log.push((self.ticks, Logged::Command(command.clone())));
        }
        outcome
    }

    /// Starts or stops keeping each restore, and each command that succeeds, whichever call made it, until it is taken.
    #[doc(hidden)]
    pub fn keep_log(&mut self, keep: bool) {
        self.log = keep.then(|| self.log.take().unwrap_or_default());
    }

    /// What has been kept since the last call, each with the number of ticks that had run before it.
    #[doc(hidden)]
    pub fn take_log(&mut self) -> Vec<(u64, Logged<N>)> {
        self.log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    fn run(&mut self, command: &Command<N>) -> Result<Outcome<N>> {
        let mut outcome = Outcome::default();
        match command {
            Command::Edit(edit) => outcome.edited = self.run_edit(edit)?,
            Command::ExtractUnanchored(anchors) => outcome.islands = self.run_extract(anchors.as_ref())?,
            Command::Loosen(brush) => outcome.islands = self.run_loosen(brush)?,
            Command::SpawnDebris { stamp: shape, velocity } => {
                outcome.debris = self.run_spawn(shape, Vector(*velocity), false)?
            }
            Command::SpawnPersistent(shape) => outcome.debris = self.run_spawn(shape, Vector::ZERO, true)?,
            Command::MoveBodies(states) => self.run_move_bodies(states)?,
            Command::SetPersistent { debris: id, persistent } => self.run_set_persistent(*id, *persistent)?,
            Command::PushDebris { debris: id, change } => self.run_push(*id, Vector(*change))?,
            Command::RemoveDebris(id) => outcome.edited = self.run_remove(*id)?,
            Command::Configure(settings) => self.run_configure(settings)?,
            Command::DefineMaterial(material) => outcome.material = Some(self.run_define_material(material)?),
            Command::SetAnchors(anchors) => self.anchors = anchors.validate().map(|()| anchors.clone())?,
            Command::DefineReaction(reaction) => {
                self.change_materials(|materials| materials.define_reaction(*reaction))?
            }
            Command::SetPlacement { origin, cell_size } => self.run_set_placement(Vector(*origin), *cell_size)?,
            Command::Correct(correction) => self.run_correct(correction)?,
            Command::StepFlow => self.run_flow(),
            Command::MarkStart => self.run_mark_start(),
            Command::SetViewer { id, viewer } => self.run_set_viewer(*id, *viewer)?,
            Command::LoadCells(region) => self.run_load_cells(region)?,
            Command::LoadInView => self.stream_chunks(usize::MAX),
            Command::SetChunkData { chunk, bytes } => self.run_set_chunk_data(*chunk, bytes)?,
            Command::SetGrowth(growth) => self.run_set_growth(growth)?,
            Command::QueueEdit { priority, edit } => outcome.queued = Some(self.run_queue(*priority, edit)?),
            Command::AddMargin(cells) => self.run_add_margin(*cells)?,
        }
        Ok(outcome)
    }

    #[inline]
    pub(super) fn apply_edit(&mut self, edit: Edit<N>) -> Result<Edited<N>> {
        // Edits come by the thousand, and with no log to keep they need no command or outcome around them.
        if self.log.is_none() {
            return self.run_edit(&edit);
        }
        self.apply(&Command::Edit(edit)).map(|outcome| outcome.edited)
    }

    /// For a command that has no input to be wrong.
    pub(super) fn apply_infallible(&mut self, command: &Command<N>) -> Outcome<N> {
        self.apply(command).unwrap_or_default()
    }
}
