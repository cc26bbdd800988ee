//! Opens each stored set, and compares what is in it with its listings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use landslip::save::Opener;
use landslip::{Landing, MaterialId, Materials, Motion, Region, Strength, Terrain};
use landslip_net::Replay;
use landslip_scene::{AnyScene, Scene};
use serde_json::{Value, json};

use crate::game::{self, Diary};
use crate::worlds::Beams;
use crate::{listing, write_set};

/// The last is the format that this release writes.
const FORMATS: [&str; 2] = ["format-1", "format-2"];
const WORLDS: [&str; 12] = [
    "bounded",
    "frontier",
    "follower",
    "islands",
    "stirring",
    "tumbling",
    "rushing",
    "wading",
    "straining",
    "roaming",
    "shelving",
    "marked",
];
const REPLAYS: [&str; 9] =
    ["commands", "streaming", "corrections", "catching-up", "restores", "steering", "showing", "weighing", "marking"];

fn stored(format: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("stored").join(format)
}

/// Format 1 has no tumbling, momentum, load or digests.
fn worlds_in(set: &Path) -> &'static [&'static str] {
    if set.ends_with(FORMATS[0]) { &WORLDS[..5] } else { &WORLDS }
}

fn replays_in(set: &Path) -> &'static [&'static str] {
    if set.ends_with(FORMATS[0]) { &REPLAYS[..5] } else { &REPLAYS }
}

fn opener<const N: usize>() -> Opener<N> {
    Opener::new().with_generator(Beams)
}

/// One name in a set, whose files differ in their extensions.
struct Sample<const N: usize>(PathBuf);

impl<const N: usize> Sample<N> {
    fn new(set: &Path, name: &str) -> Self {
        Self(set.join(format!("{name}-{N}d")))
    }

    fn read(&self, extension: &str) -> Vec<u8> {
        std::fs::read(self.0.with_extension(extension)).unwrap()
    }

    fn listing(&self) -> Value {
        serde_json::from_slice(&self.read("json")).unwrap()
    }

    fn area(&self) -> Region<N> {
        serde_json::from_value(self.listing()["area"].take()).unwrap()
    }

    #[track_caller]
    fn assert_holds(&self, listed: &Value, found: &Value) {
        if let Some(loss) = first_loss(listed, found) {
            panic!("{}: {loss}", self.0.display());
        }
    }
}

/// Where `found` lacks something that is listed, or has it otherwise. A field that a later release adds is no loss.
fn first_loss(listed: &Value, found: &Value) -> Option<String> {
    match (listed, found) {
        (Value::Object(listed), Value::Object(found)) => {
            listed.iter().find_map(|(name, listed)| match found.get(name) {
                // A standard material that a later release adds brings its own reactions.
                Some(Value::Array(found)) if name.trim_matches('"') == "reactions" => {
                    let pair = |reaction: &Value| reaction.get("between").or(reaction.get("\"between\"")).cloned();
                    let pairs: Vec<_> = listed.as_array().into_iter().flatten().map(pair).collect();
                    let saved = found.iter().filter(|it| pairs.contains(&pair(it))).cloned().collect();
                    first_loss(listed, &saved).map(|loss| format!(".{name}{loss}"))
                }
                Some(found) => first_loss(listed, found).map(|loss| format!(".{name}{loss}")),
                None => Some(format!(".{name} is missing")),
            })
        }
        (Value::Array(listed), Value::Array(found)) if listed.len() == found.len() => {
            (0..listed.len()).find_map(|at| first_loss(&listed[at], &found[at]).map(|loss| format!("[{at}]{loss}")))
        }
        _ => (listed != found).then(|| format!(" was {listed}, and is {found}")),
    }
}

fn check_worlds<const N: usize>(set: &Path) {
    for name in worlds_in(set) {
        let sample = Sample::<N>::new(set, name);
        let (listed, area) = (sample.listing(), sample.area());

        let opened = opener::<N>().open(&sample.read("state")).unwrap();
        assert_eq!(opened.damaged, []);
        sample.assert_holds(&listed["terrain"], &listing::of(&opened.terrain, area).unwrap());

        // A game goes on in the file that it has opened, so this is a copy.
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("world.slip");
        std::fs::write(&path, sample.read("slip")).unwrap();
        let loaded = landslip_io::load_world(&path, &opener::<N>()).unwrap();
        let (mut file, continued) = landslip_io::WorldFile::open(&path, &opener::<N>()).unwrap();
        assert_eq!(continued.terrain.state_hash(), loaded.terrain.state_hash(), "with its far chunks unread");
        file.save(&continued.terrain, continued.game_data).unwrap();
        file.close().unwrap();
        for world in [loaded, landslip_io::load_world(&path, &opener()).unwrap()] {
            assert_eq!(world.damaged, []);
            let terrain = listing::of(&world.terrain, area).unwrap();
            sample.assert_holds(&listed, &json!({ "area": area, "game_data": world.game_data, "terrain": terrain }));
        }
    }
}

