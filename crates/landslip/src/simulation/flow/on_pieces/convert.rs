//! Carries out the conversions that have won their chance.

use std::collections::BTreeMap;

use super::{Place, Prelude, Winner};
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{ChunkPos, Frame, Grid, Layout, Packed};
use crate::data::id::DebrisId;
use crate::data::material::{Phase, Tally};
use crate::operations::ledger::Removal;
use crate::simulation::debris::Context;
use crate::simulation::dust::ParticleState;
use crate::simulation::flow::chemistry::HeldCells;
use crate::simulation::flow::reacting;
use crate::simulation::flow::rules::{Conversion, Rules, Trigger};

pub(super) fn run<const N: usize>(
    context: &mut Context<N>,
    rules: &Rules,
    winners: &[Winner<N>],
    held: HeldCells<N>,
) -> Prelude<N> {
    let prelude = Prelude { held, ..Prelude::default() };
    let mut converter = Converter { context, grids: BTreeMap::new(), thrown: Vec::new(), prelude };
    let mut last_counted = None;
    for &Winner { conversion: number, places: [first, second] } in winners {
        let conversion = &rules.conversions[number];
        let partner = match conversion.trigger {
            Trigger::Touch { partner, into, .. } => Some((partner, into)),
            Trigger::Time | Trigger::Rest => None,
        };
        // An earlier winner may have taken the cell or its partner.
        if converter.byte_at(first) != conversion.from || partner.is_some_and(|it| converter.byte_at(second) != it.0) {
            continue;
        }
        converter.convert(first, conversion.into);
        if let Some((_, into)) = partner {
            converter.convert(second, into);
            let key = Some((number, first.piece.or(second.piece)));
            converter.follow_up(conversion, [first, second], std::mem::replace(&mut last_counted, key) != key);
        }
    }
    let Converter { context, grids, thrown, prelude } = converter;
    if !grids.is_empty() {
        context.reshape(grids);
        context.throw(&thrown);
    }
    prelude
}

struct Converter<'c, 'a, const N: usize> {
    context: &'c mut Context<'a, N>,
    /// What has become of each piece that has changed.
    grids: BTreeMap<DebrisId, Grid<N>>,
    thrown: Vec<ParticleState<N>>,
    prelude: Prelude<N>,
}

impl<const N: usize> Converter<'_, '_, N> {
    fn grid(&self, piece: Option<DebrisId>) -> &Grid<N> {
        let own = piece.and_then(|id| self.grids.get(&id).or_else(|| Some(&self.context.debris.get(id)?.cells.grid)));
        own.unwrap_or(&self.context.store.grid)
    }

    fn frame(&self, piece: Option<DebrisId>) -> Frame<N> {
        piece.and_then(|id| self.context.debris.get(id)).map_or(Frame::IDENTITY, |it| it.movement.filled_frame())
    }

    fn byte_at(&self, place: Place<N>) -> u8 {
        self.grid(place.piece).packed(place.cell).byte
    }

    /// What a piece's cell becomes leaves the piece, unless it is solid.
    fn convert(&mut self, place: Place<N>, into: u8) {
        let (old, cell) = (self.byte_at(place), self.frame(place.piece).outer_cell(place.cell));
        if old == into {
            return;
        }
        let Context { store, debris, flight, .. } = &mut *self.context;
        let Some(piece) = place.piece.and_then(|id| debris.get(id)) else { return self.put(cell, into) };
        let stays = into != 0 && store.materials.of(into).phase == Phase::Solid;
        let grid = self.grids.entry(piece.id).or_insert_with(|| piece.cells.grid.clone());
        store.accounts.remove_cell(Removal::Reaction, cell, grid.packed(place.cell));
        grid.put(place.cell, Phase::Solid, Packed::plain(if stays { into } else { 0 }));
        if into != 0 && !stays && store.grid.can_hold(cell) && store.grid.phase_at(cell).is_none() {
            return self.put(cell, into);
        }
        store.accounts.add(&Tally::of_cell(into));
        if into != 0 && !stays {
            let start = flight.nearest_with_room(cell);
            let particle = ParticleState::new(start, Vector::ZERO, place.cell, Packed::plain(into));
            self.thrown.push(particle.keeping_gas(&store.materials));
        }
    }

    fn put(&mut self, cell: IVector<N>, byte: u8) {
        self.context.store.convert(cell, Packed::plain(byte));
        self.prelude.held.entry(ChunkPos::of_cell(cell)).or_default().add_cell(Layout::index(cell));
    }

    /// Counts a reaction between two cells, and sets off its blast.
    fn follow_up(&mut self, conversion: &Conversion, places: [Place<N>; 2], is_first: bool) {
        let Some(reaction) = &conversion.reaction else { return };
        let in_terrain = |place: Place<N>| self.frame(place.piece).outer_cell(place.cell);
        let charge = reacting::charge_of(conversion, places, &self.context.store.materials);
        let (cell, center) = (in_terrain(places[0]), in_terrain(charge.map_or(places[0], |(place, ..)| place)));
        self.prelude.reactions.count(reaction, cell, is_first);
        if reaction.blast > 0.0
            && let Some((center, radius)) = self.prelude.reactions.detonate(center, reaction.blast)
            && let Some((Place { piece, cell }, byte, into)) = charge
        {
            let blast = (self.frame(piece).inner(center), radius);
            for cell in reacting::cells_of_charge(self.grid(piece), cell, byte, blast) {
                self.convert(Place { piece, cell }, into);
            }
        }
    }
}
