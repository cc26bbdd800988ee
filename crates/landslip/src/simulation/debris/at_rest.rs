//! The pieces that queries and edits take for part of the world.
//!
//! Those are the sleepers, and the tumbling pieces that lie all but still. Without the second kind, a log would be a
//! ghost for half a second after each stroke of an axe.

use smallvec::SmallVec;

use super::Debris;
use super::sleepers::Sleeper;
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Grid, Layout, Packed, Region};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, Phase};
use crate::operations::query::{self, Way};
use crate::simulation::piece::Piece;
use crate::simulation::setup::Setup;

/// A piece lies still while no part of it is faster than something that has fallen for this many seconds.
const STILL_FALL: f64 = 0.1;
/// A piece that settles may bear on nothing for this many ticks.
const SETTLING_TICKS: u8 = 2;

/// A piece, and where it is.
#[derive(Clone, Copy)]
pub(crate) struct Lying<'a, const N: usize> {
    pub piece: &'a Piece<N>,
    pub frame: &'a Frame<N>,
    /// The box of the terrain's cells that it fills.
    pub region: &'a Region<N>,
}

/// A piece that is awake.
#[derive(Clone)]
pub(super) struct Stirring<const N: usize> {
    /// Its place in [`Debris::pieces`].
    index: usize,
    frame: Frame<N>,
    region: Region<N>,
    unrest: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct AtRest<'a, const N: usize> {
    debris: &'a Debris<N>,
    setup: &'a Setup<N>,
}

impl<'a, const N: usize> From<&'a Sleeper<N>> for Lying<'a, N> {
    #[inline]
    fn from(Sleeper { piece, frame, region, .. }: &'a Sleeper<N>) -> Self {
        Self { piece, frame, region }
    }
}

impl<const N: usize> Lying<'_, N> {
    /// Whether one of the piece's admitted cells holds the center of a cell in a region of the terrain.
    pub fn covers_any(&self, region: &Region<N>, filter: &MaterialFilter) -> bool {
        self.region.meets(region)
            && query::find_covered(&self.piece.cells.grid, self.frame, region, filter, |_, _| true)
    }

    /// Gives each cell in a region of `grid` what the piece has at its center, unless the cell is solid.
    pub fn lay_on(&self, grid: &mut Grid<N>, region: &Region<N>) {
        let cells = &self.piece.cells.grid;
        query::each_covered(cells, self.frame, region, &MaterialFilter::SOLID, |cell, home| {
            if grid.phase_at(cell) != Some(Phase::Solid) {
                grid.put(cell, Phase::Solid, cells.packed(home));
            }
        });
    }
}

impl<'a, const N: usize> AtRest<'a, N> {
    /// It must not be used while a [`Context`](super::Context) changes the debris.
    #[inline]
    pub fn new(debris: &'a Debris<N>, setup: &'a Setup<N>) -> Self {
        Self { debris, setup }
    }

    /// Whether there is no piece at all, which is the usual reason for none being at rest.
    #[inline]
    pub fn has_no_pieces(&self) -> bool {
        self.debris.is_empty()
    }

    /// Whether a piece that is awake counts as at rest.
    pub fn is_still(&self, piece: &Piece<N>) -> bool {
        unrest(piece) <= self.still_speed()
    }

