//! The ways by which liquid can pass between the stirred spans, and leave them.

use super::flux::{self, LANES, Links, Run};
use super::physics::Face;
use super::pipes::{self, Pipe};
use super::shafts::{Gate, Shafts};
use crate::base::math;
use crate::base::union_find::UnionFind;
use crate::simulation::flow::columns::network::{Crossing, Mark, Network, SpanId, SpanNumbers};
use crate::simulation::flow::columns::sheet::{Edge, NONE, Passage, side_of};

/// What joins the stirred spans, which are numbered in order.
#[derive(Default)]
pub(super) struct Graph {
    /// The sheets that have any, in order.
    pub sheets: Vec<u32>,
    pub numbers: SpanNumbers,
    pub links: [Links; 2],
    /// Each with the height of its opening, and its gate if it is one.
    pub weirs: Vec<(Face, i32, Option<Gate>)>,
    /// The links that are gates, each with its axis, until the shafts are known.
    gates: Vec<([u32; 2], usize, Gate)>,
    pub shafts: Shafts,
    /// For each span, a bit for each side that is no wall.
    pub open_sides: Vec<u8>,
}

impl Graph {
    pub fn of<const N: usize>(network: &mut Network<N>, pipes: &[Pipe]) -> Self {
        let mut graph = Self { numbers: SpanNumbers(vec![Vec::new(); network.opened.len()]), ..Self::default() };
        graph.sheets.extend(0..network.opened.len() as u32);
        graph.sheets.retain(|&sheet| network.opened[sheet as usize].marks.iter().any(|mark| mark.is_stirred));
        graph.sheets.sort_by_key(|&sheet| network.order(SpanId { sheet, span: 0 }));
        let mut count = 0;
        for &sheet in &graph.sheets {
            let number = |mark: &Mark| {
                count += u32::from(mark.is_stirred);
                if mark.is_stirred { count - 1 } else { NONE }
            };
            graph.numbers.0[sheet as usize] = network.opened[sheet as usize].marks.iter().map(number).collect();
        }
        graph.open_sides = vec![0; count as usize];
        for links in &mut graph.links[..N - 1] {
            links.0.reserve(count as usize / 6);
        }
        for sheet in graph.sheets.clone() {
            let numbers = std::mem::take(&mut graph.numbers.0[sheet as usize]);
            let mut drops = Vec::new();
            let mut edges = &network.sheet(sheet).edges[..];
            while let [Edge { a, b, axis, passage }, rest @ ..] = edges {
                let (a, b, axis, passage) = (*a, *b, *axis, *passage);
                if let Some((row, rest)) = edges.split_first_chunk()
                    && graph.add_row(row, &numbers)
                {
                    edges = rest;
                    continue;
                }
                edges = rest;
                let ends = [numbers[a as usize], numbers[b as usize]];
                let [a, b] = [a, b].map(|span| SpanId { sheet, span });
                if passage.is_level {
                    graph.add_link(network, [a, b], ends, passage, axis.into());
                } else if ends != [NONE; 2] {
                    drops.extend([(a, b, 1), (b, a, -1)].map(|(from, to, toward)| Crossing {
                        from,
                        to,
                        axis: axis.into(),
                        toward,
                    }));
                }
            }
            graph.numbers.0[sheet as usize] = numbers;
            for &crossing @ Crossing { from, to, axis, toward } in &*network.crossings(sheet) {
                let passage = network.span(from).passage(network.span(to));
                if !passage.is_level {
                    drops.push(crossing);
                } else if toward > 0 {
                    graph.add_link(network, [from, to], [graph.number(from), graph.number(to)], passage, axis);
                }
            }
            for crossing in drops {
                graph.add_weir(network, crossing);
            }
        }
        let of_pipes = pipes.iter().flat_map(|pipe| &pipe.mouths).filter_map(pipes::Mouth::as_gate);
        let gates = graph.gates.iter().map(|it| it.2).chain(graph.weirs.iter().filter_map(|it| it.2)).chain(of_pipes);
        graph.shafts = Shafts::find(network, gates.collect());
        for &([a, b], axis, gate) in &graph.gates {
            graph.links[axis].push(a, b, flux::headroom(graph.shafts.area_of(gate)));
        }
        graph
    }

    #[inline]
    pub fn number(&self, id: SpanId) -> u32 {
        self.numbers.get(id)
    }

