//! Sorts the stirred spans into bodies, each of which is solved by itself.

use super::flux::{self, Column, Columns, Run};
use super::graph::Graph;
use super::mouths::{MouthFlow, PipeFlow};
use super::physics::{Face, Outflow, most};
use super::pipes::{self, Pipe};
use super::tides;
use super::waves::{Outfall, OutfallKind, Waves};
use crate::simulation::flow::columns::network::{Network, Opened, SpanId};
use crate::simulation::flow::columns::sheet::{Span, column_sides, side_of};
use crate::simulation::momentum::Spell;

/// A longer pipe responds as one of this length would, so that a flooded cave is not slow to pass on a change.
const LONGEST_PIPE: f32 = 32.0;

/// Stirred spans that liquid can pass between.
#[derive(Default)]
pub(super) struct Body {
    /// For each column of the waves.
    pub members: Vec<Member>,
    /// For each outfall of the waves, the height of its opening.
    pub openings: Vec<i32>,
    /// For each pipe of the waves.
    pub pipes: Vec<Pipe>,
    pub waves: Waves,
    /// The height that its floors and levels are measured from.
    pub datum: i32,
    /// Whether it lies on another liquid, or under one, anywhere.
    pub is_layered: bool,
    /// With all its energy, and the least of its wet spans' calm ticks. It has their most idle ticks if most of them are
    /// idle, as a puddle that keeps joining it afresh must not keep it awake.
    pub spell: Spell,
    /// How many more of its wet spans are idle than are not.
    idle_lead: i32,
}

/// A span of a body, as the step found it. What is needed of each is copied here, to be read in order.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub id: SpanId,
    pub bed: i32,
    pub cells: i32,
    /// The most cells that it can have.
    pub room: i32,
    /// The depth that its waves started from.
    pub depth: f32,
    pub column: u16,
    pub lies_on_powder: bool,
    pub is_beyond: bool,
}

/// `inflow` gives the speed that a pipe's mouth had in the last step, if it was there.
pub(super) fn assemble<const N: usize>(
    network: &mut Network<N>,
    pipes: Vec<Pipe>,
    inflow: impl Fn(&Network<N>, &pipes::Mouth) -> Option<f32>,
) -> Vec<Body> {
    let mut graph = Graph::of(network, &pipes);
    let pipes = pipes::join_across_gaps(pipes, &graph.shafts);
    let ends: Vec<Vec<_>> = pipes
        .iter()
        .map(|pipe| pipe.mouths.iter().filter_map(|it| Some(graph.number(it.outside?) as usize)).collect())
        .collect();
    let (homes, sizes) = graph.homes(&ends);
    let mut bodies: Vec<_> = sizes.into_iter().map(Body::with_room_for).collect();
    for &sheet in &graph.sheets {
        let opened = &network.opened[sheet as usize];
        let (body_of, mut first) = (|number: u32| homes.get(number as usize).map(|home| home[0]), 0);
        for numbers in graph.numbers.0[sheet as usize].chunk_by(|&a, &b| body_of(a) == body_of(b)) {
            if let Some(body) = body_of(numbers[0]) {
                let open_sides = &graph.open_sides[numbers[0] as usize..][..numbers.len()];
                bodies[body as usize].add_spans(opened, SpanId { sheet, span: first }, open_sides);
            }
            first += numbers.len() as u32;
        }
    }
    for body in bodies.iter_mut().filter(|body| body.idle_lead < 0) {
        body.spell.idle_ticks = 0;
    }
    for (axis, links) in std::mem::take(&mut graph.links).into_iter().enumerate() {
        if let [only] = &mut bodies[..] {
            only.waves.links[axis] = links;
            continue;
        }
        for run in links.0 {
            let home = |number: u32| homes[number as usize];
            let ([body, a], [_, b], last) = (home(run.a), home(run.b), run.len - 1);
            if home(run.a + last) == [body, a + last] && home(run.b + last) == [body, b + last] {
                bodies[body as usize].waves.links[axis].0.push(Run { a, b, ..run });
                continue;
            }
            for (lane, &headroom) in (0..run.len).zip(&run.headrooms) {
                let ([body, a], [_, b]) = (home(run.a + lane), home(run.b + lane));
                bodies[body as usize].waves.links[axis].push(a, b, headroom);
            }
        }
    }
    for &(Face { column, axis, toward }, opening, gate) in &graph.weirs {
        let [body, column] = homes[column as usize];
        let headroom = flux::headroom(gate.map_or(opening as f32, |gate| graph.shafts.area_of(gate)));
        let kind = OutfallKind::Weir { axis, toward, headroom };
        bodies[body as usize].add_outfall(column, kind, opening);
    }
    for (pipe, ends) in pipes.into_iter().zip(ends) {
        bodies[homes[ends[0]][0] as usize].add_pipe(network, pipe, &graph, &homes, &inflow);
    }
    for body in bodies.iter_mut().filter(|_| network.reader.step.sea.is_some()) {
        body.waves
            .tides
            .extend((0..).zip(&body.members).filter_map(|(column, it)| tides::tide(network, it.id, column)));
    }
    bodies
}

impl Body {
    fn with_room_for(count: usize) -> Self {
        Self {
            members: Vec::with_capacity(count),
            waves: Waves { columns: Columns::empty(count), ..Waves::default() },
            spell: Spell { calm_ticks: u16::MAX, ..Spell::default() },
            ..Self::default()
        }
    }

