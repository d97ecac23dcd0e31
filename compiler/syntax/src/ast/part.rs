//! Views of the pieces that many constructs share.

use super::{AstNode, Children, Expr, child, children, token};
use crate::{SyntaxKind as K, SyntaxNode, SyntaxToken, literal};

views! {
    /// One identifier, where it is declared or used.
    Name {
        /// The word.
        text -> &str = |node| node.text();
        /// Whether the word is reserved. Without an error, that happens only in the name of a field or of a
        /// tool's parameter.
        is_reserved -> bool = |node| crate::is_reserved(node.text());
    }

    /// A string without interpolations, a number, `true`, `false` or `null`.
    Literal {
        /// The value, unless the literal is malformed.
        value -> Option<LiteralValue> = |node| match node.last_token()?.kind() {
            K::String => string(node).map(LiteralValue::String),
            K::Number => number(node).map(LiteralValue::Number),
            K::TrueKw => Some(LiteralValue::Boolean(true)),
            K::FalseKw => Some(LiteralValue::Boolean(false)),
            K::NullKw => Some(LiteralValue::Null),
            _ => None,
        };
        /// The decoded text, if this is a well-formed string.
        string -> Option<String> = |node| string(node);
        /// The nearest double, if this is a finite number. Only in a type has it a sign, and there `-0` is 0.
        number -> Option<f64> = |node| number(node);
        /// Whether this is a `"""` string.
        is_multiline -> bool = |node| node.text().starts_with(literal::TRIPLE_QUOTE);
    }

    /// Items between brackets, separated by commas.
    List {
        /// The opening bracket.
        open -> Option<SyntaxToken> = |node| {
            node.find_token(|kind| matches!(kind, K::LParen | K::LBrace | K::LBracket))
        };
        /// The closing bracket.
        close -> Option<SyntaxToken> = |node| {
            node.find_token(|kind| matches!(kind, K::RParen | K::RBrace | K::RBracket))
        };
    }

    /// A keyword and what it introduces.
    Clause {
        /// The keyword.
        keyword -> Option<SyntaxToken> = |node| node.first_token();
        /// The expression directly after it, as the condition of an `ensure` is.
        value -> Option<Expr> = |node| super::child(node);
        /// The expression after an `else` inside it, as the message of an `ensure` is.
        otherwise -> Option<Expr> = |node| super::after(node, K::ElseKw);
    }

    /// `key: value` in a record literal, a budget or a list of choices; or the shorthand `key`.
    Entry {
        /// The key.
        key -> Option<Key> = |node| Key::cast(node.children().next()?);
        /// The value, which a shorthand entry lacks.
        value -> Option<Expr> = |node| node.children().skip(1).find_map(Expr::cast);
        /// The value of a budget entry or the description of a choice.
        literal -> Option<Literal> = |node| node.children().skip(1).find_map(Literal::cast);
        /// Whether this is `a`, standing for `a: a`.
        is_shorthand -> bool = |node| node.children_with_tokens().count() == 1 && child::<Name>(node).is_some();
    }
}

impl List {
    /// The items that have type `N`.
    pub fn items<N>(&self) -> Children<N> {
        children(&self.0)
    }
}

one_of! {
    /// The key of an entry or the label of an arm.
    Key {
        Name(Name),
        String(Literal),
    }
}

impl Key {
    /// The name, or the decoded string.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Name(name) => Some(name.text().to_owned()),
            Self::String(literal) => literal.string(),
        }
    }
}

/// The value of a [`Literal`].
#[derive(Clone, Debug, PartialEq)]
pub enum LiteralValue {
    /// Decoded text.
    String(String),
    /// A finite number.
    Number(f64),
    /// `true` or `false`.
    Boolean(bool),
    /// `null`.
    Null,
}

fn string(node: &SyntaxNode) -> Option<String> {
    literal::decode(&[node.text()])?.pop()
}

fn number(node: &SyntaxNode) -> Option<f64> {
    let size = token(node, K::Number)?.text().parse().ok().filter(|size: &f64| size.is_finite())?;
    Some(if token(node, K::Minus).is_some() { 0.0 - size } else { size })
}
