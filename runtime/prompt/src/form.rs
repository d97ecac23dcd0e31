//! The form of an answer, in words. Many servers enforce a schema without showing it to the model.

use algal_contract::{Map, Value};

use crate::in_order;
use crate::schema::{
    FEW_LABELS, description, fields, is_free_form, is_required, is_union, items, names, takes_null, variants,
};
use crate::strict::Enforcer;

const SHOWN_ELSEWHERE: [&str; 14] = [
    "type",
    "enum",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "description",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "format",
    "minItems",
    "maxItems",
];

/// The paragraph that asks for `{"value": …}`. `is_agent` if a reply may be a call instead.
pub(crate) fn request(schema: &Value, enforcer: Option<Enforcer>, is_agent: bool) -> String {
    let mut form = Form { enforcer, is_tall: has_descriptions(schema), is_brief: false, has_optional: false };
    let (comment, value) = (comment(schema, ""), form.of(schema, ""));
    let unknown = match (form.has_optional, enforcer) {
        (false, _) => "",
        (true, Some(Enforcer::Anthropic)) => "\nLeave out an optional field that is not known.",
        (true, _) => "\nWhere null is allowed, give it for what is not known.",
    };
    let reply = if is_agent { "When you have the answer, reply" } else { "Reply" };
    format!("{reply} with JSON only, in this form:\n{comment}{{\"value\": {value}}}{unknown}")
}

/// The form of a tool's arguments.
pub(crate) fn arguments(schema: &Value) -> String {
    Form { enforcer: None, is_tall: has_descriptions(schema), is_brief: false, has_optional: false }
        .of(schema, "")
}

/// One value's form on one line, without its comments.
pub(crate) fn brief(schema: &Value) -> String {
    Form { enforcer: None, is_tall: false, is_brief: true, has_optional: false }.of(schema, "")
}

struct Form {
    enforcer: Option<Enforcer>,
    /// Whether each field gets a line, which its comment needs.
    is_tall: bool,
    /// Whether a long list of labels is only counted.
    is_brief: bool,
    has_optional: bool,
}

impl Form {
    fn of(&mut self, schema: &Value, indent: &str) -> String {
        let kinds: Vec<&str> = names(schema, "type").collect();
        let base = match schema.get("enum").and_then(Value::as_list) {
            Some(labels) if self.is_brief && labels.len() > FEW_LABELS => {
                format!("one of the {} allowed values", labels.len())
            }
            Some(labels) => labels.iter().map(in_order).collect::<Vec<_>>().join(" | "),
            None if is_free_form(schema) => {
                let what = if kinds == ["object"] { "a JSON object" } else { "any JSON" };
                if self.enforcer.is_some() { format!("string (holding {what})") } else { what.into() }
            }
            None => {
                kinds.iter().map(|kind| self.of_kind(kind, schema, indent)).collect::<Vec<_>>().join(" | ")
            }
        };
        let limits = limits(schema);
        if limits.is_empty() { base } else { format!("{base} ({})", limits.join(", ")) }
    }

    fn of_kind(&mut self, kind: &str, schema: &Value, indent: &str) -> String {
        if kind == "array" {
            return format!("[{}, ...]", self.of(&items(schema), indent));
        }
        if kind == "object" && is_union(schema) {
            return self.of_variants(schema, indent);
        }
        let Some(fields) = fields(schema).filter(|_| kind == "object") else { return kind.into() };
        let inner = format!("{indent}  ");
        let members = fields.iter_written().map(|(name, field)| {
            let is_optional = !is_required(schema, name);
            self.has_optional |= is_optional;
            let or_absent = match self.enforcer {
                _ if !is_optional || takes_null(field) => "",
                Some(Enforcer::Anthropic) => " (optional)",
                _ => " | null",
            };
            let member = format!("{}: {}{or_absent}", Value::from(name), self.of(field, &inner));
            if self.is_tall { format!("\n{}{inner}{member}", comment(field, &inner)) } else { member }
        });
        let members: Vec<String> = members.collect();
        if self.is_tall {
            format!("{{{}\n{indent}}}", members.join(","))
        } else {
            format!("{{{}}}", members.join(", "))
        }
    }

    fn of_variants(&mut self, schema: &Value, indent: &str) -> String {
        let count = variants(schema).count();
        if self.is_brief && count > FEW_LABELS {
            return format!("an object of one of the {count} kinds");
        }
        let inner = format!("{indent}  ");
        let alternatives = variants(schema).map(|(_, variant)| match self.is_tall {
            true => format!("\n{}{inner}| {}", comment(variant, &inner), self.of(variant, &inner)),
            false => self.of(variant, indent),
        });
        let alternatives: Vec<String> = alternatives.collect();
        if self.is_tall {
            format!("one of ({}\n{indent})", alternatives.concat())
        } else {
            alternatives.join(" | ")
        }
    }
}

fn limits(schema: &Value) -> Vec<String> {
    let range = |least: &str, most: &str, unit: &str| match (schema.get(least), schema.get(most)) {
        (Some(least), Some(most)) => Some(format!("{least} to {most}{unit}")),
        (Some(least), None) => Some(format!("at least {}", counted(least, unit))),
        (None, most) => most.map(|most| format!("at most {}", counted(most, unit))),
    };
    let format = names(schema, "format").next().map(|name| match name {
        "date" => "a date, as YYYY-MM-DD".into(),
        _ => format!("format: {name}"),
    });
    let others = schema.as_map().into_iter().flat_map(Map::iter);
    let others = others.filter(|(keyword, _)| !SHOWN_ELSEWHERE.contains(&keyword.as_str()));
    let others = others.filter(|(keyword, _)| *keyword != "anyOf" || !is_union(schema));
    let known = [
        range("minimum", "maximum", ""),
        range("minLength", "maxLength", " characters"),
        range("minItems", "maxItems", " items"),
        format,
    ];
    known
        .into_iter()
        .flatten()
        .chain(others.map(|(keyword, setting)| format!("{keyword}: {setting}")))
        .collect()
}

fn counted(number: &Value, plural: &str) -> String {
    format!("{number}{}", if number.as_u64() == Some(1) { plural.trim_end_matches('s') } else { plural })
}

fn comment(schema: &Value, indent: &str) -> String {
    description(schema).into_iter().flat_map(str::lines).map(|line| format!("{indent}// {line}\n")).collect()
}

fn has_descriptions(schema: &Value) -> bool {
    let is_or_has = |field: &Value| description(field).is_some() || has_descriptions(field);
    fields(schema).unwrap_or_default().values().any(is_or_has)
        || schema.get("items").is_some_and(has_descriptions)
        || variants(schema).any(|(_, variant)| is_or_has(variant))
}
