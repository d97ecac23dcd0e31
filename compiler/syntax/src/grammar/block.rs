//! Blocks and their statements.

use chumsky::prelude::*;

use super::bracket::{Bracket, Opened};
use super::combinator::{Named, Rule, act, advance, clause, expect, literal, node, step, token, with};
use super::expr::{expr, inner_expr};
use super::list::{Items, list};
use super::look::{is_name, only_starts_expr, starts_expr};
use super::name::name;
use super::state::{Context, State};
use super::ty::ty;
use crate::{ErrorKind, SyntaxKind as K};

/// The sorts of block that hold statements.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Body {
    Program,
    Test,
    /// `{ let ... yield value }`
    Value,
}

/// What a block has held so far.
#[derive(Default)]
struct Seen {
    budget: bool,
    value: bool,
    statement_after_value: bool,
}

rules! {
    pub(super) program_body = node(K::Block, statements(Body::Program));
    pub(super) test_body = node(K::Block, statements(Body::Test));
    pub(super) statement_block = node(K::Block, statements(Body::Value));

    /// The body of a branch, a loop or a function: one expression, or statements.
    pub(super) block = seq!(
        act(State::skip_to_brace),
        seq!(step(|s| s.at_statement_body()), statement_block()).or(lone_value_block()),
    );

    lone_value_block = node(K::Block, with(|input| {
        let opened = advance(input, |s| s.open(Bracket::Curly));
        if opened.is_some() {
            advance(input, State::mend_lone_value);
        }
        input.check(inner_expr())?;
        if let Some(opened) = opened {
            advance(input, |s| {
                s.stray_semicolons();
                s.close(opened);
            });
        }
        Ok(())
    }));

    budget = node(K::Budget, seq!(
        begin(K::BudgetKw),
        list(Bracket::Curly, Items::Named(K::Colon), "a limit such as `max_agent_calls`", budget_entry()),
    ));

    budget_entry = node(K::Entry, seq!(
        act(|s| s.bump_name(false)),
        expect(K::Colon),
        literal(K::Number, "a limit"),
    ));

    let_stmt = node(K::LetStmt, seq!(
        begin(K::LetKw),
        act(State::needless_mut),
        name("a name after `let`", &[K::Eq, K::Colon]),
        seq!(token(K::Colon), ty()).optional(),
        expect(K::Eq),
        value(),
    ));

    assert_stmt = node(K::AssertStmt, seq!(
        begin(K::AssertKw),
        expr(),
        clause(K::ElseKw, expr()),
        token(K::Semicolon).optional(),
    ));

    return_stmt = node(K::ReturnStmt, seq!(begin(K::ReturnKw), value()));
    yield_stmt = node(K::YieldStmt, seq!(begin(K::YieldKw), value()));
    expect_stmt = node(K::ExpectStmt, seq!(begin(K::ExpectKw), value()));
    value = seq!(expr(), token(K::Semicolon).optional());

    answer_stmt = node(K::AnswerStmt, seq!(
        begin(K::AnswerKw),
        answer_target(),
        seq!(token(K::Dot), answer_target()).repeated(),
        expect(K::WithKw),
        answer(),
        seq!(token(K::Comma), answer()).repeated(),
        token(K::Semicolon).optional(),
    ));

    answer_target = name("the name of the effect to answer", &[K::WithKw]);
    answer = node(K::Answer, choice((token(K::FailKw), token(K::WaitKw), expr())));
}

/// The keyword of a statement, which may be misspelt or left out. Errors are heard again from here on.
fn begin<'s>(keyword: K) -> impl Rule<'s> {
    act(move |s| {
        let is_mistaken = match keyword {
            K::LetKw => s.nth(1) != K::Eq,
            K::ReturnKw | K::YieldKw => {
                matches!(s.nth(0), K::ReturnKw | K::YieldKw) || s.at_misspelt(keyword)
            }
            _ => true,
        };
        if s.eat(keyword) {
            s.muted = false;
        } else if is_mistaken {
            s.muted &= !s.peek(0).starts_line;
            s.substitute(keyword);
        } else if keyword == K::LetKw && s.is_declared_by(K::LetKw, s.spelling()) {
            s.reassignment();
        } else {
            let word = keyword.text().unwrap_or_default();
            s.report_and_mute(|s| {
                let error = s.error(ErrorKind::Expected, format!("expected `{word}` before this"));
                let help = match keyword {
                    K::LetKw => "`let` gives a value a new name; a name never changes its value",
                    K::ReturnKw => "a program ends with `return` and its result",
                    _ => "a block that has a `let` ends with `yield` and its value",
                };
                error.help(help).insert(s.peek(0).range.start(), &format!("{word} "))
            });
        }
    })
}

