//! A game's replay, with every kind of input. Its state has the engine's types that a game keeps for itself.

use landslip::character::Habitat;
use landslip::generate::Biome;
use landslip::prelude::*;
use landslip::{Command, Edit};
use landslip_net::{Game, Input, Limits, PlayerId, Recorder, Request, SharedWorld, Turn};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Result, at, edits, listing, worlds};

/// Its ticks move nothing. It only writes down its inputs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Diary<const N: usize> {
    characters: Vec<Character<N>>,
    mob: Mob<N>,
    behaviors: [Behavior<N>; 3],
    intent: Intent<N>,
    footings: [Footing; 5],
    habitat: Habitat,
    limits: Limits,
    inputs: Vec<Input<N, String>>,
}

impl<const N: usize> Game<N> for Diary<N> {
    type Action = String;

    const VERSION: &'static str = "diary 1";

    fn on_input(&mut self, _: Turn<N>, input: &Input<N, String>) {
        self.inputs.push(input.clone());
    }
}

impl<const N: usize> Diary<N> {
    fn new(terrain: &Terrain<N>) -> Result<Self> {
        let (settings, intent) = (CharacterSettings::platformer().scaled(0.25), Intent::walk(at(3.0, 0.0, -1.5)));
        let mut walker = Character::new(at(9, 7, 8), settings)?;
        walker.step(terrain, intent, 0.05)?;
        let mut jumper = walker.clone();
        jumper.step(terrain, intent.with_jump(true), 0.02)?;
        // It would take a whole scene to wedge it against a piece of debris.
        let mut wedged = json!(jumper);
        (wedged["jump_press"], wedged["stall"], wedged["touching"]) = (json!(0.04), json!([7.5, 0.1]), json!([3]));

        let behaviors = [Behavior::Wander, Behavior::Chase(at(20.0, 7.0, 8.0)), Behavior::Flee(at(1.0, 2.0, 3.0))];
        let mut mob = Mob::new(walker.clone(), 77);
        mob.settings.dig_power = Some(4.5);
        mob.step(terrain, behaviors[1], 0.05)?;
        let mut habitat = Habitat::default();
        habitat.biomes = vec![Biome::own(3)];
        Ok(Self {
            characters: vec![walker, jumper, serde_json::from_value(wedged)?],
            mob,
            behaviors,
            intent: intent.with_jump(true),
            footings: [Footing::Grounded, Footing::Airborne, Footing::Swimming, Footing::Buried, Footing::Waiting],
            habitat,
            limits: Limits::default(),
            inputs: Vec::new(),
        })
    }
}

pub fn listing<const N: usize>(world: &SharedWorld<N, Diary<N>>) -> Result<Value> {
    Ok(json!({ "terrain": listing::of(&world.terrain, world.terrain.region())?, "game": world.game }))
}

pub fn replay<const N: usize>() -> Result<(Vec<u8>, Value)> {
    let terrain = worlds::yard::<N>()?;
    let game = Diary::new(&terrain)?;
    let mut world = SharedWorld::new(terrain, game);
    let start = listing(&world)?;

    let player = PlayerId(u64::MAX);
    let build = Edit::Stamp(Shape::stamp(Stamp::new(edits::block()?), at(30, 7, 8)).into());
    let ticks = [
        vec![Input::Joined(player), Input::Request(player, Request::Action("wave".into()))],
        vec![],
        vec![Input::Request(player, Request::Edit(build)), Input::Command(Command::MarkStart)],
        vec![Input::Left(player)],
    ];
    let mut recorder = Recorder::of_world(&mut world, 1);
    for inputs in &ticks {
        recorder.tick(&mut world, inputs);
    }
    let bytes = recorder.finish(&mut world.terrain);
    Ok((bytes, json!({ "start": start, "end": listing(&world)? })))
}
