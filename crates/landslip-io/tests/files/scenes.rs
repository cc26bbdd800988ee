//! MagicaVoxel scenes.

use std::array::from_fn;
use std::collections::BTreeMap;

use fastrand::Rng;
use landslip::Materials;
use landslip::prelude::*;
use landslip_io::{Error, MaterialTable, decode_vox, decode_vox_nodes, encode_vox};

use crate::assert_fails;
use crate::vox_builder::{Vox, numbers};

fn read(bytes: &[u8]) -> Result<Grid3, Error> {
    decode_vox(bytes, &MaterialTable::default(), &mut Materials::default())
}

/// Each cell's palette index.
fn indices(grid: &Grid3) -> BTreeMap<[i32; 3], u8> {
    grid.iter().map(|(cell, contents)| (cell, contents.color.unwrap()[0])).collect()
}

fn dot() -> Vox {
    Vox::default().model([1; 3], &[[0, 0, 0, 1]]).palette()
}

#[test]
fn a_file_with_no_graph_is_its_first_model_with_y_up_and_the_right_colors() {
    let file = Vox::default().model([9; 3], &[[2, 2, 2, 1], [2, 5, 3, 255]]).model([1; 3], &[[0, 0, 0, 9]]).palette();
    let grid = read(&file.bytes()).unwrap();
    assert_eq!(grid.region(), Region::of_size([1, 2, 4]));
    assert_eq!(indices(&grid), [([0, 0, 3], 1), ([0, 1, 0], 255)].into());
}

#[test]
fn every_nested_turn_of_odd_and_even_models_lands_on_its_cells() {
    let packed: Vec<u8> = (0..128).filter(|r| r & 3 != 3 && r >> 2 & 3 != 3 && r & 3 != r >> 2 & 3).collect();
    let turn = |packed: u8, point: [f64; 3]| -> [f64; 3] {
        let columns = [packed & 3, packed >> 2 & 3, 3 - (packed & 3) - (packed >> 2 & 3)];
        from_fn(|row| point[usize::from(columns[row])] * if packed >> (4 + row) & 1 == 1 { -1.0 } else { 1.0 })
    };
    let mut rng = Rng::with_seed(1);
    for &inner in &packed {
        let (outer, size) = (packed[rng.usize(..48)], [(); 3].map(|()| rng.i32(2..8)));
        let voxels = [[0, 0, 0, 2], [1, 0, 0, 3], [0, 1, 0, 4], [size[0] as u8 - 1, 1, size[2] as u8 - 1, 5]];
        let file = dot()
            .model(size, &voxels)
            .transform([0, 1, -1], &[], &[])
            .group(1, &[2, 4])
            .transform([2, 3, 0], &[], &[])
            .shape(3, 0)
            .transform([4, 5, 0], &[("_name", "arm")], &[("_r", &outer.to_string()), ("_t", "40 -7 3")])
            .transform([5, 6, 0], &[], &[("_r", &inner.to_string()), ("_t", "1 2 -5")])
            .shape(6, 1)
            .bytes();
        let mut expected = vec![([0; 3], 1)];
        for voxel in voxels {
            let point = turn(inner, from_fn(|axis| f64::from(voxel[axis]) + 0.5 - f64::from(size[axis] / 2)));
            let point = turn(outer, from_fn(|axis| point[axis] + [1.0, 2.0, -5.0][axis]));
            let [x, y, z] = from_fn(|axis| (point[axis] + [40.0, -7.0, 3.0][axis]).floor() as i32);
            expected.push(([x, z, -y], voxel[3]));
        }
        let min: [i32; 3] = from_fn(|axis| expected.iter().map(|(cell, _)| cell[axis]).min().unwrap());
        let expected =
            expected.into_iter().map(|(cell, index)| (from_fn(|axis| cell[axis] - min[axis]), index)).collect();
        assert_eq!(indices(&read(&file).unwrap()), expected, "{inner} in {outer}");

        let nodes = decode_vox_nodes(&file, &MaterialTable::default(), &mut Materials::default()).unwrap();
        assert_eq!(nodes.iter().map(|node| node.name.as_deref()).collect::<Vec<_>>(), [None, Some("arm")]);
        assert_eq!(nodes[1].grid.region(), Region::of_size([size[0], size[2], 2]));
        let placed = nodes
            .iter()
            .flat_map(|node| indices(&node.grid).into_iter().map(|(cell, index)| (node.cell_in_scene(cell), index)));
        assert_eq!(placed.collect::<BTreeMap<_, _>>(), expected);
    }
}

