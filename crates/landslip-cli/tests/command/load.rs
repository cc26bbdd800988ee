//! Load in scenes, in the report and in pictures.

use crate::{Folder, in_3d};

/// A tower that is cut at tick 10 to one cell at its left edge. Keys of `[support]` may follow it.
const TOWER: &str = r#"
ticks = 500
[terrain]
size = [320, 160]
[[fill]]
material = "stone"
shape = "box"
min = [100, 0]
max = [130, 140]
[[event]]
tick = 10
do = "carve"
shape = "box"
min = [101, 10]
max = [130, 30]
[support]
"#;

#[test]
fn a_tower_on_one_cell_falls_toward_the_cut_only_with_load() {
    for scene in [TOWER.into(), in_3d(TOWER)] {
        let run = |keys: &str| Folder::with_scene(format!("{scene}{keys}")).json("run scene.toml");
        for keys in ["", "load = true\nstandard_strength = 1e5"] {
            let report = run(keys);
            assert_eq!([&report["breaks"], &report["islands"]].map(|list| list.as_array().unwrap().len()), [0, 0]);
        }
        let report = run("load = true");
        let first = &report["breaks"][0];
        assert!((10..40).contains(&first["tick"].as_i64().unwrap()) && first["position"][0] == 100.5, "{first}");
        let largest = report["pieces"].as_array().unwrap().iter().max_by_key(|piece| piece["cells"].as_u64()).unwrap();
        let [x, y] = [0, 1].map(|axis| largest["center"][axis].as_f64().unwrap());
        assert!(x > 130.0 && y < 50.0, "{largest}");
    }
}

#[test]
fn a_picture_of_stress_has_the_leg_red_and_the_top_blue() {
    let folder = Folder::with_scene(TOWER);
    let colors = |flag: &str| {
        folder.run(&format!("run scene.toml --ticks 20 --picture tower.png{flag}"));
        let image = folder.image("tower.png");
        [1.0, 0.0].map(landslip::StressMap::<2>::color).map(|color| {
            let is_like = |pixel: &&[u8]| pixel.iter().zip(color).all(|(&a, b)| a.abs_diff(b) < 12);
            image.rgba.chunks(4).filter(is_like).count()
        })
    };
    let [red, blue] = colors(" --stress");
    assert!(red > 0 && blue > 10 * red, "{red} and {blue}");
    assert_eq!(colors(""), [0, 0]);
}

#[test]
fn a_bad_setting_of_load_is_named() {
    for (keys, cause) in [("ground_thickness = 20", "12, 24, 36 or 48"), ("standard_strength = 0", "a millionth")] {
        Folder::with_scene(format!("{TOWER}{keys}")).assert_fails("run scene.toml", 1, cause);
    }
}
