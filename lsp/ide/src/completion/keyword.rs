//! Keywords: those that go on with a half-typed construct, and those that begin the next.

use algal_analysis::typing::CallableKind;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{NodeKind, SyntaxKind as K, SyntaxNode, SyntaxToken};

use super::{CompletionKind, Offers, snippet, ty};
use crate::layout;

/// The clauses of a construct in order: those it must have, then those it may.
#[warn(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
fn clauses(kind: NodeKind, first: K) -> (&'static [K], &'static [K]) {
    use NodeKind::*;
    match kind {
        GenerateExpr if first == K::AgentKw => {
            (&[K::UsingKw], &[K::ToolsKw, K::MaxTurnsKw, K::AsKw, K::HistoryKw, K::EnsureKw, K::RouteKw])
        }
        GenerateExpr => (&[K::UsingKw], &[K::AsKw, K::HistoryKw, K::EnsureKw, K::RouteKw, K::MaxAttemptsKw]),
        DecideExpr => (&[K::UsingKw, K::AsKw], &[K::RouteKw, K::MaxAttemptsKw]),
        ApproveExpr => (&[K::UsingKw], &[K::WithinKw, K::RouteKw]),
        CallExpr => (&[K::UsingKw], &[]),
        EachExpr => (&[K::OverKw, K::InKw, K::UsingKw, K::MaxItemsKw], &[]),
        InlineEachExpr => (&[K::InKw, K::MaxItemsKw], &[]),
        RepeatExpr => (&[K::FromKw, K::AsKw, K::UntilKw, K::MaxRoundsKw], &[]),
        TransformExpr if first == K::FoldKw => (&[K::InKw, K::FromKw, K::UsingKw], &[]),
        TransformExpr => (&[K::InKw, K::UsingKw], &[]),
        TryExpr => (&[K::CatchKw], &[]),
        IfExpr | AssertStmt => (&[K::ElseKw], &[]),
        Clause if first == K::EnsureKw => (&[K::ElseKw], &[]),
        Import | ToolDecl => (&[K::FromKw], &[]),
        AnswerStmt => (&[K::WithKw], &[]),
        SourceFile | Offer | RecordDecl | Program | TestDecl | Name | List | Clause | Field | Param
        | Entry | Arm | Block | Budget | LetStmt | ReturnStmt | YieldStmt | Answer | ExpectStmt
        | BuiltinType | NamedType | ListType | CapType | Literal | InterpolatedExpr | NameExpr
        | ParenExpr | ListExpr | RecordExpr | BlockExpr | PrefixExpr | BinaryExpr | FieldExpr
        | ProbabilityExpr | IndexExpr | FunctionExpr | MatchExpr | UnionDecl | FunctionDecl
        | OptionalType | ImportedName | Variant | Error => (&[], &[]),
    }
}

