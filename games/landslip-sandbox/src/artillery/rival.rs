//! The tank that the computer drives.

use bevy::math::{DVec2, dvec2};
use bevy_landslip::prelude::*;

use super::battle::{Battle, Orders, Tool};

const TICKS_BETWEEN_SHOTS: u64 = 300;

/// The rival lobs a shell at the player now and then, and is a poor judge of distance.
pub fn orders(battle: &Battle, terrain: &Terrain2, [own, target]: [u64; 2]) -> Option<Orders> {
    let (own, target) = (battle.tanks.get(&own)?, battle.tanks.get(&target)?);
    let mut luck = fastrand::Rng::with_seed(terrain.tick_count() / TICKS_BETWEEN_SHOTS);
    let range = (target.center().x - own.center().x) * (0.8 + 0.4 * luck.f64());
    // At 60° a shell goes 2.6 times as far as its aim is from the tank.
    let aim: DVec2 = own.center() + dvec2(0.5 * range, 0.866 * range.abs()) / 2.6;
    let fires = terrain.tick_count() % TICKS_BETWEEN_SHOTS == TICKS_BETWEEN_SHOTS - 1;
    Some(Orders { aim: aim.as_i16vec2().into(), using: fires.then_some(Tool::Shell), ..Orders::default() })
}