fn check_replays<const N: usize>(set: &Path) {
    for name in replays_in(set) {
        let sample = Sample::<N>::new(set, name);
        let (replay, area) = (Replay::from_bytes(&sample.read("replay")).unwrap(), sample.area());
        let (mut terrain, mut playback) = replay.open(&opener::<N>()).unwrap();
        let start = listing::of(&terrain, area).unwrap();
        let mut commands = Vec::new();
        while playback.tick(&mut terrain).unwrap() {
            commands.push(playback.commands().to_vec());
        }
        assert_eq!(playback.divergence(), None);
        let found = json!({
            "area": area,
            "version": replay.version(),
            "game_data": replay.game_data(),
            "start": start,
            "commands": commands,
            "end": listing::of(&terrain, area).unwrap(),
        });
        sample.assert_holds(&sample.listing(), &found);
    }
}

fn check_game<const N: usize>(set: &Path) {
    let sample = Sample::<N>::new(set, "game");
    let replay = Replay::from_bytes(&sample.read("replay")).unwrap();
    let (mut world, mut playback) = replay.open_world::<N, Diary<N>>(&opener()).unwrap();
    let start = game::listing(&world).unwrap();
    while playback.tick_world(&mut world).unwrap() {}
    assert_eq!(playback.divergence(), None);
    sample.assert_holds(&sample.listing(), &json!({ "start": start, "end": game::listing(&world).unwrap() }));
}

#[test]
fn stored_worlds_and_state_bytes_open_whole() {
    for set in FORMATS.map(stored) {
        check_worlds::<2>(&set);
        check_worlds::<3>(&set);
    }
}

#[test]
fn stored_replays_play_whole() {
    for set in FORMATS.map(stored) {
        check_replays::<2>(&set);
        check_replays::<3>(&set);
        check_game::<2>(&set);
        check_game::<3>(&set);
    }
}

/// The command keeps a scene's walkers in the game data of the world that it saves and of the replay that it records.
#[test]
fn stored_walkers_go_on_from_where_they_were() {
    fn assert_at<const N: usize>(scene: &Scene<N>, expected: [([f64; N], bool); 2]) {
        let rounded = |position: [f64; N]| position.map(|part| (part * 1e6).round() / 1e6);
        let found = scene.walkers.iter().map(|it| (rounded(it.character.position()), it.character.is_grounded()));
        assert_eq!(found.collect::<Vec<_>>(), expected);
        assert_eq!(scene.walkers[0].intent.velocity[0], 30.0);
    }
    for set in FORMATS.map(stored) {
        for name in ["walkers-2d.slip", "walkers-2d.replay", "walkers-3d.slip", "walkers-3d.replay"] {
            let ticks = if name.ends_with("replay") { 3 } else { 0 };
            match AnyScene::load(&set.join(name)).unwrap() {
                AnyScene::Flat(mut scene) => {
                    scene.ticks = ticks;
                    scene.run(|_, _| {}).unwrap();
                    assert_at(&scene, [([11.5, 0.0], true), ([40.0, 19.5], false)]);
                }
                AnyScene::Deep(mut scene) => {
                    scene.ticks = ticks;
                    scene.run(|_, _| {}).unwrap();
                    assert_at(&scene, [([11.5, 0.0, 8.7], true), ([40.0, 19.5, 16.0], false)]);
                }
            }
        }
    }
}

fn quiet_save<const N: usize>() -> Terrain<N> {
    opener().open(&Sample::<N>::new(&stored("format-1"), "quiet").read("state")).unwrap().terrain
}

