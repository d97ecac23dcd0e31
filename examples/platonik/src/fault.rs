//! Why something was refused.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A result whose error is a [`Fault`].
pub type Result<T> = std::result::Result<T, Fault>;

/// A refusal. The save is as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fault {
    /// Its kind, for a program to act on.
    pub code: Code,
    /// Its cause, for a person.
    pub message: String,
    /// Where the cause is in a policy or a claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

/// The kinds of refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// The command or its flags make no sense.
    Usage,
    /// The folder has no save.
    NoSave,
    /// Nothing has that name.
    NotFound,
    /// The name, the save or the file is already there.
    Exists,
    /// The request id has been used for other input.
    RequestReused,
    /// The save is not at the expected revision.
    StaleRevision,
    /// Another command is changing the save.
    Busy,
    /// A policy or a claim does not compile, or breaks the contract.
    InvalidSource,
    /// Running it again does not give what was recorded.
    Mismatch,
    /// A file or the save cannot be read or written.
    Storage,
}

/// A place in source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    /// The file as it was named.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in UTF-16 code units.
    pub column: usize,
}

impl Code {
    /// A refusal of this kind.
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault { code: self, message: message.into(), place: None }
    }
}

impl Fault {
    /// For a name that is none of the `known` ones. It lists the first of those.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Fault {
        const SHOWN: usize = 12;
        let mut known: Vec<_> = known.into_iter().take(SHOWN + 1).collect();
        if let Some(last) = known.get_mut(SHOWN) {
            *last = "...";
        }
        let choice = if known.is_empty() { "none yet".into() } else { known.join(", ") };
        Code::NotFound.fault(format!("no {what} is called `{name}` (known: {choice})"))
    }
}

impl From<algal::Error> for Fault {
    fn from(error: algal::Error) -> Fault {
        Code::Storage.fault(error.message)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { file, line, column }) = &self.place {
            write!(formatter, "{file}:{line}:{column}: ")?;
        }
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}
