//! The materials that every registry starts with.

use super::Phase::{Gas, Liquid, Powder, Solid};
use super::definition::usual_friction;
use super::{Form, MaterialDef, MaterialId, MaterialId as M, Phase, Reaction, Rgb, Rubble, Strength, Transition};

/// Id, letter, phase, color, noise, opacity, glow, density and hardness.
type StandardRow = (MaterialId, char, Phase, Rgb, f32, f32, f32, f64, f64);

/// The standard materials, in the order of their ids.
#[rustfmt::skip]
const TABLE: [StandardRow; 30] = [
    (M::AIR,         '.', Gas,    [  0,   0,   0], 0.00, 0.00, 0.0, 0.0012,    0.0),
    (M::BEDROCK,     'b', Solid,  [ 52,  50,  58], 0.14, 1.00, 0.0, 3.0,    1000.0),
    (M::STONE,       's', Solid,  [128, 128, 128], 0.08, 1.00, 0.0, 2.6,      50.0),
    (M::DIRT,        'd', Solid,  [124,  88,  56], 0.10, 1.00, 0.0, 1.5,      10.0),
    (M::GRASS,       'g', Solid,  [ 92, 160,  62], 0.10, 1.00, 0.0, 1.3,       8.0),
    (M::WOOD,        'w', Solid,  [150, 104,  58], 0.07, 1.00, 0.0, 0.7,      25.0),
    (M::LEAVES,      'l', Solid,  [ 56, 128,  54], 0.18, 1.00, 0.0, 0.2,       2.0),
    (M::CACTUS,      'c', Solid,  [ 74, 140,  84], 0.08, 1.00, 0.0, 0.6,       6.0),
    (M::CRYSTAL,     'y', Solid,  [130, 214, 240], 0.06, 0.75, 0.4, 2.7,      80.0),
    (M::SAND,        'n', Powder, [222, 196, 132], 0.07, 1.00, 0.0, 1.6,       3.0),
    (M::WATER,       't', Liquid, [ 52, 120, 212], 0.00, 0.65, 0.0, 1.0,       0.0),
    (M::OIL,         'o', Liquid, [ 70,  54,  38], 0.00, 0.90, 0.0, 0.85,      0.0),
    (M::LAVA,        'v', Liquid, [250, 104,  24], 0.12, 1.00, 1.0, 2.4,       0.0),
    (M::STEAM,       'm', Gas,    [220, 228, 236], 0.04, 0.40, 0.0, 0.0006,    0.0),
    (M::SMOKE,       'k', Gas,    [ 72,  72,  76], 0.10, 0.55, 0.0, 0.0009,    0.0),
    (M::FIRE,        'f', Gas,    [255, 168,  44], 0.20, 0.90, 1.0, 0.0003,    0.0),
    (M::SAPLING,     'p', Solid,  [126, 168,  70], 0.08, 1.00, 0.0, 0.6,       2.0),
    (M::BRICK,       'r', Solid,  [168,  84,  62], 0.10, 1.00, 0.0, 1.9,      40.0),
    (M::GLASS,       'a', Solid,  [104, 196, 204], 0.02, 0.40, 0.0, 2.5,      15.0),
    (M::STEEL,       'e', Solid,  [112, 122, 136], 0.03, 1.00, 0.0, 7.8,      90.0),
    (M::EMBER,       'j', Solid,  [226,  72,  22], 0.35, 1.00, 0.9, 0.6,      12.0),
    (M::CHAR,        'q', Solid,  [ 42,  36,  34], 0.20, 1.00, 0.0, 0.5,      12.0),
    (M::ASH,         'h', Powder, [150, 146, 142], 0.16, 1.00, 0.0, 1.3,       1.0),
    (M::BURNING_OIL, 'z', Liquid, [255, 116,  28], 0.20, 1.00, 1.0, 0.84,      0.0),
    (M::GUNPOWDER,   'u', Powder, [ 62,  62,  70], 0.25, 1.00, 0.0, 1.7,       2.0),
    (M::ACID,        'x', Liquid, [132, 228,  52], 0.04, 0.80, 0.3, 1.2,       0.0),
    (M::ICE,         'i', Solid,  [186, 224, 244], 0.04, 0.75, 0.0, 0.92,     12.0),
    (M::TORCH,       'τ', Solid,  [255, 196, 104], 0.06, 1.00, 1.0, 0.6,       1.0),
    (M::PLATFORM,    'π', Solid,  [186, 140,  84], 0.07, 1.00, 0.0, 0.7,      12.0),
    (M::LADDER,      'λ', Solid,  [166, 124,  76], 0.07, 1.00, 0.0, 0.7,       8.0),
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
        form: match id {
            M::TORCH => Form::Fixture,
            M::PLATFORM => Form::Platform,
            M::LADDER => Form::Ladder,
            _ => Form::Wall,
        },
        noise,
        opacity,
        glow,
        density,
        hardness,
        strength: strength(id),
        friction: if id == M::ICE { 0.05 } else { usual_friction() },
        destructible: id != M::BEDROCK,
        anchor: id == M::BEDROCK,
        rubble: match id {
            M::GRASS => Rubble::Other(M::DIRT),
            M::EMBER | M::CHAR => Rubble::Other(M::ASH),
            M::LEAVES | M::CACTUS | M::CRYSTAL | M::SAPLING | M::GLASS => Rubble::None,
            _ if phase == Gas => Rubble::None,
            _ => Rubble::Same,
        },
        viscosity: match id {
            M::OIL | M::BURNING_OIL => 1.0,
            M::LAVA => 7.0,
            _ => 0.0,
        },
        decay: match id {
            M::FIRE => Some(Transition::new(M::SMOKE, 0.45)),
            M::EMBER => Some(Transition::new(M::ASH, 8.0)),
            M::BURNING_OIL => Some(Transition::new(M::FIRE, 0.7)),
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
        M::WOOD | M::TORCH | M::PLATFORM | M::LADDER => (30_000.0, 40_000.0),
        M::LEAVES => (4000.0, 2000.0),
        M::CACTUS | M::SAPLING => (3000.0, 6000.0),
        M::CRYSTAL => (600.0, 30_000.0),
        M::EMBER | M::CHAR => (6000.0, 12_000.0),
        M::ICE => (400.0, 5000.0),
        M::BRICK => (500.0, 12_000.0),
        M::GLASS => (150.0, 1500.0),
        M::STEEL => (60_000.0, 120_000.0),
        _ => return Strength::default(),
    };
    Strength { tension, compression }
}

