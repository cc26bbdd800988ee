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
    Torch,
    Shelf,
    Rungs,
    Chest,
}

/// A row of 16 tiles for each material, one for each way that its neighbors can join it.
pub fn atlas(terrain: &Terrain2, [plank, chest]: [MaterialId; 2], images: &mut Assets<Image>) -> Result<TileAtlas> {
    use MaterialId as M;
    let tree = MaterialFilter::only([M::WOOD, M::LEAVES]);
    let standing = [M::WOOD, M::LEAVES, M::SAPLING, M::CACTUS, M::TORCH, M::PLATFORM, M::LADDER, chest];
    let earth = standing.into_iter().fold(MaterialFilter::FIRM, MaterialFilter::without);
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
        (M::TORCH, Pattern::Torch, MaterialFilter::ALL),
        (M::PLATFORM, Pattern::Shelf, MaterialFilter::ALL),
        (M::LADDER, Pattern::Rungs, MaterialFilter::ALL),
        (chest, Pattern::Chest, MaterialFilter::ALL),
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
        Pattern::Torch if y < 3 => return (x.abs_diff(3) + x.abs_diff(4) <= 1 + 2 * y.min(1)).then_some(own),
        Pattern::Torch => return (3..5).contains(&x).then_some(soil),
        Pattern::Shelf => return (y < 2 || (y == 2 && x % 4 == 1)).then_some(own * (1.1 - 0.2 * y as f32)),
        Pattern::Rungs => return (x % 5 == 1 || (y % 4 == 1 && (1..7).contains(&x))).then_some(own),
        Pattern::Chest if (3..5).contains(&x) && (3..5).contains(&y) => return Some(vec3(250.0, 214.0, 80.0)),
        Pattern::Chest => return (y > 0).then_some(own * if x % 7 == 0 || y % 3 == 1 { 0.6 } else { 1.0 }),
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
