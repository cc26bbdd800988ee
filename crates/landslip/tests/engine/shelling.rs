//! Random towns under random shells, with the default settings.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::save::Opener;
use rayon::prelude::*;

use crate::yard::*;

in_both_dimensions!(
    shelling_keeps_the_ledger_and_ends_in_quiet,
    a_collapse_goes_on_alike_after_a_save_or_a_restore_and_on_any_threads,
);

const SHELLS: u32 = 10;
const TICKS_BETWEEN_SHELLS: u32 = 12;

/// Towers, beams, rocks and huts of several materials, on a hill.
fn town<const N: usize>(rng: &mut Rng) -> Terrain<N> {
    let [width, height] = if N == 2 { [240, 150] } else { [72, 60] };
    let mut terrain = yard::<N>([width, height]);
    terrain.fill(block([0, 0], [width, 5], DEPTH), MaterialId::STONE).unwrap();
    terrain.fill(Shape::ball(point::<N>(rng.i32(0..width), -10), 24), MaterialId::DIRT).unwrap();
    for _ in 0..8 {
        let material = [MaterialId::STONE, MaterialId::BRICK, MaterialId::WOOD, MaterialId::GLASS, MaterialId::STEEL]
            [rng.usize(..5)];
        let [x, top, z] = [rng.i32(8..width - 8), rng.i32(height / 3..height - 10), rng.i32(12..DEPTH - 12)];
        let (half, reach) = (rng.i32(1..=width / 30 + 1), rng.i32(4..width / 6));
        let around = |half: i32, from: i32, to: i32| {
            Shape::cuboid(with_z::<N, _>([x - half, from], z - half), with_z::<N, _>([x + half, to], z + half))
        };
        terrain.fill(around(half, 4, top), material).unwrap();
        let summit = with_z::<N, _>([x, top], z);
        match rng.u8(..3) {
            0 => terrain.fill(Shape::ball(summit, 4 + reach / 3), material),
            1 => terrain
                .fill(Shape::capsule(summit, with_z::<N, _>([x + 2 * reach, top - rng.i32(0..20)], z), 2), material),
            _ => terrain
                .fill(around(reach, top - 10, top), material)
                .and_then(|_| terrain.carve(around(reach - 2, top - 8, top - 2))),
        }
        .unwrap();
    }
    terrain.mark_start();
    terrain
}

/// Runs a tick of the barrage, which is over after [`BARRAGE_TICKS`].
fn shell_and_tick<const N: usize>(terrain: &mut Terrain<N>, rng: &mut Rng) {
    let tick = terrain.tick_count() as u32;
    if tick < BARRAGE_TICKS && tick.is_multiple_of(TICKS_BETWEEN_SHELLS) {
        let size = terrain.region().size();
        let aims = std::iter::repeat_with(|| -> [i32; N] {
            std::array::from_fn(|axis| if axis == 1 { rng.i32(8..size[1] / 2) } else { rng.i32(0..size[axis]) })
        });
        let aim = aims.take(5000).find(|&aim| terrain.material_at(aim).unwrap() != MaterialId::AIR);
        let radius = rng.i32(4..if N == 2 { 18 } else { 9 });
        terrain.explode(Explosion::new(aim.unwrap_or([8; N]), radius).with_power(500)).unwrap();
    }
    terrain.tick();
}

const BARRAGE_TICKS: u32 = (SHELLS - 1) * TICKS_BETWEEN_SHELLS + 1;

/// The cells of pieces whose centers are in solid cells of the terrain, and those that are half a cell or more from
/// any other cell.
fn cells_in_the_terrain<const N: usize>(terrain: &Terrain<N>) -> [usize; 2] {
    let is_solid = |at: glam::DVec3| {
        let cell: [i32; N] = std::array::from_fn(|axis| at[axis].floor() as i32);
        cell[1] < 0 || !terrain.cell(cell).is_air()
    };
    let inside: Vec<_> =
        terrain.all_debris().flat_map(|piece| cell_centers(&piece)).filter(|&at| is_solid(at)).collect();
    let is_deep = |&&at: &&glam::DVec3| {
        glam::DVec3::AXES[..N].iter().all(|&axis| is_solid(at + axis / 2.0) && is_solid(at - axis / 2.0))
    };
    [inside.len(), inside.iter().filter(is_deep).count()]
}

