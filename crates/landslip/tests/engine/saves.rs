//! The whole state as bytes.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use landslip::growth::{Growth, Turf};
use landslip::prelude::*;
use landslip::save::{OpenError, Opener, SaveCursor, SaveInfo};
use landslip::{ChunkPos, Edit, Materials, Transition};
use landslip_testing::{seeds, share_of};

use crate::scenes::*;
use crate::state::{lively, random_command};
use crate::worlds::*;

in_both_dimensions!(
    saving_after_any_command_at_any_tick_changes_nothing,
    a_copy_is_quiet_exactly_when_the_original_is,
    only_changed_chunks_are_stored_and_only_once,
    a_damaged_chunk_is_named_and_the_rest_opens,
    materials_are_matched_by_name_and_the_games_win,
    another_generator_is_an_error_unless_the_game_says_so,
    a_viewer_that_a_placement_has_left_out_of_range_is_saved,
    a_new_phase_for_what_is_not_loaded_is_saved,
    a_body_over_the_edge_of_space_is_saved,
);

fn saving_after_any_command_at_any_tick_changes_nothing<const N: usize>() {
    let (mut flying, mut flowing) = (0, 0);
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = if seed % 2 == 0 { lively::<N>(&mut rng) } else { islands_at(seed, [0; N], 20) };
        let area = terrain.region().intersection(&Region::new(at(-70, -20, -9), at(70, 40, 30)));
        let mut growth = Growth::standard(1).unwrap();
        growth.speed = 500.0;
        terrain.set_growth(growth).unwrap();
        terrain.configure(|settings| settings.edits_per_tick = (seed / 4) as u32).unwrap();

        let (mut resumed, mut cursor, mut store) = (terrain.clone(), SaveCursor::default(), BTreeMap::new());
        for tick in 0..if N == 2 { 120 } else { 40 } {
            let command = random_command(&terrain, area, &mut rng);
            assert_eq!(terrain.apply(&command).is_ok(), resumed.apply(&command).is_ok());
            let changes = cursor.changes(&resumed);
            store.extend(changes.written);
            changes.erased.iter().for_each(|chunk| drop(store.remove(chunk).unwrap()));
            let opened = Opener::new().open_parts(&changes.head, |chunk| store.get(&chunk).cloned()).unwrap();
            (resumed, cursor) = (opened.terrain, opened.cursor);
            assert_eq!(resumed.state_hash(), terrain.state_hash(), "seed {seed}, tick {tick}, {command:?}");
            assert_eq!((resumed.is_quiet(), resumed.awake_regions()), (terrain.is_quiet(), terrain.awake_regions()));

            terrain.tick();
            resumed.tick();
            assert_eq!(resumed.state_hash(), terrain.state_hash(), "seed {seed}, tick {tick}");
            flying += usize::from(terrain.all_debris().len() > 0 && terrain.particles().len() > 0);
            flowing += usize::from(terrain.is_flowing());
        }
        assert_eq!((resumed.ledger(), resumed.to_bytes()), (terrain.ledger(), terrain.to_bytes()));
    }
    assert!(flying > 50 && flowing > 50, "{flying} {flowing}");
}

fn a_copy_is_quiet_exactly_when_the_original_is<const N: usize>() {
    let mut seen = [0; 2];
    for seed in seeds(20) {
        let mut rng = Rng::with_seed(seed);
        // Two ponds that are far apart, and flames that go out.
        let mut terrain = built::<N>(400, 12, &[[0, 0, 400, 2], [6, 0, 394, 6]]);
        change_material(&mut terrain, MaterialId::FIRE, |it| it.decay = Some(Transition::new(MaterialId::AIR, 0.03)));
        let mut copies = [terrain.clone(), terrain.clone()];
        for step in 0..300 {
            let left = [0, 394, 200][rng.usize(..3)];
            let material = [MaterialId::WATER, MaterialId::FIRE, MaterialId::AIR, MaterialId::AIR][rng.usize(..4)];
            let (action, flow) = (rng.u8(..20), rng.u8(..4) > 0);
            if rng.u8(..3) == 0 {
                copies[0] = Opener::new().open(&copies[0].to_bytes()).unwrap().terrain;
                let snapshot = copies[1].snapshot();
                copies[1].restore(&snapshot);
            }
            let facts =
                |it: &Terrain<N>| (it.is_quiet(), it.is_flowing(), it.settings().flow.then(|| it.awake_regions()));
            assert!(copies.iter().all(|copy| facts(copy) == facts(&terrain)), "seed {seed}, step {step}");
            for it in copies.iter_mut().chain([&mut terrain]) {
                match action {
                    0 => it.configure(|settings| settings.flow = flow).unwrap(),
                    1..8 => drop(
                        it.fill(block([left, if left == 200 { 6 } else { 2 }], [left + 6, 6 + left % 3]), material),
                    ),
                    _ => it.tick(),
                }
            }
            assert!(copies.iter().all(|copy| facts(copy) == facts(&terrain)), "seed {seed}, after step {step}");
            seen[usize::from(terrain.is_quiet())] += 1;
        }
    }
    assert!(seen.iter().all(|&steps| steps > share_of(1000)), "{seen:?}");
}