impl Strength {
    /// Whether it is that of a standard material, as it is for any material that has not been given another.
    pub(crate) fn is_standard(self) -> bool {
        TABLE.iter().any(|&(id, ..)| strength(id) == self)
    }
}

pub(super) fn reactions() -> Vec<Reaction> {
    [quenching(), lighting(), burning(), melting(), eating()].concat()
}

/// What lights things, each with how readily it does.
const HEAT: [(MaterialId, f64); 4] = [(M::FIRE, 1.0), (M::LAVA, 0.5), (M::EMBER, 0.75), (M::BURNING_OIL, 0.5)];

fn quenching() -> Vec<Reaction> {
    vec![
        Reaction::new([M::FIRE, M::WATER], [M::SMOKE, M::WATER], 1.0),
        Reaction::new([M::LAVA, M::WATER], [M::STONE, M::STEAM], 0.5),
        // A crust sinks, so one drop under a roof would otherwise boil and condense until a whole lake was stone.
        Reaction::new([M::LAVA, M::STEAM], [M::LAVA, M::AIR], 0.5),
        Reaction::new([M::EMBER, M::WATER], [M::CHAR, M::WATER], 1.0),
        // Water sinks through burning oil, so it takes a lot, and a slick on a lake burns all the same.
        Reaction::new([M::BURNING_OIL, M::WATER], [M::OIL, M::WATER], 0.02),
        Reaction::new([M::TORCH, M::WATER], [M::AIR, M::WATER], 1.0),
    ]
}

