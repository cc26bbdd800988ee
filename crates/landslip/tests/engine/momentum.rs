//! Powders and liquids against the formulas of physics.

use landslip::prelude::*;
use landslip::{Grid, Side};

use crate::scenes::*;

in_both_dimensions!(
    a_fall_takes_the_time_that_gravity_gives,
    a_hole_passes_what_its_size_and_depth_allow,
    a_pipe_passes_what_its_throat_allows,
    a_shaft_that_ends_under_water_passes_what_its_section_allows,
    a_jet_reaches_further_from_deeper_down,
    a_dam_break_runs_out_as_ritter_found,
    a_flood_climbs_the_far_wall_and_sleeps_level_within_a_minute,
    a_slosh_has_the_period_of_its_tank,
    a_splash_spreads_as_a_wave_and_stirs_only_what_it_reaches,
    a_waterfall_throws_spray,
    a_burst_of_drops_under_water_raises_no_needle,
    a_thick_jet_runs_away_from_where_it_lands,
    a_jet_passes_through_water_that_is_in_the_air,
    water_sinks_through_deep_oil_and_does_not_jump_it,
    oil_in_one_arm_lifts_the_water_in_the_other,
    a_full_siphon_runs,
    a_current_carries_swimmers_and_dust_and_washes_sand_away,
    a_wind_carries_smoke_and_dust,
    sand_runs_through_a_hole_at_a_steady_rate_and_leaves_a_funnel,
    a_bank_of_sand_pours_over_a_brink,
    a_tower_of_sand_slumps_at_once,
    without_gravity_nothing_flows,
    without_momentum_a_cell_falls_a_cell_a_tick,
);

const SAND: MaterialId = MaterialId::SAND;
const WATER: MaterialId = MaterialId::WATER;
const OIL: MaterialId = MaterialId::OIL;

/// In cells a tick, each tick.
fn gravity<const N: usize>(terrain: &Terrain<N>) -> f64 {
    terrain.settings().gravity / 3600.0
}

fn run<const N: usize>(terrain: &mut Terrain<N>, ticks: u32) {
    (0..ticks).for_each(|_| terrain.tick());
}

/// The cells of a material in a box of a side view, for each cell of its depth.
fn amount<const N: usize>(terrain: &Terrain<N>, material: MaterialId, [x0, y0, x1, y1]: [i32; 4]) -> f64 {
    terrain.tally(block([x0, y0], [x1, y1])).unwrap().count(material) as f64 / depth::<N>() as f64
}

/// The mean depth of water from one x to another.
fn water_between<const N: usize>(terrain: &Terrain<N>, x0: i32, x1: i32) -> f64 {
    amount(terrain, WATER, [x0, 0, x1, terrain.region().max[1]]) / f64::from(x1 - x0)
}

/// Throws a little stone, where there is no room for another piece.
fn raise_dust<const N: usize>(terrain: &mut Terrain<N>, [x, y]: [i32; 2]) {
    terrain.configure(|settings| settings.max_pieces = 0).unwrap();
    throw(terrain, [x, y, x + 2, y + 2], [0.0; 2]);
    terrain.tick();
    assert!(terrain.particles().any(|it| it.contents.material == STONE));
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected, "{found} is not within {share} of {expected}");
}

fn a_fall_takes_the_time_that_gravity_gives<const N: usize>() {
    for preset in [Preset::Pixels, Preset::Voxels, Preset::Blocks] {
        for material in [SAND, WATER] {
            let mut terrain = stage::<N>(16, 64).with_preset(preset).unwrap();
            terrain.deposit(block([6, 50], [9, 54]), material).unwrap();
            run(&mut terrain, 12);
            let lowest = terrain.grid().filled_region().min[1];
            let speed = -terrain.flow_velocity(at(7, lowest, 1)).unwrap()[1];
            assert_near(speed, preset.gravity() * 12.0 / 60.0, 0.1);
            while terrain.grid().filled_region().min[1] > 0 {
                terrain.tick();
            }
            assert!((terrain.tick_count() as f64 - (2.0 * 50.0 / gravity(&terrain)).sqrt()).abs() < 2.0, "{preset:?}");
        }
    }
}

