//! Where every cell is, and where those that are gone went.

use serde::{Deserialize, Serialize};

use crate::base::vector::IVector;
use crate::data::grid::{Channel, Frame, Grid, Packed};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialId, Renumbering, Tally};
use crate::data::settings::Side;

/// Where a terrain's cells came from, and who owns them.
///
/// What came and went is counted as it happens and the last three from the cells themselves, so
/// [`is_balanced`](Self::is_balanced) is a real check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ledger {
    /// The cells that it was made with, or had at [`mark_start`](crate::Terrain::mark_start).
    pub start: Tally,
    /// The cells that have come into the world since.
    pub added: Tally,
    /// The cells that have left it.
    pub removed: Tally,
    /// The cells that have come with the chunks of an infinite world, each time that one did.
    pub loaded: Tally,
    /// The cells that have gone with them.
    pub unloaded: Tally,
    /// The cells in the terrain's grid.
    pub terrain: Tally,
    /// The cells in pieces of debris.
    pub debris: Tally,
    /// The cells flying as dust.
    pub particles: Tally,
}

/// One material's line of the [`Ledger`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is that of the ledger")]
pub struct Balance {
    pub start: u64,
    pub added: u64,
    pub removed: u64,
    pub loaded: u64,
    pub unloaded: u64,
    pub terrain: u64,
    pub debris: u64,
    pub particles: u64,
}

impl Balance {
    /// The cells in the terrain, in debris and in dust together.
    pub fn present(&self) -> u64 {
        self.terrain + self.debris + self.particles
    }
}

impl Ledger {
    /// The figures of one material.
    pub fn balance(&self, material: MaterialId) -> Balance {
        let [start, added, removed, loaded, unloaded, terrain, debris, particles] =
            self.columns().map(|tally| tally.count(material));
        Balance { start, added, removed, loaded, unloaded, terrain, debris, particles }
    }

    /// The figures of each material that has occurred, in the order of the ids.
    pub fn balances(&self) -> Vec<(MaterialId, Balance)> {
        sum(self.columns()).iter().map(|(material, _)| (material, self.balance(material))).collect()
    }

    /// Whether `start + added - removed + loaded - unloaded = terrain + debris + particles` for each
    /// material. It always is.
    pub fn is_balanced(&self) -> bool {
        sum([&self.start, &self.added, &self.loaded]) == sum([&self.removed, &self.unloaded, &self.present()])
    }

    fn present(&self) -> Tally {
        sum([&self.terrain, &self.debris, &self.particles])
    }

    fn columns(&self) -> [&Tally; 8] {
        [
            &self.start,
            &self.added,
            &self.removed,
            &self.loaded,
            &self.unloaded,
            &self.terrain,
            &self.debris,
            &self.particles,
        ]
    }
}

fn sum<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> Tally {
    let mut all = Tally::default();
    for tally in tallies {
        all += tally;
    }
    all
}

/// Why cells were [crushed](crate::TerrainEvent::Crushed).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Crush {
    /// They were powder, liquid or gas where something landed, in a full space that they could not seep out of.
    NoRoom,
    /// They were dust, with no free cell within 4,096 in any straight line.
    Buried,
    /// They were part of a piece that landed where there were solid cells already.
    BuiltOver,
    /// They were solid cells that are not [blockers](crate::Settings::debris_blockers), and a piece landed in them.
    UnderDebris,
    /// They kept settling in a crack that [load](crate::Settings::load) kept tearing open, and were ground to nothing.
    InCrack,
}

/// Every reason for which a cell may leave the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Removal {
    /// The game took it: by an edit, by removing its piece, or by having loose pieces vanish.
    Edit,
    /// It turned into another material or into air, by a reaction or by growth.
    Reaction,
    /// It was a particle, and its material comes to rest as another or as nothing.
    Rubble,
    /// The sea took it, to keep its level.
    Sea,
    /// It was lost, which the game has to be told by an event.
    Lost(Loss),
}

/// A removal that neither the game nor a material's rules asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loss {
    /// The cell went past an open side, perhaps as part of a piece.
    Left { side: Side, debris: Option<DebrisId> },
    /// The cell had nowhere to go.
    Crushed(Crush),
}

impl Removal {
    /// For a particle, or a cell that flows.
    pub fn left(side: Side) -> Self {
        Self::Lost(Loss::Left { side, debris: None })
    }

    pub fn crushed(reason: Crush) -> Self {
        Self::Lost(Loss::Crushed(reason))
    }
}

/// The half of the [`Ledger`] that is counted as it happens. It is saved, but affects nothing, and so is not hashed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Accounts {
    start: Tally,
    added: Tally,
    removed: Tally,
    loaded: Tally,
    unloaded: Tally,
    /// The losses that no event has told of yet, oldest first. Events are not saved.
    #[serde(skip)]
    unreported: Vec<(Loss, Tally)>,
    /// The same for the cells with tags that have been removed, each with where it was.
    #[serde(skip)]
    tagged: Vec<(IVector<3>, Packed)>,
}

