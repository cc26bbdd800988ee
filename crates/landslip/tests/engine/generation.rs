//! The built-in generator.

use std::collections::BTreeSet;

use fastrand::Rng;
use landslip::generate::{Biome, Generator, Relief};
use landslip::prelude::*;
use landslip::{Grid, Materials, Motion};

use crate::scenes::*;
use crate::worlds::*;

in_both_dimensions!(
    every_biome_is_there_and_at_rest,
    any_order_of_loading_gives_whole_rooted_plants_that_fall_when_cut,
    sine_hills_have_no_caves,
);

/// Some cells on the ground in a biome, far apart.
fn places<const N: usize>(islands: Archipelago, seed: u64, biome: Biome) -> impl Iterator<Item = [i32; N]> {
    let terrain = Terrain::<N>::infinite(islands, seed).unwrap();
    let ground = (0..4000).map(move |step| at(step * 331, islands.ground_level(seed, at::<N, _>(step * 331, 0, 0)), 0));
    ground.filter(move |&cell| terrain.biome(cell) == Some(biome))
}

fn every_biome_is_there_and_at_rest<const N: usize>() {
    use MaterialId as M;
    let biomes = [
        (Biome::SEA, M::WATER),
        (Biome::DESERT, M::CACTUS),
        (Biome::GRASSLAND, M::GRASS),
        (Biome::FOREST, M::LEAVES),
        (Biome::MOUNTAINS, M::STONE),
    ];
    for (seed, scale) in [(1, 1), (2, 3)] {
        let islands = Archipelago::V1.with_scale(scale).unwrap();
        for (biome, sign) in biomes {
            let mut seen = 0;
            for place in places::<N>(islands, seed, biome).take(if N == 2 { 12 } else { 3 }) {
                let mut terrain = Terrain::infinite(islands, seed).unwrap();
                look_from(&mut terrain, place, if N == 2 { 200 } else { 30 });
                let before = terrain.grid().clone();
                assert!(
                    run(&mut terrain, 3)
                        .iter()
                        .all(|it| matches!(it, TerrainEvent::ChunkLoaded { .. } | TerrainEvent::ChunkGenerated { .. }))
                );
                assert!(terrain.is_quiet() && terrain.grid().tally() == before.tally(), "{biome:?} at {place:?}");
                assert_eq!(terrain.watch().changes(&terrain).len(), before.filled_chunks().len());
                assert!(landslip::save::SaveCursor::default().changes(&terrain).written.is_empty());
                seen += terrain.grid().tally().count(sign);
            }
            assert!(seen > 0, "{biome:?}");
        }
    }

    let terrain = Terrain::<N>::infinite(Archipelago::V1, 1).unwrap();
    let shaft = terrain.copy_cells(Region::new(at(-60, -110, 0), at(60, 0, 20))).unwrap();
    assert!([M::BEDROCK, M::STONE, M::CRYSTAL].iter().all(|&it| shaft.tally().count(it) > 0));
    assert!(shaft.cell_count() < shaft.region().cell_count() * 99 / 100, "no caves");
    let layers = (1..8).map(|below| at::<N, _>(0, Archipelago::V1.ground_level(1, [0; N]) - below, 0));
    let layers = layers.map(|cell| terrain.copy_cells(Region::of_cell(cell)).unwrap().get(cell).material);
    assert_eq!(Vec::from_iter(layers), [M::GRASS, M::DIRT, M::DIRT, M::DIRT, M::DIRT, STONE, STONE]);
}

