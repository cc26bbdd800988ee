//! Scene files, and the walkers that a scene saves in a world file.

use std::path::Path;

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Grid, Materials};
use landslip_cli::{AnyScene, Scene};

use crate::case::{Case, Dice, log};
use crate::{check, make, mutate};

/// What is between `<` and `>` is left out in 2D.
const TERRAINS: [&str; 5] = [
    "size = [48, 40<, 9>]\nopen = ['left', 'bottom']",
    "size = [70, 33<, 9>]\nedits = 'edits.csv'",
    "file = 'map.FORMAT'\nmaterial = 'dirt'\ncolors = { '#010203' = 'sand' }",
    "file = 'world.slip'",
    "generator = 'islands'\nscale = 2\nloads_per_tick = 2<\ndimensions = 3>",
];
const PARTS: [&str; 14] = [
    "[debris]\nmode = 'rigid'\nbreaking = true\nsmooth_steps = false\ngravity = 900\nterminal_speed = 500\nrest_time = 0.02\nfracture_speed = 5\nmax_spin = 1",
    "[debris]\nmode = 'fall'\nlanding = 'auto'\ngravity = 9000\nshatter_speed = 9\nmax_pieces = 9\nmax_particles = 99",
    "[support]\nfloating = 'fall'\nfloor = false\nanchors = [{ min = [0, 0<, 0>], max = [9, 2<, 9>] }]",
    "[material.stone]\nfracture = { chunks = 4 }\ndensity = 2\nfriction = 0.5\nrestitution = 0.1\ntexture = 'map.png'",
    "[material.mud]\nphase = 'liquid'\nviscosity = 2\nglow = 1\nhardening = { into = 'dirt', seconds = 0.1 }",
    "[material.glass]\nstandard = true\nstrength = { tension = 9, compression = 90 }\n[material.steel]\nletter = 'r'",
    "[[prop]]\nmaterial = 'steel'\nshape = 'ball'\ncenter = [16, 9<, 4>]\nradius = 3\nvelocity = [-300, 0<, 0>]",
    "[[reaction]]\nbetween = ['water', 'stone']\ninto = ['fire', 'sand']\nchance = 0.5",
    "[[walker]]\nposition = [9, 22<, 4>]\nsize = [2, 4<, 2>]\nvelocity = [30, 0<, 1>]\nstep_height = 2\nmax_slope = 1",
    "[[event]]\ntick = 1\ndo = 'view'\ncenter = [40, 9<, 4>]\nradius = 9\nglide = 3",
    "[[event]]\ntick = 1\ndo = 'carve'\nshape = 'polygon'\npoints = [[0, 5], [30, 9], [9, 14]]<\nspan = [0, 9]>",
    "[[event]]\ntick = 2\ndo = 'deposit'\nmaterial = 'water'\nshape = 'ball'\ncenter = [9, 25<, 4>]\nradius = 4",
    "[[event]]\ntick = 0\ndo = 'recolor'\nshape = 'mask'\nfile = 'map.png'\nat = [2, 2<, 2>]\nangle = 30<\ndepth = 3>",
    "[[fill]]\nmaterial = 'wood'\nshape = 'capsule'\nfrom = [9, 18<, 4>]\nto = [30, 24<, 4>]\nradius = 2",
];
const ALWAYS: &str = "[[fill]]\nmaterial = 'stone'\nshape = 'box'\nmin = [6, 0<, 2>]\nmax = [12, 20<, 6>]
[[event]]\ntick = 0\ndo = 'view'\ncenter = [9, 9<, 9>]\nradius = 5
[[event]]\ntick = 0\ndo = 'explode'\ncenter = [9, 6<, 4>]\nradius = 5\nspeed = 50\nscorch = 1\ndust = 0.2";
const WORDS: &[&str] = &["air", "lava", "bedrock", "gas", "vanish", "shards", "box", "top", "true", "map.vox", "x"];

pub fn run<const N: usize>(case: &mut Case) {
    let (rng, folder) = (&mut case.rng, tempfile::tempdir().unwrap());
    let terrain = rng.pick(&TERRAINS).replace("FORMAT", if N == 2 { "png" } else { "vox" });
    let mut text = format!("ticks = 6\nseed = 1\ngrowth = 9\n[terrain]\n{terrain}\n{ALWAYS}\n");
    // The first two are the same table.
    let left_out = PARTS[rng.usize(..2)];
    text.extend(PARTS.into_iter().filter(|&part| part != left_out && rng.bool()).flat_map(|part| [part, "\n"]));
    let text = String::from_iter(text.split(['<', '>']).step_by(if N == 2 { 2 } else { 1 }));
    write_files::<N>(rng, folder.path(), text.contains("world.slip"));
    log(&text);
    for _ in 0..8 {
        let text = mutate::text(&mut case.rng, &text, WORDS);
        match case.count(AnyScene::parse(&text, &folder.path().join("scene.toml"))) {
            Some(AnyScene::Flat(scene)) => play(&mut case.rng, scene),
            Some(AnyScene::Deep(scene)) => play(&mut case.rng, scene),
            None => {}
        }
    }
}

fn play<const N: usize>(rng: &mut Rng, mut scene: Scene<N>) {
    scene.ticks = scene.ticks.min(6);
    if scene.terrain.grid().cell_count() < 1 << 20
        && scene.cues.iter().all(|it| make::is_small(&scene.terrain, &it.command))
    {
        _ = scene.try_run(|terrain, _| {
            check::books(terrain);
            Ok(())
        });
        check::usable(rng, scene.terrain);
    }
}

fn write_files<const N: usize>(rng: &mut Rng, folder: &Path, with_world: bool) {
    let (cell, materials) = (Cell::colored(MaterialId::STONE, [1, 2, 3]), Materials::default());
    let in_2d = Grid::from_fn(Region::of_size([20, 24]), |[_, y]| if y < 3 { cell } else { Cell::AIR }).unwrap();
    let in_3d = Grid::from_fn(Region::of_size([12, 14, 6]), |_| cell).unwrap();
    let write = |name, bytes: &[u8]| std::fs::write(folder.join(name), bytes).unwrap();
    write("map.png", &landslip_io::encode_png(&in_2d, &materials).unwrap());
    write("map.vox", &landslip_io::encode_vox(&in_3d, &materials).unwrap().bytes);
    write("edits.csv", if N == 2 { b"1,2,s" } else { b"1,2,3,s" });
    if with_world {
        let terrain = make::terrain::<N>(rng);
        let walker = Character::<N>::new(make::point(rng, &terrain), CharacterSettings::platformer()).ok();
        let walkers = Vec::from_iter(walker.map(|walker| (walker, Intent::walk([9; N]))));
        let walkers = mutate::text(rng, &serde_json::to_string(&walkers).unwrap(), &["null", "true"]);
        let game_data = format!("landslip walkers 1\n{walkers}");
        landslip_io::save_world(folder.join("world.slip"), &terrain, game_data.as_bytes()).unwrap();
    }
}
