//! What materials do, read straight from their definitions.

use super::AIR;
use crate::data::material::{Form, MaterialId, Materials, Phase, Reaction};
use crate::data::settings::Settings;

/// A chance of one, as the dice count it.
const CERTAIN: u64 = 1 << 32;

/// A material, and what it becomes.
#[derive(Clone, Copy)]
pub(super) struct Reactant {
    pub from: u8,
    pub into: u8,
    pub needs_air: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// Sharing a face with a partner, which may change too.
    Touch(Reactant),
    Decay,
    Hardening,
}

/// One way for a material to become another.
#[derive(Clone, Copy)]
pub(super) struct PlainConversion {
    /// The material whose cells roll the dice.
    pub own: Reactant,
    pub cause: Cause,
    /// For each step, out of [`CERTAIN`].
    pub chance: u64,
}

pub(super) struct PlainRules<'a> {
    materials: &'a Materials,
    /// The reactions, and then each material's decay and hardening.
    pub conversions: Vec<PlainConversion>,
}

impl<'a> PlainRules<'a> {
    pub fn new(materials: &'a Materials, settings: &Settings) -> Self {
        let mut rules = Self { materials, conversions: Vec::new() };
        for reaction in materials.reactions() {
            rules.add_reaction(reaction);
        }
        for (from, material) in materials.by_byte() {
            for (cause, transition) in [(Cause::Decay, material.decay), (Cause::Hardening, material.hardening)] {
                if let Some(transition) = transition {
                    let own = Reactant { from, into: byte_of(transition.into), needs_air: false };
                    rules.add(own, cause, settings.tick_length / transition.seconds);
                }
            }
        }
        rules
    }

    /// The dice know a conversion by its place in the list, but count those of what is no wall last.
    pub fn dice_of(&self, number: usize) -> usize {
        let rank = |number: usize| {
            let PlainConversion { own, cause, .. } = self.conversions[number];
            let partner = if let Cause::Touch(partner) = cause { partner } else { own };
            ([own, partner].iter().any(|it| self.materials.of(it.from).form != Form::Wall), number)
        };
        (0..self.conversions.len()).filter(|&other| rank(other) < rank(number)).count()
    }

    /// `None` for air.
    pub fn phase(&self, byte: u8) -> Option<Phase> {
        (byte != AIR).then(|| self.materials.of(byte).phase)
    }

    /// Air is the lightest, gases are next, and no solid is lighter than anything. Otherwise density decides, and then
    /// which material was defined first.
    pub fn is_lighter(&self, a: u8, b: u8) -> bool {
        match (self.phase(a), self.phase(b)) {
            (Some(Phase::Solid), _) | (_, None) => false,
            (None, _) | (_, Some(Phase::Solid)) => true,
            (Some(Phase::Gas), Some(Phase::Powder | Phase::Liquid)) => true,
            (Some(Phase::Powder | Phase::Liquid), Some(Phase::Gas)) => false,
            _ => (self.materials.of(a).density, a) < (self.materials.of(b).density, b),
        }
    }

    /// Whether a material may move sideways in a step. A liquid earns a share of a move in each step, and moves when
    /// the shares reach a whole number.
    pub fn spreads(&self, byte: u8, step: u64) -> bool {
        if self.phase(byte) != Some(Phase::Liquid) || step == 0 {
            return true;
        }
        let share = out_of_certain(1.0 / (1.0 + self.materials.of(byte).viscosity));
        step * share / CERTAIN > (step - 1) * share / CERTAIN
    }

    /// Whether it is a gas that turns another material into more of itself, or into what turns air into that.
    pub fn clings(&self, conversion: &PlainConversion) -> bool {
        let Cause::Touch(partner) = conversion.cause else { return false };
        let own = conversion.own.from;
        let gives_it_off = |other: &PlainConversion| {
            let is_emission = matches!(other.cause, Cause::Touch(air) if (air.from, air.into) == (AIR, own));
            is_emission && other.own.from == partner.into && other.own.into == partner.into
        };
        let is_fuel =
            partner.into == own || (partner.into != partner.from && self.conversions.iter().any(gives_it_off));
        self.phase(own) == Some(Phase::Gas) && partner.from != own && is_fuel
    }

    /// The dice are rolled by a gas before a liquid, a powder, a solid and air, and else by the first that is named.
    fn add_reaction(&mut self, reaction: &Reaction) {
        let [first, second] = [0, 1].map(|side| Reactant {
            from: byte_of(reaction.between[side]),
            into: byte_of(reaction.into[side]),
            needs_air: reaction.needs_air && side == 1,
        });
        if self.phase(second.from) > self.phase(first.from) {
            self.add(second, Cause::Touch(first), reaction.chance);
        } else {
            self.add(first, Cause::Touch(second), reaction.chance);
        }
    }

    /// Adds a conversion, unless it changes nothing, or would change an indestructible material.
    fn add(&mut self, own: Reactant, cause: Cause, chance: f64) {
        let mut changing = vec![own];
        if let Cause::Touch(partner) = cause {
            changing.push(partner);
        }
        changing.retain(|reactant| reactant.from != reactant.into);
        if !changing.is_empty() && changing.iter().all(|reactant| self.materials.of(reactant.from).destructible) {
            self.conversions.push(PlainConversion { own, cause, chance: out_of_certain(chance) });
        }
    }
}

fn byte_of(id: MaterialId) -> u8 {
    id.byte().expect("the material is defined")
}

fn out_of_certain(chance: f64) -> u64 {
    (chance.min(1.0) * CERTAIN as f64).max(1.0) as u64
}
