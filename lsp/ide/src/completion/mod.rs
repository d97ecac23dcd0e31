//! Completion: what can be written at the cursor.
//!
//! The word at the cursor is replaced by a plain name and the text is parsed again, so that the tree shows what
//! would stand there. Types come from the file as it is: all that matters lies before the cursor, at the same
//! offsets in both.

mod callee;
mod choice;
mod cursor;
mod entry;
mod expected;
mod import;
mod keyword;
mod member;
mod scope;
mod snippet;
mod string;
mod ty;
mod value;

use std::cell::OnceCell;

use algal_analysis::Questions;
use algal_analysis::typing::{Draft, Typing, Visible};
use algal_compiler::{Dialect, Edit, TextRange, TextSize};
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{Parse, SyntaxKind as K, SyntaxNode, SyntaxToken};
use cursor::Cursor;

use crate::markdown::prose;
use crate::{Analysis, layout};

/// One thing that can be written at the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// What the list shows, and what the typed word is matched against.
    pub label: String,
    /// What it is.
    pub kind: CompletionKind,
    /// Its type or signature.
    pub detail: Option<String>,
    /// Its description, in Markdown.
    pub documentation: Option<String>,
    /// What it replaces. This lies on one line and holds the cursor.
    pub range: TextRange,
    /// The text with tab stops, in the snippet syntax of LSP.
    pub snippet: Option<String>,
    /// The text to write if there is no snippet, or the client takes none.
    pub plain: String,
    /// Changes elsewhere in the file that it needs: an import, or the `?` of `?.`.
    pub extra_edits: Vec<Edit>,
}

/// What a [`Completion`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// A parameter, binding or binder.
    Variable,
    /// A field of a record, or a parameter of a callee.
    Field,
    /// A label of a choice, or a variant.
    Label,
    /// A function.
    Function,
    /// A program.
    Program,
    /// A tool of the host.
    Tool,
    /// A type.
    Type,
    /// A keyword alone.
    Keyword,
    /// A whole construct, or several entries at once.
    Snippet,
    /// An import path.
    File,
    /// A key of the budget.
    Property,
}

impl Analysis {
    /// What can be written at `offset`, best first. The client filters by the word that is being typed.
    pub fn completions(&self, key: &str, offset: TextSize) -> Vec<Completion> {
        if let Some(rules) = self.rules(key) {
            return rules.completions(offset);
        }
        let Some((text, typing)) = self.compiler.text(key).zip(self.compiler.typing(key)) else {
            return Vec::new();
        };
        let Some(cursor) = Cursor::find(&text, typing.parse(), offset) else { return Vec::new() };
        let (range, token) = (cursor.range(), cursor.token().clone());
        let parse = match &cursor {
            Cursor::Word { parse, .. } => parse.clone(),
            Cursor::String { .. } => typing.parse().clone(),
        };
        let mut offers = Offers {
            analysis: self,
            key,
            text: &text,
            typing,
            range,
            token,
            parse,
            draft: OnceCell::new(),
            scope: OnceCell::new(),
            found: Vec::new(),
        };
        match cursor {
            Cursor::Word { .. } => offers.word(),
            Cursor::String { is_closed, .. } => offers.in_string(is_closed),
        };
        offers.found
    }
}

/// One request, and what has been found for it.
struct Offers<'a> {
    analysis: &'a Analysis,
    key: &'a str,
    text: &'a str,
    typing: Typing<'a>,
    /// What a completion replaces in `text`.
    range: TextRange,
    /// The stand-in for the word at the cursor, or the string that holds the cursor.
    token: SyntaxToken,
    /// The tree that `token` is in.
    parse: Parse,
    draft: OnceCell<Draft>,
    scope: OnceCell<Vec<Visible>>,
    found: Vec<Completion>,
}

