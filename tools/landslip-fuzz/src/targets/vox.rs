//! MagicaVoxel scenes: their graphs, transforms, palettes and sizes.

use fastrand::Rng;
use landslip::{Materials, Terrain};
use landslip_io::{MaterialTable, decode_vox, decode_vox_nodes, encode_glb, encode_vox};

use crate::case::{Case, Dice, log};
use crate::{check, mutate};

#[derive(Debug)]
enum Field {
    Number(i32),
    Text(String),
    Raw(Vec<u8>),
}

type Chunk = (&'static str, Vec<Field>);

pub fn run(case: &mut Case) {
    let file = damaged(&mut case.rng);
    let (table, mut materials) = (MaterialTable::default(), Materials::default());
    let nodes = decode_vox_nodes(&file, &table, &mut materials.clone());
    let Some(grid) = case.count(decode_vox(&file, &table, &mut materials)) else { return };

    for node in nodes.unwrap() {
        assert!(node.grid.iter().all(|(cell, _)| !grid.get(node.cell_in_scene(cell)).is_air()), "a node is misplaced");
    }
    let again = decode_vox(&encode_vox(&grid, &materials).unwrap().bytes, &table, &mut materials.clone());
    assert_eq!(again.map_or(0, |it| it.cell_count()), grid.cell_count(), "voxels are lost when written and read");
    _ = encode_glb(&grid, &materials);
    check::usable(&mut case.rng, Terrain::from_grid(&grid, materials).unwrap());
}

/// The lengths of the chunks are right, so that the damage reaches what is in them.
fn damaged(rng: &mut Rng) -> Vec<u8> {
    let mut chunks = scene(rng);
    for _ in 0..rng.u8(1..4) {
        let at = rng.usize(..chunks.len());
        let (id, fields) = &mut chunks[at];
        match rng.choice(fields.iter_mut()).filter(|_| !rng.one_in(10)) {
            Some(Field::Number(it)) => *it = if rng.bool() { rng.i32(-1..8) } else { mutate::integer(rng) as i32 },
            Some(Field::Text(it)) => {
                *it = mutate::text(rng, it, &["_hidden", "_f", "_t", "_r", "_emit", "_blend", "1"])
            }
            Some(Field::Raw(it)) => mutate::bytes(rng, it),
            None => *id = "NOTE",
        }
        log(format!("{:?}", chunks[at]));
    }
    let body = Vec::from_iter(chunks.iter().flat_map(|(id, fields)| {
        let content = bytes(fields);
        [id.as_bytes(), &bytes(&numbers([content.len() as i32, 0])), &content].concat()
    }));
    [b"VOX ", &200i32.to_le_bytes(), b"MAIN", &bytes(&numbers([0, body.len() as i32]))[..], &body].concat()
}

fn scene(rng: &mut Rng) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    let mut add = |id, parts: Vec<Vec<Field>>| chunks.push((id, parts.into_iter().flatten().collect()));
    for _ in 0..2 {
        let (side, count) = (rng.pick(&[1, 5, 255]), rng.i32(0..20));
        let voxels =
            (0..count).flat_map(|_| [rng.u8(..side), rng.u8(..side), rng.u8(..side), rng.pick(&[0, 1, 2, 3, 255])]);
        add("SIZE", vec![numbers([side.into(); 3])]);
        add("XYZI", vec![numbers([count]), vec![Field::Raw(voxels.collect())]]);
    }
    for (node, child) in [(0, 1), (2, 3), (4, 5), (6, 3)] {
        let step = format!("{} {} {}", rng.i8(..), rng.i8(..), rng.i8(..));
        let turn = (rng.pick(&[1, 2, 4, 6, 8, 9]) | rng.u8(..8) << 4).to_string();
        let frame = dict(&[("_t", &step), ("_r", &turn), ("_f", "0")]);
        add("nTRN", vec![numbers([node]), dict(&[("_name", "door")]), numbers([child, -1, 0, 1]), frame]);
    }
    add("nGRP", vec![numbers([1, 0, 3, 2, 4, 6])]);
    add("nSHP", vec![numbers([3, 0, 1, 0, 0])]);
    add("nSHP", vec![numbers([5, 0, 2, 1]), dict(&[("_f", "1")]), numbers([0]), dict(&[("_f", "2")])]);
    add("LAYR", vec![numbers([0]), dict(&[("_hidden", "0")]), numbers([-1])]);
    add("RGBA", vec![vec![Field::Raw((0..1024).map(|_| rng.u8(..)).collect())]]);
    add("MATL", vec![numbers([1]), dict(&[("_type", "_glass"), ("_trans", "0.5")])]);
    add("MATL", vec![numbers([2]), dict(&[("_type", "_blend"), ("_alpha", "0.2"), ("_emit", "0.5"), ("_flux", "2")])]);
    add("MATT", vec![numbers([3, 3, 0.5f32.to_bits() as i32])]);
    chunks
}

fn numbers<const COUNT: usize>(numbers: [i32; COUNT]) -> Vec<Field> {
    numbers.map(Field::Number).into()
}

fn dict(pairs: &[(&str, &str)]) -> Vec<Field> {
    let texts = pairs.iter().flat_map(|&(key, value)| [key, value]).map(|text| Field::Text(text.into()));
    [Field::Number(pairs.len() as i32)].into_iter().chain(texts).collect()
}

fn bytes(fields: &[Field]) -> Vec<u8> {
    let each = fields.iter().flat_map(|field| match field {
        Field::Number(number) => number.to_le_bytes().into(),
        Field::Text(text) => [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat(),
        Field::Raw(bytes) => bytes.clone(),
    });
    each.collect()
}
