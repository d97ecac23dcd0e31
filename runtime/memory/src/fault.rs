//! A refused input. The format fixes the error's words, so where and why travel beside it.

use algal_contract::{Error, ErrorCode};

/// One of a query's two inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Document {
    /// The facts.
    Snapshot,
    /// The rules and the query.
    Program,
}

/// The first thing that is wrong with a snapshot or a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The error that a receipt records.
    pub error: Error,
    /// Which input has it.
    pub document: Document,
    /// Where, such as `facts[3].tuple[0]`. Empty for the whole document.
    pub place: String,
    /// What the error's own words leave out. It may be empty.
    pub detail: String,
}

impl Fault {
    /// The error with its place and its detail in the message, for where the words are not fixed.
    pub fn located(&self) -> Error {
        let parts = [&self.place, &self.error.message, &self.detail].map(String::as_str);
        Error::new(
            self.error.code,
            parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(": "),
        )
    }

    pub(crate) fn malformed(message: impl Into<String>) -> Fault {
        Fault::new(ErrorCode::ParseFailed, message.into())
    }

    pub(crate) fn too_large(message: &str, found: usize, unit: &str, most: usize) -> Fault {
        Fault::new(ErrorCode::BudgetExhausted, message.into())
            .because(format!("it has {found} {unit}, and the limit is {most}"))
    }

    fn new(code: ErrorCode, message: String) -> Fault {
        let (place, detail) = Default::default();
        Fault { error: Error::new(code, message), document: Document::Program, place, detail }
    }

    pub(crate) fn because(self, detail: impl Into<String>) -> Fault {
        Fault { detail: detail.into(), ..self }
    }

    pub(crate) fn of(self, document: Document) -> Fault {
        Fault { document, ..self }
    }

    /// The same fault, seen from the object whose member `key` has it.
    pub(crate) fn under(self, key: &str) -> Fault {
        let place = if self.place.is_empty() { key.to_owned() } else { format!("{key}.{}", self.place) };
        Fault { place, ..self }
    }

    /// The same fault, seen from the object whose list `key` has it.
    pub(crate) fn under_item(self, key: &str, index: usize) -> Fault {
        self.under(&format!("{key}[{index}]"))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        fault.error
    }
}
