//! A value as serde's input, with none of JSON's usual leeway: `null` is no absent member, and a list is no object.

use std::fmt::{self, Display};

use algal_contract::Value;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};

pub(super) struct Strict<'a>(pub(super) &'a Value);

/// What is wrong with a member, to follow its name. It never repeats the member, which may be a handle.
#[derive(Debug)]
pub(super) struct Complaint(String);

impl<'de> Deserializer<'de> for Strict<'de> {
    type Error = Complaint;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Complaint> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(*truth),
            Value::Number(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::List(items) => SeqDeserializer::new(items.iter().map(Strict)).deserialize_any(visitor),
            Value::Map(members) => {
                let members = members.iter_written().map(|(key, member)| (key.as_str(), Strict(member)));
                MapDeserializer::new(members).deserialize_any(visitor)
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Complaint> {
        visitor.visit_some(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        _keys: &[&str],
        visitor: V,
    ) -> Result<V::Value, Complaint> {
        match self.0 {
            Value::Map(_) => self.deserialize_any(visitor),
            _ => Err(Complaint("must be an object".into())),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct
        seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, Complaint> for Strict<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl de::Error for Complaint {
    fn custom<T: Display>(complaint: T) -> Complaint {
        Complaint(complaint.to_string())
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Complaint {
        Complaint(format!("must be {expected}"))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Complaint {
        Complaint::invalid_type(found, expected)
    }

    fn unknown_field(_: &str, _: &[&str]) -> Complaint {
        Complaint("is an unknown key".into())
    }

    fn missing_field(key: &str) -> Complaint {
        Complaint(format!("lacks the key `{key}`"))
    }
}

impl Display for Complaint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Complaint {}
