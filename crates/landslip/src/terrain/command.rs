//! Every change to a terrain, as data.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::{Logged, Terrain};
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::grid::{Cell, ChunkPos, Region, Space};
use crate::data::id::{CharacterId, DebrisId, EditId, WeightId};
use crate::data::material::{MaterialDef, MaterialId, Reaction};
use crate::data::settings::Settings;
use crate::data::shape::Shape;
use crate::operations::edit::{Brush, Edit, Edited};
use crate::operations::support::Anchors;
use crate::simulation::blow::{Blow, Struck};
use crate::simulation::correction::{self, Correction};
use crate::simulation::debris::Spawn;
use crate::simulation::event::Island;
use crate::simulation::growth::Growth;
use crate::simulation::load::Weight;
use crate::simulation::piece::{BodyState, Path, Pose};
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
    /// [`Terrain::correct`].
    Correct(Correction),
    /// [`Terrain::set_placement`].
    SetPlacement {
        #[serde(with = "BigArray")]
        origin: [f64; N],
        cell_size: f64,
    },
    /// [`Terrain::add_margin`].
    AddMargin(u32),
    /// [`Terrain::spawn_prop`].
    SpawnProp {
        shape: Shape<N>,
        contents: Cell,
        #[serde(with = "BigArray")]
        velocity: [f64; N],
    },
    /// [`Terrain::push_debris_at`].
    PushDebrisAt {
        debris: DebrisId,
        #[serde(with = "BigArray")]
        point: [f64; N],
        #[serde(with = "BigArray")]
        impulse: [f64; N],
    },
    /// [`Terrain::set_debris_velocity`].
    SetDebrisVelocity {
        debris: DebrisId,
        #[serde(with = "BigArray")]
        velocity: [f64; N],
        spin: [f64; 3],
    },
    /// [`Terrain::set_debris_pose`].
    SetDebrisPose { debris: DebrisId, pose: Pose<N> },
    /// [`Terrain::drive_debris`], or with no path [`Terrain::release_debris`].
    DriveDebris { debris: DebrisId, path: Option<Path<N>> },
    /// [`Terrain::strike`].
    Strike(Blow<N>),
    /// [`Terrain::show_character`] with the cells that the box is in, or with none [`Terrain::hide_character`].
    ShowCharacter { id: CharacterId, cells: Option<Region<N>> },
    /// [`Terrain::set_weight`], or with none [`Terrain::remove_weight`].
    SetWeight { id: WeightId, weight: Option<Weight<N>> },
}

impl<const N: usize> From<Edit<N>> for Command<N> {
    fn from(edit: Edit<N>) -> Self {
        Self::Edit(edit)
    }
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
    /// What its blow did, if that met anything.
    pub struck: Option<Struck<N>>,
}

impl<const N: usize> Terrain<N> {
    /// Carries out a command. One that fails changes nothing.
    #[inline(never)]
    pub fn apply(&mut self, command: &Command<N>) -> Result<Outcome<N>> {
        let outcome = self.run(command);
        self.state.mend_imprint();
        let outcome = outcome?;
        if let Some(log) = &mut self.log {
            log.push((self.state.ticks, Logged::Command(command.clone())));
        }
        Ok(outcome)
    }

    fn run(&mut self, command: &Command<N>) -> Result<Outcome<N>> {
        let mut outcome = Outcome::default();
        match command {
            Command::Edit(edit) => outcome.edited = self.run_edit(edit)?,
            Command::QueueEdit { priority, edit } => outcome.queued = Some(self.run_queue_edit(*priority, edit)?),
            Command::SetChunkData { chunk, bytes } => self.run_set_chunk_data(*chunk, bytes)?,

            Command::ExtractUnanchored(anchors) => outcome.islands = self.run_extract(anchors.as_ref())?,
            Command::Loosen(brush) => outcome.islands = self.run_loosen(brush)?,
            Command::SpawnDebris { stamp, velocity } => {
                outcome.debris = self.run_spawn(stamp, Spawn::Thrown(Vector(*velocity)))?
            }
            Command::SpawnPersistent(stamp) => outcome.debris = self.run_spawn(stamp, Spawn::Persistent)?,
            Command::PushDebris { debris, change } => self.debris_context().push(*debris, Vector(*change))?,
            Command::SpawnProp { shape, contents, velocity } => {
                outcome.debris = self.run_spawn_prop(shape, *contents, Vector(*velocity))?
            }
            Command::PushDebrisAt { debris, point, impulse } => {
                self.debris_context().push_at(*debris, Vector(*point), Vector(*impulse))?
            }
            Command::SetDebrisVelocity { debris, velocity, spin } => {
                self.debris_context().set_velocity(*debris, Vector(*velocity), Vector(*spin))?
            }
            Command::SetDebrisPose { debris, pose } => self.debris_context().set_pose(*debris, pose)?,
            Command::DriveDebris { debris, path } => self.debris_context().drive(*debris, path.as_ref())?,
            Command::Strike(blow) => outcome.struck = self.debris_context().strike(blow)?,
            Command::ShowCharacter { id, cells } => self.debris_context().show_character(*id, *cells)?,
            Command::RemoveDebris(debris) => outcome.edited = self.debris_context().remove(*debris)?,
            Command::MoveBodies(states) => self.debris_context().move_bodies(states)?,
            Command::SetPersistent { debris, persistent } => {
                self.debris_context().set_persistent(*debris, *persistent)?
            }
            Command::StepFlow => {
                self.debris_context().make_way();
                let thrown = self.run_flow();
                self.debris_context().throw(&thrown);
            }

            Command::Configure(settings) => self.run_configure(settings)?,
            Command::DefineMaterial(material) => outcome.material = Some(self.run_define_material(material)?),
            Command::DefineReaction(reaction) => self.run_define_reaction(*reaction)?,
            Command::SetAnchors(anchors) => self.run_set_anchors(anchors)?,
            Command::SetGrowth(growth) => self.run_set_growth(growth)?,
            Command::SetPlacement { origin, cell_size } => {
                self.run_set_placement(Space { origin: Vector(*origin), cell_size: *cell_size })?;
            }
            Command::AddMargin(cells) => self.run_add_margin(*cells)?,
            Command::SetWeight { id, weight } => self.state.load.set_weight(*id, *weight, &self.state.setup.space)?,
            Command::MarkStart => self.run_mark_start(),

            Command::SetViewer { id, viewer } => self.state.viewers.set(*id, *viewer, &self.state.setup.space)?,
            Command::LoadCells(region) => self.run_load_cells(region)?,
            Command::LoadInView => self.stream_chunks(usize::MAX),
            Command::Correct(correction) => correction::apply(correction, &mut self.state, &mut self.events)?,
        }
        Ok(outcome)
    }

    #[inline]
    pub(super) fn apply_edit(&mut self, edit: Edit<N>) -> Result<Edited<N>> {
        // Edits come by the thousand, and with no log to keep they need no command or outcome around them.
        if self.log.is_none() {
            let edited = self.run_edit(&edit);
            self.state.mend_imprint();
            return edited;
        }
        self.apply(&Command::Edit(edit)).map(|outcome| outcome.edited)
    }

    /// For a command that has no input to be wrong.
    pub(super) fn apply_infallible(&mut self, command: &Command<N>) -> Outcome<N> {
        self.apply(command).unwrap_or_default()
    }
}
