//! Keeping other copies of a terrain in step with it.

use super::{Command, Snapshot, Terrain};
use crate::base::error::Result;
use crate::data::grid::{ChunkPos, Mirror};
use crate::simulation::correction::{self, Agreement, Correction};
use crate::simulation::stream::{Extent, Sight, Viewer};

/// An entry of a terrain's [log](Terrain::keep_log). A copy that left one out would differ, so there is no other kind.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every entry is a command")]
pub enum Logged<const N: usize> {
    /// [`Terrain::apply`].
    Command(Command<N>),
    /// [`Terrain::restore`].
    Restore(Snapshot<N>),
}

/// Makes one follower's corrections, tick after tick, at the cost of what has changed near its viewer.
///
/// The leader keeps one for each follower, beside its own copy of that follower.
#[derive(Clone, Debug, Default)]
pub struct Corrector<const N: usize>(Agreement<N>);

impl<const N: usize> Corrector<N> {
    /// The least chunks that a correction may load, whatever the leader's own setting.
    const LEAST_LOADS: u32 = 32;

    /// Corrects the leader's copy of a follower, and returns the correction for the real one. It is `None` if a new replica is
    /// needed. Unlike [`Terrain::correction_for`], it loads a new view over several ticks, the nearest chunks first.
    #[inline(never)]
    pub fn correct(
        &mut self,
        leader: &Terrain<N>,
        follower: &mut Terrain<N>,
        viewer: Option<Viewer<N>>,
    ) -> Result<Option<Correction>> {
        let sight = viewer.map(|viewer| Sight::of(&viewer, leader.space())).transpose()?;
        let most_loads = leader.settings().loads_per_tick.max(Self::LEAST_LOADS) as usize;
        let mut agreement = std::mem::take(&mut self.0);
        let found = correction::between(&leader.state, &follower.state, sight, (&mut agreement, most_loads));
        let Some((correction, loads)) = found else { return Ok(None) };
        if !correction.is_empty() {
            follower.state.extent.borrow_generated(&leader.state.extent, &loads);
            follower.correct(correction.clone())?;
        }
        agreement.renew([&leader.state.store, &follower.state.store]);
        self.0 = agreement;
        Ok(Some(correction))
    }
}

impl<const N: usize> Terrain<N> {
    /// A hash of all that affects the future: cells, loaded or not, debris, dust, cuts and edits that
    /// wait, viewers, materials, rules, settings and the tick count. The ledger and events are left out.
    ///
    /// It is the same on every platform, and reads only the chunks that changed since the last call.
    #[inline(never)]
    pub fn state_hash(&self) -> u64 {
        self.state.hash()
    }

    /// A hash of a chunk's cells and [data](Self::chunk_data). A chunk that is not loaded has that of air.
    pub fn chunk_hash(&self, chunk: ChunkPos<N>) -> u64 {
        self.state.store.chunk_hash(chunk)
    }

    /// Starts or stops a log of each restore and each command that succeeds, whichever call made it. Stopping drops
    /// what has not been [taken](Self::take_log). A terrain has one log, which a `landslip_net::Recorder` uses.
    pub fn keep_log(&mut self, keep: bool) {
        if keep {
            self.log.get_or_insert_default();
        } else {
            self.log = None;
        }
    }

    /// What has been logged since the last call, each entry with the number of ticks that had run before it.
    pub fn take_log(&mut self) -> Vec<(u64, Logged<N>)> {
        self.log.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// A copy for another machine to [keep in step](crate::replica). It keeps no log.
    ///
    /// A bounded terrain is copied whole. The replica of an infinite world is a [follower](Self::is_follower): it starts
    /// with nothing loaded, and needs a [correction](Self::correction_for) after each tick.
    pub fn replica(&self) -> Self {
        let state = correction::follower_of(&self.state).unwrap_or_else(|| self.state.clone());
        Self {
            state,
            events: self.events.clone(),
            mirror: Mirror::default(),
            log: None,
            spare_readers: Default::default(),
            ..*self
        }
    }

    /// Whether it is a client's part of a server's infinite world. Such a terrain has only the chunks that corrections
    /// give it: calls that load do nothing, and what is edited outside those chunks is forgotten.
    pub fn is_follower(&self) -> bool {
        matches!(self.state.extent, Extent::Replicated(_))
    }

    /// What gives a follower this terrain's queue, and its cells, debris and dust in the loaded chunks that a viewer
    /// sees. It is `None` if the other is no follower or differs in anything else, and a new replica is needed.
    pub fn correction_for(&self, follower: &Self, viewer: Option<Viewer<N>>) -> Result<Option<Correction>> {
        let sight = viewer.map(|viewer| Sight::of(&viewer, self.space())).transpose()?;
        let found = correction::between(&self.state, &follower.state, sight, (&mut Agreement::default(), usize::MAX));
        Ok(found.map(|(correction, _)| correction))
    }

    /// Applies a correction to the follower that it was made for. Chunks load and unload with their events.
    pub fn correct(&mut self, correction: Correction) -> Result<()> {
        self.apply(&Command::Correct(correction)).map(drop)
    }
}
