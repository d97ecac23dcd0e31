//! What the compiler says about a program. Terminals, JSON and editors all render this one type.

mod code;
mod finding;
pub mod words;

use algal_contract::Text;
use text_size::TextRange;

pub use code::{ALLOW_MARKER, Code, Level};
pub(crate) use finding::{Change, Finding, Phase, STRICT_HELP};

/// One problem.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The kind of problem.
    pub code: Code,
    /// Whether it stops the program from compiling.
    pub severity: Severity,
    /// What is wrong, in one line.
    pub message: String,
    /// Where it is.
    pub location: Location,
    /// Other places that explain it.
    pub labels: Vec<Label>,
    /// What to do about it.
    pub help: Option<String>,
    /// Edits that would mend it.
    pub fixes: Vec<Fix>,
    /// The imports that lead from the entry file to this one, outermost first.
    pub imports: Vec<ImportSite>,
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The program is refused.
    Error,
    /// The program compiles, to the same manifest as without the warning.
    Warning,
}

/// A stretch of one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The file's key.
    pub source: Text,
    /// UTF-8 bytes of its text, not counting a byte order mark.
    pub range: TextRange,
}

/// A place that helps to explain a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The place.
    pub location: Location,
    /// What it has to do with the problem.
    pub message: String,
}

/// Edits to the diagnostic's own file that belong together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What the edits do, as a command.
    pub title: String,
    /// The edits. They do not overlap.
    pub edits: Vec<Edit>,
    /// Whether it cannot change what the program means, and so can be applied without a person looking at it.
    pub certain: bool,
}

/// New text for a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The bytes to replace.
    pub range: TextRange,
    /// What takes their place.
    pub text: String,
}

/// An import declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportSite {
    /// From `import` to the end of the path.
    pub location: Location,
    /// The path as written.
    pub path: Text,
}

impl Diagnostic {
    /// An error with no labels, help or fixes.
    pub fn error(code: Code, location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            code,
            severity: Severity::Error,
            message: message.into(),
            location,
            labels: Vec::new(),
            help: None,
            fixes: Vec::new(),
            imports: Vec::new(),
        }
    }

    /// Whether this is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Severity {
    /// `error` or `warning`.
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}
