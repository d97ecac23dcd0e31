//! Byte ranges as the lines, columns and UTF-16 offsets that the wire formats use.

use algal_contract::names::utf16_len;
use algal_contract::{Value, value};
use serde::Serialize;
use text_size::{TextRange, TextSize};

/// Finds positions in one text. Only a line feed ends a line.
#[derive(Debug)]
pub struct LineIndex<'a> {
    text: &'a str,
    /// Where each line starts, in bytes and in UTF-16 units.
    starts: Vec<(usize, usize)>,
}

/// A place in a text, counted in UTF-16 code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    /// Units before it, from 0.
    pub offset: usize,
    /// Its line, from 1.
    pub line: usize,
    /// Its column, from 1.
    pub column: usize,
}

/// The text from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Span {
    /// The first position in it.
    pub start: Position,
    /// The first position after it.
    pub end: Position,
}

impl<'a> LineIndex<'a> {
    /// Indexes `text`.
    pub fn new(text: &'a str) -> LineIndex<'a> {
        let mut starts = vec![(0, 0)];
        let (mut bytes, mut units) = (0, 0);
        for line in text.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
            bytes += line.len();
            units += utf16_len(line);
            starts.push((bytes, units));
        }
        LineIndex { text, starts }
    }

    /// The span of a range of bytes.
    pub fn span(&self, range: TextRange) -> Span {
        Span { start: self.position(range.start()), end: self.position(range.end()) }
    }

    /// The position of a byte, or of the end for one past it.
    pub fn position(&self, offset: TextSize) -> Position {
        let offset = self.text.floor_char_boundary(offset.into());
        let line = self.starts.partition_point(|&(start, _)| start <= offset);
        let (start, units) = self.starts[line - 1];
        let before = utf16_len(&self.text[start..offset]);
        Position { offset: units + before, line, column: before + 1 }
    }
}

impl Position {
    /// `{"offset", "line", "column"}`.
    pub fn to_value(self) -> Value {
        value!({ "offset": self.offset, "line": self.line, "column": self.column })
    }
}

impl Span {
    /// The span of a range of bytes in `text`. For many ranges of one text, a [`LineIndex`] is quicker.
    pub fn of(text: &str, range: TextRange) -> Span {
        let position = |offset: TextSize| {
            let before = &text[..text.floor_char_boundary(offset.into())];
            let line = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
            // Summing bytes in short runs lets the compiler count many at a time.
            let ends = |run: &[u8]| usize::from(run.iter().map(|byte| u8::from(*byte == b'\n')).sum::<u8>());
            let lines: usize = before.as_bytes().chunks(128).map(ends).sum();
            Position { offset: utf16_len(before), line: lines + 1, column: utf16_len(line) + 1 }
        };
        Span { start: position(range.start()), end: position(range.end()) }
    }

    /// `{"start", "end"}`, as in a source map.
    pub fn to_value(self) -> Value {
        value!({ "start": self.start.to_value(), "end": self.end.to_value() })
    }
}
