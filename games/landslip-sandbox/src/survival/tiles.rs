//! The blocks' atlas, which is worked out from their colors.

use bevy::prelude::*;
use bevy_landslip::TileAtlas;
use bevy_landslip::prelude::*;

use crate::art;

/// Pixels along the side of a tile.
const SIDE: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Specks,
    Turf,
    Streaks,
    Foliage,
    Boards,
    Facets,
    Sprig,
}

/// A row of 16 tiles for each material, one for each way that its neighbors can join it.
pub fn atlas(terrain: &Terrain2, plank: MaterialId, images: &mut Assets<Image>) -> Result<TileAtlas> {
    use MaterialId as M;
    let tree = MaterialFilter::only([M::WOOD, M::LEAVES]);
    let earth = MaterialFilter::FIRM.without(M::WOOD).without(M::LEAVES).without(M::SAPLING).without(M::CACTUS);
    let rows = [
        (M::DIRT, Pattern::Specks, earth),
        (M::STONE, Pattern::Specks, earth),
        (M::SAND, Pattern::Specks, earth),
        (M::BEDROCK, Pattern::Specks, earth),
        (M::GRASS, Pattern::Turf, earth),
        (M::CRYSTAL, Pattern::Facets, MaterialFilter::only([M::CRYSTAL])),
        (M::WOOD, Pattern::Streaks, earth.with(M::WOOD)),
        (M::CACTUS, Pattern::Streaks, earth.with(M::CACTUS)),
        (M::LEAVES, Pattern::Foliage, tree),
        (M::SAPLING, Pattern::Sprig, MaterialFilter::ALL),
        (plank, Pattern::Boards, MaterialFilter::only([plank])),
    ];
    let color = |material| terrain.materials().get(material).map(|it| Vec3::from(it.color.map(f32::from)));
    let soil = color(M::DIRT)?;
    let colors = rows.iter().map(|row| color(row.0)).collect::<Result<Vec<_>, _>>()?;
    let image = art::image(uvec2(16, rows.len() as u32) * SIDE, |x, y| {
        let row = (y / SIDE) as usize;
        let color = pixel(rows[row].1, [colors[row], soil], x / SIDE, uvec2(x, y) % SIDE);
        color.map_or([0; 4], |color| color.extend(255.0).to_array().map(|part| part as u8))
    });
    let atlas = TileAtlas::new(images.add(image), 16, rows.len() as u32);
    Ok((0..).zip(rows).fold(atlas, |atlas, (row, (material, _, joins))| atlas.with_rule(material, 16 * row, joins)))
}

fn pixel(pattern: Pattern, [own, soil]: [Vec3; 2], joined: u32, UVec2 { x, y }: UVec2) -> Option<Vec3> {
    // How far the pixel is from each side that nothing joins: right, top, left and bottom.
    let gaps =
        [0, 1, 2, 3].map(|side| if joined >> side & 1 == 0 { [SIDE - 1 - x, y, x, SIDE - 1 - y][side] } else { SIDE });
    let gap = gaps.into_iter().min()?;
    let luck = fastrand::Rng::with_seed((y * SIDE + x).into()).f32();
    let is_corner = gaps.iter().filter(|&&gap| gap == 0).count() > 1;
    let color = match pattern {
        Pattern::Sprig => return (x == 3 && y > 2 || (2..5).contains(&y) && x.abs_diff(3) == 5 - y).then_some(own),
        _ if is_corner && pattern != Pattern::Boards => return None,
        Pattern::Foliage if gap == 0 && luck < 0.45 => return None,
        Pattern::Turf if gaps[..3].iter().all(|&gap| gap as f32 > 1.0 + 2.0 * luck) => soil * (0.9 + 0.2 * luck),
        Pattern::Specks | Pattern::Turf => own * (0.9 + 0.2 * luck),
        Pattern::Foliage => own * (0.8 + 0.45 * luck),
        Pattern::Streaks => own * (if x % 3 == 2 { 0.8 } else { 1.0 } + 0.08 * luck),
        Pattern::Boards => own * if y % 4 == 3 || x == y / 4 * 4 + 1 { 0.72 } else { 0.96 + 0.08 * luck },
        Pattern::Facets => own * (0.75 + 0.12 * ((x + y) % 4) as f32),
    };
    Some(
        color
            * if gaps[1] == 0 {
                1.15
            } else if gap == 0 {
                0.72
            } else {
                1.0
            },
    )
}
