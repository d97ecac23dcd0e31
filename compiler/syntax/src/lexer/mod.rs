//! From text to tokens. Every byte lands in exactly one token, whatever is wrong with it.

mod stray;
mod string;

use logos::Logos;
use text_size::{TextRange, TextSize};

pub(crate) use stray::reconsider_operators;

use crate::limits::MAX_TOKENS;
pub(crate) use crate::tree::Leaf;
use crate::{ErrorKind, Stage, SyntaxError, SyntaxKind as K};

/// A token as the grammar sees it. A contextual word has its keyword kind here, while its leaf stays an
/// identifier until the grammar takes it as a keyword.
#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub(crate) kind: K,
    pub(crate) range: TextRange,
    pub(crate) leaf: usize,
    pub(crate) starts_line: bool,
    /// An error at or just before this token is already reported, and may confuse the grammar.
    pub(crate) damaged: bool,
}

#[derive(Default)]
pub(crate) struct Lexed {
    pub(crate) leaves: Vec<Leaf>,
    /// Ends with [`K::Eof`].
    pub(crate) tokens: Vec<Token>,
    pub(crate) errors: Vec<SyntaxError>,
    /// The file has too many tokens, and the rest of it is one unknown leaf.
    pub(crate) truncated: bool,
}

#[derive(Logos)]
enum Raw {
    #[regex(r"[\t-\r \u{a0}\u{1680}\u{2000}-\u{200a}\u{2028}\u{2029}\u{202f}\u{205f}\u{3000}\u{feff}]+")]
    Whitespace,
    #[token("//")]
    LineComment,
    #[token("/*")]
    BlockComment,
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")]
    Number,
    #[token("\"")]
    Quote,
    #[token("===", |_| K::EqEq)]
    #[token("!==", |_| K::BangEq)]
    #[token("&", |_| K::AndAnd)]
    #[token("|", |_| K::OrOr)]
    ForeignSymbol(K),
    #[token("(", |_| K::LParen)]
    #[token(")", |_| K::RParen)]
    #[token("{", |_| K::LBrace)]
    #[token("}", |_| K::RBrace)]
    #[token("[", |_| K::LBracket)]
    #[token("]", |_| K::RBracket)]
    #[token(",", |_| K::Comma)]
    #[token(":", |_| K::Colon)]
    #[token(";", |_| K::Semicolon)]
    #[token(".", |_| K::Dot)]
    #[token("?", |_| K::Question)]
    #[token("?.", |_| K::QuestionDot)]
    #[token("??", |_| K::QuestionQuestion)]
    #[token("=", |_| K::Eq)]
    #[token("->", |_| K::Arrow)]
    #[token("=>", |_| K::FatArrow)]
    #[token("+", |_| K::Plus)]
    #[token("-", |_| K::Minus)]
    #[token("*", |_| K::Star)]
    #[token("/", |_| K::Slash)]
    #[token("%", |_| K::Percent)]
    #[token("!", |_| K::Bang)]
    #[token("==", |_| K::EqEq)]
    #[token("!=", |_| K::BangEq)]
    #[token("<", |_| K::Lt)]
    #[token("<=", |_| K::LtEq)]
    #[token(">", |_| K::Gt)]
    #[token(">=", |_| K::GtEq)]
    #[token("&&", |_| K::AndAnd)]
    #[token("||", |_| K::OrOr)]
    Symbol(K),
}

pub(crate) fn lex(text: &str) -> Lexed {
    let room = (text.len() / 3).min(MAX_TOKENS);
    let out =
        Lexed { leaves: Vec::with_capacity(room * 2), tokens: Vec::with_capacity(room), ..Lexed::default() };
    let mut lexer = Lexer { text, at: 0, starts_line: true, damaged: false, strings: Vec::new(), out };
    while lexer.at < text.len() && lexer.out.tokens.len() <= MAX_TOKENS {
        lexer.token();
    }
    lexer.finish()
}

struct Lexer<'s> {
    text: &'s str,
    at: usize,
    /// Flags for the next token.
    starts_line: bool,
    damaged: bool,
    /// The strings whose interpolations enclose this point, innermost last.
    strings: Vec<string::Open>,
    out: Lexed,
}

fn range(start: usize, end: usize) -> TextRange {
    // `parse` lexes nothing near 4 GiB.
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}

