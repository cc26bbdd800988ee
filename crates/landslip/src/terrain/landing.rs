//! The debris and particle steps of a tick.

use super::{Impact, Purpose, Terrain, TerrainEvent};
use crate::debris::{self, Ending, Piece};
use crate::material::Tally;
use crate::math;
use crate::settings::Side;

/// The greatest share of a piece's speed with which its dust flies up and out.
const SPLASH: f64 = 0.35;

impl<const N: usize> Terrain<N> {
    /// Returns the pieces that have landed or left.
    pub(super) fn move_debris(&mut self) -> Vec<Piece<N>> {
        if self.debris.pieces.is_empty() {
            return Vec::new();
        }
        let flight = self.flight();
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
                (None, _) => self.land(&piece, piece.center(), [0.0; N], 0.0),
            }
            gone.push(piece.id);
        }
        let mut gone: Vec<_> =
            self.debris.pieces.extract_if(.., |piece| gone.binary_search(&piece.id).is_ok()).collect();
        gone.extend(self.land_bodies());
        self.limit_pieces();
        gone
    }

    pub(super) fn move_dust(&mut self, landed: &[Piece<N>]) {
        if self.dust.grains.is_empty() {
            return;
        }
        let (flight, random) = (self.flight(), self.random(Purpose::Rolling));
        // A cell of rubble inside a piece would bring it down in mid-air.
        let (taken, landed) = (debris::occupancy(&self.debris.pieces), debris::occupancy(landed));
        let left = self.dust.fly(&mut self.store, &flight, random, taken, landed);
        self.report_left(left);

        // Dust in a body that rests and does not land would wait there for ever.
        let rest = self.rest_ticks();
        let parked = self.debris.pieces.iter().filter(|it| it.rigid.as_ref().is_some_and(|it| it.still_ticks > rest));
        if parked.clone().next().is_some() {
            let is_parked_on = debris::occupancy(parked);
            let crushed = self.dust.grains.extract_if(.., |grain| is_parked_on(math::cell_of(grain.position)));
            crushed.for_each(|grain| self.store.removed.add(grain.contents.byte, 1u32));
        }
    }

    pub(super) fn land(&mut self, piece: &Piece<N>, place: [f64; N], velocity: [f64; N], speed: f64) {
        let shattered = piece.body.is_destructible(self.materials()) && speed >= self.flight().shatter_speed;
        if shattered {
            self.shatter(piece, velocity);
        } else {
            self.store.settle(&piece.body.grid.moved(piece.at, &self.region()), &self.settings.debris_blockers);
        }
        self.report_impact(piece, place, speed, shattered);
    }

    pub(super) fn report_impact(&mut self, piece: &Piece<N>, place: [f64; N], speed: f64, shattered: bool) {
        self.coming_events.push(TerrainEvent::Impact(Impact {
            debris: piece.id,
            point: self.space.world(place),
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

    fn shatter(&mut self, piece: &Piece<N>, velocity: [f64; N]) {
        let mut random = self.random(Purpose::Shatter).with(piece.id.to_bits());
        let (center, splash) = (piece.center(), SPLASH * math::length(velocity));
        self.crumble(piece, |cell| {
            let outward = math::normalize(math::sub(math::center_of(cell), center)).unwrap_or([0.0; N]);
            std::array::from_fn(|axis| match axis {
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
            if let Ending::Landed { velocity, .. } = ending { math::along(1, velocity[1]) } else { [0.0; N] };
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
