//! Random scenes, in which the fast path and the twin are compared after every step.

use fastrand::Rng;
use landslip_testing::seeds;

use super::{Falling, PlainRules, Twin};
use crate::base::hash;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Band, Cell, Grid, Layout, Region, Space};
use crate::data::material::{MaterialDef, MaterialId, Materials, Phase, Reaction, Transition};
use crate::data::settings::{Settings, Side};
use crate::operations::edit::Store;
use crate::simulation::flight::Flight;
use crate::simulation::flow::dice::Dice;
use crate::simulation::flow::{Flow, Work};
use crate::simulation::momentum::{Hindrance, Momentum};

/// What a scene pours, by the number of its seed, besides air, stone and wood.
type Mixes = &'static [&'static [&'static str]];

const MOVING: Mixes = &[
    &["sand"],
    &["sand", "water"],
    &["sand", "water", "oil", "sawdust", "brine"],
    &["sand", "water", "oil", "sawdust", "lava", "fire", "steam", "mortar", "acid", "cactus"],
];

const REACTING: Mixes = &[
    &["mortar", "mortar", "water", "sawdust"],
    &["fire", "oil", "water", "lava", "steam"],
    &["acid", "glass", "cactus", "brine", "fire"],
    &["mortar", "acid", "lava", "water", "fire"],
    &["fumes", "oil", "sawdust", "steam", "fire"],
    // A solid that changes with nothing that flows near it has to wake its chunk by itself.
    &["cactus"],
];

/// The standard materials, and one more for each rule that those leave out.
fn materials() -> Materials {
    use MaterialId as M;
    let mut materials = Materials::default();
    let plain = |name: &str, phase, density| MaterialDef { phase, density, ..MaterialDef::new(name, [0; 3]) };
    let water_density = materials.get(M::WATER).unwrap().density;
    let [_, _, _, acid, brine, glass] = [
        plain("sawdust", Phase::Powder, 0.5),
        // It is denser than oil and sawdust, but still a gas.
        plain("fumes", Phase::Gas, 1.1),
        MaterialDef { hardening: Some(Transition::new(M::STONE, 0.5)), ..plain("mortar", Phase::Liquid, 2.0) },
        plain("acid", Phase::Liquid, 1.2),
        MaterialDef { viscosity: 1.5, ..plain("brine", Phase::Liquid, water_density) },
        MaterialDef { destructible: false, ..plain("glass", Phase::Solid, 2.5) },
    ]
    .map(|material| materials.define(material).unwrap());
    let reactions = [
        // Neither of these two may happen: glass is indestructible, and the second changes nothing.
        Reaction::new([glass, acid], [M::AIR, M::SMOKE], 0.5),
        Reaction::new([brine, M::WOOD], [brine, M::WOOD], 0.5),
        Reaction::new([glass, brine], [glass, M::SAND], 0.05),
        Reaction::new([M::STONE, acid], [M::AIR, M::SMOKE], 0.1),
        Reaction::new([M::AIR, M::CACTUS], [M::AIR, M::SAND], 0.05),
    ];
    for reaction in reactions {
        materials.define_reaction(reaction).unwrap();
    }
    materials
}

/// Pours and digs at random around where chunks meet, with pauses in which things fall asleep. The terrain reaches
/// about `half` from the origin.
fn agrees_with_the_twin<const N: usize, const W: usize>(seed: u64, mixes: Mixes, half: [i32; N], steps: u64) {
    for has_momentum in [false, true] {
        compare::<N, W>(seed, mixes, half, steps / (1 + u64::from(has_momentum)), has_momentum);
    }
}

fn compare<const N: usize, const W: usize>(seed: u64, mixes: Mixes, half: [i32; N], steps: u64, has_momentum: bool) {
    let mut rng = Rng::with_seed(seed);
    let half = Vector(half);
    let materials = materials();
    let mut poured: Vec<_> =
        mixes[seed as usize % mixes.len()].iter().map(|name| materials.id(name).unwrap()).collect();
    poured.extend([MaterialId::AIR, MaterialId::STONE, MaterialId::WOOD]);
    let mut open_sides = vec![Side::Left, Side::Right, Side::Bottom, Side::Top, Side::Back, Side::Front];
    open_sides.retain(|_| rng.u8(..8) == 0);
    let settings = Settings {
        open_sides: open_sides.into_iter().collect(),
        momentum: has_momentum,
        wind: if seed % 4 == 1 { [25.0, -10.0] } else { [0.0; 2] },
        gravity: [400.0, 98.1, 2500.0][seed as usize % 3],
        ..Settings::default()
    };
    let region = Region::new(-half, half.map(|part| part - rng.i32(0..2)));
    let flight = Flight::new(&settings, &Space::CELLS, region);
    let cells: Vec<_> = region.grown(2).iter().collect();

    let rules = PlainRules::new(&materials, &settings);
    let mut flow = Flow::new(&materials, &settings);
    let mut momentum = Momentum::default();
    let mut fast = Store::new(Grid::empty(region), materials.clone().into());
    for step in 0..steps {
        let blocks = if step == 0 { 25 } else { u8::from(step > steps / 2 && rng.u8(..10) == 0) };
        for _ in 0..blocks {
            let block = random_block(&mut rng, half).intersection(&region);
            let material = poured[rng.usize(..poured.len())];
            let is_colored = seed.is_multiple_of(3) && rng.bool();
            for cell in block.iter() {
                let contents =
                    Cell { color: is_colored.then(|| [rng.u8(..), 0, 0]), ..material.into() }.pack().unwrap();
                fast.convert(cell, contents);
            }
        }
        let mut plain = fast.clone();
        let twin = Twin {
            store: &mut plain,
            rules: &rules,
            dice: Dice::new(seed, step),
            flight: &flight,
            cells: &cells,
            moved: Default::default(),
            falling: falling_in(&momentum),
            churned: Default::default(),
            curtain: Default::default(),
            slid: Default::default(),
            strays: Vec::new(),
        };
        let falling = twin.run();

        // A copy stops where the twin does.
        let (mut copy, mut moved, mut moving) = (flow.clone(), fast.clone(), momentum.clone());
        let work = |store, momentum| Work {
            store,
            momentum,
            flight: &flight,
            seed,
            prelude: Default::default(),
            generated_sea_level: None,
        };
        let mut first_half = work(&mut moved, &mut moving);
        let (rules, zones) = copy.prepare::<W>(&flow.cache.rules, &first_half);
        copy.move_cells::<W>(&mut first_half, &zones, &rules, &mut Default::default());
        flow.step(work(&mut fast, &mut momentum));

        let place = format!("seed {seed}, step {step}, momentum {has_momentum}");
        if moved.grid.digest() != plain.grid.digest() {
            let mut both = cells.iter().map(|&cell| (cell, moved.grid.get(cell), plain.grid.get(cell)));
            panic!("{place}: {:?}", both.find(|(_, fast, plain)| fast != plain));
        }
        assert_eq!(hash::of(&moved.accounts), hash::of(&plain.accounts), "{place}");
        let found = falling_in(&moving);
        let differing = found.keys().chain(falling.keys()).find(|cell| found.get(cell) != falling.get(cell));
        assert_eq!(differing.map(|cell| (cell, found.get(cell), falling.get(cell))), None, "{place}");
    }
}

fn falling_in<const N: usize>(momentum: &Momentum<N>) -> Falling<N> {
    let mut falling = Falling::new();
    for chunk in momentum.positions() {
        for fallers in momentum.fallers(chunk) {
            for index in Band::of_word(fallers.word.into(), &fallers.cells).indices() {
                falling.entry(chunk.cell(index)).or_insert((fallers.age, fallers.hindrance == Hindrance::Braked));
            }
        }
    }
    falling
}

fn random_block<const N: usize>(rng: &mut Rng, half: IVector<N>) -> Region<N> {
    let corner = half.map(|part| rng.i32(-part - 8..part));
    let size = half.map(|part| rng.i32(2..part.max(4)));
    Region::new(corner, corner + size)
}

#[test]
fn flow_in_2d_agrees_with_the_twin() {
    for seed in seeds(16) {
        agrees_with_the_twin::<2, { Layout::<2>::WORDS }>(
            seed,
            MOVING,
            [[64, 16], [12, 70]][seed as usize / 4 % 2],
            300,
        );
    }
}

#[test]
fn flow_in_3d_agrees_with_the_twin() {
    for seed in seeds(12) {
        agrees_with_the_twin::<3, { Layout::<3>::WORDS }>(
            seed,
            MOVING,
            [[8, 10, 8], [3, 34, 3], [3, 6, 32]][seed as usize / 4],
            160,
        );
    }
}

#[test]
fn chemistry_in_2d_agrees_with_the_twin() {
    for seed in seeds(60) {
        agrees_with_the_twin::<2, { Layout::<2>::WORDS }>(seed, REACTING, [24, 14], 120);
    }
}

#[test]
fn chemistry_in_3d_agrees_with_the_twin() {
    for seed in seeds(30) {
        agrees_with_the_twin::<3, { Layout::<3>::WORDS }>(seed, REACTING, [7, 7, 7], 60);
    }
}
