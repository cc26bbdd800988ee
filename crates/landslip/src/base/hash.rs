//! Hashes of whatever serde can write, with the same bits on every platform.
//!
//! State is hashed through the same `Serialize` that saves it, so a field cannot be in one and missing from the other.
//! Postcard would nearly do, but it tells a negative zero from a positive one, and which of the two `min` and `max`
//! give depends on the platform.

use serde::ser::{self, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) fn of(value: &impl Serialize) -> u64 {
    Hasher::default().hash_alone(value)
}

#[derive(Default)]
pub(crate) struct Hasher(Vec<u8>);

impl Hasher {
    pub fn add(&mut self, value: &(impl Serialize + ?Sized)) {
        // The hasher refuses nothing, and nor does any type of the engine's.
        _ = value.serialize(self);
    }

    /// The hash of one value and nothing before it. Many in a row share the buffer.
    pub fn hash_alone(&mut self, value: &impl Serialize) -> u64 {
        self.0.clear();
        self.add(value);
        self.finish()
    }

    pub fn finish(&self) -> u64 {
        xxh3_64(&self.0)
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Written {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn write_variant(&mut self, index: u32) -> Result<&mut Self, std::fmt::Error> {
        self.write(&index.to_le_bytes())?;
        Ok(self)
    }

    /// Each item of a list follows a mark, and another mark ends the list, so that its length need not be known.
    #[inline]
    fn write_item(&mut self, item: &(impl Serialize + ?Sized)) -> Written {
        self.write(&[PRESENT])?;
        item.serialize(self)
    }
}

type Written = Result<(), std::fmt::Error>;

const ABSENT: u8 = 0;
const PRESENT: u8 = 1;

macro_rules! write_integers {
    ($($method:ident: $integer:ty),*) => {$(
        #[inline]
        fn $method(self, value: $integer) -> Written {
            self.write(&value.to_le_bytes())
        }
    )*};
}

impl ser::Serializer for &mut Hasher {
    type Ok = ();
    type Error = std::fmt::Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    write_integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    write_integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);

    #[inline]
    fn serialize_f64(self, value: f64) -> Written {
        // Adding zero turns a negative zero into a positive one.
        self.write(&(value + 0.0).to_le_bytes())
    }

    fn serialize_f32(self, value: f32) -> Written {
        self.serialize_f64(value.into())
    }

    fn serialize_bool(self, value: bool) -> Written {
        self.serialize_u8(value.into())
    }

    fn serialize_char(self, value: char) -> Written {
        self.serialize_u32(value.into())
    }

    fn serialize_str(self, value: &str) -> Written {
        self.serialize_bytes(value.as_bytes())
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.serialize_u64(value.len() as u64)?;
        self.write(value)
    }

    #[inline]
    fn serialize_none(self) -> Written {
        self.write(&[ABSENT])
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.write_item(value)
    }

    fn serialize_unit(self) -> Written {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        Ok(())
    }

    fn serialize_unit_variant(self, _: &str, index: u32, _: &str) -> Written {
        self.serialize_u32(index)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, index: u32, _: &str, value: &T) -> Written {
        value.serialize(self.write_variant(index)?)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Self::Error> {
        Ok(self)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Self::Error> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, Self::Error> {
        Ok(self)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, Self::Error> {
        Ok(self)
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Self::Error> {
        Ok(self)
    }

    fn serialize_tuple_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self, Self::Error> {
        self.write_variant(index)
    }

    fn serialize_struct_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self, Self::Error> {
        self.write_variant(index)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl ser::SerializeSeq for &mut Hasher {
    type Ok = ();
    type Error = std::fmt::Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Written {
        self.write_item(item)
    }

    fn end(self) -> Written {
        self.write(&[ABSENT])
    }
}

impl ser::SerializeMap for &mut Hasher {
    type Ok = ();
    type Error = std::fmt::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        self.write_item(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        value.serialize(&mut **self)
    }

    fn end(self) -> Written {
        self.write(&[ABSENT])
    }
}

/// The fields of a tuple or a struct are always the same ones, so they are written one after another.
macro_rules! write_fields {
    ($($compound:ident :: $method:ident($($name:ty)?)),*) => {$(
        impl ser::$compound for &mut Hasher {
            type Ok = ();
            type Error = std::fmt::Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? field: &T) -> Written {
                field.serialize(&mut **self)
            }

            #[inline]
            fn end(self) -> Written {
                Ok(())
            }
        }
    )*};
}

write_fields!(
    SerializeTuple::serialize_element(),
    SerializeTupleStruct::serialize_field(),
    SerializeTupleVariant::serialize_field(),
    SerializeStruct::serialize_field(&'static str),
    SerializeStructVariant::serialize_field(&'static str)
);

#[cfg(test)]
mod tests {
    use super::of;

    #[test]
    fn the_sign_of_a_zero_is_left_out() {
        assert_eq!(of(&(0.0f64, Some(0.0f32))), of(&(-0.0f64, Some(-0.0f32))));
        assert_ne!(of(&1.0f64), of(&-1.0f64));
    }

    #[test]
    fn an_item_counts_for_the_list_that_it_is_in() {
        assert_ne!(of(&(vec![1u8, 1], vec![1u8])), of(&(vec![1u8], vec![1u8, 1])));
        assert_ne!(of(&(Some(0u8), None::<u8>)), of(&(None::<u8>, Some(0u8))));
    }
}
