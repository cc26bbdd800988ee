//! The grid as one liquid meets it.

use rustc_hash::FxHashSet;

use super::GRAINS;
use crate::base::vector::Y;
use crate::data::grid::{Band, Bits, Channel, Chunk, ChunkPos, Grid, Layout, Plane, Region, Share, Values, kernels};
use crate::data::material::{ByteSet, Materials, Phase};
use crate::simulation::flow::Step;
use crate::simulation::momentum::{Fallers, Momentum};

/// A run of other fluids within a liquid is part of its column if it has no more cells than this.
const THICKEST_INCLUSION: usize = 6;

/// All the words of some chunks that stand on each other, from the lowest.
pub(crate) struct Cells {
    /// The liquid's cells that are not falling, with the bubbles and the like that are within it.
    pub own: Vec<u64>,
    /// What it can take the place of: air, gas, what floats on it, and whatever is falling.
    pub open: Vec<u64>,
    pub air: Vec<u64>,
    pub falling: Vec<u64>,
    pub powder: Vec<u64>,
    /// The other fluids that are not falling. It has no words if there are none.
    pub foreign: Vec<u64>,
    /// The material of every cell of `own`, if they have only one and carry nothing, such as a color.
    pub plain: Option<u8>,
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a, const N: usize> {
    pub grid: &'a Grid<N>,
    pub materials: &'a Materials,
    pub momentum: &'a Momentum<N>,
    /// The chunks whose liquids move as grains do in this step. To waves they are walls.
    pub churned: &'a FxHashSet<ChunkPos<N>>,
    pub step: &'a Step<'a, N>,
}

impl<const N: usize> Reader<'_, N> {
    /// The liquids of which a chunk has cells that waves can move, with [`GRAINS`] if it has powder that is not falling.
    pub fn liquids_in(&self, position: ChunkPos<N>) -> ByteSet {
        let mut liquids = ByteSet::EMPTY;
        if let Some(sea) = self.step.sea.filter(|sea| sea.is_beside(position, self.step.flight)) {
            liquids.set(sea.liquid, true);
        }
        let Some(chunk) = self.grid.chunk(position).filter(|_| !self.churned.contains(&position)) else {
            return liquids;
        };
        let has_resting = |plane: &&Plane<N>| {
            let mut fallers = self.momentum.fallers(position);
            let Band { first: first_word, words } = plane.band();
            (first_word..).zip(words.iter().copied()).any(|(at, mut cells)| {
                while let [first, rest @ ..] = fallers
                    && usize::from(first.word) <= at
                {
                    cells &= if usize::from(first.word) == at { !first.cells } else { u64::MAX };
                    fallers = rest;
                }
                cells != 0
            })
        };
        liquids.set(GRAINS, chunk.plane(Phase::Powder).filter(has_resting).is_some());
        let Some(plane) = chunk.plane(Phase::Liquid).filter(has_resting) else { return liquids };
        if let Values::Same(byte) = plane.bytes {
            liquids.set(byte, true);
            return liquids;
        }
        let mut resting = plane.band().to_bits();
        resting.subtract(self.momentum.falling_cells(position).band());
        for (at, word) in resting.band().nonzero() {
            for (byte, _) in plane.by_material(at, word) {
                liquids.set(byte, true);
            }
        }
        liquids
    }

    pub fn cells(&self, liquid: u8, lowest: ChunkPos<N>, count: i32) -> Cells {
        let words = Layout::<N>::WORDS;
        let blank = || vec![0; words * count as usize];
        let mut cells = Cells {
            own: blank(),
            open: blank(),
            air: blank(),
            falling: blank(),
            powder: blank(),
            foreign: Vec::new(),
            plain: self.plain_material(liquid, (0..count).map(|up| lowest.step(Y, up))),
        };
        let sea = self.step.sea.filter(|sea| sea.liquid == liquid);
        let room = sea.map_or(self.step.flight.room, |sea| sea.room);
        let mut mask = Bits::default();
        for (up, position) in (0..count).map(|up| (up as usize, lowest.step(Y, up))) {
            if !self.grid.is_loaded(position) || self.churned.contains(&position) {
                continue;
            }
            let [own, open, air, falling, powder] =
                [&mut cells.own, &mut cells.open, &mut cells.air, &mut cells.falling, &mut cells.powder]
                    .map(|it| &mut it[up * words..][..words]);
            let mut add_box = |out: &mut [u64], cells: &Region<N>, change: fn(&mut [u64], &[u64])| {
                mask.set_box(&position.clip(cells));
                change(&mut out[mask.band().range()], mask.band().words);
            };
            add_box(air, &room, kernels::unite);
            if let Some(sea) = sea.filter(|sea| sea.is_beside(position, self.step.flight)) {
                add_box(own, &sea.below_level(), kernels::unite);
                add_box(own, &self.step.flight.terrain, kernels::subtract);
                kernels::subtract(air, own);
            }
            let imprint = self.grid.imprint(position);
            kernels::subtract(&mut air[imprint.range()], imprint.words);
            if let Some(chunk) = self.grid.chunk(position) {
                self.sort_cells(chunk, liquid, [own, open, powder, air]);
            }
            // Grains that are held back are part of their column, which may be filled from above as it goes down.
            let is_apart = |fallers: &&Fallers| liquid != GRAINS || !self.step.pace.is_slow(fallers);
            for fallers in self.momentum.fallers(position).iter().filter(is_apart) {
                falling[usize::from(fallers.word)] |= fallers.cells;
            }
            for at in 0..words {
                own[at] &= !falling[at];
                open[at] |= air[at] | falling[at];
            }
            let fluids = || self.grid.planes(position).iter().filter(|plane| plane.phase != Phase::Solid);
            if liquid != GRAINS && fluids().any(|plane| plane.share(|byte| byte != liquid) != Share::None) {
                cells.foreign.resize(words * count as usize, 0);
                let foreign = &mut cells.foreign[up * words..][..words];
                for cells in fluids().map(Plane::band) {
                    kernels::unite(&mut foreign[cells.range()], cells.words);
                }
                kernels::subtract(foreign, own);
                kernels::subtract(foreign, falling);
            }
        }
        cells.take_in::<N>();
        cells
    }