    /// Adds some edges as a whole run, and says so, if they are level and side by side, as in open water.
    #[inline(always)]
    fn add_row(&mut self, row: &[Edge; LANES], numbers: &[u32]) -> bool {
        let (first, last) = (&row[0], LANES as u32 - 1);
        let [a, b] = [first.a, first.b].map(|span| numbers[span as usize]);
        let follows = |(lane, edge): (u32, &Edge)| {
            (edge.a, edge.b, edge.axis) == (first.a + lane, first.b + lane, first.axis)
                && edge.passage.is_level
                && !edge.passage.is_drowned
        };
        let is_stirred = |span: u32, number| number != NONE && numbers[(span + last) as usize] == number + last;
        if !((0..LANES as u32).zip(row).rev().all(follows) && is_stirred(first.a, a) && is_stirred(first.b, b)) {
            return false;
        }
        let (axis, headrooms) =
            (usize::from(first.axis), math::each(|lane| flux::headroom(row[lane].passage.height as f32)));
        self.links[axis].0.push(Run { a, b, len: LANES as u32, headrooms });
        for (end, (number, toward)) in [(a, 1), (b, -1)].into_iter().enumerate() {
            // As one word, since eight stores of a byte would each wait for the last row's.
            let open = u64::from_le_bytes(math::each(|lane| row[lane].passage.is_in_reach[end].into()));
            let sides = self.open_sides[number as usize..].first_chunk_mut().expect("a row's spans are stirred");
            *sides = (u64::from_le_bytes(*sides) | open << side_of(axis, toward)).to_le_bytes();
        }
        true
    }

    /// Links a span to the next along an axis, if both are stirred.
    #[inline(always)]
    fn add_link<const N: usize>(
        &mut self,
        network: &Network<N>,
        [first, second]: [SpanId; 2],
        [a, b]: [u32; 2],
        passage: Passage,
        axis: usize,
    ) {
        if a != NONE && b != NONE {
            let gate = || Gate::between(network, first, second).or_else(|| Gate::between(network, second, first));
            match passage.is_drowned.then(gate).flatten() {
                Some(gate) => self.gates.push(([a, b], axis, gate)),
                None => self.links[axis].push(a, b, flux::headroom(passage.height as f32)),
            }
            self.open_sides[a as usize] |= u8::from(passage.is_in_reach[0]) << side_of(axis, 1);
            self.open_sides[b as usize] |= u8::from(passage.is_in_reach[1]) << side_of(axis, -1);
        }
    }

    fn add_weir<const N: usize>(&mut self, network: &Network<N>, Crossing { from, to, axis, toward }: Crossing) {
        let (column, high, low) = (self.number(from), network.span(from), network.span(to));
        if column != NONE && low.is_far_below(high.bed) && network.is_free(to) {
            self.weirs.push((
                Face { column, axis, toward: toward as f32 },
                high.passage(low).height,
                Gate::between(network, from, to),
            ));
            self.open_sides[column as usize] |= 1 << side_of(axis, toward);
        }
    }

    /// For each span, its body and its number within that; and the size of each body. `pipes` has the ends of each pipe.
    pub fn homes(&self, pipes: &[Vec<usize>]) -> (Vec<[u32; 2]>, Vec<usize>) {
        let (rows, count) = self.rows();
        let mut joined = UnionFind::new(count);
        for &Run { a, b, len, .. } in self.links.iter().flat_map(|links| &links.0) {
            let ends = |lane: u32| [rows[(a + lane) as usize], rows[(b + lane) as usize]];
            let lanes = if ends(0) == ends(len - 1) { 1 } else { len };
            joined.join_all((0..lanes).map(ends).filter(|[a, b]| a != b));
        }
        for pair in pipes.iter().flat_map(|ends| ends.windows(2)) {
            joined.join(rows[pair[0]] as usize, rows[pair[1]] as usize);
        }
        let (mut homes, mut sizes) = (Vec::with_capacity(rows.len()), Vec::new());
        let mut bodies = Vec::with_capacity(count);
        for (row, &root) in rows.chunk_by(u32::eq).zip(joined.roots()) {
            let body = bodies.get(root as usize).copied().unwrap_or(sizes.len());
            if body == sizes.len() {
                sizes.push(0);
            }
            bodies.push(body);
            homes.extend((sizes[body]..sizes[body] + row.len()).map(|number| [body as u32, number as u32]));
            sizes[body] += row.len();
        }
        (homes, sizes)
    }

    /// The row of each span, and how many rows there are. A row is spans that are each linked to the next in order.
    fn rows(&self) -> (Vec<u32>, usize) {
        let mut rows = vec![1; self.open_sides.len()];
        for run in self.links[0].0.iter().filter(|run| run.b == run.a + 1) {
            rows[run.b as usize..][..run.len as usize].fill(0);
        }
        let mut count = 0;
        for row in &mut rows {
            count += *row;
            *row = count - 1;
        }
        (rows, count as usize)
    }
}