/// A tank on a pillar, 40 wide and filled from y = 40 to 130. What leaves it falls out of the terrain.
fn tank<const N: usize>() -> Terrain<N> {
    let mut terrain = built::<N>(260, 140, &[[0, 0, 4, 40], [0, 36, 44, 40], [40, 40, 44, 135]]);
    terrain.configure(|settings| (settings.open_sides, settings.detach) = (vec![Side::Bottom], false)).unwrap();
    terrain.deposit(block([0, 40], [40, 130]), WATER).unwrap();
    terrain
}

/// How far a tank's drain time, from one head to another, is from Torricelli's.
fn drain_time_ratio<const N: usize>(mut terrain: Terrain<N>, area: f64, height: f64) -> f64 {
    let head = |terrain: &Terrain<N>| 40.0 + amount(terrain, WATER, [0, 40, 40, 140]) / 40.0 - height;
    let [from, to] = [head(&terrain), head(&terrain) - 40.0];
    while head(&terrain) > to && terrain.tick_count() < 9000 {
        terrain.tick();
    }
    let expected = 40.0 / (0.6 * area) * (2.0 / gravity(&terrain)).sqrt() * (from.sqrt() - to.sqrt());
    terrain.tick_count() as f64 / expected
}

fn a_hole_passes_what_its_size_and_depth_allow<const N: usize>() {
    for size in [1, 6] {
        let in_the_wall = (block([40, 44], [44, 44 + size]), 44.0 + f64::from(size) / 2.0);
        for (hole, height) in [in_the_wall, (block([20, 36], [20 + size, 40]), 40.0)] {
            let mut terrain = tank::<N>();
            terrain.carve(hole).unwrap();
            assert_near(drain_time_ratio(terrain, size.into(), height), 1.0, 0.15);
        }
    }
}

fn a_pipe_passes_what_its_throat_allows<const N: usize>() {
    let mut terrain = tank::<N>();
    terrain.fill(block([44, 36], [70, 60]), STONE).unwrap();
    for passage in [block([40, 44], [50, 50]), block([50, 46], [60, 48]), block([60, 44], [70, 48])] {
        terrain.fill(passage, WATER).unwrap();
    }
    assert_near(drain_time_ratio(terrain, 2.0, 46.0), 1.0, 0.33);
}

fn a_shaft_that_ends_under_water_passes_what_its_section_allows<const N: usize>() {
    let mut terrain = built::<N>(400, 140, &[[0, 36, 44, 40], [40, 40, 44, 135]]);
    terrain.configure(|settings| settings.detach = false).unwrap();
    // Water stands all the way from the tank to the pool under it.
    for water in [block([0, 40], [40, 130]), block([20, 0], [22, 40]), block([0, 0], [400, 10])] {
        terrain.fill(water, WATER).unwrap();
    }
    assert_near(drain_time_ratio(terrain, 2.0, 25.0), 1.0, 0.33);
}

fn a_jet_reaches_further_from_deeper_down<const N: usize>() {
    for height in [50, 110] {
        let mut terrain = tank::<N>();
        terrain.carve(block([40, height], [44, height + 1])).unwrap();
        let mut reaches = Vec::new();
        for _ in 0..2 {
            run(&mut terrain, if N == 2 { 150 } else { 300 });
            // A jet under a head h has gone 2·√(h·d) by the time that it has dropped by d.
            let head = 40.0 + amount(&terrain, WATER, [0, 40, 40, 140]) / 40.0 - f64::from(height);
            let drops = terrain.particles().map(|it| (it.position[0] - 44.0, f64::from(height) - it.position[1]));
            let heads: Vec<_> =
                drops.filter(|it| (10.0..30.0).contains(&it.1)).map(|(x, d)| x * x / (4.0 * d)).collect();
            reaches.push((heads.iter().sum::<f64>() / heads.len() as f64).sqrt());
            assert_near(reaches[reaches.len() - 1], head.sqrt(), 0.1);
        }
        assert!(reaches[1] < reaches[0], "the jet weakens: {reaches:?}");
    }
}

