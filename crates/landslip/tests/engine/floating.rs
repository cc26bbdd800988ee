//! Pieces in liquids, against Archimedes.

use landslip::prelude::*;
use landslip::{DebrisPiece, Grid, Pose, Side};

use crate::yard::*;

in_both_dimensions!(
    a_plank_floats_with_its_density_under_water,
    a_plank_that_stands_on_end_comes_to_lie_flat,
    a_stone_splashes_and_sinks_more_slowly_than_it_fell,
    a_steel_hull_floats_until_it_is_holed,
    a_sealed_box_keeps_its_air_under_water,
    a_barrel_holds_its_oil_until_it_is_holed,
    a_bucket_keeps_its_water_until_it_is_tipped,
    what_floats_sleeps_and_follows_the_level,
    a_current_carries_a_raft,
    a_long_raft_with_notches_does_not_dam_a_river,
    a_plank_floats_between_oil_and_water,
    a_piece_pushes_no_water_through_a_wall,
    a_piece_that_keeps_to_the_grid_floats_too,
    dust_floats_if_it_is_lighter_than_the_water,
    flotsam_takes_an_eighth_of_the_cap_on_pieces,
);

const WATER: MaterialId = MaterialId::WATER;
const WOOD: MaterialId = MaterialId::WOOD;
const OIL: MaterialId = MaterialId::OIL;
const STEEL: MaterialId = MaterialId::STEEL;

/// A pool of 120 cells across and 30 deep.
pub fn pool<const N: usize>() -> Terrain<N> {
    let mut terrain = unbreakable_ground([120, 110], |_| 2.0);
    terrain.fill(across([0, 2], [120, 32]), WATER).unwrap();
    terrain
}

/// A box with walls of some thickness. It is open at the top unless it has a lid.
pub fn vessel<const N: usize>(
    terrain: &mut Terrain<N>,
    [min, max]: [[i32; 2]; 2],
    wall: i32,
    has_lid: bool,
    [material, contents]: [MaterialId; 2],
) -> DebrisId {
    let inside = [[min[0] + wall, min[1] + wall], [max[0] - wall, max[1] - if has_lid { wall } else { 0 }]];
    let depth = (max[0] - min[0]).min(DEPTH - 8) / 2 * 2;
    terrain.fill(block(min, max, depth), material).unwrap();
    terrain.fill(block(inside[0], inside[1], depth - 2 * wall), contents).unwrap();
    let id =
        terrain.loosen(Brush::new(block(min, max, depth)).only(MaterialFilter::only([material]))).unwrap()[0].debris[0];
    terrain.set_debris_velocity(id, [0; N], [0; 3]).unwrap();
    id
}

/// The mean height of the surface at the two ends of the pool.
pub fn level<const N: usize>(terrain: &Terrain<N>) -> f64 {
    [2.5, 117.5].map(|x| terrain.liquid_surface(point::<N>(x, 3.5)).unwrap().unwrap()).iter().sum::<f64>() / 2.0
}

/// A point of the world in a piece's grid.
pub fn in_piece<const N: usize>(piece: &DebrisPiece<N>, point: [f64; N]) -> [i32; N] {
    let (pose, pivot) = (piece.latest_pose(), piece.pivot_in_cells());
    let offset =
        glam::DVec3::from_array(std::array::from_fn(
            |axis| if axis < N { point[axis] - pose.position[axis] } else { 0.0 },
        ));
    let own = glam::DQuat::from_array(pose.quaternion()).inverse() * offset;
    std::array::from_fn(|axis| (own[axis] + pivot[axis]).floor() as i32)
}

/// The cells and the particles of a material that are within a piece's own box.
pub fn held<const N: usize>(terrain: &Terrain<N>, id: DebrisId, material: MaterialId) -> usize {
    let piece = piece(terrain, id);
    let (bounds, own) = (piece.bounds(), piece.grid().region());
    let near = Region::new(bounds.min.map(|it| it.floor() as i32), bounds.max.map(|it| it.ceil() as i32));
    let cells = terrain.grid().copy(near).unwrap();
    let cells = cells.iter().filter(|(_, it)| it.material == material).map(|(cell, _)| terrain.cell_center(cell));
    // To walls, a particle is at the center of its cell, unless it is pent in a corner.
    let particles = terrain.particles().filter(|it| it.contents.material == material).map(|particle| {
        let center = particle.position.map(|part| part.floor() + 0.5);
        if piece.grid().get(in_piece(&piece, center)).is_air() { center } else { particle.position }
    });
    cells.chain(particles).filter(|&point| own.grown(-1).contains(in_piece(&piece, point))).count()
}

