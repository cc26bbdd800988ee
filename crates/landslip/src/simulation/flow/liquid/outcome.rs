//! Turns bodies that have been solved into cells to move, drops to throw, and the currents of the next step.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bodies::{Body, Member};
use super::erosion::{self, Scour};
use super::flux::Column;
use super::jets::{self, Jet};
use super::physics::{Physics, least, most};
use super::pipes::Mouth;
use super::rest::{self, Fate};
use super::rounding::{self, Count, TRACE};
use crate::base::vector::Y;
use crate::data::grid::{ChunkPos, Layout, Region};
use crate::data::material::MaterialId;
use crate::simulation::dust::ParticleState;
use crate::simulation::flow::columns::network::{Network, SpanId};
use crate::simulation::flow::columns::pouring::Pouring;
use crate::simulation::flow::columns::sheet::{Sheet, side_of};
use crate::simulation::flow::wake::AwakeSet;
use crate::simulation::momentum::{ChunkMomentum, Current, Inflow, Place, Spell};

/// The most by which a column's level may differ from its cells when a step ends.
const MOST_SURPLUS: f32 = 4.0;

/// All that a step does with one liquid.
pub(super) struct Outcome<const N: usize> {
    pub pouring: Pouring<N>,
    pub thrown: Vec<ParticleState<N>>,
    pub scours: Vec<Scour<N>>,
    /// The spans that waves have found they cannot move.
    pub stuck: FxHashSet<SpanId>,
    /// In no order.
    pub momentum: Vec<(ChunkPos<N>, ChunkMomentum)>,
    /// The place in that list of each sheet's chunk at some height, and the last that was asked for.
    places: FxHashMap<(u32, i32), usize>,
    latest: Option<((u32, i32), usize)>,
}

impl<const N: usize> Outcome<N> {
    pub fn new(liquid: u8) -> Self {
        Self {
            pouring: Pouring::new(liquid),
            thrown: Vec::new(),
            scours: Vec::new(),
            stuck: FxHashSet::default(),
            momentum: Vec::new(),
            places: FxHashMap::default(),
            latest: None,
        }
    }

    pub fn add_body(&mut self, network: &Network<N>, body: &Body, physics: &Physics, awake: &mut AwakeSet<N>) {
        let mut jets = jets::of_body(network, body);
        let count_of = |(&Member { cells, room, .. }, Column { depth, floor, .. }): (&Member, Column)| Count {
            cells,
            room,
            depth,
            floor,
        };
        let mut counts: Vec<_> = body.members.iter().zip(body.waves.columns.iter()).map(count_of).collect();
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

        let mut changes = Vec::new();
        for (member, count) in body.members.iter().zip(&counts) {
            if member.cells != count.cells && !member.is_beyond {
                changes.push((member, *count));
            }
        }
        let mut fallen = fall_of(body, &changes, &jets);
        if fallen + f64::from(body.spell.energy) < 0.0 {
            fallen = 0.0;
            for (count, member) in counts.iter_mut().zip(&body.members) {
                count.cells = member.cells;
            }
        } else {
            self.move_cells(network, &changes);
            for jet in jets {
                jet.throw(network, || self.pouring.draw(), &mut self.thrown);
            }
            self.pouring.settle_up();
        }

        let fate = rest::judge(body, fallen, physics);
        if let Fate::Stirs(spell) = fate {
            self.keep_currents(network, body, &counts, spell, physics);
            self.keep_inflows(network, body, spell);
            return;
        }
        // Levelling takes over.
        for member in &body.members {
            awake.add(Region::of_cell(network.cell(member.id, member.bed + member.cells)));
        }
        if let Fate::IsStuck = fate {
            let spans =
                body.members.iter().map(|member| &member.id).chain(body.pipes.iter().flat_map(|pipe| &pipe.spans));
            self.stuck.extend(spans);
        }
    }

    fn move_cells(&mut self, network: &Network<N>, changes: &[(&Member, Count)]) {
        for (member, count) in changes.iter().filter(|(member, count)| count.cells < member.cells) {
            self.pouring.take(network, member.id, member.cells - count.cells);
        }
        for (member, count) in changes.iter().filter(|(member, count)| count.cells > member.cells) {
            self.pouring.give(network, member.id, member.bed + member.cells..member.bed + count.cells);
        }
    }

    /// The momentum of the chunk that has a span's cell at some height. A new one has room for as many currents as
    /// are `expected`.
    #[inline(always)]
    fn momentum_at(&mut self, network: &Network<N>, id: SpanId, y: i32, expected: usize) -> &mut ChunkMomentum {
        let key = (id.sheet, y >> Layout::<N>::SHIFT);
        let place = match self.latest {
            Some((latest, place)) if latest == key => place,
            _ => *self.places.entry(key).or_insert_with(|| {
                let currents = Vec::with_capacity(expected.min(Sheet::<N>::COLUMNS));
                self.momentum
                    .push((ChunkPos::of_cell(network.cell(id, y)), ChunkMomentum { currents, ..Default::default() }));
                self.momentum.len() - 1
            }),
        };
        self.latest = Some((key, place));
        &mut self.momentum[place].1
    }

