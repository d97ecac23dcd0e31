//! The lines that one diagnostic shows. ariadne indexes all the text it is given, so it gets no more.

use std::fmt::{Debug, Display};

use algal::Findings;
use algal_compiler::{Location, Span, TextRange, TextSize};
use ariadne::{Cache, Source};

use crate::terminal::{mask, mask_line};

/// For each file's displayed path, its lines from the first that is marked to the last.
pub(super) struct Windows(Vec<Window>);

struct Window {
    path: String,
    /// Characters of the lines above, which are kept empty so that line numbers stay right.
    left_out: usize,
    lines: Source<String>,
}

impl Windows {
    pub(super) fn around(findings: &Findings, marked: &[&Location]) -> Windows {
        let mut keys: Vec<_> = marked.iter().map(|at| &at.source).collect();
        keys.sort();
        keys.dedup();
        let window = |key: &algal_contract::Text| {
            let text = findings.text(key)?;
            let starts =
                || marked.iter().filter(|at| at.source == *key).map(|at| usize::from(at.range.start()));
            // A mark at the very end is drawn after the last thing written.
            let (first, last) = (starts().min()?.min(text.trim_end().len()), starts().max()?);
            let before = &text[..text.get(..first)?.rfind('\n').map_or(0, |end| end + 1)];
            let end = text.get(last..)?.find('\n').map_or(text.len(), |end| last + end + 1);
            let lines_before = Span::of(before, TextRange::empty(TextSize::of(before))).start.line - 1;
            Some(Window {
                path: mask_line(&findings.path(key)),
                left_out: before.chars().count() - lines_before,
                // Masking keeps every character in its place, so ranges are given to ariadne in characters.
                lines: Source::from("\n".repeat(lines_before) + &mask(&text[before.len()..end])),
            })
        };
        Windows(keys.into_iter().filter_map(window).collect())
    }

    /// A place in a whole file, as a place in its window.
    pub(super) fn shifted(&self, (path, range): super::text::Place) -> Option<super::text::Place> {
        let shift = self.0.iter().find(|window| window.path == path)?.left_out;
        Some((path, range.start.checked_sub(shift)?..range.end - shift))
    }
}

impl Cache<String> for Windows {
    type Storage = String;

    fn fetch(&mut self, path: &String) -> Result<&Source<String>, impl Debug> {
        self.0.iter().find(|window| window.path == *path).map(|window| &window.lines).ok_or("no such file")
    }

    fn display<'a>(&self, path: &'a String) -> Option<impl Display + 'a> {
        Some(path)
    }
}
