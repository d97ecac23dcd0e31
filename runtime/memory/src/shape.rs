//! The members that each object must have, and their types. What they hold is for `validate`.

use algal_contract::names::{cut_to_units, is_id, utf16_len};
use algal_contract::{Map, Text, Value};

use crate::Fault;
use crate::limits::Limit;

/// A receipt cannot hold a message of any length.
const QUOTED_KEY_UNITS: usize = 1_024;
const ID_UNITS: usize = 64;

pub(crate) struct Fact<'a> {
    pub(crate) value: &'a Value,
    pub(crate) relation: &'a Text,
    pub(crate) tuple: &'a [Value],
    pub(crate) sources: &'a [Value],
}

pub(crate) struct Rule<'a> {
    pub(crate) id: &'a Text,
    pub(crate) head: Literal<'a>,
    pub(crate) body: Vec<Literal<'a>>,
}

pub(crate) struct Literal<'a> {
    pub(crate) relation: &'a Text,
    pub(crate) terms: &'a [Value],
}

pub(crate) fn fact(value: &Value) -> Result<Fact<'_>, Fault> {
    let members = object(value, &["relation", "sources", "tuple"])?;
    let (relation, tuple) = (text(members, "relation")?, list(members, "tuple")?);
    Ok(Fact { value, relation, tuple, sources: list(members, "sources")? })
}

pub(crate) fn rule(value: &Value) -> Result<Rule<'_>, Fault> {
    let members = object(value, &["body", "head", "id"])?;
    Ok(Rule {
        id: text(members, "id")?,
        head: literal(member(members, "head")?).map_err(|fault| fault.under("head"))?,
        body: each("body", list(members, "body")?, literal)?,
    })
}

pub(crate) fn literal(value: &Value) -> Result<Literal<'_>, Fault> {
    let members = object(value, &["relation", "terms"])?;
    Ok(Literal { relation: text(members, "relation")?, terms: list(members, "terms")? })
}

/// The value of each of [`Limit::ALL`], or its default.
pub(crate) fn limits(value: Option<&Value>) -> Result<[usize; Limit::ALL.len()], Fault> {
    let mut given = Limit::ALL.map(Limit::ceiling);
    let Some(value) = value else { return Ok(given) };
    let members = object(value, &Limit::ALL.map(Limit::key))?;
    for (limit, slot) in Limit::ALL.into_iter().zip(&mut given) {
        if let Some(value) = members.get(limit.key()) {
            let whole = value.as_u64().ok_or_else(|| mistyped(limit.key(), "a whole number"))?;
            *slot = usize::try_from(whole).unwrap_or(usize::MAX);
        }
    }
    Ok(given)
}

/// An object with no members but these.
pub(crate) fn object<'a>(value: &'a Value, keys: &[&str]) -> Result<&'a Map, Fault> {
    let members = value.as_map().ok_or_else(|| Fault::malformed("expected object"))?;
    match members.keys().filter(|key| !keys.contains(&key.as_str())).min() {
        Some(key) => Err(Fault::malformed(format!("unknown key {}", cut_to_units(key, QUOTED_KEY_UNITS)))
            .because(format!("the keys here are {}", keys.join(", ")))),
        None => Ok(members),
    }
}

/// A document's own list, whose faults have fixed words.
pub(crate) fn bounded_list<'a>(members: &'a Map, key: &str, most: usize) -> Result<&'a [Value], Fault> {
    match members.get(key).and_then(Value::as_list) {
        None => Err(Fault::malformed("expected array").under(key)),
        Some(items) if items.len() > most => {
            Err(Fault::too_large("array count", items.len(), key, most).under(key))
        }
        Some(items) => Ok(items),
    }
}

/// Reads each item of the list `key`.
pub(crate) fn each<'a, T, U>(
    key: &str,
    items: &'a [T],
    mut read: impl FnMut(&'a T) -> Result<U, Fault>,
) -> Result<Vec<U>, Fault> {
    let mut all = Vec::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        all.push(read(item).map_err(|fault| fault.under_item(key, index))?);
    }
    Ok(all)
}

pub(crate) fn member<'a>(members: &'a Map, key: &str) -> Result<&'a Value, Fault> {
    members.get(key).ok_or_else(|| Fault::malformed(format!("missing key {key}")))
}

pub(crate) fn text<'a>(members: &'a Map, key: &str) -> Result<&'a Text, Fault> {
    member(members, key)?.as_text().ok_or_else(|| mistyped(key, "a string"))
}

fn list<'a>(members: &'a Map, key: &str) -> Result<&'a [Value], Fault> {
    Ok(member(members, key)?.as_list().ok_or_else(|| mistyped(key, "an array"))?)
}

fn mistyped(key: &str, expected: &str) -> Fault {
    Fault::malformed(format!("{key} must be {expected}")).under(key)
}

pub(crate) fn id(name: &str) -> Result<(), Fault> {
    if is_id(name) {
        Ok(())
    } else if utf16_len(name) > ID_UNITS {
        Err(Fault::malformed("text exceeds bound")
            .because(format!("a name has at most {ID_UNITS} characters")))
    } else {
        let detail = format!("{} is not a lower-case letter followed by a-z, 0-9 and -", Value::from(name));
        Err(Fault::malformed("expected lowercase kebab-case id").because(detail))
    }
}