    fn keep_currents(&mut self, network: &Network<N>, body: &Body, counts: &[Count], spell: Spell, physics: &Physics) {
        let (liquid, scouring) = (MaterialId::from_byte(network.liquid), erosion::least_speed_squared(physics.gravity));
        let top_of = |member: &Member, count: &Count| member.bed + (count.cells - 1).max(0);
        let chunk_of = |(member, count): (&Member, &Count)| {
            let is_wet = count.cells > 0 || count.depth >= TRACE;
            is_wet.then(|| (member.id.sheet, top_of(member, count) >> Layout::<N>::SHIFT))
        };
        let velocities: Vec<_> = body.waves.columns.iter().map(|column| column.velocity(physics.fastest)).collect();
        let columns = |range: Range<usize>| body.members[range.clone()].iter().zip(&counts[range]);
        let mut end = 0;
        while let Some(first) = columns(end..counts.len()).next() {
            // The columns whose tops are in one chunk follow each other, for the most part.
            let (start, chunk) = (end, chunk_of(first));
            end += columns(start..counts.len()).take_while(|&column| chunk_of(column) == chunk).count();
            if chunk.is_some() {
                let currents = columns(start..end).zip(&velocities[start..end]).map(|((member, count), &velocity)| {
                    let surplus = least(most(count.depth - count.cells as f32, -MOST_SURPLUS), MOST_SURPLUS);
                    let place = Place::new::<N>(member.column.into(), top_of(member, count));
                    Current { place, liquid, depth: count.cells as u32, surplus, velocity, spell }
                });
                self.momentum_at(network, first.0.id, top_of(first.0, first.1), counts.len()).currents.extend(currents);
            }
        }
        for ((member, count), &velocity @ [x, z]) in columns(0..counts.len()).zip(&velocities) {
            if member.lies_on_powder && count.cells > 0 && x * x + z * z > scouring {
                let bed = network.cell(member.id, member.bed - 1);
                self.scours.extend(erosion::scour(bed, velocity, network.reader.step));
            }
        }
    }

    /// Keeps the speed in each mouth. All of a pipe has the mean velocity of those, for whatever swims in it.
    fn keep_inflows(&mut self, network: &Network<N>, body: &Body, spell: Spell) {
        for (pipe, flow) in body.pipes.iter().zip(&body.waves.pipes) {
            let (mut flux, mut area) = ([0.0; 2], [0.0; 2]);
            for (mouth, flow) in pipe.mouths.iter().zip(&flow.mouths) {
                let (y, inflow) = inflow_of(network, mouth, flow.speed);
                self.momentum_at(network, mouth.inside, y, 0).inflows.push(inflow);
                // Many narrow mouths say little of the current between two wide ones.
                let weight = flow.area * flow.area;
                if let Some((axis, toward)) = mouth.side {
                    flux[axis] -= toward as f32 * flow.speed * weight;
                    area[axis] += weight;
                } else {
                    area = area.map(|area| area + weight);
                }
            }
            let (liquid, velocity) = (
                MaterialId::from_byte(network.liquid),
                [0, 1].map(|axis| flux[axis] / most(area[axis], f32::MIN_POSITIVE)),
            );
            for &id in &pipe.spans {
                let (span, spell) = (network.span(id), Spell { energy: 0.0, ..spell });
                let (place, depth) = (Place::new::<N>(span.column.into(), span.top - 1), span.depth() as u32);
                let current = Current { place, liquid, depth, surplus: 0.0, velocity, spell };
                self.momentum_at(network, id, span.top - 1, 0).currents.push(current);
            }
        }
    }
}

/// How a mouth's speed is kept, and at what height.
pub(super) fn inflow_of<const N: usize>(network: &Network<N>, mouth: &Mouth, speed: f32) -> (i32, Inflow) {
    let cell = network.cell(mouth.inside, mouth.heights.start);
    let side = mouth.side.map_or(4, |(axis, toward)| side_of(axis, toward) as u8);
    (cell[Y], Inflow { place: Place::of(cell), side, speed })
}

/// How far the cells of a body go down, all together, if some of its members get new counts. What the sea gives or takes is
/// at the sea's level.
fn fall_of<const N: usize>(body: &Body, changes: &[(&Member, Count)], jets: &[Jet<N>]) -> f64 {
    let waves = &body.waves;
    let sea =
        waves.tides.first().map_or(0.0, |tide| f64::from(waves.columns.get(tide.column).floor + tide.depth) - 0.5);
    let lifted_in = |(member, count): &(&Member, Count)| {
        let (old, new) = (member.cells, count.cells);
        f64::from(new - old) * (f64::from(count.floor) + f64::from(old + new - 1) / 2.0 - sea)
    };
    let thrown_by = |jet: &Jet<N>| f64::from(jet.count) * (f64::from(jet.lands_below() - body.datum) - sea);
    0.0 - changes.iter().map(lifted_in).sum::<f64>() - jets.iter().map(thrown_by).sum::<f64>()
}
