//! Digging, collecting and building.

use bevy::prelude::*;
use bevy_landslip::landslip::Form;
use bevy_landslip::prelude::*;

use super::Block;
use super::bag::Bag;
use super::chests::Chests;
use crate::controls::Controls;
use crate::hud::{Palette, Status};

/// In blocks.
pub const REACH: f32 = 6.0;
/// The seconds in which a block that is left half dug is whole again.
const HEALING: f64 = 6.0;

pub fn work(
    controls: Controls,
    (pointer, block, time): (Res<TerrainPointer2>, Res<Block>, Res<Time>),
    (mut palette, mut chests, mut status): (ResMut<Palette>, ResMut<Chests>, ResMut<Status>),
    mut terrain: Single<&mut Landslip2, Without<Backdrop>>,
    player: Single<(&Walker2, &mut Bag)>,
    mut gizmos: Gizmos,
) -> Result {
    let (walker, mut bag) = player.into_inner();
    for (slot, item) in palette.slots.iter_mut().zip(&bag.0) {
        slot.count = Some(item.count);
    }
    let (body, seconds) = (walker.character.bounds(), time.delta_secs_f64());
    if !controls.presses(MouseButton::Left) {
        terrain.heal(Shape::ball(body.center(), 3.0 * REACH * block.size), (seconds / HEALING).min(1.0))?;
    }
    let Some(point) = pointer.point else { return Ok(()) };
    if point.to_vector().distance(body.center().to_vector()) > REACH * block.size {
        return Ok(());
    }
    let cell = terrain.world_to_cell(point)?;
    let min = cell.map(|part| part.div_euclid(block.cells) * block.cells);
    let bounds = terrain.cells_to_world(Region::new(min, min.map(|part| part + block.cells)));
    let shape = Shape::cuboid(bounds.min, bounds.max);
    let Cell { material, tag, .. } = terrain.cell(cell);
    let center = bounds.center().to_vector();
    let is_firm = MaterialFilter::FIRM.includes(material, terrain.materials());
    gizmos.rect_2d(center, Vec2::splat(block.size), Color::WHITE.with_alpha(0.7));

    if controls.presses(MouseButton::Left) && is_firm {
        let hardness = terrain.materials().get(material)?.hardness;
        let blow = hardness.max(1.0) * seconds / (0.12 + hardness / 120.0);
        if terrain.dig(Brush::new(shape).only(MaterialFilter::FIRM), blow)?.removed.count(material) > 0 {
            for (gain, count) in spoils(material, block.plank, cell) {
                bag.add(gain, count);
            }
            // The event comes with the next tick, and a save before that would lose the contents.
            if let Some(words) = chests.spill(tag, &mut bag) {
                status.0 = words;
            }
        }
    } else if controls.clicks(MouseButton::Right) && tag != 0 {
        status.0 = chests.open(tag, &mut bag, palette.chosen);
    } else if controls.presses(MouseButton::Right)
        && !is_firm
        && let Some(item) = bag.0.get_mut(palette.chosen).filter(|item| item.count > 0)
    {
        let is_on_player = (0..2).all(|axis| body.min[axis] < bounds.max[axis] && bounds.min[axis] < body.max[axis]);
        let form = terrain.materials().get(item.material)?.form;
        let holders = match form {
            Form::Fixture | Form::Ladder => MaterialFilter::FIRM,
            _ => MaterialFilter::FIRM.without(MaterialId::TORCH).without(MaterialId::LADDER).without(block.chest),
        };
        if !(is_on_player && form == Form::Wall) && terrain.overlaps(Shape::ball(center, block.size), holders)? {
            let is_chest = item.material == block.chest;
            let contents = Cell::tagged(item.material, if is_chest { chests.add() } else { 0 });
            item.count -= u32::from(!terrain.deposit(shape.clone(), contents)?.added.is_empty());
            if is_chest {
                terrain.mark_object(shape)?;
            }
        }
    }
    Ok(())
}

/// What a block gives when it is dug.
fn spoils(material: MaterialId, plank: MaterialId, [x, y]: [i32; 2]) -> Vec<(MaterialId, u32)> {
    use MaterialId as M;
    match material {
        M::GRASS => vec![(M::DIRT, 1)],
        M::WOOD => vec![(plank, 4), (M::TORCH, 1), (M::PLATFORM, 1), (M::LADDER, 1)],
        M::LEAVES => vec![(M::SAPLING, u32::from((x + 2 * y) % 3 == 0))],
        other => vec![(other, 1)],
    }
}
