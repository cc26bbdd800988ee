//! Replays that between them have every command.
//!
//! Nothing moves in their ticks, so they play the same in a release that simulates differently.

use landslip::physics::BodyState;
use landslip::prelude::*;
use landslip::{ChunkPos, Command, Edit, Grid, Outcome, Viewer};
use landslip_net::Recorder;
use serde_json::{Value, json};

use crate::{GAME_DATA, Result, at, edits, listing, worlds};

/// Records a terrain, and keeps its own list of the commands.
struct Take<const N: usize> {
    terrain: Terrain<N>,
    recorder: Recorder<N>,
    area: Region<N>,
    start: Value,
    /// Those of each tick that has run, and of the one to come.
    commands: Vec<Vec<Command<N>>>,
}

impl<const N: usize> Take<N> {
    fn new(mut terrain: Terrain<N>, area: Region<N>, check_every: u64) -> Result<Self> {
        let start = listing::of(&terrain, area)?;
        let recorder = Recorder::new(&mut terrain, check_every).with_game_data(GAME_DATA);
        Ok(Self { terrain, recorder, area, start, commands: vec![Vec::new()] })
    }

    fn apply(&mut self, command: Command<N>) -> Result<Outcome<N>> {
        let outcome = self.terrain.apply(&command)?;
        self.commands.last_mut().ok_or("there is no tick to come")?.push(command);
        Ok(outcome)
    }

    fn tick(&mut self) {
        self.terrain.tick();
        self.recorder.after_tick(&mut self.terrain);
        self.commands.push(Vec::new());
    }

    /// A last tick, with a command after it.
    fn finish(mut self, last: Command<N>) -> Result<(Vec<u8>, Value)> {
        self.terrain.tick();
        self.apply(last)?;
        self.end()
    }

    fn end(mut self) -> Result<(Vec<u8>, Value)> {
        let bytes = self.recorder.finish(&mut self.terrain);
        let listing = json!({
            "area": self.area,
            "version": landslip::VERSION,
            "game_data": GAME_DATA,
            "start": self.start,
            "commands": self.commands,
            "end": listing::of(&self.terrain, self.area)?,
        });
        Ok((bytes, listing))
    }
}

/// All that a bounded terrain takes.
pub fn of_every_command<const N: usize>(edits: &[Edit<N>]) -> Result<(Vec<u8>, Value)> {
    let yard = worlds::yard::<N>()?;
    let area = yard.region();
    let mut take = Take::new(yard, area, 2)?;
    for edit in edits {
        take.apply(Command::Edit(edit.clone()))?;
    }
    take.tick();
    take.apply(Command::QueueEdit { priority: -4, edit: Edit::Carve(Shape::ball(at(58, 7, 8), 1).into()) })?;
    take.apply(Command::SetChunkData { chunk: ChunkPos([1; N]), bytes: vec![0, 1, 255] })?;
    take.apply(Command::StepFlow)?;
    // A tick with no command and no check has no frame.
    for _ in 0..3 {
        take.tick();
    }
    make_and_remove_pieces(&mut take)?;
    take.tick();

    let glass = take.apply(Command::DefineMaterial(worlds::glass()?))?.material.ok_or("no material was defined")?;
    take.apply(Command::DefineMaterial(MaterialDef::new("mud", [90, 60, 30])))?;
    take.apply(Command::DefineReaction(Reaction::new([glass, MaterialId::LAVA], [MaterialId::LAVA; 2], 0.5)))?;
    take.apply(Command::SetAnchors(worlds::odd_anchors()))?;
    take.apply(Command::SetGrowth(worlds::odd_growth()?))?;
    take.apply(Command::SetPlacement { origin: at(0.5, -8.0, 3.0), cell_size: 2.0 })?;
    take.apply(Command::Configure(worlds::odd_settings::<N>()))?;
    take.apply(Command::AddMargin(5))?;
    take.finish(Command::MarkStart)
}