fn a_dam_break_runs_out_as_ritter_found<const N: usize>() {
    let mut terrain = stage::<N>(400, 70);
    terrain.deposit(block([0, 0], [150, 60]), WATER).unwrap();
    let celerity = (60.0 * gravity(&terrain)).sqrt();
    let ticks = (80.0 / celerity) as u32;
    run(&mut terrain, ticks);
    let length = celerity * f64::from(ticks);
    for x in [50, 90, 120, 150, 180, 210] {
        let ritter = 60.0 / 9.0 * (2.0 - f64::from(x - 150) / length).min(3.0).powi(2);
        let found = water_between(&terrain, x - 2, x + 2);
        assert!((found - ritter).abs() < 4.0, "{found} at {x}, where Ritter has {ritter}");
    }
    assert!(terrain.grid().filled_region().max[0] > 150 + length as i32);
    assert_near(terrain.flow_velocity(at(150, 5, 1)).unwrap()[0] / 60.0, 2.0 / 3.0 * celerity, 0.2);
}

fn a_flood_climbs_the_far_wall_and_sleeps_level_within_a_minute<const N: usize>() {
    let mut terrain = stage::<N>(240, 100);
    terrain.deposit(block([0, 0], [80, 61]), WATER).unwrap();
    let mut at_the_wall = Vec::new();
    while !terrain.is_quiet() {
        terrain.tick();
        at_the_wall.push(water_between(&terrain, 236, 240));
        assert!(terrain.tick_count() < 3600);
    }
    let crests = at_the_wall.windows(2).filter(|pair| pair[0] <= 21.5 && pair[1] > 21.5).count();
    assert!(at_the_wall.iter().any(|&depth| depth > 35.0) && crests >= 2, "{crests}");
    assert!((0..240).all(|x| (20.0..=21.0).contains(&water_between(&terrain, x, x + 1))));
}

fn a_slosh_has_the_period_of_its_tank<const N: usize>() {
    let mut terrain = stage::<N>(120, 50);
    terrain.deposit(block([0, 0], [120, 26]), WATER).unwrap();
    terrain.deposit(block([0, 26], [60, 34]), WATER).unwrap();
    let period = 2.0 * 120.0 / (30.0 * gravity(&terrain)).sqrt();
    let mut turns = Vec::new();
    while turns.len() < 3 && !terrain.is_quiet() {
        terrain.tick();
        if (water_between(&terrain, 0, 60) < 30.0) == turns.len().is_multiple_of(2) {
            turns.push(terrain.tick_count() as f64);
        }
    }
    assert_near(turns[2] - turns[0], period, 0.05);
}

fn a_splash_spreads_as_a_wave_and_stirs_only_what_it_reaches<const N: usize>() {
    let mut terrain = stage::<N>(3000, 60);
    terrain.deposit(block([0, 0], [3000, 20]), WATER).unwrap();
    settle(&mut terrain);
    terrain.deposit(block([190, 20], [210, 28]), WATER).unwrap();
    let ticks = (100.0 / (20.0 * gravity(&terrain)).sqrt()) as u32;
    run(&mut terrain, ticks);
    for (x, least, most) in [(95, 21.5, 25.0), (200, 19.0, 21.0), (305, 21.5, 25.0), (400, 20.0, 20.0)] {
        assert!((least..=most).contains(&water_between(&terrain, x - 5, x + 5)), "at {x}");
    }
    while !terrain.is_quiet() {
        terrain.tick();
        assert!(terrain.tick_count() < 3600 && terrain.flow_velocity(at(2500, 5, 1)) == Ok([0.0; N]));
    }
}

