//! Landslip as WebAssembly. The package in `web` wraps three functions in classes, types and docs. There is a
//! module for each number of dimensions, so that a game downloads only its own.
//!
//! A call has a name, its arguments as a JSON list, and bytes for bulk data. So nothing of the caller's runs while the engine
//! is borrowed, and a wrong argument is only ever an error.

mod arguments;
mod characters;
mod dimension;
mod drawing;
mod edits;
mod events;
mod handles;
mod lighting;
mod making;
mod maps;
mod output;
mod pieces;
mod queries;
mod rendering;
mod setup;
mod shapes;
mod state;

use landslip::Terrain;
use wasm_bindgen::prelude::*;

use arguments::Call;
use dimension::Particulars;
use handles::Handle;

type Result<T = JsValue> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Exports the functions of the module for a number of dimensions.
#[macro_export]
macro_rules! export {
    ($dimensions:literal) => {
        use wasm_bindgen::prelude::*;

        /// Makes a terrain, and returns its handle.
        #[wasm_bindgen]
        pub fn make(method: &str, arguments: &str, bytes: &[u8]) -> Result<JsValue, JsError> {
            $crate::make::<$dimensions>(method, arguments, bytes)
        }

        /// Calls a terrain's method, which is named as in `edit.carve`.
        #[wasm_bindgen]
        pub fn call(terrain: f64, method: &str, arguments: &str, bytes: &[u8]) -> Result<JsValue, JsError> {
            $crate::call::<$dimensions>(terrain, method, arguments, bytes)
        }
    };
}

/// What [`export`] exports as `make`.
pub fn make<const N: usize>(method: &str, arguments: &str, bytes: &[u8]) -> std::result::Result<JsValue, JsError>
where
    Terrain<N>: Particulars<N>,
{
    making::call::<N>(&Call { method, arguments, bytes }).map_err(thrown)
}

/// What [`export`] exports as `call`.
pub fn call<const N: usize>(
    terrain: Handle,
    method: &str,
    arguments: &str,
    bytes: &[u8],
) -> std::result::Result<JsValue, JsError>
where
    Terrain<N>: Particulars<N>,
{
    let (topic, method) = method.split_once('.').unwrap_or_default();
    let terrain = handles::get::<Terrain<N>>(terrain).map_err(thrown)?;
    dispatch(&mut terrain.borrow_mut(), topic, &Call { method, arguments, bytes }).map_err(thrown)
}

/// Drops what a handle stands for, if it is still there.
#[wasm_bindgen]
pub fn free(handle: Handle) {
    handles::free(handle);
}

fn dispatch<const N: usize>(terrain: &mut Terrain<N>, topic: &str, call: &Call) -> Result
where
    Terrain<N>: Particulars<N>,
{
    match topic {
        "setup" => setup::call(terrain, call),
        "edit" => edits::call(terrain, call),
        "query" => queries::call(terrain, call),
        "piece" => pieces::call(terrain, call),
        "state" => state::call(terrain, call),
        "character" => characters::call(terrain, call),
        "draw" => drawing::call(terrain, call),
        "render" => terrain.render(call),
        "light" => lighting::call(terrain, call),
        _ => call.unknown(),
    }
}

fn thrown(error: Box<dyn std::error::Error>) -> JsError {
    JsError::new(&error.to_string())
}
