//! Syntax errors and the edits that mend them.

use text_size::{TextRange, TextSize};

/// One mistake in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyntaxError {
    /// What sort of mistake this is.
    pub kind: ErrorKind,
    /// The offending bytes. For something missing, the token found in its place, which at the end of
    /// the file is an empty range.
    pub range: TextRange,
    /// What is wrong, in one line.
    pub message: String,
    /// How to put it right.
    pub help: Option<String>,
    /// A second place that explains the first, such as the bracket that was never closed.
    pub related: Option<(TextRange, String)>,
    /// An edit that would mend the mistake.
    pub fix: Option<Fix>,
    /// Text around the mistake whose reading is a guess, so that nothing more should be said about it.
    pub garbled: Option<TextRange>,
    /// When the mistake is met.
    pub stage: Stage,
}

/// The sorts of syntax error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    /// A character that starts no token.
    UnknownCharacter,
    /// A string, interpolation, comment or bracket that is never closed.
    Unclosed,
    /// A bad escape, a raw control character, an unpaired surrogate or a badly laid out multi-line string.
    InvalidString,
    /// A number that overflows or has leading zeros.
    InvalidNumber,
    /// A reserved or overlong word used as a name.
    InvalidName,
    /// Something that the grammar requires is absent.
    Expected,
    /// Text that has no place in the grammar.
    Unexpected,
    /// A declaration or statement that is out of order or repeated.
    Misplaced,
    /// Too many bytes, tokens, levels or expressions.
    Limit,
}

/// When an error is met. A project is loaded whole before any of it is compiled, so the stage decides
/// which file has the project's first error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// While reading the file's bytes, tokens and imports.
    Load,
    /// While parsing the rest of the file.
    Parse,
    /// After the program is checked: an unpaired surrogate.
    Check,
}

/// A replacement of one range of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// The action, for a menu: "Insert `,`".
    pub title: String,
    /// The bytes to replace; empty for an insertion.
    pub range: TextRange,
    /// The new text; empty for a removal.
    pub replacement: String,
    /// Whether the text can be read in no other way, so that the edit cannot change what it means.
    pub certain: bool,
}

impl SyntaxError {
    pub(crate) fn new(kind: ErrorKind, range: TextRange, message: impl Into<String>) -> Self {
        Self {
            kind,
            range,
            message: message.into(),
            help: None,
            related: None,
            fix: None,
            garbled: None,
            stage: Stage::Parse,
        }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn related(self, range: TextRange, label: impl Into<String>) -> Self {
        Self { related: Some((range, label.into())), ..self }
    }

    pub(crate) fn stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    /// Offers an edit, as a guess.
    pub(crate) fn fix(self, title: impl Into<String>, range: TextRange, text: impl Into<String>) -> Self {
        Self {
            fix: Some(Fix { title: title.into(), range, replacement: text.into(), certain: false }),
            ..self
        }
    }

    /// Vouches for the edit, if there is one.
    pub(crate) fn certain_if(self, certain: bool) -> Self {
        Self { fix: self.fix.map(|fix| Fix { certain, ..fix }), ..self }
    }

    pub(crate) fn certain(self) -> Self {
        self.certain_if(true)
    }

    pub(crate) fn insert(self, at: TextSize, text: &str) -> Self {
        self.fix(format!("Insert `{}`", text.trim()), TextRange::empty(at), text)
    }

    /// Offers `text` in place of the offending bytes.
    pub(crate) fn replace(self, text: &str) -> Self {
        let range = self.range;
        self.fix(format!("Replace with `{text}`"), range, text)
    }
}

impl std::fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}
