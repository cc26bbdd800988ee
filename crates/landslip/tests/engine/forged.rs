//! Saves and corrections whose checksums are right, but that no terrain could have made.

use ciborium::{Value, cbor};
use landslip::prelude::*;
use landslip::replica::Correction;
use landslip::save::{Opener, SaveCursor};
use landslip::{ChunkPos, Edit, limits};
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
    let mut terrain = falling(stage::<2>(64, 64));
    let piece = throw(&mut terrain, [9, 40, 12, 43], [0.0; 2]);
    terrain.set_persistent(piece, true).unwrap();
    throw(&mut terrain, [20, 50, 22, 52], [60.0, 0.0]);
    terrain.explode(Explosion::new([40, 40], 2)).unwrap();
    terrain.queue_edit(0, Edit::Carve(block([0, 0], [1, 1]).into())).unwrap();
    let head = SaveCursor::default().changes(&terrain).head;
    let open = |path, new| Opener::<2>::new().open_parts(&head_with(&head, path, new), |_| None);

    assert!(open("state.debris.blasts.0.speed", 1.0.into()).is_ok());
    for (path, new, cause) in [
        ("state.debris.blasts.0.speed", f64::INFINITY.into(), "an explosion"),
        ("state.debris.blasts.0.radius", (-0.0).into(), "an explosion"),
        ("state.debris.pieces.0.movement.Rigid.velocity.0", f64::MAX.into(), "debris"),
        ("state.debris.pieces.0.movement.Rigid.angular_velocity.2", f64::MAX.into(), "debris"),
        ("state.debris.pieces.0.movement.Rigid.origin.0", 1e9.into(), "debris"),
        ("state.debris.pieces.1.movement.Falling.at.0", i32::MAX.into(), "debris"),
        ("state.debris.pieces.1.movement.Falling.spin", f64::MAX.into(), "debris"),
        ("state.queue.next_id", 0.into(), "a queued edit"),
    ] {
        let error = open(path, new).unwrap_err().to_string();
        assert!(error.contains(cause), "{path}: {error}");
    }
}

fn section(tag: u8, body: &[u8]) -> Vec<u8> {
    [&[tag][..], &(body.len() as u32).to_le_bytes(), body].concat()
}

/// Each record is written as `docs/world-file.md` says, for a chunk whose first cell is stone.
#[test]
fn a_chunk_opens_only_if_every_section_is_known_and_whole() {
    let mut terrain = stage::<2>(64, 64);
    terrain.set_cell([0, 0], STONE).unwrap();
    let head = SaveCursor::default().changes(&terrain).head;
    let open = |sections: &[&[u8]]| {
        let opened = Opener::<2>::new().open_parts(&head, |_| Some(sealed(&[0; 8], &sections.concat()))).unwrap();
        let data = opened.terrain.chunk_data(ChunkPos([0, 0])).unwrap().len();
        opened.damaged.is_empty().then(|| (opened.terrain.cell([0, 0]), data))
    };
    let materials = section(0, &[&STONE.to_bits().to_le_bytes()[..], &[1], &[0; 4095]].concat());
    let (data, color) = (section(1, b"chest"), section(16, &[200, 30, 30, 255]));
    let most_data = limits::CHUNK_DATA as usize;

    assert_eq!(open(&[&materials]), Some((STONE.into(), 0)));
    assert_eq!(open(&[&materials, &data, &color]), Some((Cell::colored(STONE, RED), 5)));
    assert_eq!(open(&[&materials, &section(1, &vec![1; most_data])]), Some((STONE.into(), most_data)));
    let damaged: [(&str, &[&[u8]]); 10] = [
        ("no section", &[]),
        ("no materials", &[&data]),
        ("too much data", &[&materials, &section(1, &vec![1; most_data + 1])]),
        ("out of order", &[&materials, &color, &data]),
        ("twice", &[&materials, &data, &data]),
        ("an unknown section", &[&materials, &section(2, &[7])]),
        ("an unknown channel", &[&materials, &section(200, &[0; 4])]),
        ("cut short", &[&materials, &color[..8]]),
        ("a color too many", &[&materials, &section(16, &[255; 8])]),
        ("no color", &[&materials, &section(16, &[200, 30, 30, 7])]),
    ];
    for (fault, sections) in damaged {
        assert_eq!(open(sections), None, "{fault}");
    }
}

#[test]
fn a_correction_whose_piece_is_not_joined_is_refused() {
    for (gap, is_accepted) in [(0, true), (1, false)] {
        let cells = built::<2>(64, 64, &[[0, 0, 2, 2], [2 + gap, 0, 5, 2]]);
        let (chunk, record) = SaveCursor::default().changes(&cells).written.remove(0);
        let falling = cbor!({
            "at" => [0, 0], "lag" => [0.0, 0.0], "velocity" => [0.0, 0.0], "hardest_knock" => 0.0, "slides" => 0,
            "spin_axis" => [0.0, 0.0, 1.0], "spin" => 0.0, "angle" => 0.0,
        });
        let chunks = [(chunk, Bytes::new(&record))];
        let piece = cbor!({ "id" => 0, "chunks" => chunks, "movement" => { "Falling" => falling.unwrap() } });
        assert_eq!(is_taken(cbor!({ "pieces" => [piece.unwrap()] }).unwrap()), is_accepted);
    }
}

#[test]
fn a_correction_that_patches_a_chunk_twice_is_refused() {
    for (count, is_accepted) in [(1, true), (2, false)] {
        let patch = cbor!([[0, 0], { "Cells" => [(0, Cell::from(STONE))] }]).unwrap();
        let patches = vec![patch; count];
        assert_eq!(is_taken(cbor!({ "loads" => [([0, 0], 0)], "chunks" => patches }).unwrap()), is_accepted);
    }
}

/// Whether a new follower takes a correction of these fields.
fn is_taken(fields: Value) -> bool {
    let mut body = 2u32.to_le_bytes().to_vec();
    ciborium::into_writer(&fields, &mut body).unwrap();
    let correction: Correction = Value::Bytes(sealed(b"correction", &body)).deserialized().unwrap();
    Terrain2::infinite(Archipelago::V1, 1).unwrap().replica().correct(correction).is_ok()
}