#[test]
fn a_quiet_save_of_format_1_is_unchanged_after_600_ticks() {
    fn check<const N: usize>() {
        let mut terrain = quiet_save::<N>();
        let settings = terrain.settings();
        assert_eq!((settings.motion, settings.landing, settings.gravity), (Motion::Fall, Landing::Settle, 400.0));
        assert!(terrain.is_quiet(), "opening it has woken something");
        let cells = terrain.grid().clone();
        for tick in 0..600 {
            terrain.tick();
            assert!(terrain.is_quiet() && terrain.events().is_empty(), "at tick {tick}: {:?}", terrain.events());
        }
        assert!(*terrain.grid() == cells && terrain.all_debris().len() + terrain.particles().len() == 0);
    }
    check::<2>();
    check::<3>();
}

#[test]
fn an_old_save_keeps_its_own_materials_and_its_standard_ones_get_their_strengths() {
    fn check<const N: usize>(terrain: Terrain<N>, own: &[&str]) {
        let materials = terrain.materials();
        for (name, id) in own.iter().zip((256..).map(MaterialId::from_bits)) {
            assert_eq!((materials.id(name), materials.get(id).unwrap().strength), (Ok(id), Strength::default()));
        }
        for (id, standard) in Materials::default().iter() {
            assert_eq!(materials.get(id).unwrap().strength, standard.strength, "{id:?}");
        }
        let again = opener::<N>().open(&terrain.to_bytes()).unwrap().terrain;
        assert!(again.materials() == materials && again.state_hash() == terrain.state_hash());
    }
    for set in FORMATS.map(stored) {
        check(opener::<2>().open(&Sample::<2>::new(&set, "bounded").read("state")).unwrap().terrain, &["steel"]);
        check(opener::<3>().open(&Sample::<3>::new(&set, "bounded").read("state")).unwrap().terrain, &["steel"]);
    }
    check(quiet_save::<3>(), &["glass", "brick"]);
    let letters = quiet_save::<2>().materials().letters();
    assert!(letters.ends_with(&[(MaterialId::from_bits(256), 'e'), (MaterialId::from_bits(257), 'B')]));
}

#[test]
fn a_set_that_this_release_writes_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let set = folder.path().join("set");
    write_set(&set).unwrap();
    check_worlds::<2>(&set);
    check_replays::<3>(&set);
    assert!(write_set(&set).unwrap_err().to_string().contains("cannot make"));
}

/// The head of a terrain's state bytes, read as `docs/world-file.md` says.
fn head(state: &[u8]) -> Value {
    let (length, rest) = state["LANDSLIP".len()..].split_first_chunk().unwrap();
    let record = &rest[..u32::from_le_bytes(*length) as usize];
    let contents = lz4_flex::decompress_size_prepended(&record[8..]).unwrap();
    json_of(ciborium::from_reader(&contents[4..]).unwrap())
}

fn json_of(cbor: ciborium::Value) -> Value {
    match cbor {
        ciborium::Value::Array(items) => items.into_iter().map(json_of).collect(),
        // A key may be a chunk or a pair, which JSON takes only as text.
        ciborium::Value::Map(fields) => {
            fields.into_iter().map(|(key, value)| (json_of(key).to_string(), json_of(value))).collect()
        }
        // These are compressed, which need not give the same bytes twice. The listings have what is in them.
        ciborium::Value::Bytes(_) => Value::Null,
        other => json!(other),
    }
}

/// This reaches what no call shows, such as how long a piece has lain still.
#[test]
fn a_head_of_the_latest_format_loses_no_field_when_it_is_saved_again() {
    fn check<const N: usize>(set: &Path) {
        for name in worlds_in(set) {
            let sample = Sample::<N>::new(set, name);
            let state = sample.read("state");
            let mut heads = [head(&state), head(&opener::<N>().open(&state).unwrap().terrain.to_bytes())];
            // A release may add a standard material, and the listings have every field of each.
            for head in &mut heads {
                let materials = head["\"state\""]["\"store\""]["\"materials\""].as_object_mut().unwrap();
                materials.remove("\"definitions\"").unwrap();
            }
            sample.assert_holds(&heads[0], &heads[1]);
        }
    }
    let set = stored(FORMATS[FORMATS.len() - 1]);
    check::<2>(&set);
    check::<3>(&set);
}

/// The value at a path of field names, or null.
fn field<'a>(head: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(head, |value, name| &value[format!("\"{name}\"")])
}

