//! The tables of a world file. `docs/world-file.md` gives the format.

use std::panic::{AssertUnwindSafe, catch_unwind};

use landslip::ChunkPos;
use landslip::save::{OpenError, Opened, Opener, SaveChanges, SaveInfo};
use redb::{Database, ReadTransaction, ReadableTable, TableDefinition};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};

type Table = TableDefinition<'static, &'static [u8], &'static [u8]>;

/// The head and the game's data are kept twice, because all is lost without them.
const COPIES: [Table; 2] = [TableDefinition::new("world"), TableDefinition::new("spare")];
const CHUNKS: Table = TableDefinition::new("chunks");
const HEAD: &[u8] = b"head";
const GAME: &[u8] = b"game";

pub(super) fn write<const N: usize>(database: &Database, changes: &SaveChanges<N>, game_data: &[u8]) -> Result<()> {
    changes.failure.clone().map_or(Ok(()), Err)?;
    guarded(|| {
        let mut transaction = database.begin_write()?;
        // Without quick repair, opening after a crash checks every page, and one damaged chunk fails it.
        transaction.set_quick_repair(true);
        let game = [&xxh3_64(game_data).to_le_bytes(), game_data].concat();
        for copy in COPIES {
            let mut table = transaction.open_table(copy)?;
            table.insert(HEAD, &changes.head[..])?;
            table.insert(GAME, &game[..])?;
        }
        let mut table = transaction.open_table(CHUNKS)?;
        for (chunk, record) in &changes.written {
            table.insert(&key(*chunk)[..], &record[..])?;
        }
        for &chunk in &changes.erased {
            table.remove(&key(chunk)[..])?;
        }
        drop(table);
        Ok(transaction.commit()?)
    })
}

/// The first copy of the head that is whole, and what it says.
pub(super) fn head(from: &ReadTransaction) -> Result<(Vec<u8>, SaveInfo)> {
    first_whole(from, HEAD, |head| Ok(SaveInfo::from_head(&head).map(|info| (head, info))?))
}

/// The terrain, and the game's data.
pub(super) fn read<const N: usize>(from: &ReadTransaction, opener: &Opener<N>) -> Result<(Opened<N>, Vec<u8>)> {
    let opened = opener.open_parts(&head(from)?.0, |at| chunk(from, at).ok()?)?;
    Ok((opened, game_data(from)?))
}

pub(super) fn chunk<const N: usize>(from: &ReadTransaction, chunk: ChunkPos<N>) -> Result<Option<Vec<u8>>> {
    get(from, CHUNKS, &key(chunk))
}

pub(super) fn game_data(from: &ReadTransaction) -> Result<Vec<u8>> {
    first_whole(from, GAME, |record| match record.split_first_chunk() {
        Some((&checksum, data)) if checksum == xxh3_64(data).to_le_bytes() => Ok(data.to_vec()),
        _ => Err(Error::Damaged("the game's data does not match its checksum".into())),
    })
}

fn first_whole<T>(from: &ReadTransaction, key: &[u8], check: impl Fn(Vec<u8>) -> Result<T>) -> Result<T> {
    let read = |copy| check(get(from, copy, key)?.ok_or(OpenError::NotASave)?);
    read(COPIES[0]).or_else(|first| read(COPIES[1]).map_err(|_| first))
}

fn get(from: &ReadTransaction, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>> {
    guarded(|| match from.open_table(table) {
        Err(redb::TableError::TableDoesNotExist(_)) => Ok(None),
        table => Ok(table?.get(key)?.map(|value| value.value().to_vec())),
    })
}

/// Chunks that are near along x are near in the file.
fn key<const N: usize>(chunk: ChunkPos<N>) -> Vec<u8> {
    chunk.0.iter().rev().flat_map(|part| part.to_be_bytes()).collect()
}

/// Runs some work of redb's, which may panic on a page that is damaged.
pub(super) fn guarded<T>(work: impl FnOnce() -> std::result::Result<T, redb::Error>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|_| Error::Damaged("its index is broken".into()))?;
    outcome.map_err(|error| match error {
        redb::Error::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => crate::sniff::cut_short(),
        redb::Error::Io(error) => Error::Io(error),
        redb::Error::PreviousIo => Error::Io(std::io::Error::other("an earlier read or write has failed")),
        redb::Error::Corrupted(cause) => Error::Damaged(cause),
        other => Error::Damaged(other.to_string()),
    })
}
