//! What has to hold for any terrain, however it was come by.

use fastrand::Rng;
use landslip::draw::{ViewMesher, ViewSettings};
use landslip::prelude::*;
use landslip::save::Opener;
use landslip::{Grid, Tally};

use crate::case::{Dice, log};
use crate::make::{self, cast};

/// Ticks, edits, draws and saves a terrain. The saved copy has to have the same future.
pub fn usable<const N: usize>(rng: &mut Rng, mut terrain: Terrain<N>) {
    books(&terrain);
    let mut copy = reopened(&terrain);
    for _ in 0..3 {
        let commands = [make::edit(rng, &terrain).into(), make::command(rng, &terrain)];
        for command in commands {
            if make::is_small(&terrain, &command) {
                log(format!("then {command:?}"));
                assert_eq!(terrain.apply(&command).err(), copy.apply(&command).err());
            }
        }
        tick_both(&mut terrain, &mut copy);
    }
    // Long enough for what flies to land.
    (0..rng.pick(&[0, 0, 0, 0, 20])).for_each(|_| tick_both(&mut terrain, &mut copy));
    look_at(rng, &terrain);
    reopened(&terrain);
}

pub fn tick_both<const N: usize>(terrain: &mut Terrain<N>, copy: &mut Terrain<N>) {
    log("tick");
    terrain.tick();
    copy.tick();
    books(terrain);
    assert_eq!(terrain.state_hash(), copy.state_hash(), "a copy has another future");
}

/// The ledger balances, and has the cells that are really there.
pub fn books<const N: usize>(terrain: &Terrain<N>) {
    let ledger = terrain.ledger();
    assert!(ledger.is_balanced(), "the ledger does not balance: {ledger:?}");
    let pieces = terrain.all_debris().flat_map(|piece| cells(piece.grid()));
    same_count(&ledger.terrain, cells(terrain.grid()));
    same_count(&ledger.debris, pieces);
    same_count(&ledger.particles, terrain.particles().map(|particle| particle.contents));
}

fn cells<const N: usize>(grid: &Grid<N>) -> impl Iterator<Item = Cell> {
    let region = grid.region();
    grid.iter().map(move |(cell, contents)| {
        assert!(region.contains(cell), "{cell:?} is outside {region:?}");
        contents
    })
}

fn same_count(tally: &Tally, cells: impl Iterator<Item = Cell>) {
    let mut counts = [0; 512];
    cells.for_each(|cell| counts[usize::from(cell.material.to_bits())] += 1);
    let counted = (0..).map(MaterialId::from_bits).zip(counts).filter(|&(_, count)| count > 0);
    assert_eq!(Vec::from_iter(tally.iter()), Vec::from_iter(counted), "the ledger is not a real count");
}

/// A terrain after a save and a load, which lose nothing.
pub fn reopened<const N: usize>(terrain: &Terrain<N>) -> Terrain<N> {
    let opened = Opener::new().open(&terrain.to_bytes()).expect("a save does not open");
    assert_eq!(opened.damaged, [], "a save has damaged chunks");
    assert_eq!(opened.terrain.state_hash(), terrain.state_hash(), "a save opens with another hash");
    opened.terrain
}

/// Queries a terrain, and paints or meshes some of it.
pub fn look_at<const N: usize>(rng: &mut Rng, terrain: &Terrain<N>) {
    let (point, chunk) = (make::point(rng, terrain), landslip::ChunkPos::of_cell(make::cell(rng, terrain)));
    _ = terrain.cast_ray(point, [0.3; N], f64::INFINITY, MaterialFilter::ALL);
    _ = terrain.liquid_surface(point);
    _ = (terrain.is_quiet(), terrain.survey());
    if let Ok(character) = Character::new(point, CharacterSettings::for_terrain(terrain, Preset::Blocks)) {
        let (mut mob, target) = (Mob::new(character, 1), make::point(rng, terrain));
        (mob.character.settings.flies, mob.settings.dig_power) = (rng.one_in(4), rng.bool().then_some(20.0));
        (0..30).for_each(|_| _ = mob.step(terrain, Behavior::Chase(target), 0.05));
    }
    for piece in terrain.all_debris() {
        let pose = piece.pose();
        assert!(pose.position.iter().all(|part| part.is_finite()), "a piece is at {pose:?}");
    }
    if N == 2 {
        let (terrain, chunk) = (cast::<Terrain2>(terrain), *cast(&chunk));
        terrain.paint(chunk);
        _ = terrain.outline(chunk.region(), Default::default());
        _ = rng.choice(terrain.all_debris()).map(|piece| (piece.paint(), piece.outline(Default::default())));
    } else {
        let terrain = cast::<Terrain3>(terrain);
        terrain.mesh(*cast(&chunk), Default::default());
        let mut view = ViewMesher::new(Default::default());
        let mut settings = ViewSettings::to_distance(rng.pick(&[0, 40]));
        settings.detail = rng.pick(&[1, 40]);
        view.configure(settings).expect("the settings are valid");
        for _ in 0..2 {
            _ = view.draw(terrain, [*cast::<[f64; 3]>(&point)], 2, |remesh| remesh.mesh.quads().for_each(drop));
        }
        _ = rng.choice(terrain.all_debris()).map(|piece| piece.mesh(Default::default()));
    }
}
