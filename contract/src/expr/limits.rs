//! The size limits on programs, environments and values.

use super::{ExprError, ExprErrorCode, Language, MAX_EXTENDED_BYTES, Outcome};
use crate::value::canonical;
use crate::{Map, Text, Value, limits as ports, value};

pub(super) const FUEL: Limit =
    Limit::new("fuel budget must be an integer in [0, 1000000]", super::MAX_FUEL as usize);
pub(super) const PATTERN_FUEL: Limit = Limit::new("pattern-fuel", 250_000);
const LIST_LEN: Limit = Limit::new("list-len", super::MAX_LIST_ITEMS);
const OBJECT_KEYS: Limit = Limit::new("object-keys", super::MAX_MAP_KEYS);
const STRING_BYTES: Limit = Limit::new("string-bytes", super::MAX_TEXT_BYTES);
const VALUE_DEPTH: Limit = Limit::new("value-depth", 32);
const VALUE_BYTES: Limit = Limit::new("value-bytes", 262_144);

/// The limits on values that differ between the languages.
pub(super) struct Limits {
    pub(super) list_len: Limit,
    pub(super) object_keys: Limit,
    pub(super) string_bytes: Limit,
    env_bytes: Limit,
    output_bytes: Limit,
}

const SHARED: Limits = Limits {
    list_len: LIST_LEN,
    object_keys: OBJECT_KEYS,
    string_bytes: STRING_BYTES,
    env_bytes: Limit::new("env-bytes", 262_144),
    output_bytes: Limit::new("output-bytes", super::MAX_OUTPUT_BYTES),
};

const EXTENDED: Limits = Limits {
    // No container with more parts fits its bytes, so these only refuse one before it is built.
    list_len: LIST_LEN.raised(MAX_EXTENDED_BYTES / 2),
    object_keys: OBJECT_KEYS.raised(MAX_EXTENDED_BYTES / 2),
    string_bytes: STRING_BYTES.raised(MAX_EXTENDED_BYTES),
    // Every port of a cell when full, and room for their names.
    env_bytes: SHARED.env_bytes.raised((ports::PORTS + 1) * ports::VALUE_BYTES),
    output_bytes: SHARED.output_bytes.raised(ports::VALUE_BYTES),
};

impl Limits {
    pub(super) fn of(language: Language) -> &'static Limits {
        language.pick(&SHARED, &EXTENDED)
    }
}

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

    const fn raised(self, max: usize) -> Limit {
        Limit { max, ..self }
    }

    #[inline]
    pub(super) fn check(self, amount: usize) -> Outcome<()> {
        if amount <= self.max { Ok(()) } else { Err(self.exceeded()) }
    }

    #[cold]
    fn exceeded(self) -> ExprError {
        ExprError::new(ExprErrorCode::Bounds, value!({ "what": self.what, "max": self.max }))
    }
}

pub(super) fn program_size(program: &Value, language: Language) -> Outcome<()> {
    let measures = program.measures();
    Limit::new("program-bytes", language.program_bytes()).check(measures.size)?;
    Limit::new("program-nodes", language.program_nodes()).check(measures.nodes as usize)
}

pub(super) fn program_depth(depth: usize, language: Language) -> Outcome<()> {
    Limit::new("program-depth", language.program_depth()).check(depth)
}

pub(super) fn environment(env: &Map, language: Language) -> Outcome<()> {
    OBJECT_KEYS.check(env.len())?;
    let measures = Value::from(env).measures();
    Limits::of(language).env_bytes.check(measures.size)?;
    VALUE_DEPTH.check(measures.nesting.into())?;
    in_byte_order(env).into_iter().try_for_each(|(_, value)| validate(value, language))
}

pub(super) fn output(result: Value, language: Language) -> Outcome {
    if result.is_slight() {
        return Ok(result);
    }
    let measures = result.measures();
    Limits::of(language).output_bytes.check(measures.size)?;
    VALUE_DEPTH.check(measures.nesting.into())?;
    Ok(result)
}

/// The limits on the value of every expression.
#[inline]
pub(super) fn validate(value: &Value, language: Language) -> Outcome<()> {
    if value.is_slight() { Ok(()) } else { validate_measures(value, language) }
}

fn validate_measures(value: &Value, language: Language) -> Outcome<()> {
    match value {
        Value::Text(text) if text.len() <= SHORT_TEXT => Ok(()),
        // Its escapes are not counted, since that would read the text each time that it is named.
        Value::Text(text) if language == Language::Extended => EXTENDED.string_bytes.check(text.len()),
        _ if language == Language::Extended => {
            let measures = value.measures();
            VALUE_DEPTH.check(measures.depth.into())?;
            VALUE_BYTES.raised(MAX_EXTENDED_BYTES).check(measures.size)
        }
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
///
/// The extended language keeps no tally: it measures a container once that is complete and paid for.
pub(super) struct Tally {
    is_kept: bool,
    /// The opening bracket, and each part with the comma or closing bracket after it.
    size: usize,
}

impl Tally {
    pub(super) fn new(language: Language) -> Tally {
        Tally { is_kept: language == Language::Shared, size: 1 }
    }

    /// Counts an argument, whose depth does not matter yet.
    pub(super) fn argument(&mut self, value: &Value) -> Outcome<()> {
        if self.is_kept { self.grow(value.size() + 1) } else { Ok(()) }
    }

    pub(super) fn item(&mut self, value: &Value) -> Outcome<()> {
        if self.is_kept { self.nest(value, 1) } else { Ok(()) }
    }

    pub(super) fn member(&mut self, key: &str, value: &Value) -> Outcome<()> {
        if !self.is_kept {
            return Ok(());
        }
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
