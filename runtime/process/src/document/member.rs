//! The members whose type alone does not say what they may hold, for `#[serde(deserialize_with)]`.

use std::fmt::Display;

use algal_contract::names::is_id;
use algal_contract::{Map, Text, Value};
use serde::de::{Deserialize, Deserializer, Error};

/// What `read` makes of a member. `expected` says what that takes.
pub(crate) fn checked<'de, D: Deserializer<'de>, T>(
    input: D,
    expected: impl Display,
    read: impl FnOnce(&Value) -> Option<T>,
) -> Result<T, D::Error> {
    read(&Value::deserialize(input)?).ok_or_else(|| D::Error::custom(format_args!("must be {expected}")))
}

pub(crate) fn object<'de, D: Deserializer<'de>>(input: D) -> Result<Map, D::Error> {
    checked(input, "an object", |value| value.as_map().cloned())
}

pub(crate) fn name<'de, D: Deserializer<'de>>(input: D) -> Result<Text, D::Error> {
    checked(input, "a name", |value| value.as_text().filter(|name| is_id(name)).cloned())
}

pub(crate) fn count<'de, D: Deserializer<'de>, const LEAST: u64, const MOST: u64>(
    input: D,
) -> Result<u64, D::Error> {
    let expected = format_args!("a whole number from {LEAST} to {MOST}");
    checked(input, expected, |value| value.as_u64().filter(|count| (LEAST..=MOST).contains(count)))
}

/// At most `most` strings that `read` accepts, distinct and in order.
pub(crate) fn sorted<'de, D: Deserializer<'de>, T>(
    input: D,
    most: usize,
    read: impl Fn(&Text) -> Option<T>,
) -> Result<Vec<T>, D::Error> {
    checked(input, format_args!("a sorted list of at most {most} distinct, well-formed strings"), |value| {
        let texts: Vec<&Text> = value.as_list()?.iter().map(Value::as_text).collect::<Option<_>>()?;
        (texts.len() <= most && texts.is_sorted_by(|a, b| a < b)).then_some(())?;
        texts.into_iter().map(read).collect()
    })
}
