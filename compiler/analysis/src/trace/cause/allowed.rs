//! What a declared type allows, in words.

use algal_compiler::types::{Declared, Range, texts};
use algal_contract::schema::TAG;
use algal_contract::{Format, Value};

/// The most allowed values that are listed.
pub(super) const SHOWN_VALUES: usize = 16;
/// How many stand for a longer list.
const SAMPLES: usize = 6;

/// What a type allows, for use after "must be".
#[expect(clippy::wildcard_enum_match_arm, reason = "any other type is quoted")]
pub(super) fn allowed(ty: &Declared) -> String {
    match ty {
        Declared::Text(_) => "text".into(),
        Declared::OneOf(labels) => one_of(texts(labels).map(Value::from)),
        Declared::Format(Format::Date) => "a date that exists, as `YYYY-MM-DD`".into(),
        Declared::Format(Format::Digest) => "a digest: `sha256:` and 64 lower-case hex digits".into(),
        Declared::Format(Format::Name) => {
            "a name: a lower-case letter, then up to 63 lower-case letters, digits and hyphens".into()
        }
        Declared::Format(Format::Slug) => {
            "a slug: up to 128 lower-case letters, digits and single hyphens between them".into()
        }
        Declared::Format(Format::Uri) => "a URI with a scheme, of up to 2,048 characters".into(),
        Declared::Number { allowed, .. } if !allowed.is_empty() => {
            one_of(allowed.iter().map(|each| each.0.into()))
        }
        Declared::Number { integer, range, .. } => {
            let kind = if *integer { "an integer" } else { "a number" };
            match (range.min, range.max) {
                (None, None) => kind.into(),
                (Some(min), Some(max)) if min != max => format!("{kind} {}", span(*range)),
                _ => format!("{kind} of {}", span(*range)),
            }
        }
        Declared::Boolean => "true or false".into(),
        Declared::Record(record) => format!("a `{}` record", record.name.text),
        Declared::Union(union) => {
            format!("a record whose `{TAG}` is {}", allowed(&union.tag().ty))
        }
        Declared::List { .. } => "a list".into(),
        other => format!("`{other}`"),
    }
}

pub(super) fn one_of(values: impl Iterator<Item = Value>) -> String {
    let values: Vec<String> = values.map(|value| value.canonical()).collect();
    match values.split_last() {
        _ if values.len() > SHOWN_VALUES => {
            format!("{} or one of {} more", values[..SAMPLES].join(", "), values.len() - SAMPLES)
        }
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => values.concat(),
    }
}

pub(super) fn span(range: Range) -> String {
    match [range.min, range.max].map(|bound| bound.map(|bound| Value::from(bound.0))) {
        [Some(min), Some(max)] if min == max => format!("exactly {min}"),
        [Some(min), Some(max)] => format!("from {min} to {max}"),
        [Some(min), None] => format!("at least {min}"),
        [None, Some(max)] => format!("at most {max}"),
        [None, None] => "any number".into(),
    }
}
