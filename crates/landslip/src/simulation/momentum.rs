//! How fast the cells that flow are going. Only a chunk in which something moves has any of this.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::error::{self, BadState};
use crate::base::hash::Hasher;
use crate::base::limits;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Bits, Chunk, ChunkPos, Grid, Layout, Region, sorted_keys};
use crate::data::material::{MaterialId, Phase, Renumbering};

/// A horizontal velocity in cells a tick, along x and z.
pub(crate) type Flat = [f32; 2];

/// Some cells of one word that have been falling for equally long.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fallers {
    pub word: u16,
    /// In ticks. Their speed is gravity times this.
    pub age: u16,
    pub hindrance: Hindrance,
    pub cells: u64,
}

/// What keeps falling cells from speeding up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Hindrance {
    None,
    /// Grains at rest beside them.
    Braked,
    /// A chunk that is not loaded under them.
    Waiting,
}

impl Fallers {
    pub fn new(word: usize, age: u16, cells: u64) -> Self {
        Self { word: word as u16, age, hindrance: Hindrance::None, cells }
    }
}

/// The motion of a column of liquid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Current {
    /// The column's top cell, or the cell on its bed if it has less than a cell.
    pub place: Place,
    pub liquid: MaterialId,
    /// How many cells it has.
    pub depth: u32,
    /// How much more than those the waves have brought it. It may be negative.
    pub surplus: f32,
    pub velocity: Flat,
    pub spell: Spell,
}

/// How a body of liquid has fared since it was stirred. Each of its columns has a copy, as bodies part and join.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spell {
    /// The column's share of what the body may still lift, in cells by a cell.
    pub energy: f32,
    /// For how many ticks its waves have been too low to see.
    pub calm_ticks: u16,
    /// For how many ticks its cells have got nowhere.
    pub idle_ticks: u16,
    /// Whether they have gone down lately.
    pub has_fallen: bool,
}

/// The speed of a liquid through one face at the end of a full pipe, inward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inflow {
    /// The lowest cell of the face, within the pipe.
    pub place: Place,
    pub side: u8,
    pub speed: f32,
}

/// A drop that has landed since the last step, and the velocity that it brought.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Landed {
    pub place: Place,
    pub velocity: Flat,
}

/// A cell of a chunk, in an order that keeps each column together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place(u16);

impl Place {
    /// `column` is the index of the column's cell in a layer, and `y` may be the terrain's.
    #[inline]
    pub fn new<const N: usize>(column: usize, y: i32) -> Self {
        Self((column << Layout::<N>::SHIFT) as u16 | (y & (Layout::<N>::EDGE - 1)) as u16)
    }

    #[inline]
    pub fn of<const N: usize>(cell: IVector<N>) -> Self {
        Self::new::<N>(Layout::index(cell.with(Y, 0)), cell[Y])
    }

    #[inline]
    pub fn column<const N: usize>(self) -> usize {
        usize::from(self.0 >> Layout::<N>::SHIFT)
    }

