//! Operators, and what they need of their operands.

use std::fmt::Display;

use algal_contract::Value;

use super::Checker;
use super::block::{LOOP_RESULT, is_loop_result};
use crate::diagnostic::words::listed;
use crate::diagnostic::{Code, Finding};
use crate::hir::{BinaryOp, BindingId, Entry, ExprId, ExprKind};
use crate::types::{Kind, Span, Type, Wording, reference};

pub(super) const NULL_HELP: &str = "give a fallback with `??`, or test it first with `!= null`";

impl Checker<'_> {
    pub(super) fn infer(&mut self, id: ExprId) -> Type {
        match &self.module[id].kind {
            ExprKind::Missing => Type::Error,
            ExprKind::Literal(Value::Text(text)) => Type::Text(Wording::Known(text.clone())),
            ExprKind::Literal(Value::Number(number)) => Type::Number(Span::literal(*number)),
            ExprKind::Literal(Value::Bool(_)) => Type::Boolean,
            ExprKind::Literal(_) => Type::Null,
            ExprKind::Name(binding) => self.read(id, *binding),
            ExprKind::Interpolation(_) => {
                self.parts(id);
                Type::TEXT
            }
            ExprKind::Index { receiver, index } => self.index(*receiver, *index),
            ExprKind::Function { function, arguments } => self.function(id, function, arguments),
            ExprKind::Apply { function, name, arguments } => self.apply(id, *function, name, arguments),
            ExprKind::Assert { condition, message } => self.assertion(*condition, *message),
            ExprKind::Block(block) => self.block(block, |this| this.value(block.result)),
            ExprKind::List(items) => self.list(items),
            ExprKind::Record(entries) => {
                let fields =
                    entries.iter().map(|entry| (self.symbol(&entry.name), self.pure(entry.value))).collect();
                let flag = |entry: &Entry| {
                    let ExprKind::Literal(Value::Bool(flag)) = self.module[entry.value].kind else {
                        return None;
                    };
                    Some((entry.name.text.clone(), flag))
                };
                let copies = entries.iter().filter(|entry| self.absent_json.contains(&entry.value));
                let copies = copies.map(|entry| self.symbol(&entry.name)).collect();
                Type::written_record(fields, entries.iter().filter_map(flag).collect(), copies)
            }
            ExprKind::Not(operand) => {
                self.pure(*operand);
                self.need(*operand, Kind::Boolean, "`!`");
                Type::Boolean
            }
            ExprKind::Negate(operand) => self.negate(*operand),
            ExprKind::Binary { op, left, right } => self.binary(*op, *left, *right),
            ExprKind::Field { receiver, name, is_guarded } => {
                self.field(id, *receiver, name.as_ref(), *is_guarded)
            }
            ExprKind::Probability { decision, label } => self.probability(*decision, *label),
            ExprKind::If { condition, then, otherwise } => self.if_else(id, *condition, *then, *otherwise),
            ExprKind::Match { subject, arms, ends_in_else } => {
                self.match_arms(id, *subject, arms, *ends_in_else)
            }
            ExprKind::Transform(transform) => self.transform(transform),
            ExprKind::Effect(effect) => self.effect(id, effect),
        }
    }

    /// Whether an expression that has been checked can be what `user` needs. If not, that is reported.
    pub(super) fn need(&mut self, id: ExprId, need: Kind, user: impl Display) -> bool {
        let ty = &self.checked[id].without_null();
        let (met, wanted) = (ty.can_be(need), need.described());
        if !met {
            let help = match (need, ty) {
                (_, Type::Decision { .. }) => format!(
                    "select one of its fields: {}",
                    listed(ty.members().iter().map(|member| &member.0))
                ),
                _ if is_loop_result(ty) => LOOP_RESULT.into(),
                (Kind::Boolean, Type::Number(_)) => "compare it with something, as in `… > 0`".into(),
                (Kind::Boolean, _) => {
                    "only `true` and `false` are conditions: compare it with `==` or `!=`".into()
                }
                (_, Type::Boolean) if self.is_comparison(id) => {
                    "comparisons do not chain: write `a < b && b < c`".into()
                }
                _ => format!("no value is converted by itself, so give {wanted} here"),
            };
            self.report(
                self.mismatch(id, format!("{user} needs {wanted}, but this is {}", ty.described()))
                    .help(help),
            );
        } else if need != Kind::Any {
            self.refuse_null(id, user);
        }
        met
    }

    pub(super) fn refuse_null(&mut self, id: ExprId, user: impl Display) {
        if self.checked[id].is_optional() {
            let finding =
                self.finding(Code::PossibleNull, id, format!("{user} needs a value, but this may be null"));
            self.report(finding.help(NULL_HELP));
        }
    }

    /// Whether an expression that has been checked is text, for a place where `json` will not do.
    pub(super) fn is_text(&mut self, id: ExprId, user: &str) -> bool {
        let ty = self.checked[id].without_null();
        if ty.is_textual() {
            self.refuse_null(id, user);
        }
        ty.is_textual() || ty.is_error() || ty.is_never()
    }

    /// Doubts a number that must be whole and not negative, unless it is whole and at least `least`.
    pub(super) fn need_count(&mut self, id: ExprId, least: f64, user: impl Display) {
        let ty = self.checked[id].without_null();
        let (doubt, help) = match ty.span() {
            _ if !ty.is(Kind::Number) => return,
            span if !span.whole => {
                ("have a fraction", "declare it as `integer min 0`, or round it with `floor(…)`")
            }
            span if span.min < least => {
                ("be negative", "declare it as `integer min 0`, or write `max(0, …)`")
            }
            _ => return,
        };
        let message = format!("{user} needs a whole number from 0, and this may {doubt}");
        self.report(self.finding(Code::MayNotFit, id, message).help(help));
    }

    fn is_comparison(&self, id: ExprId) -> bool {
        use BinaryOp::{Ge, Gt, Le, Lt};
        matches!(self.module[id].kind, ExprKind::Binary { op: Lt | Le | Gt | Ge, .. })
    }

    fn read(&mut self, id: ExprId, binding: BindingId) -> Type {
        let ty = self.current(binding).clone();
        if matches!(ty, Type::Cap(_)) && !self.arguments.contains(&id) {
            let finding = self
                .mismatch(id, "a capability is not a value")
                .help("it can only be handed on, by its bare name, as an argument of `call` or `each`");
            self.report(Finding { code: Code::MisusedCapability, ..finding });
            return Type::Error;
        }
        ty
    }

    fn negate(&mut self, operand: ExprId) -> Type {
        let ty = self.pure(operand);
        if let Type::Number(span) = ty {
            return Type::Number(span.negated());
        }
        if self.need(operand, Kind::Number, "`-`") { Type::Number(ty.span().negated()) } else { Type::Error }
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Type {
        let first = self.pure(left);
        let second = match matches!(op, BinaryOp::And | BinaryOp::Or) {
            true => self.assuming(left, op == BinaryOp::And, |this| this.pure(right)),
            false => self.pure(right),
        };
        let (a, b) = (first.without_null(), second.without_null());
        let textual = a.is_textual() || b.is_textual();
        let number =
            |operation: fn(Span, Span) -> Span| (Kind::Number, Type::Number(operation(a.span(), b.span())));
        let (need, result) = match op {
            BinaryOp::Eq | BinaryOp::Ne => return Type::Boolean,
            BinaryOp::OrElse if matches!(a, Type::Null) => return second,
            BinaryOp::OrElse if self.by_reference => {
                return reference::join(&a, &second, false).unwrap_or(Type::Json);
            }
            BinaryOp::OrElse => return a.or(&second),
            BinaryOp::And | BinaryOp::Or => (Kind::Boolean, Type::Boolean),
            BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => {
                (if textual { Kind::Text } else { Kind::Number }, Type::Boolean)
            }
            BinaryOp::Add if a.is_textual() && b.is_textual() => (Kind::Text, Type::TEXT),
            BinaryOp::Add if a.is_error() || b.is_error() => return Type::Error,
            BinaryOp::Add if a.is_never() || b.is_never() => return Type::any_of([]),
            BinaryOp::Add if textual => {
                let (other, ty) = if a.is_textual() { (right, b) } else { (left, a) };
                let message = format!("`+` joins text only to text, but this is {}", ty.described());
                self.report(
                    self.mismatch(other, message)
                        .help("`+` converts nothing: write `\\(value)` inside the string"),
                );
                return Type::Error;
            }
            BinaryOp::Add => number(Span::plus),
            BinaryOp::Sub => number(|a, b| a.plus(b.negated())),
            BinaryOp::Mul => number(Span::times),
            BinaryOp::Div => number(Span::over),
            BinaryOp::Rem => number(Span::remainder),
        };
        let mut operand = |id| self.need(id, need, format_args!("`{}`", op.text()));
        if operand(left) && operand(right) { result } else { Type::Error }
    }
}
