//! Values and source with their unseen characters spelled, so that the page's script can show them as they come.

use algal_contract::names::utf16_len;
use algal_contract::{Map, Value, value};

use crate::unseen::{reveal, spelled, to_spell};

/// Every text and key. No two keys become one.
pub(super) fn value(value: &Value) -> Value {
    match value {
        Value::Text(text) => reveal(text).into(),
        Value::List(items) => items.iter().map(self::value).collect(),
        Value::Map(members) => {
            members.iter().map(|(key, member)| (reveal(key), self::value(member))).collect::<Map>().into()
        }
        _ => value.clone(),
    }
}

/// A file's text, and where it grew: spans count the UTF-16 units of the text as it was written.
pub(super) fn file(text: &str) -> Value {
    let (mut counted, mut offset) = (0, 0);
    let growth = to_spell(text).map(|(at, character)| {
        offset += utf16_len(&text[std::mem::replace(&mut counted, at)..at]);
        value!({ "offset": offset, "units": spelled(character).len() - character.len_utf16() })
    });
    value!({ "text": reveal(text), "growth": growth.collect::<Value>() })
}
