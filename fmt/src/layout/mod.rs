//! Where each construct has spaces, breaks and groups.

mod bracket;
mod expr;
mod string;

use algal_syntax::{NodeKind, SyntaxElement, SyntaxKind as K, SyntaxNode};

use crate::gap;
use crate::page::Page;
use crate::writer::Writer;

pub(crate) fn file(root: &SyntaxNode) -> Page {
    let mut writer = Writer::new(gap::gaps(root));
    let mut previous = None;
    for item in root.children() {
        if let Some(previous) = previous {
            let among_imports = previous == K::Import && item.kind() == K::Import;
            writer.hard_break(!among_imports);
            // A blank line between imports goes, unless it sets off a comment.
            if writer.has_comments(1) {
                writer.keep_blank();
            }
        }
        writer.node(&item);
        previous = Some(item.kind());
    }
    writer.before_closing();
    writer.page
}

/// What a node is made of, less trivia and separators.
fn parts(node: &SyntaxNode) -> Vec<SyntaxElement> {
    let is_kept = |kind: K| !kind.is_trivia() && !matches!(kind, K::Comma | K::Semicolon);
    node.children_with_tokens().filter(|part| is_kept(part.kind())).collect()
}

fn first_kind(part: &SyntaxElement) -> K {
    part.as_node().and_then(SyntaxNode::first_token).map_or(part.kind(), |token| token.kind())
}

impl Writer {
    #[warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
    fn node(&mut self, node: &SyntaxNode) {
        use NodeKind::*;
        // An `in […]` list must see the comment before its bracket.
        if node.kind() == K::List
            && node.ancestors().nth(2).is_some_and(|owner| owner.kind() == K::BuiltinType)
        {
            return self.allowed_values(node);
        }
        self.construct(|writer| match node.node_kind() {
            List => writer.list(node),
            Block => writer.block(node, true),
            ParenExpr | ProbabilityExpr | IndexExpr => writer.bracketed(node),
            BinaryExpr => writer.chain(node),
            IfExpr => writer.if_else(node),
            InterpolatedExpr => writer.string(node),
            Literal if node.first_token().is_some_and(|token| token.kind() == K::String) => {
                writer.string(node)
            }
            AnswerStmt => writer.answers(node),
            AssertStmt => writer.clauses(node),
            GenerateExpr => writer.request(node),
            Clause if node.first_token().is_some_and(|token| token.kind() == K::EnsureKw) => {
                writer.clauses(node)
            }
            DecideExpr | ApproveExpr | CallExpr | EachExpr | TransformExpr | RepeatExpr => {
                writer.clauses(node);
            }
            SourceFile | Import | RecordDecl | ToolDecl | Program | TestDecl | Name | Clause | Field
            | Param | Entry | Arm | Budget | LetStmt | ReturnStmt | YieldStmt | Answer | ExpectStmt
            | BuiltinType | NamedType | ListType | CapType | Literal | NameExpr | ListExpr | RecordExpr
            | BlockExpr | PrefixExpr | FieldExpr | FunctionExpr | MatchExpr | TryExpr | InlineEachExpr
            | UnionDecl | FunctionDecl | ImportedName | Variant | Offer | OptionalType | Error => {
                writer.words(node.kind(), &parts(node))
            }
        });
    }

    fn part(&mut self, part: &SyntaxElement) {
        match part {
            SyntaxElement::Node(node) => self.node(node),
            SyntaxElement::Token(token) => self.token(token.text()),
        }
    }

    /// Parts on one line, with the usual spaces between them.
    fn words(&mut self, owner: K, parts: &[SyntaxElement]) {
        for (index, part) in parts.iter().enumerate() {
            if let Some(previous) = index.checked_sub(1).map(|before| parts[before].kind()) {
                // The two names of a `fold`.
                if owner == K::TransformExpr && previous == K::Name && part.kind() == K::Name {
                    self.comma();
                }
                let touches = matches!(owner, K::PrefixExpr | K::Literal)
                    || matches!(previous, K::Dot | K::QuestionDot | K::LBracket)
                    || matches!(part.kind(), K::Colon | K::Question | K::Dot | K::QuestionDot | K::RBracket)
                    || first_kind(part) == K::LParen && part.kind() == K::List;
                if !touches {
                    self.page.space();
                }
            }
            self.part(part);
        }
    }

    fn group(&mut self, lay_out: impl FnOnce(&mut Writer)) {
        self.page.open();
        lay_out(self);
        self.page.close();
    }

    fn indented(&mut self, lay_out: impl FnOnce(&mut Writer)) {
        self.page.indent(1);
        lay_out(self);
        self.page.indent(-1);
    }

    fn answers(&mut self, node: &SyntaxNode) {
        let parts = parts(node);
        let (head, answers) =
            parts.split_at(parts.iter().position(|part| part.kind() == K::Answer).unwrap_or(parts.len()));
        self.words(K::AnswerStmt, head);
        if let [only] = answers {
            self.page.space();
            return self.part(only);
        }
        self.group(|writer| writer.indented(|writer| writer.items(answers, true)));
    }
}
