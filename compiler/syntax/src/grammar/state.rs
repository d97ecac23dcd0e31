//! The position in the tokens, and the nodes and errors recorded so far.

use super::bracket::Brackets;
use crate::lexer::{Leaf, Token};
use crate::limits::{MAX_CHAIN, MAX_NODES};
use crate::tree::Event;
use crate::{ErrorKind, Stage, SyntaxError, SyntaxKind as K, TextRange, TextSize};

/// What encloses the current token.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    /// How many expressions.
    pub(super) nesting: usize,
    /// In the condition of an `if` or the subject of a `match`, where `{` starts what follows.
    pub(super) in_subject: bool,
    pub(super) in_statement_block: bool,
    pub(super) in_test: bool,
    /// Outside every block: in an import, a record or a signature, or between them.
    pub(super) in_header: bool,
}

pub(super) struct State<'s> {
    pub(super) text: &'s str,
    pub(super) tokens: &'s [Token],
    leaves: &'s mut [Leaf],
    position: usize,
    events: Vec<Event>,
    /// For each node without a parent yet: its first token, and the longest operator chain within it.
    orphans: Vec<(usize, usize)>,
    errors: Vec<SyntaxError>,
    last_error_position: Option<usize>,
    /// After an error that leaves the parser guessing, others are dropped until a fresh start.
    pub(super) muted: bool,
    pub(super) stage: Stage,
    pub(super) context: Context,
    pub(super) brackets: Brackets,
    /// Words already refused as names: their later uses are no new mistake.
    pub(super) refused_names: Vec<&'s str>,
    pub(super) expressions: usize,
}

impl<'s> State<'s> {
    pub(super) fn new(text: &'s str, tokens: &'s [Token], leaves: &'s mut [Leaf]) -> Self {
        Self {
            text,
            tokens,
            leaves,
            position: 0,
            events: Vec::with_capacity(tokens.len()),
            orphans: Vec::with_capacity(32),
            errors: Vec::new(),
            last_error_position: None,
            muted: false,
            stage: Stage::Parse,
            context: Context { in_header: true, ..Context::default() },
            brackets: Brackets::count(tokens),
            refused_names: Vec::new(),
            expressions: 0,
        }
    }

    pub(super) fn finish(self) -> (Vec<Event>, Vec<SyntaxError>) {
        (self.events, self.errors)
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    /// The token `ahead` places on, or the end of the file.
    pub(super) fn peek(&self, ahead: usize) -> &'s Token {
        &self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub(super) fn nth(&self, ahead: usize) -> K {
        self.peek(ahead).kind
    }

    pub(super) fn at(&self, kind: K) -> bool {
        self.nth(0) == kind
    }

    pub(super) fn spelling(&self) -> &'s str {
        &self.text[self.peek(0).range]
    }

    pub(super) fn previous(&self) -> &'s Token {
        &self.tokens[self.position.saturating_sub(1)]
    }

    pub(super) fn previous_end(&self) -> TextSize {
        self.previous().range.end()
    }

    pub(super) fn eat(&mut self, kind: K) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    pub(super) fn bump(&mut self) {
        self.bump_as(self.nth(0));
    }

    /// Takes the current token, which has `kind` in the tree.
    pub(super) fn bump_as(&mut self, kind: K) {
        let token = self.peek(0);
        if token.kind != K::Eof {
            self.leaves[token.leaf].kind = kind;
            self.muted |= token.damaged;
            self.position += 1;
        }
    }

    /// Takes the current token as a node of its own.
    pub(super) fn bump_node(&mut self, node: K, token: K) {
        self.bump_as(token);
        self.finish_node(node, self.position - 1);
    }

    /// Puts the next `count` tokens in an error node.
    pub(super) fn skip(&mut self, count: usize) {
        let start = self.position;
        self.position = (start + count).min(self.tokens.len() - 1);
        self.finish_node(K::Error, start);
    }

    /// Makes a node of the tokens from `start` on, if there are any.
    pub(super) fn finish_node(&mut self, kind: K, start: usize) {
        if start == self.position {
            return;
        }
        let mut chain = 0;
        while let Some((_, inner)) = self.orphans.pop_if(|(first, _)| *first >= start) {
            chain = chain.max(inner);
        }
        let is_link = matches!(kind, K::BinaryExpr | K::FieldExpr | K::IndexExpr | K::ProbabilityExpr);
        self.orphans.push((start, chain + usize::from(is_link)));
        self.events.push(Event { kind, leaves: self.tokens[start].leaf..self.previous().leaf + 1 });
    }

    /// Whether the node just finished is too deep to be the operand of one more operator.
    pub(super) fn chain_is_full(&self) -> bool {
        self.orphans.last().is_some_and(|&(_, chain)| chain >= MAX_CHAIN)
    }

    /// Counts the expression that began at `start` and has just ended.
    pub(super) fn count_expression(&mut self, start: usize) {
        self.expressions += 1;
        if self.expressions == MAX_NODES + 1 {
            let range = TextRange::new(self.tokens[start].range.start(), self.previous_end());
            let owner = if self.context.in_test { "test" } else { "declaration" };
            let message = format!("this {owner} has more than {MAX_NODES} expressions");
            self.errors
                .push(SyntaxError::new(ErrorKind::Limit, range, message).help("split it into smaller ones"));
        }
    }

    /// An error at the current token.
    pub(super) fn error(&self, kind: ErrorKind, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(kind, self.peek(0).range, message)
    }

    /// Reports a mistake whose meaning is clear, so that the parser goes on with confidence.
    pub(super) fn report(&mut self, error: impl FnOnce(&Self) -> SyntaxError) {
        if !self.muted && !self.peek(0).damaged && self.last_error_position != Some(self.position) {
            self.errors.push(error(self).stage(self.stage));
            self.last_error_position = Some(self.position);
        }
    }

    /// Reports a mistake that may confuse the parser for a while.
    pub(super) fn report_and_mute(&mut self, error: impl FnOnce(&Self) -> SyntaxError) {
        self.report(|s| SyntaxError { garbled: s.garbled(), ..s.with_habit(error(s)) });
        self.muted = true;
    }
}
