//! What is wrong with an option, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use algal_contract::{Error, ErrorCode};

/// A mistake in the options.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OptionsError {
    /// The file, from the working directory. It is empty if the mistake is in none.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

/// A mistake that knows its entry by the keys that lead there, so that options need hold no offsets.
#[derive(Debug)]
pub struct Mistake {
    pub(crate) keys: Vec<String>,
    pub(crate) part: Part,
    /// What is wrong.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Key,
    Value,
    /// One of a list.
    Item(usize),
}

impl Mistake {
    /// In the last of these keys.
    pub fn in_key(keys: &[&str], message: impl Into<String>) -> Mistake {
        Mistake {
            keys: keys.iter().map(|&key| key.into()).collect(),
            part: Part::Key,
            message: message.into(),
        }
    }

    /// In the value that they lead to.
    pub fn in_value(keys: &[&str], message: impl Into<String>) -> Mistake {
        Mistake { part: Part::Value, ..Mistake::in_key(keys, message) }
    }

    /// In one item of the list that they lead to.
    pub fn in_item(keys: &[&str], index: usize, message: impl Into<String>) -> Mistake {
        Mistake { part: Part::Item(index), ..Mistake::in_key(keys, message) }
    }
}

/// Says that `key` is none of the `known`, and which was probably meant.
pub fn suggest<'k>(noun: &str, key: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let known = Vec::from_iter(known);
    let distances = known.iter().map(|name| (strsim::osa_distance(&key.to_lowercase(), name), name));
    let near = distances.filter(|(distance, name)| *distance <= name.len() / 3).min().map(|(_, name)| name);
    let hint = match near.or_else(|| known.iter().find(|name| key.len() > 2 && name.ends_with(key))) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("the {noun}s are `{}`", known.join("`, `")),
    };
    format!("unknown {noun} `{key}`; {hint}")
}

impl OptionsError {
    pub(crate) fn at(path: &Path, text: &str, offset: usize, message: String) -> OptionsError {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|character| *character != '\n').count() + 1;
        OptionsError { path: path.into(), line: before.split('\n').count(), column, message }
    }

    pub(crate) fn unplaced(message: String) -> OptionsError {
        OptionsError::at(Path::new(""), "", 0, message)
    }
}

impl fmt::Display for OptionsError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path != Path::new("") {
            write!(formatter, "{}:{}:{}: ", self.path.display(), self.line, self.column)?;
        }
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for OptionsError {}

impl From<OptionsError> for Error {
    fn from(mistake: OptionsError) -> Error {
        Error::new(ErrorCode::ParseFailed, mistake.to_string())
    }
}
