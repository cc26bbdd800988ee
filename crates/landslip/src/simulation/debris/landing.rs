//! The end of a piece's flight: it settles, shatters or leaves.
//!
//! [`fall`](super::fall) and [`rigid`](super::rigid) each find the [`Ending`] of the pieces that move their way, and
//! [`Context::end_flight`] is the one place that carries it out.

use super::Context;
use super::laying::Laid;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Grid, Packed, lowest_first};
use crate::data::material::{MaterialFilter, Phase};
use crate::data::settings::Side;
use crate::operations::edit::RoomSearch;
use crate::operations::ledger::{Crush, Loss, Removal};
use crate::operations::{objects, support};
use crate::simulation::event::{Impact, TerrainEvent};
use crate::simulation::piece::Piece;
use crate::simulation::setup::Purpose;

/// The greatest share of a piece's speed with which its dust flies up and out.
const SPLASH: f64 = 0.35;
/// While the cap on dust is nearly full, a piece shatters by this many cells more than there is room for, which come to
/// rest at once. More at a time would stall the game.
const SLICE: u32 = 4096;

/// How a piece met the ground, in cells and ticks.
#[derive(Clone, Copy)]
pub(super) struct Touchdown<const N: usize> {
    pub point: Vector<N>,
    pub velocity: Vector<N>,
    /// The hardest knock that the piece has had, which decides whether it shatters.
    pub speed: f64,
}

impl<const N: usize> Touchdown<N> {
    /// A piece that solid cells have been built over lands where it is, with no speed.
    pub fn buried(piece: &Piece<N>) -> Self {
        Self { point: piece.center(), velocity: Vector::ZERO, speed: 0.0 }
    }
}

/// Why a piece flies no further.
pub(super) enum Ending<const N: usize> {
    /// It is wholly past an open side.
    Left(Side),
    /// It has come down on whole cells of the terrain, `at` this offset from those of its grid.
    Landed { at: IVector<N>, touchdown: Touchdown<N> },
    /// It is turned, and has been knocked hard enough to shatter.
    Knocked(Touchdown<N>),
    /// It is turned, and has come to rest on these cells after a knock of this speed.
    Rested { laid: Box<Laid<N>>, speed: f64 },
}

