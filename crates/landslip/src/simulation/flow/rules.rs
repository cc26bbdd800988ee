//! The materials' behavior, in the form that a step reads it.

use crate::data::grid::{Chunk, Plane, Share};
use crate::data::material::{ByteSet, MaterialId, Materials, Phase, Reaction, Transition};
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
        /// Which of the two has to touch air or a gas as well: the cell itself, and its partner.
        needs_air: [bool; 2],
    },
}

/// One way for a material to become another.
#[derive(Clone, Copy)]
pub(super) struct Conversion {
    pub from: u8,
    pub into: u8,
    pub trigger: Trigger,
    /// For each step, out of 2^32.
    pub chance: u64,
    /// A gas that turns its partner into more of itself, or into what gives that off, stays on it and does not decay, as
    /// a flame does on wood.
    pub clings: bool,
    /// The reaction that it is, if it is one.
    pub reaction: Option<Reaction>,
    /// Which dice it rolls.
    pub dice: usize,
}

impl Conversion {
    fn of_reaction(reaction: &Reaction, all: &[Reaction], phases: &[Option<Phase>; 256]) -> Self {
        let mut sides = [0, 1].map(|side| {
            (byte_of(reaction.between[side]), byte_of(reaction.into[side]), side == 1 && reaction.needs_air)
        });
        // A step looks for the rarer of the two materials: a gas before a liquid, and never air.
        sides.sort_by_key(|&(from, ..)| std::cmp::Reverse(phases[usize::from(from)]));
        let [(from, into, needs_air), (partner, partner_into, partner_needs_air)] = sides;
        let clings = phases[usize::from(from)] == Some(Phase::Gas)
            && partner != from
            && (partner_into == from || (partner_into != partner && gives_off(all, partner_into, from)));
        let trigger = Trigger::Touch { partner, into: partner_into, needs_air: [needs_air, partner_needs_air] };
        Self {
            from,
            into,
            trigger,
            chance: out_of_certain(reaction.chance),
            clings,
            reaction: Some(*reaction),
            dice: 0,
        }
    }

    /// Whether it changes some material, and no indestructible one.
    fn has_effect(&self, materials: &Materials) -> bool {
        let (partner, partner_into) = match self.trigger {
            Trigger::Touch { partner, into, .. } => (partner, into),
            Trigger::Time | Trigger::Rest => (0, 0),
        };
        let is_allowed = |from: u8, into: u8| from == into || materials.of(from).destructible;
        let changes_any = self.from != self.into || partner != partner_into;
        changes_any && is_allowed(self.from, self.into) && is_allowed(partner, partner_into)
    }
}

pub(super) struct Rules {
    /// `None` for air.
    phases: [Option<Phase>; 256],
    /// Air, the gases, and then liquids and powders together, each from the lightest. Solids are last.
    ranks: [u8; 256],
    /// The share of steps in which a material moves sideways, out of 2^32.
    fluidity: [u64; 256],
    /// The reactions come first, so that a flame has found its fuel before it has a chance to decay.
    pub conversions: Vec<Conversion>,
    /// For each material, those that it needs one of beside it to change. That is air if it needs none.
    partners: Vec<ByteSet>,
    /// The solids that can change with no powder, liquid or gas near.
    pub lively_solids: ByteSet,
    /// For each material, those that it reacts with.
    reactants: Vec<ByteSet>,
}

const CERTAIN: u64 = 1 << 32;

impl Rules {
    pub fn new(materials: &Materials, settings: &Settings) -> Self {
        let mut phases = [None; 256];
        let mut fluidity = [CERTAIN; 256];
        for (byte, material) in materials.by_byte().skip(1) {
            phases[usize::from(byte)] = Some(material.phase);
            if material.phase == Phase::Liquid {
                fluidity[usize::from(byte)] = out_of_certain(1.0 / (1.0 + material.viscosity));
            }
        }
        let conversions = conversions(materials, settings, &phases);
        let is_still = |byte: u8| matches!(phases[usize::from(byte)], None | Some(Phase::Solid));
        let lively_solids =
            conversions.iter().map(|conversion| conversion.from).filter(|&from| is_still(from)).collect();
        let mut partners = vec![ByteSet::EMPTY; 256];
        for conversion in &conversions {
            let partner = if let Trigger::Touch { partner, .. } = conversion.trigger { partner } else { 0 };
            partners[usize::from(conversion.from)].set(partner, true);
        }
        let mut reactants = vec![ByteSet::EMPTY; 256];
        for conversion in &conversions {
            if let Trigger::Touch { partner, .. } = conversion.trigger {
                reactants[usize::from(conversion.from)].set(partner, true);
                reactants[usize::from(partner)].set(conversion.from, true);
            }
        }
        Self { reactants, phases, ranks: ranks(materials), fluidity, conversions, partners, lively_solids }
    }

    /// Those of some materials, which include air, that can change by themselves or by the others.
    #[inline]
    pub fn starters_among(&self, present: ByteSet) -> ByteSet {
        present.iter().filter(|&byte| self.partners[usize::from(byte)].meets(present)).collect()
    }

