//! The rules of flow a cell at a time, over the whole terrain, with nothing asleep. The fast path
//! has to give the same cells. The two share their dice, and the parts that are plain already.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use landslip_testing::seeds;

use super::dice::{Dice, Purpose};
use super::rules::{Rules, Trigger};
use super::wake::column_order;
use super::{Flow, Step, chemistry, level};
use crate::base::hash;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Cell, ChunkPos, Grid, Layout, Packed, Region, Space, sides};
use crate::data::material::{MaterialDef, MaterialId, Materials, Phase, Reaction, Transition};
use crate::data::settings::{Settings, Side};
use crate::operations::edit::Store;
use crate::simulation::flight::Flight;

struct Twin<'a, const N: usize> {
    store: &'a mut Store<N>,
    step: Step<'a, N>,
    /// The terrain, and as far past its open sides as a cell can get in a step.
    cells: Vec<IVector<N>>,
    moved: BTreeSet<IVector<N>>,
}

fn bit<const N: usize>(cell: IVector<N>, word: impl Fn(usize) -> u64) -> bool {
    word(Layout::index(cell) / 64) >> (Layout::index(cell) % 64) & 1 == 1
}

impl<const N: usize> Twin<'_, N> {
    fn byte(&self, cell: IVector<N>) -> u8 {
        self.store.grid.packed(cell).byte
    }

    fn phase(&self, cell: IVector<N>) -> Option<Phase> {
        if self.step.flight.room.contains(cell) { self.step.rules.phase(self.byte(cell)) } else { Some(Phase::Solid) }
    }

    /// Whether the powder or liquid in `mover` can take the place of what is in `cell`.
    fn displaces(&self, mover: IVector<N>, cell: IVector<N>) -> bool {
        let lighter = || self.step.rules.rank(self.byte(cell)) < self.step.rules.rank(self.byte(mover));
        match (self.phase(mover), self.phase(cell)) {
            (_, Some(Phase::Solid)) | (Some(Phase::Powder), Some(Phase::Powder)) => false,
            (Some(Phase::Powder | Phase::Liquid), _) => lighter(),
            _ => false,
        }
    }

    fn swap(&mut self, a: IVector<N>, b: IVector<N>) {
        for (cell, contents) in [(a, self.store.grid.packed(b)), (b, self.store.grid.packed(a))] {
            self.store.grid.put(cell, self.store.materials.of(contents.byte).phase, contents);
        }
    }

    fn react(&mut self) {
        let mut winners = Vec::new();
        for (cell, contents) in self.store.grid.iter_packed() {
            for (number, change) in
                self.step.rules.changes.iter().enumerate().filter(|(_, it)| it.from == contents.byte)
            {
                for (side, (axis, toward)) in sides::<N>().enumerate() {
                    let other = cell + Vector::along(axis, toward);
                    let may = match change.trigger {
                        Trigger::Time => side == 0 && !self.moved.contains(&cell),
                        Trigger::Rest => side == 0 && self.phase(cell - IVector::UP) == Some(Phase::Solid),
                        Trigger::Touch { partner, .. } => {
                            self.store.grid.region().contains(other) && self.byte(other) == partner
                        }
                    };
                    let (chunk, index) = (ChunkPos::of_cell(cell), Layout::index(cell));
                    if may && self.step.dice.coins(Purpose::Changing(number, side), chunk).wins(index, change.chance) {
                        winners.push((column_order(chunk), number, side, index, cell));
                    }
                    self.moved.extend((may && change.clings).then_some(cell));
                }
            }
        }
        winners.sort();
        for (_, number, side, _, cell) in winners {
            chemistry::apply(self.store, &self.step.rules.changes[number], cell, side, &self.step, |cell| {
                self.moved.extend([cell])
            });
        }
    }

    fn fall(&mut self) {
        for cell in self.cells.clone() {
            let (below, coins) = (cell - IVector::UP, self.step.dice.coins(Purpose::Sinking, ChunkPos::of_cell(cell)));
            if self.displaces(cell, below) && (self.byte(below) == 0 || bit(cell, |word| coins.word(word))) {
                self.swap(cell, below);
                self.moved.insert(below);
            }
        }
    }

    fn pairs(&mut self, pass: usize, axis: usize, second: bool) {
        let (dice, rules) = (self.step.dice, self.step.rules);
        let goes = |from: IVector<N>, to: IVector<N>, first: IVector<N>| match self.phase(from) {
            None | Some(Phase::Solid) => false,
            _ if self.moved.contains(&from) => false,
            Some(Phase::Gas) if axis == Y => {
                let heavier =
                    self.phase(to) == Some(Phase::Gas) && rules.rank(self.byte(to)) > rules.rank(self.byte(from));
                from == first && (self.phase(to).is_none() || heavier)
            }
            Some(Phase::Gas) => {
                let coins = dice.coins(Purpose::Drifting(pass), ChunkPos::of_cell(first));
                self.phase(to).is_none() && bit(first, |word| coins.drifting::<N>(word))
            }
            _ => {
                axis != Y
                    && rules.spreads(self.byte(from), dice.step)
                    && self.displaces(from, to)
                    && (self.displaces(from, to - IVector::UP) || self.moved.contains(&(to - IVector::UP)))
            }
        };
        let swapping = self.cells.iter().map(|&cell| (cell, cell + Vector::along(axis, 1))).filter(|&(cell, next)| {
            let odd_first = axis != Y
                && dice.odd_first(axis, ChunkPos::of_cell(cell).0[Y]) >> (cell[Y] & (Layout::<N>::EDGE - 1)) & 1 == 1;
            (cell[axis] & 1 == 1) == (odd_first != second) && (goes(cell, next, cell) || goes(next, cell, cell))
        });
        for (cell, next) in swapping.collect::<Vec<_>>() {
            self.swap(cell, next);
            self.moved.extend([cell, next]);
        }
    }

    fn spill(&mut self) {
        for &cell in self.cells.iter().filter(|&&cell| !self.step.flight.terrain.contains(cell)) {
            self.store.convert(cell, Packed::default());
        }
    }

    fn level(&mut self) {
        let grid = &self.store.grid;
        let liquid =
            self.cells.iter().filter(|&cell| self.phase(*cell) == Some(Phase::Liquid) && !self.moved.contains(cell));
        let mut unseen: BTreeMap<_, _> = liquid.map(|&cell| (cell, self.byte(cell))).collect();
        let mut transfers = Vec::new();
        while let Some((start, liquid)) = unseen.pop_first() {
            let (mut pending, mut tops, mut places) = (vec![start], Vec::new(), Vec::new());
            while let Some(cell) = pending.pop() {
                for (axis, toward) in sides::<N>() {
                    let next = cell + Vector::along(axis, toward);
                    if unseen.get(&next) == Some(&liquid) {
                        pending.extend(unseen.remove(&next).map(|_| next));
                    }
                    let is_open = |cell| {
                        self.step.flight.room.contains(cell) && self.step.rules.gives_way(self.byte(cell), liquid)
                    };
                    let (open, is_same) = (is_open(next), |cell| self.byte(cell) == liquid);
                    if (axis, toward) == (Y, 1) {
                        tops.extend((self.byte(next) != liquid).then_some(cell));
                        places.extend(open.then_some(next));
                    } else if axis != Y && (open || (is_same(next) && self.moved.contains(&next))) {
                        level::run_out(cell, Vector::along(axis, toward), &grid.region(), is_open, is_same, |place| {
                            places.push(place)
                        });
                    }
                }
            }
            let highest = tops.iter().fold(i32::MIN, |most, cell| most.max(cell[Y]));
            let lowest = places.iter().fold(i32::MAX, |least, cell| least.min(cell[Y]));
            tops.retain(|cell| cell[Y] > lowest);
            places.retain(|cell| cell[Y] < highest);
            if highest > lowest && self.step.rules.spreads(liquid, self.step.dice.step) {
                transfers.extend(
                    level::plan(tops.into_iter(), places.into_iter(), &self.step)
                        .into_iter()
                        .map(|transfer| (transfer, liquid)),
                );
            }
        }
        level::carry_out(self.store, transfers, &self.step, |_| {});
    }

    fn run(mut self) {
        self.react();
        self.fall();
        let sideways = self.step.dice.axes::<N>().iter().flat_map(|&axis| [(axis, false), (axis, true)]);
        for (pass, (axis, second)) in sideways.chain([(1, self.step.dice.step % 2 == 1)]).enumerate() {
            self.pairs(pass, axis, second);
        }
        self.spill();
        self.level();
    }
}

