//! Real maps and models. These run only when `LANDSLIP_CORPUS` names the folder that has them.

use std::path::PathBuf;

use fastrand::Rng;
use landslip::prelude::*;
use landslip_io::{Heightmap, MaterialTable, decode_vox_nodes, load_png, load_vox, read_with, save_vox};
use serde_json::{Value, json};

use crate::Folder;

fn corpus() -> Option<PathBuf> {
    let Some(folder) = std::env::var_os("LANDSLIP_CORPUS") else {
        eprintln!("skipped: LANDSLIP_CORPUS is not set");
        return None;
    };
    Some(std::fs::canonicalize(&folder).unwrap_or_else(|_| panic!("there is no corpus at {folder:?}")))
}

fn rows(corpus: &std::path::Path) -> Vec<Vec<String>> {
    let table = std::fs::read_to_string(corpus.join("expected.tsv")).unwrap();
    table.lines().skip(1).map(|row| row.split('\t').map(String::from).collect()).collect()
}

#[test]
fn inspect_gives_every_expected_row() {
    let Some(corpus) = corpus() else { return };
    let inspect = |file: &str| Folder::new().output(["inspect", "--json", corpus.join(file).to_str().unwrap()]);
    assert!(rows(&corpus).len() > 90);
    for row in rows(&corpus) {
        let number = |text: &str| text.parse::<u64>().unwrap();
        let size: Vec<_> = row[1].split('x').map(number).collect();
        let expected = json!({ "size": size, "solid": number(&row[2]), "components": number(&row[3]), "floating": number(&row[4]) });
        let mut found: Value = serde_json::from_slice(&inspect(&row[0]).stdout).expect(&row[0]);
        assert!(found.as_object_mut().unwrap().remove("colors").is_some());
        assert_eq!(found, expected, "{}", row[0]);
    }
    assert!(String::from_utf8_lossy(&inspect("vox/unsupported/vengi_slab6.vox").stderr).contains("SLAB6"));
}

#[test]
fn every_scene_is_the_sum_of_its_nodes_and_survives_a_save() {
    let Some(corpus) = corpus() else { return };
    let folder = Folder::new();
    for path in rows(&corpus).iter().filter(|row| row[0].ends_with(".vox")).map(|row| corpus.join(&row[0])) {
        let terrain = load_vox(&path).unwrap();
        let nodes =
            read_with(&path, |bytes| decode_vox_nodes(bytes, &MaterialTable::default(), &mut Default::default()));
        let mut joined = Grid3::new(terrain.region()).unwrap();
        for node in nodes.unwrap() {
            node.grid.iter().for_each(|(cell, contents)| joined.set(node.cell_in_scene(cell), contents).unwrap());
        }
        assert_eq!(&joined, terrain.grid(), "{path:?}");

        save_vox(folder.path("copy.vox"), &terrain).unwrap();
        let copy = load_vox(folder.path("copy.vox")).unwrap();
        let looks = |it: &Terrain3| {
            Vec::from_iter(it.grid().iter().map(|(cell, contents)| (cell, it.cell_look(cell, contents))))
        };
        assert!(looks(&copy) == looks(&terrain), "{path:?}");
    }
}

/// Turns load on, and nicks cells that are deep in solid ones.
fn stands_with_load<const N: usize>(mut terrain: Terrain<N>, name: &str) {
    terrain.configure(|settings| settings.load = true).unwrap();
    let (mut rng, region, mut nicks) = (Rng::with_seed(1), terrain.region(), 0);
    let stands = |terrain: &mut Terrain<N>| {
        terrain.tick();
        let is_fall = |event: &&_| matches!(event, TerrainEvent::GaveWay { .. } | TerrainEvent::Detached(_));
        assert!(terrain.events().iter().find(is_fall).is_none(), "{name}: {:?}", terrain.events());
    };
    (0..600).for_each(|_| stands(&mut terrain));
    for _ in 0..200_000 {
        let cell: [i32; N] = std::array::from_fn(|axis| rng.i32(region.min[axis]..region.max[axis]));
        if nicks < 100 && Region::of_cell(cell).grown(2).cells().all(|near| !terrain.cell(near).is_air()) {
            terrain.set_cell(cell, MaterialId::AIR).unwrap();
            nicks += 1;
            stands(&mut terrain);
        }
    }
    while !terrain.is_quiet() {
        stands(&mut terrain);
    }
}

#[test]
fn every_map_stands_with_load_on_and_after_a_hundred_nicks() {
    let Some(corpus) = corpus() else { return };
    for name in rows(&corpus).iter().map(|row| &row[0]) {
        if name.starts_with("maps/") {
            stands_with_load(load_png(corpus.join(name)).unwrap(), name);
        } else if name.ends_with(".vox") {
            stands_with_load(load_vox(corpus.join(name)).unwrap(), name);
        }
    }
}

#[test]
fn a_real_heightmap_keeps_all_16_bits() {
    let Some(corpus) = corpus() else { return };
    let alps = read_with(corpus.join("heightmaps/alps-montblanc.png"), Heightmap::from_png).unwrap();
    let (samples, sum) = (alps.samples(), alps.samples().iter().map(|&sample| u64::from(sample)).sum::<u64>());
    assert_eq!((alps.size(), sum, samples[0], samples[647 * 647 - 1]), ([647; 2], 9_166_476_274, 13_952, 33_469));
    let cells = alps.to_grid(256, MaterialId::STONE).unwrap().cell_count();
    assert!(cells.abs_diff(647 * 647 + sum / 257) < 5000, "{cells}");
}

