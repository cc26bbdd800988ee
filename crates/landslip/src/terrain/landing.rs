//! The debris step of a tick.

use super::{Impact, Purpose, Terrain, TerrainEvent};
use crate::base::vector::{Vector, Y};
use crate::data::grid::{Grid, Packed, lowest_first};
use crate::data::material::{Phase, Tally};
use crate::data::settings::Side;
use crate::simulation::debris::{self, Body, Ending, Piece};

/// The greatest share of a piece's speed with which its dust flies up and out.
const SPLASH: f64 = 0.35;
/// While the cap on dust is nearly full, a piece shatters by this many cells more than there is room for, which come to
/// rest at once. More at a time would stall the game.
const SLICE: u32 = 4096;

impl<const N: usize> Terrain<N> {
    /// Returns the pieces that have landed or left.
    pub(super) fn move_debris(&mut self) -> Vec<Piece<N>> {
        if self.debris.pieces.is_empty() {
            return Vec::new();
        }
        let (flight, dust_before) = (self.flight(), self.dust.grains.len());
        let endings = debris::fly(&mut self.debris.pieces, &self.store, &flight, &self.settings.debris_blockers);
        let pieces = self.debris.pieces.iter().zip(endings);
        let pieces = pieces.filter(|(_, ending)| !matches!(ending, Some(Ending::Suspended)));
        let ended: Vec<_> = pieces.filter_map(|(piece, ending)| Some((ending?, piece.clone()))).collect();
        let mut gone = Vec::new();
        for (ending, piece) in ended {
            match (flight.side_passed(&piece.region()), ending) {
                (Some(side), Ending::Left) => self.count_as_left(side, &piece, piece.body.materials.clone()),
                // What is left may have rested on what is not, so it lands by itself in a later tick.
                (Some(side), _) => {
                    self.trim(side, &piece, ending);
                    continue;
                }
                (None, Ending::Landed { place, velocity }) => self.land(&piece, place, velocity, piece.hardest_knock),
                (None, _) => self.land(&piece, piece.center(), Vector::ZERO, 0.0),
            }
            gone.push(piece.id);
        }
        let mut gone: Vec<_> =
            self.debris.pieces.extract_if(.., |piece| gone.binary_search(&piece.id).is_ok()).collect();
        gone.extend(self.land_bodies());
        if self.dust.grains.len() > dust_before {
            self.limit_dust();
        }
        self.limit_pieces();
        gone
    }

    pub(super) fn land(&mut self, piece: &Piece<N>, place: Vector<N>, velocity: Vector<N>, speed: f64) {
        if speed >= self.flight().shatter_speed && self.can_shatter(piece) {
            let base = self.split_off_what_fits(piece, velocity);
            self.shatter(&base, velocity);
            self.report_impact(&base, place, speed, true);
        } else {
            self.store.settle(&piece.body.grid.moved(piece.at, &self.region()), &self.settings.debris_blockers);
            self.report_impact(piece, place, speed, false);
        }
    }

    /// A piece that is larger than the cap on dust stays whole while there is little room under that. It would take too
    /// many slices.
    pub(super) fn can_shatter(&self, piece: &Piece<N>) -> bool {
        let fits = piece.body.cells <= self.settings.max_particles.max(SLICE).into();
        piece.body.is_destructible(self.materials()) && (fits || self.has_ample_room_for_dust())
    }

    fn has_ample_room_for_dust(&self) -> bool {
        self.dust.room(self.settings.max_particles) > u64::from(self.settings.max_particles / 2)
    }

    /// The lowest part of a piece that there is room for as dust. The rest goes on falling, as new pieces.
    fn split_off_what_fits(&mut self, piece: &Piece<N>, velocity: Vector<N>) -> Piece<N> {
        let slice = if self.has_ample_room_for_dust() { 0 } else { SLICE };
        let room = self.dust.room(self.settings.max_particles) + u64::from(slice);
        if piece.body.cells <= room {
            return piece.clone();
        }
        let (frame, mut rest) = (piece.filled_frame(), piece.body.grid.clone());
        let mut cells =
            Vec::from_iter(rest.iter_packed().map(|(home, _)| (lowest_first(frame.outer_cell(home)), home)));
        cells.select_nth_unstable(room as usize);
        let mut base = Grid::empty(rest.region());
        for &(_, home) in &cells[..room as usize] {
            base.put(home, Phase::Solid, rest.packed(home));
            rest.put(home, Phase::Solid, Packed::default());
        }
        let falling = Piece { velocity, hardest_knock: 0.0, ..piece.clone() };
        let mut children = Vec::new();
        for mut part in debris::remains(&falling, &rest, self.materials()) {
            part.set_apart();
            children.push(self.debris.add(part));
        }
        self.coming_events.push(TerrainEvent::Split { parent: piece.id, children });
        piece.part(Body::new(base))
    }

    pub(super) fn report_impact(&mut self, piece: &Piece<N>, place: Vector<N>, speed: f64, shattered: bool) {
        self.coming_events.push(TerrainEvent::Impact(Impact {
            debris: piece.id,
            point: self.space.world(place).0,
            bounds: self.space.bounds(&piece.region()),
            speed: self.flight().world_speed(speed).min(self.settings.terminal_speed),
            mass: self.mass_of(piece),
            tally: piece.body.materials.clone(),
            shattered,
            body: piece.body.clone(),
            frame: piece.filled_frame(),
            moved: piece.moved(),
        }));
    }

    fn shatter(&mut self, piece: &Piece<N>, velocity: Vector<N>) {
        let mut random = self.random(Purpose::Shatter).with(piece.id.to_bits());
        let (center, splash) = (piece.center(), SPLASH * velocity.length());
        self.crumble(piece, |cell| {
            let outward = (cell.center() - center).normalized().unwrap_or(Vector::ZERO);
            Vector::from_fn(|axis| match axis {
                1 => splash * random.signed().abs() * random.signed().abs(),
                _ => (splash * (outward[axis] * random.signed().abs() + random.signed()) + velocity[axis]) / 2.0,
            })
        });
    }

    /// Cuts off what has come down outside the terrain.
    fn trim(&mut self, side: Side, piece: &Piece<N>, ending: Ending<N>) {
        let inside = self.region().shifted(piece.at.map(i32::saturating_neg));
        let mut outside = piece.body.grid.clone();
        let rest = outside.take(&inside);
        self.count_as_left(side, piece, outside.tally());
        let velocity =
            if let Ending::Landed { velocity, .. } = ending { Vector::vertical(velocity[Y]) } else { Vector::ZERO };
        self.replace_by_remains(&Piece { velocity, ..piece.clone() }, &rest);
    }

    pub(super) fn report_left(&mut self, left: Vec<(Side, Tally)>) {
        let events = left.into_iter().map(|(side, tally)| TerrainEvent::Left { side, debris: None, tally });
        self.coming_events.extend(events);
    }

    pub(super) fn count_as_left(&mut self, side: Side, piece: &Piece<N>, tally: Tally) {
        self.store.removed.merge(&tally);
        self.coming_events.push(TerrainEvent::Left { side, debris: Some(piece.id), tally });
    }
}
