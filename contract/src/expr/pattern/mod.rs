//! Regular expressions, in the syntax of the `regex` crate and compiled by its own parts.

mod cost;
mod search;

use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

pub use cost::PatternCost;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::ast::{self, Ast};
use regex_syntax::hir::translate::Translator;
pub(super) use search::Found;
use search::Searcher;

const MAX_BYTES: usize = 4_096;
const MAX_NESTING: u32 = 64;
const MAX_SIZE: usize = 4_096;
const MAX_COMPILING: usize = 100_000;

/// A pattern that has been priced, and on which no costly work has been done yet.
pub(super) struct Parsed<'a> {
    text: &'a str,
    syntax: Ast,
    pub(super) cost: PatternCost,
}

impl<'a> Parsed<'a> {
    pub(super) fn new(text: &'a str) -> Result<Parsed<'a>, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("the pattern is longer than {MAX_BYTES} bytes"));
        }
        let mut parser = ast::parse::ParserBuilder::new().nest_limit(MAX_NESTING).build();
        let syntax = parser.parse(text).map_err(|error| invalid(error.kind()))?;
        let cost = PatternCost::of_syntax(text, &syntax);
        if cost.size > MAX_SIZE || cost.compiling > MAX_COMPILING {
            return Err("the pattern is too large once its repetitions are written out".into());
        }
        Ok(Parsed { text, syntax, cost })
    }

    pub(super) fn compile(self) -> Result<Pattern, String> {
        let meaning =
            Translator::new().translate(self.text, &self.syntax).map_err(|error| invalid(error.kind()))?;
        let config = thompson::Config::new().which_captures(WhichCaptures::None);
        let automaton =
            thompson::Compiler::new().configure(config).build_from_hir(&meaning).map_err(invalid)?;
        Ok(Pattern { cost: self.cost, searcher: Mutex::new(Searcher::new(automaton)) })
    }
}

pub(super) struct Pattern {
    pub(super) cost: PatternCost,
    searcher: Mutex<Searcher>,
}

impl Pattern {
    /// The first match that starts at or after the byte `from`.
    pub(super) fn find(&self, text: &str, from: usize) -> Option<Found> {
        self.searcher.lock().unwrap_or_else(PoisonError::into_inner).find(text, from)
    }
}

fn invalid(reason: impl Display) -> String {
    format!("invalid pattern: {reason}")
}