#[test]
fn the_ledger_holds_after_every_tick_of_a_random_barrage() {
    fn barrage<const N: usize>(mut terrain: Terrain<N>, radius: u32) {
        let mut stone = terrain.materials().get(MaterialId::STONE).unwrap().clone();
        stone.fracture = Fracture::Chunks(radius / 2);
        terrain.define_material(stone).unwrap();
        terrain.configure(|settings| settings.landing = Landing::Auto).unwrap();
        let (mut rng, mut impacts) = (Rng::with_seed(1), 0);
        for tick in 0..400 {
            let center = terrain.region().size().map(|side| rng.i32(0..side));
            terrain.explode(Explosion::new(center, rng.u32(1..radius))).unwrap();
            terrain.tick();
            assert!(terrain.ledger().is_balanced(), "tick {tick}");
            impacts += terrain.events().iter().filter(|event| matches!(event, TerrainEvent::Impact(_))).count();
        }
        assert!(impacts > 5, "{terrain:?}: {impacts}");
    }
    let Some(corpus) = corpus() else { return };
    for map in ["hw_Castle", "hw_Bamboo", "hw_Tree"] {
        barrage(load_png(corpus.join(format!("maps/{map}.png"))).unwrap(), 80);
    }
    for scene in ["mmmm_scene_church1", "bvs_test"] {
        barrage(load_vox(corpus.join(format!("vox/{scene}.vox"))).unwrap(), 10);
    }
}

/// Returns the ticks on which the walker was on the ground.
fn walk_under_shelling<const N: usize>(mut terrain: Terrain<N>, scale: f64, ticks: u32) -> u32 {
    let (mut rng, size) = (Rng::with_seed(1), terrain.region().size().map(f64::from));
    let (mut intent, mut grounded) = (Intent::STILL, 0);
    let mut walker = Character::new([0; N], CharacterSettings::platformer().scaled(scale)).unwrap();
    for tick in 0..ticks {
        if tick % 500 == 0 {
            walker.set_position(size.map(|side| side * rng.f64())).unwrap();
        }
        if rng.u8(..20) == 0 {
            intent = Intent::walk([(); N].map(|()| (rng.f64() - 0.5) * 240.0 * scale)).with_jump(rng.bool());
        }
        if tick % 50 == 0 {
            let near = walker.position().map(|part| part + (rng.f64() - 0.5) * 90.0 * scale);
            terrain.explode(Explosion::new(near, 14.0 * scale)).unwrap();
        }
        terrain.tick();
        walker.step(&terrain, intent, 1.0 / 60.0).unwrap();
        let (min, max) = (
            walker.bounds().min.map(|part| (part + 1e-4).floor()),
            walker.bounds().max.map(|part| (part - 1e-4).ceil()),
        );
        // A walker meets a piece by the terrain's cells whose centers that covers, so its box may graze the piece's own.
        let under = terrain
            .tally_cells(landslip::Region::new(min.map(|part| part as i32), max.map(|part| part as i32)))
            .unwrap();
        let is_inside = under.iter().any(|(material, _)| MaterialFilter::SOLID.includes(material, terrain.materials()));
        assert!(!is_inside || walker.footing() == landslip::character::Footing::Buried, "tick {tick}: {walker:?}");
        grounded += u32::from(walker.is_grounded());
    }
    grounded
}

#[test]
fn a_walker_is_never_in_solid_cells_unreported_in_100_000_ticks_of_shelling() {
    let Some(corpus) = corpus() else { return };
    for name in ["hw_Castle", "hw_Cave"] {
        assert!(walk_under_shelling(load_png(corpus.join(format!("maps/{name}.png"))).unwrap(), 1.0, 100_000) > 10_000);
    }
    let church = load_vox(corpus.join("vox/mmmm_scene_church1.vox")).unwrap();
    assert!(walk_under_shelling(church, 0.3, 100_000) > 10_000);
}

#[test]
fn the_controller_follows_a_thousand_routes_on_the_maps() {
    use landslip::character::MobSettings;
    use landslip::path::Pathfinder;

    let Some(corpus) = corpus() else { return };
    let maps: Vec<_> = rows(&corpus).into_iter().filter(|row| row[0].starts_with("maps/")).collect();
    let (mut rng, settings, mut lost) = (Rng::with_seed(1), CharacterSettings::platformer(), Vec::new());
    for row in &maps {
        let terrain = load_png(corpus.join(&row[0])).unwrap();
        let mut pathfinder = Pathfinder::new(settings.clone(), MobSettings::for_character(&settings)).unwrap();
        let mut anywhere = || terrain.region().max.map(|side| rng.i32(0..side));
        let routes = (0..100_000).map(|_| pathfinder.find(&terrain, anywhere(), anywhere(), 20_000).unwrap());
        let count = 1000usize.div_ceil(maps.len());
        let routes: Vec<_> = routes.filter(|route| route.waypoints().len() > 50).take(count).collect();
        assert_eq!(routes.len(), count, "{}", row[0]);
        for mut route in routes {
            let mut walker = Character::new(route.waypoints()[0].position, settings.clone()).unwrap();
            while !route.is_finished() && !route.is_lost() {
                let intent = route.steer(&walker, 1.0 / 60.0).unwrap().intent;
                walker.step(&terrain, intent, 1.0 / 60.0).unwrap();
            }
            lost.extend(route.remaining().first().map(|&next| (&row[0], walker.position(), next)));
        }
    }
    assert!(maps.len() > 4 && lost.is_empty(), "{} were lost: {lost:?}", lost.len());
}
