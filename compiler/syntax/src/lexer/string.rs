//! Strings: escapes, interpolations and the multi-line form.

use super::stray::show;
use super::{Lexer, range};
use crate::literal::{self, BadEscape, TRIPLE_QUOTE};
use crate::{ErrorKind, Stage, SyntaxError, SyntaxKind as K};

/// A string that has begun and not yet ended.
pub(super) struct Open {
    start: usize,
    /// The index of its first token.
    token: usize,
    multiline: bool,
    /// Where its latest `\(` is, and how many parentheses are open inside that.
    interpolation: usize,
    parentheses: usize,
    /// Where each of its lines after the first begins.
    lines: Vec<usize>,
    /// One error about its contents is enough: a Windows path has a bad escape in every segment.
    reported: bool,
}

impl Lexer<'_> {
    pub(super) fn string(&mut self) {
        let multiline = self.rest().starts_with(TRIPLE_QUOTE);
        let (start, token) = (self.at, self.out.tokens.len());
        let open = Open {
            start,
            token,
            multiline,
            interpolation: 0,
            parentheses: 0,
            lines: Vec::new(),
            reported: false,
        };
        self.piece(open, start + if multiline { 3 } else { 1 });
    }

    /// A parenthesis, which may end an interpolation and resume its string.
    pub(super) fn parenthesis(&mut self, kind: K) {
        if let Some(open) = self.strings.pop_if(|open| kind == K::RParen && open.parentheses == 0) {
            return self.piece(open, self.at + 1);
        }
        if let Some(open) = self.strings.last_mut() {
            open.parentheses = if kind == K::LParen { open.parentheses + 1 } else { open.parentheses - 1 };
        }
        self.push(kind, self.at + 1);
    }

    /// Reads from `at` to the end of the string or to its next interpolation.
    fn piece(&mut self, mut open: Open, mut at: usize) {
        let (ending, pausing) =
            if open.start == self.at { (K::String, K::StringStart) } else { (K::StringEnd, K::StringMiddle) };
        let bytes = self.text.as_bytes();
        loop {
            at +=
                bytes[at..].iter().take_while(|&&byte| byte >= b' ' && byte != b'"' && byte != b'\\').count();
            match (&bytes[at..], open.multiline) {
                ([b'"', ..], false) => return self.push(ending, at + 1),
                ([b'"', b'"', b'"', ..], true) => {
                    self.check_layout(&open, at);
                    return self.push(ending, at + 3);
                }
                ([b'\\', b'(', ..], _) => {
                    self.strings.push(Open { interpolation: at, ..open });
                    return self.push(pausing, at + 2);
                }
                ([], _) | ([b'\n', ..] | [b'\r', b'\n', ..], false) => {
                    return self.unclosed(&open, ending, at);
                }
                ([b'\\', ..], _) => at += self.escape(&mut open, at),
                ([b'\n', ..], true) => {
                    at += 1;
                    open.lines.push(at);
                }
                ([b'"' | b'\t', ..] | [b'\r', b'\n', ..], true) => at += 1,
                ([control, ..], _) => {
                    self.report_once(&mut open, control_character(at, *control));
                    at += 1;
                }
            }
        }
    }

    fn report_once(&mut self, open: &mut Open, error: SyntaxError) {
        if !std::mem::replace(&mut open.reported, true) {
            self.report(error);
        }
    }

    /// Checks the escape at `at` and returns how many bytes to pass over.
    fn escape(&mut self, open: &mut Open, at: usize) -> usize {
        let invalid = |length, message: String| {
            SyntaxError::new(ErrorKind::InvalidString, range(at, at + length), message)
        };
        let error = match literal::escape(&self.text[at..]) {
            Ok((_, length)) => return length,
            Err(BadEscape::LoneSurrogate) => {
                let error = invalid(
                    6,
                    format!("`{}` is an unpaired surrogate: half of a character", &self.text[at..at + 6]),
                );
                self.out.errors.push(
                    error.help("write the character itself, or both of its escapes").stage(Stage::Check),
                );
                return 6;
            }
            Err(BadEscape::ShortUnicode) => {
                invalid(2, "`\\u` needs four hexadecimal digits".into()).help("for example, `\\u00e9` is `é`")
            }
            Err(BadEscape::Unknown) => match self.text[at + 1..].chars().next() {
                Some('\'') => invalid(2, "a single quote needs no backslash".into()).replace("'").certain(),
                next => {
                    let shown = next.filter(|&c| c.is_ascii_graphic() || c.is_alphanumeric());
                    let escape: String = std::iter::once('\\').chain(shown).collect();
                    invalid(escape.len(), format!("`{escape}` is not an escape")).help(
                        r#"write `\\` for a backslash; the other escapes are \" \/ \b \f \n \r \t \uXXXX"#,
                    )
                }
            },
        };
        self.report_once(open, error);
        1
    }

    fn unclosed(&mut self, open: &Open, kind: K, end: usize) {
        // In `"Hi \(name"` the last quote opens a string, but the mistake is the missing parenthesis.
        if self.strings.last().is_none_or(|outer| outer.multiline) {
            let (length, help) = if open.multiline {
                (3, "end it with `\"\"\"` on a line of its own")
            } else {
                (1, "end it with `\"` on the same line; write `\\n` for a line break")
            };
            let quote = range(open.start, open.start + length);
            self.report(
                SyntaxError::new(ErrorKind::Unclosed, quote, "this string is never closed").help(help),
            );
        }
        self.damaged = true;
        self.push(kind, end);
    }

    /// An interpolation in a one-line string cannot go on past the line.
    pub(super) fn end_single_line_strings(&mut self) {
        self.end_strings(self.strings.iter().rposition(|open| open.multiline).map_or(0, |index| index + 1));
    }

    /// Gives up on all open strings but the outermost `keep`.
    pub(super) fn end_strings(&mut self, keep: usize) {
        let Some(open) = self.strings.drain(keep..).next() else { return };
        self.out.tokens[open.token..].iter_mut().for_each(|token| token.damaged = true);
        let place = range(open.interpolation, open.interpolation + 2);
        let error = SyntaxError::new(ErrorKind::Unclosed, place, "this `\\(` is never closed");
        self.report(error.help("end the interpolation with `)`, as in `\"Hello \\(name)\"`"));
    }

    /// Checks a multi-line string whose closing quotes are at `close`.
    fn check_layout(&mut self, open: &Open, close: usize) {
        let is_blank = |text: &str| text.bytes().all(|byte| byte == b' ' || byte == b'\t');
        let line = |start: usize| &self.text[start..self.line_end(start)];
        let invalid =
            |start, end, message| SyntaxError::new(ErrorKind::InvalidString, range(start, end), message);
        let indent =
            open.lines.last().map(|&start| &self.text[start..close]).filter(|indent| is_blank(indent));
        let error = if !is_blank(line(open.start + 3)) {
            invalid(
                open.start,
                open.start + 3,
                "the text of a multi-line string starts on the line after `\"\"\"`",
            )
        } else if let Some(indent) = indent {
            let is_outdented = |&&start: &&usize| !line(start).starts_with(indent) && !is_blank(line(start));
            let Some(&start) = open.lines.iter().find(is_outdented) else { return };
            invalid(start, self.line_end(start), "this line is indented less than the closing `\"\"\"`")
                .help("the blanks before the closing quotes are removed from every line, so each must start with them")
        } else {
            invalid(close, close + 3, "the closing `\"\"\"` must start its own line")
        };
        self.report(error);
    }
}

fn control_character(at: usize, byte: u8) -> SyntaxError {
    let (name, escape) = match byte {
        b'\t' => ("tab".to_owned(), "\\t".to_owned()),
        b'\r' => ("carriage return".to_owned(), "\\r".to_owned()),
        _ => (show(char::from(byte)), format!("\\u{byte:04x}")),
    };
    SyntaxError::new(
        ErrorKind::InvalidString,
        range(at, at + 1),
        format!("a string cannot hold a raw {name}"),
    )
    .help(format!("write `{escape}`"))
    .replace(&escape)
    .certain()
}
