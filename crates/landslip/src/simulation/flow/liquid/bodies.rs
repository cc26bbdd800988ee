//! Sorts the stirred spans into bodies, each of which is solved by itself.

use super::mouths::{MouthFlow, PipeFlow};
use super::pipes::{self, Pipe};
use super::tides;
use super::waves::{Column, Face, Link, Outfall, OutfallKind, Outflow, Waves, most};
use crate::base::union_find::UnionFind;
use crate::simulation::flow::columns::network::{Mark, Network, SpanId};
use crate::simulation::flow::columns::sheet::{Span, column_sides};

/// A longer pipe responds as one of this length would, so that a flooded cave is not slow to pass on a change.
const LONGEST_PIPE: f32 = 32.0;

/// Stirred spans that liquid can pass between.
#[derive(Default)]
pub(super) struct Body {
    /// For each column of the waves.
    pub spans: Vec<SpanId>,
    /// For each outfall of the waves, the height of its opening.
    pub openings: Vec<i32>,
    /// For each pipe of the waves.
    pub pipes: Vec<Pipe>,
    pub waves: Waves,
    /// The height that its floors and levels are measured from.
    datum: i32,
    /// Whether it lies on another liquid, or under one, anywhere.
    pub is_layered: bool,
    /// The least of its wet spans' calm ticks.
    pub calm_ticks: u16,
}

/// What joins the stirred spans, which are numbered in order.
#[derive(Default)]
struct Graph {
    spans: Vec<SpanId>,
    links: [Vec<Link>; 2],
    /// Each with the height of its opening.
    weirs: Vec<(Face, i32)>,
    /// For each span, a bit for each side that is no wall.
    open_sides: Vec<u8>,
}

/// `inflow` gives the speed that a pipe's mouth had in the last step.
pub(super) fn assemble<const N: usize>(
    network: &mut Network<N>,
    pipes: Vec<Pipe>,
    inflow: impl Fn(&Network<N>, &pipes::Mouth) -> f32,
) -> Vec<Body> {
    let graph = Graph::of(network);
    let mut joined = UnionFind::new(graph.spans.len());
    for link in graph.links.iter().flatten() {
        joined.join(link.a as usize, link.b as usize);
    }
    let ends_of = |pipe: &Pipe| -> Vec<_> {
        pipe.mouths.iter().filter_map(|mouth| Some(network.mark(mouth.outside?).column as usize)).collect()
    };
    let ends: Vec<_> = pipes.iter().map(ends_of).collect();
    for pair in ends.iter().flat_map(|ends| ends.windows(2)) {
        joined.join(pair[0], pair[1]);
    }

    // For each span, its body and its number within that body.
    let mut homes: Vec<[u32; 2]> = Vec::with_capacity(graph.spans.len());
    let mut bodies: Vec<Body> = Vec::new();
    for (number, (&id, &root)) in graph.spans.iter().zip(joined.roots()).enumerate() {
        let body = homes.get(root as usize).map_or(bodies.len(), |home| home[0] as usize);
        if body == bodies.len() {
            bodies.push(Body { datum: network.span(id).bed, calm_ticks: u16::MAX, ..Body::default() });
        }
        homes.push([body as u32, bodies[body].spans.len() as u32]);
        bodies[body].add_span(network, id, graph.open_sides[number]);
    }
    for (axis, links) in graph.links.into_iter().enumerate() {
        if let [only] = &mut bodies[..] {
            only.waves.links[axis] = links;
            continue;
        }
        for link in links {
            let ([body, a], [_, b]) = (homes[link.a as usize], homes[link.b as usize]);
            bodies[body as usize].waves.links[axis].push(Link { a, b, ..link });
        }
    }
    for (Face { column, axis, toward }, opening) in graph.weirs {
        let [body, column] = homes[column as usize];
        let kind = OutfallKind::Weir { axis, toward, headroom: Link::headroom_of(opening) };
        bodies[body as usize].add_outfall(column, kind, opening);
    }
    for (pipe, ends) in pipes.into_iter().zip(ends) {
        bodies[homes[ends[0]][0] as usize].add_pipe(network, pipe, &homes, &graph.open_sides, &inflow);
    }
    bodies
}

impl Graph {
    fn of<const N: usize>(network: &mut Network<N>) -> Self {
        let mut sheets: Vec<_> = (0..network.opened.len() as u32).collect();
        sheets.retain(|&sheet| network.opened[sheet as usize].marks.iter().any(|mark| mark.is_stirred));
        sheets.sort_by_key(|&sheet| network.order(SpanId { sheet, span: 0 }));
        let mut graph = Self::default();
        for &sheet in &sheets {
            for (span, mark) in (0..).zip(&mut network.opened[sheet as usize].marks).filter(|(_, it)| it.is_stirred) {
                mark.column = graph.spans.len() as u32;
                graph.spans.push(SpanId { sheet, span });
            }
        }
        graph.open_sides = vec![0; graph.spans.len()];
        for links in &mut graph.links[..N - 1] {
            links.reserve(graph.spans.len());
        }
        for sheet in sheets {
            let opened = &network.opened[sheet as usize];
            for edge in &opened.sheet.edges {
                let [a, b] = [edge.a, edge.b].map(|it| (&opened.sheet.spans[it as usize], &opened.marks[it as usize]));
                if !graph.add_link(a, b, edge.axis.into()) {
                    graph.add_weir(a, b, edge.axis.into(), 1);
                    graph.add_weir(b, a, edge.axis.into(), -1);
                }
            }
            for crossing in network.crossings(sheet, |_, mark| mark.is_stirred) {
                let [from, to] = [crossing.from, crossing.to].map(|id| (network.span(id), network.mark(id)));
                if crossing.toward < 0 || !graph.add_link(from, to, crossing.axis) {
                    graph.add_weir(from, to, crossing.axis, crossing.toward);
                }
            }
        }
        graph
    }