fn any_order_of_loading_gives_whole_rooted_plants_that_fall_when_cut<const N: usize>() {
    let (mut crossing, mut felled) = (0, 0);
    for (scale, biome) in [(1, Biome::FOREST), (2, Biome::FOREST), (1, Biome::DESERT), (3, Biome::DESERT)] {
        let islands = Archipelago::V1.with_scale(scale).unwrap();
        for place in places::<N>(islands, 7, biome).take(if N == 2 { 8 } else { 2 }) {
            let area = Region::of_cell(place).grown(if N == 2 { 120 } else { 40 });
            let mut terrain = Terrain::infinite(islands, 7).unwrap();
            terrain.configure(|it| (it.loads_per_tick, it.motion, it.flow) = (0, Motion::Vanish, false)).unwrap();
            let (expected, mut order) = (terrain.copy_cells(area).unwrap(), Vec::from_iter(area.chunks()));
            Rng::with_seed(1).shuffle(&mut order);
            order.iter().for_each(|chunk| terrain.load_cells(chunk.region()).unwrap());
            assert_eq!(terrain.grid().copy(area).unwrap(), expected);

            let is_plant =
                |cell: Cell| [MaterialId::WOOD, MaterialId::LEAVES, MaterialId::CACTUS].contains(&cell.material);
            assert!(terrain.find_unanchored().iter().all(|it| !it.cells().any(|cell| is_plant(terrain.cell(cell)))));
            let plants =
                Grid::from_fn(area, |cell| Some(expected.get(cell)).filter(|&it| is_plant(it)).unwrap_or_default());
            let plants = Terrain::from_grid(&plants.unwrap(), Materials::default()).unwrap();
            for plant in plants.find_unanchored().iter().filter(|it| area.grown(-1).union(&it.region) == area.grown(-1))
            {
                assert!(plant.tally.count(MaterialId::WOOD) + plant.tally.count(MaterialId::CACTUS) > 0);
                crossing += usize::from(plant.region.chunks().count() > 1);
                let foot = plant.cells().min_by_key(|cell| cell[1]).unwrap();
                let cut = islands.ground_level(7, foot)
                    + if biome == Biome::FOREST { 2 * scale as i32 } else { scale as i32 };
                for cell in plant.cells().filter(|cell| cell[1] == cut) {
                    terrain.set_cell(cell, Cell::AIR).unwrap();
                }
                let fell: u64 = self::islands(&run(&mut terrain, 1)).iter().map(|it| it.cell_count()).sum();
                assert_eq!(fell, plant.cells().filter(|cell| cell[1] > cut).count() as u64, "at {foot:?}");
                felled += 1;
            }
        }
    }
    assert!(crossing > 10 && felled > 50, "{crossing} of {felled}");
}

fn sine_hills_have_no_caves<const N: usize>() {
    let hills = Archipelago::V1.with_relief(Relief::SineHills);
    let area = Region::new(at(-100, -110, 0), at(100, 60, 8));
    let cells = Terrain::<N>::infinite(hills, 3).unwrap().copy_cells(area).unwrap();
    assert!(area.cells().all(|cell| cells.get(cell).is_air() == (cell[1] >= hills.ground_level(3, cell))));
    assert!(BTreeSet::from_iter(area.cells().map(|cell| hills.ground_level(3, cell))).len() > 10);
}

/// Saved worlds depend on these. A generator that gives others needs a new version.
#[test]
fn version_1_never_changes() {
    fn sample<const N: usize>(islands: Archipelago) -> u64 {
        let terrain = Terrain::<N>::infinite(islands, 11).unwrap();
        let biomes = [Biome::SEA, Biome::DESERT, Biome::GRASSLAND, Biome::FOREST, Biome::MOUNTAINS];
        let centers = biomes.into_iter().filter_map(|biome| places::<N>(islands, 11, biome).nth(1));
        let centers = centers.chain([at(0, -92, 0), at(-1_000_000_000, 0, 999_999_999)]);
        let cells = centers.flat_map(|center| {
            let area = Region::of_cell(center).grown(if N == 2 { 150 } else { 24 });
            terrain.copy_cells(area).unwrap().read(area).unwrap()
        });
        cells.fold(0, |hash: u64, cell| {
            (hash ^ u64::from(cell.material.to_bits())).wrapping_mul(0x100_0000_01b3).rotate_left(5)
        })
    }
    let variants =
        [Archipelago::V1, Archipelago::V1.with_scale(3).unwrap(), Archipelago::V1.with_relief(Relief::SineHills)];
    assert_eq!(
        variants.map(|islands| [sample::<2>(islands), sample::<3>(islands)]),
        [
            [0xd4f258917a1d979a, 0x5e8c1c37a2617450],
            [0x9f2309d78b4e41fd, 0xbb3705fcf12ef433],
            [0x273d016514e052fc, 0x970d6237711f4cfc]
        ]
    );
}

#[test]
fn a_pass_keeps_the_biomes_and_growth_and_a_save_knows_its_base() {
    fn check<const N: usize>() {
        let with_marker =
            |base: Archipelago| base.with_pass("marked", 3, |_, draft| draft.set([5; N], MaterialId::OIL));
        let base = Archipelago::V1.with_scale(2).unwrap();
        let (plain, marked) =
            (Terrain::<N>::infinite(base, 1).unwrap(), Terrain::infinite(with_marker(base), 1).unwrap());
        assert!(marked.biome([900; N]).is_some() && marked.biome([900; N]) == plain.biome([900; N]));
        assert!(marked.growth() == plain.growth() && *marked.growth() != Default::default());

        let region = Region::of_cell([0; N]).grown(30);
        let mut expected = plain.copy_cells(region).unwrap();
        expected.set([5; N], MaterialId::OIL).unwrap();
        let open = |base| landslip::save::Opener::new().with_generator(with_marker(base)).open(&marked.to_bytes());
        assert_eq!(open(base).unwrap().terrain.copy_cells(region).unwrap(), expected);
        assert!(open(Archipelago::V1).unwrap_err().to_string().contains("`marked`, with other settings"));
    }
    check::<2>();
    check::<3>();
}
