//! A game for the tests: each player has a walker, and blasts and pours beside it.

use std::array::from_fn;
use std::collections::BTreeMap;

use fastrand::Rng;
use landslip::Edit;
use landslip::prelude::*;
use landslip_net::{Game, Input, Petition, Request, SharedWorld, Turn};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Quarry<const N: usize> {
    /// Each player's walker, the way that it goes, and the cells that they have blasted.
    pub players: BTreeMap<u64, (Character<N>, i8, u64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Action {
    #[default]
    Nothing,
    Walk(i8),
    /// This far from the player.
    Blast(i8),
    Pour(i8, bool),
}

pub fn at<const N: usize, T: Copy>(x: T, y: T, z: T) -> [T; N] {
    from_fn(|axis| [x, y, z][axis])
}

impl<const N: usize> Game<N> for Quarry<N> {
    type Action = Action;

    const VERSION: &'static str = "quarry 1";

    fn judge(&self, petition: Petition<N, Action>) -> Result<(), String> {
        match petition.request {
            Request::Edit(Edit::Fill(..)) => Err("no filling".into()),
            _ => Ok(()),
        }
    }

    fn on_input(&mut self, Turn { terrain, outcome, .. }: Turn<N>, input: &Input<N, Action>) {
        let newcomer = |player: u64| {
            let x =
                if terrain.generator().is_some() { 150 * (player as i32 % 4) } else { 20 + 50 * (player as i32 % 4) };
            (Character::new(at(x, 70, 6), CharacterSettings::platformer().scaled(0.3)).unwrap(), 0, 0)
        };
        match input {
            Input::Joined(player) => _ = self.players.insert(player.0, newcomer(player.0)),
            Input::Left(player) => {
                self.players.remove(&player.0);
                terrain.remove_viewer(ViewerId(player.0));
            }
            Input::Request(player, Request::Edit(_)) => {
                let dug = outcome.unwrap().edited.removed.total();
                self.players.entry(player.0).and_modify(|(.., score)| *score += dug);
            }
            Input::Request(player, Request::Action(action)) => {
                let (walker, way, score) = self.players.entry(player.0).or_insert_with(|| newcomer(player.0));
                let beside = |x: i8, y: f64| from_fn(|axis| walker.position()[axis] + [f64::from(x), y, 0.0][axis]);
                match *action {
                    Action::Nothing => {}
                    Action::Walk(new) => *way = new,
                    Action::Blast(x) => {
                        *score += terrain.explode(Explosion::new(beside(x, 3.0), 5)).unwrap().removed.total()
                    }
                    Action::Pour(x, is_wet) => {
                        let material = if is_wet { MaterialId::WATER } else { MaterialId::SAND };
                        terrain.deposit(Brush::new(Shape::ball(beside(x, 16.0), 2)).air_only(), material).unwrap();
                    }
                }
            }
            _ => {}
        }
    }

    fn tick(&mut self, Turn { terrain, .. }: Turn<N>) {
        for (&player, (walker, way, _)) in &mut self.players {
            walker
                .step(terrain, Intent::walk(at(*way, 0, 0)).with_jump(terrain.tick_count() % 40 < 20), 1.0 / 60.0)
                .unwrap();
            terrain.set_viewer(ViewerId(player), walker.position(), if N == 2 { 70 } else { 20 }).unwrap();
        }
    }
}

/// A hill of sand behind a dam, a lake, and a bridge.
pub fn bounded<const N: usize>() -> SharedWorld<N, Quarry<N>> {
    let mut terrain = Terrain::bounded(at(256, 128, 12)).unwrap();
    let mut stone = terrain.materials().get(MaterialId::STONE).unwrap().clone();
    stone.fracture = Fracture::Chunks(6);
    terrain.define_material(stone).unwrap();
    for ([x0, y0, x1, y1], material) in [
        ([0, 0, 256, 30], MaterialId::DIRT),
        ([40, 30, 90, 110], MaterialId::SAND),
        ([90, 30, 96, 112], MaterialId::STONE),
        ([150, 20, 230, 30], MaterialId::WATER),
        ([140, 30, 144, 50], MaterialId::STONE),
        ([140, 50, 240, 56], MaterialId::STONE),
    ] {
        terrain.fill(Shape::cuboid(at(x0, y0, 0), at(x1, y1, 12)), material).unwrap();
    }
    SharedWorld::new(terrain, Quarry::default())
}

pub fn infinite<const N: usize>() -> SharedWorld<N, Quarry<N>> {
    SharedWorld::new(Terrain::infinite(Archipelago::default(), 3).unwrap(), Quarry::default())
}

pub fn random_action(rng: &mut Rng) -> Action {
    match rng.u8(..4) {
        0 => Action::Walk(rng.i8(-30..=30)),
        1 => Action::Pour(rng.i8(-40..40), rng.bool()),
        _ => Action::Blast(rng.i8(-60..60)),
    }
}

/// Cuts the dam and the bridge's pier.
pub fn breach<const N: usize>() -> Edit<N> {
    Edit::Carve(Shape::cuboid(at(85, 31, 0), at(150, 44, 12)).into())
}
