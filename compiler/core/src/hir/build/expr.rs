//! Pure expressions and branches.

use algal_contract::Value;
use algal_syntax::ast::{self, LiteralValue, PrefixOp};
use text_size::TextRange;

use super::{Builder, Limit};
use crate::hir::{BindingKind, Entry, Expr, ExprId, ExprKind, Transform, TransformKind};

const ITEMS: Limit = Limit { most: 64, of: "items in one list", help: "pass a long list as an argument" };
const ENTRIES: Limit =
    Limit { most: 64, of: "fields in one record", help: "group some fields in a nested record" };
const ARMS: Limit = Limit { most: 16, of: "arms", help: "a choice has at most 16 labels" };

impl Builder<'_> {
    /// Builds an expression. One that is absent is placed at the end of `around`.
    pub(super) fn expr(&mut self, expr: Option<ast::Expr>, around: TextRange) -> ExprId {
        match expr {
            None => self.add(ExprKind::Missing, TextRange::empty(around.end())),
            Some(ast::Expr::Paren(paren)) => self.expr(paren.inner(), paren.range()),
            Some(expr) => {
                let kind = self.kind(&expr).unwrap_or(ExprKind::Missing);
                self.add(kind, expr.range())
            }
        }
    }

    fn add(&mut self, kind: ExprKind, range: TextRange) -> ExprId {
        let effectful = |id: &ExprId| self.module[*id].effectful;
        let effectful = match &kind {
            ExprKind::Effect(_) => true,
            ExprKind::If { then, otherwise, .. } => effectful(then) || effectful(otherwise),
            ExprKind::Match { arms, .. } => arms.iter().any(|arm| effectful(&arm.value)),
            _ => false,
        };
        let mapped = match &kind {
            ExprKind::Binary { left, right, .. } => self.spans.mapped(*left).cover(self.spans.mapped(*right)),
            ExprKind::Field { receiver, .. } | ExprKind::Probability { decision: receiver, .. } => {
                self.spans.mapped(*receiver).cover_offset(range.end())
            }
            _ => range,
        };
        let loc = self.loc(range);
        self.spans.mapped.push(mapped);
        self.module.exprs.push(Expr { kind, loc, effectful });
        ExprId(self.module.exprs.len() - 1)
    }

    fn kind(&mut self, expr: &ast::Expr) -> Option<ExprKind> {
        let range = expr.range();
        Some(match expr {
            ast::Expr::Literal(literal) => ExprKind::Literal(match literal.value()? {
                LiteralValue::String(text) => text.into(),
                LiteralValue::Number(number) => number.into(),
                LiteralValue::Boolean(truth) => truth.into(),
                LiteralValue::Null => Value::Null,
            }),
            ast::Expr::Name(name) => ExprKind::Name(self.resolve(&name.name()?)?),
            ast::Expr::List(list) => {
                let item = |(index, item): (usize, ast::Expr)| {
                    self.count(&ITEMS, index, item.range());
                    self.expr(Some(item), range)
                };
                ExprKind::List(list.items().enumerate().map(item).collect())
            }
            ast::Expr::Record(record) => {
                let entries = record.entries().map(|entry| (entry.key(), entry.value(), entry.range()));
                ExprKind::Record(self.entries(entries, &ENTRIES, "field"))
            }
            ast::Expr::Prefix(prefix) => match (prefix.op()?, self.expr(prefix.operand(), range)) {
                (PrefixOp::Not, operand) => ExprKind::Not(operand),
                (PrefixOp::Neg, operand) => ExprKind::Negate(operand),
            },
            ast::Expr::Binary(binary) => ExprKind::Binary {
                op: binary.op()?,
                left: self.expr(binary.left(), range),
                right: self.expr(binary.right(), range),
            },
            ast::Expr::Field(field) => ExprKind::Field {
                receiver: self.expr(field.receiver(), range),
                name: field.field().map(|name| self.name(&name)),
            },
            ast::Expr::Probability(probability) => ExprKind::Probability {
                decision: self.expr(probability.receiver(), range),
                label: self.expr(probability.label(), range),
            },
            ast::Expr::If(branch) => self.if_else(branch),
            ast::Expr::Match(branch) => {
                let subject = self.expr(branch.subject(), range);
                let arms = branch.arms().map(|arm| (arm.label(), arm.value(), arm.range()));
                ExprKind::Match { subject, arms: self.entries(arms, &ARMS, "arm") }
            }
            ast::Expr::Transform(transform) => ExprKind::Transform(self.transform(transform)?),
            effect => ExprKind::Effect(self.effect(effect)?),
        })
    }

    fn entries(
        &mut self,
        written: impl Iterator<Item = (Option<ast::Key>, Option<ast::Expr>, TextRange)>,
        limit: &Limit,
        what: &str,
    ) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        for (index, (key, value, range)) in written.enumerate() {
            self.count(limit, index, range);
            let name = key.and_then(|key| self.key(&key));
            let name = name.filter(|name| self.is_new(what, name, entries.iter().map(|entry| &entry.name)));
            let value = self.expr(value, range);
            entries.extend(name.map(|name| Entry { name, value, loc: self.loc(range) }));
        }
        entries
    }

    fn if_else(&mut self, branch: &ast::IfExpr) -> ExprKind {
        let range = branch.range();
        let condition = self.expr(branch.condition(), range);
        let then = self.expr(branch.then_block().and_then(|block| block.value()), range);
        let otherwise = branch.otherwise().and_then(|otherwise| match otherwise {
            ast::Else::Block(block) => block.value(),
            ast::Else::If(further) => Some(ast::Expr::If(further)),
        });
        ExprKind::If { condition, then, otherwise: self.expr(otherwise, range) }
    }

    fn transform(&mut self, transform: &ast::TransformExpr) -> Option<Transform> {
        let range = transform.range();
        let list = self.expr(transform.list(), range);
        let outer = self.scope.len();
        let item = self.name(&transform.binder()?);
        let kind = match transform.transform()? {
            ast::Transform::Map => TransformKind::Map,
            ast::Transform::Filter => TransformKind::Filter,
            ast::Transform::Fold => {
                let seed = self.expr(transform.seed(), range);
                let accumulator = self.name(&transform.accumulator()?);
                self.is_new("name", &item, std::iter::once(&accumulator));
                TransformKind::Fold { accumulator: self.declare(accumulator, BindingKind::Binder), seed }
            }
            ast::Transform::Any | ast::Transform::All | ast::Transform::Sort => return None,
        };
        let item = self.declare(item, BindingKind::Binder);
        let body = self.expr(transform.body(), range);
        self.scope.truncate(outer);
        Some(Transform { kind, item, list, body })
    }
}
