//! Turns bodies that have been solved into cells to move, drops to throw, and the currents of the next step.

use rustc_hash::FxHashMap;

use super::bodies::Body;
use super::erosion::{self, Scour};
use super::jets;
use super::pipes::{FALL_THAT_STARTS, Mouth};
use super::rounding::{self, Count, TRACE};
use super::waves::{Column, OutfallKind, Physics};
use crate::base::vector::Y;
use crate::data::grid::{ChunkPos, Layout, Region};
use crate::data::material::MaterialId;
use crate::simulation::dust::ParticleState;
use crate::simulation::flow::columns::network::{Network, SpanId};
use crate::simulation::flow::columns::pouring::Pouring;
use crate::simulation::flow::columns::sheet::Span;
use crate::simulation::flow::wake::AwakeSet;
use crate::simulation::momentum::{ChunkMomentum, Current, Flat, Inflow, Place};

/// A body comes to rest once its waves have been lower than this, in cells, for a while.
const LOWEST_WAVE: f32 = 0.5;
/// The same where no cell moves, and for liquids in layers. Those see each other in whole cells, and keep jolting each
/// other by as much.
const LOWEST_HIDDEN_WAVE: f32 = 1.5;
/// That while, in the time that a fall of half a cell takes. A slosh is still for a moment at each turn.
const CALM_TIME: f32 = 10.0;
/// The most by which a column's level may differ from its cells when a step ends.
const MOST_SURPLUS: f32 = 64.0;

/// All that a step does with one liquid.
pub(super) struct Outcome<const N: usize> {
    pub pouring: Pouring<N>,
    pub thrown: Vec<ParticleState<N>>,
    pub scours: Vec<Scour<N>>,
    /// By the sheet, and the chunk's height.
    pub momentum: FxHashMap<(u32, i32), (ChunkPos<N>, ChunkMomentum)>,
}

impl<const N: usize> Outcome<N> {
    pub fn new(liquid: u8) -> Self {
        Self { pouring: Pouring::new(liquid), thrown: Vec::new(), scours: Vec::new(), momentum: FxHashMap::default() }
    }

    pub fn add_body(&mut self, network: &Network<N>, body: &Body, physics: &Physics, awake: &mut AwakeSet<N>) {
        let mut jets = jets::of_body(network, body);
        let count_of = |(&id, column): (&SpanId, &Column)| {
            let span = network.span(id);
            Count {
                cells: span.depth(),
                room: network.sheet(id.sheet).highest_top(span) - span.bed,
                depth: column.depth,
                floor: column.floor,
            }
        };
        let mut counts: Vec<_> = body.spans.iter().zip(&body.waves.columns).map(count_of).collect();
        if body.waves.tides.is_empty() {
            let mut total: i64 = counts.iter().map(|count| i64::from(count.cells)).sum();
            for jet in &mut jets {
                jet.count = total.min(jet.count.into()) as i32;
                total -= i64::from(jet.count);
            }
            rounding::share_out(&mut counts, total);
        } else {
            for count in &mut counts {
                count.round();
            }
        }

        let has_moved = self.move_cells(network, body, &counts) || jets.iter().any(|jet| jet.count > 0);
        for jet in jets {
            jet.throw(network, || self.pouring.draw(), &mut self.thrown);
        }
        self.pouring.settle_up();

        let calm_ticks = if is_calm(body, has_moved, physics) { body.calm_ticks.saturating_add(1) } else { 0 };
        if f32::from(calm_ticks) < (CALM_TIME / physics.gravity.sqrt()).min(f32::from(u16::MAX)) {
            self.keep_currents(network, body, &counts, calm_ticks, physics);
            self.keep_inflows(network, body, calm_ticks);
        } else {
            // Levelling takes over.
            for &id in &body.spans {
                awake.add(Region::of_cell(network.cell(id, network.span(id).top)));
            }
        }
    }

    /// Says whether there were any to move.
    fn move_cells(&mut self, network: &Network<N>, body: &Body, counts: &[Count]) -> bool {
        let changes = body.spans.iter().zip(counts).map(|(&id, count)| (id, count.cells - network.span(id).depth()));
        let changes: Vec<_> = changes.filter(|&(id, change)| change != 0 && !network.span(id).is_beyond).collect();
        for &(id, change) in changes.iter().filter(|(_, change)| *change < 0) {
            self.pouring.take(network, id, -change);
        }
        for &(id, change) in changes.iter().filter(|(_, change)| *change > 0) {
            let top = network.span(id).top;
            self.pouring.give(network, id, top..top + change);
        }
        !changes.is_empty()
    }

