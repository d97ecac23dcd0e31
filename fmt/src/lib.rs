//! The formatter: text in, text out, in one style.
//!
//! It knows the grammar and nothing more, so unknown names, wrong types and missing imports do not stop it.
//!
//! ```
//! let formatted = algal_fmt::format("program p()->json{budget{max_agent_calls:0}return[1,2,]}")?;
//! assert_eq!(formatted, "program p() -> json {\n  budget { max_agent_calls: 0 }\n\n  return [1, 2]\n}\n");
//! # Ok::<(), algal_fmt::Error>(())
//! ```
#![warn(clippy::disallowed_methods)]

mod audit;
mod gap;
mod layout;
mod line_end;
mod page;
mod rules;
mod writer;

use std::fmt;

use algal_syntax::ErrorKind;
pub use line_end::LineEnd;
pub use rules::format_rules;

/// Formats one file. The result has LF line ends and no byte order mark.
///
/// # Errors
///
/// If the text does not parse, or the result would not mean the same.
pub fn format(text: &str) -> Result<String, Error> {
    format_with(text, LineEnd::Lf)
}

/// Formats the file `name` as what its extension says that it is, with every line ended as its first is.
///
/// # Errors
///
/// As for [`format()`] and [`format_rules`].
pub fn format_file(name: &str, text: &str) -> Result<String, Error> {
    if name.ends_with(algal_datalog::EXTENSION) {
        format_rules(text)
    } else {
        format_with(text, LineEnd::of(text))
    }
}

fn format_with(text: &str, line_end: LineEnd) -> Result<String, Error> {
    let source = text.strip_prefix('\u{feff}').unwrap_or(text);
    let parse = algal_syntax::parse(source);
    if !parse.errors().is_empty() {
        return Err(Error::Syntax);
    }
    let formatted = line_end.apply(&layout::file(&parse.syntax()).print());
    if formatted == source {
        return Ok(formatted);
    }
    let again = algal_syntax::parse(&formatted);
    match again.errors().first() {
        Some(error) if error.kind == ErrorKind::Limit => Err(Error::TooLarge),
        None if audit::same(&parse.syntax(), &again.syntax()) => Ok(formatted),
        _ => Err(Error::Unsafe),
    }
}

/// Why a file is left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// It does not parse.
    Syntax,
    /// Formatted, it would have more bytes or tokens than a file may.
    TooLarge,
    /// The result would have lost or changed a token or a comment. This is a fault in the formatter.
    Unsafe,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Error::Syntax => "it has a syntax error",
            Error::TooLarge => {
                "formatting would take it past the limit of 65,536 bytes or 8,192 tokens; split it"
            }
            Error::Unsafe => {
                "formatting would change its tokens or comments, which is a fault in the formatter"
            }
        })
    }
}

impl std::error::Error for Error {}