fn a_plank_floats_with_its_density_under_water<const N: usize>() {
    for density in [0.1, 0.3, 0.5, 0.7, 0.9] {
        let mut terrain = pool::<N>();
        terrain.change_material(WOOD, |wood| wood.density = density).unwrap();
        let plank = prop(&mut terrain, block([35, 45], [85, 53], 20), WOOD);
        run_until_quiet(&mut terrain, 2000);
        let (piece, under) = (piece(&terrain, plank), level(&terrain) - center(&terrain, plank)[1] + 4.0);
        assert!((under - 8.0 * density).abs() <= 1.0, "{density}: {under} under");
        assert!(piece.is_asleep() && piece.bounds().max[1] - piece.bounds().min[1] < 9.5, "{density}: {piece:?}");
    }
}

fn a_plank_that_stands_on_end_comes_to_lie_flat<const N: usize>() {
    let mut terrain = pool::<N>();
    let plank = prop(&mut terrain, block([58, 20], [62, 50], 12), WOOD);
    run_until_quiet(&mut terrain, 3000);
    let bounds = piece(&terrain, plank).bounds();
    assert!(bounds.max[1] - bounds.min[1] < 6.0, "{bounds:?}");
}

fn a_stone_splashes_and_sinks_more_slowly_than_it_fell<const N: usize>() {
    let mut terrain = pool::<N>();
    let stone = prop(&mut terrain, Shape::ball(point::<N>(60, 95), 5), MaterialId::STONE);
    let (mut speeds, mut most_drops) = ([0.0; 2], 0);
    while center(&terrain, stone)[1] > 9.0 {
        speeds[usize::from(center(&terrain, stone)[1] < 36.0)] = -piece(&terrain, stone).velocity()[1];
        most_drops = most_drops.max(terrain.particles().len());
        terrain.tick();
        assert!(terrain.tick_count() < 300);
    }
    assert!(speeds[1] < 0.75 * speeds[0] && most_drops > 10, "{speeds:?} {most_drops}");
    run_until_quiet(&mut terrain, 2000);
    assert!(center(&terrain, stone)[1] < 7.5 && terrain.ledger().removed.is_empty());
}

fn a_steel_hull_floats_until_it_is_holed<const N: usize>() {
    let mut terrain = Terrain::<N>::bounded(with_z::<N, _>([120, 110], 100)).unwrap();
    let cuboid = |min, max, margin| Shape::cuboid(with_z::<N, _>(min, margin), with_z::<N, _>(max, 100 - margin));
    terrain.fill(cuboid([0, 0], [120, 40], 0), WATER).unwrap();
    terrain.fill(cuboid([20, 34], [100, 64], 10), STEEL).unwrap();
    terrain.carve(cuboid([21, 35], [99, 64], 11)).unwrap();
    let hull = terrain.loosen(cuboid([20, 34], [100, 64], 10)).unwrap()[0].debris[0];
    run_until_quiet(&mut terrain, 3000);
    let keel = piece(&terrain, hull).bounds().min[1];
    // Only spray has come aboard.
    assert!(keel > 15.0 && held(&terrain, hull, WATER) < 50, "{keel} {}", held(&terrain, hull, WATER));

    terrain.carve(Shape::ball(with_z::<N, _>([60.0, keel], 50.0), 6 * (N as i32 - 1))).unwrap();
    run(&mut terrain, 1200);
    assert!(terrain.all_debris().all(|part| part.bounds().min[1] < 3.0), "{:?}", Vec::from_iter(terrain.all_debris()));
}

fn a_sealed_box_keeps_its_air_under_water<const N: usize>() {
    let mut terrain = pool::<N>();
    let chest = vessel(&mut terrain, [[50, 70], [66, 86]], 2, true, [STEEL, MaterialId::AIR]);
    terrain.set_debris_velocity(chest, vector::<N>(20, 0), [0.5, 0.0, 3.0]).unwrap();
    run_until_quiet(&mut terrain, 2000);
    assert!(center(&terrain, chest)[1] < 12.0 && held(&terrain, chest, WATER) == 0);
    assert_eq!(terrain.material_at(center(&terrain, chest)).unwrap(), MaterialId::AIR);
}

fn a_barrel_holds_its_oil_until_it_is_holed<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([120, 130], |_| 2.0);
    let barrel = vessel(&mut terrain, [[40, 90], [60, 116]], 2, true, [WOOD, OIL]);
    let oil = held(&terrain, barrel, OIL);
    terrain.set_debris_velocity(barrel, vector::<N>(15, 0), [0.0, 0.5, -2.0]).unwrap();
    while !terrain.is_quiet() {
        terrain.tick();
        assert_eq!(held(&terrain, barrel, OIL), oil, "tick {}", terrain.tick_count());
        assert!(terrain.tick_count() < 1000);
    }
    let mut hole = center(&terrain, barrel);
    hole[1] = 6.0;
    terrain.carve(Shape::capsule(hole, with_z::<N, _>([hole[0] + 40.0, 6.0], hole[N - 1]), 2)).unwrap();
    run_until_quiet(&mut terrain, 6000);
    let left = held(&terrain, barrel, OIL);
    assert!(left < oil / 3 && terrain.ledger().is_balanced(), "{left} of {oil}");
}

