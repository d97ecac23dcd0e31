//! Declarations as they stand in the text.

use algal_compiler::db::Db;
use algal_compiler::hir;
use algal_compiler::origin::Origin;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{Parse, SyntaxKind as K, SyntaxNode};
use text_size::TextRange;

/// The declaration whose name is at `name`. What the language declares has an empty place, and none.
pub(super) fn declaration(db: &dyn Db, name: Origin) -> Option<SyntaxNode> {
    declaration_in(hir::parse(db, name.file), hir::spans(db, name.file)[name.loc])
}

pub(super) fn declaration_in(parse: &Parse, name: TextRange) -> Option<SyntaxNode> {
    let name = Some(name).filter(|name| !name.is_empty())?;
    parse.syntax().covering_element(name).ancestors().find(|node| node.kind() != K::Name)
}

/// The comment above a declaration.
#[expect(clippy::wildcard_enum_match_arm, reason = "it is given only declarations")]
pub(super) fn doc(declaration: &SyntaxNode) -> Option<String> {
    let node = declaration.clone();
    match node.kind() {
        K::RecordDecl => ast::RecordDecl::cast(node)?.doc(),
        K::UnionDecl => ast::UnionDecl::cast(node)?.doc(),
        K::Variant => ast::Variant::cast(node)?.doc(),
        K::FunctionDecl => ast::FunctionDecl::cast(node)?.doc(),
        K::ToolDecl => ast::ToolDecl::cast(node)?.doc(),
        K::Field => ast::Field::cast(node)?.doc(),
        K::Param => ast::Param::cast(node)?.doc(),
        _ => ast::LetStmt::cast(node)?.doc(),
    }
}

/// Its text, which for a function stops before the body.
pub(super) fn code(declaration: &SyntaxNode) -> String {
    let parts = declaration.children_with_tokens().take_while(|part| part.kind() != K::Block);
    let length: text_size::TextSize = parts.map(|part| part.text_range().len()).sum();
    declaration.text().to_string()[..length.into()].trim_end().to_owned()
}
