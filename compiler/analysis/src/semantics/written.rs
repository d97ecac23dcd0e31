//! Declarations as they stand in the text.

use algal_compiler::db::{Db, File};
use algal_compiler::diagnostic::ALLOW_MARKER;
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
    let declaration = parse.syntax().covering_element(name).ancestors().find(|node| node.kind() != K::Name);
    // A file of rules has no other node.
    declaration.filter(|node| node.kind() != K::SourceFile)
}

/// The comment above a file's program, or at the top of a file of rules.
pub(super) fn program_doc(db: &dyn Db, file: File) -> Option<String> {
    if !file.holds_rules(db) {
        return hir::parse(db, file).root().program()?.doc();
    }
    let lines = file.text(db).lines().map_while(|line| line.trim().strip_prefix('%'));
    let lines: Vec<&str> = lines.map(str::trim).filter(|line| !line.starts_with(ALLOW_MARKER)).collect();
    Some(lines.join("\n")).filter(|doc| !doc.is_empty())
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
    declaration.text()[..length.into()].trim_end().to_owned()
}
