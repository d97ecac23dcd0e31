//! Values in serde's data model.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use super::{List, Map, Text, Value};

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(value) => serializer.serialize_bool(*value),
            // As an integer where that is exact, so that `1` is not written `1.0`.
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 2f64.powi(53) => {
                serializer.serialize_i64(*number as i64)
            }
            // Past that, with the digits of its canonical text, which are the ones that were read.
            Value::Number(number) => match (number.fract() == 0.0).then(|| self.canonical().parse()) {
                Some(Ok(whole)) => serializer.serialize_i64(whole),
                _ => serializer.serialize_f64(*number),
            },
            Value::Text(text) => serializer.serialize_str(text),
            Value::List(list) => serializer.collect_seq(list),
            Value::Map(map) => serializer.collect_map(map.iter_written()),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        Unfinished::default().deserialize(deserializer)
    }
}

/// The parts of the containers that are still open, innermost last. Each is then allocated once, with no spare room.
#[derive(Default)]
struct Unfinished {
    items: Vec<Value>,
    members: Vec<(Text, Value)>,
}

impl<'de> DeserializeSeed<'de> for &mut Unfinished {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Unfinished {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(Value::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(Value::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let start = self.items.len();
        while let Some(item) = input.next_element_seed(&mut *self)? {
            self.items.push(item);
        }
        Ok(Value::List(List::of(self.items.drain(start..))))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let start = self.members.len();
        while let Some(key) = input.next_key()? {
            let member = input.next_value_seed(&mut *self)?;
            self.members.push((key, member));
        }
        let map = Map::take(&mut self.members[start..]);
        self.members.truncate(start);
        Ok(Value::Map(map))
    }
}
