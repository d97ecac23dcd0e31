//! A label, a number or a boolean that is not written as JSON.

use algal_contract::Value;

use super::conform::respelled;
use crate::schema::allows;

/// What stands before a colon that announces the answer, and not a step on the way to it.
const ANNOUNCING: [&str; 8] =
    ["answer", "final", "result", "value", "label", "verdict", "decision", "correction"];

pub(super) fn is_wanted(schema: &Value) -> bool {
    let is_scalar = ["number", "integer", "boolean"].iter().any(|ty| allows(schema, ty));
    schema.get("enum").is_some() || is_scalar && !allows(schema, "string")
}

/// Each line that is only an answer, such as `Answer: **warm**.`, by its index. More words could turn the meaning round.
pub(super) fn stated(text: &str, schema: &Value) -> Vec<(usize, Value)> {
    let word = |text: &str| {
        let plain =
            text.trim_end_matches('.').trim_matches(|c: char| c.is_whitespace() || "*`\"'".contains(c));
        respelled(schema, text).or_else(|| respelled(schema, plain.trim_end_matches('.')))
    };
    // A label is no step of a sum, and may be announced by its own name, as in `Tone: warm`.
    let is_lone_label = schema.get("enum").is_some() && !text.trim().contains('\n');
    let announced = |line: &str| {
        let (heading, rest) = line.split_once(':')?;
        let heading = heading.to_lowercase();
        word(rest).filter(|_| is_lone_label || ANNOUNCING.iter().any(|it| heading.contains(it)))
    };
    text.lines()
        .enumerate()
        .filter_map(|(at, line)| Some((at, word(line).or_else(|| announced(line))?)))
        .collect()
}

/// The answer on which those lines agree, unless the prose after them names another.
pub(super) fn only(text: &str, schema: &Value) -> Option<Value> {
    let stated = stated(text, schema);
    let (last, answer) = stated.last()?;
    let words = text.lines().skip(last + 1).flat_map(str::split_whitespace);
    let mut later =
        words.filter_map(|word| respelled(schema, word.trim_matches(|c: char| !c.is_alphanumeric())));
    (stated.iter().all(|(_, other)| other == answer) && later.all(|other| other == *answer))
        .then(|| answer.clone())
}
