//! Digging, collecting and building.

use bevy::prelude::*;
use bevy_landslip::prelude::*;

use super::{Bag, Block};
use crate::controls::Controls;
use crate::hud::Palette;

/// In blocks.
const REACH: f32 = 6.0;

/// The block that is being dug, and the share of it that is done.
#[derive(Default)]
pub struct Digging(Option<([i32; 2], f64)>);

pub fn work(
    controls: Controls,
    (pointer, block, time): (Res<TerrainPointer2>, Res<Block>, Res<Time>),
    mut palette: ResMut<Palette>,
    mut terrain: Single<&mut Landslip2, Without<Backdrop>>,
    player: Single<(&Walker2, &mut Bag)>,
    mut digging: Local<Digging>,
    mut gizmos: Gizmos,
) -> Result {
    let (walker, mut bag) = player.into_inner();
    let dug = digging.0.take();
    for (slot, (_, count)) in palette.slots.iter_mut().zip(&bag.0) {
        slot.count = Some(*count);
    }
    let Some(point) = pointer.point else { return Ok(()) };
    let body = walker.character.bounds();
    if point.to_vector().distance(body.center().to_vector()) > REACH * block.size {
        return Ok(());
    }
    let cell = terrain.world_to_cell(point)?;
    let min = cell.map(|part| part.div_euclid(block.cells) * block.cells);
    let bounds = terrain.cells_to_world(Region::new(min, min.map(|part| part + block.cells)));
    let shape = Shape::cuboid(bounds.min, bounds.max);
    let material = terrain.cell(cell).material;
    let center = bounds.center().to_vector();
    let is_firm = MaterialFilter::FIRM.includes(material, terrain.materials());
    gizmos.rect_2d(center, Vec2::splat(block.size), Color::WHITE.with_alpha(0.7));

    if controls.presses(MouseButton::Left) && is_firm {
        let seconds = 0.12 + terrain.materials().get(material)?.hardness / 120.0;
        let done = dug.filter(|(old, _)| *old == min).map_or(0.0, |(_, done)| done) + time.delta_secs_f64() / seconds;
        digging.0 = (done < 1.0).then_some((min, done));
        gizmos.rect_2d(center, Vec2::splat(block.size * (1.0 - done as f32).max(0.0)), Color::BLACK);
        if done >= 1.0 && !terrain.carve(Brush::new(shape).only(MaterialFilter::FIRM))?.removed.is_empty() {
            let (gain, count) = spoils(material, block.plank, cell);
            for (_, held) in bag.0.iter_mut().filter(|(held, _)| *held == gain) {
                *held += count;
            }
        }
    } else if controls.presses(MouseButton::Right) && !is_firm {
        let is_on_player = (0..2).all(|axis| body.min[axis] < bounds.max[axis] && bounds.min[axis] < body.max[axis]);
        let has_neighbor = terrain.overlaps(Shape::ball(center, block.size), MaterialFilter::FIRM)?;
        if has_neighbor
            && !is_on_player
            && let Some((material, count @ 1..)) = bag.0.get_mut(palette.chosen)
        {
            let deposited = terrain.deposit(shape, *material)?;
            if !deposited.added.is_empty() {
                *count -= 1;
            }
        }
    }
    Ok(())
}

/// What a block gives when it is dug.
fn spoils(material: MaterialId, plank: MaterialId, [x, y]: [i32; 2]) -> (MaterialId, u32) {
    match material {
        MaterialId::GRASS => (MaterialId::DIRT, 1),
        MaterialId::WOOD => (plank, 4),
        MaterialId::LEAVES => (MaterialId::SAPLING, u32::from((x + 2 * y) % 3 == 0)),
        other => (other, 1),
    }
}