    /// The materials that react with any of some.
    pub fn reactants_of(&self, materials: ByteSet) -> ByteSet {
        materials.iter().fold(ByteSet::EMPTY, |all, byte| all.union(self.reactants[usize::from(byte)]))
    }

    /// The number of the conversion in which two materials react, in either order.
    #[inline]
    pub fn reaction_between(&self, a: u8, b: u8) -> Option<usize> {
        let is_between = |it: &Conversion| matches!(it.trigger, Trigger::Touch { partner, .. } if [(a, b), (b, a)].contains(&(it.from, partner)));
        self.reactants[usize::from(a)].contains(b).then(|| self.conversions.iter().position(is_between))?
    }

    /// The number of the conversion in which a solid decays.
    pub fn decay_of(&self, byte: u8) -> Option<usize> {
        let is_decay = |it: &Conversion| it.from == byte && it.trigger == Trigger::Time;
        self.lively_solids.contains(byte).then(|| self.conversions.iter().rposition(is_decay))?
    }

    #[inline]
    pub fn phase(&self, byte: u8) -> Option<Phase> {
        self.phases[usize::from(byte)]
    }

    #[inline]
    pub fn rank(&self, byte: u8) -> u8 {
        self.ranks[usize::from(byte)]
    }

    /// Whether pressure can put a liquid where the material `other` is.
    #[inline]
    pub fn gives_way(&self, other: u8, liquid: u8) -> bool {
        self.rank(other) < self.rank(liquid) && self.phase(other) != Some(Phase::Powder)
    }

    /// Whether a liquid lifts the material `other`, which then floats on it.
    #[inline]
    pub fn floats_on(&self, other: u8, liquid: u8) -> bool {
        self.rank(other) < self.rank(liquid)
    }

    /// Whether a material may move sideways in a step. A viscous liquid waits for evenly spaced steps.
    pub fn spreads(&self, byte: u8, step: u64) -> bool {
        let fluidity = self.fluidity[usize::from(byte)];
        step.wrapping_mul(fluidity) % CERTAIN < fluidity
    }

    /// Whether a chunk has anything that could move or change.
    #[inline]
    pub fn is_lively<const N: usize>(&self, chunk: &Chunk<N>) -> bool {
        let has_lively_solid = |plane: &Plane<N>| plane.share(|byte| self.lively_solids.contains(byte)) != Share::None;
        chunk.planes().iter().any(|plane| plane.phase != Phase::Solid || has_lively_solid(plane))
    }
}

/// Whether a material turns the air beside it into a gas.
fn gives_off(reactions: &[Reaction], source: u8, gas: u8) -> bool {
    let sides = |reaction: &Reaction| [0, 1].map(|side| [reaction.between[side], reaction.into[side]].map(byte_of));
    reactions.iter().map(sides).any(|sides| sides.contains(&[source; 2]) && sides.contains(&[0, gas]))
}

fn out_of_certain(chance: f64) -> u64 {
    ((chance * CERTAIN as f64) as u64).clamp(1, CERTAIN)
}

fn byte_of(id: MaterialId) -> u8 {
    id.byte().unwrap_or(0)
}

fn ranks(materials: &Materials) -> [u8; 256] {
    let mut moving = Vec::new();
    for (byte, material) in materials.by_byte().skip(1) {
        if material.phase != Phase::Solid {
            moving.push((material.phase != Phase::Gas, material.density.to_bits(), byte));
        }
    }
    moving.sort_unstable();
    let mut ranks = [u8::MAX; 256];
    ranks[0] = 0;
    for (rank, (.., byte)) in (1..=u8::MAX).zip(moving) {
        ranks[usize::from(byte)] = rank;
    }
    ranks
}

fn conversions(materials: &Materials, settings: &Settings, phases: &[Option<Phase>; 256]) -> Vec<Conversion> {
    let mut conversions: Vec<_> = materials
        .reactions()
        .iter()
        .map(|reaction| Conversion::of_reaction(reaction, materials.reactions(), phases))
        .collect();
    for (from, material) in materials.by_byte() {
        for (trigger, transition) in [(Trigger::Time, material.decay), (Trigger::Rest, material.hardening)] {
            if let Some(Transition { into, seconds }) = transition {
                let chance = out_of_certain(settings.tick_length / seconds);
                conversions.push(Conversion {
                    from,
                    into: byte_of(into),
                    trigger,
                    chance,
                    clings: false,
                    reaction: None,
                    dice: 0,
                });
            }
        }
    }
    // A conversion that changes nothing would keep its cells awake for good.
    conversions.retain(|conversion| conversion.has_effect(materials));
    // What is no wall gets the last dice, so that adding furniture does not change how the rest of a world burns.
    let furniture = materials.forms().passable();
    let mut by_dice = Vec::from_iter(&mut conversions);
    by_dice.sort_by_key(|it| {
        furniture.contains(it.from)
            || matches!(it.trigger, Trigger::Touch { partner, .. } if furniture.contains(partner))
    });
    (0..).zip(by_dice).for_each(|(dice, conversion)| conversion.dice = dice);
    conversions
}
