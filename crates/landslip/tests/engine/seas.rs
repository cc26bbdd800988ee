//! Seas that have no end, and the edge of what is loaded.

use fastrand::Rng;
use landslip::Side;
use landslip::generate::{Draft, Generator, Site};
use landslip::prelude::*;
use landslip_testing::seeds;

use crate::scenes::*;
use crate::worlds::{Boxes, edge, look_from};

in_both_dimensions!(
    a_sea_comes_in_by_an_open_side_and_follows_its_level,
    a_sea_that_a_placement_rounds_to_another_level_follows_that,
    a_hole_in_an_ocean_fills_a_cave_and_changes_little_else,
    an_ocean_can_be_raised_but_not_within_a_wall,
    an_infinite_world_has_no_shore_whichever_sides_are_open,
    a_stream_waits_over_what_is_not_loaded,
    a_calm_sea_loads_asleep_and_what_sleeps_as_it_streams_would_not_have_moved,
    a_tall_stream_waits_whole_and_a_pool_beside_it_sleeps,
);

const WATER: MaterialId = MaterialId::WATER;

fn surface<const N: usize>(terrain: &Terrain<N>, x: i32) -> Option<f64> {
    terrain.liquid_surface(at::<N, _>(x, 30, 1)).unwrap()
}

fn a_sea_comes_in_by_an_open_side_and_follows_its_level<const N: usize>() {
    let mut terrain = built::<N>(120, 50, &[[70, 0, 76, 24]]);
    terrain.configure(|settings| settings.open_sides = vec![Side::Left]).unwrap();
    for (level, behind_the_dike) in [(12.0, None), (20.0, None), (28.0, Some(28.0)), (6.0, Some(24.0))] {
        terrain.configure(|settings| settings.sea_level = Some(level)).unwrap();
        assert!(!terrain.is_quiet());
        settle_within(&mut terrain, 3600);
        assert!((0..70).all(|x| surface(&terrain, x) == Some(level)), "{level}");
        let found = surface(&terrain, 100);
        assert!(found.is_some() == behind_the_dike.is_some(), "{found:?} at {level}");
        assert!(
            found.zip(behind_the_dike).is_none_or(|(found, expected)| (found - expected).abs() <= 1.0),
            "{found:?}"
        );
    }
    let ledger = terrain.ledger();
    assert!(ledger.added.count(WATER) > 3000 * depth::<N>() && ledger.removed.count(WATER) > 1000 * depth::<N>());
}

fn a_sea_that_a_placement_rounds_to_another_level_follows_that<const N: usize>() {
    let mut terrain = built::<N>(40, 50, &[]);
    terrain.configure(|settings| (settings.open_sides, settings.sea_level) = (vec![Side::Left], Some(13.0))).unwrap();
    settle_within(&mut terrain, 3600);
    let at_thirteen = terrain.grid().cell_count();
    // So far up, heights are multiples of eight.
    terrain.set_placement(at::<N, _>(0.0, 2f64.powi(55), 0.0), 1).unwrap();
    let mut copy = landslip::save::Opener::<N>::new().open(&terrain.to_bytes()).unwrap().terrain;
    for terrain in [&mut terrain, &mut copy] {
        assert!(!terrain.is_quiet());
        settle_within(terrain, 3600);
    }
    assert_eq!((terrain.grid().cell_count(), terrain.state_hash()), (at_thirteen / 13 * 16, copy.state_hash()));
}

/// Water twenty deep, over stone.
struct Ocean;

impl<const N: usize> Generator<N> for Ocean {
    fn name(&self) -> &str {
        "ocean"
    }

    fn version(&self) -> u32 {
        1
    }

    fn generate(&self, site: &Site<N>, draft: &mut Draft<N>) {
        for (top, material) in [(0, WATER), (-20, STONE)] {
            let mut cells = site.region();
            cells.max[1] = top;
            draft.fill(cells, material);
        }
    }

    fn sea_level(&self) -> Option<i32> {
        Some(0)
    }
}

fn ocean<const N: usize>() -> Terrain<N> {
    let mut terrain = Terrain::infinite(Ocean, 0).unwrap();
    look_from(&mut terrain, at(0, -16, 0), if N == 2 { 600 } else { 72 });
    settle(&mut terrain);
    terrain
}

fn a_hole_in_an_ocean_fills_a_cave_and_changes_little_else<const N: usize>() {
    let mut terrain = ocean::<N>();
    let cave = Region::new(at(-10, -50, -6), at(20, -30, 10));
    terrain.carve(Shape::cuboid(cave.min, cave.max)).unwrap();
    terrain.carve(Shape::cuboid(at::<N, _>(4, -30, 2), at(6, -20, 4))).unwrap();
    let dry = terrain.to_bytes().len();
    let in_cave = |terrain: &Terrain<N>| terrain.tally_cells(cave).unwrap().count(WATER);
    let [before, after] = [(); 2].map(|()| {
        (0..60).for_each(|_| terrain.tick());
        in_cave(&terrain)
    });
    let torricelli = 0.6 * if N == 2 { 2.0 } else { 4.0 } * (2.0 * terrain.settings().gravity * 20.0).sqrt();
    assert!(((after - before) as f64 / torricelli - 1.0).abs() < 0.33, "{} of {torricelli}", after - before);
    assert_eq!(terrain.flow_velocity(at(if N == 2 { 500 } else { -60 }, -5, 1)), Ok([0.0; N]));

    settle_within(&mut terrain, 7200);
    assert!(in_cave(&terrain) == cave.cell_count() && (-60..60).all(|x| surface(&terrain, x) == Some(0.0)));
    assert!(terrain.to_bytes().len() < dry * 3 / 2, "{} from {dry}", terrain.to_bytes().len());
}

