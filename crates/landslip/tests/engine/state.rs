//! Commands, the ledger and the hash, under a barrage of everything.

use fastrand::Rng;
use landslip::growth::Growth;
use landslip::prelude::*;
use landslip::{ChunkPos, Command, Edit, Grid, Materials, Side, Viewer, Weight};
use landslip_testing::seeds;

use crate::plain::Cells;
use crate::scenes::*;

in_both_dimensions!(
    stored_commands_replay_to_the_same_state,
    the_hash_depends_on_cells_and_not_on_how_they_came,
    the_hash_sees_every_part_of_the_state,
    no_cell_has_two_owners_under_a_barrage,
);

pub fn random_command<const N: usize>(terrain: &Terrain<N>, region: Region<N>, rng: &mut Rng) -> Command<N> {
    let shape = random_solid(rng, region, 6).shape();
    let (point, velocity) = (random_point(rng, region), [(); N].map(|()| f64::from(rng.i32(-300..300))));
    let patch = terrain.grid().copy(Region::of_cell(point.map(|part| part as i32)).grown(4)).unwrap();
    let stamp = Shape::stamp(Stamp::new(patch.clone()), random_point(rng, region));
    let piece = terrain.all_debris().nth(rng.usize(..4)).map_or(DebrisId::from_bits(0), |piece| piece.id());
    match rng.u8(..18) {
        0 => Command::Edit(Edit::Deposit(Brush::new(shape).with_power(30), random_cell(rng))),
        1 => Command::Edit(Edit::Fill(shape, random_cell(rng))),
        2 => Command::Edit(Edit::Recolor(Brush::new(shape).only(MaterialFilter::SOLID.without(STONE)), RED.into())),
        3 => Command::Edit(Edit::Stamp(stamp.into())),
        4 => Command::Edit(Edit::WriteCells(patch)),
        5 => Command::SpawnDebris { stamp, velocity },
        6 => Command::PushDebris { debris: piece, change: velocity },
        7 => Command::RemoveDebris(piece),
        8 => Command::Loosen(shape.into()),
        9 => Command::ExtractUnanchored(rng.bool().then_some(Anchors::NONE)),
        12 => Command::QueueEdit { priority: rng.i32(0..3), edit: Edit::Deposit(shape.into(), random_cell(rng)) },
        13 => Command::SetChunkData {
            chunk: ChunkPos::of_cell(point.map(|part| part as i32)),
            bytes: vec![rng.u8(..); rng.usize(..3)],
        },
        14 => Command::SetViewer { id: ViewerId(rng.u64(..2)), viewer: Some(Viewer::new(point, rng.u8(..40))) },
        15 => Command::SetWeight { id: WeightId(rng.u64(..2)), weight: rng.bool().then(|| Weight::new(point, 900)) },
        10 | 11 => Command::Edit(Edit::Explode(Explosion::new(point, rng.u8(1..8)))),
        _ => Command::Edit(Edit::Carve(shape.into())),
    }
}

pub fn lively<const N: usize>(rng: &mut Rng) -> Terrain<N> {
    let mut terrain = jumble::<N>(rng);
    change_material(&mut terrain, STONE, |stone| stone.fracture = Fracture::Chunks(rng.u32(4..12)));
    change_material(&mut terrain, MaterialId::WOOD, |wood| wood.fracture = Fracture::Shards(4));
    let sides = [Side::Left, Side::Right, Side::Bottom, Side::Top, Side::Back, Side::Front];
    let configured = terrain.configure(|settings| {
        settings.landing = Landing::Auto;
        settings.open_sides = sides.into_iter().filter(|_| rng.u8(..4) == 0).collect();
        (settings.max_pieces, settings.max_particles) = [(20, 300), (4096, 100_000)][rng.usize(..2)];
        let some = MaterialFilter::SOLID.without(MaterialId::DIRT).with(MaterialId::SAND);
        settings.debris_blockers = if rng.u8(..4) == 0 { some } else { MaterialFilter::SOLID };
        settings.load = rng.bool();
    });
    configured.map(|()| terrain).unwrap()
}

fn stored_commands_replay_to_the_same_state<const N: usize>() {
    for seed in seeds(12) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = lively::<N>(&mut rng);
        let mut replica = terrain.clone();
        for tick in 0..100 {
            let command = random_command(&terrain, terrain.region(), &mut rng);
            let stored: Command<N> = match tick % 2 {
                0 => postcard::from_bytes(&postcard::to_allocvec(&command).unwrap()).unwrap(),
                _ => serde_json::from_str(&serde_json::to_string(&command).unwrap()).unwrap(),
            };
            assert_eq!(stored, command);
            assert_eq!(terrain.apply(&command).is_ok(), replica.apply(&stored).is_ok());
            assert!(terrain.ledger().is_balanced(), "seed {seed}, {command:?}");
            // Neither what has been worked out nor being copied may matter.
            replica.survey();
            replica = replica.clone();
            terrain.tick();
            replica.tick();
            assert!(terrain.ledger().is_balanced(), "seed {seed}, tick {tick}");
            assert_eq!(terrain.state_hash(), replica.state_hash(), "seed {seed}, tick {tick}");
        }
        assert_eq!(terrain.grid(), replica.grid());
    }
}