#[test]
fn hidden_nodes_and_layers_are_left_out_whatever_the_order_of_ids() {
    let file = dot()
        .shape(9, 0)
        .group(1, &[2, 3, 4, 5])
        .transform([0, 1, -1], &[], &[])
        .transform([2, 9, 0], &[], &[])
        .transform([3, 9, 0], &[("_hidden", "1")], &[("_t", "9 0 0")])
        .transform([4, 9, 7], &[], &[("_t", "0 9 0")])
        .transform([5, 9, 0], &[("_hidden", "0")], &[("_t", "0 0 2")])
        .layer(7, "1")
        .layer(0, "0");
    assert_eq!(indices(&read(&file.bytes()).unwrap()), [([0, 0, 0], 1), ([0, 2, 0], 1)].into());
}

#[test]
fn glass_and_glow_become_materials_unless_the_table_names_one() {
    let file = Vox::default()
        .model([6, 1, 1], &from_fn::<_, 6, _>(|x| [x as u8, 0, 0, x as u8 + 1]))
        .palette()
        .material(1, &[("_type", "_glass"), ("_trans", "0.6")])
        .material(2, &[("_type", "_emit"), ("_emit", "0.5"), ("_flux", "2")])
        .chunk("MATT", &[numbers(&[3, 2, 0.5f32.to_bits() as i32, 0])])
        .material(4, &[("_type", "_glass"), ("_trans", "0.9")])
        .material(6, &[("_type", "_metal"), ("_trans", "0.9")])
        .material(7, &[("_type", "_emit"), ("_emit", "1")]);
    let table =
        MaterialTable::new(MaterialId::DIRT).with_index(4, MaterialId::WOOD).with_color([5, 0, 0], MaterialId::SAND);
    let mut materials = Materials::default();
    let grid = decode_vox(&file.bytes(), &table, &mut materials).unwrap();
    let material = |x| materials.get(grid.get([x, 0, 0]).material).unwrap();
    assert_eq!(
        from_fn(|x| material(x as i32).name.as_str()),
        ["glass_40", "glow_150", "glass_50", "wood", "sand", "dirt"]
    );
    assert_eq!((material(0).opacity, material(1).glow, material(0).hardness), (0.4, 1.5, material(5).hardness));
    assert_eq!(materials.iter().count(), Materials::default().iter().count() + 3);

    let tolerant = decode_vox(&file.bytes(), &table.with_tolerance(255), &mut materials).unwrap();
    let [exact, near] = [grid, tolerant].map(|grid| from_fn::<_, 6, _>(|x| grid.get([x as i32, 0, 0]).material));
    assert_eq!((&near[..5], near[5]), (&exact[..5], MaterialId::SAND));
}

#[test]
fn a_written_scene_of_several_models_reads_back_the_same() {
    let (mut rng, mut materials) = (Rng::with_seed(1), Materials::default());
    let mut lamp = MaterialDef::new("lamp", [250, 240, 0]);
    lamp.glow = 2.4;
    let kinds = [materials.define(lamp).unwrap().into(), MaterialId::CRYSTAL.into(), MaterialId::WATER.into()];
    for colors in [250, 5000] {
        let mut grid = Grid3::new(Region::of_size([300, 257, 513])).unwrap();
        let corners = [[0; 3], [299, 256, 512]];
        for (number, cell) in (0..colors + 3)
            .zip(corners.into_iter().chain(std::iter::repeat_with(|| [rng.i32(0..300), 256, rng.i32(250..270)])))
        {
            let colored = Cell::colored(MaterialId::STONE, [number as u8, (number / 256) as u8, 0]);
            grid.set(cell, kinds.get(number).copied().unwrap_or(colored)).unwrap();
        }
        let encoded = encode_vox(&grid, &materials).unwrap();
        let mut known = Materials::default();
        let back = decode_vox(&encoded.bytes, &MaterialTable::default(), &mut known).unwrap();
        assert_eq!(
            (back.region(), back.cell_count(), encoded.exact_colors),
            (grid.region(), grid.cell_count(), colors == 250)
        );
        for (cell, contents) in grid.iter() {
            let (was, is) = (materials.get(contents.material).unwrap(), known.get(back.get(cell).material).unwrap());
            let (color, wanted) = (back.get(cell).color.unwrap(), contents.color.unwrap_or(was.color));
            assert_eq!((is.opacity, is.glow), (was.opacity, was.glow));
            assert!((0..3).all(|channel| color[channel].abs_diff(wanted[channel]) <= if encoded.exact_colors { 0 } else { 6 }));
        }
    }
}

