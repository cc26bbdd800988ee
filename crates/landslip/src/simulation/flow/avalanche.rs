//! Steep slopes of powder slump to their angle of rest.
//!
//! Sliding takes a grain one cell in a step, which is right for a trickle, but a tower of sand would stand for seconds.
//! Where many grains are on ledges, whole columns pass cells to the next, several times in a step.

use rustc_hash::FxHashMap;

use super::brink::{self, Brink};
use super::columns::GRAINS;
use super::columns::cache::SheetCache;
use super::columns::cells::Reader;
use super::columns::network::{Network, SpanId};
use super::columns::pouring::Pouring;
use super::columns::sheet::{Span, way};
use super::dice::Roll;
use super::legend::{AIR, Legend};
use super::tiles::{Tile, Tiles};
use super::words::{self, Words};
use crate::base::union_find::UnionFind;
use crate::base::vector::{IVector, horizontal_axes};
use crate::data::grid::{ChunkPos, Layout, kernels};
use crate::simulation::dust::ParticleState;
use crate::simulation::momentum::{Hindrance, Momentum};

/// A chunk slumps if it has this many grains on ledges, for each dimension past the first.
const LEDGES: u32 = 5;
/// The rounds along all axes in a step, and the most that a column's top drops in it, over the square root of gravity.
const ROUNDS: f64 = 24.0;
const SINKING: f64 = 9.0;
/// Two columns of slow grains with air under them are one surface, as in a funnel, up to this difference in height.
const HIGHEST_STEP_IN_AIR: u32 = 16;

/// The chunks that have enough grains on ledges. Under a downpour none counts, as it is about to be buried.
pub(super) fn steep_chunks<const N: usize, const W: usize>(
    tiles: &Tiles<N, W>,
    momentum: &Momentum<N>,
) -> Vec<ChunkPos<N>> {
    let is_steep = |tile: &&Tile<N, W>| {
        // Cells that wait for a chunk sleep, so they must not start anything.
        let waits = || momentum.fallers(tile.position).iter().any(|it| it.hindrance == Hindrance::Waiting);
        let has_ledges = |falling| count_ledges(tile, falling, &tiles.legend) >= LEDGES.pow(N as u32 - 1);
        tile.has_resting_grains && has_ledges(tile.falling()) && (!waits() || has_ledges(&[0; W]))
    };
    tiles.all.iter().filter(is_steep).map(|tile| tile.position).collect()
}

/// The grains beside a drop, which may have some of the `falling` cells in it.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn count_ledges<const N: usize, const W: usize>(tile: &Tile<N, W>, falling: &Words<W>, legend: &Legend) -> u32 {
    let layer = Layout::<N>::LAYER_WORDS;
    let (air, powder) = (&tile.planes[AIR], tile.plane(legend.powder));
    if tile.curtain.is_some_and(|curtain| kernels::count(curtain) > kernels::count(air)) {
        return 0;
    }
    let mut drops = [0; W];
    for at in layer..W {
        drops[at] = (air[at] | falling[at]) & (air[at - layer] | falling[at - layer]);
    }
    let mut ledges = [0; W];
    for (axis, toward) in horizontal_axes::<N>().flat_map(|axis| [(axis, -1), (axis, 1)]) {
        let beside = words::beside::<N, W>(&drops, &[0; W], axis, toward);
        words::add(&mut ledges, |at| beside[at] & powder[at] & !tile.falling()[at]);
    }
    kernels::count(&ledges)
}

/// A column of grains while it slumps, or what goes over a brink.
struct Heap {
    id: Option<SpanId>,
    top: i32,
    /// Its top stays within these in this step.
    lowest: i32,
    highest: i32,
}

/// Two heaps, and the height of the sill between them.
struct Slope {
    ends: [u32; 2],
    sill: i32,
}

/// What powder does in a step.
pub(super) struct Avalanche<const N: usize> {
    pub pouring: Pouring<N>,
    pub thrown: Vec<ParticleState<N>>,
    /// The cells that come to lie on grains which are going down. They have to keep up, or would leave a crack.
    pub rolling: Vec<IVector<N>>,
}

