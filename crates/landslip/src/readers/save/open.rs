//! What a game says about the saves that it opens.

use std::sync::Arc;

use super::bytes;
use super::cursor::SaveCursor;
use super::error::OpenError;
use super::head::Head;
use super::materials::{self, Matching};
use crate::data::format;
use crate::data::grid::ChunkPos;
use crate::data::material::{MaterialId, Materials, Renumbering};
use crate::simulation::generate::{Archipelago, Generator, GeneratorId};
use crate::simulation::state::{Opening, State};
use crate::simulation::stream::{ChunkStore, Shelved};
use crate::terrain::Terrain;

/// Opens saves. The default takes the materials as they were saved, and knows the built-in generators.
///
/// ```
/// # use landslip::prelude::*;
/// # use landslip::save::Opener;
/// # use landslip::Materials;
/// # let bytes = Terrain2::bounded([8, 8])?.to_bytes();
/// let mut materials = Materials::default();
/// let armor = materials.define(MaterialDef::new("armor", [120, 130, 145]))?;
///
/// let opener = Opener::new().with_materials(materials).rename("iron", armor);
/// let terrain: Terrain2 = opener.open(&bytes)?.terrain;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Opener<const N: usize> {
    matching: Matching,
    generators: Vec<Arc<dyn Generator<N>>>,
    fallback: Option<Arc<dyn Generator<N>>>,
}

/// A terrain from a save.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opened<const N: usize> {
    /// It goes on exactly as the saved one would have, if nothing was damaged or redefined.
    pub terrain: Terrain<N>,
    /// The chunks whose records are damaged or missing, in order. Each is as it was generated, or
    /// air in a bounded terrain. With any, the ledger starts again.
    pub damaged: Vec<ChunkPos<N>>,
    /// For the material ids that the game saved beside it.
    pub renumbering: Renumbering,
    /// Goes on saving to the store that it came from.
    pub cursor: SaveCursor<N>,
}

impl<const N: usize> Opener<N> {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the terrain the game's materials and reactions. Saved cells are matched to them by name.
    pub fn with_materials(mut self, materials: Materials) -> Self {
        self.matching.materials = Some(materials);
        self
    }

    /// Turns the save's material of this name into another, which may be air, wherever the save has it.
    pub fn rename(mut self, saved: impl Into<String>, material: MaterialId) -> Self {
        self.matching.renames.push((saved.into(), material));
        self
    }

    /// Adds the materials that only the save has, as it defines them.
    pub fn keep_unknown_materials(mut self) -> Self {
        self.matching.keeps_unknown = true;
        self
    }

    /// Offers a generator, for saves with its name, version and settings. A game may offer several.
    pub fn with_generator(mut self, generator: impl Generator<N>) -> Self {
        self.generators.push(Arc::new(generator));
        self
    }

    /// Takes this generator for a save whose own is not on offer. The chunks that were changed stay as
    /// they are and all others are this one's, so there may be seams.
    pub fn or_generator(self, generator: impl Generator<N>) -> Self {
        Self { fallback: Some(Arc::new(generator)), ..self }
    }

    /// Opens the bytes from [`Terrain::to_bytes`].
    pub fn open(&self, bytes: &[u8]) -> Result<Opened<N>, OpenError> {
        let mut records = bytes::split(bytes)?;
        self.open_parts(records.next().unwrap_or_default(), |_| records.next().map(<[u8]>::to_vec))
    }

    /// Opens what a store has from a [`SaveCursor`]. `record` is asked for each stored chunk, in order.
    pub fn open_parts(
        &self,
        head: &[u8],
        mut record: impl FnMut(ChunkPos<N>) -> Option<Vec<u8>>,
    ) -> Result<Opened<N>, OpenError> {
        self.open_records(head, &mut record, None)
    }

    /// Like [`open_parts`](Self::open_parts), but the changed chunks that are not loaded stay in the store until they are
    /// needed, as after [`SaveCursor::release`]. So only damage to the others is found at once. A save with other
    /// materials, or in an older format, is read whole.
    pub fn open_store(&self, head: &[u8], store: &Arc<dyn ChunkStore<N>>) -> Result<Opened<N>, OpenError> {
        let mut failure = None;
        let mut record = |chunk| store.read(chunk).map_err(|cause| failure = Some(cause)).ok().flatten();
        let opened = self.open_records(head, &mut record, Some(store));
        failure.map_or(opened, |cause| Err(OpenError::Unreadable(cause)))
    }

    #[inline(never)]
    pub(crate) fn open_records(
        &self,
        head: &[u8],
        record: &mut dyn FnMut(ChunkPos<N>) -> Option<Vec<u8>>,
        store: Option<&Arc<dyn ChunkStore<N>>>,
    ) -> Result<Opened<N>, OpenError> {
        let (head, format) = Head::<N>::decode(head)?;
        let generator = head.generator.as_ref().map(|id| self.find_generator(id)).transpose()?;
        let is_same_generator = generator.as_deref().map(GeneratorId::of) == head.generator;
        let (materials, ids) = materials::reconcile(&self.matching, head.state.materials())?;

        let mut stored: Vec<_> = head.stored.iter().collect();
        stored.sort_unstable();
        let record = &mut |chunk| format::upgrade_chunk(format, chunk, record(chunk)?);
        let digests = head.digests.as_chunks().0;
        let store = store.filter(|_| format == format::CURRENT && digests.len() == stored.len());
        let unread =
            |number: usize| store.map(|store| Shelved::in_store(store.clone(), u64::from_le_bytes(digests[number])));
        let listed = stored.iter().enumerate().map(|(number, &chunk)| (chunk, unread(number))).collect();
        let opening = Opening { generator, is_same_generator, materials, ids: &ids, stored: listed, record };
        let (state, damaged) = State::restore(head.state, opening).map_err(OpenError::of_bad_state)?;
        let terrain = Terrain::with_state(state);

        // The next save writes a head with these ids and the current format, so it has to write any other record again.
        let are_current = format == format::CURRENT && ids.changes_nothing();
        let stored = stored.into_iter().map(|chunk| (chunk, are_current && damaged.binary_search(&chunk).is_err()));
        let cursor = SaveCursor::after_opening(&terrain, stored);
        Ok(Opened { terrain, damaged, renumbering: ids, cursor })
    }

    fn find_generator(&self, saved: &GeneratorId) -> Result<Arc<dyn Generator<N>>, OpenError> {
        let offered = || self.generators.iter().map(|generator| (GeneratorId::of(&**generator), generator));
        let found = offered().find(|(id, _)| id == saved).map(|(_, generator)| generator.clone());
        let built_in = || Archipelago::from_id(saved).map(|islands| Arc::new(islands) as _);
        found.or_else(built_in).or_else(|| self.fallback.clone()).ok_or_else(|| {
            let given = offered().map(|(id, _)| id).max_by_key(|id| id.name == saved.name);
            OpenError::OtherGenerator { saved: saved.clone(), given }
        })
    }
}

impl<const N: usize> std::fmt::Debug for Opener<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Opener").field("renames", &self.matching.renames).finish_non_exhaustive()
    }
}
