//! What a renderer asks in both dimensions: what has changed, where the dust is, and what is stressed.

use landslip::draw::RedrawQueue;
use landslip::{ChunkPos, DebrisChange, DebrisCursor, StressMap, Terrain};

use crate::Result;
use crate::arguments::{Call, Cells, Point};
use crate::dimension::Particulars;
use crate::handles::{self, Handle, hold};
use crate::output::{list, object, typed};
use crate::rendering::dots;

pub fn call<const N: usize>(terrain: &Terrain<N>, call: &Call) -> Result
where
    Terrain<N>: Particulars<N>,
{
    let materials = terrain.materials();
    match call.method {
        "particles" => Ok(dots(terrain.particles().map(|it| (it.position, it.look.rgba)), materials)),
        "watchPieces" => Ok(hold(terrain.watch_debris()).into()),
        "pieceChanges" => {
            let changes = handles::get::<DebrisCursor<N>>(call.read::<(Handle,)>()?.0)?.borrow_mut().changes(terrain);
            let (mut retired, mut reshaped, mut moved, mut poses) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
            for change in changes {
                match change {
                    DebrisChange::Retired { id, .. } => retired.push(id),
                    DebrisChange::Born { id, pose, .. }
                    | DebrisChange::Changed { id, pose, .. }
                    | DebrisChange::Moved { id, pose, .. } => {
                        reshaped.extend((!matches!(change, DebrisChange::Moved { .. })).then_some(id));
                        moved.push(id.to_bits() as f64);
                        Terrain::<N>::write_pose(&pose, &mut poses);
                    }
                    _ => {}
                }
            }
            Ok(
                object!(materials; retired: retired, reshaped: reshaped, moved: typed!(Float64Array, moved), poses: typed!(Float64Array, poses)),
            )
        }
        "takeChunks" => {
            let (queue, focus, budget): (Handle, Point, Option<usize>) = call.read()?;
            let queue = handles::get::<RedrawQueue<N>>(queue)?;
            let due = queue.borrow_mut().draw(terrain, focus.get::<N>()?, budget.unwrap_or(usize::MAX), |_| ());
            let described = |chunk: ChunkPos<N>, is_empty| object!(materials; chunk: chunk, region: chunk.region(), isEmpty: is_empty);
            Ok(list(due.iter().map(|it| described(it.chunk, it.drawn.is_none()))))
        }
        "createStressMap" => Ok(hold(StressMap::<N>::default()).into()),
        "updateStress" => {
            let (map, region, gradually): (Handle, Cells, bool) = call.read()?;
            let (map, region) = (handles::get::<StressMap<N>>(map)?, region.get()?);
            let map = &mut *map.borrow_mut();
            Ok(if gradually { map.update_gradually(terrain, region) } else { map.update(terrain, region) }.into())
        }
        "stressAt" => {
            let (map, cell): (Handle, Point) = call.read()?;
            Ok(handles::get::<StressMap<N>>(map)?.borrow().at(cell.cell::<N>()?).into())
        }
        "stressedCells" => {
            let (map, least): (Handle, f64) = call.read()?;
            let colored = |(cell, stress): ([i32; N], f64)| {
                let [red, green, blue] = StressMap::<N>::color(stress);
                (terrain.cell_center(cell), [red, green, blue, u8::MAX])
            };
            Ok(dots(handles::get::<StressMap<N>>(map)?.borrow().cells_above(least).map(colored), materials))
        }
        _ => call.unknown(),
    }
}
