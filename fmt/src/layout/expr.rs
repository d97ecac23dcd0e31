//! Operator chains, `else if` chains, and the clauses of effects and list forms.

use algal_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode};

use super::{first_kind, parts};
use crate::writer::Writer;

/// The operands and the operator of a binary expression.
fn operation(part: &SyntaxElement) -> Option<[SyntaxElement; 3]> {
    parts(part.as_node().filter(|node| node.kind() == K::BinaryExpr)?).try_into().ok()
}

impl Writer {
    /// The first operand stands outside the chain's group.
    pub(super) fn chain(&mut self, node: &SyntaxNode) {
        let whole = SyntaxElement::Node(node.clone());
        let lefts = std::iter::successors(Some(whole.clone()), |part| operation(part).map(|[left, ..]| left));
        lefts.last().iter().for_each(|first| self.part(first));
        self.rest_of_chain(whole);
    }

    /// The operators of one precedence, after the run of tighter ones that the first operand starts.
    fn rest_of_chain(&mut self, mut part: SyntaxElement) {
        let Some([_, loosest, _]) = operation(&part) else { return };
        let mut links = Vec::new();
        while let Some([left, operator, right]) = operation(&part)
            .filter(|[_, operator, _]| operator.kind().precedence() == loosest.kind().precedence())
        {
            links.push((operator, right));
            part = left;
        }
        self.group(|writer| {
            writer.indented(|writer| {
                writer.rest_of_chain(part);
                for (operator, right) in links.iter().rev() {
                    writer.line(true);
                    writer
                        .construct(|writer| writer.words(K::BinaryExpr, &[operator.clone(), right.clone()]));
                }
            });
        });
    }

    /// The two blocks of a plain `if` break independently. With `else if`, that would be unreadable.
    pub(super) fn if_else(&mut self, node: &SyntaxNode) {
        let chained = node
            .children()
            .last()
            .and_then(|otherwise| otherwise.children().last())
            .is_some_and(|last| last.kind() == K::IfExpr);
        if chained { self.group(|writer| writer.if_chain(node)) } else { self.words(K::IfExpr, &parts(node)) }
    }

    fn if_chain(&mut self, node: &SyntaxNode) {
        for (index, part) in parts(node).iter().enumerate() {
            if index > 0 {
                self.page.space();
            }
            match part.as_node() {
                Some(block) if block.kind() == K::Block => {
                    self.construct(|writer| writer.block(block, false))
                }
                Some(link) if link.kind() == K::Clause || node.kind() == K::Clause => {
                    self.construct(|writer| writer.if_chain(link))
                }
                _ => self.part(part),
            }
        }
    }

    /// The head of a form, then a group that can break before its `using`, `from`, `until` or `else`.
    pub(super) fn clauses(&mut self, node: &SyntaxNode) {
        let (kind, parts) = (node.kind(), parts(node));
        let clause = |keywords: &[K]| {
            parts.iter().position(|part| part.kind() == K::Clause && keywords.contains(&first_kind(part)))
        };
        let (start, end) = match kind {
            K::RepeatExpr => (clause(&[K::UntilKw]), Some(parts.len() - 1)),
            K::AssertStmt | K::Clause => (clause(&[K::ElseKw]), None),
            K::DecideExpr => (clause(&[K::UsingKw]), clause(&[K::AsKw])),
            _ => (clause(&[K::FromKw, K::UsingKw]), None),
        };
        let (start, end) = (start.unwrap_or(parts.len()), end.unwrap_or(parts.len()));
        self.words(kind, &parts[..start]);
        self.group(|writer| writer.continued(kind, &parts[start..end]));
        match (kind, &parts[end..]) {
            (K::RepeatExpr, [body]) => {
                self.page.space();
                self.part(body);
            }
            (_, []) => {}
            (_, form) => self.continued(kind, form),
        }
    }

    /// A `generate` or `agent`. It breaks before `using`, `history` or `tools` if it must, and always around an `ensure`.
    pub(super) fn request(&mut self, node: &SyntaxNode) {
        let (kind, parts) = (node.kind(), parts(node));
        let starts = |part: &SyntaxElement, keywords: &[K]| {
            part.kind() == K::Clause && keywords.contains(&first_kind(part))
        };
        let is_ensure = |part: &SyntaxElement| starts(part, &[K::EnsureKw]);
        let (head, rest) = parts.split_at(parts.iter().position(is_ensure).unwrap_or(parts.len()));
        let mut runs = head.chunk_by(|_, next| !starts(next, &[K::UsingKw, K::HistoryKw, K::ToolsKw]));
        self.words(kind, runs.next().unwrap_or_default());
        for run in runs {
            self.group(|writer| writer.continued(kind, run));
        }
        for line in rest.chunk_by(|last, next| !is_ensure(last) && !is_ensure(next)) {
            self.indented(|writer| {
                writer.hard_break(false);
                writer.words(kind, line);
            });
        }
    }

    /// Parts that go on after a space, or else on a line of their own.
    fn continued(&mut self, owner: K, parts: &[SyntaxElement]) {
        self.indented(|writer| {
            writer.line(true);
            writer.words(owner, parts);
        });
    }
}