/// Works out what the powder in some chunks does in this step.
#[inline(never)]
pub(super) fn plan<const N: usize>(
    reader: Reader<N>,
    cache: &mut SheetCache<N>,
    chunks: &[ChunkPos<N>],
) -> Avalanche<N> {
    let step = reader.step;
    cache.read_ahead(&reader, GRAINS, chunks.iter().copied());
    let mut network = Network::new(reader, GRAINS, cache);
    for &chunk in chunks {
        network.open(chunk);
    }
    let pace = step.flight.gravity.sqrt();
    let Slopes { mut heaps, classes: mut slopes, brinks } =
        Slopes::find(&mut network, (SINKING * pace).min(1e3) as i32 + 1);
    // Neither direction may come first every time.
    let turn = step.dice.stream(Roll::Slumping).next();
    slopes.rotate_left(turn as usize % 2 * 2);
    let mut steep = vec![0; slopes.iter().map(Vec::len).max().unwrap_or(0)];
    // Unless all grains are alike, those of one slide must not come out of another. Nor may what they push aside
    // get into a piece.
    let plain = network.opened.iter().find_map(|opened| opened.sheet.plain);
    let are_alike = plain.is_some()
        && network.opened.iter().all(|it| it.sheet.plain == plain || !it.sheet.spans.iter().any(Span::is_wet));
    let mut slides = (!are_alike || reader.grid.has_imprint()).then(|| UnionFind::new(heaps.len()));
    for _ in 0..(ROUNDS * pace).min(ROUNDS) as usize / (N - 1) + 1 {
        let mut has_moved = false;
        for class in 0..slopes.len() {
            has_moved |= slump(&slopes[class ^ (turn >> 1 & 1) as usize], &mut heaps, &mut steep, slides.as_mut());
        }
        if !has_moved {
            break;
        }
    }

    let mut avalanche = Avalanche { pouring: Pouring::new(GRAINS), thrown: Vec::new(), rolling: Vec::new() };
    let Some(mut slides) = slides else {
        avalanche.pour(&network, heaps.iter(), brinks.iter().map(|(brink, heap)| (brink, &heaps[*heap as usize])));
        return avalanche;
    };
    let changed = (0..heaps.len())
        .filter(|&it| heaps[it].top != heaps[it].id.map_or(heaps[it].lowest, |id| network.span(id).top));
    let mut changed: Vec<_> = changed.map(|heap| (slides.root(heap), heap)).collect();
    changed.sort_unstable();
    for slide in changed.chunk_by(|a, b| a.0 == b.0) {
        let brink_of =
            |heap: usize| brinks.binary_search_by_key(&heap, |it| it.1 as usize).ok().map(|at| &brinks[at].0);
        let own_brinks = slide.iter().filter_map(|&(_, heap)| Some((brink_of(heap)?, &heaps[heap])));
        avalanche.pour(&network, slide.iter().map(|&(_, heap)| &heaps[heap]), own_brinks);
    }
    avalanche
}

impl<const N: usize> Avalanche<N> {
    /// Passes grains from those of some heaps that have sunk to those that have risen, and over their brinks.
    #[inline]
    fn pour<'h>(
        &mut self,
        network: &Network<N>,
        heaps: impl Iterator<Item = &'h Heap> + Clone,
        brinks: impl Iterator<Item = (&'h Brink<N>, &'h Heap)>,
    ) {
        let changes = heaps.filter_map(|heap| Some((heap.id?, network.span(heap.id?).top, heap.top)));
        for (id, old, new) in changes.clone().filter(|(_, old, new)| new < old) {
            self.pouring.take(network, id, old - new);
        }
        for (id, old, new) in changes.filter(|(_, old, new)| new > old) {
            self.pouring.give(network, id, old..new);
            if network.span(id).hangs {
                self.rolling.extend((old..new).map(|y| network.cell(id, y)));
            }
        }
        for (brink, &Heap { top, lowest, .. }) in brinks {
            brink.throw((lowest..top).map(|_| self.pouring.draw()), network.reader.step, &mut self.thrown);
        }
    }
}

/// Lets the steep ones of some slopes slump, and says whether any did. `steep` is room for their numbers, and
/// `slides` joins the heaps that have passed grains.
///
/// On rough ground no branch could be foreseen, so those are picked out first, without one.
#[inline(never)]
fn slump(slopes: &[Slope], heaps: &mut [Heap], steep: &mut [u32], slides: Option<&mut UnionFind>) -> bool {
    let mut count = 0;
    for (number, Slope { ends: [a, b], .. }) in (0..).zip(slopes) {
        steep[count] = number;
        count += usize::from(heaps[*a as usize].top.abs_diff(heaps[*b as usize].top) > 1);
    }
    let steep = steep[..count].iter().map(|&number| &slopes[number as usize]);
    let Some(slides) = slides else { return steep.fold(false, |has_moved, slope| slope.slump(heaps) | has_moved) };
    let mut has_moved = false;
    for Slope { ends: [a, b], .. } in steep.filter(|slope| slope.slump(heaps)) {
        slides.join(*a as usize, *b as usize);
        has_moved = true;
    }
    has_moved
}

/// The heaps of the open sheets and of the columns around them, and the slopes between those.
struct Slopes<const N: usize> {
    heaps: Vec<Heap>,
    /// By their axis and then even or odd, so that a grain goes no more than a column in each class.
    classes: [Vec<Slope>; 4],
    /// Each with the heap that takes what goes over it.
    brinks: Vec<(Brink<N>, u32)>,
}

