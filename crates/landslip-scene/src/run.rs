//! Running a scene.

use std::time::Instant;

use landslip::TerrainEvent::{ChunkGenerated, ChunkLoaded, ChunkUnloaded};
use landslip::{Command, Edit, Motion, Terrain, TerrainEvent};

use crate::error::{Error, Result};
use crate::report::{Fall, Landed, Report, Walked};
use crate::scene::{Scene, Walker};

/// Moves a terrain's rigid debris by one tick.
pub type PhysicsStep<'a, const N: usize> = dyn FnMut(&mut Terrain<N>) -> Result<()> + 'a;
/// Sees the terrain and the walkers after a tick.
pub type Watch<'a, const N: usize> = dyn FnMut(&mut Terrain<N>, &[Walker<N>]) -> Result<()> + 'a;

impl<const N: usize> Scene<N> {
    /// Whether the scene has rigid debris, which only a physics engine moves. A replay has the moves recorded.
    pub fn needs_physics(&self) -> bool {
        let has_bodies = self.terrain.all_debris().any(|piece| piece.body().is_some());
        self.playback.is_none() && (has_bodies || self.terrain.settings().motion == Motion::Rigid)
    }

    /// Runs the scene's ticks on its terrain, and shows `watch` the terrain and the walkers after each.
    /// It refuses a scene that [needs physics](Self::needs_physics).
    ///
    /// ```
    /// # use landslip_scene::AnyScene;
    /// let text = "[terrain]\nsize = [64, 64]\n[debris]\nmode = 'rigid'";
    /// let AnyScene::Flat(mut scene) = AnyScene::parse(text, "rigid.toml".as_ref())? else { unreachable!() };
    /// assert!(scene.run(|_, _| {}).unwrap_err().to_string().contains("needs a physics engine"));
    /// # Ok::<(), landslip_scene::Error>(())
    /// ```
    pub fn run(&mut self, mut watch: impl FnMut(&Terrain<N>, &[Walker<N>])) -> Result<Report> {
        if self.needs_physics() {
            return Err(Error::in_file(&self.path, "rigid debris needs a physics engine: give one to `run_with`"));
        }
        self.run_with(&mut |_| Ok(()), &mut |terrain, walkers| {
            watch(terrain, walkers);
            Ok(())
        })
    }

    /// Like [`run`](Self::run), with a step of a physics engine after each tick that is not a replay's. An error from
    /// either function ends the run.
    pub fn run_with(&mut self, physics: &mut PhysicsStep<N>, watch: &mut Watch<N>) -> Result<Report> {
        let terrain = &mut self.terrain;
        let mut islands = Vec::new();
        let mut impacts = Vec::new();
        let mut tick_ms = Vec::new();
        let mut quiet_since = 0;
        let mut cues = self.cues.iter().peekable();
        for tick in 0..self.ticks {
            let start = Instant::now();
            let mut busy = terrain.all_debris().len() + terrain.particles().len() > 0 && !terrain.is_quiet();
            while let Some(cue) = cues.next_if(|cue| cue.tick <= tick) {
                let outcome = terrain.apply(&cue.command);
                let edited =
                    outcome.map_err(|cause| Error::in_file(&self.path, format!("at tick {tick}: {cause}")))?.edited;
                // Commands other than these two may change colors, which no count shows.
                busy |= !edited.removed.is_empty()
                    || !matches!(cue.command, Command::Edit(Edit::Carve(_)) | Command::SetViewer { .. });
            }
            if let Some(playback) = &mut self.playback {
                if !playback.tick(terrain).map_err(|cause| Error::in_file(&self.path, cause))? {
                    return Err(Error::in_file(&self.path, format!("the replay ends after {tick} ticks")));
                }
                busy |= playback
                    .commands()
                    .iter()
                    .any(|it| !matches!(it, Command::SetViewer { .. } | Command::MoveBodies(_)));
            } else {
                terrain.tick();
                physics(terrain)?;
            }
            for Walker { character, intent } in &mut self.walkers {
                let before = character.position();
                character.step(terrain, *intent, terrain.settings().tick_length)?;
                busy |= character.position() != before;
            }
            tick_ms.push(start.elapsed().as_secs_f64() * 1000.0);
            let is_streaming =
                |event: &_| matches!(event, ChunkGenerated { .. } | ChunkLoaded { .. } | ChunkUnloaded { .. });
            if busy || terrain.is_flowing() || terrain.has_grown() || !terrain.events().iter().all(is_streaming) {
                quiet_since = tick + 1;
            }
            for event in terrain.events() {
                match event {
                    TerrainEvent::Detached(island) => islands.push(Fall { tick, cells: island.cell_count() }),
                    TerrainEvent::Impact(it) => impacts.push(Landed { tick, cells: it.cell_count(), speed: it.speed }),
                    _ => {}
                }
            }
            watch(terrain, &self.walkers)?;
        }
        let named = |(id, balance)| Ok::<_, Error>((terrain.materials().get(id)?.name.clone(), balance));
        let is_bounded = terrain.generator().is_none();
        Ok(Report {
            ticks: self.ticks,
            hash: terrain.state_hash(),
            quiet_since: (quiet_since < self.ticks || quiet_since == 0).then_some(quiet_since),
            materials: is_bounded.then(|| terrain.ledger().balances().into_iter().map(named).collect()).transpose()?,
            islands,
            impacts,
            walkers: self
                .walkers
                .iter()
                .map(|it| Walked { position: it.character.position().into(), footing: it.character.footing() })
                .collect(),
            divergence: self.playback.as_ref().and_then(|playback| playback.divergence().cloned()),
            tick_ms,
        })
    }
}