impl Offers<'_> {
    /// Offers what can follow `before`, for each construct around it from the inside out, up to the first that
    /// cannot end there.
    pub(super) fn continuations(&mut self, before: &SyntaxToken) -> Option<()> {
        if let Some(keyword) = self.after_bare_word(before) {
            return self.keywords(&[keyword]);
        }
        let is_new_line = self.starts_line() || matches!(before.kind(), K::RBrace | K::Semicolon);
        // An `agent` that ends something is a name, and begins no construct.
        for node in before.parent_ancestors().skip(usize::from(before.kind() == K::AgentKw)) {
            let parts: Vec<K> = (node.children_with_tokens())
                .take_while(|part| part.text_range().start() < before.text_range().end())
                .filter_map(|part| match part.as_node().filter(|node| node.kind() == K::Clause) {
                    Some(clause) => clause.first_token().map(|keyword| keyword.kind()),
                    None => Some(part.kind()).filter(|kind| !kind.is_trivia()),
                })
                .collect();
            let is_closed = matches!(parts.last()?, K::RBrace | K::RParen | K::RBracket | K::StringEnd);
            match node.kind() {
                K::SourceFile if is_new_line => return self.declarations(),
                K::Block if !is_closed && is_new_line => return self.statements(&ast::Block::cast(node)?),
                K::Block | K::List | K::ParenExpr | K::InterpolatedExpr if !is_closed => return None,
                K::IndexExpr | K::ProbabilityExpr if !is_closed && parts.len() > 1 => return None,
                _ if self.next_clauses(&node, &parts)? => {}
                _ => return None,
            }
        }
        Some(())
    }

    /// Offers the keywords that can follow the `parts` of `node` so far, and tells whether it can end there.
    fn next_clauses(&mut self, node: &SyntaxNode, parts: &[K]) -> Option<bool> {
        let (&first, rest) = parts.split_first()?;
        let has = |kind: &K| parts.contains(kind);
        let needs_braces = match node.kind() {
            K::IfExpr | K::Program | K::FunctionDecl | K::TestDecl => !has(&K::Block),
            K::MatchExpr | K::RecordDecl | K::UnionDecl => !has(&K::List),
            K::InlineEachExpr => has(&K::MaxItemsKw) && !has(&K::Block),
            K::RepeatExpr => has(&K::MaxRoundsKw) && !has(&K::Block),
            _ => false,
        };
        match node.kind() {
            K::BuiltinType if self.takes_any_type(node) => self.keywords(ty::modifiers(first, rest))?,
            K::ListType if self.allows_extensions() => self.keywords(ty::list_modifiers(rest))?,
            K::ImportedName if rest.is_empty() && self.allows_extensions() => self.keywords(&["as"])?,
            K::ListType if parts.last() == Some(&K::RBracket) => self.keywords(&["unique"])?,
            K::TestDecl if rest == [K::Literal] => self.keywords(&["using"])?,
            K::Offer if rest.is_empty() && self.typing.offer_writes(node.first_token()?.text()) => {
                self.extensions(&[snippet::UNATTENDED])?
            }
            K::ToolDecl if !has(&K::Arrow) => return Some(false),
            K::LetStmt => return Some(has(&K::Eq)),
            K::InlineEachExpr if rest == [K::Name] => {
                let callee = self.typing.callee(node.children().find_map(ast::Name::cast)?.text());
                let is_program = callee.is_some_and(|callee| callee.kind == CallableKind::Program);
                let keyword = if is_program || !self.allows_extensions() { "over" } else { "in" };
                return self.keywords(&[keyword]).map(|()| false);
            }
            _ => {}
        }
        if needs_braces {
            return Some(false);
        }
        let (required, optional) = clauses(node.node_kind(), first);
        if let Some(next) = required.iter().find(|keyword| !has(keyword)) {
            return self.keywords(&[next.text()?]).map(|()| false);
        }
        let is_open = |keyword: &&K| **keyword == K::EnsureKw || !has(keyword);
        for keyword in optional.iter().filter(is_open) {
            if *keyword == K::AsKw || self.allows_extensions() {
                self.clause(*keyword);
            }
        }
        // An agent needs these two, in any place among its clauses.
        Some(first != K::AgentKw || (has(&K::ToolsKw) && has(&K::MaxTurnsKw)))
    }

    /// The keyword that would make the parser see `map` or `repeat x` as more than names.
    fn after_bare_word(&self, before: &SyntaxToken) -> Option<&'static str> {
        let is_bare = |token: &SyntaxToken, words: &[&str]| {
            words.contains(&token.text())
                && token.parent_ancestors().nth(1).is_some_and(|node| node.kind() == K::NameExpr)
                && self.scope_at(token).iter().all(|visible| visible.name != token.text())
        };
        if is_bare(before, &["map", "filter", "fold"]) {
            return Some("over");
        }
        if !self.allows_extensions() {
            return None;
        }
        if is_bare(before, &["any", "all", "sort"]) {
            return Some("over");
        }
        (before.kind() == K::Ident && is_bare(&layout::previous(before)?, &["repeat"])).then_some("from")
    }

    /// Offers the statements that can begin here in `block`.
    pub(super) fn statements(&mut self, block: &ast::Block) -> Option<()> {
        let owner = block.syntax().parent()?.kind();
        if owner != K::Program && !self.allows_extensions() {
            return None;
        }
        if owner == K::TestDecl {
            let has_program = self.parse.root().program().is_some();
            return self.snippets(match has_program {
                true => &[snippet::ANSWER, snippet::EXPECT],
                false => &[snippet::EXPECT_OF_FUNCTION],
            });
        }
        if block.value().is_some_and(|value| self.is_past(value.range())) {
            return None;
        }
        if owner == K::Program {
            match block.budget() {
                None if block.statements().all(|it| !self.is_past(it.range())) => {
                    return self.snippets(&[snippet::BUDGET]);
                }
                Some(budget) if !self.is_past(budget.range()) => return None,
                _ => {}
            }
        }
        self.snippets(&[snippet::LET]);
        self.extensions(&[snippet::ASSERT]);
        let last = if owner == K::Program { K::ReturnKw } else { K::YieldKw };
        let mut firsts = block.syntax().children().filter_map(|statement| statement.first_token());
        if firsts.all(|first| first.kind() != last) {
            self.keywords(&[last.text()?]);
        }
        Some(())
    }

    /// Offers the declarations that keep the file in order here.
    pub(super) fn declarations(&mut self) -> Option<()> {
        let is_extended = self.allows_extensions();
        // Imports come first. Strict mode also has records before the program.
        let rank = |kind: K| match kind {
            K::Import => 0,
            K::Program if !is_extended => 2,
            _ => 1,
        };
        let (mut earliest, mut latest, mut present) = (0, usize::MAX, Vec::new());
        let items = self.parse.root().items();
        for item in items.filter(|item| item.syntax().first_token().as_ref() != Some(&self.token)) {
            let kind = item.syntax().kind();
            present.push(kind);
            if item.range().start() < self.range.start() {
                earliest = earliest.max(rank(kind));
            } else {
                latest = latest.min(rank(kind));
            }
        }
        let extended = snippet::EXTENDED_DECLARATIONS.iter().filter(|_| is_extended);
        let mut offered: Vec<_> = snippet::DECLARATIONS.iter().chain(extended).copied().collect();
        offered.sort_by_key(|(kind, _)| *kind);
        if is_extended && present.contains(&K::Program) {
            offered.push((K::TestDecl, snippet::TEST));
        } else if is_extended && !present.iter().all(|kind| *kind == K::Import) {
            offered.push((K::TestDecl, snippet::TEST_OF_FUNCTION));
        }
        for (kind, declaration) in offered {
            if (earliest..=latest).contains(&rank(kind)) && !(kind == K::Program && present.contains(&kind)) {
                self.snippets(&[declaration]);
            }
        }
        Some(())
    }

    pub(super) fn decision_forms(&mut self) -> Option<()> {
        self.snippets(snippet::DECISION_FORMS)
    }

    pub(super) fn keywords(&mut self, words: &[&str]) -> Option<()> {
        for word in words {
            if self.found.iter().all(|other| other.label != *word) {
                self.offer(CompletionKind::Keyword, *word);
            }
        }
        Some(())
    }
}
