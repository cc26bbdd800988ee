//! Liquids with momentum.
//!
//! Each liquid is read as [`columns`](super::columns). A step lets go of what nothing holds
//! ([`hanging`]), finds the full pipes ([`pipes`]) and the columns that move ([`stirring`]), solves those as waves
//! ([`bodies`], [`waves`], [`mouths`]), and turns the result into whole cells ([`outcome`]). What is calm is then
//! levelled ([`level`]).

mod bodies;
mod erosion;
mod flux;
mod graph;
mod hanging;
mod jets;
mod level;
mod mouths;
mod outcome;
mod physics;
mod pipes;
mod rest;
mod rounding;
mod shafts;
mod stirring;
mod tides;
mod waves;

use rustc_hash::{FxHashMap, FxHashSet};

use outcome::Outcome;
use physics::Physics;

use super::avalanche::Avalanche;
use super::columns::cache::SheetCache;
use super::columns::cells::Reader;
use super::columns::network::{Network, Role, SpanId};
use super::level::RUN;
use super::wake::{AwakeSet, Zone, column_order};
use super::{Step, avalanche, fall};
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Bits, ChunkPos, Layout};
use crate::data::material::{ByteSet, MaterialId, Phase};
use crate::operations::edit::Store;
use crate::simulation::dust::ParticleState;
use crate::simulation::momentum::{ChunkMomentum, Fallers, Momentum};

/// The part of a step that moves whole columns: first of steep powder, and then of each liquid.
pub(super) struct ColumnStep<'a, const N: usize> {
    pub store: &'a mut Store<N>,
    pub momentum: &'a mut Momentum<N>,
    pub cache: &'a mut SheetCache<N>,
    pub awake: &'a mut AwakeSet<N>,
    pub thrown: &'a mut Vec<ParticleState<N>>,
    pub churned: &'a FxHashSet<ChunkPos<N>>,
    pub step: &'a Step<'a, N>,
}

/// The share of a drop's horizontal velocity that goes on as a current. The rest is lost in the splash.
const KEPT_ON_LANDING: f32 = 0.95;

/// What moved in the last step, by chunk and in order.
type Stirred<const N: usize> = [(ChunkPos<N>, ChunkMomentum)];