    /// The momentum of the chunk that has a span's cell at some height.
    #[inline]
    fn momentum_at(&mut self, network: &Network<N>, id: SpanId, y: i32) -> &mut ChunkMomentum {
        let new = || (ChunkPos::of_cell(network.cell(id, y)), ChunkMomentum::default());
        &mut self.momentum.entry((id.sheet, y >> Layout::<N>::SHIFT)).or_insert_with(new).1
    }

    #[inline]
    fn keep_current(&mut self, network: &Network<N>, id: SpanId, count: Count, velocity: Flat, calm_ticks: u16) {
        let &Span { bed, column, .. } = network.span(id);
        let y = bed + (count.cells - 1).max(0);
        self.momentum_at(network, id, y).currents.push(Current {
            place: Place::new::<N>(column.into(), y),
            liquid: MaterialId::from_byte(network.liquid),
            depth: count.cells as u32,
            surplus: (count.depth - count.cells as f32).clamp(-MOST_SURPLUS, MOST_SURPLUS),
            velocity,
            calm_ticks,
        });
    }

    fn keep_currents(
        &mut self,
        network: &Network<N>,
        body: &Body,
        counts: &[Count],
        calm_ticks: u16,
        physics: &Physics,
    ) {
        let scouring = erosion::least_speed_squared(physics.gravity);
        for ((&id, column), &count) in body.spans.iter().zip(&body.waves.columns).zip(counts) {
            if count.cells == 0 && count.depth < TRACE {
                continue;
            }
            let velocity @ [x, z] = column.velocity(physics.fastest);
            self.keep_current(network, id, count, velocity, calm_ticks);
            if network.span(id).lies_on_powder && count.cells > 0 && x * x + z * z > scouring {
                let grain = network.cell(id, network.span(id).bed - 1);
                self.scours.extend(erosion::scour(grain, velocity, network.reader.step));
            }
        }
    }

    /// Keeps the speed in each mouth. All of a pipe has the mean velocity of those, for whatever swims in it.
    fn keep_inflows(&mut self, network: &Network<N>, body: &Body, calm_ticks: u16) {
        for (pipe, flow) in body.pipes.iter().zip(&body.waves.pipes) {
            let (mut flux, mut area) = ([0.0; 2], 0.0);
            for (mouth, flow) in pipe.mouths.iter().zip(&flow.mouths) {
                let (y, inflow) = inflow_of(network, mouth, flow.speed);
                self.momentum_at(network, mouth.inside, y).inflows.push(inflow);
                if let Some((axis, toward)) = mouth.side {
                    flux[axis] -= toward as f32 * flow.speed * flow.area;
                }
                area += flow.area;
            }
            for &id in &pipe.spans {
                let cells = network.span(id).depth();
                let count = Count { cells, room: cells, depth: cells as f32, floor: 0.0 };
                self.keep_current(network, id, count, flux.map(|part| part / area), calm_ticks);
            }
        }
    }
}

/// How a mouth's speed is kept, and at what height.
pub(super) fn inflow_of<const N: usize>(network: &Network<N>, mouth: &Mouth, speed: f32) -> (i32, Inflow) {
    let cell = network.cell(mouth.inside, mouth.heights.start);
    let side = mouth.side.map_or(4, |(axis, toward)| 2 * axis as u8 + u8::from(toward > 0));
    (cell[Y], Inflow { place: Place::of(cell), side, speed })
}

/// A wave of height a on a depth h moves the liquid at a·√(g/h).
fn is_calm(body: &Body, has_moved: bool, physics: &Physics) -> bool {
    let height = if body.is_layered || !has_moved { LOWEST_HIDDEN_WAVE } else { LOWEST_WAVE };
    let limit = height * height * physics.gravity;
    let is_slow = |Column { depth, momentum: [x, z], .. }: &Column| x * x + z * z <= limit * depth;
    let waves = &body.waves;
    waves.columns.iter().all(is_slow)
        && waves.pipes.iter().all(|pipe| pipe.fall < (2.0 * height).min(FALL_THAT_STARTS))
        && !waves.outfalls.iter().any(|outfall| matches!(outfall.kind, OutfallKind::Drain { .. }))
}
