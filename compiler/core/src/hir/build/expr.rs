//! Pure expressions and branches.

use algal_contract::Value;
use algal_syntax::ast::{self, LiteralValue, PrefixOp, StringPart};
use text_size::TextRange;

use super::{Builder, Limit};
use crate::diagnostic::{Code, Finding};
use crate::hir::{BindingKind, Entry, Expr, ExprId, ExprKind, Held, Name, Transform, TransformKind};

const ITEMS: Limit = Limit { most: 64, of: "items in one list", help: "pass a long list as an argument" };
const ENTRIES: Limit =
    Limit { most: 64, of: "fields in one record", help: "group some fields in a nested record" };
const ARMS: Limit = Limit { most: 256, of: "arms", help: "a choice has at most 256 labels" };

fn blank(expr: &mut Expr) {
    (expr.kind, expr.effectful) = (ExprKind::Missing, false);
}

impl Builder<'_> {
    /// Builds an expression. One that is absent is placed at the end of `around`.
    pub(super) fn expr(&mut self, expr: Option<ast::Expr>, around: TextRange) -> ExprId {
        let Some(expr) = expr else { return self.add(ExprKind::Missing, TextRange::empty(around.end())) };
        self.complete(&expr).unwrap_or_else(|| self.add(ExprKind::Missing, expr.range()))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "the reference maps only these to another range")]
    pub(super) fn add(&mut self, kind: ExprKind, range: TextRange) -> ExprId {
        // In a function, an operator checks a typed `let`.
        let mut effectful = if self.in_function { kind.as_effect().is_some() } else { kind.needs_cells() };
        kind.for_each_child(|child, held| effectful |= held == Held::AsValue && self.module[child].effectful);
        let mapped = match &kind {
            ExprKind::Binary { left, right, .. } => self.spans.mapped(*left).cover(self.spans.mapped(*right)),
            ExprKind::Field { receiver, .. } | ExprKind::Probability { decision: receiver, .. } => {
                self.spans.mapped(*receiver).cover_offset(range.end())
            }
            _ => range,
        };
        let loc = self.loc(range);
        self.spans.mapped.push(mapped);
        self.module.exprs.push(Expr { kind, loc, effectful, scope: self.scope });
        ExprId(self.module.exprs.len() - 1)
    }

    /// Builds an expression with `build`. One that would need cells is reported, and counts as missing.
    pub(super) fn effect_free(
        &mut self,
        message: &str,
        help: &str,
        build: impl FnOnce(&mut Self) -> ExprId,
    ) -> ExprId {
        let (first, known) = (self.module.exprs.len(), self.module.findings.len());
        let id = build(self);
        if let Some(effect) = self.module.exprs[first..].iter().find(|expr| expr.effectful) {
            let finding = Finding::new(Code::MisplacedEffect, effect.loc, message).help(help);
            self.module.findings.truncate(known);
            self.report(finding);
            self.module.exprs[first..].iter_mut().for_each(blank);
        }
        id
    }

    /// Makes an expression and all in it count as missing.
    pub(super) fn blank_out(&mut self, root: ExprId) {
        let mut parts = Vec::new();
        self.module.walk(root, &mut |part| parts.push(part));
        parts.into_iter().for_each(|part| blank(&mut self.module.exprs[part.0]));
    }

    /// Builds an expression, unless it lacks a part that it cannot do without.
    fn complete(&mut self, expr: &ast::Expr) -> Option<ExprId> {
        let range = expr.range();
        let kind = match expr {
            ast::Expr::Paren(paren) => return Some(self.expr(paren.inner(), range)),
            ast::Expr::Block(block) => return Some(self.block_expr(block.block(), range)),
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
            ast::Expr::Record(record) => ExprKind::Record(self.record_entries(record)),
            ast::Expr::Interpolated(string) => {
                let part = |part| match part {
                    StringPart::Text(text) => self.add(ExprKind::Literal(text.into()), range),
                    StringPart::Expr(expr) => self.expr(Some(expr), range),
                };
                let parts = string.parts().unwrap_or_else(|| string.exprs().map(StringPart::Expr).collect());
                ExprKind::Interpolation(parts.into_iter().map(part).collect())
            }
            ast::Expr::Index(index) => ExprKind::Index {
                receiver: self.expr(index.receiver(), range),
                index: self.expr(index.index(), range),
            },
            ast::Expr::Function(call) => {
                let name = call.name()?;
                // A declared function comes first, so that no later built-in one can break a program.
                let declared =
                    self.functions.iter().find(|(known, _)| known.text == name.text()).map(|(_, id)| *id);
                let built_in = if declared.is_none() { self.function(&name) } else { None };
                let arguments = call.arguments().map(|argument| self.expr(Some(argument), range)).collect();
                match declared {
                    Some(function) => ExprKind::Apply { function, name: self.name(&name), arguments },
                    None => ExprKind::Function { function: built_in?, arguments },
                }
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
                is_guarded: field.is_guarded(),
            },
            ast::Expr::Probability(probability) => ExprKind::Probability {
                decision: self.expr(probability.receiver(), range),
                label: self.expr(probability.label(), range),
            },
            ast::Expr::If(branch) => self.if_else(branch),
            ast::Expr::Match(branch) => self.match_arms(branch),
            ast::Expr::Transform(transform) => ExprKind::Transform(self.transform(transform)?),
            ast::Expr::Decide(decide) => ExprKind::Effect(self.decide(decide)),
            ast::Expr::Generate(generate) => ExprKind::Effect(self.generate(generate)),
            ast::Expr::Approve(approve) => ExprKind::Effect(self.approve(approve)),
            ast::Expr::Call(call) => ExprKind::Effect(self.call(call)?),
            ast::Expr::Each(each) => ExprKind::Effect(self.each(each)?),
            ast::Expr::InlineEach(each) => ExprKind::Effect(self.inline_each(each)?),
            ast::Expr::Try(attempt) => ExprKind::Effect(self.try_catch(attempt)),
            ast::Expr::Repeat(repeat) => ExprKind::Effect(self.repeat(repeat)?),
        };
        Some(self.add(kind, range))
    }

    fn record_entries(&mut self, record: &ast::RecordExpr) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        for (index, entry) in record.entries().enumerate() {
            let range = entry.range();
            self.count(&ENTRIES, index, range);
            let name = self.new_key(entry.key(), "field", &entries);
            let value = match entry.key() {
                Some(ast::Key::Name(word)) if entry.is_shorthand() => {
                    self.spans.shorthand_keys.extend(name.as_ref().map(|name| name.loc));
                    let kind = self.resolve(&word).map_or(ExprKind::Missing, ExprKind::Name);
                    self.add(kind, range)
                }
                _ => self.expr(entry.value(), range),
            };
            entries.extend(name.map(|name| Entry { name, value, loc: self.loc(range) }));
        }
        entries
    }

    fn new_key(&mut self, key: Option<ast::Key>, what: &str, earlier: &[Entry]) -> Option<Name> {
        self.key(&key?).filter(|name| self.is_new(what, name, earlier.iter().map(|entry| &entry.name)))
    }

    fn match_arms(&mut self, branch: &ast::MatchExpr) -> ExprKind {
        let subject = self.expr(branch.subject(), branch.range());
        let (mut arms, mut rest): (Vec<Entry>, Option<Entry>) = (Vec::new(), None);
        for (index, arm) in branch.arms().enumerate() {
            let range = arm.range();
            self.count_past_reference(&ARMS, index, range);
            let keyword =
                arm.else_token().map(|token| Name { text: "else".into(), loc: self.loc(token.text_range()) });
            let label = self.new_key(arm.label(), "arm", &arms);
            let value = self.expr(arm.value(), range);
            let loc = self.loc(range);
            arms.extend(label.map(|name| Entry { name, value, loc }));
            let Some(name) = keyword else { continue };
            if branch.arms().nth(index + 1).is_some() {
                let finding = Finding::new(Code::Misplaced, name.loc, "the `else` arm must be the last");
                self.refuse(finding.help("it takes all the labels that have no arm above it"));
            }
            rest = Some(Entry { name, value, loc });
        }
        let ends_in_else = rest.is_some();
        arms.extend(rest);
        ExprKind::Match { subject, arms, ends_in_else }
    }

    fn if_else(&mut self, branch: &ast::IfExpr) -> ExprKind {
        let range = branch.range();
        let condition = self.expr(branch.condition(), range);
        let then = self.block_expr(branch.then_block(), range);
        let otherwise = match branch.otherwise() {
            Some(ast::Else::If(further)) => self.expr(Some(ast::Expr::If(further)), range),
            Some(ast::Else::Block(block)) => self.block_expr(Some(block), range),
            None => self.expr(None, range),
        };
        ExprKind::If { condition, then, otherwise }
    }

    fn transform(&mut self, transform: &ast::TransformExpr) -> Option<Transform> {
        let range = transform.range();
        let list = self.expr(transform.list(), range);
        let outer = self.scope;
        let item = self.required_name(transform.binder())?;
        let kind = match transform.transform()? {
            ast::Transform::Map => TransformKind::Map,
            ast::Transform::Filter => TransformKind::Filter,
            ast::Transform::Fold => {
                let seed = self.expr(transform.seed(), range);
                let accumulator = self.required_name(transform.accumulator())?;
                self.is_new("name", &item, std::iter::once(&accumulator));
                TransformKind::Fold { accumulator: self.declare(accumulator, BindingKind::Binder), seed }
            }
            ast::Transform::Any => TransformKind::Any,
            ast::Transform::All => TransformKind::All,
            ast::Transform::Sort => TransformKind::Sort,
        };
        let item = self.declare(item, BindingKind::Binder);
        let body = self.expr(transform.body(), range);
        self.scope = outer;
        Some(Transform { kind, item, list, body })
    }
}