impl<'s> Lexer<'s> {
    fn token(&mut self) {
        // Half of all tokens are one space.
        if let [b' ', b'!'..=b'~', ..] = self.text.as_bytes()[self.at..] {
            return self.leaf(K::Whitespace, self.at + 1);
        }
        let mut raw = Raw::lexer(self.rest());
        let Some(Ok(kind)) = raw.next() else { return self.stray() };
        let (word, end) = (raw.slice(), self.at + raw.span().end);
        match kind {
            Raw::Whitespace => self.trivia(K::Whitespace, end),
            Raw::LineComment => self.leaf(K::LineComment, self.line_end(self.at)),
            Raw::BlockComment => self.block_comment(),
            Raw::Word if self.text[end..].starts_with(char::is_alphanumeric) => self.foreign_word(),
            Raw::Word => self.push(K::keyword(word).unwrap_or(K::Ident), end),
            Raw::Number => self.number(word, end),
            Raw::Quote => self.string(),
            Raw::ForeignSymbol(kind) => self.foreign_symbol(kind, end),
            Raw::Symbol(kind @ (K::LParen | K::RParen)) => self.parenthesis(kind),
            Raw::Symbol(kind) => self.push(kind, end),
        }
    }

    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    /// Where the line around `at` ends, before its LF or CRLF.
    fn line_end(&self, at: usize) -> usize {
        let rest = &self.text[at..];
        let line = memchr::memchr(b'\n', rest.as_bytes()).map(|end| &rest[..end]);
        at + line.map_or(rest, |line| line.strip_suffix('\r').unwrap_or(line)).len()
    }

    fn leaf(&mut self, kind: K, end: usize) {
        self.out.leaves.push(Leaf { kind, range: range(self.at, end) });
        self.at = end;
    }

    fn trivia(&mut self, kind: K, end: usize) {
        if self.text.as_bytes()[self.at..end].contains(&b'\n') {
            self.starts_line = true;
            self.end_single_line_strings();
        }
        self.leaf(kind, end);
    }

    #[inline]
    fn push(&mut self, kind: K, end: usize) {
        self.out.tokens.push(Token {
            kind,
            range: range(self.at, end),
            leaf: self.out.leaves.len(),
            starts_line: std::mem::take(&mut self.starts_line),
            damaged: std::mem::take(&mut self.damaged),
        });
        self.leaf(if kind.is_contextual() { K::Ident } else { kind }, end);
    }

    fn report(&mut self, error: SyntaxError) {
        self.out.errors.push(error.stage(Stage::Load));
    }

    fn block_comment(&mut self) {
        if let Some(length) = self.rest()[2..].find("*/") {
            return self.trivia(K::BlockComment, self.at + length + 4);
        }
        let error = SyntaxError::new(
            ErrorKind::Unclosed,
            range(self.at, self.at + 2),
            "this comment is never closed",
        );
        self.report(error.help("end it with `*/`"));
        self.damaged = true;
        self.trivia(K::BlockComment, self.text.len());
    }

    fn number(&mut self, digits: &str, end: usize) {
        let zeros = digits
            .as_bytes()
            .windows(2)
            .take_while(|pair| pair[0] == b'0' && pair[1].is_ascii_digit())
            .count();
        let invalid = |message| SyntaxError::new(ErrorKind::InvalidNumber, range(self.at, end), message);
        // Without an exponent, it takes 309 digits to overflow.
        let may_overflow = digits.len() > 300 || digits.contains(['e', 'E']);
        if zeros > 0 {
            self.out.errors.push(invalid("a number cannot have leading zeros").replace(&digits[zeros..]));
        } else if may_overflow && digits.parse().is_ok_and(f64::is_infinite) {
            self.out
                .errors
                .push(invalid("this number is too large").help("the largest number is about 1.8e308"));
        }
        self.push(K::Number, end);
    }

    fn finish(mut self) -> Lexed {
        if let Some(extra) = self.out.tokens.get(MAX_TOKENS) {
            let message = format!("this file has more than {MAX_TOKENS} tokens");
            let error = SyntaxError::new(ErrorKind::Limit, extra.range, message);
            self.report(error.help("move part of the program to another file and import it"));
            self.out.truncated = true;
            if self.at < self.text.len() {
                self.leaf(K::Unknown, self.text.len());
            }
        } else {
            self.end_strings(0);
        }
        self.push(K::Eof, self.at);
        self.out.leaves.pop();
        self.out
    }
}
