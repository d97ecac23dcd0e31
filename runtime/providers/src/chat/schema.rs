//! Fitting a schema to a provider's strict mode, and fitting the answer back.

use algal_contract::{Map, Text, Value, json, value};

use super::Provider;

/// Describes a string that stands for a value which strict mode cannot describe.
pub(super) const AS_TEXT: &str = "A JSON value, written out as JSON text inside this string.";

/// llama.cpp spells a length out as a grammar, and refuses one that is too large.
const LONGEST_ENFORCED: u64 = 1000;

pub(super) fn adapt(schema: &Value, provider: Provider) -> Value {
    let Some(keywords) = schema.as_map().filter(|_| !travels_as_text(schema)) else {
        return value!({ "type": "string", "description": format!("{AS_TEXT} Its schema: {schema}") });
    };
    let (mut kept, mut hints) = (Map::new(), Map::new());
    for (keyword, setting) in keywords.iter() {
        let is_enforced = match keyword.as_str() {
            "properties" | "required" | "additionalProperties" | "items" => continue,
            "type" | "enum" => true,
            "minimum" | "maximum" => provider == Provider::OpenAi,
            "minLength" | "maxLength" => {
                provider == Provider::OpenAi
                    && setting.as_u64().is_some_and(|length| length <= LONGEST_ENFORCED)
            }
            _ => false,
        };
        let group = if is_enforced { &mut kept } else { &mut hints };
        *group = group.with(keyword.clone(), setting);
    }
    if !hints.is_empty() {
        kept = kept.with("description", format!("Must also satisfy {}", Value::from(hints)));
    }
    if allows(schema, "array") {
        kept = kept.with("items", adapt(&items(schema), provider));
    }
    if let Some(fields) = fields(schema).filter(|_| allows(schema, "object")) {
        // OpenAI wants every field, so there `null` stands for one that is left out.
        let is_padded = |name: &str| provider == Provider::OpenAi && !is_required(schema, name);
        let field = |(name, field): (&Text, &Value)| {
            let field = adapt(field, provider);
            (
                name.clone(),
                if is_padded(name) { value!({ "anyOf": [field, { "type": "null" }] }) } else { field },
            )
        };
        let required: Value =
            fields.keys().filter(|name| is_padded(name) || is_required(schema, name)).collect();
        kept = kept
            .with("properties", fields.iter().map(field).collect::<Map>())
            .with("required", required)
            .with("additionalProperties", false);
    }
    kept.into()
}

/// Undoes [`adapt`]. What does not fit is left for the runtime to refuse.
pub(super) fn restore(schema: &Value, answer: &Value) -> Value {
    if travels_as_text(schema) {
        return answer
            .as_str()
            .and_then(|text| json::parse_keeping_digits(text).ok())
            .unwrap_or_else(|| answer.clone());
    }
    match answer {
        Value::List(list) => {
            let schema = items(schema);
            list.iter().map(|item| restore(&schema, item)).collect()
        }
        Value::Map(members) => {
            let fields = fields(schema).unwrap_or_default();
            let member = |(name, member): (&Text, &Value)| {
                let Some(field) = fields.get(name) else {
                    return Some((name.clone(), member.clone()));
                };
                let takes_null = allows(field, "null") && !travels_as_text(field);
                let is_absent = member.is_null() && !is_required(schema, name) && !takes_null;
                (!is_absent).then(|| (name.clone(), restore(field, member)))
            };
            members.iter_written().filter_map(member).collect::<Map>().into()
        }
        _ => answer.clone(),
    }
}

/// Strict modes need a type for every value, and a full list of every object's fields.
fn travels_as_text(schema: &Value) -> bool {
    let is_closed = schema.get("additionalProperties").and_then(Value::as_bool) == Some(false);
    let lists_its_fields = fields(schema).is_some_and(|fields| is_closed || !fields.is_empty());
    schema.get("type").is_none() || allows(schema, "object") && !lists_its_fields
}

fn names<'a>(schema: &'a Value, keyword: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let setting = schema.get(keyword);
    setting.and_then(Value::as_list).into_iter().flatten().chain(setting).filter_map(Value::as_str)
}

fn allows(schema: &Value, ty: &str) -> bool {
    names(schema, "type").any(|name| name == ty)
}

fn is_required(schema: &Value, field: &str) -> bool {
    names(schema, "required").any(|name| name == field)
}

/// A record's `json` field is required, but has no schema of its own.
fn fields(schema: &Value) -> Option<Map> {
    let described = schema.get("properties")?.as_map()?;
    let others = names(schema, "required").filter(|name| !described.contains_key(name));
    Some(others.fold(described.clone(), |fields, name| fields.with(name, Map::new())))
}

fn items(schema: &Value) -> Value {
    schema.get("items").cloned().unwrap_or_else(|| Map::new().into())
}
