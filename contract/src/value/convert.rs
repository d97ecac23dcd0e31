//! Conversions from Rust values.

use super::{List, Map, Text, Value};
use crate::Digest;

macro_rules! conversions {
    ($($source:ty => |$from:ident| $value:expr;)*) => {$(
        impl From<$source> for Value {
            fn from($from: $source) -> Value {
                $value
            }
        }
    )*};
}

/// A long id becomes text, as it does in a tool's or a model's answer, since rounding would make it another id.
fn keeping_digits(whole: impl ToString, double: f64) -> Value {
    let digits = (double.abs() > 1e15).then(|| whole.to_string());
    let is_rounded = |digits: &String| Value::Number(double).canonical() != *digits;
    digits.filter(is_rounded).map_or(Value::Number(double), Value::from)
}

conversions! {
    bool => |value| Value::Bool(value);
    // JSON has no spelling for the others; JavaScript writes them as null too.
    f64 => |number| if number.is_finite() { Value::Number(number) } else { Value::Null };
    i32 => |number| Value::Number(number.into());
    u32 => |number| Value::Number(number.into());
    i64 => |number| keeping_digits(number, number as f64);
    u64 => |number| keeping_digits(number, number as f64);
    usize => |number| Value::Number(number as f64);
    &str => |text| Value::Text(text.into());
    String => |text| Value::Text(text.into());
    &String => |text| Value::Text(text.into());
    Text => |text| Value::Text(text);
    &Text => |text| Value::Text(text.clone());
    List => |list| Value::List(list);
    Map => |map| Value::Map(map);
    &Map => |map| Value::Map(map.clone());
    &Value => |value| value.clone();
    Digest => |digest| Value::Text(digest.spell(&mut [0; _]).into());
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Value {
        items.into_iter().collect()
    }
}

/// Collects into a list.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Value {
        Value::List(items.into_iter().collect())
    }
}
