//! Runs a busy scene in each dimension, and fails unless it ends on the hashes that are pinned here.
//! `.ci/full platforms` runs it on every platform. It needs no I/O, so that it runs as bare wasm too.

use std::array::from_fn;
use std::error::Error;
use std::process::ExitCode;

use landslip::physics::BodyState;
use landslip::prelude::*;
use landslip::save::Opener;

/// They change whenever the engine's behavior or state does.
const PINNED: [u64; 2] = [0xb8ec_759a_59db_781a, 0xa752_3dcb_90ad_30e3];
const TICKS: i32 = 300;

fn at<const N: usize, T: Copy>(x: T, y: T, z: T) -> [T; N] {
    from_fn(|axis| [x, y, z][axis])
}

fn world<const N: usize>() -> Result<Terrain<N>, landslip::Error> {
    let mut terrain = Terrain::infinite(Archipelago::default(), 7)?;
    let (mut stone, mut growth) = (terrain.materials().get(MaterialId::STONE)?.clone(), terrain.growth().clone());
    (stone.fracture, growth.speed) = (Fracture::Chunks(5), 400.0);
    terrain.define_material(stone)?;
    terrain.set_growth(growth)?;
    terrain.configure(|settings| (settings.landing, settings.rest_time) = (Landing::Auto, 0.1))?;
    terrain.set_viewer(ViewerId(0), at(0, 30, 0), if N == 2 { 200 } else { 48 })?;
    terrain.load_in_view();
    terrain.deposit(Shape::cuboid(at(-30, 0, -3), at(-24, 60, 3)), MaterialId::STONE)?;
    terrain.deposit(Shape::cuboid(at(-30, 52, -3), at(30, 60, 3)), MaterialId::STONE)?;
    for (x, material) in
        (-20..).step_by(12).zip([MaterialId::SAND, MaterialId::WATER, MaterialId::LAVA, MaterialId::OIL])
    {
        terrain.deposit(Shape::ball(at(x, 42, 0), 7.3), material)?;
    }
    Ok(terrain)
}

/// A hash of the terrain and the walkers after every tick. It fails if something that it is to check never happened.
fn run<const N: usize>() -> Result<u64, Box<dyn Error>> {
    let (mut terrain, mut hash, mut seen) = (world::<N>()?, 0, [false; 9]);
    let walker = |x: i32| Ok(Mob::new(Character::new(at(9 * x, 40, x), CharacterSettings::first_person())?, x as u64));
    let mut mobs = (-4..4).map(walker).collect::<Result<Vec<_>, landslip::Error>>()?;
    for tick in 0..TICKS {
        terrain.set_viewer(ViewerId(0), at(f64::from(tick) / 3.0, 30.0, 0.0), if N == 2 { 200 } else { 48 })?;
        if tick % 10 == 0 {
            terrain.explode(Explosion::new(at(tick * 7 % 61 - 27, 30 - tick % 23, 0), 5.4))?;
        }
        // From here on pieces sleep, and a ball and a beam of brick come down on them.
        if tick == TICKS / 3 {
            terrain.configure(|settings| settings.landing = Landing::Rest)?;
            terrain.spawn_prop(Shape::ball(at(40, 56, 0), 4), MaterialId::STEEL, at(3, -50, 1))?;
            terrain.spawn_prop(Shape::capsule(at(48, 50, 0), at(66, 58, 4), 2), MaterialId::BRICK, at(0, -40, 0))?;
        }
        // Load comes on, and a ledge that is built under it is too weak for its weight.
        if tick == TICKS / 3 + 20 {
            terrain.configure(|settings| settings.load = true)?;
            terrain.fill(Shape::cuboid(at(20, -4, 10), at(27, 62, 17)), MaterialId::STEEL)?;
            terrain.fill(Shape::capsule(at(24, 58, 13), at(60, 62, 20), 2.2), MaterialId::STONE)?;
            terrain.set_weight(WeightId(0), at(58, 66, 19), 700)?;
        }
        // One piece in a while is laid down turned, as a physics engine would.
        let below = terrain.surface_below(at(f64::from(tick) / 3.0, 50.0, 9.0), MaterialFilter::SOLID)?;
        let piece = terrain.all_debris().map(|piece| piece.id()).next();
        if let Some((id, ground)) = piece.zip(below).filter(|_| tick % 7 == 0 && tick < TICKS / 3) {
            let mut state = BodyState::at(ground.point).with_angle(tick);
            state.is_grounded = true;
            terrain.move_bodies([(id, state)])?;
        }
        if tick == TICKS / 2 {
            let before = terrain.snapshot();
            (0..8).for_each(|_| terrain.tick());
            terrain.restore(&before);
            terrain = Opener::new().open(&terrain.to_bytes())?.terrain;
        }
        terrain.tick();
        mobs.iter_mut().try_for_each(|mob| mob.step(&terrain, Behavior::Wander, 1.0 / 60.0).map(drop))?;
        hash = xxhash_rust::xxh3::xxh3_64_with_seed(
            &postcard::to_allocvec(&(terrain.state_hash(), &mobs)).unwrap_or_default(),
            hash,
        );

        let fractured =
            terrain.events().iter().any(|it| matches!(it, TerrainEvent::Detached(it) if it.debris.len() > 1));
        let generated = tick > 0 && terrain.events().iter().any(|it| matches!(it, TerrainEvent::ChunkGenerated { .. }));
        let walked = mobs.iter().any(|mob| mob.character.is_grounded() && mob.character.velocity()[0] != 0.0);
        let tumbled = terrain.all_debris().any(|piece| piece.body().is_none() && piece.spin()[2].abs() > 1.0);
        let broke = terrain.events().iter().any(|it| matches!(it, TerrainEvent::Struck(it) if !it.broken.is_empty()));
        let slept = terrain.all_debris().any(|piece| piece.is_asleep());
        let gave_way = terrain.events().iter().any(|it| matches!(it, TerrainEvent::GaveWay { .. }));
        let happened =
            [terrain.is_flowing(), fractured, terrain.has_grown(), generated, walked, tumbled, broke, slept, gave_way];
        seen = from_fn(|kind| seen[kind] || happened[kind]);
    }
    if seen == [true; 9] {
        Ok(hash)
    } else {
        Err(format!("flow, fracture, growth, generation, walking, tumbling, breaking, sleep and load: {seen:?}").into())
    }
}

fn check() -> Result<(), Box<dyn Error>> {
    match [run::<2>()?, run::<3>()?] {
        PINNED => Ok(()),
        [in_2d, in_3d] => {
            Err(format!("the hashes are [{in_2d:#018x}, {in_3d:#018x}], and not those that are pinned").into())
        }
    }
}

fn main() -> ExitCode {
    check().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[test]
fn this_machine_gives_the_pinned_hashes() -> Result<(), Box<dyn Error>> {
    check()
}
