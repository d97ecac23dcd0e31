//! The measures that the extended language charges by. None of them reads a text.

use crate::Value;

/// The bytes that one unit of fuel copies, compares or searches.
pub const BLOCK_BYTES: usize = 64;
/// The bytes that one unit of fuel decodes: to change their case, to cut them into chunks or to parse them.
pub const DECODED_BLOCK_BYTES: usize = 16;
/// Each so many bytes of a schema make `conform` pay for its value once more.
pub const SCHEMA_BLOCK_BYTES: usize = 512;
/// The bytes times the pattern's size that one unit of fuel searches.
pub const SEARCH_STEPS: usize = 128;

pub(super) fn blocks(bytes: usize) -> usize {
    bytes / BLOCK_BYTES
}

/// Walking the whole of a value.
pub(super) fn weight(value: &Value) -> usize {
    match value {
        Value::List(_) | Value::Map(_) => value.measures().nodes as usize + blocks(extent(value)),
        _ => 1 + blocks(extent(value)),
    }
}

/// A comparison stops where the smaller value does.
pub(super) fn comparing(a: &Value, b: &Value) -> usize {
    weight(a).min(weight(b))
}

/// Each key is walked once, and compared once at each level of a merge.
pub(super) fn sorting(keys: &[Value]) -> usize {
    let total = |measure: fn(&Value) -> usize| keys.iter().map(measure).fold(0, usize::saturating_add);
    let levels = keys.len().next_power_of_two().ilog2() as usize;
    levels.saturating_mul(keys.len() + blocks(total(extent))).saturating_add(total(weight))
}

/// Measuring a new container, which reads its keys and its own texts. Its lists and maps remember their size.
pub(super) fn holding(container: &Value) -> usize {
    let text = |part: &Value| part.as_str().map_or(0, str::len);
    blocks(match container {
        Value::List(items) => items.iter().map(text).fold(0, usize::saturating_add),
        Value::Map(map) => {
            map.iter().map(|(key, member)| key.len() + text(member)).fold(0, usize::saturating_add)
        }
        _ => 0,
    })
}

fn extent(value: &Value) -> usize {
    match value {
        Value::Text(text) => text.len(),
        Value::List(_) | Value::Map(_) => value.size(),
        _ => 0,
    }
}