/// The half of the [`Ledger`] that is counted from the cells themselves, by their owners.
pub(crate) struct Census {
    pub terrain: Tally,
    pub debris: Tally,
    pub particles: Tally,
}

impl Accounts {
    pub fn starting_with(start: Tally) -> Self {
        Self { start, ..Self::default() }
    }

    /// Counts on from the cells that there are.
    pub fn restart(&mut self, census: &Census) {
        let start = sum([&census.terrain, &census.debris, &census.particles]);
        let Self { unreported, tagged, .. } = std::mem::take(self);
        *self = Self { unreported, tagged, ..Self::starting_with(start) };
    }

    #[inline]
    pub fn add(&mut self, cells: &Tally) {
        self.added += cells;
    }

    /// Counts cells as gone from the world. This is the only way to, so no loss and no tag can go without its event.
    /// `tagged` has at least those of the cells that have tags, each with its place in the terrain.
    #[inline]
    pub fn remove<const N: usize>(&mut self, reason: Removal, cells: &Tally, tagged: &[(IVector<N>, Packed)]) {
        self.removed += cells;
        for &(cell, contents) in tagged {
            self.hand_back(cell, contents);
        }
        if let Removal::Lost(loss) = reason
            && !cells.is_empty()
        {
            match self.unreported.iter_mut().find(|(known, _)| *known == loss) {
                Some((_, tally)) => *tally += cells,
                None => self.unreported.push((loss, cells.clone())),
            }
        }
    }

    #[inline]
    pub fn remove_cell<const N: usize>(&mut self, reason: Removal, cell: IVector<N>, contents: Packed) {
        self.remove(reason, &Tally::of_cell(contents.byte), &[(cell, contents)]);
    }

    /// Counts all of a grid's cells as gone. `frame` says where in the terrain they were.
    pub fn remove_grid<const N: usize>(&mut self, reason: Removal, cells: &Grid<N>, frame: &Frame<N>) {
        let mut tagged = Vec::new();
        for (position, chunk) in cells.chunks_in(&cells.region()) {
            if !chunk.channels().lacks(Channel::Tag) {
                let filled = chunk.filled();
                let all = filled.band().indices().map(|index| (position.cell(index), chunk.get(index)));
                tagged.extend(all.filter(|(_, it)| it.tag() != 0).map(|(home, it)| (frame.outer_cell(home), it)));
            }
        }
        self.remove(reason, &cells.tally(), &tagged);
    }

    /// Counts a cell that has turned into another, which may be air. Its tag is handed back unless the new one has it.
    #[inline]
    pub fn convert<const N: usize>(&mut self, reason: Removal, cell: IVector<N>, old: Packed, new: Packed) {
        let keeps_tag = new.byte != 0 && new.tag() == old.tag();
        self.remove_cell(reason, cell, if keeps_tag { Packed::plain(old.byte) } else { old });
        self.add(&Tally::of_cell(new.byte));
    }

    #[inline]
    fn hand_back<const N: usize>(&mut self, cell: IVector<N>, contents: Packed) {
        if contents.byte != 0 && contents.tag() != 0 {
            self.tagged.push((cell.resized(), contents));
        }
    }

    /// Takes the removed cells with tags that no event has told of.
    pub fn take_tagged<const N: usize>(&mut self) -> impl Iterator<Item = (IVector<N>, Packed)> {
        self.tagged.drain(..).map(|(cell, contents)| (cell.resized(), contents))
    }

    /// Counts cells that have come with their chunk, or with a correction.
    pub fn load(&mut self, cells: &Tally) {
        self.loaded += cells;
    }

    /// Counts cells that have gone the same way, and still exist elsewhere.
    pub fn unload(&mut self, cells: &Tally) {
        self.unloaded += cells;
    }

    /// Takes those of the unreported losses that are `wanted`, to make events of.
    pub fn take_losses(&mut self, wanted: impl Fn(Loss) -> bool) -> impl Iterator<Item = (Loss, Tally)> {
        self.unreported.extract_if(.., move |(loss, _)| wanted(*loss))
    }

    pub fn ledger(&self, Census { terrain, debris, particles }: Census) -> Ledger {
        let Self { start, added, removed, loaded, unloaded, unreported: _, tagged: _ } = self.clone();
        Ledger { start, added, removed, loaded, unloaded, terrain, debris, particles }
    }

    /// Accounts that were read, with the ids that their materials have been given.
    pub fn restore(self, ids: &Renumbering) -> Self {
        let Self { start, added, removed, loaded, unloaded, unreported, tagged } = self;
        let [start, added, removed, loaded, unloaded] = [start, added, removed, loaded, unloaded].map(|saved| {
            // Counts from a damaged save are held to what can be added up without overflow.
            let counts = saved.iter().take(256).map(|(id, count)| (ids.of(id), count.min(1 << 52)));
            Tally::from(counts.collect::<Vec<_>>())
        });
        Self { start, added, removed, loaded, unloaded, unreported, tagged }
    }
}
