//! Where the cursor is, token by token.

use algal_compiler::{TextRange, TextSize};
use algal_syntax::{Parse, SyntaxKind as K, SyntaxToken};

/// Takes the place of the word at the cursor. No keyword is like it, and it is short because files have a limit.
const STAND_IN: &str = "_";

pub(super) enum Cursor {
    /// At a word, which may be empty. The token is its stand-in, in the tree `parse`.
    Word { range: TextRange, token: SyntaxToken, parse: Parse },
    /// In a one-line string without interpolations. The range leaves out the quotes.
    String { range: TextRange, token: SyntaxToken, is_closed: bool },
}

impl Cursor {
    /// Nothing in a comment, a number or the text of any other string.
    pub(super) fn find(text: &str, parse: &Parse, offset: TextSize) -> Option<Cursor> {
        let (head, tail) = text.split_at_checked(offset.into())?;
        if let Some(token) = parse.syntax().token_at_offset(offset).next()
            && token.kind() == K::String
            && token.text_range().start() < offset
            && !token.text().starts_with("\"\"\"")
        {
            let (whole, quote) = (token.text_range(), TextSize::of('"'));
            // The lexer also takes text between quotes of another kind for a string.
            let is_closed = is_closed(token.text().strip_prefix('"')?);
            // An open string runs to the end of the line, over text that is not meant to be in it.
            let end = if is_closed { whole.end() - quote } else { offset };
            let range = TextRange::new(whole.start() + quote, end);
            return (offset <= end).then_some(Cursor::String { range, token, is_closed });
        }
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let (head, tail) = (head.trim_end_matches(is_in_word), tail.trim_start_matches(is_in_word));
        let range = TextRange::new(TextSize::of(head), TextSize::of(text) - TextSize::of(tail));
        if text[range].starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let parse = algal_syntax::parse(&[head, STAND_IN, tail].concat());
        let token = parse.syntax().token_at_offset(range.start()).next_back()?;
        let is_word = token.kind() == K::Ident && token.text_range().start() == range.start();
        is_word.then_some(Cursor::Word { range, token, parse })
    }

    pub(super) fn range(&self) -> TextRange {
        let (Cursor::Word { range, .. } | Cursor::String { range, .. }) = self;
        *range
    }

    pub(super) fn token(&self) -> &SyntaxToken {
        let (Cursor::Word { token, .. } | Cursor::String { token, .. }) = self;
        token
    }
}

/// Whether what follows an opening quote ends in a closing one.
fn is_closed(body: &str) -> bool {
    body.strip_suffix('"').is_some_and(|text| (text.len() - text.trim_end_matches('\\').len()) % 2 == 0)
}

/// Whether a name, a value, a type or a statement can end with this token.
pub(super) fn ends_something(token: &SyntaxToken) -> bool {
    match token.kind() {
        K::Ident | K::Number | K::String | K::StringEnd | K::TrueKw | K::FalseKw | K::NullKw => true,
        K::RParen | K::RBrace | K::RBracket | K::Semicolon | K::Question => true,
        K::NoulKw | K::UniqueKw | K::FailKw | K::WaitKw | K::UnattendedKw => true,
        _ => token.parent().is_some_and(|parent| parent.kind() == K::BuiltinType),
    }
}

/// Whether an expression can come directly after this token.
pub(super) fn leads_to_value(token: &SyntaxToken) -> bool {
    let is_skipped = token.parent().is_some_and(|parent| parent.kind() == K::Error);
    let leads = match token.kind() {
        K::LParen | K::LBrace | K::LBracket | K::Comma | K::Colon | K::Eq | K::FatArrow | K::Bang => true,
        K::StringStart | K::StringMiddle => true,
        K::ReturnKw | K::YieldKw | K::ExpectKw | K::WithKw | K::IfKw | K::MatchKw | K::GenerateKw => true,
        K::AssertKw | K::ElseKw | K::UsingKw | K::InKw | K::FromKw | K::UntilKw => true,
        K::AgentKw | K::EnsureKw | K::HistoryKw | K::WithinKw => true,
        kind => kind.precedence().is_some(),
    };
    leads && !is_skipped
}
