//! The materials that every registry starts with.

use super::Phase::{Gas, Liquid, Powder, Solid};
use super::{MaterialDef, MaterialId, MaterialId as M, Phase, Reaction, Rgb, Rubble, Strength, Transition};

/// Id, letter, phase, color, noise, opacity, glow, density and hardness.
type StandardRow = (MaterialId, char, Phase, Rgb, f32, f32, f32, f64, f64);

/// The standard materials, in the order of their ids.
#[rustfmt::skip]
const TABLE: [StandardRow; 20] = [
    (M::AIR,     '.', Gas,    [  0,   0,   0], 0.00, 0.00, 0.0, 0.0012,    0.0),
    (M::BEDROCK, 'b', Solid,  [ 52,  50,  58], 0.14, 1.00, 0.0, 3.0,    1000.0),
    (M::STONE,   's', Solid,  [128, 128, 128], 0.08, 1.00, 0.0, 2.6,      50.0),
    (M::DIRT,    'd', Solid,  [124,  88,  56], 0.10, 1.00, 0.0, 1.5,      10.0),
    (M::GRASS,   'g', Solid,  [ 92, 160,  62], 0.10, 1.00, 0.0, 1.3,       8.0),
    (M::WOOD,    'w', Solid,  [150, 104,  58], 0.07, 1.00, 0.0, 0.7,      25.0),
    (M::LEAVES,  'l', Solid,  [ 56, 128,  54], 0.18, 1.00, 0.0, 0.2,       2.0),
    (M::CACTUS,  'c', Solid,  [ 74, 140,  84], 0.08, 1.00, 0.0, 0.6,       6.0),
    (M::CRYSTAL, 'y', Solid,  [130, 214, 240], 0.06, 0.75, 0.4, 2.7,      80.0),
    (M::SAND,    'n', Powder, [222, 196, 132], 0.07, 1.00, 0.0, 1.6,       3.0),
    (M::WATER,   't', Liquid, [ 52, 120, 212], 0.00, 0.65, 0.0, 1.0,       0.0),
    (M::OIL,     'o', Liquid, [ 70,  54,  38], 0.00, 0.90, 0.0, 0.85,      0.0),
    (M::LAVA,    'v', Liquid, [250, 104,  24], 0.12, 1.00, 1.0, 2.4,       0.0),
    (M::STEAM,   'm', Gas,    [220, 228, 236], 0.04, 0.40, 0.0, 0.0006,    0.0),
    (M::SMOKE,   'k', Gas,    [ 72,  72,  76], 0.10, 0.55, 0.0, 0.0009,    0.0),
    (M::FIRE,    'f', Gas,    [255, 168,  44], 0.20, 0.90, 1.0, 0.0003,    0.0),
    (M::SAPLING, 'p', Solid,  [126, 168,  70], 0.08, 1.00, 0.0, 0.6,       2.0),
    (M::BRICK,   'r', Solid,  [168,  84,  62], 0.10, 1.00, 0.0, 1.9,      40.0),
    (M::GLASS,   'a', Solid,  [104, 196, 204], 0.02, 0.40, 0.0, 2.5,      15.0),
    (M::STEEL,   'e', Solid,  [112, 122, 136], 0.03, 1.00, 0.0, 7.8,      90.0),
];

/// What goes before the name of a standard material once a game's own has taken that name.
pub(super) const GIVEN_WAY: &str = "standard ";

/// The name that a standard material has among others: its own, if that is not taken.
pub(super) fn free_name(own: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = own.to_owned();
    while is_taken(&name) {
        name.insert_str(0, GIVEN_WAY);
    }
    name
}

pub(super) fn letter(id: MaterialId) -> Option<char> {
    TABLE.get(usize::from(id.to_bits())).map(|&(_, letter, ..)| letter)
}

pub(super) fn definitions() -> impl Iterator<Item = MaterialDef> {
    TABLE.into_iter().map(|(id, _, phase, color, noise, opacity, glow, density, hardness)| MaterialDef {
        phase,
        noise,
        opacity,
        glow,
        density,
        hardness,
        strength: strength(id),
        destructible: id != M::BEDROCK,
        anchor: id == M::BEDROCK,
        rubble: match id {
            M::GRASS => Rubble::Other(M::DIRT),
            M::LEAVES | M::CACTUS | M::CRYSTAL | M::SAPLING | M::GLASS => Rubble::None,
            _ if phase == Gas => Rubble::None,
            _ => Rubble::Same,
        },
        viscosity: match id {
            M::OIL => 1.0,
            M::LAVA => 7.0,
            _ => 0.0,
        },
        decay: match id {
            M::FIRE => Some(Transition::new(M::SMOKE, 0.45)),
            M::SMOKE => Some(Transition::new(M::AIR, 1.5)),
            M::STEAM => Some(Transition::new(M::WATER, 6.0)),
            _ => None,
        },
        standard: id.gives_way().then_some(id),
        ..MaterialDef::new(id.standard_name().unwrap_or_default(), color)
    })
}

/// Any material that is not standard has stone's.
pub(super) fn strength(id: MaterialId) -> Strength {
    let (tension, compression) = match id {
        M::DIRT | M::GRASS => (200.0, 12_000.0),
        M::WOOD => (30_000.0, 40_000.0),
        M::LEAVES => (4000.0, 2000.0),
        M::CACTUS | M::SAPLING => (3000.0, 6000.0),
        M::CRYSTAL => (600.0, 30_000.0),
        M::BRICK => (500.0, 12_000.0),
        M::GLASS => (150.0, 1500.0),
        M::STEEL => (60_000.0, 120_000.0),
        _ => return Strength::default(),
    };
    Strength { tension, compression }
}

pub(super) fn reactions() -> Vec<Reaction> {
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
