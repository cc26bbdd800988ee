//! A save in one piece, made a few chunks at a time.

use super::bytes;
use super::cursor::changed_in_memory;
use super::head::Head;
use crate::base::error::{Error, Result};
use crate::data::grid::{ChunkPos, Contents, Layout};
use crate::simulation::stream::Shelved;
use crate::terrain::Terrain;

/// Makes [the bytes](Terrain::to_bytes) of a terrain over several frames, while the terrain goes on. They are of the moment
/// at which the encoder was made.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([512, 256])?;
/// # terrain.deposit(Shape::cuboid([0, 0], [512, 128]), MaterialId::STONE)?;
/// let (mut encoder, hash) = (terrain.encoder(), terrain.state_hash());
/// while !encoder.advance(20_000) {
///     terrain.tick();
/// }
/// let opened = landslip::save::Opener::<2>::new().open(&encoder.finish()?)?;
/// assert_eq!(opened.terrain.state_hash(), hash);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Encoder<const N: usize> {
    bytes: Vec<u8>,
    waiting: std::vec::IntoIter<(ChunkPos<N>, Waiting<N>)>,
    failure: Option<Error>,
}

#[derive(Clone)]
enum Waiting<const N: usize> {
    Loaded(Box<Contents<N>>),
    Shelved(Shelved<N>),
}

impl<const N: usize> Terrain<N> {
    /// Starts on its bytes. It shares the chunks, and encodes all the rest of the state at once.
    #[inline(never)]
    pub fn encoder(&self) -> Encoder<N> {
        let loaded = changed_in_memory(self).map(|(chunk, contents)| (chunk, Waiting::Loaded(contents.into())));
        let shelved = self.state().extent.all_shelved().map(|(chunk, it)| (chunk, Waiting::Shelved(it.clone())));
        let mut waiting: Vec<_> = loaded.chain(shelved).collect();
        waiting.sort_unstable_by_key(|&(chunk, _)| chunk);
        let head = Head::encode(self, &Vec::from_iter(waiting.iter().map(|&(chunk, _)| chunk)));
        Encoder { bytes: bytes::start(&head), waiting: waiting.into_iter(), failure: None }
    }
}

impl<const N: usize> Encoder<N> {
    /// Encodes chunks of about this many cells, and at least one. It says whether all are done.
    #[inline(never)]
    pub fn advance(&mut self, cells: usize) -> bool {
        for (chunk, waiting) in self.waiting.by_ref().take((cells / Layout::<N>::CELLS).max(1)) {
            match waiting {
                Waiting::Loaded(contents) => bytes::append(&mut self.bytes, &contents.encode(chunk)),
                Waiting::Shelved(shelved) => {
                    let record = shelved.record(chunk).map_err(|error| self.failure = Some(error));
                    bytes::append(&mut self.bytes, &record.unwrap_or_default());
                }
            }
        }
        self.waiting.len() == 0
    }

    /// Encodes what is left, and returns the bytes. It fails if a far chunk could not be read from its
    /// [store](super::ChunkStore).
    pub fn finish(self) -> Result<Vec<u8>> {
        let (bytes, failure) = self.into_parts();
        failure.map_or(Ok(bytes), Err)
    }

    pub(super) fn into_parts(mut self) -> (Vec<u8>, Option<Error>) {
        self.advance(usize::MAX);
        (self.bytes, self.failure)
    }
}

impl<const N: usize> std::fmt::Debug for Encoder<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Encoder").field("chunks_left", &self.waiting.len()).finish_non_exhaustive()
    }
}
