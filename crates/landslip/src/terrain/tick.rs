//! Time.

use super::Terrain;
use crate::base::error::{self, Result};
use crate::simulation::event::TerrainEvent;
use crate::simulation::growth::GrowthStep;
use crate::simulation::setup::Purpose;

/// Where real time stands between ticks. It affects only drawing, so it is no part of the state.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// Time that has not been run yet, in ticks.
    owed: f64,
    /// How far through the last tick poses are drawn.
    progress: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Self { owed: 0.0, progress: 1.0 }
    }
}

impl<const N: usize> Terrain<N> {
    /// Runs one tick: chunks load, queued edits are made, powders, liquids and gases flow, plants
    /// grow, what was cut loose or is too weak for its load comes off, then debris moves, then dust.
    pub fn tick(&mut self) {
        self.events.published.clear();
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
        let owed = self.clock.owed + (seconds / self.settings().tick_length).min(u32::MAX.into());
        // Rounding must not hold back a tick from frames that are exactly one tick long.
        let due = (owed + 1e-6) as u32;
        self.clock.owed = (owed - f64::from(due)).clamp(0.0, 1.0);
        self.clock.progress = self.clock.owed;
        let ticks = due.min(self.settings().max_catch_up);
        self.events.published.clear();
        for _ in 0..ticks {
            self.run_tick();
        }
        Ok(ticks)
    }

    /// What happened in the last [`tick`](Self::tick) or [`advance`](Self::advance), in order. The
    /// events of a call between ticks come first among those of the next tick.
    pub fn events(&self) -> &[TerrainEvent<N>] {
        &self.events.published
    }

    /// Adds the events of the calls since the last tick to [those](Self::events) of that tick, instead of the next.
    /// Events are not saved, so a game that has to act alike after a load or a join carries none over to the next tick.
    pub fn flush_events(&mut self) {
        self.events.publish(&mut self.state.store.accounts);
    }

    /// Drops the events of the last tick, and those of the calls since.
    pub fn clear_events(&mut self) {
        self.flush_events();
        self.events.published.clear();
    }

    /// How many ticks have run.
    pub fn tick_count(&self) -> u64 {
        self.state.ticks
    }

    /// Whether nothing flies or flows, no load is being judged, and no edit is waiting for a tick to show what it set off.
    /// A turn-based game waits for this. Growth does not count, nor what waits for a chunk to load.
    #[inline(never)]
    pub fn is_quiet(&self) -> bool {
        let (state, grid) = (&self.state, self.grid());
        state.debris.is_at_rest(&state.store, &state.flight(), &state.debris_blockers())
            && state.dust.particles.iter().all(|particle| particle.is_still(grid))
            && state.queue.len() == 0
            && !state.frontier.is_support_due(&state.store)
            && !state.load.is_busy(state.site())
            && !(self.settings().flow && state.flow.is_awake(&state.surroundings()))
            && !(self.settings().flow && self.settings().tangible && state.flow.do_pieces_react(&state.debris, grid))
    }

    /// Whether [growth](Self::set_growth) changed a cell in the last tick, which [`is_quiet`](Self::is_quiet) leaves
    /// out. Like an event, it is not saved.
    pub fn has_grown(&self) -> bool {
        self.has_grown
    }

    /// How far through the last tick things are drawn.
    pub(crate) fn progress(&self) -> f64 {
        self.clock.progress
    }

    #[inline(never)]
    pub(crate) fn run_tick(&mut self) {
        self.stream_chunks(self.settings().loads_per_tick as usize);
        self.make_queued_edits();
        if !self.state.debris.is_empty() || self.grid().has_imprint() {
            self.debris_context().make_way();
        }
        let thrown = if self.settings().flow { self.run_flow() } else { Vec::new() };
        self.grow();

        let (mut context, frontier) = self.state.debris_context(&mut self.events);
        let first_new_piece = context.debris.next_id;
        context.detach_unsupported(frontier);
        context.spend_blasts(first_new_piece);
        self.bear_load();
        self.debris_context().step(thrown);

        self.state.ticks += 1;
        self.flush_events();
    }

    fn make_queued_edits(&mut self) {
        for _ in 0..self.settings().edits_per_tick {
            let Some((id, edit)) = self.state.queue.pop() else { return };
            let outcome = self.run_edit(&edit);
            self.events.push(TerrainEvent::EditDone { edit: id, outcome });
        }
    }

    fn grow(&mut self) {
        let state = &mut self.state;
        let step = GrowthStep {
            random: state.setup.random(Purpose::Growth, state.ticks),
            store: &mut state.store,
            rules: &state.growth,
            tick: state.ticks,
            tick_length: state.setup.settings.tick_length,
            changed: false,
        };
        let residents = state.extent.residents();
        self.has_grown = step.run(|chunk| residents.and_then(|residents| residents.loaded_at(chunk)).unwrap_or(0));
    }
}