impl Offers<'_> {
    fn word(&mut self) -> Option<()> {
        let Some(before) = self.before() else { return self.declarations() };
        let owner = self.token.parent().filter(|name| name.kind() == K::Name).and_then(|name| name.parent());
        if cursor::ends_something(&before) || self.is_named_agent(&before) {
            self.continuations(&before);
            // The comma may be yet to come.
            return owner.filter(|_| self.starts_line()).and_then(|owner| self.key_of(&owner));
        }
        let around = before.parent()?;
        match (before.kind(), around.kind()) {
            (K::LBrace, K::Block)
                if owner.as_ref().is_none_or(|owner| owner.parent() != Some(around.clone())) =>
            {
                self.statements(&ast::Block::cast(around)?)
            }
            (K::Dot | K::QuestionDot, K::FieldExpr) => self.members(&ast::FieldExpr::cast(around)?),
            (_, K::AnswerStmt) if matches!(before.kind(), K::AnswerKw | K::Dot) => {
                self.answer_targets(&around)
            }
            (K::CallKw | K::EachKw, _) => self.callees(&around),
            (K::OverKw, K::Clause) => self.item_parameters(&ast::EachExpr::cast(around.parent()?)?),
            (K::AsKw, K::Clause) if around.parent()?.kind() == K::DecideExpr => self.decision_forms(),
            (K::FromKw, K::Import) => self.quoted_import_paths(&ast::Import::cast(around)?),
            (K::LBrace | K::Comma, K::List) if around.parent()?.kind() == K::Import => {
                self.names_to_import(&ast::Import::cast(around.parent()?)?)
            }
            (K::LBracket | K::Comma, K::List) if owner.as_ref().is_some_and(|it| it.kind() == K::Offer) => {
                self.callees(&owner?)
            }
            (K::ElseKw, K::Clause) if around.parent()?.kind() == K::IfExpr => self.extensions(&[snippet::IF]),
            (K::InKw, K::Clause)
                if around.parent()?.kind() == K::BuiltinType && !self.allows_extensions() =>
            {
                None
            }
            (K::ReadKw | K::WriteKw, _) if self.allows_extensions() => self.keywords(&["tool"]),
            (K::ClosedKw, _) => self.keywords(&["record"]),
            _ => self.in_node(&owner?, &before),
        }
    }

    /// Whether `token` is a value called `agent`, which the stand-in after it has made a keyword.
    fn is_named_agent(&self, token: &SyntaxToken) -> bool {
        token.kind() == K::AgentKw && self.scope_at(token).iter().any(|visible| visible.name == "agent")
    }

    /// Completes a word that is the name in `owner`.
    fn in_node(&mut self, owner: &SyntaxNode, before: &SyntaxToken) -> Option<()> {
        match owner.kind() {
            K::NamedType => self.types(owner),
            // The parser also looks for a value where a keyword or a brace is missing.
            K::NameExpr | K::FunctionExpr if cursor::leads_to_value(before) => self.values(owner),
            _ => self.key_of(owner),
        }
    }

    fn offer(&mut self, kind: CompletionKind, label: impl Into<String>) -> &mut Completion {
        let label = label.into();
        self.found.push_mut(Completion {
            plain: label.clone(),
            label,
            kind,
            detail: None,
            documentation: None,
            range: self.range,
            snippet: None,
            extra_edits: Vec::new(),
        })
    }

    /// Whether the forms that strict mode refuses may be offered.
    fn allows_extensions(&self) -> bool {
        self.analysis.dialect == Dialect::Extended
    }

    fn before(&self) -> Option<SyntaxToken> {
        layout::previous(&self.token)
    }

    fn is_followed_by(&self, kind: K) -> bool {
        layout::next(&self.token).is_some_and(|next| next.kind() == kind)
    }

    fn starts_line(&self) -> bool {
        let from = self.before().map_or(TextSize::default(), |before| before.text_range().end());
        self.text[TextRange::new(from, self.range.start())].contains('\n')
    }

    /// Where a node that does not hold the cursor is in the file, whose word may be longer than its stand-in.
    fn in_file(&self, range: TextRange) -> TextRange {
        let is_moved = self.token.kind() == K::Ident && !self.is_past(range);
        if is_moved { range + self.range.len() - self.token.text_range().len() } else { range }
    }

    /// Whether a node ends before the cursor.
    fn is_past(&self, range: TextRange) -> bool {
        range.end() <= self.token.text_range().start()
    }
}

impl Completion {
    fn detail(&mut self, detail: impl Into<Option<String>>) -> &mut Completion {
        self.detail = detail.into();
        self
    }

    fn doc(&mut self, doc: Option<impl AsRef<str>>) -> &mut Completion {
        self.documentation = doc.and_then(|doc| prose(doc.as_ref()));
        self
    }

    fn plain(&mut self, plain: impl Into<String>) -> &mut Completion {
        self.plain = plain.into();
        self
    }

    fn snippet(&mut self, snippet: impl Into<Option<String>>) -> &mut Completion {
        self.snippet = snippet.into();
        self
    }
}
