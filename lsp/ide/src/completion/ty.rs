//! Types.

use algal_analysis::typing;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::{CompletionKind, Offers, snippet};
use crate::declarations::Declaration;

const BUILTIN_TYPES: [(&str, &str); 11] = [
    ("text", "Text. It may have a `min` and a `max` length, or be one of the labels `in […]`."),
    ("number", "A number. It may have a `min` and a `max`, or be one of those `in […]`."),
    ("integer", "A whole number. It may have a `min` and a `max`, or be one of those `in […]`."),
    ("boolean", "`true` or `false`."),
    ("json", "Any value. What is done with it is checked at run time."),
    ("date", "A day, as text in the form `2026-12-31`."),
    ("image", typing::IMAGE),
    ("uri", "Text in the format of a URI."),
    ("slug", "Text in the format of a slug."),
    ("name", "Text in the format of a name."),
    ("digest", "Text in the format of a digest."),
];

impl Offers<'_> {
    pub(super) fn types(&mut self, ty: &SyntaxNode) -> Option<()> {
        let (parent, root) = (ty.parent()?, ast::SourceFile::cast(ty.ancestors().last()?)?);
        let mut declared = self.declared_types(&root, ty);
        declared.retain(|it| parent.kind() != K::ToolDecl || it.kind == K::RecordDecl);
        declared.into_iter().for_each(|declaration| self.offer_declaration(declaration));
        // A tool gives a record.
        if parent.kind() != K::ToolDecl {
            for (name, doc) in BUILTIN_TYPES {
                let is_shared = matches!(name, "text" | "json")
                    || (self.takes_any_type(ty) && !matches!(name, "date" | "image"));
                if is_shared || self.allows_extensions() {
                    self.offer(CompletionKind::Type, name).doc(Some(doc));
                }
            }
        }
        if parent.kind() == K::Param && ty.ancestors().all(|node| node.kind() != K::FunctionDecl) {
            self.extensions(&[snippet::CAP]);
        }
        Some(())
    }

    /// The records and unions that can be named at `ty`. None can hold itself, and strict mode looks only upwards.
    fn declared_types(&self, root: &ast::SourceFile, ty: &SyntaxNode) -> Vec<Declaration> {
        let is_usable = |item: &ast::Item| match self.allows_extensions() {
            true => !item.range().contains_range(ty.text_range()),
            false => self.is_past(item.range()) && item.syntax().kind() == K::RecordDecl,
        };
        let own = root.items().filter(is_usable).filter_map(|item| Declaration::of(&item));
        let imports = root.imports().filter(|_| self.allows_extensions());
        let borrowed = imports.flat_map(|import| self.analysis.borrowed(self.key, &import));
        own.chain(borrowed).filter(Declaration::is_type).collect()
    }

    /// Whether every built-in type may stand at `ty`. A strict signature has only plain `text` and `json`.
    pub(super) fn takes_any_type(&self, ty: &SyntaxNode) -> bool {
        self.allows_extensions()
            || ty.parent().is_none_or(|owner| !matches!(owner.kind(), K::Param | K::Program))
    }
}

/// The words that can extend a type whose clauses so far begin with the keywords `given`.
pub(super) fn modifiers(first: K, given: &[K]) -> &'static [&'static str] {
    match (first, given) {
        (K::TextKw | K::NumberKw | K::IntegerKw, []) => &["min", "max", "in"],
        (_, [K::MinKw]) => &["max"],
        _ => &[],
    }
}

/// The same for a list type. `unique` stands before its bounds or after them.
pub(super) fn list_modifiers(given: &[K]) -> &'static [&'static str] {
    match (given.contains(&K::UniqueKw), given.last()) {
        (false, Some(K::RBracket)) => &["unique", "min", "max"],
        (false, Some(K::MinKw)) => &["max", "unique"],
        (false, Some(K::MaxKw)) => &["unique"],
        (true, Some(K::MinKw)) => &["max"],
        (true, _) if given.ends_with(&[K::RBracket, K::UniqueKw]) => &["min", "max"],
        _ => &[],
    }
}
