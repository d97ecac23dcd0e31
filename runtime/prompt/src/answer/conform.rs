//! Reading a value as its declared type, where that leaves one meaning, and saying where it does not fit.

use algal_contract::{Map, Schema, SchemaVersion, Text, Value, json};

use super::scan;
use crate::form;
use crate::schema::{admits, allows, fields, is_free_form, is_required, items, names};

/// What does not fit is left as it is. `is_enforced` says that free-form parts were asked for as JSON text.
pub(super) fn conform(schema: &Value, answer: &Value, is_enforced: bool) -> Value {
    if is_free_form(schema) {
        let inner = answer.as_str().filter(|_| is_enforced).and_then(|text| scan::whole(text.trim()));
        return inner.unwrap_or_else(|| answer.clone());
    }
    match answer {
        Value::Text(text) => respelled(schema, text).unwrap_or_else(|| answer.clone()),
        Value::List(list) => {
            let schema = items(schema);
            list.iter().map(|item| conform(&schema, item, is_enforced)).collect()
        }
        Value::Map(members) => {
            let fields = fields(schema).unwrap_or_default();
            let member = |(name, member): (&Text, &Value)| {
                let Some(field) = fields.get(name) else { return Some((name.clone(), member.clone())) };
                let takes_null = allows(field, "null") && !is_free_form(field);
                let is_absent = member.is_null() && !is_required(schema, name) && !takes_null;
                (!is_absent).then(|| (name.clone(), conform(field, member, is_enforced)))
            };
            members.iter_written().filter_map(member).collect::<Map>().into()
        }
        Value::Number(_) | Value::Bool(_) if !admits(schema, kind(answer)) => {
            // Labels such as "1" and "true" are easily written without their quotes.
            names(schema, "enum")
                .find(|label| *label == answer.canonical())
                .map_or_else(|| answer.clone(), Value::from)
        }
        _ => answer.clone(),
    }
}

/// The first free-form part that was asked for as JSON text, and holds only the start of some.
pub(super) fn broken_text(path: &str, schema: &Value, answer: &Value) -> Option<String> {
    match answer {
        Value::Text(text) if is_free_form(schema) => {
            (scan::starts_as_json(text, false) && scan::whole(text.trim()).is_none()).then(|| path.into())
        }
        Value::List(list) if !is_free_form(schema) => {
            let schema = items(schema);
            list.iter()
                .enumerate()
                .find_map(|(at, item)| broken_text(&format!("{path}[{at}]"), &schema, item))
        }
        Value::Map(members) => fields(schema)?
            .iter()
            .find_map(|(name, field)| broken_text(&format!("{path}.{name}"), field, members.get(name)?)),
        _ => None,
    }
}

/// The one label, number or boolean that a text can stand for.
pub(super) fn respelled(schema: &Value, text: &str) -> Option<Value> {
    let lower = text.trim().to_lowercase();
    if allows(schema, "string") {
        let alike: Vec<&str> =
            names(schema, "enum").filter(|label| label.trim().to_lowercase() == lower).collect();
        return (alike.len() == 1 || alike.contains(&text))
            .then(|| if alike.len() == 1 { alike[0] } else { text }.into());
    }
    json::parse_exact(lower).ok().filter(|value| match value {
        Value::Number(_) => allows(schema, "number") || allows(schema, "integer"),
        _ => value.as_bool().is_some() && allows(schema, "boolean"),
    })
}

pub(super) fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::Text(_) => "string",
        Value::List(_) => "array",
        Value::Map(_) => "object",
    }
}

/// The first part of an answer that does not have its type, by name. The runtime's own messages name none.
pub(crate) fn misfit(schema: &Value, answer: &Value) -> Option<String> {
    misfit_at("value", schema, answer)
}

fn misfit_at(path: &str, schema: &Value, answer: &Value) -> Option<String> {
    if let Some((members, fields)) = answer.as_map().zip(fields(schema)) {
        let is_closed = schema.get("additionalProperties") == Some(&false.into());
        let stray = members.keys().find(|name| is_closed && !fields.contains_key(name));
        let of_field = fields.iter_written().find_map(|(name, field)| match members.get(name) {
            Some(member) => misfit_at(&format!("{path}.{name}"), field, member),
            None => is_required(schema, name).then(|| format!("`{path}.{name}` is missing")),
        });
        return of_field.or_else(|| Some(format!("`{path}.{}` is not a field of the answer", stray?)));
    }
    let of_item = |(index, item)| misfit_at(&format!("{path}[{index}]"), schema.get("items")?, item);
    if let Some(fault) = answer.as_list().and_then(|list| list.iter().enumerate().find_map(of_item)) {
        return Some(fault);
    }
    let checked = ["type", "enum", "minimum", "maximum", "minLength", "maxLength", "format", "uniqueItems"];
    let own: Map = checked.into_iter().filter_map(|keyword| Some((keyword, schema.get(keyword)?))).collect();
    Schema::parse(&Some(own).filter(|own| own.contains_key("type"))?.into(), SchemaVersion::V3, &path)
        .ok()?
        .check(answer)
        .err()?;
    Some(format!("`{path}` must be {}, and is {}", form::brief(schema), clipped(&answer.canonical())))
}

fn clipped(text: &str) -> String {
    text.char_indices().nth(80).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}