fn make_and_remove_pieces<const N: usize>(take: &mut Take<N>) -> Result<()> {
    let block = Stamp::new(edits::block()?);
    let block_at = |x: i32| Shape::stamp(block.clone(), at(x, 30, 8));
    let ways_to_loosen = [
        Command::Loosen(block_at(0).into()),
        Command::ExtractUnanchored(None),
        Command::ExtractUnanchored(Some(worlds::odd_anchors())),
    ];
    for (x, command) in (0..).step_by(5).zip(ways_to_loosen) {
        take.apply(Command::Edit(Edit::Stamp(block_at(x).into())))?;
        take.apply(command)?;
    }
    let debris = take.apply(Command::SpawnDebris { stamp: block_at(20), velocity: at(1.0, 2.0, 3.0) })?.debris[0];
    take.apply(Command::PushDebris { debris, change: at(-0.5, 4.0, 0.25) })?;
    take.apply(Command::SetPersistent { debris, persistent: true })?;
    take.apply(Command::MoveBodies(vec![(debris, worlds::turned_body(at(21.0, 30.5, 8.5)))]))?;
    take.apply(Command::SpawnPersistent(block_at(30)))?;
    for piece in Vec::from_iter(take.terrain.all_debris().map(|piece| piece.id())) {
        take.apply(Command::RemoveDebris(piece))?;
    }
    Ok(())
}

/// The commands for a piece that tumbles. It is gone before the tick.
pub fn of_steering<const N: usize>() -> Result<(Vec<u8>, Value)> {
    let mut yard = worlds::yard::<N>()?;
    yard.configure(|settings| settings.motion = Motion::Tumble)?;
    let area = yard.region();
    let mut take = Take::new(yard, area, 1)?;
    let (shape, contents) = (Shape::cuboid(at(20, 30, 6), at(26, 33, 10)), Cell::colored(MaterialId::WOOD, [9, 80, 7]));
    let debris = take.apply(Command::SpawnProp { shape, contents, velocity: at(1.0, -2.0, 0.5) })?.debris[0];
    let pose = take.terrain.debris(debris).ok_or("there is no prop")?.pose();
    let path = landslip::Path::new().move_by(at(0, 5, 0), 1).turn_about(at(25, 35, 8), [0, 0, 1], 0.25, 2).repeat();
    for command in [
        Command::PushDebrisAt { debris, point: at(21.0, 31.0, 7.0), impulse: at(0.0, 12.5, -1.0) },
        Command::SetDebrisVelocity { debris, velocity: at(3.0, 0.0, 1.0), spin: [0.0, 0.0, -0.75] },
        Command::SetDebrisPose { debris, pose },
        Command::DriveDebris { debris, path: Some(path) },
        Command::DriveDebris { debris, path: None },
        Command::RemoveDebris(debris),
        // What breaks depends on the release, so this blow is in the open air.
        Command::Strike(landslip::Blow::new(at(43, 42, 8), at(30.0, -4.0, 1.0), 2.5).with_radius(1.5)),
    ] {
        take.apply(command)?;
    }
    take.finish(Command::MarkStart)
}

/// A character's box is shown, and hidden again.
pub fn of_showing<const N: usize>() -> Result<(Vec<u8>, Value)> {
    let yard = worlds::yard::<N>()?;
    let (area, id) = (yard.region(), landslip::CharacterId(7));
    let mut take = Take::new(yard, area, 1)?;
    let cells = Some(Region::new(at(20, 30, 6), at(23, 37, 9)));
    take.apply(Command::ShowCharacter { id, cells })?;
    take.finish(Command::ShowCharacter { id, cells: None })
}

/// A game's own weight comes and goes.
pub fn of_weighing<const N: usize>() -> Result<(Vec<u8>, Value)> {
    let yard = worlds::yard::<N>()?;
    let (area, id) = (yard.region(), worlds::LORRY);
    let mut take = Take::new(yard, area, 1)?;
    take.apply(Command::SetWeight { id, weight: Some(landslip::Weight::new(at(20.5, 30.0, 6.25), 12.5)) })?;
    take.finish(Command::SetWeight { id, weight: None })
}

pub fn of_marking<const N: usize>() -> Result<(Vec<u8>, Value)> {
    let yard = worlds::yard::<N>()?;
    let (area, brush) = (yard.region(), || Brush::new(Shape::ball(at(20, 5, 8), 4)));
    let mut take = Take::new(yard, area, 1)?;
    take.apply(Edit::Deposit(brush(), Cell::tagged(MaterialId::LADDER, 7)).into())?;
    take.apply(Edit::Tag(Shape::ball(at(21, 5, 8), 2).into(), u32::MAX).into())?;
    take.apply(Edit::Dig(brush(), 6.5).into())?;
    take.apply(Edit::Heal(brush(), 0.25).into())?;
    take.finish(Edit::MarkObject(brush()).into())
}

