//! The registry.

use landslip::prelude::*;
use landslip::{Error, Materials, limits};

#[test]
fn the_standard_materials_have_their_names_and_ids() {
    use MaterialId as M;
    let names = "air bedrock stone dirt grass wood leaves cactus crystal sand water oil lava steam smoke fire";
    #[rustfmt::skip]
    let ids = [
        M::AIR, M::BEDROCK, M::STONE, M::DIRT, M::GRASS, M::WOOD, M::LEAVES, M::CACTUS, M::CRYSTAL, M::SAND,
        M::WATER, M::OIL, M::LAVA, M::STEAM, M::SMOKE, M::FIRE,
    ];
    let materials = Materials::default();
    assert_eq!(names.split(' ').map(|name| materials.id(name).unwrap()).collect::<Vec<_>>(), ids);
    assert!(materials.iter().all(|(id, material)| (material.hardness <= 100.0) == (id != M::BEDROCK)));
    assert_eq!(format!("{:?}", [M::WATER, M::from_bits(256)]), "[MaterialId::WATER, MaterialId(256)]");
    assert_eq!(materials.id("Stoen").unwrap_err().to_string(), "unknown material `Stoen`; the nearest is `stone`");
}

#[test]
fn a_game_has_its_full_share_of_materials_and_each_keeps_its_cells() {
    let mut terrain = Terrain2::bounded([256, 1]).unwrap();
    let named = |number: u64| MaterialDef::new(format!("ore {number}"), [0; 3]);
    let ids: Vec<_> =
        (0..limits::GAME_MATERIALS).map(|number| terrain.define_material(named(number)).unwrap()).collect();
    assert_eq!((ids[0].to_bits(), terrain.define_material(named(5))), (256, Ok(ids[5])));
    assert!(matches!(terrain.define_material(named(999)), Err(Error::TooLarge { .. })));
    terrain.write_cells(Grid2::from_cells(Region::of_size([ids.len() as i32, 1]), &ids).unwrap()).unwrap();
    let carved = terrain.carve(Shape::cuboid([0, 0], [256, 1])).unwrap();
    assert_eq!(carved.removed.iter().collect::<Vec<_>>(), ids.iter().map(|&id| (id, 1)).collect::<Vec<_>>());
}

#[test]
fn a_material_changes_its_phase_only_while_it_has_no_cells() {
    let mut terrain = Terrain2::bounded([8, 8]).unwrap();
    let solid_sand = MaterialDef::new("sand", [1, 2, 3]);
    terrain.set_cell([0, 0], MaterialId::SAND).unwrap();
    assert!(terrain.define_material(solid_sand.clone()).unwrap_err().to_string().contains("cannot change its phase"));
    terrain.set_cell([0, 0], Cell::AIR).unwrap();
    terrain.define_material(solid_sand).unwrap();
    terrain.set_cell([0, 0], MaterialId::SAND).unwrap();
    assert_eq!(terrain.survey().solid_cells, 1);
}

#[test]
fn a_renamed_copy_is_a_new_material_and_replaces_none() {
    let (mut terrain, mut brick) = (Terrain2::bounded([8, 8]).unwrap(), MaterialDef::new("brick", [150, 60, 40]));
    brick.letter = Some('B');
    let brick = terrain.define_material(brick).unwrap();
    let tile = terrain.change_material(brick, |copy| copy.name = "tile".into()).unwrap();
    assert_eq!([brick, tile].map(|id| terrain.materials().get(id).unwrap().letter), [Some('B'), None]);

    let before = terrain.materials().clone();
    let error = terrain.change_material(brick, |copy| copy.name = "dirt".into()).unwrap_err().to_string();
    assert!(error.contains("dirt") && error.contains("is defined already") && *terrain.materials() == before);
}