#[test]
fn a_bad_scene_says_what_is_wrong() {
    let placed = |frame: &[(&str, &str)]| dot().transform([0, 1, 0], &[], frame).shape(1, 0);
    let mut doubling = dot().transform([0, 1, 0], &[], &[]).shape(60, 0);
    for id in 1..60 {
        doubling = doubling.group(id, &[id + 1, id + 1]);
    }
    let spread: Vec<_> =
        (0..512).map(|n: u32| [n % 8 * 32, n / 8 % 8 * 32, n / 64 * 32, 1].map(|part| part as u8)).collect();
    let mut scattered = Vox::default().model([256; 3], &spread).group(0, &Vec::from_iter(2..40)).shape(1, 0);
    for id in 2..40 {
        scattered = scattered.transform([id, 1, 0], &[], &[("_t", &format!("{} 0 0", id * 256))]);
    }
    let cases = [
        (Vox::default(), "no visible voxels"),
        (Vox::default().model([1; 3], &[]), "no visible voxels"),
        (placed(&[("_r", "3")]), "the rotation `3`"),
        (placed(&[("_t", "1 2")]), "the position `1 2`"),
        (dot().transform([0, 5, 0], &[], &[]), "node 5, which is missing"),
        (dot().shape(0, 3), "model 3, which is missing"),
        (dot().transform([0, 1, 0], &[], &[]).group(1, &[0]), "a node inside itself"),
        (doubling, "placed nodes"),
        (scattered, "chunks of 32 cells"),
        (dot().group(0, &[1, 2]).shape(1, 0).transform([2, 1, 0], &[], &[("_t", "2000000000 0 0")]), "along one side"),
        (
            Vox::default().chunk("SIZE", &[numbers(&[1; 3])]).chunk("XYZI", &[numbers(&[i32::MAX])]),
            "a model cannot be read",
        ),
        (dot().chunk("nTRN", &[numbers(&[0, 7])]), "a node of the scene cannot be read"),
        (Vox::default().chunk("TDCZ", &[]).shape(0, 0), "Teardown"),
    ];
    for (file, cause) in cases {
        assert_fails(read(&file.bytes()), cause);
    }
    assert_fails(read(&dot().cut(100)), "cut short");
    assert_fails(read(&[numbers(&[1, 2, 3]), vec![0; 6 + 768]].concat()), "SLAB6");
}

#[test]
fn a_scene_cut_short_is_refused_and_no_damage_panics() {
    let good = dot()
        .transform([0, 1, 0], &[], &[("_r", "17"), ("_t", "1 2 3")])
        .group(1, &[2])
        .shape(2, 0)
        .layer(0, "0")
        .bytes();
    (1..good.len()).for_each(|length| assert_fails(read(&good[..length]), "cut short"));
    let (mut rng, mut refused) = (Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let mut bytes = good.clone();
        // Anywhere but in the palette's colors.
        let place = (rng.usize(..good.len() - 1024) + 1100) % good.len();
        bytes[place] = rng.u8(..);
        refused += usize::from(read(&bytes).is_err());
    }
    assert!(refused > 10_000, "{refused}");
}

#[test]
fn glass_does_not_take_the_letter_of_the_material_that_it_is_made_from() {
    let (mut materials, mut brick) = (landslip::Materials::default(), MaterialDef::new("brick", [150, 60, 40]));
    brick.letter = Some('B');
    let brick = materials.define(brick).unwrap();
    let crystal = Grid3::from_fn(Region::of_size([1; 3]), |_| MaterialId::CRYSTAL).unwrap();
    let bytes = landslip_io::encode_vox(&crystal, &materials).unwrap().bytes;
    let read = landslip_io::decode_vox(&bytes, &landslip_io::MaterialTable::new(brick), &mut materials).unwrap();
    assert!(materials.get(read.get([0; 3]).material).unwrap().name.starts_with("glass_"));
}

#[test]
fn a_palette_index_is_the_one_that_magicavoxel_shows() {
    // The first entry has been dragged to third place, so the next two have moved up.
    let order: Vec<u8> = [2, 3, 1].into_iter().chain(4..=255).chain([0]).collect();
    let model = Vox::default().model([3, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 1], [2, 0, 0, 2]]).palette();
    let file = model.clone().chunk("IMAP", &[order]).bytes();
    let table = MaterialTable::default().with_index(3, MaterialId::WOOD).with_index(1, MaterialId::DIRT);
    let grid = decode_vox(&file, &table, &mut Default::default()).unwrap();
    let expected = [(MaterialId::WOOD, 1), (MaterialId::WOOD, 1), (MaterialId::DIRT, 2)];
    assert_eq!(grid.read(grid.region()).unwrap(), expected.map(|(material, red)| Cell::colored(material, [red, 0, 0])));

    let colors = landslip_io::MapColors::of_vox(&file).unwrap();
    let listed = Vec::from_iter(colors.swatches().iter().map(|it| (it.index, it.color[0], it.count)));
    assert_eq!(listed, [(Some(3), 1, 2), (Some(1), 2, 1)]);
    let damaged = model.chunk("IMAP", &[vec![1; 9]]).bytes();
    assert_fails(decode_vox(&damaged, &table, &mut Default::default()), "the palette's order cannot be read");
}
