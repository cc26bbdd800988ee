//! Reading the pieces that are at rest as if they were cells of the terrain.

use smallvec::SmallVec;

use super::at_rest::{AtRest, Lying};
use crate::base::vector::IVector;
use crate::data::grid::Region;
use crate::data::material::{MaterialFilter, Phase};

/// Many small questions about the pieces in one neighborhood, by the terrain's cells whose centers they cover.
pub(crate) struct PieceProbe<'a, const N: usize> {
    at_rest: AtRest<'a, N>,
    filter: &'a MaterialFilter,
    jolted_outside: Option<Region<N>>,
    searched: Region<N>,
    near: SmallVec<[Lying<'a, N>; 8]>,
}

impl<'a, const N: usize> PieceProbe<'a, N> {
    /// Pieces are looked for this many cells around a question, so that the next need not look again.
    const MARGIN: i32 = 8;

    #[inline]
    pub fn new(at_rest: AtRest<'a, N>, filter: &'a MaterialFilter) -> Self {
        Self { at_rest, filter, jolted_outside: None, searched: Region::EMPTY, near: SmallVec::new() }
    }

    /// Has [jolted](AtRest::jolted) pieces count too, but for those that are in a region.
    #[inline]
    pub fn meet_jolted_outside(&mut self, region: Region<N>) {
        (self.jolted_outside, self.searched) = (Some(region), Region::EMPTY);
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
        if let Some(excepted) = &self.jolted_outside {
            let jolted = self.at_rest.jolted().filter(|lying| lying.region.meets(&region));
            self.near.extend(jolted.filter(|lying| !lying.covers_any(excepted, self.filter)));
        }
    }
}
