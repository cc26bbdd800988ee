//! The cells that matter to a path, turned on their side: a word for each column of 64 cells, with the lowest in bit 0.

use super::lattice::Lattice;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Band, ChunkPos, Layout, Region, kernels};
use crate::data::material::{ByteSet, MaterialDef, MaterialFilter, MaterialId, Phase};
use crate::readers::character::CharacterSettings;
use crate::readers::character::abilities::MobSettings;
use crate::readers::character::cells::TerrainCells;
use crate::terrain::Terrain;

pub(super) const WALL: usize = 0;
pub(super) const PLATFORM: usize = 1;
pub(super) const LADDER: usize = 2;
pub(super) const LIQUID: usize = 3;
pub(super) const HAZARD: usize = 4;
/// Walls that the character cannot dig.
pub(super) const HARD: usize = 5;
pub(super) const KINDS: usize = 6;

/// The materials of each kind.
#[derive(Clone, Copy)]
pub(super) struct Kinds([ByteSet; KINDS]);

impl Kinds {
    pub fn of<const N: usize>(terrain: &Terrain<N>, character: &CharacterSettings<N>, mob: &MobSettings) -> Self {
        let forms = terrain.materials().forms();
        let those = |are: &dyn Fn(u8, &MaterialDef) -> bool| -> ByteSet {
            terrain.materials().by_byte().skip(1).filter(|&(byte, it)| are(byte, it)).map(|(byte, _)| byte).collect()
        };
        let blockers = those(&|byte, it| character.blockers.admits(it.phase, byte));
        let walls = blockers.without(forms.passable());
        let is_hard = |it: &MaterialDef| mob.dig_power.is_some_and(|power| !it.destructible || it.hardness > power);
        Self([
            walls,
            those(&|byte, _| blockers.contains(byte) && forms.platforms.contains(byte)),
            forms.ladders,
            those(&|_, it| it.phase == Phase::Liquid),
            those(&|byte, it| mob.avoids.admits(it.phase, byte)),
            those(&|byte, it| walls.contains(byte) && is_hard(it)),
        ])
    }

    pub fn walls(&self) -> ByteSet {
        self.0[WALL]
    }

    /// Every material whose change can spoil a path. Any powder or solid decides whether grains on it are waded through.
    pub fn filter(&self) -> MaterialFilter {
        let all = self.0.into_iter().fold(ByteSet::EMPTY, ByteSet::union);
        all.iter().map(MaterialId::from_byte).fold(MaterialFilter::FIRM, MaterialFilter::with)
    }
}

/// The columns of a tile, which is as wide as a chunk. A kind that it lacks has no words.
#[derive(Default)]
pub(super) struct Strata {
    words: [Vec<u64>; KINDS],
    has_more_than_walls: bool,
}

impl Strata {
    #[inline(never)]
    pub fn of<const N: usize>(
        still: &Terrain<N>,
        tile: Region<N>,
        kinds: &Kinds,
        (character, lattice): (&CharacterSettings<N>, &Lattice<N>),
    ) -> Self {
        let mut strata = Self::default();
        let mut cells = TerrainCells::new(still, 0, character, lattice.position(Vector(tile.min))).ok();
        // An open side leads to air without end, which a flier would search for ever.
        let in_reach = still.region().grown(if lattice.flies { lattice.size[Y] + 1 } else { 128 });
        for position in tile.chunks() {
            let shift = (position.origin()[Y] - tile.min[Y]) as u32;
            let room = cells.as_ref().filter(|_| still.grid().is_loaded(position)).map_or(Region::EMPTY, |it| it.room);
            let room = room.intersection(&in_reach);
            if !room.encloses(&position.region()) {
                let (mut outside, mut inside) = (Band::full::<N>().to_bits(), Band::default().to_bits());
                inside.set_box(&position.clip(&room));
                outside.subtract(inside.band());
                // A character that stands on what is not loaded waits there, so that is kept away from.
                let is_loaded = still.grid().is_loaded(position);
                for kind in [WALL, HARD].into_iter().chain((!is_loaded).then_some(HAZARD)) {
                    strata.add::<N>(kind, outside.band(), shift);
                }
            }
            let Some(chunk) = still.grid().chunk(position) else { continue };
            for (kind, materials) in kinds.0.iter().enumerate().filter(|(_, it)| it.meets(chunk.materials())) {
                let chosen = chunk.select(Band::full::<N>(), |_, byte| materials.contains(byte));
                strata.add::<N>(kind, chosen.band(), shift);
            }
            if let Some((powder, cells)) = chunk.plane(Phase::Powder).zip(cells.as_mut().filter(|it| it.wades() > 0)) {
                strata.leave_out_strewn_grains(position, powder.band(), shift, cells);
            }
        }
        strata
    }

    /// Visits a column's word for each kind that the tile has.
    #[inline(always)]
    pub fn each_kind(&self, column: usize, mut visit: impl FnMut(usize, u64)) {
        let mut visit = |kind: usize| self.words[kind].get(column).into_iter().for_each(|&word| visit(kind, word));
        visit(WALL);
        if self.has_more_than_walls {
            (WALL + 1..KINDS).for_each(visit);
        }
    }

    /// Only the cells that differ from the one below are visited, so solid ground costs nothing.
    fn add<const N: usize>(&mut self, kind: usize, cells: Band, shift: u32) {
        self.has_more_than_walls |= kind != WALL;
        let (layer_words, words) = (Layout::<N>::LAYER_WORDS, &mut self.words[kind]);
        let mut changes = vec![0u64; 64 * layer_words];
        for at in cells.range().start..Layout::<N>::WORDS.min(cells.range().end + layer_words) {
            for bit in kernels::ones(cells.word(at) ^ cells.word(at.wrapping_sub(layer_words))) {
                changes[at % layer_words * 64 + bit] |= 1 << (at / layer_words);
            }
        }
        words.resize(changes.len(), 0);
        for (word, changes) in words.iter_mut().zip(changes) {
            let running = [1, 2, 4, 8, 16, 32].into_iter().fold(changes, |bits, by| bits ^ bits << by);
            *word |= (running & Layout::<N>::ROW) << shift;
        }
    }

    /// The controller wades through those, so they are no wall.
    fn leave_out_strewn_grains<const N: usize>(
        &mut self,
        position: ChunkPos<N>,
        powder: Band,
        shift: u32,
        cells: &mut TerrainCells<N>,
    ) {
        let (mut grains, wades) = (Self::default(), cells.wades());
        grains.add::<N>(WALL, powder, 0);
        for (number, (wall, &grains)) in self.words[WALL].iter_mut().zip(&grains.words[WALL]).enumerate() {
            for y in kernels::runs(grains).filter(|run| run.len() as i32 <= wades).flatten() {
                let is_strewn = cells.is_loose(position.cell(number) + IVector::vertical(y as i32));
                *wall &= !(u64::from(is_strewn) << (y as u32 + shift));
            }
        }
    }
}
