//! Reading pieces as if they were cells of the terrain.

use smallvec::SmallVec;

use super::at_rest::{AtRest, Lying};
use crate::base::vector::IVector;
use crate::data::grid::Region;
use crate::data::id::DebrisId;
use crate::data::material::{ByteSet, MaterialFilter, Materials, Phase};
use crate::simulation::piece::Piece;

/// Many small questions about the pieces in one neighborhood, by the terrain's cells whose centers they cover.
pub(crate) struct PieceProbe<'a, const N: usize> {
    at_rest: AtRest<'a, N>,
    filter: &'a MaterialFilter,
    moving: Option<Moving<'a, N>>,
    ignored: Option<DebrisId>,
    searched: Region<N>,
    near: SmallVec<[Lying<'a, N>; 8]>,
}

/// Which pieces count for something that moves among them.
#[derive(Clone, Copy)]
pub(crate) struct Moving<'a, const N: usize> {
    /// Every one that has at least this many cells does, unless it is flotsam.
    pub least_cells: u64,
    /// So does a smaller one that is at rest, or has slept and is not in this region, unless it floats.
    pub excepted: Region<N>,
    pub materials: &'a Materials,
}

impl<'a, const N: usize> PieceProbe<'a, N> {
    /// Pieces are looked for this many cells around a question, so that the next need not look again.
    const MARGIN: i32 = 8;

    #[inline]
    pub fn new(at_rest: AtRest<'a, N>, filter: &'a MaterialFilter) -> Self {
        Self { at_rest, filter, moving: None, ignored: None, searched: Region::EMPTY, near: SmallVec::new() }
    }

    /// Has pieces that are not at rest count too.
    #[inline]
    pub fn meet(&mut self, moving: Moving<'a, N>) {
        (self.moving, self.searched) = (Some(moving), Region::EMPTY);
    }

    pub fn ignore(&mut self, piece: Option<DebrisId>) {
        (self.ignored, self.searched) = (piece, Region::EMPTY);
    }

    /// The pieces that have an admitted cell in a region.
    #[inline]
    pub fn pieces_in(&mut self, region: Region<N>) -> impl Iterator<Item = &'a Piece<N>> {
        self.search(&region);
        let filter = self.filter;
        self.near.iter().filter(move |lying| lying.covers_any(&region, filter)).map(|lying| lying.piece)
    }

    /// Whether the box of any piece reaches into a region.
    #[inline]
    pub fn is_near(&mut self, region: &Region<N>) -> bool {
        self.search(region);
        self.near.iter().any(|lying| lying.region.meets(region))
    }

    #[inline]
    pub fn has_any(&mut self, region: &Region<N>) -> bool {
        self.search(region);
        self.near.iter().any(|lying| lying.covers_any(region, self.filter))
    }

    /// Whether any piece near the last question has a cell of these materials.
    pub fn may_have(&self, materials: ByteSet) -> bool {
        let mut own = self.near.iter().flat_map(|lying| lying.piece.cells.tally.iter());
        own.any(|(id, _)| id.byte().is_some_and(|byte| materials.contains(byte)))
    }

    /// The material byte of the first admitted cell that holds the center of one of the terrain's.
    #[inline]
    pub fn byte_at(&mut self, cell: IVector<N>) -> Option<u8> {
        self.search(&Region::of_cell(cell));
        let near = self.near.iter().filter(|lying| lying.region.contains(cell));
        let mut bytes = near.map(|lying| lying.piece.cells.grid.packed(lying.frame.inner_cell(cell)).byte);
        bytes.find(|&byte| byte != 0 && self.filter.admits(Phase::Solid, byte))
    }

    #[inline]
    fn search(&mut self, region: &Region<N>) {
        if !self.at_rest.has_no_pieces() && !self.searched.encloses(region) {
            self.search_again(region.grown(Self::MARGIN));
        }
    }

    fn search_again(&mut self, region: Region<N>) {
        self.searched = region;
        self.near = self.at_rest.near(&region);
        if let Some(Moving { least_cells, excepted, materials }) = self.moving {
            let passing = self.at_rest.passing().filter(|lying| lying.region.meets(&region));
            self.near.extend(passing.filter(|lying| {
                lying.piece.cells.count >= least_cells
                    || (lying.piece.movement.has_slept() && !lying.covers_any(&excepted, self.filter))
            }));
            self.near.retain(|Lying { piece, .. }| {
                !piece.is_flotsam() && (piece.cells.count >= least_cells || !piece.has_slept_afloat(materials))
            });
        }
        if let Some(ignored) = self.ignored {
            self.near.retain(|lying| lying.piece.id != ignored);
        }
    }
}
