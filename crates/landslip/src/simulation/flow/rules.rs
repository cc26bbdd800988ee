//! The materials' behavior, in the form that a step reads it.

use crate::data::grid::{Chunk, Share};
use crate::data::material::{ByteSet, MaterialId, Materials, Phase, Transition};
use crate::data::settings::Settings;

/// What a cell needs in order to change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trigger {
    Time,
    Rest,
    /// A neighbor of one material, which becomes another.
    Touch {
        partner: u8,
        into: u8,
    },
}

/// One way for a material to become another.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub from: u8,
    pub into: u8,
    pub trigger: Trigger,
    /// For each step, out of 2^32.
    pub chance: u64,
    /// A gas that turns its partner into more of itself stays on it and does not decay, as a
    /// flame does on wood.
    pub clings: bool,
}

pub(super) struct Rules {
    /// `None` for air.
    phases: [Option<Phase>; 256],
    /// Air, the gases, and then liquids and powders together, each from the lightest. Solids are last.
    ranks: [u8; 256],
    /// The share of steps in which a material moves sideways, out of 2^32.
    fluidity: [u64; 256],
    pub changes: Vec<Change>,
    /// The solids that can change with no powder, liquid or gas near.
    lively_solids: ByteSet,
}

const CERTAIN: u64 = 1 << 32;

impl Rules {
    pub fn new(materials: &Materials, settings: &Settings) -> Self {
        let (mut phases, mut ranks, mut fluidity) = ([None; 256], [u8::MAX; 256], [CERTAIN; 256]);
        let mut moving = Vec::new();
        for (byte, material) in materials.by_byte().skip(1) {
            phases[usize::from(byte)] = Some(material.phase);
            if material.phase == Phase::Liquid {
                fluidity[usize::from(byte)] = out_of_certain(1.0 / (1.0 + material.viscosity));
            }
            if material.phase != Phase::Solid {
                moving.push((material.phase != Phase::Gas, material.density.to_bits(), byte));
            }
        }
        moving.sort_unstable();
        for (rank, byte) in (0..).zip([0].into_iter().chain(moving.into_iter().map(|(.., byte)| byte))) {
            ranks[usize::from(byte)] = rank;
        }
        let changes = changes(materials, settings, &phases);
        let is_still = |byte: u8| matches!(phases[usize::from(byte)], None | Some(Phase::Solid));
        let lively_solids = changes.iter().map(|change| change.from).filter(|&from| is_still(from)).collect();
        Self { phases, ranks, fluidity, changes, lively_solids }
    }

    #[inline]
    pub fn phase(&self, byte: u8) -> Option<Phase> {
        self.phases[usize::from(byte)]
    }

    #[inline]
    pub fn rank(&self, byte: u8) -> u8 {
        self.ranks[usize::from(byte)]
    }

    /// Whether a liquid's pressure can put it where `other` is.
    #[inline]
    pub fn gives_way(&self, other: u8, liquid: u8) -> bool {
        self.rank(other) < self.rank(liquid) && self.phase(other) != Some(Phase::Powder)
    }

    /// Whether a material may move sideways in a step. A viscous one waits for evenly spaced steps.
    pub fn spreads(&self, byte: u8, step: u64) -> bool {
        let fluidity = self.fluidity[usize::from(byte)];
        step.wrapping_mul(fluidity) % CERTAIN < fluidity
    }

    /// Whether a chunk has anything that could move or change.
    #[inline]
    pub fn is_lively<const N: usize>(&self, chunk: &Chunk<N>) -> bool {
        let lively =
            |plane: &crate::data::grid::Plane<N>| plane.share(|byte| self.lively_solids.contains(byte)) != Share::None;
        chunk.planes().iter().any(|plane| plane.phase != Phase::Solid || lively(plane))
    }
}

fn out_of_certain(chance: f64) -> u64 {
    ((chance * CERTAIN as f64) as u64).clamp(1, CERTAIN)
}

fn changes(materials: &Materials, settings: &Settings, phases: &[Option<Phase>; 256]) -> Vec<Change> {
    let byte = |id: MaterialId| id.byte().unwrap_or(0);
    let mut changes = Vec::new();
    for reaction in materials.reactions() {
        let mut sides = [0, 1].map(|side| (byte(reaction.between[side]), byte(reaction.into[side])));
        // The one that is looked for is the rarer: a gas before a liquid, and never air.
        sides.sort_by_key(|&(from, _)| std::cmp::Reverse(phases[usize::from(from)]));
        let [(from, into), (partner, partner_into)] = sides;
        let clings = phases[usize::from(from)] == Some(Phase::Gas) && partner_into == from && partner != from;
        let trigger = Trigger::Touch { partner, into: partner_into };
        changes.push(Change { from, into, trigger, chance: out_of_certain(reaction.chance), clings });
    }
    for (from, material) in materials.by_byte() {
        for (trigger, transition) in [(Trigger::Time, material.decay), (Trigger::Rest, material.hardening)] {
            changes.extend(transition.map(|Transition { into, seconds }| Change {
                from,
                into: byte(into),
                trigger,
                chance: out_of_certain(settings.tick_length / seconds),
                clings: false,
            }));
        }
    }
    // One that changes nothing would keep its cells awake for good.
    changes.retain(|change| {
        let partner = if let Trigger::Touch { partner, into } = change.trigger { (partner, into) } else { (0, 0) };
        let mut changed =
            [(change.from, change.into), partner].into_iter().filter(|(from, into)| from != into).peekable();
        changed.peek().is_some() && changed.all(|(from, _)| materials.of(from).destructible)
    });
    changes
}
