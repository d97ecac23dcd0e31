//! Fitting a schema to a provider's strict mode.

use algal_contract::{Map, Text, Value, value};

use crate::data::has_escapes;
use crate::schema::{
    allows, description, fields, is_free_form, is_required, is_union, items, names, takes_null, variants,
};

/// Describes a string that stands for a value which strict mode cannot describe.
const AS_TEXT: &str = "A JSON value, written out as JSON text inside this string.";
/// llama.cpp spells a length or a count out as a grammar, and refuses one that is too large.
const LONGEST_ENFORCED: u64 = 1000;

/// Whose strict mode holds the model to a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enforcer {
    /// OpenAI's, which other servers copy.
    OpenAi,
    /// Anthropic's.
    Anthropic,
}

pub(crate) fn adapt(schema: &Value, enforcer: Enforcer) -> Value {
    let described = |remark: Option<String>| {
        let sentences: Vec<String> =
            description(schema).map(String::from).into_iter().chain(remark).collect();
        (!sentences.is_empty()).then(|| Value::from(sentences.join(" ")))
    };
    let Some(keywords) = schema.as_map().filter(|_| !is_free_form(schema)) else {
        return Value::of_present([
            ("type", Some("string".into())),
            ("description", described(Some(AS_TEXT.into()))),
        ]);
    };
    if is_union(schema) {
        let null = takes_null(schema).then(null);
        let alternatives = variants(schema).map(|(_, variant)| adapt(variant, enforcer)).chain(null);
        return Value::of_present([
            ("description", described(None)),
            ("anyOf", Some(alternatives.collect())),
        ]);
    }
    if let Some(present) = without_null(schema) {
        return or_null(adapt(&present, enforcer));
    }
    let (mut kept, mut hints) = (Map::new(), Map::new());
    for (keyword, setting) in keywords.iter() {
        let is_enforced = match keyword.as_str() {
            "properties" | "required" | "additionalProperties" | "items" | "description" => continue,
            "type" | "enum" => true,
            "minimum" | "maximum" => enforcer == Enforcer::OpenAi,
            "format" => setting.as_str() == Some("date"),
            "minItems" if setting.as_u64().is_some_and(|count| count <= 1) => true,
            "minLength" | "maxLength" | "minItems" | "maxItems" => {
                enforcer == Enforcer::OpenAi
                    && setting.as_u64().is_some_and(|length| length <= LONGEST_ENFORCED)
            }
            _ => false,
        };
        let group = if is_enforced { &mut kept } else { &mut hints };
        *group = group.with(keyword.clone(), setting);
    }
    if let Some(text) =
        described((!hints.is_empty()).then(|| format!("Must also satisfy {}", Value::from(hints))))
    {
        kept = kept.with("description", text);
    }
    if allows(schema, "array") {
        kept = kept.with("items", adapt(&items(schema), enforcer));
    }
    if let Some(fields) = fields(schema).filter(|_| allows(schema, "object")) {
        // OpenAI wants every field, so there `null` stands for one that is left out.
        let is_padded = |name: &str| enforcer == Enforcer::OpenAi && !is_required(schema, name);
        let field = |(name, field): (&Text, &Value)| {
            let adapted = adapt(field, enforcer);
            (name.clone(), if is_padded(name) && !takes_null(field) { or_null(adapted) } else { adapted })
        };
        let names = fields.iter_written().map(|(name, _)| name);
        kept = kept
            .with("properties", fields.iter_written().map(field).collect::<Map>())
            .with(
                "required",
                names.filter(|name| is_padded(name) || is_required(schema, name)).collect::<Value>(),
            )
            .with("additionalProperties", false);
    }
    kept.into()
}

/// The other half of a type that also takes `null`. Every strict mode knows `anyOf`, and not all know a list of types.
fn without_null(schema: &Value) -> Option<Value> {
    let others: Vec<&str> = names(schema, "type").filter(|ty| *ty != "null").collect();
    let ([ty], true) = (&others[..], takes_null(schema)) else { return None };
    let mut keywords = schema.as_map()?.with("type", *ty);
    if let Some(allowed) = schema.get("enum").and_then(Value::as_list) {
        keywords = keywords.with("enum", allowed.iter().filter(|it| !it.is_null()).collect::<Value>());
    }
    Some(keywords.into())
}

fn or_null(schema: Value) -> Value {
    match schema.as_map().zip(schema.get("anyOf").and_then(Value::as_list)) {
        Some((keywords, all)) => {
            keywords.with("anyOf", all.iter().cloned().chain([null()]).collect::<Value>()).into()
        }
        None => value!({ "anyOf": [schema, null()] }),
    }
}

fn null() -> Value {
    value!({ "type": "null" })
}

/// OpenAI's strict mode refuses a label or a field's name that JSON must escape.
pub(crate) fn has_only_plain_words(schema: &Value) -> bool {
    let is_plain = |word: &str| !has_escapes(word);
    let fields = fields(schema).unwrap_or_default();
    names(schema, "enum").all(is_plain)
        && fields.iter().all(|(name, field)| is_plain(name) && has_only_plain_words(field))
        && schema.get("items").is_none_or(has_only_plain_words)
        && variants(schema).all(|(_, variant)| has_only_plain_words(variant))
}
