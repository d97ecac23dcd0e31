//! Characters outside the language. Habits from other languages are read as what they were meant to be.

use super::{Lexer, range};
use crate::{ErrorKind, Stage, SyntaxError, SyntaxKind as K, SyntaxNode};

impl Lexer<'_> {
    pub(super) fn stray(&mut self) {
        let Some(first) = self.rest().chars().next() else { return };
        let closing_quote = match first {
            '\'' | '`' => Some(first),
            '“' => Some('”'),
            '‘' => Some('’'),
            _ => None,
        };
        if let Some(end) = closing_quote.and_then(|quote| self.foreign_string_end(first, quote)) {
            self.foreign_string(first, end);
        } else if first == '#' {
            let error = self.unknown(self.at + 1, "a comment starts with `//`, not `#`");
            let is_prose = self.starts_line && self.rest()[1..].starts_with(char::is_whitespace);
            self.report(error.replace("//").certain_if(is_prose));
            // The rest of the line may have been code.
            self.damaged = !self.starts_line;
            self.trivia(K::LineComment, self.line_end(self.at));
        } else if first.is_alphanumeric() {
            self.foreign_word();
        } else {
            self.unknown_run(first);
        }
    }

    fn unknown(&self, end: usize, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(ErrorKind::UnknownCharacter, range(self.at, end), message)
    }

    fn unknown_run(&mut self, first: char) {
        let is_stray =
            |c: char| c == first || !(c.is_ascii_graphic() || c.is_whitespace() || c.is_alphanumeric());
        let end = self.text.len() - self.rest().trim_start_matches(is_stray).len();
        self.report(self.unknown(end, not_in_language(first)));
        self.damaged = true;
        self.leaf(K::Unknown, end);
    }

    pub(super) fn foreign_symbol(&mut self, kind: K, end: usize) {
        let (found, meant) = (&self.text[self.at..end], kind.text().unwrap_or_default());
        let error = self.unknown(end, format!("`{found}` is not an operator; write `{meant}`"));
        // `&` and `|` also join texts, work on bits and make pipes.
        self.report(error.replace(meant).certain_if(matches!(kind, K::EqEq | K::BangEq)));
        self.damaged = true;
        self.push(kind, end);
    }

    /// A word with letters outside ASCII.
    pub(super) fn foreign_word(&mut self) {
        let rest = self.rest();
        let word = &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
        // Only its first use is a mistake of its own.
        let seen = self.out.tokens.iter().any(|token| &self.text[token.range] == word);
        if let Some((offset, letter)) = word.char_indices().find(|(_, c)| !c.is_ascii()).filter(|_| !seen) {
            let place = range(self.at + offset, self.at + offset + letter.len_utf8());
            let message = format!("a name cannot contain {}", show(letter));
            let error = SyntaxError::new(ErrorKind::UnknownCharacter, place, message);
            self.report(error.help("names use the letters A to Z, digits and `_`"));
        }
        self.push(K::Ident, self.at + word.len());
    }

    fn foreign_string_end(&self, open: char, close: char) -> Option<usize> {
        let start = self.at + open.len_utf8();
        let mut escaped = false;
        for (offset, character) in self.text[start..].char_indices().take_while(|&(_, c)| c != '\n') {
            if character == close && !escaped {
                return Some(start + offset + close.len_utf8());
            }
            escaped = character == '\\' && !escaped;
        }
        None
    }

    fn foreign_string(&mut self, quote: char, end: usize) {
        // Each closing quote is as long as its opening one.
        let body = &self.text[self.at + quote.len_utf8()..end - quote.len_utf8()];
        // Languages differ on what a backslash, a `$` or a brace means between these quotes.
        let is_plain = !body.contains(['\\', '$', '{']);
        let body = body.replace("\\'", "'").replace("\\\"", "\"").replace('"', "\\\"");
        let error = self.unknown(end, "a string is written between straight double quotes");
        self.report(if quote == '`' && body.contains("${") {
            error.help("join texts with `+`, or, outside strict mode, write `\\(name)` inside the string")
        } else {
            error.fix("Use double quotes", range(self.at, end), format!("\"{body}\"")).certain_if(is_plain)
        });
        self.push(K::String, end);
    }
}

/// The lexer reads `&` and `|` as `&&` and `||`. Where the tree shows no operator, that fix is withdrawn, and one
/// inside text that already has an error is no mistake of its own.
pub(crate) fn reconsider_operators(
    lexical: &mut Vec<SyntaxError>,
    grammatical: &mut [SyntaxError],
    root: &SyntaxNode,
) {
    lexical.retain_mut(|error| {
        let place = error.range;
        let guess = error.fix.as_ref().filter(|_| error.kind == ErrorKind::UnknownCharacter);
        let (character, help) = match guess.map(|fix| fix.replacement.as_str()) {
            Some("&&") => ('&', "there are no references: values are passed as they are"),
            Some("||") => {
                ('|', "each label has an arm of its own, and a set of texts is `text in [\"a\", \"b\"]`")
            }
            _ => return true,
        };
        let owner = root.token_at_offset(place.start()).next_back().and_then(|token| token.parent());
        if owner.is_some_and(|owner| owner.kind() == K::BinaryExpr) {
            return true;
        }
        let covers = |other: &&mut SyntaxError| other.garbled.is_some_and(|text| text.contains_range(place));
        if let Some(cause) = grammatical.iter_mut().find(covers) {
            // The file must still be refused as early as it was.
            cause.stage = Stage::Load;
            return false;
        }
        let stray = SyntaxError::new(ErrorKind::UnknownCharacter, place, not_in_language(character));
        *error = SyntaxError { garbled: Some(place), ..stray.help(help).stage(Stage::Load) };
        true
    });
}

fn not_in_language(character: char) -> String {
    format!("the character {} is not part of the language", show(character))
}

/// A character as a message can safely show it.
pub(super) fn show(character: char) -> String {
    let code = u32::from(character);
    match character {
        '!'..='~' => format!("`{character}`"),
        _ if character.is_alphanumeric() => format!("`{character}` (U+{code:04X})"),
        _ => format!("U+{code:04X}"),
    }
}
