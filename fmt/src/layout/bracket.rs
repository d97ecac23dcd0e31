//! Lists, blocks and parentheses.

use algal_syntax::ast::{AstNode, Literal, LiteralValue};
use algal_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode};

use super::parts;
use crate::writer::Writer;

impl Writer {
    pub(super) fn list(&mut self, node: &SyntaxNode) {
        let parts = parts(node);
        let [open, items @ .., close] = &parts[..] else { return };
        let owner = node.ancestors().skip(1).map(|owner| owner.kind()).find(|kind| *kind != K::Clause);
        let one_a_line = matches!(owner, Some(K::MatchExpr | K::DecideExpr)) && !items.is_empty();
        let padded = open.kind() == K::LBrace && !items.is_empty();
        self.group(|writer| {
            writer.enclosed(open, close, padded, |writer| {
                if one_a_line {
                    writer.hard_break(false);
                }
                writer.items(items, padded);
                if !one_a_line && !items.is_empty() {
                    writer.trailing_comma();
                }
            });
        });
    }

    /// Items with commas between them, each after a place to break.
    pub(super) fn items(&mut self, items: &[SyntaxElement], padded: bool) {
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.comma();
            }
            self.line(padded || index > 0);
            self.keep_blank();
            self.part(item);
        }
    }

    fn enclosed(
        &mut self,
        open: &SyntaxElement,
        close: &SyntaxElement,
        padded: bool,
        inside: impl FnOnce(&mut Writer),
    ) {
        self.part(open);
        self.indented(|writer| {
            inside(writer);
            writer.before_closing();
        });
        self.line(padded);
        self.part(close);
    }

    /// A block with a group of its own, or one that breaks with those around it.
    pub(super) fn block(&mut self, node: &SyntaxNode, own_group: bool) {
        if own_group {
            return self.group(|writer| writer.block(node, false));
        }
        let parts = parts(node);
        let [open, inside @ .., close] = &parts[..] else { return };
        self.enclosed(open, close, !inside.is_empty(), |writer| {
            for (index, part) in inside.iter().enumerate() {
                if part.kind().is_statement() {
                    writer.hard_break(index > 0 && inside[index - 1].kind() == K::Budget);
                    writer.keep_blank();
                } else {
                    writer.line(true);
                }
                writer.part(part);
            }
        });
    }

    /// Something that ends in one expression between brackets.
    pub(super) fn bracketed(&mut self, node: &SyntaxNode) {
        let parts = parts(node);
        let [head @ .., open, inner, close] = &parts[..] else { return };
        self.words(node.kind(), head);
        self.construct(|writer| {
            writer.group(|writer| {
                writer.enclosed(open, close, false, |writer| {
                    writer.line(false);
                    writer.part(inner);
                });
            });
        });
    }

    /// The list of `in […]`, which never breaks. It is sorted unless a comment might then describe another value.
    pub(super) fn allowed_values(&mut self, node: &SyntaxNode) {
        let mut values: Vec<SyntaxNode> = node.children().collect();
        let tokens: usize = values.iter().map(|value| parts(value).len()).sum();
        if !self.has_comments(tokens + 2) {
            let value = |node: &SyntaxNode| Literal::cast(node.clone()).and_then(|literal| literal.value());
            values.sort_by(|a, b| match (value(a), value(b)) {
                (Some(LiteralValue::String(a)), Some(LiteralValue::String(b))) => {
                    a.encode_utf16().cmp(b.encode_utf16())
                }
                (Some(LiteralValue::Number(a)), Some(LiteralValue::Number(b))) => a.total_cmp(&b),
                _ => std::cmp::Ordering::Equal,
            });
        }
        self.construct(|writer| {
            writer.token("[");
            for (index, value) in values.iter().enumerate() {
                if index > 0 {
                    writer.comma();
                    writer.page.space();
                }
                writer.node(value);
            }
            writer.token("]");
        });
    }
}