impl<const N: usize> ColumnStep<'_, N> {
    pub fn run(mut self, zones: &[Zone<N>], steep: &[ChunkPos<N>], with_fallers: &[ChunkPos<N>]) {
        let stirred = self.momentum.take_stirred();
        if self.step.flight.is_flow_weightless() {
            return;
        }
        for &(chunk, _) in zones {
            self.momentum.review_stuck(&self.store.grid, chunk);
        }
        let (reader, cache) = self.reader();
        cache.refresh(&reader, with_fallers.iter().copied());
        if !steep.is_empty() {
            let Avalanche { pouring, mut thrown, rolling } = avalanche::plan(reader, cache, steep);
            pouring.carry_out(self.store, self.step, self.awake);
            self.thrown.append(&mut thrown);
            self.start_falling(rolling, self.step.pace.rolling_age);
        }
        let (mut moving, mut latest) = (ByteSet::EMPTY, MaterialId::AIR);
        for (_, momentum) in &stirred {
            for current in &momentum.currents {
                if std::mem::replace(&mut latest, current.liquid) != current.liquid {
                    moving.set(current.liquid.byte().unwrap_or(0), true);
                }
            }
        }
        if stirred.is_empty() && steep.is_empty() && !zones.iter().any(|zone| has_liquid(&self.reader().0, zone.0)) {
            return;
        }
        let mut chunks: Vec<_> = zones.iter().map(|zone| zone.0).collect();
        let (rules, mut last_rank, mut has_changed) = (self.step.rules, u8::MAX, !steep.is_empty());
        // Each liquid rides on the heavier ones, so those move first.
        loop {
            if has_changed {
                chunks.extend(self.awake.chunks_within(RUN + 2));
                chunks.sort_unstable_by_key(|&chunk| column_order(chunk));
                chunks.dedup();
            }
            let (reader, cache) = self.reader();
            let wet = wet_chunks(&reader, cache, &chunks);
            let present = wet.iter().flat_map(|(_, liquids)| liquids.iter()).chain(moving.iter());
            let waiting = present.filter(|&it| rules.phase(it) == Some(Phase::Liquid) && rules.rank(it) < last_rank);
            let Some(liquid) = waiting.max_by_key(|&liquid| rules.rank(liquid)) else { return };
            let own = wet.iter().filter(|(_, liquids)| liquids.contains(liquid)).map(|&(chunk, _)| chunk);
            self.move_liquid(liquid, own, &stirred);
            (last_rank, has_changed) = (rules.rank(liquid), true);
        }
    }

    fn reader(&mut self) -> (Reader<'_, N>, &mut SheetCache<N>) {
        let Self { store, momentum, churned, step, cache, .. } = self;
        (Reader { grid: &store.grid, materials: &store.materials, momentum, churned, step }, cache)
    }

    fn move_liquid(&mut self, liquid: u8, chunks: impl Iterator<Item = ChunkPos<N>> + Clone, stirred: &Stirred<N>) {
        let Self { store, momentum, churned, step, cache, awake, .. } = self;
        let reader = Reader { grid: &store.grid, materials: &store.materials, momentum, churned, step };
        cache.read_ahead(&reader, liquid, chunks.clone());
        let mut network = Network::new(reader, liquid, cache);
        for chunk in chunks {
            network.open(chunk);
        }
        resume(&mut network, stirred);
        let sheets: Vec<_> = (0..network.opened.len() as u32).collect();
        let (outcome, released) = plan(&mut network, &sheets, stirred, awake);
        let cells_of = |&id: &SpanId| {
            let network = &network;
            (network.span(id).bed..network.span(id).top).map(move |y| network.cell(id, y))
        };
        let released = released.iter().flat_map(cells_of).collect();
        let stuck: FxHashSet<_> = outcome.stuck.iter().flat_map(|&id| network.chunks_at_top(id)).collect();
        drop(network);

        let Outcome { pouring, thrown, scours, momentum: kept, .. } = outcome;
        pouring.carry_out(store, step, awake);
        for scour in scours {
            scour.carry_out(&mut store.grid, liquid, awake);
        }
        for chunk in stuck.into_iter().filter(|&chunk| store.grid.is_loaded(chunk)) {
            momentum.mark_stuck(&store.grid, chunk);
        }
        self.thrown.extend(thrown);
        for (chunk, kept) in kept {
            momentum.change(chunk, |momentum| momentum.merge_stirred(kept));
        }
        self.start_falling(released, 0);
    }

    /// Makes some cells fall, and drops the sheets that have changed.
    fn start_falling(&mut self, cells: Vec<IVector<N>>, age: u16) {
        let mut by_chunk: FxHashMap<_, Bits> = FxHashMap::default();
        for cell in cells {
            by_chunk.entry(ChunkPos::of_cell(cell)).or_default().add_cell(Layout::index(cell));
        }
        for (&chunk, cells) in &by_chunk {
            let started = cells.band().nonzero().map(|(at, cells)| Fallers::new(at, age, cells));
            fall::keep(self.momentum.fallers(chunk).iter().copied().chain(started).collect(), chunk, self.momentum);
            self.awake.add(cells.band().bounds().shifted(chunk.origin()));
        }
        let (reader, cache) = self.reader();
        cache.refresh(&reader, by_chunk.into_keys());
    }
}

#[inline]
fn has_liquid<const N: usize>(reader: &Reader<N>, chunk: ChunkPos<N>) -> bool {
    reader.grid.chunk(chunk).is_some_and(|chunk| chunk.plane(Phase::Liquid).is_some())
        || reader.step.sea.is_some_and(|sea| sea.is_beside(chunk, reader.step.flight))
}

/// Of some chunks in column order and those under them, the ones that have liquids, with those. A change presses on all that is under it.
fn wet_chunks<const N: usize>(
    reader: &Reader<N>,
    cache: &mut SheetCache<N>,
    chunks: &[ChunkPos<N>],
) -> Vec<(ChunkPos<N>, ByteSet)> {
    let mut wet = Vec::new();
    for (number, mut chunk) in chunks.iter().copied().enumerate() {
        let before = number.checked_sub(1).map(|before| chunks[before]);
        while Some(chunk) != before && has_liquid(reader, chunk) {
            wet.push((chunk, cache.liquids_in(reader, chunk)));
            chunk = chunk.step(Y, -1);
        }
    }
    wet
}

/// Gives the spans of a liquid the currents that the last step left them, and what has landed on them since.
fn resume<const N: usize>(network: &mut Network<N>, stirred: &Stirred<N>) {
    let liquid = MaterialId::from_byte(network.liquid);
    for (chunk, momentum) in stirred {
        let mut currents = momentum.currents.iter().filter(|current| current.liquid == liquid).peekable();
        let Some(sheet) = currents.peek().and_then(|_| network.open(*chunk)) else { continue };
        let (sheet, marks) = network.marks_mut(sheet);
        for current in currents {
            let Some(number) = sheet.find(current.place.column::<N>(), current.place.y(*chunk)) else { continue };
            let (span, mark) = (&sheet.spans[number as usize], &mut marks[number as usize]);
            // What has been added since had no velocity, unless it has brought its own.
            let depth = span.depth() as u32;
            let share = if depth > current.depth { (current.depth + 1) as f32 / (depth + 1) as f32 } else { 1.0 };
            mark.velocity = [current.velocity[0] * share, current.velocity[1] * share];
            mark.surplus = current.surplus;
            mark.spell = current.spell;
            mark.is_stirred = !span.is_capped();
        }
    }
}

