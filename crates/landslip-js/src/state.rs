//! Time, and the state as a whole.

use landslip::Terrain;
use landslip::save::Snapshot;
use landslip_scene::Scene;

use crate::arguments::Call;
use crate::handles::{self, Handle, hold};
use crate::output::{ToJs, list, typed};
use crate::{Result, events};

pub fn call<const N: usize>(terrain: &mut Terrain<N>, call: &Call) -> Result {
    let handle = || call.read::<(Handle,)>().map(|(handle,)| handle);
    let outcome: &dyn ToJs = match call.method {
        "tick" => &terrain.tick(),
        "advance" => &terrain.advance(call.read::<(f64,)>()?.0)?,
        "tickCount" => &terrain.tick_count(),
        "isQuiet" => &terrain.is_quiet(),
        "events" => &list(terrain.events().iter().filter_map(|event| events::describe(event, terrain.materials()))),
        "hash" => &format!("{:016x}", terrain.state_hash()),
        "toBytes" => &typed!(Uint8Array, terrain.try_to_bytes()?),
        "clone" => &hold(terrain.clone()),
        "snapshot" => &hold(terrain.snapshot()),
        "restore" => &terrain.restore(&handles::get::<Snapshot<N>>(handle()?)?.borrow()),
        "tickScene" => {
            let scene = handles::get::<Scene<N>>(handle()?)?;
            let scene = &mut *scene.borrow_mut();
            std::mem::swap(terrain, &mut scene.terrain);
            let ran = scene.run_tick(scene.terrain.tick_count());
            std::mem::swap(terrain, &mut scene.terrain);
            &ran.map(drop)?
        }
        "walkers" => {
            let scene = handles::get::<Scene<N>>(handle()?)?;
            &scene.borrow().walkers.iter().map(|walker| walker.character.bounds()).collect::<Vec<_>>()
        }
        _ => return call.unknown(),
    };
    Ok(outcome.to_js(terrain.materials()))
}