    /// The pieces that are not at rest, in the order of their ids.
    pub fn moving(self) -> impl Iterator<Item = &'a Piece<N>> {
        self.debris.pieces.iter().filter(move |piece| !self.is_still(piece))
    }

    /// The pieces that are not at rest, each with where it is.
    pub fn passing(self) -> impl Iterator<Item = Lying<'a, N>> {
        let still_speed = self.still_speed();
        self.stirring().iter().filter(move |it| it.unrest > still_speed).map(move |it| self.lying(it))
    }

    /// Every piece that is awake, with where it is.
    pub fn awake(self) -> impl Iterator<Item = Lying<'a, N>> {
        self.stirring().iter().map(move |it| self.lying(it))
    }

    /// A box around all that are at rest.
    pub fn reach(&self) -> Region<N> {
        self.still().fold(self.debris.sleepers.reach(), |all, lying| all.union(lying.region))
    }

    /// At least those that have a cell in a region, in the order of their ids.
    pub fn near(&self, region: &Region<N>) -> SmallVec<[Lying<'a, N>; 8]> {
        let mut near = SmallVec::<[_; 8]>::from_iter(self.debris.sleepers.around(region).map(Lying::from));
        near.extend(self.still().filter(|lying| lying.region.meets(region)));
        near.sort_unstable_by_key(|lying| lying.piece.id);
        near.dedup_by_key(|lying| lying.piece.id);
        near
    }

    /// What the first piece that holds a point of the terrain's cell space has there.
    pub fn contents_at(&self, point: Vector<N>) -> Option<Packed> {
        let contents = |lying: Lying<N>| lying.piece.cells.grid.packed(lying.frame.inner(point).floor());
        self.near(&Region::of_cell(point.floor())).into_iter().map(contents).find(|contents| contents.byte != 0)
    }

    /// Gives `cast` each piece that a box may meet on its way, once. `cast` returns how far the box can go from then on,
    /// so that what is behind a hit is not looked at.
    pub fn cast(&self, mut way: Way<N>, mut cast: impl FnMut(Lying<'a, N>) -> f64) {
        let mut seen = SmallVec::<[DebrisId; 16]>::new();
        let mut offer = |lying: Lying<'a, N>, way: &mut Way<N>| {
            if way.through(lying.region).is_some() && !seen.contains(&lying.piece.id) {
                seen.push(lying.piece.id);
                way.length = way.length.min(cast(lying));
            }
        };
        for lying in self.still() {
            offer(lying, &mut way);
        }

        let sleepers = &self.debris.sleepers;
        let Some([mut from, end]) = way.through(&sleepers.reach()) else { return };
        let stretch = way.half_size.max_abs().max(Layout::<N>::EDGE.into());
        // Two piles of an infinite world can be further apart than there are pieces.
        if (end - from) / stretch > 4.0 * sleepers.iter().len() as f64 {
            for sleeper in sleepers.around(&Region::ALL) {
                offer(sleeper.into(), &mut way);
            }
            return;
        }
        while from <= end.min(way.length) {
            for sleeper in sleepers.around(&way.cells_between(from, (from + stretch).min(end))) {
                offer(sleeper.into(), &mut way);
            }
            from += stretch;
        }
    }

    fn still(self) -> impl Iterator<Item = Lying<'a, N>> {
        let still_speed = self.still_speed();
        self.stirring().iter().filter(move |it| it.unrest <= still_speed).map(move |it| self.lying(it))
    }

    fn lying(&self, Stirring { index, frame, region, .. }: &'a Stirring<N>) -> Lying<'a, N> {
        Lying { piece: &self.debris.pieces[*index], frame, region }
    }

    fn stirring(&self) -> &'a [Stirring<N>] {
        self.debris.stirring.get_or_init(|| {
            Vec::from_iter(self.debris.pieces.iter().enumerate().map(|(index, piece)| Stirring {
                index,
                frame: piece.movement.filled_frame(),
                region: piece.region(),
                unrest: unrest(piece),
            }))
        })
    }

    /// In cells a tick.
    fn still_speed(&self) -> f64 {
        let Setup { settings, space, .. } = self.setup;
        (settings.gravity * STILL_FALL * settings.tick_length / space.cell_size).min(1e9)
    }
}

/// The speed of a piece's fastest part, or infinity unless it tumbles and something holds it.
pub(super) fn unrest<const N: usize>(piece: &Piece<N>) -> f64 {
    match piece.movement.as_tumbling() {
        Some(tumbling) if tumbling.airborne_ticks <= SETTLING_TICKS || tumbling.drive.is_some() => {
            tumbling.velocity.length() + tumbling.angular_velocity.length() * piece.cells.radius_about(tumbling.origin)
        }
        _ => f64::INFINITY,
    }
}