    /// Links a span to the next along an axis if liquid can run between them, and says whether it did.
    #[inline(always)]
    fn add_link(&mut self, (a, a_mark): (&Span, &Mark), (b, b_mark): (&Span, &Mark), axis: usize) -> bool {
        if !(a_mark.is_stirred && b_mark.is_stirred) || a.is_far_below(b.bed) || b.is_far_below(a.bed) {
            return false;
        }
        let opening = a.opening(b);
        let headroom = Link::headroom_of(opening.end - opening.start);
        self.links[axis].push(Link { a: a_mark.column, b: b_mark.column, headroom });
        // A step that is higher than the liquid is a wall to it.
        self.open_sides[a_mark.column as usize] |= u8::from(b.bed <= a.top + 1) << (2 * axis + 1);
        self.open_sides[b_mark.column as usize] |= u8::from(a.bed <= b.top + 1) << (2 * axis);
        true
    }

    fn add_weir(&mut self, (high, mark): (&Span, &Mark), (low, low_mark): (&Span, &Mark), axis: usize, toward: i32) {
        if mark.is_stirred && low.is_far_below(high.bed) && low_mark.is_free(low) {
            let face = Face { column: mark.column, axis, toward: toward as f32 };
            self.weirs.push((face, high.opening(low).len() as i32));
            self.open_sides[mark.column as usize] |= 1 << (2 * axis + usize::from(toward > 0));
        }
    }
}

impl Body {
    #[inline]
    fn add_span<const N: usize>(&mut self, network: &mut Network<N>, id: SpanId, open_sides: u8) {
        let (span, mark) = (network.span(id), network.mark(id));
        let column = self.spans.len() as u32;
        let depth = most(span.depth() as f32 + mark.surplus, 0.0);
        let floor = (span.bed - self.datum) as f32 + span.load;
        self.spans.push(id);
        self.calm_ticks = self.calm_ticks.min(if span.is_wet() { mark.calm_ticks } else { u16::MAX });
        self.is_layered |= span.cover > 0 || span.lies_on_liquid;
        self.waves.columns.push(Column { floor, depth, momentum: mark.velocity.map(|part| part * depth) });
        for (side, (axis, toward)) in column_sides::<N>().enumerate() {
            if open_sides >> side & 1 == 0 {
                self.waves.walls.push(Face { column, axis, toward: toward as f32 });
            }
        }
        if span.hangs {
            self.add_outfall(column, OutfallKind::Drain { load: span.load }, 0);
        }
        self.waves.tides.extend(tides::tide(network, id, column));
    }

    fn add_outfall(&mut self, column: u32, kind: OutfallKind, opening: i32) {
        self.waves.outfalls.push(Outfall { column, kind, out: Outflow::default() });
        self.openings.push(opening);
    }

    fn add_pipe<const N: usize>(
        &mut self,
        network: &mut Network<N>,
        pipe: Pipe,
        homes: &[[u32; 2]],
        open_sides: &[u8],
        inflow: impl Fn(&Network<N>, &pipes::Mouth) -> f32,
    ) {
        let middle = pipe.heads().map_or(0.0, |[lowest, highest]| (lowest + highest) / 2.0);
        let mut mouths = Vec::with_capacity(pipe.mouths.len());
        for mouth in &pipe.mouths {
            let face = mouth.outside.zip(mouth.side).map(|(id, (axis, toward))| Face {
                column: homes[network.mark(id).column as usize][1],
                axis,
                toward: -toward as f32,
            });
            let load = mouth.outside.map_or(0.0, |id| network.span(id).load);
            let runs_dry_at = mouth.is_submerged.then(|| (mouth.heights.end - 1 - self.datum) as f32 + load);
            mouths.push(MouthFlow {
                face,
                is_in_a_wall: mouth.outside.zip(mouth.side).is_some_and(|(id, (axis, toward))| {
                    open_sides[network.mark(id).column as usize] >> (2 * axis + usize::from(toward < 0)) & 1 == 0
                }),
                area: pipes::shaft_area(network, mouth).unwrap_or(mouth.area() as f32),
                least_head: runs_dry_at.unwrap_or((mouth.head - f64::from(self.datum)) as f32),
                runs_dry_at,
                is_past_throat: mouth.head <= middle,
                speed: inflow(network, mouth),
                limits: [0.0; 2],
                out: Outflow::default(),
            });
        }
        let volume: f32 = pipe.spans.iter().map(|&id| network.span(id).depth() as f32).sum();
        let length = (1.0 + volume / mouths.iter().map(|mouth| mouth.area).sum::<f32>()).min(LONGEST_PIPE);
        self.waves.pipes.push(PipeFlow { mouths, length, throat: pipe.throat(network, middle), fall: 0.0 });
        self.pipes.push(pipe);
    }
}