fn a_waterfall_throws_spray<const N: usize>() {
    let mut terrain = built::<N>(200, 120, &[[0, 0, 80, 80]]);
    terrain.deposit(block([0, 80], [80, 100]), WATER).unwrap();
    terrain.deposit(block([80, 0], [200, 10]), WATER).unwrap();
    run(&mut terrain, 60);
    let is_spray = |it: &landslip::Particle<N>| it.velocity[1] > 0.0 && it.position[1] < 60.0;
    let counts = [(); 60].map(|()| {
        terrain.tick();
        terrain.particles().filter(is_spray).count()
    });
    assert!(counts.iter().sum::<usize>() > 10 * counts.len(), "{counts:?}");
}

fn a_burst_of_drops_under_water_raises_no_needle<const N: usize>() {
    let mut terrain = stage::<N>(60, 200);
    terrain.deposit(block([0, 0], [60, 100]), WATER).unwrap();
    // A post that shatters at once into water, all in a few columns.
    let mut melting = MaterialDef::new("slush", [0; 3]);
    melting.rubble = landslip::Rubble::Other(WATER);
    let slush = terrain.define_material(melting).unwrap();
    terrain.configure(|settings| (settings.max_pieces, settings.max_particles) = (0, 0)).unwrap();
    let post = Stamp::new(Grid::from_fn(Region::of_size(at::<N, _>(1, 85, 4)), |_| slush).unwrap());
    terrain.spawn_debris(Shape::stamp(post, at(30, 10, 0)), [0; N]).unwrap();
    terrain.tick();
    assert_eq!(amount(&terrain, WATER, [0, 0, 60, 200]), 6085.0);
    assert!(terrain.grid().filled_region().max[1] < 150, "{:?}", terrain.grid().filled_region());
}

fn a_thick_jet_runs_away_from_where_it_lands<const N: usize>() {
    let mut terrain = built::<N>(400, 130, &[[0, 0, 70, 24], [66, 60, 70, 125]]);
    terrain.deposit(block([0, 24], [66, 120]), WATER).unwrap();
    for _ in 0..(18.0 / gravity(&terrain).sqrt()) as u32 {
        terrain.tick();
        assert!(amount(&terrain, WATER, [74, 56, 400, 130]) < 20.0, "at tick {}", terrain.tick_count());
    }
    assert!(water_between(&terrain, 150, 160) > 3.0);
}

fn a_jet_passes_through_water_that_is_in_the_air<const N: usize>() {
    let mut terrain = tank::<N>();
    terrain.carve(block([40, 60], [44, 68])).unwrap();
    run(&mut terrain, 40);
    terrain.deposit(block([54, 56], [56, 68]), WATER).unwrap();
    for _ in 0..60 {
        terrain.tick();
        assert_eq!(amount(&terrain, WATER, [50, 70, 260, 140]), 0.0, "at tick {}", terrain.tick_count());
    }
}

fn water_sinks_through_deep_oil_and_does_not_jump_it<const N: usize>() {
    let mut terrain = stage::<N>(80, 90);
    terrain.deposit(block([0, 0], [80, 50]), OIL).unwrap();
    terrain.deposit(block([30, 50], [50, 70]), WATER).unwrap();
    run(&mut terrain, 15);
    assert_eq!(amount(&terrain, WATER, [0, 0, 80, 20]), 0.0);
    settle_within(&mut terrain, 3600);
    assert_eq!(amount(&terrain, WATER, [0, 0, 80, 7]), 400.0);
}

fn oil_in_one_arm_lifts_the_water_in_the_other<const N: usize>() {
    let mut terrain = built::<N>(60, 130, &[[10, 6, 50, 130]]);
    terrain.deposit(Brush::new(block([0, 0], [60, 50])).air_only(), WATER).unwrap();
    terrain.deposit(block([0, 50], [10, 110]), OIL).unwrap();
    settle(&mut terrain);
    let lifted = water_between(&terrain, 50, 60) - water_between(&terrain, 0, 10);
    assert!((lifted - 0.85 * 60.0).abs() < 2.0 && amount(&terrain, OIL, [0, 0, 10, 130]) == 600.0, "{lifted}");
}