fn statements<'s>(body: Body) -> impl Rule<'s> {
    with(move |input| {
        let outer = input.state().context;
        input.state().context = Context {
            in_subject: false,
            in_header: false,
            in_statement_block: body == Body::Value,
            in_test: outer.in_test || body == Body::Test,
            ..outer
        };
        let opened = advance(input, |s| s.open(Bracket::Curly));
        let mut seen = Seen::default();
        if body == Body::Program {
            input.state().check_budget_is_first();
        }
        while let Some(statement) = advance(input, |s| s.next_statement(body, opened, &mut seen)) {
            let start = input.state().position();
            input.check(statement)?;
            if input.state().position() == start {
                advance(input, |s| s.skip(1));
            }
        }
        advance(input, |s| s.end_statements(body, opened, &seen));
        input.state().context = outer;
        Ok(())
    })
}

impl<'s> State<'s> {
    /// Moves to the next statement of a block, past anything that is none, and returns its rule.
    fn next_statement(&mut self, body: Body, opened: Option<Opened>, seen: &mut Seen) -> Option<Named<'s>> {
        loop {
            if opened.is_some_and(|opened| self.at_extra_brace(opened)) {
                self.brackets.assume_opener(Bracket::Curly);
                self.remove("this `}` closes nothing");
                continue;
            }
            // The statements that follow belong to the enclosing block.
            let is_unclosed = body == Body::Value
                && self.brackets.lacks_closer(Bracket::Curly)
                && (seen.value || self.at(K::ReturnKw));
            if self.at(K::RBrace) || self.is_item(0) || is_unclosed {
                return None;
            }
            let statement =
                if body == Body::Test { self.test_statement() } else { self.statement(body, seen) };
            if statement.is_some() {
                return statement;
            }
            if !self.stray_semicolons() {
                let help = match body {
                    Body::Program => "the next statement starts with `let` or `return`",
                    Body::Value => "the next statement starts with `let` or `yield`",
                    Body::Test => "the statements of a test start with `answer` or `expect`",
                };
                self.unexpected(self.distance_to_end(None, false), help);
            }
        }
    }

    fn test_statement(&self) -> Option<Named<'s>> {
        let is = |keyword| self.at(keyword) || (self.peek(0).starts_line && self.at_misspelt(keyword));
        is(K::AnswerKw).then(answer_stmt).or_else(|| is(K::ExpectKw).then(expect_stmt))
    }

    fn statement(&mut self, body: Body, seen: &mut Seen) -> Option<Named<'s>> {
        let (last, last_stmt) =
            if body == Body::Program { (K::ReturnKw, return_stmt()) } else { (K::YieldKw, yield_stmt()) };
        let had_value = seen.value;
        let statement = if self.at(K::LetKw) || self.at_binding_without_let(0) {
            let_stmt()
        } else if self.at(K::AssertKw) && starts_expr(self.nth(1)) {
            assert_stmt()
        } else if body == Body::Program && self.at_budget() {
            if std::mem::replace(&mut seen.budget, true) {
                self.report(|s| s.error(ErrorKind::Misplaced, "a program has only one `budget`"));
            }
            return Some(budget());
        } else if matches!(self.nth(0), K::ReturnKw | K::YieldKw)
            || (!had_value && self.at_value_without(last))
        {
            seen.value = true;
            last_stmt
        } else {
            return None;
        };
        if had_value && !std::mem::replace(&mut seen.statement_after_value, true) {
            let word = last.text().unwrap_or_default();
            self.report(|s| s.error(ErrorKind::Misplaced, format!("no statement can follow `{word}`")));
        }
        Some(statement)
    }

    fn needless_mut(&mut self) {
        if self.spelling() == "mut" && is_name(self.nth(1)) && !self.peek(1).starts_line {
            self.remove_word("there is no `mut`: a name never changes its value");
        }
    }

    fn at_budget(&self) -> bool {
        self.at(K::BudgetKw) || (self.nth(1) == K::LBrace && self.at_misspelt(K::BudgetKw))
    }

    /// `x = ...`, or `const x = ...` and its like.
    fn at_binding_without_let(&self, ahead: usize) -> bool {
        let (first, second) = (self.nth(ahead), self.nth(ahead + 1));
        let is_foreign = first == K::Ident
            && is_name(second)
            && !self.peek(ahead + 1).starts_line
            && self.nth(ahead + 2) == K::Eq;
        (is_name(first) && second == K::Eq) || is_foreign
    }

    /// Whether the block's last statement is here, with its keyword misspelt or left out.
    fn at_value_without(&self, keyword: K) -> bool {
        let is_last = || !self.is_statement(self.distance_to_end(None, false));
        let stands_apart =
            self.peek(0).starts_line || matches!(self.previous().kind, K::RBrace | K::Semicolon);
        self.at_misspelt(keyword) || (stands_apart && self.at_expr() && is_last())
    }

    fn check_budget_is_first(&mut self) {
        if self.at_budget() {
            return;
        }
        self.report_and_mute(|s| {
            match s.tokens[s.position()..].iter().find(|token| token.kind == K::BudgetKw) {
                Some(late) => s
                    .error(ErrorKind::Misplaced, "the `budget` must be the first thing in the program")
                    .related(late.range, "move this up"),
                None => {
                    s.expected("the program's `budget`").help("start with `budget { max_agent_calls: 1 }`")
                }
            }
        });
    }

    fn end_statements(&mut self, body: Body, opened: Option<Opened>, seen: &Seen) {
        match body {
            Body::Program if !seen.value => self.report_and_mute(|s| {
                s.expected("`return` and the program's result").help("end the program with `return …`")
            }),
            Body::Value if !seen.value => self.missing("`yield` and the block's value"),
            _ => {}
        }
        if let Some(opened) = opened {
            self.close(opened);
        }
    }

    /// Whether the `{` here, where an expression is expected, opens statements and not a record.
    pub(super) fn at_statement_block(&self) -> bool {
        // A half-typed `using {` must not swallow the statements on the lines below it.
        let is_outdented = || {
            self.peek(1).starts_line
                && self.brackets.lacks_closer(Bracket::Curly)
                && self.indentation(self.position() + 1) <= self.indentation(self.position())
        };
        match self.nth(1) {
            K::LetKw => self.nth(2) != K::Colon && !is_outdented(),
            K::AssertKw => {
                (self.at_assertion(1) || (only_starts_expr(self.nth(2)) && !self.peek(2).starts_line))
                    && !is_outdented()
            }
            K::YieldKw => {
                let is_apart = self.peek(1).range.end() < self.peek(2).range.start();
                let opens_value = self.nth(2) == K::LParen || (self.nth(2) == K::LBracket && is_apart);
                (only_starts_expr(self.nth(2)) || opens_value) && !is_outdented()
            }
            _ => self.at_binding_without_let(1) && self.yield_comes_first(),
        }
    }

    /// Whether a `yield` comes before the next comma or statement that a record or lone value would meet.
    fn yield_comes_first(&self) -> bool {
        let mut depth = 0;
        let end = self.tokens[self.position()..].iter().find(|token| {
            depth += i32::from(token.kind == K::LBrace) - i32::from(token.kind == K::RBrace);
            depth == 0 || (depth == 1 && token.kind == K::YieldKw)
        });
        end.is_some_and(|token| token.kind == K::YieldKw)
    }

    fn skip_to_brace(&mut self) {
        if let Some(distance) = self.distance_on_line(K::LBrace) {
            self.missing("`{`");
            self.skip(distance);
        }
    }

    /// Whether the body of a branch or loop holds statements, even if its `{` is missing.
    fn at_statement_body(&self) -> bool {
        if self.at(K::LBrace) {
            return self.at_statement_block();
        }
        self.at(K::LetKw) && self.brackets.lacks_opener(Bracket::Curly)
    }

    /// Deals with two habits in a block of one expression: `return`, and one pair of braces for a record.
    fn mend_lone_value(&mut self) {
        if self.at(K::ReturnKw) && self.nth(1) != K::Colon && !self.brackets.lacks_closer(Bracket::Curly) {
            self.remove("only the program can `return`; the value of this block is its expression");
        } else if self.at_key(K::Colon) && !self.brackets.lacks_opener(Bracket::Curly) {
            self.report_and_mute(|s| {
                s.error(ErrorKind::Expected, "these braces belong to the block, so a record needs its own")
                    .help("write `{ { a: 1 } }`")
            });
        }
    }
}