/// Every seed runs, whatever `LANDSLIP_SEEDS` says.
fn shelling_keeps_the_ledger_and_ends_in_quiet<const N: usize>() {
    let outcomes: Vec<_> = (0..200u64).into_par_iter().map(shell_until_quiet::<N>).collect();
    let [in_pieces, grazing, broken] =
        [0, 1, 2].map(|figure| outcomes.iter().map(|outcome| outcome[figure]).sum::<u64>());
    assert!(in_pieces > 200_000 && broken > 5000, "{in_pieces} cells came down, and {broken} broke");
    // Steps are smoothed, so the corner of a piece may lie a little way into the corner of a step.
    assert!(grazing < in_pieces / 500, "{grazing} of {in_pieces}");
}

/// Returns the cells that end in pieces, those of them that graze the terrain, and those that blows broke off.
fn shell_until_quiet<const N: usize>(seed: u64) -> [u64; 3] {
    let mut rng = Rng::with_seed(seed);
    let mut terrain = town::<N>(&mut rng);
    let mut broken = 0;
    while terrain.tick_count() < BARRAGE_TICKS.into() || !terrain.is_quiet() {
        shell_and_tick(&mut terrain, &mut rng);
        assert!(terrain.ledger().is_balanced(), "seed {seed}");
        assert!(terrain.tick_count() < u64::from(BARRAGE_TICKS) + 1800, "seed {seed} does not end");
        for event in terrain.events() {
            match event {
                TerrainEvent::Struck(struck) => broken += struck.broken.total(),
                TerrainEvent::Crushed { .. } | TerrainEvent::Culled { .. } => panic!("seed {seed}: {event:?}"),
                _ => {}
            }
        }
    }
    assert!(terrain.all_debris().all(|piece| piece.is_asleep()), "seed {seed}");
    let [grazing, deep] = cells_in_the_terrain(&terrain);
    assert_eq!(deep, 0, "seed {seed}");
    [terrain.all_debris().map(|piece| piece.tally().total()).sum(), grazing as u64, broken]
}

fn a_collapse_goes_on_alike_after_a_save_or_a_restore_and_on_any_threads<const N: usize>() {
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut busy_ticks = 0;
    for seed in landslip_testing::seeds(20) {
        let mut rngs = [Rng::with_seed(seed), Rng::with_seed(seed)];
        let [mut plain, mut harried] = rngs.each_mut().map(town::<N>);
        // Enough cells for the work to be shared.
        for terrain in [&mut plain, &mut harried] {
            terrain.add_margin(100).unwrap();
            let (corner, side) = if N == 2 { ([60, 150], 96) } else { ([20, 70], 22) };
            prop(terrain, block(corner, corner.map(|part| part + side), side), MaterialId::BRICK);
        }
        for tick in 0..300 {
            if tick % 17 == 3 {
                harried = Opener::new().open(&harried.to_bytes()).unwrap().terrain;
            } else if tick % 11 == 5 {
                let snapshot = harried.snapshot();
                harried.explode(Explosion::new(point::<N>(40, 10), 12)).unwrap();
                run(&mut harried, 4);
                harried.restore(&snapshot);
            }
            pools[0].install(|| shell_and_tick(&mut plain, &mut rngs[0]));
            pools[1].install(|| shell_and_tick(&mut harried, &mut rngs[1]));
            assert_eq!(plain.state_hash(), harried.state_hash(), "seed {seed} at tick {tick}");
            busy_ticks += usize::from(plain.all_debris().filter(|piece| !piece.is_asleep()).count() > 3);
        }
    }
    assert!(busy_ticks > landslip_testing::share_of(2000));
}