fn a_full_siphon_runs<const N: usize>() {
    let stone = [[0, 0, 60, 50], [56, 50, 60, 84], [46, 55, 54, 92], [46, 84, 72, 92], [64, 30, 72, 92]];
    let mut terrain = built::<N>(128, 128, &stone);
    // Boring the pipe parts its outer wall from the tank.
    terrain.configure(|settings| settings.detach = false).unwrap();
    terrain.deposit(Brush::new(block([0, 50], [56, 75])).air_only(), WATER).unwrap();
    for [x0, y0, x1, y1] in [[48, 55, 52, 90], [48, 86, 70, 90], [66, 30, 70, 90]] {
        terrain.fill(block([x0, y0], [x1, y1]), WATER).unwrap();
    }
    let mut lowest = f64::MAX;
    while !terrain.is_quiet() {
        terrain.tick();
        lowest = lowest.min(50.0 + water_between(&terrain, 0, 46));
        assert!(terrain.tick_count() < 3600);
    }
    // Once air gets in, what is in the short leg runs back.
    assert!((54.0..57.0).contains(&lowest) && 50.0 + water_between(&terrain, 0, 46) < 60.0, "{lowest}");
}

fn a_current_carries_swimmers_and_dust_and_washes_sand_away<const N: usize>() {
    let mut terrain = stage::<N>(500, 80).with_preset(Preset::Pixels).unwrap();
    terrain.deposit(block([0, 0], [200, 70]), WATER).unwrap();
    terrain.deposit(block([205, 0], [235, 2]), SAND).unwrap();
    let mut settings = CharacterSettings::for_terrain(&terrain, Preset::Pixels);
    settings.size = at(3.0, 8.0, 3.0);
    let mut swimmer = Character::new(at(190, 10, 2), settings).unwrap();
    let mut carried = 0;
    for tick in 0..90 {
        if tick == 20 {
            raise_dust(&mut terrain, [180, 25]);
        }
        terrain.tick();
        swimmer.step(&terrain, Intent::default(), 1.0 / 60.0).unwrap();
        carried += terrain.particles().filter(|it| it.contents.material == STONE && it.position[0] > 195.0).count();
    }
    assert!(swimmer.position()[0] > 260.0 && carried > 0, "{:?}", swimmer.position());
    settle(&mut terrain);
    assert!(amount(&terrain, SAND, [250, 0, 500, 80]) > 30.0);
}

fn a_wind_carries_smoke_and_dust<const N: usize>() {
    let drifts = [0.0, 20.0].map(|wind| {
        let mut terrain = stage::<N>(200, 200).with_preset(Preset::Pixels).unwrap();
        terrain.configure(|settings| settings.wind = [wind, 0.0]).unwrap();
        assert!((terrain.flow_velocity(at(5, 5, 1)).unwrap()[0] - wind).abs() < 1e-9);
        let sparse = |cell: [i32; N]| if (cell[0] + cell[1]) % 5 == 0 { MaterialId::SMOKE } else { MaterialId::AIR };
        terrain.write_cells(Grid::from_fn(Region::new(at(70, 0, 0), at(130, 60, 4)), sparse).unwrap()).unwrap();
        raise_dust(&mut terrain, [99, 190]);
        run(&mut terrain, 50);
        let mean = |xs: Vec<f64>| xs.iter().sum::<f64>() / xs.len() as f64 - 100.0;
        let smoke = terrain.grid().iter().map(|(cell, _)| f64::from(cell[0]) + 0.5).collect();
        [mean(smoke), mean(terrain.particles().map(|it| it.position[0]).collect())]
    });
    assert!(drifts[0][0].abs() < 2.0 && drifts[1][0] > 10.0 && drifts[1][1] - drifts[0][1] > 5.0, "{drifts:?}");
}

