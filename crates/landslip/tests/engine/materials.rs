//! The registry.

use landslip::prelude::*;
use landslip::save::Opener;
use landslip::{Error, Materials, Rubble, limits};

use crate::scenes::*;

in_both_dimensions!(a_games_own_material_takes_a_later_standard_name_and_letter);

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

#[test]
fn brick_glass_and_steel_are_standard() {
    let materials = Materials::default();
    for (bits, name, figures) in
        [(17, "brick", [500.0, 12e3, 1.9]), (18, "glass", [150.0, 1500.0, 2.5]), (19, "steel", [60e3, 120e3, 7.8])]
    {
        let it = materials.get(MaterialId::from_bits(bits)).unwrap();
        assert_eq!((&*it.name, [it.strength.tension, it.strength.compression, it.density]), (name, figures));
        let is_glass = name == "glass";
        assert_eq!((it.fracture, it.opacity < 1.0, it.rubble == Rubble::None), (Fracture::Whole, is_glass, is_glass));
    }
}

fn a_games_own_material_takes_a_later_standard_name_and_letter<const N: usize>() {
    let mut terrain = stage::<N>(8, 8);
    let standard = terrain.materials().get(MaterialId::STEEL).unwrap().clone();
    let mut own = MaterialDef::new("steel", RED);
    own.letter = Some('r');
    let steel = terrain.define_material(own.clone()).unwrap();
    let glass = terrain.change_material(STONE, |copy| copy.name = "glass".into()).unwrap();
    let basalt = terrain.define_material(MaterialDef::new("basalt", RED)).unwrap();
    assert_eq!([steel, glass, basalt].map(MaterialId::to_bits), [256, 257, 258]);
    assert_eq!(terrain.define_material(own.clone()), Ok(steel));

    // A clone of the standard one changes that one, even if it was made before the name was taken.
    let mut harder = standard;
    harder.hardness = 99.0;
    assert_eq!(terrain.define_material(harder), Ok(MaterialId::STEEL));
    assert_eq!(terrain.change_material(MaterialId::BRICK, |brick| brick.strength.tension = 7.0), Ok(MaterialId::BRICK));
    terrain.set_cell([0; N], steel).unwrap();
    terrain.set_cell([1; N], MaterialId::STEEL).unwrap();

    let materials = terrain.materials();
    assert_eq!((materials.id("steel"), materials.get(steel)), (Ok(steel), Ok(&own)));
    assert_eq!(materials.get(materials.id("standard steel").unwrap()).unwrap().hardness, 99.0);
    let letters = [(MaterialId::BRICK, 'R'), (MaterialId::GLASS, 'a'), (MaterialId::STEEL, 'e')];
    assert!(materials.letters().windows(3).any(|three| three == letters));
    assert!(materials.letters().ends_with(&[(steel, 'r'), (glass, 'G'), (basalt, 'B')]));

    for opener in [Opener::<N>::new(), Opener::new().with_materials(materials.clone())] {
        let opened = opener.open(&terrain.to_bytes()).unwrap().terrain;
        assert!(opened.materials() == materials && opened.state_hash() == terrain.state_hash());
    }
    let plain = || Opener::<N>::new().with_materials(Materials::default());
    assert!(plain().open(&terrain.to_bytes()).unwrap_err().to_string().contains("steel"));
    let merged = plain().rename("steel", MaterialId::STEEL).keep_unknown_materials().open(&terrain.to_bytes());
    assert_eq!(merged.unwrap().terrain.grid().tally().count(MaterialId::STEEL), 2);
}

#[test]
fn names_stay_unique_whatever_a_game_calls_its_materials() {
    for names in [["steel", "standard steel"], ["standard steel", "steel"]] {
        let mut terrain = Terrain2::bounded([8, 8]).unwrap();
        let ids = names.map(|name| terrain.define_material(MaterialDef::new(name, RED)).unwrap());
        assert_eq!(ids.map(MaterialId::to_bits), [256, 257]);
        let materials = terrain.materials();
        assert!(materials.iter().all(|(id, material)| materials.id(&material.name) == Ok(id)));
        assert!(Opener::<2>::new().open(&terrain.to_bytes()).unwrap().terrain.materials() == materials);
    }
}
