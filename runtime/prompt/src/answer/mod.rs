//! The one whole answer in what a model wrote.

mod conform;
mod scan;
mod thought;
mod word;

use algal_contract::Value;
use algal_contract::schema::TAG;

use self::conform::{broken_text, kind};
pub(crate) use self::conform::{conform, misfit, misfit_of_arguments};
use self::scan::Piece;
use self::thought::after_reasoning;
pub(crate) use self::thought::end_of_reasoning;
pub use self::thought::visible;
use crate::schema::{admits, allows, fields, is_union, narrowed};

/// Why a reply holds no answer.
#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    /// Fixed words, for a receipt.
    pub event: &'static str,
    /// For a person, and for the model's next attempt. It may quote the reply.
    pub reason: String,
}

impl Refusal {
    pub(crate) fn new(event: &'static str, reason: impl Into<String>) -> Refusal {
        Refusal { event, reason: reason.into() }
    }
}

pub(crate) fn text(reply: &str) -> Result<Value, Refusal> {
    let text = after_reasoning(reply);
    // The task may ask for a text that shows such JSON, so only a reply that is nothing else is unwrapped.
    let wrapped =
        scan::whole(unfenced(text)).filter(|whole| whole.as_map().is_some_and(|map| map.len() == 1));
    match wrapped.as_ref().and_then(|whole| whole.get("value")) {
        Some(inner) => Ok(inner.clone()),
        None if text.is_empty() => Err(empty()),
        None => Ok(text.into()),
    }
}

pub(crate) fn structured(reply: &str, schema: &Value, is_enforced: bool) -> Result<Value, Refusal> {
    let answer = found(reply, schema, is_enforced)?;
    match is_enforced.then(|| broken_text("value", schema, &answer)).flatten() {
        Some(place) => {
            Err(Refusal::new(INVALID, format!("the JSON text in `{place}` is malformed or cut short")))
        }
        None => Ok(answer),
    }
}

fn found(reply: &str, schema: &Value, is_enforced: bool) -> Result<Value, Refusal> {
    let read = |value: &Value| unwrapped(value, schema, is_enforced);
    let text = after_reasoning(reply);
    if let Some(whole) = scan::whole(reply.trim()).or_else(|| scan::whole(unfenced(text))) {
        return Ok(read(&whole));
    }
    let pieces = scan::pieces(reply, admits(schema, "array"));
    let has_wrapper =
        pieces.iter().any(|piece| matches!(piece, Piece::Whole(it) if it.get("value").is_some()));
    let (mut answers, mut fault) = (Vec::new(), None);
    for piece in &pieces {
        match piece {
            Piece::Whole(value) if is_meant(value, schema, has_wrapper) => {
                answers.push(read(value));
                fault = None;
            }
            Piece::Whole(_) => {}
            // What stands before either may be a draft.
            Piece::Repeats(name) => {
                fault = Some(Refusal::new(AMBIGUOUS, format!("the field `{name}` is there twice")))
            }
            Piece::Broken => fault = Some(Refusal::new(INVALID, "the JSON is malformed or cut short")),
        }
    }
    if word::is_wanted(schema) && !answers.is_empty() {
        answers.extend(word::stated(&thought::without_any(text), schema).into_iter().map(|(_, word)| word));
    }
    match (fault, answers.split_first()) {
        (Some(refusal), _) => Err(refusal),
        (None, Some((first, others))) => match others.iter().find(|other| *other != first) {
            Some(other) => {
                let place = first_difference("value".into(), first, other);
                Err(Refusal::new(
                    AMBIGUOUS,
                    format!("the reply holds several answers, which differ at `{place}`"),
                ))
            }
            None => Ok(first.clone()),
        },
        (None, None) if text.is_empty() => Err(empty()),
        (None, None) => {
            bare(text, schema).ok_or_else(|| Refusal::new(INVALID, "the reply holds no JSON in that form"))
        }
    }
}

/// `{"tool", "inputs"}`, if that is the reply.
pub(crate) fn tool_call(reply: &str) -> Option<Value> {
    let pieces = scan::pieces(reply, false);
    let [Piece::Whole(only)] = &pieces[..] else { return None };
    Some(only.get("value").unwrap_or(only)).filter(|call| is_tool_call(call)).cloned()
}

