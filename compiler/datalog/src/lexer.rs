//! Text to tokens. The habits of other notations get tokens too, so that the parser can name them.

use logos::Logos;
use text_size::TextRange;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n]+")]
pub(crate) enum Kind {
    #[regex(r"%[^\r\n]*", allow_greedy = true)]
    Comment,
    #[regex(r"(//|#)[^\r\n]*", allow_greedy = true)]
    #[regex(r"/\*([^*]|\*+[^*/])*\*+/")]
    ForeignComment,
    /// A relation or a bare atom. Hyphens and other alphabets are refused later, with the whole word in view.
    #[regex(r"[a-z][A-Za-z0-9_]*(-[A-Za-z0-9_]+)*", letters_of_any_alphabet)]
    Word,
    #[regex(r"[A-Z_][A-Za-z0-9_]*", letters_of_any_alphabet)]
    Variable,
    #[regex(r"-?[0-9]([0-9A-Za-z_]|\.[0-9]|[eE][+-][0-9])*")]
    Number,
    #[token("\"", |lexer| quoted(lexer, '"'))]
    String,
    #[token("'", |lexer| quoted(lexer, '\''))]
    SingleQuoted,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token(",")]
    Comma,
    #[token(".")]
    Stop,
    #[token(":-")]
    If,
    #[token("?-")]
    Ask,
    #[token("not")]
    #[token("\\+")]
    #[token("!")]
    #[token("~")]
    Not,
    #[token(";")]
    #[token("|")]
    Or,
    #[regex(r"[<>=+*/^-]|[<>=!\\]=|=<|<>|\\==|=:=|=\\=")]
    Operator,
    #[token("<-")]
    #[token(":=")]
    #[token("←")]
    ForeignIf,
    Unknown,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) range: TextRange,
}

/// Every token of `text`, comments included.
pub(crate) fn lex(text: &str) -> Vec<Token> {
    let mut lexer = Kind::lexer(text);
    if text.starts_with('\u{feff}') {
        lexer.bump('\u{feff}'.len_utf8());
    }
    let token = |(kind, span): (Result<Kind, ()>, _)| Token {
        kind: kind.unwrap_or(Kind::Unknown),
        range: crate::range_of(span),
    };
    lexer.spanned().map(token).collect()
}

fn letters_of_any_alphabet(lexer: &mut logos::Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len()));
}

/// Takes all up to the closing quote, or else up to the end of the line.
fn quoted(lexer: &mut logos::Lexer<Kind>, quote: char) {
    let rest = lexer.remainder();
    let length = closed_length(rest, quote);
    lexer.bump(length.unwrap_or_else(|| rest.find(['\r', '\n']).unwrap_or(rest.len())));
}

/// The length of what follows an opening quote, with the closing one, if that is on the same line.
pub(crate) fn closed_length(rest: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let mut line = rest.char_indices().take_while(|(_, it)| !matches!(it, '\r' | '\n'));
    let closing = line.find(|(_, character)| {
        let closes = *character == quote && !is_escaped;
        is_escaped = *character == '\\' && !is_escaped;
        closes
    });
    closing.map(|(at, _)| at + 1)
}
