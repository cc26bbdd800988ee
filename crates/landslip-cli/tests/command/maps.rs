//! Inspecting, converting, saving and shelling maps.

use serde_json::json;

use crate::{Folder, SLAB, falling_slab, in_3d, pixel, png};

#[test]
fn saved_maps_are_the_exact_cells_and_convert_to_themselves() {
    for (scene, name, size, depth) in
        [(SLAB.into(), "png", json!([64, 96]), 1), (in_3d(SLAB), "vox", json!([40, 55, 4]), 4)]
    {
        let folder = Folder::with_scene(scene.replace("max = [32, 50", "max = [32, 49"));
        folder.run(&format!("run scene.toml --ticks 0 --save a.{name}"));
        let expected = json!({ "size": size, "solid": 298 * depth, "components": 2, "floating": 200 * depth });
        assert_eq!(folder.survey(&format!("a.{name}")), expected);
        assert!(folder.run(&format!("inspect a.{name}")).contains("components 2"));
        folder.run(&format!("convert a.{name} b.{}", name.to_uppercase()));
        assert_eq!(folder.survey(&format!("b.{}", name.to_uppercase())), expected);
    }
}

#[test]
fn a_region_may_reach_outside_the_terrain() {
    let folder = Folder::with_scene(falling_slab());
    folder.run("run scene.toml --save a.png --region -5,-2,11,6");
    let saved = folder.image("a.png");
    let column = [0, 1, 5, 6].map(|y| pixel(&saved, 15, y));
    assert_eq!((saved.size, column), ([16, 8], [[0; 4], [150, 104, 58, 255], [150, 104, 58, 255], [0; 4]]));

    let folder = Folder::with_scene(in_3d(&falling_slab()));
    folder.run("run scene.toml --save a.vox --region -5,-2,1,12,6,3");
    assert_eq!(folder.json("inspect a.vox")["size"], json!([2, 5, 2]));
}

#[test]
fn a_heightmap_becomes_3d_terrain() {
    let folder = Folder::with_scene("terrain = { heightmap = 'hills.png', height = 9, material = 'dirt' }");
    folder.write("hills.png", png([2, 1], &[[0, 0, 0, 255], [255; 4]]));
    folder.assert_fails("convert hills.png hills.vox", 1, "give --heightmap");
    folder.run("convert hills.png hills.vox --heightmap 9");
    assert_eq!(folder.survey("hills.vox"), json!({ "size": [2, 9, 1], "solid": 10, "components": 1, "floating": 0 }));
    assert_eq!(folder.json("run scene.toml")["materials"]["dirt"]["start"], 10);
}

#[test]
fn a_map_is_shelled_the_same_way_each_time_even_if_it_is_tiny_or_blank() {
    let folder = Folder::with_scene(SLAB);
    folder.run("run scene.toml --ticks 0 --save slab.png");
    let report = folder.json("run slab.png");
    assert!(report["islands"][0]["cells"].is_u64() && report["hash"] == folder.json("run slab.png")["hash"]);
    for (alpha, flag) in [(0, ""), (255, " --background none")] {
        folder.write("dot.png", png([1, 1], &[[9, 9, 9, alpha]]));
        assert_eq!(folder.json(&format!("run dot.png --ticks 40 --picture dot.gif{flag}"))["ticks"], 40);
    }
}

#[test]
fn a_3d_terrain_is_saved_or_converted_as_a_glb() {
    let folder = Folder::with_scene(crate::in_3d(crate::SLAB));
    folder.run("run scene.toml --ticks 0 --save a.glb");
    folder.run("run scene.toml --ticks 0 --save a.slip");
    folder.run("convert a.slip b.glb");
    assert!(folder.read("a.glb").starts_with(b"glTF") && folder.read("a.glb") == folder.read("b.glb"));
    Folder::with_scene(crate::SLAB).assert_fails("run scene.toml --save a.glb", 1, "a saved 2D terrain is a .png");
}
