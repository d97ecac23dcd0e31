//! The `excerpt` of `algal.source-error.v1`: a few lines of ASCII with the error marked.

use std::ops::Range;

use algal_contract::{Value, value};

const MAX_LINES: usize = 3;
const MAX_COLUMNS: usize = 120;
const WINDOW: usize = 112;
const LEAD_IN: usize = 32;

pub(super) struct Excerpt {
    pub(super) value: Value,
    pub(super) truncated: bool,
}

/// The first lines of `text` that the byte range touches.
pub(super) fn excerpt(text: &str, range: Range<usize>) -> Excerpt {
    let last_touched = range.end.saturating_sub(1).max(range.start);
    let mut lines = Vec::new();
    let mut truncated = false;
    let mut next_start = 0;
    for (index, line) in text.split('\n').enumerate() {
        let start = next_start;
        next_start += line.len() + 1;
        if next_start <= range.start || start > last_touched {
            continue;
        }
        if lines.len() == MAX_LINES {
            truncated = true;
            break;
        }
        let line = line.strip_suffix('\r').filter(|_| next_start <= text.len()).unwrap_or(line);
        let mut line = Line::escape(line, range.start.saturating_sub(start)..range.end - start);
        if line.text.len() > MAX_COLUMNS {
            line.narrow();
            truncated = true;
        }
        let highlight = value!({ "start": line.marked.start, "length": line.marked.len().max(1) });
        lines.push(value!({ "line": index + 1, "text": line.text, "highlight": highlight }));
    }
    Excerpt { value: value!({ "lines": lines }), truncated }
}

struct Line {
    text: String,
    marked: Range<usize>,
    /// The column at which each character's spelling starts, then the length of the line.
    boundaries: Vec<usize>,
}

impl Line {
    fn escape(source: &str, marked: Range<usize>) -> Line {
        let mut text = String::new();
        let mut boundaries = vec![0];
        for character in source.chars() {
            match character {
                '\t' | '\r' | '\\' => text.extend(character.escape_default()),
                ' '..='~' => text.push(character),
                _ => text.extend(character.escape_unicode()),
            }
            boundaries.push(text.len());
        }
        let column = |byte| boundaries[source.char_indices().take_while(|(at, _)| *at < byte).count()];
        Line { marked: column(marked.start)..column(marked.end), text, boundaries }
    }

    /// Keeps a window around the mark, without splitting an escape.
    fn narrow(&mut self) {
        let boundary = |column| self.boundaries[self.boundaries.partition_point(|&at| at <= column) - 1];
        let start = boundary(self.marked.start.saturating_sub(LEAD_IN));
        let end = boundary(start + WINDOW);
        let before = if start > 0 { "... " } else { "" };
        let after = if end < self.text.len() { " ..." } else { "" };
        let shift = |column: usize| column.min(end) - start + before.len();
        self.marked = shift(self.marked.start)..shift(self.marked.end);
        self.text = format!("{before}{}{after}", &self.text[start..end]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(number: u32, text: &str, start: u32, length: u32) -> Value {
        value!({ "line": number, "text": text, "highlight": { "start": start, "length": length } })
    }

    #[track_caller]
    fn check(text: &str, range: Range<usize>, lines: Vec<Value>, truncated: bool) {
        let excerpt = excerpt(text, range);
        assert_eq!((excerpt.value, excerpt.truncated), (value!({ "lines": lines }), truncated));
    }

    #[test]
    fn columns_count_the_escaped_text() {
        check("a\r\n\té\\ x\r\n", 8..9, vec![line(2, r"\t\u{e9}\\ x", 11, 1)], false);
    }

    #[test]
    fn an_empty_span_marks_one_column() {
        check("", 0..0, vec![line(1, "", 0, 1)], false);
        check("ab\n", 3..3, vec![line(2, "", 0, 1)], false);
    }

    #[test]
    fn shows_the_first_three_lines_touched() {
        let three = vec![line(1, "ab", 1, 1), line(2, "c", 0, 1), line(3, "d", 0, 1)];
        check("ab\nc\nd\ne", 1..7, three.clone(), false);
        check("ab\nc\nd\ne", 1..8, three, true);
    }

    #[test]
    fn a_long_line_is_cut_around_the_mark() {
        let text = format!("{}{}", "a".repeat(100), "b".repeat(200));
        let window = format!("... {}{} ...", "a".repeat(32), "b".repeat(80));
        check(&text, 100..300, vec![line(1, &window, 36, 80)], true);
    }
}
