//! Fitting a schema to a provider's strict mode.

use algal_contract::{Map, Text, Value, value};

use crate::data::has_escapes;
use crate::schema::{allows, description, fields, is_free_form, is_required, items};

/// Describes a string that stands for a value which strict mode cannot describe.
const AS_TEXT: &str = "A JSON value, written out as JSON text inside this string.";
/// llama.cpp spells a length out as a grammar, and refuses one that is too large.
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
    let (mut kept, mut hints) = (Map::new(), Map::new());
    for (keyword, setting) in keywords.iter() {
        let is_enforced = match keyword.as_str() {
            "properties" | "required" | "additionalProperties" | "items" | "description" => continue,
            "type" | "enum" => true,
            "minimum" | "maximum" => enforcer == Enforcer::OpenAi,
            "minLength" | "maxLength" => {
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
            let field = adapt(field, enforcer);
            (
                name.clone(),
                if is_padded(name) { value!({ "anyOf": [field, { "type": "null" }] }) } else { field },
            )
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

/// OpenAI's strict mode refuses a label or a field's name that JSON must escape.
pub(crate) fn has_only_plain_words(schema: &Value) -> bool {
    let is_plain = |word: &str| !has_escapes(word);
    let fields = fields(schema).unwrap_or_default();
    crate::schema::names(schema, "enum").all(is_plain)
        && fields.iter().all(|(name, field)| is_plain(name) && has_only_plain_words(field))
        && schema.get("items").is_none_or(has_only_plain_words)
}