impl<const N: usize> Context<'_, N> {
    /// Gives the cells of a piece, which the caller takes out of the debris, to their next owner. Returns the piece as
    /// it lies on whole cells, if it does, so that dust that is buried by it can dig its way out.
    pub(super) fn end_flight(&mut self, piece: Piece<N>, ending: Ending<N>) -> Option<Piece<N>> {
        match ending {
            Ending::Left(side) => {
                self.count_as_left(side, &piece, &piece.cells.grid);
                None
            }
            Ending::Landed { at, touchdown } => {
                if touchdown.speed >= self.flight.shatter_speed && self.can_shatter(&piece) {
                    self.shatter(&piece, touchdown);
                } else {
                    let cells = piece.cells.grid.moved(at, &self.flight.terrain);
                    self.unseat_perch(&piece, at, &cells);
                    self.settle(&cells);
                    self.report_impact(&piece, touchdown, false);
                }
                Some(piece)
            }
            Ending::Knocked(touchdown) => {
                self.shatter(&piece, touchdown);
                None
            }
            Ending::Rested { laid, speed } => {
                let frame = piece.movement.filled_frame();
                for &(home, contents) in &laid.built_over {
                    self.store.accounts.remove_cell(
                        Removal::crushed(Crush::BuiltOver),
                        frame.outer_cell(home),
                        contents,
                    );
                }
                if laid.cells.cell_count() == 0 {
                    self.report_impact(&piece, Touchdown::buried(&piece), false);
                    return None;
                }
                let touchdown = Touchdown { point: laid.foot.center(), velocity: Vector::ZERO, speed };
                let lying = Piece { id: piece.id, ..Piece::new(laid.cells) };
                self.end_flight(lying, Ending::Landed { at: IVector::ZERO, touchdown })
            }
        }
    }

    /// Only the lowest layer of a thing stands on powder. So if a piece hangs down past the foot of what it lands on,
    /// the two come loose together.
    fn unseat_perch(&mut self, piece: &Piece<N>, at: IVector<N>, cells: &Grid<N>) {
        if !self.flight.powder_bears {
            return;
        }
        let (grid, mut under) = (&self.store.grid, None);
        piece.cells.footprint.find_overlap(at - IVector::UP, grid, &MaterialFilter::SOLID, |first, row| {
            under = Some(first + IVector::along(X, row.trailing_zeros() as i32));
            true
        });
        let lowest = piece.cells.grid.region().min[Y] + at[Y];
        if let Some(perch) = under.and_then(|under| support::perch_on_powder(grid, under, lowest)) {
            for cell in perch.into_iter().chain(cells.iter_packed().map(|(cell, _)| cell)) {
                self.store.note_as_made(cell);
            }
        }
    }

    /// Makes some solid cells the terrain's.
    pub(super) fn settle(&mut self, cells: &Grid<N>) {
        let mut search = RoomSearch::new(false, self.flight.is_tangible);
        self.store.settle(cells, &self.blockers, &mut search);
        self.dust.pen(search.shut_in);
    }

    /// A piece that is larger than the cap on dust stays whole while there is little room under the cap, as it would
    /// take too many slices.
    pub(super) fn can_shatter(&self, piece: &Piece<N>) -> bool {
        let fits = piece.cells.count <= self.setup.settings.max_particles.max(SLICE).into();
        let has_more_than_objects = (objects::cells_of(&piece.cells.grid).count() as u64) < piece.cells.count;
        has_more_than_objects
            && piece.cells.is_destructible(&self.store.materials)
            && (fits || self.has_ample_room_for_dust())
    }

    pub(super) fn count_as_left(&mut self, side: Side, piece: &Piece<N>, cells: &Grid<N>) {
        let reason = Removal::Lost(Loss::Left { side, debris: Some(piece.id) });
        self.store.accounts.remove_grid(reason, cells, &piece.movement.filled_frame());
        self.events.report_left(&mut self.store.accounts);
    }

    fn has_ample_room_for_dust(&self) -> bool {
        let limit = self.setup.settings.max_particles;
        self.dust.room(limit) > u64::from(limit / 2)
    }

    /// Turns as much of a piece as there is room for to dust, which splashes up and out.
    fn shatter(&mut self, piece: &Piece<N>, touchdown: Touchdown<N>) {
        let velocity = touchdown.velocity;
        let base = self.split_off_what_fits(piece, velocity);
        let mut random = self.random(Purpose::Shatter).with(base.id.to_bits());
        let center = base.center();
        let splash = SPLASH * velocity.length();
        self.crumble(&base, |cell| {
            let outward = (cell.center() - center).normalized().unwrap_or(Vector::ZERO);
            Vector::from_fn(|axis| match axis {
                Y => splash * random.signed().abs() * random.signed().abs(),
                _ => (splash * (outward[axis] * random.signed().abs() + random.signed()) + velocity[axis]) / 2.0,
            })
        });
        self.report_impact(&base, touchdown, true);
    }

    /// The lowest part of a piece that there is room for as dust, but for its objects. The rest goes on falling, as new pieces.
    fn split_off_what_fits(&mut self, piece: &Piece<N>, velocity: Vector<N>) -> Piece<N> {
        let slice = if self.has_ample_room_for_dust() { 0 } else { SLICE };
        let room = self.dust.room(self.setup.settings.max_particles) + u64::from(slice);
        if piece.cells.count <= room && objects::cells_of(&piece.cells.grid).next().is_none() {
            return piece.clone();
        }
        let frame = piece.movement.filled_frame();
        let mut rest = piece.cells.grid.clone();
        let plain = rest.iter_packed().filter(|(_, contents)| contents.object() == 0);
        let mut cells: Vec<_> = plain.map(|(home, _)| (lowest_first(frame.outer_cell(home)), home)).collect();
        if cells.len() as u64 > room {
            cells.select_nth_unstable(room as usize);
            cells.truncate(room as usize);
        }
        let mut base = Grid::empty(rest.region());
        for (_, home) in cells {
            base.put(home, Phase::Solid, rest.packed(home));
            rest.put(home, Phase::Solid, Packed::default());
        }

        let mut flying_on = piece.clone();
        flying_on.movement.set_velocity(velocity);
        flying_on.movement.forget_knocks();
        let children = self.add_parts(flying_on.remains(&rest, &self.store.materials));
        self.events.push(TerrainEvent::Split { parent: piece.id, children });
        piece.part(base)
    }

    fn report_impact(&mut self, piece: &Piece<N>, touchdown: Touchdown<N>, shattered: bool) {
        let impact = self.impact(piece, touchdown, shattered);
        self.events.push(impact);
    }

    pub(super) fn impact(&self, piece: &Piece<N>, touchdown: Touchdown<N>, shattered: bool) -> TerrainEvent<N> {
        let space = &self.setup.space;
        TerrainEvent::Impact(Impact {
            debris: piece.id,
            point: space.world(touchdown.point).into(),
            bounds: space.bounds(&piece.region()),
            speed: self.flight.world_speed(touchdown.speed).min(self.setup.settings.terminal_speed),
            mass: piece.mass(&self.store.materials, space),
            tally: piece.cells.tally.clone(),
            shattered,
            piece: piece.cells.clone(),
            frame: piece.movement.filled_frame(),
            moved: piece.movement.moved(),
        })
    }
}
