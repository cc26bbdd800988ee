//! Saves and corrections whose checksums are right, but that no terrain could have made.

use ciborium::Value;
use landslip::prelude::*;
use landslip::save::{Opener, SaveCursor};
use landslip::{ChunkPos, Correction, Edit, limits};
use serde_bytes::Bytes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::scenes::*;

fn body_of(record: &[u8]) -> Vec<u8> {
    lz4_flex::decompress_size_prepended(&record[8..]).unwrap()
}

fn sealed(key: &[u8], body: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::compress_prepend_size(body);
    [&xxh3_64_with_seed(&packed, xxh3_64(key)).to_le_bytes()[..], &packed].concat()
}

/// A head with one value replaced. The path has the names of fields and the numbers of items.
fn head_with(head: &[u8], path: &str, new: Value) -> Vec<u8> {
    let mut body = body_of(head);
    let mut all: Value = ciborium::from_reader(&body.split_off(4)[..]).unwrap();
    *path.split('.').fold(&mut all, |value, step| match value {
        Value::Map(fields) => &mut fields.iter_mut().find(|(name, _)| name.as_text() == Some(step)).unwrap().1,
        list => &mut list.as_array_mut().unwrap()[step.parse::<usize>().unwrap()],
    }) = new;
    ciborium::into_writer(&all, &mut body).unwrap();
    sealed(b"head", &body)
}

#[test]
fn a_head_that_cannot_be_is_refused_with_the_cause() {
    let mut terrain = stage::<2>(64, 64);
    let piece = throw(&mut terrain, [9, 40, 12, 43], [0.0; 2]);
    terrain.set_persistent(piece, true).unwrap();
    terrain.explode(Explosion::new([40, 40], 2)).unwrap();
    terrain.queue_edit(0, Edit::Carve(block([0, 0], [1, 1]).into())).unwrap();
    let head = SaveCursor::default().changes(&terrain).head;
    let open = |path, new| Opener::<2>::new().open_parts(&head_with(&head, path, new), |_| None);

    assert!(open("blasts.0.speed", 1.0.into()).is_ok());
    for (path, new, cause) in [
        ("blasts.0.speed", f64::INFINITY.into(), "an explosion"),
        ("blasts.0.radius", (-0.0).into(), "an explosion"),
        ("pieces.0.velocity.0", f64::MAX.into(), "debris"),
        ("pieces.0.spin", f64::MAX.into(), "debris"),
        ("pieces.0.rigid.anchor.0", 1e9.into(), "debris"),
        ("queue.next_id", 0.into(), "a queued edit"),
    ] {
        let error = open(path, new).unwrap_err().to_string();
        assert!(error.contains(cause), "{path}: {error}");
    }
}

#[test]
fn a_chunk_with_too_much_data_is_damaged() {
    let (mut terrain, chunk) = (stage::<2>(64, 64), ChunkPos([0, 0]));
    terrain.set_chunk_data(chunk, vec![1; limits::CHUNK_DATA as usize]).unwrap();
    let saved = SaveCursor::default().changes(&terrain);
    for (more, damaged) in [(0, vec![]), (1, vec![chunk])] {
        let record = sealed(&[0; 8], &[body_of(&saved.written[0].1), vec![1; more]].concat());
        assert_eq!(Opener::<2>::new().open_parts(&saved.head, |_| Some(record.clone())).unwrap().damaged, damaged);
    }
}

#[test]
fn a_correction_whose_piece_is_not_joined_is_refused() {
    for (gap, is_accepted) in [(0, true), (1, false)] {
        let cells = built::<2>(64, 64, &[[0, 0, 2, 2], [2 + gap, 0, 5, 2]]);
        let (chunk, record) = SaveCursor::default().changes(&cells).written.remove(0);
        let (none, chunks) = (0u8, vec![(chunk, Bytes::new(&record))]);
        let piece = (0u64, chunks, [0; 2], [0.0; 4], 0u16, [0.0; 6], none);
        let bytes = postcard::to_allocvec(&([none; 6], vec![piece], none)).unwrap();
        let correction: Correction = postcard::from_bytes(&postcard::to_allocvec(&bytes).unwrap()).unwrap();

        let mut follower = Terrain2::infinite(Archipelago::V1, 1).unwrap().follower();
        assert_eq!(follower.correct(correction).is_ok(), is_accepted);
    }
}
