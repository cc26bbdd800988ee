//! Time.

use super::{Terrain, TerrainEvent};
use crate::base::error::{self, Result};
use crate::simulation::debris::Piece;

/// Where real time stands between ticks. It affects only drawing, so it is no part of the state.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// Time that has not been run yet, in ticks.
    owed: f64,
    /// How far through the last tick poses are drawn.
    pub progress: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Self { owed: 0.0, progress: 1.0 }
    }
}

impl<const N: usize> Terrain<N> {
    /// Runs one tick: chunks load, queued edits are made, powders, liquids and gases flow, plants
    /// grow, what was cut loose comes off, then debris moves, then dust.
    pub fn tick(&mut self) {
        self.events.clear();
        self.run_tick();
        self.clock.progress = 1.0;
    }

    /// Runs the ticks that are due after `seconds` more of real time, and returns how many.
    ///
    /// After a hitch it runs [`max_catch_up`](crate::Settings::max_catch_up) ticks and drops the
    /// rest. Poses and particles are then drawn between the last two ticks, by the time left over.
    pub fn advance(&mut self, seconds: impl Into<f64>) -> Result<u32> {
        let seconds = seconds.into();
        error::not_negative("the time to advance by", seconds)?;
        let owed = self.clock.owed + (seconds / self.settings.tick_length).min(u32::MAX.into());
        // Rounding must not hold back a tick from frames that are exactly one tick long.
        let due = (owed + 1e-6) as u32;
        self.clock.owed = (owed - f64::from(due)).clamp(0.0, 1.0);
        self.clock.progress = self.clock.owed;
        let ticks = due.min(self.settings.max_catch_up);
        self.events.clear();
        (0..ticks).for_each(|_| self.run_tick());
        Ok(ticks)
    }

    /// What happened in the last [`tick`](Self::tick) or [`advance`](Self::advance), in order. The
    /// events of a call between ticks come first among those of the next tick.
    pub fn events(&self) -> &[TerrainEvent<N>] {
        &self.events
    }

    /// Adds the events of the calls since the last tick to [those](Self::events) of that tick, instead of the next.
    #[doc(hidden)]
    pub fn flush_events(&mut self) {
        let crushed = self.store.crushed.drain(..).map(|(reason, tally)| TerrainEvent::Crushed { reason, tally });
        self.coming_events.extend(crushed);
        self.events.append(&mut self.coming_events);
    }

    /// Drops the events of the last tick, and those of the calls since.
    #[doc(hidden)]
    pub fn clear_events(&mut self) {
        self.events.clear();
        self.coming_events.clear();
        self.store.crushed.clear();
    }

    /// How many ticks have run.
    pub fn tick_count(&self) -> u64 {
        self.ticks
    }

    /// Whether nothing flies or flows, and no edit is waiting for a tick to show what it set off.
    /// A turn-based game waits for this. Growth does not count, nor what waits for a chunk to load.
    #[inline(never)]
    pub fn is_quiet(&self) -> bool {
        let is_gone = |piece: &Piece<N>| piece.is_persistent() && self.side_left_by(&piece.region()).is_some();
        let rests = |piece: &Piece<N>| {
            is_gone(piece) || piece.rigid.as_ref().is_some_and(|it| it.still_ticks >= self.rest_ticks())
        };
        self.debris.pieces.iter().all(|piece| rests(piece) || piece.waits(self.grid()))
            && self.dust.grains.iter().all(|grain| grain.waits(self.grid()))
            && self.queue.waiting.is_empty()
            && !self.support_is_due()
            && !(self.settings.flow && self.flow.is_awake(self.grid()))
    }

    #[inline(never)]
    pub(crate) fn run_tick(&mut self) {
        self.stream_chunks(self.settings.loads_per_tick as usize);
        self.make_queued_edits();
        if self.settings.flow {
            self.run_flow();
        }
        self.grow();
        let first_new = self.debris.next_id;
        self.detach_unsupported();
        let blasts = std::mem::take(&mut self.blasts);
        self.push_pieces(&blasts, first_new);
        let landed = self.move_debris();
        self.move_dust(&landed);
        self.ticks += 1;
        self.flush_events();
    }
}