/// The greatest difference between the surfaces of the sand in two columns that are four apart. A crack of one cell,
/// which opens for a moment between columns that are falling, does not count.
fn steepest<const N: usize>(terrain: &Terrain<N>, xs: std::ops::Range<i32>, floor: i32) -> f64 {
    let surface = |x| (floor..200).rfind(|&y| amount(terrain, SAND, [x, y, x + 1, y + 1]) > 0.0).unwrap_or(floor);
    let heights: Vec<_> = xs.map(|x| f64::from(surface(x))).collect();
    heights.windows(5).map(|five| (five[4] - five[0]).abs()).fold(0.0, f64::max)
}

fn sand_runs_through_a_hole_at_a_steady_rate_and_leaves_a_funnel<const N: usize>() {
    for width in [3, 16, 30] {
        let mut terrain = built::<N>(140, 200, &[[0, 96, 140, 100]]);
        terrain.configure(|settings| (settings.open_sides, settings.detach) = (vec![Side::Bottom], false)).unwrap();
        terrain.deposit(block([0, 100], [140, 190]), SAND).unwrap();
        terrain.carve(block([62, 96], [62 + width, 100])).unwrap();
        let left = [(); 3].map(|()| {
            run(&mut terrain, 60);
            assert!(steepest(&terrain, 0..140, 100) < 12.0, "{width} wide");
            amount(&terrain, SAND, [0, 100, 140, 200])
        });
        assert!(left[0] - left[1] > 10.0 * f64::from(width));
        assert_near(left[1] - left[2], left[0] - left[1], 0.2);
        terrain.fill(block([62, 96], [62 + width, 100]), STONE).unwrap();
        settle(&mut terrain);
        assert!(steepest(&terrain, 0..140, 100) <= 4.0, "{width} wide");
    }
}

fn a_bank_of_sand_pours_over_a_brink<const N: usize>() {
    let mut terrain = built::<N>(160, 200, &[[0, 0, 80, 100]]);
    terrain.deposit(block([0, 100], [80, 150]), SAND).unwrap();
    // That is eight times the time in which its top would fall to its foot.
    let ticks = 8.0 * (2.0 * 50.0 / gravity(&terrain)).sqrt();
    run(&mut terrain, ticks as u32);
    let face = amount(&terrain, SAND, [79, 100, 80, 150]);
    assert!(face < 15.0, "{face}");
    settle_within(&mut terrain, 3600);
    assert_eq!(amount(&terrain, SAND, [0, 0, 160, 200]), 4000.0);
    assert_near(amount(&terrain, SAND, [80, 0, 160, 100]), 50.0 * 50.0 / 2.0, 0.1);
}

fn a_tower_of_sand_slumps_at_once<const N: usize>() {
    let mut terrain = stage::<N>(200, 200);
    terrain.deposit(block([90, 0], [110, 120]), SAND).unwrap();
    // That is four times the time in which its top would fall to the ground.
    let ticks = 4.0 * (2.0 * 120.0 / gravity(&terrain)).sqrt();
    run(&mut terrain, ticks as u32);
    assert!(terrain.grid().filled_region().max[1] < 60 && steepest(&terrain, 0..200, 0) < 8.0);
}

fn without_gravity_nothing_flows<const N: usize>() {
    let mut terrain = stage::<N>(40, 40);
    terrain.configure(|settings| settings.gravity = 0.0).unwrap();
    terrain.deposit(block([5, 0], [15, 20]), SAND).unwrap();
    terrain.deposit(block([10, 15], [30, 30]), WATER).unwrap();
    let before = terrain.grid().clone();
    settle(&mut terrain);
    assert_eq!(terrain.grid(), &before);
    terrain.configure(|settings| settings.gravity = 400.0).unwrap();
    settle(&mut terrain);
    assert!(terrain.grid().filled_region().max[1] < 20);
}

fn without_momentum_a_cell_falls_a_cell_a_tick<const N: usize>() {
    let mut terrain = stage::<N>(16, 200);
    terrain.set_cell(at(5, 190, 1), WATER).unwrap();
    run(&mut terrain, 30);
    let height = terrain.grid().filled_region().min[1];
    terrain.configure(|settings| settings.momentum = false).unwrap();
    run(&mut terrain, 50);
    assert_eq!(terrain.grid().filled_region().min[1], height - 50);
}
