//! Running a scene.

use std::time::Instant;

use landslip::TerrainEvent::{ChunkGenerated, ChunkLoaded, ChunkUnloaded};
use landslip::{Command, Edit, Motion, Terrain, TerrainEvent};

use crate::error::{Error, Result};
use crate::report::{Break, Fall, Landed, Loose, Report, Walked};
use crate::scene::{Scene, Walker};

impl<const N: usize> Scene<N> {
    /// Runs the scene's ticks on its terrain, and shows `watch` the terrain and the walkers after each.
    ///
    /// A scene has no physics engine, so the [rigid](Motion::Rigid) pieces of a saved world go on by tumbling.
    pub fn run(&mut self, mut watch: impl FnMut(&Terrain<N>, &[Walker<N>])) -> Result<Report> {
        self.try_run(|terrain, walkers| {
            watch(terrain, walkers);
            Ok(())
        })
    }

    /// Like [`run`](Self::run), for a `watch` that may change the terrain, or end the run with an error.
    pub fn try_run(&mut self, mut watch: impl FnMut(&mut Terrain<N>, &[Walker<N>]) -> Result<()>) -> Result<Report> {
        // A replay has its bodies' moves recorded.
        if self.playback.is_none() && self.ticks > 0 {
            tumble_rigid_pieces(&mut self.terrain)?;
        }
        let mut islands = Vec::new();
        let mut breaks = Vec::new();
        let mut impacts = Vec::new();
        let mut tick_ms = Vec::new();
        let mut quiet_since = 0;
        for tick in 0..self.ticks {
            let start = Instant::now();
            let busy = self.run_tick(tick)?;
            let terrain = &mut self.terrain;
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
                    &TerrainEvent::GaveWay { point, stress, crushed, .. } => {
                        breaks.push(Break { tick, position: point.into(), stress, is_crushed: crushed });
                    }
                    _ => {}
                }
            }
            watch(terrain, &self.walkers)?;
        }
        let terrain = &self.terrain;
        let named = |(id, balance)| Ok::<_, Error>((terrain.materials().get(id)?.name.clone(), balance));
        let walked =
            |it: &Walker<N>| Walked { position: it.character.position().into(), footing: it.character.footing() };
        let is_bounded = terrain.generator().is_none();
        Ok(Report {
            ticks: self.ticks,
            hash: terrain.state_hash(),
            quiet_since: (quiet_since < self.ticks || quiet_since == 0).then_some(quiet_since),
            materials: is_bounded.then(|| terrain.ledger().balances().into_iter().map(named).collect()).transpose()?,
            islands,
            breaks,
            impacts,
            pieces: terrain.all_debris().map(Loose::of).collect(),
            walkers: self.walkers.iter().filter(|it| it.mob.is_none()).map(walked).collect(),
            mobs: self.walkers.iter().filter(|it| it.mob.is_some()).map(walked).collect(),
            divergence: self.playback.as_ref().and_then(|playback| playback.divergence().cloned()),
            tick_ms,
        })
    }

    /// Runs the tick with this number: its cues, the terrain's tick, and a step of each walker. It says whether a cue did
    /// anything, or a piece, dust or a walker moved. It is for a program that has its own loop, and may go past the scene's end.
    pub fn run_tick(&mut self, tick: u64) -> Result<bool> {
        let terrain = &mut self.terrain;
        let mut busy = has_debris_in_motion(terrain);
        let first = self.cues.partition_point(|cue| cue.tick < tick);
        for cue in self.cues[first..].iter().take_while(|cue| cue.tick == tick) {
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
            busy |= playback.commands().iter().any(|it| {
                !matches!(it, Command::SetViewer { .. } | Command::MoveBodies(_) | Command::ShowCharacter { .. })
            });
        } else {
            terrain.tick();
        }
        for (number, walker) in (0..).zip(&mut self.walkers) {
            let before = walker.character.position();
            let (stepped, hole) = walker.step(terrain)?;
            // A replay has what its characters did recorded.
            if self.playback.is_none() {
                walker.character.act_on(terrain, 0, landslip::CharacterId(number), &stepped)?;
                if let Some(hole) = hole {
                    terrain.carve(hole)?;
                }
            }
            busy |= walker.character.position() != before;
        }
        Ok(busy)
    }
}

/// Gives the engine's solver the pieces that a game's physics engine would have moved, and those still to come loose.
fn tumble_rigid_pieces<const N: usize>(terrain: &mut Terrain<N>) -> Result<()> {
    if terrain.settings().motion == Motion::Rigid {
        terrain.configure(|settings| settings.motion = Motion::Tumble)?;
    }
    let bodies = terrain.all_debris().filter(|piece| piece.body().is_some());
    for id in Vec::from_iter(bodies.map(|piece| piece.id())) {
        terrain.release_debris(id)?;
    }
    Ok(())
}

/// What sleeps, or waits for a chunk, is not in motion.
fn has_debris_in_motion<const N: usize>(terrain: &Terrain<N>) -> bool {
    let (has_dust, has_pieces) = (terrain.particles().len() > 0, terrain.all_debris().len() > 0);
    // The pieces are gone through last, so that a quiet tick costs nothing for those that sleep.
    (has_dust || has_pieces) && !terrain.is_quiet() && (has_dust || terrain.all_debris().any(|it| !it.is_asleep()))
}