/// This too reaches what no call shows. It knows where each field has gone by a table of its own.
#[test]
fn a_head_of_format_1_loses_no_field_on_its_way_to_the_latest() {
    const MOVED: [(&str, &str); 19] = [
        ("dimensions", "dimensions"),
        ("generator", "generator"),
        ("stored", "stored"),
        ("ticks", "state.ticks"),
        ("origin", "state.setup.space.origin"),
        ("cell_size", "state.setup.space.cell_size"),
        ("settings", "state.setup.settings"),
        ("anchors", "state.setup.anchors"),
        ("growth", "state.growth"),
        ("region", "state.store.region"),
        ("reactions", "state.store.materials.reactions"),
        ("doubts", "state.frontier.pending_groups"),
        ("queue", "state.queue"),
        ("flow_steps", "state.flow.state.steps"),
        ("flow_stirs", "state.flow.is_flowing"),
        ("flow_alarm.restless", "state.flow.awake.active"),
        ("next_debris", "state.debris.next_id"),
        ("blasts", "state.debris.blasts"),
        ("viewers", "state.viewers"),
    ];
    const FALLING: [&str; 8] = ["at", "lag", "velocity", "hardest_knock", "slides", "spin_axis", "spin", "angle"];
    const RIGID: [(&str, &str); 11] = [
        ("velocity", "velocity"),
        ("hardest_knock", "hardest_knock"),
        ("rigid.anchor", "origin"),
        ("rigid.stance", "transform"),
        ("rigid.spin", "angular_velocity"),
        ("rigid.persistent", "is_persistent"),
        ("rigid.is_grounded", "is_grounded"),
        ("rigid.mark", "still_at"),
        ("rigid.still_ticks", "still_ticks"),
        ("rigid.age", "age"),
        ("rigid.gathering", "speeding_moves"),
    ];

    /// Adds the name of each field that it has compared to `seen`.
    fn check<const N: usize>(name: &str, seen: &mut BTreeSet<String>) {
        let sample = Sample::<N>::new(&stored("format-1"), name);
        let state = sample.read("state");
        let (old, new) = (head(&state), head(&opener::<N>().open(&state).unwrap().terrain.to_bytes()));
        let mut compare = |old: &Value, from: &str, new: &Value, to: &str| {
            let was = field(old, from);
            if !was.is_null() {
                sample.assert_holds(&json!({ from: was }), &json!({ from: field(new, to) }));
                seen.insert(from.into());
            }
        };
        for (from, to) in MOVED {
            compare(&old, from, &new, to);
        }
        let items = |head: &Value, path| field(head, path).as_array().unwrap().clone();
        for (from, to) in [("wounds", "state.store.cuts"), ("parked", "state.frontier.deferred_cuts")] {
            assert_eq!(items(&old, from).len(), items(&new, to).len());
            for (old, new) in items(&old, from).iter().zip(items(&new, to)) {
                assert_eq!(field(old, "chunk"), &new[0]);
                compare(old, "cells", &new[1], "cells");
                compare(old, "anchors", &new[1], "anchors");
            }
        }
        // The listings have the number of pieces.
        for (old, new) in items(&old, "pieces").iter().zip(items(&new, "state.debris.pieces")) {
            if field(old, "rigid").is_null() {
                for name in FALLING {
                    compare(old, name, field(&new, "movement.Falling"), name);
                }
            } else {
                for (from, to) in RIGID {
                    compare(old, from, field(&new, "movement.Rigid"), to);
                }
            }
        }
    }

    let mut seen = BTreeSet::new();
    for name in worlds_in(&stored(FORMATS[0])) {
        check::<2>(name, &mut seen);
        check::<3>(name, &mut seen);
    }
    for name in MOVED.into_iter().chain(RIGID).map(|(from, _)| from).chain(FALLING).chain(["cells"]) {
        assert!(seen.contains(name), "no stored head has `{name}`");
    }
}

#[test]
fn a_loss_is_found_and_a_new_field_is_none() {
    let listed = json!({ "pieces": [{ "spin": 1.5 }] });
    let loss = |found: Value| first_loss(&listed, &json!({ "pieces": found }));
    assert_eq!(loss(json!([{ "spin": 1.5, "heat": 0 }])), None);
    assert_eq!(loss(json!([{ "spin": 0.0 }])).unwrap(), ".pieces[0].spin was 1.5, and is 0.0");
    assert_eq!(loss(json!([{}])).unwrap(), ".pieces[0].spin is missing");
    assert!(loss(json!([])).is_some());
}