    #[inline]
    pub fn y<const N: usize>(self, chunk: ChunkPos<N>) -> i32 {
        chunk.origin()[Y] + (i32::from(self.0) & (Layout::<N>::EDGE - 1))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChunkMomentum {
    /// From the lowest word.
    pub fallers: Vec<Fallers>,
    /// By place.
    pub currents: Vec<Current>,
    /// By place and side.
    pub inflows: Vec<Inflow>,
    pub landed: Vec<Landed>,
    /// The digest that the chunk's cells and imprint had when waves last found that they could move nothing in it.
    pub stuck_at: Option<u64>,
}

impl ChunkMomentum {
    pub fn is_empty(&self) -> bool {
        self.fallers.is_empty() && !self.is_stirred() && self.stuck_at.is_none()
    }

    /// Whether it has liquid that the next step has to move.
    pub fn is_stirred(&self) -> bool {
        !(self.currents.is_empty() && self.inflows.is_empty() && self.landed.is_empty())
    }

    /// Adds the currents and inflows of another liquid.
    pub fn merge_stirred(&mut self, mut other: Self) {
        other.currents.append(&mut self.currents);
        self.currents = other.currents;
        if !self.currents.is_sorted_by_key(|current| current.place) {
            // A current is large, so bare numbers are sorted, and each current is moved once.
            let key = |(number, current): (u64, &Current)| u64::from(current.place.0) << 32 | number;
            let mut keys: Vec<_> = (0..).zip(&self.currents).map(key).collect();
            keys.sort_unstable();
            self.currents = keys.into_iter().map(|key| self.currents[key as u32 as usize]).collect();
        }
        self.inflows.append(&mut other.inflows);
        self.inflows.sort_by_key(|inflow| (inflow.place, inflow.side));
    }

    /// Whether what was read is what a step could have left in this chunk.
    pub fn is_possible<const N: usize>(&self, chunk: ChunkPos<N>) -> bool {
        let Self { fallers, currents, inflows, landed, stuck_at: _ } = self;
        let is_sound = |place: Place, numbers: &[f32]| {
            usize::from(place.0) < Layout::<N>::CELLS
                && numbers.iter().all(|number| f64::from(number.abs()) <= limits::CELLS_PER_TICK)
        };
        Region::<N>::ALL.in_chunks().grown(1).contains(chunk.0)
            && fallers.is_sorted_by_key(|fallers| fallers.word)
            && fallers.iter().all(|fallers| usize::from(fallers.word) < Layout::<N>::WORDS)
            && currents.is_sorted_by_key(|current| current.place)
            && currents.iter().all(|it| is_sound(it.place, &[it.surplus, it.velocity[0], it.velocity[1]]))
            && currents.iter().all(|current| current.depth < u32::MAX && (0.0..=1e30).contains(&current.spell.energy))
            && inflows.iter().all(|inflow| is_sound(inflow.place, &[inflow.speed]))
            && landed.iter().all(|drop| is_sound(drop.place, &drop.velocity))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Momentum<const N: usize> {
    /// None is empty.
    chunks: FxHashMap<ChunkPos<N>, ChunkMomentum>,
}

pub(crate) type SavedMomentum<const N: usize> = Vec<(ChunkPos<N>, ChunkMomentum)>;

impl<const N: usize> Momentum<N> {
    pub fn hash(&self, hasher: &mut Hasher) {
        let all: Vec<_> = self.positions().into_iter().map(|chunk| (chunk, &self.chunks[&chunk])).collect();
        hasher.add(&all);
    }

    pub fn save(&self) -> SavedMomentum<N> {
        self.positions().into_iter().map(|chunk| (chunk, self.chunks[&chunk].clone())).collect()
    }

    /// Checks what was read against the grid, and gives its liquids their ids.
    pub fn restore(mut saved: SavedMomentum<N>, grid: &Grid<N>, ids: &Renumbering) -> Result<Self, BadState> {
        for (chunk, momentum) in &mut saved {
            error::possible(
                !momentum.is_empty() && momentum.is_possible(*chunk) && grid.is_loaded(*chunk),
                "momentum",
            )?;
            for current in &mut momentum.currents {
                current.liquid = ids.of(current.liquid);
            }
        }
        Ok(Self { chunks: saved.into_iter().collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// The chunks that have any, in order.
    pub fn positions(&self) -> Vec<ChunkPos<N>> {
        sorted_keys(&self.chunks)
    }

    /// The same, in an order that nothing may depend on.
    pub fn unordered_chunks(&self) -> impl Iterator<Item = ChunkPos<N>> {
        self.chunks.keys().copied()
    }

    #[inline]
    pub fn get(&self, chunk: ChunkPos<N>) -> Option<&ChunkMomentum> {
        self.chunks.get(&chunk)
    }

    #[inline]
    pub fn fallers(&self, chunk: ChunkPos<N>) -> &[Fallers] {
        self.get(chunk).map_or(&[], |momentum| &momentum.fallers)
    }

    /// The cells of a chunk that are falling.
    pub fn falling_cells(&self, chunk: ChunkPos<N>) -> Bits {
        let mut cells = Bits::default();
        for fallers in self.fallers(chunk) {
            cells.add_word(fallers.word.into(), fallers.cells);
        }
        cells
    }

    #[inline]
    pub fn change<R>(&mut self, chunk: ChunkPos<N>, change: impl FnOnce(&mut ChunkMomentum) -> R) -> R {
        let momentum = self.chunks.entry(chunk).or_default();
        let result = change(momentum);
        if momentum.is_empty() {
            self.chunks.remove(&chunk);
        }
        result
    }

    pub fn forget(&mut self, chunk: ChunkPos<N>) {
        self.chunks.remove(&chunk);
    }

    /// Whether waves have found that they can move nothing in a chunk as it is.
    pub fn is_stuck(&self, grid: &Grid<N>, chunk: ChunkPos<N>) -> bool {
        self.get(chunk).and_then(|momentum| momentum.stuck_at).is_some_and(|digest| digest == digest_of(grid, chunk))
    }

    pub fn mark_stuck(&mut self, grid: &Grid<N>, chunk: ChunkPos<N>) {
        self.change(chunk, |momentum| momentum.stuck_at = Some(digest_of(grid, chunk)));
    }

    /// Forgets that a chunk was stuck, if it has changed since.
    #[inline]
    pub fn review_stuck(&mut self, grid: &Grid<N>, chunk: ChunkPos<N>) {
        if self.get(chunk).is_some_and(|momentum| momentum.stuck_at.is_some()) && !self.is_stuck(grid, chunk) {
            self.change(chunk, |momentum| momentum.stuck_at = None);
        }
    }

    pub fn is_stirred(&self) -> bool {
        self.chunks.values().any(ChunkMomentum::is_stirred)
    }

    /// Takes out what makes chunks [stirred](ChunkMomentum::is_stirred), by chunk and in order.
    pub fn take_stirred(&mut self) -> Vec<(ChunkPos<N>, ChunkMomentum)> {
        let mut taken = Vec::new();
        for (&chunk, momentum) in self.chunks.iter_mut().filter(|(_, momentum)| momentum.is_stirred()) {
            let left = ChunkMomentum {
                fallers: std::mem::take(&mut momentum.fallers),
                stuck_at: momentum.stuck_at,
                ..Default::default()
            };
            taken.push((chunk, std::mem::replace(momentum, left)));
        }
        if !taken.is_empty() {
            self.chunks.retain(|_, momentum| !momentum.is_empty());
            taken.sort_unstable_by_key(|&(chunk, _)| chunk);
        }
        taken
    }

    /// Notes that a drop of liquid has come down in a cell.
    pub fn land(&mut self, cell: IVector<N>, velocity: Vector<N>) {
        let velocity = velocity.map(|part| part.clamp(-limits::CELLS_PER_TICK, limits::CELLS_PER_TICK));
        let landed = Landed { place: Place::of(cell), velocity: flat(velocity) };
        self.change(ChunkPos::of_cell(cell), |momentum| momentum.landed.push(landed));
    }

    /// For how many ticks a cell has been falling, if it is.
    pub fn age_of(&self, cell: IVector<N>) -> Option<u16> {
        let index = Layout::index(cell);
        let fallers = self.fallers(ChunkPos::of_cell(cell));
        let first = fallers.partition_point(|fallers| usize::from(fallers.word) < index / 64);
        let mut in_word = fallers[first..].iter().take_while(|fallers| usize::from(fallers.word) == index / 64);
        in_word
            .find(|fallers| fallers.hindrance != Hindrance::Waiting && fallers.cells >> (index % 64) & 1 == 1)
            .map(|fallers| fallers.age)
    }

    /// The velocity of the column of liquid that a cell is in, in cells a tick.
    pub fn current_at(&self, grid: &Grid<N>, cell: IVector<N>) -> Vector<N> {
        let column = Place::of(cell).column::<N>();
        let mut chunk = ChunkPos::of_cell(cell);
        // A current is kept at the surface, which may be some chunks up.
        while !self.is_empty() && grid.chunk(chunk).is_some_and(|chunk| chunk.plane(Phase::Liquid).is_some()) {
            let currents = self.get(chunk).map_or(&[][..], |momentum| &momentum.currents);
            let lowest = Place::new::<N>(column, cell[Y].max(chunk.origin()[Y]));
            let next = currents.get(currents.partition_point(|current| current.place < lowest));
            if let Some(current) = next.filter(|current| current.place.column::<N>() == column) {
                let is_within = current.place.y(chunk).abs_diff(cell[Y]) < current.depth;
                return if is_within { unflat(current.velocity) } else { Vector::ZERO };
            }
            chunk = chunk.step(Y, 1);
        }
        Vector::ZERO
    }
}

fn digest_of<const N: usize>(grid: &Grid<N>, chunk: ChunkPos<N>) -> u64 {
    let cells = grid.chunk(chunk).map_or(0, Chunk::digest);
    grid.imprint(chunk).nonzero().fold(cells, |digest, (at, word)| Random::new(digest ^ word).with(at as u64).next())
}

#[inline]
pub(crate) fn flat<const N: usize>(velocity: Vector<N>) -> Flat {
    [velocity[X] as f32, if N == 2 { 0.0 } else { velocity[N - 1] as f32 }]
}

#[inline]
pub(crate) fn unflat<const N: usize>([x, z]: Flat) -> Vector<N> {
    Vector::from_fn(|axis| f64::from([x, 0.0, z][axis]))
}