fn a_bucket_keeps_its_water_until_it_is_tipped<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([160, 110], |_| 2.0);
    let bucket = vessel(&mut terrain, [[20, 10], [44, 34]], 2, false, [STEEL, MaterialId::AIR]);
    terrain.deposit(Brush::new(block([22, 12], [42, 22], 12)).air_only(), WATER).unwrap();
    let water = held(&terrain, bucket, WATER);
    let carried = landslip::Path::new().move_by(vector::<N>(0, 40), 1.0).move_by(vector::<N>(60, 0), 3.0);
    terrain.drive_debris(bucket, carried).unwrap();
    run_until_quiet(&mut terrain, 2000);
    assert_eq!(held(&terrain, bucket, WATER), water);
    let tipped = landslip::Path::new().turn_about(center(&terrain, bucket), [0, 0, 1], 2.2, 2.0);
    terrain.drive_debris(bucket, tipped).unwrap();
    run_until_quiet(&mut terrain, 4000);
    assert!(held(&terrain, bucket, WATER) < water / 20);
}

fn what_floats_sleeps_and_follows_the_level<const N: usize>() {
    let mut terrain = pool::<N>();
    let raft = prop(&mut terrain, block([45, 30], [75, 36], 16), WOOD);
    run_until_quiet(&mut terrain, 2000);
    let only_water = MaterialFilter::only([WATER]);
    for is_drained in [true, false] {
        let before = level(&terrain);
        if is_drained {
            terrain.carve(Brush::new(across([0, 2], [120, 12])).only(only_water)).unwrap();
        } else {
            terrain.fill(across([0, 24], [30, 50]), WATER).unwrap();
        }
        run_until_quiet(&mut terrain, 4000);
        let under = level(&terrain) - center(&terrain, raft)[1] + 3.0;
        assert!((level(&terrain) - before).abs() > 5.0 && (under - 4.2).abs() < 1.5, "{is_drained}: {under}");
    }
}

fn a_current_carries_a_raft<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([300, 60], |_| 2.0);
    terrain.configure(|settings| settings.open_sides = vec![Side::Right]).unwrap();
    terrain.fill(across([0, 2], [300, 18]), WATER).unwrap();
    let raft = prop(&mut terrain, block([100, 16], [120, 20], 10), WOOD);
    let mut water = center(&terrain, raft)[0];
    while water < 200.0 {
        terrain.fill(across([0, 2], [10, 24]), WATER).unwrap();
        terrain.tick();
        let beside = with_z::<N, _>([center(&terrain, raft)[0] - 16.0, 5.0], MIDDLE);
        water += terrain.flow_velocity(beside).unwrap()[0] / 60.0;
        assert!(terrain.tick_count() < 3000);
    }
    assert!((center(&terrain, raft)[0] - water).abs() < 25.0, "{:?}", center(&terrain, raft));
    // The river is narrower under the raft, and so faster, but it is no jet.
    let current = |offset| terrain.flow_velocity(point::<N>(center(&terrain, raft)[0] + offset, 5.0)).unwrap()[0];
    assert!(current(0.0) < 1.75 * current(30.0), "{} and {}", current(0.0), current(30.0));
}

fn a_long_raft_with_notches_does_not_dam_a_river<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([260, 50], |_| 2.0);
    terrain.configure(|settings| settings.open_sides = vec![Side::Right]).unwrap();
    terrain.fill(across([0, 2], [260, 22]), WATER).unwrap();
    terrain.fill(across([254, 2], [260, 12]), MaterialId::STONE).unwrap();
    let is_notch = |cell: [i32; N]| cell[0] % 9 < 2 && cell[1] < 2;
    let size = Region::of_size(with_z::<N, _>([70, 6], DEPTH - 2));
    let raft = Grid::from_fn(size, |cell| if is_notch(cell) { MaterialId::AIR } else { WOOD }).unwrap();
    let raft = prop(&mut terrain, Shape::stamp(Stamp::new(raft), with_z::<N, _>([40, 23], 1)), WOOD);
    let (mut water, mut lag) = (center(&terrain, raft)[0], 0.0);
    while water < 160.0 {
        terrain.fill(across([0, 2], [20, 28]), WATER).unwrap();
        terrain.tick();
        // It has to get under way first.
        if water < 120.0 {
            lag = water - center(&terrain, raft)[0];
        }
        let [behind, ahead] = [-48.0, 48.0].map(|offset| point::<N>(center(&terrain, raft)[0] + offset, 5.0));
        water += terrain.flow_velocity(ahead).unwrap()[0] / 60.0;
        let step = terrain.liquid_surface(behind).unwrap().unwrap() - terrain.liquid_surface(ahead).unwrap().unwrap();
        assert!(terrain.tick_count() < 1000 && (step < 4.0 || water < 120.0), "{step} at {water}");
    }
    assert!((center(&terrain, raft)[0] + lag - water).abs() < 10.0, "{lag}, {:?}", center(&terrain, raft));
}