fn no_cell_has_two_owners_under_a_barrage<const N: usize>() {
    for seed in seeds(10) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = lively::<N>(&mut rng);
        terrain.configure(|it| (it.motion, it.debris_blockers) = (Motion::Fall, MaterialFilter::SOLID)).unwrap();
        for _ in 0..80 {
            terrain.explode(Explosion::new(random_point(&mut rng, terrain.region()), 6)).unwrap();
            terrain.tick();
            let ledger = terrain.ledger();
            let crushed = impacts(terrain.events()).into_iter().filter(|impact| impact.speed == 0.0).count();
            assert!(ledger.is_balanced() && crushed == 0, "seed {seed}: a piece was inside solid cells");
        }
        settle(&mut terrain);
        let cells: Cells<N> = terrain.grid().iter().map(|(cell, _)| cell).collect();
        assert_eq!(cells.len() as u64, terrain.tally_cells(terrain.region()).unwrap().total());
        assert_eq!(cells.len() as u64, terrain.ledger().terrain.total());
    }
}

fn the_hash_depends_on_cells_and_not_on_how_they_came<const N: usize>() {
    for seed in seeds(20) {
        let mut rng = Rng::with_seed(seed);
        let mut edited = jumble::<N>(&mut rng);
        edited.state_hash();
        edited.fill(Shape::cuboid([0; N], [64; N]), Cell::colored(MaterialId::DIRT, RED)).unwrap();
        edited.fill(Shape::ball([0; N], 200 * (seed as u8 % 2)), STONE).unwrap();
        edited.mark_start();
        let rebuilt = Grid::from_fn(edited.region(), |cell| edited.cell(cell)).unwrap();
        assert_eq!(Terrain::from_grid(&rebuilt, Materials::default()).unwrap().state_hash(), edited.state_hash());
    }
}

fn the_hash_sees_every_part_of_the_state<const N: usize>() {
    let changes: [fn(&mut Terrain<N>); 16] = [
        |_| {},
        |it| it.tick(),
        |it| drop(it.set_viewer(ViewerId(0), [0; N], 1)),
        |it| drop(it.set_chunk_data(ChunkPos([0; N]), [1])),
        |it| drop(it.set_weight(WeightId(0), [0; N], 1)),
        |it| drop(it.set_growth(Growth::standard(1).unwrap())),
        |it| drop(it.queue_edit(0, Edit::Carve(Shape::ball([0; N], 1).into()))),
        |it| drop(it.set_cell([1; N], MaterialId::DIRT)),
        |it| drop(it.set_cell([1; N], Cell::colored(STONE, RED))),
        |it| drop((it.set_cell([1; N], Cell::AIR), it.set_cell([1; N], STONE))),
        |it| drop(it.configure(|settings| settings.gravity = 1.0)),
        |it| drop(it.set_anchors(Anchors::NONE)),
        |it| change_material(it, STONE, |stone| stone.hardness = 1.0),
        |it| drop(it.push_debris(DebrisId::from_bits(0), [1; N])),
        |it| drop(it.explode(Explosion::new(at::<N, _>(50, 50, 2), 1))),
        |it| *it = it.clone().with_origin([1; N]).unwrap(),
    ];
    let hashes = changes.map(|change| {
        let mut terrain = built::<N>(64, 64, &[[0, 0, 64, 8]]);
        throw(&mut terrain, [5, 20, 7, 22], [0.0; 2]);
        terrain.state_hash();
        change(&mut terrain);
        terrain.state_hash()
    });
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), hashes.len());
}

/// Pinned, so that a build without the `simd` feature, or for another CPU, has to agree.
#[test]
fn a_busy_scene_ends_on_the_same_hash_everywhere() {
    fn run<const N: usize>() -> u64 {
        let mut terrain = built::<N>(200, 150, &[[0, 0, 200, 20], [40, 20, 60, 120], [40, 100, 160, 120]]);
        change_material(&mut terrain, STONE, |stone| stone.fracture = Fracture::Chunks(7));
        terrain.configure(|settings| settings.landing = Landing::Auto).unwrap();
        for (x, material) in
            (70..).step_by(20).zip([MaterialId::SAND, MaterialId::WATER, MaterialId::LAVA, MaterialId::OIL])
        {
            terrain.deposit(block([x, 40], [x + 18, 90]), material).unwrap();
        }
        for shot in 0..100 {
            terrain.explode(Explosion::new(at::<N, _>(shot * 37 % 200, shot * 53 % 130, 2), 9.3)).unwrap();
            terrain.tick();
        }
        terrain.state_hash()
    }
    assert_eq!([run::<2>(), run::<3>()], [0x68a5_5274_05b6_d790, 0x9d39_66e5_a3c5_cc3d]);
}
