//! Types.

use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::{CompletionKind, Offers, snippet};

const BUILTIN_TYPES: [(&str, &str); 9] = [
    ("text", "Text. It may have a `min` and a `max` length, or be one of the labels `in […]`."),
    ("number", "A number. It may have a `min` and a `max`, or be one of those `in […]`."),
    ("integer", "A whole number. It may have a `min` and a `max`, or be one of those `in […]`."),
    ("boolean", "`true` or `false`."),
    ("json", "Any value. What is done with it is checked at run time."),
    ("uri", "Text in the format of a URI."),
    ("slug", "Text in the format of a slug."),
    ("name", "Text in the format of a name."),
    ("digest", "Text in the format of a digest."),
];

impl Offers<'_> {
    pub(super) fn types(&mut self, ty: &SyntaxNode) -> Option<()> {
        let (parent, root) = (ty.parent()?, ast::SourceFile::cast(ty.ancestors().last()?)?);
        let records: Vec<_> = root.records().filter(|record| self.is_past(record.range())).collect();
        for record in records {
            let Some(name) = record.name() else { continue };
            let fields: Vec<_> =
                record.fields().filter_map(|it| Some(it.name()?.text().to_owned())).collect();
            let offer = self.offer(CompletionKind::Type, name.text());
            offer.detail(format!("{{ {} }}", fields.join(", "))).doc(record.doc());
        }
        // A tool gives a record.
        if parent.kind() != K::ToolDecl {
            for (name, doc) in BUILTIN_TYPES {
                if self.takes_any_type(ty) || matches!(name, "text" | "json") {
                    self.offer(CompletionKind::Type, name).doc(Some(doc));
                }
            }
        }
        if parent.kind() == K::Param {
            self.extensions(&[snippet::CAP]);
        }
        Some(())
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
