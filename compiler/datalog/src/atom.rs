//! From the spelling of an atom to its value.

use algal_contract::{Value, json};
use text_size::TextRange;

use crate::lexer::{Kind, closed_length};
use crate::limits::MAX_ATOM_BYTES;
use crate::problem::shortened;
use crate::{Problem, ProblemKind};

/// The value of a word, a number or a string.
pub(crate) fn read(kind: Kind, text: &str, range: TextRange) -> Result<Value, Box<Problem>> {
    let value = match kind {
        Kind::Number => number(text, range),
        Kind::String => string(text, range),
        Kind::SingleQuoted => Err(single_quoted(text, range).into()),
        _ => word(text, range),
    }?;
    if value.size() <= MAX_ATOM_BYTES {
        return Ok(value);
    }
    let message = format!("this atom has {} bytes as JSON; the limit is {MAX_ATOM_BYTES}", value.size());
    Err(Problem::new(ProblemKind::Limit, range, message)
        .help("use a short name or a digest in its place")
        .into())
}

fn word(text: &str, range: TextRange) -> Result<Value, Box<Problem>> {
    match text {
        "true" => Ok(true.into()),
        "false" => Ok(false.into()),
        "null" => Ok(Value::Null),
        _ if text.is_ascii() && !text.contains('-') => Ok(text.into()),
        _ => {
            Err(Problem::new(ProblemKind::InvalidName, range, format!("`{}` needs quotes", shortened(text)))
                .help("a bare atom has only the letters A to Z, digits and `_`")
                .offer(Value::from(text).canonical())
                .into())
        }
    }
}

fn number(text: &str, range: TextRange) -> Result<Value, Box<Problem>> {
    let (message, help) = match json::parse(text) {
        Ok(value) if !json::is_rounded(text) => return Ok(value),
        Ok(value) => (
            format!("this number would become {value}"),
            "put it in double quotes to keep its digits, as text",
        ),
        Err(_) => (
            format!("`{}` is not a number that JSON can hold", shortened(text)),
            "a number looks like `7`, `-0.5` or `1e9`; anything else goes in double quotes, as text",
        ),
    };
    let problem = Problem::new(ProblemKind::InvalidNumber, range, message);
    Err(problem.help(help).offer(Value::from(text).canonical()).into())
}

fn string(text: &str, range: TextRange) -> Result<Value, Box<Problem>> {
    if closed_length(&text[1..], '"').is_none() {
        let problem = Problem::new(ProblemKind::Unclosed, range, "this string is never closed");
        return Err(problem.help("end it with `\"` on the same line").into());
    }
    json::parse(text).map_err(|_| {
        Problem::new(
            ProblemKind::InvalidString,
            range,
            "this string has a bad escape or a raw control character",
        )
        .help(r#"the escapes are JSON's: `\"`, `\\`, `\/`, `\b`, `\f`, `\n`, `\r`, `\t` and `\uXXXX`"#)
        .into()
    })
}

fn single_quoted(text: &str, range: TextRange) -> Problem {
    let problem = Problem::new(ProblemKind::InvalidString, range, "a string is written in double quotes")
        .help("write `\"…\"`");
    // With an escape in it, what it means depends on the notation that it came from.
    match text[1..].strip_suffix('\'').filter(|inside| !inside.contains('\\')) {
        Some(inside) => problem.fix(Value::from(inside).canonical()),
        None => problem,
    }
}
