//! Blocks, and the forms that run one as a child: `try`, `each` and `repeat`.

use algal_contract::manifest::limits::MAX_ROUNDS;
use algal_syntax::ast;
use text_size::TextRange;

use super::{Builder, Limit, Purpose};
use crate::hir::{BindingId, BindingKind, Block, Effect, ExprId, ExprKind, Let, Name, Repeat};

const BINDINGS: Limit =
    Limit { most: 24, of: "bindings", help: "move some steps into a helper program, and `call` it" };

impl Builder<'_> {
    /// The statements of a block. Its names end with it.
    pub(super) fn block(&mut self, block: Option<ast::Block>, around: TextRange) -> Block {
        let outer = self.scope;
        let mut lets = Vec::new();
        for (index, statement) in block.iter().flat_map(ast::Block::statements).enumerate() {
            let range = statement.range();
            let statement = match statement {
                ast::Statement::Let(statement) => statement,
                ast::Statement::Assert(assertion) => {
                    self.count(&BINDINGS, index, range);
                    lets.push(self.assertion(&assertion));
                    continue;
                }
            };
            let name = statement.name();
            self.count(&BINDINGS, index, name.as_ref().map_or(range, ast::Name::range));
            let annotation = statement.ty().map(|ty| self.annotation(Some(ty), range));
            let first = ExprId(self.module.exprs.len());
            let value = self.expr(statement.value(), range);
            self.names_may_be_lost |= name.is_none();
            let Some(name) = name.map(|name| self.name(&name)) else { continue };
            let binding = self.declare(name, BindingKind::Let);
            let broken = self.is_broken(range) || self.is_garbled(range);
            lets.push(Let { binding, annotation, value, first, loc: self.loc(range), broken });
        }
        let result = self.expr(block.as_ref().and_then(ast::Block::value), around);
        if self.purpose == Purpose::Editing {
            block
                .iter()
                .flat_map(ast::Block::values)
                .skip(1)
                .for_each(|extra| _ = self.expr(Some(extra), around));
        }
        self.scope = outer;
        Block { lets, result }
    }

    fn assertion(&mut self, assertion: &ast::AssertStmt) -> Let {
        let (range, first) = (assertion.range(), ExprId(self.module.exprs.len()));
        let (condition, message) =
            (self.expr(assertion.condition(), range), self.expr(assertion.message(), range));
        let value = self.add(ExprKind::Assert { condition, message }, range);
        let (outer, name) =
            (self.scope, Name { text: "assert".into(), loc: self.loc(TextRange::empty(range.start())) });
        let binding = self.add_binding(name, BindingKind::Assertion);
        self.scope = outer;
        Let { binding, annotation: None, value, first, loc: self.loc(range), broken: self.is_broken(range) }
    }

    /// A block as an expression. Without bindings it is just its value.
    pub(super) fn block_expr(&mut self, block: Option<ast::Block>, around: TextRange) -> ExprId {
        let range = block.as_ref().map_or(around, ast::Block::range);
        match self.block(block, around) {
            Block { lets, result } if lets.is_empty() => result,
            block => self.add(ExprKind::Block(block), range),
        }
    }

    pub(super) fn try_catch(&mut self, attempt: &ast::TryExpr) -> Effect {
        let range = attempt.range();
        let body = self.block_expr(attempt.body(), range);
        let name = attempt.catch_name().map(|name| self.name(&name));
        let (error, fallback) = self.with_item(name, |this| this.block_expr(attempt.catch_block(), range));
        Effect::Try { body, error, fallback }
    }

    pub(super) fn inline_each(&mut self, each: &ast::InlineEachExpr) -> Option<Effect> {
        let range = each.range();
        let over = self.over(None, each.list(), each.max_items(), range);
        let name = self.required_name(each.binder())?;
        let (item, body) = self.with_item(Some(name), |this| this.block_expr(each.body(), range));
        Some(Effect::Loop { item: item?, over, body })
    }

    pub(super) fn repeat(&mut self, repeat: &ast::RepeatExpr) -> Option<Effect> {
        let range = repeat.range();
        let start = self.expr(repeat.start(), range);
        let annotation = self.annotation(repeat.ty(), range);
        let max_rounds = self.bound(repeat.max_rounds(), "`max_rounds`", MAX_ROUNDS);
        let name = self.required_name(repeat.binder())?;
        let (state, (until, body)) = self.with_item(Some(name), |this| {
            (this.expr(repeat.until(), range), this.block_expr(repeat.body(), range))
        });
        Some(Effect::Repeat(Repeat { state: state?, start, annotation, until, max_rounds, body }))
    }

    /// Builds something in which one more name can be seen.
    fn with_item<T>(
        &mut self,
        name: Option<Name>,
        build: impl FnOnce(&mut Self) -> T,
    ) -> (Option<BindingId>, T) {
        let outer = self.scope;
        let item = name.map(|name| self.declare(name, BindingKind::Item));
        let built = build(self);
        self.scope = outer;
        (item, built)
    }
}
