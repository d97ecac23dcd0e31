//! Operators, selections and list transforms.

use algal_contract::Value;

use super::Checker;
use super::block::{LOOP_RESULT, is_loop_result};
use crate::diagnostic::words::{its, listed, nearest};
use crate::diagnostic::{Code, Finding};
use crate::hir::{BinaryOp, BindingId, ExprId, ExprKind, Name, Transform, TransformKind};
use crate::types::{Kind, Type, agrees, has_label, texts};

impl Checker<'_> {
    pub(super) fn infer(&mut self, id: ExprId) -> Type {
        match &self.module[id].kind {
            ExprKind::Missing => Type::Error,
            ExprKind::Literal(Value::Text(text)) => Type::Text(Some(text.clone())),
            ExprKind::Literal(Value::Number(number)) => Type::Number(Some(*number)),
            ExprKind::Literal(Value::Bool(_)) => Type::Boolean,
            ExprKind::Literal(_) => Type::Null,
            ExprKind::Name(binding) => self.read(id, *binding),
            ExprKind::Interpolation(_) => {
                self.parts(id);
                Type::Text(None)
            }
            ExprKind::Index { receiver, index } => self.index(*receiver, *index),
            ExprKind::Function { function, arguments } => self.function(id, function, arguments),
            ExprKind::Block(block) => {
                self.lets(block);
                self.value(block.result)
            }
            ExprKind::List(items) => Type::Tuple(items.iter().map(|item| self.pure(*item)).collect()),
            ExprKind::Record(entries) => Type::exact_record(
                entries.iter().map(|entry| (self.symbol(&entry.name), self.pure(entry.value))).collect(),
            ),
            ExprKind::Not(operand) => {
                self.pure(*operand);
                self.need(*operand, Kind::Boolean, "`!`");
                Type::Boolean
            }
            ExprKind::Negate(operand) => self.negate(*operand),
            ExprKind::Binary { op, left, right } => self.binary(*op, *left, *right),
            ExprKind::Field { receiver, name } => self.field(*receiver, name.as_ref()),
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
    pub(super) fn need(&mut self, id: ExprId, need: Kind, user: impl std::fmt::Display) -> bool {
        let ty = &self.checked[id];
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
        }
        met
    }

    fn is_comparison(&self, id: ExprId) -> bool {
        use BinaryOp::{Ge, Gt, Le, Lt};
        matches!(self.module[id].kind, ExprKind::Binary { op: Lt | Le | Gt | Ge, .. })
    }

    fn read(&mut self, id: ExprId, binding: BindingId) -> Type {
        let ty = self.checked[binding].clone();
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
        if let Type::Number(known) = self.pure(operand) {
            return Type::Number(known.map(|number| -number));
        }
        if self.need(operand, Kind::Number, "`-`") { Type::Number(None) } else { Type::Error }
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Type {
        let (a, b) = (self.pure(left), self.pure(right));
        let textual = a.is_textual() || b.is_textual();
        let (need, result) = match op {
            BinaryOp::Eq | BinaryOp::Ne => return Type::Boolean,
            BinaryOp::And | BinaryOp::Or => (Kind::Boolean, Type::Boolean),
            BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => {
                (if textual { Kind::Text } else { Kind::Number }, Type::Boolean)
            }
            BinaryOp::Add if a.is_textual() && b.is_textual() => return Type::Text(None),
            BinaryOp::Add if a.is_error() || b.is_error() => return Type::Error,
            BinaryOp::Add if textual => {
                let (other, ty) = if a.is_textual() { (right, b) } else { (left, a) };
                let message = format!("`+` joins text only to text, but this is {}", ty.described());
                self.report(
                    self.mismatch(other, message)
                        .help("`+` converts nothing: write `\\(value)` inside the string"),
                );
                return Type::Error;
            }
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => {
                (Kind::Number, Type::Number(None))
            }
        };
        let mut operand = |id| self.need(id, need, format_args!("`{}`", op.text()));
        if operand(left) && operand(right) { result } else { Type::Error }
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "`Type::members` answers for the rest")]
    fn field(&mut self, receiver: ExprId, name: Option<&Name>) -> Type {
        let ty = self.pure(receiver);
        let Some(name) = name else { return Type::Error };
        let found = match &ty {
            Type::Json | Type::Error => Some(ty.clone()),
            Type::Record(record) => record.field(&name.text).map(|(_, field)| field.clone()),
            _ => ty.members().into_iter().find(|(member, _)| *member == name.text).map(|(_, member)| member),
        };
        found.unwrap_or_else(|| {
            self.report(unknown_field(&ty, name));
            Type::Error
        })
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "every other type is refused")]
    fn probability(&mut self, decision: ExprId, label: ExprId) -> Type {
        let (receiver, asked) = (self.pure(decision), self.pure(label));
        let labels = match receiver {
            Type::Decision { labels, .. } => labels,
            Type::Error => return Type::Number(None),
            other => {
                let message =
                    format!("only a decision has `.probability(…)`, and this is {}", other.described());
                self.report(
                    self.mismatch(decision, message).help("use it on the name that a `decide` is bound to"),
                );
                return Type::Number(None);
            }
        };
        let all = || its("label", texts(&labels));
        let unknown = |text: &str| {
            Finding::new(
                Code::UnknownLabel,
                self.module[label].loc,
                format!("this decision has no label `{text}`"),
            )
        };
        let finding = match &asked {
            Type::Error => None,
            Type::Text(Some(text)) if has_label(&labels, text) => None,
            Type::Text(Some(text)) => {
                let literal = matches!(self.module[label].kind, ExprKind::Literal(_));
                let near = nearest(text, texts(&labels)).filter(|_| literal);
                Some(unknown(text).suggest(near.map(|near| near.quoted()), all))
            }
            Type::Choice(possible) => {
                texts(possible).find(|text| !has_label(&labels, text)).map(|text| unknown(text).help(all()))
            }
            _ => Some(self.mismatch(label, "the label must be a string literal or a choice").help(all())),
        };
        self.checked.findings.extend(finding);
        Type::Number(None)
    }

    fn transform(&mut self, transform: &Transform) -> Type {
        let item = self.item_of(transform.list);
        self.bind(transform.item, item.clone());
        match transform.kind {
            TransformKind::Map => Type::list_of(self.pure(transform.body)),
            TransformKind::Sort => {
                self.pure(transform.body);
                Type::list_of(item)
            }
            kind @ (TransformKind::Filter | TransformKind::Any | TransformKind::All) => {
                self.pure(transform.body);
                self.need(transform.body, Kind::Boolean, format_args!("`{}`", kind.keyword()));
                if kind == TransformKind::Filter { Type::list_of(item) } else { Type::Boolean }
            }
            TransformKind::Fold { accumulator, seed } => {
                let wide = self.pure(seed).widened();
                self.bind(accumulator, wide.clone());
                let next = self.pure(transform.body);
                if !agrees(&next, &wide) {
                    let finding = self
                        .mismatch(
                            transform.body,
                            format!("this `fold` keeps a `{wide}`, but its body gives a `{next}`"),
                        )
                        .label(self.origin(self.module[seed].loc), "the start value sets the type")
                        .help("the body's value is the next accumulator, so it must be like the start value");
                    self.report(finding);
                }
                wide
            }
        }
    }

    /// Checks an expression that must be a list, and gives the type of its items.
    pub(super) fn item_of(&mut self, list: ExprId) -> Type {
        let ty = self.pure(list);
        ty.item().unwrap_or_else(|| {
            let message = format!("a list is needed after `in`, but this is {}", ty.described());
            self.report(self.mismatch(list, message).help("give a list, or a `json` value that holds one"));
            Type::Error
        })
    }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "any other type gets the general help")]
fn unknown_field(receiver: &Type, name: &Name) -> Finding {
    let members = receiver.members();
    let names = || members.iter().map(|(name, _)| name);
    let finding = Finding::new(
        Code::UnknownField,
        name.loc,
        format!("{} has no field `{}`", receiver.described(), name.text),
    )
    .suggest(nearest(&name.text, names()), || match receiver {
        _ if is_loop_result(receiver) => LOOP_RESULT.into(),
        Type::Record(_) | Type::Decision { .. } => its("field", names()),
        _ if matches!(name.text.as_str(), "length" | "len" | "size" | "count") => {
            "`len(…)` gives the length of a list or text".into()
        }
        _ => "only records, decisions and `json` values have fields".into(),
    });
    match receiver {
        Type::Record(record) => finding.declared_at(record.name.as_ref().map(|name| name.origin)),
        _ => finding,
    }
}
