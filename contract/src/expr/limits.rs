//! The size limits on programs, environments and values.

use super::{ExprError, ExprErrorCode, Outcome};
use crate::{Map, Text, Value, canonical, value};

pub(super) const PROGRAM_BYTES: Limit = Limit::new("program-bytes", super::MAX_PROGRAM_BYTES);
pub(super) const PROGRAM_NODES: Limit = Limit::new("program-nodes", super::MAX_PROGRAM_NODES);
pub(super) const PROGRAM_DEPTH: Limit = Limit::new("program-depth", super::MAX_PROGRAM_DEPTH);
pub(super) const FUEL: Limit =
    Limit::new("fuel budget must be an integer in [0, 1000000]", super::MAX_FUEL as usize);
pub(super) const LIST_LEN: Limit = Limit::new("list-len", super::MAX_LIST_ITEMS);
pub(super) const OBJECT_KEYS: Limit = Limit::new("object-keys", super::MAX_MAP_KEYS);
pub(super) const STRING_BYTES: Limit = Limit::new("string-bytes", super::MAX_TEXT_BYTES);
const VALUE_DEPTH: Limit = Limit::new("value-depth", 32);
const VALUE_BYTES: Limit = Limit::new("value-bytes", 262_144);
const ENV_BYTES: Limit = Limit::new("env-bytes", 262_144);
const OUTPUT_BYTES: Limit = Limit::new("output-bytes", super::MAX_OUTPUT_BYTES);

/// Text this short fits `VALUE_BYTES` even if every byte needs a six-byte escape.
const SHORT_TEXT: usize = (VALUE_BYTES.max - 2) / 6;

/// An inclusive limit, and what errors call it.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    what: &'static str,
    max: usize,
}

impl Limit {
    const fn new(what: &'static str, max: usize) -> Limit {
        Limit { what, max }
    }

    pub(super) fn check(self, amount: usize) -> Outcome<()> {
        if amount <= self.max { Ok(()) } else { Err(self.exceeded()) }
    }

    #[cold]
    fn exceeded(self) -> ExprError {
        ExprError::new(ExprErrorCode::Bounds, value!({ "what": self.what, "max": self.max }))
    }
}

pub(super) fn environment(env: &Map) -> Outcome<()> {
    OBJECT_KEYS.check(env.len())?;
    let measures = Value::from(env).measures();
    ENV_BYTES.check(measures.size)?;
    VALUE_DEPTH.check(measures.nesting.into())?;
    in_byte_order(env).into_iter().try_for_each(|(_, value)| validate(value))
}

pub(super) fn output(result: Value) -> Outcome {
    let measures = result.measures();
    OUTPUT_BYTES.check(measures.size)?;
    VALUE_DEPTH.check(measures.nesting.into())?;
    Ok(result)
}

/// The limits on the value of every expression.
pub(super) fn validate(value: &Value) -> Outcome<()> {
    match value {
        Value::Null | Value::Bool(_) | Value::Number(_) => Ok(()),
        Value::Text(text) if text.len() <= SHORT_TEXT => Ok(()),
        _ => {
            validate_shape(value, 0)?;
            VALUE_BYTES.check(value.size())
        }
    }
}

/// Finds the first excess, depth first. The remembered measures let it skip every part that has none.
fn validate_shape(value: &Value, depth: usize) -> Outcome<()> {
    let measures = value.measures();
    if depth + usize::from(measures.depth) <= VALUE_DEPTH.max
        && measures.longest_text as usize <= STRING_BYTES.max
        && measures.longest_list as usize <= LIST_LEN.max
        && measures.largest_map as usize <= OBJECT_KEYS.max
    {
        return Ok(());
    }
    VALUE_DEPTH.check(depth)?;
    match value {
        Value::Null | Value::Bool(_) | Value::Number(_) => Ok(()),
        Value::Text(text) => STRING_BYTES.check(text.len()),
        Value::List(list) => {
            LIST_LEN.check(list.len())?;
            list.iter().try_for_each(|item| validate_shape(item, depth + 1))
        }
        Value::Map(map) => {
            OBJECT_KEYS.check(map.len())?;
            in_byte_order(map).into_iter().try_for_each(|(key, member)| {
                STRING_BYTES.check(key.len())?;
                validate_shape(member, depth + 1)
            })
        }
    }
}

/// A map's members in the order that this language visits them, which is not canonical order.
pub(super) fn in_byte_order(map: &Map) -> Vec<(&Text, &Value)> {
    let mut members: Vec<_> = map.iter().collect();
    members.sort_unstable_by_key(|(key, _)| *key);
    members
}

/// The size of a container that is being built, which is refused as soon as it is too large.
pub(super) struct Tally {
    /// The opening bracket, and each part with the comma or closing bracket after it.
    size: usize,
}

impl Tally {
    pub(super) fn new() -> Tally {
        Tally { size: 1 }
    }

    /// Counts an argument, whose depth does not matter yet.
    pub(super) fn argument(&mut self, value: &Value) -> Outcome<()> {
        self.grow(value.size() + 1)
    }

    pub(super) fn item(&mut self, value: &Value) -> Outcome<()> {
        self.nest(value, 1)
    }

    pub(super) fn member(&mut self, key: &str, value: &Value) -> Outcome<()> {
        self.grow(canonical::text_size(key) + ":,".len())?;
        self.nest(value, 0)
    }

    fn nest(&mut self, value: &Value, punctuation: usize) -> Outcome<()> {
        let measures = value.measures();
        VALUE_DEPTH.check(usize::from(measures.depth) + 1)?;
        self.grow(measures.size + punctuation)
    }

    fn grow(&mut self, bytes: usize) -> Outcome<()> {
        self.size += bytes;
        VALUE_BYTES.check(self.size)
    }
}