    /// Adds the spans from `first` on that have these `open_sides`.
    fn add_spans<const N: usize>(&mut self, opened: &Opened<N>, first: SpanId, open_sides: &[u8]) {
        let range = first.span as usize..first.span as usize + open_sides.len();
        let (spans, marks, known) = (&opened.sheet.spans[range.clone()], &opened.marks[range], self.members.len());
        if known == 0 {
            self.datum = spans[0].bed;
        }
        self.members.extend((first.span..u32::MAX).zip(spans.iter().zip(marks)).map(|(number, (span, mark))| {
            let (cells, room) = (span.depth(), opened.sheet.highest_top(span) - span.bed);
            let (id, depth) = (SpanId { span: number, ..first }, most(cells as f32 + mark.surplus, 0.0));
            let &Span { bed, column, lies_on_powder, is_beyond, .. } = span;
            Member { id, bed, cells, room, depth, column, lies_on_powder, is_beyond }
        }));
        let datum = self.datum;
        let columns =
            spans.iter().zip(marks).zip(&self.members[known..]).map(|((span, mark), &Member { depth, .. })| {
                let momentum = [mark.velocity[0] * depth, mark.velocity[1] * depth];
                Column { floor: (span.bed - datum) as f32 + span.load, depth, momentum }
            });
        self.waves.columns.set_from(known, columns);

        let (mut spell, mut is_layered, mut idle_lead) = (self.spell, self.is_layered, self.idle_lead);
        for (span, mark) in spans.iter().zip(marks) {
            spell.energy += mark.spell.energy;
            spell.has_fallen |= mark.spell.has_fallen;
            if span.is_wet() {
                spell.calm_ticks = spell.calm_ticks.min(mark.spell.calm_ticks);
                spell.idle_ticks = spell.idle_ticks.max(mark.spell.idle_ticks);
                idle_lead += if mark.spell.idle_ticks > 0 { 1 } else { -1 };
            }
            is_layered |= span.cover > 0 || span.lies_on_liquid;
        }
        (self.spell, self.is_layered, self.idle_lead) = (spell, is_layered, idle_lead);

        let all_sides = (1 << (2 * (N - 1))) - 1;
        for (column, (span, &open_sides)) in (known as u32..).zip(spans.iter().zip(open_sides)) {
            if open_sides != all_sides {
                let walls = column_sides::<N>().filter(|&(axis, toward)| open_sides >> side_of(axis, toward) & 1 == 0);
                self.waves.walls.extend(walls.map(|(axis, toward)| Face { column, axis, toward: toward as f32 }));
            }
            if span.hangs {
                self.add_outfall(column, OutfallKind::Drain { load: span.load }, 0);
            }
        }
    }

    fn add_outfall(&mut self, column: u32, kind: OutfallKind, opening: i32) {
        self.waves.outfalls.push(Outfall { column, kind, out: Outflow::default() });
        self.openings.push(opening);
    }

    fn add_pipe<const N: usize>(
        &mut self,
        network: &mut Network<N>,
        pipe: Pipe,
        graph: &Graph,
        homes: &[[u32; 2]],
        inflow: impl Fn(&Network<N>, &pipes::Mouth) -> Option<f32>,
    ) {
        let middle = pipe.heads().map_or(0.0, |[lowest, highest]| (lowest + highest) / 2.0);
        let depths = || pipe.spans.iter().map(|&id| (id, network.span(id).depth() as f32));
        let volume: f32 = depths().map(|(_, depth)| depth).sum();
        // A span that a piece's move has made higher or lower has no velocity yet, and must not brake the others.
        let moving = || depths().filter(|&(id, _)| network.mark(id).velocity != [0.0; 2]);
        let moving_volume = most(moving().map(|(_, depth)| depth).sum(), volume / 2.0);
        let current = [0, 1].map(|axis| {
            moving().map(|(id, depth)| network.mark(id).velocity[axis] * depth).sum::<f32>() / moving_volume
        });
        let mut mouths = Vec::with_capacity(pipe.mouths.len());
        for mouth in &pipe.mouths {
            let face = mouth.outside.zip(mouth.side).map(|(id, (axis, toward))| Face {
                column: homes[graph.number(id) as usize][1],
                axis,
                toward: -toward as f32,
            });
            let load = mouth.outside.map_or(0.0, |id| network.span(id).load);
            let runs_dry_at = mouth.is_submerged.then(|| (mouth.brim - 1 - self.datum) as f32 + load);
            let area = mouth.as_gate().map_or(mouth.area() as f32, |gate| graph.shafts.area_of(gate));
            // The mouths of a piece that has moved are new, but the liquid under it has kept its speed.
            let carried_on = face.filter(|_| mouth.is_under_a_piece).map(|face| current[face.axis] * face.toward);
            mouths.push(MouthFlow {
                face,
                is_in_a_wall: mouth.outside.zip(mouth.side).is_some_and(|(id, (axis, toward))| {
                    graph.open_sides[graph.number(id) as usize] >> side_of(axis, -toward) & 1 == 0
                }),
                area,
                discharge: mouth.discharge(network, area),
                least_head: runs_dry_at.unwrap_or((mouth.head - f64::from(self.datum)) as f32),
                runs_dry_at,
                is_past_throat: mouth.head <= middle,
                speed: inflow(network, mouth).or(carried_on).unwrap_or(0.0),
                limits: [0.0; 2],
                out: Outflow::default(),
            });
        }
        let length = (1.0 + volume / mouths.iter().map(|mouth| mouth.area).sum::<f32>()).min(LONGEST_PIPE);
        let throat = if pipe.is_open_water(network) { None } else { pipe.throat(network, middle, &graph.shafts) };
        let discharge = |section| pipe.mouths.iter().map(|mouth| mouth.discharge(network, section)).fold(0.0, most);
        let throat = throat.map(|section| section * discharge(section));
        self.waves.pipes.push(PipeFlow { mouths, length, throat, fall: 0.0 });
        self.pipes.push(pipe);
    }
}