fn only_changed_chunks_are_stored_and_only_once<const N: usize>() {
    let (mut terrain, mut cursor) = (islands_at::<N>(1, [0; N], 70), SaveCursor::default());
    let mut save = |terrain: &Terrain<N>| Some(cursor.changes(terrain)).map(|it| (it.written.len(), it.erased.len()));
    assert_eq!(save(&terrain), Some((0, 0)));
    for cell in [[30; N], [9000; N]] {
        terrain.set_cell(cell, MaterialId::BEDROCK).unwrap();
        assert_eq!(save(&terrain), Some((1, 0)));
    }
    terrain.tick();
    assert_eq!(save(&terrain), Some((0, 0)));
    terrain.set_cell([9000; N], Cell::AIR).unwrap();
    assert_eq!(save(&terrain), Some((0, 1)));
}

fn a_damaged_chunk_is_named_and_the_rest_opens<const N: usize>() {
    let terrain = built::<N>(3 * edge::<N>(), 9, &[[0, 0, 3 * edge::<N>(), 4]]);
    let bytes = terrain.to_bytes();
    let mut named = BTreeSet::new();
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        for opened in [&damaged[..], &bytes[..at]].into_iter().filter_map(|bytes| Opener::<N>::new().open(bytes).ok()) {
            let lost = opened.damaged.len() as u64;
            assert!(lost > 0 && opened.terrain.ledger().is_balanced());
            assert_eq!(opened.terrain.grid().cell_count(), terrain.grid().cell_count() / 3 * (3 - lost));
            named.insert(opened.damaged);
        }
    }
    assert!((0..3).all(|x| named.contains(&vec![ChunkPos(at(x, 0, 0))])), "{named:?}");
    assert_eq!(Opener::<N>::new().open(b"PNG").unwrap_err(), OpenError::NotASave);
}

fn materials_are_matched_by_name_and_the_games_win<const N: usize>() {
    let mut terrain = islands_at::<N>(1, [0; N], 0);
    let [iron, moss, clay] =
        ["iron", "moss", "clay"].map(|name| terrain.define_material(MaterialDef::new(name, RED)).unwrap());
    terrain.set_cell([9000; N], iron).unwrap();
    terrain.set_cell([0; N], moss).unwrap();
    let cube =
        Stamp::new(landslip::Grid::from_fn(Region::of_size([2; N]), |cell| [iron, clay][cell[1] as usize]).unwrap());
    terrain.spawn_debris(Shape::stamp(cube.clone(), [25; N]), [0; N]).unwrap();
    terrain.queue_edit(0, Edit::Stamp(Shape::stamp(cube, [500; N]).into())).unwrap();
    terrain.configure(|it| it.debris_blockers = MaterialFilter::SOLID.without(moss)).unwrap();
    let mut growth = Growth::default();
    growth.turfs.push(Turf::new(moss, iron, 9.0));
    terrain.set_growth(growth).unwrap();
    let bytes = terrain.to_bytes();

    let mut materials = Materials::default();
    let mut powder = MaterialDef::new("clay", [1, 2, 3]);
    powder.phase = Phase::Powder;
    let defined =
        [powder, MaterialDef::new("new", RED), MaterialDef::new("steel", RED), MaterialDef::new("moss", [9; 3])];
    let [clay, _, steel, moss] = defined.map(|material| materials.define(material).unwrap());
    let opener = Opener::<N>::new().with_materials(materials.clone());
    assert_eq!(opener.open(&bytes).unwrap_err(), OpenError::UnknownMaterial("iron".into()));

    let far = |terrain: &Terrain<N>, cell| terrain.copy_cells(Region::of_cell(cell)).unwrap().get(cell).material;
    let mut opened = opener.clone().rename("iron", steel).open(&bytes).unwrap().terrain;
    assert_eq!((opened.materials(), far(&opened, [9000; N]), opened.cell([0; N]).material), (&materials, steel, moss));
    assert_eq!([opened.ledger().debris.count(steel), opened.ledger().particles.count(clay)], [1 << (N - 1); 2]);
    assert_eq!(opened.settings().debris_blockers, MaterialFilter::SOLID.without(moss));
    assert_eq!(opened.growth().turfs, [Turf::new(moss, steel, 9.0)]);
    settle(&mut opened);
    assert_eq!(far(&opened, [500; N]), steel);

    let kept = opener.clone().keep_unknown_materials().open(&bytes).unwrap().terrain;
    assert_eq!(far(&kept, [9000; N]), kept.materials().id("iron").unwrap());
    let mut dropped = opener.rename("iron", MaterialId::AIR).open(&bytes).unwrap().terrain;
    assert_eq!((far(&dropped, [9000; N]), dropped.all_debris().len()), (MaterialId::AIR, 0));
    settle(&mut dropped);
}