/// The commands of an infinite world.
pub fn of_streaming<const N: usize>() -> Result<(Vec<u8>, Value)> {
    let mut take = Take::new(worlds::beams::<N>()?, worlds::frontier_area(), 1)?;
    take.apply(Command::SetViewer { id: ViewerId(9), viewer: Some(Viewer::new(at(16.5, 16.0, 15.0), 4.5)) })?;
    take.apply(Command::LoadInView)?;
    take.tick();
    take.apply(Command::LoadCells(Region::of_cell(at(130, 10, 8))))?;
    take.finish(Command::SetViewer { id: ViewerId(9), viewer: None })
}

/// A client's part of a world, which gets a chunk whole and then one cell of it.
pub fn of_corrections<const N: usize>() -> Result<(Vec<u8>, Value)> {
    let mut leader = worlds::beams::<N>()?;
    leader.load_cells(worlds::frontier_area())?;
    leader.set_chunk_data(ChunkPos([0; N]), b"changed")?;
    let mut take = Take::new(leader.replica(), worlds::frontier_area(), 1)?;
    take.apply(worlds::correction(&take.terrain, &leader)?)?;
    take.tick();
    leader.tick();
    leader.set_cell(at(2, 12, 8), MaterialId::CRYSTAL)?;
    take.apply(worlds::correction(&take.terrain, &leader)?)?;
    take.finish(Command::MarkStart)
}

/// A client's part of a world, which after its only tick gets pieces, dust and every kind of queued edit, and then changes
/// to those.
pub fn of_catching_up<const N: usize>(edits: &[Edit<N>]) -> Result<(Vec<u8>, Value)> {
    let mut leader = worlds::beams::<N>()?;
    leader.define_material(MaterialDef::new("steel", [120, 130, 145]))?;
    leader.load_cells(worlds::frontier_area())?;
    let mut take = Take::new(leader.replica(), worlds::frontier_area(), 1)?;
    take.terrain.tick();
    leader.tick();

    let block = |x: i32| Ok::<_, Box<dyn std::error::Error>>(Shape::stamp(Stamp::new(edits::block()?), at(x, 26, 20)));
    let falling = leader.spawn_debris(block(2)?, at(3.5, 7.0, -1.0))?[0];
    let rigid = leader.spawn_persistent(block(10)?)?[0];
    let retired = leader.spawn_debris(block(18)?, [0; N])?[0];
    let spray = |contents: Cell| Grid::from_fn(Region::of_size(at(2, 1, 1)), |_| contents).map(Stamp::new);
    leader.spawn_debris(Shape::stamp(spray(MaterialId::WATER.into())?, at(26, 27, 20)), at(1, 2, 3))?;
    for (priority, edit) in (-3..).zip(edits) {
        leader.queue_edit(-priority, edit.clone())?;
    }
    take.apply(worlds::correction(&take.terrain, &leader)?)?;

    leader.push_debris(falling, at(1, 1, 1))?;
    let mut state = BodyState::at(at(12.25, 27.5, 21.0)).with_angle(0.5);
    (state.velocity, state.spin, state.is_grounded) = (at(4.0, -2.0, 1.0), [0.0, 0.0, 1.5], true);
    leader.move_bodies([(rigid, state)])?;
    leader.remove_debris(retired)?;
    let red_sand = Cell::colored(MaterialId::SAND, [200, 30, 30]);
    leader.spawn_debris(Shape::stamp(spray(red_sand)?, at(26, 29, 20)), at(-1, 0, 0))?;
    take.apply(worlds::correction(&take.terrain, &leader)?)?;
    take.end()
}

/// Restores on either side of a tick, which write a chunk and erase one.
pub fn of_restores<const N: usize>() -> Result<(Vec<u8>, Value)> {
    let mut yard = worlds::yard::<N>()?;
    let (area, bare) = (yard.region(), yard.snapshot());
    yard.set_cell(at(70, 90, 0), MaterialId::WOOD)?;
    let marked = yard.snapshot();
    let mut take = Take::new(yard, area, 1)?;
    take.tick();
    take.terrain.restore(&marked);
    take.tick();
    take.terrain.tick();
    take.terrain.restore(&bare);
    take.recorder.after_tick(&mut take.terrain);
    take.commands.push(Vec::new());
    take.finish(Command::MarkStart)
}
