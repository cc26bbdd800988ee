//! The materials that every registry starts with.

use super::Phase::{Gas, Liquid, Powder, Solid};
use super::{MaterialDef, MaterialId, Phase, Reaction, Rgb, Rubble, Transition};

/// Name, phase, color, noise, opacity, glow, density and hardness.
type Row = (&'static str, Phase, Rgb, f32, f32, f32, f64, f64);

/// In the order of their ids.
#[rustfmt::skip]
const TABLE: [Row; 17] = [
    ("air",     Gas,    [  0,   0,   0], 0.00, 0.00, 0.0, 0.0012,    0.0),
    ("bedrock", Solid,  [ 52,  50,  58], 0.14, 1.00, 0.0, 3.0,    1000.0),
    ("stone",   Solid,  [128, 128, 128], 0.08, 1.00, 0.0, 2.6,      50.0),
    ("dirt",    Solid,  [124,  88,  56], 0.10, 1.00, 0.0, 1.5,      10.0),
    ("grass",   Solid,  [ 92, 160,  62], 0.10, 1.00, 0.0, 1.3,       8.0),
    ("wood",    Solid,  [150, 104,  58], 0.07, 1.00, 0.0, 0.7,      25.0),
    ("leaves",  Solid,  [ 56, 128,  54], 0.18, 1.00, 0.0, 0.2,       2.0),
    ("cactus",  Solid,  [ 74, 140,  84], 0.08, 1.00, 0.0, 0.6,       6.0),
    ("crystal", Solid,  [130, 214, 240], 0.06, 0.75, 0.4, 2.7,      80.0),
    ("sand",    Powder, [222, 196, 132], 0.07, 1.00, 0.0, 1.6,       3.0),
    ("water",   Liquid, [ 52, 120, 212], 0.00, 0.65, 0.0, 1.0,       0.0),
    ("oil",     Liquid, [ 70,  54,  38], 0.00, 0.90, 0.0, 0.85,      0.0),
    ("lava",    Liquid, [250, 104,  24], 0.12, 1.00, 1.0, 2.4,       0.0),
    ("steam",   Gas,    [220, 228, 236], 0.04, 0.40, 0.0, 0.0006,    0.0),
    ("smoke",   Gas,    [ 72,  72,  76], 0.10, 0.55, 0.0, 0.0009,    0.0),
    ("fire",    Gas,    [255, 168,  44], 0.20, 0.90, 1.0, 0.0003,    0.0),
    ("sapling", Solid,  [126, 168,  70], 0.08, 1.00, 0.0, 0.6,       2.0),
];

/// In the same order.
const LETTERS: &[u8; TABLE.len()] = b".bsdgwlcyntovmkfp";

pub(super) fn name(id: MaterialId) -> Option<&'static str> {
    TABLE.get(usize::from(id.to_bits())).map(|row| row.0)
}

pub(super) fn letter(id: MaterialId) -> Option<char> {
    LETTERS.get(usize::from(id.to_bits())).map(|&letter| letter.into())
}

pub(super) fn definitions() -> impl Iterator<Item = MaterialDef> {
    TABLE.into_iter().map(|(name, phase, color, noise, opacity, glow, density, hardness)| MaterialDef {
        phase,
        noise,
        opacity,
        glow,
        density,
        hardness,
        destructible: name != "bedrock",
        anchor: name == "bedrock",
        rubble: match name {
            "grass" => Rubble::Other(MaterialId::DIRT),
            "leaves" | "cactus" | "crystal" | "sapling" => Rubble::None,
            _ if phase == Gas => Rubble::None,
            _ => Rubble::Same,
        },
        viscosity: match name {
            "oil" => 1.0,
            "lava" => 7.0,
            _ => 0.0,
        },
        decay: match name {
            "fire" => Some(Transition::new(MaterialId::SMOKE, 0.45)),
            "smoke" => Some(Transition::new(MaterialId::AIR, 1.5)),
            "steam" => Some(Transition::new(MaterialId::WATER, 6.0)),
            _ => None,
        },
        ..MaterialDef::new(name, color)
    })
}

pub(super) fn reactions() -> Vec<Reaction> {
    use MaterialId as M;
    let fuels = [(M::WOOD, 0.08), (M::LEAVES, 0.3), (M::CACTUS, 0.04), (M::OIL, 0.4), (M::SAPLING, 0.3)];
    let burning = fuels.map(|(fuel, chance)| Reaction::new([M::FIRE, fuel], [M::FIRE; 2], chance));
    let kindling = fuels.map(|(fuel, chance)| Reaction::new([M::LAVA, fuel], [M::LAVA, M::FIRE], chance / 2.0));
    let quenching = [
        Reaction::new([M::FIRE, M::WATER], [M::SMOKE, M::WATER], 1.0),
        Reaction::new([M::LAVA, M::WATER], [M::STONE, M::STEAM], 0.5),
    ];
    let scorching = [Reaction::new([M::FIRE, M::GRASS], [M::FIRE, M::DIRT], 0.1)];
    [&quenching[..], &burning, &scorching, &kindling].concat()
}