/// Adds the momentum of the drops that have landed on stirred spans.
fn add_landed<const N: usize>(network: &mut Network<N>, stirred: &Stirred<N>) {
    let gravity = physics_of(network).gravity;
    for (chunk, momentum) in stirred.iter().filter(|(_, momentum)| !momentum.landed.is_empty()) {
        let Some(sheet) = network.opened_at(*chunk) else { continue };
        for drop in &momentum.landed {
            let (column, y) = (drop.place.column::<N>(), drop.place.y(*chunk));
            let id = network
                .sheet(sheet)
                .find(column, y)
                .map(|span| SpanId { sheet, span })
                .filter(|&id| network.mark(id).is_stirred);
            let Some(id) = id.filter(|&id| (network.span(id).bed..network.span(id).top).contains(&y)) else { continue };
            let (depth, mark) = (network.span(id).depth() as f32, network.mark_mut(id));
            mark.spell.energy +=
                (drop.velocity[0] * drop.velocity[0] + drop.velocity[1] * drop.velocity[1]) / (2.0 * gravity);
            mark.velocity = [0, 1].map(|axis| mark.velocity[axis] + KEPT_ON_LANDING * drop.velocity[axis] / depth);
        }
    }
}

/// Works out all that a liquid does in this step, and which of its spans start to fall. Only the `sheets` can have
/// changed since the last.
fn plan<const N: usize>(
    network: &mut Network<N>,
    sheets: &[u32],
    stirred: &Stirred<N>,
    awake: &mut AwakeSet<N>,
) -> (Outcome<N>, Vec<SpanId>) {
    let [released, held] = hanging::sort_out(network, sheets);
    for &id in &released {
        network.mark_mut(id).is_stirred = false;
    }
    let restored = tides::restore_level(network, sheets);
    let pipes::Found { pipes, vented, opened } = pipes::find(network, sheets);

    let ends = pipes.iter().flat_map(|pipe| &pipe.mouths).filter_map(|mouth| mouth.outside);
    let pouring = held.into_iter().filter(|&id| network.mark(id).role == Role::Usual && !network.are_stuck([id]));
    let starting = ends.chain(pouring).chain(vented).filter(|&id| !network.mark(id).is_stirred);
    let mut seeds = starting.map(|id| stirring::seed(network, id)).collect();
    stirring::find_steps(network, sheets, &mut seeds);
    stirring::spread(network, seeds);
    add_landed(network, stirred);

    let inflow = |network: &Network<N>, mouth: &pipes::Mouth| {
        let (y, wanted) = outcome::inflow_of(network, mouth, 0.0);
        let chunk = ChunkPos::of_cell(network.cell(mouth.inside, y));
        let inflows = stirred.binary_search_by_key(&chunk, |it| it.0).map_or(&[][..], |at| &stirred[at].1.inflows);
        let found = inflows.binary_search_by_key(&(wanted.place, wanted.side), |inflow| (inflow.place, inflow.side));
        found.ok().map(|at| inflows[at].speed)
    };
    let physics = physics_of(network);
    let mut outcome = Outcome::new(network.liquid);
    let mut readings = flux::Readings::default();
    for mut body in bodies::assemble(network, pipes, inflow) {
        body.waves.advance::<N>(&physics, &mut readings);
        outcome.add_body(network, &body, &physics, awake);
    }

    for pipe in opened {
        if pipe.spans.iter().any(|id| outcome.stuck.contains(id)) {
            outcome.stuck.extend(pipe.with_ends());
        }
    }
    for id in restored.into_iter().filter(|&id| !network.mark(id).is_stirred) {
        let (top, lacking) = (network.span(id).top, network.mark(id).surplus as i32);
        if lacking < 0 {
            outcome.pouring.take(network, id, -lacking);
        } else {
            outcome.pouring.give(network, id, top..top + lacking);
        }
        outcome.pouring.settle_up();
    }
    level::run(network, sheets, &mut outcome, awake);
    (outcome, released)
}

fn physics_of<const N: usize>(network: &Network<N>) -> Physics {
    let Reader { materials, step, .. } = network.reader;
    Physics {
        gravity: step.flight.gravity.min(step.pace.fastest()) as f32,
        fastest: step.pace.fastest() as f32,
        viscosity: materials.of(network.liquid).viscosity.min(1e6) as f32,
        tick_length: step.flight.tick_length as f32,
        most_substeps: if N == 2 { 96 } else { 6 },
    }
}
