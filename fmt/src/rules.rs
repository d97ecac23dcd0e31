//! The layout of a `.dl` file: each clause on one line or, if it is long or has comments, each literal on one.

use std::iter::Peekable;
use std::ops::Range;
use std::slice;

use algal_datalog::Reading;
use algal_datalog::tree::{Clause, Literal};
use algal_syntax::TextRange;

use crate::page::WIDTH;
use crate::{Error, LineEnd};

const INDENT: &str = "  ";

/// Formats a file of Datalog rules. Every line ends as the first line of `text` does.
///
/// # Errors
///
/// If the text has any error, so that a file in another tool's notation is left alone, or the result would not mean
/// the same.
pub fn format_rules(text: &str) -> Result<String, Error> {
    let source = text.strip_prefix('\u{feff}').unwrap_or(text);
    let reading = algal_datalog::read(source);
    let program = &reading.query.as_ref().ok_or(Error::Syntax)?.program;
    let mut printer =
        Printer { source, comments: reading.comments.iter().peekable(), done: 0, out: String::new() };
    reading.clauses.iter().for_each(|clause| printer.clause(clause));
    printer.comments_before(source.len(), source.len(), None);
    let formatted = LineEnd::of(text).apply(&(printer.out + "\n"));

    let again = algal_datalog::read(&formatted);
    if formatted.len() > algal_datalog::limits::MAX_BYTES {
        Err(Error::TooLarge)
    } else if again.query.as_ref().is_some_and(|query| query.program == *program)
        && comments(source, &reading).eq(comments(&formatted, &again))
    {
        Ok(formatted)
    } else {
        Err(Error::Unsafe)
    }
}

fn comments<'a>(text: &'a str, reading: &'a Reading) -> impl Iterator<Item = &'a str> {
    reading.comments.iter().map(|range| text[*range].trim_end())
}

struct Printer<'a> {
    source: &'a str,
    /// Those that are still to be printed.
    comments: Peekable<slice::Iter<'a, TextRange>>,
    /// How far the source has been printed.
    done: usize,
    /// Its last line has no line end yet.
    out: String,
}

impl Printer<'_> {
    fn clause(&mut self, clause: &Clause) {
        let literals: Vec<&Literal> = clause.literals().collect();
        let pieces: Vec<String> =
            (0..literals.len()).map(|at| self.piece(clause, literals[at], at)).collect();
        let body = literals[0].range.end()..literals[literals.len() - 1].range.end();
        let mut coming = self.comments.clone().take_while(|comment| comment.start() < body.end);
        let is_broken =
            pieces.join(" ").chars().count() > WIDTH || coming.any(|comment| body.contains(&comment.start()));
        for (at, (literal, piece)) in literals.iter().zip(&pieces).enumerate() {
            let Range { start, end } = Range::<usize>::from(literal.range);
            let indent = (at > 0).then_some(INDENT);
            self.comments_before(start, end, indent);
            if at == 0 || is_broken {
                self.start_line(if at == 0 { clause.range.start().into() } else { start }, indent);
            } else {
                self.out.push(' ');
            }
            self.out += piece;
            self.done = end;
        }
    }

    /// A literal with the punctuation around it. Atoms keep their spelling.
    fn piece(&self, clause: &Clause, literal: &Literal, at: usize) -> String {
        let (before, after) = match clause.head {
            None => ("?- ", "."),
            Some(_) if at == 0 => ("", " :-"),
            Some(_) if at == clause.body.len() => ("", "."),
            Some(_) => ("", ","),
        };
        let terms: Vec<&str> = literal.terms.iter().map(|term| &self.source[term.range]).collect();
        let terms = if terms.is_empty() { String::new() } else { format!("({})", terms.join(", ")) };
        format!("{before}{}{terms}{after}", literal.relation)
    }

    /// Prints the comments up to the end of the next literal. Those inside it go above it.
    fn comments_before(&mut self, literal_start: usize, literal_end: usize, indent: Option<&str>) {
        while let Some(comment) = self.comments.next_if(|it| usize::from(it.start()) < literal_end) {
            let Range { start, end } = Range::<usize>::from(*comment);
            if start < literal_start && self.done > 0 && !self.source[self.done..start].contains(['\r', '\n'])
            {
                self.out.push(' ');
            } else {
                self.start_line(start.min(literal_start), indent);
            }
            self.out += self.source[*comment].trim_end();
            self.done = end;
        }
    }

    /// Begins the line of what stands at `start`. Between clauses, one blank line is kept of any.
    fn start_line(&mut self, start: usize, indent: Option<&str>) {
        if self.out.is_empty() {
            return;
        }
        let gap: Vec<&str> = self.source.get(self.done..start).unwrap_or_default().split('\n').collect();
        let is_apart = indent.is_none() && gap.windows(3).any(|lines| lines[1].trim().is_empty());
        self.out += if is_apart { "\n\n" } else { "\n" };
        self.out += indent.unwrap_or_default();
    }
}
