//! Whole numbers that lose digits as they are read. Only the text still has those, so this works on tokens.

use algal_contract::{Value, json};
use algal_syntax::{SyntaxKind, SyntaxToken};

use crate::db::{Db, File};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::hir;

pub(super) fn rounded_numbers(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    // Such a number has 16 digits or more, and so a whole piece of them, which few files do.
    if !file.text(db).as_bytes().chunks_exact(8).any(|piece| piece.iter().all(u8::is_ascii_digit)) {
        return Vec::new();
    }
    let lint = |number: SyntaxToken| {
        let held = Value::from(number.text().parse::<f64>().ok()?);
        let location = Location { source: file.key(db).clone(), range: number.text_range() };
        Some(Diagnostic {
            help: Some("put it in double quotes to keep its digits, as text".into()),
            ..Diagnostic::error(Code::RoundedNumber, location, format!("this number would become {held}"))
        })
    };
    let tokens = hir::parse(db, file).syntax().descendants_with_tokens().filter_map(|part| part.into_token());
    tokens
        .filter(|token| token.kind() == SyntaxKind::Number && json::is_rounded(token.text()))
        .filter_map(lint)
        .collect()
}
