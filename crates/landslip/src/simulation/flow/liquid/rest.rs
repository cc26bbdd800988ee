//! When a body comes to rest, and why every body does.
//!
//! Whole cells, full pipes and thin films make the waves' own energy inexact, and in odd corners they could drive
//! themselves for ever. So the cells keep an account: a body may lift only as much as it has lately let fall. Its cells
//! therefore end no higher than they began. A body that has stirred for a while and let nothing fall is stuck,
//! and is left alone until something near it changes.

use super::bodies::Body;
use super::flux::Column;
use super::physics::{Physics, most};
use super::pipes::FALL_THAT_STARTS;
use super::waves::OutfallKind;
use crate::simulation::momentum::Spell;

/// A body is calm while its waves are lower than this, in cells.
const LOWEST_WAVE: f32 = 0.5;
/// The same for liquids in layers. Those see each other in whole cells, and keep jolting each other by as much.
const LOWEST_LAYERED_WAVE: f32 = 1.5;
/// It rests once it has been calm for this long, in the time that a fall of half a cell takes. A slosh is still for a
/// moment at each turn.
const CALM_TIME: f32 = 10.0;
/// It rests too if it has moved no cell up or down, or had no energy to speak of, for this many times as long.
const PATIENCE: u16 = 8;
/// That is less than the first figure, and the second for each column, in cells lifted by a cell.
const LEAST_ENERGY: [f64; 2] = [1.0, 0.01];
/// A trickle has no slosh to wait for, and holds up the puddle that feeds it, so it rests this many times sooner.
const TRICKLE_HASTE: u16 = 6;
/// The share of its energy that a body loses in a second. It is less than waves lose, so the account never holds them back.
const LOSS: f64 = 0.2;
/// A body has no more energy than this many times that of its motion, and so much for each column.
const MOST_ENERGY: [f64; 2] = [4.0, 1.0];

/// What becomes of a body after a step.
pub(super) enum Fate {
    /// With each column's share of its energy.
    Stirs(Spell),
    Rests,
    IsStuck,
}

/// `fallen` is how far its cells have gone down in this step, all together. It is no less than minus its energy.
pub(super) fn judge(body: &Body, fallen: f64, physics: &Physics) -> Fate {
    let (columns, old) = (body.members.len() as f64, body.spell);
    let motion = |Column { depth, momentum: [x, z], .. }: Column| (x * x + z * z) / most(depth, 1.0);
    let (total, greatest) = body
        .waves
        .columns
        .iter()
        .map(motion)
        .fold((0.0, 0.0), |(total, greatest), motion| (total + f64::from(motion), most(greatest, motion)));
    let kinetic = total / f64::from(2.0 * physics.gravity);
    let kept = (f64::from(old.energy) + fallen) / (1.0 + LOSS * f64::from(physics.tick_length));
    let energy = kept.min(MOST_ENERGY[0] * kinetic + MOST_ENERGY[1] * columns);

    let count = |ticks: u16, goes_on: bool| if goes_on { ticks.saturating_add(1) } else { 0 };
    let calm_time = (CALM_TIME / physics.gravity.sqrt()) as u16;
    // A fall is forgotten, or bodies that part and join would hand it on for ever, and never be found stuck.
    let has_fallen_lately = old.has_fallen && old.idle_ticks < calm_time.saturating_mul(PATIENCE / 2);
    let spell = Spell {
        energy: (energy / columns) as f32,
        calm_ticks: count(old.calm_ticks, is_calm(body, greatest, physics)),
        idle_ticks: count(old.idle_ticks, fallen == 0.0 || energy < LEAST_ENERGY[0] + LEAST_ENERGY[1] * columns),
        has_fallen: has_fallen_lately || fallen > 0.0,
    };
    let is_spent = spell.calm_ticks >= calm_time || spell.idle_ticks >= calm_time.saturating_mul(PATIENCE);
    let is_a_spent_trickle = spell.idle_ticks.max(spell.calm_ticks) > calm_time / TRICKLE_HASTE && is_trickle(body);
    if !is_spent && !is_a_spent_trickle {
        Fate::Stirs(spell)
    } else if spell.has_fallen {
        Fate::Rests
    } else {
        Fate::IsStuck
    }
}

/// Whether a body has too few cells to wet all its columns, and is nowhere deep.
fn is_trickle(body: &Body) -> bool {
    let cells = || body.members.iter().map(|member| member.cells as usize);
    body.pipes.is_empty() && cells().all(|cells| cells <= 2) && cells().sum::<usize>() < body.members.len()
}

/// A wave of height a on a depth h moves the liquid at a·√(g/h). `motion` is the greatest depth times speed squared.
fn is_calm(body: &Body, motion: f32, physics: &Physics) -> bool {
    let height = if body.is_layered { LOWEST_LAYERED_WAVE } else { LOWEST_WAVE };
    let waves = &body.waves;
    motion <= height * height * physics.gravity
        && waves.pipes.iter().all(|pipe| pipe.fall < (2.0 * height).min(FALL_THAT_STARTS))
        && !waves.outfalls.iter().any(|outfall| matches!(outfall.kind, OutfallKind::Drain { .. }))
}