fn a_plank_floats_between_oil_and_water<const N: usize>() {
    let mut terrain = pool::<N>();
    terrain.fill(across([0, 32], [120, 56]), OIL).unwrap();
    terrain.change_material(WOOD, |wood| wood.density = 0.925).unwrap();
    let plank = prop(&mut terrain, block([45, 42], [75, 50], 16), WOOD);
    run(&mut terrain, 1500);
    assert!((center(&terrain, plank)[1] - 33.0).abs() < 3.0, "{:?}", center(&terrain, plank));
}

fn a_piece_pushes_no_water_through_a_wall<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([120, 110], |_| 2.0);
    terrain.fill(across([60, 2], [61, 110]), MaterialId::STONE).unwrap();
    terrain.fill(across([0, 2], [60, 40]), WATER).unwrap();
    let ram = prop(&mut terrain, block([5, 4], [25, 30], DEPTH - 2), STEEL);
    terrain.set_debris_velocity(ram, vector::<N>(400, 0), [0; 3]).unwrap();
    run_until_quiet(&mut terrain, 3000);
    assert_eq!(terrain.tally(across([61, 2], [120, 110])).unwrap().total(), 0);
    // A piece that is put somewhere has not passed what is between.
    terrain.set_debris_pose(ram, Pose::at(point::<N>(90, 20))).unwrap();
    run_until_quiet(&mut terrain, 3000);
    assert_eq!(terrain.tally(across([61, 2], [120, 110])).unwrap().count(WATER), 0);
}

fn a_piece_that_keeps_to_the_grid_floats_too<const N: usize>() {
    let mut terrain = pool::<N>();
    terrain.configure(|settings| (settings.motion, settings.landing) = (Motion::Fall, Landing::Settle)).unwrap();
    let log = Stamp::new(Grid::from_fn(Region::of_size(with_z::<N, _>([30, 6], 12)), |_| WOOD).unwrap());
    let log = terrain.spawn_debris(Shape::stamp(log, with_z::<N, _>([40, 45], 4)), [0; N]).unwrap()[0];
    run_until_quiet(&mut terrain, 2000);
    assert!((level(&terrain) - center(&terrain, log)[1] - 1.2).abs() < 1.0);
}

/// Blows a block of 80 cells to dust over a pool, and lets that come to rest. Returns the most pieces that were awake.
pub fn strew<const N: usize>(terrain: &mut Terrain<N>, material: MaterialId) -> usize {
    terrain.fill(block([55, 50], [65, if N == 2 { 58 } else { 52 }], 4), material).unwrap();
    let mut blast = Explosion::new(point::<N>(60, 52), 9);
    (blast.dust, blast.speed) = (1.0, 30.0);
    terrain.explode(blast).unwrap();
    assert_eq!(terrain.ledger().particles.count(material), 80);
    let mut most = 0;
    for _ in 0..300 {
        terrain.tick();
        most = most.max(terrain.all_debris().filter(|piece| !piece.is_asleep()).count());
    }
    run_until_quiet(terrain, 3000);
    assert!(terrain.ledger().is_balanced());
    most
}

fn dust_floats_if_it_is_lighter_than_the_water<const N: usize>() {
    let mut terrain = pool::<N>();
    strew(&mut terrain, WOOD);
    assert_eq!(terrain.ledger().debris.count(WOOD), 80);
    // The chips lie some deep.
    let heights = terrain.all_debris().flat_map(|chip| cell_centers(&chip)).map(|cell| cell.y);
    let height = heights.sum::<f64>() / 80.0;
    assert!((height - level(&terrain)).abs() < 2.0, "{height}");
    let mut terrain = pool::<N>();
    assert_eq!(strew(&mut terrain, MaterialId::BRICK), 0);
    assert_eq!(terrain.ledger().terrain.count(MaterialId::BRICK), 80);
}

fn flotsam_takes_an_eighth_of_the_cap_on_pieces<const N: usize>() {
    let mut terrain = pool::<N>();
    terrain.configure(|it| it.max_pieces = 80).unwrap();
    assert_eq!(strew(&mut terrain, WOOD), 10);
    let ledger = terrain.ledger();
    assert_eq!(ledger.debris.count(WOOD) + ledger.terrain.count(WOOD), 80);
}
