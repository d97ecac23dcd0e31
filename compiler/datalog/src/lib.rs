//! The notation of `.dl` files, and the `algal.query.v1` programs that it stands for.
//!
//! This crate reads, checks and writes text. It does not know about files, `.algal` source, facts or how a query is
//! answered.
//!
//! ```
//! let reading = algal_datalog::read("reach(A, B) :- depends_on(A, B).\n?- reach(billing, Target).");
//! let query = reading.query.expect("there are no errors");
//! assert_eq!((query.columns[0].field.as_str(), query.columns[0].position), ("target", 1));
//! let rules = query.program.get("rules").and_then(|rules| rules.as_list()).unwrap();
//! assert_eq!(algal_datalog::write_rule(&rules[0]).unwrap(), "reach(A, B) :- depends_on(A, B).");
//! ```
#![warn(clippy::disallowed_methods)]

mod atom;
mod check;
mod lexer;
mod likeness;
pub mod limits;
mod lint;
mod names;
mod parser;
mod problem;
mod program;
pub mod tree;
mod write;

use algal_contract::Value;
use text_size::TextRange;

pub use likeness::{has_directive, is_in_notation, starts_as_rules};
pub use problem::{Fix, Problem, ProblemKind};
pub use program::{Column, PROOF_FIELD, Query};
pub use write::{write_literal, write_relation, write_rule, write_tuple};

/// How the name of a file of rules ends.
pub const EXTENSION: &str = ".dl";

/// What a text says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The clauses that could be read, in order.
    pub clauses: Vec<tree::Clause>,
    /// Each comment, from its `%` to the end of its line.
    pub comments: Vec<TextRange>,
    /// Its errors or, if it has none, its warnings, in the order of the text.
    pub problems: Vec<Problem>,
    /// The program, if there is no error.
    pub query: Option<Query>,
}

/// Reads any text. Ranges count its bytes, a byte order mark included.
pub fn read(text: &str) -> Reading {
    if let Some(problem) = limits::oversized(text) {
        return Reading { clauses: Vec::new(), comments: Vec::new(), problems: vec![problem], query: None };
    }
    let parser::Parse { clauses, comments, mut problems } = parser::file(text);
    check::clauses(&clauses, &mut problems);
    let mut query = None;
    if problems.is_empty() {
        match program::query(&clauses) {
            Ok(whole) => (query, problems) = (Some(whole), lint::clauses(&clauses)),
            Err(problem) => problems.push(*problem),
        }
    }
    // A text that no fix can mend may be in another tool's notation, where `'a'` is not `"a"`.
    if problems.iter().any(|problem| problem.fix.is_none()) {
        problems.iter_mut().filter_map(|problem| problem.fix.as_mut()).for_each(|fix| fix.certain = false);
    }
    problems.sort_by_key(|problem| problem.range.start());
    problems.truncate(limits::MAX_PROBLEMS);
    Reading { clauses, comments, problems, query }
}

/// One literal, such as `affected("billing")` or `affected(S).`, as `{relation, terms}`. An error is never empty.
pub fn read_literal(text: &str) -> Result<Value, Vec<Problem>> {
    if let Some(problem) = limits::oversized(text) {
        return Err(vec![problem]);
    }
    let (literal, mut problems) = parser::lone_literal(text);
    let Some(literal) = literal else { return Err(problems) };
    check::literal_alone(&literal, &mut problems);
    if problems.is_empty() { Ok(program::literal_alone(&literal)) } else { Err(problems) }
}

fn range_of(span: std::ops::Range<usize>) -> TextRange {
    // No text that is read is longer than `limits::MAX_BYTES`.
    TextRange::new((span.start as u32).into(), (span.end as u32).into())
}