fn another_generator_is_an_error_unless_the_game_says_so<const N: usize>() {
    let [first, second] =
        [(STONE, 1), (MaterialId::DIRT, 2)].map(|(it, version)| Boxes(vec![([-9, 0, 9, 9], it)], version));
    let mut terrain = Terrain::<N>::infinite(first.clone(), 0).unwrap();
    look_from(&mut terrain, [0; N], 20);
    terrain.carve(shape([0, 0, 1, 1])).unwrap();
    let bytes = terrain.to_bytes();
    assert_eq!(SaveInfo::from_bytes(&bytes).unwrap().generator.as_ref(), terrain.generator());

    let refusal = |opener: Opener<N>| opener.open(&bytes).unwrap_err().to_string();
    assert!(
        refusal(Opener::new())
            .ends_with("version 1 of the generator `boxes`, which is not built in, and was not offered to the opener")
    );
    assert!(refusal(Opener::new().with_generator(second.clone())).ends_with("but was given version 2 of `boxes`"));
    let both = Opener::<N>::new().with_generator(second.clone()).with_generator(first);
    assert_eq!(both.open(&bytes).unwrap().terrain.state_hash(), terrain.state_hash());
    let moved_on = Opener::<N>::new().or_generator(second).open(&bytes).unwrap().terrain;
    assert_eq!([-5, 5].map(|x| moved_on.cell(at::<N, _>(x, 5, 9)).material), [MaterialId::DIRT, STONE]);
    assert!(matches!(
        Opener::<2>::new().open(&stage::<3>(9, 9).to_bytes()),
        Err(OpenError::OtherDimensions { found: 3, .. })
    ));
}

#[track_caller]
fn reopened<const N: usize>(terrain: &Terrain<N>) -> Terrain<N> {
    let opened = Opener::new().open(&terrain.to_bytes()).unwrap().terrain;
    assert_eq!(opened.state_hash(), terrain.state_hash());
    opened
}

fn a_viewer_that_a_placement_has_left_out_of_range_is_saved<const N: usize>() {
    for (origin, cell_size) in [(3e9, 1.0), (0.0, 1e-3)] {
        let mut terrain = islands_at::<N>(1, [0; N], 20);
        terrain.set_placement([origin; N], cell_size).unwrap();
        reopened(&terrain).tick();
    }
}

fn a_new_phase_for_what_is_not_loaded_is_saved<const N: usize>() {
    let mut terrain = Terrain::<N>::infinite(Archipelago::V1, 1).unwrap();
    for (x, material) in [(9000, MaterialId::SAPLING), (9001, STONE)] {
        terrain.set_cell(at(x, 9000, 0), material).unwrap();
    }
    change_material(&mut terrain, MaterialId::SAPLING, |sapling| sapling.phase = Phase::Powder);
    reopened(&terrain);
}

fn a_body_over_the_edge_of_space_is_saved<const N: usize>() {
    let edge = landslip::limits::COORDINATE;
    let mut terrain = Terrain::<N>::infinite(Archipelago::V1, 1).unwrap();
    let bar = throw(&mut terrain, [0, 0, 20, 2], [0.0; 2]);
    terrain.set_persistent(bar, true).unwrap();
    terrain.move_bodies([(bar, landslip::physics::BodyState::at(at(edge - 6, 9000, 0)))]).unwrap();
    terrain.carve(Shape::cuboid(at(edge - 2, 8990, -9), at(edge, 9010, 9))).unwrap();
    assert!(terrain.all_debris().any(|part| part.body().unwrap().position[0] > edge.into()));
    reopened(&terrain);
}