fn an_ocean_can_be_raised_but_not_within_a_wall<const N: usize>() {
    let mut terrain = ocean::<N>();
    terrain.fill(Shape::cuboid(at::<N, _>(10, -20, -6), at(26, 20, 10)), STONE).unwrap();
    terrain.fill(Shape::cuboid(at::<N, _>(12, -20, -4), at(24, 20, 8)), MaterialId::AIR).unwrap();
    terrain.fill(Shape::cuboid(at::<N, _>(12, -20, -4), at(24, 0, 8)), WATER).unwrap();
    terrain.configure(|settings| settings.sea_level = Some(9.0)).unwrap();
    settle(&mut terrain);
    assert_eq!([-40, 18, 40].map(|x| surface(&terrain, x)), [Some(9.0), Some(0.0), Some(9.0)]);

    // What is generated afterward is brought to the same level.
    look_from(&mut terrain, at(5 * edge::<N>() + 600, -16, 0), 72);
    settle(&mut terrain);
    assert_eq!(surface(&terrain, 5 * edge::<N>() + 600), Some(9.0));
}

fn an_infinite_world_has_no_shore_whichever_sides_are_open<const N: usize>() {
    let mut terrain = ocean::<N>();
    terrain.configure(|settings| settings.open_sides = vec![Side::Left, Side::Right, Side::Bottom]).unwrap();
    terrain.configure(|settings| settings.sea_level = Some(3.0)).unwrap();
    settle(&mut terrain);
    assert_eq!([-40, 40].map(|x| surface(&terrain, x)), [Some(3.0); 2]);
}

fn a_tall_stream_waits_whole_and_a_pool_beside_it_sleeps<const N: usize>() {
    let mut terrain = Terrain::<N>::infinite(Boxes(Vec::new(), 1), 0).unwrap();
    look_from(&mut terrain, [0; N], 2 * edge::<N>());
    let top = edge::<N>() + 10;
    terrain.deposit(block([10, -top], [14, top]), WATER).unwrap();
    settle(&mut terrain);
    let waiting = terrain.grid().filled_region();
    assert_eq!(waiting.size(), at(4, 2 * top, 4));

    // What runs off a ledge beside it joins it, or waits next to it.
    terrain.configure(|settings| settings.detach = false).unwrap();
    let ledge = waiting.max[1] - 3;
    terrain.deposit(block([14, ledge - 2], [26, ledge]), STONE).unwrap();
    terrain.deposit(block([16, ledge], [24, ledge + 6]), WATER).unwrap();
    settle_within(&mut terrain, 3600);
    let all = terrain.grid().tally().count(WATER) + terrain.particles().count() as u64;
    assert_eq!(all, (8 * top as u64 + 48) * depth::<N>());
}

fn a_stream_waits_over_what_is_not_loaded<const N: usize>() {
    for material in [WATER, MaterialId::SAND] {
        let mut terrain = Terrain::<N>::infinite(Boxes(Vec::new(), 1), 0).unwrap();
        look_from(&mut terrain, [0; N], 40);
        for _ in 0..300 {
            terrain.deposit(block([10, 0], [14, 1]), material).unwrap();
            terrain.tick();
        }
        settle(&mut terrain);
        let waiting = terrain.grid().filled_region();
        assert_eq!(waiting.size(), at(4, waiting.size()[1], 4));

        look_from(&mut terrain, at(0, -50, 0), 90);
        settle(&mut terrain);
        let further = terrain.grid().filled_region();
        assert!(further.min[1] < waiting.min[1] && further.size()[0] == 4);
    }
}

fn a_calm_sea_loads_asleep_and_what_sleeps_as_it_streams_would_not_have_moved<const N: usize>() {
    let mut calm = ocean::<N>();
    calm.tick();
    calm.load_cells(Region::new(at(5000, -64, -32), at(5200, 64, 32))).unwrap();
    assert!(calm.awake_regions().is_empty() && calm.cell(at::<N, _>(5100, -1, 0)).material == WATER);

    for seed in seeds(15) {
        let mut rng = Rng::with_seed(seed);
        let depth = |x: i32| Archipelago::V1.ground_level(seed, at::<N, _>(x, 0, 0));
        let shore = (0..).step_by(8).find(|&x| depth(x) < -3).unwrap();
        let mut both = [(); 2].map(|()| Terrain::<N>::infinite(Archipelago::V1, seed).unwrap());
        let reach = if N == 2 { 250 } else { 120 };
        // These are made where nothing is loaded, and may move when it is.
        for _ in 0..5 {
            let cell = at::<N, _>(shore + rng.i32(-reach..reach), rng.i32(-12..4), rng.i32(-9..9));
            let material =
                [MaterialId::AIR, WATER, MaterialId::SAND, MaterialId::LAVA, MaterialId::OIL, STONE][rng.usize(..6)];
            let cells = Region::of_cell(cell).grown(rng.i32(0..3));
            both.iter_mut().for_each(|it| drop(it.fill(Shape::cuboid(cells.min, cells.max), material).unwrap()));
        }
        for tick in 0..80 {
            for terrain in &mut both {
                terrain.set_viewer(ViewerId(0), at::<N, _>(shore - reach + tick * reach / 40, 4, 0), 24).unwrap();
                terrain.load_in_view();
            }
            // Flow looks at everything again when it is turned on.
            for is_on in [false, true] {
                both[1].configure(|settings| settings.flow = is_on).unwrap();
            }
            both.iter_mut().for_each(Terrain::tick);
            assert_eq!(both[0].state_hash(), both[1].state_hash(), "tick {tick} of seed {seed}");
        }
    }
}