/// The standard materials, a powder that floats, a liquid that hardens, and one that eats stone.
fn materials() -> (Materials, Vec<MaterialId>) {
    use MaterialId as M;
    let mut materials = Materials::default();
    let mut define = |name: &str, phase, density, hardening| {
        materials.define(MaterialDef { phase, density, hardening, ..MaterialDef::new(name, [0; 3]) }).unwrap()
    };
    let sawdust = define("sawdust", Phase::Powder, 0.5, None);
    let mortar = define("mortar", Phase::Liquid, 2.0, Some(Transition::new(M::STONE, 0.5)));
    let acid = define("acid", Phase::Liquid, 1.2, None);
    materials.define_reaction(Reaction::new([M::STONE, acid], [M::AIR, M::SMOKE], 0.1)).unwrap();
    materials.define_reaction(Reaction::new([M::AIR, M::CACTUS], [M::AIR, M::SAND], 0.05)).unwrap();
    (materials, vec![M::SAND, M::WATER, M::OIL, sawdust, M::LAVA, M::FIRE, M::STEAM, mortar, acid, M::CACTUS])
}

/// Pours and digs at random around where chunks meet, with pauses in which things fall asleep.
fn agrees_with_the_twin<const N: usize>(seed: u64, half: IVector<N>, steps: u64) {
    let mut rng = Rng::with_seed(seed);
    let (materials, mut kinds) = materials();
    kinds.truncate([1, 2, 4, 10][seed as usize % 4]);
    kinds.extend([MaterialId::AIR, MaterialId::STONE, MaterialId::WOOD]);
    let all_sides = [Side::Left, Side::Right, Side::Bottom, Side::Top, Side::Back, Side::Front];
    let settings =
        Settings { open_sides: all_sides.into_iter().filter(|_| rng.u8(..8) == 0).collect(), ..Settings::default() };
    let region = Region::new(half.map(|part| -part), half.map(|part| part - rng.i32(0..2)));
    let flight = Flight::new(&settings, &Space { origin: Vector::ZERO, cell_size: 1.0 }, region);
    let (rules, mut flow) = (Rules::new(&materials, &settings), Flow::new(&materials, &settings));
    let mut grounds = [(); 2].map(|()| Store::new(Grid::empty(region), materials.clone().into()));
    let cells: Vec<_> = region.grown(2).iter().collect();
    for number in 0..steps {
        for _ in 0..if number == 0 { 25 } else { u8::from(number > steps / 2 && rng.u8(..10) == 0) } {
            let corner: IVector<N> = Vector::from_fn(|axis| rng.i32(-half[axis] - 8..half[axis]));
            let block = Region::new(corner, Vector::from_fn(|axis| corner[axis] + rng.i32(2..half[axis].max(4))));
            let (material, colored) = (kinds[rng.usize(..kinds.len())], seed.is_multiple_of(3) && rng.bool());
            for cell in block.intersection(&region).iter() {
                let contents = Cell { material, color: colored.then(|| [rng.u8(..), 0, 0]) }.pack().unwrap();
                grounds.iter_mut().for_each(|store| store.convert(cell, contents));
            }
        }
        let [fast, plain] = &mut grounds;
        flow.step(fast, &flight, seed);
        let step = Step { rules: &rules, dice: Dice::new(seed, number), flight: &flight, shared: false };
        Twin { store: plain, step, cells: cells.clone(), moved: BTreeSet::new() }.run();
        if fast.grid.digest() != plain.grid.digest() {
            let wrong =
                cells.iter().map(|&cell| (cell, fast.grid.get(cell), plain.grid.get(cell))).find(|(_, a, b)| a != b);
            panic!("seed {seed}, step {number}: {wrong:?}");
        }
        assert_eq!(hash::of(&fast.accounts), hash::of(&plain.accounts), "seed {seed}, step {number}");
    }
}

#[test]
fn flow_in_2d_agrees_with_the_twin() {
    seeds(16).for_each(|seed| agrees_with_the_twin(seed, Vector([[64, 16], [12, 70]][seed as usize / 4 % 2]), 300));
}

#[test]
fn flow_in_3d_agrees_with_the_twin() {
    seeds(12).for_each(|seed| {
        agrees_with_the_twin(seed, Vector([[8, 10, 8], [3, 34, 3], [3, 6, 32]][seed as usize / 4]), 160)
    });
}
