//! Damages anything that serde can write, as a tree of CBOR values.

// A tree may hold a sealed record, and a record a tree.
pub mod sealed;

use ciborium::Value;
use fastrand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::case::{Dice, log};

/// A value with a few of its parts changed, private ones too, if it still has its type.
pub fn typed<T: Serialize + DeserializeOwned>(rng: &mut Rng, value: &T) -> Option<T> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    ciborium::from_reader(&cbor(rng, &bytes)[..]).ok()
}

/// Changes some CBOR values that follow each other.
pub fn cbor(rng: &mut Rng, mut bytes: &[u8]) -> Vec<u8> {
    let mut values = Vec::from_iter(std::iter::from_fn(|| ciborium::from_reader::<Value, _>(&mut bytes).ok()));
    for _ in 0..rng.pick(&[1, 1, 2, 3]) {
        if let Some(value) = rng.choice(&mut values) {
            descend(rng, value, String::new());
        }
    }
    let mut bytes = Vec::new();
    values.iter().for_each(|value| ciborium::into_writer(value, &mut bytes).unwrap());
    bytes
}

/// A field's chance grows only with the logarithm of its size, so a long list does not take all the damage.
fn descend(rng: &mut Rng, value: &mut Value, path: String) {
    match value {
        Value::Map(fields) if !fields.is_empty() => {
            let shares =
                fields.iter().enumerate().flat_map(|(at, (_, field))| vec![at; size(field).ilog2() as usize + 1]);
            let at = rng.pick(&Vec::from_iter(shares));
            let (key, field) = &mut fields[at];
            match key.as_text() {
                _ if rng.one_in(40) => drop(fields.remove(at)),
                None if rng.bool() => descend(rng, key, path + ".key"),
                name => descend(rng, field, format!("{path}.{}", name.unwrap_or("value"))),
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let [at, other] = [(); 2].map(|()| rng.usize(..items.len()));
            match (rng.u8(..16), &mut items[..]) {
                // A piece of debris has its cells as chunks, each with its record.
                (_, [Value::Array(chunk), Value::Bytes(record)]) => {
                    let old = sealed::key(chunk.iter().map(whole));
                    if rng.one_in(3) {
                        chunk.iter_mut().for_each(|part| leaf(rng, part));
                    }
                    log(format!("{path}: the chunk {chunk:?}"));
                    *record = sealed::chunk(rng, record, [&old, &sealed::key(chunk.iter().map(whole))]);
                }
                (0, _) => drop(items.remove(at)),
                (1, _) => items.insert(at, items[other].clone()),
                (2, _) => items.swap(at, other),
                _ => descend(rng, &mut items[at], format!("{path}.{at}")),
            }
        }
        _ => {
            leaf(rng, value);
            log(format!("{path} = {value:?}"));
        }
    }
}

fn leaf(rng: &mut Rng, value: &mut Value) {
    let nudge = rng.pick(&[-33, -2, -1, 1, 2, 33]);
    match value {
        Value::Integer(old) => {
            let new = if rng.bool() { i128::from(*old) + i128::from(nudge) } else { super::integer(rng) };
            *old = new.try_into().unwrap_or(u64::MAX.into());
        }
        Value::Float(old) => *old = if rng.one_in(4) { *old + f64::from(nudge) } else { super::float(rng) },
        Value::Bool(old) => *old = !*old,
        Value::Text(old) => *old = rng.pick(&["", "air", "stone", "water", "é", "Solid", "Gas", "Rigid", "Top"]).into(),
        Value::Bytes(old) if old.starts_with(sealed::STATE) => *old = sealed::state(rng, old),
        Value::Bytes(old) if ciborium::from_reader::<Vec<Value>, _>(&old[..]).is_ok() => *old = cbor(rng, old),
        Value::Bytes(old) => super::bytes(rng, old),
        _ => *value = rng.pick(&[Value::Null, Value::Array(vec![0.into()]), 1.into(), 1e300.into(), "a".into()]),
    }
}

fn size(value: &Value) -> usize {
    1 + match value {
        Value::Map(fields) => fields.iter().map(|(_, field)| size(field)).sum(),
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Bytes(bytes) => bytes.len(),
        _ => 0,
    }
}

fn whole(value: &Value) -> i32 {
    value.as_integer().map_or(0, |it| i128::from(it) as i32)
}
