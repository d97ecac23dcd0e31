//! The names that `type` can hold.

use super::SchemaVersion;
use crate::Value;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Object,
    Array,
    String,
    Number,
    Integer,
    Boolean,
    Null,
}

impl Kind {
    pub(super) fn from_name(name: &str) -> Option<Kind> {
        [Kind::Object, Kind::Array, Kind::String, Kind::Number, Kind::Integer, Kind::Boolean, Kind::Null]
            .into_iter()
            .find(|kind| kind.name() == name)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Kind::Object => "object",
            Kind::Array => "array",
            Kind::String => "string",
            Kind::Number => "number",
            Kind::Integer => "integer",
            Kind::Boolean => "boolean",
            Kind::Null => "null",
        }
    }

    #[inline]
    pub(super) fn admits(self, value: &Value, version: SchemaVersion) -> bool {
        match (self, value) {
            (Kind::Integer, Value::Number(number)) => {
                // Every larger double is whole. The cast is quicker than `fract`, which may call the C library.
                let is_safe = number.abs() <= MAX_SAFE_INTEGER;
                if is_safe {
                    *number as i64 as f64 == *number
                } else {
                    version < SchemaVersion::V3 && number.is_finite()
                }
            }
            (Kind::Object, Value::Map(_))
            | (Kind::Array, Value::List(_))
            | (Kind::String, Value::Text(_))
            | (Kind::Number, Value::Number(_))
            | (Kind::Boolean, Value::Bool(_))
            | (Kind::Null, Value::Null) => true,
            _ => false,
        }
    }
}
