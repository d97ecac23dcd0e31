//! Reading a value as its declared type, where that leaves one meaning, and saying where it does not fit.

use algal_contract::schema::{TAG, variant_label};
use algal_contract::{Map, Schema, SchemaVersion, Text, Value, json, value};

use super::scan;
use crate::form;
use crate::schema::{
    admits, allows, fields, is_free_form, is_required, is_union, items, meant_label, names, narrowed,
    takes_null, variant_named, variants,
};

const STRAY: &str = "is not a field of the answer";

/// What does not fit is left as it is. `is_enforced` says that free-form parts were asked for as JSON text.
pub(crate) fn conform(schema: &Value, answer: &Value, is_enforced: bool) -> Value {
    if is_free_form(schema) {
        let inner = answer.as_str().filter(|_| is_enforced).and_then(|text| scan::whole(text.trim()));
        return inner.unwrap_or_else(|| answer.clone());
    }
    let schema = narrowed(schema, answer);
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
                let is_absent = member.is_null() && !is_required(schema, name) && !takes_null(field);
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
        Value::Map(members) => fields(narrowed(schema, answer))?
            .iter()
            .find_map(|(name, field)| broken_text(&format!("{path}.{name}"), field, members.get(name)?)),
        _ => None,
    }
}

/// The one label, number, boolean, null or variant without fields that a text can stand for.
pub(super) fn respelled(schema: &Value, text: &str) -> Option<Value> {
    let lower = text.trim().to_lowercase();
    if let Some(variant) = variant_named(schema, text) {
        let label = variant_label(variant).filter(|_| names(variant, "required").all(|name| name == TAG))?;
        return Some(Map::new().with(TAG, label).into());
    }
    let is_null = lower == "null" && takes_null(schema);
    if allows(schema, "string") {
        let is_no_text = schema.get("enum").is_some() || names(schema, "format").eq(["date"]);
        let label = meant_label(names(schema, "enum"), text).map(Value::from);
        return label.or((is_null && is_no_text).then_some(Value::Null));
    }
    json::parse_exact(lower).ok().filter(|value| match value {
        Value::Number(_) => allows(schema, "number") || allows(schema, "integer"),
        Value::Null => is_null,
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

/// The same for the arguments of a tool.
pub(crate) fn misfit_of_arguments(parameters: &Value, inputs: &Value) -> Option<String> {
    let fault = misfit_at("", parameters, inputs)?.replacen("`.", "`", 1);
    Some(match fault.strip_suffix(STRAY) {
        Some(name) => format!("{name}is not expected. The arguments are {}", form::brief(parameters)),
        None => fault,
    })
}

fn misfit_at(path: &str, schema: &Value, answer: &Value) -> Option<String> {
    if answer.as_map().is_some() && is_union(schema) {
        let (path_of_kind, kind) = (format!("{path}.{TAG}"), answer.get(TAG));
        let labels: Value = variants(schema).map(|(label, _)| label).collect();
        return match variants(schema).find(|(label, _)| kind.and_then(Value::as_text) == Some(label)) {
            Some((_, variant)) => misfit_at(path, variant, answer),
            None if kind.is_none() => Some(format!("`{path_of_kind}` is missing")),
            None => misfit_at(&path_of_kind, &value!({ "type": "string", "enum": labels }), kind?),
        };
    }
    if let Some((members, fields)) = answer.as_map().zip(fields(schema)) {
        let is_closed = schema.get("additionalProperties") == Some(&false.into());
        let stray = members.keys().find(|name| is_closed && !fields.contains_key(name));
        let of_field = fields.iter_written().find_map(|(name, field)| match members.get(name) {
            Some(member) => misfit_at(&format!("{path}.{name}"), field, member),
            None => is_required(schema, name).then(|| format!("`{path}.{name}` is missing")),
        });
        return of_field.or_else(|| Some(format!("`{path}.{}` {STRAY}", stray?)));
    }
    let of_item = |(index, item)| misfit_at(&format!("{path}[{index}]"), schema.get("items")?, item);
    if let Some(fault) = answer.as_list().and_then(|list| list.iter().enumerate().find_map(of_item)) {
        return Some(fault);
    }
    let checked = [
        "type",
        "enum",
        "minimum",
        "maximum",
        "minLength",
        "maxLength",
        "format",
        "uniqueItems",
        "minItems",
        "maxItems",
    ];
    let own: Map = checked.into_iter().filter_map(|keyword| Some((keyword, schema.get(keyword)?))).collect();
    Schema::parse(&Some(own).filter(|own| own.contains_key("type"))?.into(), SchemaVersion::Extended, &path)
        .ok()?
        .check(answer)
        .err()?;
    Some(format!("`{path}` must be {}, and is {}", form::brief(schema), clipped(&answer.canonical())))
}

fn clipped(text: &str) -> String {
    text.char_indices().nth(80).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}