/// Thin fuel goes up in flame at once. Wood and oil catch, and only where they meet the air.
fn lighting() -> Vec<Reaction> {
    let mut reactions = vec![
        Reaction::new([M::FIRE, M::GRASS], [M::FIRE, M::DIRT], 0.1),
        // An ember chars the wood under it, and that catches in turn once the ember has burnt away.
        Reaction::new([M::EMBER, M::WOOD], [M::EMBER, M::CHAR], 0.3),
    ];
    for (source, heat) in HEAT {
        let lights = |fuel, into, chance: f64| Reaction::new([source, fuel], [source, into], heat * chance);
        let thin = [(M::LEAVES, 0.1), (M::CACTUS, 0.02), (M::SAPLING, 0.1), (M::PLATFORM, 0.02), (M::LADDER, 0.02)];
        reactions.extend(thin.map(|(fuel, chance)| lights(fuel, M::FIRE, chance)));
        reactions.push(lights(M::GUNPOWDER, M::FIRE, 1.0).with_blast(5.0));
        // A flame clings to its fuel until that has caught, so it needs less of a chance.
        let char = if source == M::FIRE { 0.06 } else { 0.3 };
        let thick = [(M::WOOD, M::EMBER, 0.03), (M::CHAR, M::EMBER, char), (M::OIL, M::BURNING_OIL, 0.4)];
        for (fuel, into, chance) in thick.into_iter().filter(|&(fuel, ..)| (source, fuel) != (M::EMBER, M::WOOD)) {
            // Lava has heat enough of its own, and a flame is air already.
            let needs_air = source != M::LAVA && source != M::FIRE;
            // Char uses up a flame, or one in a pocket under water would light it again each time that it was put out.
            let left = if (source, fuel) == (M::FIRE, M::CHAR) { M::SMOKE } else { source };
            reactions.push(Reaction { needs_air, ..Reaction::new([source, fuel], [left, into], heat * chance) });
        }
    }
    reactions
}

/// What burns gives off flames. Those consume most embers, and the rest decay to ash.
fn burning() -> Vec<Reaction> {
    vec![
        Reaction::new([M::EMBER, M::AIR], [M::EMBER, M::FIRE], 0.2),
        Reaction::new([M::FIRE, M::EMBER], [M::FIRE, M::AIR], 0.003),
        // Without a draught to carry it off, a little ash would smother any fire.
        Reaction::new([M::EMBER, M::ASH], [M::EMBER, M::AIR], 0.1),
        Reaction::new([M::EMBER, M::LAVA], [M::FIRE, M::LAVA], 0.02),
        Reaction::new([M::BURNING_OIL, M::AIR], [M::BURNING_OIL, M::FIRE], 0.4),
    ]
}

fn melting() -> Vec<Reaction> {
    vec![
        Reaction::new([M::FIRE, M::ICE], [M::SMOKE, M::WATER], 0.2),
        Reaction::new([M::LAVA, M::ICE], [M::STONE, M::WATER], 0.2),
        Reaction::new([M::EMBER, M::ICE], [M::CHAR, M::WATER], 0.1),
    ]
}

/// Acid eats a cell for each of its own, and the harder the slower. Glass, crystal, sand and ice withstand it.
fn eating() -> Vec<Reaction> {
    let soft = [M::DIRT, M::GRASS, M::LEAVES, M::CACTUS, M::SAPLING, M::CHAR, M::EMBER].map(|solid| (solid, 0.1));
    let hard =
        [(M::WOOD, 0.05), (M::PLATFORM, 0.05), (M::LADDER, 0.05), (M::BRICK, 0.03), (M::STONE, 0.03), (M::STEEL, 0.01)];
    let eats = |(solid, chance)| Reaction::new([M::ACID, solid], [M::SMOKE, M::AIR], chance);
    let thinned = Reaction::new([M::ACID, M::WATER], [M::WATER; 2], 0.02);
    soft.into_iter().chain(hard).map(eats).chain([thinned]).collect()
}
