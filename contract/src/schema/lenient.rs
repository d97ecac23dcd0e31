//! Reading a version 1 schema, which enforces three keywords and tolerates the rest.

use std::fmt::Display;

use super::Rules;
use super::declare::{fault, kinds, object, required_name};
use crate::{Result, Text, Value};

const MAX_DEPTH: u16 = 4;

pub(super) fn declare(document: &Value, path: &dyn Display) -> Result<Rules> {
    object(document, path)?;
    check_depth(document, 0, path)?;
    rules(document, path)
}

fn check_depth(value: &Value, depth: u16, path: &dyn Display) -> Result<()> {
    match value {
        _ if depth > MAX_DEPTH => Err(fault(format!("{path} exceeds schema depth {MAX_DEPTH}"))),
        Value::List(list) => list
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| check_depth(item, depth + 1, &format_args!("{path}.{index}"))),
        Value::Map(map) => map
            .iter_written()
            .try_for_each(|(key, member)| check_depth(member, depth + 1, &format_args!("{path}.{key}"))),
        _ => Ok(()),
    }
}

fn rules(document: &Value, path: &dyn Display) -> Result<Rules> {
    let schema = object(document, path)?;
    let mut rules = Rules { kinds: kinds(schema, path)?, ..Rules::default() };
    if let Some(names) = schema.get("required") {
        rules.required = required(names, path)?;
    }
    if let Some(members) = schema.get("properties") {
        rules.properties = properties(members, &format_args!("{path}.properties"))?;
    }
    Ok(rules)
}

fn required(names: &Value, path: &dyn Display) -> Result<Vec<Text>> {
    let names = names.as_list().ok_or_else(|| fault(format!("{path}.required must be an array")))?;
    let names: Option<Vec<Text>> = names.iter().map(required_name).collect();
    names.ok_or_else(|| fault(format!("{path}.required entry must be a string of at most 64 characters")))
}

fn properties(members: &Value, path: &dyn Display) -> Result<Vec<(Text, Rules)>> {
    let mut properties = object(members, path)?
        .iter_written()
        .map(|(name, schema)| Ok((name.clone(), rules(schema, &format_args!("{path}.{name}"))?)))
        .collect::<Result<Vec<_>>>()?;
    properties.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(properties)
}
