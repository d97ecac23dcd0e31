//! Between byte offsets and the protocol's lines and columns.

use std::sync::Arc;

use algal_compiler::{Edit, TextRange, TextSize};
use tower_lsp_server::ls_types::{Position, Range, TextEdit};

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub(crate) fn width(self, text: &str) -> u32 {
        let units =
            if self == Encoding::Utf8 || text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        units as u32
    }
}

/// A text as the editor has it. Offsets are the compiler's, which do not count a byte order mark.
pub(crate) struct Lines {
    text: Arc<str>,
    starts: Vec<usize>,
    mark: usize,
    encoding: Encoding,
}

impl Lines {
    pub(crate) fn new(text: Arc<str>, encoding: Encoding) -> Lines {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).map(|at| at + 1);
        let starts = [0].into_iter().chain(ends.filter(|at| !splits_line_end(&text, *at))).collect();
        let mark = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Lines { text, starts, mark, encoding }
    }

    pub(crate) fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The text after a change. Without a range, all of it is replaced.
    pub(crate) fn changed(&self, range: Option<Range>, new: &str) -> Lines {
        let (start, end) =
            range.map_or((0, self.text.len()), |range| (self.byte(range.start), self.byte(range.end)));
        let text = [&self.text[..start.min(end)], new, &self.text[start.max(end)..]].concat();
        Lines::new(text.into(), self.encoding)
    }

    pub(crate) fn offset(&self, position: Position) -> TextSize {
        TextSize::new(self.byte(position).saturating_sub(self.mark) as u32)
    }

    pub(crate) fn span(&self, range: Range) -> TextRange {
        TextRange::empty(self.offset(range.start)).cover_offset(self.offset(range.end))
    }

    pub(crate) fn position(&self, offset: TextSize) -> Position {
        let byte = self.text.floor_char_boundary(usize::from(offset) + self.mark);
        let line = self.starts.partition_point(|start| *start <= byte) - 1;
        let text = self.line(line);
        Position::new(line as u32, self.encoding.width(text.get(..byte - self.starts[line]).unwrap_or(text)))
    }

    pub(crate) fn range(&self, span: TextRange) -> Range {
        Range::new(self.position(span.start()), self.position(span.end()))
    }

    /// The part of `span` on each line, empty ones left out.
    pub(crate) fn by_line(&self, span: TextRange) -> impl Iterator<Item = Range> {
        let Range { start, end } = self.range(span);
        let part = move |line| {
            let from = if line == start.line { start.character } else { 0 };
            let to =
                if line == end.line { end.character } else { self.encoding.width(self.line(line as usize)) };
            Range::new(Position::new(line, from), Position::new(line, to))
        };
        (start.line..=end.line).map(part).filter(|part| part.start != part.end)
    }

    /// An edit whose new lines end like the first line of this text.
    pub(crate) fn edit(&self, edit: &Edit) -> TextEdit {
        let is_crlf = self.starts.get(1).is_some_and(|second| self.text[..*second].ends_with("\r\n"));
        let mut text = edit.text.clone();
        // No position lies between the two bytes of a line end.
        let splits = |offset| splits_line_end(&self.text, usize::from(offset) + self.mark);
        let mut end = edit.range.end();
        if splits(end) {
            end += TextSize::new(1);
            text.push('\n');
        }
        if is_crlf {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        TextEdit::new(self.range(TextRange::new(edit.range.start(), end)), text)
    }

    pub(crate) fn edits(&self, edits: &[Edit]) -> Vec<TextEdit> {
        edits.iter().map(|edit| self.edit(edit)).collect()
    }

    /// Without its line end.
    pub(crate) fn line(&self, line: usize) -> &str {
        let start = |line: usize| self.starts.get(line).copied().unwrap_or(self.text.len());
        self.text[start(line)..start(line + 1)].trim_end_matches(['\r', '\n'])
    }

    /// A position past the end of a line or of the text is that end; one inside a character is its start.
    fn byte(&self, position: Position) -> usize {
        let Some(start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let (line, column) = (self.line(position.line as usize), position.character as usize);
        if self.encoding == Encoding::Utf8 {
            return start + line.floor_char_boundary(column);
        }
        let mut units = 0;
        let reached = line.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > column
        });
        start + reached.map_or(line.len(), |(at, _)| at)
    }
}

fn splits_line_end(text: &str, at: usize) -> bool {
    text.as_bytes().get(at.wrapping_sub(1)..at + 1) == Some(b"\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_comes_back_from_its_position() {
        for encoding in [Encoding::Utf8, Encoding::Utf16] {
            for mark in ["", "\u{feff}"] {
                let text = "a😀é\r\n\nb\rc\r\r\n😀";
                let lines = Lines::new(format!("{mark}{text}").into(), encoding);
                for at in
                    (0..=text.len()).filter(|at| text.is_char_boundary(*at) && !splits_line_end(text, *at))
                {
                    let offset = TextSize::new(at as u32);
                    assert_eq!(lines.offset(lines.position(offset)), offset);
                }
                assert_eq!(lines.position(TextSize::of(text)).line, 5);
            }
        }
    }

    #[test]
    fn an_edit_keeps_line_ends_whole() {
        let lines = Lines::new("a\r\nb\r\n".into(), Encoding::Utf16);
        let applied = |start: u32, end: u32, text: &str| {
            let edit =
                lines.edit(&Edit { range: TextRange::new(start.into(), end.into()), text: text.into() });
            lines.changed(Some(edit.range), &edit.new_text).text().to_string()
        };
        assert_eq!(applied(0, 2, "x"), "x\r\nb\r\n");
        assert_eq!(applied(2, 2, "\nx"), "a\r\nx\r\nb\r\n");
        assert_eq!(applied(3, 3, "x\n"), "a\r\nx\r\nb\r\n");
    }
}
