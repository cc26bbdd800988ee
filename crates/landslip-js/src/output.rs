//! The engine's values, as JavaScript's.

use heck::ToLowerCamelCase;
use js_sys::{Array, Object, Reflect};
use landslip::{Bounds, ChunkPos, DebrisId, Edited, MaterialId, Materials, Region, Tally};
use wasm_bindgen::JsValue;

use crate::Result;

/// Materials go out by their names.
pub trait ToJs {
    fn to_js(&self, materials: &Materials) -> JsValue;
}

/// A plain object of some values.
macro_rules! object {
    ($materials:expr; $($key:ident: $value:expr),* $(,)?) => {
        $crate::output::object_of($materials, &[$((stringify!($key), &$value)),*])
    };
}
pub(crate) use object;

pub fn object_of(materials: &Materials, fields: &[(&str, &dyn ToJs)]) -> JsValue {
    let object = Object::new();
    for (key, value) in fields {
        Reflect::set(&object, &(*key).into(), &value.to_js(materials)).expect("a new object takes any key");
    }
    object.into()
}

pub fn list(values: impl IntoIterator<Item = JsValue>) -> JsValue {
    values.into_iter().collect::<Array>().into()
}

pub fn json(value: &serde_json::Value) -> Result {
    Ok(js_sys::JSON::parse(&value.to_string()).map_err(|_| "the engine has written wrong JSON")?)
}

/// The name of an enum's variant that has no fields.
pub fn variant(value: &dyn std::fmt::Debug) -> JsValue {
    format!("{value:?}").to_lower_camel_case().into()
}

/// A copy of some numbers, as a typed array.
macro_rules! typed {
    ($kind:ident, $numbers:expr) => {
        wasm_bindgen::JsValue::from(js_sys::$kind::from(&$numbers[..]))
    };
}
pub(crate) use typed;

macro_rules! plainly {
    ($($kind:ty: $convert:expr;)*) => {$(
        impl ToJs for $kind {
            fn to_js(&self, _: &Materials) -> JsValue {
                let convert: fn(&Self) -> JsValue = $convert;
                convert(self)
            }
        }
    )*};
}

plainly! {
    JsValue: JsValue::clone;
    (): |()| JsValue::UNDEFINED;
    bool: |&it| it.into();
    f32: |&it| it.into();
    f64: |&it| it.into();
    i32: |&it| it.into();
    u32: |&it| it.into();
    u64: |&it| (it as f64).into();
    usize: |&it| (it as f64).into();
    String: |it| it.as_str().into();
    &str: |&it| it.into();
    DebrisId: |id| (id.to_bits() as f64).into();
}

impl<T: ToJs> ToJs for Option<T> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        self.as_ref().map_or(JsValue::NULL, |value| value.to_js(materials))
    }
}

impl<T: ToJs> ToJs for [T] {
    fn to_js(&self, materials: &Materials) -> JsValue {
        list(self.iter().map(|value| value.to_js(materials)))
    }
}

impl<T: ToJs> ToJs for Vec<T> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        self[..].to_js(materials)
    }
}

impl<T: ToJs, const N: usize> ToJs for [T; N] {
    fn to_js(&self, materials: &Materials) -> JsValue {
        self[..].to_js(materials)
    }
}

impl ToJs for MaterialId {
    fn to_js(&self, materials: &Materials) -> JsValue {
        materials.get(*self).map_or(JsValue::NULL, |material| material.name.as_str().into())
    }
}

impl ToJs for Tally {
    fn to_js(&self, materials: &Materials) -> JsValue {
        // Setting keys one by one would give a material named `__proto__` another meaning.
        let entries = self.iter().map(|(id, count)| list([id.to_js(materials), count.to_js(materials)]));
        Object::from_entries(&list(entries)).expect("these are pairs").into()
    }
}

impl<const N: usize> ToJs for ChunkPos<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        self.0.to_js(materials)
    }
}

impl<const N: usize> ToJs for Region<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials; min: self.min, max: self.max)
    }
}

impl<const N: usize> ToJs for Bounds<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials; min: self.min, max: self.max)
    }
}

impl<const N: usize> ToJs for Edited<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials; removed: self.removed, added: self.added)
    }
}
