//! Sentences that keep what a run recorded apart from the words around it.

use std::fmt::Write;

use algal_compiler::source_map::clip;
use algal_contract::Value;

const VALUE_UNITS: usize = 80;
const MESSAGE_UNITS: usize = 512;

/// A sentence about a run. Source text and recorded values in it are not escaped for any medium.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Phrase(Vec<Piece>);

/// A part of a [`Phrase`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Piece {
    /// Words that hold no recorded value.
    Words(String),
    /// A value from the run, whole.
    Value(Value),
    /// Text from the run that may quote a value, such as an executor's error message.
    Quotation(String),
}

/// Whether to show what a run recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// As JSON, cut short.
    Shown,
    /// As their kind alone, such as `<number>`.
    Hidden,
}

/// A [`Phrase`] of strings, which are words, and values.
macro_rules! phrase {
    ($($piece:expr),+ $(,)?) => { $crate::trace::Phrase::default()$(.and($piece))+ };
}
pub(super) use phrase;

impl Phrase {
    /// Its parts, in order.
    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    /// The sentence as plain text.
    pub fn to_text(&self, values: Values) -> String {
        let mut text = String::new();
        for piece in &self.0 {
            match (piece, values) {
                (Piece::Words(words), _) => text += words,
                (Piece::Value(value), Values::Shown) => text += &clip(&value.canonical(), VALUE_UNITS),
                (Piece::Value(value), Values::Hidden) => _ = write!(text, "<{}>", kind(value)),
                (Piece::Quotation(quoted), Values::Shown) => text += &clip(quoted, MESSAGE_UNITS),
                (Piece::Quotation(_), Values::Hidden) => text += "<hidden>",
            }
        }
        text
    }

    pub(super) fn and(mut self, more: impl Into<Phrase>) -> Phrase {
        self.0.extend(more.into().0);
        self
    }

    pub(super) fn quoting(text: &str) -> Phrase {
        Phrase(vec![Piece::Quotation(text.to_owned())])
    }
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::Text(_) => "text",
        Value::List(_) => "list",
        Value::Map(_) => "record",
    }
}

impl From<String> for Phrase {
    fn from(words: String) -> Phrase {
        Phrase(vec![Piece::Words(words)])
    }
}

impl From<&str> for Phrase {
    fn from(words: &str) -> Phrase {
        words.to_owned().into()
    }
}

impl From<&Value> for Phrase {
    fn from(value: &Value) -> Phrase {
        Phrase(vec![Piece::Value(value.clone())])
    }
}