impl<const N: usize> Slopes<N> {
    fn find(network: &mut Network<N>, sinking: i32) -> Self {
        let steep = network.opened.len() as u32;
        let spans: usize = network.opened.iter().map(|opened| opened.sheet.spans.len()).sum();
        let classes =
            std::array::from_fn(|class| Vec::with_capacity(if class < 2 * (N - 1) { spans * 3 / 4 } else { 0 }));
        let mut all = Self { heaps: Vec::with_capacity(spans + spans / 4), classes, brinks: Vec::new() };
        let mut firsts = Vec::new();
        for sheet in 0..steep {
            firsts.push(all.heaps.len() as u32);
            let spans = 0..network.sheet(sheet).spans.len() as u32;
            all.heaps.extend(spans.map(|span| Heap::of(network, SpanId { sheet, span }, sinking)));
        }
        let mut outside = FxHashMap::default();
        for sheet in 0..steep {
            let (own, first) = (network.sheet(sheet), firsts[sheet as usize]);
            for edge in &own.edges {
                let spans = [&own.spans[edge.a as usize], &own.spans[edge.b as usize]];
                all.add(network, [first + edge.a, first + edge.b], spans, edge.axis.into(), edge.passage.is_level);
            }
            for crossing in network.crossings(sheet).iter().filter(|it| it.toward > 0 || it.to.sheet >= steep) {
                let ids = if crossing.toward > 0 { [crossing.from, crossing.to] } else { [crossing.to, crossing.from] };
                let ends = ids.map(|id| match firsts.get(id.sheet as usize) {
                    Some(first) => first + id.span,
                    None => *outside.entry(id).or_insert_with(|| {
                        all.heaps.push(Heap::of(network, id, sinking));
                        all.heaps.len() as u32 - 1
                    }),
                });
                let spans @ [a, b] = ids.map(|id| network.span(id));
                all.add(network, ends, spans, crossing.axis, a.passage(b).is_level);
            }
        }
        all
    }

    /// Joins two heaps. The second is the next along a horizontal axis.
    #[inline(always)]
    fn add(&mut self, network: &Network<N>, ends: [u32; 2], [a, b]: [&Span; 2], axis: usize, is_level: bool) {
        let class = 2 * axis + usize::from(a.column >> (Layout::<N>::SHIFT * axis as u32) & 1);
        if is_level {
            // A stream that is in the air does not spread under its own weight.
            if !(a.hangs && b.hangs && a.top.abs_diff(b.top) > HIGHEST_STEP_IN_AIR) {
                self.classes[class].push(Slope { ends, sill: a.bed.max(b.bed) });
            }
        } else if brink::pours(a, b) {
            self.add_brink(network, ends, class, way(axis, 1));
        } else if brink::pours(b, a) {
            self.add_brink(network, [ends[1], ends[0]], class, way(axis, -1));
        }
    }

    #[cold]
    fn add_brink(&mut self, network: &Network<N>, ends @ [bank, _]: [u32; 2], class: usize, way: IVector<N>) {
        let [Some(id), Some(beside)] = ends.map(|end| self.heaps[end as usize].id) else { return };
        let Some(brink) = Brink::between(network, id, beside, way) else { return };
        let (sill, beyond) = (network.span(id).bed, self.heaps.len() as u32);
        let lowest = sill - brink.capacity(network.reader.step);
        self.heaps.push(Heap { id: None, top: lowest, lowest, highest: sill });
        self.classes[class].push(Slope { ends: [bank, beyond], sill });
        self.brinks.push((brink, beyond));
    }
}

impl Heap {
    /// Under a liquid, a heap does not change.
    fn of<const N: usize>(network: &Network<N>, id: SpanId, sinking: i32) -> Self {
        let span = network.span(id);
        let (lowest, highest) = (span.bed.max(span.top - sinking), network.sheet(id.sheet).highest_top(span));
        let [lowest, highest] = if span.cover == 0 { [lowest, highest] } else { [span.top; 2] };
        Self { id: Some(id), top: span.top, lowest, highest }
    }
}

impl Slope {
    /// Moves half of the difference to the lower heap, and says whether there was any to move.
    #[inline]
    fn slump(&self, heaps: &mut [Heap]) -> bool {
        let (a, b) = (self.ends[0] as usize, self.ends[1] as usize);
        let most = |from: &Heap, to: &Heap| (from.top - from.lowest.max(self.sill)).min(to.highest - to.top).max(0);
        let (first, second) = (&heaps[a], &heaps[b]);
        let count = ((first.top - second.top) / 2).min(most(first, second)).max(-most(second, first));
        heaps[a].top -= count;
        heaps[b].top += count;
        count != 0
    }
}
