//! Colours for words. Strings, numbers and comments are left to the editor's grammar.

use std::collections::HashMap;

use algal_analysis::{Form, NameKind, Occurrence, Questions};
use algal_compiler::TextRange;
use algal_syntax::{SyntaxKind as K, SyntaxToken};

use crate::Analysis;

/// A word, or a string that is a label or a field. It lies on one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Where it is.
    pub range: TextRange,
    /// What it is.
    pub kind: TokenKind,
    /// Whether its name is declared there.
    pub is_declaration: bool,
}

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A word that acts as a keyword where it stands.
    Keyword,
    /// A built-in type.
    Type,
    /// A record.
    Struct,
    /// A field, or a key of a budget.
    Property,
    /// A label or a variant.
    EnumMember,
    /// A program, a tool or a function.
    Function,
    /// A parameter.
    Parameter,
    /// Any other binding.
    Variable,
    /// A union.
    Enum,
}

impl TokenKind {
    /// Every kind, in the order of declaration.
    pub const ALL: [TokenKind; 9] = [
        TokenKind::Keyword,
        TokenKind::Type,
        TokenKind::Struct,
        TokenKind::Property,
        TokenKind::EnumMember,
        TokenKind::Function,
        TokenKind::Parameter,
        TokenKind::Variable,
        TokenKind::Enum,
    ];

    /// The standard name of this token type.
    pub fn as_str(self) -> &'static str {
        match self {
            TokenKind::Keyword => "keyword",
            TokenKind::Type => "type",
            TokenKind::Struct => "struct",
            TokenKind::Property => "property",
            TokenKind::EnumMember => "enumMember",
            TokenKind::Function => "function",
            TokenKind::Parameter => "parameter",
            TokenKind::Variable => "variable",
            TokenKind::Enum => "enum",
        }
    }
}

impl Analysis {
    /// The tokens of a file, in order.
    pub fn tokens(&self, key: &str) -> Vec<Token> {
        let Some((parse, names)) = self
            .compiler
            .syntax(key)
            .zip(self.compiler.names(key))
            .filter(|_| !algal_compiler::is_rules(key))
        else {
            return Vec::new();
        };
        // In `{ a }` the value comes last, and wins.
        let named: HashMap<TextRange, &Occurrence> =
            names.in_file(key).iter().map(|found| (found.token(), found)).collect();
        let classify = |token: SyntaxToken| {
            let range = token.text_range();
            let (kind, is_declaration) = match named.get(&range) {
                Some(found) if found.form == Form::Quoted && token.text().contains(['\n', '\r']) => {
                    return None;
                }
                Some(found) => (of_name(found.kind), found.is_declaration()),
                None => (of_place(&token)?, false),
            };
            Some(Token { range, kind, is_declaration })
        };
        let tokens = parse.syntax().descendants_with_tokens().filter_map(|part| part.into_token());
        tokens.filter(|token| !token.kind().is_trivia()).filter_map(classify).collect()
    }
}

fn of_name(kind: NameKind) -> TokenKind {
    match kind {
        NameKind::Alias | NameKind::Tool | NameKind::Program | NameKind::Function => TokenKind::Function,
        NameKind::Record => TokenKind::Struct,
        NameKind::Union => TokenKind::Enum,
        NameKind::Field => TokenKind::Property,
        NameKind::Label => TokenKind::EnumMember,
        NameKind::Parameter => TokenKind::Parameter,
        NameKind::Binding => TokenKind::Variable,
    }
}

/// What the grammar alone says of a token, so that a half-typed declaration keeps its colours.
fn of_place(token: &SyntaxToken) -> Option<TokenKind> {
    let parent = token.parent()?;
    match parent.kind() {
        K::Name => match parent.parent()?.kind() {
            K::FunctionExpr => Some(TokenKind::Function),
            K::NamedType => Some(TokenKind::Struct),
            K::Field | K::Entry => Some(TokenKind::Property),
            K::Variant => Some(TokenKind::EnumMember),
            K::Param => Some(TokenKind::Parameter),
            _ => None,
        },
        // Grammars have a colour of their own for `true`, `false` and `null`.
        K::Literal => None,
        _ if !token.kind().is_keyword() => None,
        K::BuiltinType | K::CapType => Some(TokenKind::Type),
        K::ProbabilityExpr => Some(TokenKind::Function),
        _ => Some(TokenKind::Keyword),
    }
}
