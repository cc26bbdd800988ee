//! What `--picture` draws.

use landslip_io::RgbaImage;

use crate::{Folder, SLAB, in_3d};

/// The mean row of the pixels that look like wood, as a share of the height, and their number.
fn wood(image: &RgbaImage) -> (f64, usize) {
    let pixels = image.rgba.as_chunks::<4>().0.iter().enumerate();
    let rows: Vec<_> =
        pixels.filter(|(_, [red, _, blue, _])| *red / 2 > *blue).map(|(at, _)| at / image.size[0] as usize).collect();
    (rows.iter().sum::<usize>() as f64 / rows.len() as f64 / f64::from(image.size[1]), rows.len())
}

#[test]
fn a_still_shows_a_piece_before_during_and_after_its_fall() {
    let slab = format!("preset = 'pixels'\n{SLAB}");
    for scene in [in_3d(&slab), slab] {
        let folder = Folder::with_scene(scene);
        let [before, during, after] = [0, 32, 100].map(|ticks| {
            folder.run(&format!("run scene.toml --ticks {ticks} --picture a.png"));
            wood(&folder.image("a.png"))
        });
        assert!(before.0 + 0.1 < during.0 && during.0 + 0.1 < after.0, "{before:?} {during:?} {after:?}");
        assert!(before.1 > 5000 && during.1.abs_diff(before.1) < before.1 / 3, "{before:?} {during:?}");
    }
}

#[test]
fn a_3d_picture_has_shadows() {
    let dark = |scene: &str| {
        let ground = "[[fill]]\nmaterial = 'snow'\nshape = 'box'\nmin = [0, 0, 0]\nmax = [40, 1, 40]\n";
        let folder =
            Folder::with_scene(format!("terrain.size = [40, 20, 40]\nmaterial.snow.color = '#fff'\n{ground}{scene}"));
        folder.run("run scene.toml --ticks 0 --picture a.png");
        let image = folder.image("a.png");
        // Snow in the light of the sky alone.
        image.rgba.as_chunks::<4>().0.iter().filter(|pixel| pixel[..3] == [153, 163, 184]).count()
    };
    let cloud = "[[fill]]\nmaterial = 'wood'\nshape = 'box'\nmin = [5, 12, 25]\nmax = [15, 13, 35]";
    assert!(dark("") < 100 && dark(cloud) > 10_000);
}

#[test]
fn a_lit_scene_is_dark_at_night_but_for_its_lamp() {
    for (size, at) in [("[400, 100]", "[200, 12]"), ("[60, 20, 60]", "[30, 12, 30]")] {
        let [min, max] = if size.len() < 11 { ["[0, 0]", "[400, 10]"] } else { ["[0, 0, 0]", "[60, 10, 60]"] };
        let ground = format!("fill = [{{ material = 'stone', shape = 'box', min = {min}, max = {max} }}]");
        let means = |light: &str| {
            let folder = Folder::with_scene(format!("{ground}\nterrain.size = {size}\n{light}"));
            folder.run("run scene.toml --ticks 0 --picture a.png");
            let rgba = folder.image("a.png").rgba;
            [0, 1].map(|channel| {
                rgba[channel..].iter().step_by(4).map(|&it| f64::from(it)).sum::<f64>() * 4.0 / rgba.len() as f64
            })
        };
        let lamp = format!("light.hour = 0\nlight.lamp = [{{ at = {at}, color = '#f00' }}]");
        let [plain, noon, night, lit] = ["", "light.hour = 12", "light.hour = 0", &lamp].map(means);
        assert!(noon[0] > 0.9 * plain[0] && night[0] < 0.3 * plain[0], "{plain:?} {noon:?} {night:?}");
        assert!(lit[0] > night[0] + 1.0 && lit[1] == night[1], "{lit:?} {night:?}");
    }
}

#[test]
fn a_gif_plays_the_run_and_is_the_same_on_any_number_of_threads() {
    for scene in [SLAB.into(), in_3d(SLAB)] {
        let folder = Folder::with_scene(scene.replace("tick = 10", "tick = 2"));
        folder.run("run scene.toml --ticks 8 --picture a.gif --threads 1");
        folder.run("run scene.toml --ticks 8 --picture b.GIF --threads 3");
        assert!(folder.read("a.gif") == folder.read("b.GIF"));
        let bytes = folder.read("a.gif");
        let frames = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap().into_iter();
        let moving: Vec<_> = frames.map(|frame| frame.unwrap().width > 1).collect();
        assert_eq!(moving, [true, false, true, true, true, false]);
    }
}

#[test]
fn a_save_looks_the_same_at_any_origin_and_cell_size() {
    fn check<const N: usize>(scene: &str) {
        let folder = Folder::with_scene(scene);
        folder.run("run scene.toml --ticks 30 --save a.slip");
        let mut terrain = landslip_io::load_world::<N>(folder.path("a.slip"), &Default::default()).unwrap().terrain;
        terrain.set_placement([64; N], 0.125).unwrap();
        landslip_io::save_world(folder.path("b.slip"), &terrain, &[]).unwrap();
        for name in ["a", "b"] {
            folder.run(&format!("run {name}.slip --ticks 2 --picture {name}.png"));
        }
        assert!(terrain.all_debris().len() == 1 && folder.image("a.png") == folder.image("b.png"));
    }
    check::<2>(SLAB);
    check::<3>(&in_3d(SLAB));
}
