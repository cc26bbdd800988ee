//! Carving, depositing and recoloring.

use std::collections::BTreeMap;

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Tally, Tint};
use landslip_testing::seeds;

use crate::plain::Plain;
use crate::scenes::*;

in_both_dimensions!(
    random_edits_agree_with_an_array,
    bedrock_survives_everything,
    a_brush_at_one_edge_leaves_the_others
);

fn counted(materials: impl Iterator<Item = MaterialId>) -> Vec<(MaterialId, u64)> {
    let mut counts = BTreeMap::new();
    materials
        .filter(|&material| material != MaterialId::AIR)
        .for_each(|material| *counts.entry(material).or_default() += 1);
    counts.into_iter().collect()
}

fn listed(tally: &Tally) -> Vec<(MaterialId, u64)> {
    tally.iter().collect()
}

type Choice = (MaterialFilter, fn(MaterialId, Phase) -> bool);

fn random_filter(rng: &mut Rng) -> Choice {
    use MaterialId as M;
    match rng.u8(..8) {
        0 => (MaterialFilter::only([M::AIR]), |id, _| id == M::AIR),
        1 => (MaterialFilter::only([STONE, M::OIL]), |id, _| id == STONE || id == M::OIL),
        2 => (MaterialFilter::SOLID.without(M::DIRT), |id, phase| phase == Phase::Solid && id != M::DIRT),
        3 => (MaterialFilter::NONE.with_phase(Phase::Liquid).with(M::AIR), |id, phase| {
            phase == Phase::Liquid || id == M::AIR
        }),
        _ => (MaterialFilter::ALL, |_, _| true),
    }
}

fn random_edits_agree_with_an_array<const N: usize>() {
    for seed in seeds(25) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = jumble::<N>(&mut rng);
        let mut plain = Plain::of(&terrain);
        for step in 0..40 {
            let solid = random_solid(&mut rng, terrain.region(), if N == 2 { 50 } else { 12 });
            let ((filter, admits), power) = (random_filter(&mut rng), [10.0, 50.0, 1e9][rng.usize(..3)]);
            let brush = Brush::new(solid.shape()).only(filter).with_power(power).list_cells();
            let mut under: Vec<_> = solid.cells(plain.region).into_iter().map(|cell| (cell, plain.get(cell))).collect();
            assert_eq!(
                listed(&terrain.tally(solid.shape()).unwrap()),
                counted(under.iter().map(|(_, old)| old.material))
            );
            under.retain(|&(_, old)| admits(old.material, plain.material(old).phase));
            assert_eq!(terrain.overlaps(solid.shape(), filter).unwrap(), under.iter().any(|(_, old)| !old.is_air()));
            under.retain(|&(_, old)| plain.material(old).destructible && plain.material(old).hardness <= power);

            if rng.u8(..5) == 0 {
                let color = rng.bool().then_some(RED);
                terrain.recolor(brush, color.map_or(Tint::Material, Tint::Color)).unwrap();
                for (cell, mut contents) in under.into_iter().filter(|(_, old)| !old.is_air()) {
                    contents.color = color;
                    plain.set(cell, contents);
                }
            } else {
                let new = if rng.u8(..3) == 0 { Cell::AIR } else { random_cell(&mut rng) };
                let mut edited = if new.is_air() { terrain.carve(brush) } else { terrain.deposit(brush, new) }.unwrap();
                under.iter().for_each(|&(cell, _)| plain.set(cell, new));
                under.retain(|(_, old)| old.material != new.material);
                assert_eq!(listed(&edited.added), counted(under.iter().map(|_| new.material)));
                under.retain(|(_, old)| !old.is_air());
                assert_eq!(listed(&edited.removed), counted(under.iter().map(|(_, old)| old.material)));
                under.sort_by_key(|(cell, _)| *cell);
                edited.removed_cells.sort_by_key(|(cell, _)| *cell);
                assert_eq!(edited.removed_cells, under);
            }
            plain.assert_matches(&terrain, (seed, step));
        }
    }
}

fn bedrock_survives_everything<const N: usize>() {
    let mut terrain = stage::<N>(32, 32);
    terrain.deposit(block([8, 8], [24, 12]), MaterialId::BEDROCK).unwrap();
    let (before, all) = (terrain.grid().copy(terrain.grid().filled_region()).unwrap(), || block([0, 0], [32, 32]));
    terrain.carve(Brush::new(all()).with_power(1e300)).unwrap();
    terrain.deposit(all(), STONE).unwrap();
    terrain.recolor(all(), RED).unwrap();
    terrain.stamp(Shape::stamp(Stamp::new(terrain.grid().clone()), at::<N, _>(0, 3, 0))).unwrap();
    terrain.explode(Explosion::new([10; N], 6)).unwrap();
    terrain.loosen(all()).unwrap();
    terrain.extract_unanchored();
    settle(&mut terrain);
    assert_eq!(terrain.grid().copy(before.region()).unwrap(), before);
}

fn a_brush_at_one_edge_leaves_the_others<const N: usize>() {
    let mut terrain = Terrain::<N>::bounded([64; N]).unwrap();
    terrain.fill(Shape::cuboid([0; N], [64; N]), STONE).unwrap();
    for corner in [0, 64] {
        assert_eq!(
            terrain.carve(Shape::cuboid([corner - 5; N], [corner + 5; N])).unwrap().removed.count(STONE),
            5u64.pow(N as u32)
        );
    }
    assert!(terrain.carve(Shape::ball([-200; N], 20)).unwrap().removed.is_empty());
    assert_eq!(terrain.grid().cell_count(), 64u64.pow(N as u32) - 2 * 5u64.pow(N as u32));
}