/// The same, if the reply has nothing else.
pub(crate) fn bare_tool_call(reply: &str) -> Option<Value> {
    object(unfenced(after_reasoning(reply))).and_then(|_| tool_call(reply))
}

/// Whether the reply starts as a call does, whatever becomes of it.
pub(crate) fn starts_as_call(reply: &str) -> bool {
    let members = unfenced(after_reasoning(reply)).strip_prefix('{');
    members.is_some_and(|members| members.trim_start().starts_with("\"tool\""))
}

/// The object that the whole text is.
pub(crate) fn object(text: &str) -> Option<Value> {
    scan::whole(text).filter(|whole| whole.as_map().is_some())
}

pub(crate) fn is_tool_call(answer: &Value) -> bool {
    answer.get("tool").is_some() && answer.get("inputs").is_some()
}

const INVALID: &str = "structured output is invalid JSON";
const AMBIGUOUS: &str = "structured output is ambiguous";

fn empty() -> Refusal {
    Refusal::new("gave an empty answer", "the reply is empty")
}

/// What is inside a fence that is all of the text, and which need not be closed.
fn unfenced(text: &str) -> &str {
    let Some(rest) = text.trim().strip_prefix("```") else { return text.trim() };
    let rest = rest.strip_suffix("```").unwrap_or(rest);
    ["json", "JSON", "text"].iter().find_map(|language| rest.strip_prefix(language)).unwrap_or(rest).trim()
}

/// Whether JSON among prose is an attempt at the answer, and not an example or a citation.
fn is_meant(value: &Value, schema: &Value, has_wrapper: bool) -> bool {
    match (value, fields(schema).filter(|fields| !fields.is_empty())) {
        _ if value.get("value").is_some() => true,
        (Value::Map(members), _) if is_union(schema) => members.contains_key(TAG),
        (Value::Map(members), Some(fields)) => members.keys().any(|name| fields.contains_key(name)),
        _ => !has_wrapper && admits(schema, kind(value)),
    }
}

/// A record may itself have a field called `value`, so a bare reading wins if only it fits.
fn unwrapped(found: &Value, schema: &Value, is_enforced: bool) -> Value {
    let Some(inner) = found.get("value").map(|inner| conform(schema, inner, is_enforced)) else {
        return conform(schema, found, is_enforced);
    };
    let is_alone = found.as_map().is_some_and(|members| members.len() == 1);
    let fits = |answer: &Value| misfit(schema, answer).is_none();
    let inner_fits = fits(&inner);
    // Nearly every reply is just as it was asked for.
    if inner_fits && is_alone {
        return inner;
    }
    let bare = conform(schema, found, is_enforced);
    let has_own = fields(narrowed(schema, found)).is_some_and(|fields| fields.contains_key("value"));
    let is_bare = match (inner_fits, fits(&bare)) {
        (true, true) => true,
        (false, false) => has_own && inner.as_map().is_none(),
        (false, true) => !is_alone || has_own,
        (true, false) => false,
    };
    if is_bare { bare } else { inner }
}

/// A label, a number or a text that is not written as JSON.
fn bare(text: &str, schema: &Value) -> Option<Value> {
    if word::is_wanted(schema) {
        return word::only(&thought::without_any(text), schema);
    }
    let fenced: Vec<&str> = text.split("```").skip(1).step_by(2).collect();
    if let [inside] = fenced[..]
        && let Some(value) = scan::whole(unfenced(&format!("```{inside}")))
    {
        return Some(conform(schema, &value, false));
    }
    (allows(schema, "string") && !admits(schema, "object")).then(|| text.into())
}

fn first_difference(path: String, a: &Value, b: &Value) -> String {
    let Some((a, b)) = a.as_map().zip(b.as_map()) else { return path };
    let Some(name) = a.keys().chain(b.keys()).find(|name| a.get(name) != b.get(name)) else { return path };
    let [a, b] = [a, b].map(|side| side.get(name).unwrap_or(&Value::Null));
    first_difference(format!("{path}.{name}"), a, b)
}