    fn plain_material(&self, liquid: u8, chunks: impl Iterator<Item = ChunkPos<N>>) -> Option<u8> {
        let mut chunks = chunks.filter_map(|position| self.grid.chunk(position));
        if liquid != GRAINS {
            return chunks.all(|chunk| !(chunk.may_have(liquid) && has_channels(chunk))).then_some(liquid);
        }
        let plain_powders = chunks.filter_map(|chunk| match chunk.plane(Phase::Powder)?.bytes {
            Values::Same(byte) if !has_channels(chunk) => Some(Some(byte)),
            _ => Some(None),
        });
        plain_powders.reduce(|a, b| a.filter(|_| a == b))?
    }

    /// Takes a chunk's cells out of `air`, and adds to the others those that belong there.
    fn sort_cells(&self, chunk: &Chunk<N>, liquid: u8, [own, open, powder, air]: [&mut [u64]; 4]) {
        for plane in chunk.planes() {
            let cells = plane.band();
            kernels::subtract(&mut air[cells.range()], cells.words);
            match plane.phase {
                Phase::Solid => {}
                Phase::Powder if liquid == GRAINS => kernels::unite(&mut own[cells.range()], cells.words),
                Phase::Liquid if liquid == GRAINS => kernels::unite(&mut open[cells.range()], cells.words),
                Phase::Powder => {
                    kernels::unite(&mut powder[cells.range()], cells.words);
                    add_passing(plane, |byte| self.step.rules.floats_on(byte, liquid), open);
                }
                Phase::Gas => kernels::unite(&mut open[cells.range()], cells.words),
                Phase::Liquid => {
                    plane.add_material(liquid, own);
                    add_passing(plane, |byte| self.step.rules.floats_on(byte, liquid), open);
                }
            }
        }
    }
}

impl Cells {
    /// Makes the thin runs of `foreign` cells that have the liquid under and over them its own. A bubble or a sinking
    /// grain would otherwise cut its column in two, and stop a wave. Any other run that lies on the liquid is its cover,
    /// even if that is about to sink.
    fn take_in<const N: usize>(&mut self) {
        let (layer, foreign) = (Layout::<N>::LAYER_WORDS, &self.foreign);
        for first in layer..foreign.len() {
            let mut rising = foreign[first] & self.own[first - layer];
            for above in (first + layer..foreign.len()).step_by(layer).take(THICKEST_INCLUSION) {
                if rising == 0 {
                    break;
                }
                let closed = rising & self.own[above];
                for at in (first..above).step_by(layer).filter(|_| closed != 0) {
                    self.own[at] |= closed;
                    self.open[at] &= !closed;
                    self.plain = None;
                }
                rising &= foreign[above];
            }
        }
        let mut carried = [0; Layout::<3>::LAYER_WORDS];
        for at in layer..foreign.len() {
            let carried = &mut carried[at % layer];
            *carried = (*carried | self.own[at - layer]) & foreign[at] & !self.own[at];
            self.open[at] |= *carried;
        }
    }
}

fn add_passing<const N: usize>(plane: &Plane<N>, passes: impl Fn(u8) -> bool, out: &mut [u64]) {
    if plane.share(&passes) != Share::None {
        for (at, word) in plane.band().nonzero() {
            out[at] |= plane.passing(at, word, &passes);
        }
    }
}

fn has_channels<const N: usize>(chunk: &Chunk<N>) -> bool {
    Channel::ALL.into_iter().any(|channel| !matches!(chunk.channels()[channel], Values::Same(0)))
}
